//! LLVM's textual IR, as clang and Triton write it for AMDGPU and NVPTX, from LLVM 19 on.
//!
//! It is in SSA already and taken to be optimised, so its values become the IR's one for one: there are no variables
//! and no outline, and so no rewrites. Buffer accesses and transposing loads are lowered to what costs the same, not to
//! what computes the same.

mod constants;
mod debug;
mod kernel;
mod lexer;
mod lower;
mod parse;
mod syntax;
mod types;

use rustc_hash::FxHashMap;

pub use self::kernel::take_target;
use self::lexer::{Lexer, bare, unescaped_text};
use self::syntax::{Routine, Unit, Variable};
use super::compiled;
use crate::ir::*;
use crate::limits::LLVM_SCALARS;
use crate::options::Language;
use crate::source::{Diagnostic, Severity, Span};
use crate::target::Target;

/// How many bytes at the start are looked at to tell LLVM IR from C: enough for a licence.
const SAMPLE: usize = 1 << 14;

/// It starts with one of a few kinds of line, none of which starts C or a listing.
pub fn recognises(text: &[u8]) -> bool {
    let text = compiled::text(&text[..text.len().min(SAMPLE)]);
    let mut lexer = Lexer::at(&text, 0);
    match std::array::from_fn(|_| lexer.take()) {
        ["source_filename", "=", _] | ["target", "datalayout" | "triple", "="] => true,
        ["define" | "declare", ..] => text.contains('@'),
        [name, "=", _] => name.starts_with(['@', '%', '$']) && text.contains("define "),
        _ => text.trim_start().starts_with("; ModuleID"),
    }
}

/// Triton writes `.llir`.
pub fn has_extension(file_name: &str) -> bool {
    file_name.ends_with(".ll") || file_name.ends_with(".llir")
}

/// What the functions of a module share.
struct Outer<'a> {
    unit: &'a Unit<'a>,
    target: Target,
    /// Of the globals, and of the functions that are defined.
    addresses: FxHashMap<&'a str, (Type, Def)>,
    routines: FxHashMap<&'a str, &'a Routine<'a>>,
    opaques: FxHashMap<OpaqueData, Opaque>,
    /// What is left of [`LLVM_SCALARS`].
    scalars_left: usize,
}

pub fn read(text: &[u8], target: Target) -> Module {
    let text = compiled::text(text);
    let unit = parse::parse(&text);
    let mut module = Module {
        language: Language::Llvm,
        is_optimized: true,
        source_lines: debug::source_lines(&unit),
        diagnostics: unit.diagnostics.clone(),
        ..Module::default()
    };
    let mut outer = Outer {
        unit: &unit,
        target,
        addresses: FxHashMap::default(),
        routines: unit.routines.iter().map(|routine| (routine.name, routine)).collect(),
        opaques: FxHashMap::default(),
        scalars_left: LLVM_SCALARS,
    };
    let defined = || unit.routines.iter().filter(|routine| !routine.blocks.is_empty());
    for routine in defined() {
        let id = module.functions.push(Function::new(String::new(), routine.span));
        outer.addresses.insert(routine.name, (Type::Ptr(Space::Generic), Def::Function(id)));
    }
    add_globals(&mut module, &mut outer);

    let mut assumed = Vec::new();
    for (id, routine) in module.functions.keys().zip(defined()) {
        let Some((function, assumptions)) = lower::lower(&mut module, &mut outer, routine) else {
            let message = format!("this IR has more scalars than the limit of {LLVM_SCALARS}; give fewer kernels");
            module.diagnostics.push(Diagnostic::error(routine.span, message));
            module.kernels.clear();
            break;
        };
        if unit.is_kernel(routine) {
            module.kernels.push(Kernel {
                stage: None,
                function: id,
                symbol: unescaped_text(bare(routine.name)),
                params: kernel::params(routine, &function),
                bounds: unit.bounds(routine),
                launch: Launch::default(),
                assumptions: Vec::new(),
                undecided: None,
            });
        }
        module.functions[id] = function;
        assumed.push(assumptions);
    }
    for index in 0..module.kernels.len() {
        let reached = module.reached_from(&[module.kernels[index].function]);
        module.kernels[index].assumptions =
            reached.iter().flat_map(|id| &assumed[id.as_u32() as usize]).cloned().collect();
    }
    let remarks = remarks(&module, &unit);
    module.diagnostics.extend(remarks);
    module
}

fn add_globals(module: &mut Module, outer: &mut Outer) {
    for Variable { name, span, attributes, ty, initial } in &outer.unit.variables {
        // NVPTX puts a global with no space in global memory.
        let space = types::space(attributes.number("addrspace").filter(|&it| it != 0 && it != 5).unwrap_or(1));
        let id = module.globals.push(GlobalData {
            is_uniform_block: false,
            name: compiled::plain_name(bare(name)).into(),
            span: *span,
            space,
            shape: ty.shape(),
            align: attributes.number("align").unwrap_or(ty.align() as u32).max(1),
            dynamic: space == Space::Shared && initial.is_none() && ty.bytes() == 0,
            immutable: attributes.has("constant") && !attributes.has("externally_initialized"),
            initial: Vec::new(),
        });
        outer.addresses.insert(name, (Type::Ptr(space), Def::Global(id)));
    }
    let address = |name: &str| outer.addresses.get(name).copied();
    for (global, Variable { ty, initial, .. }) in module.globals.values_mut().zip(&outer.unit.variables) {
        let is_known =
            initial.as_ref().and_then(|term| constants::initial((ty, term), 0, &address, &mut global.initial));
        global.immutable &= is_known.is_some();
    }
}

/// What is to be said of IR that is in order.
fn remarks(module: &Module, unit: &Unit) -> Vec<Diagnostic> {
    let mut all = Vec::new();
    if module.kernels.is_empty() && module.diagnostics.iter().all(|it| it.severity != Severity::Error) {
        let message = "there is no kernel here: no function is `amdgpu_kernel` or `ptx_kernel`; \
            for HIP, make the IR with `hipcc -O3 -S -emit-llvm --offload-device-only`";
        all.push(Diagnostic::error(Span::default(), message));
    }
    let is_raw = |it: &&Routine| unit.is_kernel(it) && unit.attribute(&it.attributes, "optnone").is_some();
    all.extend(unit.routines.iter().find(is_raw).map(|routine| {
        Diagnostic::warning(routine.span, "this IR is not optimised, but is analysed as it stands; make it with -O3")
    }));
    let lacking = |routine: &Routine| {
        let mut words = routine.attributes.all.iter().map(|&(word, _)| word);
        let group = words.find(|word| word.starts_with('#') && !unit.groups.contains_key(word))?;
        let message = format!(
            "`attributes {group}` is missing, with the GPU and the bounds that it states; is the IR cut short?"
        );
        Some(Diagnostic::error(routine.span, message))
    };
    all.extend(unit.routines.iter().filter(|it| unit.is_kernel(it)).find_map(lacking));
    all
}
