// Trunk's last step: turns its staging folder into the site.
//
// Everything that the page loads goes into one folder named after a hash of its contents, so no
// cache can mix the files of two releases.

import { createHash } from "node:crypto";
import { cpSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { marked } from "marked";
import { fail, root, run } from "./shell.js";

const site = process.env.TRUNK_STAGING_DIR ?? fail("Trunk runs this script: use `npm run build`");
/** The folder's name in index.html, until its hash is known. */
const PLACEHOLDER = "release";
const bindings = join(site, "wavefit-web.js");

/** @type {import("esbuild").BuildOptions} */
const options = { absWorkingDir: root, bundle: true, minify: true, target: "es2022", logLevel: "warning" };

/**
 * Static hosts compress with gzip at best, and xz takes a quarter less. www/src/page.ts unpacks it.
 * @param {string} module
 * @returns {void}
 */
function pack(module) {
  // `pb=0` says that nothing in wasm is aligned, and `lc=4` that a byte says much about the next.
  const effort = process.env.TRUNK_PROFILE === "release" ? "preset=6e,pb=0,lc=4" : "preset=0";
  run(["xz", "--threads=1", "--check=crc32", `--lzma2=${effort}`, module]);
}

/**
 * Builds the release's folder and gives its name.
 * @returns {string}
 */
function bundleRelease() {
  const folder = join(site, PLACEHOLDER);
  buildSync({
    ...options,
    entryPoints: { page: "www/src/page.ts", worker: "www/workers/analysis.ts", style: "www/styles/index.css" },
    format: "esm",
    alias: { "wavefit-wasm": bindings },
    outdir: folder,
  });
  rmSync(bindings);
  renameSync(join(site, "wavefit-web_bg.wasm"), join(folder, "wavefit.wasm"));
  pack(join(folder, "wavefit.wasm"));

  const hash = createHash("sha256").update(readFileSync(join(site, "index.html")));
  for (const file of readdirSync(folder).sort()) hash.update(readFileSync(join(folder, file)));
  const release = `${PLACEHOLDER}-${hash.digest("hex").slice(0, 12)}`;
  renameSync(folder, join(site, release));
  return release;
}

/**
 * @param {string} release
 * @returns {void}
 */
function bundleServiceWorker(release) {
  const files = ["./", "icon.svg", ...readdirSync(join(site, release)).map((file) => `${release}/${file}`)];
  buildSync({
    ...options,
    entryPoints: { offline: "www/workers/offline.ts" },
    define: { RELEASE: JSON.stringify(release), FILES: JSON.stringify(files) },
    outdir: site,
  });
}

/**
 * The manual goes with the page, which links to it.
 * @param {string} release
 * @returns {void}
 */
function renderManual(release) {
  const docs = join(root, "docs");
  const template = readFileSync(join(root, "www/manual.html"), "utf8").replaceAll(`${PLACEHOLDER}/`, `${release}/`);
  cpSync(docs, join(site, "docs"), { recursive: true, filter: (path) => !path.endsWith(".md") });
  for (const file of readdirSync(docs).filter((name) => name.endsWith(".md"))) {
    const html = marked.parse(readFileSync(join(docs, file), "utf8"), { async: false });
    const linked = html.replace(/(href="[\w-]+)\.md/g, "$1.html");
    const page = template.replace("<main></main>", () => `<main>${linked}</main>`);
    writeFileSync(join(site, "docs", file.replace(/md$/, "html")), page);
  }
}

const release = bundleRelease();
const index = join(site, "index.html");
writeFileSync(index, readFileSync(index, "utf8").replaceAll(`"${PLACEHOLDER}/`, `"${release}/`));
bundleServiceWorker(release);
renderManual(release);
