// A kernel of any size in the dialect of d4r's PTX-to-HIP translator.
//
// It reads a depth, and a history texel that depends on it. Then it takes taps of a colour texture,
// whose addresses need only the pixel, with a stretch of arithmetic after each.

const STATEMENTS_PER_TAP = 100;

/** Gives the text, the variable that the depth goes to, and the colour texture's handle. */
export function translatedKernel(statements) {
  const body = [];
  const used = { f: 0, r: 0, rd: 0 };
  const fresh = (kind) => `${kind}${++used[kind]}`;
  const assign = (kind, expression) => {
    const name = fresh(kind);
    body.push(`    ${name} = ${expression};`);
    return name;
  };
  const integer = (expression) => assign("r", `(uint32_t)(${expression})`);
  const handle = (index) => assign("rd", `(uint64_t)(*(const AS4 uint64_t*)(KARGP + ${8 * index}))`);
  const fetch = (texture, x, y) => {
    const channels = [0, 1, 2, 3].map(() => fresh("f"));
    const copies = channels.map((name, index) => `    ${name} = t_[${index}];\n`).join("");
    body.push(`    { ::f4 t_ = tex_fetch(${texture}, (int32_t)${x}, (int32_t)${y});\n${copies}    }`);
    return channels;
  };
  const pixel = (axis) =>
    integer(`__builtin_amdgcn_workgroup_id_${axis}() * 16u + __builtin_amdgcn_workitem_id_${axis}()`);

  const [x, y] = [pixel("x"), pixel("y")];
  const [anchor] = fetch(handle(0), x, y);
  const sums = fetch(handle(1), integer(`${x} + (uint32_t)${anchor}`), y);
  const colour = handle(2);
  for (let tap = 0; body.length < statements - 2; tap++) {
    const channels = fetch(colour, integer(`${x} + ${tap}u`), y);
    const end = Math.min(statements - 2, (tap + 1) * STATEMENTS_PER_TAP);
    while (body.length < end) {
      const [channel, weight] = [body.length % 4, (0x3e000000 + body.length * 521).toString(16)];
      sums[channel] = assign("f", `__builtin_fmaf(${sums[channel]}, asf(0x${weight}u), ${channels[channel]})`);
    }
  }
  const stored = sums.map((sum) => `asu(${sum})`).join(", ");
  const surface = handle(3);
  body.push(`    d4r_sust_p_v4b32(${surface}, (int32_t)${x}, (int32_t)${y}, ${stored});`);

  const declarations = Object.entries({ f: "float", r: "uint32_t", rd: "uint64_t" }).flatMap(([kind, type]) => {
    const names = Array.from({ length: used[kind] }, (_, index) => `${kind}${index + 1}`);
    return names.flatMap((_, at) => (at % 16 === 0 ? [`    ${type} ${names.slice(at, at + 16).join(", ")};`] : []));
  });
  const text = `#include "native_rt.h"
struct __attribute__((aligned(8))) filter_params { uint8_t b[32]; };
extern "C" __attribute__((global)) __attribute__((amdgpu_flat_work_group_size(1, 256))) void filter(filter_params)
{
    const AS4 uint8_t* KARGP = (const AS4 uint8_t*)__builtin_amdgcn_kernarg_segment_ptr();
${declarations.join("\n")}
${body.join("\n")}
}
`;
  return { text, anchor, handle: colour };
}
