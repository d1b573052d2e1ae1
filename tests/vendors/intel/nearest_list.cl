// Keeps the 2 N smallest keys, sorted, with their indices.
#ifdef SIMD
__attribute__((intel_reqd_sub_group_size(SIMD)))
#endif
kernel void nearest_list(global const float *keys, global int *out, int count) {
  int id = get_global_id(0), index[2 * N];
  float best[2 * N];
  #pragma unroll
  for (int i = 0; i < 2 * N; i++) best[i] = 1e30f, index[i] = -1;
  #pragma unroll 1
  for (int j = 0; j < count; j++) {
    float key = keys[id + j * count];
    int at = j;
    #pragma unroll
    for (int i = 0; i < 2 * N; i++) {
      int loser = key < best[i] ? index[i] : at;
      index[i] = key < best[i] ? at : index[i];
      at = loser;
      float larger = fmax(key, best[i]);
      best[i] = fmin(key, best[i]);
      key = larger;
    }
  }
  #pragma unroll
  for (int i = 0; i < 2 * N; i++) out[id + i * count] = index[i];
}
