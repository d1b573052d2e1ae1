//! Which large kernel arguments each thread needs a copy of.
//!
//! A struct of many scalars is read where it lies among the arguments, which no thread may write.
//! Whether a kernel changes it shows only once all that the kernel calls is lowered, so the rare
//! text that does is lowered a second time. A struct whose address gets out of sight counts as
//! changed; the optimiser drops its copy if inlining shows that it is not.

use crate::analysis::alias::{Aliases, Root};
use crate::ir::{Cfg, Function, Kernel, Module, Value};

/// By the name of the kernel's function, and the number of its parameter.
#[derive(Default)]
pub struct Copied(Vec<(String, usize)>);

impl Copied {
    /// `module` is lowered with no copy at all. `None` where that is right.
    pub fn find(module: &Module) -> Option<Copied> {
        let kernels =
            module.kernels.iter().filter(|kernel| uses_large_argument(&module.functions[kernel.function], kernel));
        let copied: Vec<_> = kernels.flat_map(|kernel| changed(module, kernel)).collect();
        (!copied.is_empty()).then_some(Copied(copied))
    }

    pub fn contains(&self, function: &Function, param: Value) -> bool {
        self.0.iter().any(|(name, index)| *name == function.name && function.params().get(*index) == Some(&param))
    }
}

/// Translated kernels have one, which they reach only through the start of all the arguments.
fn uses_large_argument(function: &Function, kernel: &Kernel) -> bool {
    let mut large = function.params().iter().zip(&kernel.params).filter(|(_, param)| param.by_reference);
    large.any(|(value, _)| function.insts.values().any(|inst| inst.args.contains(value)))
}

fn changed(module: &Module, kernel: &Kernel) -> Vec<(String, usize)> {
    let function = &module.functions[kernel.function];
    let (aliases, blocks) = (Aliases::new(module, function, Some(kernel)), Cfg::of(function).order);
    let may_change = |&index: &usize| {
        let (param, root) = (&kernel.params[index], Root::Param(index as u32));
        let is_written = || function.insts_in(&blocks).any(|inst| aliases.writes_to(module, function, inst, root));
        param.by_reference && (is_written() || !param.read_only && aliases.has_escaped(root))
    };
    (0..kernel.params.len()).filter(may_change).map(|index| (function.name.clone(), index)).collect()
}
