// OpenCL C.

//: kernel
#define kernel __kernel
//: {,__}global
#define $0 __attribute__((address_space(1)))
//: {,__}local
#define $0 __attribute__((address_space(3)))
//: {,__}constant
#define $0 __attribute__((address_space(4)))
//: {,__}{private,generic,read_only,write_only,read_write}
#define $0
//: half
typedef _Float16 half;
//: {char,uchar,short,ushort,int,uint,long,ulong,half,float,double}{2,3,4,8,16}
using $0 = __extended_vector<$1, $2>;

//: __{thread_id,group_id,group_size,group_count}
uint3 $0() __op("$1");
//: get_global_id
size_t get_global_id(uint axis) { return size_t(__group_id()[axis]) * __group_size()[axis] + __thread_id()[axis]; }
//: fma
template <class T> T fma(T, T, T) __op("fma");

//: image2d_t
struct __attribute__((image)) __image2d {};
typedef __image2d* image2d_t;
//: sampler_t
enum sampler_t {};
//: CLK_{NORMALIZED_COORDS_FALSE,ADDRESS_CLAMP_TO_EDGE,FILTER_LINEAR}
enum { CLK_NORMALIZED_COORDS_FALSE = 0, CLK_ADDRESS_CLAMP_TO_EDGE = 2, CLK_FILTER_LINEAR = 0x20 };
//: read_imagef
float4 read_imagef(image2d_t, sampler_t, float2) __op("image_sample");
