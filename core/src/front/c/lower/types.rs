//! The types of the language. They are small trees, compared by value.

use super::*;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Ty<'a> {
    pub kind: Kind<'a>,
    /// An array's are those of its elements, which have none of their own.
    pub quals: Quals,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind<'a> {
    Void,
    Scalar(Scalar),
    /// With its underlying type.
    Enum(Id<'a, Enum<'a>>, Scalar),
    /// A type that the input does not define, and the scalar that stands in for it.
    Unknown(Symbol, Scalar),
    Null,
    Pointer(&'a Ty<'a>),
    Reference {
        to: &'a Ty<'a>,
        rvalue: bool,
    },
    Array(&'a Ty<'a>, Option<u32>),
    Vector(Vector),
    Class(Id<'a, Class<'a>>),
    Function(&'a Signature<'a>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Vector {
    pub element: Scalar,
    pub length: u16,
    pub style: Style,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Style {
    /// HIP's and CUDA's `float4` and `half2`, which the vendors' headers make classes.
    Class,
    /// Clang's `ext_vector_type`, and OpenCL's vectors.
    Extended,
    /// GLSL's and HLSL's vectors.
    Shader,
    /// Their matrices, as so many elements in each of the vectors that `[]` gives: GLSL's columns, and HLSL's rows.
    Matrix { minor: u16 },
}

impl Vector {
    pub fn is_shaders(self) -> bool {
        match self.style {
            Style::Class | Style::Extended => false,
            Style::Shader | Style::Matrix { .. } => true,
        }
    }

    /// Of a matrix: the number of its vectors, and their length.
    pub fn matrix(self) -> Option<[u16; 2]> {
        if let Style::Matrix { minor } = self.style { Some([self.length / minor, minor]) } else { None }
    }
}

#[derive(PartialEq, Eq, Hash)]
pub struct Signature<'a> {
    pub returns: Ty<'a>,
    pub params: &'a [Ty<'a>],
}

impl<'a> From<Kind<'a>> for Ty<'a> {
    fn from(kind: Kind<'a>) -> Ty<'a> {
        Ty { kind, quals: Quals::NONE }
    }
}

impl From<Scalar> for Ty<'_> {
    fn from(scalar: Scalar) -> Self {
        Kind::Scalar(scalar).into()
    }
}

impl<'a> Ty<'a> {
    pub const VOID: Ty<'a> = Ty { kind: Kind::Void, quals: Quals::NONE };

    pub fn unqualified(self) -> Ty<'a> {
        self.kind.into()
    }

    pub fn with(self, quals: Quals) -> Ty<'a> {
        match self.kind {
            Kind::Reference { .. } | Kind::Function(_) => self,
            _ => Ty { quals: self.quals.union(quals), ..self },
        }
    }

    /// The arithmetic type that it is or acts as.
    pub fn scalar(self) -> Option<Scalar> {
        match self.kind {
            Kind::Scalar(scalar) | Kind::Enum(_, scalar) | Kind::Unknown(_, scalar) => Some(scalar),
            _ => None,
        }
    }

    /// That of a scalar, or of a vector's elements.
    pub fn lane(self) -> Option<Scalar> {
        self.scalar().or(self.vector().map(|vector| vector.element))
    }

    pub fn vector(self) -> Option<Vector> {
        if let Kind::Vector(vector) = self.kind { Some(vector) } else { None }
    }

    pub fn class(self) -> Option<Id<'a, Class<'a>>> {
        if let Kind::Class(class) = self.kind { Some(class) } else { None }
    }

    pub fn pointee(self) -> Option<Ty<'a>> {
        if let Kind::Pointer(pointee) = self.kind { Some(*pointee) } else { None }
    }

    pub fn element(self) -> Option<Ty<'a>> {
        if let Kind::Array(element, _) = self.kind { Some(element.with(self.quals)) } else { None }
    }

    pub fn referent(self) -> Option<Ty<'a>> {
        if let Kind::Reference { to, .. } = self.kind { Some(*to) } else { None }
    }

    pub fn without_reference(self) -> Ty<'a> {
        self.referent().unwrap_or(self)
    }

    /// `long` and `long long`, with or without a sign. Which of them `int64_t` is depends on the build.
    pub fn is_twin_of(self, other: Ty<'a>) -> bool {
        use Scalar::{Long, LongLong, ULong, ULongLong};
        let (Kind::Scalar(one), Kind::Scalar(other)) = (self.kind, other.kind) else { return false };
        matches!((one.min(other), one.max(other)), (Long, LongLong) | (ULong, ULongLong))
    }

    /// A quick test, for the commonest case of equal types.
    pub fn is_same_number(self, other: Ty<'a>) -> bool {
        matches!((self.kind, other.kind), (Kind::Scalar(own), Kind::Scalar(other)) if own == other)
    }

    pub fn is_unknown(self) -> bool {
        matches!(self.kind, Kind::Unknown(..))
    }

    /// A texture, a surface or an image: a pointer in HIP and a number in CUDA, so it is both here.
    pub fn is_handle(self) -> bool {
        let class = self.pointee().and_then(|pointee| pointee.class()?.definition.get());
        class.is_some_and(|(decl, _)| decl.attributes.iter().any(|attribute| attribute.name == "image"))
    }

    /// The type of a pointer to it, in the IR.
    pub fn address(self) -> Type {
        Type::Ptr(self.quals.space.unwrap_or(Space::Generic))
    }

    /// Its type in the IR, if it is a single value there and no aggregate.
    pub fn single(self) -> Option<Type> {
        match self.kind {
            Kind::Pointer(to) | Kind::Reference { to, .. } => Some(to.address()),
            Kind::Null => Some(Type::Ptr(Space::Generic)),
            _ => self.scalar().map(Scalar::ir),
        }
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn pointer_to(&self, pointee: Ty<'a>) -> Ty<'a> {
        Kind::Pointer(self.alloc(pointee)).into()
    }

    pub(super) fn reference_to(&self, referent: Ty<'a>, rvalue: bool) -> Ty<'a> {
        match referent.kind {
            Kind::Reference { to, rvalue: inner } => Kind::Reference { to, rvalue: rvalue && inner },
            _ => Kind::Reference { to: self.alloc(referent), rvalue },
        }
        .into()
    }

    pub(super) fn array_of(&self, element: Ty<'a>, length: Option<u32>) -> Ty<'a> {
        Ty { kind: Kind::Array(self.alloc(element.unqualified()), length), quals: element.quals }
    }

    /// The type of a value that is read from an object of type `ty`.
    pub(super) fn decayed(&self, ty: Ty<'a>) -> Ty<'a> {
        match (ty.element(), ty.kind) {
            (Some(element), _) if !self.is_shader() => self.pointer_to(element),
            (_, Kind::Function(_)) => self.pointer_to(ty),
            _ => ty.unqualified(),
        }
    }
}
