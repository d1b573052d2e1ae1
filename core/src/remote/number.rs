//! The types of a launch's scalars and elements.

use serde::{Deserialize, Serialize};

use crate::ir::{Type, eval};

/// An integer type takes signed and unsigned values alike, as the bits are what is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Number {
    I8,
    I16,
    I32,
    I64,
    F16,
    Bf16,
    F32,
    F64,
}

impl Number {
    pub const ALL: [Number; 8] =
        [Number::I8, Number::I16, Number::I32, Number::I64, Number::F16, Number::Bf16, Number::F32, Number::F64];

    /// What a value of `ty` is made of. A pointer is an integer.
    pub fn of(ty: Type) -> Number {
        match ty {
            Type::Bool | Type::I8 => Number::I8,
            Type::I16 => Number::I16,
            Type::I32 => Number::I32,
            Type::I64 | Type::Ptr(_) => Number::I64,
            Type::F16 | Type::F16x2 => Number::F16,
            Type::Bf16 | Type::Bf16x2 => Number::Bf16,
            Type::F32 => Number::F32,
            Type::F64 => Number::F64,
        }
    }

    fn row(self) -> (Type, &'static str) {
        match self {
            Number::I8 => (Type::I8, "i8"),
            Number::I16 => (Type::I16, "i16"),
            Number::I32 => (Type::I32, "i32"),
            Number::I64 => (Type::I64, "i64"),
            Number::F16 => (Type::F16, "f16"),
            Number::Bf16 => (Type::Bf16, "bf16"),
            Number::F32 => (Type::F32, "f32"),
            Number::F64 => (Type::F64, "f64"),
        }
    }

    pub fn ty(self) -> Type {
        self.row().0
    }

    pub fn name(self) -> &'static str {
        self.row().1
    }

    pub fn bytes(self) -> u32 {
        self.ty().bytes()
    }

    pub fn is_float(self) -> bool {
        self.ty().is_float()
    }

    /// The bits of the number that `text` spells.
    pub fn bits(self, text: &str) -> Result<u64, String> {
        Ok(if self.is_float() {
            eval::from_f64(self.ty(), Number::float(text)?)
        } else {
            self.integer(text)? as u64 & self.ty().mask()
        })
    }

    /// `text` as an integer that fits this type. It may be decimal, or hexadecimal after `0x`.
    pub fn integer(self, text: &str) -> Result<i128, String> {
        let text = text.trim();
        let parsed = text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| i128::from_str_radix(digits, 16));
        let value = parsed.map_err(|_| format!("`{text}` is not a whole number"))?;
        let values = 1i128 << self.ty().bits();
        if (-values / 2..values).contains(&value) {
            Ok(value)
        } else {
            Err(format!("{text} does not fit in {} bits", self.ty().bits()))
        }
    }

    /// `text` as a float, with or without C's `f` after it.
    pub fn float(text: &str) -> Result<f64, String> {
        let text = text.trim();
        text.parse().or_else(|_| text.trim_end_matches('f').parse()).map_err(|_| format!("`{text}` is not a number"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_becomes_exact_bits() {
        assert_eq!(Number::I32.bits("-1"), Ok(0xFFFF_FFFF));
        assert_eq!(Number::I64.bits("18446744073709551615"), Ok(u64::MAX));
        assert_eq!(Number::I16.bits(" 0xBEEF "), Ok(0xBEEF));
        assert_eq!(Number::F32.bits("1.5f"), Ok(0x3FC0_0000));
        assert_eq!(Number::F16.bits("inf"), Ok(0x7C00));
        assert_eq!(Number::I8.bits("256"), Err("256 does not fit in 8 bits".into()));
        assert_eq!(Number::I32.bits("1.5"), Err("`1.5` is not a whole number".into()));
    }
}
