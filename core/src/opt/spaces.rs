//! Address-space inference, as in LLVM's InferAddressSpaces: a generic pointer that can only come
//! from one space is retyped for it.
//!
//! The host can name only global memory, so a kernel's pointer arguments are global, and so is a
//! pointer loaded from constant memory or, in a kernel, straight through an argument.

use cranelift_entity::SecondaryMap;

use super::body::Body;
use crate::ir::*;

const GENERIC: Type = Type::Ptr(Space::Generic);

struct Inference {
    is_kernel: bool,
    /// For generic pointers; `None` while nothing but null is known to reach one.
    spaces: SecondaryMap<Value, Option<Space>>,
}

pub fn infer(body: &mut Body, is_kernel: bool) {
    if !body.values.values().any(|data| data.ty == GENERIC) {
        return;
    }
    let cfg = Cfg::of(body);
    let mut generic: Vec<(Value, usize)> = Vec::new();
    for &block in &cfg.order {
        // Parameters come first, so each has its place in the block.
        generic.extend(body.defined_in(block).zip(0..).filter(|&(value, _)| body.ty(value) == GENERIC));
    }
    let mut inference = Inference { is_kernel, spaces: SecondaryMap::new() };
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &(value, place) in &generic {
            let space = meet([inference.spaces[value], inference.derive(body, &cfg, value, place)]);
            changed |= std::mem::replace(&mut inference.spaces[value], space) != space;
        }
    }
    let mut retyped = SecondaryMap::<Value, bool>::new();
    for (value, _) in generic {
        if let Some(space) = inference.spaces[value].filter(|&space| space != Space::Generic) {
            (body.values[value].ty, retyped[value]) = (Type::Ptr(space), true);
        }
    }
    for &block in &cfg.order {
        repair(body, block, &retyped);
    }
    body.verify("address-space inference");
}

fn meet(spaces: impl IntoIterator<Item = Option<Space>>) -> Option<Space> {
    spaces.into_iter().flatten().reduce(|a, b| if a == b { a } else { Space::Generic })
}

impl Inference {
    fn of(&self, body: &Body, pointer: Value) -> Option<Space> {
        match body.def(pointer) {
            _ if body.ty(pointer) != GENERIC => body.ty(pointer).space(),
            Def::Const(0) | Def::Undef => None,
            Def::Result(_) | Def::Param(_) => self.spaces[pointer],
            _ => Some(Space::Generic),
        }
    }

    /// `place` is a parameter's place in its block.
    fn derive(&self, body: &Body, cfg: &Cfg, value: Value, place: usize) -> Option<Space> {
        let inst = match body.def(value) {
            Def::Param(Block::ENTRY) if self.is_kernel => return Some(Space::Global),
            Def::Param(Block::ENTRY) => return Some(Space::Generic),
            Def::Param(block) => {
                return meet(body.incoming(cfg, block).map(|(_, edge)| self.of(body, edge.args[place])));
            }
            _ => body.producer(value)?,
        };
        match inst.op {
            Op::Offset | Op::Convert(Convert::Space) => self.of(body, inst.args[0]),
            Op::Select => meet(inst.args[1..].iter().map(|&arm| self.of(body, arm))),
            Op::Load(_) => {
                let from = self.of(body, inst.args[0])?;
                let through_argument =
                    self.is_kernel && body.def(body.root(inst.args[0]).0) == Def::Param(Block::ENTRY);
                let is_from_host = from == Space::Constant || from == Space::Global && through_argument;
                Some(if is_from_host { Space::Global } else { Space::Generic })
            }
            _ => Some(Space::Generic),
        }
    }
}

/// Casts a retyped pointer back wherever a generic one is still expected.
fn repair(body: &mut Body, block: Block, retyped: &SecondaryMap<Value, bool>) {
    let fit = |body: &mut Body, insts: &mut Vec<Inst>, value: Value, ty: Type, origin| match body.def(value) {
        _ if body.ty(value) == ty => value,
        def @ (Def::Const(0) | Def::Undef) => body.pooled(ty, def),
        _ => body.emit(insts, Op::Convert(Convert::Space), &[value], ty, origin),
    };
    let mut insts = Vec::with_capacity(body.blocks[block].insts.len());
    for inst in std::mem::take(&mut body.blocks[block].insts) {
        for index in 0..body.insts[inst].args.len() {
            let data = &body.insts[inst];
            let (arg, origin) = (data.args[index], data.origin);
            let wanted = match (data.op, index) {
                (Op::Offset, 0) | (Op::Select, 1 | 2) => body.ty(data.results[0]),
                (Op::Load(_) | Op::Store(_) | Op::Atomic(_) | Op::Prefetch | Op::Fill, 0)
                | (Op::Copy | Op::Convert(Convert::Space), _) => continue,
                _ if retyped[arg] => GENERIC,
                _ => continue,
            };
            body.insts[inst].args[index] = fit(body, &mut insts, arg, wanted, origin);
        }
        insts.push(inst);
    }
    let (mut exit, origin) = (std::mem::take(&mut body.blocks[block].exit), body.blocks[block].origin);
    if let Exit::Return(values) = &mut exit {
        values
            .iter_mut()
            .filter(|value| retyped[**value])
            .for_each(|value| *value = fit(body, &mut insts, *value, GENERIC, origin));
    }
    for edge in exit.edges_mut() {
        for (place, arg) in edge.args.iter_mut().enumerate() {
            let wanted = body.ty(body.blocks[edge.to].params[place]);
            *arg = fit(body, &mut insts, *arg, wanted, origin);
        }
    }
    let data = &mut body.blocks[block];
    (data.insts, data.exit) = (insts, exit);
}
