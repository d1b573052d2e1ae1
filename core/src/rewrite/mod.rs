//! Rewrites: a request and an analysed input give edits to the text, or a refusal that says why.
//!
//! Legality is decided on functions as they were written ([`body`]), never on an assumption. In
//! doubt, a rewrite refuses and names the line in the way. Bytes outside the edits stay as they are.
//! What comes out is then read again and run against the original ([`verify`]).

mod barrier;
mod blend;
mod body;
mod build;
mod cap;
mod declaration;
mod dialect;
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
mod split;
mod split_loop;
mod survey;
pub mod sweep;
mod text;
mod tokens;
pub mod tune;
mod verify;

pub use self::barrier::Barrier;
pub use self::blend::Blend;
use self::body::Body;
pub use self::cap::Cap;
pub use self::pin::Pin;
pub use self::remat::Remat;
use self::request::Kind;
pub use self::request::{About, Control, LineRole, Request, Setting};
pub use self::restrict::Restrict;
pub use self::sink::Sink;
pub use self::split::Split;
pub use self::split_loop::{Form, SplitLoop};
pub use self::survey::{Candidate, Selection};
pub use self::verify::{Effort, Verified, verify};
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::driver::Analysis;
use crate::ir::FuncId;
use crate::options::Language;
use crate::remote::{Compiled, CompiledKernel};
use crate::source::{self, Edit, FileId, Sources, Span};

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
        text::close_up(&mut edits);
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
    check_applies(analysis, request)?;
    let plan = match request.kind() {
        Kind::Hoist(hoist) => hoist::plan(analysis, hoist),
        Kind::Surveyed(rewrite, selection) => survey::plan(analysis, rewrite, selection),
    }?;
    check_decided(analysis, &plan)?;
    let plan = build::assert_build(analysis, plan)?;
    plan.apply(&analysis.sources).map(|_| plan)
}

/// Each change that `request` stands for, with the request for it alone; then all that it passes over.
/// For a hoist, see [`hoist::anchors`].
pub fn candidates(analysis: &Analysis, request: &Request) -> Vec<Candidate> {
    check_applies(analysis, request).map(|()| survey::candidates(analysis, request)).unwrap_or_default()
}

fn check_is_as_written(analysis: &Analysis) -> Result<(), Refusal> {
    match analysis.module.is_optimized {
        _ if analysis.module.language.is_shader() => {
            Err(Refusal::new("shaders are analysed, and not rewritten: no rewrite has been made safe for them"))
        }
        true => Err(Refusal::new("this is LLVM IR, which is optimised already; rewrites are for its source")),
        false => Ok(()),
    }
}

fn check_applies(analysis: &Analysis, request: &Request) -> Result<(), Refusal> {
    check_is_as_written(analysis)?;
    Err(Refusal::new(match analysis.module.language {
        Language::Amdgcn => {
            "this is an assembly listing, whose registers are allocated already; rewrites are for its source"
        }
        Language::Ptx if request.as_hoist().is_none() => "this rewrite works on HIP, CUDA and OpenCL source",
        _ if request.about().steers_compiler && analysis.target.gpu.is_intel() => {
            "this rewrite steers AMD's and NVIDIA's compilers, and has no spelling for Intel's"
        }
        _ => return Ok(()),
    }))
}

/// Refuses an edit to a function of a kernel that a compiler may read otherwise.
fn check_decided(analysis: &Analysis, plan: &Plan) -> Result<(), Refusal> {
    let is_edited = |&id: &FuncId| {
        let outline = &analysis.module.functions[id].outline;
        let text = outline.statements.values().next().map(|body| outline.signature.to(body.span));
        let meets =
            |text: Range<usize>| plan.edits.iter().any(|it| it.range.start <= text.end && text.start <= it.range.end);
        text.is_some_and(|text| text.file == plan.file && meets(text.range()))
    };
    for kernel in &analysis.module.kernels {
        if let Some(doubt) = &kernel.undecided
            && analysis.module.reached_from(&[kernel.function]).iter().any(is_edited)
        {
            return Err(Refusal::at(doubt.span, format!("{}, so a compiler may make other code", doubt.message)));
        }
    }
    Ok(())
}

/// [`Compiled::kernel`], or why there is none.
fn compiled_kernel<'a>(compiled: &'a Compiled, symbol: &str, name: &str) -> Result<&'a CompiledKernel, String> {
    compiled.kernel(symbol, name).ok_or_else(|| match compiled.diagnostics.iter().find(|message| message.is_error()) {
        Some(error) => {
            let place = error.place().map(|place| place + ": ").unwrap_or_default();
            format!("`{name}` does not compile ({place}{})", error.message)
        }
        None => format!("the compiler's output has no `{name}`"),
    })
}

/// The user's functions that the chosen kernels reach, kernels first, each with all its instantiations.
fn definitions(analysis: &Analysis) -> Vec<Vec<FuncId>> {
    let functions = &analysis.module.functions;
    let mut instances = FxHashMap::<Span, Vec<FuncId>>::default();
    functions.iter().for_each(|(id, function)| instances.entry(function.span).or_default().push(id));
    let spans = analysis.reached().into_iter().map(|id| functions[id].span);
    spans.filter(|span| !analysis.sources[span.file].builtin).filter_map(|span| instances.remove(&span)).collect()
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
