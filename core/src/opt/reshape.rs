//! What unrolling and rotation are made of: preheaders, copies of blocks, and a way to keep SSA valid.

use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use rustc_hash::FxHashMap;

use super::body::{Body, loops_of};
use crate::ir::*;

/// An empty block with the source of `model`.
fn block_like(function: &mut Function, model: Block) -> Block {
    function.add_block(function.blocks[model].origin)
}

/// A new block that takes the parameters of `to` and passes them on.
pub fn block_before(body: &mut Body, to: Block) -> Block {
    let block = block_like(body, to);
    let mut args = Args::new();
    for param in body.blocks[to].params.clone() {
        let ty = body.ty(param);
        args.push(body.add_param(block, ty));
        body.share_name(param, args[args.len() - 1]);
    }
    body.blocks[block].exit = Exit::Jump(Edge { to, args });
    block
}

pub fn redirect(body: &mut Body, from: Block, old: Block, new: Block) {
    for edge in body.blocks[from].exit.edges_mut().iter_mut().filter(|edge| edge.to == old) {
        edge.to = new;
    }
}

/// Makes a block through which every entry to the loop passes.
pub fn add_preheader(body: &mut Body, cfg: &Cfg, loops: &Loops, id: Loop) -> Block {
    let header = loops.all[id].header;
    let entries: Vec<Block> =
        cfg.predecessors(header).iter().copied().filter(|&from| !loops.contains(id, from)).collect();
    if let [from] = entries[..]
        && let Some(side) = body.blocks[from].exit.edges().iter().position(|edge| edge.to == header)
    {
        return split_edge(body, from, side);
    }
    let preheader = block_before(body, header);
    entries.into_iter().for_each(|from| redirect(body, from, header, preheader));
    preheader
}

/// Puts an empty block on an edge.
pub fn split_edge(body: &mut Body, from: Block, side: usize) -> Block {
    let block = block_like(body, from);
    let edge = std::mem::replace(&mut body.blocks[from].exit.edges_mut()[side], block.into());
    body.blocks[block].exit = Exit::Jump(edge);
    block
}

pub fn give_all_loops_preheaders(body: &mut Body) {
    let Some((cfg, loops)) = loops_of(body) else { return };
    for (id, data) in loops.all.iter().filter(|(_, data)| data.natural) {
        let mut entries = cfg.predecessors(data.header).iter().filter(|&&from| !loops.contains(id, from));
        if !matches!((entries.next(), entries.next()), (Some(&only), None) if cfg.successors(only).len() == 1) {
            add_preheader(body, &cfg, &loops, id);
        }
    }
}

/// Makes copies of blocks, in which definitions come before uses.
pub struct Duplicator {
    /// The copy of each value and block, while its region is in hand.
    values: SecondaryMap<Value, PackedOption<Value>>,
    blocks: SecondaryMap<Block, PackedOption<Block>>,
    copied: Vec<Value>,
}

impl Duplicator {
    pub fn new(body: &Body) -> Duplicator {
        Duplicator { values: side_table(body.values.len()), blocks: side_table(body.blocks.len()), copied: Vec::new() }
    }

    /// Gives the copies in the same order. Edges to the first block still lead to the original.
    pub fn duplicate(&mut self, body: &mut Body, blocks: &[Block]) -> Vec<Block> {
        let copies: Vec<Block> = blocks.iter().map(|&block| block_like(body, block)).collect();
        blocks.iter().zip(&copies).skip(1).for_each(|(&block, &copy)| self.blocks[block] = copy.into());
        blocks.iter().zip(&copies).for_each(|(&block, &copy)| self.fill(body, block, copy));
        body.blocks[copies[0]].unroll = Unroll::Unstated;
        blocks.iter().skip(1).for_each(|&block| self.blocks[block] = None.into());
        for old in self.copied.drain(..) {
            self.values[old].take().into_iter().for_each(|new| body.share_name(old, new));
        }
        copies
    }

    fn fill(&mut self, body: &mut Body, block: Block, copy: Block) {
        let BlockData { params, mut insts, mut exit, unroll, .. } = body.blocks[block].clone();
        for param in params {
            let ty = body.ty(param);
            self.bind(param, body.add_param(copy, ty));
        }
        for inst in &mut insts {
            let InstData { op, flags, ref args, ref results, origin } = body.insts[*inst];
            let (mut args, mut results) = (args_of(args), args_of(results));
            args.iter_mut().for_each(|arg| *arg = self.values[*arg].expand().unwrap_or(*arg));
            *inst = body.insts.next_key();
            for result in &mut results {
                let data = ValueData { ty: body.ty(*result), def: Def::Result(*inst) };
                let old = std::mem::replace(result, body.values.push(data));
                self.bind(old, *result);
            }
            body.insts.push(InstData { op, flags, args, results, origin });
        }
        exit.args_mut().for_each(|arg| *arg = self.values[*arg].expand().unwrap_or(*arg));
        exit.edges_mut().iter_mut().for_each(|edge| edge.to = self.blocks[edge.to].expand().unwrap_or(edge.to));
        let data = &mut body.blocks[copy];
        (data.insts, data.exit, data.unroll) = (insts, exit, unroll);
    }

    fn bind(&mut self, old: Value, new: Value) {
        self.values[old] = new.into();
        self.copied.push(old);
    }
}

/// Passes each value that is defined in a region and used outside it through a slot. The region can
/// then be copied freely, and the next promotion merges the copies' values where they meet.
pub fn demote_escaping(body: &mut Body, regions: &[&[Block]]) {
    if regions.is_empty() {
        return;
    }
    let mut region_of = side_table::<Block, Option<u32>>(body.blocks.len());
    let mut homes = side_table::<Value, Option<Block>>(body.values.len());
    for (region, &blocks) in (0..).zip(regions) {
        for &block in blocks {
            region_of[block] = Some(region);
            body.defined_in(block).for_each(|value| homes[value] = Some(block));
        }
    }
    let (mut slots, mut stores) = (FxHashMap::<Value, Value>::default(), Vec::new());
    for block in Cfg::of(body).order {
        let mut reload = |body: &mut Body, insts: &mut Vec<Inst>, value: Value, origin: Origin| {
            let Some(home) = homes[value].filter(|&home| region_of[home] != region_of[block]) else { return value };
            let slot = *slots.entry(value).or_insert_with(|| {
                let slot = slot_for(body, value);
                stores.push((home, [slot, value]));
                slot
            });
            body.emit(insts, Op::Load(Access::at(0)), &[slot], body.ty(value), origin)
        };
        let mut insts = Vec::with_capacity(body.blocks[block].insts.len());
        for inst in std::mem::take(&mut body.blocks[block].insts) {
            for index in 0..body.insts[inst].args.len() {
                let (arg, origin) = (body.insts[inst].args[index], body.insts[inst].origin);
                body.insts[inst].args[index] = reload(body, &mut insts, arg, origin);
            }
            insts.push(inst);
        }
        let (mut exit, origin) = (std::mem::take(&mut body.blocks[block].exit), body.blocks[block].origin);
        exit.args_mut().for_each(|arg| *arg = reload(body, &mut insts, *arg, origin));
        let data = &mut body.blocks[block];
        (data.insts, data.exit) = (insts, exit);
    }
    for (home, args) in stores {
        let origin = body.blocks[home].origin;
        let store = body.add_inst(Op::Store(Access::at(0)), Flags::default(), &args, &[], origin);
        body.blocks[home].insts.push(store);
    }
}

fn slot_for(body: &mut Body, value: Value) -> Value {
    let (name, shape) = (body.names[value].clone(), Rc::new(Shape::Scalar(body.ty(value))));
    let slot = SlotData { name, shape, span: body.span, depth: body.name_depth(value) };
    body.add_slot(slot)
}
