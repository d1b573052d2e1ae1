// Conway's Life on 64 cells a word, several generations for each load.
#include <hip/hip_runtime.h>

typedef unsigned long long Row;

template <int ROWS>
__global__ __launch_bounds__(256) void evolve(const Row* in, Row* out, int pitch, int generations) {
    const int column = blockIdx.x * 256 + threadIdx.x, top = blockIdx.y * (ROWS - 8);
    Row r[ROWS];
#pragma unroll
    for (int i = 0; i < ROWS; i++) r[i] = in[(top + i) * pitch + column];
    for (int g = 0; g < generations; g++) {
        Row above = 0;
#pragma unroll
        for (int i = 0; i < ROWS - 1; i++) {
            const Row me = r[i], below = r[i + 1], ones = above ^ me ^ below, twos = (above & me) | (below & (above ^ me));
            const Row a = ones << 1, b = ones >> 1, c = above ^ below, low = a ^ b ^ c, carry = (a & b) | (c & (a ^ b));
            const Row d = twos << 1, e = twos >> 1, f = above & below;
            r[i] = (d ^ e ^ f ^ carry) & ~((d & e) | (f & carry) | ((d ^ e) & (f ^ carry))) & (low | me);
            above = me;
        }
    }
#pragma unroll
    for (int i = 4; i < ROWS - 4; i++) out[(top + i) * pitch + column] = r[i];
}
template __global__ void evolve<16>(const Row*, Row*, int, int);
template __global__ void evolve<40>(const Row*, Row*, int, int);
