// A small LSTM run over a whole sequence, one sequence a thread.
#include <hip/hip_runtime.h>

__device__ float sigmoid(float v) { return 1.f / (1.f + __expf(-v)); }

template <int HIDDEN>
__global__ __launch_bounds__(256) void lstm(const float* __restrict__ inputs, const float4* __restrict__ weights, float* __restrict__ last, int steps, int batch) {
    __shared__ float4 w[HIDDEN][HIDDEN + 1];
    for (int i = threadIdx.x; i < HIDDEN * (HIDDEN + 1); i += 256) w[i / (HIDDEN + 1)][i % (HIDDEN + 1)] = weights[i];
    const int b = blockIdx.x * 256 + threadIdx.x;
    float h[HIDDEN] = {}, c[HIDDEN] = {};
    for (int t = 0; t < steps; t++) {
        __syncthreads();
        float next[HIDDEN];
#pragma unroll
        for (int u = 0; u < HIDDEN; u++) {
            float4 g = w[u][HIDDEN] * inputs[t * batch + b];
            for (int v = 0; v < HIDDEN; v++) g += w[u][v] * h[v];
            c[u] = sigmoid(g.x) * c[u] + sigmoid(g.y) * (2 * sigmoid(2 * g.z) - 1);
            next[u] = sigmoid(g.w) * (2 * sigmoid(2 * c[u]) - 1);
        }
        for (int u = 0; u < HIDDEN; u++) h[u] = next[u];
    }
    for (int u = 0; u < HIDDEN; u++) last[b * HIDDEN + u] = h[u];
}
template __global__ void lstm<8>(const float*, const float4*, float*, int, int);
template __global__ void lstm<14>(const float*, const float4*, float*, int, int);
