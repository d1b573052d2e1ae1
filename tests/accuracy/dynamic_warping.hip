// Dynamic time warping of a short query against long series.
#include <hip/hip_runtime.h>

template <int LENGTH>
__global__ __launch_bounds__(64) void warp_distance(const float* queries, const float* series, float* distances, int samples, int count) {
    const int id = blockIdx.x * 64 + threadIdx.x;
    float q[LENGTH], cost[LENGTH];
#pragma unroll
    for (int i = 0; i < LENGTH; i++) { q[i] = queries[i * count + id]; cost[i] = 1e30f; }
    float best = 1e30f;
    for (int t = 0; t < samples; t++) {
        const float s = series[(size_t)t * count + id];
        float diagonal = 0, above = 0;
#pragma unroll
        for (int i = 0; i < LENGTH; i++) {
            above = (q[i] - s) * (q[i] - s) + fminf(diagonal, fminf(above, cost[i]));
            diagonal = cost[i];
            cost[i] = above;
        }
        best = fminf(best, above);
    }
    distances[id] = best;
}
template __global__ void warp_distance<32>(const float*, const float*, float*, int, int);
template __global__ void warp_distance<72>(const float*, const float*, float*, int, int);
