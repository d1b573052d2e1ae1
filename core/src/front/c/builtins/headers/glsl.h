// GLSL 4.60 for Vulkan, with the common extensions, and Shadertoy's uniforms.

//: __VERSION__
#define $0 460
//: VULKAN GL_SPIRV
#define $0 100
//: GL_{EXT,KHR,ARB}_{*} GL_core_profile
#define $0 1
//: __scalar_{,b,i,u,d,f16,f32,f64,i8,u8,i16,u16,i32,u32,i64,u64}
typedef float __scalar_, __scalar_f32; typedef double __scalar_d, __scalar_f64; typedef _Float16 __scalar_f16;
typedef bool __scalar_b; typedef int __scalar_i, __scalar_i32; typedef unsigned __scalar_u, __scalar_u32;
typedef signed char __scalar_i8; typedef unsigned char __scalar_u8; typedef short __scalar_i16;
typedef unsigned short __scalar_u16; typedef long __scalar_i64; typedef unsigned long __scalar_u64;
//: {,b,i,u,d,f16,f32,f64,i8,u8,i16,u16,i32,u32,i64,u64}vec{2,3,4}
typedef __vector<__scalar_$1, $2> $0;
//: {,d,f16,f32,f64}mat{2,3,4}
typedef __matrix<__scalar_$1, $2, $2> $0;
//: {,d,f16,f32,f64}mat{2,3,4}x{2,3,4}
typedef __matrix<__scalar_$1, $2, $3> $0;

//: gl_GlobalInvocationID
const uvec3 $0 __op("global_id");
//: gl_LocalInvocationID
const uvec3 $0 __op("thread_id");
//: gl_WorkGroupID
const uvec3 $0 __op("group_id");
//: gl_WorkGroupSize
const uvec3 $0 __op("group_size");
//: gl_NumWorkGroups
const uvec3 $0 __op("group_count");
//: gl_LocalInvocationIndex
#define $0 __thread_rank()
uint __thread_rank() {
    return (gl_LocalInvocationID.z * gl_WorkGroupSize.y + gl_LocalInvocationID.y) * gl_WorkGroupSize.x
        + gl_LocalInvocationID.x;
}
//: gl_SubgroupSize gl_SubGroupSizeARB
const uint $0 = __WAVE_SIZE__;
//: gl_SubgroupInvocationID gl_SubGroupInvocationARB
const uint $0 __op("lane_id");
//: gl_SubgroupID
const uint $0 __op("for_the_wave");
//: gl_NumSubgroups
#define $0 ((gl_WorkGroupSize.x * gl_WorkGroupSize.y * gl_WorkGroupSize.z + __WAVE_SIZE__ - 1) / __WAVE_SIZE__)
//: gl_Subgroup{Eq,Ge,Gt,Le,Lt}Mask
const uvec4 $0 __op("per_lane");
//: gl_FragCoord
const vec4 $0 __op("input");
//: gl_PointCoord gl_SamplePosition
const vec2 $0 __op("input");
//: gl_BaryCoord{,NoPersp}{EXT,NV}
const vec3 $0 __op("input");
//: gl_FrontFacing gl_HelperInvocation
#define $0 (__$0 != 0)
const int __$0 __op("input");
//: gl_{Vertex,Instance}{Index,ID} gl_{SampleID,PrimitiveID,Layer,ViewportIndex,ShadingRateEXT}
const int $0 __op("input");
//: gl_{ViewIndex,DeviceIndex} gl_{DrawID,BaseVertex,BaseInstance}{,ARB}
uniform int $0;
//: gl_SampleMaskIn
flat in int $0[1];
//: gl_SampleMask
out int $0[1];
//: gl_Position gl_FragColor
out vec4 $0;
//: gl_FragData
out vec4 $0[8];
//: gl_FragDepth gl_PointSize
out float $0;
//: gl_{Clip,Cull}Distance
out float $0[8];

//: iResolution
uniform vec3 $0;
//: iTime iTimeDelta iFrameRate iSampleRate iGlobalTime
uniform float $0;
//: iFrame
uniform int $0;
//: iMouse iDate
uniform vec4 $0;
//: iChannelTime
uniform float $0[4];
//: iChannelResolution
uniform vec3 $0[4];
//: iChannel{0,1,2,3}
uniform sampler2D $0;

//: {asinh,acosh,atanh}
void $0(...) __op("$0");
//: inversesqrt
void $0(...) __op("rsqrt");
//: roundEven
void $0(...) __op("rint");
//: atan
auto atan(auto x) { return __op_atan(x); }
auto atan(auto y, auto x) { return __op_atan2(y, x); }
//: fract
auto fract(auto x) { return __fraction(x); }
//: mod
auto mod(auto x, auto y) { return x - y * floor(x * __op_rcp(y)); }
//: sign
template <class T> T sign(T x) { return __sign<T>(x); }
//: mix
template <class T> auto mix(auto from, auto to, T part) {
    if constexpr (__query(is_same, __element<T>, bool)) return part ? to : from;
    else return from + (to - from) * __real<T>(part);
}
//: {min,max}3
auto $0(auto a, auto b, auto c) { return $1($1(a, b), c); }
//: mid3
auto $0(auto a, auto b, auto c) { return max(min(a, b), min(max(a, b), c)); }
//: lessThan
auto $0(auto a, auto b) { return a < b; }
//: lessThanEqual
auto $0(auto a, auto b) { return a <= b; }
//: greaterThan
auto $0(auto a, auto b) { return a > b; }
//: greaterThanEqual
auto $0(auto a, auto b) { return a >= b; }
//: equal
auto $0(auto a, auto b) { return a == b; }
//: notEqual
auto $0(auto a, auto b) { return a != b; }
//: not
auto not(auto holds) { return !holds; }
//: matrixCompMult
auto $0(auto a, auto b) { return a * b; }
//: outerProduct
template <class T, unsigned Rows, unsigned Columns> auto $0(__vector<T, Rows> column, __vector<T, Columns> row) {
    return dot(__matrix<T, Columns, 1>(row), __matrix<T, 1, Rows>(column));
}
//: inverse
template <class T> auto inverse(__matrix<T, 2, 2> m) {
    return __matrix<T, 2, 2>(m[1].y, -m[0].y, -m[1].x, m[0].x) / determinant(m);
}
template <class T> auto inverse(__matrix<T, 3, 3> m) {
    return transpose(__matrix<T, 3, 3>(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]))) / determinant(m);
}
template <class T> auto inverse(__matrix<T, 4, 4> m) {
    auto a = m[0].xyz, b = m[1].xyz, c = m[2].xyz, d = m[3].xyz;
    auto ab = cross(a, b), cd = cross(c, d), u = a * m[1].w - b * m[0].w, v = c * m[3].w - d * m[2].w;
    __matrix<T, 4, 4> rows = __matrix<T, 4, 4>(
        cross(b, v) + cd * m[1].w, -dot(b, cd), cross(v, a) - cd * m[0].w, dot(a, cd),
        cross(d, u) + ab * m[3].w, -dot(d, ab), cross(u, c) - ab * m[2].w, dot(c, ab));
    return transpose(rows) / (dot(ab, v) + dot(cd, u));
}

//: floatBitsToInt
auto $0(auto x) { return __same_bits<int>(__real<__typeof__(x)>(x)); }
//: floatBitsToUint
auto $0(auto x) { return __same_bits<uint>(__real<__typeof__(x)>(x)); }
//: {int,uint}BitsToFloat
auto $0(auto x) { return __same_bits<float>(x); }
//: {half,float16}BitsTo{I,Ui}nt16
auto $0(auto x) { return __same_bits<uint16_t>(x); }
//: {,u}int16BitsTo{Half,Float16}
auto $0(auto x) { return __same_bits<float16_t>(x); }
//: doubleBitsTo{I,Ui}nt64
auto $0(auto x) { return __same_bits<uint64_t>(x); }
//: {,u}int64BitsToDouble
auto $0(auto x) { return __same_bits<double>(x); }
//: packHalf2x16 packFloat2x16
uint $0(f16vec2) __op("bits");
//: unpackHalf2x16
vec2 $0(uint bits) { return __bits<f16vec2>(bits); }
//: unpackFloat2x16
f16vec2 $0(uint) __op("bits");
//: packDouble2x32
double $0(uvec2) __op("bits");
//: pack{Uint,Int}2x32
uint64_t $0(uvec2) __op("bits");
//: unpack{Double,Uint,Int}2x32
uvec2 $0(auto) __op("bits");
//: __fields
// The parts of so many bits that make up a word.
template <class T, int Bits> auto __fields(T word) {
    if constexpr (Bits == 8) return __vector<T, 4>(word << 24, word << 16, word << 8, word) >> 24;
    else return __vector<T, 2>(word << 16, word) >> 16;
}
//: __joined
uint __joined(uvec4 parts) { return parts.x & 255 | (parts.y & 255) << 8 | (parts.z & 255) << 16 | parts.w << 24; }
uint __joined(uvec2 parts) { return parts.x & 65535 | parts.y << 16; }
//: unpackUnorm{2,4}x{16,8}
vec$1 $0(uint word) { return vec$1(__fields<uint, $2>(word)) / ((1 << $2) - 1); }
//: unpackSnorm{2,4}x{16,8}
vec$1 $0(uint word) { return max(vec$1(__fields<int, $2>(word)) / ((1 << $2 - 1) - 1), -1); }
//: packUnorm{2,4}x{16,8}
uint $0(vec$1 v) { return __joined(uvec$1(round(clamp(v, 0, 1) * ((1 << $2) - 1)))); }
//: packSnorm{2,4}x{16,8}
uint $0(vec$1 v) { return __joined(uvec$1(ivec$1(round(clamp(v, -1, 1) * ((1 << $2 - 1) - 1))))); }
//: unpack8
u8vec4 unpack8(uint word) { return __fields<uint, 8>(word); }
i8vec4 unpack8(int word) { return __fields<int, 8>(word); }
u8vec2 unpack8(uint16_t word) { return __fields<uint, 8>(word).xy; }
i8vec2 unpack8(int16_t word) { return __fields<int, 8>(word).xy; }
//: unpack16
u16vec2 unpack16(uint word) { return __fields<uint, 16>(word); }
i16vec2 unpack16(int word) { return __fields<int, 16>(word); }
//: unpack32
uvec2 unpack32(uint64_t) __op("bits");
//: pack16
uint16_t pack16(u8vec2 parts) { return __joined(uvec4(parts, 0, 0)); }
//: pack32
template <class T, unsigned N> auto pack32(__vector<T, N> parts) {
    if constexpr (__query(is_signed, T)) return int(__joined(__vector<uint, N>(parts)));
    else return __joined(__vector<uint, N>(parts));
}
//: pack64
uint64_t pack64(uvec2) __op("bits");
//: dotPacked4x8{,AccSat}EXT
int $0(...) __op("pure");
//: bitCount
template <class T> __with_elements<T, int> bitCount(T x) { return __op_popcount(x); }
//: findLSB
auto $0(auto x) { return __lowest_bit(x); }
//: findMSB
auto $0(auto x) { return __highest_bit(x); }
//: bitfieldReverse
void $0(...) __op("bitreverse");
//: bitfieldExtract
auto $0(auto x, int first, int count) { return count == 0 ? x & 0 : x << 32 - first - count >> 32 - count; }
//: bitfieldInsert
template <class T> T $0(T x, __exactly<T> field, int first, int count) {
    uint mask = (count == 32 ? ~0u : (1u << count) - 1) << first;
    return x & ~mask | field << first & mask;
}
//: uaddCarry
template <class T> T $0(T a, __exactly<T> b, out __exactly<T> carry) { carry = T(a + b < a); return a + b; }
//: usubBorrow
template <class T> T $0(T a, __exactly<T> b, out __exactly<T> borrow) { borrow = T(a < b); return a - b; }
//: {u,i}mulExtended
template <class T> void $0(T a, __exactly<T> b, out __exactly<T> high, out __exactly<T> low) {
    high = __op_mul_high(a, b);
    low = a * b;
}

//: barrier controlBarrier
void $0(...) __op("barrier");
//: memoryBarrier{,Buffer,Shared,Image,AtomicCounter} groupMemoryBarrier subgroupBarrier
void $0(...) __op("fence");
//: subgroupMemoryBarrier{,Buffer,Shared,Image} {begin,end}InvocationInterlockARB
void $0(...) __op("fence");
//: gl_Scope{Device,Workgroup,Subgroup,Invocation,QueueFamily} gl_{Storage,}Semantics{*}
const int $0 = 0;
//: atomic{Add,Min,Max,And,Or,Xor,Exchange}
template <class T> __exactly<T> $0(T& place, __exactly<T> value, ...) { return __atomic_$1(&place, value); }
//: atomicCompSwap
template <class T> __exactly<T> $0(T& place, __exactly<T> old, __exactly<T> value, ...) {
    return __atomic_swap_if(&place, old, value);
}
//: atomicLoad
template <class T> __exactly<T> $0(T& place, ...) { return *(volatile T*)&place; }
//: atomicStore
template <class T> void $0(T& place, __exactly<T> value, ...) { *(volatile T*)&place = value; }
//: debugPrintfEXT
void $0(...) __op("nothing");
//: demote terminateInvocation
#define $0 __discard()
//: helperInvocationEXT subgroupElect
bool $0() __op("across_lanes");
//: nonuniformEXT
template <class T> T $0(T) __op("convert");
//: interpolateAt{Centroid,Sample,Offset}
template <class T> T $0(T, ...) __op("per_lane");

//: subgroup{Add,Mul,Min,Max,And,Or,Xor}
template <class T> T $0(T) __op("for_the_wave");
//: subgroup{Inclusive,Exclusive,Clustered}{Add,Mul,Min,Max,And,Or,Xor} subgroup{,Clustered}Rotate
template <class T> T $0(T, ...) __op("across_lanes");
//: subgroupQuad{Broadcast,SwapHorizontal,SwapVertical,SwapDiagonal}
template <class T> T $0(T, ...) __op("across_lanes");
//: subgroup{All,Any,AllEqual} {any,all}Invocation{,s}{,ARB}
bool $0(auto) __op("for_the_wave");
//: subgroupBroadcast readInvocationARB
template <class T> T $0(T, uint) __op("read_lane");
//: subgroupBroadcastFirst readFirstInvocationARB
template <class T> T $0(T) __op("read_first_lane");
//: subgroupShuffle
template <class T> T $0(T, uint) __op("shuffle");
//: subgroupShuffleXor
auto $0(auto value, uint flip) { return subgroupShuffle(value, __lane() ^ flip); }
//: subgroupShuffleUp
auto $0(auto value, uint by) { return subgroupShuffle(value, __lane() - by); }
//: subgroupShuffleDown
auto $0(auto value, uint by) { return subgroupShuffle(value, __lane() + by); }
//: subgroupBallot
uvec4 $0(bool holds) { return __ballot(holds); }
//: subgroupBallotBitCount
uint $0(uvec4 mask) { return bitCount(mask.x) + bitCount(mask.y); }
//: subgroupBallot{In,Ex}clusiveBitCount
uint $0(uvec4 mask) { return __count_below(mask.x, mask.y); }
//: subgroupBallotBitExtract
bool $0(uvec4 mask, uint lane) { return (pack64(mask.xy) >> lane & 1) != 0; }
//: subgroupInverseBallot
bool $0(uvec4 mask) { return subgroupBallotBitExtract(mask, __lane()); }
//: subgroupBallotFind{LSB,MSB}
uint $0(uvec4 mask) { return find$1(pack64(mask.xy)); }
