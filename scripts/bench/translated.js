// A kernel of any size in the dialect of d4r's PTX-to-HIP translator.
//
// It reads a depth, and a history texel that depends on it. Then it takes taps of a colour texture,
// whose addresses need only the pixel, with a stretch of arithmetic after each.

import { Random } from "./random.js";

const STATEMENTS_PER_TAP = 100;
/** Taps that are read through the first colour handle. Later ones read another texture, and stay where they are. */
const HOISTED_TAPS = 25;
const NAMES_PER_DECLARATION = 16;
const REGISTER_TYPES = { f: "float", p: "bool", r: "uint32_t", rd: "uint64_t" };

/** Statements that each assign fresh registers, as the translator's do. */
class Body {
  /** @type {string[]} */
  statements = [];
  /** @type {Record<string, number>} */
  #used = {};

  /** @param {string} kind */
  fresh(kind) {
    this.#used[kind] = (this.#used[kind] ?? 0) + 1;
    return `${kind}${this.#used[kind]}`;
  }

  /**
   * @param {keyof typeof REGISTER_TYPES} kind
   * @param {string} expression
   */
  assign(kind, expression) {
    const name = this.fresh(kind);
    this.statements.push(`    ${name} = ${expression};`);
    return name;
  }

  /** @param {string} expression */
  integer(expression) {
    return this.assign("r", `(uint32_t)(${expression})`);
  }

  /** @param {number} index */
  handle(index) {
    return this.assign("rd", `(uint64_t)(*(const AS4 uint64_t*)(KARGP + ${8 * index}))`);
  }

  /**
   * @param {string} texture
   * @param {string} x
   * @param {string} y
   */
  fetch(texture, x, y) {
    const channels = [0, 1, 2, 3].map(() => this.fresh("f"));
    const copies = channels.map((name, index) => `    ${name} = t_[${index}];\n`).join("");
    this.statements.push(`    { ::f4 t_ = tex_fetch(${texture}, (int32_t)${x}, (int32_t)${y});\n${copies}    }`);
    return channels;
  }

  declarations() {
    return Object.entries(REGISTER_TYPES).flatMap(([kind, type]) => {
      const names = Array.from({ length: this.#used[kind] ?? 0 }, (_, index) => `${kind}${index + 1}`);
      const line = (/** @type {number} */ at) =>
        `    ${type} ${names.slice(at, at + NAMES_PER_DECLARATION).join(", ")};`;
      return names.flatMap((_, at) => (at % NAMES_PER_DECLARATION === 0 ? [line(at)] : []));
    });
  }
}

/**
 * One or two statements that mix `texel` into `sum`.
 * @param {Body} body
 * @param {Random} random
 * @param {string} sum
 * @param {string} texel
 */
function mix(body, random, sum, texel) {
  const weighted = () => body.assign("f", `__builtin_fmaf(${sum}, asf(0x${random.floatBits()}u), ${texel})`);
  const divided = () => body.assign("f", `div_a(${sum}, ${texel})`);
  const chosen = () => body.assign("f", `${body.assign("p", `(${sum} < ${texel})`)} ? ${sum} : -${texel}`);
  return random.pick([weighted, weighted, weighted, divided, chosen])();
}

/**
 * Gives the text, the variable that the depth goes to, and the colour texture's handle.
 * @param {number} statements
 */
export function translatedKernel(statements, seed = 1) {
  const [body, random] = [new Body(), new Random(seed)];
  const pixel = (/** @type {string} */ axis) =>
    body.integer(`__builtin_amdgcn_workgroup_id_${axis}() * 16u + __builtin_amdgcn_workitem_id_${axis}()`);

  const [x, y] = [pixel("x"), pixel("y")];
  const [anchor = ""] = body.fetch(body.handle(0), x, y);
  const sums = body.fetch(body.handle(1), body.integer(`${x} + (uint32_t)${anchor}`), y);
  const [colour, other] = [body.handle(2), body.handle(4)];
  for (let tap = 0; body.statements.length < statements - 2; tap++) {
    const texels = body.fetch(tap < HOISTED_TAPS ? colour : other, body.integer(`${x} + ${tap}u`), y);
    const end = Math.min(statements - 2, (tap + 1) * STATEMENTS_PER_TAP);
    for (let channel = 0; body.statements.length < end; channel = (channel + 1) % sums.length) {
      sums[channel] = mix(body, random, `${sums[channel]}`, `${texels[channel]}`);
    }
  }
  const stored = sums.map((sum) => `asu(${sum})`).join(", ");
  const surface = body.handle(3);

  const text = `#include "native_rt.h"
struct __attribute__((aligned(8))) filter_params { uint8_t b[40]; };
extern "C" __attribute__((global)) __attribute__((amdgpu_flat_work_group_size(1, 256))) void filter(filter_params)
{
    const AS4 uint8_t* KARGP = (const AS4 uint8_t*)__builtin_amdgcn_kernarg_segment_ptr();
${body.declarations().join("\n")}
${body.statements.join("\n")}
    d4r_sust_p_v4b32(${surface}, (int32_t)${x}, (int32_t)${y}, ${stored});
}
`;
  return { text, anchor, handle: colour };
}
