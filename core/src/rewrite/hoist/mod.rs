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

mod context;
mod legality;
mod render;
mod seeds;
mod select;
mod slice;
pub mod survey;

use std::ops::RangeInclusive;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use self::select::Chosen;
use super::body::{Body, Gap, each};
use super::{Plan, Refusal, count, definitions, in_one_definition};
use crate::ir::{FuncId, StatementKind};
use crate::report::{Analysis, Excerpt};
use crate::source::{Edit, FileId, Span};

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

    fn file(&self, analysis: &Analysis) -> Option<FileId> {
        let Some(name) = &self.file else { return Some(FileId::MAIN) };
        analysis.sources.user_files().find(|(_, file)| file.name == *name).map(|(id, _)| id)
    }
}

pub(super) fn plan(analysis: &Analysis, request: &Hoist) -> Result<Plan, Refusal> {
    let file = request.file(analysis).ok_or_else(|| Refusal::new("the kernel does not include that file"))?;
    // A request that fits no function is explained by the one that it came nearest to fitting.
    let near_miss = std::cell::RefCell::new(None);
    let outcome = in_one_definition(analysis, |body| {
        let gap = select::anchor(body, &request.anchor, file)?;
        let chosen =
            select::fetches(body, &request.fetches, file).map_err(|miss| near_miss.replace(Some(miss))).ok()?;
        Some(gap.and_then(|gap| plan_in(body, request, gap, chosen)))
    });
    outcome
        .unwrap_or_else(|| Err(near_miss.take().unwrap_or_else(|| select::no_such_anchor(analysis, &request.anchor))))
}

fn plan_in(body: &Body, request: &Hoist, gap: Gap, mut chosen: Vec<Chosen>) -> Result<Plan, Refusal> {
    chosen.retain(|it| it.stmt(body) >= gap.stmt);
    chosen.truncate(request.first.map_or(usize::MAX, |first| first as usize));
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
            hoist_to(body, request, gap, batch, &mut names)
        });
        let edits = hoisted.map(|it| it.map(|hoisted| hoisted.edits)).collect::<Result<Vec<_>, _>>()?;
        return Ok(Plan::new(gap.span.file, edits.concat(), format!("issued {fetches} in batches of {size}")));
    }
    let Hoisted { gap, edits, statements } = hoist_to(body, request, gap, &chosen, &mut names)?;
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

/// A line that could be the anchor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Candidate {
    pub line: u32,
    /// A variable that is assigned there.
    pub variable: Option<String>,
    /// The text that would move.
    pub verdict: Result<Vec<Span>, Refusal>,
}

/// Tries `request` with each of `lines` that ends a statement above one of its fetches as the anchor.
pub fn anchors(analysis: &Analysis, request: &Hoist, lines: RangeInclusive<u32>) -> Result<Vec<Candidate>, Refusal> {
    anchors_and_function(analysis, request, lines).map(|(_, candidates)| candidates)
}

fn anchors_and_function(
    analysis: &Analysis,
    request: &Hoist,
    lines: RangeInclusive<u32>,
) -> Result<(FuncId, Vec<Candidate>), Refusal> {
    let file = request.file(analysis).ok_or_else(|| Refusal::new("the kernel does not include that file"))?;
    let mut miss = Refusal::new("there is no kernel here");
    for instances in definitions(analysis) {
        let bodies: Vec<Body> = instances.iter().map(|&id| Body::new(analysis, id)).collect();
        let chosen = bodies.iter().map(|body| select::fetches(body, &request.fetches, file));
        match chosen.collect::<Result<Vec<_>, _>>() {
            Ok(chosen) => return Ok((instances[0], candidates(&bodies, &chosen, request, lines))),
            Err(refusal) => miss = refusal,
        }
    }
    Err(miss)
}

fn candidates(bodies: &[Body], chosen: &[Vec<Chosen>], request: &Hoist, lines: RangeInclusive<u32>) -> Vec<Candidate> {
    let body = &bodies[0];
    let Some(last) = chosen[0].last().map(|it| it.stmt(body)) else { return Vec::new() };
    let stmts = || each(&body.subtree(body.root())).take_while(|&stmt| stmt <= last);
    let starts = stmts().filter(|&stmt| !body.is_fetch_block(stmt)).filter_map(|stmt| body.gap_at_start(stmt));
    let wanted = |&stmt: &_| lines.contains(&body.line_of_end(stmt)) && body.kind(stmt) != StatementKind::Jump;
    let ends = stmts().filter(wanted).filter_map(|stmt| body.gap_after(stmt));
    let mut gaps: Vec<(u32, Gap)> = starts.chain(ends).map(|gap| (body.line(gap.span).line, gap)).collect();
    gaps.retain(|(line, gap)| lines.contains(line) && gap.stmt <= last);
    // A line stands for the last gap on it.
    gaps.sort_by_key(|(line, gap)| (*line, std::cmp::Reverse(gap.span.start)));
    gaps.dedup_by_key(|(line, _)| *line);

    let judge = |(line, gap): (u32, Gap)| {
        let in_instance = |(index, (body, chosen)): (usize, (&Body, &Vec<Chosen>))| {
            let gap = if index == 0 { gap } else { body.gap_at_line(gap.span.file, line).unwrap_or(gap) };
            let below = chosen.iter().copied().filter(|it| it.stmt(body) >= gap.stmt);
            let chosen: Vec<Chosen> = below.take(request.first.map_or(usize::MAX, |first| first as usize)).collect();
            let slice = seeds::slice(body, select::enclosing(body, gap, &chosen)?, &chosen, request.speculate)?;
            render::check_worthwhile(body, &slice)?;
            Ok(slice.emitted().map(|item| item.part.span).collect())
        };
        let verdicts: Result<Vec<Vec<Span>>, Refusal> =
            bodies.iter().zip(chosen).enumerate().map(in_instance).collect();
        Candidate { line, variable: assigned(body, &gap), verdict: verdicts.map(|mut all| all.swap_remove(0)) }
    };
    gaps.into_iter().map(judge).collect()
}

/// The first variable that outlives the statement above `gap` and is written by it.
fn assigned(body: &Body, gap: &Gap) -> Option<String> {
    let stmt = gap.after?;
    let statement = body.statement(stmt);
    let outlives =
        |slot| statement.kind == StatementKind::Declaration || !statement.span.contains(body.function.slots[slot].span);
    let mut writes = body.uses(&statement.insts).iter().filter(|it| it.writes && outlives(it.slot));
    writes.find_map(|it| body.function.slots[it.slot].name.as_deref()).map(str::to_owned)
}
