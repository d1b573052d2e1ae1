// What has no result to compare, in the forms that the test of every name does not try.
#include <hip/hip_runtime.h>
#include <rocwmma/rocwmma.hpp>

texture<uchar4, hipTextureType2D, hipReadModeNormalizedFloat> colours;
texture<int> table;
surface<void, 2> canvas;
using floats = float __attribute__((ext_vector_type(4)));
using halves = _Float16 __attribute__((ext_vector_type(4)));

extern "C" __global__ void __launch_bounds__(64) images(float4* out, hipTextureObject_t image, hipSurfaceObject_t sheet) {
    HIP_DYNAMIC_SHARED(float, row)
    float x = hipThreadIdx_x, y = row[0];
    out[0] = tex2D(colours, x, y) + tex2Dgather<float4>(image, x, y, 1) + tex3DLod<float4>(image, x, y, x, 2);
    out[1].x = tex1Dfetch(table, 3) + tex2DLayered<float>(image, x, y, 1) + tex1Dfetch<float>(image, 2);
    tex2D(out + 2, image, x, y);
    out[3] = tex2DGrad<float4>(image, x, y, make_float2(x, y), make_float2(y, x));
    surf2Dread(out + 4, sheet, 16 * threadIdx.x, 0);
    surf2Dwrite(surf1Dread<uchar4>(sheet, 4), canvas, 4, 1, hipBoundaryModeClamp);
}

__global__ void matrices(floats* sums, const halves* inputs, const _Float16* tile, float* result) {
    *sums = __builtin_amdgcn_mfma_f32_16x16x16f16(inputs[0], inputs[1], *sums, 0, 0, 0);
    rocwmma::fragment<rocwmma::matrix_a, 16, 16, 16, rocwmma::float16_t, rocwmma::row_major> a;
    rocwmma::fragment<rocwmma::matrix_b, 16, 16, 16, rocwmma::float16_t, rocwmma::col_major> b;
    rocwmma::fragment<rocwmma::accumulator, 16, 16, 16, float> c;
    rocwmma::fill_fragment(c, 0.f);
    rocwmma::load_matrix_sync(a, tile, 16);
    rocwmma::load_matrix_sync(b, tile + 256, 16);
    rocwmma::mma_sync(c, a, b, c);
    rocwmma::store_matrix_sync(result, c, 16, rocwmma::mem_row_major);
}

__global__ void buffers(unsigned* data) {
    __amdgpu_buffer_rsrc_t buffer = __builtin_amdgcn_make_buffer_rsrc(data, 0, 64, 0);
    __builtin_amdgcn_raw_buffer_store_b64(__builtin_amdgcn_raw_buffer_load_b64(buffer, 0, 0, 0), buffer, 8, 0, 0);
    __builtin_assume(data != NULL);
}

__global__ void spellings(long* out, double2* wide, const int* __restrict in) __attribute((used)) {
    out[blockIdx.x * blockDim.x + gridDim.x] = (in[0] xor UINT32_C(1)) + INT64_C(2) + __builtin_offsetof(dim3, y) + __is_same(int, long);
    HIP_vector_type<float, 2> narrow = hipComplexDoubleToFloat(*dynamic_cast<double2*>(wide));
    cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    grid.sync();
    d4r_sust_p_v4b32(out[0], 0, 0, narrow.x, 1, 2, 3);
}

void launch(float4* out) { hipLaunchKernelGGL(HIP_KERNEL_NAME(images), 1, 64, 256, 0, out, 0, 0); }
