; target: gfx1030
; Some lanes are off at the start, and they still need the old v1.
v_mov_b32 v1, 5                  ; live: v0 v1 s2
s_or_b32 exec_lo, exec_lo, s2
ds_write_b32 v0, v1
s_endpgm
