// Accumulates the normal equations of point-to-plane registration.
#include <hip/hip_runtime.h>

__global__ __launch_bounds__(256) void accumulate(const float3* source, const float3* target, const float3* normals, const int* partner, double* system, int n) {
    double sums[27] = {};
    for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256) {
        const int j = partner[i];
        if (j < 0) continue;
        const float3 p = source[i], m = normals[j], d = target[j] - p;
        const float row[7] = {p.y * m.z - p.z * m.y, p.z * m.x - p.x * m.z, p.x * m.y - p.y * m.x, m.x, m.y, m.z, d.x * m.x + d.y * m.y + d.z * m.z};
        int k = 0;
#pragma unroll
        for (int a = 0; a < 6; a++)
#pragma unroll
            for (int b = a; b < 7; b++) sums[k++] += (double)row[a] * row[b];
    }
#pragma unroll
    for (int k = 0; k < 27; k++) {
        for (int offset = warpSize / 2; offset > 0; offset /= 2) sums[k] += __shfl_down(sums[k], offset);
        if (threadIdx.x % warpSize == 0) system[(blockIdx.x * 27 + k) * 8 + threadIdx.x / warpSize] = sums[k];
    }
}
