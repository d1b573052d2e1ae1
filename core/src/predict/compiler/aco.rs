//! Mesa 26's ACO, behind NIR, as the RADV driver runs them for a shader.
//!
//! It fixes its demand for registers before it schedules, and then spends what the occupancy that it aims at leaves
//! over on issuing loads early. Its allocator may use every register that costs no wave.

use super::{Arrays, Compiler, Scheduler, Selection, llvm};
use crate::analysis::liveness::{Liveness, Point};
use crate::ir::Bounds;
use crate::opt::{Iterations, Unrolling};
use crate::predict::code::{Class, Code};
use crate::predict::prepare::{Passes, Unit};
use crate::predict::range::Spread;
use crate::predict::storage::Storage;
use crate::predict::{Backend, Budget, Callees, Compiled, Prediction, Stage, library, lower, motion};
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

/// Of the demand, from which the range of what is allocated follows. Fitted on the public shaders of docs/shaders.md.
const SPREAD: Spread = Spread { percent: [92, 110], extra: 1 };

/// `schedule_program`: the demand that it reckons with at least, and the VGPRs that it adds for each 256 in the file.
const LEAST_DEMAND: u32 = 24;
const HEADROOM: u32 = 12;
/// The waves that it keeps, counted as on GCN, whose SIMD holds half as many as RDNA's.
const KEPT_WAVES: u32 = 4;
/// VGPRs that it leaves free for the allocator's copies.
const MARGIN: u32 = 2;
/// SGPRs that it leaves for saved execution masks.
const MASK_SGPRS: u32 = 8;

fn back_end(backend: Backend) -> Prediction {
    let Backend { target, budget, printer, .. } = backend;
    let mut unit = Unit::new(&backend, Some(backend.kernel), &backend.optimized.function);
    let (aliases, bits) = unit.prepare_shader();
    printer.passes(Stage::Prepared, &unit.function);
    let (storage, callee_vgprs) = (Storage::new(&unit, &aliases, [].into_iter(), budget), &backend.callee_vgprs);
    let mut code = lower::lower(&lower::Context {
        unit: &unit,
        aliases: &aliases,
        bits: &bits,
        storage: &storage,
        callee_vgprs,
        accumulators: false,
    });
    printer.passes(Stage::Selected, &format_args!("function {}\n{code}", unit.function.name));

    let (file, liveness) = (File { target, budget, lds_bytes: storage.lds_bytes }, code.liveness(|_| &[]));
    let demand = liveness.peak().vgprs;
    let (vgprs, sgprs) = (file.ceiling(demand), target.gpu.addressable_sgprs - MASK_SGPRS);
    motion::schedule(
        &mut code,
        &liveness,
        &aliases,
        motion::Limits { vgprs, sgprs, waves: file.aim(demand) / file.factor() },
    );
    printer.passes(Stage::Scheduled, &format_args!("function {}\n{code}", unit.function.name));

    let liveness = code.liveness(|_| &[]);
    let (peak, reach) = (liveness.peak().vgprs, round_robin(&code, &liveness));
    let [low, high] = SPREAD.around(demand, u32::MAX);
    // A scheduler that has met its ceiling would go on to a higher one.
    let spent = if peak + MARGIN >= vgprs { u32::MAX } else { peak.saturating_sub(demand) };
    let scheduled = |demand: u32, spent: u32| demand.saturating_add(spent).min(file.ceiling(demand)).max(demand);
    let low = file.allocated(scheduled(low, peak.saturating_sub(demand) / 2), reach / 2);
    let high = file.allocated(scheduled(high, spent.saturating_add(HEADROOM / 2)), 2 * reach);
    let compiled = Compiled {
        vgprs: file.allocated(peak, reach),
        code,
        storage,
        liveness,
        schedule: None,
        is_paired: false,
        closes_gaps: true,
    };
    let prediction = compiled.fit(&backend, Callees::default());
    let vgprs_range = [low.min(prediction.vgprs), high.min(budget.registers).max(prediction.vgprs)];
    Prediction { unscheduled: Some(demand), vgprs_range, ..prediction }
}

/// The VGPRs of a SIMD, as one shader may use them.
struct File {
    target: Target,
    budget: Budget,
    lds_bytes: u32,
}

impl File {
    /// `wave_factor`
    fn factor(&self) -> u32 {
        if self.target.gpu.is_rdna() { 2 } else { 1 }
    }

    fn waves(&self, vgprs: u32) -> u32 {
        let File { target, budget, lds_bytes } = *self;
        let usage =
            Usage { vgprs: vgprs.min(budget.registers), lds_bytes, workgroup: budget.max_threads, ..Usage::default() };
        target.waves_per_simd(usage).max(1)
    }

    /// The waves that the scheduler keeps. After `schedule_program`, and `max_suitable_waves` for whole workgroups.
    fn aim(&self, demand: u32) -> u32 {
        let (target, threads) = (self.target, self.budget.max_threads);
        let wanted = demand.max(LEAST_DEMAND) + HEADROOM * target.register_file() / (256 * self.factor());
        let waves = (target.register_file() / wanted).max(KEPT_WAVES * self.factor()).max(self.budget.waves[0]);
        let groups = waves.min(self.waves(demand)) * target.simds() / target.waves_in_group(threads);
        target.waves_for_groups(groups, threads).max(1)
    }

    fn ceiling(&self, demand: u32) -> u32 {
        self.target.registers_for_waves(self.aim(demand)).min(self.budget.registers).saturating_sub(MARGIN)
    }

    /// For a schedule with this `peak`, whose allocator would go as far as `reach` if that cost no wave.
    fn allocated(&self, peak: u32, reach: u32) -> u32 {
        reach.min(self.target.registers_for_waves(self.waves(peak))).max(peak)
    }
}

/// The highest VGPR that the allocator would reach in a file with no end. A result takes the register of an operand
/// that dies. Otherwise it takes the next one after the last that its block took, so that fewer instructions depend on
/// one another.
fn round_robin(code: &Code, liveness: &Liveness) -> u32 {
    let (mut highest, mut reached) = (0, 0);
    for (index, step) in (0..).zip(code.steps()) {
        let [before, after] = [Point::before(index), Point::after(index)].map(|point| liveness.at(point).vgprs);
        let writes = step
            .instr
            .map(|it| code.writes(it).iter().filter(|&&reg| code.regs[reg].class == Class::Vector).count() as u32);
        reached = match writes {
            None => after,
            Some(1) if after <= before => reached,
            Some(dwords) => reached + dwords,
        };
        highest = highest.max(reached);
    }
    highest
}
