//! Conversions and casts. Whatever has a meaning is done, implicit or not; `cost` is the stricter judge.

use super::operand::Portion;
use super::types::Style;
use super::*;
use crate::ir::{Compare, Convert};

impl<'a> Lowerer<'a> {
    pub(super) fn convert_scalar(&mut self, value: Value, from: Scalar, to: Scalar) -> Value {
        if from == to { value } else { self.convert_between(value, from, to) }
    }

    fn convert_between(&mut self, value: Value, from: Scalar, to: Scalar) -> Value {
        let (source, target) = (from.ir(), to.ir());
        let how = match (from.is_float(), to.is_float()) {
            _ if source == target => return value,
            _ if to == Scalar::Bool => return self.is_nonzero(value),
            (true, true) => Convert::Float,
            (true, false) if to.is_signed() => Convert::FloatToSigned,
            (true, false) => Convert::FloatToUnsigned,
            (false, true) if from.is_signed() => Convert::SignedToFloat,
            (false, true) => Convert::UnsignedToFloat,
            _ if target.bits() < source.bits() => Convert::Truncate,
            _ if from.is_signed() => Convert::SignExtend,
            _ => Convert::ZeroExtend,
        };
        self.pure(Op::Convert(how), &[value], target)
    }

    fn is_nonzero(&mut self, value: Value) -> Value {
        let ty = self.type_in_ir(value);
        let zero = self.number(ty, 0);
        self.pure(Op::Compare(if ty.is_float() { Compare::FNe } else { Compare::Ne }), &[value, zero], Type::Bool)
    }

    /// The same bits as another type of the same width.
    pub(super) fn same_bits(&mut self, value: Value, ty: Type) -> Value {
        match self.type_in_ir(value) {
            own if own == ty => value,
            Type::Ptr(_) if ty.space().is_some() => self.pure(Op::Convert(Convert::Space), &[value], ty),
            _ => self.pure(Op::Convert(Convert::Bits), &[value], ty),
        }
    }

    /// An array as a pointer to its first element, a function as its address; anything else as it is.
    pub(super) fn decay(&mut self, operand: Operand<'a>) -> Fallible<'a, Operand<'a>> {
        let span = operand.span;
        match (&operand.form, operand.ty.kind) {
            (&Form::Functions(set), _) => {
                self.sole_function(set, span).and_then(|function| self.function_address(function, span))
            }
            (_, Kind::Array(..)) if self.is_shader() => Ok(operand),
            (_, Kind::Array(..) | Kind::Function(_)) => {
                self.note_addressed(&operand);
                let (ty, object) = (self.decayed(operand.ty), self.materialize(operand)?);
                Ok(Operand::single(ty, self.address(object.place, object.ty.address()), span))
            }
            _ => Ok(operand),
        }
    }

    /// The operand as a built-in operator takes it: a number, a pointer or a vector, through a conversion function if
    /// it is of a class.
    pub(super) fn without_class(&mut self, operand: Operand<'a>) -> Fallible<'a, Operand<'a>> {
        if operand.promotion().is_some() {
            return self.promote_bits(operand);
        } else if operand.ty.class().is_none() {
            return self.decay(operand);
        }
        match self.conversion_function(&operand, None, false) {
            Some((function, _)) => self.invoke(function, Some(operand.clone()), Vec::new(), operand.span),
            None => self.fail(operand.span, format!("`{}` is not a number or a pointer", self.spell_type(operand.ty))),
        }
    }

    pub(super) fn scalar_value(&mut self, operand: Operand<'a>, to: Scalar) -> Fallible<'a, Value> {
        let (from, operand) = match operand.ty.kind {
            Kind::Scalar(from) => (from, operand),
            _ => (to, self.convert(operand, to.into())?),
        };
        let value = match operand.form {
            Form::Place(Place { content: Some(value), candidate: None, .. }) => value,
            Form::Scalars(values) => values[0],
            _ => self.read(operand)?[0],
        };
        Ok(self.convert_scalar(value, from, to))
    }

    /// The operand as a `to`, which is no reference. It may still be an object that has not been read.
    pub(super) fn convert(&mut self, operand: Operand<'a>, to: Ty<'a>) -> Fallible<'a, Operand<'a>> {
        match (operand.ty.kind, to.kind, operand.span) {
            _ if operand.ty.is_same_number(to) => Ok(operand),
            (Kind::Scalar(_), Kind::Scalar(to), span) => Ok(Operand::single(to, self.scalar_value(operand, to)?, span)),
            _ => self.convert_other(operand, to),
        }
    }

    #[inline(never)]
    fn convert_other(&mut self, operand: Operand<'a>, to: Ty<'a>) -> Fallible<'a, Operand<'a>> {
        let (to, span) = (to.unqualified(), operand.span);
        match (&operand.form, operand.ty.kind, to.kind) {
            (Form::Scalars(_) | Form::Place(_), from, _) if from == to.kind && to.class().is_none() => Ok(operand),
            (_, _, Kind::Void) => self.discard(operand).map(|()| Operand::void(span)),
            _ if self.is_flattened(&operand, to) => self.flattened(operand, to),
            (Form::List(_), ..) => self.nested(span, |this| this.list_value(operand, to)),
            (&Form::Functions(set), ..) => self.function_as(set, to, span),
            (_, Kind::Class(_), _) | (_, _, Kind::Class(_)) => {
                self.nested(span, |this| this.convert_class(operand, to))
            }
            (_, _, Kind::Vector(vector)) => self.convert_to_vector(operand, vector),
            (_, Kind::Vector(vector), _) if to.is_unknown() || vector.length == 1 || vector.is_shaders() => {
                let values = self.read(operand)?;
                let first = self.unpack_lanes(&values)[0];
                self.convert(Operand::single(vector.element, first, span), to)
            }
            _ => self.convert_single(operand, to),
        }
    }

    pub(super) fn cannot_convert<T>(&self, from: Ty<'a>, to: Ty<'a>, span: Span) -> Fallible<'a, T> {
        self.fail(span, format!("`{}` does not convert to `{}`", self.spell_type(from), self.spell_type(to)))
    }

    /// Among numbers and pointers.
    fn convert_single(&mut self, operand: Operand<'a>, to: Ty<'a>) -> Fallible<'a, Operand<'a>> {
        let operand = if to.pointee().is_some() { self.unknown_as_array(operand) } else { operand };
        let operand = self.decay(operand)?;
        let (from, span) = (operand.ty, operand.span);
        let (Some(source), Some(target)) = (from.single(), to.single()) else {
            return self.cannot_convert(from, to, span);
        };
        let value = self.read(operand)?[0];
        let converted = match (from.scalar(), to.scalar()) {
            (Some(from), Some(to)) => self.convert_scalar(value, from, to),
            (None, Some(Scalar::Bool)) => self.is_nonzero(value),
            (None, Some(to)) => {
                let integer = Scalar::integer(source.bytes(), false);
                let bits = self.same_bits(value, integer.ir());
                self.convert_scalar(bits, integer, to)
            }
            (Some(from), None) => {
                let bits = self.convert_scalar(value, from, Scalar::integer(target.bytes(), from.is_signed()));
                self.same_bits(bits, target)
            }
            (None, None) => {
                let offset = self.pointer_adjustment(from, to, span)?;
                self.address(Place::at(value).plus(offset), target)
            }
        };
        Ok(Operand::single(to, converted, span))
    }

    /// An unknown name that is used as a pointer is taken for an array.
    pub(super) fn unknown_as_array(&self, operand: Operand<'a>) -> Operand<'a> {
        match (operand.ty.kind, operand.place().map(|place| self.frame.builder.function.def(place.pointer))) {
            (Kind::Unknown(name, _), Some(Def::Global(global))) if self.unknowns.globals.contains_key(&global) => {
                Operand { ty: self.array_of(self.stand_in_type(name), None), ..operand }
            }
            _ => operand,
        }
    }

    /// The bytes that a pointer moves on its way to a base or a derived class.
    fn pointer_adjustment(&mut self, from: Ty<'a>, to: Ty<'a>, span: Span) -> Fallible<'a, i32> {
        from.pointee()
            .zip(to.pointee())
            .map_or(Ok(0), |(from, to)| Ok(self.class_adjustment(from, to, span)?.unwrap_or(0)))
    }

    fn class_adjustment(&mut self, from: Ty<'a>, to: Ty<'a>, span: Span) -> Fallible<'a, Option<i32>> {
        Ok(match self.base_offset(from, to, span)? {
            Some(up) => Some(up as i32),
            None => self.base_offset(to, from, span)?.map(|down| -(down as i32)),
        })
    }

    fn convert_class(&mut self, operand: Operand<'a>, to: Ty<'a>) -> Fallible<'a, Operand<'a>> {
        let (from, span) = (operand.ty, operand.span);
        if let Some(offset) = self.base_offset(from, to, span)? {
            if from.kind == to.kind {
                return if self.is_new(&operand) { Ok(operand) } else { self.copied(operand) };
            }
            self.drop_temporary(&operand)?;
            let base = self.materialize(operand)?.inner(to.with(from.quals), offset);
            return self.copied(base.into());
        }
        if to.class().is_some() && self.has_constructor_for(to, &operand) {
            return self.constructed(to, vec![operand], span);
        }
        if let Some((function, _)) = self.conversion_function(&operand, Some(to), true) {
            let result = self.invoke(function, Some(operand), Vec::new(), span)?;
            return self.convert(result, to);
        }
        if from.is_unknown() || to.is_unknown() {
            self.spread_unknown(operand, to)
        } else {
            self.cannot_convert(from, to, span)
        }
    }

    /// Between an aggregate and a type that is only assumed: every scalar of the result depends on all the operand.
    pub(super) fn spread_unknown(&mut self, operand: Operand<'a>, to: Ty<'a>) -> Fallible<'a, Operand<'a>> {
        let (span, mut values) = (operand.span, Args::new());
        self.pass_untyped(operand, &mut values)?;
        let op = self.opaque("conversion", ir::OpaqueKind::Intrinsic, ir::Effects::NONE, ir::Spread::AsArguments);
        self.operation(op, &values, to, span)
    }

    /// A volatile object is read even where its value is not wanted.
    pub(super) fn discard(&mut self, operand: Operand<'a>) -> Fallible<'a, ()> {
        self.drop_temporary(&operand)?;
        if operand.ty.quals.volatile && operand.ty.single().is_some() {
            self.read(operand)?;
        }
        Ok(())
    }

    /// The address that a reference to `to` takes from the operand.
    pub(super) fn bind_reference(&mut self, operand: Operand<'a>, to: Ty<'a>) -> Fallible<'a, Value> {
        let (from, span) = (operand.ty, operand.span);
        let is_typed = matches!(operand.form, Form::Scalars(_) | Form::Place(_));
        let offset = match self.base_offset(from, to, span)?.filter(|_| is_typed) {
            None if (from.is_unknown() || to.is_unknown() || from.is_twin_of(to))
                && operand.is_lvalue()
                && !to.quals.constant =>
            {
                Some(0)
            }
            offset => offset,
        };
        let object = match offset {
            Some(offset) => {
                self.drop_temporary(&operand)?;
                self.note_addressed(&operand);
                return self.materialize(operand).map(|it| self.address(it.inner(to, offset).place, to.address()));
            }
            None if matches!(to.kind, Kind::Function(_)) => {
                return self.convert(operand, self.pointer_to(to)).and_then(|address| Ok(self.read(address)?[0]));
            }
            None if from.class().is_some() => {
                self.convert(operand, to).and_then(|converted| self.materialize(converted))?
            }
            None => {
                let object = self.temporary(to, span)?;
                self.initialize_from(object, operand)?;
                object
            }
        };
        self.drop_temporary(&object.into())?;
        Ok(self.address(object.place, to.address()))
    }

    pub(super) fn cast(
        &mut self,
        operand: Operand<'a>,
        to: Ty<'a>,
        reinterprets: bool,
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        let from = operand.ty;
        if let Kind::Reference { to: &referent, rvalue } = to.kind {
            self.note_binding(&operand, to);
            self.note_addressed(&operand);
            let related = if reinterprets { Some(0) } else { self.class_adjustment(from, referent, span)? };
            let place = match related.or((operand.is_lvalue() && !referent.quals.constant).then_some(0)) {
                Some(offset) => self.materialize(operand)?.place.plus(offset),
                None => Place::at(self.bind_reference(operand, referent)?),
            };
            return Ok(Operand::at(referent, Place { temporary: rvalue, portion: Portion::Whole, ..place }, span));
        }
        let is_extended = |ty: Ty| ty.vector().is_some_and(|vector| vector.style == Style::Extended);
        let keeps_bits =
            is_extended(from) && from.kind != to.kind && (is_extended(to) || to.scalar().is_some()) && !to.is_unknown();
        let result = match self.decay_unless_overloaded(operand)? {
            operand if self.casts_by_elements(from, to, span)? => self.flattened(operand, to)?,
            operand if keeps_bits => self.bit_cast(operand, to)?,
            operand if reinterprets && operand.ty.pointee().is_some() && to.pointee().is_some() => {
                let bytes = Ty { kind: Kind::Void, ..to.pointee().unwrap_or(to) };
                Operand { ty: to.unqualified(), ..self.convert(operand, self.pointer_to(bytes))? }
            }
            operand => self.convert(operand, to)?,
        };
        self.rvalue(Operand { span, ..result })
    }

    fn decay_unless_overloaded(&mut self, operand: Operand<'a>) -> Fallible<'a, Operand<'a>> {
        if matches!(operand.form, Form::Functions(_)) { Ok(operand) } else { self.decay(operand) }
    }

    /// A copy that later stores do not change.
    pub(super) fn rvalue(&mut self, operand: Operand<'a>) -> Fallible<'a, Operand<'a>> {
        let (ty, span) = (operand.ty.unqualified(), operand.span);
        if !operand.is_lvalue() {
            return Ok(operand);
        }
        if ty.single().is_some() || self.leaves(ty, span)?.is_some() {
            return Ok(Operand::of(ty, self.read(operand)?, span));
        }
        let copy = self.temporary(ty, span)?;
        self.write(copy, operand).map(|()| copy.into())
    }

    pub(super) fn bit_cast(&mut self, operand: Operand<'a>, to: Ty<'a>) -> Fallible<'a, Operand<'a>> {
        let (from, to, span) = (operand.ty, to.unqualified(), operand.span);
        if let (Some(source), Some(target)) = (from.single(), to.single())
            && source.bits() == target.bits()
        {
            let value = self.read(operand)?[0];
            return Ok(Operand::single(to, self.same_bits(value, target), span));
        }
        if self.size_of(from, span)? != self.size_of(to, span)? {
            return self
                .fail(span, format!("`{}` and `{}` differ in size", self.spell_type(from), self.spell_type(to)));
        }
        let widths = |leaves: &'a [layout::Leaf]| leaves.iter().map(|&(offset, ty)| (offset, ty.bits()));
        match (self.leaves(from, span)?, self.leaves(to, span)?) {
            (Some(sources), Some(targets)) if widths(sources).eq(widths(targets)) => {
                let values = self.read(operand)?;
                Ok(Operand::of(
                    to,
                    values.iter().zip(targets).map(|(&value, leaf)| self.same_bits(value, leaf.1)).collect(),
                    span,
                ))
            }
            _ => {
                let object = self.materialize(operand)?;
                self.rvalue(Operand::at(to, Place { temporary: false, ..object.place.plus(0) }, span))
            }
        }
    }
}
