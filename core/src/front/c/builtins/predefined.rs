//! The macros that the target and the language define, and the headers that need not be supplied.

use std::fmt::Write;

use crate::options::{Language, Options};
use crate::target::Target;

pub fn predefined(language: Language, target: Target, options: &Options) -> String {
    let (gpu, mut text) = (target.gpu, String::from("#define __op asm\n"));
    let mut define = |definition: &str| _ = writeln!(text, "#define {definition}");
    define(&format!("__WAVE_SIZE__ {}", target.wave));
    if gpu.is_amd() {
        ["__AMDGCN__ 1", "__AMDGPU__ 1"].into_iter().for_each(&mut define);
        define(&format!("__{}__ 1", gpu.name));
        define(&format!("__GFX{}__ 1", gpu.generation));
        define(&format!("__AMDGCN_WAVEFRONT_SIZE {}", target.wave));
        define(&format!("__AMDGCN_WAVEFRONT_SIZE__ {}", target.wave));
    }
    let architecture = gpu.name.strip_prefix("sm_").map_or("80", |number| number.trim_end_matches(char::is_alphabetic));
    match language {
        Language::OpenCl => ["__OPENCL_VERSION__ 200", "__OPENCL_C_VERSION__ 200"].into_iter().for_each(&mut define),
        Language::Cuda => {
            ["__cplusplus 201703L", "__CUDACC__ 1"].into_iter().for_each(&mut define);
            define(&format!("__CUDA_ARCH__ {architecture}0"));
        }
        _ => {
            ["__cplusplus 201703L", "__HIPCC__ 1", "__HIP__ 1", "__HIP_DEVICE_COMPILE__ 1"]
                .into_iter()
                .for_each(&mut define);
            define(if gpu.is_amd() { "__HIP_PLATFORM_AMD__ 1" } else { "__HIP_PLATFORM_NVIDIA__ 1" });
        }
    }
    if options.fast_math {
        define("__FAST_MATH__ 1");
    }
    text
}

/// What to read in place of a standard or vendor header: mostly nothing, since its names are known anyway.
pub fn header(path: &str) -> Option<&'static str> {
    const FOLDERS: &[&str] = &["hip/", "cuda", "CL/", "sys/", "cooperative_groups", "device_", "vector_", "math_"];
    const C: &[&str] = &[
        "assert", "float", "inttypes", "limits", "math", "stdbool", "stddef", "stdint", "stdio", "stdlib", "string",
        "time",
    ];
    let is_standard = !path.contains(['.', '/']) || path.strip_suffix(".h").is_some_and(|name| C.contains(&name));
    match path.rsplit('/').next() {
        Some("native_rt.h") => {
            Some("#pragma clang fp contract(off)\n#define RT __attribute__((device, always_inline))\n")
        }
        _ => (is_standard || FOLDERS.iter().any(|start| path.starts_with(start))).then_some(""),
    }
}
