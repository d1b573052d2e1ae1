// A bank of Kalman filters with scalar measurements, one filter a thread.
#include <hip/hip_runtime.h>

template <class T, int N>
__global__ __launch_bounds__(64) void filter(T* states, const T* __restrict__ readings, const T* __restrict__ gains, int steps, int count, T noise) {
    const int id = blockIdx.x * 64 + threadIdx.x;
    if (id >= count) return;
    T x[N], p[N][N];
    for (int i = 0; i < N; i++) {
        x[i] = states[id * N + i];
        for (int j = 0; j < N; j++) p[i][j] = i == j;
    }
    for (int t = 0; t < steps; t++) {
        T h[N], ph[N], s = noise, innovation = readings[t * count + id];
        for (int i = 0; i < N; i++) h[i] = gains[(t * count + id) * N + i];
#pragma unroll
        for (int i = 0; i < N; i++) {
            ph[i] = 0;
            for (int j = 0; j < N; j++) ph[i] += p[i][j] * h[j];
            s += h[i] * ph[i];
            innovation -= h[i] * x[i];
        }
#pragma unroll
        for (int i = 0; i < N; i++) {
            x[i] += ph[i] / s * innovation;
            for (int j = 0; j < N; j++) p[i][j] -= ph[i] / s * ph[j];
        }
    }
    for (int i = 0; i < N; i++) states[id * N + i] = x[i];
}
template __global__ void filter<float, 9>(float*, const float*, const float*, int, int, float);
template __global__ void filter<double, 6>(double*, const double*, const double*, int, int, double);
