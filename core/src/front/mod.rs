//! The front ends: the only code that knows a language.

pub mod amdgcn;
mod c;
mod compiled;

use crate::ir::Module;
use crate::options::{Language, Options};
use crate::source::{FileId, Sources};
use crate::target::Target;

/// The kernels of the main file, as they are written. Whatever is wrong is among the module's diagnostics.
pub fn read(sources: &mut Sources, options: &Options, target: Target) -> Module {
    let language = options.language.unwrap_or_else(|| language_of(&sources[FileId::MAIN].name));
    c::read(sources, options, language, target)
}

fn language_of(file_name: &str) -> Language {
    match file_name.rsplit('.').next() {
        Some("cl") => Language::OpenCl,
        Some("cu" | "cuh") => Language::Cuda,
        _ => Language::Hip,
    }
}
pub mod ptx;
pub mod remarks;
