// Double-precision GEMM with a register tile for each thread.
#include <hip/hip_runtime.h>

template <int TM, int TN>
__global__ __launch_bounds__(256) void dgemm(const double* __restrict__ a, const double* __restrict__ b, double* c, int n, int k, double alpha) {
    __shared__ double sa[8][16 * TM], sb[8][16 * TN];
    const int tx = threadIdx.x % 16, ty = threadIdx.x / 16;
    const int row = blockIdx.y * 16 * TM, col = blockIdx.x * 16 * TN;
    double acc[TM][TN] = {};
    for (int k0 = 0; k0 < k; k0 += 8) {
        for (int i = threadIdx.x; i < 8 * 16 * TM; i += 256) sa[i % 8][i / 8] = a[(row + i / 8) * k + k0 + i % 8];
        for (int i = threadIdx.x; i < 8 * 16 * TN; i += 256) sb[i / (16 * TN)][i % (16 * TN)] = b[(k0 + i / (16 * TN)) * n + col + i % (16 * TN)];
        __syncthreads();
#pragma unroll 2
        for (int p = 0; p < 8; p++)
            for (int i = 0; i < TM; i++)
                for (int j = 0; j < TN; j++) acc[i][j] += sa[p][ty * TM + i] * sb[p][tx * TN + j];
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < TM; i++)
        for (int j = 0; j < TN; j++) c[(row + ty * TM + i) * n + col + tx * TN + j] = alpha * acc[i][j];
}
template __global__ void dgemm<4, 4>(const double*, const double*, double*, int, int, double);
template __global__ void dgemm<8, 6>(const double*, const double*, double*, int, int, double);
