//! The front ends: the only code that knows a language.

pub mod amdgcn;
mod asm;
mod c;
mod compiled;
mod input;
pub mod llvm;
mod meanings;
pub mod ptx;

pub use self::c::Unexpanded;
pub use self::compiled::plain_name;
pub use self::input::{is_source, may_have_kernels, recognise};
use crate::ir::Module;
use crate::options::{Language, Options};
use crate::source::{Diagnostic, FileId, Severity, Sources, Span};
use crate::target::Target;

/// The kernels of the main file, as they are written. Whatever is wrong is among the module's diagnostics.
///
/// A listing has no IR, and is read by [`amdgcn::read`].
pub fn read(sources: &mut Sources, options: &Options, language: Language, target: Target) -> Module {
    match language {
        Language::Ptx => return noting_dynamic_lds(ptx::read(sources[FileId::MAIN].code()), options),
        Language::Llvm => return noting_dynamic_lds(llvm::read(sources[FileId::MAIN].code(), target), options),
        Language::Hip | Language::Cuda | Language::OpenCl | Language::Glsl | Language::Hlsl | Language::Amdgcn => {}
    }
    let mut module = c::read(sources, options, language, target);
    let file = &sources[FileId::MAIN];
    let has_errors = module.diagnostics.iter().any(|it| it.severity == Severity::Error);
    let is_bare = module.kernels.iter().all(|kernel| module.functions[kernel.function].span.range().is_empty());
    if is_bare && let Some(message) = input::is_foreign(&file.text) {
        return Module {
            language,
            diagnostics: vec![Diagnostic::error(Span::default(), message)],
            ..Module::default()
        };
    }
    if module.kernels.is_empty() && !has_errors {
        module.diagnostics.push(Diagnostic::error(Span::default(), input::explain_no_kernel(&file.text, language)));
    }
    if let Some(damage) = file.damage() {
        let message = format!("this text has {damage}; read without them");
        module.diagnostics.push(Diagnostic::note(Span::default(), message));
    }
    module
}

/// A compiler's output has no host code that could show the launch.
fn noting_dynamic_lds(mut module: Module, options: &Options) -> Module {
    if let Some(global) = module.globals.values().find(|it| it.dynamic && options.dynamic_lds.is_none()) {
        let message =
            format!("the launch decides the size of `{}`, so it is not counted; --dynamic-lds gives it", global.name);
        module.diagnostics.push(Diagnostic::note(global.span, message));
    }
    module
}
