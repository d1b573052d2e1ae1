// The helpers of translated kernels.
#include "native_rt.h"

__global__ void helpers(char* failed) {
    CHECK(asu(asf(5)) == 5 && ashu(ash(7)) == 7 && ash2u(ash2(9)) == 9 && pack16(1, 2) == 0x20001);
    CHECK(fminn(1, 2) == 1 && fmaxn(1, 2) == 2 && sat(-1) == 0 && sat_ftz(2) == 1 && abs_ftz(-2) == 2 && neg_ftz(canon(2)) == -2);
    CHECK(rcp_a(4) == 0.25f && rsq_a(4) == 0.5f && ex2_a(3) == 8 && lg2_a(8) == 3 && div_a(1, 4) == 0.25f);
    CHECK(f2i_rz(-2.5f) == -2 && f2i_rz(1e30f) == 0x7fffffff && f2u_rz(-1) == 0 && h2i_sat(f2h_rn(2.5f)) == 2);
    CHECK(hfma(2, 3, 4) == 10 && hminn(1, 2) == 1 && hmaxn(1, 2) == 2 && hsat(3) == 1 && h_floor(1.5f) == 1 && h_roundeven(2.5f) == 2);
    h2 pair = {-1, 2};
    CHECK(h2fma(pair, pair, pair).y == 6 && h2sat(pair).y == 1 && h2abs(pair).x == 1 && h2ex2(pair).x == 0.5f);
    CHECK(bfi32(0xff, 0x1000, 4, 4) == 0x10f0 && bfi32(1, 2, 32, 4) == 2 && bfi32(7, 0, 0, 32) == 7);
    bool valid;
    CHECK(laneid() == wave_lane() % 32 && shfl_bfly(laneid(), 1, 31, &valid) == (laneid() ^ 1) && valid);
    CHECK(shfl_idx(wave_lane(), 3, 31, nullptr) == (wave_lane() & 32) + 3);
    bar_sync();
    DONE;
}
