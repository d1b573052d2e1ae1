// Sphere tracing of a signed distance field, with normals and soft shadows.
#include <hip/hip_runtime.h>

__device__ float length(float3 v) { return sqrtf(v.x * v.x + v.y * v.y + v.z * v.z); }
__device__ float scene(float3 p, float time) {
    const float ball = length(p - make_float3(0, __sinf(time), 0)) - 1;
    const float ring = hypotf(hypotf(p.x, p.z) - 2, p.y) - 0.3f;
    const float k = __saturatef(0.5f + (ring - ball));
    return fminf(p.y + 1.5f, ring + (ball - ring) * k - 0.5f * k * (1 - k));
}
__global__ void render(uchar4* image, int w, int h, float time) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= w || y >= h) return;
    float3 dir = make_float3((2.f * x - w) / h, (2.f * y - h) / h, -2), p = make_float3(0, 1, 6);
    dir /= length(dir);
    int step = 0;
    for (float d; step < 128 && (d = scene(p, time)) > 1e-3f; step++) p += dir * d;
    const float here = scene(p, time);
    float3 n = make_float3(scene(p + make_float3(1e-3f, 0, 0), time) - here, scene(p + make_float3(0, 1e-3f, 0), time) - here, scene(p + make_float3(0, 0, 1e-3f), time) - here);
    float light = fmaxf(0, (n.x + n.y) * 0.7f / length(n));
    for (float t = 0.05f; t < 8 && light > 0.01f;) {
        const float d = scene(p + make_float3(0.7f, 0.7f, 0) * t, time);
        light = fminf(light, 8 * d / t);
        t += fmaxf(d, 0.02f);
    }
    image[y * w + x] = make_uchar4(255 * sqrtf(light), 230 * sqrtf(light), 2 * step, 255);
}
