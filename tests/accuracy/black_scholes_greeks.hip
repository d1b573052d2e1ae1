// European option prices and their sensitivities.
#include <hip/hip_runtime.h>

template <class T>
__global__ void greeks(const T* spot, const T* strike, const T* years, const T* vol, T* out, T rate, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        const T s = spot[i], k = strike[i], t = years[i], v = vol[i], root = sqrt(t);
        const T d1 = (log(s / k) + (rate + v * v / 2) * t) / (v * root), d2 = d1 - v * root;
        const T n1 = erfc(-d1 * T(0.70710678)) / 2, n2 = erfc(-d2 * T(0.70710678)) / 2;
        const T density = exp(-d1 * d1 / 2) * T(0.39894228), discounted = k * exp(-rate * t);
        out[i] = s * n1 - discounted * n2;
        out[n + i] = n1;
        out[2 * n + i] = density / (s * v * root);
        out[3 * n + i] = s * density * root;
        out[4 * n + i] = -s * density * v / (2 * root) - rate * discounted * n2;
    }
}
template __global__ void greeks<float>(const float*, const float*, const float*, const float*, float*, float, int);
template __global__ void greeks<double>(const double*, const double*, const double*, const double*, double*, double, int);
