// HIP and CUDA: keywords, vector types, threads, memory, atomics and lanes.

//: __global__
#define __global__ __kernel
//: __{device,host,shared,constant,managed,noinline}__
#define $0 __attribute__(($1))
//: __forceinline{,__}
#define $0 __attribute__((always_inline))
//: __{launch_bounds,maxnreg}__
#define $0(...) __attribute__(($1(__VA_ARGS__)))
//: __{,builtin_}align__
#define $0(bytes) __attribute__((aligned(bytes)))
//: __grid_constant__ __inline_hint__ __device_builtin__ CUDART_CB
#define $0
//: __cluster_dims__ __declspec
#define $0(...)
//: hipLaunchKernelGGL
#define hipLaunchKernelGGL(kernel, grid, block, lds, stream, ...) kernel<<<grid, block, lds, stream>>>(__VA_ARGS__)
//: HIP_KERNEL_NAME HIP_SYMBOL
#define $0(...) __VA_ARGS__
//: HIP_DYNAMIC_SHARED
#define $0(type, name) extern __shared__ type name[];

//: HIP_vector_type
template <class T, unsigned N> struct __attribute__((class_vector)) HIP_vector_type;
//: longlong ulonglong
typedef long long longlong; typedef unsigned long long ulonglong;
//: {@scalars}{1,2,3,4} {longlong,ulonglong}{1,2,3,4}
using $0 = HIP_vector_type<$1, $2>;
//: make_{@scalars}1 make_{longlong,ulonglong}1
$11 $0($1) __op("join");
//: make_{@scalars}2 make_{longlong,ulonglong}2
$12 $0($1, $1) __op("join");
//: make_{@scalars}3 make_{longlong,ulonglong}3
$13 $0($1, $1, $1) __op("join");
//: make_{@scalars}4 make_{longlong,ulonglong}4
$14 $0($1, $1, $1, $1) __op("join");
//: dim3
struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    constexpr dim3(uint3 size) : x(size.x), y(size.y), z(size.z) {}
    constexpr operator uint3() const { return {x, y, z}; }
};
//: {hip,cuda}Extent
struct $0 { size_t width, height, depth; };
//: {hip,cuda}PitchedPtr
struct $0 { void* ptr; size_t pitch, xsize, ysize; };

//: threadIdx
extern const uint3 threadIdx __op("thread_id");
//: blockIdx
extern const uint3 blockIdx __op("group_id");
//: blockDim
extern const uint3 blockDim __op("group_size");
//: gridDim
extern const uint3 gridDim __op("group_count");
//: hipThreadIdx_{x,y,z}
#define $0 (threadIdx.$1)
//: hipBlock{Idx,Dim}_{x,y,z}
#define $0 (block$1.$2)
//: hipGridDim_{x,y,z}
#define $0 (gridDim.$1)
//: warpSize
constexpr int warpSize = __WAVE_SIZE__;
//: clock{,64} __clock{,64} wall_clock64
long long $0() __op("volatile");
//: __smid
unsigned $0() __op("volatile");
//: __nanosleep
void $0(unsigned) __op("sched_barrier");

//: __syncthreads
void __syncthreads() __op("barrier");
//: __syncthreads_{count,and,or}
// AMD counts in LDS, and NVIDIA in the barrier itself.
#ifdef __AMDGCN__
int __syncthreads_count(int holds) {
    return __group_fold_add(int(__op_popcount(__wave_ballot(holds))), __group_waves());
}
#else
int __barrier_count(bool) __op("for_the_wave");
int __syncthreads_count(int holds) { __barrier(); return __barrier_count(holds); }
#endif
int __syncthreads_or(int holds) { return __syncthreads_count(holds) != 0; }
int __syncthreads_and(int holds) { return __syncthreads_count(!holds) == 0; }
//: __threadfence{,_block,_system} __syncwarp __pipeline_{commit,wait_prior}
void $0(...) __op("fence");
//: __pipeline_memcpy_async
void $0(void* to, const void* from, size_t bytes, size_t zeros = 0) {
    memcpy(to, from, bytes - zeros);
    if (zeros) memset((char*)to + bytes - zeros, 0, zeros);
}

//: __ld{g,ca,cg,cs,lu}
template <class T> __exactly<T> $0(const T*) __op("load");
//: __ldcv
template <class T> __exactly<T> $0(const volatile T* address) { return *address; }
//: __st{wb,cg,cs,wt}
template <class T> void $0(T*, __exactly<T>) __op("store");
//: __is{Global,Shared,Constant,Local}
unsigned $0(const void*) __op("pure");
//: __cvta_generic_to_shared
size_t $0(const void* address) { return (size_t)(__attribute__((address_space(3))) const void*)address; }
//: __cvta_shared_to_generic
void* $0(size_t address) { return (__attribute__((address_space(3))) void*)address; }
//: __cvta_generic_to_global
size_t $0(const void*) __op("bits");

//: atomic{Add,Sub,Min,Max,And,Or,Xor,Exch,Inc,Dec}{,_block,_system} atomic{Add}NoRet
template <class T> __exactly<T> $0(T*, __exactly<T>) __op("atomic_$1");
//: safeAtomic{Add,Min,Max} unsafeAtomic{Add,Min,Max}
template <class T> __exactly<T> $0(T*, __exactly<T>) __op("atomic_$1");
//: atomicCAS{,_block,_system}
template <class T> __exactly<T> $0(T*, __exactly<T>, __exactly<T>) __op("atomic_compare_swap");

//: __lane_mask
#ifdef __AMDGCN__
typedef unsigned long long __lane_mask;
#else
typedef unsigned __lane_mask;
#endif
//: __shfl
template <class T> T $0(T value, int lane, int width = warpSize) {
    return __shuffle(value, (lane & (width - 1)) + (__lane_id() & ~(width - 1)));
}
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
//: __shfl{,_xor,_up,_down}_sync
template <class T> T $0(__lane_mask, T value, int lane, int width = warpSize) { return __shfl$1(value, lane, width); }
//: __ballot{,64}
__lane_mask $0(int holds) { return __wave_ballot(holds); }
//: __activemask
__lane_mask $0() { return __wave_ballot(true); }
//: __{any,all}
int $0(int holds) { return __ockl_wf$1_i32(holds); }
//: __{ballot,any,all,uni}_sync
__lane_mask __ballot_sync(__lane_mask members, int holds) { return __wave_ballot(holds) & members; }
int __any_sync(__lane_mask members, int holds) { return __ballot_sync(members, holds) != 0; }
int __all_sync(__lane_mask members, int holds) { return __ballot_sync(members, !holds) == 0; }
int __uni_sync(__lane_mask members, int holds) { return __all_sync(members, holds) | !__any_sync(members, holds); }
//: __match_any{,_sync}
template <class T> __lane_mask __match_any(T value) {
    auto bits = __bits<__unsigned_like<T>>(value);
    __lane_mask alike = 0;
    for (__lane_mask left = __activemask(); left;) {
        bool same = bits == __builtin_amdgcn_readlane(bits, __op_ctz(left));
        __lane_mask found = __wave_ballot(same);
        alike = same ? found : alike;
        left &= ~found;
    }
    return alike;
}
__lane_mask __match_any_sync(__lane_mask members, auto value) { return __match_any(value) & members; }
//: __match_all{,_sync}
__lane_mask __match_all_sync(__lane_mask members, auto value, int* agree) {
    *agree = __match_any_sync(members, value) == (members & __activemask());
    return *agree ? members : 0;
}
__lane_mask __match_all(auto value, int* agree) { return __match_all_sync(__activemask(), value, agree); }
//: __reduce_{add,min,max,and,or,xor}_sync
auto $0(__lane_mask members, auto value) { return __wave_reduce_$1(value, members); }
//: __lanemask_{lt,le,eq,ge,gt}
__lane_mask __lanemask_lt() { return __lanes_below(); }
__lane_mask __lanemask_eq() { return __lanes_below() + 1; }
__lane_mask __lanemask_le() { return 2 * __lanes_below() + 1; }
__lane_mask __lanemask_ge() { return ~__lanemask_lt() & -1ul >> (64 - warpSize); }
__lane_mask __lanemask_gt() { return __lanemask_ge() & ~__lanemask_eq(); }
