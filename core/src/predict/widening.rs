//! The registers of the loops that LLVM's loop vectoriser gives a second, wide form, on the GPUs
//! whose vectors hold two dwords. The wide form is not built: only what it holds is estimated.
//!
//! A loop qualifies if it is one block, counts by one or by a step that may be one, and computes
//! only with integers: with floats the choice is too close to call. On a GPU, LLVM adds no test for
//! overlapping arrays.

use super::code::Code;
use super::prepare::{Unit, Writes, alias_type};
use crate::analysis::alias::Aliases;
use crate::analysis::liveness::{Liveness, Point};
use crate::ir::*;

/// VGPRs that the wide form adds: for its counters and the bounds of what it leaves over, and for each access.
const FOR_CONTROL: u32 = 5;
const FOR_ACCESS: u32 = 3;

/// For each block in layout order, the VGPRs that its wide form adds, if it has one.
pub struct Widened(Vec<Option<u32>>);

impl Widened {
    pub fn new(unit: &Unit, aliases: &Aliases) -> Widened {
        let added = |&block: &Block| {
            let is_loop = unit.structure.cfg.successors(block).contains(&block);
            Some(FOR_CONTROL + FOR_ACCESS * is_loop.then(|| accesses_if_widened(unit, aliases, block))??)
        };
        Widened(if unit.target.gpu.packed_f32 {
            unit.structure.loops.layout.iter().map(added).collect()
        } else {
            Vec::new()
        })
    }

    /// The most that any wide form holds, or zero.
    pub fn vgprs(&self, code: &Code, liveness: &Liveness) -> u32 {
        let (mut most, mut step) = (0, 0);
        for (added, block) in self.0.iter().zip(&code.blocks) {
            most = added.map_or(most, |added| most.max(liveness.at(Point::after(step)).vgprs + added));
            step += block.instrs.len() as u32 + 2;
        }
        most
    }
}

fn accesses_if_widened(unit: &Unit, aliases: &Aliases, block: Block) -> Option<u32> {
    let (function, blocks) = (&unit.function, [block]);
    let data = &function.blocks[block];
    let test = function.producer(*data.exit.operands().first()?).filter(|it| matches!(it.op, Op::Compare(_)))?;
    let counts = |&tested: &Value| match function.producer(tested).map(|it| (it.op, &it.args[..])) {
        Some((Op::Binary(Binary::Add), &[a, b])) => {
            let step = if function.def(a) == Def::Param(block) { b } else { a };
            let is_counter = [a, b].iter().any(|&it| function.def(it) == Def::Param(block));
            is_counter && function.as_constant(step).is_none_or(|step| step == 1)
        }
        _ => false,
    };
    if !test.args.iter().any(counts) || data.params.iter().any(|&param| function.ty(param).is_float()) {
        return None;
    }
    let mut writes = Writes::default();
    function.insts_in(&blocks).for_each(|inst| writes.note(unit.module, function, aliases, inst));
    let mut accesses = 0;
    for inst in function.insts_in(&blocks) {
        let scalars = match inst.op {
            Op::Load(Access { volatile: false, .. }) => {
                let place = aliases.object(unit.module, function, inst.args[0]);
                (!writes.may_change(aliases, place, alias_type(function, inst))).then_some(&inst.results[..])?
            }
            Op::Store(Access { volatile: false, .. }) => &inst.args[1..],
            _ if inst.results.iter().any(|&result| function.ty(result).is_float()) => return None,
            op if unit.module.effects(op) == Effects::NONE => continue,
            _ => return None,
        };
        accesses += matches!(scalars, &[only] if function.ty(only).bytes() <= 4).then_some(1)?;
    }
    (accesses > 0).then_some(accesses)
}
