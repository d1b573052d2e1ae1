//! Rewrites: a request and an analysed input give edits to the text, or a refusal that says why.
//!
//! Legality is decided on functions as they were written ([`body`]), never on an assumption. In
//! doubt, a rewrite refuses and names the line in the way. Bytes outside the edits stay as they are.

mod barrier;
mod blend;
mod body;
mod build;
mod cap;
mod command;
mod declaration;
pub mod hoist;
mod occurrences;
mod pin;
mod profile;
mod remat;
mod request;
mod restrict;
mod signature;
mod sink;
mod site;
mod spell;
mod split;
mod split_loop;
mod survey;
pub mod sweep;
mod text;
mod tokens;
pub mod tune;

use serde::{Deserialize, Serialize};

pub use self::barrier::Barrier;
pub use self::blend::Blend;
use self::body::Body;
pub use self::cap::Cap;
pub use self::pin::Pin;
pub use self::remat::Remat;
pub use self::restrict::Restrict;
pub use self::sink::Sink;
pub use self::split::Split;
pub use self::split_loop::{Form, SplitLoop};
use self::survey::Rewrite;
pub use self::survey::{Candidate, Selection};
use crate::ir::FuncId;
use crate::options::Language;
use crate::report::Analysis;
use crate::source::{self, Edit, FileId, Sources, Span};
use crate::target::Target;

/// Links store this type, so a variant keeps its name and meaning, and a new field has a default.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "rewrite", rename_all = "kebab-case")]
pub enum Request {
    Hoist(hoist::Hoist),
    Sink(Sink),
    Remat(Remat),
    Split(Split),
    SplitLoop(SplitLoop),
    Blend(Blend),
    Cap(Cap),
    Restrict(Restrict),
    Barrier(Barrier),
    Pin(Pin),
}

impl Request {
    /// The user's promise that nothing aliases these parameters.
    pub fn restrict(parameters: &[String]) -> Request {
        Request::Restrict(Restrict { selection: Selection { variables: parameters.to_vec(), ..Selection::default() } })
    }

    /// Whether it is spelled with inline asm or attributes that only AMD's and NVIDIA's compilers take.
    fn is_beyond(&self, target: Target) -> bool {
        use Request::*;
        target.gpu.is_intel() && matches!(self, Remat(_) | Split(_) | SplitLoop(_) | Cap(_) | Barrier(_) | Pin(_))
    }

    /// Hoist is the one rewrite that makes no survey.
    fn surveyed(&self) -> Result<&dyn Rewrite, &hoist::Hoist> {
        Ok(match self {
            Request::Hoist(hoist) => return Err(hoist),
            Request::Sink(it) => it,
            Request::Remat(it) => it,
            Request::Split(it) => it,
            Request::SplitLoop(it) => it,
            Request::Blend(it) => it,
            Request::Cap(it) => it,
            Request::Restrict(it) => it,
            Request::Barrier(it) => it,
            Request::Pin(it) => it,
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    pub file: FileId,
    /// In file order. There are none where the text already is as requested.
    pub edits: Vec<Edit>,
    /// What was done, in a sentence.
    pub summary: String,
    /// What was passed over, and why.
    pub notes: Vec<Refusal>,
}

impl Plan {
    fn new(file: FileId, mut edits: Vec<Edit>, summary: String) -> Plan {
        edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
        Plan { file, edits, summary, notes: Vec::new() }
    }

    /// The whole of the changed file.
    pub fn apply(&self, sources: &Sources) -> Result<Vec<u8>, Refusal> {
        source::apply(&sources[self.file].text, &self.edits).ok_or_else(|| Refusal::new("the edits would overlap"))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// The text that is in the way, where some is.
    pub span: Option<Span>,
    pub message: String,
}

impl Refusal {
    fn new(message: impl Into<String>) -> Refusal {
        Refusal { span: None, message: message.into() }
    }

    fn at(span: Span, message: impl Into<String>) -> Refusal {
        Refusal { span: Some(span), message: message.into() }
    }
}

pub fn plan(analysis: &Analysis, request: &Request) -> Result<Plan, Refusal> {
    if let Some(damage) = analysis.sources[FileId::MAIN].damage() {
        return Err(Refusal::new(format!(
            "this text has {damage}; a rewrite needs it as it is compiled, without them"
        )));
    }
    let plan = match request.surveyed() {
        _ if analysis.module.language == Language::Amdgcn => Err(Refusal::new(
            "this is an assembly listing, whose registers are allocated already; rewrites are for its source",
        )),
        Ok(_) if analysis.module.language == Language::Ptx => {
            Err(Refusal::new("this rewrite works on HIP, CUDA and OpenCL source"))
        }
        _ if request.is_beyond(analysis.target) => {
            Err(Refusal::new("this rewrite steers AMD's and NVIDIA's compilers, and has no spelling for Intel's"))
        }
        Ok(_) if matches!(request, Request::Restrict(it) if it.selection.variables.is_empty()) => Err(Refusal::new(
            "name the parameters: that nothing aliases them is your promise, which wavefit cannot make",
        )),
        Ok(rewrite) => survey::plan(analysis, rewrite),
        Err(request) => hoist::plan(analysis, request),
    }?;
    let plan = build::assert_build(analysis, plan)?;
    plan.apply(&analysis.sources).map(|_| plan)
}

/// Each change that `request` stands for, with the request for it alone; then all that it passes over.
/// For a hoist, see [`hoist::anchors`].
pub fn candidates(analysis: &Analysis, request: &Request) -> Vec<Candidate> {
    let is_source = !matches!(analysis.module.language, Language::Ptx | Language::Amdgcn);
    let applies = is_source && !request.is_beyond(analysis.target);
    request.surveyed().ok().filter(|_| applies).map(|it| survey::candidates(analysis, it)).unwrap_or_default()
}

/// The user's functions that the chosen kernels reach, kernels first, each with all its instantiations.
fn definitions(analysis: &Analysis) -> Vec<Vec<FuncId>> {
    let functions = &analysis.module.functions;
    let mut found: Vec<Vec<FuncId>> = Vec::new();
    for span in analysis.reached().into_iter().map(|id| functions[id].span) {
        if !analysis.sources[span.file].builtin && !found.iter().any(|known| functions[known[0]].span == span) {
            found.push(functions.iter().filter(|(_, function)| function.span == span).map(|(id, _)| id).collect());
        }
    }
    found
}

/// Plans a rewrite in the one definition that it applies to. One text serves every instantiation of a
/// template, so all must come to the same edits.
///
/// `attempt` gives `None` where the request is not about that function.
fn in_one_definition(
    analysis: &Analysis,
    attempt: impl Fn(&Body) -> Option<Result<Plan, Refusal>>,
) -> Option<Result<Plan, Refusal>> {
    let mut found = definitions(analysis).into_iter().filter_map(|instances| {
        let mut outcomes = instances.iter().map(|&id| attempt(&Body::new(analysis, id)));
        let function = &analysis.module.functions[instances[0]];
        let agreed = outcomes.next()??.and_then(|plan| {
            let differs =
                || Refusal::at(function.span, "the instantiations of this template would need different edits");
            outcomes.try_fold(plan, |plan, other| match other.ok_or_else(differs)?? {
                other if other.edits == plan.edits => Ok(plan),
                _ => Err(differs()),
            })
        });
        Some((function, agreed))
    });
    let (first, outcome) = found.next()?;
    Some(found.next().map_or(outcome, |(second, _)| {
        let names = format!("`{}` and `{}`", first.name, second.name);
        Err(Refusal::at(second.span, format!("this fits both {names}; choose a kernel, or give line numbers")))
    }))
}

/// "1 fetch", "3 fetches".
fn count(number: usize, one: &str, many: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { many })
}

/// The first few items, and how many more there are.
fn listed(items: &[String], separator: &str) -> String {
    const SHOWN: usize = 6;
    let shown = items[..items.len().min(SHOWN)].join(separator);
    if items.len() > SHOWN { format!("{shown} and {} more", items.len() - SHOWN) } else { shown }
}

/// "`a`, `b`".
fn quoted(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    listed(&names.into_iter().map(|name| format!("`{}`", name.as_ref())).collect::<Vec<_>>(), ", ")
}
