// Clang's built-in functions, apart from those of the maths library and of one target.

//: __builtin_bit_cast
#define __builtin_bit_cast(...) __query(bit_cast, __VA_ARGS__)
//: __builtin_astype
#define __builtin_astype(value, ...) __query(bit_cast, __VA_ARGS__, value)
//: __builtin_convertvector
#define __builtin_convertvector(value, ...) __query(convert, __VA_ARGS__, value)
//: __builtin_shufflevector
#define __builtin_shufflevector(...) __query(shuffle, __VA_ARGS__)
//: __builtin_vectorelements
#define $0(...) __query(length, __VA_ARGS__)
//: __is_{same,base_of,convertible,enum,class,empty,trivial,trivially_copyable,pod,final}
#define $0(...) __query(is_$1, __VA_ARGS__)
//: __underlying_type
#define $0(...) __element<__VA_ARGS__>
//: __builtin_is_constant_evaluated
#define $0() __query(is_constant_evaluated, void)

//: __builtin_assume __assume __builtin_unreachable
#define $0(...) ((void)0)
//: __builtin_expect{,_with_probability} __builtin_unpredictable __builtin_launder
#define $0(value, ...) (value)
//: __builtin_assume_aligned
#define $0(pointer, ...) ((void*)(pointer))
//: __builtin_constant_p
#define $0(...) false
//: __builtin_addressof
#define $0(...) (&(__VA_ARGS__))
//: __builtin_prefetch
void __prefetch(const void*) __op("prefetch");
void $0(const void* address, int = 0, int = 0) { __prefetch(address); }
//: __builtin_nontemporal_load
template <class T> __exactly<T> $0(const T*) __op("load");
//: __builtin_nontemporal_store
template <class T> void $0(__exactly<T> value, T* address) { *address = value; }
//: __builtin_read{cycle,steady}counter
unsigned long $0() __op("volatile");

//: __builtin_elementwise_{@unary} __builtin_elementwise_{@binary}
void $0(...) __op("$1");
//: __builtin_elementwise_{abs,canonicalize,roundeven,min,max,fma,popcount,bitreverse,ctlz,cttz}
void $0(...) __op("$1");
//: __builtin_elementwise_{min,max}num
void $0(...) __op("$1");
//: __builtin_elementwise_{min,max}imum
auto $0(auto a, auto b) { return a != a ? a : b != b ? b : __op_$1(a, b); }
//: __builtin_elementwise_{add,sub}_sat
auto $0(auto a, auto b) { return __$1_saturated(a, b); }
//: __builtin_reduce_{add,mul,and,or,xor,min,max}
template <class V> __element<V> $0(V vector) {
    __element<V> all = vector[0];
#pragma unroll
    for (int at = 1; at < __query(length, V); at++) all = __op_$1(all, vector[at]);
    return all;
}

//: __integer_{,l,ll}
typedef unsigned __integer_; typedef unsigned long __integer_l; typedef unsigned long long __integer_ll;
//: __builtin_{popcount,clz,ctz}{,l,ll}
int $0(__integer_$2 bits) { return __op_$1(bits); }
//: __builtin_ffs{,l,ll}
int $0(__integer_$1 bits) { return bits ? int(__op_ctz(bits)) + 1 : 0; }
//: __builtin_parity{,l,ll}
int $0(__integer_$1 bits) { return __op_popcount(bits) & 1; }
//: __builtin_bitreverse{8,16,32,64}
__UINT$1 $0(__UINT$1) __op("bitreverse");
//: __builtin_bswap{16,32,64}
__UINT16 __builtin_bswap16(__UINT16 x) { return x << 8 | x >> 8; }
__UINT32 __builtin_bswap32(__UINT32 x) { return __builtin_amdgcn_perm(0, x, 0x00010203); }
__UINT64 __builtin_bswap64(__UINT64 x) { return __UINT64(__builtin_bswap32(x)) << 32 | __builtin_bswap32(x >> 32); }
//: __builtin_rotateleft{8,16,32,64}
__UINT$1 $0(__UINT$1 x, __UINT$1 count) { return __rotated(x, count); }
//: __builtin_rotateright{8,16,32,64}
__UINT$1 $0(__UINT$1 x, __UINT$1 count) { return __rotated(x, -count); }
//: {,__builtin_}{l,ll}abs
long $0(long) __op("abs");
//: __builtin_abs
int $0(int) __op("abs");
//: __builtin_add_overflow
template <class T> bool $0(__exactly<T> a, __exactly<T> b, T* sum) {
    return (*sum = __op_add(a, b)) != __add_saturated(a, b);
}
//: __builtin_sub_overflow
template <class T> bool $0(__exactly<T> a, __exactly<T> b, T* difference) {
    return (*difference = __op_sub(a, b)) != __sub_saturated(a, b);
}
//: __builtin_mul_overflow
template <class T> bool $0(__exactly<T> a, __exactly<T> b, T* product) {
    return __op_mul_high(a, b) != ((*product = __op_mul(a, b)) < 0 ? T(-1) : T(0));
}

//: __most
// The greatest value of an integer type, or of a vector's elements.
template <class T, class E = __element<T>>
constexpr E __most = __unsigned_like<E>(-1) >> __query(is_signed, E);
//: __add_saturated
template <class T> T $0(T a, __exactly<T> b) {
    T sum = __op_add(a, b), most = __most<T>;
    if constexpr (__query(is_signed, __element<T>))
        return ((sum ^ a) & (sum ^ b)) < T(0) ? (a < T(0) ? T(~most) : most) : sum;
    else return sum < a ? most : sum;
}
//: __sub_saturated
template <class T> T $0(T a, __exactly<T> b) {
    T rest = __op_sub(a, b), most = __most<T>;
    if constexpr (__query(is_signed, __element<T>))
        return ((a ^ b) & (a ^ rest)) < T(0) ? (a < T(0) ? T(~most) : most) : rest;
    else return a < b ? T(0) : rest;
}
//: __rotated
template <class T, class C> T $0(T x, C count) {
    typedef __unsigned_like<T> U;
    U bits = __bits<U>(x), last = 8 * sizeof(__element<T>) - 1, left = __converted<U>(count) & last;
    return __bits<T>(U(bits << left | bits >> (-left & last)));
}

//: __ATOMIC_{RELAXED,CONSUME,ACQUIRE,RELEASE,ACQ_REL,SEQ_CST}
enum { __ATOMIC_RELAXED, __ATOMIC_CONSUME, __ATOMIC_ACQUIRE, __ATOMIC_RELEASE, __ATOMIC_ACQ_REL, __ATOMIC_SEQ_CST };
//: __HIP_MEMORY_SCOPE_{SINGLETHREAD,WAVEFRONT,WORKGROUP,AGENT,SYSTEM}
enum {
    __HIP_MEMORY_SCOPE_SINGLETHREAD = 1, __HIP_MEMORY_SCOPE_WAVEFRONT, __HIP_MEMORY_SCOPE_WORKGROUP,
    __HIP_MEMORY_SCOPE_AGENT, __HIP_MEMORY_SCOPE_SYSTEM
};
//: __MEMORY_SCOPE_{SYSTEM,DEVICE,WRKGRP,WVFRNT,SINGLE}
enum {
    __MEMORY_SCOPE_SYSTEM, __MEMORY_SCOPE_DEVICE, __MEMORY_SCOPE_WRKGRP, __MEMORY_SCOPE_WVFRNT, __MEMORY_SCOPE_SINGLE
};
//: __NV_ATOMIC_{RELAXED,CONSUME,ACQUIRE,RELEASE,ACQ_REL,SEQ_CST}
#define $0 __ATOMIC_$1
//: __NV_THREAD_SCOPE_{THREAD,BLOCK,CLUSTER,DEVICE,SYSTEM}
enum {
    __NV_THREAD_SCOPE_THREAD, __NV_THREAD_SCOPE_BLOCK, __NV_THREAD_SCOPE_CLUSTER, __NV_THREAD_SCOPE_DEVICE,
    __NV_THREAD_SCOPE_SYSTEM
};

//: __relaxed_{add,sub,min,max,and,or,xor,exchange,increment,decrement}
template <class T> __exactly<T> $0(T*, __exactly<T>) __op("atomic_$1");
//: __relaxed_compare_swap
template <class T> __exactly<T> $0(T*, __exactly<T>, __exactly<T>) __op("atomic_compare_swap");
//: __fence
void __fence() __op("fence");
//: __release __acquire
// An order stronger than relaxed is a fence before the access, after it, or both. Scopes make no difference here.
void __release(int order) { if (order >= __ATOMIC_RELEASE) __fence(); }
void __acquire(int order) { if (order != __ATOMIC_RELAXED && order != __ATOMIC_RELEASE) __fence(); }
//: __ordered_{add,sub,min,max,and,or,xor,exchange}
template <class T> __exactly<T> $0(T* address, __exactly<T> value, int order = __ATOMIC_SEQ_CST, ...) {
    __release(order);
    __exactly<T> old = __relaxed_$1(address, value);
    __acquire(order);
    return old;
}
//: __{,hip_,scoped_,nv_,opencl_,c11_}atomic_fetch_{add,sub,min,max,and,or,xor}
#define $0 __ordered_$2
//: __{,scoped_,nv_}atomic_exchange_n __{hip,opencl,c11}_atomic_exchange __sync_lock_test_and_set
#define $0 __ordered_exchange
//: __sync_fetch_and_{add,sub,and,or,xor}
#define $0 __ordered_$1
//: __atomic_{add,sub,min,max,and,or,xor}_fetch __sync_{add,sub,and,or,xor}_and_fetch
template <class T> __exactly<T> $0(T* address, __exactly<T> value, int order = __ATOMIC_SEQ_CST) {
    return __op_$1(__ordered_$1(address, value, order), value);
}
//: __{,scoped_,nv_}atomic_load_n __{hip,opencl,c11}_atomic_load
template <class T> __exactly<T> $0(T* address, int order = __ATOMIC_SEQ_CST, ...) {
    __exactly<T> value = *(volatile T*)address;
    __acquire(order);
    return value;
}
//: __{,scoped_,nv_}atomic_store_n __{hip,opencl,c11}_atomic_store
template <class T> void $0(T* address, __exactly<T> value, int order = __ATOMIC_SEQ_CST, ...) {
    __release(order);
    *(volatile T*)address = value;
}
//: __atomic_load
void $0(auto* address, auto* result, int order) { *result = __atomic_load_n(address, order); }
//: __atomic_store
void $0(auto* address, auto* value, int order) { __atomic_store_n(address, *value, order); }
//: __{hip,opencl,c11}_atomic_compare_exchange_{strong,weak}
template <class T, class E> bool $0(T* address, E* expected, __exactly<T> value, int order = __ATOMIC_SEQ_CST, ...) {
    __release(order);
    __exactly<T> wanted = *expected, old = __relaxed_compare_swap(address, wanted, value);
    __acquire(order);
    *expected = old;
    return __bits<__unsigned_like<T>>(old) == __bits<__unsigned_like<T>>(wanted);
}
//: __{,scoped_,nv_}atomic_compare_exchange_n
#define $0(address, expected, value, weak, ...) \
    __hip_atomic_compare_exchange_strong(address, expected, value, __VA_ARGS__)
//: __sync_val_compare_and_swap
template <class T> __exactly<T> $0(T* address, __exactly<T> expected, __exactly<T> value) {
    __hip_atomic_compare_exchange_strong(address, &expected, value);
    return expected;
}
//: __{,scoped_,nv_}atomic_thread_fence __sync_synchronize
void $0(...) __op("fence");
