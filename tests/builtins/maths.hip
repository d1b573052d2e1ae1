// The maths library and the arithmetic intrinsics.
#include <hip/hip_runtime.h>
#include <cfloat>
#include <cmath>

__device__ bool near(double a, double b) { return fabs(a - b) < 1e-6; }

__global__ void library(char* failed) {
    CHECK(sqrtf(9) == 3 && rsqrtf(4) == 0.5f && cbrtf(27) == 3 && powf(2, 10) == 1024 && hypotf(3, 4) == 5);
    CHECK(sizeof(sqrt(2)) == 8 && sizeof(sqrt(2.f)) == 4 && sizeof(pow(2.f, 2)) == 4 && sizeof(fmax(1.f, 2.0)) == 8);
    CHECK(floorf(-1.5f) == -2 && ceil(-1.5) == -1 && truncf(-1.5f) == -1 && roundf(2.5f) == 3 && rintf(2.5f) == 2);
    CHECK(lrintf(3.5f) == 4 && lround(-2.5) == -3 && llrint(1e10) == 10000000000);
    CHECK(fminf(NAN, 1) == 1 && fmax(2.0, 3.0) == 3 && copysignf(2, -0.f) == -2 && fmodf(7, 4) == 3 && fdimf(1, 2) == 0);
    CHECK(remainderf(7, 4) == -1 && remainderf(5, 2) == 1 && remainderf(7, 2) == -1 && remainder(-5.0, 4.0) == -1);
    CHECK(nextafterf(1, 2) == 1 + FLT_EPSILON && nextafterf(-1, -2) == -1 - FLT_EPSILON && nextafterf(0, -1) < 0);
    CHECK(ldexpf(3, 4) == 48 && scalbn(1.0, -1) == 0.5 && ilogbf(48) == 5 && logbf(0.25f) == -2);
    int exponent;
    float whole, sine, cosine;
    CHECK(frexpf(48, &exponent) == 0.75f && exponent == 6);
    CHECK(modff(-2.25f, &whole) == -0.25f && whole == -2);
    sincosf(0.5f, &sine, &cosine);
    CHECK(sine == sinf(0.5f) && cosine == cosf(0.5f));
    CHECK(near(normcdf(0.0), 0.5) && near(norm3df(1, 2, 2), 3) && near(rnorm4d(1, 1, 1, 1), 0.5) && near(rcbrtf(8), 0.5));
    CHECK(isnan(NAN) && !isnan(1.f) && isinf(-INFINITY) && isfinite(DBL_MAX) && !isfinite(NAN) && signbit(-0.f));
    CHECK(near(M_PI, 4 * atan(1.0)) && near(M_2_SQRTPI, 2 / sqrt(M_PI)) && near(M_LOG10E, log10(M_E)));
    CHECK(abs(-3) == 3 && abs(-1.5f) == 1.5f && std::abs(-2.5) == 2.5 && llabs(-1ll << 40) == 1ll << 40);
#ifdef __HIP_PLATFORM_AMD__
    CHECK(min(-1, 1u) == -1 && sizeof(min(-1, 1u)) == 8);
#else
    CHECK(min(-1, 1u) == 1);
#endif
    CHECK(min(-1, 1) == -1 && max(1.f, 2.0) == 2 && std::max<long>(1, 2) == 2);
    CHECK(near(__expf(1), M_E) && near(__logf(M_E), 1) && __saturatef(1.5f) == 1 && __fdividef(1, 4) == 0.25f);
    CHECK(__fadd_rn(1, 2) == 3 && __dmul_rn(2, 3) == 6 && __frcp_rn(4) == 0.25f && __fmaf_rn(2, 3, 4) == 10);
    CHECK(INT_MIN == -2147483648l && UINT_MAX == ~0u && SIZE_MAX == ~0ul && INT16_MIN == -32768 && FLT_MAX > 3.4e38f);
    DONE;
}

__global__ void conversions(char* failed) {
    CHECK(__float2int_rn(2.5f) == 2 && __float2int_ru(2.1f) == 3 && __float2int_rd(-2.1f) == -3 && __float2int_rz(-2.9f) == -2);
    CHECK(__double2ll_rn(1e10) == 10000000000 && __float2uint_rd(2.9f) == 2 && __int2float_rn(16777217) == 16777216);
    CHECK(__float_as_int(1) == 0x3f800000 && __uint_as_float(0xc0000000) == -2 && __double_as_longlong(2) == 1ll << 62);
    CHECK(__double2hiint(1) == 0x3ff00000 && __double2loint(1 + DBL_EPSILON) == 1);
    CHECK(__hiloint2double(0x3ff00000, -1) > 1 && __hiloint2double(0x3ff00000, -1) < 1.001);
    DONE;
}

__global__ void integers(char* failed) {
    CHECK(__popc(0xf0f0) == 8 && __popcll(~0ull) == 64 && __clz(1) == 31 && __clz(0) == 32 && __clzll(1) == 63);
    CHECK(__ffs(0) == 0 && __ffs(8) == 4 && __ffsll(1ull << 40) == 41 && __brev(1) == 0x80000000 && __brevll(2) == 1ull << 62);
    CHECK(__mulhi(-2, 1 << 30) == -1 && __umulhi(~0u, 4) == 3 && __umul64hi(1ull << 63, 4) == 2 && __mul64hi(-1, 1) == -1);
    CHECK(__mul24(0x1ffffff, 2) == -2 && __umul24(0x1ffffff, 2) == 0x1fffffe);
    CHECK(__sad(-2, 3, 1) == 6 && __usad(2, 7, 1) == 6 && __hadd(INT_MAX, INT_MAX) == INT_MAX && __rhadd(1, 2) == 2);
    CHECK(__byte_perm(0x33221100, 0x77665544, 0x7150) == 0x77115500);
    CHECK(__funnelshift_l(0xaabbccdd, 0x11223344, 8) == 0x223344aa && __funnelshift_l(1, 2, 32) == 2);
    CHECK(__funnelshift_r(0xaabbccdd, 0x11223344, 8) == 0x44aabbcc && __funnelshift_r(1, 2, 32) == 1);
    CHECK(__funnelshift_lc(1, 2, 32) == 1 && __funnelshift_rc(1, 2, 40) == 2);
    CHECK(__bitextract_u32(0xabcd, 4, 8) == 0xbc && __bitinsert_u32(0xffff, 0x10, 4, 4) == 0xff0f);
    CHECK(__builtin_amdgcn_sbfe(0xf0, 4, 4) == -1 && __builtin_amdgcn_ubfe(~0u, 28, 8) == 15 && __builtin_amdgcn_ubfe(9, 0, 0) == 0);
    CHECK(__builtin_amdgcn_perm(0x80000000, 0x11, 0x0d0c0b00) == 0xff00ff11);
    CHECK(__builtin_amdgcn_alignbyte(0x11223344, 0xaabbccdd, 1) == 0x44aabbcc && __builtin_amdgcn_fmed3f(3.f, 1, 2) == 2);
    CHECK(__builtin_bswap32(0x11223344) == 0x44332211 && __builtin_bswap64(1) == 1ul << 56 && __builtin_parity(7) == 1);
    CHECK(__builtin_rotateleft32(0x80000001, 1) == 3 && __builtin_rotateright8(1, 1) == 128 && __builtin_ctzll(1ull << 33) == 33);
    int result;
    CHECK(__builtin_add_overflow(INT_MAX, 1, &result) && !__builtin_sub_overflow(1, 2, &result) && result == -1);
    CHECK(__builtin_mul_overflow(1 << 16, 1 << 15, &result) && !__builtin_mul_overflow(-4, 5, &result));
    DONE;
}

typedef int ints __attribute__((ext_vector_type(4)));
typedef float floats __attribute__((ext_vector_type(4)));
__device__ float llvm_floor(float) __asm("llvm.floor.f32");
extern "C" __device__ float __ocml_fma_f32(float, float, float);

__global__ void clang_extensions(char* failed) {
    ints v = {1, -2, 3, INT_MAX};
    CHECK(__builtin_reduce_min(v) == -2 && __builtin_elementwise_abs(v).y == 2 && __builtin_vectorelements(ints) == 4);
    CHECK(__builtin_elementwise_add_sat(v, v).w == INT_MAX && __builtin_elementwise_sub_sat(1u, 2u) == 0);
    CHECK(__builtin_convertvector(v, floats).z == 3 && __builtin_shufflevector(v, v, 2, 5).y == -2);
    CHECK(llvm_floor(1.5f) == 1 && __ocml_fma_f32(2, 3, 4) == 10 && __builtin_expect(v.x, 0) == 1);
    struct Mixed { char tag; double number; } copy, original = {1, 2};
    CHECK(memcpy(&copy, &original, sizeof copy) == &copy && copy.number == 2 && offsetof(Mixed, number) == 8);
    memset(&copy, 0, sizeof copy);
    CHECK(copy.tag == 0);
    assert(copy.tag == 0);
    printf("%d\n", v.x);
    DONE;
}
