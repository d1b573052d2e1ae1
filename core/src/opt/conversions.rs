//! Rules for conversions, and for values packed side by side: mostly, that a round trip is nothing.

use Convert::*;

use super::simplify::Simplifier;
use crate::ir::{Binary, Convert, Def, Inst, Op, Type, Value, eval};

impl Simplifier<'_> {
    pub fn convert(&mut self, how: Convert, a: Value, to: Type) -> Option<Value> {
        let from = self.body.ty(a);
        if from == to {
            return Some(a);
        } else if self.body.def(a) == Def::Undef && matches!(how, Bits | Space | Truncate | Float) {
            return Some(self.body.pooled(to, Def::Undef));
        } else if how == SignExtend && self.ranges.is_non_negative(self.body, a) {
            return Some(self.make(Op::Convert(ZeroExtend), &[a], to));
        }
        let producer = self.body.producer(a)?;
        let x = *producer.args.first()?;
        let source = self.body.ty(x);
        let direct = match (producer.op, how) {
            (Op::Convert(Bits), Bits) if source.space().is_some() && to.space().is_some() => Space,
            (Op::Convert(inner), _) if inner == how && matches!(how, Bits | Space | Truncate | SignExtend) => how,
            (Op::Convert(ZeroExtend), ZeroExtend | SignExtend) => ZeroExtend,
            (Op::Convert(inner @ (ZeroExtend | SignExtend)), Truncate) if source.bits() < to.bits() => inner,
            (Op::Convert(ZeroExtend | SignExtend), Truncate) => Truncate,
            (Op::Convert(Truncate), ZeroExtend) if source == to => {
                return (self.ranges.most(self.body, x) <= from.mask()).then_some(x);
            }
            (Op::Convert(Float), Float) if source.bits() < from.bits() && source.bits() != to.bits() => Float,
            (Op::Convert(Float), Float) if source.bits() < from.bits() && source == to => return Some(x),
            (Op::Pack, Truncate) if source.bits() == to.bits() => Bits,
            (Op::Pack, Bits) => return Some(self.make(Op::Pack, &producer.args.clone(), to)),
            (Op::Binary(Binary::Add), Bits) if to.space().is_some() => return self.pointer_from_sum(a, to),
            (Op::Binary(op), Float) => return self.narrow_float(op, a, to),
            _ => return None,
        };
        Some(self.make(Op::Convert(direct), &[x], to))
    }

    /// `(T*)((uintptr_t)p + bytes)` points into the object of `p`.
    fn pointer_from_sum(&mut self, sum: Value, to: Type) -> Option<Value> {
        let mut terms = Vec::new();
        let mut rest = sum;
        let as_pointer =
            |value| self.body.operands(value, Op::Convert(Bits)).filter(|&[x]| self.body.ty(x).space().is_some());
        let pointer = loop {
            /// Additions looked through.
            const DEPTH: usize = 4;
            let [a, b] = self.body.operands(rest, Op::Binary(Binary::Add)).filter(|_| terms.len() < DEPTH)?;
            let (towards, term) = if as_pointer(b).is_some() { (b, a) } else { (a, b) };
            terms.push(term);
            match as_pointer(towards) {
                Some([pointer]) => break pointer,
                None => rest = towards,
            }
        };
        let ty = self.body.ty(pointer);
        let moved = terms.into_iter().rev().fold(pointer, |pointer, term| {
            let bytes = self.make(Op::Convert(SignExtend), &[term], Type::I64);
            self.make(Op::Offset, &[pointer, bytes], ty)
        });
        Some(self.make(Op::Convert(Space), &[moved], to))
    }

    /// `(float)((double)a * 0.5)` rounds as `a * 0.5f` does, and likewise for halves done in `float`.
    fn narrow_float(&mut self, op: Binary, wide: Value, to: Type) -> Option<Value> {
        let from = self.body.ty(wide);
        let (operands, flags) = (self.body.operands::<2>(wide, Op::Binary(op))?, self.body.producer(wide)?.flags);
        let is_narrow = |value| match self.body.as_constant(value) {
            Some(bits) => eval::convert(Float, to, from, eval::convert(Float, from, to, bits)) == bits,
            None => self.body.operands(value, Op::Convert(Float)).is_some_and(|[x]| self.body.ty(x) == to),
        };
        if to == Type::Bf16 || to.bits() >= from.bits() || !operands.into_iter().all(is_narrow) {
            return None;
        }
        let operands = operands.map(|value| self.make(Op::Convert(Float), &[value], to));
        Some(self.make_with(Op::Binary(op), flags, &operands, to))
    }

    pub fn pack(&mut self, low: Value, high: Value, ty: Type) -> Option<Value> {
        let halves = [low, high].map(|half| self.body.operands(half, Op::Convert(Bits)).map_or(half, |[x]| x));
        let unpack =
            self.body.producer(halves[0]).filter(|inst| inst.op == Op::Unpack && inst.results[..] == halves)?;
        Some(self.make(Op::Convert(Bits), &[unpack.args[0]], ty))
    }

    /// Says whether the halves were known.
    pub fn unpack(&mut self, inst: Inst) -> bool {
        let (whole, results) = (self.body.insts[inst].args[0], self.body.insts[inst].results.clone());
        let ty = self.body.ty(results[0]);
        let halves = match self.body.operands(whole, Op::Pack) {
            Some(halves) => halves,
            None if self.body.def(whole) == Def::Undef => [self.body.pooled(ty, Def::Undef); 2],
            None => return false,
        };
        for (result, half) in results.into_iter().zip(halves) {
            let half = self.make(Op::Convert(Bits), &[half], ty);
            self.body.replace(result, half);
        }
        true
    }
}
