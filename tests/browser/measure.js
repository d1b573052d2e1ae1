// How the page in dist/ copes with size: `npm run measure [-- --memory]`. It prints figures, and is not a test.
//
// Task lengths are the threads' own CPU time, so other work on the machine does not add to them.

import { execFileSync } from "node:child_process";
import { chromium } from "@playwright/test";
import { translatedKernel } from "../../scripts/bench/translated.js";
import { EXAMPLE, Playground } from "./playground.js";
import config from "./playwright.config.js";
import { serve } from "./server.js";

const KEYSTROKES = 15;
const EDITS = 1000;

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Milliseconds from a key to the frame that follows the last of its answers. */
async function keystroke(page) {
  await page.evaluate(() => {
    window.painted = new Promise((resolve) => {
      const root = document.documentElement;
      const watch = ({ timeStamp }) => {
        const observer = new MutationObserver(() => {
          if (root.hasAttribute("data-busy")) return;
          observer.disconnect();
          requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - timeStamp)));
        });
        observer.observe(root, { attributes: true });
      };
      addEventListener("keydown", watch, { once: true, capture: true });
    });
  });
  await page.keyboard.press("Space");
  return page.evaluate(() => window.painted);
}

/** The CPU milliseconds of each task that ran during `work`, by the name of its thread. */
async function tasksDuring(browser, page, work) {
  await browser.startTracing(page, { categories: ["toplevel"] });
  await work();
  const { traceEvents } = JSON.parse(await browser.stopTracing());
  return (thread) => {
    const ids = traceEvents
      .filter(({ name, args }) => name === "thread_name" && args.name === thread)
      .map((it) => it.tid);
    const tasks = traceEvents.filter(({ name, tid }) => name.endsWith("::RunTask") && ids.includes(tid));
    return tasks.map(({ tdur = 0 }) => tdur / 1000);
  };
}

/** The page's tasks while each of `frames` is scrolled near and far. */
async function scroll(browser, app, frames) {
  const tasks = await tasksDuring(browser, app.page, async () => {
    for (const frame of frames) {
      await frame.hover();
      for (const pixels of [300, 300, 3000, 30_000, 300_000, -3000, -1e6]) {
        await app.page.mouse.wheel(0, pixels);
        await app.settle();
      }
    }
  });
  return tasks("CrRendererMain");
}

async function measureTyping(browser, app, name, text) {
  const { page } = app;
  await app.paste(text);
  await app.typeAtStart("  ");
  const delays = [];
  const typing = await tasksDuring(browser, page, async () => {
    while (delays.length < KEYSTROKES) delays.push(await keystroke(page));
    // The save that follows the last key.
    await page.waitForTimeout(1000);
  });
  const scrolling = await scroll(browser, app, [page.locator(".editor"), app.table("Liveness").locator("..")]);
  const perKey = (thread) => Math.round(typing(thread).reduce((sum, task) => sum + task, 0) / KEYSTROKES);
  return {
    kernel: name,
    "key to paint": Math.round(median(delays)),
    "worker CPU a key": perKey("DedicatedWorker thread"),
    "page CPU a key": perKey("CrRendererMain"),
    "longest task, typing": Math.round(Math.max(...typing("CrRendererMain"))),
    "longest task, scrolling": Math.round(Math.max(...scrolling)),
  };
}

/** The longest task while the register map of a 100,000-line listing is scrolled. */
async function measureListing(browser, app) {
  const lines = Array.from({ length: 100_000 }, (_, at) => `v_add_f32 v${at % 200}, v${(at + 7) % 200}, v0`);
  await app.openFiles({ "kernel.hip": `${lines.join("\n")}\ns_endpgm\n` });
  await app.tab("Assembly");
  const frames = [app.page.locator(".editor"), app.table("Register map").locator("..")];
  return Math.round(Math.max(...(await scroll(browser, app, frames))));
}

/** Of the process that holds both the page and its worker. */
async function residentMegabytes(browser, page) {
  await page.requestGC();
  const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
  const renderers = processInfo.filter(({ type }) => type === "renderer");
  return Math.round(Math.max(...renderers.map(({ id }) => Number(execFileSync("ps", ["-o", "rss=", `${id}`])))) / 1024);
}

async function measureMemory(browser, app) {
  await app.paste(translatedKernel(500).text);
  await app.typeAtStart("");
  const samples = {};
  for (let edit = 1; edit <= EDITS; edit++) {
    await keystroke(app.page);
    if (edit % (EDITS / 5) === 0) samples[`after ${edit} edits`] = await residentMegabytes(browser, app.page);
  }
  return samples;
}

const site = await serve();
const browser = await chromium.launch(config.use.launchOptions);
const open = async () => new Playground(await browser.newPage(config.use), site.url).open();
const rows = [];
for (const statements of [0, 200, 2000, 20_000]) {
  const [name, text] = statements
    ? [`${statements} statements`, translatedKernel(statements).text]
    : ["example", EXAMPLE];
  const app = await open();
  rows.push(await measureTyping(browser, app, name, text));
  await app.page.close();
}
console.log("Milliseconds:");
console.table(rows);
console.log("Longest task, scrolling a 100,000-line listing:", await measureListing(browser, await open()));
if (process.argv.includes("--memory")) console.log("Resident MB:", await measureMemory(browser, await open()));
await browser.close();
site.stop();
