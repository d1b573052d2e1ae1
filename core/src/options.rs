//! What the user chose, apart from the text: the command line's flags and the page's fields.
//!
//! Links store this type, so a field keeps its name and meaning, and a new one has a default.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    /// A processor (`gfx1100`, `sm_90`) or a product (`RX 7900`).
    pub target: Option<String>,
    /// Lanes in a wave, on targets that offer a choice.
    pub wave: Option<u32>,
    /// RDNA only: a workgroup stays on one compute unit, not on a pair of them.
    pub cu_mode: bool,
    /// Intel only: a thread has 256 GRFs, and half as many threads fit.
    pub large_grf: bool,
    /// A plain or mangled name, or a template with its arguments: `gemm<float, 8>`.
    pub kernel: Option<String>,
    /// Threads in a workgroup.
    pub workgroup: Option<u32>,
    /// Bytes of LDS that the launch adds to the kernel's own.
    pub dynamic_lds: Option<u32>,
    /// A what-if: the registers that the compiler may use, in place of those that the kernel's bounds allow.
    pub vgpr_budget: Option<u32>,
    /// Recognised from the text when absent.
    pub language: Option<Language>,
    /// That of a shader. Recognised from the text and the file's name when absent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stage: Option<ShaderStage>,
    /// `NAME` or `NAME=VALUE`, as after `-D`.
    pub defines: Vec<String>,
    pub include_dirs: Vec<String>,
    /// Files to read before the main one.
    pub includes: Vec<String>,
    pub fast_math: bool,
    /// Keeps a multiply and the add after it apart, as `-ffp-contract=off` does.
    pub no_contraction: bool,
    pub flush_denormals: bool,
    pub what_if: WhatIf,
}

impl Options {
    /// The macro that `NAME`, `NAME=VALUE` or `NAME(x)=VALUE` defines.
    pub fn defined_name(define: &str) -> &str {
        define.split(['=', '(']).next().unwrap_or(define)
    }
}

/// Forms of memory access to do without, in order to see what takes their place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct WhatIf {
    pub no_blends: bool,
    pub no_gathers: bool,
    pub no_scatters: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    #[default]
    Hip,
    Cuda,
    OpenCl,
    Glsl,
    Hlsl,
    Llvm,
    Ptx,
    Amdgcn,
}

impl Language {
    pub fn is_shader(self) -> bool {
        match self {
            Language::Glsl | Language::Hlsl => true,
            Language::Hip | Language::Cuda | Language::OpenCl | Language::Llvm | Language::Ptx | Language::Amdgcn => {
                false
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ShaderStage {
    Compute,
    Fragment,
    Vertex,
}

impl ShaderStage {
    pub fn word(self) -> &'static str {
        match self {
            ShaderStage::Compute => "compute",
            ShaderStage::Fragment => "fragment",
            ShaderStage::Vertex => "vertex",
        }
    }
}
