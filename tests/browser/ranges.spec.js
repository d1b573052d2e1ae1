import { readFileSync } from "node:fs";
import { expect, test } from "./playground.js";

const read = (path) => readFileSync(new URL(`../${path}`, import.meta.url), "utf8");

test("unsure waves are a range, and the verdict names the open decision", async ({ app, page }) => {
  await app.openFiles({ "gates.hip": read("accuracy/quantum_gates.hip") });
  await page.getByLabel("GPU").first().selectOption("gfx942");
  await expect(app.headline).toContainText("(5–8) of 8");
  await expect(app.headline).toContainText("5 to 8 waves: it depends on whether the loop on line 11 is unrolled");
});
