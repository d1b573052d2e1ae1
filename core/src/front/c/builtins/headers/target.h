// The macros that compilers define. The few that they follow from are in predefined.rs.

//: __AMDGCN_WAVEFRONT_SIZE{,__}
#ifdef __AMDGCN__
#define $0 __WAVE_SIZE__
#endif
//: __AMDGPU__ __AMD__ __HAS_FMA{,F}__ __HAS_LDEXPF__ __HAS_FP64__
#ifdef __AMDGCN__
#define $0 1
#endif
//: __clang__ __llvm__
#if defined(__AMDGCN__) && !defined(__CUDACC__)
#define $0 1
#endif
//: __clang_major__
#ifdef __clang__
#define $0 19
#endif
//: __GNUC__
#ifdef __cplusplus
#define $0 4
#endif
//: __STDC__ __LP64__ __LITTLE_ENDIAN__ FP_FAST_FMA{,F}
#define $0 1
//: __BYTE_ORDER__ __ORDER_LITTLE_ENDIAN__
#define $0 1234
//: __ORDER_BIG_ENDIAN__
#define $0 4321
//: __SIZEOF_{POINTER,LONG,SIZE_T}__
#define $0 8

//: __HIP_DEVICE_COMPILE__ __HIP_ARCH_HAS_{DOUBLES,WARP_VOTE,WARP_BALLOT,WARP_SHUFFLE,FLOAT_ATOMIC_ADD,3DGRID}__
#ifdef __HIPCC__
#define $0 1
#endif
//: __HIP_ARCH_HAS_{GLOBAL,SHARED}_{INT32_ATOMICS,INT64_ATOMICS,FLOAT_ATOMIC_EXCH}__
#ifdef __HIPCC__
#define $0 1
#endif
//: __HIP__ __HIP_PLATFORM_AMD__
#if defined(__HIPCC__) && defined(__AMDGCN__)
#define $0 1
#endif
//: __HIP_PLATFORM_NVIDIA__
#if defined(__HIPCC__) && !defined(__AMDGCN__)
#define $0 1
#endif
//: HIP_VERSION{,_MAJOR,_MINOR,_PATCH}
#ifdef __HIPCC__
#define HIP_VERSION_MAJOR 6
#define HIP_VERSION_MINOR 3
#define HIP_VERSION_PATCH 0
#define HIP_VERSION 60300000
#endif
//: __NVCC__ CUDA{,RT}_VERSION __CUDACC_VER_{MAJOR,MINOR}__
#ifdef __CUDACC__
#define __NVCC__ 1
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 8
#define CUDA_VERSION 12080
#define CUDART_VERSION 12080
#endif
