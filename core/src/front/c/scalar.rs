//! The arithmetic types, and C's rules for mixing them.

use crate::ir::Type;

/// In order of rank: of two promoted operands, the later type nearly always wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Scalar {
    Bool,
    Char,
    SChar,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    LongLong,
    ULongLong,
    /// `__bf16`
    Bf16,
    /// `__hip_bfloat16` and `__nv_bfloat16`. Like `__half` it is a class in the vendors' headers.
    BFloat,
    /// `_Float16`, and OpenCL's `half`.
    Float16,
    /// `__half`
    Half,
    Float,
    Double,
}

use Scalar::*;

impl Scalar {
    pub fn ir(self) -> Type {
        match self {
            Bool => Type::Bool,
            Char | SChar | UChar => Type::I8,
            Short | UShort => Type::I16,
            Int | UInt => Type::I32,
            Long | ULong | LongLong | ULongLong => Type::I64,
            Bf16 | BFloat => Type::Bf16,
            Float16 | Half => Type::F16,
            Float => Type::F32,
            Double => Type::F64,
        }
    }

    /// The integer type of this many bytes.
    pub fn integer(bytes: u32, signed: bool) -> Scalar {
        let (with_sign, without) = match bytes {
            1 => (SChar, UChar),
            2 => (Short, UShort),
            4 => (Int, UInt),
            _ => (Long, ULong),
        };
        if signed { with_sign } else { without }
    }

    pub fn is_float(self) -> bool {
        self > ULongLong
    }

    /// Whether it is a signed integer.
    pub fn is_signed(self) -> bool {
        matches!(self, Char | SChar | Short | Int | Long | LongLong)
    }

    pub fn is_class(self) -> bool {
        matches!(self, Half | BFloat)
    }

    pub fn promoted(self) -> Scalar {
        self.max(Int)
    }

    /// The usual arithmetic conversions.
    pub fn common(self, other: Scalar) -> Scalar {
        match (self.min(other), self.max(other)) {
            (ULong, LongLong) => ULongLong,
            (_, higher) => higher.promoted(),
        }
    }

    /// Its name in the source, and in a mangled symbol.
    pub fn spellings(self) -> (&'static str, &'static str) {
        match self {
            Bool => ("bool", "b"),
            Char => ("char", "c"),
            SChar => ("signed char", "a"),
            UChar => ("unsigned char", "h"),
            Short => ("short", "s"),
            UShort => ("unsigned short", "t"),
            Int => ("int", "i"),
            UInt => ("unsigned", "j"),
            Long => ("long", "l"),
            ULong => ("unsigned long", "m"),
            LongLong => ("long long", "x"),
            ULongLong => ("unsigned long long", "y"),
            Bf16 => ("__bf16", "DF16b"),
            BFloat => ("__hip_bfloat16", "14__hip_bfloat16"),
            Float16 => ("_Float16", "DF16_"),
            Half => ("__half", "6__half"),
            Float => ("float", "f"),
            Double => ("double", "d"),
        }
    }
}
