// 8x8 DCT and quantisation, a whole block in each thread.
#include <hip/hip_runtime.h>

__constant__ float basis[8][8];
__constant__ float steps[64];

__device__ void dct8(float* v, int stride) {
    float r[8];
#pragma unroll
    for (int k = 0; k < 8; k++) {
        r[k] = 0;
        for (int n = 0; n < 4; n++) r[k] += basis[k][n] * (k % 2 ? v[n * stride] - v[(7 - n) * stride] : v[n * stride] + v[(7 - n) * stride]);
    }
    for (int k = 0; k < 8; k++) v[k * stride] = r[k];
}
__global__ __launch_bounds__(64) void encode(const unsigned char* image, short* out, int pitch) {
    const int bx = blockIdx.x * 64 + threadIdx.x, by = blockIdx.y;
    float v[64];
#pragma unroll
    for (int i = 0; i < 64; i++) v[i] = image[(by * 8 + i / 8) * pitch + bx * 8 + i % 8] - 128.f;
#pragma unroll
    for (int i = 0; i < 8; i++) dct8(v + 8 * i, 1);
#pragma unroll
    for (int i = 0; i < 8; i++) dct8(v + i, 8);
#pragma unroll
    for (int i = 0; i < 64; i++) out[(by * pitch / 8 + bx) * 64 + i] = (short)rintf(v[i] * steps[i]);
}
