// Gradient-corrected demosaicing of a Bayer image, a tile of pixels for each thread.
#include <hip/hip_runtime.h>

template <int TILE>
__global__ void demosaic(const unsigned short* raw, float3* rgb, int w, float gain) {
    const int x0 = (blockIdx.x * blockDim.x + threadIdx.x) * TILE, y0 = (blockIdx.y * blockDim.y + threadIdx.y) * TILE;
    float p[TILE + 4][TILE + 4];
#pragma unroll
    for (int j = 0; j < TILE + 4; j++)
        for (int i = 0; i < TILE + 4; i++) p[j][i] = raw[(y0 + j) * (w + 4) + x0 + i] * gain;
#pragma unroll
    for (int j = 2; j < TILE + 2; j++)
#pragma unroll
        for (int i = 2; i < TILE + 2; i++) {
            const float c = p[j][i], across = p[j][i - 1] + p[j][i + 1], down = p[j - 1][i] + p[j + 1][i];
            const float corners = p[j - 1][i - 1] + p[j - 1][i + 1] + p[j + 1][i - 1] + p[j + 1][i + 1];
            const float bend = 4 * c - p[j][i - 2] - p[j][i + 2] - p[j - 2][i] - p[j + 2][i];
            rgb[(y0 + j - 2) * w + x0 + i - 2] = (i + j) % 2 ? make_float3(across / 2 + bend / 8, c, down / 2 + bend / 8)
                                                              : make_float3(c, (across + down) / 4 + bend / 8, corners / 4 + bend * 0.1875f);
        }
}
template __global__ void demosaic<2>(const unsigned short*, float3*, int, float);
template __global__ void demosaic<6>(const unsigned short*, float3*, int, float);
