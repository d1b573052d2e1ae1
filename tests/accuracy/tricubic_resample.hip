// Resamples a volume of vectors with tricubic B-splines.
#include <hip/hip_runtime.h>

__device__ void weights(float t, float* w) {
    w[0] = (1 - t) * (1 - t) * (1 - t) / 6;
    w[1] = (4 + t * t * (3 * t - 6)) / 6;
    w[3] = t * t * t / 6;
    w[2] = 1 - w[0] - w[1] - w[3];
}
template <class V>
__global__ __launch_bounds__(256) void resample(const V* __restrict__ volume, const float3* __restrict__ points, V* __restrict__ out, int3 size) {
    const int i = blockIdx.x * 256 + threadIdx.x;
    const float3 p = points[i];
    const int x = p.x, y = p.y, z = p.z;
    float wx[4], wy[4], wz[4];
    weights(p.x - x, wx); weights(p.y - y, wy); weights(p.z - z, wz);
    V sum = {};
#pragma unroll
    for (int c = 0; c < 4; c++)
#pragma unroll
        for (int b = 0; b < 4; b++) {
            const V* row = volume + (min(z + c, size.z - 1) * size.y + min(y + b, size.y - 1)) * size.x;
            for (int a = 0; a < 4; a++) sum += row[min(x + a, size.x - 1)] * (wx[a] * wy[b] * wz[c]);
        }
    out[i] = sum;
}
template __global__ void resample<float>(const float*, const float3*, float*, int3);
template __global__ void resample<float4>(const float4*, const float3*, float4*, int3);
