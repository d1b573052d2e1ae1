// SHA-512's compression function, iterated as in key stretching.
#include <hip/hip_runtime.h>

typedef unsigned long long Word;
__constant__ Word constants[80];
__device__ __forceinline__ Word turn(Word v, int n) { return v >> n | v << (64 - n); }

__global__ __launch_bounds__(128) void stretch(Word* states, int iterations) {
    Word* mine = states + (blockIdx.x * 128 + threadIdx.x) * 16ull;
    Word key[8], digest[8];
    for (int i = 0; i < 8; i++) { key[i] = mine[i]; digest[i] = mine[8 + i]; }
    for (int n = 0; n < iterations; n++) {
        Word w[16], s[8];
        for (int i = 0; i < 8; i++) { w[i] = digest[i]; w[8 + i] = i == 7 ? 1536 : 0; s[i] = key[i]; }
#pragma unroll 1
        for (int base = 0; base < 80; base += 16)
#pragma unroll
            for (int i = 0; i < 16; i++) {
                const Word a = s[(16 - i) % 8], e = s[(20 - i) % 8], x = w[(i + 1) % 16], y = w[(i + 14) % 16];
                const Word t = s[(23 - i) % 8] + (turn(e, 14) ^ turn(e, 18) ^ turn(e, 41)) + ((e & s[(21 - i) % 8]) ^ (~e & s[(22 - i) % 8])) + constants[base + i] + w[i];
                s[(19 - i) % 8] += t;
                s[(23 - i) % 8] = t + (turn(a, 28) ^ turn(a, 34) ^ turn(a, 39)) + ((a & s[(17 - i) % 8]) | (s[(18 - i) % 8] & (a | s[(17 - i) % 8])));
                w[i] += (turn(x, 1) ^ turn(x, 8) ^ x >> 7) + w[(i + 9) % 16] + (turn(y, 19) ^ turn(y, 61) ^ y >> 6);
            }
        for (int i = 0; i < 8; i++) digest[i] = key[i] + s[i];
    }
    for (int i = 0; i < 8; i++) mine[8 + i] = digest[i];
}
