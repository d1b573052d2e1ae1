; target: gfx906
; v1 keeps three bytes, v2 is padded, and on gfx9 a 16-bit add clears the high half of v3.
v_mov_b32_sdwa v1, v0 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE src0_sel:DWORD  ; live: v0 v1
v_mov_b32_sdwa v2, v0 dst_sel:BYTE_1 dst_unused:UNUSED_PAD src0_sel:DWORD       ; live: v0 v1
v_add_f16 v3, v0, v0                                                            ; live: v0 v1 v2
v_mov_b32_sdwa v4, v0 dst_sel:WORD_0 dst_unused:UNUSED_PRESERVE src0_sel:DWORD  ; live: v0 v1 v2 v3
v_mov_b32_sdwa v4, v0 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:DWORD  ; live: v0 v1 v2 v3 v4
ds_write_b128 v0, v[1:4]
s_endpgm
