; target: gfx1030
; v9 holds nothing but the two spills. v1 keeps its other lanes.
v_writelane_b32 v9, s0, 0        ; live: v0 v1 s0 s1
v_writelane_b32 v9, s1, 1        ; live: v0 v1 v9 s1
v_readlane_b32 s4, v9, 1         ; live: v0 v1 v9
v_readlane_b32 s5, v9, 0         ; live: v0 v1 v9 s4
v_writelane_b32 v1, s4, s5       ; live: v0 v1 s4 s5
ds_write_b32 v0, v1              ; live: v0 v1
s_endpgm
