// Assigns points to their nearest centroid and adds them to its running sum.
#include <hip/hip_runtime.h>

template <int DIMS>
__global__ void assign(const float* points, const float* centroids, int* labels, float* sums, int* counts, int n, int k) {
    extern __shared__ float cache[];
    for (int i = threadIdx.x; i < k * DIMS; i += blockDim.x) cache[i] = centroids[i];
    __syncthreads();
    const int p = blockIdx.x * blockDim.x + threadIdx.x;
    if (p >= n) return;
    float x[DIMS], nearest = 3e38f;
    int label = 0;
#pragma unroll
    for (int d = 0; d < DIMS; d++) x[d] = points[d * n + p];
    for (int c = 0; c < k; c++) {
        float distance = 0;
#pragma unroll
        for (int d = 0; d < DIMS; d++) distance += (x[d] - cache[c * DIMS + d]) * (x[d] - cache[c * DIMS + d]);
        if (distance < nearest) { nearest = distance; label = c; }
    }
    labels[p] = label;
    atomicAdd(&counts[label], 1);
#pragma unroll
    for (int d = 0; d < DIMS; d++) atomicAdd(&sums[label * DIMS + d], x[d]);
}
template __global__ void assign<8>(const float*, const float*, int*, float*, int*, int, int);
template __global__ void assign<48>(const float*, const float*, int*, float*, int*, int, int);
