; called k
	.amdgcn_target "amdgcn-amd-amdhsa--gfx1030"
	.type k,@function
k: ; @k
.LBB0_1: ; =>This Inner Loop
	v_add_nc_u32_e32 v3, 1, v3
	s_cbranch_scc1 .LBB0_1
	s_endpgm
