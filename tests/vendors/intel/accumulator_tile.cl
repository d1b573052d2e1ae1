// A product of matrices, with a tile of N x 4 sums in each work-item.
#ifdef SIMD
__attribute__((intel_reqd_sub_group_size(SIMD)))
#endif
kernel void accumulator_tile(global const float *a, global const float *b, global float *c, int n) {
  int row = get_global_id(1) * N, column = get_global_id(0) * 4;
  float4 sum[N];
  #pragma unroll
  for (int i = 0; i < N; i++) sum[i] = 0;
  #pragma unroll 1
  for (int k = 0; k < n; k++) {
    float4 right = vload4(0, b + k * n + column);
    #pragma unroll
    for (int i = 0; i < N; i++) sum[i] += a[k * n + row + i] * right;
  }
  #pragma unroll
  for (int i = 0; i < N; i++) vstore4(sum[i], 0, c + (row + i) * n + column);
}
