// Blends each pixel with where it was in the last frame.
//
// The numbers beside the lines are the registers in use.
// Edit anything, or paste a kernel of your own.
// To cut the waits for memory, open the Hoist tab,
// tick `colour`, and click the line that fetches `z`.

#include <hip/hip_runtime.h>

__global__ __launch_bounds__(256) void temporal_filter(
    hipTextureObject_t colour, hipTextureObject_t depth,
    hipTextureObject_t motion, hipTextureObject_t history,
    float4* out, int width, float parallax, float feedback)
{
    int x = blockIdx.x * 16 + threadIdx.x;
    int y = blockIdx.y * 16 + threadIdx.y;
    float u = x + 0.5f, v = y + 0.5f;

    // Each of these fetches needs the one before it.
    float z = tex2D<float>(depth, u, v);
    float2 move = tex2D<float2>(motion, u + parallax * z, v);
    float4 past = tex2D<float4>(history, u - move.x, v - move.y);

    // Trust the past less for each frame of its age.
    float trust = 1.0f;
    for (float age = past.w; age > 0.0f; age -= 1.0f) {
        trust *= feedback;
    }

    // These need only the pixel's position.
    float4 centre = tex2D<float4>(colour, u, v);
    float4 left = tex2D<float4>(colour, u - 1.0f, v);
    float4 right = tex2D<float4>(colour, u + 1.0f, v);
    float4 up = tex2D<float4>(colour, u, v - 1.0f);
    float4 down = tex2D<float4>(colour, u, v + 1.0f);

    float4 mean = (left + right + up + down) * 0.25f;
    float change = fabsf(mean.y - past.y);
    float weight = trust / (1.0f + 8.0f * change);
    float4 sharp = centre + (centre - mean) * 0.5f;
    out[y * width + x] = sharp + (past - sharp) * weight;
}
