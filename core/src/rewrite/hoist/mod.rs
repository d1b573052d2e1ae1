//! Hoist: issue fetches earlier, so that they are in flight together with the loads before them.
//!
//! The chosen fetches, and the statements that compute their operands, move up to an anchor. A
//! scheduling barrier after them keeps the compiler from sinking them back. That trades registers
//! for round trips. The idea and the command's arguments are those of d4r's `in_hoist.py`.
//!
//! ```text
//! depth = fetch(z, x, y);   // anchor       depth = fetch(z, x, y);
//! motion = fetch(m, depth);                 right = x + 1;
//! right = x + 1;                       =>   tap = fetch(colour, right, y);
//! tap = fetch(colour, right, y);            __builtin_amdgcn_sched_barrier(0);
//!                                           motion = fetch(m, depth);
//! ```
//!
//! A load inside a larger expression goes into a new variable, and one in a fixed-count loop into an
//! array that a copy of the loop fills. A texture fetch may run where it would not have; a load
//! through a pointer keeps its guard. Nothing moves above a write that may change what it reads.

mod anchors;
mod context;
mod legality;
mod progress;
mod render;
mod seeds;
mod select;
mod slice;
pub mod survey;

use std::str::FromStr;

use serde::{Deserialize, Serialize};

pub use self::anchors::{Candidate, anchors};
use self::select::Chosen;
use super::body::{Body, Gap};
use super::text::Lines;
use super::{Plan, Refusal, count, definitions, in_one_definition, spell};
use crate::report::{Analysis, Excerpt};
use crate::source::{Edit, FileId};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hoist {
    pub anchor: Anchor,
    pub fetches: Vec<Fetches>,
    /// Move only this many of them, from the top.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first: Option<u32>,
    /// The user's promise that each address is valid even where its guard fails.
    #[serde(default)]
    pub speculate: bool,
    /// The file that line numbers count in; the main one when absent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Anchor {
    /// After the statement that assigns it.
    Variable(String),
    /// After the statement on this line, or at the start of the block that opens on it.
    Line(u32),
    /// Several anchors: each run of this many fetches goes up to the first of them.
    Batches(u32),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fetches {
    /// All that go through this handle or pointer, or a copy of it.
    Handle(String),
    /// Those on this line.
    Line(u32),
    /// The whole statement that starts on this line, whatever it does.
    Statement(u32),
}

/// As on the command line: a variable, a line or `batch=N`.
impl FromStr for Anchor {
    type Err = String;

    fn from_str(text: &str) -> Result<Anchor, String> {
        match text.strip_prefix("batch=") {
            Some(size) => positive(size).map(Anchor::Batches),
            None if text.starts_with(char::is_numeric) => positive(text).map(Anchor::Line),
            None => Ok(Anchor::Variable(text.to_owned())),
        }
    }
}

/// As on the command line: a handle, a line or `statement=LINE`.
impl FromStr for Fetches {
    type Err = String;

    fn from_str(text: &str) -> Result<Fetches, String> {
        match text.strip_prefix("statement=") {
            Some(line) => positive(line).map(Fetches::Statement),
            None if text.starts_with(char::is_numeric) => positive(text).map(Fetches::Line),
            None => Ok(Fetches::Handle(text.to_owned())),
        }
    }
}

fn positive(text: &str) -> Result<u32, String> {
    text.parse().ok().filter(|&number| number > 0).ok_or_else(|| format!("`{text}` is not a number from 1 up"))
}

impl Hoist {
    pub fn new(anchor: Anchor, fetches: Vec<Fetches>) -> Hoist {
        Hoist { anchor, fetches, first: None, speculate: false, file: None }
    }

    /// Those of `chosen` that go up to `gap`.
    fn below<'c>(&self, body: &Body, gap: &Gap, chosen: &'c [Chosen]) -> &'c [Chosen] {
        let below = &chosen[chosen.partition_point(|it| it.stmt(body) < gap.stmt)..];
        &below[..below.len().min(self.first.map_or(usize::MAX, |first| first as usize))]
    }

    fn file(&self, analysis: &Analysis) -> Result<FileId, Refusal> {
        let Some(name) = &self.file else { return Ok(FileId::MAIN) };
        let found = analysis.sources.user_files().find(|(_, file)| file.name == *name);
        found.map(|(id, _)| id).ok_or_else(|| Refusal::new(format!("the kernel does not include {name}")))
    }
}

pub(super) fn plan(analysis: &Analysis, request: &Hoist) -> Result<Plan, Refusal> {
    let file = request.file(analysis)?;
    // A request that fits no function is explained by the one that it came nearest to fitting.
    let near_miss = std::cell::RefCell::new(None);
    let outcome = in_one_definition(analysis, |body| {
        let gap = select::anchor(body, &request.anchor, file)?;
        let chosen =
            select::fetches(body, &request.fetches, file).map_err(|miss| near_miss.replace(Some(miss))).ok()?;
        Some(gap.and_then(|gap| plan_in(body, request, gap, &chosen)))
    });
    outcome
        .unwrap_or_else(|| Err(near_miss.take().unwrap_or_else(|| select::no_such_anchor(analysis, &request.anchor))))
}

fn plan_in(body: &Body, request: &Hoist, gap: Gap, chosen: &[Chosen]) -> Result<Plan, Refusal> {
    let chosen = request.below(body, &gap, chosen);
    if chosen.is_empty() {
        return Err(Refusal::at(
            gap.span,
            format!("none of those fetches is below the anchor on {}", body.line(gap.span)),
        ));
    }
    let mut names = Vec::new();
    let fetches = count(chosen.len(), "fetch", "fetches");
    if let Anchor::Batches(size) = request.anchor {
        let batches = chosen.chunks(size.max(1) as usize).filter(|batch| batch.len() > 1);
        let hoisted = batches.map(|batch| {
            let gap = select::above(body, batch).ok_or_else(|| body.refuse(batch[0].span(body), "is in a macro"))?;
            let mut hoisted = hoist_to(body, request, gap, batch, &mut names)?;
            // Or the scheduler starts the batch during the work on the last one, until the registers are full.
            if let Some(barrier) = spell::barrier(body).filter(|_| !hoisted.edits.is_empty()) {
                let mut lines = Lines::new(body, &hoisted.gap);
                lines.line(barrier);
                hoisted.edits.insert(0, lines.finish());
            }
            Ok::<_, Refusal>(hoisted)
        });
        let edits = hoisted.map(|it| it.map(|hoisted| hoisted.edits)).collect::<Result<Vec<_>, _>>()?;
        return Ok(Plan::new(gap.span.file, edits.concat(), format!("issued {fetches} in batches of {size}")));
    }
    let Hoisted { gap, edits, statements } = hoist_to(body, request, gap, chosen, &mut names)?;
    let summary = match edits.is_empty() {
        true => format!("nothing to do: already hoisted to {}", body.line(gap.span)),
        false => format!(
            "hoisted {fetches} ({}) to below {}",
            count(statements, "statement", "statements"),
            body.line(gap.span)
        ),
    };
    Ok(Plan::new(gap.span.file, edits, summary))
}

struct Hoisted {
    gap: Gap,
    edits: Vec<Edit>,
    statements: usize,
}

fn hoist_to(
    body: &Body,
    request: &Hoist,
    gap: Gap,
    chosen: &[Chosen],
    names: &mut Vec<String>,
) -> Result<Hoisted, Refusal> {
    let slice = seeds::slice(body, select::enclosing(body, gap, chosen)?, chosen, request.speculate)?;
    Ok(Hoisted { gap: slice.gap, edits: render::edits(body, &slice, names)?, statements: slice.emitted().count() })
}

/// A fetch or load that can be asked for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fetch {
    #[serde(flatten)]
    pub excerpt: Excerpt,
    /// The variable that its handle or pointer comes from.
    pub handle: Option<String>,
    pub kind: FetchKind,
    /// The function that holds it.
    pub function: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FetchKind {
    Texture,
    Global,
    Lds,
}

/// Every fetch of the chosen kernels and the functions that they call.
pub fn fetches(analysis: &Analysis) -> Vec<Fetch> {
    definitions(analysis).iter().flat_map(|instances| select::list(&Body::new(analysis, instances[0]))).collect()
}
