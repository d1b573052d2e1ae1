// Sums 4 N loads, none of which needs to stay: large, yet light.
#ifdef SIMD
__attribute__((intel_reqd_sub_group_size(SIMD)))
#endif
kernel void streaming_sum(global const float *in, global float *out, int stride) {
  int id = get_global_id(0);
  float sum = 0;
  #pragma unroll
  for (int i = 0; i < 4 * N; i++) sum = sum * 0.9f + in[id + i * stride];
  out[id] = sum;
}
