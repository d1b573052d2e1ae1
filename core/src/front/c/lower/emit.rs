//! The instructions that everything else is made of: pure operations, loads, stores and slots.
//!
//! A pure operation on constants is folded here, so that indexes, sizes and `const` variables
//! come out as constants. Branches are never folded.

use super::layout::Leaf;
use super::operand::{Object, Portion};
use super::*;
use crate::ir::{Access, Binary, Convert, Effects, Flags, OpaqueData, OpaqueKind, SlotData, Spread, eval};

impl<'a> Lowerer<'a> {
    pub(super) fn number(&mut self, ty: Type, bits: u64) -> Value {
        self.frame.builder.function.constant(ty, bits)
    }

    pub(super) fn pooled(&mut self, ty: Type, def: Def) -> Value {
        self.frame.builder.function.pooled(ty, def)
    }

    pub(super) fn type_in_ir(&self, value: Value) -> Type {
        self.frame.builder.function.ty(value)
    }

    pub(super) fn bits_of(&self, value: Value) -> Option<u64> {
        self.frame.builder.function.as_constant(value)
    }

    pub(super) fn literal(&mut self, ty: Scalar, bits: u64, span: Span) -> Operand<'a> {
        Operand::single(ty, self.number(ty.ir(), bits), span)
    }

    pub(super) fn undefined(&mut self, ty: Ty<'a>, span: Span) -> Operand<'a> {
        Operand::at(ty, self.nowhere(), span)
    }

    pub(super) fn nowhere(&mut self) -> Place {
        Place::at(self.pooled(Type::Ptr(Space::Generic), Def::Undef))
    }

    pub(super) fn pure(&mut self, op: Op, args: &[Value], ty: Type) -> Value {
        self.flagged(op, Flags::default(), args, ty)
    }

    pub(super) fn binary(&mut self, op: Binary, left: Value, right: Value) -> Value {
        self.pure(Op::Binary(op), &[left, right], self.type_in_ir(left))
    }

    pub(super) fn flagged(&mut self, op: Op, flags: Flags, args: &[Value], ty: Type) -> Value {
        if args.iter().all(|&arg| self.bits_of(arg).is_some())
            && let constants =
                args.iter().filter_map(|&arg| self.bits_of(arg)).collect::<smallvec::SmallVec<[u64; 3]>>()
            && let Some(&first) = args.first()
            && let Some(bits) = eval::single(op, self.type_in_ir(first), ty, &constants)
        {
            return self.number(ty, bits);
        }
        self.frame.builder.inst(op, flags, args, &[ty])[0]
    }

    /// The flags of float arithmetic here.
    pub(super) fn float_flags(&self) -> Flags {
        Flags {
            contract: self.frame.contract,
            approximate: self.setting.options.fast_math || self.is_shader(),
            within_ulps: self.is_opencl(),
            no_signed_wrap: false,
        }
    }

    /// An instruction with a source of its own.
    pub(super) fn effect_at(&mut self, span: Span, op: Op, args: &[Value], results: &[Type]) -> Args {
        let builder = &mut self.frame.builder;
        let outer = builder.at(span);
        let results = builder.inst(op, Flags::default(), args, results);
        builder.origin = outer;
        results
    }

    pub(super) fn opaque(&mut self, name: &str, kind: OpaqueKind, effects: Effects, spread: Spread) -> Op {
        let entry = self.known.opaques.entry(OpaqueData { name: name.to_owned(), kind, effects, spread });
        Op::Opaque(*entry.or_insert_with_key(|data| self.module.opaques.push(data.clone())))
    }

    /// An operation that may do anything.
    pub(super) fn unknown_op(&mut self, name: &str) -> Op {
        self.opaque(name, OpaqueKind::Unknown, Effects::ANY, Spread::Divergent)
    }

    /// An instruction that gives a result of type `returns` in the way that calls do.
    pub(super) fn operation(
        &mut self,
        op: Op,
        args: &[Value],
        returns: Ty<'a>,
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        if let Some(single) = returns.single() {
            let result = self.effect_at(span, op, args, &[single]);
            return Ok(self.result(returns, result, span));
        }
        let Some(leaves) = self.leaves(returns, span)? else {
            let result = self.temporary(returns, span)?;
            let args: Args =
                args.iter().copied().chain([self.address(result.place, Type::Ptr(Space::Generic))]).collect();
            self.effect_at(span, op, &args, &[]);
            return Ok(result.into());
        };
        let types: smallvec::SmallVec<[Type; 8]> = leaves.iter().map(|leaf| leaf.1).collect();
        let results = self.effect_at(span, op, args, &types);
        Ok(self.result(returns, results, span))
    }

    /// The scalars of a `ty` as an operand. A reference stands for what it refers to.
    pub(super) fn result(&self, ty: Ty<'a>, values: Args, span: Span) -> Operand<'a> {
        match ty.kind {
            Kind::Reference { to, rvalue } => {
                Operand::at(*to, Place { temporary: rvalue, ..Place::at(values[0]) }, span)
            }
            _ => Operand::of(ty, values, span),
        }
    }

    pub(super) fn slot(&mut self, name: Option<Symbol>, ty: Ty<'a>, span: Span) -> Fallible<'a, Object<'a>> {
        let (name, shape) = (name.map(|name| self.symbols.share(name)), self.shape(ty, span)?);
        let pointer = self.frame.builder.function.add_slot(SlotData { name, shape, span, depth: self.frame.depth });
        Ok(Object { ty, place: Place::at(pointer), span })
    }

    pub(super) fn temporary(&mut self, ty: Ty<'a>, span: Span) -> Fallible<'a, Object<'a>> {
        let object = self.slot(None, ty.unqualified(), span)?;
        Ok(Object { place: Place { temporary: true, ..object.place }, ..object })
    }

    pub(super) fn global_operand(&mut self, global: ir::Global, ty: Ty<'a>, span: Span) -> Operand<'a> {
        let pointer = self.pooled(Type::Ptr(self.module.globals[global].space), Def::Global(global));
        Operand::at(ty, Place::at(pointer), span)
    }

    /// The operand as an object that has an address, which is a temporary if it had none.
    pub(super) fn materialize(&mut self, operand: Operand<'a>) -> Fallible<'a, Object<'a>> {
        if let Some(place) = operand.place().filter(|place| place.portion == Portion::Whole) {
            return Ok(Object { ty: operand.ty, place, span: operand.span });
        }
        let object = self.temporary(operand.ty, operand.span)?;
        self.write(object, operand)?;
        Ok(object)
    }

    /// A pointer of type `ty` to `place`.
    pub(super) fn address(&mut self, place: Place, ty: Type) -> Value {
        let pointer = self.exact_address(place);
        if self.type_in_ir(pointer) == ty { pointer } else { self.pure(Op::Convert(Convert::Space), &[pointer], ty) }
    }

    pub(super) fn exact_address(&mut self, place: Place) -> Value {
        if place.offset == 0 {
            return place.pointer;
        }
        let offset = self.number(Type::I64, i64::from(place.offset) as u64);
        self.pure(Op::Offset, &[place.pointer, offset], self.type_in_ir(place.pointer))
    }

    /// The operand's value, as its scalars.
    pub(super) fn read(&mut self, operand: Operand<'a>) -> Fallible<'a, Args> {
        match operand.form {
            Form::Scalars(values) => Ok(values),
            Form::Place(place) => self.read_object(operand.ty, place, operand.span),
            Form::List(_) => self.fail(operand.span, "a list in braces has no type here"),
            Form::Functions(_) => self.fail(operand.span, "a function's name is not a value here"),
        }
    }

    pub(super) fn small_leaves(&mut self, ty: Ty<'a>, span: Span) -> Fallible<'a, &'a [Leaf]> {
        self.leaves(ty, span)?.ok_or_else(|| self.fault(span, "this object is too large to be used as a value here"))
    }

    pub(super) fn load(&mut self, ty: Ty<'a>, place: Place, span: Span) -> Fallible<'a, Args> {
        if let Some(content) = place.content {
            return Ok(smallvec::smallvec![content]);
        }
        if self.is_texel(place) {
            return self.load_texel(ty, place, span);
        }
        let Some(single) = ty.single() else { return self.load_aggregate(ty, place, span) };
        match place.portion {
            Portion::Bits(bits) => {
                self.load_bits(Object { ty, place, span }, bits).map(|value| smallvec::smallvec![value])
            }
            _ => Ok(self.effect_at(span, Op::Load(access(ty, place, 0)), &[place.pointer], &[single])),
        }
    }

    #[inline(never)]
    fn load_aggregate(&mut self, ty: Ty<'a>, place: Place, span: Span) -> Fallible<'a, Args> {
        if let (Portion::Lanes(lanes), Some(vector)) = (place.portion, ty.vector()) {
            let lanes = swizzled(Object { ty, place, span }, lanes, vector)
                .map(|lane| Ok(self.load(lane.ty, lane.place, span)?[0]));
            let lanes = lanes.collect::<Fallible<Args>>()?;
            return Ok(self.pack_lanes(vector, lanes));
        }
        let mut values = Args::new();
        for run in self.small_leaves(ty, span)?.chunk_by(adjacent) {
            let types: smallvec::SmallVec<[Type; 8]> = run.iter().map(|leaf| leaf.1).collect();
            values.extend(self.effect_at(span, Op::Load(access(ty, place, run[0].0)), &[place.pointer], &types));
        }
        Ok(values)
    }

    pub(super) fn store(&mut self, target: Object<'a>, mut values: &[Value]) -> Fallible<'a, ()> {
        let Object { ty, place, span } = target;
        let access = |offset: u32| Op::Store(access(ty, place, offset));
        match (place.portion, ty.vector(), values) {
            _ if self.is_texel(place) => self.store_texel(place, values, span),
            (Portion::Lanes(lanes), Some(vector), _) => {
                for (lane, value) in swizzled(target, lanes, vector).zip(self.unpack_lanes(values)) {
                    self.store(lane, &[value])?;
                }
            }
            (Portion::Bits(bits), _, &[value]) => self.store_bits(target, bits, value)?,
            (_, _, &[value]) if ty.single().is_some() => {
                _ = self.effect_at(span, access(0), &[place.pointer, value], &[])
            }
            _ => {
                for run in self.small_leaves(ty, span)?.chunk_by(adjacent) {
                    let own = values.split_off(..run.len()).unwrap_or_default();
                    let args: Args = std::iter::once(place.pointer).chain(own.iter().copied()).collect();
                    self.effect_at(span, access(run[0].0), &args, &[]);
                }
            }
        }
        Ok(())
    }

    /// Copies `source`, which has the type of `target`.
    pub(super) fn write(&mut self, target: Object<'a>, source: Operand<'a>) -> Fallible<'a, ()> {
        if let (None, Some(from)) = (target.ty.single(), source.place())
            && self.leaves(target.ty, target.span)?.is_none()
        {
            return self.copy_bytes(target, from);
        }
        let values = self.read(source)?;
        self.store(target, &values)
    }

    pub(super) fn copy_bytes(&mut self, target: Object<'a>, from: Place) -> Fallible<'a, ()> {
        let bytes = self.size_of(target.ty, target.span)?;
        let args = [self.exact_address(target.place), self.exact_address(from), self.number(Type::I64, bytes.into())];
        self.effect_at(target.span, Op::Copy, &args, &[]);
        Ok(())
    }

    pub(super) fn zeros(&mut self, leaves: &[Leaf]) -> Args {
        leaves.iter().map(|&(_, ty)| self.number(ty, 0)).collect()
    }

    pub(super) fn zero_fill(&mut self, target: Object<'a>) -> Fallible<'a, ()> {
        if let Some(leaves) = self.leaves(target.ty, target.span)? {
            let zeros = self.zeros(leaves);
            return self.store(target, &zeros);
        }
        let bytes = self.size_of(target.ty, target.span)?;
        let args = [self.exact_address(target.place), self.number(Type::I8, 0), self.number(Type::I64, bytes.into())];
        self.effect_at(target.span, Op::Fill, &args, &[]);
        Ok(())
    }
}

/// Of what lies `offset` bytes into an object of type `ty`.
fn access(ty: Ty, place: Place, offset: u32) -> Access {
    Access { offset: place.offset.wrapping_add(offset as i32), volatile: ty.quals.volatile }
}

fn adjacent(first: &Leaf, second: &Leaf) -> bool {
    first.0 + first.1.bytes() == second.0
}

/// The elements that a swizzle names.
fn swizzled<'a>(object: Object<'a>, lanes: u64, vector: types::Vector) -> impl Iterator<Item = Object<'a>> {
    let whole = Object { place: Place { portion: Portion::Whole, ..object.place }, ..object };
    let element = Ty::from(vector.element).with(object.ty.quals);
    (0..vector.length)
        .map(move |at| whole.inner(element, (lanes >> (4 * at) & 0xF) as u32 * vector.element.ir().bytes()))
}
