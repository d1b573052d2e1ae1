// Pushes charged particles through fields interpolated from a grid.
#include <hip/hip_runtime.h>

struct Particle { double x[3], u[3]; };

__global__ __launch_bounds__(256) void push(Particle* particles, const double* __restrict__ fields, int n, int size, double dt, double charge) {
    const int p = blockIdx.x * 256 + threadIdx.x;
    if (p >= n) return;
    Particle me = particles[p];
    int cell[3];
    double frac[3], f[6] = {};
    for (int d = 0; d < 3; d++) { cell[d] = floor(me.x[d]); frac[d] = me.x[d] - cell[d]; }
#pragma unroll
    for (int c = 0; c < 8; c++) {
        const double w = (c & 1 ? frac[0] : 1 - frac[0]) * (c & 2 ? frac[1] : 1 - frac[1]) * (c & 4 ? frac[2] : 1 - frac[2]);
        const double* node = fields + 6 * (((cell[2] + c / 4) * size + cell[1] + c / 2 % 2) * size + cell[0] + c % 2);
        for (int k = 0; k < 6; k++) f[k] += w * node[k];
    }
    double v[3], t[3], r[3];
    for (int d = 0; d < 3; d++) v[d] = me.u[d] + charge * f[d];
    const double gamma = sqrt(1 + v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
    for (int d = 0; d < 3; d++) t[d] = charge * f[3 + d] / gamma;
    const double s = 2 / (1 + t[0] * t[0] + t[1] * t[1] + t[2] * t[2]);
    for (int d = 0; d < 3; d++) r[d] = v[d] + v[(d + 1) % 3] * t[(d + 2) % 3] - v[(d + 2) % 3] * t[(d + 1) % 3];
    for (int d = 0; d < 3; d++) {
        me.u[d] = v[d] + s * (r[(d + 1) % 3] * t[(d + 2) % 3] - r[(d + 2) % 3] * t[(d + 1) % 3]) + charge * f[d];
        me.x[d] += dt * me.u[d] / gamma;
    }
    particles[p] = me;
}
