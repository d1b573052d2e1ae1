// Floats of 16 and 8 bits in HIP and CUDA. `__half`, the bfloats and their pairs are types of the
// language here, so they have its operators and conversions.

//: {,__}half {,__}nv_half
typedef __half_class $0;
//: {,__}half2 {,__}nv_half2 __type_half2
using $0 = HIP_vector_type<__half_class, 2>;
//: {,__}{nv,hip}_bfloat16
typedef __bfloat16_class $0;
//: {,__}nv_bfloat162 __hip_bfloat162 __type_bfloat162
using $0 = HIP_vector_type<__bfloat16_class, 2>;
//: __{half}_raw __{nv,hip}_bfloat16_raw
struct $0 {
    unsigned short x;
    $0() = default;
    $0(unsigned short bits) : x(bits) {}
    $0(__kind_$1 value) : x(__bits<unsigned short>(value)) {}
    operator __kind_$1() const { return __bits<__kind_$1>(x); }
};
//: __half2_raw
struct $0 {
    unsigned short x, y;
    $0() = default;
    $0(__half2 pair) : x(__half_as_ushort(pair.x)), y(__half_as_ushort(pair.y)) {}
    operator __half2() const { return {__ushort_as_half(x), __ushort_as_half(y)}; }
};
//: __kind_{half,nv,hip}
typedef __half_class __kind_half; typedef __bfloat16_class __kind_nv, __kind_hip;
//: {CUDART,HIPRT}_{ZERO,ONE,INF,NAN}_FP16
#define $0 __half(CUDART_$2_F)
//: {CUDART,HIPRT}_{ZERO,ONE,INF,NAN}_BF16
#define $0 __nv_bfloat16(CUDART_$2_F)

//: __{float}2{half,bfloat16}{,_rn} __{double}2{half,bfloat16} __{half,bfloat16}2{float}
__type_$2 $0(__type_$1) __op("convert");
//: __float2{half,bfloat16}_r{z,u,d}
__type_$1 $0(float) __op("pure");
//: __{half,bfloat16}_as_{short,ushort} __{short,ushort}_as_{half,bfloat16}
__type_$2 $0(__type_$1) __op("bits");
//: __float2{half,bfloat16}2_rn __half2{half}2 __bfloat162{bfloat16}2
__type_$12 $0(__type_$1) __op("convert");
//: __floats2{half,bfloat16}2_rn __halves2{half,bfloat16}2 make_{half,bfloat16}2
__type_$12 $0(__type_$1, __type_$1) __op("join");
//: __float22{half,bfloat16}2_rn
__type_$12 $0(float2) __op("convert");
//: __{half,bfloat16}22float2
float2 $0(__type_$12) __op("convert");
//: __low2{float,half,bfloat16}
__type_$1 $0(auto pair) { return pair.x; }
//: __high2{float,half,bfloat16}
__type_$1 $0(auto pair) { return pair.y; }
//: __low2{half,bfloat16}2
__type_$12 $0(__type_$12 pair) { return {pair.x, pair.x}; }
//: __high2{half,bfloat16}2
__type_$12 $0(__type_$12 pair) { return {pair.y, pair.y}; }
//: __lows2{half,bfloat16}2
__type_$12 $0(__type_$12 a, __type_$12 b) { return {a.x, b.x}; }
//: __highs2{half,bfloat16}2
__type_$12 $0(__type_$12 a, __type_$12 b) { return {a.y, b.y}; }
//: __lowhigh2highlow
template <class T> T $0(T pair) { return {pair.y, pair.x}; }

//: __h{add,sub,mul,div,min,max}
__half $0(__half, __half) __op("$1"); __nv_bfloat16 $0(__nv_bfloat16, __nv_bfloat16) __op("$1");
//: __h{add,sub,mul,min,max,fma,abs}2 __h2{div} __h{fma,abs}
void $0(...) __op("$1");
//: __h{add,sub,mul}{,2}_rn
void $0(...) __op("$1 exact");
//: __h{add,sub,mul,fma}{,2}_sat
#define $0(...) __op_saturate(__h$1$2(__VA_ARGS__))
//: __hfma{,2}_relu
#define $0(...) __hmax$1_nan(__op_fma(__VA_ARGS__), {})
//: __h{min,max}_nan
template <class T> T $0(T a, __exactly<T> b) { return __builtin_elementwise_$1imum(a, b); }
//: __h{min,max}2_nan
template <class T> T $0(T a, __exactly<T> b) { return {__h$1_nan(a.x, b.x), __h$1_nan(a.y, b.y)}; }
//: __hneg{,2}
auto $0(auto x) { return -x; }
//: __hcmadd
template <class T> T $0(T a, T b, T c) {
    return {__hfma(-a.y, b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))};
}
//: h{,2}{sin,cos,tanh,exp,exp2,exp10,log,log2,log10,sqrt,rsqrt,rcp,floor,ceil,trunc,rint}
void $0(...) __op("$2");
//: __hisnan
bool $0(auto x) { return x != x; }
//: __hisnan2
template <class T> T $0(T pair) { return {__hisnan(pair.x), __hisnan(pair.y)}; }
//: __hisinf
int $0(auto x) { return __any_isinf(x) ? (x < decltype(x)(0) ? -1 : 1) : 0; }
//: __h{eq,ne,lt,le,gt,ge}{,u}
// With a `u`, the comparison holds where either side is not a number. So does AMD's `__hne`.
template <class T> bool __heq(T a, __exactly<T> b) { return a == b; }
template <class T> bool __hlt(T a, __exactly<T> b) { return a < b; }
template <class T> bool __hle(T a, __exactly<T> b) { return a <= b; }
template <class T> bool __hgt(T a, __exactly<T> b) { return a > b; }
template <class T> bool __hge(T a, __exactly<T> b) { return a >= b; }
#ifdef __AMDGCN__
template <class T> bool __hne(T a, __exactly<T> b) { return a != b; }
#else
template <class T> bool __hne(T a, __exactly<T> b) { return !__hequ(a, b); }
#endif
template <class T> bool __hequ(T a, __exactly<T> b) { return !(a < b) & !(a > b); }
template <class T> bool __hltu(T a, __exactly<T> b) { return !(a >= b); }
template <class T> bool __hleu(T a, __exactly<T> b) { return !(a > b); }
template <class T> bool __hgtu(T a, __exactly<T> b) { return !(a <= b); }
template <class T> bool __hgeu(T a, __exactly<T> b) { return !(a < b); }
template <class T> bool __hneu(T a, __exactly<T> b) { return a != b; }
//: __h{eq,ne,lt,le,gt,ge}{,u}2
template <class T> T $0(T a, T b) { return {__h$1$2(a.x, b.x), __h$1$2(a.y, b.y)}; }
//: __h{eq,ne,lt,le,gt,ge}{,u}2_mask
unsigned $0(auto a, auto b) { return (__h$1$2(a.x, b.x) ? 0xffff : 0) | (__h$1$2(a.y, b.y) ? 0xffff0000 : 0); }
//: __hb{eq,ne,lt,le,gt,ge}{,u}2
bool $0(auto a, auto b) { return __h$1$2(a.x, b.x) & __h$1$2(a.y, b.y); }

//: __{nv,hip}_fp8{,x2,x4}_storage_t
typedef unsigned char __$1_fp8_storage_t; typedef unsigned short __$1_fp8x2_storage_t;
typedef unsigned __$1_fp8x4_storage_t;
//: __{nv,hip}_fp8_{e4m3,e5m2} __{hip}_fp8_{e4m3,e5m2}_fnuz
unsigned char __to$0(float) __op("pure"); float __from$0(unsigned char) __op("pure");
struct $0 {
    unsigned char __x;
    $0() = default;
    $0(float value) : __x(__to$0(value)) {}
    operator float() const { return __from$0(__x); }
};
