//! The steps that are worth trying on a kernel, each for its [`Cause`].

use rustc_hash::FxHashSet;

use super::{Cause, Judge, Measure};
use crate::driver::Analysis;
use crate::ir::*;
use crate::report::Location;
use crate::rewrite::body::{Body, Gap, Variable, just};
use crate::rewrite::hoist::{self, Anchor, FetchKind, Fetches, Hoist};
use crate::rewrite::profile::Profile;
use crate::rewrite::*;
use crate::source::{FileId, Span};
use crate::target::Resource;

/// A block with more groups of loads than this has them batched by handle, not paired one by one.
const FEW_GROUPS: usize = 12;
/// The lines of such a block that are still tried in one hoist.
const HOISTED_LINES: usize = 64;
const FITTED_SIZES: [u32; 5] = [8, 6, 4, 3, 2];
/// The parts that an unrolled loop is tried in, the most likely first.
const BATCHES_OF_A_LOOP: [u32; 3] = [2, 3, 1];
const BATCHED_HANDLES: usize = 32;
const PLANS_FOR_A_MOVE: usize = 3;
/// The most likely first.
const BATCH_SIZES: [u32; 8] = [4, 8, 6, 5, 3, 12, 16, 2];

#[derive(PartialEq)]
pub struct Move {
    /// Made in turn, and priced as one. Their lines all count in the text before the first. Of a stage with several
    /// requests, the first that leaves the waves safe is made.
    pub stages: Vec<(Vec<Request>, Cause)>,
}

impl Move {
    fn of(steps: impl IntoIterator<Item = (Request, Cause)>) -> Move {
        Move { stages: steps.into_iter().map(|(request, cause)| (vec![request], cause)).collect() }
    }

    /// That of its last stage, which the others prepare for.
    fn cause(&self) -> Option<Cause> {
        self.stages.last().map(|&(_, cause)| cause)
    }

    /// Whether the model can tell what it does. A pinned float may change what the compiler packs and fuses, and an
    /// exact cap takes away any wave that the model failed to foresee.
    fn is_modelled(&self) -> bool {
        let mut requests = self.stages.iter().flat_map(|(choices, _)| choices);
        !requests.any(|it| matches!(it, Request::Pin(_) | Request::Cap(Cap { exactly: true, .. })))
    }
}

/// At most `most` steps from a variant whose kernels measured `start` at first, and measure `now`.
pub fn list(
    analysis: &Analysis,
    [start, now]: [&[Measure]; 2],
    judge: Judge,
    may_change: &dyn Fn(FileId) -> bool,
    most: usize,
) -> Vec<Move> {
    let mut moves = Moves::new(analysis, PLANS_FOR_A_MOVE * most);
    let is_short = now.iter().any(Measure::is_short_of_registers);
    let waits = now.iter().any(|it| it.figures.round_trips > 1);
    moves.all_caps(analysis, start, now);
    if judge == Judge::Model {
        (moves.keeping, moves.raising) = (None, None);
    }
    if now.iter().any(|it| it.scratch_bytes > 0) {
        moves.each_of(analysis, Request::Blend(Blend::default()), Cause::Scratch);
    }
    for body in bodies(analysis).filter(|body| may_change(body.function.span.file)) {
        if waits {
            moves.against_round_trips(&body);
        }
        if is_short {
            moves.against_pressure(&body);
            moves.before_stores(&body);
        }
        if waits || is_short {
            moves.in_batches(&body, is_short);
        }
    }
    if is_short {
        moves.add(Request::Remat(Remat::default()), Cause::Addresses);
        moves.add(Request::Sink(Sink::default()), Cause::IdleLoads);
        moves.add(Request::Split(Split::default()), Cause::WideFetch);
    }
    moves.found.retain(|it| judge == Judge::Compiler || it.is_modelled());
    // A long run of fetches has no other cure, so its steps come first.
    let (mut found, others): (Vec<Move>, Vec<Move>) =
        moves.found.into_iter().partition(|it| it.cause() == Some(Cause::LongRun));
    found.extend(in_turns(others, |it| (it.cause(), it.stages.len() > 1)));
    found.truncate(most);
    found
}

/// Only those that ask the compiler for other waves or registers, which often turn a near miss into a gain.
pub fn caps(analysis: &Analysis, [start, now]: [&[Measure]; 2]) -> Vec<Move> {
    let mut moves = Moves::new(analysis, 0);
    moves.all_caps(analysis, start, now);
    moves.found
}

/// Each of the user's functions that the chosen kernels reach, in an instantiation that they reach.
pub fn bodies(analysis: &Analysis) -> impl Iterator<Item = Body<'_>> {
    let (functions, mut seen) = (&analysis.module.functions, FxHashSet::default());
    let is_written = move |id: FuncId| !functions[id].outline.statements.is_empty();
    let reached = analysis.reached().into_iter().filter(move |&id| is_written(id) && seen.insert(functions[id].span));
    reached.map(|id| Body::new(analysis, id))
}

/// Picks the code that starts at `span`.
pub fn selecting(analysis: &Analysis, span: Span) -> Selection {
    let Location { file, line } = Location::of(&analysis.sources, span);
    Selection { file, ..Selection::line(line) }
}

/// The first item of each kind, then the second of each, and so on.
pub fn in_turns<T, K: PartialEq>(items: Vec<T>, kind: impl Fn(&T) -> K) -> Vec<T> {
    let turn = |place: usize| items[..place].iter().filter(|&earlier| kind(earlier) == kind(&items[place])).count();
    let turns: Vec<usize> = (0..items.len()).map(turn).collect();
    let mut numbered: Vec<(usize, T)> = turns.into_iter().zip(items).collect();
    numbered.sort_by_key(|&(turn, _)| turn);
    numbered.into_iter().map(|(_, item)| item).collect()
}

struct Moves<'a> {
    profile: Profile<'a>,
    found: Vec<Move>,
    /// Exact caps for the waves that the kernel has, and for the next step up where registers are short.
    keeping: Option<Request>,
    raising: Option<Request>,
    /// Hoists that may still be planned just to see whether they are legal.
    plans_left: usize,
}

/// A statement of a block that has loads, and the lines of those that a hoist could take out of it.
struct Loads {
    stmt: Stmt,
    lines: Vec<u32>,
}

impl<'a> Moves<'a> {
    fn new(analysis: &'a Analysis, plans_left: usize) -> Moves<'a> {
        Moves { profile: Profile::new(analysis), found: Vec::new(), keeping: None, raising: None, plans_left }
    }

    fn add(&mut self, request: Request, cause: Cause) {
        if !self.found.iter().any(|known| matches!(&known.stages[..], [(only, _)] if *only == [request.clone()])) {
            self.found.push(Move::of([(request, cause)]));
        }
    }

    /// The steps after an exact cap, without which the scheduler would not spend the registers that they call for.
    fn add_capped(&mut self, cap: Option<&Request>, steps: &[(Request, Cause)]) {
        let capped = cap.map(|cap| Move::of([(cap.clone(), Cause::Thrifty)].into_iter().chain(steps.to_vec())));
        self.found.extend(capped.filter(|it| !self.found.contains(it)));
    }

    fn each_of(&mut self, analysis: &Analysis, request: Request, cause: Cause) {
        candidates(analysis, &request).into_iter().filter_map(|it| it.request).for_each(|it| self.add(it, cause));
    }

    fn all_caps(&mut self, analysis: &Analysis, start: &[Measure], now: &[Measure]) {
        for ((kernel, start), now) in analysis.kernels().into_iter().zip(start).zip(now) {
            self.caps(analysis, kernel, start, now);
        }
        // With several kernels, the cap might not be that of the one which the other steps are in.
        if now.len() > 1 {
            (self.keeping, self.raising) = (None, None);
        }
    }

    fn caps(&mut self, analysis: &Analysis, kernel: &Kernel, start: &Measure, now: &Measure) {
        let (target, bounds) = (analysis.target, kernel.bounds);
        let selection = selecting(analysis, analysis.module.functions[kernel.function].span);
        let cap = |threads, waves, exactly| Request::Cap(Cap { selection: selection.clone(), threads, waves, exactly });
        if analysis.options.workgroup.is_some() && bounds.max_threads.is_none() && bounds.required_size.is_none() {
            self.add(cap(analysis.options.workgroup, None, false), Cause::NoBound);
        }
        let (waves, is_amd) = (now.waves, target.gpu.is_amd());
        if is_amd && (now.figures.round_trips > 1 || now.figures.vgpr_spills > 0) {
            let keeping = self.keeping.insert(cap(None, Some(waves.max(start.waves)), true)).clone();
            self.add(keeping, Cause::Thrifty);
        }
        if now.limiter == Resource::Vgprs {
            // The most waves that each budget of registers allows, from the next one up.
            let steps = (waves + 1..=target.gpu.max_waves)
                .filter(|&waves| target.waves_for_registers(target.registers_for_waves(waves)) == waves);
            for (index, waves) in steps.enumerate() {
                if index < 2 || waves == start.waves {
                    self.add(cap(None, Some(waves), false), Cause::Lavish);
                }
                if index == 0 && is_amd {
                    let raising = self.raising.insert(cap(None, Some(waves), true)).clone();
                    self.add(raising, Cause::Thrifty);
                }
            }
        }
    }

    /// Hoists to `gap` those of the lines that can go there.
    fn hoist(&mut self, body: &Body, gap: Option<Gap>, loads: &[Loads], cause: Cause) {
        let Some(anchor) = gap.and_then(|gap| line_of(body, &gap)) else { return };
        let request = |lines: &[u32]| hoist_in(body, Anchor::Line(anchor), lines.iter().copied().map(Fetches::Line));
        let mut lines: Vec<u32> = loads.iter().flat_map(|it| it.lines.clone()).collect();
        lines.dedup();
        let mut is_legal = |lines: &[u32]| {
            self.plans_left = self.plans_left.saturating_sub(1);
            self.plans_left == 0 || plan(body.analysis, &request(lines)).is_ok()
        };
        if !lines.is_empty() && !is_legal(&lines) {
            let is_alone = lines.len() == 1;
            lines.retain(|&line| !is_alone && is_legal(&[line]));
        }
        if !lines.is_empty() {
            self.add(request(&lines), cause);
        }
    }

    fn against_round_trips(&mut self, body: &Body) {
        let rolled = self.profile.rolled_loops(body);
        let loads_in = |stmt: Stmt| {
            let is_far =
                |&inst: &Inst| body.events(&just(inst)).iter().any(|it| !it.writes && it.place.space != Space::Shared);
            let repeats = |inst| {
                body.owner(inst)
                    .is_some_and(|owner| rolled.iter().any(|&it| body.contains(stmt, it) && body.contains(it, owner)))
            };
            let mut fetches = body.fetches_in(&body.statement(stmt).insts).filter(is_far).peekable();
            fetches.peek()?;
            let mut lines: Vec<u32> =
                fetches.filter(|&inst| !repeats(inst)).map(|inst| body.sources.line(body.span_of(inst))).collect();
            lines.sort_unstable();
            lines.dedup();
            Some(Loads { stmt, lines })
        };
        let mut has_long_run = false;
        for (block, _) in body.outline.statements.iter().filter(|(_, it)| it.kind == StatementKind::Block) {
            let groups: Vec<Loads> = body.children(block).filter_map(loads_in).collect();
            has_long_run |= groups.len() > FEW_GROUPS;
            if groups.len() <= FEW_GROUPS && !body.is_fetch_block(block) {
                self.within_block(body, &groups);
            } else if groups.len() > FEW_GROUPS && groups.len() <= HOISTED_LINES {
                self.barrier(body, body.gap_after(groups[groups.len() - 1].stmt));
                self.hoist(body, body.gap_before(groups[0].stmt), &groups, Cause::LateLoads);
            }
        }
        if has_long_run {
            self.batches(body);
        }
    }

    fn within_block(&mut self, body: &Body, groups: &[Loads]) {
        for (index, group) in groups.iter().enumerate() {
            let is_loop = body.kind(group.stmt) == StatementKind::Loop;
            if is_loop {
                self.hoist(body, body.gap_before(group.stmt), &groups[index..=index], Cause::LoopOfLoads);
            } else if body.fetches_in(&body.statement(group.stmt).insts).nth(1).is_some() {
                self.hoist(body, body.gap_before(group.stmt), &groups[index..=index], Cause::ScatteredLoads);
            }
            if is_loop || groups.len() > 1 {
                self.barrier(body, body.gap_after(group.stmt));
            }
            for end in [groups.len() - 1, index + 1].into_iter().filter(|&end| index < end && end < groups.len()) {
                self.hoist(body, body.gap_before(group.stmt), &groups[index..=end], Cause::LateLoads);
            }
        }
        for (index, group) in groups.iter().enumerate() {
            for later in index + 1..groups.len() {
                self.hoist(body, body.gap_after(group.stmt), &groups[later..=later], Cause::LateLoads);
                if body.kind(groups[later].stmt) == StatementKind::Loop {
                    self.hoist_whole(body, &groups[index..=later]);
                }
            }
        }
    }

    fn barrier(&mut self, body: &Body, gap: Option<Gap>) {
        barrier_at(body, gap).into_iter().for_each(|it| self.add(it, Cause::ScatteredLoads));
    }

    /// A loop that reduces what it loads takes fewer registers if it goes up whole: the last of `groups`, to below the
    /// first. Pins keep the optimiser from sinking the reduction again, and a barrier keeps what it passes together.
    fn hoist_whole(&mut self, body: &Body, groups: &[Loads]) {
        let [Loads { stmt: anchor, .. }, passed @ .., Loads { stmt: moved, .. }] = groups else { return };
        let Statement { span, insts, .. } = body.statement(*moved);
        let line = body.gap_after(*anchor).filter(|gap| gap.stmt < *moved).and_then(|gap| line_of(body, &gap));
        let Some(line) = line.filter(|_| body.events(insts).iter().all(|it| !it.writes)) else { return };
        let hoist =
            (hoist_in(body, Anchor::Line(line), [Fetches::Statement(body.sources.line(*span))]), Cause::LateLoads);
        self.add(hoist.0.clone(), hoist.1);
        let keeping = self.keeping.clone();
        if let Some(count) = body.counted(*moved).and_then(|it| u32::try_from(it.count).ok()) {
            let pin =
                Request::Pin(Pin { selection: selecting(body.analysis, *span), floats: true, every: Some(count) });
            let steps = [(pin, Cause::Batches), hoist.clone()];
            self.add_capped(keeping.as_ref(), &steps);
            self.found.push(Move::of(steps));
        }
        for group in passed.iter().filter(|it| body.kind(it.stmt) == StatementKind::Loop) {
            let barrier = barrier_at(body, body.gap_after(group.stmt));
            barrier
                .into_iter()
                .for_each(|it| self.add_capped(keeping.as_ref(), &[hoist.clone(), (it, Cause::ScatteredLoads)]));
        }
    }

    /// Batches of the fetches through the handles that have most.
    fn batches(&mut self, body: &Body) {
        let mut counts = std::collections::BTreeMap::<String, u32>::new();
        let fetches = hoist::fetches(body.analysis).into_iter();
        for handle in fetches
            .filter(|it| it.kind != FetchKind::Lds && it.function == body.function.name)
            .filter_map(|it| it.handle)
        {
            *counts.entry(handle).or_default() += 1;
        }
        let mut handles: Vec<(String, u32)> = counts.into_iter().filter(|&(_, count)| count > 1).collect();
        handles.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        handles.truncate(BATCHED_HANDLES);
        let all: Vec<Fetches> = handles.iter().map(|(handle, _)| Fetches::Handle(handle.clone())).collect();
        let total: u32 = handles.iter().map(|&(_, count)| count).sum();
        let batch = |size, fetches: &[Fetches]| hoist_in(body, Anchor::Batches(size), fetches.to_vec());
        // Handles that follow one another each get the largest batch that their part of the kernel has room for.
        let largest_first = |handle| FITTED_SIZES.map(|size| batch(size, handle)).to_vec();
        self.found.push(Move { stages: all.chunks(1).map(|it| (largest_first(it), Cause::LongRun)).collect() });
        for size in BATCH_SIZES.into_iter().filter(|&size| size < 2 * total) {
            self.add(batch(size, &all), Cause::LongRun);
        }
    }

    fn against_pressure(&mut self, body: &Body) {
        let (rolled, highest) = (self.profile.rolled_loops(body), self.profile.pressure(body, body.root()));
        let mut loops: Vec<Stmt> =
            body.written_loops().filter(|&stmt| 3 * self.profile.pressure(body, stmt) >= 2 * highest).collect();
        loops.sort_by_key(|&stmt| {
            body.ancestors(stmt).filter(|it| body.kind(*it) == StatementKind::Loop && !rolled.contains(it)).count()
        });
        for stmt in loops {
            let selection = selecting(body.analysis, body.statement(stmt).span);
            self.add(after_iterations(selection.clone(), None), Cause::Overlap);
            // Only a compiler judges these, and it counts the fused operations.
            self.add(Request::Pin(Pin { selection: selection.clone(), floats: true, every: None }), Cause::Carried);
            if rolled.contains(&stmt) {
                self.pin_invariants(body, stmt);
                self.add(Request::SplitLoop(SplitLoop { selection, form: Form::Park }), Cause::IdleValues);
                self.remat(body, body.gap_after(stmt));
                self.remat(body, start_of_iteration(body, stmt));
            }
        }
    }

    /// To the compiler, what is pinned in each iteration is no longer invariant, so nothing computed from it leaves the loop.
    fn pin_invariants(&mut self, body: &Body, stmt: Stmt) {
        let Statement { span, insts, .. } = body.statement(stmt);
        let is_invariant = |it: &Variable| {
            let uses = body.uses_of(it.slot, insts);
            it.declarer.is_some() && it.span.start < span.start && !uses.is_empty() && uses.iter().all(|it| !it.writes)
        };
        let arrays = body.variables().filter(|it| matches!(it.shape, Shape::Array { .. })).filter(is_invariant);
        let variables: Vec<String> = arrays.map(|it| it.name.to_owned()).collect();
        if !variables.is_empty() {
            let selection = Selection { variables, ..selecting(body.analysis, *span) };
            self.add(Request::Pin(Pin { selection, floats: true, every: None }), Cause::Invariants);
        }
    }

    /// Parts each unrolled loop with loads. A barrier binds only the scheduler, and a pin the optimiser too.
    fn in_batches(&mut self, body: &Body, is_short: bool) {
        let cap = self.raising.clone().or(self.keeping.clone());
        let iterations = |stmt: Stmt| {
            let mut events = body.events(&body.statement(stmt).insts).iter();
            let has_loads = events.any(|it| !it.writes && !matches!(it.place.space, Space::Shared | Space::Private));
            let unrolled = (has_loads && !self.profile.is_rolled(body, stmt)).then(|| body.counted(stmt))??;
            Some((stmt, u32::try_from(unrolled.count).ok()?))
        };
        let mut loops: Vec<(Stmt, u32)> = body.written_loops().filter_map(iterations).collect();
        loops.sort_by_key(|&(stmt, _)| std::cmp::Reverse(self.profile.pressure(body, stmt)));
        for (batches, &(stmt, count)) in BATCHES_OF_A_LOOP.iter().flat_map(|it| loops.iter().map(move |to| (it, to))) {
            let every = Some(count.div_ceil(*batches)).filter(|&every| every > 1);
            let selection = selecting(body.analysis, body.statement(stmt).span);
            let barrier = (*batches > 1).then(|| after_iterations(selection.clone(), every));
            // Addresses that were worked out ahead of a loop around it take the registers that the batches need.
            let is_rolled = |&it: &Stmt| body.kind(it) == StatementKind::Loop && self.profile.is_rolled(body, it);
            let around = body.ancestors(stmt).find(is_rolled).filter(|_| is_short);
            let remat = around.and_then(|around| remat_at(body, start_of_iteration(body, around)));
            if let Some((remat, barrier)) = remat.zip(barrier.clone()) {
                self.add_capped(cap.as_ref(), &[(remat, Cause::Addresses), (barrier, Cause::Batches)]);
            }
            for request in barrier.into_iter().chain([Request::Pin(Pin { selection, floats: true, every })]) {
                self.add_capped(cap.as_ref(), &[(request.clone(), Cause::Batches)]);
                if is_short || cap.is_none() {
                    self.add(request, Cause::Batches);
                }
            }
        }
    }

    /// The addresses that a block has loaded from stay live for its stores, unless those compute them again.
    fn before_stores(&mut self, body: &Body) {
        let touches = |stmt: Stmt, writes: bool| {
            let mut events = body.events(&body.statement(stmt).insts).iter();
            events.any(|it| it.writes == writes && !matches!(it.place.space, Space::Shared | Space::Private))
        };
        for (block, _) in body.outline.statements.iter().filter(|(_, it)| it.kind == StatementKind::Block) {
            let mut later = body.children(block).skip_while(|&stmt| !touches(stmt, false)).skip(1);
            self.remat(body, later.find(|&stmt| touches(stmt, true)).and_then(|stmt| body.gap_before(stmt)));
        }
    }

    fn remat(&mut self, body: &Body, gap: Option<Gap>) {
        remat_at(body, gap).into_iter().for_each(|it| self.add(it, Cause::Addresses));
    }
}

fn start_of_iteration(body: &Body, stmt: Stmt) -> Option<Gap> {
    body.gap_at_start(*body.arms(stmt).first()?)
}

fn remat_at(body: &Body, gap: Option<Gap>) -> Option<Request> {
    Some(Request::Remat(Remat { selection: selecting_gap(body, &gap?)?, operations: None }))
}

fn barrier_at(body: &Body, gap: Option<Gap>) -> Option<Request> {
    Some(Request::Barrier(Barrier { selection: selecting_gap(body, &gap?)?, ..Barrier::default() }))
}

fn after_iterations(selection: Selection, every: Option<u32>) -> Request {
    Request::Barrier(Barrier { selection, each_iteration: true, every })
}

fn hoist_in(body: &Body, anchor: Anchor, fetches: impl IntoIterator<Item = Fetches>) -> Request {
    let file = body.line(body.function.span).file;
    Request::Hoist(Hoist { file, ..Hoist::new(anchor, fetches.into_iter().collect()) })
}

fn selecting_gap(body: &Body, gap: &Gap) -> Option<Selection> {
    line_of(body, gap).map(|_| selecting(body.analysis, gap.span))
}

/// The line that stands for `gap` in a request, if one does.
fn line_of(body: &Body, gap: &Gap) -> Option<u32> {
    Some(body.sources.line(gap.span)).filter(|&line| body.gap_at_line(gap.span.file, line) == Some(*gap))
}
