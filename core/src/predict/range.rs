//! How far the compiler's count may lie from the model's.
//!
//! The range is at most a factor of 1.6 wide, unless the kernel has something that the model knows
//! only in outline. The figures here were fitted; docs/accuracy.md says how often the range holds.

use super::code::{Class, Code, CodeBlock};
use super::prepare::Unit;
use crate::ir::{InstData, Op};

/// The plain range, in percent of the model's count and of its own low end.
const LOW_PERCENT: u32 = 80;
const WIDTH_PERCENT: u32 = 160;
/// Paired in the worst way, floats cost a further register for so many packed instructions, up to so many percent.
const INSTRUCTIONS_PER_COPY: u32 = 2;
const MOST_COPIES_PERCENT: u32 = 70;
/// Fewer instructions than this leave the scheduler little to choose.
const ROOM_TO_REORDER: usize = 100;
/// Fewer temporaries than this at the peak are copies, and not the inside of an expansion.
const FEWEST_TEMPORARIES: u32 = 3;

#[derive(Clone, Copy)]
pub struct Doubts {
    /// Instructions that work on two floats. LLVM may pair others, at the price of more copies.
    packed: u32,
    /// The most VGPRs that meet where a branch in a loop joins. LLVM may keep two more copies of each.
    joined: u32,
    /// The VGPRs that the scheduler would gladly spend on loads, were it to find more to issue early.
    appetite: u32,
}

impl Doubts {
    /// `allowance` is what the scheduler may spend on a kernel that is bound by memory, and else zero.
    pub fn new(unit: &Unit, code: &Code, allowance: u32) -> Doubts {
        let is_packed = |inst: &&InstData| matches!(inst.op, Op::Fma | Op::Binary(_)) && inst.results.len() == 2;
        let vgprs =
            |block: &CodeBlock| block.params.iter().filter(|&&reg| code.regs[reg].class == Class::Vector).count();
        let joins =
            (0..).zip(&code.blocks).filter(|(place, block)| block.header.is_some_and(|header| header != *place));
        let instructions: usize = code.blocks.iter().map(|block| block.instrs.len()).sum();
        Doubts {
            packed: unit.insts().filter(is_packed).count() as u32,
            joined: joins.map(|(_, block)| vgprs(block)).max().unwrap_or(0) as u32,
            appetite: if instructions > ROOM_TO_REORDER { allowance } else { 0 },
        }
    }

    /// Around the `vgprs` that the model gives, of which so many are `temporaries` at the peak.
    pub fn range(self, vgprs: u32, temporaries: u32) -> [u32; 2] {
        let low = ((vgprs * LOW_PERCENT + 50) / 100).max(1);
        let unsure = if temporaries >= FEWEST_TEMPORARIES && 2 * temporaries >= vgprs { temporaries } else { 0 };
        let highs = [
            low * WIDTH_PERCENT / 100,
            vgprs + (self.packed / INSTRUCTIONS_PER_COPY).min(vgprs * MOST_COPIES_PERCENT / 100) + 2 * self.joined,
            vgprs + unsure,
            self.appetite.min(2 * vgprs),
        ];
        [low.min(vgprs.saturating_sub(unsure * 2 / 3)).max(1), highs.into_iter().fold(vgprs, u32::max)]
    }
}
