// Applies a dense gate on several qubits to a state vector.
#include <hip/hip_runtime.h>

template <int QUBITS>
__global__ __launch_bounds__(256) void apply(float2* state, const float2* __restrict__ gate, int lowest) {
    constexpr int N = 1 << QUBITS;
    const size_t id = (size_t)blockIdx.x * 256 + threadIdx.x, low = id & ((1ull << lowest) - 1), base = (id - low) << QUBITS | low;
    float2 v[N];
#pragma unroll
    for (int i = 0; i < N; i++) v[i] = state[base + ((size_t)i << lowest)];
    for (int r = 0; r < N; r++) {
        float2 sum = {0, 0};
#pragma unroll
        for (int c = 0; c < N; c++) {
            const float2 g = gate[r * N + c];
            sum.x += g.x * v[c].x - g.y * v[c].y;
            sum.y += g.x * v[c].y + g.y * v[c].x;
        }
        state[base + ((size_t)r << lowest)] = sum;
    }
}
template __global__ void apply<3>(float2*, const float2*, int);
template __global__ void apply<5>(float2*, const float2*, int);
