//! One input, read once. Each kernel is analysed when it is first asked for.

use std::cell::OnceCell;

use cranelift_entity::EntitySet;

use super::{KernelAnalysis, Message, Report};
use crate::ir::{Def, FuncId, Kernel, Module, Op};
use crate::options::Options;
use crate::source::{Diagnostic, FileId, Sources, Span};
use crate::target::Target;

pub struct Analysis {
    pub sources: Sources,
    pub options: Options,
    pub target: Target,
    pub module: Module,
    /// The indexes of the kernels that the options pick, each with its analysis.
    picked: Vec<(usize, OnceCell<KernelAnalysis>)>,
}

impl Analysis {
    /// Fails only where the options name no known target. Faults in the text are diagnostics.
    pub fn new(mut sources: Sources, options: Options) -> Result<Analysis, String> {
        let target = Target::from_options(&options)?;
        let mut module = crate::front::read(&mut sources, &options, target);
        let names = |kernel: &Kernel| [kernel.symbol.clone(), module.functions[kernel.function].name.clone()];
        let names: Vec<[String; 2]> = module.kernels.iter().map(names).collect();
        let picked = pick(options.kernel.as_deref(), &names);
        if let Some(wanted) = options.kernel.as_ref().filter(|_| picked.is_empty() && !names.is_empty()) {
            let known: Vec<&str> = names.iter().map(|[_, name]| &**name).collect();
            let message = format!("there is no kernel called `{wanted}`; there is {}", known.join(", "));
            module.diagnostics.push(Diagnostic::error(Span::default(), message));
        }
        let picked = picked.into_iter().map(|index| (index, OnceCell::new())).collect();
        Ok(Analysis { sources, options, target, module, picked })
    }

    /// The same input and options, with `text` in place of one file.
    pub fn with_text(&self, file: FileId, text: Vec<u8>) -> Result<Analysis, String> {
        Analysis::new(self.sources.with_text(file, text), self.options.clone())
    }

    /// The analysis of the kernel at `index` in the report.
    pub fn kernel(&self, index: usize) -> &KernelAnalysis {
        let (kernel, analysis) = &self.picked[index];
        analysis.get_or_init(|| self.analyse(&self.module.kernels[*kernel]))
    }

    pub fn analysed(&self) -> Vec<&KernelAnalysis> {
        (0..self.picked.len()).map(|index| self.kernel(index)).collect()
    }

    /// Those of the front end and of every kernel, each once, in the order of the text.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let warnings = self.analysed().into_iter().flat_map(|kernel| &kernel.warnings);
        let mut all: Vec<Diagnostic> = self.module.diagnostics.iter().chain(warnings).cloned().collect();
        all.sort_by(|a, b| (a.span, a.severity, &a.message).cmp(&(b.span, b.severity, &b.message)));
        all.dedup();
        all
    }

    pub fn report(&self) -> Report {
        Report {
            target: self.target.gpu.name.to_owned(),
            wave: self.target.wave,
            kernels: self.analysed().into_iter().map(|kernel| kernel.report.clone()).collect(),
            diagnostics: self.diagnostics().iter().map(|it| Message::new(&self.sources, it)).collect(),
        }
    }

    /// The kernels that the options pick: all of them, where they name none.
    pub fn kernels(&self) -> Vec<&Kernel> {
        self.picked.iter().map(|&(index, _)| &self.module.kernels[index]).collect()
    }

    /// Those kernels, then the functions that they call or take the address of.
    pub fn reached(&self) -> Vec<FuncId> {
        self.reached_from(&self.kernels().iter().map(|kernel| kernel.function).collect::<Vec<_>>())
    }

    pub fn reached_from(&self, roots: &[FuncId]) -> Vec<FuncId> {
        let mut found = roots.to_vec();
        let mut seen: EntitySet<FuncId> = EntitySet::new();
        seen.extend(found.iter().copied());
        let mut next = 0;
        while let Some(function) = found.get(next).map(|&id| &self.module.functions[id]) {
            let called =
                function.insts.values().filter_map(|inst| if let Op::Call(id) = inst.op { Some(id) } else { None });
            let named =
                function.values.values().filter_map(|it| if let Def::Function(id) = it.def { Some(id) } else { None });
            found.extend(called.chain(named).filter(|&id| seen.insert(id)));
            next += 1;
        }
        found
    }
}

/// The indexes of the kernels that `wanted` names, given the mangled and the source name of each.
/// It may leave out the namespace, and all or the last of the template arguments.
pub fn pick(wanted: Option<&str>, names: &[[String; 2]]) -> Vec<usize> {
    let Some(wanted) = wanted else { return (0..names.len()).collect() };
    let squeezed = |name: &str| name.split_whitespace().collect::<String>();
    let base = |name: &str| name.split('<').next().unwrap_or(name).rsplit("::").next().unwrap_or(name).to_owned();
    let wanted = squeezed(wanted);
    let leading = wanted.strip_suffix('>').map(|start| format!("{start},"));
    let tests: [&dyn Fn(&str) -> bool; 3] = [
        &|name| name == wanted || name.ends_with(&format!("::{wanted}")),
        &|name| leading.as_ref().is_some_and(|start| name.starts_with(start) || name.contains(&format!("::{start}"))),
        &|name| base(name) == base(&wanted),
    ];
    let passing = |test: &dyn Fn(&str) -> bool| -> Vec<usize> {
        (0..names.len()).filter(|&index| names[index].iter().any(|name| test(&squeezed(name)))).collect()
    };
    tests.into_iter().map(passing).find(|found| !found.is_empty()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kernel_goes_by_any_of_its_names() {
        let names = [["_Z1a", "ns::gemm<float, 8>"], ["_Z1b", "ns::gemm<double, 8>"], ["scan", "scan"]];
        let names = names.map(|pair| pair.map(str::to_owned));
        let picked = ["_Z1b", "gemm<float,8>", "gemm<double>", "gemm", "scan", "sort"].map(|it| pick(Some(it), &names));
        assert_eq!(picked, [vec![1], vec![0], vec![1], vec![0, 1], vec![2], vec![]]);
    }
}
