// The maths library, under C's names, Clang's and those of AMD's device library.
//
// A function that is an operation of the IR is in `@unary` or `@binary`. Each of the others is
// written once, as `__any_NAME`, for floats of any width and for vectors of them.

//: __real_{,f,f16,f32,f64}
typedef double __real_, __real_f64; typedef float __real_f, __real_f32; typedef _Float16 __real_f16;

//: __builtin_{@unary}{,f,f16} __ocml_{@unary}_{f16,f32,f64} __builtin_{canonicalize,roundeven}{,f,f16}
__real_$2 $0(__real_$2) __op("$1");
//: __builtin_{@binary}{,f,f16} __ocml_{@binary}_{f16,f32,f64}
__real_$2 $0(__real_$2, __real_$2) __op("$1");
//: __builtin_{fma}{,f,f16} __ocml_{fma,mad,fmuladd}_{f16,f32,f64}
__real_$2 $0(__real_$2, __real_$2, __real_$2) __op("fma");
//: __ocml_native_{sin,cos,exp,exp2,exp10,log,log2,log10,sqrt,rsqrt}_{f16,f32,f64}
__real_$2 $0(__real_$2) __op("$1 quick");
//: __ocml_native_recip_{f16,f32,f64}
__real_$1 $0(__real_$1) __op("rcp quick");
//: __builtin_{@derived_unary}{,f} __ocml_{@derived_unary}_{f32,f64}
auto $0(__real_$2 x) { return __any_$1(x); }
//: __builtin_{@derived_binary}{,f} __ocml_{@derived_binary}_{f32,f64}
__real_$2 $0(__real_$2 x, __real_$2 y) { return __any_$1(x, y); }
//: __builtin_{ldexp,scalbn}{,f,f16} __ocml_{ldexp,scalbn}_{f16,f32,f64}
__real_$2 $0(__real_$2, int) __op("ldexp");
//: __builtin_{frexp,modf}{,f} __ocml_{frexp,modf}_{f32,f64}
__real_$2 $0(__real_$2 x, auto* part) { return __any_$1(x, part); }
//: __builtin_powi{,f} __ocml_pown_{f32,f64}
__real_$1 $0(__real_$1, __real_$1) __op("pow");
//: __ocml_sincos_{f32,f64}
__real_$1 $0(__real_$1 x, auto* cosine) { *cosine = __op_cos(x); return __op_sin(x); }
//: __builtin_{isnan,isinf,isfinite,isnormal,signbit} __ocml_{isnan,isinf,isfinite,signbit}_{f16,f32,f64}
int $0(auto x) { return __any_$1(x); }
//: __builtin_{inf,huge_val}{,f,f16}
#define $0() __real_$2(__builtin_bit_cast(float, 0x7f800000))
//: __builtin_nan{,s}{,f,f16}
#define $0(...) __real_$2(__builtin_bit_cast(float, 0x7fc00000))

//: __any_isnan
auto $0(auto x) { return x != x; }
//: __any_isinf
template <class T> auto $0(T x) { return __op_abs(x) == T(INFINITY); }
//: __any_isfinite
template <class T> auto $0(T x) { return __op_abs(x) < T(INFINITY); }
//: __any_isnormal
template <class T> auto $0(T x) {
    typedef __element<T> E;
    return __any_isfinite(x) && __op_abs(x) >= E(sizeof(E) == 8 ? DBL_MIN : sizeof(E) == 4 ? FLT_MIN : 0x1p-14);
}
//: __any_signbit
template <class T> auto $0(T x) { return __bits<__signed_like<T>>(x) < __signed_like<T>(0); }
//: __any_isgreater
auto $0(auto x, auto y) { return x > y; }
//: __any_isgreaterequal
auto $0(auto x, auto y) { return x >= y; }
//: __any_isless
auto $0(auto x, auto y) { return x < y; }
//: __any_islessequal
auto $0(auto x, auto y) { return x <= y; }
//: __any_islessgreater
auto $0(auto x, auto y) { return x < y || x > y; }
//: __any_isunordered
auto $0(auto x, auto y) { return x != x || y != y; }

//: __any_tanpi
auto $0(auto x) { return __op_sinpi(x) / __op_cospi(x); }
//: __any_rcbrt
auto $0(auto x) { return __op_rcp(__op_cbrt(x)); }
//: __any_rhypot
auto $0(auto x, auto y) { return __op_rcp(__op_hypot(x, y)); }
//: __any_normcdf
template <class T> T $0(T x) { return T(0.5) * __op_erfc(x * T(-M_SQRT1_2)); }
//: __any_fdim
template <class T> T $0(T x, __exactly<T> y) { return x <= y ? T(0) : x - y; }
//: __any_{lrint,llrint,lround,llround}
long __any_lrint(auto x) { return __op_rint(x); }
long __any_lround(auto x) { return __op_round(x); }
long long __any_llrint(auto x) { return __op_rint(x); }
long long __any_llround(auto x) { return __op_round(x); }
//: __any_modf
template <class T> T $0(T x, auto* whole) {
    *whole = __op_trunc(x);
    return __op_copysign(__any_isinf(x) ? T(0) : x - __op_trunc(x), x);
}
//: __any_ldexp
void $0(...) __op("ldexp");
//: __any_frexp
auto $0(auto x, auto* exponent) { *exponent = __op_frexp_exp(x); return __op_frexp_mant(x); }
//: __any_ilogb
template <class T> auto $0(T x) {
    typedef __with_elements<T, int> I;
    return x == T(0) ? I(INT_MIN + 1) : __any_isfinite(x) ? __op_frexp_exp(x) - 1 : I(INT_MAX);
}
//: __any_logb
template <class T> T $0(T x) {
    return x == T(0) ? T(-INFINITY) : __any_isfinite(x) ? __converted<T>(__any_ilogb(x)) : __op_abs(x);
}
//: __any_nextafter
template <class T> T $0(T x, __exactly<T> towards) {
    typedef __signed_like<T> I;
    T next = __bits<T>(I(__bits<I>(x) + ((x < towards) == (x > T(0)) ? I(1) : I(-1))));
    next = x == T(0) ? __op_copysign(__bits<T>(I(1)), towards) : next;
    return __any_isunordered(x, towards) ? x + towards : x == towards ? towards : next;
}
//: __any_remainder
template <class T> T $0(T x, __exactly<T> y) {
    T size = __op_abs(y), twice = __op_fmod(__op_abs(x), size + size), rest = twice < size ? twice : twice - size;
    T other = size - rest;
    rest = other < rest || other == rest && twice >= size ? -other : rest;
    return __any_signbit(x) ? -rest : rest;
}
//: __any_{erfinv,erfcinv,erfcx,normcdfinv,j0,j1,y0,y1,cyl_bessel_i0,cyl_bessel_i1}
template <class T> T $0(T) __op("pure");

//: __whole_r{n,te}
void $0(...) __op("rint");
//: __whole_r{u,tp}
void $0(...) __op("ceil");
//: __whole_r{d,tn}
void $0(...) __op("floor");
//: __product_24
auto $0(auto a, auto b) { return __op_mul(a << 8 >> 8, b << 8 >> 8); }
//: __distance
template <class T> auto $0(T a, __exactly<T> b) {
    return __bits<__unsigned_like<T>>(__op_sub(__op_max(a, b), __op_min(a, b)));
}
//: __mean_down
template <class T> T $0(T a, __exactly<T> b) { return (a & b) + ((a ^ b) >> 1); }
//: __mean_up
template <class T> T $0(T a, __exactly<T> b) { return (a | b) - ((a ^ b) >> 1); }
//: __field
// `count` bits from bit `first` up, with their sign if `T` has one. Both are taken modulo the width.
template <class T> T $0(T bits, unsigned first, unsigned count) {
    constexpr unsigned width = 8 * sizeof(T);
    first %= width, count %= width;
    if (count == 0) return 0;
    return first + count < width ? bits << (width - first - count) >> (width - count) : bits >> first;
}
