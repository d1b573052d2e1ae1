// A `// live:` comment lists the named values on arrival at its line; `vgpr:` and `sgpr:` say where they are.
// `vgprs:` is the most in the line. `lane` is kept as a 64-bit offset, and `wide` takes two too.
__global__ void straight(const float4* in, float* out, double gain) {
    int lane = threadIdx.x;
    float4 texel = in[lane];            // live: in out gain lane; vgpr: lane; sgpr: in out gain
    double wide = texel.x * gain;       // live: out gain lane texel.x texel.y; vgprs: 5
    float narrow = wide;                // live: out lane texel.y wide; vgpr: wide
    out[lane] = narrow - texel.y;       // live: out lane narrow texel.y
}
