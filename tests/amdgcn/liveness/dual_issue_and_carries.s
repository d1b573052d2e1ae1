; target: gfx1100
; Both halves read before either writes.
v_dual_mov_b32 v0, v1 :: v_dual_fmac_f32 v3, v0, v2   ; live: v0 v1 v2 v3
v_add_co_u32 v4, s2, v0, v3                           ; live: v0 v3
v_add_co_ci_u32_e64 v5, null, 0, 0, s2                ; live: v0 v4 s2
v_mad_u64_u32 v[6:7], s3, v4, v5, 0                   ; live: v0 v4 v5
ds_store_b64 v0, v[6:7]                               ; live: v0 v6 v7
s_endpgm
