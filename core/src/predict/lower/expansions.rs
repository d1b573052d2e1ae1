//! Lowers the division of floats and the maths library, each as a chain of instructions of the shape that `library` gives.

use smallvec::{SmallVec, smallvec};

use super::operands::{Dwords, Operand, Shared};
use super::{Lowering, Regs};
use crate::ir::*;
use crate::predict::code::{Class, Effect, Reg, Role};
use crate::predict::library::recipes::{K0, Kind, Step, X};
use crate::predict::library::{self, Expansion};
use crate::predict::prepare::Unit;

/// Past this many instructions a chain hides any latency, so a longer one is cut short.
const LONGEST_CHAIN: u32 = 64;
/// From this many instructions, the shape of the real thing matters.
const LONG_EXPANSION: u32 = 20;
/// The share of an expansion's instructions that lie on its longest path. The others overlap with those.
const SERIAL_PERCENT: u32 = 60;
/// From this latency on the scheduler overlaps the strands of one long expansion, which takes so many more temporaries.
const SLOW_CYCLES: u32 = 16;
const STRANDS_PERCENT: usize = 30;

/// The operation that stands for all that share a polynomial.
fn family(op: Op) -> Op {
    match op {
        Op::Math(Math::Cos) => Op::Math(Math::Sin),
        Op::Math(Math::Exp2 | Math::Exp10) => Op::Math(Math::Exp),
        Op::Math(Math::Log2 | Math::Log10) => Op::Math(Math::Log),
        _ => op,
    }
}

/// The families of functions of a double that are called more than once.
pub fn repeated_families(unit: &Unit) -> Vec<Op> {
    let (mut seen, mut repeated) = (Vec::new(), Vec::new());
    let is_call = |inst: &&InstData| matches!((inst.op, &inst.results[..]), (Op::Math(_), &[it]) if unit.function.ty(it) == Type::F64);
    for family in unit.insts().filter(is_call).map(|inst| family(inst.op)) {
        let list = if seen.contains(&family) { &mut repeated } else { &mut seen };
        list.extend((!list.contains(&family)).then_some(family));
    }
    repeated
}

impl Lowering<'_> {
    pub(super) fn math(&mut self, math: Math, inst: &InstData) {
        use Math::*;
        match (self.unit.compiler.library.expansion(self.function, inst), math) {
            (Some(expansion), _) => self.expand(expansion, inst, &self.registers_of(&inst.args)),
            (None, Frexp) => self.plain(Effect::None, self.latency.vector, inst),
            (None, Floor | Ceil | Trunc | RoundEven | Saturate | Canonicalize | Ldexp) => self.float(inst, &inst.args),
            (None, _) => self.quick(inst),
        }
    }

    /// The hardware's own approximation, of the last operand, and a multiply.
    pub(super) fn quick(&mut self, inst: &InstData) {
        let sources: Dwords = inst.args.iter().map(|&arg| self.dwords(arg)[0]).collect();
        let (others, last) = sources.split_at(sources.len() - 1);
        let estimate = self.step(Class::Vector, self.latency.transcendental, last);
        let alone = matches!(inst.op, Op::Math(Math::Rcp | Math::Sqrt | Math::Rsqrt | Math::Exp2 | Math::Log2));
        let scaled: Dwords = others.iter().copied().chain([estimate]).collect();
        let result = if alone { estimate } else { self.step(Class::Vector, self.latency.vector, &scaled) };
        self.adopt(inst.results[0], smallvec![result]);
    }

    /// `printf` is inlined, with its whole protocol for calling the host.
    pub(super) fn print(&mut self, inst: &InstData) {
        let status = self.chain(library::PRINT, inst.op, Type::I32, Class::Vector, &self.registers_of(&inst.args));
        let results = self.define_all(&inst.results);
        self.emit(Effect::Fence, self.latency.scalar, &results, &status);
    }

    pub(super) fn convert_wide(&mut self, inst: &InstData) {
        self.expand(library::WIDE_CONVERSION, inst, &self.registers_of(&inst.args));
    }

    pub(super) fn expand(&mut self, expansion: Expansion, inst: &InstData, operands: &[Reg]) {
        let result = inst.results[0];
        if !expansion.recipe.is_empty() {
            let operands = [0, inst.args.len() - 1].map(|index| self.dwords(inst.args[index]));
            let dwords = self.follow(expansion.recipe, inst.op, self.function.ty(result), Class::Vector, &operands);
            return self.adopt(result, dwords);
        }
        let regs = self.chain(expansion, family(inst.op), self.function.ty(result), self.banks.class(result), operands);
        let dwords: Dwords = regs.into_iter().map(Operand::Reg).collect();
        for &quadrant in &inst.results[1..] {
            let turns = self.step(Class::Vector, self.latency.vector, &dwords[..1]);
            self.adopt(quadrant, smallvec![turns]);
        }
        self.adopt(result, dwords);
    }

    /// Emits the steps of `recipe` for the `unit` that works on registers of that class.
    pub(super) fn follow(&mut self, recipe: &[Step], op: Op, ty: Type, unit: Class, operands: &[Dwords]) -> Dwords {
        let latency = self.latency;
        let arithmetic = if ty == Type::F64 { latency.double } else { latency.vector };
        let mut results: SmallVec<[Dwords; 20]> = SmallVec::new();
        for &(kind, steps) in recipe {
            let mut sources: SmallVec<[Dwords; 3]> = SmallVec::new();
            for &read in steps {
                sources.push(match read {
                    X..K0 => operands[usize::from(read - X)].clone(),
                    K0.. => self.coefficient(op, ty, (read - K0).into()).into_iter().map(Operand::Reg).collect(),
                    _ => results[usize::from(read)].clone(),
                });
            }
            let (class, dwords, latency) = match kind {
                Kind::Test => (Class::Scalar, 1, arithmetic),
                Kind::Product => (unit, 1, latency.multiply),
                Kind::Word => (unit, 1, latency.vector),
                Kind::Transcendental => (unit, ty.dwords(), latency.transcendental.max(arithmetic)),
                Kind::Arithmetic | Kind::Flagged => (unit, ty.dwords(), arithmetic),
            };
            let writes: Regs = (0..dwords).map(|_| self.register(class, Role::Temporary)).collect();
            if kind == Kind::Test {
                self.code.regs[writes[0]].dwords = self.unit.target.lane_mask_sgprs() as u8;
            }
            let instr = self.operate(latency, &writes, &sources);
            let is_test = |read: &&u8| recipe.get(usize::from(**read)).is_some_and(|step| step.0 == Kind::Test);
            let data = &mut self.code.instrs[instr];
            data.flagged = kind == Kind::Flagged;
            data.mask = steps.iter().find(is_test).and_then(|&test| results[usize::from(test)][0].reg());
            results.push(writes.into_iter().map(Operand::Reg).collect());
        }
        results.pop().unwrap_or_default()
    }

    /// Each instruction reads the one before it. The first few results are also read again later.
    fn chain(&mut self, expansion: Expansion, family: Op, ty: Type, class: Class, operands: &[Reg]) -> Regs {
        self.code.has_stand_ins |= expansion.instructions >= LONG_EXPANSION;
        let length = expansion.instructions.min(LONGEST_CHAIN) as usize;
        let latency = match (class, ty) {
            (Class::Scalar, _) => self.latency.scalar,
            (_, Type::F64) => self.latency.double,
            _ => self.latency.vector,
        };
        let overlaps = expansion.branches && latency >= SLOW_CYCLES && self.selection.overlaps_strands;
        let has_gaps = self.pipeline.early_products || self.unit.target.gpu.aligned_tuples;
        let temporaries = expansion.temporaries + if has_gaps { expansion.product_gaps } else { 0 };
        let held = temporaries as usize * (100 + if overlaps { STRANDS_PERCENT } else { 0 }) / 100;
        let latency = (latency * SERIAL_PERCENT).div_ceil(100);
        let mut links: Vec<SmallVec<[Reg; 2]>> = Vec::with_capacity(length);
        let mut coefficients = 0..expansion.coefficients;
        let mut scalars = Regs::new();
        for index in 0..length {
            let is_last = index + 1 == length;
            let mut reads: Regs = if index == 0 || is_last { operands.into() } else { Regs::new() };
            let waiting = index.checked_sub(held).filter(|&oldest| oldest < held).map(|oldest| &links[oldest]);
            reads.extend(waiting.into_iter().chain(links.last()).flatten().copied());
            if index >= length / 2
                && let Some(number) = coefficients.next()
            {
                reads.extend(self.coefficient(family, ty, number));
            }
            if index == 2 {
                scalars = self.scalars_of(expansion, family, ty);
            } else if index == length / 2 {
                reads.append(&mut scalars);
            }
            let writes: SmallVec<[Reg; 2]> = (0..ty.dwords()).map(|_| self.register(class, Role::Temporary)).collect();
            self.tie(&writes);
            let effect = if expansion.branches && index == 1 { Effect::Boundary } else { Effect::None };
            self.emit(effect, latency, &writes, &reads);
            if expansion.branches && index == length / 2 {
                self.emit(Effect::Boundary, latency, &[], &[]);
            }
            links.push(writes);
        }
        links.pop().into_iter().flatten().collect()
    }

    /// The SGPRs that an expansion holds in its first half. In a loop its constants are hoisted, and stay live.
    fn scalars_of(&mut self, expansion: Expansion, family: Op, ty: Type) -> Regs {
        let mut regs = Regs::new();
        if expansion.scalar_constants > 0 && !self.pipeline.literals_anywhere && self.home_of(&[]) != self.block {
            regs = self.share(Shared::Scalars(family, ty), &[], |this| {
                (0..expansion.scalar_constants).map(|_| this.copy(Class::Scalar, Operand::Literal(0))).collect()
            });
        }
        for _ in 0..expansion.masks {
            let mask = self.register(Class::Scalar, Role::Temporary);
            self.code.regs[mask].dwords = self.unit.target.lane_mask_sgprs() as u8;
            self.emit(Effect::None, self.latency.scalar, &[mask], &[]);
            regs.push(mask);
        }
        regs
    }

    fn coefficient(&mut self, family: Op, ty: Type, number: u32) -> Regs {
        let class = match ty {
            Type::F64 if self.pipeline.vector_coefficients && !self.repeated_families.contains(&family) => {
                Class::Vector
            }
            // The first step of a polynomial reads two constants.
            Type::F64 if number == 0 && !self.pipeline.literals_anywhere => Class::Vector,
            Type::F64 => Class::Scalar,
            _ if self.pipeline.literals_anywhere => return Regs::new(),
            _ => Class::Vector,
        };
        self.share(Shared::Coefficient(family, ty, number), &[], |this| {
            let regs: Regs = (0..ty.dwords()).map(|_| this.register(class, Role::Constant)).collect();
            this.tie(&regs);
            this.emit(Effect::None, this.latency.scalar, &regs, &[]);
            regs
        })
    }
}
