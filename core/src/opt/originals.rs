//! Reads an array where it came from, if it is only a copy of memory that never changes.
//!
//! HLSL's compilers do that with SPIRV-Tools' `copy-propagate-arrays`, before the driver sees the shader.

use rustc_hash::FxHashMap;

use super::body::Body;
use crate::ir::*;

/// What a slot holds.
#[derive(Clone, Copy)]
struct Original {
    /// With the distance from there to what the slot starts with.
    place: (Value, i64),
    copied_in: Block,
}

/// Says whether it found one.
pub fn run(body: &mut Body) -> bool {
    let cfg = Cfg::of(body);
    let originals = find(body, &cfg);
    for &block in cfg.order.iter().filter(|_| !originals.is_empty()) {
        let mut insts = Vec::new();
        for inst in std::mem::take(&mut body.blocks[block].insts) {
            let InstData { op, origin, ref args, .. } = body.insts[inst];
            match (op, args.first().and_then(|&pointer| Some((pointer, *originals.get(&body.root(pointer).0)?)))) {
                (Op::Store(_), Some(_)) => continue,
                (Op::Load(_), Some((pointer, original))) => {
                    body.insts[inst].args[0] = rebase(body, &mut insts, pointer, original, origin);
                }
                _ => {}
            }
            insts.push(inst);
        }
        body.blocks[block].insts = insts;
    }
    !originals.is_empty()
}

/// By the address of each slot that is only filled from one place, and then read.
fn find(body: &Body, cfg: &Cfg) -> FxHashMap<Value, Original> {
    let (dominators, mut found) = (Dominators::new(cfg), FxHashMap::<Value, Option<Original>>::default());
    let in_slot = |pointer| Some(body.root(pointer)).filter(|&(root, _)| matches!(body.def(root), Def::Slot(_)));
    for &block in &cfg.order {
        for inst in body.insts_in(&[block]) {
            for (index, (slot, offset)) in (0..).zip(&inst.args).filter_map(|(at, &arg)| Some((at, in_slot(arg)?))) {
                let known = found.get(&slot).copied();
                let still = match (inst.op, index) {
                    (Op::Offset, 0) => continue,
                    (Op::Load(_), 0) => known.flatten().filter(|it| dominators.dominates(it.copied_in, block)),
                    (Op::Store(access), 0) => {
                        let place = offset.and_then(|at| source(body, &inst.args[1..], at + i64::from(access.offset)));
                        let first = known.unwrap_or(place.map(|place| Original { place, copied_in: block }));
                        first.filter(|first| Some(first.place) == place)
                    }
                    _ => None,
                };
                found.insert(slot, still);
            }
        }
        found.extend(body.blocks[block].exit.args().filter_map(in_slot).map(|(slot, _)| (slot, None)));
    }
    found.into_iter().filter_map(|(slot, original)| Some((slot, original?))).collect()
}

/// The [`Original::place`] of a slot that has `values` from `offset` on.
fn source(body: &Body, values: &[Value], offset: i64) -> Option<(Value, i64)> {
    let load = body.producer(*values.first()?).filter(|it| it.results[..] == *values)?;
    let (Op::Load(access), &[pointer]) = (load.op, &load.args[..]) else { return None };
    let (base, distance) = body.with_constant(pointer, Op::Offset).unwrap_or((pointer, 0));
    let distance = (distance as i64).wrapping_add(i64::from(access.offset) - offset);
    (body.ty(pointer) == Type::Ptr(Space::Constant)).then_some((base, distance))
}

fn rebase(body: &mut Body, insts: &mut Vec<Inst>, mut pointer: Value, original: Original, origin: Origin) -> Value {
    let mut distances = vec![body.constant(Type::I64, original.place.1 as u64)];
    while let Some([base, bytes]) = body.operands(pointer, Op::Offset) {
        distances.push(bytes);
        pointer = base;
    }
    let step = |base, bytes| body.emit(insts, Op::Offset, &[base, bytes], Type::Ptr(Space::Constant), origin);
    distances.into_iter().fold(original.place.0, step)
}
