// A layer with 3 N sums, whose weights are the same for every work-item.
#ifdef SIMD
__attribute__((intel_reqd_sub_group_size(SIMD)))
#endif
kernel void shared_weights(global const float *restrict in, global const float *restrict weights, global float *restrict out, int inputs, int stride) {
  int id = get_global_id(0);
  float sum[3 * N];
  #pragma unroll
  for (int i = 0; i < 3 * N; i++) sum[i] = weights[i];
  #pragma unroll 1
  for (int j = 1; j <= inputs; j++) {
    float x = in[id + j * stride];
    #pragma unroll
    for (int i = 0; i < 3 * N; i++) sum[i] += x * weights[j * 3 * N + i];
  }
  #pragma unroll
  for (int i = 0; i < 3 * N; i++) out[id + i * stride] = fmax(sum[i], 0.0f);
}
