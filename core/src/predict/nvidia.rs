//! Where `ptxas` differs from the model of LLVM. It keeps some registers for itself, and unrolls
//! short loops to overlap their loads, as far as that costs no warp. docs/vendors.md has the figures.

use super::code::{Code, CodeBlock};
use super::{Backend, Callees, Compiled, Prediction};

/// The count of `ptxas` lies within these percentages of the model's on most kernels.
const RANGE_PERCENT: [u32; 2] = [75, 140];
/// A loop of up to so many instructions is unrolled into so many copies.
const SHORT_LOOP: usize = 60;
const COPIES: u32 = 4;

pub(super) fn account(mut compiled: Compiled, backend: &Backend, callees: Callees) -> Prediction {
    let target = backend.target;
    let needed = compiled.vgprs + target.gpu.reserved_vgprs;
    let free = target.registers_for_waves(target.waves_for_registers(needed)).max(needed);
    compiled.vgprs = (needed + for_unrolling(&compiled.code)).min(free);
    let prediction = compiled.account(backend, callees);
    let [low, high] = RANGE_PERCENT.map(|percent| prediction.demand * percent);
    let vgprs_range = [low / 100, high.div_ceil(100)].map(|end| end.clamp(1, backend.budget.registers));
    Prediction { vgprs_range, ..prediction }
}

/// The registers that further copies of a short loop would load into.
fn for_unrolling(code: &Code) -> u32 {
    let is_short_loop =
        |(place, block): &(usize, &CodeBlock)| block.predecessors.contains(place) && block.instrs.len() <= SHORT_LOOP;
    let loaded = |(_, block): (usize, &CodeBlock)| {
        block.instrs.iter().filter_map(|&instr| code.access(instr)).map(|access| u32::from(access.dwords)).sum::<u32>()
    };
    (COPIES - 1) * code.blocks.iter().enumerate().filter(is_short_loop).map(loaded).max().unwrap_or(0)
}
