//! The shapes of division and of the maths library, which a compiler expands into tens of instructions.
//!
//! Each is a chain of instructions that keeps some temporaries alive, reads some constants and may
//! branch. The figures here were counted in what LLVM 22 makes of one call.

mod nvidia;
pub mod recipes;

pub use self::nvidia::LIBDEVICE;
use self::recipes::*;
use super::prepare::Unit;
use crate::ir::*;
use crate::target::Target;

/// Each pair is for a float and for a double.
pub struct Library {
    division: [Expansion; 2],
    /// Taking whole quarter turns off an angle, with a slow path for large ones.
    reduction: [Expansion; 2],
    /// A sine, cosine or tangent is of an angle that has been reduced.
    math: fn(Math) -> Option<[Expansion; 2]>,
    /// Its branches are there before instructions are selected, so that code can sink past them.
    branches_early: bool,
}

/// ROCm's device library.
pub static OCML: Library = Library {
    division: DIVISION,
    reduction: [
        Expansion { product_gaps: 5, scalar_constants: 9, masks: 4, ..branching(100, 14, 2) },
        branching(100, 13, 0),
    ],
    math: of_math,
    branches_early: true,
};

#[derive(Clone, Copy)]
pub struct Expansion {
    pub instructions: u32,
    /// Values of the result's width that are live at once, the operands aside.
    pub temporaries: u32,
    /// More of them, where a 64-bit product cannot take the registers of its operands, or must be aligned.
    pub product_gaps: u32,
    /// Constants that need registers where an instruction cannot hold them. All calls share them.
    pub coefficients: u32,
    /// Constants that take SGPRs instead, and the masks that are live at once.
    pub scalar_constants: u32,
    pub masks: u32,
    /// It has control flow of its own, which nothing is scheduled across.
    pub branches: bool,
    /// Its instructions one by one, where they are known. The figures above then do not count.
    pub recipe: &'static [Step],
}

const fn straight(instructions: u32, temporaries: u32, coefficients: u32) -> Expansion {
    Expansion {
        instructions,
        temporaries,
        product_gaps: 0,
        coefficients,
        scalar_constants: 0,
        masks: 0,
        branches: false,
        recipe: &[],
    }
}

const fn branching(instructions: u32, temporaries: u32, coefficients: u32) -> Expansion {
    Expansion { branches: true, ..straight(instructions, temporaries, coefficients) }
}

const fn exact(recipe: &'static [Step]) -> Expansion {
    Expansion { recipe, ..straight(0, 0, 0) }
}

const DIVISION: [Expansion; 2] = [exact(FLOAT_DIVISION), exact(DOUBLE_DIVISION)];
pub const PRINT: Expansion = branching(1000, 32, 0);
pub const WIDE_CONVERSION: Expansion = straight(6, 2, 0);

impl Library {
    /// `None` where a few instructions do it.
    pub fn expansion(&self, function: &Function, inst: &InstData) -> Option<Expansion> {
        use Binary::*;
        let shapes = match inst.op {
            Op::Binary(SDiv | UDiv | SRem | URem) => return of_integer_division(function, inst),
            Op::Binary(FDiv) => self.division,
            Op::Math(Math::Sin | Math::Cos | Math::Tan) if inst.results.len() > 1 => self.reduction,
            Op::Math(math) => (self.math)(math)?,
            _ => return None,
        };
        match function.ty(inst.args[0]) {
            Type::F64 => Some(shapes[1]),
            Type::F32 if inst.flags.approximate => None,
            Type::F32 if inst.flags.within_ulps && inst.op == Op::Binary(FDiv) => None,
            Type::F32 if inst.flags.within_ulps && inst.op == Op::Math(Math::Sqrt) => Some(exact(SCALED)),
            Type::F32 => Some(shapes[0]),
            _ => None,
        }
    }
}

/// Whether the compiler ends a block at `inst`, and starts another after it.
pub fn branches(Unit { compiler, function, target, .. }: &Unit, inst: &InstData) -> bool {
    match inst.op {
        _ if !compiler.library.branches_early => false,
        Op::Atomic(_) => is_swap_loop(function, inst, *target),
        _ => compiler.library.expansion(function, inst).is_some_and(|it| it.branches),
    }
}

/// Whether an atomic has no instruction, and becomes a loop of compare-and-swaps.
pub fn is_swap_loop(function: &Function, inst: &InstData, target: Target) -> bool {
    match inst.op {
        Op::Atomic(Atomic::Update(Binary::FAdd)) => {
            !target.gpu.pipeline.float_atomics && function.ty(inst.args[0]) != Type::Ptr(Space::Shared)
        }
        Op::Atomic(Atomic::Update(_)) => function.ty(inst.args[1]).is_float(),
        _ => false,
    }
}

/// Of 32 bits by a variable there is none: those divisions share their parts with one another.
fn of_integer_division(function: &Function, inst: &InstData) -> Option<Expansion> {
    match (function.ty(inst.args[0]), function.as_constant(inst.args[1])) {
        (_, Some(divisor)) if divisor.is_power_of_two() => Some(straight(2, 1, 0)),
        (Type::I64, Some(_)) => Some(straight(10, 3, 0)),
        (Type::I64, None) => Some(branching(110, 6, 0)),
        (_, Some(_)) => Some(straight(3, 1, 0)),
        (_, None) => None,
    }
}

fn of_math(math: Math) -> Option<[Expansion; 2]> {
    use Math::*;
    Some(match math {
        Floor | Ceil | Trunc | RoundEven | Saturate | Canonicalize | Ldexp | Frexp => return None,
        Round => [straight(6, 2, 0), straight(6, 2, 0)],
        Rcp => DIVISION,
        Sqrt => [exact(FLOAT_ROOT), exact(DOUBLE_ROOT)],
        Rsqrt => [exact(SCALED), exact(DOUBLE_RECIPROCAL_ROOT)],
        Cbrt => [straight(15, 3, 1), straight(30, 6, 0)],
        Exp | Exp10 => [exact(FLOAT_EXPONENTIAL), straight(22, 3, 9)],
        Exp2 => [straight(6, 1, 2), straight(22, 3, 9)],
        Expm1 => [straight(22, 4, 3), straight(29, 4, 9)],
        Log | Log10 => [exact(FLOAT_LOGARITHM), straight(82, 9, 7)],
        Log2 => [straight(6, 1, 2), straight(73, 7, 7)],
        Log1p => [straight(100, 12, 4), straight(119, 11, 7)],
        Pow => [straight(149, 13, 6), straight(196, 13, 16)],
        Sin | Cos => [straight(20, 3, 5), straight(40, 4, 9)],
        Tan => [straight(20, 4, 4), straight(60, 6, 13)],
        SinPi | CosPi => [straight(30, 6, 6), straight(38, 6, 9)],
        Asin | Acos => [straight(18, 3, 1), branching(70, 9, 11)],
        Atan => [straight(16, 3, 1), straight(39, 5, 20)],
        Atan2 => [straight(39, 4, 5), straight(61, 6, 20)],
        Sinh | Cosh => [straight(100, 11, 3), straight(125, 11, 9)],
        Tanh => [branching(29, 5, 4), straight(145, 11, 9)],
        Asinh | Acosh | Atanh => [straight(125, 12, 3), straight(170, 12, 7)],
        Erf => [branching(32, 5, 6), branching(64, 5, 22)],
        Erfc => [straight(45, 8, 3), straight(76, 10, 22)],
        Gamma => [branching(229, 14, 13), branching(595, 17, 30)],
        LogGamma => [branching(254, 9, 30), branching(500, 17, 0)],
        Hypot => [straight(13, 3, 0), straight(27, 5, 0)],
        Fmod => [branching(40, 7, 0), branching(51, 6, 0)],
    })
}
