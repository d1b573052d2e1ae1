//! Loop rotation: `while (c) { ... }` becomes `if (c) do { ... } while (c)`, by copying the header.

use super::body::{Body, loops_of};
use super::{cost, reshape};
use crate::ir::*;

/// The most that LLVM copies, the branch included.
const HEADER_COST: u32 = 16;

/// Says whether any loop turned. Promotion must follow.
pub fn run(body: &mut Body, module: &Module) -> bool {
    let Some((cfg, loops)) = loops_of(body) else { return false };
    let chosen: Vec<(Loop, usize)> =
        loops.all.keys().filter_map(|id| Some((id, edge_into_body(body, module, &cfg, &loops, id)?))).collect();
    if chosen.is_empty() {
        return false;
    }
    let headers: Vec<Block> = chosen.iter().map(|&(id, _)| loops.all[id].header).collect();
    let preheaders: Vec<Block> = chosen.iter().map(|&(id, _)| reshape::add_preheader(body, &cfg, &loops, id)).collect();
    for (&header, &(_, side)) in headers.iter().zip(&chosen) {
        let top = reshape::split_edge(body, header, side);
        body.blocks[top].unroll = std::mem::take(&mut body.blocks[header].unroll);
    }
    reshape::demote_escaping(body, &headers.iter().map(std::slice::from_ref).collect::<Vec<_>>());
    let mut duplicator = reshape::Duplicator::new(body);
    for (&header, preheader) in headers.iter().zip(preheaders) {
        let guard = duplicator.duplicate(body, &[header])[0];
        reshape::redirect(body, preheader, header, guard);
    }
    body.verify("rotation");
    true
}

/// For a loop that tests at its top and not at its bottom: the header's edge that stays inside.
fn edge_into_body(body: &Body, module: &Module, cfg: &Cfg, loops: &Loops, id: Loop) -> Option<usize> {
    let LoopData { header, natural, .. } = loops.all[id];
    let leaves = |block: Block| cfg.successors(block).iter().position(|&to| !loops.contains(id, to));
    let stay = 1 - leaves(header)?;
    let mut latches = cfg.predecessors(header).iter().filter(|&&from| loops.contains(id, from));
    let insts = || body.insts_in(std::slice::from_ref(&header));
    (natural
        && latches.all(|&latch| latch != header)
        && insts().map(|inst| cost::of(body, inst)).sum::<u32>() + cost::BRANCH <= HEADER_COST
        && !insts().any(|inst| module.effects(inst.op).convergent))
    .then_some(stay)
}
