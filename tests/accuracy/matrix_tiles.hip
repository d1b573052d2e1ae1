// A half-precision GEMM on matrix cores with its operands staged in LDS.
#include <hip/hip_runtime.h>

#if defined(__GFX11__)
constexpr int FRAG = 16, ACC = 8;
#define MMA(a, b, c) __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a, b, c)
#elif defined(__GFX12__)
constexpr int FRAG = 8, ACC = 8;
#define MMA(a, b, c) __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(a, b, c)
#else
constexpr int FRAG = 4, ACC = 4;
#define MMA(a, b, c) __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, c, 0, 0, 0)
#endif
typedef _Float16 Fragment __attribute__((ext_vector_type(FRAG)));
typedef float Sums __attribute__((ext_vector_type(ACC)));

template <int TILES, int THREADS>
__global__ __launch_bounds__(THREADS) void tiles(const Fragment* a, const Fragment* b, Sums* c, int depth) {
    __shared__ Fragment staged[TILES][64];
    Sums acc[TILES][2] = {};
    for (int k = 0; k < depth; k++) {
        if (threadIdx.x < 64)
            for (int t = 0; t < TILES; t++) staged[t][threadIdx.x] = a[((blockIdx.y * depth + k) * TILES + t) * 64 + threadIdx.x];
        __syncthreads();
        for (int j = 0; j < 2; j++) {
            const Fragment right = b[((blockIdx.x * depth + k) * 2 + j) * THREADS + threadIdx.x];
            for (int t = 0; t < TILES; t++) acc[t][j] = MMA(staged[t][threadIdx.x % 64], right, acc[t][j]);
        }
        __syncthreads();
    }
    for (int t = 0; t < 2 * TILES; t++) c[((blockIdx.y * gridDim.x + blockIdx.x) * 2 * TILES + t) * THREADS + threadIdx.x] = acc[t / 2][t % 2];
}
template __global__ void tiles<4, 256>(const Fragment*, const Fragment*, Sums*, int);
template __global__ void tiles<8, 512>(const Fragment*, const Fragment*, Sums*, int);
