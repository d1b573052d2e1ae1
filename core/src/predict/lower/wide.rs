//! Arithmetic on 64-bit integers and on addresses. The hardware has only shifts and a multiply-add of
//! that width, so the rest is done a half at a time.

use smallvec::smallvec;

use super::Lowering;
use super::operands::{Dwords, Operand};
use crate::ir::*;
use crate::predict::code::{Class, Effect, Role};

/// The most bits by which a 64-bit add shifts an operand.
const LONGEST_ADDED_SHIFT: u64 = 4;

impl Lowering<'_> {
    pub(super) fn wide(&mut self, op: Binary, inst: &InstData) {
        use Binary::*;
        let (a, b) = (self.dwords(inst.args[0]), self.dwords(inst.args[1]));
        let (result, vector) = (inst.results[0], self.latency.vector);
        let class = self.banks.class(result);
        let narrow = self.context.bits.fits(self.function, result, 32) || !self.high_halves.contains(result);
        let count = self.function.as_constant(inst.args[1]);
        let dwords: Dwords = match op {
            Add | Sub | Mul | Shl | And | Or | Xor if narrow => {
                smallvec![self.step(class, vector, &[a[0], b[0]]), Operand::ZERO]
            }
            Shl if count == Some(32) => smallvec![Operand::ZERO, a[0]],
            LShr if count == Some(32) => smallvec![a[1], Operand::ZERO],
            Shl if count > Some(32) => smallvec![Operand::ZERO, self.step(class, vector, &[a[0]])],
            LShr if count > Some(32) => smallvec![self.step(class, vector, &[a[1]]), Operand::ZERO],
            Or if self.pipeline.wide_rotates
                && let Some(turned) = self.rotated(inst) =>
            {
                let halves = self.dwords(turned);
                (0..2).map(|_| self.step(class, vector, &halves)).collect()
            }
            And | Or | Xor => (0..2).map(|half| self.bitwise(op, class, a[half], b[half])).collect(),
            Add if let Some((factors, addend)) = self.widening_product(inst) => {
                self.wide_product(class, factors, &addend)
            }
            Add | Sub => self.wide_sum(class, &a, &b),
            Mul => {
                let mut product = self.wide_product(class, [a[0], b[0]], &[Operand::ZERO]);
                for cross in [[a[1], b[0]], [a[0], b[1]]].into_iter().filter(|pair| !pair.contains(&Operand::ZERO)) {
                    let term = self.step(class, self.latency.multiply, &cross);
                    product[1] = self.step(class, vector, &[product[1], term]);
                }
                product
            }
            Shl | LShr | AShr => {
                let writes = self.define(result);
                self.operate(self.latency.wide, &writes, &[&b[..1], &a[..]]);
                return;
            }
            _ => {
                let less = self.register(Class::Scalar, Role::Temporary);
                self.operate(self.latency.wide, &[less], &[&a, &b]);
                (0..2).map(|half| self.selection(class, [Operand::Reg(less), a[half], b[half]])).collect()
            }
        };
        self.adopt(result, dwords);
    }

    fn bitwise(&mut self, op: Binary, class: Class, a: Operand, b: Operand) -> Operand {
        match (op, a, b) {
            (Binary::And, Operand::ZERO, _) | (Binary::And, _, Operand::ZERO) => Operand::ZERO,
            (Binary::And, kept, Operand::Inline(u32::MAX)) => kept,
            (_, kept, Operand::ZERO) | (_, Operand::ZERO, kept) => kept,
            _ => self.step(class, self.latency.vector, &[a, b]),
        }
    }

    /// The value that `inst` rotates, where it joins two opposite shifts of one.
    fn rotated(&self, inst: &InstData) -> Option<Value> {
        let (a, b) = (self.local_producer(inst.args[0])?, self.local_producer(inst.args[1])?);
        let opposite = [[a.op, b.op], [b.op, a.op]].contains(&[Op::Binary(Binary::Shl), Op::Binary(Binary::LShr)]);
        (opposite && a.args[0] == b.args[0]).then_some(a.args[0])
    }

    /// The factors and the other term of a sum with a product of two 32-bit numbers.
    fn widening_product(&self, sum: &InstData) -> Option<([Operand; 2], Dwords)> {
        let is_narrow = |&value: &Value| {
            let extended = self.function.producer(value).is_some_and(|it| it.op == Op::Convert(Convert::SignExtend));
            extended || self.context.bits.fits(self.function, value, 32)
        };
        [(0, 1), (1, 0)].into_iter().find_map(|(term, other)| {
            let product = self.local_producer(sum.args[term]).filter(|it| it.op == Op::Binary(Binary::Mul))?;
            let fits = product.args.iter().all(is_narrow) && self.banks.class(sum.args[term]) == Class::Vector;
            fits.then(|| ([0, 1].map(|index| self.dwords(product.args[index])[0]), self.dwords(sum.args[other])))
        })
    }

    fn wide_product(&mut self, class: Class, [a, b]: [Operand; 2], addend: &[Operand]) -> Dwords {
        let writes = [(); 2].map(|()| self.register(class, Role::Temporary));
        let instr = self.operate(self.latency.multiply, &writes, &[&[a][..], &[b], addend]);
        self.code.instrs[instr].early_results = self.pipeline.early_products;
        writes.into_iter().map(Operand::Reg).collect()
    }

    /// An add, and an add with its carry.
    fn wide_sum(&mut self, class: Class, a: &[Operand], b: &[Operand]) -> Dwords {
        if class == Class::Vector && self.pipeline.wide_adds {
            let writes = [(); 2].map(|()| self.register(class, Role::Temporary));
            self.operate(self.latency.wide, &writes, &[a, b]);
            return writes.map(Operand::Reg).into();
        }
        let (low, carry) = (self.register(class, Role::Temporary), self.register(Class::Scalar, Role::Temporary));
        let reads = match class {
            Class::Scalar => [a[0], b[0]].into_iter().filter_map(Operand::reg).collect(),
            _ => self.vector_sources(&[&a[..1], &b[..1]]),
        };
        let latency = if class == Class::Scalar { self.latency.scalar } else { self.latency.vector };
        let add = self.emit(Effect::None, latency, &[low, carry], &reads);
        let high = self.register(class, Role::Temporary);
        let with_carry = self.operate(latency, &[high], &[[Operand::Reg(carry)], [a[1]], [b[1]]]);
        self.code.instrs[with_carry].mask = Some(carry);
        for instr in [add, with_carry] {
            self.code.instrs[instr].gives_mask = class != Class::Scalar && self.pipeline.fuses_masks;
        }
        [low, high].map(Operand::Reg).into()
    }

    pub(super) fn offset(&mut self, inst: &InstData) {
        let (pointer, bytes) = (self.dwords(inst.args[0]), self.dwords(inst.args[1]));
        for reg in bytes.iter().filter_map(|operand| operand.reg()) {
            if self.code.regs[reg].role == Role::Data && self.function.ty(inst.args[1]) == Type::I64 {
                self.code.regs[reg].role = Role::Address;
            }
        }
        let class = self.banks.class(inst.results[0]);
        let sum = match pointer[..] {
            // A variable's own address goes into the offset field.
            [Operand::ZERO] => smallvec![bytes[0]],
            [start] => smallvec![self.step(class, self.latency.vector, &[start, bytes[0]])],
            _ if let Some((factors, addend)) = self.widening_product(inst) => {
                self.wide_product(class, factors, &addend)
            }
            _ if self.pipeline.wide_adds
                && let Some(index) = self.briefly_shifted(inst.args[1]) =>
            {
                self.wide_sum(class, &pointer, &index)
            }
            _ => self.wide_sum(class, &pointer, &bytes),
        };
        self.adopt(inst.results[0], sum);
    }

    /// What is shifted to give `value`, where a 64-bit add can do that on its way.
    fn briefly_shifted(&self, value: Value) -> Option<Dwords> {
        let shift = self.local_producer(value).filter(|it| it.op == Op::Binary(Binary::Shl))?;
        let is_brief = self.function.as_constant(shift.args[1])? <= LONGEST_ADDED_SHIFT;
        (is_brief && self.banks.class(value) == Class::Vector).then(|| self.dwords(shift.args[0]))
    }
}
