; target: gfx1100
; v1 is made of two halves; only the low half of v2 is ever read; v3 keeps its high half.
v_add_f16 v1.l, v0.l, v0.h       ; live: v0 v3
v_mul_f16 v1.h, v0.l, v0.h       ; live: v0 v1 v3
v_cvt_f16_f32 v2, v0             ; live: v0 v1 v3
v_fma_mixlo_f16 v3, v0, v0, v0   ; live: v0 v1 v2 v3
v_and_b32 v4, 0xffff, v2
ds_store_b16 v0, v2              ; live: v0 v1 v2 v3 v4
ds_store_2addr_b32 v4, v1, v3
s_endpgm
