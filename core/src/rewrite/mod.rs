//! Rewrites: a request and an analysed input give edits to the text, or a refusal that says why.
//!
//! Legality is decided on functions as they were written ([`body`]), never on an assumption. In
//! doubt, a rewrite refuses and names the line in the way. Bytes outside the edits stay as they are.

mod body;
pub mod hoist;
mod spell;
mod text;

use serde::{Deserialize, Serialize};

use self::body::Body;
use crate::ir::FuncId;
use crate::report::Analysis;
use crate::source::{self, Edit, FileId, Sources, Span};

/// Links store this type, so a variant keeps its name and meaning, and a new field has a default.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "rewrite", rename_all = "kebab-case")]
pub enum Request {
    Hoist(hoist::Hoist),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    pub file: FileId,
    /// In file order. There are none where the text already is as requested.
    pub edits: Vec<Edit>,
    /// What was done, in a sentence.
    pub summary: String,
}

impl Plan {
    fn new(file: FileId, mut edits: Vec<Edit>, summary: String) -> Plan {
        edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
        Plan { file, edits, summary }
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
    let plan = match request {
        Request::Hoist(request) => hoist::plan(analysis, request),
    }?;
    plan.apply(&analysis.sources).map(|_| plan)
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
