// A stencil that marches along a column, with a window of 4 N values.
#ifdef SIMD
__attribute__((intel_reqd_sub_group_size(SIMD)))
#endif
kernel void marching_stencil(global const float *in, global float *out, constant float *weight, int stride, int depth) {
  int at = get_global_id(0);
  float window[4 * N];
  #pragma unroll
  for (int i = 0; i < 4 * N; i++) window[i] = 0;
  #pragma unroll 1
  for (int z = 0; z < depth; z++, at += stride) {
    #pragma unroll
    for (int i = 0; i + 1 < 4 * N; i++) window[i] = window[i + 1];
    window[4 * N - 1] = in[at];
    float sum = 0;
    #pragma unroll
    for (int i = 0; i < 4 * N; i++) sum += window[i] * weight[i & 3];
    out[at] = sum;
  }
}
