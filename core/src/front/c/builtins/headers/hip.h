// HIP and CUDA.

//: __global__
#define __global__ __kernel
//: __{device,host,shared,constant,managed,noinline}__
#define $0 __attribute__(($1))
//: __forceinline__
#define __forceinline__ __attribute__((always_inline))
//: __{launch_bounds,maxnreg}__
#define $0(...) __attribute__(($1(__VA_ARGS__)))
//: __align__
#define __align__(bytes) __attribute__((aligned(bytes)))
//: hipLaunchKernelGGL
#define hipLaunchKernelGGL(kernel, grid, block, lds, stream, ...) kernel<<<grid, block, lds, stream>>>(__VA_ARGS__)

//: HIP_vector_type
template <class T, unsigned N> struct __attribute__((class_vector)) HIP_vector_type;
//: longlong ulonglong
typedef long long longlong; typedef unsigned long long ulonglong;
//: {char,uchar,short,ushort,int,uint,long,ulong,longlong,ulonglong,float,double}{1,2,3,4}
using $0 = HIP_vector_type<$1, $2>;
//: make_{char,uchar,short,ushort,int,uint,long,ulong,longlong,ulonglong,float,double}2
$12 $0($1, $1) __op("join");
//: make_{char,uchar,short,ushort,int,uint,long,ulong,longlong,ulonglong,float,double}3
$13 $0($1, $1, $1) __op("join");
//: make_{char,uchar,short,ushort,int,uint,long,ulong,longlong,ulonglong,float,double}4
$14 $0($1, $1, $1, $1) __op("join");
//: dim3
struct dim3 { unsigned x, y, z; constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {} };

//: threadIdx
extern const uint3 threadIdx __op("thread_id");
//: blockIdx
extern const uint3 blockIdx __op("group_id");
//: blockDim
extern const uint3 blockDim __op("group_size");
//: gridDim
extern const uint3 gridDim __op("group_count");
//: warpSize
constexpr int warpSize = __WAVE_SIZE__;
//: __syncthreads
void __syncthreads() __op("barrier");

//: {floor,ceil,trunc,round,rint,sqrt,rsqrt,cbrt,exp,exp2,exp10,expm1,log,log2,log10,log1p,sin,cos,tan,tanh,erf}{,f}
float $1f(float) __op("$1"); float $1(float) __op("$1"); double $1(double) __op("$1");
//: {pow,atan2,hypot,fmod,copysign}{,f}
float $1f(float, float) __op("$1"); float $1(float, float) __op("$1"); double $1(double, double) __op("$1");
//: f{min,max}{,f}
float f$1f(float, float) __op("$1"); float f$1(float, float) __op("$1"); double f$1(double, double) __op("$1");
//: fabs{,f}
float fabsf(float) __op("abs"); float fabs(float) __op("abs"); double fabs(double) __op("abs");
//: fma{,f}
float fmaf(float, float, float) __op("fma"); float fma(float, float, float) __op("fma");
double fma(double, double, double) __op("fma");
//: __{exp,log,sin,cos}f
float $0(float) __op("$1 quick");
//: __saturatef
float $0(float) __op("saturate");
//: sincosf
void sincosf(float x, float* sine, float* cosine) { *sine = sinf(x); *cosine = cosf(x); }
//: {min,max}
template <class A, class B> auto $0(A a, B b) -> decltype(true ? +a : +b) __op("$1");
//: __int_as_float
float $0(int) __op("bits");
//: __brev
unsigned $0(unsigned) __op("bit_reverse");
//: atomicAdd
template <class T> T $0(T* address, __typeof__(T)) __op("atomic_add");

//: __shfl_xor
template <class T> T $0(T value, int flip, int width = warpSize) {
    int self = __lane_id(), source = self ^ flip;
    return __shuffle(value, source >= (self + width & ~(width - 1)) ? self : source);
}
//: __shfl_up
template <class T> T $0(T value, unsigned distance, int width = warpSize) {
    int self = __lane_id(), source = self - distance;
    return __shuffle(value, source < (self & ~(width - 1)) ? self : source);
}
//: __shfl_down
template <class T> T $0(T value, unsigned distance, int width = warpSize) {
    int self = __lane_id();
    return __shuffle(value, int((self & (width - 1)) + distance) >= width ? self : int(self + distance));
}

//: {hip,cuda}TextureObject_t
struct __attribute__((image)) __hip_texture {};
typedef __hip_texture *hipTextureObject_t, *cudaTextureObject_t;
//: tex2D
template <class T> T tex2D(hipTextureObject_t, float, float) __op("image_sample");

//: {,__}half
typedef __half_class $0;
//: {,__}half2
using $0 = HIP_vector_type<__half, 2>;
//: __half2half2
__half2 $0(__half) __op("convert");
//: __float2half2_rn
__half2 $0(float) __op("convert");
//: __hfma2
__half2 $0(__half2, __half2, __half2) __op("fma");
//: __hgt2
__half2 $0(__half2 a, __half2 b) { return __half2{a.x > b.x, a.y > b.y}; }
