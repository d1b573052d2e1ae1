// A 27-point stencil that marches through z with three planes in registers.
#include <hip/hip_runtime.h>

template <class T>
__global__ void march(const T* __restrict__ in, T* __restrict__ out, int nx, int ny, int nz, T centre, T face, T edge, T corner) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x + 1, y = blockIdx.y * blockDim.y + threadIdx.y + 1;
    if (x >= nx - 1 || y >= ny - 1) return;
    T p[3][9];
    for (int z = 0; z < 2; z++)
        for (int i = 0; i < 9; i++) p[z + 1][i] = in[(z * ny + y + i / 3 - 1) * nx + x + i % 3 - 1];
    for (int z = 1; z < nz - 1; z++) {
        T sum = 0;
        for (int i = 0; i < 9; i++) {
            p[0][i] = p[1][i];
            p[1][i] = p[2][i];
            p[2][i] = in[((z + 1) * ny + y + i / 3 - 1) * nx + x + i % 3 - 1];
            const int away = (i / 3 != 1) + (i % 3 != 1);
            sum += p[1][i] * (away == 0 ? centre : away == 1 ? face : edge) + (p[0][i] + p[2][i]) * (away == 0 ? face : away == 1 ? edge : corner);
        }
        out[(z * ny + y) * nx + x] = sum;
    }
}
template __global__ void march<float>(const float*, float*, int, int, int, float, float, float, float);
template __global__ void march<double>(const double*, double*, int, int, int, double, double, double, double);
