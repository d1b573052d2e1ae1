//! The size of instructions in the units of LLVM's AMDGPU cost model, which its thresholds are stated in.

use super::body::Body;
use crate::ir::*;

/// A conditional branch, with its handling of the execution mask.
pub const BRANCH: u32 = 5;

/// Library functions are inlined before loops are measured, so they count at their body's size, as
/// `opt -passes='print<cost-model>' -cost-kind=code-size` gives it.
fn of_math(function: Math, ty: Type, approximate: bool) -> u32 {
    use Math::*;
    let (single, double) = match function {
        Floor | Ceil | Trunc | RoundEven | Canonicalize | Ldexp | Frexp | Rcp | Saturate => (1, 2),
        Exp2 if approximate => (1, 2),
        _ if approximate => (2, 2),
        Round | Sqrt => (2, 2),
        Rsqrt => (6, 8),
        Exp | Exp2 | Exp10 => (2, 22),
        Log | Log2 | Log10 => (2, 80),
        Cbrt | Hypot => (15, 28),
        Expm1 => (24, 29),
        Atan => (16, 42),
        Asin | Acos => (18, 72),
        Tanh => (22, 143),
        Erf | Erfc => (30, 72),
        SinPi | CosPi | Atan2 => (44, 50),
        Fmod => (63, 77),
        Sinh | Cosh | Log1p => (104, 121),
        Asinh | Acosh | Atanh => (125, 155),
        Pow => (146, 180),
        Sin | Cos | Tan => (270, 140),
        Gamma | LogGamma => (320, 444),
    };
    if ty == Type::F64 { double } else { single }
}

pub fn of(body: &Body, inst: &InstData) -> u32 {
    let ty = inst.results.first().map_or(Type::I32, |&result| body.ty(result));
    let wide = if ty.bytes() == 8 { 2 } else { 1 };
    let dwords =
        |values: &[Value]| values.iter().map(|&value| body.ty(value).bytes() as usize).sum::<usize>().div_ceil(4);
    let constant = inst.args.get(1).and_then(|&arg| body.as_constant(arg));
    let by_constant = constant.is_some();
    match inst.op {
        Op::Convert(Convert::Bits | Convert::Space | Convert::Truncate) | Op::Pack | Op::Unpack | Op::Arguments => 0,
        Op::Convert(Convert::ZeroExtend) if body.ty(inst.args[0]) != Type::Bool => 0,
        Op::Unary(Unary::FNeg | Unary::FAbs) => 0,
        Op::Offset if by_constant => 0,
        // The scaling of an index is part of LLVM's getelementptr.
        Op::Binary(Binary::Shl | Binary::Mul) if by_constant && ty == Type::I64 => 0,
        Op::Binary(Binary::Mul) => [2, 12][wide as usize - 1],
        // Most dividends are indices that LLVM knows not to be negative, so this is a shift or a mask.
        Op::Binary(Binary::SDiv | Binary::SRem) if constant.is_some_and(u64::is_power_of_two) => wide,
        Op::Binary(Binary::SDiv | Binary::UDiv | Binary::SRem | Binary::URem) => 4,
        Op::Binary(Binary::FDiv) if inst.flags.approximate => 3,
        Op::Binary(Binary::FDiv) => [12, 22][wide as usize - 1],
        // It is fused into the addition that most products feed.
        Op::Binary(Binary::FMul) if inst.flags.contract => wide - 1,
        Op::Binary(Binary::FMin | Binary::FMax) => 2,
        Op::Binary(_) | Op::Fma => wide,
        Op::Math(function) => of_math(function, ty, inst.flags.approximate),
        Op::Call(_) | Op::CallIndirect => 1 + inst.args.len() as u32,
        // The members of a struct, and so of HIP's vectors, are loaded one by one.
        Op::Load(_) => inst.results.len().min(dwords(&inst.results)) as u32,
        Op::Barrier => 3,
        // The descriptors and the scaling of coordinates come with it.
        Op::Image { .. } => 20,
        _ => 1,
    }
}

/// `None` where the instruction must not run unless the source says so.
pub fn to_speculate(body: &Body, module: &Module, inst: &InstData) -> Option<u32> {
    match inst.op {
        op if module.effects(op) != Effects::NONE => None,
        Op::Opaque(opaque) if matches!(module.opaques[opaque].kind, OpaqueKind::Asm | OpaqueKind::Unknown) => None,
        Op::Binary(Binary::SDiv | Binary::UDiv | Binary::SRem | Binary::URem) => {
            body.as_constant(inst.args[1]).filter(|&divisor| divisor != 0).map(|_| of(body, inst))
        }
        // Nothing is free here, so that an arm's length is bounded too.
        _ => Some(of(body, inst).max(1)),
    }
}
