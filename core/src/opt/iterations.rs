//! Whether NIR unrolls a loop: by its trips and its instructions. After `check_unrolling_restrictions`.
//!
//! It unrolls a loop fully or not at all, and only one with no other inside it.

use rustc_hash::FxHashSet;

use super::counter::{Count, Nest};
use crate::ir::*;

/// `LOOP_UNROLL_LIMIT`: the instructions that are allowed for each of the most iterations.
const INSTRUCTIONS_AN_ITERATION: u64 = 26;

/// `max_unroll_iterations`, and `max_unroll_iterations_aggressive` for a loop whose loads could then overlap.
#[derive(Clone, Copy, Debug)]
pub struct Iterations {
    pub most: u32,
    pub most_with_loads: u32,
}

impl Iterations {
    /// The size that the loop has when it is unrolled, in percent of what is allowed. Below 100, it is.
    pub(super) fn fullness(self, nest: &Nest, count: Count, size_percent: u64) -> u64 {
        let (body, trips) = (nest.body, nest.bodies(count));
        let insts = || body.insts_in(nest.blocks());
        let has_inner_loop = nest.blocks().iter().any(|&block| !nest.owns(block));
        let folded = folded_values(nest);
        let is_folded = |value: Value| body.as_constant(value).is_some() || folded.contains(&value);
        let is_straight =
            nest.blocks().iter().all(|&block| body.blocks[block].exit.operands().iter().all(|&it| is_folded(it)));
        let overlaps_loads = count.exact && is_straight && insts().any(|inst| is_far_load(nest, inst));
        let most = if overlaps_loads { self.most_with_loads } else { self.most };
        match body.blocks[nest.header()].unroll {
            _ if trips == 1 => 0,
            _ if has_inner_loop => u64::MAX,
            Unroll::Fully => 0,
            Unroll::By(_) => u64::MAX,
            Unroll::Unstated if trips > most => u64::MAX,
            Unroll::Unstated if insts().any(|inst| sweeps_array(nest, inst, trips)) => 0,
            Unroll::Unstated => {
                let size: u64 = insts()
                    .filter(|inst| !inst.results.first().is_some_and(|&it| is_folded(it)))
                    .map(|inst| size(body, inst))
                    .sum();
                size * u64::from(trips) * size_percent / (u64::from(most) * INSTRUCTIONS_AN_ITERATION + 1)
            }
        }
    }
}

/// Those that are constants in each copy of the body: its counters, and arithmetic on them.
fn folded_values(nest: &Nest) -> FxHashSet<Value> {
    let (body, mut folded) = (nest.body, FxHashSet::default());
    let is_constant = |value: Value| body.as_constant(value).is_some();
    for (place, &param) in body.blocks[nest.header()].params.iter().enumerate() {
        let step = nest.incoming(place, true).and_then(|next| body.producer(next));
        let is_stepped = step.is_some_and(|it| {
            matches!(it.op, Op::Binary(_)) && it.args.iter().all(|&arg| arg == param || is_constant(arg))
        });
        folded.extend((is_stepped && nest.incoming(place, false).is_some_and(is_constant)).then_some(param));
    }
    for inst in body.insts_in(nest.blocks()).filter(|inst| inst.op.effects(|_| Effects::ANY) == Effects::NONE) {
        if !inst.args.is_empty() && inst.args.iter().all(|&arg| is_constant(arg) || folded.contains(&arg)) {
            folded.extend(inst.results.iter().copied());
        }
    }
    folded
}

/// `is_indirect_load`
fn is_far_load(nest: &Nest, inst: &InstData) -> bool {
    let varies = || inst.args.iter().any(|&arg| matches!(nest.body.def(arg), Def::Result(_) | Def::Param(_)));
    match inst.op {
        Op::Load(_) => matches!(nest.body.ty(inst.args[0]), Type::Ptr(Space::Global | Space::Constant)) && varies(),
        Op::Image { kind, .. } => !matches!(kind, Image::Store | Image::Load) && varies(),
        _ => false,
    }
}

/// `force_unroll_array_access`: it indexes a private array that has as many elements as the loop has trips.
fn sweeps_array(nest: &Nest, inst: &InstData, trips: u32) -> bool {
    fn has_length(shape: &Shape, trips: u32) -> bool {
        match shape {
            Shape::Scalar(_) => false,
            Shape::Array { element, length } => *length == trips || has_length(element, trips),
            Shape::Record { fields, .. } => fields.iter().any(|field| has_length(&field.shape, trips)),
        }
    }
    inst.op == Op::Offset
        && nest.defines(inst.args[1])
        && matches!(nest.body.def(nest.body.root(inst.args[0]).0), Def::Slot(slot) if has_length(&nest.body.slots[slot].shape, trips))
}

/// `instr_cost`, which counts no arithmetic on addresses of variables.
fn size(body: &Function, inst: &InstData) -> u64 {
    let is_product = |&arg: &Value| body.producer(arg).is_some_and(|it| it.op == Op::Binary(Binary::FMul));
    match inst.op {
        Op::Convert(Convert::Bits | Convert::Space) | Op::Pack | Op::Unpack | Op::Unary(Unary::FNeg | Unary::FAbs) => 0,
        // It is fused with the product.
        Op::Binary(Binary::FAdd | Binary::FSub) if inst.args.iter().any(is_product) => 0,
        Op::Convert(_) | Op::Binary(_) if body.ty(inst.results[0]) == Type::I64 => 0,
        Op::Binary(Binary::FDiv) | Op::Math(Math::Exp | Math::Log | Math::Sin | Math::Cos) => 2,
        Op::Math(Math::Pow | Math::Tan | Math::Fmod) => 3,
        Op::Math(Math::Asin | Math::Acos | Math::Atan | Math::Atan2) => 16,
        _ => 1,
    }
}
