import { defineConfig } from "@playwright/test";
import { findBrowser } from "../../scripts/install.js";

export default defineConfig({
  outputDir: "../../test-results",
  forbidOnly: true,
  reporter: "list",
  // Generous, because nothing here measures time and a shared machine can be slow.
  timeout: 240_000,
  expect: { timeout: 60_000 },
  use: {
    viewport: { width: 1440, height: 900 },
    permissions: ["clipboard-read", "clipboard-write"],
    launchOptions: {
      executablePath: findBrowser(),
      args: [
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
      ],
    },
  },
});
