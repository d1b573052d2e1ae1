// Steps, ticks and anchors stay on their statements.

import { CHASE, PROJECT } from "./kernels.js";
import { EXAMPLE, expect, lineOf, test } from "./playground.js";

const DEPTH = lineOf(EXAMPLE, "float z =");
const BARRIER = /\r?\n\s*__builtin_amdgcn_sched_barrier/.source;

async function result(app) {
  await app.tab("Output");
  return (await app.download(app.button("Download"))).text;
}

test("a step stays on its statement when a step before it is undone, and through typing", async ({ app }) => {
  const followsTrust = new RegExp(`float trust = 1.0f;${BARRIER}`);
  await app.paste(EXAMPLE.replaceAll("\n", "\r\n"));
  await app.hoist("colour", DEPTH);
  await app.apply("Barrier", { Line: lineOf(await result(app), "float trust") });
  await expect(app.steps.getByRole("button", { pressed: true })).toHaveText(/^barrier/);
  await app.typeAtStart("// é 🌊\n");
  expect(await result(app)).toMatch(followsTrust);
  await app.button("Undo step 1").click();
  await expect(app.steps).toContainText(`barrier ${lineOf(EXAMPLE, "float trust") + 1}`);
  expect(await result(app)).toMatch(followsTrust);

  await app.goToLine(lineOf(EXAMPLE, "float trust") + 1);
  await app.page.keyboard.press("ControlOrMeta+Shift+K");
  await expect(app.steps).toContainText("(not applied)");
  await expect(app.panel).toContainText("its statement is no longer in the text");
  await app.page.keyboard.press("ControlOrMeta+Z");
  expect(await result(app)).toMatch(followsTrust);
});

test("a new step goes last, whichever text is on show", async ({ app }) => {
  await app.hoist("colour", DEPTH);
  await app.button("Source").click();
  await app.apply("Barrier", { Line: DEPTH - 3 });
  await expect(app.steps).toContainText(`hoist colour to line ${DEPTH}×→barrier ${DEPTH - 3}`);
  await expect(app.subject).toContainText("after step 2");

  await app.button("Source").click();
  await app.apply("Barrier", { Line: lineOf(EXAMPLE, "float4 left") });
  expect(await result(app)).toMatch(new RegExp(`u - 1.0f, v\\);${BARRIER}`));
});

test("a second hoist starts on the result of the first", async ({ app }) => {
  await app.paste(EXAMPLE.replace("u - move.x, v - move.y", "u, v"));
  await app.hoist("colour", DEPTH);
  await app.button("Start another hoist").click();
  await app.hoist("history", DEPTH - 3);
  await expect(app.steps).toContainText(`hoist colour to line ${DEPTH}×→hoist history to line ${DEPTH - 3}`);
});

test("a line that is typed for a rewrite is one of the file on show", async ({ app }) => {
  await app.openFiles(PROJECT);
  await app.button("include/blend.h").click();
  await app.apply("Barrier", { Line: 5 });
  await expect(app.editor).toContainText(/near\[at\];\s*__builtin_amdgcn_sched_barrier/);
});

test("a step in a header follows that header's edits", async ({ app }) => {
  await app.openFiles(PROJECT);
  await app.button("include/blend.h").click();
  await app.hoist("far", 5);
  const hoisted = await result(app);
  await app.typeAtStart("// one\n// two\n");
  await expect(app.steps).toContainText("hoist far to line 7");
  expect(await result(app)).toBe(`// one\n// two\n${hoisted}`);
});

test("a ticked fetch follows its statement", async ({ app }) => {
  await app.tab("Hoist");
  const up = app.table("Fetches").getByRole("checkbox", { name: /v - 1.0f/ });
  await up.check();
  await app.typeAtStart("\n");
  await expect(up).toBeChecked();
  await expect(app.table("Fetches").getByRole("checkbox", { checked: true })).toHaveCount(1);
  await (await app.scrollTo("Anchors", app.button(`Anchor at line ${DEPTH + 1}`))).click();
  expect(await result(app)).toMatch(/depth, u, v\);\n\s*float4 up =/);
});

test("another kernel gets neither the old steps nor the old ticks", async ({ app }) => {
  await app.apply("Barrier", { Line: 17 });
  await app.tab("Hoist");
  await app
    .table("Fetches")
    .getByRole("checkbox", { name: /^colour / })
    .check();
  await app.paste(`${"\n".repeat(13)}${CHASE}`);
  await expect(app.steps).toContainText("barrier 17 (not applied)");
  await app.reload();
  await app.hoist("weight", 16);
  expect((await result(app)).match(/sched_barrier/g)).toHaveLength(1);
});

test("a key in a step's result says why it does nothing, and leads to the source", async ({ app }) => {
  await app.hoist("colour", DEPTH);
  await app.editor.press("x");
  await app.button("Edit the source").click();
  await expect(app.editor).not.toHaveAttribute("aria-readonly");
  await expect(app.activeLine).toHaveText(`${lineOf(EXAMPLE, "float4 centre")}`);
});

test("a refused step is not offered as a rewritten kernel", async ({ app }) => {
  await app.hoist("history", DEPTH + 1);
  await expect(app.steps).toContainText("(refused)");
  await app.tab("Run");
  await expect(app.panel).toContainText("is not applied, so it is in nothing that is compiled or timed");
  await expect(app.section("Timing")).toContainText("only the original to time");
});

test("a step is planned again after every key, also where the plan stays the same", async ({ app }) => {
  await app.hoist("colour", DEPTH);
  await app.goToLine(DEPTH);
  await app.page.keyboard.press("ControlOrMeta+Shift+K");
  await app.tab("Output");
  await app.editSource();
  await app.page.keyboard.press("ControlOrMeta+End");
  await app.page.keyboard.type("\n\n// ");
  // The second key is to come between the drawing of the first one's plan and its being taken in.
  const browser = await app.page.context().newCDPSession(app.page);
  await browser.send("Emulation.setCPUThrottlingRate", { rate: 8 });
  for (let delay = 30; delay < 130; delay += 4) {
    await app.page.keyboard.type("aa", { delay });
    await app.settle();
    await expect(app.panel).toContainText("its statement is no longer in the text");
  }
});
