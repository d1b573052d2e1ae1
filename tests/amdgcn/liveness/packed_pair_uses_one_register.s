; target: gfx90a
; op_sel_hi takes v4 for both results, so v5 is not read.
v_pk_mul_f32 v[2:3], v[0:1], v[4:5] op_sel_hi:[1,0]   ; live: v0 v1 v4
ds_write_b64 v0, v[2:3]
s_endpgm
