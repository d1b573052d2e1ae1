// Iterative optical flow for tracked points, with the template's gradients in registers.
#include <hip/hip_runtime.h>

__device__ float bilinear(const float* image, int w, float x, float y) {
    const int i = x, j = y;
    const float a = x - i, b = y - j, *p = image + j * w + i;
    return (p[0] * (1 - a) + p[1] * a) * (1 - b) + (p[w] * (1 - a) + p[w + 1] * a) * b;
}
__global__ __launch_bounds__(64) void track(const float* before, const float* after, float2* points, int w, int rounds) {
    const int id = blockIdx.x * 64 + threadIdx.x;
    float2 p = points[id];
    float patch[25], gx[25], gy[25], xx = 0, xy = 0, yy = 0;
#pragma unroll
    for (int k = 0; k < 25; k++) {
        const float* at = before + ((int)p.y + k / 5 - 2) * w + (int)p.x + k % 5 - 2;
        patch[k] = *at;
        gx[k] = (at[1] - at[-1]) / 2;
        gy[k] = (at[w] - at[-w]) / 2;
        xx += gx[k] * gx[k]; xy += gx[k] * gy[k]; yy += gy[k] * gy[k];
    }
    const float inverse = 1 / (xx * yy - xy * xy);
    for (int r = 0; r < rounds; r++) {
        float bx = 0, by = 0;
#pragma unroll
        for (int k = 0; k < 25; k++) {
            const float error = patch[k] - bilinear(after, w, p.x + (k % 5 - 2), p.y + (k / 5 - 2));
            bx += error * gx[k]; by += error * gy[k];
        }
        p += make_float2(yy * bx - xy * by, xx * by - xy * bx) * inverse;
        if (fabsf(bx) + fabsf(by) < 1e-3f) break;
    }
    points[id] = p;
}
