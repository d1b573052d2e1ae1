//! PTX's type names, and the modifiers of an opcode.

use std::rc::Rc;

use smallvec::SmallVec;

use super::syntax::Variable;
use crate::front::compiled::listed;
use crate::ir::{Shape, Space, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scalar {
    pub ty: Type,
    pub signed: bool,
    /// `.b32`: it says nothing of what the bits mean.
    pub untyped: bool,
}

impl Scalar {
    /// `None` also for the types that the IR has no name for: `b128`, `f32x2`, `e4m3x2` and the like.
    pub fn named(word: &str) -> Option<Scalar> {
        let ty = match word {
            "pred" => Type::Bool,
            "b8" | "u8" | "s8" => Type::I8,
            "b16" | "u16" | "s16" => Type::I16,
            "b32" | "u32" | "s32" => Type::I32,
            "b64" | "u64" | "s64" => Type::I64,
            "f16" => Type::F16,
            "bf16" => Type::Bf16,
            "f32" => Type::F32,
            "f64" => Type::F64,
            "f16x2" => Type::F16x2,
            "bf16x2" => Type::Bf16x2,
            _ => return None,
        };
        Some(Scalar { ty, signed: word.starts_with('s'), untyped: word.starts_with('b') && ty.is_int() })
    }
}

/// The integer as wide as `ty`.
pub fn int_like(ty: Type) -> Type {
    if ty == Type::Bool { ty } else { Type::int(ty.bytes()).unwrap_or(Type::I64) }
}

fn space_named(word: &str) -> Option<Space> {
    Some(match word {
        "global" => Space::Global,
        "const" => Space::Constant,
        "shared" | "shared::cta" => Space::Shared,
        "local" => Space::Private,
        _ => return None,
    })
}

impl Variable<'_> {
    /// For a parameter, the space that it points to.
    pub fn space(&self) -> Option<Space> {
        self.words.iter().find_map(|word| space_named(word))
    }

    /// Its scalar type, and how many of them make one element. A texture reference is a 64-bit handle.
    pub fn element(&self) -> (Type, u32) {
        let lanes = [("v2", 2), ("v4", 4), ("b128", 2)].into_iter().find(|(word, _)| self.is(word));
        let scalar = self.words.iter().find_map(|word| Scalar::named(word));
        (scalar.map_or(Type::I64, |scalar| scalar.ty), lanes.map_or(1, |(_, lanes)| lanes))
    }

    pub fn shape(&self) -> Rc<Shape> {
        let (ty, lanes) = self.element();
        let element = Rc::new(Shape::Scalar(ty));
        match (self.length, lanes) {
            (None, 1) => element,
            (length, _) => Rc::new(Shape::Array { element, length: length.unwrap_or(1).saturating_mul(lanes) }),
        }
    }

    pub fn alignment(&self) -> u32 {
        let (ty, lanes) = self.element();
        self.align.unwrap_or(ty.bytes() * lanes).max(1)
    }
}

/// `ld.global.v4.f32`, taken apart.
pub struct Opcode<'a> {
    pub text: &'a str,
    pub base: &'a str,
    pub modifiers: SmallVec<[&'a str; 8]>,
    /// Those of the modifiers that are types, in order.
    pub types: SmallVec<[Scalar; 4]>,
}

impl<'a> Opcode<'a> {
    pub fn new(text: &'a str) -> Opcode<'a> {
        let mut words = text.split('.');
        let base = words.next().unwrap_or_default();
        let modifiers: SmallVec<[&str; 8]> = words.collect();
        Opcode { text, base, types: modifiers.iter().filter_map(|word| Scalar::named(word)).collect(), modifiers }
    }

    pub fn has(&self, modifier: &str) -> bool {
        self.modifiers.contains(&modifier)
    }

    /// The value of the first row that names one of its modifiers.
    pub fn pick<T: Copy>(&self, rows: &[(&str, T)]) -> Option<T> {
        rows.iter().find(|(modifier, _)| self.has(modifier)).map(|&(_, value)| value)
    }

    /// Whether it has no modifiers but types and those in `list`.
    pub fn has_only(&self, list: &str) -> bool {
        self.modifiers.iter().all(|word| Scalar::named(word).is_some() || listed(list, word))
    }

    pub fn space(&self) -> Option<Space> {
        self.modifiers.iter().find_map(|word| space_named(word))
    }

    pub fn names_parameter(&self) -> bool {
        self.modifiers.iter().any(|word| word.starts_with("param"))
    }
}
