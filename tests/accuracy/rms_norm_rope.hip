// RMS normalisation of half-precision rows, then a rotary position embedding.
#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>

template <int PER_THREAD>
__global__ __launch_bounds__(128) void norm_rope(__half2* rows, const __half2* __restrict__ gain, const int* __restrict__ positions, float base) {
    __shared__ float partial[4];
    __half2* row = rows + (size_t)blockIdx.x * 128 * PER_THREAD;
    float2 v[PER_THREAD];
    float squares = 0;
#pragma unroll
    for (int i = 0; i < PER_THREAD; i++) {
        v[i] = __half22float2(row[i * 128 + threadIdx.x]);
        squares += v[i].x * v[i].x + v[i].y * v[i].y;
    }
    for (int m = 16; m; m >>= 1) squares += __shfl_xor(squares, m, 32);
    if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = squares;
    __syncthreads();
    const float scale = rsqrtf((partial[0] + partial[1] + partial[2] + partial[3]) / (256 * PER_THREAD) + 1e-6f);
#pragma unroll
    for (int i = 0; i < PER_THREAD; i++) {
        const float2 g = __half22float2(gain[i * 128 + threadIdx.x]);
        const float angle = positions[blockIdx.x] * exp2f(-base * (i * 128 + threadIdx.x)), a = v[i].x * scale * g.x, b = v[i].y * scale * g.y;
        row[i * 128 + threadIdx.x] = __floats2half2_rn(a * __cosf(angle) - b * __sinf(angle), a * __sinf(angle) + b * __cosf(angle));
    }
}
template __global__ void norm_rope<4>(__half2*, const __half2*, const int*, float);
template __global__ void norm_rope<28>(__half2*, const __half2*, const int*, float);
