//! Mesa 26's ACO, behind NIR, as the RADV driver runs them for a shader.
//!
//! It fixes its demand for registers before it schedules, and then spends what the occupancy that it aims at leaves
//! over on issuing loads early. Its allocator splits live ranges sooner than take another register.

use super::{Arrays, Compiler, Scheduler, Selection, llvm};
use crate::ir::Bounds;
use crate::opt::{Iterations, Unrolling};
use crate::predict::prepare::{Passes, Unit};
use crate::predict::range::Spread;
use crate::predict::storage::Storage;
use crate::predict::{Backend, Callees, Compiled, Prediction, Stage, library, lower, motion};
use crate::target::{Target, Usage};

pub static ACO: Compiler = Compiler {
    name: "RADV's ACO, of Mesa 26",
    unrolling: Unrolling {
        iterations: Some(Iterations { most: 32, most_with_loads: 128 }),
        vector_dwords: 0,
        ..Unrolling::AMDGPU
    },
    bounds_ids_early: true,
    usual_bound: |_| Target::MAX_WORKGROUP,
    waves: |_, target, threads| llvm::waves(Bounds::default(), target, threads),
    passes: Passes { derives_neighbours: false, pairs_floats: false },
    // The 256 bytes that `ac_nir_lower_indirect_derefs` gives to `nir_lower_vars_to_scratch`.
    arrays: Arrays { indexed_dwords: 64, indexed_share: 1, may_go_to_lds: false, lds_alignment: 1, are_packed: true },
    library: &library::OCML,
    selection: Selection {
        scalar_loads: true,
        widest_merge: 64,
        shares_zero: false,
        shares_copies: false,
        flat_volatiles: false,
        inlines_printf: false,
        snaps_coordinates: false,
        overlaps_strands: false,
        binds_resources: true,
    },
    scheduler: Scheduler { is_modelled: false, yields_to_memory: false, counts_reserve: false },
    spread: SPREAD,
    rough_spread: SPREAD,
    back_end,
};

const SPREAD: Spread = Spread { percent: [75, 125], extra: 3 };

/// `schedule_program`: the demand that it reckons with at least, and the VGPRs that it adds for each 256 in the file.
const LEAST_DEMAND: u32 = 24;
const HEADROOM: u32 = 12;
/// The waves that it keeps, counted as on GCN, whose SIMD holds half as many as RDNA's.
const KEPT_WAVES: u32 = 4;
/// VGPRs that it leaves free for the allocator's copies.
const MARGIN: u32 = 2;

fn back_end(backend: Backend) -> Prediction {
    let Backend { target, budget, printer, .. } = backend;
    let mut unit = Unit::new(&backend, Some(backend.kernel), &backend.optimized.function);
    let (aliases, bits) = unit.prepare_shader();
    printer.passes(Stage::Prepared, &unit.function);
    let storage = Storage::new(&unit, &aliases, [].into_iter(), budget);
    let callee_vgprs = &backend.callee_vgprs;
    let context = lower::Context {
        unit: &unit,
        aliases: &aliases,
        bits: &bits,
        storage: &storage,
        callee_vgprs,
        accumulators: false,
    };
    let mut code = lower::lower(&context);
    printer.passes(Stage::Selected, &format_args!("function {}\n{code}", unit.function.name));

    let liveness = code.liveness(|_| &[]);
    let demand = liveness.peak().vgprs;
    let usage = Usage {
        vgprs: demand.min(budget.registers),
        lds_bytes: storage.lds_bytes,
        workgroup: budget.max_threads,
        ..Usage::default()
    };
    let factor = if target.gpu.is_rdna() { 2 } else { 1 };
    let wanted = demand.max(LEAST_DEMAND) + HEADROOM * target.register_file() / (256 * factor);
    let aim = (target.register_file() / wanted).max(KEPT_WAVES * factor).max(budget.waves[0]);
    let waves = whole_workgroups(target, budget.max_threads, aim.min(target.waves_per_simd(usage))).max(1);
    let ceiling = target.registers_for_waves(waves).min(budget.registers).saturating_sub(MARGIN);
    motion::schedule(
        &mut code,
        &liveness,
        &aliases,
        motion::Limits { vgprs: ceiling, sgprs: target.gpu.addressable_sgprs, waves: waves / factor },
    );
    printer.passes(Stage::Scheduled, &format_args!("function {}\n{code}", unit.function.name));

    let liveness = code.liveness(|_| &[]);
    let compiled = Compiled { vgprs: liveness.peak().vgprs, code, storage, liveness, schedule: None, is_paired: false };
    Prediction { unscheduled: Some(demand), ..compiled.fit(&backend, Callees::default()) }
}

/// `max_suitable_waves`: no more waves than whole workgroups make up.
fn whole_workgroups(target: Target, threads: u32, waves: u32) -> u32 {
    target.waves_for_groups(waves * target.simds() / target.waves_in_group(threads), threads)
}
