//! The result of an expression: values, or an object that has not been read yet.

use super::*;

#[derive(Clone)]
pub struct Operand<'a> {
    /// Never a reference. `void` for a list or for functions.
    pub ty: Ty<'a>,
    pub form: Form<'a>,
    pub span: Span,
}

#[derive(Clone)]
pub enum Form<'a> {
    /// One for each of the type's leaves.
    Scalars(Args),
    Place(Place),
    /// `{a, b}`, which has no type until it initialises something.
    List(Vec<Item<'a>>),
    Functions(Overloads<'a>),
}

#[derive(Clone)]
pub struct Item<'a> {
    pub designator: Option<&'a Designator<'a>>,
    pub value: Operand<'a>,
}

#[derive(Clone, Copy)]
pub struct Overloads<'a> {
    pub functions: &'a [Id<'a, Function<'a>>],
    pub explicit: Option<&'a [Entity<'a>]>,
}

#[derive(Clone, Copy)]
pub struct Place {
    /// Typed for the space that it is known to point into, whatever the source says.
    pub pointer: Value,
    pub offset: i32,
    pub portion: Portion,
    /// An rvalue, although it lies in memory.
    pub temporary: bool,
    /// The scalar that it held when the expression reached it, if that has been read or just written.
    pub content: Option<Value>,
    /// Its number among the frame's candidates for the outline's reads.
    pub candidate: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Portion {
    Whole,
    Bits(Bits),
    /// A swizzle: for each element, four bits that number one of the vector's.
    Lanes(u64),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Bits {
    pub shift: u8,
    pub width: u8,
}

impl Place {
    pub fn at(pointer: Value) -> Place {
        Place { pointer, offset: 0, portion: Portion::Whole, temporary: false, content: None, candidate: None }
    }

    pub fn plus(self, bytes: i32) -> Place {
        Place { offset: self.offset.wrapping_add(bytes), content: None, candidate: None, ..self }
    }
}

impl<'a> Operand<'a> {
    pub fn at(ty: Ty<'a>, place: Place, span: Span) -> Operand<'a> {
        Operand { ty, form: Form::Place(place), span }
    }

    pub fn of(ty: Ty<'a>, values: Args, span: Span) -> Operand<'a> {
        Operand { ty, form: Form::Scalars(values), span }
    }

    pub fn single(ty: impl Into<Ty<'a>>, value: Value, span: Span) -> Operand<'a> {
        Operand::of(ty.into(), smallvec::smallvec![value], span)
    }

    pub fn void(span: Span) -> Operand<'a> {
        Operand::of(Ty::VOID, Args::new(), span)
    }

    pub fn place(&self) -> Option<Place> {
        if let Form::Place(place) = self.form { Some(place) } else { None }
    }

    /// The same object as the target of an update, whose read cannot be taken out of its statement.
    pub fn into_target(mut self) -> Operand<'a> {
        if let Form::Place(place) = &mut self.form {
            place.candidate = None;
        }
        self
    }

    pub fn is_lvalue(&self) -> bool {
        self.place().is_some_and(|place| !place.temporary)
    }
}

/// An object in memory, as the target of a store or an initialiser.
#[derive(Clone, Copy)]
pub struct Object<'a> {
    pub ty: Ty<'a>,
    pub place: Place,
    pub span: Span,
}

impl<'a> Object<'a> {
    pub fn part(self, part: &layout::Subobject<'a>) -> Object<'a> {
        let portion = part.bits.map_or(Portion::Whole, Portion::Bits);
        let ty = part.ty.with(Quals { restrict: false, ..self.ty.quals });
        Object { ty, place: Place { portion, ..self.place.plus(part.offset as i32) }, ..self }
    }

    /// What lies `offset` bytes into it.
    pub fn inner(self, ty: Ty<'a>, offset: u32) -> Object<'a> {
        Object { ty, place: self.place.plus(offset as i32), ..self }
    }
}

impl<'a> From<Object<'a>> for Operand<'a> {
    fn from(object: Object<'a>) -> Operand<'a> {
        Operand::at(object.ty, object.place, object.span)
    }
}
