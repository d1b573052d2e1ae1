//! Moves, arithmetic, comparisons and conversions.
//!
//! Each function here says whether it knew the instruction. A form that the IR cannot state exactly (a
//! directed rounding, a saturating add) is left to [`super::effects`]. `.ftz` is passed over.

use super::body::{Lowered, Lowerer};
use super::syntax::Operand;
use super::types::{Opcode, Scalar, int_like};
use crate::ir::*;

type Operands<'a> = &'a [Operand<'a>];

/// The two types of a `cvt`'s result that hold a pair, with the type of each half.
const PAIRS: [(Type, Type); 2] = [(Type::F16x2, Type::F16), (Type::Bf16x2, Type::Bf16)];

impl<'a> Lowerer<'a, '_> {
    pub fn arithmetic(&mut self, opcode: &Opcode, operands: Operands<'a>) -> Lowered<bool> {
        let Some((result, sources)) = operands.split_first() else { return Ok(false) };
        let value = match (opcode.base, &opcode.types[..], sources) {
            ("mov", types, [source]) => return self.copy(result, source, types.first().map_or(Type::I64, |it| it.ty)),
            ("setp", &[scalar], _) => return self.set_predicates(opcode, scalar, result, sources),
            ("selp", &[scalar], [a, b, condition]) => Some(self.choose(scalar, [a, b], condition)?),
            ("cvt", &[to, from], _) => self.conversion(opcode, to, from, sources)?,
            ("add" | "sub" | "mul" | "fma", [], _) if opcode.has("f32x2") => self.float_pairs(opcode, sources)?,
            (_, &[scalar], _) if scalar.ty.is_float() => {
                let Some(op) = float_op(opcode, sources.len()) else { return Ok(false) };
                let args = sources.iter().map(|source| self.read(source, scalar.ty)).collect::<Lowered<Args>>()?;
                Some(self.float_arithmetic(opcode, op, args))
            }
            (_, &[scalar], _) if opcode.has_only("lo hi wide cc l r wrap") => self.integer(opcode, scalar, sources)?,
            _ => None,
        };
        let Some(value) = value else { return Ok(false) };
        self.write(result, value, opcode.types.first().is_some_and(|scalar| scalar.signed)).map(|()| true)
    }

    /// `mov`, which also packs and unpacks.
    fn copy(&mut self, result: &'a Operand<'a>, source: &'a Operand<'a>, ty: Type) -> Lowered<bool> {
        let (to, from) = (self.elements(result), self.elements(source));
        let declared = |elements: &[_]| elements.iter().find_map(|&element| self.declared_type(element));
        let share = Type::int(ty.bytes() / from.len().max(1) as u32).filter(|_| from.len() > to.len());
        let part = share.map_or(ty, |share| declared(&from).map_or(share, int_like));
        let mut values = from.iter().map(|&element| self.read_raw(element, part)).collect::<Lowered<Vec<Value>>>()?;
        if values.len() > to.len() {
            values = values.into_iter().map(|value| self.coerce(value, part)).collect();
        }
        while values.len() > to.len() && values.len() % 2 == 0 && self.ty(values[0]).bytes() < 8 {
            values = values.chunks(2).map(|pair| self.pack(pair[0], pair[1], None)).collect();
        }
        while let Some(half) =
            values.first().and_then(|&it| Type::int(self.ty(it).bytes() / 2)).filter(|_| values.len() < to.len())
        {
            let wholes: Vec<Value> =
                values.iter().map(|&whole| self.coerce(whole, int_like(self.ty(values[0])))).collect();
            values = wholes.into_iter().flat_map(|whole| self.unpack(whole, half)).collect();
        }
        if values.len() != to.len() {
            return Err("the two sides differ in size".to_owned());
        }
        to.into_iter().zip(values).try_for_each(|(element, value)| self.write(element, value, false)).map(|()| true)
    }

    fn choose(&mut self, scalar: Scalar, [a, b]: [&'a Operand<'a>; 2], condition: &'a Operand<'a>) -> Lowered<Value> {
        let (a, b) = (self.read_raw(a, scalar.ty)?, self.read_raw(b, scalar.ty)?);
        let is_float = |value| self.ty(value).is_float() && self.ty(value).bits() == scalar.ty.bits();
        let shared = Some(self.ty(a)).filter(|&ty| ty == self.ty(b) && (ty.space().is_some() || is_float(a)));
        let ty = shared.unwrap_or(scalar.ty);
        let (a, b, condition) = (self.coerce(a, ty), self.coerce(b, ty), self.read(condition, Type::Bool)?);
        Ok(self.select(condition, a, b))
    }

    fn float_arithmetic(&mut self, opcode: &Opcode, op: Op, mut args: Args) -> Value {
        // With no rounding given, the assembler may fuse a multiply with an add.
        let contract = matches!(opcode.base, "add" | "sub" | "mul") && !opcode.has("rn");
        let flags = Flags { contract, approximate: opcode.has("approx") || opcode.has("full"), ..Flags::default() };
        if opcode.base == "copysign" {
            args.reverse();
        }
        let value = self.builder.inst(op, flags, &args, &[self.ty(args[0])])[0];
        if opcode.has("sat") { self.math(Math::Saturate, value) } else { value }
    }

    fn float_pairs(&mut self, opcode: &Opcode, sources: Operands<'a>) -> Lowered<Option<Value>> {
        let Some(op) = float_op(opcode, sources.len()) else { return Ok(None) };
        let mut halves = [Args::new(), Args::new()];
        for source in sources {
            let pair = self.read(source, Type::I64)?;
            for (args, half) in halves.iter_mut().zip(self.unpack(pair, Type::I32)) {
                args.push(self.coerce(half, Type::F32));
            }
        }
        let [low, high] = halves.map(|args| self.float_arithmetic(opcode, op, args));
        Ok(Some(self.pack(low, high, None)))
    }

    fn integer(&mut self, opcode: &Opcode, scalar: Scalar, sources: Operands<'a>) -> Lowered<Option<Value>> {
        let Scalar { ty, signed, .. } = scalar;
        let carries = opcode.has("cc") || matches!(opcode.base, "addc" | "subc" | "madc");
        Ok(Some(match (opcode.base, sources) {
            ("add", [a, b]) if !carries => {
                let (a, b) = (self.read_raw(a, ty)?, self.read_raw(b, ty)?);
                self.add(a, b, ty)
            }
            ("add" | "addc" | "sub" | "subc", [a, b]) if carries => {
                let (a, b) = (self.read(a, ty)?, self.read(b, ty)?);
                self.with_carry(opcode, a, b)
            }
            ("mul", [a, b]) => self.product(opcode, scalar, a, b)?,
            ("mad" | "madc", [a, b, c]) => {
                let product = self.product(opcode, scalar, a, b)?;
                let ty = self.ty(product);
                let addend = if carries { self.read(c, ty)? } else { self.read_raw(c, ty)? };
                if carries { self.with_carry(opcode, product, addend) } else { self.add(product, addend, ty) }
            }
            ("shl" | "shr", [a, count]) => {
                let right = if signed { Binary::AShr } else { Binary::LShr };
                let op = if opcode.base == "shl" { Binary::Shl } else { right };
                let (a, count) = (self.read(a, ty)?, self.read(count, Type::I32)?);
                self.shift(op, a, count)
            }
            ("bfe" | "bfi" | "shf", _) => return self.bit_field(opcode, scalar, sources),
            (base, [a]) => return self.integer_unary(base, ty, a),
            (base, [a, b]) => {
                let Some(op) = integer_op(base, signed) else { return Ok(None) };
                let (a, b) = (self.read(a, ty)?, self.read(b, ty)?);
                self.binary(op, a, b)
            }
            _ => return Ok(None),
        }))
    }

    fn integer_unary(&mut self, base: &str, ty: Type, source: &'a Operand<'a>) -> Lowered<Option<Value>> {
        let unary =
            [("abs", Unary::Abs), ("popc", Unary::PopCount), ("clz", Unary::LeadingZeros), ("brev", Unary::BitReverse)];
        let unary = unary.into_iter().find(|&(name, _)| name == base);
        if unary.is_none() && !matches!(base, "not" | "neg") {
            return Ok(None);
        }
        let (value, zero) = (self.read(source, ty)?, self.constant(ty, 0));
        Ok(Some(match unary {
            Some((_, op)) => self.builder.value(Op::Unary(op), &[value], ty),
            None if base == "not" => self.not(value),
            None => self.binary(Binary::Sub, zero, value),
        }))
    }

    fn product(&mut self, opcode: &Opcode, scalar: Scalar, a: &'a Operand<'a>, b: &'a Operand<'a>) -> Lowered<Value> {
        let factors = [self.read(a, scalar.ty)?, self.read(b, scalar.ty)?];
        let ty = Type::int(2 * scalar.ty.bytes()).filter(|_| opcode.has("wide")).unwrap_or(scalar.ty);
        let [a, b] = factors.map(|factor| self.resize(factor, ty, scalar.signed));
        let high = if scalar.signed { Binary::SMulHigh } else { Binary::UMulHigh };
        Ok(self.binary(if opcode.has("hi") { high } else { Binary::Mul }, a, b))
    }

    /// An add or a subtract that takes the carry flag, sets it, or both.
    fn with_carry(&mut self, opcode: &Opcode, a: Value, b: Value) -> Value {
        let flag = *self.carry.get_or_insert_with(|| {
            let shape = Shape::Scalar(Type::Bool).into();
            self.builder.function.add_slot(SlotData { name: Some("CC.CF".into()), shape, span: self.span, depth: 0 })
        });
        let step = |lowerer: &mut Self, a, b| match opcode.base.starts_with("sub") {
            true => (lowerer.binary(Binary::Sub, a, b), lowerer.compare(Compare::ULt, a, b)),
            false => {
                let sum = lowerer.binary(Binary::Add, a, b);
                (sum, lowerer.compare(Compare::ULt, sum, a))
            }
        };
        let (mut value, mut carry) = step(self, a, b);
        if opcode.base.ends_with('c') {
            let carried = self.builder.value(Op::Load(Access::default()), &[flag], Type::Bool);
            let carried = self.coerce(carried, self.ty(a));
            let (total, again) = step(self, value, carried);
            (value, carry) = (total, self.binary(Binary::Or, carry, again));
        }
        if opcode.has("cc") {
            self.builder.effect(Op::Store(Access::default()), &[flag, carry]);
        }
        value
    }

    /// PTX clamps a count to the width, where the IR takes it modulo the width.
    fn shift(&mut self, op: Binary, value: Value, count: Value) -> Value {
        let ty = self.ty(value);
        let (last, zero) = (u64::from(ty.bits() - 1), self.constant(ty, 0));
        match self.builder.function.as_constant(count) {
            Some(count) if count <= last || op == Binary::AShr => self.with_constant(op, value, count.min(last)),
            Some(_) => zero,
            None => {
                let last = self.constant(Type::I32, last);
                let within = if op == Binary::AShr { self.binary(Binary::UMin, count, last) } else { count };
                let within = self.coerce(within, ty);
                let shifted = self.binary(op, value, within);
                if op == Binary::AShr {
                    return shifted;
                }
                let fits = self.compare(Compare::ULe, count, last);
                self.select(fits, shifted, zero)
            }
        }
    }

    /// The forms whose positions are constants inside the word.
    fn bit_field(&mut self, opcode: &Opcode, scalar: Scalar, sources: Operands<'a>) -> Lowered<Option<Value>> {
        let (ty, width) = (scalar.ty, u64::from(scalar.ty.bits()));
        let inside = |start: i64, length: i64| start >= 0 && length > 0 && start.saturating_add(length) <= width as i64;
        Ok(Some(match (opcode.base, sources) {
            ("bfe", &[ref a, Operand::Integer(start), Operand::Integer(length)]) if inside(start, length) => {
                let (value, length) = (self.read(a, ty)?, length as u64);
                if scalar.signed {
                    let raised = self.with_constant(Binary::Shl, value, width - start as u64 - length);
                    self.with_constant(Binary::AShr, raised, width - length)
                } else {
                    let lowered = self.with_constant(Binary::LShr, value, start as u64);
                    self.with_constant(Binary::And, lowered, u64::MAX >> (64 - length))
                }
            }
            ("bfi", &[ref field, ref base, Operand::Integer(start), Operand::Integer(length)])
                if inside(start, length) =>
            {
                let (field, base, mask) =
                    (self.read(field, ty)?, self.read(base, ty)?, u64::MAX >> (64 - length) << start);
                let moved = self.with_constant(Binary::Shl, field, start as u64);
                let (field, rest) =
                    (self.with_constant(Binary::And, moved, mask), self.with_constant(Binary::And, base, !mask));
                self.binary(Binary::Or, field, rest)
            }
            ("shf", &[ref low, ref high, Operand::Integer(count)]) if (1..width as i64).contains(&count) => {
                let left = if opcode.has("l") { count as u64 } else { width - count as u64 };
                let (low, high) = (self.read(low, ty)?, self.read(high, ty)?);
                let (high, low) =
                    (self.with_constant(Binary::Shl, high, left), self.with_constant(Binary::LShr, low, width - left));
                self.binary(Binary::Or, high, low)
            }
            _ => return Ok(None),
        }))
    }

    fn set_predicates(
        &mut self,
        opcode: &Opcode,
        scalar: Scalar,
        result: &'a Operand<'a>,
        sources: Operands<'a>,
    ) -> Lowered<bool> {
        let ([a, b, rest @ ..], Some(&relation)) = (sources, opcode.modifiers.first()) else { return Ok(false) };
        if PAIRS.iter().any(|&(pair, _)| pair == scalar.ty) {
            return Ok(false);
        }
        let (a, b) = (self.read(a, scalar.ty)?, self.read(b, scalar.ty)?);
        let holds = self.relate(relation, scalar, a, b).ok_or_else(|| format!("`{relation}` is no comparison"))?;
        let combine = opcode.pick(&[("and", Binary::And), ("or", Binary::Or), ("xor", Binary::Xor)]);
        let other = rest.first().map(|other| self.read(other, Type::Bool)).transpose()?;
        for (index, element) in self.elements(result).into_iter().enumerate() {
            let value = if index == 0 { holds } else { self.not(holds) };
            let value = combine.zip(other).map_or(value, |(op, other)| self.binary(op, value, other));
            self.write(element, value, false)?;
        }
        Ok(true)
    }

    fn relate(&mut self, relation: &str, scalar: Scalar, a: Value, b: Value) -> Option<Value> {
        let float = scalar.ty.is_float();
        let [less, at_most] = match scalar {
            _ if float => [Compare::FLt, Compare::FLe],
            Scalar { signed: true, .. } => [Compare::SLt, Compare::SLe],
            _ => [Compare::ULt, Compare::ULe],
        };
        // An unordered comparison is the negation of the opposite ordered one.
        let opposites = [("ltu", "ge"), ("leu", "gt"), ("gtu", "le"), ("geu", "lt"), ("equ", "ne"), ("nan", "num")];
        if let Some((_, opposite)) = opposites.into_iter().find(|&(name, _)| float && name == relation) {
            return self.relate(opposite, scalar, a, b).map(|holds| self.not(holds));
        }
        let mut both = |op, compare, [first, second]: [[Value; 2]; 2]| {
            let (first, second) =
                (self.compare(compare, first[0], first[1]), self.compare(compare, second[0], second[1]));
            Some(self.binary(op, first, second))
        };
        let (compare, a, b) = match relation {
            "ne" if float => return both(Binary::Or, less, [[a, b], [b, a]]),
            "num" if float => return both(Binary::And, Compare::FEq, [[a, a], [b, b]]),
            "neu" if float => (Compare::FNe, a, b),
            "eq" => (if float { Compare::FEq } else { Compare::Eq }, a, b),
            "ne" => (Compare::Ne, a, b),
            "lt" | "lo" => (less, a, b),
            "le" | "ls" => (at_most, a, b),
            "gt" | "hi" => (less, b, a),
            "ge" | "hs" => (at_most, b, a),
            _ => return None,
        };
        Some(self.compare(compare, a, b))
    }

    fn conversion(
        &mut self,
        opcode: &Opcode,
        to: Scalar,
        from: Scalar,
        sources: Operands<'a>,
    ) -> Lowered<Option<Value>> {
        let saturates_integer = opcode.has("sat") && from.ty.is_int();
        if !opcode.has_only("rn rni rzi rmi rpi ftz sat") || saturates_integer {
            return Ok(None);
        }
        let source = match (sources, PAIRS.into_iter().find(|&(pair, _)| pair == to.ty)) {
            ([source], None) => source,
            ([high, low], Some((pair, half))) => {
                let [high, low] = [self.read(high, from.ty)?, self.read(low, from.ty)?]
                    .map(|it| self.convert(Convert::Float, it, half));
                return Ok(Some(self.pack(low, high, Some(pair))));
            }
            _ => return Ok(None),
        };
        let raw = self.read_raw(source, from.ty)?;
        // A shared or local address is the same in a register of either width.
        if matches!(self.ty(raw), Type::Ptr(Space::Shared | Space::Private))
            && [to, from].iter().all(|it| it.ty.is_int() && it.ty.bits() >= 32)
        {
            return Ok(Some(raw));
        }
        let mut value = self.coerce(raw, from.ty);
        let rounding =
            opcode.pick(&[("rni", Math::RoundEven), ("rmi", Math::Floor), ("rpi", Math::Ceil), ("rzi", Math::Trunc)]);
        if let Some(rounding) = rounding.filter(|&it| from.ty.is_float() && (it != Math::Trunc || to.ty.is_float())) {
            value = self.math(rounding, value);
        }
        value = match (from.ty.is_float(), to.ty.is_float()) {
            (false, false) => self.resize(value, to.ty, from.signed),
            (true, true) if from.ty == to.ty => value,
            (true, true) => self.convert(Convert::Float, value, to.ty),
            (true, false) => {
                self.convert(if to.signed { Convert::FloatToSigned } else { Convert::FloatToUnsigned }, value, to.ty)
            }
            (false, true) => {
                self.convert(if from.signed { Convert::SignedToFloat } else { Convert::UnsignedToFloat }, value, to.ty)
            }
        };
        Ok(Some(if opcode.has("sat") && to.ty.is_float() { self.math(Math::Saturate, value) } else { value }))
    }
}

fn float_op(opcode: &Opcode, sources: usize) -> Option<Op> {
    let op = match (opcode.base, sources) {
        ("add", 2) => Op::Binary(Binary::FAdd),
        ("sub", 2) => Op::Binary(Binary::FSub),
        ("mul", 2) => Op::Binary(Binary::FMul),
        ("div", 2) => Op::Binary(Binary::FDiv),
        ("min", 2) => Op::Binary(Binary::FMin),
        ("max", 2) => Op::Binary(Binary::FMax),
        ("copysign", 2) => Op::Binary(Binary::CopySign),
        ("fma" | "mad", 3) => Op::Fma,
        ("neg", 1) => Op::Unary(Unary::FNeg),
        ("abs", 1) => Op::Unary(Unary::FAbs),
        ("rcp", 1) => Op::Math(Math::Rcp),
        ("sqrt", 1) => Op::Math(Math::Sqrt),
        ("rsqrt", 1) => Op::Math(Math::Rsqrt),
        ("sin", 1) => Op::Math(Math::Sin),
        ("cos", 1) => Op::Math(Math::Cos),
        ("tanh", 1) => Op::Math(Math::Tanh),
        ("ex2", 1) => Op::Math(Math::Exp2),
        ("lg2", 1) => Op::Math(Math::Log2),
        _ => return None,
    };
    opcode.has_only("rn ftz sat approx full f32x2").then_some(op)
}

fn integer_op(base: &str, signed: bool) -> Option<Binary> {
    let [unsigned_op, signed_op] = match base {
        "sub" => [Binary::Sub; 2],
        "and" => [Binary::And; 2],
        "or" => [Binary::Or; 2],
        "xor" => [Binary::Xor; 2],
        "div" => [Binary::UDiv, Binary::SDiv],
        "rem" => [Binary::URem, Binary::SRem],
        "min" => [Binary::UMin, Binary::SMin],
        "max" => [Binary::UMax, Binary::SMax],
        _ => return None,
    };
    Some(if signed { signed_op } else { unsigned_op })
}
