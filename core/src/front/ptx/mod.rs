//! PTX, as nvcc, NVRTC, clang and Triton write it, lowered to the IR as written.
//!
//! Every register is a named variable and every instruction a statement, so the analyses and the
//! rewrites work as they do on C. Addresses are taken to have 64 bits.

mod arithmetic;
mod body;
mod calls;
mod effects;
mod emit;
mod lexer;
mod memory;
mod pointers;
mod registers;
mod syntax;
mod types;
mod warp;

use body::Lowerer;
use lexer::Lexer;
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::{Operand, Routine, Variable};

use super::compiled;
use crate::ir::*;
use crate::options::Language;
use crate::source::{Assumption, Span};
use crate::target::{GPUS, Gpu};

/// How many bytes at the start are looked at to tell PTX from C: enough for a licence.
const SAMPLE: usize = 1 << 14;

/// PTX starts with a directive, which no C does.
pub fn recognises(text: &[u8]) -> bool {
    let text = compiled::text(&text[..text.len().min(SAMPLE)]);
    let first = Lexer::new(&text).peek();
    [".version", ".target", ".visible", ".entry", ".func", ".extern", ".address_size"].contains(&first)
        && [".entry", ".func", "sm_"].iter().any(|word| text.contains(word))
}

/// The target for this PTX, where it is not just the one `chosen`. That is the GPU that `.target` names, or else the
/// oldest known one that can run such code; and a suffix such as the `a` of `sm_90a` holds for a chosen GPU too.
/// The error is for code that none can run.
pub fn target(text: &[u8], chosen: Option<&str>) -> Result<Option<String>, String> {
    let text = compiled::text(&text[..text.len().min(SAMPLE)]);
    let number = |name: &str| name.strip_prefix("sm_")?.trim_end_matches(['a', 'f']).parse::<u32>().ok();
    let mut lexer = Lexer::new(&text);
    while !matches!(lexer.take(), ".target" | "") {}
    let stated = lexer.peek();
    let Some(wanted) = number(stated) else { return Ok(None) };
    let is_chosen = |gpu: &Gpu| chosen.is_none_or(|name| Gpu::named(name) == Ok(gpu));
    if stated.ends_with(['a', 'f']) && Gpu::named(stated).is_ok_and(is_chosen) {
        return Ok(Some(stated.into()));
    }
    // CUDA 13 compiles for nothing before Turing, so Volta is chosen only by name.
    let oldest = if wanted < 70 { 75 } else { wanted };
    match GPUS.iter().filter(|gpu| number(gpu.name) >= Some(oldest)).min_by_key(|gpu| number(gpu.name)) {
        _ if chosen.is_some() => Ok(None),
        Some(gpu) => Ok(Some(gpu.name.into())),
        None => Err(format!("this PTX is for sm_{wanted}, which wavefit does not know; give a GPU with --target")),
    }
}

/// The names outside every function.
#[derive(Default)]
struct Outer<'a> {
    globals: FxHashMap<&'a str, Global>,
    functions: FxHashMap<&'a str, (FuncId, &'a Routine<'a>)>,
    /// Those declared inside a function, by where. A function may be lowered more than once.
    inner_globals: FxHashMap<Span, Global>,
    opaques: FxHashMap<String, Opaque>,
}

impl Outer<'_> {
    fn address(&self, name: &str, module: &Module) -> Option<(Type, Def)> {
        let variable = self.globals.get(name).map(|&id| (Type::Ptr(module.globals[id].space), Def::Global(id)));
        variable.or_else(|| self.functions.get(name).map(|&(id, _)| (Type::Ptr(Space::Generic), Def::Function(id))))
    }
}

fn global(variable: &Variable, space: Space) -> GlobalData {
    GlobalData {
        is_uniform_block: false,
        name: variable.name.into(),
        span: variable.span,
        space,
        shape: variable.shape(),
        align: variable.alignment(),
        dynamic: space == Space::Shared && variable.length == Some(0),
        immutable: false,
        initial: Vec::new(),
    }
}

fn initial_values(operand: &Operand, ty: Type, outer: &Outer, module: &Module, into: &mut Vec<Initial>) {
    let (ty, value) = match *operand {
        Operand::Group(ref members) => {
            return members.iter().for_each(|it| initial_values(it, ty, outer, module, into));
        }
        Operand::Integer(value) if ty.is_float() => (ty, Def::Const(eval::from_f64(ty, value as f64))),
        Operand::Integer(value) => (ty, Def::Const(value as u64 & ty.mask())),
        Operand::Single(bits) => (ty, Def::Const(u64::from(bits) & ty.mask())),
        Operand::Double(value) => {
            (ty, Def::Const(if ty.is_float() { eval::from_f64(ty, value) } else { value.to_bits() & ty.mask() }))
        }
        Operand::Name(name, 0) => {
            outer.address(name, module).filter(|(it, _)| it.bits() == ty.bits()).unwrap_or((ty, Def::Const(0)))
        }
        _ => (ty, Def::Const(0)),
    };
    into.push(Initial { offset: into.len() as u32 * ty.bytes(), ty, value });
}

pub fn read(text: &[u8]) -> Module {
    let text = compiled::text(text);
    let mut unit = syntax::parse(&text);
    let mut module =
        Module { language: Language::Ptx, diagnostics: std::mem::take(&mut unit.diagnostics), ..Module::default() };
    let mut outer = Outer::default();
    let defined = || unit.routines.iter().filter(|routine| !routine.body.is_empty());
    for routine in defined() {
        let id = module.functions.push(Function::new(String::new(), routine.span));
        outer.functions.insert(routine.name, (id, routine));
    }
    for variable in &unit.variables {
        let mut data = global(variable, variable.space().filter(|&it| it != Space::Private).unwrap_or(Space::Global));
        let ty = variable.element().0;
        variable.initial.iter().for_each(|values| initial_values(values, ty, &outer, &module, &mut data.initial));
        if variable.length == Some(0) && !data.initial.is_empty() {
            data.shape = Shape::Array { element: Shape::Scalar(ty).into(), length: data.initial.len() as u32 }.into();
        }
        outer.globals.insert(variable.name, module.globals.push(data));
    }
    let mut assumed = Vec::new();
    for (id, routine) in module.functions.keys().zip(defined()) {
        let (params, assumptions) = lower(&mut module, &mut outer, id, routine);
        assumed.push(assumptions);
        if routine.is_kernel {
            let (symbol, bounds) = (routine.name.to_owned(), routine.bounds);
            module.kernels.push(Kernel {
                stage: None,
                function: id,
                symbol,
                params,
                bounds,
                launch: Launch::default(),
                assumptions: Vec::new(),
                undecided: None,
            });
        }
    }
    for index in 0..module.kernels.len() {
        let reached = module.reached_from(&[module.kernels[index].function]);
        module.kernels[index].assumptions =
            reached.iter().flat_map(|id| &assumed[id.as_u32() as usize]).cloned().collect();
    }
    module
}

/// Tries with 32-bit pointers in 64-bit registers, then without those that held more, then with none.
fn lower<'a>(
    module: &mut Module,
    outer: &mut Outer<'a>,
    id: FuncId,
    routine: &'a Routine<'a>,
) -> (Vec<KernelParam>, Vec<Assumption>) {
    const HOPEFUL_TRIES: u32 = 3;
    let (mut never_short, mut tries) = (FxHashSet::default(), 0);
    loop {
        tries += 1;
        let mut lowerer = Lowerer::new(module, outer, routine, (tries <= HOPEFUL_TRIES).then_some(&never_short));
        let mut params = Vec::new();
        if routine.is_kernel {
            params = lowerer.kernel_parameters()
        } else {
            lowerer.function_parameters()
        }
        lowerer.body();
        let Lowerer { builder, too_short, unchanging, assumptions, diagnostics, .. } = lowerer;
        if too_short.is_empty() {
            module.functions[id] = builder.finish();
            module.diagnostics.extend(diagnostics);
            if !unchanging.is_empty() {
                pointers::mark_read_only(&module.functions[id], &unchanging, &mut params);
            }
            return (params, assumptions);
        }
        never_short.extend(too_short);
    }
}
