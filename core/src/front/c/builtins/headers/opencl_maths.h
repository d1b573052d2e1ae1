// OpenCL C's functions on numbers and vectors.

//: M_{E,LOG2E,LOG10E,LN2,LN10,PI,PI_2,PI_4,1_PI,2_PI,2_SQRTPI,SQRT2,SQRT1_2}_F
#define $0 ((float)M_$1)
//: HALF_{MAX,MIN,EPSILON,MANT_DIG,DIG,MAX_EXP,MIN_EXP}
#define $0 __HALF_$1__

//: {@unary} {@binary} {fma,min,max,popcount,clz,ctz}
void $0(...) __op("$1");
//: mad
auto $0(auto a, auto b, auto c) { return __op_fma(a, b, c); }
//: powr
void $0(...) __op("pow");
//: {native,half}_{sin,cos,tan,exp,exp2,exp10,log,log2,log10,sqrt,rsqrt}
void $0(...) __op("$2 quick");
//: {native,half}_recip
void $0(...) __op("rcp quick");
//: {native,half}_divide
void $0(...) __op("div quick");
//: {native,half}_powr
void $0(...) __op("pow quick");
//: {tanpi,logb,ilogb,fdim,nextafter,remainder,ldexp,frexp,modf}
auto $0(auto... operands) { return __any_$0(operands...); }
//: {asin,acos,atan}pi
template <class T> T $0(T x) { return $1(x) * T(M_1_PI); }
//: atan2pi
template <class T> T $0(T y, __exactly<T> x) { return atan2(y, x) * T(M_1_PI); }
//: pown
template <class T> T $0(T x, auto n) { return pow(x, __converted<T>(n)); }
//: rootn
template <class T> T $0(T x, __with_elements<T, int> n) {
    T root = pow(fabs(x), T(1) / __converted<T>(n));
    return (n & 1) != 0 ? copysign(root, x) : x < T(0) ? T(NAN) : root;
}
//: sincos
auto $0(auto x, auto* cosine) { *cosine = cos(x); return sin(x); }
//: fract
auto $0(auto x, auto* whole) { *whole = floor(x); return __fraction(x); }
//: remquo
template <class T> T $0(T x, __exactly<T> y, auto* quotient) {
    T rest = remainder(x, y);
    *quotient = __converted<__with_elements<T, int>>(fmod(rint((x - rest) / y), T(128)));
    return rest;
}
//: lgamma_r
template <class T> T $0(T x, auto* sign) {
    *sign = __converted<__with_elements<T, int>>(x < T(0) && sinpi(x) < T(0) ? T(-1) : T(1));
    return lgamma(x);
}
//: {min,max}mag
template <class T> T $0(T x, __exactly<T> y) {
    return fabs(x) == fabs(y) ? $1(x, y) : $1(fabs(x), fabs(y)) == fabs(x) ? x : y;
}
//: nan
template <class T> auto nan(T) {
    if constexpr (sizeof(__element<T>) == 8) return __with_elements<T, double>(NAN);
    else return __with_elements<T, float>(NAN);
}

//: clamp
auto $0(auto x, auto low, auto high) { return min(max(x, low), high); }
//: mix
auto $0(auto x, auto y, auto share) { return fma(y - x, share, x); }
//: step
template <class T> T $0(auto edge, T x) { return x < T(edge) ? T(0) : T(1); }
//: smoothstep
template <class T> T $0(auto low, auto high, T x) {
    T t = __op_saturate((x - T(low)) / T(high - low));
    return t * t * (T(3) - T(2) * t);
}
//: sign
template <class T> T $0(T x) { return x != x ? T(0) : x == T(0) ? x : copysign(T(1), x); }
//: degrees
template <class T> T $0(T x) { return x * T(180 / M_PI); }
//: radians
template <class T> T $0(T x) { return x * T(M_PI / 180); }
//: dot
template <class T> __element<T> $0(T a, __exactly<T> b) {
    if constexpr (__query(length, T) == 1) return a * b;
    else if constexpr (__query(length, T) == 2) return fma(a.y, b.y, a.x * b.x);
    else if constexpr (__query(length, T) == 3) return fma(a.z, b.z, dot(a.xy, b.xy));
    else return fma(a.w, b.w, dot(a.xyz, b.xyz));
}
//: cross
template <class T> T $0(T a, __exactly<T> b) {
    T product = 0;
    product.xyz = a.yzx * b.zxy - a.zxy * b.yzx;
    return product;
}
//: {,fast_}length
auto $0(auto v) { return sqrt(dot(v, v)); }
//: {,fast_}distance
auto $0(auto a, auto b) { return length(a - b); }
//: {,fast_}normalize
template <class T> T $0(T v) { return dot(v, v) == 0 ? v : v * rsqrt(dot(v, v)); }

//: abs
template <class T> auto abs(T x) {
    if constexpr (__query(is_integral, __element<T>)) return __bits<__unsigned_like<T>>(__op_abs(x));
    else return fabs(x);
}
//: abs_diff
auto $0(auto... operands) { return __distance(operands...); }
//: {add,sub}_sat
auto $0(auto... operands) { return __$1_saturated(operands...); }
//: hadd
auto $0(auto... operands) { return __mean_down(operands...); }
//: rhadd
auto $0(auto... operands) { return __mean_up(operands...); }
//: rotate
auto $0(auto... operands) { return __rotated(operands...); }
//: mul_hi
void $0(...) __op("mul_high");
//: mad_hi
auto $0(auto a, auto b, auto c) { return __op_add(mul_hi(a, b), c); }
//: mad_sat
template <class T> T $0(T a, __exactly<T> b, __exactly<T> c) {
    // The sum is worked out in two halves, and fits if the high one only extends the low one.
    typedef __unsigned_like<T> U;
    constexpr bool has_sign = __query(is_signed, __element<T>);
    T low = __op_add(__op_mul(a, b), c), most = __most<T>, carry = __bits<U>(low) < __bits<U>(c) ? T(1) : T(0);
    T high = __op_add(__op_add(mul_hi(a, b), carry), c < T(0) ? T(-1) : T(0));
    return high == (low < T(0) ? T(-1) : T(0)) ? low : has_sign ? (high < T(0) ? T(~most) : most) : most;
}
//: mul24
auto $0(auto a, auto b) { return __product_24(+a, +b); }
//: mad24
auto $0(auto a, auto b, auto c) { return __op_add(mul24(a, b), c); }
//: upsample
template <class T> auto $0(T high, __unsigned_like<T> low) {
    typedef decltype(__query(twice_as_wide, T)) Wide;
    return Wide(__converted<Wide>(high) << 8 * sizeof(__element<T>) | __converted<Wide>(low));
}
//: amd_{bitalign,bytealign}
uint $0(uint high, uint low, uint count) { return __ockl_$1_u32(high, low, count); }
//: amd_bfe
auto $0(auto bits, uint first, uint count) { return __field(bits, first, count); }

//: is{nan,inf,finite,normal,greater,greaterequal,less,lessequal,lessgreater,unordered} signbit
auto $0(auto... operands) { return +__any_$0(operands...); }
//: is{,not}equal isordered
auto isequal(auto x, auto y) { return +(x == y); }
auto isnotequal(auto x, auto y) { return +(x != y); }
auto isordered(auto x, auto y) { return +(x == x && y == y); }
//: any
template <class T> int any(T x) {
    if constexpr (__query(is_vector, T)) return __builtin_reduce_or(x) < 0; else return x < 0;
}
//: all
template <class T> int all(T x) {
    if constexpr (__query(is_vector, T)) return __builtin_reduce_and(x) < 0; else return x < 0;
}
//: select
auto $0(auto no, auto yes, auto test) { return test ? yes : no; }
//: bitselect
template <class T> T $0(T no, __exactly<T> yes, __exactly<T> test) {
    typedef __unsigned_like<T> U;
    return __bits<T>(U(__bits<U>(no) & ~__bits<U>(test) | __bits<U>(yes) & __bits<U>(test)));
}
//: shuffle{,2}
template <class T, class Picks> auto shuffle2(T first, T second, Picks picks) {
    constexpr uint count = __query(length, T);
    __with_elements<Picks, __element<T>> result;
#pragma unroll
    for (int at = 0; at < __query(length, Picks); at++)
        result[at] = picks[at] & count ? second[picks[at] % count] : first[picks[at] % count];
    return result;
}
auto shuffle(auto vector, auto picks) { return shuffle2(vector, vector, picks); }

//: as_{@scalars}{,2,3,4,8,16} as_{half}{,2,3,4,8,16} as_{size_t}
template <class T> $1$2 $0(T) __op("bits");
//: convert_{@integers}{,2,3,4,8,16}{,_rtz} convert_{half,float,double}{,2,3,4,8,16}{,_rte}
$1$2 $0(...) __op("convert");
//: convert_{@integers}{,2,3,4,8,16}_sat{,_rtz}
// Conversions from floats saturate as it is.
template <class T> $1$2 $0(T x) {
    typedef __element<T> E;
    if constexpr (__query(is_integral, E)) {
        if constexpr (__query(is_signed, E) && !__query(is_signed, $1)) x = max(x, E(0));
        else if constexpr (__query(is_signed, E) && sizeof($1) < sizeof(E)) x = max(x, E(~__most<$1>));
        if constexpr (ulong(__most<$1>) < ulong(__most<E>)) x = min(x, E(__most<$1>));
    }
    return __converted<$1$2>(x);
}
//: convert_{@integers}{,2,3,4,8,16}{,_sat}_rt{e,p,n}
template <class T> $1$2 $0(T x) {
    if constexpr (!__query(is_integral, __element<T>)) x = __whole_rt$4(x);
    return convert_$1$2$3(x);
}
//: convert_{half,float,double}{,2,3,4,8,16}_rt{z,p,n}
$1$2 $0(...) __op("pure");

//: vload{2,3,4,8,16}
template <class T> __extended_vector<__exactly<T>, $1> __load_$1(T*) __op("load");
auto $0(size_t index, auto* from) { return __load_$1(from + index * $1); }
//: vstore{2,3,4,8,16}
template <class T> void __store_$1(T*, __extended_vector<__exactly<T>, $1>) __op("store");
void $0(auto value, size_t index, auto* to) { __store_$1(to + index * $1, value); }
//: vload{,a}_half
float $0(size_t index, const half* from) { return from[index]; }
//: vload_half{2,3,4,8,16} vloada_half{2,4,8,16}
float$1 $0(size_t index, auto* from) { return convert_float$1(vload$1(index, from)); }
//: vloada_half3
float3 $0(size_t index, auto* from) { return vload_half3(0, from + 4 * index); }
//: vstore{,a}_half{,_rte,_rtz,_rtp,_rtn}
void $0(auto value, size_t index, half* to) { to[index] = convert_half$2(value); }
//: vstore_half{2,3,4,8,16}{,_rte,_rtz,_rtp,_rtn} vstorea_half{2,4,8,16}{,_rte,_rtz,_rtp,_rtn}
void $0(auto value, size_t index, auto* to) { vstore$1(convert_half$1$2(value), index, to); }
//: vstorea_half3{,_rte,_rtz,_rtp,_rtn}
void $0(auto value, size_t index, auto* to) { vstore_half3$1(value, 0, to + 4 * index); }
