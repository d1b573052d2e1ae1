//! Unrolling: copies of a loop's body in a row, with the tests dropped whose outcome is known.
//!
//! The original blocks serve as the last copy, so that values which leave through it stay valid. A
//! loop waits while one inside it is unrolled. If it was too large with the copies as they came, it is measured again
//! once they are cleaned up, as by the second of LLVM's two unrollers.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::body::{Body, loops_of};
use super::counter::{Count, Counter, Nest, Test};
use super::measure::{Measure, Survey};
use super::reshape::Duplicator;
use super::thresholds::{Candidate, Unrolling};
use super::{Growth, reshape};
use crate::ir::*;
use crate::source::Span;

#[derive(Clone, Copy)]
enum Plan {
    /// The last copy leaves at `test`. The others pass it, if it is `exact`.
    Full { test: Test, exact: bool, bodies: u32 },
    /// The last copy goes back to the first. Only it keeps `test`, where one is given.
    Repeat { test: Option<Test> },
    /// The copies run while the counter has room for all of them; the original loop does the rest.
    WithRemainder { test: Test, counter: Counter },
}

impl Plan {
    /// The copies of the body, where no loop is left.
    fn bodies(self) -> Option<u32> {
        if let Plan::Full { bodies, .. } = self { Some(bodies) } else { None }
    }
}

/// How near a loop came to the threshold for unrolling it fully.
#[derive(Clone, Copy, Debug)]
pub struct Verdict {
    pub at: Span,
    /// As [`Candidate::fullness`] gives it.
    pub fullness: u64,
}

/// Unrolls the loops that will be loops no more. Says whether there were any.
pub fn fully(body: &mut Body, module: &Module, limits: Unrolling, growth: &mut Growth) -> bool {
    let mut verdicts = Vec::new();
    let changed = run(body, module, limits, growth, |nest, candidate| {
        let count = nest.count()?;
        let bodies = nest.bodies(count);
        let fullness = match limits.iterations {
            Some(iterations) => iterations.fullness(nest, count, limits.size_percent),
            None => candidate.fullness(Count { trips: bodies, ..count }),
        };
        // The header may end in a branch of the body, but the test is the loop's own.
        let at = nest.body.origins[nest.body.blocks[count.test.block].origin].span;
        verdicts.push(Verdict { at, fullness });
        (fullness < 100).then_some((Plan::Full { test: count.test, exact: count.exact, bodies }, count.trips))
    });
    growth.verdicts.append(&mut verdicts);
    changed
}

/// Gives rotated loops several copies of their body. Promotion must follow.
pub fn partly(body: &mut Body, module: &Module, limits: Unrolling, growth: &mut Growth) -> bool {
    if limits.iterations.is_some() {
        return false;
    }
    run(body, module, limits, growth, |nest, candidate| {
        let count = nest.count().filter(|count| count.exact);
        let only_exit = nest.loops.exits(nest.cfg, nest.id).count() == 1;
        let at_bottom = |test: &Test| nest.cfg.successors(test.block)[test.stay] == nest.header();
        let counted =
            nest.tests().find(at_bottom).filter(|_| only_exit).and_then(|test| Some((test, nest.counter(test)?)));
        let counted = counted.filter(|&(test, counter)| approaches_bound(nest, test, counter));
        let copies = candidate.copies(
            count.map(|count| count.trips),
            counted.is_some_and(|(_, counter)| counter.step.unsigned_abs() == 1),
        );
        let plan = match (count, counted) {
            (Some(count), _) if count.trips.is_multiple_of(copies) => Plan::Repeat { test: Some(count.test) },
            (_, Some((test, counter))) => Plan::WithRemainder { test, counter },
            _ => Plan::Repeat { test: None },
        };
        (copies > 1).then_some((plan, copies))
    })
}

fn run(
    body: &mut Body,
    module: &Module,
    limits: Unrolling,
    growth: &mut Growth,
    mut plan: impl FnMut(&Nest, &Candidate) -> Option<(Plan, u32)>,
) -> bool {
    let Some((cfg, loops)) = loops_of(body) else { return false };
    let Some(id) = loops.all.keys().next() else { return false };
    let dominators = Dominators::new(&cfg);
    let mut homes = side_table(body.insts.len());
    for &block in cfg.order.iter().filter(|&&block| loops.depth(block) > 0) {
        body.blocks[block].insts.iter().for_each(|&inst| homes[inst] = Some(block));
    }
    let first = Nest { body, cfg: &cfg, loops: &loops, dominators: &dominators, homes: &homes, id };
    // A loop that runs once is gone before any is measured.
    let runs_once = |id: Loop| {
        let nest = Nest { id, ..first };
        loops.all[id].natural && nest.count().is_some_and(|count| nest.bodies(count) == 1)
    };
    let mut once = EntitySet::new();
    once.extend(loops.all.keys().filter(|&id| runs_once(id)));
    let mut measures = Survey::new(first, module, limits).measures;
    let mut weigh = |id: Loop, measure: &Measure| {
        let LoopData { header, depth, natural, .. } = loops.all[id];
        let candidate = Candidate { measure, depth, hint: body.blocks[header].unroll, limits };
        (natural && (once.is_empty() || once.contains(id))).then(|| plan(&Nest { id, ..first }, &candidate))?
    };
    let (mut chosen, mut waiting, mut promised) = (Vec::new(), EntitySet::new(), Vec::new());
    let mut staying = SecondaryMap::<Loop, Vec<(Loop, Measure)>>::new();
    for (id, &LoopData { header, parent, depth, .. }) in loops.all.iter() {
        let (nest, measure) = (Nest { id, ..first }, std::mem::take(&mut measures[id]));
        let planned = weigh(id, &measure);
        let bodies = planned.and_then(|(plan, _)| plan.bodies());
        parent.into_iter().for_each(|parent| measures[parent].absorb(&measure, &nest, bodies));
        let Some((plan, copies)) = planned else {
            parent.into_iter().for_each(|parent| staying[parent].push((id, measure.clone())));
            continue;
        };
        // The loops inside it get another turn, in each of its copies.
        for (inner, measure) in std::mem::take(&mut staying[id]).into_iter().filter(|_| bodies.is_some()) {
            let bodies = weigh(inner, &measure.in_copy(depth)).and_then(|(plan, _)| plan.bodies());
            promised.extend(bodies.map(|bodies| (loops.all[inner].header, bodies)));
        }
        if waiting.contains(id) {
            promised.extend(bodies.map(|bodies| (header, bodies)));
        } else if growth.allows(nest.instructions().saturating_mul(copies as usize), nest.span()) {
            chosen.push((id, plan, copies));
            waiting.extend(loops.around(header));
        }
    }
    promised.into_iter().for_each(|(header, bodies)| body.blocks[header].unroll = Unroll::By(bodies));
    if chosen.is_empty() {
        return false;
    }
    let preheaders: Vec<Block> =
        chosen.iter().map(|&(id, ..)| reshape::add_preheader(body, &cfg, &loops, id)).collect();
    let leaves_once = |id, plan| {
        matches!(plan, Plan::Full { exact: true, .. } | Plan::Repeat { test: Some(_) })
            && loops.exits(&cfg, id).count() == 1
    };
    let open = chosen.iter().filter(|&&(id, plan, _)| !leaves_once(id, plan));
    reshape::demote_escaping(body, &open.map(|&(id, ..)| loops.blocks(id)).collect::<Vec<_>>());
    let insts = |id| loops.blocks(id).iter().map(|&block| body.blocks[block].insts.len()).sum::<usize>();
    let added = chosen.iter().map(|&(id, _, copies)| insts(id) * copies as usize).sum();
    body.reserve(added);
    let (mut duplicator, written) = (Duplicator::new(body), body.insts.len());
    for (&(id, plan, copies), preheader) in chosen.iter().zip(preheaders) {
        apply(body, &mut duplicator, loops.blocks(id), preheader, plan, copies);
    }
    let Body { function, unrolled, .. } = body;
    let originals =
        chosen.iter().flat_map(|&(id, ..)| loops.blocks(id)).flat_map(|&block| &function.blocks[block].insts);
    unrolled.extend(function.insts.keys().skip(written).chain(originals.copied()));
    body.verify("unrolling");
    true
}

fn apply(body: &mut Body, duplicator: &mut Duplicator, blocks: &[Block], preheader: Block, plan: Plan, copies: u32) {
    let header = blocks[0];
    let (passed, keeps_original) = match plan {
        Plan::Full { test, exact, .. } => (exact.then_some(test), false),
        Plan::Repeat { test } => (test, false),
        Plan::WithRemainder { test, .. } => (Some(test), true),
    };
    let mut row: Vec<Vec<Block>> =
        (1..copies + u32::from(keeps_original)).map(|_| duplicator.duplicate(body, blocks)).collect();
    row.extend((!keeps_original).then(|| blocks.to_vec()));
    let passed = passed.and_then(|test| Some((blocks.iter().position(|&block| block == test.block)?, test.stay)));
    for pair in row.windows(2) {
        if let Some((place, stay)) = passed {
            decide(body, pair[0][place], stay);
        }
        pair[0].iter().for_each(|&block| reshape::redirect(body, block, header, pair[1][0]));
    }
    let top = match plan {
        Plan::WithRemainder { test, counter } => add_guard(body, header, row[0][0], test, counter, copies),
        _ => row[0][0],
    };
    reshape::redirect(body, preheader, header, top);
    if let Plan::Full { test, .. } = plan {
        decide(body, test.block, 1 - test.stay);
    } else {
        row[row.len() - 1].iter().for_each(|&block| reshape::redirect(body, block, header, top));
        (body.blocks[top].unroll, body.blocks[header].unroll) = (Unroll::By(1), Unroll::By(1));
    }
}

fn decide(body: &mut Body, block: Block, side: usize) {
    body.blocks[block].exit = Exit::Jump(body.blocks[block].exit.edges()[side].clone());
}

/// Whether the loop goes on for as long as an integer counter is short of a bound defined before it.
fn approaches_bound(nest: &Nest, test: Test, counter: Counter) -> bool {
    let approaches = match counter.compare {
        Compare::Ne => test.stay == 0,
        Compare::Eq => test.stay == 1,
        _ => (counter.is_left == (test.stay == 0)) == (counter.step > 0),
    };
    approaches
        && !nest.defines(counter.bound)
        && nest.body.ty(counter.bound).is_int()
        && nest.body.ty(counter.bound).bits() >= 32
        && counter.step.unsigned_abs() <= u64::from(u16::MAX)
}

/// A block that enters the copies at `first` when all but the last are sure to pass the test, and else `header`.
fn add_guard(body: &mut Body, header: Block, first: Block, test: Test, counter: Counter, copies: u32) -> Block {
    let guard = reshape::block_before(body, header);
    body.blocks[guard].origin = body.blocks[test.block].origin;
    let (args, ty) = (Args::from_slice(&body.blocks[guard].params), body.ty(counter.bound));
    let ahead = body.constant(ty, counter.ahead.wrapping_sub(counter.step) as u64);
    let last_tested = body.append(guard, Op::Binary(Binary::Add), &[args[counter.place], ahead], ty);
    let [low, high] = if counter.step > 0 { [last_tested, counter.bound] } else { [counter.bound, last_tested] };
    let less = if matches!(counter.compare, Compare::SLt | Compare::SLe) { Compare::SLt } else { Compare::ULt };
    let is_short = body.append(guard, Op::Compare(less), &[low, high], Type::Bool);
    let room = body.append(guard, Op::Binary(Binary::Sub), &[high, low], ty);
    let needed = body.constant(ty, counter.step.unsigned_abs() * u64::from(copies - 1));
    let has_room = body.append(guard, Op::Compare(Compare::ULt), &[needed, room], Type::Bool);
    let condition = body.append(guard, Op::Binary(Binary::And), &[is_short, has_room], Type::Bool);
    body.blocks[guard].exit = Exit::Branch(condition, [first, header].map(|to| Edge { to, args: args.clone() }));
    guard
}
