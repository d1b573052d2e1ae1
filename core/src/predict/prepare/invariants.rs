//! Which instructions leave the loops that they do not depend on. After LLVM's LICM.
//!
//! It takes no account of registers: whatever is hoisted is live all through the loop.

use cranelift_entity::SecondaryMap;

use super::{Structure, Unit, Writes, alias_type};
use crate::analysis::alias::Aliases;
use crate::ir::*;

pub struct Invariants<'a> {
    module: &'a Module,
    aliases: Aliases,
    /// What each loop writes.
    writes: SecondaryMap<Loop, Writes>,
    /// For each loop, the last block that every iteration passes before it can leave or go round.
    certain: SecondaryMap<Loop, Option<Block>>,
}

impl<'a> Invariants<'a> {
    /// `None` where the function has no loop.
    pub fn new(unit: &Unit<'a>) -> Option<Invariants<'a>> {
        let (function, Structure { cfg, loops, .. }) = (&unit.function, &unit.structure);
        loops.all.keys().next()?;
        let aliases = Aliases::new(unit.module, function, unit.kernel);
        let mut writes = SecondaryMap::<Loop, Writes>::new();
        let mut certain = SecondaryMap::<Loop, Option<Block>>::new();
        for &block in &loops.layout {
            for id in loops.around(block) {
                function.insts_in(&[block]).for_each(|inst| writes[id].note(unit.module, function, &aliases, inst));
                if cfg.successors(block).iter().any(|&to| to == loops.all[id].header || !loops.contains(id, to)) {
                    certain[id] = Some(certain[id].map_or(block, |seen| unit.structure.common_dominator(seen, block)));
                }
            }
        }
        Some(Invariants { module: unit.module, aliases, writes, certain })
    }

    /// The block that `inst` ends up in. `sources` are the blocks that give its operands.
    pub fn home(
        &self,
        structure: &Structure,
        function: &Function,
        inst: &InstData,
        block: Block,
        sources: &[Block],
    ) -> Block {
        let effects = self.module.effects(inst.op);
        if !effects.is_removable() || effects.convergent || structure.loops.depth(block) == 0 {
            return block;
        }
        let divides = matches!(inst.op, Op::Binary(Binary::SDiv | Binary::UDiv | Binary::SRem | Binary::URem));
        let may_fault = effects.reads || divides && function.as_constant(inst.args[1]).is_none();
        if !may_fault {
            return structure.hoisted(block, sources);
        }
        // What may fault is hoisted only from where it was sure to run.
        let (read, ty) = (self.aliases.touches(self.module, function, inst), alias_type(function, inst));
        let mut home = block;
        for id in structure.loops.around(block) {
            let is_certain = self.certain[id].is_some_and(|last| structure.dominators.dominates(home, last));
            let changes = sources.iter().any(|&source| structure.loops.contains(id, source))
                || read.iter().any(|touch| self.writes[id].may_change(&self.aliases, touch.place, ty));
            match structure.preheader(id) {
                Some(preheader) if is_certain && !changes => home = preheader,
                _ => break,
            }
        }
        home
    }
}
