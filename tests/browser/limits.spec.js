// Both sides of the limits of core/src/limits.rs, in the page: wasm has a stack and a memory of its own.

import { expect, test } from "./playground.js";
import config from "./playwright.config.js";

// The browser optimises code as it gets hot, and optimised code takes more stack. Here it is so from the start.
const { launchOptions } = config.use;
test.use({ launchOptions: { ...launchOptions, args: [...launchOptions.args, "--js-flags=--no-liftoff"] } });

const kernel = (body, before = "") => ({ "kernel.hip": `${before}\n__global__ void k(float* p) {\n${body}\n}\n` });
const nest = (count, open, inner, close) => open.repeat(count) + inner + close.repeat(count);
/** A line for each number from 1 to `count`. */
const numbered = (count, line) => Array.from({ length: count }, (_, index) => line(index + 1)).join("\n");

const doubling = (line) => numbered(40, line);

function includes(count) {
  const header = (at) => [`${at + 1}.h`, at + 1 < count ? `#include "${at + 2}.h"` : "#define LAST p[1]"];
  const headers = Object.fromEntries(Array.from({ length: count }, (_, at) => header(at)));
  return { ...kernel("*p = LAST;", '#include "1.h"'), ...headers };
}

const NESTS = "deeper than the limit of 256";
const TEMPLATES = "nest deeper than the limit of 768";
const CLASSES =
  "template <int N> struct S { enum { v = S<N - 1>::v + 1 }; }; template <> struct S<0> { enum { v = 0 }; };";
const FUNCTIONS =
  "template <int N> __device__ float f(float a) { if constexpr (N > 1) return f<N - 1>(a * a); else return a; }";
const CONSTANT = "constexpr int f(int n) { return n ? f(n - 1) + 1 : 0; }";
const forwarding = (count) => numbered(count, (at) => `__device__ float f${at}(float a) { return f${at - 1}(a + 1); }`);
const imports = (count) => numbered(count, (at) => `namespace n${at} { using n${at - 1}::a; }`);
const ptx = (body) => ({ "kernel.ptx": `.version 8.3\n.target sm_86\n.visible .entry k()\n{\n${body}}\n` });

/** A depth that works, one that is refused, the refusal, and the files at any depth. The kernel takes a few levels itself. */
const DEPTHS = {
  brackets: [250, 257, NESTS, (n) => kernel(`*p = ${nest(n, "(p[1] + ", "p[2]", ")")};`)],
  calls: [250, 257, NESTS, (n) => kernel(`*p = ${nest(n, "sqrtf(", "*p", ")")};`)],
  blocks: [250, 257, NESTS, (n) => kernel(nest(n, "{", "*p = p[1];", "}"))],
  branches: [250, 257, NESTS, (n) => kernel(`${numbered(n, (at) => `if (p[${at}] > 0)`)} *p = 1;`)],
  loops: [250, 257, NESTS, (n) => kernel(`${numbered(n, (at) => `while (p[${at}] > 0)`)} *p = 1;`)],
  types: [
    250,
    257,
    NESTS,
    (n) => kernel(`*p = sizeof(${nest(n, "B<", "int", ">")});`, "template <class> struct B {};"),
  ],
  "macro arguments": [256, 257, NESTS, (n) => kernel(`*p = ${nest(n, "M(", "p[1]", ")")};`, "#define M(x) x")],
  conditions: [255, 256, NESTS, (n) => kernel("*p = p[1];", `#if ${nest(n, "(", "1", ")")}\n#endif`)],
  includes: [200, 201, "includes nest deeper than the limit of 200", includes],
  "class templates": [100, 200, TEMPLATES, (n) => kernel(`*p = S<${n}>::v;`, CLASSES)],
  "constant functions": [750, 769, TEMPLATES, (n) => kernel(`static_assert(f(${n}) == ${n}); *p = 1;`, CONSTANT)],
  imports: [370, 385, TEMPLATES, (n) => kernel(`*p = n${n}::a;`, `namespace n0 { const int a = 1; }\n${imports(n)}`)],
  "function templates": [1024, 1025, "deeper than the limit of 1024", (n) => kernel(`*p = f<${n}>(*p);`, FUNCTIONS)],
  "inlined calls": [47, 49, "48 deep at most", (n) => kernel(`*p = f${n}(*p);`, `#define f0\n${forwarding(n)}`)],
  "PTX scopes": [255, 257, "more than 256 scopes", (n) => ptx(nest(n, "{\n", "ret;\n", "}\n"))],
};

const CALLS = doubling(
  (at) => `__device__ __forceinline__ float f${at}(float a) { return f${at - 1}(f${at - 1}(a)); }`,
);
const DIAMONDS = doubling((at) => `struct A${at} : T${at - 1} {}; struct T${at} : A${at}, T${at - 1} {};`);
const TREE = `template <int N, int M> struct S { enum { v = S<N - 1, 2 * M>::v + S<N - 1, 2 * M + 1>::v }; };
template <int M> struct S<0, M> { enum { v = 1 }; };`;
const ADDED = "the limit of 500000 added instructions";

/** The refusal, and the files. */
const EXCESSES = {
  "a large file": ["larger than 32 MiB", () => ({ "kernel.hip": " ".repeat((32 << 20) + 1) })],
  "many tokens": ["more tokens than the limit of 10000000", () => kernel(`${";".repeat(1000)}\n`.repeat(10_000))],
  "macros that double": [
    "the limit of 16000000 tokens",
    () =>
      kernel(
        "M40;",
        doubling((at) => `#define M${at} M${at - 1} M${at - 1}`),
      ),
  ],
  "templates that double": ["the limit of 2000000 steps", () => kernel("*p = S<28, 1>::v;", TREE)],
  "bases that double": ["more bases than the limit of 2048", () => kernel("T40 t;", `struct T0 {};\n${DIAMONDS}`)],
  "calls that double": [ADDED, () => kernel("*p = f40(*p);", `#define f0 sqrtf\n${CALLS}`)],
  "a long unrolling": [
    ADDED,
    () => kernel("#pragma unroll 1000000\nfor (int i = 0; i < 1000000; i++) p[i] += p[i + 1];"),
  ],
  "a member of endless depth": [TEMPLATES, () => kernel("S<0> s;", "template <int N> struct S { S<N + 1> s; };")],
  "a type of endless depth": [
    TEMPLATES,
    () => kernel("f<0>(1);", "template <int N> auto f(int a) -> decltype(f<N + 1>(a));"),
  ],
};

/** The page names the limit, and the worker that met it lives on. */
async function expectRefusal(app, refusal, act) {
  const [worker] = app.page.workers();
  await act();
  await expect(app.page.locator("body")).toContainText(refusal);
  await app.settle();
  expect(app.page.workers()).toEqual([worker]);
}

test("inputs just inside each limit of depth work, and those past it are refused", async ({ app }) => {
  for (const [name, [inside, past, refusal, files]] of Object.entries(DEPTHS)) {
    await test.step(name, async () => {
      await expectRefusal(app, refusal, () => app.openFiles(files(past)));
      await app.openFiles(files(inside));
      await expect(app.page.locator("body")).not.toContainText(refusal);
      await expect(app.headline.locator("[data-figure]").first()).toBeVisible();
      await expect(app.page.locator(".results .error")).toHaveCount(0);
    });
  }
});

for (const [name, [refusal, files]] of Object.entries(EXCESSES)) {
  test(`a limit is named for ${name}`, ({ app }) => expectRefusal(app, refusal, () => app.openFiles(files())));
}

test("the check of a kernel that never ends stops at its limit of steps", async ({ app }) => {
  await app.openFiles(kernel("for (int i = 0; ; i++) *p = i;"));
  await app.tab("Rewrite");
  await app.button("Cap").click();
  await app.page.getByRole("spinbutton", { name: "Threads" }).fill("1");
  await expectRefusal(app, "the limit of 8000000 steps", () => app.button("Preview").click());
});
