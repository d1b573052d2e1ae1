// QR factorisation of many small matrices by Householder reflections.
#include <hip/hip_runtime.h>

template <class T, int M, int N>
__global__ __launch_bounds__(64) void qr(T* matrices, T* taus) {
    const size_t id = blockIdx.x * 64 + threadIdx.x;
    T* mine = matrices + id * M * N;
    T a[M][N];
#pragma unroll
    for (int i = 0; i < M * N; i++) a[i / N][i % N] = mine[i];
#pragma unroll
    for (int k = 0; k < N; k++) {
        T norm = 0;
        for (int i = k; i < M; i++) norm += a[i][k] * a[i][k];
        const T beta = -copysign(sqrt(norm), a[k][k]), tau = (beta - a[k][k]) / beta, scale = 1 / (a[k][k] - beta);
        for (int i = k + 1; i < M; i++) a[i][k] *= scale;
        a[k][k] = beta;
        taus[id * N + k] = tau;
#pragma unroll
        for (int j = k + 1; j < N; j++) {
            T dot = a[k][j];
            for (int i = k + 1; i < M; i++) dot += a[i][k] * a[i][j];
            a[k][j] -= tau * dot;
            for (int i = k + 1; i < M; i++) a[i][j] -= tau * dot * a[i][k];
        }
    }
#pragma unroll
    for (int i = 0; i < M * N; i++) mine[i] = a[i / N][i % N];
}
template __global__ void qr<float, 12, 8>(float*, float*);
template __global__ void qr<double, 6, 5>(double*, double*);
