// The first loop finds 24 bands, which only the last one needs.
// They wait through the loop between, where the peak is. Parked
// in memory for that time, they leave room for more waves.

__global__ __launch_bounds__(64) void level(
    const float* __restrict__ in,
    const float* __restrict__ curves,
    float* __restrict__ out, int samples, int steps)
{
    const size_t i = blockIdx.x * 64 + threadIdx.x;
    float band[24] = {}, curve[84], x = 0.5f;
    for (int t = 0; t < samples; t++) {
        const float sample = in[i * samples + t];
        for (int k = 0; k < 24; k++)
            band[k] = fmaxf(band[k], sample - k);
    }
#pragma unroll
    for (int k = 0; k < 84; k++) curve[k] = curves[i * 84 + k];
    for (int step = 0; step < steps; step++) {
        float y = 0.0f;
#pragma unroll
        for (int k = 0; k < 84; k++) y = fmaf(y, x, curve[k]);
        x = fminf(fabsf(y), 0.9f);
    }
    for (int k = 0; k < 24; k++) out[i * 24 + k] = band[k] * x;
}
