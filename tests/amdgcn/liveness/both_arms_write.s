; target: gfx1030
; The two arms together write every lane of v1. v2 is needed by the lanes that sleep through the first.
v_cmp_gt_u32 vcc_lo, 16, v0      ; live: v0 v2
s_and_saveexec_b32 s2, vcc_lo
s_xor_b32 s2, exec_lo, s2        ; live: v0 v2 s2
s_cbranch_execz .LBB0_2
v_mov_b32 v1, 1                  ; live: v0 v2 s2
.LBB0_2:
s_andn2_saveexec_b32 s2, s2      ; live: v0 v1 v2 s2
s_cbranch_execz .LBB0_4
v_mov_b32 v1, v2                 ; live: v0 v1 v2 s2
.LBB0_4:
s_or_b32 exec_lo, exec_lo, s2    ; live: v0 v1 s2
ds_write_b32 v0, v1
s_endpgm
