//! Which variants are worth suggesting, and in what order.

use super::{Cause, Draft, Judge, Measure, Taken, Tuner, Variant};
use crate::check::{self, KernelVerdict, Verdict};
use crate::rewrite::Request;

/// Suggestions in the list.
const FINALISTS: usize = 4;

/// Without a compiler, round trips must fall to this percentage to count.
const SURE_TRIPS_PERCENT: u32 = 75;
/// How far the VGPRs must lie inside a step of waves, in percent, for those waves to count as kept or gained.
/// Two versions of a kernel share most of the model's error, so this is less than its spread.
const SURE_VGPRS_PERCENT: u32 = 2;
/// The same for a choice among variants, and under a cap, where each register too many spills.
const ROOMY_VGPRS_PERCENT: u32 = 6;
/// The same where floats are paired. Any edit may shift the pairs, so the versions share none of the model's rough spread.
const PAIRED_VGPRS_PERCENT: u32 = 55;
/// Round trips that fall by this factor outweigh the few spills or the wave that the error could cost.
const LARGE_GAIN: u32 = 8;

impl Tuner {
    /// The best first. None is known to compute something else, but some may be still to check.
    pub(super) fn finalists(&self) -> Vec<usize> {
        let worth = |index: usize| self.standing(index).map_or(f64::MIN, |standing| standing.worth());
        let differs = |index: usize| {
            self.variants[index]
                .checks
                .get()
                .into_iter()
                .flatten()
                .any(|it| matches!(it.verdict, Verdict::Different(_)))
        };
        let mut winners: Vec<usize> = self.searched().filter(|&it| self.is_winner(it) && !differs(it)).collect();
        winners.sort_by(|&a, &b| worth(b).total_cmp(&worth(a)));
        // By the model's word alone, one that leaves room for its error comes before one that does not.
        if self.judge == Judge::Model {
            let has_room = |index: usize| self.has_room(&self.variants[index].predicted);
            winners.sort_by_key(|&index| (!self.is_safe(index), !has_room(index), self.rests_on_batches(index)));
        }
        let mut found: Vec<usize> = Vec::new();
        for index in winners {
            if found.len() < FINALISTS && found.iter().all(|&better| self.adds_to(better, index)) {
                found.push(index);
            }
        }
        found
    }

    /// A lesser one is worth listing where it is better in something, or a much smaller edit.
    fn adds_to(&self, better: usize, lesser: usize) -> bool {
        let [theirs, ours] = [better, lesser].map(|index| self.figures(index).unwrap_or_default());
        2 * self.variants[lesser].changed_lines <= self.variants[better].changed_lines
            || ours.iter().zip(theirs).any(|(ours, theirs)| ours.is_better_than(theirs))
    }

    pub(super) fn checks(&self, index: usize) -> &[KernelVerdict] {
        let Variant { draft, checks, .. } = &self.variants[index];
        checks.get_or_init(|| {
            let settings = check::Settings::for_requests(draft.steps.iter().map(|step| &step.request));
            let analysis = self.analysis_of(index).expect("a variant was read when it was priced");
            check::kernels(&self.original, &analysis, settings)
        })
    }

    fn is_winner(&self, index: usize) -> bool {
        let Some((before, after)) = self.figures(0).zip(self.figures(index)) else { return false };
        let pairs = || before.iter().zip(after);
        let loses = |(old, new): (&Measure, &Measure)| {
            new.is_worse_than(old) && !(self.judge == Judge::Compiler && new.trades_well_with(old))
        };
        let is_better = pairs().any(|(old, new)| new.is_better_than(old)) && !pairs().any(loses);
        let is_beyond_error = || match self.is_safe(index) {
            true => pairs().any(|(old, new)| Tuner::surely_gains(old, new) || self.fits_more_waves(old, new)),
            false => pairs().all(|(old, new)| LARGE_GAIN * new.figures.round_trips.max(1) <= old.figures.round_trips),
        };
        is_better && (self.judge == Judge::Compiler || is_beyond_error())
    }

    /// Whether the model's usual error would cost the variant no wave, nor, under a cap, any spill.
    fn is_safe(&self, index: usize) -> bool {
        let Variant { draft: Draft { steps, .. }, predicted, .. } = &self.variants[index];
        let asked = |step: &Taken| if let Request::Cap(cap) = &step.request { cap.waves } else { None };
        let holds = |(old, new): (&Measure, &Measure)| {
            let is_paired = old.is_paired || new.is_paired;
            let under_cap = if is_paired { PAIRED_VGPRS_PERCENT } else { ROOMY_VGPRS_PERCENT };
            let keeps_waves = match is_paired {
                _ if new == old => true,
                true => self.fits(new, old.waves.max(old.figures.waves_range[1]), PAIRED_VGPRS_PERCENT),
                false => new.demand <= old.demand || self.fits(new, old.waves, SURE_VGPRS_PERCENT),
            };
            keeps_waves && steps.iter().filter_map(asked).all(|waves| self.fits(new, waves, under_cap))
        };
        let is_capped = steps.iter().any(|step| asked(step).is_some());
        self.variants[0].predicted.iter().zip(predicted).all(holds) && !(is_capped && self.rests_on_batches(index))
    }

    /// Whether it parts a loop into batches, and gains only by the registers that this saves. That is the least sure of
    /// gains: a barrier holds the loads in place, but the optimiser may sink their uses past it.
    fn rests_on_batches(&self, index: usize) -> bool {
        let Variant { draft, predicted, .. } = &self.variants[index];
        let mut pairs = self.variants[0].predicted.iter().zip(predicted);
        draft.steps.iter().any(|step| step.cause == Cause::Batches) && !pairs.any(|(old, new)| saves_trips(old, new))
    }

    /// Whether the VGPRs allow `waves` even if the model is low by `percent`.
    fn fits(&self, measure: &Measure, waves: u32, percent: u32) -> bool {
        measure.demand * (100 + percent) <= 100 * self.original.target.registers_for_waves(waves)
    }

    /// Whether every kernel keeps the waves that it had, with room to spare.
    pub(super) fn has_room(&self, predicted: &[Measure]) -> bool {
        let mut pairs = self.variants[0].predicted.iter().zip(predicted);
        pairs.all(|(old, new)| self.fits(new, old.waves, ROOMY_VGPRS_PERCENT))
    }

    /// Such a gain may lie within the range of the prediction. Where it fails, a safe variant seldom loses anything.
    fn fits_more_waves(&self, before: &Measure, after: &Measure) -> bool {
        after.waves > before.waves && self.fits(after, before.waves + 1, SURE_VGPRS_PERCENT)
    }

    pub(super) fn surely_gains(before: &Measure, after: &Measure) -> bool {
        saves_trips(before, after)
            || after.figures.surely_has_more_waves(before.figures)
            || after.scratch_bytes == 0 && before.scratch_bytes > 0
    }
}

fn saves_trips(before: &Measure, after: &Measure) -> bool {
    let [old, new] = [before, after].map(|it| it.figures.round_trips);
    100 * new <= SURE_TRIPS_PERCENT * old && new < old
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::driver::Analysis;
    use crate::options::Options;
    use crate::report::Figures;
    use crate::rewrite::{Barrier, Cap};
    use crate::source::Sources;

    /// The causes of its steps, its VGPRs and its round trips.
    type Priced<'a> = (&'a [Cause], u32, u32);

    /// The place of the model's choice in `all`, whose first is the input. Each has a range of a wave either way.
    fn choice(all: &[Priced], is_paired: bool) -> Option<usize> {
        let options = Options { target: Some("gfx90a".to_owned()), ..Options::default() };
        let input = Analysis::new(Sources::new("k.hip", "__global__ void k() {}"), options).unwrap();
        let mut tuner = Tuner::new(&input, Judge::Model).unwrap();
        let blank = tuner.variants.remove(0).predicted[0];
        for &(causes, vgprs, round_trips) in all {
            let waves = input.target.waves_for_registers(vgprs);
            let step = |&cause: &Cause| {
                let request = match cause {
                    Cause::Lavish => Request::Cap(Cap { waves: Some(waves), ..Cap::default() }),
                    _ => Request::Barrier(Barrier::default()),
                };
                Taken { request, summary: String::new(), cause, before: Default::default() }
            };
            let index = tuner.enter(Draft { steps: causes.iter().map(step).collect(), ..Draft::default() }, &input);
            let waves_range = [waves - 1, waves + 1];
            let figures = Figures { vgprs, waves_per_simd: waves, waves_range, vgpr_spills: 0, round_trips };
            tuner.variants[index].predicted = vec![Measure { figures, waves, demand: vgprs, is_paired, ..blank }];
        }
        tuner.finalists().first().copied()
    }

    #[test]
    fn a_wave_within_the_range_counts_unless_it_is_at_the_very_edge() {
        let with = |vgprs| choice(&[(&[], 110, 4), (&[Cause::Overlap], vgprs, 4)], false);
        assert_eq!([with(93), with(96)], [Some(1), None]);
    }

    #[test]
    fn paired_floats_need_far_more_room() {
        let with = |vgprs, is_paired| choice(&[(&[], 110, 4), (&[Cause::LateLoads], vgprs, 2)], is_paired);
        assert_eq!([with(100, false), with(100, true), with(60, true)], [Some(1), None, Some(1)]);
    }

    #[test]
    fn waves_from_batches_come_last_and_bear_no_cap() {
        let with = |trips| choice(&[(&[], 110, 4), (&[Cause::Batches], 70, trips), (&[Cause::Overlap], 90, 4)], false);
        assert_eq!([with(4), with(2)], [Some(2), Some(1)]);
        let after = |causes: &[Cause]| choice(&[(&[], 110, 4), (causes, 85, 4)], false);
        assert_eq!([after(&[Cause::Batches]), after(&[Cause::Batches, Cause::Lavish])], [Some(1), None]);
    }
}
