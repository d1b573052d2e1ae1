// Intersects a packet of rays with a list of triangles.
#include <hip/hip_runtime.h>

struct Triangle { float3 corner, u, v; };
__device__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
__device__ float3 cross(float3 a, float3 b) { return make_float3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x); }

template <int RAYS>
__global__ __launch_bounds__(128) void trace(const float3* origins, const float3* directions, const Triangle* mesh, const int2* lists, float4* hits) {
    const int packet = blockIdx.x * 128 + threadIdx.x;
    float3 o[RAYS], d[RAYS];
    float4 best[RAYS];
    for (int r = 0; r < RAYS; r++) { o[r] = origins[packet * RAYS + r]; d[r] = directions[packet * RAYS + r]; best[r] = make_float4(1e30f, 0, 0, -1); }
    for (int i = lists[packet].x; i < lists[packet].y; i++) {
        const Triangle t = mesh[i];
#pragma unroll
        for (int r = 0; r < RAYS; r++) {
            const float3 p = cross(d[r], t.v), s = o[r] - t.corner;
            const float inverse = __frcp_rn(dot(t.u, p)), a = dot(s, p) * inverse;
            if (a < 0 || a > 1) continue;
            const float3 q = cross(s, t.u);
            const float b = dot(d[r], q) * inverse, far = dot(t.v, q) * inverse;
            if (b >= 0 && a + b <= 1 && far > 0 && far < best[r].x) best[r] = make_float4(far, a, b, i);
        }
    }
    for (int r = 0; r < RAYS; r++) hits[packet * RAYS + r] = best[r];
}
template __global__ void trace<4>(const float3*, const float3*, const Triangle*, const int2*, float4*);
template __global__ void trace<8>(const float3*, const float3*, const Triangle*, const int2*, float4*);
