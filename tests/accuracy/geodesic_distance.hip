// Vincenty's iteration for distances on an ellipsoid.
#include <hip/hip_runtime.h>

template <class T>
__global__ void distance(const T* from, const T* to, T* out, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    const T f = T(1 / 298.257223563), span = to[2 * i + 1] - from[2 * i + 1];
    const T u1 = atan((1 - f) * tan(from[2 * i])), u2 = atan((1 - f) * tan(to[2 * i]));
    const T s1 = sin(u1), c1 = cos(u1), s2 = sin(u2), c2 = cos(u2);
    T lambda = span, sigma, before;
    do {
        const T sine = hypot(c2 * sin(lambda), c1 * s2 - s1 * c2 * cos(lambda)), cosine = s1 * s2 + c1 * c2 * cos(lambda);
        sigma = atan2(sine, cosine);
        const T alpha = c1 * c2 * sin(lambda) / sine, square = 1 - alpha * alpha, mid = cosine - 2 * s1 * s2 / square;
        const T c = f / 16 * square * (4 + f * (4 - 3 * square));
        before = lambda;
        lambda = span + (1 - c) * f * alpha * (sigma + c * sine * (mid + c * cosine * (2 * mid * mid - 1)));
    } while (fabs(lambda - before) > T(1e-6));
    out[i] = sigma * T(6356752.3);
}
template __global__ void distance<float>(const float*, const float*, float*, int);
template __global__ void distance<double>(const double*, const double*, double*, int);
