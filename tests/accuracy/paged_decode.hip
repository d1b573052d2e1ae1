// Attention for one new token over a paged cache of keys and values.
#include <hip/hip_runtime.h>

template <int HEAD>
__global__ __launch_bounds__(64) void attend(const float4* queries, const float4* keys, const float4* values, const int* pages, const int* lengths, float4* out, int most_pages) {
    const int id = blockIdx.x * 64 + threadIdx.x;
    float4 q[HEAD / 4], acc[HEAD / 4] = {};
    for (int d = 0; d < HEAD / 4; d++) q[d] = queries[id * (HEAD / 4) + d];
    float top = -1e30f, total = 0;
    for (int t = 0; t < lengths[id]; t++) {
        const size_t slot = ((size_t)pages[id * most_pages + t / 16] * 16 + t % 16) * (HEAD / 4);
        float score = 0;
        for (int d = 0; d < HEAD / 4; d++) {
            const float4 k = keys[slot + d];
            score += q[d].x * k.x + q[d].y * k.y + q[d].z * k.z + q[d].w * k.w;
        }
        const float raised = fmaxf(top, score), fade = __expf(top - raised), p = __expf(score - raised);
        for (int d = 0; d < HEAD / 4; d++) acc[d] = acc[d] * fade + values[slot + d] * p;
        total = total * fade + p;
        top = raised;
    }
    for (int d = 0; d < HEAD / 4; d++) out[id * (HEAD / 4) + d] = acc[d] / total;
}
template __global__ void attend<16>(const float4*, const float4*, const float4*, const int*, const int*, float4*, int);
template __global__ void attend<48>(const float4*, const float4*, const float4*, const int*, const int*, float4*, int);
