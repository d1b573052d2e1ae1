// Linear blend skinning of positions, normals and tangents with four bones a vertex.
#include <hip/hip_runtime.h>

struct Vertex { float3 position, normal, tangent; uchar4 bones; float4 weights; };
struct Matrix { float4 row[3]; };

__device__ float3 apply(const Matrix& m, float3 v, float w) {
    return make_float3(m.row[0].x * v.x + m.row[0].y * v.y + m.row[0].z * v.z + m.row[0].w * w,
                       m.row[1].x * v.x + m.row[1].y * v.y + m.row[1].z * v.z + m.row[1].w * w,
                       m.row[2].x * v.x + m.row[2].y * v.y + m.row[2].z * v.z + m.row[2].w * w);
}
__device__ float3 normalised(float3 v) { return v * rsqrtf(v.x * v.x + v.y * v.y + v.z * v.z); }

__global__ void skin(const Vertex* in, const Matrix* palette, float3* out, int count) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    const Vertex v = in[i];
    Matrix m;
    for (int r = 0; r < 3; r++)
        m.row[r] = palette[v.bones.x].row[r] * v.weights.x + palette[v.bones.y].row[r] * v.weights.y +
                   palette[v.bones.z].row[r] * v.weights.z + palette[v.bones.w].row[r] * v.weights.w;
    out[3 * i] = apply(m, v.position, 1);
    out[3 * i + 1] = normalised(apply(m, v.normal, 0));
    out[3 * i + 2] = normalised(apply(m, v.tangent, 0));
}
