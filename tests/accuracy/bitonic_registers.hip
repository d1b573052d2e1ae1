// Sorts short runs of keys with a bitonic network held in registers.
#include <hip/hip_runtime.h>

template <class T, int N>
__global__ __launch_bounds__(256) void sort_runs(T* keys, int runs) {
    const int run = blockIdx.x * 256 + threadIdx.x;
    if (run >= runs) return;
    T v[N];
#pragma unroll
    for (int i = 0; i < N; i++) v[i] = keys[(size_t)run * N + i];
#pragma unroll
    for (int size = 2; size <= N; size *= 2)
#pragma unroll
        for (int gap = size / 2; gap > 0; gap /= 2)
#pragma unroll
            for (int i = 0; i < N; i++)
                if ((i ^ gap) > i) {
                    const T lo = min(v[i], v[i ^ gap]), hi = max(v[i], v[i ^ gap]);
                    v[i] = i & size ? hi : lo;
                    v[i ^ gap] = i & size ? lo : hi;
                }
#pragma unroll
    for (int i = 0; i < N; i++) keys[(size_t)run * N + i] = v[i];
}
template __global__ void sort_runs<int, 64>(int*, int);
template __global__ void sort_runs<unsigned long long, 16>(unsigned long long*, int);
