// Stiff chemistry whose rate function is kept out of line.
#include <hip/hip_runtime.h>

constexpr int SPECIES = 18;
__device__ __noinline__ float arrhenius(float factor, float power, float energy, float heat) {
    return factor * powf(heat, power) * expf(-energy / heat);
}
__global__ __launch_bounds__(128) void react(float* __restrict__ mix, const float3* __restrict__ laws, const float* __restrict__ heat, int cells, int steps, float dt) {
    const int c = blockIdx.x * 128 + threadIdx.x;
    float y[SPECIES];
    for (int s = 0; s < SPECIES; s++) y[s] = mix[c * SPECIES + s];
    for (int t = 0; t < steps; t++)
#pragma unroll
        for (int r = 0; r < SPECIES; r++) {
            const float flow = dt * arrhenius(laws[r].x, laws[r].y, laws[r].z, heat[t * cells + c]) * y[r] * y[(r + 5) % SPECIES];
            y[r] -= flow;
            y[(r + 1) % SPECIES] += flow;
        }
    for (int s = 0; s < SPECIES; s++) mix[c * SPECIES + s] = y[s];
}
