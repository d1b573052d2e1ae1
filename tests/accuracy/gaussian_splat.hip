// Projects 3D Gaussians and shades them with third-order spherical harmonics.
#include <hip/hip_runtime.h>

struct Camera { float view[12]; float3 eye; float focal; };

__global__ __launch_bounds__(256) void project(const float3* means, const float3* scales, const float4* turns, const float3* sh, Camera cam, float4* conics, float3* colours, int n) {
    const int i = blockIdx.x * 256 + threadIdx.x;
    if (i >= n) return;
    const float3 m = means[i], s = scales[i];
    float t[3];
    for (int r = 0; r < 3; r++) t[r] = cam.view[4 * r] * m.x + cam.view[4 * r + 1] * m.y + cam.view[4 * r + 2] * m.z + cam.view[4 * r + 3];
    if (t[2] < 0.2f) return;
    const float4 q = turns[i];
    const float a[3][3] = {{s.x * (1 - 2 * (q.z * q.z + q.w * q.w)), s.y * 2 * (q.y * q.z - q.x * q.w), s.z * 2 * (q.y * q.w + q.x * q.z)},
                           {s.x * 2 * (q.y * q.z + q.x * q.w), s.y * (1 - 2 * (q.y * q.y + q.w * q.w)), s.z * 2 * (q.z * q.w - q.x * q.y)},
                           {s.x * 2 * (q.y * q.w - q.x * q.z), s.y * 2 * (q.z * q.w + q.x * q.y), s.z * (1 - 2 * (q.y * q.y + q.z * q.z))}};
    float b[2][3] = {};
    for (int r = 0; r < 2; r++)
        for (int c = 0; c < 3; c++)
            for (int k = 0; k < 3; k++) b[r][c] += cam.focal / t[2] * (cam.view[4 * r + k] - t[r] / t[2] * cam.view[8 + k]) * a[k][c];
    float xx = 0.3f, xy = 0, yy = 0.3f;
    for (int c = 0; c < 3; c++) { xx += b[0][c] * b[0][c]; xy += b[0][c] * b[1][c]; yy += b[1][c] * b[1][c]; }
    float3 d = m - cam.eye;
    d *= rsqrtf(d.x * d.x + d.y * d.y + d.z * d.z);
    const float x = d.x, y = d.y, z = d.z;
    const float basis[16] = {0.282f, -0.489f * y, 0.489f * z, -0.489f * x, 1.093f * x * y, -1.093f * y * z, 0.315f * (3 * z * z - 1), -1.093f * x * z,
                             0.546f * (x * x - y * y), -0.59f * y * (3 * x * x - y * y), 2.891f * x * y * z, -0.457f * y * (5 * z * z - 1),
                             0.373f * z * (5 * z * z - 3), -0.457f * x * (5 * z * z - 1), 1.445f * z * (x * x - y * y), -0.59f * x * (x * x - 3 * y * y)};
    float3 colour = make_float3(0.5f, 0.5f, 0.5f);
    for (int k = 0; k < 16; k++) colour += sh[16 * i + k] * basis[k];
    const float det = xx * yy - xy * xy;
    conics[i] = make_float4(yy / det, -xy / det, xx / det, t[2]);
    colours[i] = colour;
}
