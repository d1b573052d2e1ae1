// Loads N vectors, and keeps two parts of each for a loop.
#ifdef SIMD
__attribute__((intel_reqd_sub_group_size(SIMD)))
#endif
kernel void sparse_parts(global const uint4 *table, global const int *index, global uint *out, int rounds) {
  int id = get_global_id(0);
  uint4 entry[N];
  uint key = id;
  #pragma unroll
  for (int i = 0; i < N; i++) entry[i] = table[index[id * N + i]], key += entry[i].y ^ entry[i].z;
  #pragma unroll 1
  for (int round = 0; round < rounds; round++) {
    #pragma unroll
    for (int i = 0; i < N; i++) key = (key ^ entry[i].x) + (key >> 3) + entry[i].w;
  }
  out[id] = key;
}
