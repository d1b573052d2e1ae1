// Other spellings of keywords, and what C's own headers declare.

//: __{asm,const,inline,signed,volatile}{,__}
#define $0 $1
//: __restrict restrict
#define $0 __restrict__
//: __auto_type
#define $0 auto
//: __attribute
#define $0 __attribute__
//: {,__}typeof
#define $0 __typeof__
//: __alignof{,__} _Alignof
#define $0 alignof
//: _Alignas
#define $0 alignas
//: _Bool
#define $0 bool
//: _Static_assert
#define $0 static_assert
//: consteval
#define $0 constexpr
//: dynamic_cast
#define $0 static_cast
//: __extension__ thread_local _Noreturn constinit
#define $0
//: __fp16
#define $0 _Float16
//: and
#define and &&
//: or
#define or ||
//: not
#define not !
//: xor
#define xor ^
//: NULL
#define NULL nullptr
//: __{func,FUNCTION,PRETTY_FUNCTION}__
#define $0 ""
//: __PASTE
#define __PASTE(a, b) __PASTE_EXPANDED(a, b)
#define __PASTE_EXPANDED(a, b) a##b

//: __{,U}INT{8,16,32,64,PTR}_TYPE__
#define $0 __$1INT$2
//: __{,U}INT{8,16,32,64,PTR}
typedef signed char __INT8; typedef short __INT16; typedef int __INT32; typedef long __INT64, __INTPTR;
typedef unsigned char __UINT8; typedef unsigned short __UINT16; typedef unsigned __UINT32;
typedef unsigned long __UINT64, __UINTPTR;
//: {,__}int{8,16,32}_t
typedef __INT$2 $0;
//: {,__}uint{8,16,32}_t
typedef __UINT$2 $0;
//: {,__}int64_t {,__}uint64_t
// hiprtc makes them `long long`, which shows in a kernel's symbol.
#ifdef __HIP_PLATFORM_AMD__
typedef long long $1int64_t; typedef unsigned long long $1uint64_t;
#else
typedef long $1int64_t; typedef unsigned long $1uint64_t;
#endif
//: int_least{8,16,32,64}_t int_fast{8,64}_t
typedef __INT$1 $0;
//: uint_least{8,16,32,64}_t uint_fast{8,64}_t u_int{8,16,32,64}_t
typedef __UINT$1 $0;
//: size_t uintptr_t uintmax_t uint_fast{16,32}_t __SIZE_TYPE__
typedef unsigned long $0;
//: ssize_t ptrdiff_t intptr_t intmax_t int_fast{16,32}_t clock_t __PTRDIFF_TYPE__
typedef long $0;
//: u{char,short,int,long} u_{char,short,int,long}
typedef unsigned $1 $0;
//: {float,double}_t
typedef $1 $0;
//: INT{8,16,32}_C UINT{8,16}_C
#define $0(number) number
//: UINT32_C
#define $0(number) number##U
//: {,U}INT64_C
#define $0(number) number##$1L
//: offsetof __builtin_offsetof
#define $0(type, member) ((size_t)&((type*)0)->member)

//: CHAR_BIT __CHAR_BIT__
#define $0 8
//: {,S}CHAR_MAX INT8_MAX
#define $0 127
//: SHRT_MAX INT16_MAX
#define $0 32767
//: INT{,32}_MAX __INT_MAX__ RAND_MAX
#define $0 2147483647
//: {LONG,INT64,INTPTR,PTRDIFF}_MAX __LONG_MAX__
#define $0 9223372036854775807L
//: LLONG_MAX __LONG_LONG_MAX__
#define $0 9223372036854775807LL
//: {CHAR,SCHAR,SHRT,INT,LONG,LLONG,INT8,INT16,INT32,INT64,INTPTR,PTRDIFF}_MIN
#define $0 (-$1_MAX - 1)
//: U{CHAR,INT8}_MAX
#define $0 255
//: U{SHRT,INT16}_MAX
#define $0 65535
//: UINT{,32}_MAX
#define $0 4294967295U
//: {ULONG,UINT64,UINTPTR,SIZE}_MAX
#define $0 18446744073709551615UL
//: ULLONG_MAX
#define $0 18446744073709551615ULL

//: __{FLT,DBL,HALF}_{MAX,MIN,EPSILON,DENORM_MIN,MANT_DIG,DIG,MAX_EXP,MIN_EXP}__
#define __FLT_MAX__ 0x1.fffffep127f
#define __FLT_MIN__ 0x1p-126f
#define __FLT_EPSILON__ 0x1p-23f
#define __FLT_DENORM_MIN__ 0x1p-149f
#define __FLT_MANT_DIG__ 24
#define __FLT_DIG__ 6
#define __FLT_MAX_EXP__ 128
#define __FLT_MIN_EXP__ (-125)
#define __DBL_MAX__ 0x1.fffffffffffffp1023
#define __DBL_MIN__ 0x1p-1022
#define __DBL_EPSILON__ 0x1p-52
#define __DBL_DENORM_MIN__ 4.9406564584124654e-324
#define __DBL_MANT_DIG__ 53
#define __DBL_DIG__ 15
#define __DBL_MAX_EXP__ 1024
#define __DBL_MIN_EXP__ (-1021)
#define __HALF_MAX__ ((_Float16)65504.0f)
#define __HALF_MIN__ ((_Float16)0x1p-14f)
#define __HALF_EPSILON__ ((_Float16)0x1p-10f)
#define __HALF_DENORM_MIN__ ((_Float16)0x1p-24f)
#define __HALF_MANT_DIG__ 11
#define __HALF_DIG__ 3
#define __HALF_MAX_EXP__ 16
#define __HALF_MIN_EXP__ (-13)
//: {FLT,DBL}_{MAX,MIN,EPSILON,MANT_DIG,DIG,MAX_EXP,MIN_EXP}
#define $0 __$1_$2__
//: FLT_RADIX
#define $0 2
//: MAXFLOAT
#define $0 __FLT_MAX__
//: INFINITY HUGE_VALF
#define $0 __builtin_inff()
//: HUGE_VAL
#define $0 __builtin_inf()
//: NAN
#define $0 __builtin_nanf("")

//: M_{E,LOG2E,LOG10E,LN2,LN10,PI,PI_2,PI_4,1_PI,2_PI,2_SQRTPI,SQRT2,SQRT1_2}
#define M_E 2.71828182845904523536
#define M_LOG2E 1.44269504088896340736
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440

//: printf
int printf(const char*, ...) __op("prints");
//: {,__builtin_}mem{cpy,move} __builtin_memcpy_inline
void* $0(void*, const void*, unsigned long) __op("copy");
//: {,__builtin_}memset
void* $0(void*, char, unsigned long) __op("fill");
//: malloc
void* malloc(unsigned long) __op("anything");
//: free
void free(void*) __op("anything");
//: abort __trap __brkpt __builtin_{,debug}trap __builtin_abort __assert_fail
void $0(...) __op("volatile");
//: assert
// The second word of the name is whatever the user's `NDEBUG` expands to.
#define assert(...) __PASTE(__assert_, NDEBUG)(__VA_ARGS__)
#define __assert_NDEBUG(...) ((__VA_ARGS__) ? (void)0 : __assert_fail())
#define __assert_(...) ((void)0)
#define __assert_1(...) ((void)0)
