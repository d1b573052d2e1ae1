//! What is known of an integer without running anything: how large it gets, and its trailing zeros.
//!
//! The first decides whether an address fits a 32-bit offset, the second how wide an LDS access can be.

use cranelift_entity::SecondaryMap;

use crate::ir::*;
use crate::opt::{Ranges, Settings};

/// LLVM aligns LDS variables and allocations to at least the widest access.
const OBJECT_ZEROS: u32 = 4;

pub struct Bits {
    ranges: Ranges,
    zeros: SecondaryMap<Value, u8>,
}

impl Bits {
    /// For a function that no pass adds to.
    pub(super) fn of(unit: &super::Unit) -> Bits {
        let settings = Settings { max_threads: unit.max_threads, wave: unit.target.wave, ..Settings::default() };
        let mut bits = Bits::new(settings, unit.function.values.len());
        let insts = unit.structure.loops.layout.iter().flat_map(|&block| &unit.function.blocks[block].insts);
        insts.for_each(|&inst| bits.learn(&unit.function, inst));
        bits
    }

    pub fn new(settings: Settings, values: usize) -> Bits {
        Bits { ranges: Ranges::new(settings, values), zeros: side_table(values) }
    }

    pub fn trailing_zeros(&self, function: &Function, value: Value) -> u32 {
        match function.def(value) {
            Def::Const(bits) => bits.trailing_zeros(),
            Def::Global(_) | Def::Slot(_) => OBJECT_ZEROS,
            _ => self.zeros[value].into(),
        }
    }

    /// Read as unsigned.
    pub fn fits(&self, function: &Function, value: Value, bits: u32) -> bool {
        self.ranges.most(function, value) >> bits == 0
    }

    /// Takes in an instruction, after those that give its operands.
    pub fn learn(&mut self, function: &Function, inst: Inst) {
        use {Binary::*, Convert::*};
        let InstData { op, ref args, ref results, .. } = function.insts[inst];
        self.ranges.learn(function, op, inst);
        let arg = |index: usize| self.trailing_zeros(function, args[index]);
        let count = || function.as_constant(args[1]).map(|count| count as u32 % function.ty(args[0]).bits());
        let zeros = match op {
            Op::Convert(SignExtend | ZeroExtend | Truncate | Space) => arg(0),
            Op::Offset | Op::Binary(Add | Sub | Or | Xor) => arg(0).min(arg(1)),
            Op::Select => arg(1).min(arg(2)),
            Op::Binary(Mul) => arg(0) + arg(1),
            Op::Binary(And) => arg(0).max(arg(1)),
            Op::Binary(Shl) => arg(0) + count().unwrap_or(0),
            Op::Binary(LShr | AShr) => count().map_or(0, |count| arg(0).saturating_sub(count)),
            _ => return,
        };
        self.zeros[results[0]] = zeros.min(u64::BITS) as u8;
    }
}
