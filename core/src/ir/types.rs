//! The types of values, and the shapes of objects in memory.

use std::fmt::Write;
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    /// Any of the others: a pointer whose space the source does not state.
    Generic,
    Global,
    /// Read-only while the kernel runs: `__constant__` data and the kernel's arguments.
    Constant,
    /// LDS, one copy for each workgroup.
    Shared,
    /// One copy for each thread: registers where possible, else scratch.
    Private,
    /// An offset into a buffer that a descriptor stands for. Only a back end makes such pointers.
    Buffer,
}

/// Integers carry no sign; the operations on them do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Bool,
    I8,
    I16,
    I32,
    I64,
    F16,
    Bf16,
    F32,
    F64,
    /// Two halves in one register, the first in the low bits. Arithmetic applies to each.
    F16x2,
    Bf16x2,
    Ptr(Space),
}

impl Type {
    pub fn int(bytes: u32) -> Option<Type> {
        [Type::I8, Type::I16, Type::I32, Type::I64].into_iter().find(|ty| ty.bytes() == bytes)
    }

    pub fn bytes(self) -> u32 {
        match self {
            Type::Bool | Type::I8 => 1,
            Type::I16 | Type::F16 | Type::Bf16 => 2,
            Type::I32
            | Type::F32
            | Type::F16x2
            | Type::Bf16x2
            | Type::Ptr(Space::Shared | Space::Private | Space::Buffer) => 4,
            Type::I64 | Type::F64 | Type::Ptr(_) => 8,
        }
    }

    pub fn bits(self) -> u32 {
        if self == Type::Bool { 1 } else { 8 * self.bytes() }
    }

    /// The bits that a constant of this type may have set.
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    /// `bits` read as a signed integer of this width.
    pub fn signed(self, bits: u64) -> i64 {
        let unused = 64 - self.bits();
        (bits << unused) as i64 >> unused
    }

    pub fn dwords(self) -> u32 {
        self.bytes().div_ceil(4)
    }

    pub fn is_int(self) -> bool {
        matches!(self, Type::Bool | Type::I8 | Type::I16 | Type::I32 | Type::I64)
    }

    pub fn is_float(self) -> bool {
        !self.is_int() && self.space().is_none()
    }

    /// Where a pointer of this type points; `None` for any other type.
    pub fn space(self) -> Option<Space> {
        match self {
            Type::Ptr(space) => Some(space),
            _ => None,
        }
    }
}

/// The layout of a variable, kept so that its parts can be called what the source calls them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    Scalar(Type),
    Array { element: Rc<Shape>, length: u32 },
    Record { bytes: u32, fields: Vec<Field> },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// Empty for a base class or an anonymous member.
    pub name: Rc<str>,
    pub offset: u32,
    pub shape: Rc<Shape>,
    /// Any code can name it and assign it: it is public, not `const`, and no bit-field, enum, reference or union's member.
    pub is_open: bool,
}

impl Field {
    fn holds(&self, offset: u32) -> bool {
        offset.wrapping_sub(self.offset) < self.shape.bytes()
    }
}

impl Shape {
    pub fn bytes(&self) -> u32 {
        match self {
            Shape::Scalar(ty) => ty.bytes(),
            Shape::Array { element, length } => element.bytes().saturating_mul(*length),
            Shape::Record { bytes, .. } => *bytes,
        }
    }

    /// Its bytes and its alignment, were each scalar aligned to its own size and no more.
    pub fn packed(&self) -> (u32, u32) {
        match self {
            Shape::Scalar(ty) => (ty.bytes(), ty.bytes()),
            Shape::Array { element, length } => {
                let (bytes, align) = element.packed();
                (bytes.saturating_mul(*length), align)
            }
            Shape::Record { fields, .. } => {
                let parts = fields.iter().map(|field| field.shape.packed());
                let (end, most) = parts.fold((0u32, 1), |(end, most), (bytes, align)| {
                    (end.next_multiple_of(align) + bytes, align.max(most))
                });
                (end.next_multiple_of(most), most)
            }
        }
    }

    /// Whether it is an array of two scalars or more, in at most so many `dwords`.
    pub fn is_vector_of(&self, dwords: u32) -> bool {
        let is_flat = matches!(self, Shape::Array { element, length: 2.. } if matches!(**element, Shape::Scalar(_)));
        is_flat && self.bytes() <= 4 * dwords
    }

    /// The scalar that holds the byte at `offset`, after how far into it that byte lies.
    pub fn scalar_around(&self, offset: u32) -> Option<(u32, Type)> {
        match self {
            Shape::Scalar(ty) => (offset < ty.bytes()).then_some((offset, *ty)),
            Shape::Array { element, .. } => element.scalar_around(offset.checked_rem(element.bytes())?),
            Shape::Record { fields, .. } => {
                let field = fields.iter().find(|field| field.holds(offset))?;
                field.shape.scalar_around(offset - field.offset)
            }
        }
    }

    /// What follows the variable's name to reach the scalar at `offset`: `[3].x`.
    pub fn path(&self, mut offset: u32) -> String {
        let (mut shape, mut path) = (self, String::new());
        loop {
            match shape {
                Shape::Scalar(_) => return path,
                Shape::Array { element, .. } => {
                    let stride = element.bytes().max(1);
                    _ = write!(path, "[{}]", offset / stride);
                    (shape, offset) = (element, offset % stride);
                }
                Shape::Record { fields, .. } => {
                    let Some(field) = fields.iter().find(|field| field.holds(offset)) else { return path };
                    if !field.name.is_empty() {
                        _ = write!(path, ".{}", field.name);
                    }
                    (shape, offset) = (&field.shape, offset - field.offset);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_names_the_scalar_at_an_offset() {
        let field = |name: &str, offset| Field {
            name: name.into(),
            offset,
            shape: Shape::Scalar(Type::F32).into(),
            is_open: true,
        };
        let pair = Shape::Record { bytes: 8, fields: vec![field("x", 0), field("y", 4)] };
        let row = Shape::Array { element: pair.into(), length: 3 };
        let table = Shape::Array { element: row.into(), length: 2 };
        assert_eq!(table.path(44), "[1][2].y");
    }
}
