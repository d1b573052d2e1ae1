// Builds the multipole expansion of each cell from its particles.
#include <hip/hip_runtime.h>

template <int ORDER>
__global__ __launch_bounds__(64) void expand(const double4* bodies, const int2* cells, const double3* centres, double* moments) {
    constexpr int TERMS = (ORDER + 1) * (ORDER + 2) * (ORDER + 3) / 6;
    const int cell = blockIdx.x * 64 + threadIdx.x;
    double m[TERMS] = {};
    for (int b = cells[cell].x; b < cells[cell].y; b++) {
        const double dx = bodies[b].x - centres[cell].x, dy = bodies[b].y - centres[cell].y, dz = bodies[b].z - centres[cell].z;
        int term = 0;
        double px = bodies[b].w;
#pragma unroll
        for (int i = 0; i <= ORDER; i++, px *= dx) {
            double py = px;
#pragma unroll
            for (int j = 0; j <= ORDER - i; j++, py *= dy) {
                double pz = py;
#pragma unroll
                for (int k = 0; k <= ORDER - i - j; k++, pz *= dz) m[term++] += pz;
            }
        }
    }
#pragma unroll
    for (int t = 0; t < TERMS; t++) moments[cell * TERMS + t] = m[t];
}
template __global__ void expand<3>(const double4*, const int2*, const double3*, double*);
template __global__ void expand<5>(const double4*, const int2*, const double3*, double*);
