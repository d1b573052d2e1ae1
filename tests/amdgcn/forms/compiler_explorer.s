; called k<8>
void k<8>(float*):   ; @void k<8>(float*)
.LBB0_1:
  v_add_nc_u32_e32 v3, 1, v3
  s_cbranch_scc1 .LBB0_1
  s_endpgm
