// Sums a series with 2 N coefficients of its own at many points, in doubles.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#ifdef SIMD
__attribute__((intel_reqd_sub_group_size(SIMD)))
#endif
kernel void chebyshev_series(global const double *series, global double *points, int count, int stride) {
  int id = get_global_id(0);
  double coefficient[2 * N];
  #pragma unroll
  for (int i = 0; i < 2 * N; i++) coefficient[i] = series[id + i * stride];
  #pragma unroll 1
  for (int j = 0; j < count; j++) {
    double x = 2 * points[id + j * stride], near = 0, far = 0;
    #pragma unroll
    for (int i = 0; i < 2 * N; i++) {
      double next = x * near - far + coefficient[i];
      far = near, near = next;
    }
    points[id + j * stride] = near - far;
  }
}
