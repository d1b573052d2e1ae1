// Eigenvectors of small symmetric matrices by cyclic Jacobi rotations.
#include <hip/hip_runtime.h>

template <class T, int N>
__global__ __launch_bounds__(128) void eigen(const T* matrices, T* vectors, T* values, int sweeps) {
    const int id = blockIdx.x * 128 + threadIdx.x;
    T a[N][N], v[N][N];
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) { a[i][j] = matrices[(id * N + i) * N + j]; v[i][j] = i == j; }
    for (int sweep = 0; sweep < sweeps; sweep++)
#pragma unroll
        for (int p = 0; p < N; p++)
#pragma unroll
            for (int q = p + 1; q < N; q++) {
                if (fabs(a[p][q]) < T(1e-12)) continue;
                const T theta = (a[q][q] - a[p][p]) / (2 * a[p][q]), t = copysign(T(1), theta) / (fabs(theta) + sqrt(theta * theta + 1));
                const T c = rsqrt(t * t + 1), s = t * c;
                auto rotate = [=](T& x, T& y) { const T old = x; x = c * x - s * y; y = s * old + c * y; };
                for (int k = 0; k < N; k++) { rotate(a[k][p], a[k][q]); rotate(v[k][p], v[k][q]); }
                for (int k = 0; k < N; k++) rotate(a[p][k], a[q][k]);
            }
    for (int i = 0; i < N; i++) {
        values[id * N + i] = a[i][i];
        for (int j = 0; j < N; j++) vectors[(id * N + i) * N + j] = v[i][j];
    }
}
template __global__ void eigen<float, 6>(const float*, float*, float*, int);
template __global__ void eigen<double, 3>(const double*, double*, double*, int);
