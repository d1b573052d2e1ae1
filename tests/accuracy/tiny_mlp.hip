// A small fully fused perceptron, with its weights in LDS.
#include <hip/hip_runtime.h>

template <int WIDTH>
__global__ __launch_bounds__(128) void infer(const float* input, const float* weights, float* output, int layers, int batch) {
    __shared__ float w[WIDTH][WIDTH];
    const int sample = blockIdx.x * 128 + threadIdx.x;
    float x[WIDTH];
#pragma unroll
    for (int i = 0; i < WIDTH; i++) x[i] = input[i * batch + sample];
    for (int layer = 0; layer < layers; layer++) {
        __syncthreads();
        for (int i = threadIdx.x; i < WIDTH * WIDTH; i += 128) w[i / WIDTH][i % WIDTH] = weights[layer * WIDTH * WIDTH + i];
        __syncthreads();
        float y[WIDTH] = {};
#pragma unroll
        for (int o = 0; o < WIDTH; o++)
#pragma unroll
            for (int i = 0; i < WIDTH; i++) y[o] = fmaf(w[o][i], x[i], y[o]);
#pragma unroll
        for (int o = 0; o < WIDTH; o++) x[o] = fmaxf(y[o], 0.01f * y[o]);
    }
    for (int i = 0; i < 4; i++) output[sample * 4 + i] = x[i];
}
template __global__ void infer<16>(const float*, const float*, float*, int, int);
template __global__ void infer<32>(const float*, const float*, float*, int, int);
