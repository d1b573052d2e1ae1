// Rounds of adding, rotating and xoring over a state of 4 N words.
#ifdef SIMD
__attribute__((intel_reqd_sub_group_size(SIMD)))
#endif
kernel void hash_state(global uint *out, uint seed, int rounds) {
  uint id = get_global_id(0), state[4 * N];
  #pragma unroll
  for (int i = 0; i < 4 * N; i++) state[i] = id * (2 * i + 1) ^ seed;
  #pragma unroll 1
  for (int round = 0; round < rounds; round++) {
    #pragma unroll
    for (int i = 0; i < 4 * N; i++) state[i] = rotate(state[i] + state[(i + 1) % (4 * N)], 7u) ^ state[(i + 3) % (4 * N)];
  }
  uint digest = 0;
  #pragma unroll
  for (int i = 0; i < 4 * N; i++) digest = digest * 31 + state[i];
  out[id] = digest;
}
