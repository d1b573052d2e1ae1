//! Instructions that work on two floats at once. Each operand is a pair of registers that starts at an even one.

use smallvec::{SmallVec, smallvec};

use super::Lowering;
use super::operands::{Dwords, Operand};
use crate::ir::*;
use crate::predict::code::Class;

impl Lowering<'_> {
    /// `inst` has two results, and each operand of the first is followed by that of the second.
    pub(super) fn packed_floats(&mut self, inst: &InstData) {
        let (operands, _) = inst.args.as_chunks::<2>();
        let operands = self.with_product(inst, operands).unwrap_or_else(|| operands.into());
        let sources: SmallVec<[Dwords; 3]> = operands.into_iter().map(|pair| self.packed_operand(pair)).collect();
        let writes = self.define_all(&inst.results);
        self.operate(self.latency.vector, &writes, &sources);
        self.half_pairs[writes[0]] = self.uses[inst.results[1]] == 0;
    }

    /// The operands of a multiply-add that does the work of a sum and of a pair of products.
    fn with_product(&self, sum: &InstData, operands: &[[Value; 2]]) -> Option<SmallVec<[[Value; 2]; 3]>> {
        let sides = (0..2).filter(|_| matches!(sum.op, Op::Binary(Binary::FAdd | Binary::FSub)) && sum.flags.contract);
        sides.into_iter().find_map(|side| {
            let product = self.local_producer(operands[side][0]).filter(|it| it.op == Op::Binary(Binary::FMul))?;
            let is_only_read_here = product.results.iter().all(|&result| self.uses[result] == 1);
            let (factors, _) = product.args.as_chunks::<2>();
            (product.flags.contract && product.results[..] == operands[side] && is_only_read_here)
                .then(|| smallvec![factors[0], factors[1], operands[1 - side]])
        })
    }

    /// An instruction can read a pair in either order, or one half of it twice. But a pair that is put
    /// together before a loop is put together in full.
    fn packed_operand(&mut self, pair: [Value; 2]) -> Dwords {
        let halves = pair.map(|value| self.dwords(value)[0]);
        match halves {
            [Operand::Reg(a), Operand::Reg(b)] if self.home_of(&[a, b]) != self.block => halves.into(),
            [Operand::Reg(a), Operand::Reg(b)] if a == b => {
                let data = self.code.regs[a];
                if data.class == Class::Vector && data.width == 1 {
                    self.widen(a);
                } else if data.class == Class::Vector && data.lane > 1 && data.lane % 2 == 1 {
                    let copy = self.step(Class::Vector, self.latency.vector, &[Operand::Reg(a)]);
                    copy.reg().into_iter().for_each(|copy| self.widen(copy));
                    return smallvec![copy];
                }
                smallvec![Operand::Reg(a)]
            }
            [Operand::Reg(a), Operand::Reg(b)] if self.are_in_a_row(&[b, a]) => [b, a].map(Operand::Reg).into(),
            [a, b] => smallvec![a, b],
        }
    }
}
