//! Source, LLVM IR or PTX: the kernels that the options pick from its module.

use std::cell::OnceCell;

use super::{Analysis, Entry};
use crate::ir::{Kernel, Module};
use crate::report::{KernelAnalysis, Location, pick, pick_as_spelled, tell_overloads_apart};
use crate::source::FileId;

pub struct Picked {
    /// Among the module's kernels.
    pub(super) index: usize,
    pub(super) name: String,
    pub(super) analysis: OnceCell<KernelAnalysis>,
}

impl Picked {
    pub(super) fn entry<'a>(&'a self, Analysis { sources, module, .. }: &'a Analysis) -> Entry<'a> {
        let Kernel { symbol, function, .. } = &module.kernels[self.index];
        Entry { symbol, source_name: &self.name, at: Location::of(sources, module.functions[*function].span) }
    }
}

/// Also gives the source's name of every kernel.
pub(super) fn pick_kernels(module: &Module, wanted: Option<&str>) -> (Vec<Picked>, Vec<String>) {
    let names = |kernel: &Kernel| [kernel.symbol.clone(), module.functions[kernel.function].name.clone()];
    let mut names: Vec<[String; 2]> = module.kernels.iter().map(names).collect();
    tell_overloads_apart(&mut names);
    let picked = |index: usize| Picked { index, name: names[index][1].clone(), analysis: OnceCell::new() };
    let mut found = pick_in(module, wanted, &names);
    // Who names a header asks about its kernels, not about all those of the file that it is read in.
    let is_own = |&index: &usize| module.functions[module.kernels[index].function].span.file == FileId::MAIN;
    if module.preprocessing.main_is_header && found.iter().any(is_own) {
        found.retain(is_own);
    }
    (found.into_iter().map(picked).collect(), names.into_iter().map(|[_, it]| it).collect())
}

/// The indexes of the kernels that `wanted` names. The front end has read any template arguments in it, so no other
/// instance is taken for the one that they give.
fn pick_in(module: &Module, wanted: Option<&str>, names: &[[String; 2]]) -> Vec<usize> {
    let Some((wanted, requested)) = wanted.zip(module.requested.as_ref()) else { return pick(wanted, names) };
    let mut found = pick_as_spelled(wanted, names);
    if found.is_empty() {
        found.extend(module.kernels.iter().position(|kernel| Ok(kernel.function) == *requested));
    }
    found
}
