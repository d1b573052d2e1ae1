// Halves, bfloats, vectors and complex numbers.
#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
#include <hip/hip_bf16.h>
#include <hip/hip_complex.h>

__global__ void halves(char* failed) {
    __half one = __float2half(1), three = __int2half_rn(3), none = __ushort_as_half(0x7e00);
    CHECK(__half_as_ushort(one) == 0x3c00 && __half2float(__hfma(three, three, one)) == 10 && __half2int_rn(2.5f) == 2);
    CHECK(__half2float(__float2half(2049)) == 2048 && __half2float(__hsub(one, three)) == -2 && __hadd_sat(one, one) == one);
    CHECK(__hlt(one, three) && !__hlt(one, none) && __hltu(one, none) && __hne(one, three) && __hneu(none, none));
    CHECK(__hisnan(none) && __hisnan(__hmax_nan(one, none)) && __hmax(one, none) == one && hsqrt(three * three) == three);
    __half2 pair = __floats2half2_rn(1, 3), twos = __float2half2_rn(2);
    CHECK(__low2float(pair) == 1 && __high2half(pair) == three && __lowhigh2highlow(pair).x == three);
    CHECK(__half22float2(__hfma2(pair, twos, pair)).y == 9 && __high2float(__h2div(pair, twos)) == 1.5f);
    CHECK(__low2float(__hgt2(pair, twos)) == 0 && __high2float(__hgt2(pair, twos)) == 1 && !__hbgt2(pair, twos));
    CHECK(__highs2half2(pair, twos).x == three && __low2float(__habs2(__hneg2(pair))) == 1);
    CHECK(__low2float(__hcmadd(pair, pair, twos)) == -6 && __high2float(__hcmadd(pair, pair, twos)) == 8);
    __half_raw raw = three;
    CHECK(raw.x == 0x4200 && __half(raw) == three && __half2(__half2_raw(pair)).y == three);
    __hip_bfloat16 coarse = __float2bfloat16(257);
    __hip_bfloat162 both = __bfloat162bfloat162(coarse);
    CHECK(__bfloat162float(coarse) == 256 && __bfloat1622float2(__hadd2(both, both)).y == 512);
    DONE;
}

__global__ void vectors(char* failed) {
    float4 v = make_float4(1, 2, 3, 4);
    uchar3 small = make_uchar3(255, 0, 1);
    dim3 size(2, 3);
    CHECK((v * 2.f + v).w == 12 && small.x == 255 && size.z == 1 && sizeof(float3) == 12 && alignof(double2) == 16);
    CHECK(__ldg(&v).z == 3 && __builtin_nontemporal_load(&v.y) == 2);
    __builtin_nontemporal_store(7.f, &v.x);
    CHECK(v.x == 7);
    DONE;
}

__global__ void complex_numbers(char* failed) {
    hipFloatComplex a = make_hipFloatComplex(1, 2), b = make_hipFloatComplex(3, 4);
    CHECK(hipCrealf(hipCmulf(a, b)) == -5 && hipCimagf(hipCmulf(a, b)) == 10 && hipCabsf(b) == 5 && hipConjf(a).y == -2);
    CHECK(hipCdivf(hipCmulf(a, b), b).y == 2 && hipCfmaf(a, b, a).x == -4 && hipCsubf(a, b).x == -2);
    DONE;
}
