// Clang's built-in functions.

//: __builtin_bit_cast
#define __builtin_bit_cast(...) __query(bit_cast, __VA_ARGS__)
//: __builtin_convertvector
#define __builtin_convertvector(value, ...) __query(convert, __VA_ARGS__, value)
//: __builtin_shufflevector
#define __builtin_shufflevector(...) __query(shuffle, __VA_ARGS__)
//: __builtin_elementwise_{abs,canonicalize}
template <class T> T $0(T) __op("$1");
//: __builtin_elementwise_{min,max}
template <class T> T $0(T, T) __op("$1");
//: __builtin_elementwise_fma
template <class T> T $0(T, T, T) __op("fma");
//: __builtin_f{min,max}f
float $0(float, float) __op("$1");
//: __builtin_f{min,max}f16
_Float16 $0(_Float16, _Float16) __op("$1");
//: __builtin_{floor,rint}f16
_Float16 $0(_Float16) __op("$1");
//: __builtin_fmaf
float $0(float, float, float) __op("fma");
//: __ATOMIC_{RELAXED,CONSUME,ACQUIRE,RELEASE,ACQ_REL,SEQ_CST}
enum { __ATOMIC_RELAXED, __ATOMIC_CONSUME, __ATOMIC_ACQUIRE, __ATOMIC_RELEASE, __ATOMIC_ACQ_REL, __ATOMIC_SEQ_CST };

//: __builtin_amdgcn_{rcp,exp2}f
float $0(float) __op("$1 quick");
//: __builtin_amdgcn_rsqf
float $0(float) __op("rsqrt quick");
//: __builtin_amdgcn_logf
float $0(float) __op("log2 quick");
//: __builtin_amdgcn_workitem_id_{x,y,z}
unsigned __builtin_amdgcn_workitem_id_x() __op("thread_id 0");
unsigned __builtin_amdgcn_workitem_id_y() __op("thread_id 1");
unsigned __builtin_amdgcn_workitem_id_z() __op("thread_id 2");
//: __builtin_amdgcn_workgroup_id_{x,y,z}
unsigned __builtin_amdgcn_workgroup_id_x() __op("group_id 0");
unsigned __builtin_amdgcn_workgroup_id_y() __op("group_id 1");
unsigned __builtin_amdgcn_workgroup_id_z() __op("group_id 2");
//: __builtin_amdgcn_kernarg_segment_ptr
const __attribute__((address_space(4))) void* $0() __op("arguments");
//: __builtin_amdgcn_sched_barrier
void $0(int) __op("sched_barrier");
//: __builtin_amdgcn_s_barrier
void $0() __op("barrier");
//: __builtin_amdgcn_fence
void $0(int, ...) __op("fence");
//: __lane_id
unsigned __lane_id() __op("lane_id");
//: __shuffle
template <class T> T __shuffle(T, int) __op("shuffle");
//: __builtin_amdgcn_ds_bpermute
int $0(int address, int value) { return __shuffle(value, address >> 2); }
//: __builtin_amdgcn_mbcnt_{lo,hi}
unsigned __bits_set(unsigned) __op("popcount");
unsigned __builtin_amdgcn_mbcnt_lo(unsigned mask, unsigned base) { return base + __bits_set(mask & ((1ul << __lane_id()) - 1)); }
unsigned __builtin_amdgcn_mbcnt_hi(unsigned mask, unsigned base) { return base + __bits_set(mask & ((1ul << __lane_id()) - 1) >> 32); }
//: __builtin_amdgcn_{mfma,wmma}_{*}
template <class A, class B, class C> C $0(A, B, C, ...) __op("matrix");
