// N wide loads, of which one part each is still needed in the loop.
#ifdef SIMD
__attribute__((intel_reqd_sub_group_size(SIMD)))
#endif
kernel void wide_fetch(global const float4 *in, global float *out, int stride, int steps) {
  int id = get_global_id(0);
  float kept[N], x = 0;
  #pragma unroll
  for (int i = 0; i < N; i++) {
    float4 texel = in[id + i * stride];
    x += texel.x * texel.y + texel.z;
    kept[i] = texel.w;
  }
  #pragma unroll 1
  for (int step = 0; step < steps; step++) {
    #pragma unroll
    for (int i = 0; i < N; i++) x = x * kept[i] + 0.5f;
  }
  out[id] = x;
}
