//! Short ways to make single instructions.

use super::body::Lowerer;
use super::types::int_like;
use crate::ir::*;

impl Lowerer<'_, '_> {
    pub fn ty(&self, value: Value) -> Type {
        self.builder.function.ty(value)
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.builder.function.constant(ty, bits)
    }

    pub fn float(&mut self, ty: Type, value: f64) -> Value {
        self.constant(ty, if ty.is_float() { eval::from_f64(ty, value) } else { value as u64 })
    }

    pub fn binary(&mut self, op: Binary, a: Value, b: Value) -> Value {
        self.builder.value(Op::Binary(op), &[a, b], self.ty(a))
    }

    pub fn with_constant(&mut self, op: Binary, a: Value, bits: u64) -> Value {
        let b = self.constant(self.ty(a), bits);
        self.binary(op, a, b)
    }

    pub fn not(&mut self, value: Value) -> Value {
        self.with_constant(Binary::Xor, value, u64::MAX)
    }

    pub fn compare(&mut self, op: Compare, a: Value, b: Value) -> Value {
        self.builder.value(Op::Compare(op), &[a, b], Type::Bool)
    }

    pub fn select(&mut self, condition: Value, a: Value, b: Value) -> Value {
        self.builder.value(Op::Select, &[condition, a, b], self.ty(a))
    }

    pub fn convert(&mut self, how: Convert, value: Value, to: Type) -> Value {
        self.builder.value(Op::Convert(how), &[value], to)
    }

    pub fn math(&mut self, function: Math, value: Value) -> Value {
        self.builder.value(Op::Math(function), &[value], self.ty(value))
    }

    /// An integer at another width, keeping its sign if `signed`.
    pub fn resize(&mut self, value: Value, to: Type, signed: bool) -> Value {
        let from = self.ty(value);
        match self.builder.function.as_constant(value) {
            _ if !signed || from.bits() >= to.bits() => self.coerce(value, to),
            Some(bits) => self.constant(to, from.signed(bits) as u64),
            None => self.convert(Convert::SignExtend, value, to),
        }
    }

    /// An add of two `ty`s. A pointer plus an integer stays a pointer.
    pub fn add(&mut self, a: Value, b: Value, ty: Type) -> Value {
        let is_address = |value: Value| self.ty(value).space().is_some() && self.ty(value).bits() <= ty.bits();
        let (a, b) = if is_address(b) { (b, a) } else { (a, b) };
        let offsets = is_address(a) && !is_address(b);
        let b = self.coerce(b, ty);
        if offsets {
            let bytes = self.resize(b, Type::I64, true);
            return self.builder.value(Op::Offset, &[a, bytes], self.ty(a));
        }
        let a = self.coerce(a, ty);
        self.binary(Binary::Add, a, b)
    }

    /// Two values side by side in a `ty`, or in an integer of twice their width.
    pub fn pack(&mut self, low: Value, high: Value, ty: Option<Type>) -> Value {
        let half = int_like(self.ty(low));
        let halves = [low, high].map(|value| self.coerce(value, half));
        self.builder.value(Op::Pack, &halves, ty.or(Type::int(2 * half.bytes())).unwrap_or(Type::I64))
    }

    pub fn unpack(&mut self, whole: Value, half: Type) -> [Value; 2] {
        let halves = self.builder.inst(Op::Unpack, Flags::default(), &[whole], &[half; 2]);
        [halves[0], halves[1]]
    }
}
