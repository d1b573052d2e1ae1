// What every view must hold to, in both themes and on a phone: no serious finding of axe, and nothing
// that makes the page scroll sideways. With SCREENSHOTS set to a folder, it saves pictures there too.

import AxeBuilder from "@axe-core/playwright";
import { expect } from "./playground.js";

const SCREENSHOTS = process.env.SCREENSHOTS;
const PHONE = { width: 390, height: 844 };
const DESK = { width: 1440, height: 900 };
/** Contrast goes by the theme and layout by the width, so axe needs only two of the four. */
const SETTINGS = [
  ["light", PHONE, false],
  ["dark", PHONE, true],
  ["dark", DESK, false],
  ["light", DESK, true],
];
const FRAMES = "html, .results, .panel, .lesson, dialog[open]";

async function seriousFindings(page) {
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  return serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}

function overflowing(frames) {
  return frames.filter((frame) => frame.scrollWidth > frame.clientWidth).map((it) => it.className || it.tagName);
}

/** In a window that is made taller by what the panes hide, unless a dialog covers them. */
async function photograph(page, size, path) {
  const hidden = (panes) => Math.max(0, ...panes.map((pane) => pane.scrollHeight - pane.clientHeight));
  const more = await page.locator(".app:not(:has(dialog)) :is(.panes, .results)").evaluateAll(hidden);
  await page.setViewportSize({ ...size, height: size.height + Math.min(more, size.height) });
  await page.screenshot({ path });
  await page.setViewportSize(size);
}

/** Leaves the page light and wide. */
export async function inspect(page, view) {
  for (const [colorScheme, size, isChecked] of SETTINGS.filter(([, , isChecked]) => isChecked || SCREENSHOTS)) {
    const name = `${view}-${size.width}-${colorScheme}`;
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize(size);
    // Charts are drawn again for the new width.
    await page.evaluate(async () => {
      for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
    });
    if (SCREENSHOTS) await photograph(page, size, `${SCREENSHOTS}/${name}.png`);
    if (isChecked) expect.soft(await seriousFindings(page), name).toEqual([]);
    expect.soft(await page.locator(FRAMES).evaluateAll(overflowing), name).toEqual([]);
  }
}
