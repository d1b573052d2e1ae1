//! Operators: a user's overload if one fits, else the language's own on numbers, vectors and pointers.

use super::cost::Rank;
use super::operand::Object;
use super::overload::Call;
use super::types::{Style, Vector};
use super::*;
use crate::front::c::operator;
use crate::front::c::token::compound_operator;
use crate::ir::{Binary, Convert, Flags, Unary};

impl<'a> Lowerer<'a> {
    /// The function that stands for the operator on these operands, if there is one.
    pub(super) fn overloaded(
        &mut self,
        operator: Symbol,
        operands: &[Operand<'a>],
        span: Span,
    ) -> Fallible<'a, Option<Id<'a, Instance<'a>>>> {
        let may_overload = |operand: &Operand| match operand.ty.kind {
            Kind::Class(_) | Kind::Enum(..) | Kind::Vector(Vector { style: Style::Class, .. }) => true,
            Kind::Scalar(scalar) => scalar.is_class(),
            _ => false,
        };
        if operands.iter().any(may_overload) { self.choose_operator(operator, operands, span) } else { Ok(None) }
    }

    #[inline(never)]
    fn choose_operator(
        &mut self,
        operator: Symbol,
        operands: &[Operand<'a>],
        span: Span,
    ) -> Fallible<'a, Option<Id<'a, Instance<'a>>>> {
        let mut found =
            operands[0].ty.class().map(|class| self.find_member(class, operator, span)).transpose()?.flatten();
        if !matches!(operator, sym::ASSIGN | sym::L_BRACKET | sym::L_PAREN | sym::ARROW) {
            let free = self.find_from(self.namespace_around(self.scope), operator, span)?;
            let associated = self.associated(operator, operands, span)?;
            found = self.merged(self.merged(found, free), associated);
        }
        let Some(Entity::Functions(functions)) = found else { return Ok(None) };
        let Ok(choice) = self.choose(functions, Call { is_operator: true, ..Call::new(operands, span) }) else {
            return self.past_limit.map_or(Ok(None), Err);
        };
        let is_far_fetched = choice.worst() >= Rank::User && self.has_builtin_meaning(operator, operands);
        // A base's assignment is only part of the one that a class gets.
        let is_implicit = operator == sym::ASSIGN
            && operands[0].ty.kind == operands[1].ty.kind
            && choice.instance.function.class != operands[0].ty.class();
        Ok((!is_far_fetched && !is_implicit).then_some(choice.instance))
    }

    /// Whether the language has a meaning for this that needs no constructor: a copy, or arithmetic on numbers.
    fn has_builtin_meaning(&mut self, operator: Symbol, operands: &[Operand<'a>]) -> bool {
        if operator == sym::ASSIGN {
            return operands[0].ty.kind == operands[1].ty.kind;
        }
        let is_number = |operand: &Operand<'a>| {
            operand.ty.class().is_none() || self.conversion_function(operand, None, false).is_some()
        };
        operands[0].ty.class().is_none() && operands.iter().all(is_number)
    }

    pub(super) fn invoke_operator(
        &mut self,
        function: Id<'a, Instance<'a>>,
        mut operands: Vec<Operand<'a>>,
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        let object = function.function.class.map(|_| operands.remove(0));
        self.invoke(function, object, operands, span)
    }

    pub(super) fn binary_operator(
        &mut self,
        operator: Symbol,
        left: Operand<'a>,
        right: Operand<'a>,
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        let operands = [left, right];
        match self.overloaded(operator, &operands, span)? {
            Some(function) => self.invoke_operator(function, operands.into(), span),
            None if operands.iter().any(|it| it.ty.class().is_some())
                && let Some(result) = self.rewritten_comparison(operator, &operands, span)? =>
            {
                Ok(result)
            }
            None => {
                let [left, right] = operands;
                self.builtin_binary(operator, left, right, span)
            }
        }
    }

    pub(super) fn not_for<T>(&self, operator: Symbol, types: &[Ty<'a>], span: Span) -> Fallible<'a, T> {
        let types: Vec<_> = types.iter().map(|ty| format!("`{}`", self.spell_type(ty.unqualified()))).collect();
        self.fail(span, format!("there is no `{}` for {}", self.word(operator), types.join(" and ")))
    }

    pub(super) fn builtin_binary(
        &mut self,
        operator: Symbol,
        left: Operand<'a>,
        right: Operand<'a>,
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        let written = [left.ty, right.ty];
        let (Ok(left), Ok(right)) = (self.without_class(left), self.without_class(right)) else {
            return self.past_limit.map_or_else(|| self.not_for(operator, &written, span), Err);
        };
        self.probe_operator(operator, &[&left, &right], span)?;
        if operator == sym::THREE_WAY {
            return self.three_way(left, right, span);
        }
        if let Some(ty) = self.shader_operand_type(operator, &left, &right) {
            return self.shader_binary(operator, ty, left, right, span);
        }
        let number = |ty: Ty| ty.scalar().or(ty.is_handle().then_some(Scalar::ULongLong));
        let (Some(first), Some(second)) = (number(left.ty), number(right.ty)) else {
            return match left.ty.vector().or(right.ty.vector()) {
                Some(vector) => self.vector_binary(operator, vector, left, right, span),
                None => self.pointer_binary(operator, left, right, span),
            };
        };
        let mut ty = if matches!(operator, sym::SHL | sym::SHR) { first.promoted() } else { first.common(second) };
        let unknown = [left.ty, right.ty].into_iter().find(|ty| ty.is_unknown());
        if unknown.is_some()
            && operator::arithmetic(operator, ty).is_none()
            && operator::comparison(operator, ty).is_none()
        {
            ty = Scalar::Int;
        }
        let values = [self.scalar_value(left, ty)?, self.scalar_value(right, ty)?];
        let Some(value) = self.apply(operator, ty, values) else { return self.not_for(operator, &written, span) };
        Ok(match unknown.map(|unknown| unknown.kind) {
            _ if self.type_in_ir(value) == Type::Bool => Operand::single(Scalar::Bool, value, span),
            Some(Kind::Unknown(name, _)) => Operand::single(Kind::Unknown(name, ty), value, span),
            _ => Operand::single(ty, value, span),
        })
    }

    /// On two values of type `ty`, or two pairs of them.
    pub(super) fn apply(&mut self, operator: Symbol, ty: Scalar, [left, right]: [Value; 2]) -> Option<Value> {
        if let Some((compare, swapped)) = operator::comparison(operator, ty) {
            return Some(self.pure(
                Op::Compare(compare),
                &if swapped { [right, left] } else { [left, right] },
                Type::Bool,
            ));
        }
        let op = operator::arithmetic(operator, ty)?;
        let flags = match op {
            Binary::Add | Binary::Sub | Binary::Mul => {
                Flags { no_signed_wrap: ty.is_signed() && ty >= Scalar::Int, ..Flags::default() }
            }
            _ if ty.is_float() => self.float_flags(),
            _ => Flags::default(),
        };
        Some(self.flagged(Op::Binary(op), flags, &[left, right], self.type_in_ir(left)))
    }

    fn registers_as(&mut self, operand: Operand<'a>, vector: Vector) -> Fallible<'a, Args> {
        let operand = match operand.ty.kind {
            Kind::Unknown(_, scalar) => Operand { ty: scalar.into(), ..operand },
            _ => operand,
        };
        self.convert_to_vector(operand, vector).and_then(|converted| self.read(converted))
    }

    fn vector_binary(
        &mut self,
        operator: Symbol,
        vector: Vector,
        left: Operand<'a>,
        right: Operand<'a>,
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        let written = [left.ty, right.ty];
        let (left, right) = (self.registers_as(left, vector)?, self.registers_as(right, vector)?);
        if operator::arithmetic(operator, vector.element).is_some() {
            let values = left
                .iter()
                .zip(&right)
                .filter_map(|(&left, &right)| self.apply(operator, vector.element, [left, right]));
            return Ok(Operand::of(Kind::Vector(vector).into(), values.collect(), span));
        }
        let (left, right) = (self.unpack_lanes(&left), self.unpack_lanes(&right));
        let test = |(&left, &right): (&Value, &Value)| match operator {
            sym::AND_AND | sym::OR_OR => {
                let [left, right] = [left, right].map(|lane| self.convert_scalar(lane, vector.element, Scalar::Bool));
                Some(self.binary(if operator == sym::AND_AND { Binary::And } else { Binary::Or }, left, right))
            }
            _ => self.apply(operator, vector.element, [left, right]),
        };
        match left.iter().zip(&right).map(test).collect() {
            Some(holds) => Ok(self.lane_tests(vector, holds, operator == sym::NE, span)),
            None => self.not_for(operator, &written, span),
        }
    }

    /// A class gives one answer for `any` or all of its elements. An extended vector gives -1 or 0 for each.
    fn lane_tests(&mut self, vector: Vector, holds: Args, any: bool, span: Span) -> Operand<'a> {
        if vector.style == Style::Class {
            let join = |all, &next| self.binary(if any { Binary::Or } else { Binary::And }, all, next);
            return Operand::single(Scalar::Bool, holds[1..].iter().fold(holds[0], join), span);
        }
        let element = Scalar::integer(vector.element.ir().bytes(), true);
        let element = if element == Scalar::SChar { Scalar::Char } else { element };
        let masks =
            holds.iter().map(|&lane| self.pure(Op::Convert(Convert::SignExtend), &[lane], element.ir())).collect();
        self.vector_from_lanes(Vector { element, ..vector }, masks, span)
    }

    /// `mask ? yes : no`, by the top bit of each element.
    pub(super) fn select_by_lane(
        &mut self,
        mask: Operand<'a>,
        yes: Operand<'a>,
        no: Operand<'a>,
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        let Some(own) = mask.ty.vector() else { return self.cannot_convert(mask.ty, yes.ty, span) };
        if own.is_shaders() {
            return self.shader_select(mask, yes, no, span);
        }
        let vector = yes
            .ty
            .vector()
            .or(no.ty.vector())
            .unwrap_or(Vector { element: yes.ty.scalar().unwrap_or(own.element), ..own });
        let element = Scalar::integer(own.element.ir().bytes(), true);
        let (masks, zero) = (self.registers_as(mask, Vector { element, ..vector })?, self.number(element.ir(), 0));
        let (yes, no) = (self.registers_as(yes, vector)?, self.registers_as(no, vector)?);
        let (yes, no) = (self.unpack_lanes(&yes), self.unpack_lanes(&no));
        let select = |at: usize| {
            let on = self.pure(Op::Compare(ir::Compare::SLt), &[masks[at], zero], Type::Bool);
            self.pure(Op::Select, &[on, yes[at], no[at]], vector.element.ir())
        };
        let lanes = (0..masks.len()).map(select).collect();
        Ok(self.vector_from_lanes(vector, lanes, span))
    }

    fn pointer_binary(
        &mut self,
        operator: Symbol,
        left: Operand<'a>,
        right: Operand<'a>,
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        let written = [left.ty, right.ty];
        match (operator, left.ty.pointee(), right.ty.pointee()) {
            (sym::PLUS, None, Some(_)) => self.pointer_binary(operator, right, left, span),
            (sym::PLUS | sym::MINUS, Some(pointee), None) => {
                let (pointer, mut count) = (self.read(left)?[0], self.scalar_value(right, Scalar::Long)?);
                if operator == sym::MINUS {
                    count = self.negate(count, Scalar::Long);
                }
                let place = self.advance(Place::at(pointer), count, pointee, span)?;
                Ok(Operand::single(written[0].unqualified(), self.exact_address(place), span))
            }
            (sym::MINUS, Some(pointee), Some(_)) => {
                let (left, right) = (self.scalar_value(left, Scalar::Long)?, self.scalar_value(right, Scalar::Long)?);
                let (bytes, size) = (self.binary(Binary::Sub, left, right), self.size_of(pointee, span)?);
                let size = self.number(Type::I64, size.max(1).into());
                Ok(Operand::single(Scalar::Long, self.binary(Binary::SDiv, bytes, size), span))
            }
            _ if operator::comparison(operator, Scalar::ULong).is_some()
                && left.ty.single().and(right.ty.single()).is_some() =>
            {
                let ty = self.common_type(&left, &right);
                let (left, right) = (self.convert(left, ty)?, self.convert(right, ty)?);
                let values = [self.read(left)?[0], self.read(right)?[0]];
                self.apply(operator, Scalar::ULong, values)
                    .map(|holds| Operand::single(Scalar::Bool, holds, span))
                    .ok_or(&Fault::ANOTHER_READING)
            }
            _ => self.not_for(operator, &written, span),
        }
    }

    fn negate(&mut self, value: Value, ty: Scalar) -> Value {
        let own = self.type_in_ir(value);
        if ty.is_float() {
            return self.flagged(Op::Unary(Unary::FNeg), self.float_flags(), &[value], own);
        }
        let zero = self.number(own, 0);
        self.apply(sym::MINUS, ty, [zero, value]).unwrap_or(value)
    }

    pub(super) fn prefix(&mut self, operator: Symbol, operand: &Expr<'a>, span: Span) -> Fallible<'a, Operand<'a>> {
        let needs_object = matches!(operator, sym::AMP | sym::INCREMENT | sym::DECREMENT);
        let operand = if needs_object { self.lvalue(operand)? } else { self.expr(operand)? };
        self.prefix_operator(operator, operand, span)
    }

    pub(super) fn prefix_operator(
        &mut self,
        operator: Symbol,
        operand: Operand<'a>,
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        if let Some(function) = self.overloaded(operator, std::slice::from_ref(&operand), span)? {
            let result = self.invoke_operator(function, vec![operand], span)?;
            return if operator == sym::ARROW {
                self.nested(span, |this| this.prefix_operator(operator, result, span))
            } else {
                Ok(result)
            };
        }
        if !matches!(operator, sym::AMP | sym::DELETE) {
            self.probe_operator(operator, &[&operand], span)?;
        }
        match operator {
            sym::AMP => self.address_of(operand, span),
            sym::STAR | sym::ARROW => self.dereference(operand, span),
            sym::DELETE => self.heap_operation(operator, vec![operand], Ty::VOID, span),
            sym::INCREMENT | sym::DECREMENT => self.step(operator, operand, span),
            sym::BANG if operand.ty.vector().is_some() => {
                let zero = self.literal(Scalar::Int, 0, span);
                self.builtin_binary(sym::EQ, operand, zero, span)
            }
            sym::BANG => {
                let (holds, one) = (self.scalar_value(operand, Scalar::Bool)?, self.number(Type::Bool, 1));
                Ok(Operand::single(Scalar::Bool, self.binary(Binary::Xor, holds, one), span))
            }
            _ => self.without_class(operand).and_then(|operand| self.sign_or_complement(operator, operand, span)),
        }
    }

    fn sign_or_complement(&mut self, operator: Symbol, operand: Operand<'a>, span: Span) -> Fallible<'a, Operand<'a>> {
        let ty = match (operand.ty.kind, operand.ty.scalar()) {
            (Kind::Unknown(..), _) if operator == sym::TILDE => Scalar::Int.into(),
            (Kind::Scalar(_) | Kind::Enum(..), Some(scalar)) => scalar.promoted().into(),
            _ => operand.ty.unqualified(),
        };
        let mut values = self.convert(operand, ty).and_then(|operand| self.read(operand))?;
        for value in &mut values {
            *value = match (operator, ty.lane()) {
                (sym::PLUS, _) => *value,
                (sym::MINUS, Some(lane)) => self.negate(*value, lane),
                (sym::TILDE, Some(lane)) if !lane.is_float() => {
                    let ones = self.number(lane.ir(), u64::MAX);
                    self.binary(Binary::Xor, *value, ones)
                }
                _ => return self.not_for(operator, &[ty], span),
            };
        }
        Ok(Operand::of(ty, values, span))
    }

    fn step(&mut self, operator: Symbol, target: Operand<'a>, span: Span) -> Fallible<'a, Operand<'a>> {
        let one = self.literal(Scalar::Int, 1, span);
        self.update(if operator == sym::INCREMENT { sym::PLUS } else { sym::MINUS }, target, one, span)
    }

    pub(super) fn postfix(&mut self, operator: Symbol, operand: &Expr<'a>, span: Span) -> Fallible<'a, Operand<'a>> {
        let operands = [self.lvalue(operand)?, self.literal(Scalar::Int, 0, span)];
        if let Some(function) = self.overloaded(operator, &operands, span)? {
            return self.invoke_operator(function, operands.into(), span);
        }
        let [mut target, _] = operands;
        self.settle(&mut target)?;
        let before = self.rvalue(target.clone())?;
        self.step(operator, target, span).map(|_| before)
    }

    pub(super) fn assignment(
        &mut self,
        operator: Symbol,
        target: &Expr<'a>,
        value: &Expr<'a>,
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        let mut value = self.expr(value)?;
        if operator == sym::ASSIGN {
            self.settle_any(&mut value)?
        } else {
            self.settle(&mut value)?
        }
        let operands = [self.lvalue(target)?, value];
        if let Some(function) = self.overloaded(operator, &operands, span)? {
            return self.invoke_operator(function, operands.into(), span);
        }
        let [target, value] = operands;
        match compound_operator(operator) {
            Some(operator) => self.update(operator, target, value, span),
            None => self.assign(target, value),
        }
    }

    fn update(
        &mut self,
        operator: Symbol,
        target: Operand<'a>,
        value: Operand<'a>,
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        let updated = self.builtin_binary(operator, target.clone(), value, span)?;
        self.assign(target, updated)
    }

    pub(super) fn assign(&mut self, target: Operand<'a>, value: Operand<'a>) -> Fallible<'a, Operand<'a>> {
        let (ty, span) = (target.ty, target.span);
        let Some(place) = target.place() else {
            return if ty.is_unknown() { Ok(value) } else { self.fail(span, "this cannot be assigned to") };
        };
        self.probe_assignment(ty, &value, span)?;
        let object = Object { ty, place: place.plus(0), span };
        let stored = match ty.kind {
            Kind::Scalar(scalar) => self.scalar_value(value, scalar)?,
            _ => {
                let value = if value.ty.kind == ty.kind { value } else { self.convert(value, ty)? };
                if ty.single().is_none() {
                    self.drop_temporary(&value)?;
                    return self.assign_implicitly(object, value).map(|()| object.into());
                }
                self.read(value)?[0]
            }
        };
        self.store(object, &[stored])?;
        let content = (place.portion == operand::Portion::Whole).then_some(stored);
        Ok(Operand::at(ty, Place { content, ..place }, span))
    }
}
