//! Makes one instruction of each pair, with two results and its operands side by side.
//!
//! It stands where the later of the two stood, unless the earlier is read before that. It then moves
//! up, with all that it needs. Where pairs wait for each other in a ring, one is cut off from an operand.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::{Pair, Site, Unit, is_packable};
use crate::ir::*;

pub fn apply(unit: &mut Unit, sites: &SecondaryMap<Value, Site>, pairs: &[(Pair, bool)]) {
    let function = &mut unit.function;
    let (mut changed, mut gone) = (EntitySet::<Block>::new(), EntitySet::<Inst>::new());
    for &(pair, swapped) in pairs {
        let [Def::Result(first), Def::Result(second)] = pair.map(|value| function.def(value)) else {
            unit.paired_params.push(pair);
            continue;
        };
        if !is_packable(function.insts[first].op) {
            continue;
        }
        changed.extend(sites[pair[0]].block);
        if swapped {
            function.insts[second].args.swap(0, 1);
        }
        let lanes = function.insts[first].args.iter().zip(&function.insts[second].args);
        let args: Args = lanes.flat_map(|(&a, &b)| [a, b]).collect();
        if function.insts[first].op == function.insts[second].op {
            let (kept, dropped) =
                if sites[pair[0]].index > sites[pair[1]].index { (first, second) } else { (second, first) };
            pair.iter().for_each(|&value| function.values[value].def = Def::Result(kept));
            (function.insts[kept].args, function.insts[kept].results) = (args, Args::from_slice(&pair));
            gone.insert(dropped);
        } else {
            // A sum beside a difference: both are taken of both lanes, and half of each is thrown away.
            for (lane, inst) in [first, second].into_iter().enumerate() {
                let unread = function.values.push(ValueData { ty: Type::F32, def: Def::Result(inst) });
                function.insts[inst].results.insert(1 - lane, unread);
                function.insts[inst].args = args.clone();
            }
        }
    }
    for &block in unit.structure.loops.layout.iter().filter(|&&block| changed.contains(block)) {
        function.blocks[block].insts = in_order(function, block, sites, &gone);
    }
}

/// The block's instructions, each as late as it was, or else just above its first reader.
fn in_order(function: &Function, block: Block, sites: &SecondaryMap<Value, Site>, gone: &EntitySet<Inst>) -> Vec<Inst> {
    let insts = &function.blocks[block].insts;
    let sources = |index: usize| {
        let local = function.insts[insts[index]].args.iter().filter(|&&arg| sites[arg].block == Some(block));
        let place = |inst: &InstData| inst.results.iter().map(|&result| sites[result].index as usize).max();
        local.filter_map(move |&arg| function.producer(arg).and_then(place))
    };
    let kept = || (0..insts.len()).rev().filter(|&index| !gone.contains(insts[index]));
    // `None` once an instruction has its place.
    let mut readers = vec![Some(0u32); insts.len()];
    kept().flat_map(sources).for_each(|source| readers[source] = readers[source].map(|count| count + 1));
    let (mut reversed, mut ready) = (Vec::with_capacity(insts.len()), Vec::new());
    for in_ring in [false, true] {
        for passed in kept() {
            ready.extend(readers[passed].take_if(|count| *count == 0 || in_ring).map(|_| passed));
            while let Some(index) = ready.pop() {
                reversed.push(insts[index]);
                for source in sources(index) {
                    readers[source] = readers[source].map(|count| count - 1);
                    ready.extend(
                        readers[source].take_if(|count| *count == 0 && (source > passed || in_ring)).map(|_| source),
                    );
                }
            }
        }
    }
    reversed.reverse();
    reversed
}
