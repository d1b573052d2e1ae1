import { readdirSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../scripts/shell.js";
import { EXAMPLE, expect, lineOf, test } from "./playground.js";

const LESSONS = readdirSync(join(root, "www/lessons")).length;

const lesson = (app) => app.page.getByRole("region", { name: "Lesson" });
const status = (app) => lesson(app).getByRole("status").locator("strong");

test("every lesson starts unsolved and its solution solves it, and progress is kept apart", async ({ app }) => {
  await app.typeAtStart("// my own\n");
  await app.button("Learn").click();
  for (let number = 1; number <= LESSONS; number++) {
    await expect(lesson(app).getByLabel("Task")).toHaveValue(`${number - 1}`);
    await expect(status(app)).toHaveText("Your task");
    await expect(lesson(app)).not.toContainText("{");
    await app.button("Show the solution").click();
    await expect(lesson(app).getByRole("status"), `lesson ${number}`).toHaveText(/^Solved/);
    if (number < LESSONS) await app.button("Next").click();
  }
  await app.reload();
  const later = await app.page.context().newPage();
  await later.goto(`${app.url}#learn`);
  await expect(later.getByRole("region", { name: "Lesson" })).toContainText(`${LESSONS} of ${LESSONS} solved`);
  await later.getByRole("button", { name: "Back to my work" }).click();
  await expect(later.getByRole("textbox", { name: "Source code" })).toContainText("// my own");
});

test("a teacher's course travels as a link, and what is handed in is judged again", async ({ app, freshProfile }) => {
  const markup = "<img src=x id=injected>";
  await app.open(`${app.url}#teach`);
  for (const title of [markup, "Second"]) {
    if (title !== markup) await app.button("Add a task").click();
    await lesson(app).getByLabel("Task title").fill(title);
    await lesson(app).getByLabel("What to read").fill(`${markup} makes {round_trips} trips.`);
    await lesson(app).getByLabel("Most round trips").fill("3");
  }
  await app.button("Open as a student").click();

  const student = await freshProfile(await app.link());
  await expect(lesson(student)).toContainText(`${markup} makes 4 trips.`);
  await expect(student.page.locator("#injected")).toHaveCount(0);
  await student.hoist("colour", lineOf(EXAMPLE, "float z ="));
  await expect(status(student)).toHaveText("Solved");
  await student.button("Next").click();
  await student.paste(EXAMPLE.replace(/sharp \+ .*;/, "past;"));
  await expect(lesson(student)).toContainText("✓ At most 3 round trips");
  await expect(lesson(student)).toContainText("✗ The same results");

  const marker = await freshProfile(await student.link());
  await expect(lesson(marker)).toContainText("1 of 2 solved");
  await expect(lesson(marker).getByRole("option")).toHaveText([`1. ${markup} ✓`, "2. Second"]);
  const code = (await lesson(app).textContent()).match(/course code \w+/)[0];
  await expect(lesson(marker)).toContainText(code);
});

test("every example opens with figures and no error, and its rewrite passes the check", async ({ app }) => {
  const menu = app.page.getByLabel("Examples");
  for (const label of (await menu.getByRole("option").allTextContents()).slice(1)) {
    await menu.selectOption({ label });
    await app.settle();
    await expect(app.figure("Trips"), label).toBeVisible();
    await expect(app.page.locator(".findings.error, .step.failed"), label).toHaveCount(0);
    if (label.includes(": ")) await expect(app.panel, label).toContainText("Checked: the same results");
  }
});
