// An 8-bit integer GEMM on packed bytes, with requantisation.
#include <hip/hip_runtime.h>

__device__ __forceinline__ int dot4(int a, int b, int sum) {
    for (int i = 0; i < 32; i += 8) sum += (signed char)(a >> i) * (signed char)(b >> i);
    return sum;
}
__global__ __launch_bounds__(256) void igemm(const int* __restrict__ a, const int* __restrict__ b, signed char* __restrict__ c, int n, int words, float scale) {
    __shared__ int sa[2][128], sb[2][128];
    const int tx = threadIdx.x & 15, ty = threadIdx.x >> 4;
    int acc[8][8] = {};
    for (int k = 0; k < words; k += 2) {
        sa[threadIdx.x & 1][threadIdx.x >> 1] = a[(blockIdx.y * 128 + (threadIdx.x >> 1)) * words + k + (threadIdx.x & 1)];
        sb[threadIdx.x & 1][threadIdx.x >> 1] = b[(blockIdx.x * 128 + (threadIdx.x >> 1)) * words + k + (threadIdx.x & 1)];
        __syncthreads();
#pragma unroll 1
        for (int p = 0; p < 2; p++)
#pragma unroll
            for (int i = 0; i < 8; i++)
#pragma unroll
                for (int j = 0; j < 8; j++) acc[i][j] = dot4(sa[p][ty * 8 + i], sb[p][tx * 8 + j], acc[i][j]);
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < 8; i++)
        for (int j = 0; j < 8; j++) c[(blockIdx.y * 128 + ty * 8 + i) * n + blockIdx.x * 128 + tx * 8 + j] = min(127, max(-128, __float2int_rn(acc[i][j] * scale)));
}
