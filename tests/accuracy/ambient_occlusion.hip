// Screen-space ambient occlusion by marching a depth texture along several directions.
#include <hip/hip_runtime.h>

__global__ void occlusion(hipTextureObject_t depth, hipTextureObject_t normals, float* out, int w, int h, float radius, int steps) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= w || y >= h) return;
    const float z = tex2D<float>(depth, x, y);
    const float4 n = tex2D<float4>(normals, x, y);
    float shade = 0;
    for (int d = 0; d < 4; d++) {
        float s, c, horizon = 0;
        __sincosf(d * 1.5708f + ((x * 7 + y * 13) & 15) * 0.098f, &s, &c);
        for (int k = 1; k <= steps; k++) {
            const float reach = radius * k / (z * steps), dz = tex2D<float>(depth, x + c * reach, y + s * reach) - z;
            const float dx = c * reach * z, dy = s * reach * z;
            horizon = fmaxf(horizon, (n.x * dx + n.y * dy + n.z * dz) * rsqrtf(dx * dx + dy * dy + dz * dz));
        }
        shade += horizon;
    }
    out[y * w + x] = powf(1 - shade / 4, 1.5f);
}
