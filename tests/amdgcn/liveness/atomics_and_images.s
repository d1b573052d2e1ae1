; target: gfx1030
; An atomic writes only with glc; a compare-and-swap gives back one of its two registers.
global_atomic_add v0, v1, s[0:1]                                              ; live: v0 v1 v4 v5 s0 s1 s2 s3 s4 s5 s6 s7
global_atomic_add v2, v0, v1, s[0:1] glc                                      ; live: v0 v1 v4 v5 s0 s1 s2 s3 s4 s5 s6 s7
buffer_atomic_cmpswap v[4:5], v2, s[0:3], 0 offen glc                         ; live: v0 v2 v4 v5 s0 s1 s2 s3 s4 s5 s6 s7
image_load v[6:7], [v4, v0], s[0:7] dmask:0x5 dim:SQ_RSRC_IMG_2D unorm        ; live: v0 v4 s0 s1 s2 s3 s4 s5 s6 s7
ds_write_b64 v0, v[6:7]                                                       ; live: v0 v6 v7
s_endpgm
