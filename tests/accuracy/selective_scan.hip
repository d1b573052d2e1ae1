// The recurrence of a selective state-space layer, a channel for each thread.
#include <hip/hip_runtime.h>

template <int STATE>
__global__ __launch_bounds__(128) void scan(const float* __restrict__ x, const float* __restrict__ dt, const float* __restrict__ decay, const float2* __restrict__ bc, float* __restrict__ y, int length, int channels) {
    const int c = blockIdx.x * 128 + threadIdx.x;
    float a[STATE], h[STATE] = {};
#pragma unroll
    for (int s = 0; s < STATE; s++) a[s] = -expf(decay[c * STATE + s]);
    for (int t = 0; t < length; t++) {
        const float step = log1pf(expf(dt[t * channels + c])), input = x[t * channels + c];
        float sum = 0;
#pragma unroll
        for (int s = 0; s < STATE; s++) {
            h[s] = h[s] * __expf(step * a[s]) + step * bc[t * STATE + s].x * input;
            sum += h[s] * bc[t * STATE + s].y;
        }
        y[t * channels + c] = sum;
    }
}
template __global__ void scan<16>(const float*, const float*, const float*, const float2*, float*, int, int);
template __global__ void scan<48>(const float*, const float*, const float*, const float2*, float*, int, int);
