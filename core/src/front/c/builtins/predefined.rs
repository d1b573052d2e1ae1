//! The macros that the target and the language define, and the headers that need not be supplied.

use std::fmt::Write;

use crate::options::{Language, Options};
use crate::target::Target;

/// Those that the others, in `headers/target.h`, follow from.
pub fn predefined(language: Language, target: Target, options: &Options) -> String {
    /// What CUDA code is told on an AMD target: the oldest that has all which is built in.
    const CUDA_STAND_IN: &str = "80";
    let (gpu, mut text) = (target.gpu, String::from("#define __op asm\n"));
    let mut define = |definition: &str| _ = writeln!(text, "#define {definition}");
    define(&format!("__WAVE_SIZE__ {}", target.wave));
    if language.is_shader() {
        return text;
    }
    if gpu.is_amd() {
        define("__AMDGCN__ 1");
        define(&format!("__{}__ 1", gpu.name.replace('-', "_")));
        define(&format!("__GFX{}__ 1", gpu.generation));
    }
    if language == Language::OpenCl {
        ["__OPENCL_VERSION__ 200", "__OPENCL_C_VERSION__ 200"].into_iter().for_each(&mut define);
    } else {
        define("__cplusplus 201703L");
    }
    if language == Language::Hip {
        define("__HIPCC__ 1");
    }
    // On NVIDIA, HIP goes through CUDA's compiler.
    if language == Language::Cuda || language == Language::Hip && gpu.is_nvidia() {
        let number = gpu.name.strip_prefix("sm_").map(|number| number.trim_end_matches(char::is_alphabetic));
        define("__CUDACC__ 1");
        define(&format!("__CUDA_ARCH__ {}0", number.unwrap_or(CUDA_STAND_IN)));
    }
    if options.fast_math {
        define(if language == Language::OpenCl { "__FAST_RELAXED_MATH__ 1" } else { "__FAST_MATH__ 1" });
    }
    text
}

/// Folders whose headers are built in, or are for the host alone.
const FOLDERS: &str = "hip cuda cooperative_groups rocwmma CL OpenCL GL sys linux hipblas rocblas hipfft hipsparse";

/// The same for single headers, without their `.h`.
const HEADERS: &str = "assert ctype errno fcntl fenv float getopt inttypes limits locale malloc math memory mpi omp \
    pthread signal stdarg stdbool stddef stdint stdio stdlib string strings time unistd wchar windows \
    builtin_types channel_descriptor cooperative_groups cuComplex cublas cublas_v2 cuda cuda_bf16 cuda_fp16 cuda_fp8 \
    cuda_gl_interop cuda_pipeline cuda_pipeline_primitives cuda_profiler_api cuda_runtime cuda_runtime_api \
    cuda_texture_types cufft curand cusparse device_atomic_functions device_functions device_launch_parameters \
    device_types driver_types hipblas host_defines math_constants math_functions mma nvrtc sm_20_atomic_functions \
    sm_30_intrinsics surface_functions texture_fetch_functions texture_types vector_functions vector_types \
    thrust/complex thrust/functional thrust/pair thrust/swap";

/// What to read in place of a standard or vendor header: mostly nothing, since its names are known anyway.
pub fn header(path: &str) -> Option<&'static str> {
    if path.rsplit('/').next() == Some("native_rt.h") {
        return Some("#pragma clang fp contract(off)\n#define RT __attribute__((device, always_inline))\n");
    }
    // CUDA code that is built for AMD may include it from a header of its own.
    if path == "hip/hip_runtime.h" {
        return Some("#ifdef __AMDGCN__\n#define __HIP_PLATFORM_AMD__ 1\n#endif\n");
    }
    let among = |list: &str, word: &str| list.split_ascii_whitespace().any(|known| known == word);
    let is_known = !path.contains(['.', '/'])
        || path.split_once('/').is_some_and(|(folder, _)| among(FOLDERS, folder))
        || path.strip_suffix(".h").is_some_and(|name| among(HEADERS, name));
    is_known.then_some("")
}
