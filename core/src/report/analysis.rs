//! One input, read once. Each kernel is analysed when it is first asked for.

use std::cell::OnceCell;

use super::assembly::Assembly;
use super::{KernelAnalysis, Message, Report};
use crate::front;
use crate::ir::{FuncId, Kernel, Module};
use crate::options::{Language, Options};
use crate::source::{Diagnostic, FileId, Sources, Span};
use crate::target::Target;

pub struct Analysis {
    pub sources: Sources,
    pub options: Options,
    pub target: Target,
    /// Has no functions where the input is a listing.
    pub module: Module,
    pub assembly: Option<Assembly>,
    /// The indexes of the kernels that the options pick, each with its analysis.
    picked: Vec<(usize, OnceCell<KernelAnalysis>)>,
}

impl Analysis {
    /// Fails only where the options name no known target. Faults in the text are diagnostics.
    pub fn new(mut sources: Sources, mut options: Options) -> Result<Analysis, String> {
        let language = front::recognise(&mut sources, &options);
        if language == Ok(Language::Ptx) && options.target.is_none() {
            options.target = front::ptx::stated_gpu(sources[FileId::MAIN].code()).map(|gpu| gpu.name.to_owned());
        }
        if language == Ok(Language::Amdgcn) {
            return Analysis::of_listing(sources, options);
        }
        let target = Target::from_options(&options)?;
        let mut module = match language {
            Ok(language) => front::read(&mut sources, &options, language, target),
            Err(refusal) => Module { diagnostics: vec![refusal], ..Module::default() },
        };
        let names = |kernel: &Kernel| [kernel.symbol.clone(), module.functions[kernel.function].name.clone()];
        let names: Vec<[String; 2]> = module.kernels.iter().map(names).collect();
        module.diagnostics.extend(no_such_kernel(&options, &names));
        let picked =
            pick(options.kernel.as_deref(), &names).into_iter().map(|index| (index, OnceCell::new())).collect();
        Ok(Analysis { sources, options, target, module, assembly: None, picked })
    }

    fn of_listing(sources: Sources, options: Options) -> Result<Analysis, String> {
        let assembly = Assembly::new(&sources, &options)?;
        let mut diagnostics = assembly.diagnostics();
        diagnostics.extend(no_such_kernel(&options, &assembly.names));
        let module = Module { language: Language::Amdgcn, diagnostics, ..Module::default() };
        Ok(Analysis {
            sources,
            options,
            target: assembly.target(),
            module,
            assembly: Some(assembly),
            picked: Vec::new(),
        })
    }

    /// The same input and options, with `text` in place of one file.
    pub fn with_text(&self, file: FileId, text: Vec<u8>) -> Result<Analysis, String> {
        Analysis::new(self.sources.with_text(file, text), self.options.clone())
    }

    /// The same input under other options.
    pub fn with_options(&self, options: Options) -> Result<Analysis, String> {
        Analysis::new(self.sources.with_text(FileId::MAIN, self.sources[FileId::MAIN].text.to_vec()), options)
    }

    /// The analysis of the kernel at `index` in the report.
    pub fn kernel(&self, index: usize) -> &KernelAnalysis {
        if let Some(assembly) = &self.assembly {
            return &assembly.kernels[index];
        }
        let (kernel, analysis) = &self.picked[index];
        analysis.get_or_init(|| self.analyse(&self.module.kernels[*kernel]))
    }

    pub fn analysed(&self) -> Vec<&KernelAnalysis> {
        let count = self.assembly.as_ref().map_or(self.picked.len(), |assembly| assembly.kernels.len());
        (0..count).map(|index| self.kernel(index)).collect()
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

    /// The kernels that the options pick: all of them, where they name none. A listing has none in this form.
    pub fn kernels(&self) -> Vec<&Kernel> {
        self.picked.iter().map(|&(index, _)| &self.module.kernels[index]).collect()
    }

    /// Those kernels, then the functions that they call or take the address of.
    pub fn reached(&self) -> Vec<FuncId> {
        self.module.reached_from(&self.kernels().iter().map(|kernel| kernel.function).collect::<Vec<_>>())
    }
}

/// The two languages that compilers write.
fn no_such_kernel(options: &Options, names: &[[String; 2]]) -> Option<Diagnostic> {
    let wanted =
        options.kernel.as_deref().filter(|wanted| !names.is_empty() && pick(Some(wanted), names).is_empty())?;
    let known: Vec<&str> = names.iter().map(|[_, name]| &**name).collect();
    Some(Diagnostic::error(
        Span::default(),
        format!("there is no kernel called `{wanted}`; there is {}", known.join(", ")),
    ))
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
