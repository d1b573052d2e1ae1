//! The GRFs that a kernel needs at each SIMD width on Intel's Xe, and the width that IGC settles for.
//!
//! IGC's allocator tracks whole variables: the result of a wide load stays allocated until its last
//! part dies, which is what its VarSplit pass sets out to mend. Spare GRFs buy no threads, so all
//! that matters is whether the thriftiest order fits. A 16-bit value is counted as a dword, and a
//! function that stays a call adds nothing. docs/vendors.md has the figures.

use std::fmt;

use cranelift_entity::SecondaryMap;
use serde::{Deserialize, Serialize};

use super::{Arrays, Compiler, Scheduler, Selection, ptxas};
use crate::analysis::liveness::Liveness;
use crate::opt::Unrolling;
use crate::predict::code::{Class, Code, Instr, Reg};
use crate::predict::prepare::Passes;
use crate::predict::range::Spread;
use crate::predict::{Backend, Budget, Callees, Compiled, Prediction, library};
use crate::target::{Target, Xe};

/// IGC prints no count of registers to fit anything on.
pub static IGC: Compiler = Compiler {
    name: "IGC",
    unrolling: UNROLLING,
    bounds_ids_early: true,
    usual_bound: |_| Target::MAX_WORKGROUP,
    waves: ptxas::waves,
    passes: Passes { derives_neighbours: false, pairs_floats: false },
    arrays: Arrays { indexed_dwords: 0, indexed_share: 1, may_go_to_lds: false, lds_alignment: 1, are_packed: false },
    library: &library::OCML,
    selection: Selection {
        scalar_loads: true,
        widest_merge: 16,
        shares_zero: false,
        shares_copies: true,
        binds_resources: false,
        flat_volatiles: false,
        inlines_printf: false,
        snaps_coordinates: false,
        overlaps_strands: false,
    },
    scheduler: Scheduler { is_modelled: false, yields_to_memory: true, counts_reserve: false },
    spread: SPREAD,
    rough_spread: SPREAD,
    back_end,
};

/// `GetLoopUnrollThreshold`, as its OpenCL driver has it.
const UNROLL_THRESHOLD: u64 = 1280;

/// One threshold for every loop. The rest are the defaults of LLVM, which it is built on.
const UNROLLING: Unrolling = Unrolling {
    full: UNROLL_THRESHOLD,
    private: UNROLL_THRESHOLD,
    shared: UNROLL_THRESHOLD,
    branch_bonus: 0,
    vector_dwords: 0,
    ..Unrolling::AMDGPU
};

const SPREAD: Spread = Spread { percent: [85, 115], extra: 0 };

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Simd {
    /// The one that the kernel is compiled for.
    pub width: u32,
    pub chosen_by: Choice,
    /// GRFs that a thread has.
    pub grfs: u32,
    /// The most dwords that one lane holds at once, with each variable counted whole.
    pub lane_dwords: u32,
    /// From the narrowest.
    pub widths: Vec<Width>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Width {
    pub width: u32,
    pub grfs_needed: u32,
    pub spills: bool,
    /// The same in large-GRF mode, where the GPU has one.
    pub spills_with_large_grf: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Choice {
    /// By `intel_reqd_sub_group_size`.
    Attribute,
    Option,
    WidestThatFits,
    /// None fits.
    Narrowest,
    /// This GPU's compiler does not go narrower by itself.
    Widest,
}

impl Simd {
    /// `target` at the chosen width, where there is a choice.
    pub fn applied(simd: Option<&Simd>, target: Target) -> Target {
        simd.map_or(target, |simd| Target { wave: simd.width, ..target })
    }

    pub fn chosen(&self) -> Width {
        *self.widths.iter().find(|it| it.width == self.width).expect("the width is one of the GPU's")
    }
}

/// The verdict, in one sentence without its full stop.
impl fmt::Display for Simd {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let why = match self.chosen_by {
            Choice::Attribute => "as the kernel requires",
            Choice::Option => "as asked",
            Choice::WidestThatFits => "the widest that fits",
            Choice::Narrowest => "the narrowest",
            Choice::Widest => "the compiler's default",
        };
        let Width { width, grfs_needed, spills, .. } = self.chosen();
        let verdict = if spills { "spills" } else { "does not spill" };
        write!(out, "SIMD{width}, {why}: needs {grfs_needed} of {} GRFs, and {verdict}", self.grfs)
    }
}

impl Width {
    pub fn verdict(self) -> &'static str {
        match (self.spills, self.spills_with_large_grf) {
            (false, _) => "fits",
            (true, Some(false)) => "spills; fits in large-GRF mode",
            (true, _) => "spills",
        }
    }
}

/// The register figures of the prediction are in GRFs. Its curve, peak and spilled values stay in dwords a lane.
fn back_end(mut backend: Backend) -> Prediction {
    let Backend { target, kernel, options, .. } = backend;
    let xe = target.gpu.xe.expect("it compiles for Xe alone");
    // Under a budget that nothing meets, the scheduler saves every register that it can.
    backend.budget = Budget { registers: 1, waves: [target.gpu.max_waves; 2], ..backend.budget };
    backend.compile_callees();
    let compiled = backend.compile_kernel();
    let liveness = whole_variables(&compiled.code);
    let most = liveness.peak();
    let grfs = options.vgpr_budget.map_or(target.max_registers(), |asked| asked.clamp(1, target.max_registers()));
    // Uniform values lie side by side in GRFs of their own.
    let fixed = target.gpu.reserved_vgprs + (4 * most.sgprs).div_ceil(xe.grf_bytes);
    let at_width = |&width: &u32| {
        let grfs_needed = fixed + most.vgprs * xe.grfs_per_dword(width);
        let spills_with_large_grf = xe.has_large_grf.then_some(grfs_needed > 2 * Xe::GRFS);
        Width { width, grfs_needed, spills: grfs_needed > grfs, spills_with_large_grf }
    };
    let widths: Vec<Width> = xe.widths.iter().map(at_width).collect();
    let (width, chosen_by) = choose(&widths, xe, kernel.bounds.wave, options.wave);
    let simd = Simd { width, chosen_by, grfs, lane_dwords: most.vgprs, widths };

    let budget = Budget { registers: grfs, ..backend.budget };
    let lane_room = grfs.saturating_sub(fixed) / xe.grfs_per_dword(width);
    let backend = Backend { budget: Budget { registers: lane_room, ..budget }, ..backend };
    let arrays_bytes = compiled.storage.scratch_bytes;
    let by_lane = Compiled { liveness, vgprs: most.vgprs, ..compiled }.fit(&backend, Callees::default());
    // The GRFs that the thriftiest order leaves free go to issuing loads together.
    let eager = backend.compile_kernel().fit(&backend, Callees::default());
    let demand = simd.chosen().grfs_needed;
    Prediction {
        vgprs: demand.min(grfs),
        vgprs_range: SPREAD.around(demand, grfs),
        alternatives: Vec::new(),
        vgpr_spills: demand.saturating_sub(grfs),
        scratch_bytes: arrays_bytes.saturating_add(4 * most.vgprs.saturating_sub(lane_room)),
        chain: eager.chain,
        budget,
        demand,
        simd: Some(simd),
        ..by_lane
    }
}

fn choose(widths: &[Width], xe: &Xe, required: Option<u32>, asked: Option<u32>) -> (u32, Choice) {
    let widest_that_fits = widths.iter().rfind(|it| !it.spills);
    match (required.filter(|width| xe.widths.contains(width)), asked, widest_that_fits) {
        (Some(width), ..) => (width, Choice::Attribute),
        (_, Some(width), _) => (width, Choice::Option),
        _ if !xe.narrows => (widths[widths.len() - 1].width, Choice::Widest),
        (.., Some(fitting)) => (fitting.width, Choice::WidestThatFits),
        (.., None) => (widths[0].width, Choice::Narrowest),
    }
}

/// Liveness in which a read of one part of a load's result keeps all the others.
fn whole_variables(code: &Code) -> Liveness {
    let instrs = || code.blocks.iter().flat_map(|block| block.instrs.iter().copied());
    let mut loaded_with = SecondaryMap::<Reg, &[Reg]>::new();
    for load in instrs().filter(|&instr| code.access(instr).is_some() && code.writes(instr).len() > 1) {
        let parts = code.writes(load);
        parts
            .iter()
            .filter(|&&part| code.regs[part].class == Class::Vector)
            .for_each(|&part| loaded_with[part] = parts);
    }
    let mut held = SecondaryMap::<Instr, Vec<Reg>>::new();
    for instr in instrs() {
        held[instr].extend(code.reads(instr).iter().flat_map(|&read| loaded_with[read]));
    }
    code.liveness(|instr| &held[instr])
}
