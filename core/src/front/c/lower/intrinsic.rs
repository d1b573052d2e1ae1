//! Calls of built-in functions that are operations of the IR.

use super::operand::Object;
use super::types::Vector;
use super::*;
use crate::front::c::builtins::{self, Action, ByKind, Fact, Meaning, Precision};
use crate::ir::{Binary, Flags, OpaqueKind};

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
        let wanted = meaning.action.fewest_arguments();
        if arguments.len() < wanted || arguments.len() > wanted && matches!(meaning.action, Action::Each(_)) {
            return self.fail(span, format!("`{}` takes {wanted} arguments, not {}", self.word(name), arguments.len()));
        }
        match meaning.action {
            Action::Each(ops) => self.on_each_element(ops, meaning.precision, arguments, returns, span),
            Action::Ldexp => self.scaled(arguments.swap_remove(0), arguments.swap_remove(0), span),
            Action::Frexp(part) => self.taken_apart(arguments.swap_remove(0), part, span),
            Action::Bits => self.bit_cast(arguments.swap_remove(0), returns),
            Action::Convert => self.convert(arguments.swap_remove(0), returns).and_then(|value| self.rvalue(value)),
            Action::Join => self.convert(initialize::list_of(arguments, span), returns),
            Action::Nothing if returns.kind == Kind::Void => Ok(Operand::void(span)),
            Action::Nothing => self.constructed(returns, Vec::new(), span),
            Action::Load => {
                self.pointed_to(arguments.swap_remove(0), returns, span).and_then(|from| self.rvalue(from.into()))
            }
            Action::Store => {
                let (value, to) = (arguments.swap_remove(1), arguments.swap_remove(0));
                let to = self.pointed_to(to, value.ty, span)?;
                self.write(to, value).map(|()| Operand::void(span))
            }
            Action::Id(fact) => self.launch_fact(fact, meaning.number, arguments.pop(), returns, span),
            Action::Lanes(exchange) => self.exchange(exchange, arguments, returns, span),
            Action::Plain(op) => self.spread_into(op, arguments, returns, span),
            Action::Bytes(op) => {
                let values = self.values_of(arguments)?;
                self.effect_at(span, op, &values, &[]);
                Ok(Operand::single(returns, values[0], span))
            }
            Action::Effect(op) => self.operation(op, &[], Ty::VOID, span),
            Action::Atomic(ops) => {
                arguments.truncate(wanted);
                self.atomic(ops, arguments, returns, span)
            }
            Action::Image(kind) => self.image(kind, meaning.number, arguments, returns, span),
            Action::Matrix => self.matrix(arguments, span),
            Action::Shader(action) => self.shader_intrinsic(action, name, arguments, returns, span),
            Action::Print => {
                let effects = ir::Effects { volatile: true, ..ir::Effects::NONE };
                let op = self.opaque(self.word(name), OpaqueKind::Print, effects, ir::Spread::Divergent);
                self.spread_into(op, arguments, returns, span)
            }
            Action::Opaque(effects, spread) => {
                let op = self.opaque(self.word(name), OpaqueKind::Intrinsic, effects, spread);
                self.spread_into(op, arguments, returns, span)
            }
        }
    }

    /// Warns where the user's call of a built-in function does not suit the target.
    pub(super) fn check_portability(&mut self, name: Symbol, arguments: &[Operand<'a>], span: Span) {
        let (name, target) = (self.word(name), self.setting.target);
        if self.frame.mode != Mode::Code || self.is_builtin(span) {
            return;
        }
        if let Some(what) = builtins::lacking(name, target) {
            let message = format!("`{name}` needs {what}, which {} does not have here", target.gpu.name);
            self.report(Diagnostic::warning(span, message), span);
        }
        if builtins::narrow_mask(name, target) && arguments.first().is_some_and(|mask| self.has_32_lanes(mask)) {
            let message = format!("this mask of `{name}` names at most 32 lanes, but a wave has 64 here; use `~0ull`");
            self.report(Diagnostic::warning(span, message), span);
        }
    }

    /// A negative `int` is widened with ones.
    fn has_32_lanes(&self, mask: &Operand<'a>) -> bool {
        let constant = if let Form::Scalars(values) = &mask.form { values.first() } else { None };
        match (mask.ty.scalar(), constant.and_then(|&value| self.bits_of(value))) {
            (Some(Scalar::UInt), _) => true,
            (Some(scalar), Some(bits)) => scalar.ir().signed(bits) == i64::from(u32::MAX),
            _ => false,
        }
    }

    pub(super) fn values_of(&mut self, arguments: impl IntoIterator<Item = Operand<'a>>) -> Fallible<'a, Args> {
        let mut values = Args::new();
        arguments.into_iter().try_for_each(|argument| self.pass_untyped(argument, &mut values))?;
        Ok(values)
    }

    fn spread_into(
        &mut self,
        op: Op,
        arguments: Vec<Operand<'a>>,
        returns: Ty<'a>,
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        let values = self.values_of(arguments)?;
        self.operation(op, &values, returns, span)
    }

    fn pointed_to(&mut self, pointer: Operand<'a>, ty: Ty<'a>, span: Span) -> Fallible<'a, Object<'a>> {
        let object = self.dereference(pointer, span).and_then(|object| self.materialize(object))?;
        Ok(Object { ty: ty.unqualified().with(object.ty.quals), ..object })
    }

    pub(super) fn lane_of(&self, ty: Ty<'a>, span: Span) -> Fallible<'a, Scalar> {
        ty.lane().ok_or_else(|| self.fault(span, &format!("`{}` is not a number or a vector", self.spell_type(ty))))
    }

    /// `element`, or a vector of it if `shape` is one.
    pub(super) fn with_elements(shape: Ty<'a>, element: Scalar) -> Ty<'a> {
        shape.vector().map_or(element.into(), |vector| Kind::Vector(Vector { element, ..vector }).into())
    }

    /// That of the first vector; else that of the numbers, which is not promoted if they agree.
    fn shared_type(&self, arguments: &[Operand<'a>], span: Span) -> Fallible<'a, Ty<'a>> {
        if let Some(ty) = self.shader_common_type(&Vec::from_iter(arguments)) {
            return Ok(ty);
        }
        if let Some(vector) = arguments.iter().find(|argument| argument.ty.vector().is_some()) {
            return Ok(vector.ty.unqualified());
        }
        let first = self.lane_of(arguments[0].ty, span)?;
        let joined = arguments.iter().try_fold(first, |all, argument| {
            self.lane_of(argument.ty, span).map(|own| if own == all { all } else { all.common(own) })
        });
        joined.map(|scalar| if scalar == Scalar::Bool { Scalar::Int } else { scalar }.into())
    }

    fn on_each_element(
        &mut self,
        ops: ByKind,
        precision: Precision,
        arguments: Vec<Operand<'a>>,
        returns: Ty<'a>,
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        let mut ty = if returns.kind == Kind::Void { self.shared_type(&arguments, span)? } else { returns };
        if ops.integer.is_none() && !self.lane_of(ty, span)?.is_float() {
            ty = Self::with_elements(ty, Scalar::Float);
        }
        let lane = self.lane_of(ty, span)?;
        let op = if lane.is_float() { ops.float } else { ops.integer.map(|ops| ops[usize::from(!lane.is_signed())]) };
        let Some(op) = op else { return self.fail(span, format!("`{}` is not an integer", self.spell_type(ty))) };
        let flags = match precision {
            Precision::Usual if lane.is_float() => self.float_flags(),
            Precision::Quick if lane.is_float() => Flags { approximate: true, ..self.float_flags() },
            _ => Flags::default(),
        };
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

    /// The elements as floats, and the kind of float.
    fn real_lanes(&mut self, operand: Operand<'a>, span: Span) -> Fallible<'a, (Args, Scalar)> {
        let real = Some(self.lane_of(operand.ty, span)?).filter(|lane| lane.is_float()).unwrap_or(Scalar::Float);
        Ok((self.lanes_as(operand, real)?, real))
    }

    pub(super) fn shaped_like(&mut self, shape: Ty<'a>, element: Scalar, lanes: Args, span: Span) -> Operand<'a> {
        match Self::with_elements(shape, element).vector() {
            Some(vector) => self.vector_from_lanes(vector, lanes, span),
            None => Operand::single(element, lanes[0], span),
        }
    }

    /// `ldexp`
    fn scaled(&mut self, x: Operand<'a>, exponent: Operand<'a>, span: Span) -> Fallible<'a, Operand<'a>> {
        let (shape, (lanes, real)) = (x.ty, self.real_lanes(x, span)?);
        let exponents = self.lanes_as(exponent, Scalar::Int)?;
        let scale = |(&x, &exponent)| self.pure(Op::Math(ir::Math::Ldexp), &[x, exponent], real.ir());
        let lanes = lanes.iter().zip(exponents.iter().cycle()).map(scale).collect();
        Ok(self.shaped_like(shape, real, lanes, span))
    }

    /// `frexp`
    fn taken_apart(&mut self, x: Operand<'a>, part: usize, span: Span) -> Fallible<'a, Operand<'a>> {
        let (shape, (lanes, real)) = (x.ty, self.real_lanes(x, span)?);
        let split = |&x| self.effect_at(span, Op::Math(ir::Math::Frexp), &[x], &[real.ir(), Type::I32])[part];
        let lanes = lanes.iter().map(split).collect();
        Ok(self.shaped_like(shape, [real, Scalar::Int][part], lanes, span))
    }

    fn launch_fact(
        &mut self,
        fact: Fact,
        named: Option<u8>,
        given: Option<Operand<'a>>,
        returns: Ty<'a>,
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        let Some(scalar) = returns.scalar() else {
            return Ok(Operand::of(returns, (0..3).map(|axis| self.fact_along(fact, axis)).collect(), span));
        };
        let value = match given.map(|axis| self.scalar_value(axis, Scalar::UInt)).transpose()? {
            None => self.fact_along(fact, named.unwrap_or(0).into()),
            Some(axis) => match self.bits_of(axis) {
                Some(axis) => self.fact_along(fact, axis),
                None => (0..3).fold(self.fact_along(fact, 3), |otherwise, candidate| {
                    let (own, candidate) = (self.fact_along(fact, candidate), self.number(Type::I32, candidate));
                    let chosen = self.pure(Op::Compare(ir::Compare::Eq), &[axis, candidate], Type::Bool);
                    self.pure(Op::Select, &[chosen, own, otherwise], Type::I32)
                }),
            },
        };
        Ok(Operand::single(returns, self.convert_scalar(value, Scalar::UInt, scalar), span))
    }

    /// Past the third axis, sizes are one and ids are zero.
    pub(super) fn fact_along(&mut self, fact: Fact, axis: u64) -> Value {
        use ir::Id::*;
        let (count, offset) = match fact {
            Fact::Given(id) if axis > 2 => return self.number(Type::I32, matches!(id, GroupSize | GroupCount).into()),
            Fact::Given(id) if let Some(fixed) = self.shader.fixed_id(id, axis) => {
                return self.number(Type::I32, fixed.into());
            }
            Fact::Given(id) => return self.pure(Op::Id(id, axis as u8), &[], Type::I32),
            Fact::GlobalId => (Group, Some(Thread)),
            Fact::GlobalSize => (GroupCount, None),
        };
        let [count, size] = [count, GroupSize].map(|id| self.fact_along(Fact::Given(id), axis));
        let whole = self.binary(Binary::Mul, count, size);
        offset.map_or(whole, |id| {
            let offset = self.fact_along(Fact::Given(id), axis);
            self.binary(Binary::Add, whole, offset)
        })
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
        let lane = arguments.into_iter().next().filter(|_| exchange != ir::Lane::ReadFirst);
        let lane = lane.map(|lane| self.scalar_value(lane, Scalar::Int)).transpose()?;
        let send = |&value: &Value| {
            let args: Args = std::iter::once(value).chain(lane).collect();
            self.effect_at(span, Op::Lane(exchange), &args, &[self.type_in_ir(value)])[0]
        };
        Ok(Operand::of(returns, own.iter().map(send).collect(), span))
    }

    /// Each register of a vector is updated by itself.
    fn atomic(
        &mut self,
        [signed, unsigned, float]: [ir::Atomic; 3],
        arguments: Vec<Operand<'a>>,
        returns: Ty<'a>,
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        let op = Op::Atomic(returns.lane().map_or(unsigned, |lane| lane.pick(signed, unsigned, float)));
        let Some(leaves) = self.leaves(returns, span)? else {
            return self.fail(span, format!("`{}` is too large to be atomic", self.spell_type(returns)));
        };
        let values = self.values_of(arguments)?;
        let update = |(at, &(offset, ty)): (usize, &layout::Leaf)| {
            let address = self.exact_address(Place::at(values[0]).plus(offset as i32));
            let own = values[1 + at..].iter().copied().step_by(leaves.len());
            self.effect_at(span, op, &std::iter::once(address).chain(own).collect::<Args>(), &[ty])[0]
        };
        Ok(Operand::of(returns, leaves.iter().enumerate().map(update).collect(), span))
    }

    fn image(
        &mut self,
        kind: ir::Image,
        coordinates: Option<u8>,
        mut arguments: Vec<Operand<'a>>,
        returns: Ty<'a>,
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        arguments.retain(|argument| !matches!(argument.ty.kind, Kind::Enum(..)));
        if let Some(reference) = arguments.first().filter(|handle| handle.ty.class().is_some() && !self.is_shader()) {
            arguments[0] = self.address_of(reference.clone(), span)?;
        }
        let texel = arguments.pop_if(|_| kind == ir::Image::Store);
        let mut values = self.values_of(arguments)?;
        let Some(place) = values.len().checked_sub(1) else { return self.fail(span, "this needs an image") };
        values.extend(self.values_of(texel)?);
        self.operation(Op::Image { kind, coordinates: coordinates.unwrap_or(place as u8) }, &values, returns, span)
    }

    /// Constants after the third matrix choose a form of the instruction. Anything else there, such as
    /// the indices of a sparse matrix, goes with `b`.
    fn matrix(&mut self, mut arguments: Vec<Operand<'a>>, span: Span) -> Fallible<'a, Operand<'a>> {
        arguments.retain(|argument| argument.ty.scalar() != Some(Scalar::Bool));
        let Some(sums) = arguments.get(2).map(|sums| sums.ty.unqualified()).filter(|ty| ty.lane().is_some()) else {
            return self.fail(span, "the third matrix must be a vector of sums");
        };
        let mut extra = self.values_of(arguments.split_off(3))?;
        extra.retain(|value| self.bits_of(*value).is_none());
        let c = self.values_of(arguments.pop())?;
        let (b, a) = (self.values_of(arguments.pop())?, self.values_of(arguments)?);
        let op = Op::Matrix { a: a.len() as u8, b: (b.len() + extra.len()) as u8 };
        self.operation(op, &[a, b, extra, c].concat(), sums, span)
    }
}
