//! Moves chosen instructions down to just before their first use. After NIR's `nir_opt_sink` and `nir_opt_move`.
//!
//! Nothing sinks into a loop. What is chosen must have no effect, and read nothing that can change.

use cranelift_entity::{EntitySet, SecondaryMap};

use crate::ir::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sinks {
    Not,
    /// To the block where its uses meet, at the start of which it stays.
    ToBlock,
    ToUse,
}

/// Also drops the chosen instructions that nothing reads.
pub fn towards_uses(function: &mut Function, cfg: &Cfg, loops: &Loops, sinks: impl Fn(&Function, &InstData) -> Sinks) {
    let dominators = Dominators::new(cfg);
    let mut uses: SecondaryMap<Value, Option<Block>> = side_table(function.values.len());
    let mut homes: SecondaryMap<Inst, Option<Block>> = side_table(function.insts.len());
    // For each block, in reverse: what stays in order, and what has come to wait for its first use.
    let mut placed: SecondaryMap<Block, [Vec<Inst>; 2]> = cfg.side_table();
    let above = |block| std::iter::successors(Some(block), |&block| dominators.parent(block));
    let meet = |a: Block, b: Block| above(a).find(|&it| dominators.dominates(it, b)).unwrap_or(Block::ENTRY);
    let note = |uses: &mut SecondaryMap<Value, Option<Block>>, function: &Function, value: Value, block: Block| {
        if let Def::Result(_) = function.def(value) {
            uses[value] = Some(uses[value].map_or(block, |seen| meet(block, seen)));
        }
    };
    for &block in &loops.layout {
        function.blocks[block].exit.args().for_each(|value| note(&mut uses, function, value, block));
    }
    for &block in loops.layout.iter().rev() {
        let is_no_deeper = |&at: &Block| loops.around(at).next().is_none_or(|id| loops.contains(id, block));
        for &inst in function.blocks[block].insts.iter().rev() {
            let (data, how) = (&function.insts[inst], sinks(function, &function.insts[inst]));
            let home = match (how, data.results.iter().filter_map(|&result| uses[result]).reduce(meet)) {
                (Sinks::Not, _) => block,
                (_, None) => continue,
                (_, Some(meeting)) => above(meeting).find(is_no_deeper).unwrap_or(block),
            };
            data.args.iter().for_each(|&arg| note(&mut uses, function, arg, home));
            placed[home][usize::from(how == Sinks::ToUse)].push(inst);
            homes[inst] = (how == Sinks::ToUse).then_some(home);
        }
    }
    let mut emitted = EntitySet::with_capacity(function.insts.len());
    for &block in &loops.layout {
        let (mut order, mut stack) =
            (Vec::new(), std::mem::take(&mut placed[block]).into_iter().rev().flatten().collect::<Vec<_>>());
        while let Some(&inst) = stack.last() {
            let waiting = function.insts[inst].args.iter().find_map(|&arg| match function.def(arg) {
                Def::Result(producer) if homes[producer] == Some(block) && !emitted.contains(producer) => {
                    Some(producer)
                }
                _ => None,
            });
            match waiting {
                Some(producer) => stack.push(producer),
                None => order.extend(stack.pop().filter(|&inst| emitted.insert(inst))),
            }
        }
        function.blocks[block].insts = order;
    }
}
