// ChaCha20 over several blocks at once, xored into a buffer.
#include <hip/hip_runtime.h>

__device__ __forceinline__ unsigned rotl(unsigned v, int n) { return v << n | v >> (32 - n); }
__device__ __forceinline__ void quarter(unsigned* s, int a, int b, int c, int d) {
    s[a] += s[b]; s[d] = rotl(s[d] ^ s[a], 16);
    s[c] += s[d]; s[b] = rotl(s[b] ^ s[c], 12);
    s[a] += s[b]; s[d] = rotl(s[d] ^ s[a], 8);
    s[c] += s[d]; s[b] = rotl(s[b] ^ s[c], 7);
}
template <int WAYS>
__global__ __launch_bounds__(256) void chacha(uint4* data, const unsigned* __restrict__ keys, int rounds) {
    const unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned start[16], s[WAYS][16];
    for (int i = 0; i < 16; i++) start[i] = keys[id * 16 + i];
    for (int w = 0; w < WAYS; w++)
        for (int i = 0; i < 16; i++) s[w][i] = start[i] + (i == 12 ? w : 0);
    for (int r = 0; r < rounds; r++)
#pragma unroll
        for (int w = 0; w < WAYS; w++) {
            for (int i = 0; i < 4; i++) quarter(s[w], i, 4 + i, 8 + i, 12 + i);
            for (int i = 0; i < 4; i++) quarter(s[w], i, 4 + (i + 1) % 4, 8 + (i + 2) % 4, 12 + (i + 3) % 4);
        }
#pragma unroll
    for (int w = 0; w < WAYS; w++)
        for (int i = 0; i < 16; i += 4) {
            uint4& v = data[(size_t)id * WAYS * 4 + w * 4 + i / 4];
            v = make_uint4(v.x ^ (s[w][i] + start[i]), v.y ^ (s[w][i + 1] + start[i + 1]), v.z ^ (s[w][i + 2] + start[i + 2]), v.w ^ (s[w][i + 3] + start[i + 3]));
        }
}
template __global__ void chacha<1>(uint4*, const unsigned*, int);
template __global__ void chacha<4>(uint4*, const unsigned*, int);
