; target: gfx906
; The structuriser's form of a uniform if and else: no path skips both.
s_mov_b64 s[2:3], -1              ; live: v0 s0
s_cmp_eq_u32 s0, 0
s_cbranch_scc1 .LBB0_2
v_mov_b32 v1, 1
s_mov_b64 s[2:3], 0
.LBB0_2:
s_andn2_b64 vcc, exec, s[2:3]     ; live: v0 v1 s2 s3
s_cbranch_vccnz .LBB0_4
v_mov_b32 v1, 2                   ; live: v0
.LBB0_4:
ds_write_b32 v0, v1
s_endpgm
