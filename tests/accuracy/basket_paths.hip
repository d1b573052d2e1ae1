// Monte Carlo paths of a basket of correlated assets.
#include <hip/hip_runtime.h>

__device__ float uniform(uint4& s) {
    const unsigned t = s.x ^ s.x << 11;
    s = make_uint4(s.y, s.z, s.w, s.w ^ s.w >> 19 ^ t ^ t >> 8);
    return (s.w >> 8) * 5.96e-8f + 1e-9f;
}
template <int ASSETS>
__global__ void price(const float* __restrict__ factor, const float* __restrict__ drift, uint4* seeds, float* payoffs, int steps, float strike) {
    const int path = blockIdx.x * blockDim.x + threadIdx.x;
    uint4 seed = seeds[path];
    float level[ASSETS] = {}, average = 0;
    for (int t = 0; t < steps; t++) {
        float z[ASSETS];
#pragma unroll
        for (int a = 0; a < ASSETS; a += 2) {
            const float radius = sqrtf(-2 * __logf(uniform(seed))), angle = 6.2831853f * uniform(seed);
            z[a] = radius * __cosf(angle);
            z[a + 1] = radius * __sinf(angle);
        }
#pragma unroll
        for (int a = 0; a < ASSETS; a++) {
            for (int b = 0; b <= a; b++) level[a] += factor[a * ASSETS + b] * z[b];
            level[a] += drift[a];
            average += __expf(level[a]);
        }
    }
    seeds[path] = seed;
    payoffs[path] = fmaxf(average / (steps * ASSETS) - strike, 0);
}
template __global__ void price<6>(const float*, const float*, uint4*, float*, int, float);
template __global__ void price<20>(const float*, const float*, uint4*, float*, int, float);
