//! The meaning of the pure operations on constant bits.
//!
//! Folding, constant expressions and the interpreter all ask here, so they cannot disagree. Maths
//! comes from `libm`, and every NaN that arithmetic makes has one bit pattern, so that native code
//! and wasm agree too. A GPU's maths library may differ in the last bits, and denormals are kept.

use half::{bf16, f16};
use libm::Libm;
use smallvec::{SmallVec, smallvec};

use super::{Atomic, Binary, Compare, Convert, Math, Op, Type, Unary};

pub type Results = SmallVec<[u64; 2]>;

/// The results of `op`, given the types of its first argument and first result.
///
/// `None` where it is not pure, divides an integer by zero, or has the wrong number of arguments.
pub fn op(op: Op, from: Type, to: Type, args: &[u64]) -> Option<Results> {
    Some(match (op, args) {
        (Op::Unpack, &[whole]) => smallvec![whole & to.mask(), whole >> to.bits()],
        (Op::Math(Math::Frexp), &[x]) => {
            let (mantissa, exponent) = libm::frexp(to_f64(from, x));
            smallvec![from_f64(from, mantissa), u64::from(exponent as u32)]
        }
        _ => smallvec![single(op, from, to, args)?],
    })
}

/// [`op`], for the operations that have one result.
pub fn single(op: Op, from: Type, to: Type, args: &[u64]) -> Option<u64> {
    Some(match (op, args) {
        (Op::Unary(how), &[a]) => unary(how, to, a),
        (Op::Binary(how), &[a, b]) => binary(how, to, a, b)?,
        (Op::Fma, &[a, b, c]) => fma(to, a, b, c),
        (Op::Compare(how), &[a, b]) => compare(how, from, a, b).into(),
        (Op::Convert(how), &[a]) => convert(how, from, to, a),
        (Op::Select, &[condition, yes, no]) => [no, yes][usize::from(condition != 0)],
        (Op::Pack, &[low, high]) => low | high << from.bits(),
        (Op::Offset, &[pointer, bytes]) => pointer.wrapping_add(bytes) & to.mask(),
        (Op::Math(how), &[a]) if how != Math::Frexp => math(how, to, a, 0),
        (Op::Math(how), &[a, b]) => math(how, to, a, b),
        _ => return None,
    })
}

/// The number that a float's bits stand for. Of a packed pair, the first.
pub fn to_f64(ty: Type, bits: u64) -> f64 {
    match ty {
        Type::F16 | Type::F16x2 => f16::from_bits(bits as u16).to_f64(),
        Type::Bf16 | Type::Bf16x2 => bf16::from_bits(bits as u16).to_f64(),
        Type::F32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

/// The bits of the float nearest to `number`. A packed pair holds it twice.
pub fn from_f64(ty: Type, number: f64) -> u64 {
    let number = if number.is_nan() { f64::NAN } else { number };
    match ty {
        Type::F16 => f16::from_f32(round_to_odd(number)).to_bits().into(),
        Type::Bf16 => bf16::from_f32(round_to_odd(number)).to_bits().into(),
        Type::F16x2 | Type::Bf16x2 => each_half(ty, |half, _| from_f64(half, number)),
        Type::F32 => (number as f32).to_bits().into(),
        _ => number.to_bits(),
    }
}

/// Narrows so that rounding once more, to a half, gives what rounding directly would.
fn round_to_odd(number: f64) -> f32 {
    let nearest = number as f32;
    if f64::from(nearest) == number || !nearest.is_finite() {
        return nearest;
    }
    let towards_zero = nearest.to_bits() - u32::from(f64::from(nearest).abs() > number.abs());
    f32::from_bits(towards_zero | 1)
}

/// Applies `apply` to a scalar, or to both halves of a packed pair. It is handed the scalar's type
/// and a function that picks the right part of an operand.
fn each_half(ty: Type, apply: impl Fn(Type, &dyn Fn(u64) -> u64) -> u64) -> u64 {
    let half = match ty {
        Type::F16x2 => Type::F16,
        Type::Bf16x2 => Type::Bf16,
        _ => return apply(ty, &|bits| bits),
    };
    apply(half, &|bits| bits & half.mask()) | apply(half, &|bits| bits >> half.bits()) << half.bits()
}

/// The sign bit of a scalar, or both of a packed pair.
pub fn sign_bits(ty: Type) -> u64 {
    each_half(ty, |scalar, _| 1 << (scalar.bits() - 1))
}

pub fn unary(op: Unary, ty: Type, a: u64) -> u64 {
    let unused = 64 - ty.bits();
    match op {
        Unary::FNeg => a ^ sign_bits(ty),
        Unary::FAbs => a & !sign_bits(ty),
        Unary::Abs => ty.signed(a).unsigned_abs() & ty.mask(),
        Unary::PopCount => a.count_ones().into(),
        Unary::LeadingZeros => (a.leading_zeros() - unused).into(),
        Unary::TrailingZeros => a.trailing_zeros().min(ty.bits()).into(),
        Unary::BitReverse => a.reverse_bits() >> unused,
    }
}

/// `None` for an integer division by zero.
pub fn binary(op: Binary, ty: Type, a: u64, b: u64) -> Option<u64> {
    let (signed_a, signed_b) = (ty.signed(a), ty.signed(b));
    let count = b as u32 & (ty.bits() - 1);
    // An `f64` has over twice the digits of the narrower types, so rounding twice does no harm.
    let float = |apply: fn(f64, f64) -> f64| {
        each_half(ty, |ty, part| from_f64(ty, apply(to_f64(ty, part(a)), to_f64(ty, part(b)))))
    };
    let bits = match op {
        Binary::SDiv | Binary::UDiv | Binary::SRem | Binary::URem if b == 0 => return None,
        Binary::Add => a.wrapping_add(b),
        Binary::Sub => a.wrapping_sub(b),
        Binary::Mul => a.wrapping_mul(b),
        Binary::SMulHigh => ((i128::from(signed_a) * i128::from(signed_b)) >> ty.bits()) as u64,
        Binary::UMulHigh => ((u128::from(a) * u128::from(b)) >> ty.bits()) as u64,
        Binary::SDiv => signed_a.wrapping_div(signed_b) as u64,
        Binary::UDiv => a / b,
        Binary::SRem => signed_a.wrapping_rem(signed_b) as u64,
        Binary::URem => a % b,
        Binary::And => a & b,
        Binary::Or => a | b,
        Binary::Xor => a ^ b,
        Binary::Shl => a << count,
        Binary::LShr => a >> count,
        Binary::AShr => (signed_a >> count) as u64,
        Binary::SMin => signed_a.min(signed_b) as u64,
        Binary::SMax => signed_a.max(signed_b) as u64,
        Binary::UMin => a.min(b),
        Binary::UMax => a.max(b),
        Binary::FAdd => float(|a, b| a + b),
        Binary::FSub => float(|a, b| a - b),
        Binary::FMul => float(|a, b| a * b),
        Binary::FDiv => float(|a, b| a / b),
        Binary::FMin => float(|a, b| if b.is_nan() || !a.is_nan() && a.total_cmp(&b).is_le() { a } else { b }),
        Binary::FMax => float(|a, b| if b.is_nan() || !a.is_nan() && a.total_cmp(&b).is_ge() { a } else { b }),
        Binary::CopySign => a & !sign_bits(ty) | b & sign_bits(ty),
    };
    Some(bits & ty.mask())
}

pub fn fma(ty: Type, a: u64, b: u64, c: u64) -> u64 {
    each_half(ty, |ty, part| {
        let [a, b, c] = [a, b, c].map(|bits| to_f64(ty, part(bits)));
        from_f64(ty, if ty == Type::F32 { libm::fmaf(a as f32, b as f32, c as f32).into() } else { libm::fma(a, b, c) })
    })
}

pub fn compare(op: Compare, ty: Type, a: u64, b: u64) -> bool {
    match op {
        Compare::Eq => a == b,
        Compare::Ne => a != b,
        Compare::SLt => ty.signed(a) < ty.signed(b),
        Compare::SLe => ty.signed(a) <= ty.signed(b),
        Compare::ULt => a < b,
        Compare::ULe => a <= b,
        Compare::FEq => to_f64(ty, a) == to_f64(ty, b),
        Compare::FNe => to_f64(ty, a) != to_f64(ty, b),
        Compare::FLt => to_f64(ty, a) < to_f64(ty, b),
        Compare::FLe => to_f64(ty, a) <= to_f64(ty, b),
    }
}

/// A change of space keeps the bits, which is right for a null pointer.
pub fn convert(how: Convert, from: Type, to: Type, a: u64) -> u64 {
    let bits = match how {
        Convert::Truncate | Convert::ZeroExtend | Convert::Bits | Convert::Space => a,
        Convert::SignExtend => from.signed(a) as u64,
        Convert::Float => from_f64(to, to_f64(from, a)),
        Convert::FloatToSigned => {
            let most = (to.mask() >> 1) as i64;
            (to_f64(from, a) as i64).clamp(-most - 1, most) as u64
        }
        Convert::FloatToUnsigned => (to_f64(from, a) as u64).min(to.mask()),
        Convert::SignedToFloat if to == Type::F32 => (from.signed(a) as f32).to_bits().into(),
        Convert::UnsignedToFloat if to == Type::F32 => (a as f32).to_bits().into(),
        Convert::SignedToFloat => from_f64(to, from.signed(a) as f64),
        Convert::UnsignedToFloat => from_f64(to, a as f64),
    };
    bits & to.mask()
}

/// Works in `f64` and rounds once. A function of one argument ignores `b`; `Frexp` gives its mantissa.
pub fn math(function: Math, ty: Type, a: u64, b: u64) -> u64 {
    each_half(ty, |ty, part| {
        let second = if function == Math::Ldexp { f64::from(b as i32) } else { to_f64(ty, part(b)) };
        from_f64(ty, real(function, to_f64(ty, part(a)), second))
    })
}

fn real(function: Math, x: f64, y: f64) -> f64 {
    type F = Libm<f64>;
    match function {
        Math::Floor => F::floor(x),
        Math::Ceil => F::ceil(x),
        Math::Trunc => F::trunc(x),
        Math::Round => F::round(x),
        Math::RoundEven => F::rint(x),
        Math::Saturate if x > 0.0 => x.min(1.0),
        Math::Saturate => 0.0,
        Math::Canonicalize => x,
        Math::Rcp => 1.0 / x,
        Math::Sqrt => F::sqrt(x),
        Math::Rsqrt => 1.0 / F::sqrt(x),
        Math::Cbrt => F::cbrt(x),
        Math::Exp => F::exp(x),
        Math::Exp2 => F::exp2(x),
        Math::Exp10 => F::exp10(x),
        Math::Expm1 => F::expm1(x),
        Math::Log => F::log(x),
        Math::Log2 => F::log2(x),
        Math::Log10 => F::log10(x),
        Math::Log1p => F::log1p(x),
        Math::Pow => F::pow(x, y),
        Math::Sin => F::sin(x),
        Math::Cos => F::cos(x),
        Math::Tan => F::tan(x),
        Math::SinPi => sin_pi(x),
        Math::CosPi => sin_pi(0.5 - F::fmod(x.abs(), 2.0)),
        Math::Asin => F::asin(x),
        Math::Acos => F::acos(x),
        Math::Atan => F::atan(x),
        Math::Atan2 => F::atan2(x, y),
        Math::Sinh => F::sinh(x),
        Math::Cosh => F::cosh(x),
        Math::Tanh => F::tanh(x),
        Math::Asinh => F::asinh(x),
        Math::Acosh => F::acosh(x),
        Math::Atanh => F::atanh(x),
        Math::Erf => F::erf(x),
        Math::Erfc => F::erfc(x),
        Math::Gamma => F::tgamma(x),
        Math::LogGamma => F::lgamma(x),
        Math::Hypot => F::hypot(x, y),
        Math::Fmod => F::fmod(x, y),
        Math::Ldexp => F::ldexp(x, y as i32),
        Math::Frexp => F::frexp(x).0,
    }
}

/// Reduces before it multiplies, so that whole numbers give exactly zero.
fn sin_pi(x: f64) -> f64 {
    let turn = libm::remainder(x, 2.0);
    let folded = if turn.abs() > 0.5 { 1f64.copysign(turn) - turn } else { turn };
    libm::sin(std::f64::consts::PI * folded)
}

/// What an atomic leaves in memory. `operands` are its arguments after the pointer.
pub fn atomic(op: Atomic, ty: Type, old: u64, operands: &[u64]) -> Option<u64> {
    Some(match (op, operands) {
        (Atomic::Update(how), &[value]) => binary(how, ty, old, value)?,
        (Atomic::Exchange, &[value]) => value,
        (Atomic::CompareSwap, &[expected, value]) if old == expected => value,
        (Atomic::CompareSwap, [_, _]) => old,
        (Atomic::Increment, &[limit]) if old >= limit => 0,
        (Atomic::Increment, [_]) => old + 1,
        (Atomic::Decrement, &[limit]) if old == 0 || old > limit => limit,
        (Atomic::Decrement, [_]) => old - 1,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_wrap_at_their_own_width() {
        assert_eq!(binary(Binary::Add, Type::I8, 0xff, 2), Some(1));
        assert_eq!(binary(Binary::AShr, Type::I16, 0x8000, 17), Some(0xc000));
        assert_eq!(binary(Binary::SDiv, Type::I32, 0x8000_0000, 0xffff_ffff), Some(0x8000_0000));
        assert_eq!(binary(Binary::SMulHigh, Type::I32, 0xffff_ffff, 5), Some(0xffff_ffff));
        assert_eq!(binary(Binary::URem, Type::I32, 1, 0), None);
        assert_eq!(unary(Unary::LeadingZeros, Type::I32, 0), 32);
    }

    #[test]
    fn floats_saturate_when_they_become_integers() {
        let to_int = |how, number| convert(how, Type::F32, Type::I16, from_f64(Type::F32, number));
        assert_eq!([1e9, -1e9, f64::NAN, -1.9].map(|x| to_int(Convert::FloatToSigned, x)), [0x7fff, 0x8000, 0, 0xffff]);
        assert_eq!([1e9, -3.0].map(|x| to_int(Convert::FloatToUnsigned, x)), [0xffff, 0]);
    }

    #[test]
    fn a_half_is_rounded_once() {
        let just_past_a_tie = 1.0 + 2f64.powi(-11) + 2f64.powi(-40);
        assert_eq!(from_f64(Type::F16, just_past_a_tie), 0x3c01);
    }

    #[test]
    fn a_packed_pair_works_half_by_half() {
        assert_eq!(binary(Binary::FAdd, Type::F16x2, 0x4000_3c00, 0x3c00_3c00), Some(0x4200_4000));
        assert_eq!(unary(Unary::FNeg, Type::F16x2, 0x8000_3c00), 0x0000_bc00);
    }
}
