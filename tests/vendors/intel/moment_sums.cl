// The first 2 N moments of two streams of samples.
#ifdef SIMD
__attribute__((intel_reqd_sub_group_size(SIMD)))
#endif
kernel void moment_sums(global const float2 *samples, global float *out, int count, int stride) {
  int id = get_global_id(0);
  float2 moment[2 * N];
  #pragma unroll
  for (int i = 0; i < 2 * N; i++) moment[i] = 0;
  #pragma unroll 1
  for (int j = 0; j < count; j++) {
    float2 sample = samples[id + j * stride], power = sample;
    #pragma unroll
    for (int i = 0; i < 2 * N; i++) moment[i] += power, power *= sample;
  }
  #pragma unroll
  for (int i = 0; i < 2 * N; i++) out[id + i * stride] = moment[i].x / moment[i].y;
}
