//! Moves each computation down to the block where its uses meet, and drops those that have none.
//! After LLVM's Sink pass, which its AMD back end runs just before it selects instructions.
//!
//! Nothing sinks into a loop. A load follows only edges that are their target's one way in, and
//! stays above any store that may change it.

use cranelift_entity::SecondaryMap;

use super::{Unit, Writes, alias_type};
use crate::analysis::alias::Aliases;
use crate::ir::*;

pub fn towards_uses(unit: &mut Unit, aliases: &Aliases) {
    let mut sinker = Sinker { uses: side_table(unit.function.values.len()), writes: unit.structure.cfg.side_table() };
    // Each block's instructions, from the last to the first.
    let mut reversed = unit.structure.cfg.side_table::<Vec<Inst>>();
    for &block in &unit.structure.loops.layout {
        unit.function.blocks[block].exit.args().for_each(|value| sinker.note_use(unit, value, block));
    }
    for &block in unit.structure.loops.layout.iter().rev() {
        for &inst in unit.function.blocks[block].insts.iter().rev() {
            let data = &unit.function.insts[inst];
            let Some(home) = sinker.home(unit, aliases, data, block) else { continue };
            data.args.iter().for_each(|&value| sinker.note_use(unit, value, home));
            sinker.writes[block].note(unit.module, &unit.function, aliases, data);
            reversed[home].push(inst);
        }
    }
    for &block in &unit.structure.loops.layout {
        unit.function.blocks[block].insts = reversed[block].iter().rev().copied().collect();
    }
}

struct Sinker {
    /// The block that dominates the uses seen so far.
    uses: SecondaryMap<Value, Option<Block>>,
    /// What each block writes, below the instruction in hand.
    writes: SecondaryMap<Block, Writes>,
}

impl Sinker {
    fn note_use(&mut self, unit: &Unit, value: Value, block: Block) {
        if matches!(unit.function.def(value), Def::Result(_)) {
            self.uses[value] =
                Some(self.uses[value].map_or(block, |seen| unit.structure.common_dominator(seen, block)));
        }
    }

    /// Where `inst` ends up; `None` where nothing needs it.
    fn home(&self, unit: &Unit, aliases: &Aliases, inst: &InstData, block: Block) -> Option<Block> {
        let (structure, effects) = (&unit.structure, unit.module.effects(inst.op));
        if !effects.is_removable() {
            return Some(block);
        }
        let uses = inst.results.iter().filter_map(|&result| self.uses[result]);
        let meeting = uses.reduce(|a, b| structure.common_dominator(a, b))?;
        if meeting == block || effects.convergent || !structure.dominators.dominates(block, meeting) {
            return Some(block);
        }
        let above = std::iter::successors(Some(meeting), |&at| structure.dominators.parent(at));
        let mut way = above.take_while(|&at| at != block);
        if !effects.reads {
            let innermost = |at| structure.loops.around(at).next();
            return Some(way.find(|&at| innermost(at).is_none() || innermost(at) == innermost(block)).unwrap_or(block));
        }
        let read = aliases.touches(unit.module, &unit.function, inst);
        let is_overwritten = |at: Block| {
            read.iter().any(|touch| self.writes[at].may_change(aliases, touch.place, alias_type(&unit.function, inst)))
        };
        let mut home = block;
        for next in way.collect::<Vec<Block>>().into_iter().rev() {
            if structure.cfg.predecessors(next) != [home] || is_overwritten(home) {
                break;
            }
            home = next;
        }
        Some(home)
    }
}
