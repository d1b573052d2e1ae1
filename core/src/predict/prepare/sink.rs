//! Moves each computation down to the block where its uses meet, and drops those that have none.
//! After LLVM's Sink pass, which its AMD back end runs just before it selects instructions.
//!
//! Nothing sinks into a loop. A load follows only edges that are their target's one way in, and
//! stays above any store that may change it. A library function that branches cuts its block into
//! stretches, each of which is a block to LLVM.

use cranelift_entity::SecondaryMap;

use super::{Structure, Unit, Writes, alias_type};
use crate::analysis::alias::Aliases;
use crate::ir::*;
use crate::predict::library;

/// A block's stretches are counted from its end.
#[derive(Clone, Copy)]
struct Stretch {
    block: Block,
    above: usize,
}

impl Stretch {
    fn last_of(block: Block) -> Stretch {
        Stretch { block, above: 0 }
    }

    /// The last stretch that every path to both passes.
    fn meet(self, other: Stretch, structure: &Structure) -> Stretch {
        let block = structure.common_dominator(self.block, other.block);
        let above = |it: Stretch| if it.block == block { it.above } else { 0 };
        Stretch { block, above: above(self).max(above(other)) }
    }
}

struct Sinker {
    /// The stretch that dominates the uses seen so far.
    uses: SecondaryMap<Value, Option<Stretch>>,
    /// What each block writes, below the instruction in hand.
    writes: SecondaryMap<Block, Writes>,
    /// The instructions of each stretch, from the last to the first.
    stretches: Vec<Vec<Inst>>,
    /// Each block's first and last index into `stretches`.
    spans: SecondaryMap<Block, [usize; 2]>,
}

pub fn towards_uses(unit: &mut Unit, aliases: &Aliases) {
    let mut sinker = Sinker {
        uses: side_table(unit.function.values.len()),
        writes: unit.structure.cfg.side_table(),
        stretches: Vec::new(),
        spans: unit.structure.cfg.side_table(),
    };
    for &block in &unit.structure.loops.layout {
        unit.function.blocks[block].exit.args().for_each(|value| sinker.note_use(unit, value, Stretch::last_of(block)));
    }
    unit.structure.loops.layout.iter().rev().for_each(|&block| sinker.visit(unit, aliases, block));
    for &block in &unit.structure.loops.layout {
        let [first, last] = sinker.spans[block];
        unit.function.blocks[block].insts = sinker.stretches[first..=last].iter().flatten().rev().copied().collect();
    }
    let home = |&param: &Value| Some((param, sinker.outside_loops(unit, Block::ENTRY, sinker.uses[param]?).block));
    unit.arguments = unit.function.params().iter().filter_map(home).collect();
}

impl Sinker {
    fn visit(&mut self, unit: &Unit, aliases: &Aliases, block: Block) {
        let mut here = Stretch::last_of(block);
        self.spans[block] = [self.stretches.len(); 2];
        self.stretches.push(Vec::new());
        for &inst in unit.function.blocks[block].insts.iter().rev() {
            let data = &unit.function.insts[inst];
            let Some(mut home) = self.home(unit, aliases, data, here) else { continue };
            if library::branches(unit, data) {
                here.above += 1;
                self.spans[block][1] += 1;
                self.stretches.push(Vec::new());
                home = here;
            }
            data.args.iter().for_each(|&value| self.note_use(unit, value, home));
            self.writes[block].note(unit.module, &unit.function, aliases, data);
            self.stretches[self.spans[home.block][0] + home.above].push(inst);
        }
    }

    fn note_use(&mut self, unit: &Unit, value: Value, at: Stretch) {
        if matches!(unit.function.def(value), Def::Result(_) | Def::Param(Block::ENTRY)) {
            self.uses[value] = Some(self.uses[value].map_or(at, |seen| seen.meet(at, &unit.structure)));
        }
    }

    /// The last stretch on the way from `block` to `goal` that lies in no further loop.
    fn outside_loops(&self, unit: &Unit, block: Block, goal: Stretch) -> Stretch {
        let Structure { dominators, loops, .. } = &unit.structure;
        let innermost = |at| loops.around(at).next();
        let mut way = std::iter::successors(Some(goal.block), |&at| dominators.parent(at));
        let found = way.find(|&at| innermost(at).is_none() || innermost(at) == innermost(block)).unwrap_or(block);
        if found == goal.block { goal } else { Stretch::last_of(found) }
    }

    /// Where `inst` ends up; `None` where nothing needs it.
    fn home(&self, unit: &Unit, aliases: &Aliases, inst: &InstData, here: Stretch) -> Option<Stretch> {
        let (structure, effects) = (&unit.structure, unit.module.effects(inst.op));
        if !effects.is_removable() {
            return Some(here);
        }
        let meeting =
            inst.results.iter().filter_map(|&result| self.uses[result]).reduce(|a, b| a.meet(b, structure))?;
        let is_below = if meeting.block == here.block {
            meeting.above < here.above
        } else {
            structure.dominators.dominates(here.block, meeting.block)
        };
        if !is_below || effects.convergent || effects.reads && here.above > 0 {
            return Some(here);
        }
        if !effects.reads {
            return Some(self.outside_loops(unit, here.block, meeting));
        }
        let read = aliases.touches(unit.module, &unit.function, inst);
        let is_overwritten = |at: Block| {
            read.iter().any(|touch| self.writes[at].may_change(aliases, touch.place, alias_type(&unit.function, inst)))
        };
        let Structure { cfg, dominators, .. } = structure;
        let leads_on =
            |from: Block, to: Block| cfg.predecessors(to) == [from] && dominators.dominates(to, meeting.block);
        let mut home = here;
        while home.above == 0
            && let Some(&next) = cfg.successors(home.block).iter().find(|&&next| leads_on(home.block, next))
            && !is_overwritten(home.block)
        {
            home = Stretch { block: next, above: self.spans[next][1] - self.spans[next][0] };
        }
        Some(home)
    }
}
