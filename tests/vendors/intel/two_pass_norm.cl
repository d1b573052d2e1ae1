// Normalises a row of 4 N values that stay in registers between the passes.
#ifdef SIMD
__attribute__((intel_reqd_sub_group_size(SIMD)))
#endif
kernel void two_pass_norm(global const float *in, global float *out, int stride) {
  int id = get_global_id(0);
  float x[4 * N], squares = 0;
  #pragma unroll
  for (int i = 0; i < 4 * N; i++) x[i] = in[id + i * stride], squares += x[i] * x[i];
  float scale = native_rsqrt(squares);
  #pragma unroll
  for (int i = 0; i < 4 * N; i++) out[id * 4 * N + i] = x[i] * scale;
}
