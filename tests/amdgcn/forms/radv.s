; called listing
After RA:
BB0
	v1: %5:v[9] = v_add_u32 1, %4:v[9]
	s_endpgm
disasm:
BB0:
	v_add_nc_u32_e32 v3, 1, v3 ; 4a060681
	s_cbranch_scc1 BB0 ; bf85fffe
	s_endpgm ; bf810000

*** SHADER STATS ***
VGPRs: 8
