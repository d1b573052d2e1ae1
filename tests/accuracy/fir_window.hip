// A long FIR filter with a sliding window of samples in registers.
#include <hip/hip_runtime.h>

template <int OUTPUTS, int TAPS>
__global__ void fir(const float2* __restrict__ signal, const float* __restrict__ taps, float2* __restrict__ out, int chunks) {
    const int first = (blockIdx.x * blockDim.x + threadIdx.x) * OUTPUTS;
    float2 acc[OUTPUTS] = {};
    for (int c = 0; c < chunks; c++) {
        float2 window[OUTPUTS + TAPS - 1];
#pragma unroll
        for (int i = 0; i < OUTPUTS + TAPS - 1; i++) window[i] = signal[first + c * TAPS + i];
#pragma unroll
        for (int t = 0; t < TAPS; t++)
            for (int o = 0; o < OUTPUTS; o++) acc[o] += window[o + t] * taps[c * TAPS + t];
    }
    for (int o = 0; o < OUTPUTS; o++) out[first + o] = acc[o];
}
template __global__ void fir<4, 8>(const float2*, const float*, float2*, int);
template __global__ void fir<16, 16>(const float2*, const float*, float2*, int);
