// PTX and AMDGCN listings of any size: loads, arithmetic on a few dozen registers, and a branch now and then.

import { Random } from "./random.js";

/** Registers 8 and up hold the data. */
const DATA = Array.from({ length: 40 }, (_, index) => 8 + index);
const INSTRUCTIONS_PER_BLOCK = 50;

/**
 * Blocks that each start with a load, and may be skipped.
 * @param {number} instructions
 * @param {(block: number, arithmetic: string) => string} block
 * @param {() => string} instruction
 */
function blocks(instructions, block, instruction) {
  const arithmetic = () => Array.from({ length: INSTRUCTIONS_PER_BLOCK - 5 }, () => `\t${instruction()}`).join("\n");
  const count = Math.ceil(instructions / INSTRUCTIONS_PER_BLOCK);
  return Array.from({ length: count }, (_, index) => block(index, arithmetic())).join("\n");
}

/** @param {number} instructions */
export function ptxKernel(instructions, seed = 1) {
  const random = new Random(seed);
  const data = () => `%f${random.pick(DATA)}`;
  const instruction = () =>
    random.pick([
      `fma.rn.f32 ${data()}, ${data()}, 0f${random.floatBits()}, ${data()};`,
      `add.f32 ${data()}, ${data()}, %f1;`,
      `max.f32 ${data()}, ${data()}, ${data()};`,
    ]);
  const block = (
    /** @type {number} */ index,
    /** @type {string} */ arithmetic,
  ) => `\tld.global.f32 %f1, [%rd4+${4 * index}];
\tsetp.lt.f32 %p1, %f1, ${data()};
\t@%p1 bra $L_${index};
${arithmetic}
\tst.global.f32 [%rd4+${4 * index}], ${data()};
$L_${index}:`;
  return `.version 8.3
.target sm_86
.address_size 64
.visible .entry filter(.param .u64 data)
{
\t.reg .pred %p<2>;
\t.reg .b32 %r<2>;
\t.reg .f32 %f<48>;
\t.reg .b64 %rd<5>;
\tld.param.u64 %rd1, [data];
\tcvta.to.global.u64 %rd2, %rd1;
\tmov.u32 %r1, %tid.x;
\tmad.wide.u32 %rd4, %r1, 4096, %rd2;
${DATA.map((register) => `\tld.global.f32 %f${register}, [%rd4+${4 * register}];`).join("\n")}
${blocks(instructions, block, instruction)}
\tret;
}
`;
}

/** @param {number} instructions */
export function amdgcnKernel(instructions, seed = 1) {
  const random = new Random(seed);
  const data = () => `v${random.pick(DATA)}`;
  const instruction = () =>
    random.pick([
      `v_fmac_f32_e32 ${data()}, 0x${random.floatBits()}, ${data()}`,
      `v_add_f32_e32 ${data()}, ${data()}, v1`,
      `v_max_f32_e32 ${data()}, ${data()}, ${data()}`,
    ]);
  const block = (
    /** @type {number} */ index,
    /** @type {string} */ arithmetic,
  ) => `\tglobal_load_b32 v1, v0, s[2:3] offset:${(4 * index) % 4096}
\ts_waitcnt vmcnt(0)
\tv_cmp_lt_f32_e32 vcc_lo, v1, ${data()}
\ts_and_saveexec_b32 s4, vcc_lo
\ts_cbranch_execz .LBB0_${index}
${arithmetic}
\tglobal_store_b32 v0, ${data()}, s[2:3]
.LBB0_${index}:
\ts_or_b32 exec_lo, exec_lo, s4`;
  return `\t.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
filter:
\ts_load_b64 s[2:3], s[0:1], 0x0
\tv_lshlrev_b32_e32 v0, 2, v0
\ts_waitcnt lgkmcnt(0)
${DATA.map((register) => `\tglobal_load_b32 v${register}, v0, s[2:3] offset:${4 * register}`).join("\n")}
${blocks(instructions, block, instruction)}
\ts_endpgm
`;
}
