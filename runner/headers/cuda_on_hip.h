// CUDA's spellings in terms of HIP's, so that a CUDA kernel compiles for an AMD target.
//
// A warp becomes a wave, as it does in a port. A mask is taken to name all the lanes that get there.
#pragma once

#ifndef __HIPCC_RTC__
#include <hip/hip_bfloat16.h>
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_fp16.h>
#endif

using cudaTextureObject_t = hipTextureObject_t;
using cudaSurfaceObject_t = hipSurfaceObject_t;
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };

#define WAVEFIT_CUDA __device__ static inline __attribute__((always_inline, nodebug))

#ifndef __grid_constant__
#define __grid_constant__
#endif
#define CUDART_INF_F __builtin_inff()
#define CUDART_INF __builtin_inf()
#define CUDART_NAN_F __builtin_nanf("")
#define CUDART_PI 3.141592653589793
#define CUDART_PI_F 3.14159265f

#define __shfl_sync(mask, ...) __shfl(__VA_ARGS__)
#define __shfl_up_sync(mask, ...) __shfl_up(__VA_ARGS__)
#define __shfl_down_sync(mask, ...) __shfl_down(__VA_ARGS__)
#define __shfl_xor_sync(mask, ...) __shfl_xor(__VA_ARGS__)
#define __ballot_sync(mask, ...) __ballot(__VA_ARGS__)
#define __all_sync(mask, ...) __all(__VA_ARGS__)
#define __any_sync(mask, ...) __any(__VA_ARGS__)
#define __activemask() __ballot(1)
#define __syncwarp(...) wavefit_sync_wave()
#define __trap() __builtin_trap()
#define __nanosleep(nanoseconds) __builtin_amdgcn_s_sleep(1)
#define atomicAdd_block(address, value) \
    __hip_atomic_fetch_add(address, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP)

WAVEFIT_CUDA void wavefit_sync_wave() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

// Cache hints.
template <class _Type> WAVEFIT_CUDA _Type __ldg(const _Type* _from) { return *_from; }
template <class _Type> WAVEFIT_CUDA _Type __ldca(const _Type* _from) { return *_from; }
template <class _Type> WAVEFIT_CUDA _Type __ldcg(const _Type* _from) { return *_from; }
template <class _Type> WAVEFIT_CUDA _Type __ldcs(const _Type* _from) { return *_from; }
template <class _Type> WAVEFIT_CUDA void __stcg(_Type* _to, _Type _value) { *_to = _value; }
template <class _Type> WAVEFIT_CUDA void __stcs(_Type* _to, _Type _value) { *_to = _value; }

WAVEFIT_CUDA int __dp4a(int _a, int _b, int _sum) {
    for (int _shift = 0; _shift < 32; _shift += 8) _sum += (signed char)(_a >> _shift) * (signed char)(_b >> _shift);
    return _sum;
}

#if !__HIP_NO_IMAGE_SUPPORT
template <class _Type>
WAVEFIT_CUDA _Type surf2Dread(hipSurfaceObject_t _surface, int _x, int _y, cudaSurfaceBoundaryMode = {}) {
    _Type _texel;
    surf2Dread(&_texel, _surface, _x, _y);
    return _texel;
}
template <class _Type>
WAVEFIT_CUDA void surf2Dwrite(_Type _texel, hipSurfaceObject_t _surface, int _x, int _y, cudaSurfaceBoundaryMode) {
    surf2Dwrite(_texel, _surface, _x, _y);
}
#endif

using __nv_bfloat16 = hip_bfloat16;
using nv_bfloat16 = hip_bfloat16;
WAVEFIT_CUDA float __bfloat162float(hip_bfloat16 _x) { return float(_x); }
WAVEFIT_CUDA hip_bfloat16 __float2bfloat16(float _x) { return hip_bfloat16(_x); }
WAVEFIT_CUDA hip_bfloat16 __float2bfloat16_rn(float _x) { return hip_bfloat16(_x); }

#undef WAVEFIT_CUDA
