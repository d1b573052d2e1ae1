//! NVIDIA's `ptxas`, behind NVVM. Neither is public, so each number here is fitted: on tests/vendors/nvidia.jsonl, unless
//! it says otherwise.
//!
//! It keeps some registers for itself, and unrolls short loops to overlap their loads, as far as that costs no warp.

use super::{Arrays, Compiler, Scheduler, Selection};
use crate::ir::Bounds;
use crate::opt::Unrolling;
use crate::predict::code::{Code, CodeBlock};
use crate::predict::prepare::Passes;
use crate::predict::range::Spread;
use crate::predict::{Backend, Prediction, library};
use crate::target::Target;

pub static PTXAS: Compiler = Compiler {
    name: "ptxas",
    unrolling: NVVM,
    bounds_ids_early: true,
    usual_bound: |_| Target::MAX_WORKGROUP,
    waves,
    passes: Passes { derives_neighbours: false, pairs_floats: false },
    // Fitted on ptxas 12.9, which takes larger ones either way.
    arrays: Arrays { indexed_dwords: 8, indexed_share: 1, may_go_to_lds: false, lds_alignment: 1, are_packed: false },
    library: &library::LIBDEVICE,
    selection: Selection {
        scalar_loads: false,
        widest_merge: 16,
        shares_zero: false,
        shares_copies: true,
        binds_resources: false,
        flat_volatiles: false,
        inlines_printf: false,
        snaps_coordinates: false,
        overlaps_strands: false,
    },
    scheduler: Scheduler { is_modelled: false, yields_to_memory: false, counts_reserve: true },
    spread: SPREAD,
    rough_spread: SPREAD,
    back_end,
};

/// Fitted on the PTX of NVRTC 12.9: the trips at which single loops stop being unrolled, and sweeps of loop nests. It
/// counts only what is left once the counter has folded away, and gives LDS and branches no bonus.
const NVVM: Unrolling = Unrolling {
    iterations: None,
    full: 140,
    partial: 150,
    pragma: 32 * 1024,
    private: 1800,
    private_bytes: 1024,
    vector_dwords: 0,
    vector_budget: 0,
    shared: 140,
    branch_bonus: 0,
    analysed_trips: 1000,
    size_percent: 100,
};

const SPREAD: Spread = Spread { percent: [75, 140], extra: 0 };

/// A loop of up to so many instructions is unrolled into so many copies.
const SHORT_LOOP: usize = 60;
const COPIES: u32 = 4;

/// With no bound it takes what it needs, and a launch that is too large fails.
pub(super) fn waves(bounds: Bounds, target: Target, threads: u32) -> [u32; 2] {
    let is_bounded = bounds.required_size.is_some() || bounds.max_threads.is_some();
    let fewest = if is_bounded { target.waves_for_groups(bounds.min_blocks.unwrap_or(1), threads) } else { 1 };
    [fewest.clamp(1, target.gpu.max_waves), target.gpu.max_waves]
}

fn back_end(mut backend: Backend) -> Prediction {
    let (target, callees) = (backend.target, backend.compile_callees());
    let mut compiled = backend.compile_kernel();
    let needed = compiled.vgprs + target.gpu.reserved_vgprs;
    let free = target.registers_for_waves(target.waves_for_registers(needed)).max(needed);
    compiled.vgprs = (needed + for_unrolling(&compiled.code)).min(free);
    compiled.fit(&backend, callees)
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
