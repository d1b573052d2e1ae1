// Multi-resolution hash-grid features for a neural field.
#include <hip/hip_runtime.h>

template <int LEVELS>
__global__ __launch_bounds__(128) void encode(const float3* __restrict__ points, const float2* __restrict__ table, float2* __restrict__ features, unsigned mask) {
    const int i = blockIdx.x * 128 + threadIdx.x;
    const float3 p = points[i];
    float2 f[LEVELS];
#pragma unroll
    for (int l = 0; l < LEVELS; l++) {
        const float3 s = p * (float)(16 << l), t = make_float3(s.x - floorf(s.x), s.y - floorf(s.y), s.z - floorf(s.z));
        f[l] = make_float2(0, 0);
#pragma unroll
        for (int c = 0; c < 8; c++) {
            const unsigned slot = ((unsigned)s.x + (c & 1)) ^ ((unsigned)s.y + (c >> 1 & 1)) * 2654435761u ^ ((unsigned)s.z + (c >> 2)) * 805459861u;
            f[l] += table[l * (mask + 1) + (slot & mask)] * ((c & 1 ? t.x : 1 - t.x) * (c & 2 ? t.y : 1 - t.y) * (c & 4 ? t.z : 1 - t.z));
        }
    }
    for (int l = 0; l < LEVELS; l++) features[i * LEVELS + l] = f[l];
}
template __global__ void encode<2>(const float3*, const float2*, float2*, unsigned);
template __global__ void encode<8>(const float3*, const float2*, float2*, unsigned);
