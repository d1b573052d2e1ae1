//! Division and the maths library, which the compiler expands into tens of instructions.
//!
//! Each is modelled by its shape alone: a chain of instructions that keeps some temporaries alive,
//! reads some constants and may branch. The figures were counted in what LLVM 19 makes of one call.

use smallvec::{SmallVec, smallvec};

use super::operands::{Dwords, Operand, Shared};
use super::{Lowering, Regs};
use crate::ir::*;
use crate::predict::code::{Class, Effect, Reg, Role};

/// Past this many instructions a chain hides any latency, so a longer one is cut short.
const LONGEST_CHAIN: u32 = 64;
/// The share of an expansion's instructions that lie on its longest path. The others overlap with those.
const SERIAL_PERCENT: u32 = 60;

#[derive(Clone, Copy)]
struct Expansion {
    instructions: u32,
    /// Values of the result's width that are live at once, the operands aside.
    temporaries: u32,
    /// Constants that need registers where an instruction cannot hold them. All calls share them.
    coefficients: u32,
    /// It has control flow of its own, which nothing is scheduled across.
    branches: bool,
}

const fn straight(instructions: u32, temporaries: u32, coefficients: u32) -> Expansion {
    Expansion { instructions, temporaries, coefficients, branches: false }
}

const fn branching(instructions: u32, temporaries: u32, coefficients: u32) -> Expansion {
    Expansion { instructions, temporaries, coefficients, branches: true }
}

const QUICK: Expansion = straight(2, 1, 0);
const FLOAT_DIVISION: Expansion = straight(11, 4, 0);
const DOUBLE_DIVISION: Expansion = straight(11, 4, 0);
/// An integer division is the divisor's reciprocal, and then a product with two corrections.
const RECIPROCAL: Expansion = straight(8, 2, 0);
const QUOTIENT: Expansion = straight(11, 3, 0);
const SIGNED_QUOTIENT: Expansion = straight(16, 4, 0);
const CONSTANT_QUOTIENT: Expansion = straight(3, 1, 0);
const WIDE_DIVISION: Expansion = branching(110, 6, 0);
const WIDE_CONSTANT_QUOTIENT: Expansion = straight(10, 3, 0);
const PRINT: Expansion = branching(1000, 32, 0);
const WIDE_CONVERSION: Expansion = straight(6, 2, 0);

/// The expansions for a float and for a double; `None` where one instruction does it.
fn of_math(math: Math) -> Option<[Expansion; 2]> {
    use Math::*;
    Some(match math {
        Floor | Ceil | Trunc | RoundEven | Saturate | Canonicalize | Ldexp | Frexp => return None,
        Round => [straight(6, 2, 0), straight(6, 2, 0)],
        Rcp => [FLOAT_DIVISION, DOUBLE_DIVISION],
        Sqrt => [straight(16, 4, 1), straight(18, 3, 0)],
        Rsqrt => [straight(6, 1, 0), straight(8, 2, 0)],
        Cbrt => [straight(15, 3, 1), straight(30, 6, 0)],
        Exp | Exp10 => [straight(12, 3, 1), straight(22, 3, 9)],
        Exp2 => [straight(6, 1, 2), straight(22, 3, 9)],
        Expm1 => [straight(22, 4, 5), straight(29, 4, 9)],
        Log | Log10 => [straight(12, 2, 2), straight(82, 9, 7)],
        Log2 => [straight(6, 1, 2), straight(73, 7, 7)],
        Log1p => [straight(100, 12, 4), straight(119, 11, 7)],
        Pow => [straight(149, 12, 5), straight(196, 12, 16)],
        Sin | Cos => [branching(104, 14, 7), branching(125, 12, 9)],
        Tan => [branching(105, 14, 6), branching(148, 12, 13)],
        SinPi | CosPi => [straight(30, 6, 6), straight(38, 6, 9)],
        Asin | Acos => [straight(18, 3, 4), branching(70, 9, 11)],
        Atan => [straight(16, 3, 6), straight(39, 5, 20)],
        Atan2 => [straight(39, 4, 10), straight(61, 6, 20)],
        Sinh | Cosh => [straight(100, 11, 3), straight(125, 11, 9)],
        Tanh => [branching(29, 5, 4), straight(145, 11, 9)],
        Asinh | Acosh | Atanh => [straight(125, 12, 3), straight(170, 12, 7)],
        Erf => [branching(32, 5, 6), branching(64, 5, 22)],
        Erfc => [straight(45, 8, 8), straight(76, 10, 22)],
        Gamma => [branching(229, 14, 13), branching(595, 17, 30)],
        LogGamma => [branching(254, 9, 30), branching(500, 17, 0)],
        Hypot => [straight(13, 3, 0), straight(27, 4, 0)],
        Fmod => [branching(40, 7, 0), branching(51, 6, 0)],
    })
}

impl Lowering<'_> {
    pub(super) fn math(&mut self, math: Math, inst: &InstData) {
        let ty = self.function.ty(inst.args[0]);
        let operands = self.registers_of(&inst.args);
        // Functions that share their polynomials.
        let family = Op::Math(if math == Math::Cos { Math::Sin } else { math });
        match of_math(math) {
            None if inst.results.len() > 1 => self.plain(Effect::None, self.latency.vector, inst),
            None => self.float(inst, &inst.args),
            Some([_, double]) if ty == Type::F64 => self.expand(double, family, inst, &operands),
            Some(_) if inst.flags.approximate || ty != Type::F32 => self.quick(inst),
            Some([float, _]) => self.expand(float, family, inst, &operands),
        }
    }

    /// The hardware's own approximation, of the last operand, and a multiply.
    fn quick(&mut self, inst: &InstData) {
        let sources: Dwords = inst.args.iter().map(|&arg| self.dwords(arg)[0]).collect();
        let (others, last) = sources.split_at(sources.len() - 1);
        let estimate = self.step(Class::Vector, self.latency.transcendental, last);
        let alone = matches!(inst.op, Op::Math(Math::Rcp | Math::Sqrt | Math::Rsqrt | Math::Exp2 | Math::Log2));
        let scaled: Dwords = others.iter().copied().chain([estimate]).collect();
        let result = if alone { estimate } else { self.step(Class::Vector, self.latency.vector, &scaled) };
        self.adopt(inst.results[0], smallvec![result]);
    }

    pub(super) fn divide(&mut self, op: Binary, inst: &InstData) {
        let (ty, divisor) = (self.function.ty(inst.results[0]), inst.args[1]);
        let mut operands = self.registers_of(&inst.args);
        let by_constant = self.function.as_constant(divisor);
        let expansion = match ty {
            Type::F64 => DOUBLE_DIVISION,
            Type::F32 if !inst.flags.approximate => FLOAT_DIVISION,
            _ if ty.is_float() => return self.quick(inst),
            _ if by_constant.is_some_and(u64::is_power_of_two) => QUICK,
            Type::I64 if by_constant.is_some() => WIDE_CONSTANT_QUOTIENT,
            Type::I64 => WIDE_DIVISION,
            _ if by_constant.is_some() => CONSTANT_QUOTIENT,
            _ => {
                let sources = self.registers_of(&[divisor]);
                let class = self.banks.class(divisor);
                let reciprocal = |this: &mut Self| this.chain(RECIPROCAL, inst.op, Type::I32, class, &sources);
                operands.extend(self.share(Shared::Reciprocal(divisor), &sources, reciprocal));
                if matches!(op, Binary::SDiv | Binary::SRem) { SIGNED_QUOTIENT } else { QUOTIENT }
            }
        };
        self.expand(expansion, inst.op, inst, &operands);
    }

    /// `printf` is inlined, with its whole protocol for calling the host.
    pub(super) fn print(&mut self, inst: &InstData) {
        let status = self.chain(PRINT, inst.op, Type::I32, Class::Vector, &self.registers_of(&inst.args));
        let results = self.define_all(&inst.results);
        self.emit(Effect::Fence, self.latency.scalar, &results, &status);
    }

    pub(super) fn convert_wide(&mut self, inst: &InstData) {
        self.expand(WIDE_CONVERSION, inst.op, inst, &self.registers_of(&inst.args));
    }

    fn expand(&mut self, expansion: Expansion, family: Op, inst: &InstData, operands: &[Reg]) {
        let result = inst.results[0];
        let regs = self.chain(expansion, family, self.function.ty(result), self.banks.class(result), operands);
        self.adopt(result, regs.into_iter().map(Operand::Reg).collect());
    }

    /// Each instruction reads the one before it. The first few results are also read again later.
    fn chain(&mut self, expansion: Expansion, family: Op, ty: Type, class: Class, operands: &[Reg]) -> Regs {
        let (length, held) = (expansion.instructions.min(LONGEST_CHAIN) as usize, expansion.temporaries as usize);
        let latency = match (class, ty) {
            (Class::Scalar, _) => self.latency.scalar,
            (_, Type::F64) => self.latency.double,
            _ => self.latency.vector,
        };
        let latency = (latency * SERIAL_PERCENT).div_ceil(100);
        let mut links: Vec<SmallVec<[Reg; 2]>> = Vec::with_capacity(length);
        let mut coefficients = 0..expansion.coefficients;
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

    fn coefficient(&mut self, family: Op, ty: Type, number: u32) -> Regs {
        let class = match ty {
            Type::F64 if self.pipeline.vector_coefficients => Class::Vector,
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
