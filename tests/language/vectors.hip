#include "check.h"
#include <hip/hip_fp16.h>

typedef float quad __attribute__((ext_vector_type(4)));
typedef _Float16 halves __attribute__((ext_vector_type(4)));
__device__ float2 operator*(float2 a, float2 b) { return make_float2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

__global__ void vectors(int* failed) {
    float3 point = make_float3(1, 2, 3) * 2.f;
    point += point;
    CHECK(point.z == 12 && sizeof point == 12 && alignof(float4) == 16 && (-point).x == -4);
    CHECK((make_float2(0, 1) * make_float2(0, 1)).x == -1);
    quad q = {1, 2, 3, 4};
    q.xy = q.wz;
    CHECK(q[0] == 4 && q.y == 3 && q.hi.x == 3 && (q > 3.5f).x == -1 && (q > 3.5f).y == 0);
    halves h = {1, 2, 3, 4};
    h = h * h;
    h[1] = 5;
    CHECK(h.x == 1 && h.y == 5 && h.w == 16 && sizeof h == 8);
}
