//! Finds the 64-bit integers of which only the low half is needed, such as every index into LDS.

use cranelift_entity::EntitySet;

use crate::ir::*;
use crate::predict::prepare::Unit;

/// The values whose high half something reads.
pub fn high_halves(unit: &Unit) -> EntitySet<Value> {
    let (function, layout) = (&unit.function, &unit.structure.loops.layout);
    let mut needed = EntitySet::with_capacity(function.values.len());
    for &block in layout.iter().rev() {
        needed.extend(function.blocks[block].exit.args());
        for inst in function.blocks[block].insts.iter().rev().map(|&inst| &function.insts[inst]) {
            let works_upwards = match inst.op {
                Op::Offset | Op::Convert(Convert::Truncate) => true,
                Op::Binary(op) => is_low_first(function, op, inst),
                _ => false,
            };
            if !works_upwards || function.ty(inst.results[0]).dwords() == 2 && needed.contains(inst.results[0]) {
                needed.extend(inst.args.iter().copied().filter(|&arg| function.ty(arg).dwords() == 2));
            }
        }
    }
    needed
}

/// Whether the low half of the result depends on no high half.
fn is_low_first(function: &Function, op: Binary, inst: &InstData) -> bool {
    use Binary::*;
    matches!(op, Add | Sub | Mul | And | Or | Xor) || op == Shl && function.as_constant(inst.args[1]).is_some()
}
