// Projects an environment map onto spherical harmonics, a probe for each thread.
#include <hip/hip_runtime.h>

template <int BANDS>
__global__ __launch_bounds__(64) void project(hipTextureObject_t sky, const float4* __restrict__ directions, const float* __restrict__ visible, float3* probes, int samples) {
    const int probe = blockIdx.x * 64 + threadIdx.x;
    float3 sum[BANDS * BANDS] = {};
    for (int s = 0; s < samples; s++) {
        const float4 d = directions[s * gridDim.x * 64 + probe];
        const float4 texel = tex2D<float4>(sky, atan2f(d.y, d.x) * 0.159f + 0.5f, d.z * 0.5f + 0.5f);
        const float3 light = make_float3(texel.x, texel.y, texel.z) * (d.w * visible[probe * samples + s]);
        float c = 1, n = 0;
#pragma unroll
        for (int m = 0; m < BANDS; m++) {
            float before = 0, p = 1;
#pragma unroll
            for (int l = m; l < BANDS; l++) {
                sum[l * l + l + m] += light * (p * c);
                if (m) sum[l * l + l - m] += light * (p * n);
                const float next = ((2 * l + 1) * d.z * p - (l + m) * before) * (1.f / (l - m + 1));
                before = p; p = next;
            }
            const float turned = c * d.x - n * d.y;
            n = c * d.y + n * d.x; c = turned;
        }
    }
    for (int k = 0; k < BANDS * BANDS; k++) probes[probe * BANDS * BANDS + k] = sum[k];
}
template __global__ void project<4>(hipTextureObject_t, const float4*, const float*, float3*, int);
template __global__ void project<6>(hipTextureObject_t, const float4*, const float*, float3*, int);
