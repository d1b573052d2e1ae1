// GLSL and HLSL in the page.

import { expect, report, test } from "./playground.js";

const SHADERTOY = `void mainImage(out vec4 colour, in vec2 at) {
vec2 uv = at / iResolution.xy;
colour = texture(iChannel0, uv + texture(iChannel1, uv).xy);
`;

test("a shader that is typed key by key has the command line's figures, which are named as RADV's", async ({ app }) => {
  await app.paste("\n");
  await app.typeAtStart(`${SHADERTOY}}`);
  const { text } = (await app.workspace()).files[0];
  const [kernel] = report(text).kernels;
  await expect(app.subject).toContainText("wave64");
  await expect(app.figure("VGPRs")).toHaveText(`${kernel.vgprs}`);
  await expect(app.figure("Trips")).toHaveText("2");
  await expect(app.headline).toContainText("RADV");
  await expect(app.page.getByRole("tab", { name: "Hoist" })).toHaveCount(0);
});

test("every tab of a shader opens, and another vendor's GPU has no prediction", async ({ app }) => {
  for (const title of ["GLSL", "HLSL"]) {
    await app.example(title);
    for (const tab of await app.page.getByRole("tab").allTextContents()) await app.tab(tab);
    await expect(app.page.locator(".findings.error, .notices .error")).toHaveCount(0);
  }
  await app.gpu.selectOption("sm_86");
  await expect(app.headline).toContainText("no prediction for a shader on sm_86");
  await expect(app.gpu).toHaveValue("sm_86");
});
