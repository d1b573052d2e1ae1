// American puts on a short binomial lattice that stays in registers.
#include <hip/hip_runtime.h>

template <class T, int NODES>
__global__ __launch_bounds__(128) void lattice(const T* spot, const T* strike, const T* vol, T* prices, int steps) {
    const int i = blockIdx.x * 128 + threadIdx.x;
    const T up = exp(vol[i] * T(0.1)), p = (T(1.001) - 1 / up) / (up - 1 / up), k = strike[i];
    T value[NODES], lowest = spot[i];
#pragma unroll
    for (int j = 0; j < NODES; j++) value[j] = max(k - lowest * (1 + j * (up * up - 1)), T(0));
    for (int t = 0; t < steps; t++) {
        T s = lowest *= up;
#pragma unroll
        for (int j = 0; j < NODES - 1; j++, s *= up * up) value[j] = max(k - s, (p * value[j + 1] + (1 - p) * value[j]) * T(0.999));
    }
    prices[i] = value[0];
}
template __global__ void lattice<float, 96>(const float*, const float*, const float*, float*, int);
template __global__ void lattice<double, 33>(const double*, const double*, const double*, double*, int);
