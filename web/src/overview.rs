//! The one query that the whole page shares: the kernels, the figures of the one on show, and what
//! is wrong with the text.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use wavefit_core::options::Language;
use wavefit_core::report::{Basis, Footprint, KernelReport, Location, Message};
use wavefit_core::source::{Severity, Sources};
use wavefit_core::target::{self, Resource, Target, Usage};
use wavefit_core::workspace::Choice;
use yew::Callback;

use crate::engine::{Handler, Query, Session, Shown, handler};
use crate::page::Page;

pub const QUERIES: &[Handler] = &[handler::<Summarise>(), handler::<SummariseAll>()];

/// Of diagnostics, and of assumptions.
const LIST_LIMIT: usize = 200;

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Overview {
    target: String,
    wave: u32,
    cu_mode: bool,
    large_grf: bool,
    /// The GPU and the wave size that the options asked for, which a listing overrules.
    pub asked_for: (Option<String>, Option<u32>),
    /// The steps applied to the text.
    pub stage: usize,
    pub language: Language,
    pub kernels: Vec<KernelName>,
    /// Of the kernel on show.
    pub choice: Option<Choice>,
    /// As [`brief`] leaves it.
    pub kernel: Option<KernelReport>,
    /// The most VGPRs that its launch bounds allow.
    pub budget: Option<u32>,
    /// Present where the input is a build's figures, which have no report.
    pub build: Option<Built>,
    /// Why the options' name for a kernel picks none.
    pub misnamed: Option<String>,
    /// Errors first.
    pub problems: Vec<Problem>,
    /// Of all the problems, listed or not, and of those that are errors.
    pub problem_count: usize,
    pub errors: usize,
    /// Some kernels were not analysed in time, so the problems lack their warnings.
    pub is_partial: bool,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Built {
    /// All that it names, whichever the options pick.
    pub processors: Vec<String>,
    /// The one on show.
    pub kernel: Option<Rc<Footprint>>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct KernelName {
    pub name: String,
    pub source_name: String,
    pub at: Location,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Problem {
    pub message: Message,
    /// Its ends on its first line, in the editor's UTF-16 units.
    pub columns: Option<[usize; 2]>,
}

impl KernelName {
    /// A listener that makes it the kernel on show.
    pub fn choose<E: 'static>(&self, page: &Page) -> Callback<E> {
        let (symbol, at) = (self.name.clone(), self.at.clone());
        page.on(move |state, _| {
            state.reveal(&at);
            state.view_mut().kernel = Some(symbol.clone());
        })
    }
}

impl Overview {
    /// What the figures are for. A listing names its own.
    pub fn target(&self) -> Target {
        let named = Target::named(&self.target).expect("the worker has the same table of GPUs");
        let target = Target { wave: self.wave, cu_mode: self.cu_mode, large_grf: self.large_grf, ..named };
        let built = self.built_kernel().and_then(|kernel| kernel.known_target());
        self.kernel.as_ref().map_or(built.unwrap_or(target), |kernel| kernel.target(target))
    }

    pub fn built_kernel(&self) -> Option<&Rc<Footprint>> {
        self.build.as_ref()?.kernel.as_ref()
    }

    /// False for a build, which has no lines to tell of.
    pub fn has_code(&self) -> bool {
        self.build.is_none()
    }

    pub fn is_listing(&self) -> bool {
        self.has_code() && !self.is_source()
    }

    /// What live values are counted in.
    pub fn vgprs(&self) -> &'static str {
        if self.target().gpu.is_intel() { "dwords" } else { Resource::Vgprs.label(self.target()) }
    }

    pub fn basis(&self) -> Option<Basis> {
        self.kernel.as_ref().map(|kernel| kernel.basis)
    }

    /// False for a listing, whose registers are allocated already.
    pub fn is_source(&self) -> bool {
        self.has_code() && self.basis().is_none_or(|basis| basis == Basis::Predicted)
    }

    /// False for LLVM IR and shaders too, which are neither rewritten nor compiled.
    pub fn is_as_written(&self) -> bool {
        self.is_source() && self.language != Language::Llvm && !self.language.is_shader()
    }

    /// False for PTX too, which only a hoist can change.
    pub fn is_c_like(&self) -> bool {
        self.is_as_written() && self.language != Language::Ptx
    }

    /// The register counts at which the kernel loses waves. Intel's threads all have the same, so it has none.
    pub fn cliffs(&self) -> Vec<target::Step> {
        let Some(kernel) = self.kernel.as_ref().filter(|_| !self.target().gpu.is_intel()) else { return Vec::new() };
        let mut steps = self.target().steps(Usage { agprs: 0, ..kernel.usage() }).vgprs;
        steps.retain(|step| step.waves_per_simd > 0);
        steps
    }
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Summarise;

impl Query for Summarise {
    type Answer = Overview;

    fn answer(self, session: &mut Session) -> Result<Overview, String> {
        let analysis = session.analysis()?;
        let is_partial = !session.analyse_others();
        let mut diagnostics: Vec<_> =
            analysis.diagnostics_so_far().iter().map(|it| Message::new(&analysis.sources, it)).collect();
        let subject = session.subject().ok();
        let choice = subject.as_deref().map(Shown::choice);
        let budget = subject.as_ref().and_then(|subject| Some(subject.kernel().report.scheduled.as_ref()?.budget));
        let kernel = subject.map(|subject| brief(&subject.kernel().report, true));
        let build = analysis.build().map(|fitted| Built {
            processors: fitted.processors(),
            kernel: session.shown_index().ok().map(|index| Rc::new(fitted.footprints[index].clone())),
        });
        let options = session.stages.options();
        diagnostics.sort_by_key(|message| message.severity);
        let problem = |message| Problem { columns: columns(&analysis.sources, &message), message };
        Ok(Overview {
            target: analysis.target.gpu.name.to_owned(),
            wave: analysis.target.wave,
            cu_mode: analysis.target.cu_mode,
            large_grf: analysis.target.large_grf,
            asked_for: (options.target.clone(), options.wave),
            stage: session.focus.stage,
            choice,
            language: analysis.module.language,
            kernels: (analysis.entries().into_iter())
                .map(|it| KernelName { name: it.symbol.to_owned(), source_name: it.source_name.to_owned(), at: it.at })
                .collect(),
            kernel,
            budget,
            build,
            misnamed: analysis.misnamed.clone(),
            problem_count: diagnostics.len(),
            errors: diagnostics.partition_point(|message| message.severity == Severity::Error),
            problems: diagnostics.into_iter().take(LIST_LIMIT).map(problem).collect(),
            is_partial,
        })
    }
}

/// Follows an overview that is partial.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct SummariseAll;

impl Query for SummariseAll {
    type Answer = Overview;
    const SLOW: bool = true;
    const EVERY_KERNEL: bool = true;

    fn answer(self, session: &mut Session) -> Result<Overview, String> {
        Summarise.answer(session)
    }
}

/// A report without the details that tabs ask for themselves.
pub fn brief(report: &KernelReport, with_assumptions: bool) -> KernelReport {
    let mut report = report.clone();
    (report.chain, report.memory, report.scheduled, report.listing, report.peak.live) = Default::default();
    report.by_source = Vec::new();
    report.assumptions.truncate(if with_assumptions { LIST_LIMIT } else { 0 });
    report
}

/// The only place where byte offsets become the editor's positions.
fn columns(sources: &Sources, message: &Message) -> Option<[usize; 2]> {
    let (_, file) =
        sources.user_files().find(|(_, file)| message.at.file.as_ref().is_none_or(|it| *it == file.name))?;
    let line = file.line_range(message.at.line)?;
    let column = |offset: u32| {
        let before = file.text.get(line.start..line.end.min(offset as usize))?;
        Some(String::from_utf8_lossy(before).encode_utf16().count())
    };
    Some([column(message.start)?, column(message.end)?])
}
