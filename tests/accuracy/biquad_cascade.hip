// A cascade of biquad filters with coefficients of its own for every channel.
#include <hip/hip_runtime.h>

template <class T, int STAGES>
__global__ void equalise(T* audio, const T* coefficients, int frames, int channels) {
    const int c = blockIdx.x * blockDim.x + threadIdx.x;
    if (c >= channels) return;
    T k[STAGES][5], z[STAGES][2] = {};
    for (int s = 0; s < STAGES; s++)
        for (int i = 0; i < 5; i++) k[s][i] = coefficients[(c * STAGES + s) * 5 + i];
    for (int t = 0; t < frames; t++) {
        T x = audio[t * channels + c];
#pragma unroll
        for (int s = 0; s < STAGES; s++) {
            const T y = k[s][0] * x + z[s][0];
            z[s][0] = k[s][1] * x - k[s][3] * y + z[s][1];
            z[s][1] = k[s][2] * x - k[s][4] * y;
            x = y;
        }
        audio[t * channels + c] = x;
    }
}
template __global__ void equalise<float, 12>(float*, const float*, int, int);
template __global__ void equalise<double, 8>(double*, const double*, int, int);
