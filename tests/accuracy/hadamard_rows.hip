// A Walsh-Hadamard transform, first inside each thread and then across lanes.
#include <hip/hip_runtime.h>

template <int ITEMS>
__global__ __launch_bounds__(128) void transform(float4* rows, float scale) {
    float4* mine = rows + (size_t)(blockIdx.x * 4 + threadIdx.x / 32) * 8 * ITEMS + threadIdx.x % 32;
    float v[ITEMS];
#pragma unroll
    for (int i = 0; i < ITEMS; i += 4) { const float4 q = mine[8 * i]; v[i] = q.x; v[i + 1] = q.y; v[i + 2] = q.z; v[i + 3] = q.w; }
#pragma unroll
    for (int gap = 1; gap < ITEMS; gap *= 2)
#pragma unroll
        for (int i = 0; i < ITEMS; i++)
            if (!(i & gap)) { const float a = v[i], b = v[i + gap]; v[i] = a + b; v[i + gap] = a - b; }
    for (int gap = 1; gap < 32; gap *= 2)
#pragma unroll
        for (int i = 0; i < ITEMS; i++) v[i] = __shfl_xor(v[i], gap, 32) + (threadIdx.x & gap ? -v[i] : v[i]);
#pragma unroll
    for (int i = 0; i < ITEMS; i += 4) mine[8 * i] = make_float4(v[i], v[i + 1], v[i + 2], v[i + 3]) * scale;
}
template __global__ void transform<64>(float4*, float);
template __global__ void transform<128>(float4*, float);
