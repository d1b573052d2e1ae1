; target: gfx906
; Two constant masks cover the wave for v1, and leave a gap for v2.
s_mov_b32 exec_hi, 0          ; live: v0 v2
v_mov_b32 v1, 1
s_mov_b64 exec, 0xffff
v_mov_b32 v2, 1               ; live: v0 v1 v2
s_mov_b32 exec_lo, 0
s_mov_b32 exec_hi, -1
v_mov_b32 v1, 2
v_mov_b32 v2, 2
s_mov_b64 exec, -1
ds_write2_b32 v0, v1, v2
s_endpgm
