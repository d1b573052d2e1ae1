// Pressure and viscosity forces of smoothed particles, over a uniform grid of cells.
#include <hip/hip_runtime.h>

struct Grid { int3 cells; float size, radius, mass, viscosity; };

__global__ void forces(const float4* pos, const float4* vel, const int* starts, const int* ends, float4* out, Grid g, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    const float4 p = pos[i], v = vel[i];
    const int cx = p.x / g.size, cy = p.y / g.size, cz = p.z / g.size;
    float fx = 0, fy = 0, fz = 0;
    for (int z = max(cz - 1, 0); z <= min(cz + 1, g.cells.z - 1); z++)
        for (int y = max(cy - 1, 0); y <= min(cy + 1, g.cells.y - 1); y++)
            for (int x = max(cx - 1, 0); x <= min(cx + 1, g.cells.x - 1); x++) {
                const int cell = (z * g.cells.y + y) * g.cells.x + x;
                for (int j = starts[cell]; j < ends[cell]; j++) {
                    const float4 d = p - pos[j];
                    const float r = sqrtf(d.x * d.x + d.y * d.y + d.z * d.z);
                    if (j == i || r > g.radius) continue;
                    const float4 u = vel[j];
                    const float gap = g.radius - r, push = g.mass * (v.w + u.w) / (2 * pos[j].w) * gap * gap / r, drag = g.viscosity * gap / pos[j].w;
                    fx += push * d.x + drag * (u.x - v.x);
                    fy += push * d.y + drag * (u.y - v.y);
                    fz += push * d.z + drag * (u.z - v.z);
                }
            }
    out[i] = make_float4(fx, fy - 9.81f * p.w, fz, 0);
}
