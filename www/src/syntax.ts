// Colouring only: the core does the parsing.

import { StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { clike } from "@codemirror/legacy-modes/mode/clike";
import { simpleMode } from "@codemirror/legacy-modes/mode/simple-mode";
import type { Extension } from "@codemirror/state";
import { tagHighlighter, tags } from "@lezer/highlight";

const KEYWORDS = `alignas asm auto break case class const const_cast constexpr continue decltype default do else enum
  explicit extern for goto if inline namespace noexcept operator private public register reinterpret_cast restrict
  return sizeof static static_assert static_cast struct switch template this typedef typename union using volatile while
  __asm__ __attribute__ __constant __constant__ __device__ __forceinline__ __global __global__ __host__ __kernel
  __launch_bounds__ __local __noinline__ __private __restrict__ __shared__ constant global kernel local`;
const TYPES = /^(void|bool|(un)?signed|dim3|(__)?half2?|(u?(char|short|int|long)|float|double)\d*|\w+_t)$/;

function words(list: string): Record<string, boolean> {
  return Object.fromEntries(list.split(/\s+/).map((word) => [word, true]));
}

const c = StreamLanguage.define(
  clike({
    name: "kernel",
    keywords: words(KEYWORDS),
    types: ((word: string): boolean => TYPES.test(word)) as unknown as Record<string, boolean>,
    blockKeywords: words("case class do else for if struct switch while"),
    atoms: words("true false nullptr NULL threadIdx blockIdx blockDim gridDim warpSize"),
    hooks: { "#": (stream: { skipToEnd(): void }): string => (stream.skipToEnd() ?? "meta") as string },
  }),
);

const assembly = StreamLanguage.define(
  simpleMode({
    start: [
      // In PTX a `;` ends a statement, and another may follow it.
      { regex: /;(?=\s*(?:[{}]|.*%.*;))/, token: null },
      { regex: /\/\/.*|;\s*[^\s/].*/, token: "comment" },
      { regex: /(\s*@!?[%\w$]+\s+)([\w.:]+)/, token: ["typeName", "keyword"] },
      { regex: /"[^"]*"/, token: "string" },
      { regex: /[\w.$]+:(?=\s|$)/, token: "labelName" },
      { regex: /\s*[a-z](?:[\w.]|::)*(?=\s|;|$)/, token: "keyword", sol: true },
      { regex: /\.[a-z_][\w.]*/, token: "meta" },
      { regex: /[vsa](?:\d+\b|\[\d+:\d+\])|%[\w.]+|(?:vcc|exec|m0)\w*/, token: "typeName" },
      { regex: /-?\d[\w.]*/, token: "number" },
      { regex: /[\w$]+/, token: null },
    ],
  }),
);

/** Names and operators get no class, and so no element: they would double the cost of drawing a line. */
const colours = tagHighlighter([
  { tag: [tags.keyword, tags.meta], class: "tok-keyword" },
  { tag: [tags.typeName, tags.atom, tags.labelName], class: "tok-type" },
  { tag: tags.number, class: "tok-number" },
  { tag: tags.string, class: "tok-string" },
  { tag: tags.comment, class: "tok-comment" },
]);

export function syntax(isAssembly: boolean): Extension {
  return [isAssembly ? assembly : c, syntaxHighlighting(colours)];
}
