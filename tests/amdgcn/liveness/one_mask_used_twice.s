; target: gfx1100
; v1 is written and read under the same condition, in two regions.
v_cmp_gt_u32 s4, 16, v0             ; live: v0
s_and_saveexec_b32 s2, s4           ; live: v0 s4
ds_load_b32 v1, v0                  ; live: v0 s2 s4
s_or_b32 exec_lo, exec_lo, s2       ; live: v0 v1 s2 s4
s_barrier
s_and_saveexec_b32 s2, s4
ds_store_b32 v0, v1                 ; live: v0 v1
s_endpgm
