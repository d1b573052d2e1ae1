//! A hoist made in the optimised kernel instead of its text, so that only the back end runs again to price it.
//!
//! The chosen loads move up to the anchor with whatever computes their operands, and a barrier follows them.
//! That is what the text of a [plain](super::slice::Slice::is_plain) hoist comes to. The result is only priced,
//! never run: legality was decided on the text.

use std::ops::Range;

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};

use super::select::Chosen;
use crate::ir::*;
use crate::opt::Optimized;
use crate::rewrite::body::Body;

/// Where a hoist goes, and which of the chosen fetches go there. Anchors with equal ones have equal prices.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Destination {
    /// The first instruction below the anchor.
    below: Inst,
    fetches: Range<usize>,
}

pub struct Motion {
    /// Its instructions are numbered in layout order.
    kernel: Optimized,
    homes: SecondaryMap<Inst, Option<Block>>,
    loops: Loops,
    dominators: Dominators,
    /// For each statement, the first instruction that comes from it or from one below it.
    starts: Vec<Option<Inst>>,
    /// For each chosen fetch, the loads that come from it.
    loads: Vec<Vec<Inst>>,
}

impl Motion {
    /// `kernel` is the optimised form of `body`.
    pub fn new(body: &Body, chosen: &[Chosen], kernel: Optimized) -> Motion {
        let function = &kernel.function;
        let (mut starts, mut loads) = (vec![None; body.outline.statements.len() + 1], vec![Vec::new(); chosen.len()]);
        for (id, inst) in function.insts.iter().rev() {
            let written = function.call_chain(inst.origin).last();
            let Some((stmt, span)) = written.and_then(|span| Some((body.statement_around(span)?, span))) else {
                continue;
            };
            starts[stmt.index()] = Some(id);
            if matches!(inst.op, Op::Load(_) | Op::Image { .. }) {
                let first = chosen.partition_point(|it| it.stmt(body) < stmt);
                let mut here = (first..chosen.len()).take_while(|&index| chosen[index].stmt(body) == stmt);
                if let Some(index) = here.find(|&index| chosen[index].span(body).contains(span)) {
                    loads[index].push(id);
                }
            }
        }
        for stmt in (1..starts.len()).rev() {
            starts[stmt - 1] = starts[stmt - 1].into_iter().chain(starts[stmt]).min();
        }
        let mut homes = side_table(function.insts.len());
        for (block, data) in function.blocks.iter() {
            data.insts.iter().for_each(|&inst| homes[inst] = Some(block));
        }
        let cfg = Cfg::of(function);
        Motion { homes, loops: Loops::new(&cfg), dominators: Dominators::new(&cfg), starts, loads, kernel }
    }

    /// For `fetches` to go above `stmt`.
    pub fn destination(&self, (stmt, fetches): (Stmt, Range<usize>)) -> Option<Destination> {
        Some(Destination { below: self.starts[stmt.index()]?, fetches })
    }

    /// `None` where a branch or a loop would have to move too, or where the optimiser has merged a fetch with another.
    pub fn hoisted(&self, &Destination { below, ref fetches }: &Destination) -> Option<Optimized> {
        let own = self.loads.get(fetches.clone())?;
        let loads =
            own.iter().map(|loads| (!loads.is_empty()).then_some(&loads[..])).collect::<Option<Vec<_>>>()?.concat();
        let mut above = std::iter::successors(self.homes[below], |&block| self.dominators.parent(block));
        let block = above.find(|&block| loads.iter().all(|&load| self.can_hold(block, load)))?;
        let slice = self.slice(&loads, block, below)?;

        let mut hoisted = self.kernel.clone();
        let function = &mut hoisted.function;
        let barrier = function.add_inst(Op::SchedBarrier, Flags::default(), &[], &[], function.insts[below].origin);
        function.blocks.values_mut().for_each(|data| data.insts.retain(|&inst| !slice.contains(inst)));
        let insts = &mut function.blocks[block].insts;
        let place = insts.partition_point(|&inst| inst < below);
        insts.splice(place..place, slice.iter().chain([barrier]));
        Some(hoisted)
    }

    /// Whether `block` comes before `inst` on every path, and in no loop.
    fn can_hold(&self, block: Block, inst: Inst) -> bool {
        self.loops.depth(block) == 0 && self.homes[inst].is_some_and(|home| self.dominators.dominates(block, home))
    }

    /// `loads`, and all that they need which is not ready in `block` above `below`.
    /// `None` where one of those comes out of a branch or a loop.
    fn slice(&self, loads: &[Inst], block: Block, below: Inst) -> Option<EntitySet<Inst>> {
        let function = &self.kernel.function;
        let is_ready =
            |inst: Inst| inst < below && self.homes[inst].is_some_and(|home| self.dominators.dominates(home, block));
        let (mut slice, mut pending) = (EntitySet::with_capacity(function.insts.len()), loads.to_vec());
        while let Some(inst) = pending.pop() {
            if is_ready(inst) || !slice.insert(inst) {
                continue;
            }
            for &arg in &function.insts[inst].args {
                match function.def(arg) {
                    Def::Result(producer) => pending.push(producer),
                    Def::Param(home) if !self.dominators.dominates(home, block) => return None,
                    _ => {}
                }
            }
        }
        Some(slice)
    }
}
