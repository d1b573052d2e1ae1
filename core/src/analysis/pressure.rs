//! Register demand of a function in the order that it was written.
//!
//! Uniform values count as SGPRs and divergent ones as VGPRs; a divergent `bool` is a lane mask in
//! SGPRs. What the vendor's compiler adds, folds away and reorders is the business of `predict`.

use cranelift_entity::PrimaryMap;

use super::Uniformity;
use super::liveness::{Class, Flow, Liveness, Reg};
use crate::ir::*;

/// A step of the flow: a block has one for its parameters, one for each instruction and one for its exit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Entry(Block),
    Inst(Inst),
    Exit(Block),
}

pub struct Pressure {
    pub liveness: Liveness,
    pub steps: Vec<Step>,
    /// The value that each register holds.
    pub values: PrimaryMap<Reg, Value>,
}

impl Pressure {
    pub fn new(function: &Function, cfg: &Cfg, loops: &Loops, uniformity: &Uniformity, wave: u32) -> Pressure {
        let count = function.values.len();
        let (mut flow, mut values) = (Flow::in_ssa_form(count), PrimaryMap::with_capacity(count));
        let mut regs = side_table::<Value, Option<Reg>>(count);
        for value in loops.layout.iter().flat_map(|&block| function.defined_in(block)) {
            let (class, dwords) = match (function.ty(value), uniformity.per_lane(value)) {
                (Type::Bool, Some(_)) => (Class::Scalar, wave.div_ceil(32)),
                (ty, Some(_)) => (Class::Vector, ty.dwords()),
                (ty, None) => (Class::Scalar, ty.dwords()),
            };
            regs[value] = Some(flow.register(class, dwords));
            values.push(value);
        }

        let mut steps = Vec::with_capacity(function.insts.len() + 2 * loops.layout.len());
        let mut step = |flow: &mut Flow, step: Step, late: &[Value], reads: &[Value], writes: &[Value]| {
            steps.push(step);
            flow.step();
            reads.iter().filter_map(|&value| regs[value]).for_each(|reg| flow.read(reg));
            late.iter().filter_map(|&value| regs[value]).for_each(|reg| flow.read_late(reg));
            writes.iter().filter_map(|&value| regs[value]).for_each(|reg| flow.write(reg));
        };
        for (place, &block) in loops.layout.iter().enumerate() {
            let data = &function.blocks[block];
            flow.block(
                cfg.predecessors(block).iter().map(|&from| loops.place(from)),
                uniformity.wave_falls_into(place),
            );
            step(&mut flow, Step::Entry(block), &[], &[], &data.params);
            for &id in &data.insts {
                let inst = &function.insts[id];
                let (late, reads) = inst.args.split_at(late_operands(function, inst));
                step(&mut flow, Step::Inst(id), late, reads, &inst.results);
            }
            step(&mut flow, Step::Exit(block), &[], &data.exit.args().collect::<Args>(), &[]);
        }
        Pressure { liveness: flow.solve(), steps, values }
    }
}

/// How many leading operands are still being read when the first result is written: the factors of
/// a matrix product, and the operands of anything that takes several instructions.
fn late_operands(function: &Function, inst: &InstData) -> usize {
    use Binary::*;
    match inst.op {
        Op::Matrix { a, b } => usize::from(a) + usize::from(b),
        Op::Binary(SDiv | UDiv | SRem | URem) => 2,
        Op::Binary(FDiv) if !inst.flags.approximate => 2,
        Op::Binary(Mul | SMulHigh | UMulHigh) if function.ty(inst.args[0]) == Type::I64 => 2,
        _ => 0,
    }
}
