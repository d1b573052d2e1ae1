// An edge-preserving blur guided by normals and depth, read through textures.
#include <hip/hip_runtime.h>

template <int R>
__global__ __launch_bounds__(256) void bilateral(hipTextureObject_t colour, hipTextureObject_t guide, float4* out, int width, float sharpness, int step) {
    const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
    const float4 centre = tex2D<float4>(guide, x, y);
    float4 sum = make_float4(0, 0, 0, 0);
    float total = 0;
#pragma unroll
    for (int j = -R; j <= R; j++)
#pragma unroll
        for (int i = -R; i <= R; i++) {
            const float4 g = tex2D<float4>(guide, x + i * step, y + j * step);
            const float facing = fmaxf(0.f, g.x * centre.x + g.y * centre.y + g.z * centre.z);
            const float w = facing * facing * __expf(-fabsf(g.w - centre.w) * sharpness - 0.2f * (i * i + j * j));
            sum += tex2D<float4>(colour, x + i * step, y + j * step) * w;
            total += w;
        }
    out[y * width + x] = sum / total;
}
template __global__ void bilateral<1>(hipTextureObject_t, hipTextureObject_t, float4*, int, float, int);
template __global__ void bilateral<2>(hipTextureObject_t, hipTextureObject_t, float4*, int, float, int);
