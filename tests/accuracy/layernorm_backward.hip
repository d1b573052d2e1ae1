// The backward pass of layer normalisation, with each row held across one wave.
#include <hip/hip_runtime.h>

template <int ITEMS>
__global__ __launch_bounds__(256) void backward(const float* dy, const float* x, const float* gamma, const float2* moments, float* dx, float* dgamma, int rows) {
    const int lane = threadIdx.x % 32, warp = blockIdx.x * 8 + threadIdx.x / 32;
    float g[ITEMS], dg[ITEMS] = {};
    for (int i = 0; i < ITEMS; i++) g[i] = gamma[i * 32 + lane];
    for (int row = warp; row < rows; row += gridDim.x * 8) {
        const size_t first = (size_t)row * 32 * ITEMS + lane;
        float normed[ITEMS], scaled[ITEMS], a = 0, b = 0;
#pragma unroll
        for (int i = 0; i < ITEMS; i++) {
            normed[i] = (x[first + i * 32] - moments[row].x) * moments[row].y;
            scaled[i] = dy[first + i * 32] * g[i];
            dg[i] += dy[first + i * 32] * normed[i];
            a += scaled[i];
            b += scaled[i] * normed[i];
        }
        for (int m = 16; m > 0; m /= 2) { a += __shfl_xor(a, m, 32); b += __shfl_xor(b, m, 32); }
#pragma unroll
        for (int i = 0; i < ITEMS; i++) dx[first + i * 32] = (scaled[i] - (a + normed[i] * b) / (32 * ITEMS)) * moments[row].y;
    }
    for (int i = 0; i < ITEMS; i++) dgamma[(warp * ITEMS + i) * 32 + lane] = dg[i];
}
template __global__ void backward<16>(const float*, const float*, const float*, const float2*, float*, float*, int);
template __global__ void backward<32>(const float*, const float*, const float*, const float2*, float*, float*, int);
