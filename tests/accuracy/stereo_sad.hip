// Block-matching stereo with a running cost for every disparity.
#include <hip/hip_runtime.h>

template <int DISPARITIES>
__global__ __launch_bounds__(256) void match(const unsigned char* __restrict__ left, const unsigned char* __restrict__ right, unsigned char* out, int w, int radius) {
    const int x = blockIdx.x * 32 + threadIdx.x + DISPARITIES, y = blockIdx.y * 8 + threadIdx.y + radius;
    int cost[DISPARITIES] = {};
    for (int j = -radius; j <= radius; j++)
        for (int i = -radius; i <= radius; i++) {
            const int at = (y + j) * w + x + i, l = left[at];
#pragma unroll
            for (int d = 0; d < DISPARITIES; d++) cost[d] += abs(l - right[at - d]);
        }
    int best = 0, lowest = cost[0];
#pragma unroll
    for (int d = 1; d < DISPARITIES; d++)
        if (cost[d] < lowest) { lowest = cost[d]; best = d; }
    out[y * w + x] = best;
}
template __global__ void match<16>(const unsigned char*, const unsigned char*, unsigned char*, int, int);
template __global__ void match<64>(const unsigned char*, const unsigned char*, unsigned char*, int, int);
