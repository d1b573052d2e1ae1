// The page's half of the benchmark, on what is in dist/: `npm run bench -- page`. It prints tables, and is not a test.
// For some of them, run this file with a seed and names from PARTS.

import { chromium } from "@playwright/test";
import { compileTime, input } from "../../../scripts/bench/command.js";
import { LANGUAGES } from "../../../scripts/bench/native.js";
import { counted, figure, table } from "../../../scripts/bench/table.js";
import { translatedKernel } from "../../../scripts/bench/translated.js";
import { crowdedKernel } from "../../../scripts/bench/written.js";
import { lineOf, Playground } from "../playground.js";
import config from "../playwright.config.js";
import { serve } from "../server.js";
import { residentMegabytes, tasksDuring, timeToPaint } from "./meters.js";

const SIZES = [100, 2000, 20_000];
const KEYS = 10;
const EDITS = 1000;
/** Longer than the page waits before it saves. */
const SAVE_MILLISECONDS = 700;
const REWRITES = ["Sink", "Remat", "Split", "Split loop", "Blend", "Cap", "Restrict", "Barrier", "Pin"];

const seed = Number(process.argv[2] ?? 1);
const site = await serve();
const browser = await chromium.launch(config.use.launchOptions);

const sum = (values) => values.reduce((total, value) => total + value, 0);
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Runs `use` on a new page that shows one file, with the cursor at its start. */
async function withFile(name, text, use) {
  const app = await new Playground(await browser.newPage(config.use), site.url).open();
  app.page.setDefaultTimeout(config.timeout);
  await app.openFiles({ [name]: text });
  await app.typeAtStart("");
  const result = await use(app);
  await app.page.close();
  return result;
}

/** Adds and removes a first line in turn, so that every row of the table changes. Gives each key's time to paint. */
async function type(app, keys) {
  const times = [];
  while (times.length < keys) {
    times.push(await timeToPaint(app, () => app.page.keyboard.press(times.length % 2 ? "Backspace" : "Enter")));
  }
  return times;
}

async function scroll(app) {
  for (const frame of [app.page.locator(".editor"), app.table("Liveness").locator("..")]) {
    await frame.hover();
    for (const pixels of [300, 300, 3000, 30_000, 300_000, -3000, -1e6]) {
      await app.page.mouse.wheel(0, pixels);
      await app.settle();
    }
  }
}

/** The first keys are traced, and also warm the code up. The rest are timed, with no trace to slow them. */
async function measureTyping(app) {
  const traced = await tasksDuring(app, async () => {
    await type(app, KEYS);
    await app.page.waitForTimeout(SAVE_MILLISECONDS);
  });
  const painted = median(await type(app, KEYS));
  const scrolling = await tasksDuring(app, () => scroll(app));
  return { painted, worker: sum(traced.worker) / KEYS, longest: [traced, scrolling].map((it) => Math.max(...it.page)) };
}

async function typing() {
  const tasks = ["Worker CPU, ms", "Longest task: typing, ms", "Longest task: scrolling, ms"];
  const row = table("Typing", ["Language", "Statements", "Key to paint, ms", "Compiler, ms", "Sooner by", ...tasks]);
  for (const [language, extension, write, mostCompiled] of LANGUAGES) {
    for (const size of SIZES) {
      const [name, text] = [`kernel.${extension}`, write(size, seed)];
      const { painted, worker, longest } = await withFile(name, text, measureTyping);
      const compiler = size <= mostCompiled ? compileTime(input(name, text)) : undefined;
      const lead = figure(compiler && compiler / painted, "x");
      const cpu = [worker, ...longest].map((it) => figure(it));
      row([language, counted(size), figure(painted), figure(compiler), lead, ...cpu]);
    }
  }
}

const click = (app, target) => timeToPaint(app, () => target.click());

/** A rewrite's first preview has its figures, its diff and its check. */
async function previews(app) {
  const times = {};
  await app.tab("Rewrite");
  for (const rewrite of REWRITES) {
    const listed = await click(app, app.button(rewrite));
    const preview = app.button("Preview").first();
    times[`${rewrite}: list`] = listed;
    times[`${rewrite}: preview and check`] = (await preview.count()) > 0 ? await click(app, preview) : undefined;
  }
  return times;
}

async function hoistAndTune(app, { text, anchor, handle }) {
  const link = await click(app, app.button("Share"));
  await app.button("Close").click();
  await app.tab("Rewrite");
  const tune = await click(app, app.button("Suggest"));
  await app.tab("Hoist");
  const fetches = app.table("Fetches").getByRole("checkbox", { name: new RegExp(`^${handle} `) });
  const anchors = await click(app, await app.scrollTo("Fetches", fetches));
  const afterAnchor = app.button(`Anchor at line ${lineOf(text, `${anchor} = t_[0]`) + 4}`);
  const hoist = await click(app, await app.scrollTo("Anchors", afterAnchor));
  return { "Every anchor, priced": anchors, "Hoist and check": hoist, Tune: tune, Link: link };
}

async function actions() {
  const bySize = [];
  for (const size of SIZES) {
    const translated = translatedKernel(size, seed);
    bySize.push({
      ...(await withFile("kernel.hip", translated.text, (app) => hoistAndTune(app, translated))),
      ...(await withFile("kernel.hip", crowdedKernel(size, seed), previews)),
    });
  }
  const row = table("From a click to paint", ["Action", ...SIZES.map((size) => `${counted(size)} statements, ms`)]);
  for (const action of Object.keys(bySize[0])) row([action, ...bySize.map((times) => figure(times[action]))]);
}

async function memory(app) {
  const row = table("Memory, editing 500 statements", ["Edits", "Resident MB"]);
  const stride = EDITS / 5;
  for (let edits = stride; edits <= EDITS; edits += stride) {
    await type(app, stride);
    row([counted(edits), figure(await residentMegabytes(app))]);
  }
}

const PARTS = { typing, actions, memory: () => withFile("kernel.hip", translatedKernel(500, seed).text, memory) };
for (const name of process.argv.length > 3 ? process.argv.slice(3) : Object.keys(PARTS)) await PARTS[name]();
await browser.close();
site.stop();
