// HLSL up to Shader Model 6.6, with 16-bit types.

//: __HLSL_VERSION
#define $0 2021
//: __SHADER_TARGET_{MAJOR,MINOR}
#define $0 6
//: __spirv__ __hlsl_dx_compiler __HLSL_ENABLE_16_BIT
#define $0 1
//: half min16float min10float
typedef _Float16 $0;
//: min16int min12int
typedef short $0;
//: min16uint
typedef unsigned short $0;
//: dword uint8_t4_packed int8_t4_packed
typedef unsigned $0;
//: vector
template <class T = float, unsigned N = 4> struct __attribute__((shader_vector)) vector;
//: matrix
template <class T = float, unsigned Rows = 4, unsigned Columns = 4> struct __attribute__((shader_matrix)) matrix;
//: {bool,int,uint,dword,half,float,double,min16float,min10float,min16int,min12int,min16uint}{1,2,3,4}
typedef __vector<$1, $2> $0;
//: {float,int,uint}{16,32,64}_t{1,2,3,4}
typedef __vector<$1$2_t, $3> $0;
//: {bool,int,uint,half,float,double,min16float,float16_t,float32_t}{1,2,3,4}x{1,2,3,4}
typedef __matrix<$1, $2, $3> $0;

//: {atan,atan2,fmod,log10,rcp,rsqrt,saturate}
void $0(...) __op("$0");
//: mul
void mul(...) __op("product");
//: countbits
void $0(...) __op("popcount");
//: reversebits
void $0(...) __op("bitreverse");
//: firstbitlow
auto $0(auto x) { return __lowest_bit(x); }
//: firstbithigh
auto $0(auto x) { return __highest_bit(x); }
//: frac
auto frac(auto x) { return __fraction(x); }
//: lerp
template <class T> auto lerp(auto from, auto to, T part) { return from + (to - from) * __real<T>(part); }
//: mad
auto mad(auto a, auto b, auto c) { return a * b + c; }
//: sign
template <class T> auto sign(T x) { return __sign<__with_elements<T, int>>(x); }
//: sincos
void sincos(auto angle, out auto sine, out auto cosine) { sine = sin(angle); cosine = cos(angle); }
//: isfinite
auto isfinite(auto x) { return abs(x) <= 3.402823466e38; }
//: select
auto select(auto holds, auto yes, auto no) { return holds ? yes : no; }
//: and
auto and(auto a, auto b) { return (a != 0) & (b != 0); }
//: or
auto or(auto a, auto b) { return (a != 0) | (b != 0); }
//: lit
float4 lit(float diffuse, float specular, float power) {
    return float4(1, max(diffuse, 0), min(diffuse, specular) < 0 ? 0 : pow(specular, power), 1);
}
//: dst
auto dst(auto a, auto b) { return float4(1, a.y * b.y, a.z, b.w); }
//: clip
void clip(auto x) { if (any(x < 0)) discard; }
//: as{float,int,uint}
auto $0(auto x) { return __same_bits<$1>(x); }
//: as{float,int,uint}16
auto $0(auto x) { return __same_bits<$116_t>(x); }
//: asuint
void asuint(double x, out uint low, out uint high) { low = __bits<uint2>(x).x; high = __bits<uint2>(x).y; }
//: asdouble
double asdouble(uint low, uint high) { return __bits<double>(uint2(low, high)); }
//: f16tof32
template <class T> __with_elements<T, float> $0(T x) { return __same_bits<half>(__with_elements<T, uint16_t>(x)); }
//: f32tof16
template <class T> __with_elements<T, uint> $0(T x) { return __same_bits<uint16_t>(__with_elements<T, half>(x)); }
//: D3DCOLORtoUBYTE4
int4 $0(float4 colour) { return colour.zyxw * 255.001953; }
//: dot4add_u8packed pack_{,clamp_}{u,s}8
uint $0(...) __op("pure");
//: dot4add_i8packed
int $0(...) __op("pure");
//: dot2add
float dot2add(half2, half2, float) __op("pure");
//: unpack_u8u{16,32}
uint$1_t4 $0(uint word) { return uint4(word << 24, word << 16, word << 8, word) >> 24; }
//: unpack_s8s{16,32}
int$1_t4 $0(int word) { return int4(word << 24, word << 16, word << 8, word) >> 24; }
//: printf
void printf(...) __op("nothing");

//: {Group,Device,All}MemoryBarrier
void $0() __op("fence");
//: {Group,Device,All}MemoryBarrierWithGroupSync
void $0() __op("barrier");
//: Interlocked{Add,Min,Max,And,Or,Xor,Exchange}
template <class T> void $0(T& place, __exactly<T> value) { __atomic_$1(&place, value); }
template <class T> void $0(T& place, __exactly<T> value, out __exactly<T> old) { old = __atomic_$1(&place, value); }
//: InterlockedCompareStore
template <class T> void $0(T& place, __exactly<T> expected, __exactly<T> value) {
    __atomic_swap_if(&place, expected, value);
}
//: InterlockedCompareExchange
template <class T> void $0(T& place, __exactly<T> expected, __exactly<T> value, out __exactly<T> old) {
    old = __atomic_swap_if(&place, expected, value);
}
//: NonUniformResourceIndex
template <class T> T $0(T) __op("convert");
//: EvaluateAttribute{AtSample,AtCentroid,Centroid,Snapped} GetAttributeAtVertex
template <class T> T $0(T, ...) __op("per_lane");

//: WaveGetLaneCount
uint $0() { return __WAVE_SIZE__; }
//: WaveGetLaneIndex
uint $0() __op("lane_id");
//: WaveIsFirstLane IsHelperLane
bool $0() __op("across_lanes");
//: WaveActive{Sum,Product,Min,Max,BitAnd,BitOr,BitXor}
template <class T> T $0(T) __op("for_the_wave");
//: WaveActive{Any,All}True
bool $0(bool) __op("for_the_wave");
//: WaveActiveAllEqual
template <class T> __with_elements<T, bool> $0(T) __op("for_the_wave");
//: WaveActiveBallot
uint4 $0(bool holds) { return __ballot(holds); }
//: WaveActiveCountBits
uint $0(bool holds) { return dot(countbits(__ballot(holds).xy), uint2(1, 1)); }
//: WavePrefixCountBits
uint $0(bool holds) { uint4 mask = __ballot(holds); return __count_below(mask.x, mask.y); }
//: WavePrefix{Sum,Product} WaveMultiPrefix{Sum,Product,BitAnd,BitOr,BitXor}
template <class T> T $0(T, ...) __op("across_lanes");
//: QuadRead{AcrossX,AcrossY,AcrossDiagonal,LaneAt} Quad{Any,All}
template <class T> T $0(T, ...) __op("across_lanes");
//: WaveMatch
uint4 $0(auto) __op("across_lanes");
//: WaveMultiPrefixCountBits
uint $0(bool, uint4) __op("across_lanes");
//: WaveReadLaneFirst
template <class T> T $0(T) __op("read_first_lane");
//: WaveReadLaneAt
template <class T> T $0(T, uint) __op("shuffle");
