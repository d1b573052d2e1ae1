// Mixes 2 N words of 64 bits with a stream of input.
#ifdef SIMD
__attribute__((intel_reqd_sub_group_size(SIMD)))
#endif
kernel void long_lanes(global const ulong *in, global ulong *out, int blocks) {
  int id = get_global_id(0);
  ulong lane[2 * N];
  #pragma unroll
  for (int i = 0; i < 2 * N; i++) lane[i] = id + i;
  #pragma unroll 1
  for (int block = 0; block < blocks; block++) {
    ulong word = in[id + block * blocks];
    #pragma unroll
    for (int i = 0; i < 2 * N; i++) word = lane[i] ^= word ^ (~lane[(i + 1) % (2 * N)] & lane[(i + 2) % (2 * N)]);
  }
  #pragma unroll
  for (int i = 0; i < 2 * N; i++) out[id * 2 * N + i] = lane[i];
}
