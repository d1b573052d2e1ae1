// The gradient and stiffness of a spectral element, a pencil of nodes for each thread.
#include <hip/hip_runtime.h>

template <int N>
__global__ __launch_bounds__(N * N) void stiffness(const double* __restrict__ u, const double* __restrict__ metric, const double* __restrict__ derivative, double* __restrict__ out) {
    __shared__ double d[N][N], plane[N][N], along[N][N], across[N][N];
    const int i = threadIdx.x, j = threadIdx.y, node = blockIdx.x * N * N * N + j * N + i;
    double pencil[N], result[N] = {};
    d[j][i] = derivative[j * N + i];
    for (int k = 0; k < N; k++) pencil[k] = u[node + k * N * N];
#pragma unroll
    for (int k = 0; k < N; k++) {
        plane[j][i] = pencil[k];
        __syncthreads();
        double r = 0, s = 0, t = 0;
        for (int m = 0; m < N; m++) { r += d[i][m] * plane[j][m]; s += d[j][m] * plane[m][i]; t += d[k][m] * pencil[m]; }
        const double* g = metric + 6 * (node + k * N * N);
        along[j][i] = g[0] * r + g[1] * s + g[2] * t;
        across[j][i] = g[1] * r + g[3] * s + g[4] * t;
        const double up = g[2] * r + g[4] * s + g[5] * t;
        __syncthreads();
        for (int m = 0; m < N; m++) { result[k] += d[m][i] * along[j][m] + d[m][j] * across[m][i]; result[m] += d[k][m] * up; }
    }
    for (int k = 0; k < N; k++) out[node + k * N * N] = result[k];
}
template __global__ void stiffness<4>(const double*, const double*, const double*, double*);
template __global__ void stiffness<8>(const double*, const double*, const double*, double*);
