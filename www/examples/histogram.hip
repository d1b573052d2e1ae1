// Each thread counts its samples into a few bins of its own. The
// index is known only at run time, so they cannot be registers.

__global__ __launch_bounds__(256) void histogram(
    const float* samples, int count, float* out)
{
    const int i = blockIdx.x * 256 + threadIdx.x;
    float bins[40] = {};
    for (int k = 0; k < count; k++) {
        const float sample = samples[k * 4096 + i];
        bins[min(max((int)sample, 0), 39)] += sample;
    }
#pragma unroll
    for (int k = 0; k < 40; k++) out[k * 4096 + i] = bins[k];
}
