//! Unrolling: copies of a loop's body in a row, with the tests dropped whose outcome is known.
//!
//! The original blocks serve as the last copy, so that values which leave through it stay valid. A
//! loop waits while one inside it is unrolled, because it is measured after that has been folded.

use cranelift_entity::EntitySet;

use super::body::{Body, loops_of};
use super::counter::{Count, Counter, Nest, Test};
use super::reshape::Duplicator;
use super::thresholds::Measure;
use super::{Growth, reshape};
use crate::ir::*;

#[derive(Clone, Copy)]
enum Plan {
    /// The last copy leaves at `test`. The others pass it, if it is `exact`.
    Full { test: Test, exact: bool },
    /// The last copy goes back to the first. Only it keeps `test`, where one is given.
    Repeat { test: Option<Test> },
    /// The copies run while the counter has room for all of them; the original loop does the rest.
    WithRemainder { test: Test, counter: Counter },
}

/// Unrolls the loops that will be loops no more. Says whether there were any.
pub fn fully(body: &mut Body, module: &Module, growth: &mut Growth) -> bool {
    run(body, growth, |nest| {
        let count = nest.count()?;
        // A test at the top runs once more than the body.
        let at_top = count.test.block == nest.header() && !nest.cfg.successors(nest.header()).contains(&nest.header());
        let bodies = Count { trips: (count.trips - u32::from(at_top)).max(1), ..count };
        let plan = Plan::Full { test: count.test, exact: count.exact };
        Measure::of(nest, module).unrolls_fully(bodies).then_some((plan, count.trips))
    })
}

/// Gives rotated loops several copies of their body. Promotion must follow.
pub fn partly(body: &mut Body, module: &Module, growth: &mut Growth) -> bool {
    run(body, growth, |nest| {
        let count = nest.count().filter(|count| count.exact);
        let only_exit = nest.loops.exits(nest.cfg, nest.id).count() == 1;
        let at_bottom = |test: &Test| nest.cfg.successors(test.block)[test.stay] == nest.header();
        let counted =
            nest.tests().find(at_bottom).filter(|_| only_exit).and_then(|test| Some((test, nest.counter(test)?)));
        let counted = counted.filter(|&(test, counter)| approaches_bound(nest, test, counter));
        let copies = Measure::of(nest, module).copies(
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

fn run(body: &mut Body, growth: &mut Growth, plan: impl Fn(&Nest) -> Option<(Plan, u32)>) -> bool {
    let Some((cfg, loops)) = loops_of(body) else { return false };
    let dominators = Dominators::new(&cfg);
    let mut homes = side_table(body.insts.len());
    for &block in cfg.order.iter().filter(|&&block| loops.depth(block) > 0) {
        body.blocks[block].insts.iter().for_each(|&inst| homes[inst] = Some(block));
    }
    let (mut chosen, mut waiting) = (Vec::new(), EntitySet::new());
    for (id, data) in loops.all.iter() {
        let nest = Nest { body, cfg: &cfg, loops: &loops, dominators: &dominators, homes: &homes, id };
        let size = || {
            nest.blocks()
                .iter()
                .map(|&block| 1 + body.blocks[block].params.len() + body.blocks[block].insts.len())
                .sum::<usize>()
        };
        if data.natural
            && !waiting.contains(id)
            && let Some((plan, copies)) = plan(&nest)
            && growth.allows(size().saturating_mul(copies as usize), body.origins[body.blocks[data.header].origin].span)
        {
            chosen.push((id, plan, copies));
            waiting.extend(loops.around(data.header));
        }
    }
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
    let mut duplicator = Duplicator::new(body);
    for (&(id, plan, copies), preheader) in chosen.iter().zip(preheaders) {
        apply(body, &mut duplicator, loops.blocks(id), preheader, plan, copies);
    }
    body.verify("unrolling");
    true
}

fn apply(body: &mut Body, duplicator: &mut Duplicator, blocks: &[Block], preheader: Block, plan: Plan, copies: u32) {
    let header = blocks[0];
    let (passed, keeps_original) = match plan {
        Plan::Full { test, exact } => (exact.then_some(test), false),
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
