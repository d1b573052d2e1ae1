// The stress update of an elastic wave solver on a staggered grid, to eighth order.
#include <hip/hip_runtime.h>

struct Fields { float *vx, *vy, *vz, *xx, *yy, *zz, *xy, *xz, *yz; const float *lambda, *mu; };
__constant__ float weight[4];

__device__ __forceinline__ float difference(const float* f, long at, long stride) {
    float sum = 0;
    for (int k = 0; k < 4; k++) sum += weight[k] * (f[at + (k + 1) * stride] - f[at - k * stride]);
    return sum;
}
__global__ __launch_bounds__(256) void stress(Fields f, int nx, int ny, float dt) {
    const long sy = nx, sz = (long)nx * ny;
    const long i = (blockIdx.z + 4) * sz + (blockIdx.y * 8 + threadIdx.y + 4) * sy + blockIdx.x * 32 + threadIdx.x + 4;
    const float dxx = difference(f.vx, i, 1), dyy = difference(f.vy, i, sy), dzz = difference(f.vz, i, sz);
    const float dxy = difference(f.vx, i, sy) + difference(f.vy, i, 1), dxz = difference(f.vx, i, sz) + difference(f.vz, i, 1);
    const float dyz = difference(f.vy, i, sz) + difference(f.vz, i, sy), bulk = f.lambda[i] * (dxx + dyy + dzz), mu = f.mu[i];
    f.xx[i] += dt * (bulk + 2 * mu * dxx);
    f.yy[i] += dt * (bulk + 2 * mu * dyy);
    f.zz[i] += dt * (bulk + 2 * mu * dzz);
    f.xy[i] += dt * mu * dxy;
    f.xz[i] += dt * mu * dxz;
    f.yz[i] += dt * mu * dyz;
}
