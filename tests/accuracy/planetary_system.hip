// Leapfrog integration of small planetary systems, a whole system in each thread.
#include <hip/hip_runtime.h>

template <class T, int BODIES>
__global__ __launch_bounds__(64) void orbit(T* systems, const T* __restrict__ masses, int steps, T dt) {
    T* mine = systems + (size_t)(blockIdx.x * 64 + threadIdx.x) * 6 * BODIES;
    T x[BODIES][3], v[BODIES][3];
    for (int b = 0; b < BODIES; b++)
        for (int d = 0; d < 3; d++) { x[b][d] = mine[6 * b + d]; v[b][d] = mine[6 * b + 3 + d]; }
    for (int s = 0; s < steps; s++) {
#pragma unroll
        for (int i = 0; i < BODIES; i++)
#pragma unroll
            for (int j = 0; j < i; j++) {
                const T r[3] = {x[i][0] - x[j][0], x[i][1] - x[j][1], x[i][2] - x[j][2]};
                const T inverse = rsqrt(r[0] * r[0] + r[1] * r[1] + r[2] * r[2]), pull = dt * inverse * inverse * inverse;
                for (int d = 0; d < 3; d++) { v[i][d] -= masses[j] * pull * r[d]; v[j][d] += masses[i] * pull * r[d]; }
            }
        for (int b = 0; b < BODIES; b++)
            for (int d = 0; d < 3; d++) x[b][d] += dt * v[b][d];
    }
    for (int b = 0; b < BODIES; b++)
        for (int d = 0; d < 3; d++) { mine[6 * b + d] = x[b][d]; mine[6 * b + 3 + d] = v[b][d]; }
}
template __global__ void orbit<float, 9>(float*, const float*, int, float);
template __global__ void orbit<double, 5>(double*, const double*, int, double);
