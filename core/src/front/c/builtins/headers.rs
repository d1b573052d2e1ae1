//! The built-in headers. The build script reads this file too, to index their sections.

/// What a section starts with. The patterns of its names fill the rest of that line.
pub const SECTION_START: &str = "\n//: ";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialects {
    All,
    /// HIP, CUDA and OpenCL C.
    Kernels,
    HipAndCuda,
    OpenCl,
    Shaders,
    Glsl,
    Hlsl,
}

pub const HEADERS: &[(Dialects, &str)] = &[
    (Dialects::All, include_str!("headers/helpers.h")),
    (Dialects::Kernels, include_str!("headers/language.h")),
    (Dialects::Kernels, include_str!("headers/target.h")),
    (Dialects::Kernels, include_str!("headers/clang.h")),
    (Dialects::Kernels, include_str!("headers/maths.h")),
    (Dialects::Kernels, include_str!("headers/amdgcn.h")),
    (Dialects::HipAndCuda, include_str!("headers/hip.h")),
    (Dialects::HipAndCuda, include_str!("headers/hip_maths.h")),
    (Dialects::HipAndCuda, include_str!("headers/half.h")),
    (Dialects::HipAndCuda, include_str!("headers/textures.h")),
    (Dialects::HipAndCuda, include_str!("headers/groups.h")),
    (Dialects::HipAndCuda, include_str!("headers/complex.h")),
    (Dialects::HipAndCuda, include_str!("headers/std.h")),
    (Dialects::HipAndCuda, include_str!("headers/concepts.h")),
    (Dialects::HipAndCuda, include_str!("headers/translator.h")),
    (Dialects::OpenCl, include_str!("headers/opencl.h")),
    (Dialects::OpenCl, include_str!("headers/opencl_maths.h")),
    (Dialects::Shaders, include_str!("headers/shader.h")),
    (Dialects::Glsl, include_str!("headers/glsl.h")),
    (Dialects::Glsl, include_str!("headers/glsl_images.h")),
    (Dialects::Hlsl, include_str!("headers/hlsl.h")),
    (Dialects::Hlsl, include_str!("headers/hlsl_resources.h")),
];
