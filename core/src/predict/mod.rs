//! What the vendor's compiler will make of a kernel, by a small model of its back end.
//!
//! A [`Compiler`] runs these stages in its own way: late passes over the IR (`prepare`), a home for each array (`storage`),
//! instruction selection (`lower`), scheduling (`schedule`), and register allocation (`allocate`,
//! `spill`). Each models a cause. None emits code that could run, and where a compiler's heuristics tip
//! one way or the other on a detail, the model may tip the other way: hence the range.

mod allocate;
mod budget;
mod clauses;
mod code;
mod compiler;
mod library;
mod lower;
pub mod memory;
mod motion;
mod peak;
mod prepare;
mod range;
mod schedule;
mod spill;
mod stages;
mod storage;
mod waits;
mod widening;

use cranelift_entity::SecondaryMap;

pub use self::budget::Budget;
use self::code::{Code, Effect, Step};
pub use self::compiler::{Choice, Compiler, Simd, Width};
pub use self::peak::Peak;
use self::prepare::Unit;
use self::range::Spread;
pub use self::range::{Alternative, Decision};
use self::schedule::Schedule;
pub use self::spill::{LoopReloads, Spill};
pub use self::stages::{Printer, Stage};
use self::storage::Storage;
pub use self::storage::{Home, PrivateArray};
use self::widening::Widened;
use crate::analysis::liveness::{Demand, Liveness};
use crate::ir::{FuncId, Function, Kernel, Module, Op, Origin};
use crate::opt::Optimized;
use crate::options::Options;
use crate::target::{Agprs, Target};

/// From so many VGPRs that meet after a branch in a loop, LLVM may fail to coalesce them. Fitted on tests/accuracy.
const MANY_JOINED: u32 = 16;
/// `CSR_AMDGPU_SGPRs`: what survives a call lies above these, which the ABI and the stack pointers take.
const CALL_SGPRS: u32 = 34;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Prediction {
    /// The compiler that is modelled.
    pub compiler: &'static str,
    /// Without the AGPRs.
    pub vgprs: u32,
    pub vgprs_range: [u32; 2],
    /// What the range takes in, beside the spread around `vgprs`.
    pub alternatives: Vec<Alternative>,
    /// Some operations on floats go two to an instruction.
    pub is_paired: bool,
    pub agprs: u32,
    /// With VCC and the other extras.
    pub sgprs: u32,
    /// Without what the launch adds.
    pub lds_bytes: u32,
    /// For each lane: private arrays, spills and the stack of callees.
    pub scratch_bytes: u32,
    /// Dwords that are stored to scratch for want of registers.
    pub vgpr_spills: u32,
    /// About how many the kernel has, each counted once.
    pub instructions: u32,
    pub budget: Budget,
    /// The VGPRs that the schedule would take if nothing spilled.
    pub demand: u32,
    /// The same before any scheduling, where the compiler reports that.
    pub unscheduled: Option<u32>,
    /// One load for each serial round trip to memory.
    pub chain: Vec<Origin>,
    /// What is live at each instruction, in the order of the schedule and before any spill.
    pub curve: Vec<(Origin, Demand)>,
    pub peak: Peak,
    /// The most costly first.
    pub spills: Vec<Spill>,
    pub reloads: Vec<LoopReloads>,
    pub arrays: Vec<PrivateArray>,
    /// The loads that go through the scalar cache, sorted.
    pub scalar_loads: Vec<Origin>,
    /// Intel only.
    pub simd: Option<Simd>,
}

impl Prediction {
    pub fn round_trips(&self) -> u32 {
        self.chain.len() as u32
    }
}

pub fn predict(
    compiler: &Compiler,
    module: &Module,
    kernel: &Kernel,
    optimized: &Optimized,
    target: Target,
    options: &Options,
    printer: &Printer,
) -> Prediction {
    let (budget, callee_vgprs) = (Budget::new(module, kernel, target, options), SecondaryMap::new());
    (compiler.back_end)(Backend { compiler, module, kernel, optimized, target, options, printer, budget, callee_vgprs })
}

/// The most that any function left as a call needs.
#[derive(Clone, Copy, Default)]
struct Callees {
    vgprs: u32,
    stack: u32,
}

struct Backend<'a> {
    compiler: &'a Compiler,
    module: &'a Module,
    kernel: &'a Kernel,
    optimized: &'a Optimized,
    target: Target,
    options: &'a Options,
    printer: &'a Printer,
    budget: Budget,
    callee_vgprs: SecondaryMap<FuncId, Option<u16>>,
}

/// A function that has been scheduled, and given as many registers as it likes.
struct Compiled {
    code: Code,
    storage: Storage,
    liveness: Liveness,
    vgprs: u32,
    /// What LLVM's scheduler settled for.
    schedule: Option<Schedule>,
    is_paired: bool,
    /// The allocator moves values together before it spills one.
    closes_gaps: bool,
}

impl Backend<'_> {
    /// The functions that stay calls, each before its callers.
    fn compile_callees(&mut self) -> Callees {
        let mut most = Callees::default();
        for (id, function) in self.optimized.callees.iter().rev() {
            let compiled = self.compile(None, function);
            self.callee_vgprs[*id] = Some(compiled.vgprs as u16);
            most = Callees {
                vgprs: most.vgprs.max(compiled.vgprs),
                stack: most.stack.max(compiled.storage.scratch_bytes),
            };
        }
        most
    }

    fn compile_kernel(&self) -> Compiled {
        self.compile(Some(self.kernel), &self.optimized.function)
    }

    fn compile(&self, kernel: Option<&Kernel>, function: &Function) -> Compiled {
        let (target, budget) = (self.target, self.budget);
        let mut unit = Unit::new(self, kernel, function);
        let (aliases, bits) = unit.prepare();
        self.printer.passes(Stage::Prepared, &unit.function);
        let storage = Storage::new(&unit, &aliases, self.optimized.callees.iter().map(|(_, callee)| callee), budget);
        // `amdgpu-mfma-vgpr-form`: where one file holds both, AGPRs only take what the VGPRs cannot.
        let has_agprs = target.gpu.agprs == Agprs::Separate;
        let accumulators = has_agprs && unit.insts().any(|inst| matches!(inst.op, Op::Matrix { .. }));
        let callee_vgprs = &self.callee_vgprs;
        let mut code = lower::lower(&lower::Context {
            unit: &unit,
            aliases: &aliases,
            bits: &bits,
            storage: &storage,
            callee_vgprs,
            accumulators,
        });
        self.printer.passes(Stage::Selected, &format_args!("function {}\n{code}", function.name));

        let goal = schedule::Goal::new(&unit, budget, storage.lds_bytes);
        let schedule = schedule::schedule(&mut code, &aliases, &goal);
        self.printer.passes(Stage::Scheduled, &format_args!("function {}\n{code}", function.name));
        let (widened, is_paired) = (Widened::new(&unit, &aliases), unit.is_paired);
        // What follows takes the most memory, and needs the IR no more.
        drop((unit, bits));
        let mut liveness = code.liveness(|_| &[]);
        if target.gpu.pipeline.replays_loads {
            let half = budget.registers.min(target.addressable_vgprs()) / 2;
            let held = clauses::held_operands(&code, &liveness, target.registers_for_waves(schedule.waves).min(half));
            if !held.is_empty() {
                liveness = code.liveness(|instr| &held[instr]);
            }
        }
        let vgprs = allocate::vgprs(&code, &liveness, target.gpu.aligned_tuples).max(widened.vgprs(&code, &liveness));
        Compiled { code, storage, liveness, vgprs, schedule: Some(schedule), is_paired, closes_gaps: false }
    }
}

impl Compiled {
    /// Fits the kernel into its budget, and says what comes of that.
    fn fit(self, backend: &Backend, callees: Callees) -> Prediction {
        let Compiled { code, storage, liveness, vgprs, .. } = &self;
        let Backend { compiler, target, budget, .. } = *backend;
        let (steps, most): (Vec<Step>, Demand) = (code.steps().collect(), liveness.peak());
        let calls = code.instrs.values().any(|instr| matches!(instr.effect, Effect::Call(_)));
        let wanted_sgprs = if target.gpu.has_sgprs() {
            let own = allocate::sgprs(code, liveness, &steps, target, storage.scratch_bytes > 0);
            let own = if self.closes_gaps { own.min(most.sgprs.max(target.gpu.addressable_sgprs)) } else { own };
            (own + if calls { CALL_SGPRS } else { 0 }).max(target.gpu.fewest_sgprs)
        } else {
            0
        };
        let sgprs = wanted_sgprs.min(target.gpu.addressable_sgprs);
        // SGPRs spill into the lanes of a VGPR.
        let lane_vgprs = (wanted_sgprs - sgprs).div_ceil(target.wave);
        let demand = (vgprs + lane_vgprs).max(if calls { callees.vgprs } else { 0 });

        let shares_file = target.gpu.agprs == Agprs::Unified;
        let room = budget
            .registers
            .saturating_sub(if shares_file { most.agprs } else { 0 })
            .clamp(1, target.addressable_vgprs());
        let spare_agprs = match target.gpu.agprs {
            Agprs::None => 0,
            Agprs::Separate => budget.registers.saturating_sub(most.agprs),
            Agprs::Unified => budget.registers.saturating_sub(room + most.agprs),
        };
        let parked = (most.vgprs + lane_vgprs).saturating_sub(room).min(spare_agprs);
        let spilling = spill::choose(code, liveness, &steps, (room + parked).saturating_sub(lane_vgprs));
        let (vgprs, agprs, vgpr_spills) = (demand.min(room), most.agprs + parked, spilling.dwords());

        let peak = Peak::new(code, liveness, &steps, vgprs + agprs);
        let instructions = (0..).zip(&steps).filter(|(_, step)| step.instr.is_some());
        let curve: Vec<_> = instructions.map(|(index, &step)| (code.origin(step), liveness.demand(index))).collect();
        let spread = match (code.has_stand_ins || calls, self.is_paired) {
            (true, _) => compiler.rough_spread,
            (false, true) => Spread::PAIRED,
            (false, false) => compiler.spread,
        };
        let schedule = self.schedule.as_ref().filter(|_| compiler.scheduler.is_modelled);
        let eager = schedule.map_or(0, |schedule| schedule.eager(most.vgprs).min(demand));
        let mut prediction = Prediction {
            compiler: compiler.name,
            vgprs,
            vgprs_range: spread.around_schedule(demand, eager, room),
            alternatives: Vec::new(),
            is_paired: self.is_paired,
            agprs,
            sgprs: sgprs + target.extra_sgprs(true, false),
            lds_bytes: storage.lds_bytes,
            scratch_bytes: storage.scratch_bytes.saturating_add(callees.stack).saturating_add(4 * spilling.slots),
            vgpr_spills,
            instructions: curve.len() as u32,
            budget,
            demand,
            unscheduled: None,
            chain: waits::chain(code, &steps, &spilling.reloads),
            curve,
            peak,
            spills: spilling.values(code, &backend.optimized.function, &steps),
            reloads: spilling.by_loop(code, &steps),
            arrays: storage.arrays.clone(),
            scalar_loads: code.scalar_loads(),
            simd: None,
        };
        if let Some(schedule) = schedule.filter(|_| !calls) {
            schedule.bound_range(&mut prediction, most.vgprs, room);
        }
        if let Some((origin, dwords)) =
            code.widest_join_in_loop().filter(|&(_, dwords)| dwords >= MANY_JOINED && !calls)
        {
            prediction.allow_for(Decision::Copies(origin), [vgprs, spread.around(demand + dwords, room)[1]]);
        }
        prediction
    }
}
