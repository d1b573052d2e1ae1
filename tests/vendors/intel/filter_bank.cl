// A cascade of N second-order filters, each with two coefficients of its own.
#ifdef SIMD
__attribute__((intel_reqd_sub_group_size(SIMD)))
#endif
kernel void filter_bank(global const float2 *coefficients, global float *signal, int length, int stride) {
  int id = get_global_id(0);
  float2 gain[N], delay[N];
  #pragma unroll
  for (int i = 0; i < N; i++) gain[i] = coefficients[id + i * stride], delay[i] = 0;
  #pragma unroll 1
  for (int t = 0; t < length; t++) {
    float x = signal[id + t * stride];
    #pragma unroll
    for (int i = 0; i < N; i++) {
      x -= gain[i].x * delay[i].x + gain[i].y * delay[i].y;
      delay[i] = (float2)(x, delay[i].x);
    }
    signal[id + t * stride] = x;
  }
}
