; target: gfx906
; Only the shift with no bound_ctrl leaves a lane as it was.
v_mov_b32_dpp v1, v0 quad_perm:[1,0,3,2] row_mask:0xf bank_mask:0xf      ; live: v0 v3
v_mov_b32_dpp v2, v0 row_shr:1 row_mask:0xf bank_mask:0xf bound_ctrl:1   ; live: v0 v1 v3
v_mov_b32_dpp v3, v0 row_shr:1 row_mask:0xf bank_mask:0xf                ; live: v0 v1 v2 v3
ds_write_b96 v0, v[1:3]
s_endpgm
