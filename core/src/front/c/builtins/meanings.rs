//! The operations that `__op("name")` can give a built-in function.
//!
//! After the name may come `quick`, for the hardware's approximation, or a number: an axis, or how
//! many coordinates an image store has.

use crate::ir::{Atomic, Binary, Effects, Id, Image, Lane, Math, Op, Spread, Unary};

#[derive(Clone, Copy)]
pub struct Meaning {
    pub action: Action,
    pub number: Option<u8>,
    pub quick: bool,
}

#[derive(Clone, Copy)]
pub enum Action {
    /// Converts the arguments to the result's type, and applies to each element the operation for
    /// signed, unsigned or float elements.
    Each([Op; 3]),
    /// The arguments' scalars are the operands, and the result's scalars the results.
    Plain(Op),
    /// Takes no operands, whatever the arguments.
    Effect(Op),
    /// `pointer, value`, for signed, unsigned or float results. Further arguments are left out.
    Atomic([Atomic; 3]),
    /// `handle, coordinates...`. An argument of an enum type, which is a sampler, is left out.
    Image(Image),
    /// `a, b, c`. Further arguments are left out.
    Matrix,
    /// `value, lane`, for a value of any type.
    Lanes(Lane),
    Id(Id),
    /// The first argument's bits, as the result's type.
    Bits,
    /// The first argument, converted to the result's type.
    Convert,
    /// The arguments, as a list in braces for the result's type.
    Join,
    /// `pointer`
    Load,
    /// `pointer, value`
    Store,
    /// Gives zero.
    Nothing,
    Opaque(Effects, Spread),
}

impl Action {
    pub fn fewest_arguments(self) -> usize {
        match self {
            Action::Matrix => 3,
            Action::Store | Action::Atomic(_) => 2,
            Action::Each(_) | Action::Image(_) | Action::Lanes(_) | Action::Bits | Action::Convert | Action::Load => 1,
            _ => 0,
        }
    }
}

/// What a function's asm label means. In the user's text, only LLVM's intrinsics mean something.
pub fn meaning(label: &str, builtin: bool) -> Option<Meaning> {
    let mut words = if builtin { label } else { llvm_intrinsic(label.strip_prefix("llvm.")?) }.split(' ');
    let (action, modifier) = (action(words.next()?)?, words.next());
    Some(Meaning { action, number: modifier.and_then(|number| number.parse().ok()), quick: modifier == Some("quick") })
}

fn llvm_intrinsic(name: &str) -> &'static str {
    const BY_PREFIX: &[(&str, &str)] = &[
        ("fptosi.sat", "convert"),
        ("fptoui.sat", "convert"),
        ("amdgcn.image.store", "writes"),
        ("amdgcn.image.", "reads"),
    ];
    BY_PREFIX.iter().find(|(prefix, _)| name.starts_with(prefix)).map_or("anything", |(_, meaning)| meaning)
}

fn action(name: &str) -> Option<Action> {
    use Binary::*;
    let each = |op| Action::Each([op; 3]);
    let update = |ops: [Binary; 3]| Action::Atomic(ops.map(Atomic::Update));
    Some(match name {
        "min" => Action::Each([SMin, UMin, FMin].map(Op::Binary)),
        "max" => Action::Each([SMax, UMax, FMax].map(Op::Binary)),
        "add" => Action::Each([Add, Add, FAdd].map(Op::Binary)),
        "sub" => Action::Each([Sub, Sub, FSub].map(Op::Binary)),
        "mul" => Action::Each([Mul, Mul, FMul].map(Op::Binary)),
        "div" => Action::Each([SDiv, UDiv, FDiv].map(Op::Binary)),
        "mul_high" => Action::Each([SMulHigh, UMulHigh, FMul].map(Op::Binary)),
        "abs" => Action::Each([Unary::Abs, Unary::Abs, Unary::FAbs].map(Op::Unary)),
        "copysign" => each(Op::Binary(CopySign)),
        "fma" => each(Op::Fma),
        "popcount" => each(Op::Unary(Unary::PopCount)),
        "leading_zeros" => each(Op::Unary(Unary::LeadingZeros)),
        "trailing_zeros" => each(Op::Unary(Unary::TrailingZeros)),
        "bit_reverse" => each(Op::Unary(Unary::BitReverse)),
        "ldexp" => Action::Plain(Op::Math(Math::Ldexp)),
        "frexp" => Action::Plain(Op::Math(Math::Frexp)),
        "bits" => Action::Bits,
        "convert" => Action::Convert,
        "join" => Action::Join,
        "load" => Action::Load,
        "store" => Action::Store,
        "copy" => Action::Plain(Op::Copy),
        "fill" => Action::Plain(Op::Fill),
        "prefetch" => Action::Plain(Op::Prefetch),
        "arguments" => Action::Plain(Op::Arguments),
        "thread_id" => Action::Id(Id::Thread),
        "group_id" => Action::Id(Id::Group),
        "group_size" => Action::Id(Id::GroupSize),
        "group_count" => Action::Id(Id::GroupCount),
        "lane_id" => Action::Id(Id::Lane),
        "barrier" => Action::Effect(Op::Barrier),
        "fence" => Action::Effect(Op::Fence),
        "sched_barrier" => Action::Effect(Op::SchedBarrier),
        "atomic_add" => update([Add, Add, FAdd]),
        "atomic_sub" => update([Sub, Sub, FSub]),
        "atomic_min" => update([SMin, UMin, FMin]),
        "atomic_max" => update([SMax, UMax, FMax]),
        "atomic_and" => update([And; 3]),
        "atomic_or" => update([Or; 3]),
        "atomic_xor" => update([Xor; 3]),
        "atomic_exchange" => Action::Atomic([Atomic::Exchange; 3]),
        "atomic_compare_swap" => Action::Atomic([Atomic::CompareSwap; 3]),
        "atomic_increment" => Action::Atomic([Atomic::Increment; 3]),
        "atomic_decrement" => Action::Atomic([Atomic::Decrement; 3]),
        "image_fetch" => Action::Image(Image::Fetch),
        "image_sample" => Action::Image(Image::Sample),
        "image_gather" => Action::Image(Image::Gather),
        "image_query" => Action::Image(Image::Query),
        "image_store" => Action::Image(Image::Store),
        "shuffle" => Action::Lanes(Lane::Shuffle),
        "read_lane" => Action::Lanes(Lane::Read),
        "read_first_lane" => Action::Lanes(Lane::ReadFirst),
        "ballot" => Action::Plain(Op::Lane(Lane::Ballot)),
        "matrix" => Action::Matrix,
        "nothing" => Action::Nothing,
        "pure" => Action::Opaque(Effects::NONE, Spread::AsArguments),
        "per_lane" => Action::Opaque(Effects::NONE, Spread::Divergent),
        "across_lanes" => Action::Opaque(Effects { convergent: true, ..Effects::NONE }, Spread::Divergent),
        "volatile" => Action::Opaque(Effects { volatile: true, ..Effects::NONE }, Spread::Uniform),
        "reads" => Action::Opaque(Effects::READS, Spread::AsArguments),
        "writes" => Action::Opaque(Effects::WRITES, Spread::AsArguments),
        "prints" => Action::Opaque(Effects { volatile: true, ..Effects::READS }, Spread::Divergent),
        "anything" => Action::Opaque(Effects::ANY, Spread::Divergent),
        _ => each(Op::Math(math(name)?)),
    })
}

/// By its name in C, where it has one.
fn math(name: &str) -> Option<Math> {
    use Math::*;
    #[rustfmt::skip]
    const FUNCTIONS: &[(&str, Math)] = &[
        ("floor", Floor), ("ceil", Ceil), ("trunc", Trunc), ("round", Round), ("rint", RoundEven),
        ("nearbyint", RoundEven), ("saturate", Saturate), ("canonicalize", Canonicalize), ("rcp", Rcp),
        ("sqrt", Sqrt), ("rsqrt", Rsqrt), ("cbrt", Cbrt), ("exp", Exp), ("exp2", Exp2), ("exp10", Exp10),
        ("expm1", Expm1), ("log", Log), ("log2", Log2), ("log10", Log10), ("log1p", Log1p), ("pow", Pow),
        ("sin", Sin), ("cos", Cos), ("tan", Tan), ("sinpi", SinPi), ("cospi", CosPi), ("asin", Asin), ("acos", Acos),
        ("atan", Atan), ("atan2", Atan2), ("sinh", Sinh), ("cosh", Cosh), ("tanh", Tanh), ("asinh", Asinh),
        ("acosh", Acosh), ("atanh", Atanh), ("erf", Erf), ("erfc", Erfc), ("tgamma", Gamma), ("lgamma", LogGamma),
        ("hypot", Hypot), ("fmod", Fmod),
    ];
    FUNCTIONS.iter().find(|function| function.0 == name).map(|function| function.1)
}
