// Fits two end colours to each 4x4 block of an image and picks an index for every pixel.
#include <hip/hip_runtime.h>

__global__ __launch_bounds__(64) void compress(const uchar4* image, uint2* blocks, int w, int rounds) {
    const int bx = blockIdx.x * 8 + threadIdx.x, by = blockIdx.y * 8 + threadIdx.y;
    float3 px[16], mean = make_float3(0, 0, 0), axis = make_float3(1, 1, 1);
    for (int i = 0; i < 16; i++) {
        const uchar4 c = image[(by * 4 + i / 4) * w + bx * 4 + i % 4];
        px[i] = make_float3(c.x, c.y, c.z);
        mean += px[i] / 16.f;
    }
    auto along = [&](int i) { return (px[i].x - mean.x) * axis.x + (px[i].y - mean.y) * axis.y + (px[i].z - mean.z) * axis.z; };
    for (int r = 0; r < rounds; r++) {
        float3 next = make_float3(0, 0, 0);
#pragma unroll
        for (int i = 0; i < 16; i++) next += (px[i] - mean) * along(i);
        axis = next * rsqrtf(next.x * next.x + next.y * next.y + next.z * next.z + 1e-9f);
    }
    float lo = 0, hi = 0;
#pragma unroll
    for (int i = 0; i < 16; i++) { lo = fminf(lo, along(i)); hi = fmaxf(hi, along(i)); }
    unsigned indices = 0;
#pragma unroll
    for (int i = 0; i < 16; i++) indices |= (unsigned)((along(i) - lo) * (3 / (hi - lo)) + 0.5f) << 2 * i;
    auto packed = [](float3 c) { return (unsigned)c.x >> 3 << 11 | (unsigned)c.y >> 2 << 5 | (unsigned)c.z >> 3; };
    blocks[by * (w / 4) + bx] = make_uint2(packed(mean + axis * lo) | packed(mean + axis * hi) << 16, indices);
}
