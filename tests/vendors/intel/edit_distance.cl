// An edit distance, with a pattern and a row of 2 N cells each.
#ifdef SIMD
__attribute__((intel_reqd_sub_group_size(SIMD)))
#endif
kernel void edit_distance(global const int *patterns, global const int *text, global int *out, int length) {
  int id = get_global_id(0), pattern[2 * N], row[2 * N];
  #pragma unroll
  for (int i = 0; i < 2 * N; i++) pattern[i] = patterns[id * 2 * N + i], row[i] = i + 1;
  #pragma unroll 1
  for (int j = 0; j < length; j++) {
    int letter = text[j], diagonal = j, left = j + 1;
    #pragma unroll
    for (int i = 0; i < 2 * N; i++) {
      left = min(min(left, row[i]) + 1, diagonal + (pattern[i] != letter));
      diagonal = row[i];
      row[i] = left;
    }
  }
  out[id] = row[2 * N - 1];
}
