// Viterbi decoding of a convolutional code, all path metrics in one thread.
#include <hip/hip_runtime.h>

template <int STATES>
__global__ __launch_bounds__(64) void decode(const char2* symbols, unsigned long long* decisions, int length, int streams) {
    const int id = blockIdx.x * 64 + threadIdx.x;
    int metric[STATES];
    for (int s = 0; s < STATES; s++) metric[s] = s ? -1000 : 0;
    for (int t = 0; t < length; t++) {
        const char2 y = symbols[t * streams + id];
        int next[STATES];
        unsigned long long chosen = 0;
#pragma unroll
        for (int s = 0; s < STATES; s++) {
            const int branch = (__builtin_popcount(s & 0x2d) & 1 ? y.x : -y.x) + (__builtin_popcount(s & 0x17) & 1 ? y.y : -y.y);
            const int a = metric[s / 2] + branch, b = metric[s / 2 + STATES / 2] - branch;
            next[s] = max(a, b);
            chosen |= (unsigned long long)(b > a) << s;
        }
#pragma unroll
        for (int s = 0; s < STATES; s++) metric[s] = next[s];
        decisions[t * streams + id] = chosen;
    }
}
template __global__ void decode<16>(const char2*, unsigned long long*, int, int);
template __global__ void decode<64>(const char2*, unsigned long long*, int, int);
