// Modular exponentiation of multi-limb integers by Montgomery multiplication.
#include <hip/hip_runtime.h>

template <int N>
__device__ __forceinline__ void multiply(unsigned (&r)[N], const unsigned (&a)[N], const unsigned (&b)[N], const unsigned (&m)[N], unsigned inv) {
    unsigned t[N + 1] = {};
#pragma unroll
    for (int i = 0; i < N; i++) {
        unsigned long long carry = 0;
        for (int j = 0; j < N; j++) { carry += (unsigned long long)a[j] * b[i] + t[j]; t[j] = carry; carry >>= 32; }
        const unsigned top = t[N] + carry, q = t[0] * inv;
        carry = ((unsigned long long)q * m[0] + t[0]) >> 32;
        for (int j = 1; j < N; j++) { carry += (unsigned long long)q * m[j] + t[j]; t[j - 1] = carry; carry >>= 32; }
        carry += top;
        t[N - 1] = carry; t[N] = carry >> 32;
    }
    for (int j = 0; j < N; j++) r[j] = t[j];
}
template <int N>
__global__ __launch_bounds__(128) void power(unsigned* values, const unsigned* moduli, const unsigned* inverses, int squarings, int count) {
    const int id = blockIdx.x * 128 + threadIdx.x;
    unsigned x[N], m[N];
    for (int j = 0; j < N; j++) { x[j] = values[j * count + id]; m[j] = moduli[j * count + id]; }
    for (int s = 0; s < squarings; s++) multiply(x, x, x, m, inverses[id]);
    for (int j = 0; j < N; j++) values[j * count + id] = x[j];
}
template __global__ void power<8>(unsigned*, const unsigned*, const unsigned*, int, int);
template __global__ void power<12>(unsigned*, const unsigned*, const unsigned*, int, int);
