// Other spellings of keywords, and what C's own headers declare.

//: __{asm,const,inline,signed,volatile}{,__}
#define $0 $1
//: __restrict restrict
#define $0 __restrict__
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
//: const{eval,init}
#define $0 constexpr
//: dynamic_cast
#define $0 static_cast
//: __extension__ thread_local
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
//: __{,U}INT{8,16,32,64,PTR}_TYPE__
#define $0 __$1INT$2
//: __{,U}INT{8,16,32,64,PTR}
typedef signed char __INT8; typedef short __INT16; typedef int __INT32; typedef long __INT64, __INTPTR;
typedef unsigned char __UINT8; typedef unsigned short __UINT16; typedef unsigned __UINT32;
typedef unsigned long __UINT64, __UINTPTR;
//: int{8,16,32,64}_t
typedef __INT$1 $0;
//: uint{8,16,32,64}_t
typedef __UINT$1 $0;
//: size_t uintptr_t
typedef unsigned long $0;
//: ssize_t ptrdiff_t intptr_t
typedef long $0;
//: u{char,short,int,long}
typedef unsigned $1 $0;
//: __extended_vector
template <class T, unsigned N> struct __attribute__((extended_vector)) __extended_vector;
//: printf
int printf(const char*, ...) __op("prints");
//: memcpy __builtin_memcpy
void $0(void*, const void*, unsigned long) __op("copy");
//: memset __builtin_memset
void $0(void*, char, unsigned long) __op("fill");
