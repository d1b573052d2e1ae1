// Reed-Solomon parity over GF(256), four bytes to a word.
#include <hip/hip_runtime.h>

__device__ __forceinline__ unsigned doubled(unsigned v) { return (v & 0x7f7f7f7f) << 1 ^ (v >> 7 & 0x01010101) * 0x1d; }

template <int PARITY>
__global__ void encode(const uint4* __restrict__ shards, const unsigned char* __restrict__ matrix, uint4* __restrict__ parity, int count, size_t length) {
    const size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= length) return;
    uint4 sum[PARITY] = {};
    for (int s = 0; s < count; s++) {
        uint4 v = shards[s * length + i];
#pragma unroll
        for (int bit = 0; bit < 8; bit++) {
#pragma unroll
            for (int p = 0; p < PARITY; p++)
                if (matrix[s * PARITY + p] >> bit & 1) sum[p] ^= v;
            v = make_uint4(doubled(v.x), doubled(v.y), doubled(v.z), doubled(v.w));
        }
    }
    for (int p = 0; p < PARITY; p++) parity[p * length + i] = sum[p];
}
template __global__ void encode<4>(const uint4*, const unsigned char*, uint4*, int, size_t);
template __global__ void encode<16>(const uint4*, const unsigned char*, uint4*, int, size_t);
