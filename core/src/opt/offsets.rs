//! Rules for address arithmetic: constants move outwards, where an access can hold them for free.
//!
//! Late on they are pulled out of the index too, as by LLVM's SeparateConstOffsetFromGEP, so that
//! `p[i]` and `p[i + 1]` share one address. That takes a signed index which does not overflow with
//! its constant not to overflow without it, which fails only within that constant of 2^31.

use super::simplify::{Simplifier, Stage};
use crate::ir::*;

/// Operations looked through on the way to a constant.
const DEPTH: u32 = 8;

/// What the arithmetic in an index must not do for a constant to leave it.
#[derive(Clone, Copy, PartialEq)]
enum Overflow {
    /// It is as wide as the address, and may wrap with it.
    Harmless,
    Signed,
    /// As `Signed`, but LLVM takes a constant that is added last not to carry an index past 2^31.
    Outermost,
    Unsigned,
}

impl Simplifier<'_> {
    pub fn offset(&mut self, pointer: Value, bytes: Value) -> Option<Value> {
        let ty = self.body.ty(pointer);
        let distance = self.body.as_constant(bytes);
        if distance == Some(0) {
            return Some(pointer);
        }
        let (base, variable, constant) = match (self.body.with_constant(pointer, Op::Offset), distance) {
            (Some((base, first)), Some(second)) => (base, None, first.wrapping_add(second)),
            (Some((base, first)), None) => (base, Some(bytes), first),
            (None, None) if self.stage == Stage::Late => {
                // A shader's indices have 32 bits, and wrap as its offsets do.
                let bits = if self.module.language.is_shader() { u32::BITS } else { ty.bits() };
                let (variable, constant) = self.separate(bytes, Overflow::Harmless, bits, DEPTH)?;
                (pointer, Some(variable), constant)
            }
            (None, _) => return None,
        };
        let base = variable.map_or(base, |variable| self.make(Op::Offset, &[base, variable], ty));
        // Only the low half of a distance counts in a 32-bit space.
        let constant = self.body.constant(Type::I64, ty.signed(constant) as u64);
        Some(self.make(Op::Offset, &[base, constant], ty))
    }

    /// `index` as a variable part plus a constant, which is signed and 64 bits wide.
    fn separate(&mut self, index: Value, overflow: Overflow, address_bits: u32, depth: u32) -> Option<(Value, u64)> {
        let &InstData { op: op @ (Op::Convert(_) | Op::Binary(_)), flags, ref args, .. } = self.body.producer(index)?
        else {
            return None;
        };
        let args = [args[0], args[args.len() - 1]];
        let (ty, depth) = (self.body.ty(index), depth.checked_sub(1)?);
        let is_outermost = overflow == Overflow::Outermost;
        let overflow = if is_outermost { Overflow::Signed } else { overflow };
        let is_bounded = self.ranges.is_non_negative(self.body, index);
        let is_safe =
            overflow == Overflow::Harmless || is_bounded || overflow == Overflow::Signed && flags.no_signed_wrap;
        let constant = self.body.as_constant(args[1]).map(|bits| ty.signed(bits) as u64);
        match (op, constant) {
            (Op::Convert(how @ (Convert::SignExtend | Convert::ZeroExtend)), _) => {
                let inner = match how {
                    _ if overflow == Overflow::Harmless && self.body.ty(args[0]).bits() >= address_bits => overflow,
                    Convert::SignExtend if overflow == Overflow::Unsigned => return None,
                    Convert::SignExtend if overflow == Overflow::Harmless => Overflow::Outermost,
                    Convert::SignExtend => Overflow::Signed,
                    _ => Overflow::Unsigned,
                };
                let (variable, constant) = self.separate(args[0], inner, address_bits, depth)?;
                Some((self.make(op, &[variable], ty), constant))
            }
            (Op::Binary(how @ (Binary::Add | Binary::Or)), Some(constant)) => {
                let is_disjoint = || self.ranges.bits(self.body, args[0]) & constant == 0;
                let adds = how == Binary::Add && (is_safe || is_outermost && constant as i64 > 0)
                    || constant as i64 > 0 && is_disjoint();
                let inner = adds.then(|| self.separate(args[0], overflow, address_bits, depth))?;
                let (variable, inner) = inner.unwrap_or((args[0], 0));
                Some((variable, inner.wrapping_add(constant)))
            }
            (Op::Binary(how @ (Binary::Mul | Binary::Shl)), Some(by)) if is_safe => {
                let (variable, constant) = self.separate(args[0], overflow, address_bits, depth)?;
                Some((self.make_with(op, flags, &[variable, args[1]], ty), eval::binary(how, Type::I64, constant, by)?))
            }
            (Op::Binary(how @ (Binary::Add | Binary::Sub)), None) if is_safe => {
                let parts = args.map(|arg| self.separate(arg, overflow, address_bits, depth));
                parts[0].or(parts[1])?;
                let [(a, first), (b, second)] = [0, 1].map(|side| parts[side].unwrap_or((args[side], 0)));
                Some((self.make_with(op, flags, &[a, b], ty), eval::binary(how, Type::I64, first, second)?))
            }
            _ => None,
        }
    }
}
