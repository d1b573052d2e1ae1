// Several stages of a number-theoretic transform on values held in registers.
#include <hip/hip_runtime.h>

constexpr unsigned PRIME = 2013265921u, NEGATED_INVERSE = 2013265919u;
__device__ unsigned reduced(unsigned v) { return min(v, v - PRIME); }
__device__ unsigned times(unsigned a, unsigned b) {
    const unsigned long long product = (unsigned long long)a * b;
    return reduced((product + (unsigned long long)((unsigned)product * NEGATED_INVERSE) * PRIME) >> 32);
}
template <int N>
__global__ void stages(unsigned* data, const unsigned* __restrict__ twiddles, unsigned stride) {
    const unsigned id = blockIdx.x * blockDim.x + threadIdx.x, first = id / stride * stride * N + id % stride;
    unsigned v[N];
#pragma unroll
    for (int i = 0; i < N; i++) v[i] = data[first + i * stride];
#pragma unroll
    for (int half = N / 2; half; half /= 2)
#pragma unroll
        for (int i = 0; i < N; i++)
            if (!(i & half)) {
                const unsigned t = times(v[i + half], twiddles[id / stride * N + (N + i) / (2 * half)]);
                v[i + half] = reduced(v[i] + PRIME - t);
                v[i] = reduced(v[i] + t);
            }
#pragma unroll
    for (int i = 0; i < N; i++) data[first + i * stride] = v[i];
}
template __global__ void stages<8>(unsigned*, const unsigned*, unsigned);
template __global__ void stages<32>(unsigned*, const unsigned*, unsigned);
