// What GLSL and HLSL have in common. Operators here are HLSL's: `==` and `*` work on each element.

//: __vector
template <class T, unsigned N> struct __attribute__((shader_vector)) __vector;
//: __matrix
template <class T, unsigned Major, unsigned Minor> struct __attribute__((shader_matrix)) __matrix;
//: __constant
#define __constant __attribute__((address_space(4)))
//: __global
#define __global __attribute__((address_space(1)))
//: uint uint32_t
typedef unsigned $0;
//: int8_t
typedef signed char $0;
//: uint8_t
typedef unsigned char $0;
//: int16_t
typedef short $0;
//: uint16_t
typedef unsigned short $0;
//: int32_t
typedef int $0;
//: int64_t
typedef long $0;
//: uint64_t
typedef unsigned long $0;
//: float16_t
typedef _Float16 $0;
//: float32_t
typedef float $0;
//: float64_t
typedef double $0;
//: discard
#define discard __discard()
//: __discard
void __discard() __op("discard");

//: {sin,cos,tan,asin,acos,sinh,cosh,tanh,exp,exp2,log,log2,sqrt,pow,floor,ceil,trunc,abs,min,max,fma,ldexp}
void $0(...) __op("$0");
//: round
void round(...) __op("rint");
//: {any,all,transpose}
void $0(...) __op("$0");
//: dot
void dot(...) __op("product");
//: __real
// The type itself if it holds floats; else one of floats in its shape.
template <class T> using __real = __typeof__(floor(T(0)));
//: radians
auto radians(auto angle) { return angle * 0.017453292519943295; }
//: degrees
auto degrees(auto angle) { return angle * 57.29577951308232; }
//: clamp
auto clamp(auto x, auto low, auto high) { return min(max(x, low), high); }
//: step
auto step(auto edge, auto x) { return __real<__typeof__(edge + x)>(x >= edge); }
//: smoothstep
auto smoothstep(auto from, auto to, auto x) {
    auto t = __op_saturate((x - from) * __op_rcp(to - from));
    return t * t * (3 - 2 * t);
}
//: __sign
template <class To> To __sign(auto x) { return x > 0 ? To(1) : x < 0 ? To(-1) : To(0); }
//: __fraction
auto __fraction(auto x) { return x - floor(x); }
//: modf
template <class T> T modf(T x, out __exactly<T> whole) { whole = trunc(x); return x - whole; }
//: frexp
auto frexp(auto x, out auto exponent) { exponent = __op_frexp_exp(x); return __op_frexp_mant(x); }
//: isnan
auto isnan(auto x) { return x != x; }
//: isinf
auto isinf(auto x) { return abs(x) > 3.402823466e38; }
//: length
auto length(auto v) { return sqrt(dot(v, v)); }
//: distance
auto distance(auto a, auto b) { return length(a - b); }
//: normalize
auto normalize(auto v) { return v * __op_rsqrt(dot(v, v)); }
//: cross
auto cross(auto a, auto b) { return a.yzx * b.zxy - a.zxy * b.yzx; }
//: reflect
auto reflect(auto ray, auto normal) { return ray - 2 * dot(normal, ray) * normal; }
//: refract
auto refract(auto ray, auto normal, auto ratio) {
    auto along = dot(normal, ray);
    auto square = 1 - ratio * ratio * (1 - along * along);
    auto bent = ratio * ray - (ratio * along + sqrt(square)) * normal;
    return square < 0 ? 0 : bent;
}
//: faceforward
auto faceforward(auto normal, auto ray, auto reference) { return dot(reference, ray) < 0 ? normal : -normal; }
//: determinant
template <class T> T determinant(__matrix<T, 2, 2> m) { return m[0].x * m[1].y - m[1].x * m[0].y; }
template <class T> T determinant(__matrix<T, 3, 3> m) { return dot(m[0], cross(m[1], m[2])); }
template <class T> T determinant(__matrix<T, 4, 4> m) {
    return dot(cross(m[0].xyz, m[1].xyz), m[2].xyz * m[3].w - m[3].xyz * m[2].w)
        + dot(cross(m[2].xyz, m[3].xyz), m[0].xyz * m[1].w - m[1].xyz * m[0].w);
}

//: __lowest_bit
template <class T> auto __lowest_bit(T x) { return x == 0 ? -1 : __with_elements<T, int>(__op_ctz(x)); }
//: __highest_bit
template <class T> auto __highest_bit(T x) {
    return int(8 * sizeof(__element<T>) - 1) - __with_elements<T, int>(__op_clz(x < 0 ? ~x : x));
}
//: __same_bits
template <class To, class From> auto __same_bits(From x) { return __bits<__with_elements<From, To>>(x); }

//: {ddx,ddy}{,_fine,_coarse} {dFdx,dFdy}{,Fine,Coarse}
template <class T> T $0(T) __op("across_lanes");
//: fwidth{,Fine,Coarse}
auto $0(auto x) { return abs(ddx(x)) + abs(ddy(x)); }
//: __lane
uint __lane() __op("lane_id");
//: __ballot
uint64_t __wave_mask(bool) __op("ballot");
__vector<uint, 4> __ballot(bool holds) {
    uint64_t mask = __wave_mask(holds);
    return __vector<uint, 4>(mask, mask >> 32, 0, 0);
}
//: __count_below
// The bits of a ballot that are set for lower lanes.
uint __count_below(uint, uint) __op("per_lane");
//: __atomic_{Add,Min,Max,And,Or,Xor,Exchange}
template <class T> __exactly<T> $0(T*, __exactly<T>) __op("atomic_$1");
//: __atomic_swap_if
template <class T> __exactly<T> $0(T*, __exactly<T>, __exactly<T>) __op("atomic_compare_swap");

//: __operand
// What a fetch makes of an argument after its coordinates. The offsets of all axes share a register.
auto __operand(auto given) { return given; }
int __operand(__vector<int, 2> offset) { return offset.x & 63 | offset.y << 8; }
int __operand(__vector<int, 3> offset) { return offset.x & 63 | (offset.y & 63) << 8 | offset.z << 16; }
//: __image_{sample,sample_in_quad,gather,fetch,load,query}
template <class T> T $0(const __constant char*, ...) __op("image_$1");
//: __axes_{1D,2D,3D,Cube,2DRect,Buffer,2DMS} __layers_{,Array}
enum { __axes_1D = 1, __axes_2D, __axes_3D, __axes_Cube = 3, __axes_2DRect = 2, __axes_Buffer = 1, __axes_2DMS = 2 };
enum { __layers_, __layers_Array };
