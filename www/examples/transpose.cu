// A matrix transpose through shared memory. The launch in the
// host code supplies the template's arguments and the block.
//
// The Memory tab shows a bank conflict. To end it, change the
// last dimension of `tile` from `Tile` to `Tile + 1`.

#include <cuda_runtime.h>

template <typename T, int Tile>
__global__ void transpose(
    const T* __restrict__ in, T* __restrict__ out,
    int rows, int columns)
{
    __shared__ T tile[Tile][Tile];
    const int tx = threadIdx.x, ty = threadIdx.y;
    int x = blockIdx.x * Tile + tx, y = blockIdx.y * Tile + ty;
    if (x < columns && y < rows)
        tile[ty][tx] = in[y * columns + x];
    __syncthreads();
    x = blockIdx.y * Tile + tx;
    y = blockIdx.x * Tile + ty;
    if (x < rows && y < columns)
        out[y * rows + x] = tile[tx][ty];
}

void launch(const float* in, float* out, int rows, int columns) {
    constexpr int tile = 32;
    const dim3 block(tile, tile);
    const dim3 grid((columns + tile - 1) / tile,
                    (rows + tile - 1) / tile);
    transpose<float, tile><<<grid, block>>>(in, out, rows, columns);
}
