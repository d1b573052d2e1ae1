// N samples of an image, blended by their distance from the mean.
#ifdef SIMD
__attribute__((intel_reqd_sub_group_size(SIMD)))
#endif
kernel void texture_taps(read_only image2d_t image, sampler_t sampler, global float4 *out, float step) {
  float2 at = (float2)(get_global_id(0), get_global_id(1));
  float4 tap[N], mean = 0, sum = 0;
  #pragma unroll
  for (int i = 0; i < N; i++) tap[i] = read_imagef(image, sampler, at + step * i), mean += tap[i];
  #pragma unroll
  for (int i = 0; i < N; i++) sum += tap[i] * native_exp(-fabs(tap[i] * N - mean));
  out[get_global_id(0)] = sum;
}
