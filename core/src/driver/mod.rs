//! One input, read once: the way in for the page, the command line and the rewrites.
//!
//! It finds out what kind of input it has, and gives it to the reader of that kind.

mod build;
mod shader;
mod source;

use std::cell::OnceCell;

pub use self::build::Fitted;
use self::source::Picked;
use crate::built::{Build, Text, triton};
use crate::ir::{FuncId, Kernel, Module};
use crate::options::{Language, Options};
use crate::report::assembly::Assembly;
use crate::report::{Footprint, KernelAnalysis, Location, Message, Report, pick};
use crate::source::{Diagnostic, FileId, Sources, Span};
use crate::target::Target;
use crate::{front, limits, prose};

/// Kernels that a message names before it only counts the rest.
const KERNELS_NAMED: usize = 12;

pub struct Analysis {
    pub sources: Sources,
    pub options: Options,
    /// Of a build for several GPUs, that of its first kernel.
    pub target: Target,
    /// Has functions only where the input is source.
    pub module: Module,
    pub input: Input,
    /// Why the options' name for a kernel picks none. It is among the diagnostics too.
    pub misnamed: Option<String>,
    footprints: OnceCell<Vec<Footprint>>,
}

pub enum Input {
    /// A C dialect, LLVM IR or PTX, whose figures are predicted. Each kernel is analysed when it is first asked for.
    Source(Vec<Picked>),
    /// AMD's assembly, whose figures are counted.
    Listing(Assembly),
    /// Binaries, a log or a saved report, which state their figures and have no lines to analyse.
    Build(Fitted),
}

/// What is known of a kernel before it is analysed.
pub struct Entry<'a> {
    pub symbol: &'a str,
    pub source_name: &'a str,
    pub at: Location,
}

impl Analysis {
    /// Fails only where the options name no known target. Faults in the text are diagnostics.
    pub fn new(mut sources: Sources, mut options: Options) -> Result<Analysis, String> {
        let main = &sources[FileId::MAIN];
        let may_be_build = options.language.is_none() && main.text.len() <= limits::FILE_BYTES;
        let stated = may_be_build.then(|| Text::recognise(&main.text)).flatten();
        let language = match stated {
            Some(Text::Figures | Text::SavedReport) => Ok(Language::default()),
            _ => front::recognise(&mut sources, &options),
        };
        // A compiler may have written its remarks among its listing.
        let is_compiled = matches!(language, Ok(Language::Amdgcn | Language::Ptx | Language::Llvm));
        if let Some(kind) = stated.filter(|_| !is_compiled) {
            let (main, mut build) = (&sources[FileId::MAIN], Build::default());
            build.add_text(&main.name, &main.text, kind);
            return Analysis::of_build(sources, build, options);
        }
        if is_compiled {
            take_tritons_launch(&mut sources, &mut options, language == Ok(Language::Llvm));
        }
        match language {
            Ok(Language::Amdgcn) => Analysis::of_listing(sources, options),
            language => Analysis::of_source(sources, language, options),
        }
    }

    fn of_source(
        mut sources: Sources,
        mut language: Result<Language, Diagnostic>,
        mut options: Options,
    ) -> Result<Analysis, String> {
        let code = sources[FileId::MAIN].code();
        let note = match language {
            Ok(Language::Ptx) => front::ptx::target(code, options.target.as_deref()).map(|stated| {
                options.target = stated.or(options.target.take());
                None
            }),
            Ok(Language::Llvm) => front::llvm::take_target(code, &mut options),
            _ => Ok(None),
        };
        let note = note.unwrap_or_else(|why| {
            language = Err(Diagnostic::error(Span::default(), why));
            None
        });
        let target = Target::from_options(&options)?;
        let (mut module, target) = match language {
            Ok(language) if language.is_shader() => shader::read(&mut sources, &options, language, target)?,
            Ok(language) => (front::read(&mut sources, &options, language, target), target),
            Err(refusal) => (Module { diagnostics: vec![refusal], ..Module::default() }, target),
        };
        let note = note.filter(|_| !module.kernels.is_empty());
        module.diagnostics.extend(note.map(|note| Diagnostic::note(Span::default(), note)));
        let wanted = options.kernel.as_deref();
        let (picked, known) = source::pick_kernels(&module, wanted);
        let misnamed = match (wanted.filter(|_| picked.is_empty()), &module.requested) {
            (Some(wanted), Some(Err(why))) => Some(format!("there is no kernel called `{wanted}`: {why}")),
            (wanted, _) => wanted.and_then(|wanted| no_such_kernel(wanted, &known)),
        };
        Ok(Analysis::assemble(sources, options, target, module, Input::Source(picked), misnamed))
    }

    fn of_listing(mut sources: Sources, options: Options) -> Result<Analysis, String> {
        let assembly = Assembly::new(&mut sources, &options)?;
        if let Some(build) = assembly.as_build_for_unknown_gpu(&sources) {
            return Analysis::of_build(sources, build, options);
        }
        let module = Module { language: Language::Amdgcn, diagnostics: assembly.diagnostics(), ..Module::default() };
        let wanted = options.kernel.as_deref().filter(|&wanted| pick(Some(wanted), &assembly.names).is_empty());
        let known = || assembly.names.iter().map(|[_, name]| name.clone()).collect::<Vec<_>>();
        let misnamed = wanted.and_then(|wanted| no_such_kernel(wanted, &known()));
        Ok(Analysis::assemble(sources, options, assembly.target(), module, Input::Listing(assembly), misnamed))
    }

    /// `sources` has the text that the build was read from, or only its name.
    pub fn of_build(sources: Sources, build: Build, options: Options) -> Result<Analysis, String> {
        let fitted = Fitted::new(build, &options)?;
        let module = Module { diagnostics: fitted.diagnostics(&sources), ..Module::default() };
        let stated = fitted.footprints.iter().find_map(Footprint::known_target);
        let target = stated.map_or_else(|| Target::from_options(&Options { wave: None, ..options.clone() }), Ok)?;
        let misnamed = fitted.misnamed(&options);
        Ok(Analysis::assemble(sources, options, target, module, Input::Build(fitted), misnamed))
    }

    fn assemble(
        sources: Sources,
        options: Options,
        target: Target,
        mut module: Module,
        input: Input,
        misnamed: Option<String>,
    ) -> Analysis {
        module.diagnostics.extend(misnamed.iter().map(|why| Diagnostic::error(Span::default(), why)));
        Analysis { sources, options, target, module, input, misnamed, footprints: OnceCell::new() }
    }

    /// The same input and options, with `text` in place of one file.
    pub fn with_text(&self, file: FileId, text: Vec<u8>) -> Result<Analysis, String> {
        Analysis::new(self.sources.with_text(file, text), self.options.clone())
    }

    /// The same input under other options.
    pub fn with_options(&self, options: Options) -> Result<Analysis, String> {
        Analysis::new(self.sources.with_text(FileId::MAIN, self.sources[FileId::MAIN].text.to_vec()), options)
    }

    /// For one of several inputs, where another has the kernel that the options name.
    pub fn excuse_misnaming(&mut self) {
        if let Some(why) = self.misnamed.take() {
            self.module.diagnostics.retain(|diagnostic| diagnostic.message != why);
        }
    }

    pub fn assembly(&self) -> Option<&Assembly> {
        if let Input::Listing(assembly) = &self.input { Some(assembly) } else { None }
    }

    pub fn build(&self) -> Option<&Fitted> {
        if let Input::Build(fitted) = &self.input { Some(fitted) } else { None }
    }

    /// The analysis of the kernel at `index` in the report.
    pub fn kernel(&self, index: usize) -> &KernelAnalysis {
        self.analysed_at(index).expect("the index is that of an analysed kernel")
    }

    /// The same for the index of a footprint. A build's kernels have none.
    pub fn analysed_at(&self, index: usize) -> Option<&KernelAnalysis> {
        match &self.input {
            Input::Source(picked) => {
                let Picked { index, name, analysis } = picked.get(index)?;
                Some(analysis.get_or_init(|| self.analyse(&self.module.kernels[*index], name)))
            }
            Input::Listing(assembly) => assembly.kernels.get(index),
            Input::Build(_) => None,
        }
    }

    pub fn analysed(&self) -> Vec<&KernelAnalysis> {
        (0..).map_while(|index| self.analysed_at(index)).collect()
    }

    /// One for each kernel of the report, at no cost of analysis.
    pub fn entries(&self) -> Vec<Entry<'_>> {
        match &self.input {
            Input::Source(picked) => picked.iter().map(|picked| picked.entry(self)).collect(),
            _ => (self.analysed().into_iter().map(|kernel| &kernel.report))
                .map(|it| Entry { symbol: &it.name, source_name: &it.source_name, at: it.at.clone() })
                .collect(),
        }
    }

    /// The first kernel that has not been analysed yet.
    pub fn pending(&self) -> Option<usize> {
        let Input::Source(picked) = &self.input else { return None };
        picked.iter().position(|picked| picked.analysis.get().is_none())
    }

    fn analysed_so_far(&self) -> Vec<&KernelAnalysis> {
        let Input::Source(picked) = &self.input else { return self.analysed() };
        picked.iter().filter_map(|picked| picked.analysis.get()).collect()
    }

    /// The figures that every kind of input has, for each kernel that the options pick.
    pub fn footprints(&self) -> &[Footprint] {
        let of_reports = || {
            let input = self.sources[FileId::MAIN].name.as_str().into();
            self.analysed().into_iter().map(|kernel| Footprint::of_report(&kernel.report, &input)).collect()
        };
        self.build().map_or_else(|| self.footprints.get_or_init(of_reports), |fitted| &fitted.footprints)
    }

    /// Those of the front end and of every kernel, each once, in the order of the text.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        self.diagnostics_of(&self.analysed(), true)
    }

    /// The same with no further analysis, and so without those of kernels that are [pending](Analysis::pending).
    pub fn diagnostics_so_far(&self) -> Vec<Diagnostic> {
        self.diagnostics_of(&self.analysed_so_far(), true)
    }

    /// The same without the warnings about slow accesses, which are advice.
    pub fn faults(&self) -> Vec<Diagnostic> {
        self.diagnostics_of(&self.analysed(), false)
    }

    fn diagnostics_of(&self, kernels: &[&KernelAnalysis], with_advice: bool) -> Vec<Diagnostic> {
        let warnings = kernels.iter().flat_map(|kernel| &kernel.warnings);
        let advice = kernels.iter().filter(|_| with_advice).flat_map(|kernel| &kernel.slow_accesses);
        let mut all: Vec<Diagnostic> = self.module.diagnostics.iter().chain(warnings).chain(advice).cloned().collect();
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

    /// The kernels that the options pick: all of them, where they name none. Only source has them in this form.
    pub fn kernels(&self) -> Vec<&Kernel> {
        let Input::Source(picked) = &self.input else { return Vec::new() };
        picked.iter().map(|picked| &self.module.kernels[picked.index]).collect()
    }

    /// Narrows those to the ones that `keep` passes, by their index in the module.
    pub fn retain_kernels(&mut self, keep: impl Fn(usize) -> bool) {
        if let Input::Source(picked) = &mut self.input {
            picked.retain(|picked| keep(picked.index));
            self.footprints.take();
        }
    }

    /// Whether the kernel at this index in the module is among them.
    pub fn picks(&self, index: usize) -> bool {
        matches!(&self.input, Input::Source(picked) if picked.iter().any(|it| it.index == index))
    }

    /// Those kernels, then the functions that they call or take the address of.
    pub fn reached(&self) -> Vec<FuncId> {
        self.module.reached_from(&self.kernels().iter().map(|kernel| kernel.function).collect::<Vec<_>>())
    }
}

/// Triton compiles a kernel for one launch, which it writes in a file beside the listing. Its IR names no GPU, so
/// that is taken from there too.
fn take_tritons_launch(sources: &mut Sources, options: &mut Options, is_ir: bool) {
    let file = triton::launch_path(&sources[FileId::MAIN].name).and_then(|path| sources.open(&path));
    if let Some(launch) = file.and_then(|file| triton::Launch::read(&sources[file].text)) {
        options.workgroup.get_or_insert(launch.threads);
        options.dynamic_lds = Some(launch.lds_bytes);
    }
    if is_ir && options.target.is_none() {
        options.target = file.and_then(|file| triton::processor(&sources[file].text));
    }
}

/// Why `wanted` has picked nothing, unless that is for want of any kernel.
fn no_such_kernel(wanted: &str, known: &[String]) -> Option<String> {
    let known = (!known.is_empty()).then(|| prose::listed(known, ", ", KERNELS_NAMED))?;
    Some(format!("there is no kernel called `{wanted}`; there is {known}"))
}
