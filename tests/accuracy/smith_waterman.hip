// Local alignment scores with affine gaps, a strip of the query in registers.
#include <hip/hip_runtime.h>

template <int STRIP>
__global__ __launch_bounds__(128) void align(const char* queries, const char* subjects, const int* lengths, int* scores, int pitch, int open, int extend) {
    const int id = blockIdx.x * 128 + threadIdx.x;
    int h[STRIP] = {}, e[STRIP] = {}, best = 0;
    char q[STRIP];
    for (int i = 0; i < STRIP; i++) q[i] = queries[id * STRIP + i];
    for (int j = 0; j < lengths[id]; j++) {
        const char s = subjects[j * pitch + id];
        int diagonal = 0, f = 0, above = 0;
#pragma unroll
        for (int i = 0; i < STRIP; i++) {
            e[i] = max(e[i] - extend, h[i] - open);
            f = max(f - extend, above - open);
            above = max(max(0, diagonal + (q[i] == s ? 2 : -1)), max(e[i], f));
            diagonal = h[i];
            h[i] = above;
            best = max(best, above);
        }
    }
    scores[id] = best;
}
template __global__ void align<16>(const char*, const char*, const int*, int*, int, int, int);
template __global__ void align<40>(const char*, const char*, const int*, int*, int, int, int);
