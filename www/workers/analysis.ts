// The worker that runs the core. Its first message is the page's own compiled module, whose `main`
// takes over the messages from there.

import { initSync } from "wavefit-wasm";

self.onmessage = (event: MessageEvent<WebAssembly.Module>): void => {
  self.onmessage = null;
  event.stopImmediatePropagation();
  initSync({ module: event.data });
};
