// Chained BLAKE2b-style compression of one message block a thread.
#include <hip/hip_runtime.h>

typedef unsigned long long u64;
__device__ __forceinline__ u64 rotr(u64 v, int n) { return v >> n | v << (64 - n); }
#define MIX(a, b, c, d, x, y) \
    v[a] += v[b] + x; v[d] = rotr(v[d] ^ v[a], 32); v[c] += v[d]; v[b] = rotr(v[b] ^ v[c], 24); \
    v[a] += v[b] + y; v[d] = rotr(v[d] ^ v[a], 16); v[c] += v[d]; v[b] = rotr(v[b] ^ v[c], 63);

__global__ __launch_bounds__(256) void compress(const u64* blocks, u64* digests, int count) {
    const size_t id = blockIdx.x * 256 + threadIdx.x;
    u64 h[8];
    for (int i = 0; i < 8; i++) h[i] = digests[id * 8 + i];
    for (int b = 0; b < count; b++) {
        u64 m[16], v[16];
        for (int i = 0; i < 16; i++) m[i] = blocks[(id * count + b) * 16 + i];
        for (int i = 0; i < 8; i++) { v[i] = h[i]; v[i + 8] = 0x6a09e667f3bcc908ull * (2 * i + 1); }
        v[12] ^= 128ull * b;
#pragma unroll
        for (int r = 0; r < 4; r++) {
            for (int i = 0; i < 4; i++) { MIX(i, 4 + i, 8 + i, 12 + i, m[(2 * i + 5 * r) % 16], m[(2 * i + 1 + 3 * r) % 16]) }
            for (int i = 0; i < 4; i++) { MIX(i, 4 + (i + 1) % 4, 8 + (i + 2) % 4, 12 + (i + 3) % 4, m[(8 + 2 * i + 5 * r) % 16], m[(9 + 2 * i + 3 * r) % 16]) }
        }
        for (int i = 0; i < 8; i++) h[i] ^= v[i] ^ v[i + 8];
    }
    for (int i = 0; i < 8; i++) digests[id * 8 + i] = h[i];
}
