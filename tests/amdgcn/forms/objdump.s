; called k
k.co:	file format elf64-amdgpu

0000000000001500 <.text>:
	s_nop 0 // 000000001500: BF800000

0000000000001600 <_Z1kPf>:
	v_add_nc_u32_e32 v3, 1, v3 // 000000001600: 4A060681
	s_cbranch_scc1 65534 // 000000001604: BF85FFFE <_Z1kPf>
	s_endpgm // 000000001608: BF810000
	s_code_end // 00000000160C: BF9F0000
