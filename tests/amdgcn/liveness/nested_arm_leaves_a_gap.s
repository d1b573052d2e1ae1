; target: gfx906
; Only some lanes of the first arm write v1, so the old value is still needed.
v_mov_b32 v1, 0                     ; live: v0
v_cmp_gt_u32 vcc, 16, v0            ; live: v0 v1
s_and_saveexec_b64 s[0:1], vcc
s_xor_b64 s[0:1], exec, s[0:1]
v_cmp_gt_u32 vcc, 8, v0
s_and_saveexec_b64 s[2:3], vcc
v_mov_b32 v1, 1                     ; live: v0 v1 s0 s1 s2 s3
s_or_b64 exec, exec, s[2:3]
s_or_saveexec_b64 s[0:1], s[0:1]
s_xor_b64 exec, exec, s[0:1]
v_mov_b32 v1, 2
s_or_b64 exec, exec, s[0:1]
ds_write_b32 v0, v1
s_endpgm
