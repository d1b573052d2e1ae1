// Inverts small dense matrices in place, without pivoting.
#include <hip/hip_runtime.h>

template <class T, int N>
__global__ __launch_bounds__(256) void invert(T* a, int count) {
    const int id = blockIdx.x * 256 + threadIdx.x;
    if (id >= count) return;
    T m[N][N];
#pragma unroll
    for (int i = 0; i < N * N; i++) m[i / N][i % N] = a[(size_t)i * count + id];
#pragma unroll
    for (int k = 0; k < N; k++) {
        const T pivot = 1 / m[k][k];
        m[k][k] = 1;
        for (int j = 0; j < N; j++) m[k][j] *= pivot;
#pragma unroll
        for (int i = 0; i < N; i++) {
            if (i == k) continue;
            const T factor = m[i][k];
            m[i][k] = 0;
            for (int j = 0; j < N; j++) m[i][j] -= factor * m[k][j];
        }
    }
#pragma unroll
    for (int i = 0; i < N * N; i++) a[(size_t)i * count + id] = m[i / N][i % N];
}
template __global__ void invert<float, 6>(float*, int);
template __global__ void invert<double, 5>(double*, int);
