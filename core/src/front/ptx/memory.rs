//! Loads, stores, atomics, textures and surfaces.

use super::body::{Lowered, Lowerer};
use super::syntax::Operand;
use super::types::{Opcode, Scalar};
use crate::ir::*;

type Operands<'a> = &'a [Operand<'a>];

impl<'a> Lowerer<'a, '_> {
    /// Says whether it knew the instruction.
    pub fn memory(&mut self, opcode: &Opcode, operands: Operands<'a>) -> Lowered<bool> {
        // Another block's shared memory, and accesses that complete later, are beyond the IR.
        if opcode.modifiers.iter().any(|word| matches!(*word, "shared::cluster" | "async" | "bulk")) {
            return Ok(false);
        }
        let wide = opcode.has("b128").then(|| Scalar::named("b64")).flatten();
        match (opcode.base, opcode.types.first().copied().or(wide), operands) {
            ("ld" | "ldu", Some(scalar), [result, address, ..]) => self.load(opcode, scalar, result, address)?,
            ("st", Some(scalar), [address, data, ..]) => self.store(opcode, scalar, address, data)?,
            ("atom", Some(scalar), [result, address, data @ ..]) => {
                return self.atomic(opcode, scalar, Some(result), address, data);
            }
            ("red", Some(scalar), [address, data @ ..]) => return self.atomic(opcode, scalar, None, address, data),
            ("cvta", Some(_), [result, source]) => return self.change_space(opcode, result, source),
            ("prefetch" | "prefetchu", _, [address]) if !opcode.has("tensormap") => {
                let pointer = self.whole_address(opcode, address)?;
                self.builder.effect(Op::Prefetch, &[pointer]);
            }
            ("membar" | "fence", _, []) => self.builder.effect(Op::Fence, &[]),
            ("tex" | "tld4" | "suld" | "txq" | "suq", Some(_), [result, image, rest @ ..]) => {
                self.fetch(opcode, result, image, rest)?
            }
            ("sust", Some(scalar), [image, data]) => {
                let (mut args, coordinates) = self.image_operands(opcode, image, &[])?;
                for element in self.elements(data) {
                    args.push(self.read(element, scalar.ty)?);
                }
                self.builder.effect(Op::Image { kind: Image::Store, coordinates }, &args);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// The pointer and the constant offset of `[base + offset]`.
    fn address(&mut self, opcode: &Opcode, address: &'a Operand<'a>) -> Lowered<(Value, i32)> {
        let Operand::Address(parts) = address else { return Err("expected an address in brackets".to_owned()) };
        let [base] = &parts[..] else { return Err("expected one address".to_owned()) };
        let (base, offset) = match *base {
            Operand::Name(name, offset) => (self.read_name(name, None, Type::I64)?, offset),
            _ => (self.read_raw(base, Type::I64)?, 0),
        };
        let offset = i32::try_from(offset).map_err(|_| "the offset has more than 32 bits")?;
        let is_variable = matches!(self.builder.function.def(base), Def::Slot(_) | Def::Global(_));
        let pointer = match (opcode.space(), self.ty(base)) {
            (None, Type::Ptr(_)) if is_variable || opcode.names_parameter() => base,
            (None, _) if opcode.names_parameter() => self.coerce(base, Type::Ptr(self.parameter_space())),
            (space, _) => self.coerce(base, Type::Ptr(space.unwrap_or(Space::Generic))),
        };
        Ok((pointer, offset))
    }

    fn parameter_space(&self) -> Space {
        if self.routine.is_kernel { Space::Constant } else { Space::Private }
    }

    pub fn whole_address(&mut self, opcode: &Opcode, address: &'a Operand<'a>) -> Lowered<Value> {
        let (pointer, offset) = self.address(opcode, address)?;
        let bytes = self.constant(Type::I64, i64::from(offset) as u64);
        Ok(if offset == 0 { pointer } else { self.add(pointer, bytes, Type::I64) })
    }

    fn fence_if(&mut self, opcode: &Opcode, order: &str) {
        if opcode.has(order) || opcode.has("acq_rel") {
            self.builder.effect(Op::Fence, &[]);
        }
    }

    fn load(
        &mut self,
        opcode: &Opcode,
        scalar: Scalar,
        result: &'a Operand<'a>,
        address: &'a Operand<'a>,
    ) -> Lowered<()> {
        let (pointer, offset) = self.address(opcode, address)?;
        let elements = self.elements(result);
        if elements.is_empty() {
            return Err("expected a register".to_owned());
        }
        let offsets = (0..elements.len() as i32).map(|index| offset.wrapping_add(index * scalar.ty.bytes() as i32));
        let types: Vec<Type> = offsets.map(|offset| self.parameter_type(pointer, offset, scalar.ty)).collect();
        if opcode.has("nc") {
            self.unchanging.insert(self.builder.function.insts.next_key());
        }
        let access = Access { offset, volatile: is_volatile(opcode) };
        let values = self.builder.inst(Op::Load(access), Flags::default(), &[pointer], &types);
        self.fence_if(opcode, "acquire");
        elements.into_iter().zip(values).try_for_each(|(element, value)| self.write(element, value, scalar.signed))
    }

    /// A parameter that is a pointer is read as one.
    fn parameter_type(&self, pointer: Value, offset: i32, ty: Type) -> Type {
        let known = self.pointer_parameters.get(&(pointer, offset)).copied();
        known.filter(|known| known.bits() == ty.bits()).unwrap_or(ty)
    }

    fn store(
        &mut self,
        opcode: &Opcode,
        scalar: Scalar,
        address: &'a Operand<'a>,
        data: &'a Operand<'a>,
    ) -> Lowered<()> {
        let (pointer, offset) = self.address(opcode, address)?;
        let mut args = Args::from_elem(pointer, 1);
        for element in self.elements(data) {
            let value = self.read_raw(element, scalar.ty)?;
            let fits = scalar.untyped && self.ty(value).is_float() && self.ty(value).bits() == scalar.ty.bits();
            args.push(if fits { value } else { self.coerce(value, scalar.ty) });
        }
        if args.len() == 1 {
            return Err("expected a value".to_owned());
        }
        self.fence_if(opcode, "release");
        self.builder.effect(Op::Store(Access { offset, volatile: is_volatile(opcode) }), &args);
        Ok(())
    }

    fn atomic(
        &mut self,
        opcode: &Opcode,
        scalar: Scalar,
        result: Option<&'a Operand<'a>>,
        address: &'a Operand<'a>,
        data: Operands<'a>,
    ) -> Lowered<bool> {
        let Some(atomic) = atomic_kind(opcode, scalar) else { return Ok(false) };
        let count = if atomic == Atomic::CompareSwap { 2 } else { 1 };
        if data.len() < count || self.elements(&data[0]).len() != 1 {
            return Ok(false);
        }
        let mut args = Args::from_elem(self.whole_address(opcode, address)?, 1);
        for operand in &data[..count] {
            args.push(self.read(operand, scalar.ty)?);
        }
        let old = self.builder.value(Op::Atomic(atomic), &args, scalar.ty);
        result.map_or(Ok(()), |result| self.write(result, old, false)).map(|()| true)
    }

    /// `cvta`: between a space's own addresses and generic ones.
    fn change_space(&mut self, opcode: &Opcode, result: &'a Operand<'a>, source: &'a Operand<'a>) -> Lowered<bool> {
        let Some(space) = opcode.space().or(opcode.names_parameter().then(|| self.parameter_space())) else {
            return Ok(false);
        };
        let (from, to) = if opcode.has("to") { (Space::Generic, space) } else { (space, Space::Generic) };
        let pointer = self.read(source, Type::Ptr(from))?;
        let converted = self.convert(Convert::Space, pointer, Type::Ptr(to));
        self.write(result, converted, false).map(|()| true)
    }

    /// The handle and then the coordinates, a level, gradients and offsets among them, with their number.
    fn image_operands(&mut self, opcode: &Opcode, image: &'a Operand<'a>, rest: Operands<'a>) -> Lowered<(Args, u8)> {
        let Operand::Address(parts) = image else { return Err("expected a texture or surface in brackets".to_owned()) };
        let (handle, place) = parts.split_first().ok_or("expected a texture or surface")?;
        let handle = self.read_raw(handle, Type::I64)?;
        let mut args = Args::from_elem(handle, 1);
        let ty = opcode.types.get(1).map_or(Type::I32, |scalar| scalar.ty);
        // The place is padded to two or four coordinates. What comes before it is a sampler.
        let used = opcode.pick(&[("3d", 3), ("cube", 3), ("a2d", 3), ("2dms", 3)]).unwrap_or(4);
        let place = place.last().map(|place| self.elements(place)).unwrap_or_default();
        let others: Vec<_> = rest.iter().flat_map(|operand| self.elements(operand)).collect();
        for element in place.into_iter().take(used).chain(others) {
            args.push(self.read_raw(element, ty)?);
        }
        let coordinates = u8::try_from(args.len() - 1).map_err(|_| "too many coordinates")?;
        Ok((args, coordinates))
    }

    fn fetch(
        &mut self,
        opcode: &Opcode,
        result: &'a Operand<'a>,
        image: &'a Operand<'a>,
        rest: Operands<'a>,
    ) -> Lowered<()> {
        let (mut args, mut coordinates) = self.image_operands(opcode, image, rest)?;
        let kind = match opcode.base {
            "tld4" => Image::Gather,
            "txq" | "suq" => Image::Query,
            _ if opcode.types.get(1).is_some_and(|scalar| scalar.ty.is_float()) => Image::Sample,
            _ => Image::Fetch,
        };
        // Which channel or which property goes in as a constant, so that two are never taken for one.
        if matches!(kind, Image::Gather | Image::Query) {
            let channel =
                opcode.pick(&[("r", 0), ("g", 1), ("b", 2), ("a", 3), ("width", 0), ("height", 1), ("depth", 2)]);
            let other = || opcode.text.bytes().map(u64::from).sum();
            args.push(self.constant(Type::I32, channel.unwrap_or_else(other)));
            coordinates = coordinates.saturating_add(1);
        }
        let (elements, channel) = (self.elements(result), opcode.types[0]);
        // After a `|` comes a predicate that says whether the texels were resident.
        let ty = |&element: &_| self.declared_type(element).filter(|&ty| ty == Type::Bool).unwrap_or(channel.ty);
        let types: Vec<Type> = elements.iter().map(ty).collect();
        let values = self.builder.inst(Op::Image { kind, coordinates }, Flags::default(), &args, &types);
        elements.into_iter().zip(values).try_for_each(|(element, value)| self.write(element, value, channel.signed))
    }
}

fn is_volatile(opcode: &Opcode) -> bool {
    ["volatile", "relaxed", "acquire", "release", "mmio", "cv"].iter().any(|word| opcode.has(word))
}

fn atomic_kind(opcode: &Opcode, scalar: Scalar) -> Option<Atomic> {
    let by_type = |[float, signed, unsigned]: [Binary; 3]| {
        Atomic::Update(if scalar.ty.is_float() {
            float
        } else if scalar.signed {
            signed
        } else {
            unsigned
        })
    };
    opcode.pick(&[
        ("add", by_type([Binary::FAdd, Binary::Add, Binary::Add])),
        ("min", by_type([Binary::FMin, Binary::SMin, Binary::UMin])),
        ("max", by_type([Binary::FMax, Binary::SMax, Binary::UMax])),
        ("and", Atomic::Update(Binary::And)),
        ("or", Atomic::Update(Binary::Or)),
        ("xor", Atomic::Update(Binary::Xor)),
        ("exch", Atomic::Exchange),
        ("cas", Atomic::CompareSwap),
        ("inc", Atomic::Increment),
        ("dec", Atomic::Decrement),
    ])
}
