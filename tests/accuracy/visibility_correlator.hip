// Cross-correlates tiles of antennas over time.
#include <hip/hip_runtime.h>

template <int TILE>
__global__ __launch_bounds__(64) void correlate(const char4* __restrict__ samples, int4* __restrict__ out, int antennas, int times) {
    const int a = (blockIdx.x * 8 + threadIdx.x) * TILE, b = (blockIdx.y * 8 + threadIdx.y) * TILE;
    int4 sum[TILE][TILE] = {};
    for (int t = 0; t < times; t++)
#pragma unroll
        for (int i = 0; i < TILE; i++)
#pragma unroll
            for (int j = 0; j < TILE; j++) {
                const char4 p = samples[t * antennas + a + i], q = samples[t * antennas + b + j];
                sum[i][j] += make_int4(p.x * q.x + p.y * q.y, p.y * q.x - p.x * q.y, p.z * q.z + p.w * q.w, p.w * q.z - p.z * q.w);
            }
    for (int i = 0; i < TILE; i++)
        for (int j = 0; j < TILE; j++) out[(a + i) * antennas + b + j] = sum[i][j];
}
template __global__ void correlate<3>(const char4*, int4*, int, int);
template __global__ void correlate<5>(const char4*, int4*, int, int);
