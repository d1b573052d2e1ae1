// The potential at N bodies in each work-item, from sources in local memory.
#ifdef SIMD
__attribute__((intel_reqd_sub_group_size(SIMD)))
#endif
kernel void body_forces(global const float4 *bodies, global float *out, int count) {
  local float4 tile[64];
  int id = get_global_id(0);
  float4 own[N];
  #pragma unroll
  for (int i = 0; i < N; i++) own[i] = bodies[id * N + i];
  tile[get_local_id(0) & 63] = bodies[id];
  barrier(CLK_LOCAL_MEM_FENCE);
  #pragma unroll 1
  for (int j = 0; j < count; j++) {
    float4 other = tile[j];
    #pragma unroll
    for (int i = 0; i < N; i++) {
      float3 d = other.xyz - own[i].xyz;
      own[i].w += other.w * native_rsqrt(dot(d, d) + 0.01f);
    }
  }
  #pragma unroll
  for (int i = 0; i < N; i++) out[id * N + i] = own[i].w;
}
