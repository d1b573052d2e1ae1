// Forward kinematics and the Jacobian of a serial arm.
#include <hip/hip_runtime.h>

constexpr int JOINTS = 7;
__constant__ float4 links[JOINTS];

__global__ __launch_bounds__(128) void jacobian(const float* angles, float* out, int n) {
    const int id = blockIdx.x * 128 + threadIdx.x;
    float3 x = {1, 0, 0}, y = {0, 1, 0}, z = {0, 0, 1}, p = {0, 0, 0}, axis[JOINTS], origin[JOINTS];
#pragma unroll
    for (int j = 0; j < JOINTS; j++) {
        axis[j] = z;
        origin[j] = p;
        float s, c;
        sincosf(angles[j * n + id], &s, &c);
        const float3 nx = x * c + y * s, ny = y * c - x * s;
        p += z * links[j].x + nx * links[j].y;
        x = nx;
        y = ny * links[j].z + z * links[j].w;
        z = z * links[j].z - ny * links[j].w;
    }
#pragma unroll
    for (int j = 0; j < JOINTS; j++) {
        const float3 a = axis[j], r = p - origin[j];
        const float column[6] = {a.y * r.z - a.z * r.y, a.z * r.x - a.x * r.z, a.x * r.y - a.y * r.x, a.x, a.y, a.z};
        for (int k = 0; k < 6; k++) out[(j * 6 + k) * n + id] = column[k];
    }
}
