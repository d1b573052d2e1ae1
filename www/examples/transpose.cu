// A matrix transpose through shared memory, as it comes out of a CUDA project: the launch in the
// host code supplies the template's arguments and the block's size.
//
// Open the Memory tab to see the bank conflict, then change `Tile` to `Tile + 1` in the last
// dimension of `tile`.

#include <cuda_runtime.h>

template <typename T, int Tile>
__global__ void transpose(const T* __restrict__ in, T* __restrict__ out, int rows, int columns) {
    __shared__ T tile[Tile][Tile];
    int x = blockIdx.x * Tile + threadIdx.x, y = blockIdx.y * Tile + threadIdx.y;
    if (x < columns && y < rows) tile[threadIdx.y][threadIdx.x] = in[y * columns + x];
    __syncthreads();
    x = blockIdx.y * Tile + threadIdx.x;
    y = blockIdx.x * Tile + threadIdx.y;
    if (x < rows && y < columns) out[y * rows + x] = tile[threadIdx.x][threadIdx.y];
}

void transpose_floats(const float* in, float* out, int rows, int columns) {
    constexpr int tile = 32;
    const dim3 block(tile, tile), grid((columns + tile - 1) / tile, (rows + tile - 1) / tile);
    transpose<float, tile><<<grid, block>>>(in, out, rows, columns);
}
