// The input transform of Winograd's F(4x4, 3x3) convolution.
#include <hip/hip_runtime.h>

__device__ __forceinline__ void transform(float& a, float& b, float& c, float& d, float& e, float& f) {
    const float r[6] = {4 * a - 5 * c + e, -4 * (b + c) + d + e, 4 * (b - c) - d + e, 2 * (d - b) - c + e, 2 * (b - d) - c + e, 4 * b - 5 * d + f};
    a = r[0]; b = r[1]; c = r[2]; d = r[3]; e = r[4]; f = r[5];
}
__global__ void input_tiles(const float* image, float* tiles, int w, int h, int across, int count) {
    const int tile = blockIdx.x * blockDim.x + threadIdx.x, x0 = tile % across * 4 - 1, y0 = tile / across * 4 - 1;
    const float* plane = image + (size_t)blockIdx.y * w * h;
    float t[6][6];
#pragma unroll
    for (int j = 0; j < 6; j++)
#pragma unroll
        for (int i = 0; i < 6; i++) t[j][i] = x0 + i >= 0 && x0 + i < w && y0 + j >= 0 && y0 + j < h ? plane[(y0 + j) * w + x0 + i] : 0.f;
    for (int j = 0; j < 6; j++) transform(t[j][0], t[j][1], t[j][2], t[j][3], t[j][4], t[j][5]);
    for (int i = 0; i < 6; i++) transform(t[0][i], t[1][i], t[2][i], t[3][i], t[4][i], t[5][i]);
#pragma unroll
    for (int k = 0; k < 36; k++) tiles[(k * gridDim.y + blockIdx.y) * count + tile] = t[k / 6][k % 6];
}
