//! Arithmetic that takes an instruction or a few, and the operations that fold into their users:
//! negation, a multiply before an add, and the other three-operand forms.

use smallvec::{SmallVec, smallvec};

use super::operands::{Dwords, Operand, Shared};
use super::{Lowering, Regs};
use crate::ir::*;
use crate::predict::code::{Class, Effect, Move, Role};

/// A multiply whose factors both have this few bits runs at full rate.
const FAST_MULTIPLY_BITS: u32 = 24;
/// The most bits by which a 64-bit add shifts an operand.
const LONGEST_ADDED_SHIFT: u64 = 4;

impl Lowering<'_> {
    /// One instruction that gives `inst`'s result from `args`.
    pub(super) fn single(&mut self, latency: u32, inst: &InstData, args: &[Value]) {
        let sources: SmallVec<[Dwords; 3]> = args.iter().map(|&arg| self.dwords(arg)).collect();
        let writes = self.define(inst.results[0]);
        self.operate(latency, &writes, &sources.iter().map(|source| &source[..]).collect::<SmallVec<[_; 3]>>());
    }

    /// `inst` costs nothing: its result is in registers that are there already.
    fn alias(&mut self, inst: &InstData, dwords: Dwords) {
        self.values[inst.results[0]] = dwords;
    }

    fn result_type(&self, inst: &InstData) -> Type {
        self.function.ty(inst.results[0])
    }

    pub(super) fn float(&mut self, inst: &InstData, args: &[Value]) {
        let double = self.function.ty(args[0]) == Type::F64;
        self.single(if double { self.latency.double } else { self.latency.vector }, inst, args);
    }

    /// The short form of a float's multiply-add overwrites the addend.
    pub(super) fn accumulate(&mut self, inst: &InstData, args: &[Value]) {
        self.float(inst, args);
        if self.result_type(inst) == Type::F32
            && let [Operand::Reg(to), Operand::Reg(from)] =
                [inst.results[0], args[2]].map(|value| self.dwords(value)[0])
        {
            self.code.pins.push(Move { to, from });
        }
    }

    pub(super) fn unary(&mut self, op: Unary, inst: &InstData) {
        match op {
            Unary::FNeg | Unary::FAbs => self.alias(inst, self.dwords(inst.args[0])),
            Unary::Abs if self.result_type(inst).dwords() == 1 => {
                let value = self.dwords(inst.args[0])[0];
                let negated = self.step(self.banks.class(inst.results[0]), self.latency.vector, &[value]);
                let writes = self.define(inst.results[0]);
                self.operate(self.latency.vector, &writes, &[&[value], &[negated]]);
            }
            _ => self.single(self.latency.vector, inst, &inst.args),
        }
    }

    pub(super) fn binary(&mut self, op: Binary, inst: &InstData) {
        use Binary::*;
        let ty = self.result_type(inst);
        match op {
            FDiv | SDiv | UDiv | SRem | URem => self.divide(inst),
            _ if ty == Type::I64 => self.wide(op, inst),
            _ if let Some(args) = self.fused(op, inst) => match op {
                Add if self.is_slow_product(args[0], args[1], inst) => self.multiply_add(inst, &args),
                FAdd => self.accumulate(inst, &args),
                _ => self.float(inst, &args),
            },
            Mul | SMulHigh | UMulHigh => self.single(self.latency.multiply, inst, &inst.args),
            _ => self.float(inst, &inst.args),
        }
    }

    /// The three operands of one instruction that does the work of `inst` and of an operand's producer.
    fn fused(&self, op: Binary, inst: &InstData) -> Option<[Value; 3]> {
        use Binary::*;
        let (ty, gpu) = (self.result_type(inst), self.unit.target.gpu);
        if self.banks.class(inst.results[0]) == Class::Scalar && !ty.is_float() {
            return None;
        }
        let folds = |inner: &InstData| match (op, inner.op) {
            (FAdd | FSub, Op::Binary(FMul)) => inst.flags.contract && inner.flags.contract,
            (Add, Op::Binary(Add | Shl | Mul)) | (Or, Op::Binary(Or | Shl | And)) | (Shl, Op::Binary(Add)) => {
                ty == Type::I32
            }
            (And, Op::Binary(LShr)) => ty == Type::I32 && self.function.as_constant(inst.args[1]).is_some(),
            (Xor, Op::Binary(Xor)) => gpu.generation >= 10,
            (FMin | FMax, Op::Binary(inner @ (FMin | FMax)))
            | (SMin | SMax, Op::Binary(inner @ (SMin | SMax)))
            | (UMin | UMax, Op::Binary(inner @ (UMin | UMax))) => {
                ty.dwords() == 1 && (inner == op || self.pipeline.mixed_extremes)
            }
            _ => false,
        };
        // These are fused even where the inner operation is then done twice.
        let repeats = |inner: &InstData| match op {
            FAdd | FSub => ty == Type::F64,
            FMin | FMax => inner.op != inst.op,
            _ => false,
        };
        let foldable = |value: Value| {
            let inner = self.local_producer(value).filter(|inner| inner.results.len() == 1 && folds(inner))?;
            let scalars = inner.args.iter().filter(|&&arg| {
                self.dwords(arg).iter().any(|it| !self.is_vector(*it) && !matches!(it, Operand::Inline(_)))
            });
            let on_same_unit = ty.is_float() || scalars.count() <= self.pipeline.scalar_operands;
            (on_same_unit && (self.uses[value] == 1 || repeats(inner))).then_some(inner)
        };
        let (a, b) = (inst.args[0], inst.args[1]);
        let order = if self.uses[b] < self.uses[a] { [(b, a), (a, b)] } else { [(a, b), (b, a)] };
        order.into_iter().find_map(|(value, other)| {
            let inner = foldable(value)?;
            let rotates = op == Or
                && self
                    .local_producer(other)
                    .is_some_and(|it| it.op == Op::Binary(LShr) && it.args[0] == inner.args[0]);
            Some([inner.args[0], inner.args[1], if rotates { inner.args[0] } else { other }])
        })
    }

    fn is_slow_product(&self, a: Value, b: Value, sum: &InstData) -> bool {
        let is_product = |&arg: &Value| {
            self.function.producer(arg).is_some_and(|it| it.op == Op::Binary(Binary::Mul) && it.args[..] == [a, b])
        };
        let is_small = |&factor: &Value| {
            let extended = self.function.producer(factor).filter(|it| it.op == Op::Convert(Convert::SignExtend));
            extended.is_some() || self.context.bits.fits(self.function, factor, FAST_MULTIPLY_BITS)
        };
        sum.args.iter().any(is_product) && ![a, b].iter().all(is_small)
    }

    /// The only full multiply-add gives 64 bits, so a 32-bit one takes a pair for a moment.
    fn multiply_add(&mut self, inst: &InstData, args: &[Value; 3]) {
        let [a, b, c] = args.map(|arg| self.dwords(arg));
        let mut writes = self.define(inst.results[0]);
        if !self.unit.target.gpu.is_amd() {
            self.operate(self.latency.multiply, &writes, &[&a, &b, &c]);
            return;
        }
        writes.push(self.register(Class::Vector, Role::Temporary));
        let instr = self.operate(self.latency.multiply, &writes, &[&a, &b, &c]);
        self.code.instrs[instr].early_results = self.pipeline.early_products;
        self.half_pairs[writes[0]] = true;
        if let Some(addend) = c[0].reg().filter(|&reg| self.is_vector(c[0]) && self.code.regs[reg].width == 1) {
            self.widen(addend);
        }
    }

    /// 64-bit integer arithmetic, of which the hardware has only shifts and a multiply-add.
    fn wide(&mut self, op: Binary, inst: &InstData) {
        use Binary::*;
        let (a, b) = (self.dwords(inst.args[0]), self.dwords(inst.args[1]));
        let (result, vector) = (inst.results[0], self.latency.vector);
        let class = self.banks.class(result);
        let narrow = self.context.bits.fits(self.function, result, 32);
        let count = self.function.as_constant(inst.args[1]);
        let dwords: Dwords = match op {
            Add | Mul | Shl | And | Or | Xor if narrow => {
                smallvec![self.step(class, vector, &[a[0], b[0]]), Operand::ZERO]
            }
            Shl if count == Some(32) => smallvec![Operand::ZERO, a[0]],
            LShr if count == Some(32) => smallvec![a[1], Operand::ZERO],
            Shl if count > Some(32) => smallvec![Operand::ZERO, self.step(class, vector, &[a[0]])],
            LShr if count > Some(32) => smallvec![self.step(class, vector, &[a[1]]), Operand::ZERO],
            Or if self.pipeline.wide_rotates
                && let Some(turned) = self.rotated(inst) =>
            {
                let halves = self.dwords(turned);
                (0..2).map(|_| self.step(class, vector, &halves)).collect()
            }
            And | Or | Xor => (0..2).map(|half| self.bitwise(op, class, a[half], b[half])).collect(),
            Add if let Some((factors, addend)) = self.widening_product(inst) => {
                self.wide_product(class, factors, &addend)
            }
            Add | Sub => self.wide_sum(class, &a, &b),
            Mul => {
                let mut product = self.wide_product(class, [a[0], b[0]], &[Operand::ZERO]);
                for cross in [[a[1], b[0]], [a[0], b[1]]].into_iter().filter(|pair| !pair.contains(&Operand::ZERO)) {
                    let term = self.step(class, self.latency.multiply, &cross);
                    product[1] = self.step(class, vector, &[product[1], term]);
                }
                product
            }
            Shl | LShr | AShr => {
                let writes = self.define(result);
                self.operate(self.latency.wide, &writes, &[&b[..1], &a]);
                return;
            }
            _ => {
                let less = self.register(Class::Scalar, Role::Temporary);
                self.operate(self.latency.wide, &[less], &[&a, &b]);
                (0..2).map(|half| self.step(class, vector, &[Operand::Reg(less), a[half], b[half]])).collect()
            }
        };
        self.adopt(result, dwords);
    }

    /// Makes `dwords` the value, and the temporaries among them its own.
    pub(super) fn adopt(&mut self, value: Value, dwords: Dwords) {
        let role = if self.function.ty(value).space().is_some() { Role::Address } else { Role::Data };
        for reg in dwords.iter().filter_map(|operand| operand.reg()) {
            let data = &mut self.code.regs[reg];
            if data.value.is_none() && data.role == Role::Temporary {
                (data.value, data.role) = (Some(value), role);
            }
        }
        self.values[value] = dwords;
    }

    fn bitwise(&mut self, op: Binary, class: Class, a: Operand, b: Operand) -> Operand {
        match (op, a, b) {
            (Binary::And, Operand::ZERO, _) | (Binary::And, _, Operand::ZERO) => Operand::ZERO,
            (Binary::And, kept, Operand::Inline(u32::MAX)) => kept,
            (_, kept, Operand::ZERO) | (_, Operand::ZERO, kept) => kept,
            _ => self.step(class, self.latency.vector, &[a, b]),
        }
    }

    /// The value that `inst` rotates, where it joins two opposite shifts of one.
    fn rotated(&self, inst: &InstData) -> Option<Value> {
        let (a, b) = (self.local_producer(inst.args[0])?, self.local_producer(inst.args[1])?);
        let opposite = [[a.op, b.op], [b.op, a.op]].contains(&[Op::Binary(Binary::Shl), Op::Binary(Binary::LShr)]);
        (opposite && a.args[0] == b.args[0]).then_some(a.args[0])
    }

    /// The factors and the other term of a sum with a product of two 32-bit numbers.
    fn widening_product(&self, sum: &InstData) -> Option<([Operand; 2], Dwords)> {
        let is_narrow = |&value: &Value| {
            let extended = self.function.producer(value).is_some_and(|it| it.op == Op::Convert(Convert::SignExtend));
            extended || self.context.bits.fits(self.function, value, 32)
        };
        [(0, 1), (1, 0)].into_iter().find_map(|(term, other)| {
            let product = self.local_producer(sum.args[term]).filter(|it| it.op == Op::Binary(Binary::Mul))?;
            let fits = product.args.iter().all(is_narrow) && self.banks.class(sum.args[term]) == Class::Vector;
            fits.then(|| ([0, 1].map(|index| self.dwords(product.args[index])[0]), self.dwords(sum.args[other])))
        })
    }

    fn wide_product(&mut self, class: Class, [a, b]: [Operand; 2], addend: &[Operand]) -> Dwords {
        let writes = [(); 2].map(|()| self.register(class, Role::Temporary));
        let instr = self.operate(self.latency.multiply, &writes, &[&[a], &[b], addend]);
        self.code.instrs[instr].early_results = self.pipeline.early_products;
        writes.into_iter().map(Operand::Reg).collect()
    }

    /// An add, and an add with its carry.
    fn wide_sum(&mut self, class: Class, a: &[Operand], b: &[Operand]) -> Dwords {
        if class == Class::Vector && self.pipeline.wide_adds {
            let writes = [(); 2].map(|()| self.register(class, Role::Temporary));
            self.operate(self.latency.wide, &writes, &[a, b]);
            return writes.map(Operand::Reg).into();
        }
        let (low, carry) = (self.register(class, Role::Temporary), self.register(Class::Scalar, Role::Temporary));
        let reads = match class {
            Class::Scalar => [a[0], b[0]].into_iter().filter_map(Operand::reg).collect(),
            _ => self.vector_sources(&[&a[..1], &b[..1]]),
        };
        let latency = if class == Class::Scalar { self.latency.scalar } else { self.latency.vector };
        self.emit(Effect::None, latency, &[low, carry], &reads);
        smallvec![Operand::Reg(low), self.step(class, latency, &[Operand::Reg(carry), a[1], b[1]])]
    }

    pub(super) fn offset(&mut self, inst: &InstData) {
        let (pointer, bytes) = (self.dwords(inst.args[0]), self.dwords(inst.args[1]));
        for reg in bytes.iter().filter_map(|operand| operand.reg()) {
            if self.code.regs[reg].role == Role::Data && self.function.ty(inst.args[1]) == Type::I64 {
                self.code.regs[reg].role = Role::Address;
            }
        }
        let class = self.banks.class(inst.results[0]);
        let sum = match pointer[..] {
            // A variable's own address goes into the offset field.
            [Operand::ZERO] => smallvec![bytes[0]],
            [start] => smallvec![self.step(class, self.latency.vector, &[start, bytes[0]])],
            _ if let Some((factors, addend)) = self.widening_product(inst) => {
                self.wide_product(class, factors, &addend)
            }
            _ if self.pipeline.wide_adds
                && let Some(index) = self.briefly_shifted(inst.args[1]) =>
            {
                self.wide_sum(class, &pointer, &index)
            }
            _ => self.wide_sum(class, &pointer, &bytes),
        };
        self.adopt(inst.results[0], sum);
    }

    /// What is shifted to give `value`, where a 64-bit add can do that on its way.
    fn briefly_shifted(&self, value: Value) -> Option<Dwords> {
        let shift =
            self.local_producer(value).filter(|it| it.op == Op::Binary(Binary::Shl) && self.uses[value] == 1)?;
        let is_brief = self.function.as_constant(shift.args[1])? <= LONGEST_ADDED_SHIFT;
        (is_brief && self.banks.class(value) == Class::Vector).then(|| self.dwords(shift.args[0]))
    }

    pub(super) fn select(&mut self, inst: &InstData) {
        if self.result_type(inst) == Type::Bool {
            return self.plain(Effect::None, self.latency.scalar, inst);
        }
        let [condition, a, b] = [0, 1, 2].map(|index| self.dwords(inst.args[index]));
        let class = self.banks.class(inst.results[0]);
        let choose = |(a, b)| if a == b { a } else { self.step(class, self.latency.vector, &[condition[0], a, b]) };
        let chosen = a.into_iter().zip(b).map(choose).collect();
        self.adopt(inst.results[0], chosen);
    }

    pub(super) fn convert(&mut self, op: Convert, inst: &InstData) {
        use Convert::*;
        let (from, to) = (self.function.ty(inst.args[0]), self.result_type(inst));
        let (source, class) = (self.dwords(inst.args[0]), self.banks.class(inst.results[0]));
        // A load of one byte or half extends it, and some instructions pick one out of a wider load.
        let extends =
            |it: &InstData| matches!(it.op, Op::Load(_)) && (it.results.len() == 1 || self.pipeline.reads_parts);
        let is_loaded = self.function.producer(inst.args[0]).is_some_and(extends);
        match op {
            Bits | Space | Truncate if to != Type::Bool && to.dwords() <= from.dwords() => {
                self.alias(inst, source[..to.dwords() as usize].into());
            }
            ZeroExtend | SignExtend | Space => {
                let is_whole = from.bytes() == 4 || is_loaded && from != Type::Bool;
                let low = if is_whole { source[0] } else { self.step(class, self.latency.vector, &source) };
                let is_natural =
                    op == ZeroExtend || self.context.bits.fits(self.function, inst.args[0], from.bits() - 1);
                let mut dwords: Dwords = smallvec![low];
                if to.dwords() == 2 {
                    dwords.push(if is_natural { Operand::ZERO } else { self.step(class, self.latency.vector, &[low]) });
                }
                self.adopt(inst.results[0], dwords);
            }
            _ if from == Type::I64 || to == Type::I64 => self.convert_wide(inst),
            _ if from == Type::F64 || to == Type::F64 => self.single(self.latency.double, inst, &inst.args),
            _ => self.single(self.latency.convert, inst, &inst.args),
        }
    }

    pub(super) fn pack(&mut self, inst: &InstData) {
        if self.result_type(inst).dwords() == 2 {
            self.alias(inst, inst.args.iter().flat_map(|&half| self.dwords(half)).collect());
        } else if inst.args[0] == inst.args[1] {
            // A packed instruction can read one half for both.
            self.alias(inst, self.dwords(inst.args[0]));
        } else {
            self.single(self.latency.vector, inst, &inst.args);
        }
    }

    pub(super) fn unpack(&mut self, inst: &InstData) {
        let whole = self.dwords(inst.args[0]);
        let class = self.banks.class(inst.results[1]);
        let high = whole.get(1).copied().unwrap_or_else(|| self.step(class, self.latency.vector, &whole));
        self.values[inst.results[0]] = smallvec![whole[0]];
        self.adopt(inst.results[1], smallvec![high]);
    }

    /// The ids arrive in registers, so they are live from the first instruction to their last use.
    pub(super) fn id(&mut self, id: Id, axis: u8, inst: &InstData) {
        if id == Id::Lane || !self.unit.target.gpu.is_amd() {
            return self.plain(Effect::None, self.latency.vector, inst);
        }
        if matches!(id, Id::GroupSize | Id::GroupCount) {
            return self.plain(Effect::None, self.latency.near_memory, inst);
        }
        let class = self.banks.class(inst.results[0]);
        let is_packed = id == Id::Thread && self.packed_ids.is_some();
        let user = std::mem::replace(&mut self.block, Block::ENTRY);
        let arrived = self.share(Shared::Id(id, if is_packed { 0 } else { axis }), &[], |this| {
            let reg = this.packed_ids.filter(|_| is_packed).unwrap_or_else(|| this.register(class, Role::Data));
            this.code.blocks[0].params.push(reg);
            Regs::from_elem(reg, 1)
        });
        self.block = user;
        if is_packed {
            let writes = self.define(inst.results[0]);
            self.emit(Effect::None, self.latency.vector, &writes, &arrived);
        } else {
            self.name(inst.results[0], &arrived);
        }
    }
}
