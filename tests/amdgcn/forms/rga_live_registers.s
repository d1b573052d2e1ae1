; called listing
  1 |   1 |    x | top: v_add_nc_u32 v3, 1, v3
  2 |   1 |    : | s_cbranch_scc1 top
  3 |   0 |      | s_endpgm
