// The fixtures of the browser tests: the site, and a page on it to drive as a user would.

import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test as base, expect } from "@playwright/test";
import { root } from "../../scripts/shell.js";
import { serve } from "./server.js";

export { expect };

export const WAVEFIT = resolve(root, process.env.CARGO_TARGET_DIR ?? "target", "debug/wavefit");
export const EXAMPLE = readFileSync(join(root, "www/examples/temporal_filter.hip"), "utf8");

/** What the command line prints, given `input` on its standard input. */
export function wavefit(args, input = "") {
  const { status, stdout, stderr } = spawnSync(WAVEFIT, args, { input, encoding: "utf8", maxBuffer: 1 << 28 });
  expect(status, stderr).toBe(0);
  return stdout;
}

export function report(text, ...flags) {
  return JSON.parse(wavefit(["analyze", "-", "--format", "json", ...flags], text));
}

/** The number of the first line that holds `part`. */
export function lineOf(text, part) {
  return text.split("\n").findIndex((line) => line.includes(part)) + 1;
}

export class Playground {
  /** What went wrong in the page. A test that expects something here takes it out. */
  faults = [];

  constructor(page, url) {
    this.page = page;
    this.url = url;
    this.editor = page.getByRole("textbox", { name: "Source code" });
    this.panel = page.getByRole("tabpanel");
    this.headline = page.getByRole("group", { name: "Headline figures" });
    page.on("pageerror", (error) => this.faults.push(error.message));
    // A breach of the content security policy is logged as an error too.
    page.on("console", (message) => message.type() === "error" && this.faults.push(message.text()));
    page.context().on("request", (request) => {
      if (!/^(blob|data):/.test(request.url()) && !request.url().startsWith(url)) this.faults.push(request.url());
    });
  }

  async open(address = this.url) {
    await this.page.goto(address);
    await this.settle();
    return this;
  }

  async reload() {
    await this.page.reload();
    await this.settle();
  }

  /** Waits until the worker has answered everything, and that has been drawn. */
  async settle() {
    await this.editor.waitFor();
    await this.page.waitForFunction(async () => {
      for (let frame = 0; frame < 3; frame++) {
        await new Promise(requestAnimationFrame);
        while (document.documentElement.hasAttribute("data-busy")) await new Promise(requestAnimationFrame);
      }
      return true;
    });
  }

  button(name) {
    return this.page.getByRole("button", { name, exact: true });
  }

  section(name) {
    return this.panel.locator(".section").filter({ has: this.page.getByRole("heading", { name, exact: true }) });
  }

  table(name) {
    return this.page.getByRole("table", { name, exact: true });
  }

  figure(name) {
    return this.headline.locator(`[data-figure="${name}"] strong`);
  }

  /** The line that the editor's cursor is on. */
  get activeLine() {
    return this.page.locator(".cm-lineNumbers .cm-activeLineGutter");
  }

  /** A line's cell in the pressure gutter, while the editor is at its top. */
  pressure(line) {
    return this.page.locator(".pressure-gutter .cm-gutterElement").nth(line - 1);
  }

  async tab(name) {
    await this.page.getByRole("tab", { name, exact: true }).click();
    await this.settle();
  }

  /** Opens an example of the gallery, by its title. */
  async example(title) {
    await this.button("Examples").click();
    await this.page.getByRole("dialog").getByText(title, { exact: true }).click();
    await this.settle();
  }

  /** Replaces the whole file, through the clipboard. */
  async paste(text) {
    await this.page.evaluate((pasted) => navigator.clipboard.writeText(pasted), text);
    await this.editor.focus();
    await this.page.keyboard.press("ControlOrMeta+A");
    await this.page.keyboard.press("ControlOrMeta+V");
    await this.settle();
  }

  async typeAtStart(text) {
    await this.editor.focus();
    await this.page.keyboard.press("ControlOrMeta+Home");
    await this.page.keyboard.type(text);
    await this.settle();
  }

  /** Picks files, given as an object from names to contents. */
  async openFiles(files) {
    const picked = Object.entries(files).map(([name, text]) => ({ name, mimeType: "", buffer: Buffer.from(text) }));
    await this.page.getByLabel("Open…").setInputFiles(picked);
    await this.settle();
  }

  /** Scrolls a long table until `target` has been drawn. */
  async scrollTo(table, target) {
    const frame = this.table(table).locator("..");
    await frame.evaluate((element) => element.scrollTo(0, 0));
    await this.settle();
    while ((await target.count()) === 0) {
      const moved = await frame.evaluate((element) => {
        const before = element.scrollTop;
        element.scrollBy(0, 600);
        return element.scrollTop > before;
      });
      expect(moved, `${target} is not in the table`).toBeTruthy();
      await this.settle();
    }
    return target;
  }

  async hoist(handle, line) {
    await this.tab("Hoist");
    const fetches = this.table("Fetches").getByRole("checkbox", { name: new RegExp(`^${handle} `) });
    await (await this.scrollTo("Fetches", fetches)).check();
    await (await this.scrollTo("Anchors", this.button(`Anchor at line ${line}`))).click();
    await this.settle();
  }

  async download(button) {
    const [download] = await Promise.all([this.page.waitForEvent("download"), button.click()]);
    return { name: download.suggestedFilename(), text: readFileSync(await download.path(), "utf8") };
  }

  async copy(name) {
    await this.button(name).click();
    await expect(this.button("Copied").first()).toBeVisible();
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  /** Runs `use` while the Share dialog is open. */
  async sharing(use) {
    await this.button("Share").click();
    const result = await use();
    await this.button("Close").click();
    return result;
  }

  link() {
    return this.sharing(() => this.copy("Copy link"));
  }

  async workspace() {
    return JSON.parse((await this.sharing(() => this.download(this.button("Download workspace")))).text);
  }
}

export const test = base.extend({
  site: async ({ browserName: _ }, use) => {
    const site = await serve();
    await use(site);
    site.stop();
  },
  /** The page, opened on its example. The test fails on any error in it, or request to another host. */
  app: async ({ page, site }, use) => {
    const app = new Playground(page, site.url);
    await use(await app.open());
    expect(app.faults).toEqual([]);
  },
  /** Opens an address in a browser profile that has never seen the site. */
  freshProfile: async ({ browser, site }, use) => {
    const apps = [];
    await use(async (address) => {
      apps.push(new Playground(await browser.newPage(), site.url));
      return apps.at(-1).open(address);
    });
    for (const app of apps) await app.page.close();
    expect(apps.flatMap((app) => app.faults)).toEqual([]);
  },
});
