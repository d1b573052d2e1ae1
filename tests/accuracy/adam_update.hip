// A fused Adam step on several vectors of parameters a thread.
#include <hip/hip_runtime.h>

struct Settings { float rate, beta1, beta2, epsilon, decay; };
__device__ void step(float& w, float& m, float& v, float g, const Settings& s) {
    m = s.beta1 * m + (1 - s.beta1) * g;
    v = s.beta2 * v + (1 - s.beta2) * g * g;
    w -= s.rate * (m / (sqrtf(v) + s.epsilon) + s.decay * w);
}
template <int ILP>
__global__ __launch_bounds__(512) void adam(float4* weights, float4* first, float4* second, const float4* gradients, Settings s) {
    const int base = blockIdx.x * 512 * ILP + threadIdx.x;
    float4 w[ILP], m[ILP], v[ILP], g[ILP];
    for (int k = 0; k < ILP; k++) { const int i = base + 512 * k; w[k] = weights[i]; m[k] = first[i]; v[k] = second[i]; g[k] = gradients[i]; }
#pragma unroll
    for (int k = 0; k < ILP; k++) {
        step(w[k].x, m[k].x, v[k].x, g[k].x, s);
        step(w[k].y, m[k].y, v[k].y, g[k].y, s);
        step(w[k].z, m[k].z, v[k].z, g[k].z, s);
        step(w[k].w, m[k].w, v[k].w, g[k].w, s);
    }
    for (int k = 0; k < ILP; k++) { const int i = base + 512 * k; weights[i] = w[k]; first[i] = m[k]; second[i] = v[k]; }
}
template __global__ void adam<1>(float4*, float4*, float4*, const float4*, Settings);
template __global__ void adam<4>(float4*, float4*, float4*, const float4*, Settings);
