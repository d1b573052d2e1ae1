; called main
shader main
  asic(GFX10)
  type(CS)
  wave_size(32)
label_0000:
  v_add_nc_u32  v3, 1, v3   // 000000000000: 4A060681
  S_CBRANCH_SCC1  label_0000
  s_endpgm
end
