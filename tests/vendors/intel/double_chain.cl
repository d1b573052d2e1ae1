// A ring of N masses and springs, in doubles.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#ifdef SIMD
__attribute__((intel_reqd_sub_group_size(SIMD)))
#endif
kernel void double_chain(global const double *in, global double *out, double dt, int steps) {
  int id = get_global_id(0);
  double x[N], v[N];
  #pragma unroll
  for (int i = 0; i < N; i++) x[i] = in[id * N + i], v[i] = 0;
  #pragma unroll 1
  for (int step = 0; step < steps; step++) {
    #pragma unroll
    for (int i = 0; i < N; i++) v[i] += dt * (x[(i + 1) % N] - 2 * x[i] + x[(i + N - 1) % N]);
    #pragma unroll
    for (int i = 0; i < N; i++) x[i] += dt * v[i];
  }
  #pragma unroll
  for (int i = 0; i < N; i++) out[id * N + i] = x[i];
}
