//! A kernel's figures as a judge gives them, and how one variant stands against the input.

use serde::{Deserialize, Serialize};

use crate::driver::Analysis;
use crate::ir::Kernel;
use crate::options::Options;
use crate::predict::Prediction;
use crate::remote::Compiled;
use crate::report::Figures;
use crate::report::assembly::Assembly;
use crate::source::Sources;
use crate::target::{Occupancy, Resource};

/// How much each figure counts, as the weight of the logarithm of its ratio.
const WAVES_WEIGHT: f64 = 3.0;
const TRIPS_WEIGHT: f64 = 1.0;
const SCRATCH_WEIGHT: f64 = 0.3;
/// Registers count only as progress towards the next wave.
const VGPRS_WEIGHT: f64 = 0.2;
/// A loss counts this many times a gain of its size.
const LOSS_WEIGHT: f64 = 2.0;
/// More waves may cost one round trip, or one in so many.
const TRADED_TRIPS_DIVISOR: u32 = 4;
/// An edit costs a little for being there to read: for each step, and for the logarithm of its lines.
const STEP_COST: f64 = 0.01;
const LINES_COST: f64 = 0.025;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Measure {
    /// As `analyze` or `compile` gives them.
    #[serde(flatten)]
    pub figures: Figures,
    /// For each lane, spills included.
    pub scratch_bytes: u32,
    pub limiter: Resource,
    /// AMD only: the waves that the compiler reports, which leaves whole workgroups out of account.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub compiler_waves_per_simd: Option<u32>,
    /// The waves that the search goes by. Where the workgroup's size is not known, those that the registers and LDS allow.
    #[serde(skip)]
    pub(super) waves: u32,
    /// Zero where they were not counted.
    #[serde(skip)]
    pub(super) instructions: u32,
    /// From the model alone: the VGPRs that are wanted with no cap.
    #[serde(skip)]
    pub(super) demand: u32,
    /// From the model alone: floats go two to an instruction, which makes that figure a rough one.
    #[serde(skip)]
    pub(super) is_paired: bool,
    /// From a compiler alone.
    #[serde(skip)]
    pub(super) fused: u32,
}

impl Measure {
    fn new(
        analysis: &Analysis,
        kernel: &Kernel,
        figures: Figures,
        occupancy: &Occupancy,
        scratch_bytes: u32,
    ) -> Measure {
        let reported_waves = occupancy.compiler_waves_per_simd.unwrap_or(figures.waves_per_simd);
        let is_sized = analysis.options.workgroup.or(kernel.bounds.max_threads).is_some()
            || kernel.bounds.required_size.or(kernel.launch.workgroup).is_some();
        let is_whole = is_sized || occupancy.limiter == Resource::Lds;
        // An exact cap shows only in the compiler's figure: it pads the registers until no further wave fits.
        let waves = reported_waves.min(if is_whole { figures.waves_per_simd } else { u32::MAX });
        Measure {
            figures,
            scratch_bytes,
            limiter: occupancy.limiter,
            compiler_waves_per_simd: occupancy.compiler_waves_per_simd,
            waves,
            instructions: 0,
            demand: 0,
            is_paired: false,
            fused: 0,
        }
    }

    pub(super) fn predicted(analysis: &Analysis) -> Vec<Measure> {
        analysis.kernels().into_iter().map(|kernel| Measure::predicted_for(analysis, kernel)).collect()
    }

    pub(super) fn predicted_for(analysis: &Analysis, kernel: &Kernel) -> Measure {
        let estimate = analysis.estimate(kernel);
        let occupancy = estimate.occupancy(analysis.target);
        let Prediction { scratch_bytes, instructions, demand, is_paired, .. } = estimate.prediction;
        let figures = Figures::new(analysis.target, &estimate);
        Measure {
            instructions,
            demand,
            is_paired,
            ..Measure::new(analysis, kernel, figures, &occupancy, scratch_bytes)
        }
    }

    /// It `counts` instructions where it is asked to and the listing is assembly, which takes a reading of that.
    pub(super) fn compiled(analysis: &Analysis, compiled: &Compiled, counts: bool) -> Result<Vec<Measure>, String> {
        let read = || Assembly::new(&mut Sources::new("listing", &*compiled.listing), &Options::default()).ok();
        let listed = (counts && analysis.target.gpu.is_amd()).then(read).flatten().map(|it| it.kernels);
        let of = |kernel: &Kernel| {
            let name = &analysis.module.functions[kernel.function].name;
            let it = crate::rewrite::compiled_kernel(compiled, &kernel.symbol, name)?;
            let figures = Figures::compiled(it, it.round_trips.unwrap_or(0));
            let report = listed.iter().flatten().map(|kernel| &kernel.report).find(|report| report.name == it.symbol);
            Ok(Measure {
                fused: it.fused_multiplies,
                instructions: report.and_then(|it| it.listing.as_ref()).map_or(0, |listing| listing.instructions),
                ..Measure::new(analysis, kernel, figures, &it.occupancy, it.scratch_bytes)
            })
        };
        analysis.kernels().into_iter().map(of).collect()
    }

    /// Whether registers hold it back: they spill, or they are what limits its waves.
    pub(super) fn is_short_of_registers(&self) -> bool {
        self.figures.vgpr_spills > 0 || self.limiter == Resource::Vgprs
    }

    pub(super) fn is_worse_than(&self, before: &Measure) -> bool {
        let (new, old) = (self.figures, before.figures);
        self.waves < before.waves
            || new.waves_per_simd < old.waves_per_simd
            || self.compiler_waves_per_simd < before.compiler_waves_per_simd
            || new.vgpr_spills > old.vgpr_spills
            || new.round_trips > old.round_trips
            || self.scratch_bytes > before.scratch_bytes && new.vgpr_spills >= old.vgpr_spills
    }

    /// Whether it is no worse than `other` in anything, the VGPRs included.
    pub(super) fn covers(&self, other: &Measure) -> bool {
        !self.is_worse_than(other) && self.figures.vgprs <= other.figures.vgprs
    }

    /// Whether a few more round trips are all that it loses, and the waves that it gains weigh more.
    pub(super) fn trades_well_with(&self, before: &Measure) -> bool {
        let [new, old] = [self, before].map(|it| it.figures.round_trips);
        let otherwise = Measure { figures: Figures { round_trips: old, ..self.figures }, ..*self };
        !otherwise.is_worse_than(before)
            && new <= old + (old / TRADED_TRIPS_DIVISOR).max(1)
            && WAVES_WEIGHT * log_ratio(self.waves, before.waves) > TRIPS_WEIGHT * log_ratio(new, old)
    }

    pub(super) fn is_better_than(&self, before: &Measure) -> bool {
        let (new, old) = (self.figures, before.figures);
        self.waves > before.waves
            || new.vgpr_spills < old.vgpr_spills
            || new.round_trips < old.round_trips
            || self.scratch_bytes == 0 && before.scratch_bytes > 0
    }

    /// Each figure's name, its value here, and its value in `other`. The waves come first.
    pub(super) fn beside(&self, other: &Measure) -> [(&'static str, u32, u32); 5] {
        let (ours, theirs) = (self.figures, other.figures);
        [
            ("waves", ours.waves_per_simd, theirs.waves_per_simd),
            ("VGPRs", ours.vgprs, theirs.vgprs),
            ("spills", ours.vgpr_spills, theirs.vgpr_spills),
            ("scratch bytes", self.scratch_bytes, other.scratch_bytes),
            ("round trips", ours.round_trips, theirs.round_trips),
        ]
    }

    /// "waves 6", for each figure in which it differs from `other`.
    pub(super) fn differences(&self, other: &Measure) -> Vec<String> {
        let differing = self.beside(other).into_iter().filter(|(_, ours, theirs)| ours != theirs);
        differing.map(|(name, ours, _)| format!("{name} {ours}")).collect()
    }
}

/// What a step is meant to bring down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    Registers,
    Trips,
    /// Spills, and arrays.
    Scratch,
}

impl Aim {
    /// The one that gains most from `before` to `after`, if any gains.
    pub fn of_main_gain(before: &[Measure], after: &[Measure]) -> Option<Aim> {
        let gain = |aim: Aim| {
            let all = before
                .iter()
                .zip(after)
                .flat_map(|(old, new)| changes(old, new).into_iter().chain([(Aim::Registers, progress(old, new))]));
            (aim, all.filter(|it| it.0 == aim).map(|it| it.1).sum::<f64>())
        };
        let gains = [Aim::Registers, Aim::Trips, Aim::Scratch].map(gain);
        gains.into_iter().filter(|it| it.1 > 0.0).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(aim, _)| aim)
    }
}

fn log_ratio(a: u32, b: u32) -> f64 {
    libm::log(f64::from(a.max(1)) / f64::from(b.max(1)))
}

/// Positive where `after` is the better.
fn changes(before: &Measure, after: &Measure) -> [(Aim, f64); 4] {
    let (old, new) = (before.figures, after.figures);
    [
        (Aim::Registers, WAVES_WEIGHT * log_ratio(after.waves, before.waves)),
        (Aim::Trips, TRIPS_WEIGHT * log_ratio(old.round_trips, new.round_trips)),
        (Aim::Scratch, SCRATCH_WEIGHT * log_ratio(old.vgpr_spills + 1, new.vgpr_spills + 1)),
        (Aim::Scratch, SCRATCH_WEIGHT * log_ratio(before.scratch_bytes / 4 + 1, after.scratch_bytes / 4 + 1)),
    ]
}

fn progress(before: &Measure, after: &Measure) -> f64 {
    let is_short = before.is_short_of_registers() || after.is_short_of_registers();
    if is_short { VGPRS_WEIGHT * log_ratio(before.figures.vgprs, after.figures.vgprs) } else { 0.0 }
}

/// What a variant gains, what it loses and what its edit costs, each on one scale.
#[derive(Clone, Copy, Debug, Default)]
pub struct Standing {
    gain: f64,
    loss: f64,
    /// Towards the next wave, or away from it.
    progress: f64,
    cost: f64,
}

impl Standing {
    pub fn new(before: &[Measure], after: &[Measure]) -> Standing {
        let mut standing = Standing::default();
        for (before, after) in before.iter().zip(after) {
            for (_, change) in changes(before, after) {
                standing.gain += change.max(0.0);
                standing.loss -= change.min(0.0);
            }
            standing.progress += progress(before, after);
        }
        standing
    }

    pub fn for_edit(self, steps: usize, lines: u32) -> Standing {
        Standing { cost: STEP_COST * steps as f64 + LINES_COST * log_ratio(lines + 1, 1), ..self }
    }

    /// What further steps could make of it, if they paid all its debts.
    pub fn promise(&self) -> f64 {
        self.gain + self.progress.max(0.0)
    }

    /// As a place to go on from.
    pub fn merit(&self) -> f64 {
        self.promise() - LOSS_WEIGHT * (self.loss - self.progress.min(0.0)) - self.cost
    }

    /// As a result, where registers that buy no wave count for nothing.
    pub fn worth(&self) -> f64 {
        self.gain - self.loss - self.cost
    }
}
