//! Operations: what each takes, gives and does to memory.

use cranelift_entity::entity_impl;

use super::{FuncId, InstData, Value};

/// The operands of each are listed as `arguments -> results`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `a -> r`, of one type.
    Unary(Unary),
    /// `a, b -> r`, all of one type.
    Binary(Binary),
    /// `a, b, c -> a * b + c`, rounded once.
    Fma,
    /// `a, b -> Bool`.
    Compare(Compare),
    /// `a -> r`; the result's type says to what.
    Convert(Convert),
    /// `Bool, a, b -> r`.
    Select,
    /// `low, high -> r`: two values side by side in one of twice the width.
    Pack,
    /// `r -> low, high`.
    Unpack,
    /// `pointer, I64 bytes -> pointer`, within one object.
    Offset,
    /// A function of the maths library; [`Flags::approximate`] picks the hardware's quick form.
    Math(Math),
    /// `-> I32`: a fact about the launch, along an axis from 0 to 2.
    Id(Id, u8),
    /// `-> Ptr(Constant)`: the start of the kernel's arguments.
    Arguments,
    /// `pointer -> r...`: results that lie next to each other in memory.
    Load(Access),
    /// `pointer, v... ->`
    Store(Access),
    /// `pointer ->`
    Prefetch,
    /// `to, from, I64 bytes ->`
    Copy,
    /// `to, I8, I64 bytes ->`
    Fill,
    /// `pointer, v -> old`. A compare-and-swap takes `pointer, expected, v`.
    Atomic(Atomic),
    /// `handle, coordinates... -> channels...`; a store has `handle, coordinates..., channels... ->`.
    /// The handle is an `I64` or a pointer. A level or gradients count among the coordinates.
    Image { kind: Image, coordinates: u8 },
    /// An exchange between the lanes of a wave.
    Lane(Lane),
    /// `a..., b..., c... -> d...`: a matrix multiply-add across the wave. `c` is as long as `d`.
    Matrix { a: u8, b: u8 },
    /// Waits for the workgroup and orders memory.
    Barrier,
    /// Orders memory.
    Fence,
    /// The compiler's scheduler moves nothing across this. It costs nothing at run time.
    SchedBarrier,
    /// `arguments... -> results...`, with aggregates spread into their scalars.
    Call(FuncId),
    /// `callee, arguments... -> results...`
    CallIndirect,
    /// Inline asm, an intrinsic or an unknown function: its effects are known, its meaning is not.
    Opaque(Opaque),
    /// `variable ->`: what text that is not in the instructions may do to a variable. With no operand: that text may
    /// synchronise, and use any memory that it can reach. In this build it does nothing, so only rewrites heed it.
    Unread(Unseen),
}

/// What unread text may do to a variable, besides reading it and whatever it points to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Unseen {
    pub writes: bool,
    /// Keep its address.
    pub captures: bool,
    /// Write what it points to.
    pub writes_through: bool,
    /// Keep a pointer to what it points to.
    pub captures_through: bool,
}

impl Unseen {
    pub fn or(self, other: Unseen) -> Unseen {
        Unseen {
            writes: self.writes || other.writes,
            captures: self.captures || other.captures,
            writes_through: self.writes_through || other.writes_through,
            captures_through: self.captures_through || other.captures_through,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    FNeg,
    FAbs,
    Abs,
    PopCount,
    /// The width, for zero; likewise `TrailingZeros`.
    LeadingZeros,
    TrailingZeros,
    BitReverse,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    SMulHigh,
    UMulHigh,
    SDiv,
    UDiv,
    SRem,
    URem,
    And,
    Or,
    Xor,
    /// Shifts take their count modulo the width, as the hardware does.
    Shl,
    LShr,
    AShr,
    SMin,
    SMax,
    UMin,
    UMax,
    FAdd,
    FSub,
    FMul,
    FDiv,
    FMin,
    FMax,
    CopySign,
}

/// The others come from swapping the operands. Of the float forms, only `FNe` holds for a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Compare {
    Eq,
    Ne,
    SLt,
    SLe,
    ULt,
    ULe,
    FEq,
    FNe,
    FLt,
    FLe,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Convert {
    Truncate,
    ZeroExtend,
    SignExtend,
    /// Between float widths, to nearest.
    Float,
    /// Towards zero and saturating, with zero for a NaN; likewise `FloatToUnsigned`.
    FloatToSigned,
    FloatToUnsigned,
    SignedToFloat,
    UnsignedToFloat,
    /// The same bits under another type of the same width, pointers included.
    Bits,
    /// A pointer to the same place, typed for another space.
    Space,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Math {
    Floor,
    Ceil,
    Trunc,
    Round,
    RoundEven,
    Saturate,
    Canonicalize,
    Rcp,
    Sqrt,
    Rsqrt,
    Cbrt,
    Exp,
    Exp2,
    Exp10,
    Expm1,
    Log,
    Log2,
    Log10,
    Log1p,
    Pow,
    Sin,
    Cos,
    Tan,
    SinPi,
    CosPi,
    Asin,
    Acos,
    Atan,
    Atan2,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
    Erf,
    Erfc,
    Gamma,
    LogGamma,
    Hypot,
    Fmod,
    /// `x, I32 -> r`.
    Ldexp,
    /// `x -> mantissa, I32`.
    Frexp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Id {
    Thread,
    Group,
    GroupSize,
    GroupCount,
    /// The thread's place in its wave.
    Lane,
}

impl Id {
    /// What HIP and CUDA call it.
    pub fn spelling(self, axis: u8) -> String {
        let variable = match self {
            Id::Thread => "threadIdx",
            Id::Group => "blockIdx",
            Id::GroupSize => "blockDim",
            Id::GroupCount => "gridDim",
            Id::Lane => return "__lane_id()".to_owned(),
        };
        format!("{variable}.{}", char::from(b'x' + axis))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Access {
    /// Bytes past the pointer.
    pub offset: i32,
    pub volatile: bool,
}

impl Access {
    pub fn at(offset: i32) -> Access {
        Access { offset, volatile: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Atomic {
    /// Memory becomes `old OP v`.
    Update(Binary),
    Exchange,
    CompareSwap,
    /// Counts up to `v`, then wraps to zero.
    Increment,
    /// Counts down to zero, then wraps to `v`.
    Decrement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Image {
    /// A texel by its integer place, with no sampler.
    Fetch,
    /// The same from a surface or an OpenCL image, where a place outside it is an error.
    Load,
    Sample,
    /// The same at the level that the coordinates of the lane's quad imply.
    SampleInQuad,
    /// One channel of four neighbours. Its number is the last of the coordinates.
    Gather,
    /// The image's size.
    Query,
    Store,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lane {
    /// `v, I32 lane -> r`: each lane reads the lane that it names.
    Shuffle,
    /// `v, I32 lane -> r`: all read one lane.
    Read,
    /// `v -> r`: all read the first active lane.
    ReadFirst,
    /// `Bool -> I64`: a bit for each active lane.
    Ballot,
}

#[derive(Clone, Copy, Default, Debug, PartialEq, Eq, Hash)]
pub struct Flags {
    /// Signed overflow is undefined here, so the compiler may widen before it adds.
    pub no_signed_wrap: bool,
    /// A float multiply or add that may be fused with its partner.
    pub contract: bool,
    /// Speed before the last bits: `__expf`, `__fdividef`, fast maths.
    pub approximate: bool,
    /// A float's quotient or root need not be correctly rounded, as in OpenCL. LLVM's `!fpmath`.
    pub within_ulps: bool,
}

/// What an instruction does besides giving its results.
#[derive(Clone, Copy, Default, Debug, PartialEq, Eq, Hash)]
pub struct Effects {
    pub reads: bool,
    pub writes: bool,
    /// Stays even when nobody reads its results, and two are never merged into one.
    pub volatile: bool,
    /// Its result depends on which lanes run it together.
    pub convergent: bool,
}

impl Effects {
    pub const NONE: Effects = Effects { reads: false, writes: false, volatile: false, convergent: false };
    pub const READS: Effects = Effects { reads: true, ..Effects::NONE };
    pub const WRITES: Effects = Effects { writes: true, ..Effects::NONE };
    pub const ANY: Effects = Effects { reads: true, writes: true, volatile: true, convergent: true };

    /// Whether the instruction can go once nobody reads its results.
    pub fn is_removable(self) -> bool {
        !self.writes && !self.volatile
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Opaque(u32);
entity_impl!(Opaque, "opaque");

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OpaqueData {
    /// The function's name, or the asm's text.
    pub name: String,
    pub kind: OpaqueKind,
    /// `reads` and `writes` are of any memory, not only what its arguments point to.
    pub effects: Effects,
    pub spread: Spread,
}

impl OpaqueData {
    /// For asm that is empty, as a pin is, or is one move: the argument that each result of `inst` copies.
    pub fn copies<'a>(&self, inst: &'a InstData) -> Option<&'a [Value]> {
        let is_blank = |it: char| it.is_whitespace() || it == ',' || it == ';';
        let is_move = |mnemonic: &str| {
            ["v_mov_b", "s_mov_b", "mov."].iter().any(|start| mnemonic.starts_with(start)) && !mnemonic.ends_with("dpp")
        };
        match self.name.split(is_blank).filter(|word| !word.is_empty()).collect::<Vec<_>>()[..] {
            _ if self.kind != OpaqueKind::Asm => None,
            [] => inst.args.get(..inst.results.len()),
            [mnemonic, "%0", "%1"] if is_move(mnemonic) && inst.args.len() == inst.results.len() => Some(&inst.args),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OpaqueKind {
    Asm,
    /// About one instruction of the hardware.
    Intrinsic,
    /// What a shader's stage is given. With no arguments it arrives in registers; with any, it is interpolated or fetched.
    Input,
    /// `printf`, which reads its strings and always returns.
    Print,
    /// A function with no body here, or code that did not parse.
    Unknown,
}

/// Whether the lanes of a wave get the same results from an opaque operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Spread {
    /// They do if they gave the same arguments.
    AsArguments,
    Uniform,
    Divergent,
}

impl Op {
    /// A call counts as doing anything; its callee's body may show less.
    pub fn effects(self, opaque: impl FnOnce(Opaque) -> Effects) -> Effects {
        match self {
            Op::Load(access) => Effects { volatile: access.volatile, ..Effects::READS },
            Op::Store(access) => Effects { volatile: access.volatile, ..Effects::WRITES },
            Op::Fill | Op::Image { kind: Image::Store, .. } => Effects::WRITES,
            Op::Image { kind: Image::SampleInQuad, .. } => Effects { convergent: true, ..Effects::READS },
            Op::Image { .. } => Effects::READS,
            Op::Copy => Effects { reads: true, ..Effects::WRITES },
            Op::Atomic(_) | Op::Fence => Effects { convergent: false, ..Effects::ANY },
            Op::Barrier | Op::Call(_) | Op::CallIndirect => Effects::ANY,
            Op::Prefetch | Op::SchedBarrier => Effects { volatile: true, ..Effects::NONE },
            Op::Lane(_) | Op::Matrix { .. } => Effects { convergent: true, ..Effects::NONE },
            Op::Opaque(id) => opaque(id),
            Op::Unary(_) | Op::Binary(_) | Op::Fma | Op::Compare(_) | Op::Convert(_) | Op::Select => Effects::NONE,
            Op::Pack | Op::Unpack | Op::Offset | Op::Math(_) | Op::Id(..) | Op::Arguments => Effects::NONE,
            Op::Unread(_) => Effects::NONE,
        }
    }
}
