// A depthwise 5x5 convolution that slides down the image with its rows in registers.
#include <hip/hip_runtime.h>

template <int WIDE>
__global__ __launch_bounds__(64) void depthwise(const float* __restrict__ in, const float* __restrict__ filters, float* __restrict__ out, int w, int h, int channels) {
    const int c = blockIdx.x * 64 + threadIdx.x, x0 = blockIdx.y * WIDE;
    float k[25], sums[5][WIDE] = {};
    for (int i = 0; i < 25; i++) k[i] = filters[i * channels + c];
    for (int y = 0; y < h; y++) {
#pragma unroll
        for (int x = 0; x < WIDE + 4; x++) {
            const float v = in[(y * w + x0 + x) * channels + c];
#pragma unroll
            for (int t = 0; t < 25; t++)
                if (x - t % 5 >= 0 && x - t % 5 < WIDE) sums[4 - t / 5][x - t % 5] += v * k[t];
        }
#pragma unroll
        for (int x = 0; x < WIDE; x++) {
            if (y >= 4) out[((y - 4) * w + x0 + x) * channels + c] = sums[0][x];
            for (int r = 0; r < 5; r++) sums[r][x] = r < 4 ? sums[r + 1][x] : 0;
        }
    }
}
template __global__ void depthwise<4>(const float*, const float*, float*, int, int, int);
template __global__ void depthwise<10>(const float*, const float*, float*, int, int, int);
