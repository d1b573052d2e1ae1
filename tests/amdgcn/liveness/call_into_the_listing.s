; target: gfx1100
; The callee reads v1 and gives v0 back. It leaves v2 alone.
caller:
v_mov_b32 v2, v0                               ; live: v0
v_mov_b32 v1, 1
s_getpc_b64 s[0:1]
s_add_u32 s0, s0, twice@rel32@lo+4
s_addc_u32 s1, s1, twice@rel32@hi+12
s_swappc_b64 s[30:31], s[0:1]                  ; live: v1 v2 s0 s1
ds_store_b32 v2, v0                            ; live: v0 v2
s_endpgm
twice:
v_add_f32 v0, v1, v1                           ; live: v1 s30 s31
s_setpc_b64 s[30:31]                           ; live: v0 s30 s31
