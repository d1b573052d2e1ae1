// An edge-preserving blur in OpenCL C.
// Try RADIUS=1,2,3 in the Sweep tab.

#ifndef RADIUS
#define RADIUS 2
#endif

__constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE
    | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

__kernel __attribute__((reqd_work_group_size(16, 16, 1)))
void bilateral(__read_only image2d_t in,
               __write_only image2d_t out, float sharpness)
{
    const int2 at = (int2)(get_global_id(0), get_global_id(1));
    const float4 centre = read_imagef(in, nearest, at);
    float4 sum = 0.0f;
    float total = 0.0f;
#pragma unroll
    for (int dy = -RADIUS; dy <= RADIUS; dy++) {
#pragma unroll
        for (int dx = -RADIUS; dx <= RADIUS; dx++) {
            const int2 beside = at + (int2)(dx, dy);
            const float4 tap = read_imagef(in, nearest, beside);
            const float3 gap = tap.xyz - centre.xyz;
            const float apart = dot(gap, gap);
            const float weight = native_exp(-sharpness * apart);
            sum += weight * tap;
            total += weight;
        }
    }
    write_imagef(out, at, sum / total);
}
