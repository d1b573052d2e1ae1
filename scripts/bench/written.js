// Kernels of any size as people write them: an ordinary one in each C dialect, and shapes that strain one pass.
//
// In each, the loads through `taps` can be hoisted to the declaration of `depth`, and come last.

import { Random } from "./random.js";

/** What `wavefit hoist` takes for any of these kernels. */
export const HOIST = { anchor: "depth", handle: "taps" };

const TAPS = 8;
const SUMS = ["s0", "s1", "s2", "s3"];

const HIP = {
  header: "#include <hip/hip_runtime.h>\n",
  helper: "__device__ inline",
  kernel: "__global__",
  pointer: "float* __restrict__",
  thread: "blockIdx.x * blockDim.x + threadIdx.x",
  suffix: "f",
};
const DIALECTS = {
  hip: HIP,
  cu: { ...HIP, header: "#include <cuda_runtime.h>\n" },
  cl: {
    header: "",
    helper: "inline",
    kernel: "__kernel",
    pointer: "__global float* restrict",
    thread: "get_global_id(0)",
    suffix: "",
  },
};

/**
 * @param {number} count
 * @param {(index: number) => string} line
 */
const lines = (count, line) => Array.from({ length: count }, (_, index) => `    ${line(index)}\n`).join("");

/**
 * @param {string} body
 * @param {keyof typeof DIALECTS} extension
 */
function kernel(body, extension = "hip") {
  const { header, helper, kernel, pointer, thread, suffix } = DIALECTS[extension];
  return `${header}${helper} float soft(float x, float knee) { return x / (fabs${suffix}(x) + knee); }
${kernel} void filter(${pointer} out, const ${pointer} in, const ${pointer} taps, int n) {
    const int i = ${thread};
    const float depth = in[i];
    float ${SUMS.map((sum, index) => `${sum} = depth + ${index}`).join(", ")};
${body}${lines(TAPS, (tap) => `s0 = s0 * s1 + taps[i + ${tap}];`)}    out[i] = ${SUMS.join(" + ")};
}
`;
}

/**
 * Arithmetic, maths functions, loads and stores, with now and then a branch or a loop.
 * @param {number} statements
 * @param {number} seed
 * @param {keyof typeof DIALECTS} extension
 */
export function ordinaryKernel(statements, seed = 1, extension = "hip") {
  const [random, { suffix }] = [new Random(seed), DIALECTS[extension]];
  const statement = (/** @type {number} */ index) => {
    const [sum, other, weight] = [SUMS[index % SUMS.length], random.pick(SUMS), random.float()];
    const arithmetic = [
      `${sum} = ${sum} * ${weight} + ${other};`,
      `${sum} += ${other} * in[i + ${index} * n];`,
      `${sum} = fmin${suffix}(${sum}, ${other} + ${weight});`,
      `${sum} = soft(${sum} - ${other}, ${weight});`,
      `${sum} = ${sum} > ${weight} ? ${other} : ${sum} * depth;`,
    ];
    const rarer = [
      `${sum} -= exp${suffix}(${other} * ${weight});`,
      `if (${sum} < ${weight}) out[i + ${index} * n] = ${other};`,
      `for (int k = 0; k < n; k++) ${sum} += ${other} * in[k * ${index + 1} + i];`,
    ];
    return random.pick(random.below(10) === 0 ? rarer : arithmetic);
  };
  return kernel(lines(statements, statement), extension);
}

/**
 * Something for each of sink, remat, split, split-loop, blend, pin and barrier, around ordinary arithmetic.
 * @param {number} statements
 * @param {number} seed
 */
export function crowdedKernel(statements, seed = 1) {
  const random = new Random(seed);
  const arithmetic = (/** @type {number} */ index) =>
    `${SUMS[index % SUMS.length]} = fmaf(${SUMS[index % SUMS.length]}, ${random.float()}, ${random.pick(SUMS)});`;
  return `__device__ __noinline__ float slow(float x) { return sqrtf(x); }
__global__ void filter(float* __restrict__ out, const float* __restrict__ in, const float4* wide, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    const int at = i / 16 * n + i % 16;
    const float4 texel = wide[i];
    float s0 = texel.x, s1 = texel.y, s2 = texel.z, s3 = slow(in[at]);
    const float bias = in[i + n];
    float bins[48] = {};
${lines(statements, arithmetic)}    for (int k = 0; k < n; k++) {
        s0 = fmaf(s0, s1, in[k * 64 + i]);
        bins[(unsigned)s0 % 48] += s1;
    }
#pragma unroll
    for (int k = 0; k < 48; k++) out[i + k * n] = bins[k];
    out[at] = (s0 + s2) / s3 + bias + texel.w;
}
`;
}

/**
 * Kernels that have very many of one thing, from a count of statements. A block or a loop stands for ten.
 * @type {Record<string, (statements: number, seed: number) => string>}
 */
export const SHAPES = {
  blocks: (statements, seed) => {
    const random = new Random(seed);
    const block = (/** @type {number} */ index) =>
      `if (s0 > ${random.float()}) { out[i + ${index}] = s1; s0 = s0 * in[i + ${index}] + s1; s1 += s2; }`;
    return kernel(lines(statements / 10, block));
  },
  loops: (statements, seed) => {
    const random = new Random(seed);
    const loop = (/** @type {number} */ index) =>
      `for (int k = 0; k < n; k++) { s0 = s0 * in[k + ${index}] + ${random.float()}; s1 += s0; }`;
    return kernel(lines(statements / 10, loop));
  },
  "live values": (statements, seed) => {
    const [random, count] = [new Random(seed), statements / 2];
    const born = lines(count, (index) => `const float v${index} = in[i + ${index}] * ${random.float()};`);
    return kernel(born + lines(count, (index) => `s0 = s0 * v${count - 1 - index} + v${index};`));
  },
  "one line": (statements, seed) => {
    const random = new Random(seed);
    const body = lines(statements, (index) => `s0 = s0 * in[i + ${index}] + ${random.float()};`);
    return kernel(`${body.replaceAll("\n    ", " ")}`);
  },
};
