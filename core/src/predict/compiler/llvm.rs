//! LLVM 22's AMDGPU back end, as ROCm 7.2 has it.

use super::{Arrays, Compiler, Scheduler, Selection};
use crate::ir::Bounds;
use crate::opt::Unrolling;
use crate::options::Language;
use crate::predict::prepare::Passes;
use crate::predict::range::Spread;
use crate::predict::{Backend, Prediction, library};
use crate::target::Target;

pub static LLVM: Compiler = Compiler {
    name: "LLVM 22",
    unrolling: Unrolling::AMDGPU,
    bounds_ids_early: false,
    usual_bound,
    waves,
    passes: Passes { derives_neighbours: true, pairs_floats: true },
    arrays: Arrays {
        // `amdgpu-promote-alloca-to-vector-max-regs` and `amdgpu-promote-alloca-to-vector-vgpr-ratio`
        indexed_dwords: Unrolling::AMDGPU.vector_dwords,
        indexed_share: 4,
        may_go_to_lds: true,
        // `AMDGPULowerModuleLDS::superAlignLDSGlobals`
        lds_alignment: 16,
        are_packed: false,
    },
    library: &library::OCML,
    selection: Selection {
        scalar_loads: true,
        // `GCNTTIImpl::getLoadStoreVecRegBitWidth`
        widest_merge: 64,
        shares_zero: true,
        shares_copies: true,
        binds_resources: false,
        flat_volatiles: true,
        inlines_printf: true,
        snaps_coordinates: true,
        overlaps_strands: true,
    },
    scheduler: Scheduler { is_modelled: true, yields_to_memory: true, counts_reserve: false },
    // Fitted on the sets that docs/accuracy.md calls tuned on.
    spread: Spread { percent: [90, 116], extra: 2 },
    rough_spread: Spread { percent: [64, 156], extra: 2 },
    back_end,
};

/// clang's `OpenCLDefaultMaxWorkGroupSize`, and its `GPUMaxThreadsPerBlock`.
fn usual_bound(language: Language) -> u32 {
    if language == Language::OpenCl { 256 } else { Target::MAX_WORKGROUP }
}

/// After `AMDGPUSubtarget::getEffectiveWavesPerEU`, which ignores a request that it cannot meet.
pub(super) fn waves(bounds: Bounds, target: Target, threads: u32) -> [u32; 2] {
    let possible = [target.waves_for_groups(1, threads), target.gpu.max_waves];
    let asked = [bounds.min_waves.unwrap_or(possible[0]), bounds.max_waves.unwrap_or(possible[1])];
    if [possible[0], asked[0], asked[1], possible[1]].is_sorted() { asked } else { possible }
}

fn back_end(mut backend: Backend) -> Prediction {
    let callees = backend.compile_callees();
    backend.compile_kernel().fit(&backend, callees)
}
