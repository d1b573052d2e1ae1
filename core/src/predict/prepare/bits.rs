//! What is known of an integer without running anything: how large it gets, and its trailing zeros.
//!
//! The first decides whether an address fits a 32-bit offset, the second how wide an LDS access can be.

use cranelift_entity::SecondaryMap;

use crate::ir::*;

/// LLVM aligns LDS variables and allocations to at least the widest access.
const OBJECT_ZEROS: u32 = 4;

#[derive(Clone, Copy, Debug)]
pub struct Known {
    /// Read as unsigned.
    pub max: u64,
    pub zeros: u32,
}

pub struct Bits {
    known: SecondaryMap<Value, Option<Known>>,
    max_threads: u64,
}

impl Bits {
    pub fn new(max_threads: u32, values: usize) -> Bits {
        Bits { known: side_table(values), max_threads: max_threads.into() }
    }

    pub fn of(&self, function: &Function, value: Value) -> Known {
        let max = function.ty(value).mask();
        self.known[value].unwrap_or(match function.def(value) {
            Def::Const(bits) => Known { max: bits, zeros: bits.trailing_zeros() },
            Def::Global(_) | Def::Slot(_) => Known { max, zeros: OBJECT_ZEROS },
            _ => Known { max, zeros: 0 },
        })
    }

    pub fn fits(&self, function: &Function, value: Value, bits: u32) -> bool {
        self.of(function, value).max >> bits == 0
    }

    /// Takes in an instruction, after those that give its operands.
    pub fn learn(&mut self, function: &Function, inst: &InstData) {
        let &[result] = &inst.results[..] else { return };
        let ty = function.ty(result);
        if ty.is_float() {
            return;
        }
        let arg = |index: usize| self.of(function, inst.args[index]);
        let below = |max: u64| Known { max, zeros: 0 };
        let known = match inst.op {
            Op::Id(Id::Thread, _) => below(self.max_threads - 1),
            Op::Id(Id::GroupSize, _) => below(self.max_threads),
            Op::Id(Id::Lane, _) => below(63),
            Op::Convert(Convert::SignExtend) if arg(0).max > function.ty(inst.args[0]).mask() / 2 => {
                Known { max: u64::MAX, ..arg(0) }
            }
            Op::Convert(Convert::SignExtend | Convert::ZeroExtend | Convert::Truncate) => arg(0),
            Op::Convert(Convert::Space) | Op::Offset => {
                Known { max: u64::MAX, zeros: (0..inst.args.len()).map(|index| arg(index).zeros).min().unwrap_or(0) }
            }
            Op::Select => Known { max: arg(1).max.max(arg(2).max), zeros: arg(1).zeros.min(arg(2).zeros) },
            Op::Binary(op) => binary(op, ty, arg(0), arg(1), function.as_constant(inst.args[1])),
            _ => return,
        };
        self.known[result] = Some(Known { max: known.max.min(ty.mask()), zeros: known.zeros.min(64) });
    }
}

fn binary(op: Binary, ty: Type, a: Known, b: Known, constant: Option<u64>) -> Known {
    use Binary::*;
    let (fewest, natural) = (a.zeros.min(b.zeros), a.max <= ty.mask() / 2);
    let shift = constant.map(|count| count as u32 % ty.bits());
    let (max, zeros) = match (op, shift) {
        (Add, _) => (a.max.saturating_add(b.max), fewest),
        (Sub, _) => (u64::MAX, fewest),
        (Mul, _) => (a.max.saturating_mul(b.max), a.zeros + b.zeros),
        (Shl, Some(count)) => (a.max.saturating_mul(1 << count), a.zeros + count),
        (LShr, Some(count)) => (a.max >> count, a.zeros.saturating_sub(count)),
        (AShr, Some(count)) if natural => (a.max >> count, a.zeros.saturating_sub(count)),
        (LShr, None) => (a.max, 0),
        (And, _) => (a.max.min(b.max), a.zeros.max(b.zeros)),
        (Or | Xor, _) => (u64::MAX.checked_shr((a.max | b.max).leading_zeros()).unwrap_or(0), fewest),
        (UDiv, _) => (a.max / constant.unwrap_or(1).max(1), 0),
        (URem | UMin, _) => (a.max.min(b.max), 0),
        (SDiv | SRem, _) if natural && b.max <= ty.mask() / 2 => (a.max, 0),
        _ => (u64::MAX, 0),
    };
    Known { max, zeros }
}
