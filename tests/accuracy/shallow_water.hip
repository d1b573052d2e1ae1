// A finite-volume step of the shallow-water equations with HLL fluxes.
#include <hip/hip_runtime.h>

struct State { double h, hu, hv; };
__device__ State flux(State l, State r) {
    const double ul = l.hu / l.h, ur = r.hu / r.h, cl = sqrt(9.81 * l.h), cr = sqrt(9.81 * r.h);
    const double lo = fmin(0.0, fmin(ul - cl, ur - cr)), hi = fmax(0.0, fmax(ul + cl, ur + cr)), k = 1 / (hi - lo);
    return {(hi * l.hu - lo * r.hu + lo * hi * (r.h - l.h)) * k,
            (hi * (l.hu * ul + 4.905 * l.h * l.h) - lo * (r.hu * ur + 4.905 * r.h * r.h) + lo * hi * (r.hu - l.hu)) * k,
            (hi * l.hv * ul - lo * r.hv * ur + lo * hi * (r.hv - l.hv)) * k};
}
__device__ State turned(State s) { return {s.h, s.hv, s.hu}; }

__global__ void advance(const State* now, State* next, int nx, int ny, double ratio) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, i = y * nx + x;
    if (x < 1 || y < 1 || x >= nx - 1 || y >= ny - 1) return;
    const State c = now[i], w = flux(now[i - 1], c), e = flux(c, now[i + 1]);
    const State s = turned(flux(turned(now[i - nx]), turned(c))), n = turned(flux(turned(c), turned(now[i + nx])));
    next[i] = {c.h - ratio * (e.h - w.h + n.h - s.h), c.hu - ratio * (e.hu - w.hu + n.hu - s.hu), c.hv - ratio * (e.hv - w.hv + n.hv - s.hv)};
}
