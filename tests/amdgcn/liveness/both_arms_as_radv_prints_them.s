; target: gfx1030
; ACO narrows EXEC with v_cmpx, and inverts it for the second arm.
BB0:
s_mov_b64 s[0:1], exec           ; live: v0
v_cmpx_gt_u32_e32 16, v0         ; live: v0 s0 s1
s_cbranch_execz BB2
BB1:
v_mov_b32_e32 v1, 1              ; live: v0 s0 s1
BB2:
s_andn2_b64 exec, s[0:1], exec   ; live: v0 v1 s0 s1
v_mov_b32_e32 v1, 2
s_mov_b64 exec, s[0:1]
ds_write_b32 v0, v1              ; live: v0 v1
s_endpgm
