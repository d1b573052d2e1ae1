// Matrix-vector products with 4-bit weights and half-precision scales, for a small batch.
#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>

template <int BATCH>
__global__ __launch_bounds__(256) void gemv_q4(const uint4* __restrict__ packed, const __half* __restrict__ scales, const float* __restrict__ x, float* __restrict__ y, int cols) {
    const int row = blockIdx.x * 8 + threadIdx.x / 32, lane = threadIdx.x % 32;
    float sum[BATCH] = {};
    for (int group = lane; group < cols / 32; group += 32) {
        const uint4 q = packed[row * (cols / 32) + group];
        const unsigned words[4] = {q.x, q.y, q.z, q.w};
        const float scale = __half2float(scales[row * (cols / 32) + group]);
#pragma unroll
        for (int i = 0; i < 32; i++) {
            const float w = ((int)(words[i / 8] >> 4 * (i % 8) & 15) - 8) * scale;
            for (int b = 0; b < BATCH; b++) sum[b] += w * x[b * cols + group * 32 + i];
        }
    }
    for (int b = 0; b < BATCH; b++) {
        for (int offset = 16; offset; offset /= 2) sum[b] += __shfl_down(sum[b], offset, 32);
        if (lane == 0) y[b * gridDim.x * 8 + row] = sum[b];
    }
}
template __global__ void gemv_q4<1>(const uint4*, const __half*, const float*, float*, int);
template __global__ void gemv_q4<4>(const uint4*, const __half*, const float*, float*, int);
