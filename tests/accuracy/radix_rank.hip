// One pass of a radix sort: ranks keys inside a workgroup by a 4-bit digit.
#include <hip/hip_runtime.h>

template <int ITEMS>
__global__ __launch_bounds__(256) void scatter(const unsigned* keys, const unsigned* values, const unsigned* bases, uint2* out, int shift) {
    __shared__ unsigned counts[16][256];
    unsigned key[ITEMS], value[ITEMS], rank[ITEMS];
    for (int d = 0; d < 16; d++) counts[d][threadIdx.x] = 0;
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        key[i] = keys[(blockIdx.x * ITEMS + i) * 256 + threadIdx.x];
        value[i] = values[(blockIdx.x * ITEMS + i) * 256 + threadIdx.x];
        rank[i] = counts[key[i] >> shift & 15][threadIdx.x]++;
    }
    __syncthreads();
    if (threadIdx.x < 16)
        for (unsigned t = 0, total = bases[blockIdx.x * 16 + threadIdx.x]; t < 256; t++) {
            const unsigned here = counts[threadIdx.x][t];
            counts[threadIdx.x][t] = total;
            total += here;
        }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < ITEMS; i++) out[counts[key[i] >> shift & 15][threadIdx.x] + rank[i]] = make_uint2(key[i], value[i]);
}
template __global__ void scatter<6>(const unsigned*, const unsigned*, const unsigned*, uint2*, int);
template __global__ void scatter<24>(const unsigned*, const unsigned*, const unsigned*, uint2*, int);
