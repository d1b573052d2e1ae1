; target: gfx1100
; Every lane writes v2 in its first iteration. Those that have left keep it while the others go round.
s_mov_b32 s0, 0                          ; live: v0 v1
.LBB0_1:
v_add_nc_u32 v1, -1, v1                  ; live: v0 v1 v2 s0
v_mul_lo_u32 v3, v1, v1                  ; live: v0 v1 v2 s0
v_add_nc_u32 v2, v3, v3                  ; live: v0 v1 v2 v3 s0
v_cmp_eq_u32 vcc_lo, 0, v1
s_or_b32 s0, vcc_lo, s0
s_and_not1_b32 exec_lo, exec_lo, s0
s_cbranch_execnz .LBB0_1
s_or_b32 exec_lo, exec_lo, s0            ; live: v0 v2 s0
ds_store_b32 v0, v2
s_endpgm
