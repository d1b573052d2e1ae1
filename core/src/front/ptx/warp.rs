//! What threads do together: barriers, shuffles, votes and matrix products.

use super::body::{Lowered, Lowerer};
use super::syntax::Operand;
use super::types::Opcode;
use crate::ir::*;

const LAST_LANE: u64 = 31;

impl<'a> Lowerer<'a, '_> {
    /// Says whether it knew the instruction.
    pub fn warp(&mut self, opcode: &Opcode, operands: &'a [Operand<'a>]) -> Lowered<bool> {
        match (opcode.base, operands) {
            ("bar" | "barrier", [Operand::Integer(_)]) if opcode.has_only("sync aligned cta") => {
                self.builder.effect(Op::Barrier, &[])
            }
            ("shfl", [result, value, lane, bounds, ..]) => self.shuffle(opcode, result, value, [lane, bounds])?,
            ("vote", [result, predicate, ..]) if !opcode.has("uni") => self.vote(opcode, result, predicate)?,
            ("activemask", [result]) => {
                let always = self.constant(Type::Bool, 1);
                let mask = self.builder.value(Op::Lane(Lane::Ballot), &[always], Type::I64);
                self.write(result, mask, false)?;
            }
            ("mma", [result, a, b, c]) => return self.matrix(opcode, result, [a, b, c]),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// The third operand packs the last lane of a segment, and from bit 8 up the bits that name the segment.
    fn shuffle(
        &mut self,
        opcode: &Opcode,
        result: &'a Operand<'a>,
        value: &'a Operand<'a>,
        [lane, bounds]: [&'a Operand<'a>; 2],
    ) -> Lowered<()> {
        let raw = self.read_raw(value, Type::I32)?;
        let value = if self.ty(raw) == Type::F32 { raw } else { self.coerce(raw, Type::I32) };
        let (given, bounds) = (self.read(lane, Type::I32)?, self.read(bounds, Type::I32)?);
        let own = self.builder.value(Op::Id(Id::Lane, 0), &[], Type::I32);
        let segment_bits = self.with_constant(Binary::LShr, bounds, 8);
        let segment_bits = self.with_constant(Binary::And, segment_bits, LAST_LANE);
        // In a wave of 64, each half stands for a warp.
        let within = self.with_constant(Binary::Xor, segment_bits, LAST_LANE);
        let outside = self.not(within);
        let first = self.binary(Binary::And, own, outside);
        let mut in_segment = |offset| {
            let offset = self.binary(Binary::And, offset, within);
            self.binary(Binary::Or, first, offset)
        };
        let (bound, indexed) = (in_segment(bounds), in_segment(given));
        let given = self.with_constant(Binary::And, given, LAST_LANE);
        let step = opcode.pick(&[("up", Binary::Sub), ("down", Binary::Add), ("bfly", Binary::Xor)]);
        let source = step.map_or(indexed, |op| self.binary(op, own, given));
        let [low, high] = if opcode.has("up") { [bound, source] } else { [source, bound] };
        let valid = self.compare(Compare::SLe, low, high);
        let source = self.select(valid, source, own);
        let moved = self.builder.value(Op::Lane(Lane::Shuffle), &[value, source], self.ty(value));
        self.elements(result)
            .into_iter()
            .zip([moved, valid])
            .try_for_each(|(element, value)| self.write(element, value, false))
    }

    fn vote(&mut self, opcode: &Opcode, result: &'a Operand<'a>, predicate: &'a Operand<'a>) -> Lowered<()> {
        let predicate = self.read(predicate, Type::Bool)?;
        let counted = if opcode.has("all") { self.not(predicate) } else { predicate };
        let (mask, none) =
            (self.builder.value(Op::Lane(Lane::Ballot), &[counted], Type::I64), self.constant(Type::I64, 0));
        let test = opcode.pick(&[("all", Compare::Eq), ("any", Compare::Ne)]);
        let value = test.map_or(mask, |test| self.compare(test, mask, none));
        self.write(result, value, false)
    }

    fn matrix(&mut self, opcode: &Opcode, result: &'a Operand<'a>, sources: [&'a Operand<'a>; 3]) -> Lowered<bool> {
        let (results, [a, b, c]) = (self.elements(result), sources.map(|source| self.elements(source)));
        let (Ok(a_count @ 1..), Ok(b_count)) = (u8::try_from(a.len()), u8::try_from(b.len())) else { return Ok(false) };
        if c.len() != results.len() || c.is_empty() {
            return Ok(false);
        }
        let sum = opcode.types.first().map(|scalar| scalar.ty).filter(|ty| ty.bits() >= 32).unwrap_or(Type::I32);
        let factor = if sum == Type::F64 { sum } else { Type::I32 };
        let typed = a.into_iter().chain(b).map(|it| (it, factor)).chain(c.into_iter().map(|it| (it, sum)));
        let args = typed.map(|(element, ty)| self.read(element, ty)).collect::<Lowered<Args>>()?;
        let op = Op::Matrix { a: a_count, b: b_count };
        let values = self.builder.inst(op, Flags::default(), &args, &vec![sum; results.len()]);
        results
            .into_iter()
            .zip(values)
            .try_for_each(|(element, value)| self.write(element, value, false))
            .map(|()| true)
    }
}
