// Implicit diffusion along short columns by the Thomas algorithm.
#include <hip/hip_runtime.h>

template <class T, int LEVELS>
__global__ __launch_bounds__(128) void diffuse(T* field, const T* __restrict__ mixing, int columns, T dt) {
    const int c = blockIdx.x * 128 + threadIdx.x;
    if (c >= columns) return;
    T upper[LEVELS], rhs[LEVELS], below = 0;
#pragma unroll
    for (int k = 0; k < LEVELS; k++) {
        const T above = -dt * mixing[k * columns + c];
        const T pivot = 1 / (1 - above - below - (k ? below * upper[k - 1] : 0));
        upper[k] = above * pivot;
        rhs[k] = (field[k * columns + c] - (k ? below * rhs[k - 1] : 0)) * pivot;
        below = above;
    }
    T x = 0;
#pragma unroll
    for (int k = LEVELS - 1; k >= 0; k--) field[k * columns + c] = x = rhs[k] - upper[k] * x;
}
template __global__ void diffuse<float, 32>(float*, const float*, int, float);
template __global__ void diffuse<double, 12>(double*, const double*, int, double);
