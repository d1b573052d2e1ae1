// All-pairs shortest paths by a blocked min-plus product.
#include <hip/hip_runtime.h>

template <class T, int TILE>
__global__ __launch_bounds__(64) void relax(T* dist, int n, int pivot) {
    __shared__ T rows[8 * TILE][17], cols[16][8 * TILE];
    const int tx = threadIdx.x, ty = threadIdx.y, i0 = blockIdx.y * 8 * TILE, j0 = blockIdx.x * 8 * TILE;
    for (int e = ty * 8 + tx; e < 16 * 8 * TILE; e += 64) {
        rows[e / 16][e % 16] = dist[(i0 + e / 16) * n + pivot + e % 16];
        cols[e / (8 * TILE)][e % (8 * TILE)] = dist[(pivot + e / (8 * TILE)) * n + j0 + e % (8 * TILE)];
    }
    T best[TILE][TILE];
    for (int a = 0; a < TILE; a++)
        for (int b = 0; b < TILE; b++) best[a][b] = dist[(i0 + a * 8 + ty) * n + j0 + b * 8 + tx];
    __syncthreads();
    for (int k = 0; k < 16; k++)
        for (int a = 0; a < TILE; a++)
            for (int b = 0; b < TILE; b++) best[a][b] = min(best[a][b], rows[a * 8 + ty][k] + cols[k][b * 8 + tx]);
    for (int a = 0; a < TILE; a++)
        for (int b = 0; b < TILE; b++) dist[(i0 + a * 8 + ty) * n + j0 + b * 8 + tx] = best[a][b];
}
template __global__ void relax<int, 6>(int*, int, int);
template __global__ void relax<double, 4>(double*, int, int);
