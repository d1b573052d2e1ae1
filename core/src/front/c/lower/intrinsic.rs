//! Calls of built-in functions that are operations of the IR.

use super::operand::Object;
use super::*;
use crate::front::c::builtins::{Action, Meaning};
use crate::ir::{Flags, OpaqueKind};

impl<'a> Lowerer<'a> {
    /// `arguments` already have the types of the parameters.
    pub(super) fn intrinsic(
        &mut self,
        meaning: Meaning,
        name: Symbol,
        mut arguments: Vec<Operand<'a>>,
        returns: Ty<'a>,
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        if arguments.len() < meaning.action.fewest_arguments() {
            return self.fail(span, format!("`{}` has too few arguments", self.word(name)));
        }
        let op = match meaning.action {
            Action::Each(ops) => return self.on_each_element(ops, meaning.quick, arguments, returns, span),
            Action::Bits => return self.bit_cast(arguments.swap_remove(0), returns),
            Action::Convert => {
                return self.convert(arguments.swap_remove(0), returns).and_then(|value| self.to_rvalue(value));
            }
            Action::Join => return self.convert(initialize::list_of(arguments, span), returns),
            Action::Nothing => return self.constructed(returns, Vec::new(), span),
            Action::Load => {
                return self
                    .pointed_to(arguments.swap_remove(0), returns, span)
                    .and_then(|from| self.to_rvalue(from.into()));
            }
            Action::Store => {
                let (value, to) = (arguments.swap_remove(1), arguments.swap_remove(0));
                return self
                    .pointed_to(to, value.ty, span)
                    .and_then(|to| self.write(to, value))
                    .map(|()| Operand::void(span));
            }
            Action::Id(id) => return self.ids(id, meaning.number, returns, span),
            Action::Lanes(exchange) => return self.exchange(exchange, arguments, returns, span),
            Action::Plain(op) => op,
            Action::Effect(op) => {
                arguments.clear();
                op
            }
            Action::Atomic([signed, unsigned, float]) => {
                arguments.truncate(if signed == ir::Atomic::CompareSwap { 3 } else { 2 });
                Op::Atomic(returns.lane().map_or(unsigned, |lane| lane.pick(signed, unsigned, float)))
            }
            Action::Image(kind) => {
                arguments.retain(|argument| !matches!(argument.ty.kind, Kind::Enum(..)));
                let values = self.values_of(arguments)?;
                let coordinates = meaning.number.unwrap_or((values.len() as u8).saturating_sub(1));
                return self.operation(Op::Image { kind, coordinates }, &values, returns, span);
            }
            Action::Matrix => {
                arguments.truncate(3);
                let mut count = |at: usize| Ok(self.leaves(arguments[at].ty, span)?.map_or(0, <[_]>::len) as u8);
                Op::Matrix { a: count(0)?, b: count(1)? }
            }
            Action::Opaque(effects, spread) => {
                self.opaque(self.word(name).to_owned(), OpaqueKind::Intrinsic, effects, spread)
            }
        };
        let values = self.values_of(arguments)?;
        self.operation(op, &values, returns, span)
    }

    fn values_of(&mut self, arguments: Vec<Operand<'a>>) -> Fallible<'a, Args> {
        let mut values = Args::new();
        arguments.into_iter().try_for_each(|argument| self.pass_untyped(argument, &mut values))?;
        Ok(values)
    }

    fn pointed_to(&mut self, pointer: Operand<'a>, ty: Ty<'a>, span: Span) -> Fallible<'a, Object<'a>> {
        let object = self.dereference(pointer, span).and_then(|object| self.materialize(object))?;
        Ok(Object { ty: ty.unqualified().with(object.ty.quals), ..object })
    }

    fn on_each_element(
        &mut self,
        [signed, unsigned, float]: [Op; 3],
        quick: bool,
        arguments: Vec<Operand<'a>>,
        ty: Ty<'a>,
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        let Some(lane) = ty.lane() else {
            return self.fail(span, format!("`{}` is not a number or a vector", self.spell_type(ty)));
        };
        let flags = if lane.is_float() { self.float_flags() } else { Flags::default() };
        let (op, flags) =
            (lane.pick(signed, unsigned, float), Flags { approximate: flags.approximate || quick, ..flags });
        let read = |argument| self.convert(argument, ty).and_then(|converted| self.read(converted));
        let columns = arguments.into_iter().map(read).collect::<Fallible<smallvec::SmallVec<[Args; 3]>>>()?;
        let apply = |at: usize| {
            let row: Args = columns.iter().map(|column| column[at]).collect();
            if op == Op::Unary(ir::Unary::Abs) && !lane.is_signed() {
                row[0]
            } else {
                self.flagged(op, flags, &row, self.type_in_ir(row[0]))
            }
        };
        Ok(Operand::of(ty, (0..columns[0].len()).map(apply).collect(), span))
    }

    /// Along one axis, or along each in turn for the scalars of a `dim3`.
    fn ids(&mut self, id: ir::Id, axis: Option<u8>, returns: Ty<'a>, span: Span) -> Fallible<'a, Operand<'a>> {
        let Some(scalar) = returns.scalar() else {
            let ids = (0..3).map(|axis| self.pure(Op::Id(id, axis), &[], Type::I32)).collect();
            return Ok(Operand::of(returns, ids, span));
        };
        let value = self.pure(Op::Id(id, axis.unwrap_or(0)), &[], Type::I32);
        Ok(Operand::single(returns, self.convert_scalar(value, Scalar::UInt, scalar), span))
    }

    /// Each scalar of the first argument makes the same trip.
    fn exchange(
        &mut self,
        exchange: ir::Lane,
        mut arguments: Vec<Operand<'a>>,
        returns: Ty<'a>,
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        let own = self.convert(arguments.remove(0), returns).and_then(|own| self.read(own))?;
        let lane = arguments.into_iter().next().map(|lane| self.scalar_value(lane, Scalar::Int)).transpose()?;
        let send = |&value: &Value| {
            let args: Args = std::iter::once(value).chain(lane).collect();
            self.effect_at(span, Op::Lane(exchange), &args, &[self.type_in_ir(value)])[0]
        };
        Ok(Operand::of(returns, own.iter().map(send).collect(), span))
    }
}
