/** What wasm-bindgen writes for the `web` crate. The bundler resolves the name. */
declare module "wavefit-wasm" {
  /** Instantiates the module and runs its `main`. */
  export default function start(options: { module_or_path: WebAssembly.Module }): Promise<unknown>;
  export function initSync(options: { module: WebAssembly.Module }): unknown;
}

declare module "*.css" {
  const text: string;
  export default text;
}
