//! The operations that `__op("name")` can give a built-in function, and which of them LLVM's intrinsics are.
//!
//! After the name may come `quick`, for the hardware's approximation; `exact`, for an operation that
//! is never fused or approximated; an axis; or how many coordinates an image store has. One
//! operation goes by the several names that the languages have for it.

use crate::ir::{Atomic, Binary, Effects, Id, Image, Lane, Math, Op, Spread, Unary};

#[derive(Clone, Copy)]
pub struct Meaning {
    pub action: Action,
    pub number: Option<u8>,
    pub precision: Precision,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Precision {
    /// As the options and the pragmas have it.
    Usual,
    Quick,
    Exact,
}

/// An operation for each kind of number that it applies to.
#[derive(Clone, Copy)]
pub struct ByKind {
    /// For signed and for unsigned integers. Without these, an integer is first made a float.
    pub integer: Option<[Op; 2]>,
    pub float: Option<Op>,
    pub operands: u8,
}

#[derive(Clone, Copy)]
pub enum Action {
    /// Converts the arguments to the result's type, and applies the operation to each element.
    /// A result of `void` stands for the type that the arguments have in common.
    Each(ByKind),
    /// `x, exponent`, for each element.
    Ldexp,
    /// One of the two results of `frexp`, for each element.
    Frexp(usize),
    /// The arguments' scalars are the operands, and the result's scalars the results.
    Plain(Op),
    /// Like `Plain`, but gives back its first argument.
    Bytes(Op),
    /// Takes no operands, whatever the arguments.
    Effect(Op),
    /// `pointer, value`, for signed, unsigned or float results. Further arguments are left out.
    Atomic([Atomic; 3]),
    /// `handle, coordinates...`, and for a store the texel. An argument of an enum type, which is a
    /// sampler, is left out. The handle of an object of a class is its address.
    Image(Image),
    /// `a, b, c`, among flags. The result has the type of `c`.
    Matrix,
    /// `value, lane`, for a value of any type.
    Lanes(Lane),
    /// Along the axis that the name or the argument gives; with neither, along each.
    Id(Fact),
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
    Print,
    Nothing,
    Opaque(Effects, Spread),
    Shader(ShaderAction),
}

/// What only GLSL and HLSL have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ShaderAction {
    /// HLSL's `mul`, which of two vectors is their dot product.
    Product,
    Transpose,
    /// Whether any element of the argument is not zero, or all are.
    Any,
    All,
    /// `image, coordinates...`: a reference to a texel.
    Texel,
    /// Something that the stage is given in registers.
    Input,
}

/// Something about the launch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fact {
    Given(Id),
    GlobalId,
    GlobalSize,
}

impl Action {
    pub fn fewest_arguments(self) -> usize {
        match self {
            Action::Each(ops) => ops.operands.into(),
            Action::Matrix | Action::Bytes(_) | Action::Atomic([Atomic::CompareSwap, ..]) => 3,
            Action::Store | Action::Atomic(_) | Action::Ldexp | Action::Lanes(Lane::Read | Lane::Shuffle) => 2,
            Action::Shader(ShaderAction::Product | ShaderAction::Texel) => 2,
            Action::Shader(ShaderAction::Transpose | ShaderAction::Any | ShaderAction::All) => 1,
            Action::Frexp(_) | Action::Image(_) | Action::Lanes(_) | Action::Bits | Action::Convert | Action::Load => 1,
            _ => 0,
        }
    }
}

/// What a function's asm label means. In the user's text, only LLVM's intrinsics mean something.
pub fn meaning(label: &str, builtin: bool) -> Option<Meaning> {
    let spelled = if builtin { label } else { llvm_intrinsic(label.strip_prefix("llvm.")?).unwrap_or("anything") };
    let mut words = spelled.split(' ');
    let (action, modifier) = (action(words.next()?)?, words.next().unwrap_or_default());
    let precision = match modifier {
        "quick" => Precision::Quick,
        "exact" => Precision::Exact,
        _ => Precision::Usual,
    };
    let axis = ["x", "y", "z"].iter().position(|&axis| axis == modifier).map(|axis| axis as u8);
    Some(Meaning { action, number: axis.or(modifier.parse().ok()), precision })
}

/// Of one of LLVM's intrinsics, without its `llvm.`, if it is listed.
pub fn of_intrinsic(name: &str) -> Option<Meaning> {
    meaning(llvm_intrinsic(name)?, true)
}

fn llvm_intrinsic(name: &str) -> Option<&str> {
    /// Each meaning with how the names that have it start. The first that fits counts.
    #[rustfmt::skip]
    const BY_PREFIX: &[(&str, &[&str])] = &[
        ("convert", &["fptosi.sat.", "fptoui.sat."]),
        ("fma", &["fma.", "fmuladd."]),
        ("fmin", &["minnum."]),
        ("fmax", &["maxnum."]),
        ("popcount", &["ctpop."]),
        ("bitreverse", &["bitreverse."]),
        ("rcp quick", &["amdgcn.rcp.", "nvvm.rcp.approx."]),
        ("rsqrt quick", &["amdgcn.rsq.f", "nvvm.rsqrt.approx."]),
        ("exp2 quick", &["amdgcn.exp2.", "nvvm.ex2.approx."]),
        ("log2 quick", &["amdgcn.log.f", "nvvm.lg2.approx."]),
        ("div quick", &["nvvm.div.full", "nvvm.div.approx."]),
        ("sqrt", &["nvvm.sqrt."]),
        ("thread_id x", &["amdgcn.workitem.id.x"]),
        ("thread_id y", &["amdgcn.workitem.id.y"]),
        ("thread_id z", &["amdgcn.workitem.id.z"]),
        ("group_id x", &["amdgcn.workgroup.id.x"]),
        ("group_id y", &["amdgcn.workgroup.id.y"]),
        ("group_id z", &["amdgcn.workgroup.id.z"]),
        ("read_first_lane", &["amdgcn.readfirstlane"]),
        ("read_lane", &["amdgcn.readlane"]),
        ("matrix", &["amdgcn.mfma.", "amdgcn.smfmac.", "amdgcn.wmma.", "amdgcn.swmmac."]),
        ("barrier", &["amdgcn.s.barrier", "nvvm.barrier0", "nvvm.barrier.cta.sync", "nvvm.bar.sync"]),
        ("fence", &[
            "amdgcn.wave.barrier", "amdgcn.s.waitcnt", "amdgcn.s.wait.", "amdgcn.asyncmark", "amdgcn.wait.asyncmark",
            "amdgcn.s.dcache.", "amdgcn.buffer.wbinvl1", "nvvm.membar.", "nvvm.bar.warp.sync",
        ]),
        ("sched_barrier", &["amdgcn.sched.", "amdgcn.s.setprio", "amdgcn.s.sleep", "amdgcn.s.nop"]),
        ("anything", &[
            "amdgcn.raw.buffer.load.lds", "amdgcn.raw.ptr.buffer.load.lds", "amdgcn.struct.buffer.load.lds",
            "amdgcn.raw.buffer.load.async.", "amdgcn.raw.ptr.buffer.load.async.", "amdgcn.global.load.lds",
            "amdgcn.global.load.async.", "amdgcn.load.to.lds", "amdgcn.raw.buffer.atomic.",
            "amdgcn.raw.ptr.buffer.atomic.", "amdgcn.struct.buffer.atomic.", "amdgcn.image.atomic.", "nvvm.cp.async.",
        ]),
        ("reads", &[
            "amdgcn.image.load", "amdgcn.image.sample", "amdgcn.image.gather", "amdgcn.image.get",
            "amdgcn.raw.buffer.load", "amdgcn.raw.ptr.buffer.load", "amdgcn.struct.buffer.load", "amdgcn.s.buffer.load",
        ]),
        ("writes", &[
            "amdgcn.image.store", "amdgcn.raw.buffer.store", "amdgcn.raw.ptr.buffer.store", "amdgcn.struct.buffer.store",
        ]),
        ("per_lane", &["amdgcn.mbcnt.", "amdgcn.inverse.ballot"]),
        ("for_the_wave", &["amdgcn.ballot", "amdgcn.icmp", "amdgcn.fcmp", "amdgcn.wave.reduce", "nvvm.vote."]),
        ("across_lanes", &[
            "amdgcn.ds.bpermute", "amdgcn.ds.permute", "amdgcn.ds.swizzle", "amdgcn.mov.dpp", "amdgcn.update.dpp",
            "amdgcn.permlane", "amdgcn.writelane", "nvvm.shfl.", "nvvm.mma.",
        ]),
        ("volatile", &[
            "trap", "debugtrap", "readcyclecounter", "readsteadycounter", "amdgcn.s.memtime", "amdgcn.s.memrealtime",
            "amdgcn.s.getreg", "amdgcn.s.setreg", "amdgcn.s.sendmsg", "amdgcn.endpgm",
        ]),
        ("pure", &[
            "abs.", "ctlz.", "cttz.", "bswap.", "fshl.", "fshr.", "smin.", "smax.", "umin.", "umax.", "minimum.",
            "maximum.", "sadd.sat.", "uadd.sat.", "ssub.sat.", "usub.sat.", "ldexp.", "powi.", "amdgcn.cvt.",
            "amdgcn.fmed3.", "amdgcn.fract.", "amdgcn.sin.", "amdgcn.cos.", "amdgcn.sqrt.", "amdgcn.frexp.",
            "amdgcn.class.", "amdgcn.ubfe.", "amdgcn.sbfe.", "amdgcn.perm", "amdgcn.align", "amdgcn.fdot",
            "amdgcn.sdot", "amdgcn.udot", "amdgcn.sudot", "amdgcn.mul.", "amdgcn.sad.", "amdgcn.cube",
            "is.fpclass.", "sadd.with.", "ssub.with.", "smul.with.", "scmp.", "ucmp.", "lround.", "llround.", "lrint.",
            "llrint.", "ptrmask.", "amdgcn.is.", "amdgcn.div.", "amdgcn.trig.preop", "amdgcn.msad.", "amdgcn.lerp",
            "amdgcn.mulhi.", "amdgcn.bitop3.", "amdgcn.fmul.legacy", "amdgcn.fma.legacy",
        ]),
    ];
    let listed = BY_PREFIX.iter().find(|(_, prefixes)| prefixes.iter().any(|prefix| name.starts_with(prefix)));
    let as_in_c = || name.split('.').next().filter(|&stem| real(stem).is_some());
    listed.map(|&(meaning, _)| meaning).or_else(as_in_c)
}

fn action(name: &str) -> Option<Action> {
    let acting = |effects| Action::Opaque(effects, Spread::Divergent);
    let (convergent, volatile) =
        (Effects { convergent: true, ..Effects::NONE }, Effects { volatile: true, ..Effects::NONE });
    Some(match name {
        "ldexp" => Action::Ldexp,
        "frexp_mant" => Action::Frexp(0),
        "frexp_exp" => Action::Frexp(1),
        "bits" => Action::Bits,
        "convert" => Action::Convert,
        "join" => Action::Join,
        "load" => Action::Load,
        "store" => Action::Store,
        "copy" => Action::Bytes(Op::Copy),
        "fill" => Action::Bytes(Op::Fill),
        "prefetch" => Action::Plain(Op::Prefetch),
        "arguments" => Action::Plain(Op::Arguments),
        "thread_id" | "local_id" => Action::Id(Fact::Given(Id::Thread)),
        "group_id" => Action::Id(Fact::Given(Id::Group)),
        "group_size" | "local_size" => Action::Id(Fact::Given(Id::GroupSize)),
        "group_count" | "num_groups" => Action::Id(Fact::Given(Id::GroupCount)),
        "lane_id" => Action::Id(Fact::Given(Id::Lane)),
        "global_id" => Action::Id(Fact::GlobalId),
        "global_size" => Action::Id(Fact::GlobalSize),
        "barrier" => Action::Effect(Op::Barrier),
        "fence" => Action::Effect(Op::Fence),
        "sched_barrier" => Action::Effect(Op::SchedBarrier),
        "image_load" => Action::Image(Image::Load),
        "image_fetch" => Action::Image(Image::Fetch),
        "image_sample" => Action::Image(Image::Sample),
        "image_sample_in_quad" => Action::Image(Image::SampleInQuad),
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
        "per_lane" => acting(Effects::NONE),
        "across_lanes" => acting(convergent),
        "for_the_wave" => Action::Opaque(convergent, Spread::Uniform),
        "volatile" => Action::Opaque(volatile, Spread::Uniform),
        "reads" => Action::Opaque(Effects::READS, Spread::AsArguments),
        "writes" => Action::Opaque(Effects::WRITES, Spread::AsArguments),
        "prints" => Action::Print,
        "discard" => acting(Effects { reads: false, ..Effects::ANY }),
        "product" => Action::Shader(ShaderAction::Product),
        "transpose" => Action::Shader(ShaderAction::Transpose),
        "any" => Action::Shader(ShaderAction::Any),
        "all" => Action::Shader(ShaderAction::All),
        "texel" => Action::Shader(ShaderAction::Texel),
        "input" => Action::Shader(ShaderAction::Input),
        "anything" => acting(Effects::ANY),
        _ => match name.strip_prefix("atomic_") {
            Some(operation) => Action::Atomic(atomic(operation)?),
            None => Action::Each(arithmetic(name).or_else(|| real(name))?),
        },
    })
}

fn atomic(name: &str) -> Option<[Atomic; 3]> {
    let name = name.to_ascii_lowercase();
    Some(match &*name {
        "exchange" | "exch" | "xchg" => [Atomic::Exchange; 3],
        "compare_swap" => [Atomic::CompareSwap; 3],
        "increment" | "inc" => [Atomic::Increment; 3],
        "decrement" | "dec" => [Atomic::Decrement; 3],
        _ => {
            let ([signed, unsigned], float) = binary(&name)?;
            [signed, unsigned, float.unwrap_or(unsigned)].map(Atomic::Update)
        }
    })
}

fn binary(name: &str) -> Option<([Binary; 2], Option<Binary>)> {
    use Binary::*;
    Some(match name {
        "min" => ([SMin, UMin], Some(FMin)),
        "max" => ([SMax, UMax], Some(FMax)),
        "add" => ([Add; 2], Some(FAdd)),
        "sub" => ([Sub; 2], Some(FSub)),
        "mul" => ([Mul; 2], Some(FMul)),
        "div" => ([SDiv, UDiv], Some(FDiv)),
        "mul_high" => ([SMulHigh, UMulHigh], None),
        "and" => ([And; 2], None),
        "or" => ([Or; 2], None),
        "xor" => ([Xor; 2], None),
        _ => return None,
    })
}

/// What applies to integers.
fn arithmetic(name: &str) -> Option<ByKind> {
    let (integer, float) = match name {
        "abs" => (Unary::Abs, Some(Unary::FAbs)),
        "popcount" | "popc" => (Unary::PopCount, None),
        "clz" | "ctlz" => (Unary::LeadingZeros, None),
        "ctz" | "cttz" => (Unary::TrailingZeros, None),
        "bitreverse" => (Unary::BitReverse, None),
        _ => {
            let (integer, float) = binary(name)?;
            return Some(ByKind { integer: Some(integer.map(Op::Binary)), float: float.map(Op::Binary), operands: 2 });
        }
    };
    Some(ByKind { integer: Some([Op::Unary(integer); 2]), float: float.map(Op::Unary), operands: 1 })
}

/// What applies only to floats, by its name in C where it has one.
fn real(name: &str) -> Option<ByKind> {
    use Math::*;
    #[rustfmt::skip]
    const OF_ONE: &[(&str, Math)] = &[
        ("floor", Floor), ("ceil", Ceil), ("trunc", Trunc), ("round", Round), ("rint", RoundEven),
        ("nearbyint", RoundEven), ("roundeven", RoundEven), ("saturate", Saturate), ("canonicalize", Canonicalize),
        ("rcp", Rcp), ("sqrt", Sqrt), ("rsqrt", Rsqrt), ("cbrt", Cbrt), ("exp", Exp), ("exp2", Exp2), ("exp10", Exp10),
        ("expm1", Expm1), ("log", Log), ("log2", Log2), ("log10", Log10), ("log1p", Log1p), ("sin", Sin), ("cos", Cos),
        ("tan", Tan), ("sinpi", SinPi), ("cospi", CosPi), ("asin", Asin), ("acos", Acos), ("atan", Atan),
        ("sinh", Sinh), ("cosh", Cosh), ("tanh", Tanh), ("asinh", Asinh), ("acosh", Acosh), ("atanh", Atanh),
        ("erf", Erf), ("erfc", Erfc), ("tgamma", Gamma), ("lgamma", LogGamma),
    ];
    let (op, operands) = match name {
        "fma" => (Op::Fma, 3),
        "fabs" => (Op::Unary(Unary::FAbs), 1),
        "fmin" => (Op::Binary(Binary::FMin), 2),
        "fmax" => (Op::Binary(Binary::FMax), 2),
        "copysign" => (Op::Binary(Binary::CopySign), 2),
        "pow" => (Op::Math(Pow), 2),
        "atan2" => (Op::Math(Atan2), 2),
        "hypot" => (Op::Math(Hypot), 2),
        "fmod" => (Op::Math(Fmod), 2),
        _ => (Op::Math(OF_ONE.iter().find(|function| function.0 == name)?.1), 1),
    };
    Some(ByKind { integer: None, float: Some(op), operands })
}
