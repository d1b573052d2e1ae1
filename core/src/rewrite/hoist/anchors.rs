//! The verdict on every line that could be a hoist's anchor.
//!
//! What is legal at one anchor is legal further down the same straight run of statements, since less
//! is crossed from there. So a slice is made only where the run, or the set of fetches below, changes.

use std::ops::RangeInclusive;

use super::select::{self, Chosen};
use super::slice::Action;
use super::{Hoist, progress, seeds};
use crate::ir::{FuncId, StatementKind, Stmt};
use crate::report::Analysis;
use crate::rewrite::body::{Body, Gap, each};
use crate::rewrite::{Refusal, definitions};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Candidate {
    pub line: u32,
    /// A variable that is assigned there.
    pub variable: Option<String>,
    /// How many fetches of any kind lie above it.
    pub fetches_above: usize,
    pub verdict: Result<(), Refusal>,
}

/// Tries `request` with each of `lines` that ends a statement above one of its fetches as the anchor.
pub fn anchors(analysis: &Analysis, request: &Hoist, lines: RangeInclusive<u32>) -> Result<Vec<Candidate>, Refusal> {
    with_function(analysis, request, lines).map(|(_, candidates)| candidates)
}

pub(super) fn with_function(
    analysis: &Analysis,
    request: &Hoist,
    lines: RangeInclusive<u32>,
) -> Result<(FuncId, Vec<Candidate>), Refusal> {
    let (file, mut miss) = (request.file(analysis)?, Refusal::new("there is no kernel here"));
    for instances in definitions(analysis) {
        let judge = |&id: &FuncId| {
            let body = Body::new(analysis, id);
            Ok(candidates(&body, request, &select::fetches(&body, &request.fetches, file)?, &lines))
        };
        let mut all = match instances.iter().map(judge).collect::<Result<Vec<_>, Refusal>>() {
            Ok(all) => all,
            Err(refusal) => {
                miss = refusal;
                continue;
            }
        };
        let mut first = all.swap_remove(0);
        for refused in all.into_iter().flatten().filter(|it| it.verdict.is_err()) {
            first.iter_mut().filter(|it| it.line == refused.line).for_each(|it| it.verdict = refused.verdict.clone());
        }
        return Ok((instances[0], first));
    }
    Err(miss)
}

/// An anchor that was found legal, and the last statement that its slice gets ahead of.
struct Precedent<'c> {
    gap: Gap,
    chosen: &'c [Chosen],
    passed: Option<Stmt>,
}

fn candidates(body: &Body, request: &Hoist, chosen: &[Chosen], lines: &RangeInclusive<u32>) -> Vec<Candidate> {
    let fetches: Vec<_> = body.fetches_in(&body.all_insts()).collect();
    let mut precedent = None::<Precedent>;
    let mut judge = |gap: Gap| {
        let chosen = request.below(body, &gap, chosen);
        let gap = select::enclosing(body, gap, chosen)?;
        let same_run =
            |it: &Precedent| (it.gap.scope, it.gap.block) == (gap.scope, gap.block) && it.gap.stmt <= gap.stmt;
        if !precedent.as_ref().is_some_and(|it| same_run(it) && it.chosen == chosen && Some(gap.stmt) <= it.passed) {
            let slice = seeds::slice(body, gap, chosen, request.speculate)?;
            let passed = progress::last_passed(body, &slice)?;
            // From lower down, a statement might move whole in place of its load, and then pass nothing.
            let only_moves = slice.items.iter().all(|item| item.action == Action::Move);
            precedent = only_moves.then_some(Precedent { gap, chosen, passed });
        }
        Ok(())
    };
    let candidate = |(line, gap): (u32, Gap)| {
        let fetches_above = fetches.partition_point(|&inst| inst < gap.inst);
        Candidate { line, variable: assigned(body, &gap), fetches_above, verdict: judge(gap) }
    };
    chosen.last().map_or(Vec::new(), |last| gaps(body, last.stmt(body), lines)).into_iter().map(candidate).collect()
}

/// The last gap on each of `lines` that has one above the statement `last`.
fn gaps(body: &Body, last: Stmt, lines: &RangeInclusive<u32>) -> Vec<(u32, Gap)> {
    let stmts = || each(&body.subtree(body.root())).take_while(|&stmt| stmt <= last);
    let starts = stmts().filter(|&stmt| !body.is_fetch_block(stmt)).filter_map(|stmt| body.gap_at_start(stmt));
    let wanted = |&stmt: &Stmt| lines.contains(&body.line_of_end(stmt)) && body.kind(stmt) != StatementKind::Jump;
    let ends = stmts().filter(wanted).filter_map(|stmt| body.gap_after(stmt));
    let mut gaps: Vec<(u32, Gap)> = starts.chain(ends).map(|gap| (body.sources.line(gap.span), gap)).collect();
    gaps.sort_by_key(|(line, gap)| (*line, std::cmp::Reverse(gap.span.start)));
    gaps.dedup_by_key(|(line, _)| *line);
    gaps.retain(|(line, gap)| lines.contains(line) && gap.stmt <= last);
    gaps
}

/// The first variable that outlives the statement above `gap` and is written by it.
fn assigned(body: &Body, gap: &Gap) -> Option<String> {
    let statement = body.statement(gap.after?);
    let declares = statement.kind == StatementKind::Declaration;
    let outlives = |slot| declares || !statement.span.contains(body.function.slots[slot].span);
    let mut writes = body.uses(&statement.insts).iter().filter(|it| it.writes && outlives(it.slot));
    writes.find_map(|it| body.function.slots[it.slot].name.as_deref()).map(str::to_owned)
}
