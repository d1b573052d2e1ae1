// The types and helpers of kernels that were translated from PTX. Its fetches and stores prevail
// over the definitions in its own header, so that each is one operation either way.

//: AS{1,3,4,5}
#pragma clang fp contract(off)
#define $0 __attribute__((address_space($1)))
#define RT __attribute__((device, always_inline))
//: h1
typedef _Float16 h1;
//: h2
using h2 = __extended_vector<h1, 2>;
//: f{2,4}
using $0 = __extended_vector<float, $1>;
//: u{2}v u{4}
using $0 = __extended_vector<unsigned, $1>;
//: i{4,8}v
using $0 = __extended_vector<int, $1>;

//: tex_fetch
__attribute__((prevails)) f4 tex_fetch(uint64_t, int, int) __op("image_fetch");
//: tex_level
__attribute__((prevails)) f4 tex_level(uint64_t, float, float, float) __op("image_sample");
//: tex_gather_r
__attribute__((prevails)) f4 tex_gather_r(uint64_t, float, float) __op("image_gather");
//: d4r_sust_p_v4b32
__attribute__((prevails)) void $0(uint64_t, int, int, unsigned, unsigned, unsigned, unsigned) __op("image_store 2");
//: d4r_sust_b32
__attribute__((prevails)) void $0(uint64_t, int, int, unsigned) __op("image_store 2");
//: d4r_sust_v2b16
__attribute__((prevails)) void $0(uint64_t, int, int, uint16_t, uint16_t) __op("image_store 2");

//: as{f,u,h,hu,h2,h2u}
float asf(unsigned) __op("bits"); unsigned asu(float) __op("bits");
h1 ash(uint16_t) __op("bits"); uint16_t ashu(h1) __op("bits");
h2 ash2(unsigned) __op("bits"); unsigned ash2u(h2) __op("bits");
//: pack16
unsigned pack16(uint16_t low, uint16_t high) { return unsigned(high) << 16 | low; }

//: canon
float canon(float) __op("canonicalize");
//: f{min,max}n
float $0(float, float) __op("$1");
//: sat
float sat(float) __op("saturate");
//: sat_ftz
float sat_ftz(float x) { return sat(canon(x)); }
//: abs_ftz
float abs_ftz(float x) { return __builtin_elementwise_abs(canon(x)); }
//: neg_ftz
float neg_ftz(float x) { return canon(-x); }
//: {rcp,rsq,ex2,lg2}_a
float rcp_a(float) __op("rcp quick"); float rsq_a(float) __op("rsqrt quick");
float ex2_a(float) __op("exp2 quick"); float lg2_a(float) __op("log2 quick");
//: div_a
float div_a(float dividend, float divisor) { return rcp_a(divisor) * dividend; }
//: f2i_rz
int f2i_rz(float) __op("convert");
//: f2u_rz
unsigned f2u_rz(float) __op("convert");

//: f2h_rn
h1 f2h_rn(float x) { asm volatile("" : "+v"(x)); return h1(x); }
//: hfma
h1 hfma(h1, h1, h1) __op("fma");
//: h{min,max}n
h1 $0(h1, h1) __op("$1");
//: hsat
h1 hsat(h1) __op("saturate");
//: h_floor
h1 h_floor(h1) __op("floor");
//: h_roundeven
h1 h_roundeven(h1) __op("rint");
//: h2i_sat
int h2i_sat(h1) __op("convert");
//: h2fma
h2 h2fma(h2, h2, h2) __op("fma");
//: h2sat
h2 h2sat(h2) __op("saturate");
//: h2abs
h2 h2abs(h2) __op("abs");
//: h2ex2
h2 h2ex2(h2 x) { return h2{h1(ex2_a(x.x)), h1(ex2_a(x.y))}; }

//: bfi32
unsigned bfi32(unsigned field, unsigned base, unsigned position, unsigned length) {
    position = __builtin_elementwise_min(position & 255, 32u);
    unsigned mask = ((1ul << __builtin_elementwise_min(length & 255, 32u)) - 1) << position;
    return base & ~mask | unsigned(uint64_t(field) << position) & mask;
}

//: wave_lane
unsigned wave_lane() __op("lane_id");
//: laneid
unsigned laneid() { return wave_lane() & 31; }
//: shfl_{bfly,idx}
// As PTX's shfl: `control` has the clamp in bits 0-4 and the segment mask in bits 8-12.
unsigned __ptx_shuffle(unsigned value, unsigned source, unsigned control, bool* valid) {
    unsigned mask = control >> 8 & 31, last = laneid() & mask | control & 31 & ~mask;
    if (valid) *valid = source <= last;
    return __shuffle(value, source <= last ? wave_lane() & 32 | source : wave_lane());
}
unsigned shfl_bfly(unsigned value, int flip, unsigned control, bool* valid) {
    return __ptx_shuffle(value, (laneid() ^ flip) & 31, control, valid);
}
unsigned shfl_idx(unsigned value, unsigned lane, unsigned control, bool* valid) {
    unsigned mask = control >> 8 & 31;
    return __ptx_shuffle(value, laneid() & mask | lane & 31 & ~mask, control, valid);
}
//: bar_sync
void bar_sync() __op("barrier");
