//! Parts of objects: members, elements, and what pointers point to.

use super::operand::{Object, Portion};
use super::*;
use crate::ir::{Binary, Flags};

impl<'a> Lowerer<'a> {
    /// The object of `class` that a member's bare name belongs to. A lambda reaches it through its capture of `this`.
    pub(super) fn this_for(&mut self, class: Id<'a, Class<'a>>, span: Span) -> Fallible<'a, Operand<'a>> {
        let wanted = Kind::Class(class).into();
        let own = self.frame.this.map(|this| Operand::from(Object { span, ..this }));
        let object = match own {
            Some(own) if self.base_distance(own.ty, wanted, span).is_some() => Some(own),
            _ => self.this_object(span)?.filter(|outer| self.base_distance(outer.ty, wanted, span).is_some()),
        };
        match object {
            Some(object) => Ok(object),
            None if self.frame.mode == Mode::Code => self.fail(span, "this member needs an object"),
            None => Ok(self.undefined(wanted, span)),
        }
    }

    /// `*this`
    pub(super) fn this_object(&mut self, span: Span) -> Fallible<'a, Option<Operand<'a>>> {
        let Some(this) = self.frame.this.map(|this| Object { span, ..this }) else { return Ok(None) };
        match this.ty.class().filter(|class| class.is_closure()) {
            Some(closure) if self.find_member(closure, sym::THIS, span)?.is_none() => Ok(None),
            Some(_) => self.member(this.into(), &Name::plain(sym::THIS, span), span).map(Some),
            None => Ok(Some(this.into())),
        }
    }

    pub(super) fn this_pointer(&mut self, span: Span) -> Fallible<'a, Operand<'a>> {
        let this = self.this_object(span)?.ok_or_else(|| self.fault(span, "there is no `this` here"))?;
        self.address_of(this, span)
    }

    pub(super) fn address_of(&mut self, operand: Operand<'a>, span: Span) -> Fallible<'a, Operand<'a>> {
        match operand.form {
            Form::Functions(_) => Ok(operand),
            Form::Place(place) if place.portion != Portion::Whole => {
                self.fail(span, "a bit-field or a swizzle has no address")
            }
            _ => {
                self.note_addressed(&operand);
                let object = self.materialize(operand)?;
                Ok(Operand::single(self.pointer_to(object.ty), self.address(object.place, object.ty.address()), span))
            }
        }
    }

    /// What `name` is in the class of `object`. `None` if the class, or a base that might have it, is unknown.
    pub(super) fn find_in_object(&mut self, object: &Operand<'a>, name: &Name<'a>) -> Fallible<'a, Option<Entity<'a>>> {
        let Some(class) = object.ty.class() else { return Ok(None) };
        let found = match name.is_qualified() {
            true => self.members(class, name.span).and_then(|scope| self.within(scope, |this| this.lookup(name)))?,
            false => self.find_member(class, name.last.word, name.span)?,
        };
        if found.is_none()
            && !self.has_unknown_base(class)
            && class.bases.get().iter().all(|base| base.vector().is_none())
        {
            return self.no_member(object, name);
        }
        Ok(found)
    }

    pub(super) fn no_member<T>(&self, object: &Operand<'a>, name: &Name<'a>) -> Fallible<'a, T> {
        self.fail(
            name.span,
            format!("`{}` has no member `{}`", self.spell_type(object.ty.unqualified()), self.spell_name(name)),
        )
    }

    pub(super) fn member(&mut self, object: Operand<'a>, name: &Name<'a>, span: Span) -> Fallible<'a, Operand<'a>> {
        let word = name.last.word;
        match (object.ty.kind, self.find_in_object(&object, name)?) {
            (Kind::Vector(vector), _) => self.vector_member(object, vector, word, span),
            (Kind::Scalar(element), _) if self.is_shader() => self.scalar_swizzle(object, element, word, span),
            // A buffer reference.
            (Kind::Pointer(_), _) if self.is_shader() => {
                self.dereference(object, span).and_then(|block| self.member(block, name, span))
            }
            (_, Some(Entity::Field(class, index))) => self.field(object, class, index, name, span),
            (_, Some(entity)) => self.entity_operand(entity, name),
            (Kind::Class(class), None)
                if let Some(&base) = class.bases.get().iter().find(|base| base.vector().is_some()) =>
            {
                self.base_part(object, base).and_then(|base| self.member(base.into(), name, span))
            }
            (Kind::Unknown(..) | Kind::Class(_), None) => Ok(self.unknown_member(object, word, span)),
            // The bits of a `__half`, which the vendors' headers keep in a member.
            (Kind::Scalar(scalar), None) if scalar.is_class() && matches!(self.word(word), "x" | "__x" | "data") => {
                Ok(Operand {
                    ty: Ty::from(Scalar::UShort).with(object.ty.quals),
                    ..self.materialize(object).map(|half| Object { place: half.place.plus(0), ..half })?.into()
                })
            }
            _ => self.no_member(&object, name),
        }
    }

    pub(super) fn base_part(&mut self, object: Operand<'a>, base: Ty<'a>) -> Fallible<'a, Object<'a>> {
        let (offset, quals) = (self.base_offset(object.ty, base, object.span)?.unwrap_or(0), object.ty.quals);
        Ok(self.materialize(object)?.inner(base.with(quals), offset))
    }

    pub(super) fn field(
        &mut self,
        object: Operand<'a>,
        class: Id<'a, Class<'a>>,
        index: u32,
        name: &Name<'a>,
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        let layout = self.layout(class, span)?;
        let part = &layout.parts[layout.bases + index as usize];
        let field = Object { span, ..self.base_part(object, Kind::Class(class).into())?.part(part) };
        match part.name {
            Some(_) => self.through_reference(field),
            None => self.member(field.into(), &Name::plain(name.last.word, name.span), span),
        }
    }

    pub(super) fn dereference(&mut self, pointer: Operand<'a>, span: Span) -> Fallible<'a, Operand<'a>> {
        let pointer = self.unknown_as_array(pointer);
        if let Some(element) = pointer.ty.element() {
            return Ok(Object { span, ..self.materialize(pointer)?.inner(element, 0) }.into());
        }
        let pointer = match pointer.ty.kind {
            Kind::Unknown(name, _) => self.convert(pointer, self.pointer_to(self.stand_in_type(name)))?,
            _ => self.without_class(pointer)?,
        };
        match pointer.ty.pointee() {
            Some(pointee) => Ok(Operand::at(pointee, Place::at(self.read(pointer)?[0]), span)),
            None => self.fail(span, format!("`{}` is not a pointer or an array", self.spell_type(pointer.ty))),
        }
    }

    pub(super) fn index(&mut self, base: &Expr<'a>, index: &Expr<'a>, span: Span) -> Fallible<'a, Operand<'a>> {
        let (array, subscript, mut base) = (base, index, self.expr(base)?);
        if !base.ty.is_unknown() {
            self.settle(&mut base)?;
        }
        let (first, mut operands) = (self.next_inst(), vec![base, self.expr(index)?]);
        if let Some(function) = self.overloaded(sym::L_BRACKET, &operands, span)? {
            return self.invoke_operator(function, operands, span);
        }
        let (index, base) = (operands.swap_remove(1), operands.swap_remove(0));
        let (base, index) = if self.decayed(index.ty).pointee().is_some() { (index, base) } else { (base, index) };
        let index = self.scalar_value(index, Scalar::Long)?;
        self.note_subscript(array, subscript, first);
        let first = match (base.ty.vector(), self.bits_of(index)) {
            (Some(matrix), _) if matrix.matrix().is_some() => return self.matrix_part(base, matrix, index, span),
            (Some(vector), Some(lane)) if lane < vector.length.into() => {
                return self.select_lanes(base, vector, &[lane as u16], span);
            }
            (Some(vector), _) => {
                let element = Ty::from(vector.element).with(base.ty.quals);
                self.materialize(base)?.inner(element, 0)
            }
            (None, _) => self.dereference(base, span).and_then(|first| self.materialize(first))?,
        };
        Ok(Operand::at(first.ty, self.advance(first.place, index, first.ty, span)?, span))
    }

    /// The place `count` objects of type `ty` further on. `count` is an `I64`.
    pub(super) fn advance(&mut self, place: Place, count: Value, ty: Ty<'a>, span: Span) -> Fallible<'a, Place> {
        let size = self.size_of(ty, span)?;
        let stride = self.number(Type::I64, size.into());
        let exact = Flags { no_signed_wrap: true, ..Flags::default() };
        let bytes =
            if size == 1 { count } else { self.flagged(Op::Binary(Binary::Mul), exact, &[count, stride], Type::I64) };
        let near = self
            .bits_of(bytes)
            .and_then(|bytes| i32::try_from(bytes as i64).ok())
            .filter(|&bytes| place.offset.checked_add(bytes).is_some());
        Ok(match near {
            Some(bytes) => place.plus(bytes),
            None => Place {
                pointer: self.pure(Op::Offset, &[place.pointer, bytes], self.type_in_ir(place.pointer)),
                ..place.plus(0)
            },
        })
    }
}
