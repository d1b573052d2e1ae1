// A block-sparse matrix times a dense one, a block row and a column for each thread.
#include <hip/hip_runtime.h>

template <class T, int B, int COLUMNS>
__global__ __launch_bounds__(128) void bsr(const int* offsets, const int* indices, const T* blocks, const T* x, T* y, int rows) {
    const int row = blockIdx.x * 128 + threadIdx.x;
    if (row >= rows) return;
    T sum[B][COLUMNS] = {};
    for (int k = offsets[row]; k < offsets[row + 1]; k++) {
        const T *a = blocks + (size_t)k * B * B, *v = x + (size_t)indices[k] * B * COLUMNS;
#pragma unroll
        for (int j = 0; j < B; j++)
            for (int i = 0; i < B; i++)
                for (int c = 0; c < COLUMNS; c++) sum[i][c] += a[j * B + i] * v[j * COLUMNS + c];
    }
    for (int i = 0; i < B; i++)
        for (int c = 0; c < COLUMNS; c++) y[(row * B + i) * COLUMNS + c] = sum[i][c];
}
template __global__ void bsr<double, 5, 2>(const int*, const int*, const double*, const double*, double*, int);
template __global__ void bsr<float, 6, 8>(const int*, const int*, const float*, const float*, float*, int);
