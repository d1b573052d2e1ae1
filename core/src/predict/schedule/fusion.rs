//! Puts the instruction that gives a carry or a condition next to the one that takes it, so that the
//! mask can pass through VCC. After AMDGPUMacroFusion.

use cranelift_entity::SecondaryMap;

use super::graph::Edge;
use crate::predict::code::{Code, Instr, Reg};

/// Whether `second` takes its mask from `first`.
pub fn are_fused(code: &Code, first: Instr, second: Instr) -> bool {
    code.instrs[first].gives_mask && code.instrs[second].mask.is_some_and(|mask| code.writes(first).contains(&mask))
}

/// Makes what either of a pair needs come before both. `edges[first..]` lead to the second of them, `node`.
pub fn bind(edges: &mut Vec<Edge>, first: usize, node: u32) {
    for index in first..edges.len() {
        match edges[index].from {
            from if from == node - 1 => edges[index].latency = 0,
            from => edges.push(Edge { from, to: node - 1, latency: 0 }),
        }
    }
}

/// The region, with each giver of a mask moved down to its first reader where that one takes it.
/// `writers` is scratch space, and is left empty.
pub fn side_by_side(code: &Code, region: &[Instr], writers: &mut SecondaryMap<Reg, Option<u32>>) -> Vec<Instr> {
    let mut order: Vec<Option<Instr>> = Vec::with_capacity(region.len() + region.len() / 4);
    for &instr in region {
        let giver = code.instrs[instr].mask.and_then(|mask| writers[mask]);
        let moved = giver.and_then(|place| order[place as usize].take());
        order.extend(moved.map(Some));
        // What has been read must stay above its reader.
        for &reg in code.reads(instr) {
            let read = writers[reg].and_then(|place| order[place as usize]).or(moved);
            read.iter().flat_map(|&writer| code.writes(writer)).for_each(|&reg| writers[reg] = None);
        }
        if code.instrs[instr].gives_mask {
            code.writes(instr).iter().for_each(|&reg| writers[reg] = Some(order.len() as u32));
        }
        order.push(Some(instr));
    }
    region.iter().flat_map(|&instr| code.writes(instr)).for_each(|&reg| writers[reg] = None);
    order.into_iter().flatten().collect()
}
