// Sums complex antenna samples into many beams.
#include <hip/hip_runtime.h>

template <int BEAMS>
__global__ __launch_bounds__(256) void form(const short2* samples, const float2* steering, float* power, int antennas, int times) {
    __shared__ float2 phase[64][BEAMS];
    for (int i = threadIdx.x; i < antennas * BEAMS; i += 256) phase[i / BEAMS][i % BEAMS] = steering[blockIdx.y * antennas * BEAMS + i];
    __syncthreads();
    const int t = blockIdx.x * 256 + threadIdx.x;
    float re[BEAMS] = {}, im[BEAMS] = {};
    for (int a = 0; a < antennas; a++) {
        const short2 s = samples[a * times + t];
#pragma unroll
        for (int b = 0; b < BEAMS; b++) {
            re[b] += s.x * phase[a][b].x - s.y * phase[a][b].y;
            im[b] += s.x * phase[a][b].y + s.y * phase[a][b].x;
        }
    }
#pragma unroll
    for (int b = 0; b < BEAMS; b++) power[(blockIdx.y * BEAMS + b) * times + t] = re[b] * re[b] + im[b] * im[b];
}
template __global__ void form<12>(const short2*, const float2*, float*, int, int);
template __global__ void form<40>(const short2*, const float2*, float*, int, int);
