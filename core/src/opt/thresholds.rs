//! Whether and how far a loop is unrolled: the rules of LLVM's `computeUnrollCount`, under a compiler's preferences.

use super::counter::Count;
use super::iterations::Iterations;
use super::measure::{BACK_EDGE, Measure, SMALL_BLOCK};
use crate::ir::Unroll;

/// What an unrolled loop may measure, in the units of [`super::cost`]. After `UnrollingPreferences`.
#[derive(Clone, Copy, Debug)]
pub struct Unrolling {
    pub full: u64,
    /// For a loop that stays one.
    pub partial: u64,
    /// Under `#pragma unroll`.
    pub pragma: u64,
    /// For a loop that indexes a private array of at most `private_bytes`.
    pub private: u64,
    pub private_bytes: u32,
    /// An array of so many dwords may have become a vector by then, and all of those together may have so many.
    pub vector_dwords: u32,
    pub vector_budget: u32,
    /// For a loop that indexes LDS.
    pub shared: u64,
    /// Added for each branch on a value that the loop carries.
    pub branch_bonus: u64,
    /// Up to so many trips, what folds away in the copies is found out, and raises the threshold.
    pub analysed_trips: u32,
    /// The sizes of loops are taken at this percentage, to see what comes of a close call going the other way.
    pub size_percent: u64,
    /// Limits of NIR's kind, which then take the place of all the thresholds.
    pub iterations: Option<Iterations>,
}

impl Unrolling {
    /// `AMDGPUTTIImpl::getUnrollingPreferences`
    pub const AMDGPU: Unrolling = Unrolling {
        // `amdgpu-unroll-threshold`
        full: 300,
        // `unroll-partial-threshold`
        partial: 150,
        // `pragma-unroll-threshold`
        pragma: 16 * 1024,
        // `amdgpu-unroll-threshold-private`, and `MaxAlloca`
        private: 2700,
        private_bytes: (256 - 16) * 4,
        // `amdgpu-promote-alloca-to-vector-max-regs`
        vector_dwords: 32,
        // `amdgpu-promote-alloca-to-vector-vgpr-ratio` of the 32 registers that a function other than a kernel counts on
        vector_budget: 8,
        // `amdgpu-unroll-threshold-local`
        shared: 1000,
        // `amdgpu-unroll-threshold-if`
        branch_bonus: 200,
        // `unroll-max-iteration-count-to-analyze`
        analysed_trips: 10,
        size_percent: 100,
        iterations: None,
    };
}

/// `MaxPercentThresholdBoost`: a loop of few trips, in which much folds away, may measure this many times its threshold.
const MOST_BOOST: u64 = 4;
/// `DefaultUnrollRuntimeCount` and `unroll-max-upperbound`
const DEFAULT_COPIES: u32 = 8;

/// A loop, before the unroller.
pub struct Candidate<'a> {
    pub measure: &'a Measure,
    pub depth: u32,
    pub hint: Unroll,
    pub limits: Unrolling,
}

impl Candidate<'_> {
    fn threshold(&self) -> u64 {
        let Candidate { measure, depth, limits, .. } = *self;
        if measure.indexes_private(depth) {
            return limits.private;
        }
        // The test at the bottom is a branch like any other, unless it goes back to a header that can leave.
        let bonus = limits.branch_bonus.saturating_mul(measure.branches + u64::from(measure.has_several_blocks));
        let base = if measure.indexes_shared(depth) { limits.shared } else { limits.full };
        base.saturating_add(bonus).min(limits.private)
    }

    /// What is repeated in each copy.
    fn size(&self) -> u64 {
        ((self.measure.size() - BACK_EDGE).saturating_mul(self.limits.size_percent) / 100).max(1)
    }

    /// The size that it has when it is unrolled fully, in percent of what is allowed. Below 100, it is.
    pub fn fullness(&self, Count { trips, exact, .. }: Count) -> u64 {
        let verdict = |is_unrolled: bool| if is_unrolled { 0 } else { u64::MAX };
        let (measure, unrolled) = (self.measure, self.size().saturating_mul(trips.into()).saturating_add(BACK_EDGE));
        let threshold = match self.hint {
            _ if trips == 1 => return verdict(true),
            Unroll::By(copies) => return verdict(copies >= trips),
            Unroll::Fully if !exact => return verdict(trips <= DEFAULT_COPIES + 1),
            // Unrolling by a count at run time leaves no loop where that count is the most there can be.
            Unroll::Unstated if !exact && trips == DEFAULT_COPIES && measure.indexes_shared(self.depth) => {
                return unrolled.saturating_mul(100) / self.limits.partial;
            }
            Unroll::Unstated if !exact => return verdict(false),
            Unroll::Fully => self.limits.pragma,
            Unroll::Unstated => self.threshold(),
        };
        let plain = unrolled.saturating_mul(100) / threshold;
        let analysed = self.limits.analysed_trips.max(if measure.has_small_block { SMALL_BLOCK as u32 } else { 0 });
        if measure.has_inner_loop || trips > analysed {
            return plain;
        }
        let left = (measure.size() - measure.folding(self.depth)).max(1);
        let boosted = (threshold.saturating_mul(measure.size()) / left).min(threshold * MOST_BOOST);
        plain.min(left.saturating_mul(trips.into()).saturating_mul(self.limits.size_percent) / boosted)
    }

    /// How many copies of its body a loop gets that stays a loop. A count at run time is too dear unless it is
    /// a plain difference.
    pub fn copies(&self, trips: Option<u32>, steps_by_one: bool) -> u32 {
        let Candidate { measure, depth, hint, limits } = *self;
        let limit = if hint == Unroll::Fully && trips.is_some() { limits.pragma } else { limits.partial };
        let most = ((limit - BACK_EDGE) / self.size()) as u32;
        // Copies that leave a remainder would change which lanes meet at a barrier.
        let with_remainder = if measure.is_convergent { 1 } else { 1 << most.clamp(1, DEFAULT_COPIES).ilog2() };
        match (hint, trips) {
            (Unroll::By(copies), _) if !measure.is_convergent || trips.is_some_and(|it| it.is_multiple_of(copies)) => {
                copies
            }
            (Unroll::By(_), _) => 1,
            (_, Some(trips)) => {
                (2..=most.min(trips)).rfind(|&copies| trips.is_multiple_of(copies)).unwrap_or(with_remainder)
            }
            (_, None) if steps_by_one && (hint == Unroll::Fully || measure.indexes_shared(depth)) => with_remainder,
            (_, None) => 1,
        }
    }
}
