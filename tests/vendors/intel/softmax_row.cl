// A softmax over N vectors, with the maximum shared through local memory.
#ifdef SIMD
__attribute__((intel_reqd_sub_group_size(SIMD)))
#endif
kernel void softmax_row(global const float4 *in, global float4 *out, int stride) {
  local float tops[256];
  int id = get_global_id(0), lane = get_local_id(0);
  float4 x[N], top = -1e30f, sum = 0;
  #pragma unroll
  for (int i = 0; i < N; i++) x[i] = in[id + i * stride], top = fmax(top, x[i]);
  tops[lane] = fmax(fmax(top.x, top.y), fmax(top.z, top.w));
  barrier(CLK_LOCAL_MEM_FENCE);
  float shift = fmax(tops[lane], tops[lane ^ 1]);
  #pragma unroll
  for (int i = 0; i < N; i++) x[i] = native_exp(x[i] - shift), sum += x[i];
  #pragma unroll
  for (int i = 0; i < N; i++) out[id + i * stride] = x[i] / sum;
}
