// Classical Runge-Kutta on the Lorenz 96 system.
#include <hip/hip_runtime.h>

template <class T, int N>
__device__ void slope(const T (&x)[N], T (&k)[N], T forcing) {
#pragma unroll
    for (int i = 0; i < N; i++) k[i] = (x[(i + 1) % N] - x[(i + N - 2) % N]) * x[(i + N - 1) % N] - x[i] + forcing;
}
template <class T, int N>
__global__ void integrate(T* state, int members, int steps, T dt, T forcing) {
    const int m = blockIdx.x * blockDim.x + threadIdx.x;
    if (m >= members) return;
    T x[N], k[N], sum[N], probe[N];
    for (int i = 0; i < N; i++) x[i] = state[m * N + i];
    while (steps--) {
        slope(x, k, forcing);
        for (int i = 0; i < N; i++) { sum[i] = k[i]; probe[i] = x[i] + dt / 2 * k[i]; }
        slope(probe, k, forcing);
        for (int i = 0; i < N; i++) { sum[i] += 2 * k[i]; probe[i] = x[i] + dt / 2 * k[i]; }
        slope(probe, k, forcing);
        for (int i = 0; i < N; i++) { sum[i] += 2 * k[i]; probe[i] = x[i] + dt * k[i]; }
        slope(probe, k, forcing);
        for (int i = 0; i < N; i++) x[i] += dt / 6 * (sum[i] + k[i]);
    }
    for (int i = 0; i < N; i++) state[m * N + i] = x[i];
}
template __global__ void integrate<float, 24>(float*, int, int, float, float);
template __global__ void integrate<double, 10>(double*, int, int, double, double);
