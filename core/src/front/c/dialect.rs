//! The languages that this front end reads.

use crate::options::Language;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// HIP and CUDA.
    Cpp,
    OpenCl,
    Glsl,
    Hlsl,
}

impl Dialect {
    /// `None` for a language that has a front end of its own.
    pub fn of(language: Language) -> Option<Dialect> {
        match language {
            Language::Hip | Language::Cuda => Some(Dialect::Cpp),
            Language::OpenCl => Some(Dialect::OpenCl),
            Language::Glsl => Some(Dialect::Glsl),
            Language::Hlsl => Some(Dialect::Hlsl),
            Language::Llvm | Language::Ptx | Language::Amdgcn => None,
        }
    }

    pub fn is_shader(self) -> bool {
        match self {
            Dialect::Cpp | Dialect::OpenCl => false,
            Dialect::Glsl | Dialect::Hlsl => true,
        }
    }

    /// Whether `new`, `this` and their kin are keywords.
    pub fn has_classes(self) -> bool {
        match self {
            Dialect::Cpp | Dialect::Hlsl => true,
            Dialect::OpenCl | Dialect::Glsl => false,
        }
    }

    /// Whether a file may hold code for the host too.
    pub fn has_host_code(self) -> bool {
        match self {
            Dialect::Cpp => true,
            Dialect::OpenCl | Dialect::Glsl | Dialect::Hlsl => false,
        }
    }
}
