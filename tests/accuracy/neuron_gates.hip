// A Hodgkin-Huxley neuron with calcium, stepped many times in double precision.
#include <hip/hip_runtime.h>

struct Cell { double v, m, h, n, calcium; };
__device__ double relax(double gate, double open, double close, double dt) {
    const double rest = open / (open + close);
    return rest + (gate - rest) * exp(-dt * (open + close));
}
__global__ void simulate(Cell* cells, const double* current, int* spikes, int n, int steps, double dt) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    Cell c = cells[i];
    for (int s = 0; s < steps; s++) {
        c.m = relax(c.m, 0.1 * (c.v + 40) / (1 - exp(-(c.v + 40) / 10)), 4 * exp(-(c.v + 65) / 18), dt);
        c.h = relax(c.h, 0.07 * exp(-(c.v + 65) / 20), 1 / (1 + exp(-(c.v + 35) / 10)), dt);
        c.n = relax(c.n, 0.01 * (c.v + 55) / (1 - exp(-(c.v + 55) / 10)), 0.125 * exp(-(c.v + 65) / 80), dt);
        const double inward = 0.3 * (c.v - 12.5 * log(2.0 / c.calcium)), before = c.v;
        c.calcium += dt * (-1e-4 * inward - 0.02 * c.calcium);
        c.v += dt * (current[s * n + i] - 120 * c.m * c.m * c.m * c.h * (c.v - 50) - 36 * c.n * c.n * c.n * c.n * (c.v + 77) - inward);
        if (before < 0 && c.v >= 0) spikes[i]++;
    }
    cells[i] = c;
}
