// Neo-Hookean forces on linear tetrahedra, gathered from and added to their nodes.
#include <hip/hip_runtime.h>

template <class T>
__global__ void forces(const int4* elements, const T* positions, const T* rest, T* out, int n, T mu, T lambda) {
    const int e = blockIdx.x * blockDim.x + threadIdx.x;
    if (e >= n) return;
    const int node[4] = {elements[e].x, elements[e].y, elements[e].z, elements[e].w};
    T inverse[3][3], f[3][3] = {}, cofactor[3][3], det = 0;
    for (int i = 0; i < 9; i++) inverse[i / 3][i % 3] = rest[i * n + e];
    for (int r = 0; r < 3; r++)
        for (int k = 0; k < 3; k++)
            for (int c = 0; c < 3; c++) f[r][c] += (positions[3 * node[k] + r] - positions[3 * node[3] + r]) * inverse[k][c];
    for (int r = 0; r < 3; r++)
        for (int c = 0; c < 3; c++) cofactor[r][c] = f[(r + 1) % 3][(c + 1) % 3] * f[(r + 2) % 3][(c + 2) % 3] - f[(r + 1) % 3][(c + 2) % 3] * f[(r + 2) % 3][(c + 1) % 3];
    for (int c = 0; c < 3; c++) det += f[0][c] * cofactor[0][c];
    const T scale = (lambda * log(det) - mu) / det;
#pragma unroll
    for (int r = 0; r < 3; r++) {
        T total = 0;
        for (int k = 0; k < 3; k++) {
            T force = 0;
            for (int c = 0; c < 3; c++) force += (mu * f[r][c] + scale * cofactor[r][c]) * inverse[k][c];
            out[12 * e + 3 * k + r] = -force;
            total += force;
        }
        out[12 * e + 9 + r] = total;
    }
}
template __global__ void forces<float>(const int4*, const float*, const float*, float*, int, float, float);
template __global__ void forces<double>(const int4*, const double*, const double*, double*, int, double, double);
