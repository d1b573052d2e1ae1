//! Bit-fields: each is read and written through the whole unit that it is cut from.

use super::operand::{Bits, Object, Portion};
use super::*;
use crate::ir::Binary;

/// What a bit-field of type `ty` is cut from. A `bool` would hold only one bit of its byte.
pub fn unit_type(ty: Ty) -> Ty {
    if ty.scalar() == Some(Scalar::Bool) { Ty { kind: Kind::Scalar(Scalar::UChar), ..ty } } else { ty }
}

/// With the field's own scalar type, and the unit's.
fn unit_of(field: Object) -> (Object, Scalar, Scalar) {
    let (ty, place) = (unit_type(field.ty), Place { portion: Portion::Whole, content: None, ..field.place });
    let [own, whole] = [field.ty, ty].map(|ty| ty.scalar().unwrap_or(Scalar::Int));
    (Object { ty, place, ..field }, own, whole)
}

impl Operand<'_> {
    /// The type that a bit-field has in arithmetic, where its width makes that other than its own type would.
    pub fn promotion(&self) -> Option<Scalar> {
        let (Form::Place(Place { portion: Portion::Bits(bits), .. }), Kind::Scalar(own)) = (&self.form, self.ty.kind)
        else {
            return None;
        };
        let fits_int = u32::from(bits.width) + u32::from(!own.is_signed()) <= i32::BITS;
        let to = if fits_int { Scalar::Int } else { Scalar::UInt };
        (u32::from(bits.width) <= u32::BITS && to != own.promoted()).then_some(to)
    }
}

impl<'a> Lowerer<'a> {
    /// A bit-field as the number that arithmetic sees, and any other operand as it is.
    pub(super) fn promote_bits(&mut self, operand: Operand<'a>) -> Fallible<'a, Operand<'a>> {
        let (Some(to), Some(place), Kind::Scalar(own)) = (operand.promotion(), operand.place(), operand.ty.kind) else {
            return Ok(operand);
        };
        let value = self.load_candidate(operand.ty, place, operand.span)?[0];
        self.record_candidate(place, to.into());
        Ok(Operand::single(to, self.convert_scalar(value, own, to), operand.span))
    }

    pub(super) fn load_bits(&mut self, field: Object<'a>, bits: Bits) -> Fallible<'a, Value> {
        let (unit, own, whole) = unit_of(field);
        let (all, ty) = (self.load(unit.ty, unit.place, unit.span)?[0], whole.ir());
        let above = u64::from(ty.bits()).saturating_sub(u64::from(bits.shift + bits.width));
        let (up, down) = (self.number(ty, above), self.number(ty, above + u64::from(bits.shift)));
        let high = self.binary(Binary::Shl, all, up);
        let value = self.binary(if own.is_signed() { Binary::AShr } else { Binary::LShr }, high, down);
        Ok(self.convert_scalar(value, whole, own))
    }

    pub(super) fn store_bits(&mut self, field: Object<'a>, bits: Bits, value: Value) -> Fallible<'a, ()> {
        let (unit, own, whole) = unit_of(field);
        let (old, ty) = (self.load(unit.ty, unit.place, unit.span)?[0], whole.ir());
        let mask = u64::MAX.unbounded_shr(64 - u32::from(bits.width)) << bits.shift;
        let (shift, inside, outside) =
            (self.number(ty, bits.shift.into()), self.number(ty, mask), self.number(ty, !mask));
        let value = self.convert_scalar(value, own, whole);
        let moved = self.binary(Binary::Shl, value, shift);
        let (new, rest) = (self.binary(Binary::And, moved, inside), self.binary(Binary::And, old, outside));
        let all = self.binary(Binary::Or, new, rest);
        self.store(unit, &[all])
    }
}
