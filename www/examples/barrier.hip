// Six rows of weights, each used once. The compiler starts all
// the loads early, and every one of them takes a register.

__global__ __launch_bounds__(256) void rows(
    const float4* __restrict__ weights,
    float* __restrict__ out, float x)
{
    const size_t i = blockIdx.x * 256 + threadIdx.x;
    float sum = x;
#pragma unroll
    for (int row = 0; row < 6; row++) {
        float y = 0.0f;
#pragma unroll
        for (int k = 0; k < 8; k++) {
            const float4 w = weights[i * 48 + row * 8 + k];
            y = fmaf(fmaf(y, sum, w.x), sum, w.y);
            y = fmaf(fmaf(y, sum, w.z), sum, w.w);
        }
        sum = fminf(y, 1.0f);
    }
    out[i] = sum;
}
