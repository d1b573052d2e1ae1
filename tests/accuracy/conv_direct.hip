// Direct 3x3 convolution, each thread making a strip of pixels for several output channels.
#include <hip/hip_runtime.h>

template <int CHANNELS, int STRIP>
__global__ __launch_bounds__(128) void conv3x3(const float* __restrict__ in, const float* __restrict__ weights, float* __restrict__ out, int w, int h, int depth) {
    const int x = (blockIdx.x * 32 + threadIdx.x) * STRIP, y = blockIdx.y * 4 + threadIdx.y, first = blockIdx.z * CHANNELS;
    float acc[CHANNELS][STRIP] = {};
    for (int c = 0; c < depth; c++) {
        float patch[3][STRIP + 2];
        for (int j = 0; j < 3; j++)
            for (int i = 0; i < STRIP + 2; i++) patch[j][i] = in[(c * (h + 2) + y + j) * (w + 2) + x + i];
#pragma unroll
        for (int o = 0; o < CHANNELS; o++)
#pragma unroll
            for (int t = 0; t < 9; t++)
                for (int s = 0; s < STRIP; s++) acc[o][s] += patch[t / 3][s + t % 3] * weights[((first + o) * depth + c) * 9 + t];
    }
#pragma unroll
    for (int o = 0; o < CHANNELS; o++)
        for (int s = 0; s < STRIP; s++) out[((first + o) * h + y) * w + x + s] = fmaxf(acc[o][s], 0.f);
}
template __global__ void conv3x3<8, 4>(const float*, const float*, float*, int, int, int);
template __global__ void conv3x3<12, 8>(const float*, const float*, float*, int, int, int);
