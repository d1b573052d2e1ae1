//! Arithmetic that takes an instruction or a few, and the operations that fold into their users:
//! negation, a multiply before an add, and the other three-operand forms.

use smallvec::{SmallVec, smallvec};

use super::operands::{Dwords, Operand, Shared};
use super::{Lowering, Regs};
use crate::ir::*;
use crate::predict::code::{Class, Effect, Move, Role};

/// A multiply whose factors both have this few bits runs at full rate.
const FAST_MULTIPLY_BITS: u32 = 24;

impl Lowering<'_> {
    /// One instruction that gives `inst`'s result from `args`.
    pub(super) fn single(&mut self, latency: u32, inst: &InstData, args: &[Value]) {
        // A shader runs with the IEEE mode off.
        let is_ieee = self.pipeline.quiets_extremes && !self.unit.module.language.is_shader();
        let quiets = is_ieee && matches!(inst.op, Op::Binary(Binary::FMin | Binary::FMax));
        let sources: SmallVec<[Dwords; 3]> =
            args.iter().map(|&arg| if quiets { self.quieted(arg) } else { self.dwords(arg) }).collect();
        let writes = self.define(inst.results[0]);
        self.operate(latency, &writes, &sources);
    }

    /// A minimum or a maximum wants no signalling NaN, so what no arithmetic in this block has given is copied first.
    fn quieted(&mut self, value: Value) -> Dwords {
        let (dwords, sources) = (self.dwords(value), self.registers_of(&[value]));
        if sources.is_empty()
            || self.local_producer(value).is_some_and(|it| !matches!(it.op, Op::Load(_) | Op::Lane(_)))
        {
            return dwords;
        }
        let quiet = self.share(Shared::Quiet(value), &sources, |this| {
            let copy: Regs = sources.iter().map(|_| this.register(Class::Vector, Role::Temporary)).collect();
            this.operate(if copy.len() > 1 { this.latency.double } else { this.latency.vector }, &copy, &[dwords]);
            copy
        });
        quiet.into_iter().map(Operand::Reg).collect()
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
                let result = self.absolute(self.banks.class(inst.results[0]), self.dwords(inst.args[0])[0]);
                self.adopt(inst.results[0], smallvec![result]);
            }
            _ => self.single(self.latency.vector, inst, &inst.args),
        }
    }

    /// The greater of an integer and its negation.
    pub(super) fn absolute(&mut self, class: Class, value: Operand) -> Operand {
        let negated = self.step(class, self.latency.vector, &[value]);
        self.step(class, self.latency.vector, &[value, negated])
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
        if self.pipeline.narrow_multiply_add {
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

    /// One dword of a select. The condition is the first of its sources.
    pub(super) fn selection(&mut self, class: Class, sources: [Operand; 3]) -> Operand {
        let result = self.register(class, Role::Temporary);
        let instr = self.operate(self.latency.vector, &[result], &sources.map(|source| [source]));
        self.code.instrs[instr].mask = sources[0].reg();
        Operand::Reg(result)
    }

    pub(super) fn select(&mut self, inst: &InstData) {
        if self.result_type(inst) == Type::Bool {
            return self.plain(Effect::None, self.latency.scalar, inst);
        }
        let [condition, a, b] = [0, 1, 2].map(|index| self.dwords(inst.args[index]));
        let class = self.banks.class(inst.results[0]);
        let choose = |(a, b)| if a == b { a } else { self.selection(class, [condition[0], a, b]) };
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
        if id == Id::Lane || !self.pipeline.preloads_ids {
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
