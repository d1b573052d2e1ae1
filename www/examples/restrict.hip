// For all that the compiler knows, `out` overlaps `in`, so each
// load must wait until the store before it has been made.

__global__ __launch_bounds__(256) void scale(
    const float* in, float* out, float gain)
{
    const size_t i = blockIdx.x * 2048 + threadIdx.x;
#pragma unroll
    for (int k = 0; k < 8; k++)
        out[i + k * 256] = in[i + k * 256] * gain;
}
