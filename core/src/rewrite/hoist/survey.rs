//! Every anchor of a hoist, with its price.
//!
//! One analysis gives every anchor's legality and the number of fetches above it. What a hoist costs
//! and gains moves in step with that number: each fetch that the anchor passes is one fewer in flight.
//! So some anchors are priced by predicting the hoisted text, as many as the kernel's size allows and
//! closest together where the figures change most. The rest are interpolated between them, and say so.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::{Anchor, Hoist, anchors, plan};
use crate::limits;
use crate::report::{Analysis, Figures, Location};
use crate::rewrite::Refusal;
use crate::target::{Target, Usage};

/// How many anchors are priced, in the largest kernels and in the smallest.
const PRICINGS: RangeInclusive<usize> = 8..=64;
/// Further pricings, so that the anchors which are marked as best have their own figures.
const CONFIRMATIONS: usize = 3;
/// Between two equal prices there may yet be a rise, so the VGPRs count as this much further apart than they are.
const UNSEEN_PERCENT: u64 = 10;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    pub line: u32,
    pub variable: Option<String>,
    /// Why this anchor is refused, and the line in the way.
    pub refusal: Option<String>,
    pub obstacle: Option<Location>,
    /// Absent for a refused anchor.
    #[serde(flatten)]
    pub figures: Option<Figures>,
    pub interpolated: bool,
    /// It gains something, and no other anchor is better in waves, spills or round trips without being worse in one.
    pub best: bool,
}

pub struct Survey {
    request: Hoist,
    /// The index of the kernel that is priced, among those that the options pick.
    kernel: usize,
    pub before: Figures,
    target: Target,
    rows: Vec<Row>,
    fetches_above: Vec<usize>,
    samples: Vec<Option<Sample>>,
    /// Made so far, and to be made wherever they tell most.
    pricings: usize,
    budget: usize,
}

impl Survey {
    /// Finds the anchors. The request's own is ignored.
    pub fn new(analysis: &Analysis, request: &Hoist) -> Result<Survey, Refusal> {
        let (function, candidates) = anchors::with_function(analysis, request, 1..=u32::MAX)?;
        let kernels = analysis.kernels();
        let kernel = kernels
            .iter()
            .position(|kernel| analysis.module.reached_from(&[kernel.function]).contains(&function))
            .unwrap_or(0);
        let estimate = analysis.estimate(kernels[kernel]);
        let size = analysis.module.functions[function].insts.len() + estimate.optimized.function.insts.len();
        let row = |candidate: super::Candidate| {
            let refusal = candidate.verdict.err();
            let obstacle = refusal.as_ref().and_then(|it| it.span).map(|span| Location::of(&analysis.sources, span));
            let (line, variable, refusal) = (candidate.line, candidate.variable, refusal.map(|it| it.message));
            Row { line, variable, refusal, obstacle, figures: None, interpolated: false, best: false }
        };
        Ok(Survey {
            request: request.clone(),
            kernel,
            before: Figures::new(analysis.target, &estimate),
            target: analysis.target,
            fetches_above: candidates.iter().map(|it| it.fetches_above).collect(),
            samples: vec![None; candidates.len()],
            rows: candidates.into_iter().map(row).collect(),
            pricings: 0,
            budget: (limits::SURVEYED_INSTRUCTIONS / size.max(1)).clamp(*PRICINGS.start(), *PRICINGS.end()),
        })
    }

    /// Prices one more anchor, where that tells most. False once there is none worth pricing.
    pub fn refine(&mut self, analysis: &Analysis) -> bool {
        let Some(index) = self.next_to_price() else { return false };
        self.pricings += 1;
        let request = Hoist { anchor: Anchor::Line(self.rows[index].line), ..self.request.clone() };
        let priced = plan(analysis, &request).and_then(|plan| {
            let after = analysis.with_text(plan.file, plan.apply(&analysis.sources)?).map_err(Refusal::new)?;
            let kernel =
                after.kernels().get(self.kernel).copied().ok_or_else(|| Refusal::new("the result does not read"))?;
            let estimate = after.estimate(kernel);
            Ok(Sample { figures: Figures::new(after.target, &estimate), usage: estimate.usage })
        });
        match priced {
            Ok(sample) => self.samples[index] = Some(sample),
            Err(refusal) => self.rows[index].refusal = Some(refusal.message),
        }
        true
    }

    /// The legal anchors, by index, each with where it lies along the way.
    fn legal(&self) -> Vec<(usize, u64)> {
        // Anchors between the same two fetches lie close together, in their order.
        let along = |index: usize| (self.fetches_above[index] * self.rows.len() + index) as u64;
        (0..self.rows.len()).filter(|&index| self.rows[index].refusal.is_none()).map(|it| (it, along(it))).collect()
    }

    fn next_to_price(&self) -> Option<usize> {
        match self.pricings.checked_sub(self.budget) {
            None => self.least_certain(),
            Some(..CONFIRMATIONS) => self.rows().iter().position(|row| row.best && row.interpolated),
            Some(_) => None,
        }
    }

    /// An end, or else the anchor that is furthest from two prices that are furthest from each other.
    fn least_certain(&self) -> Option<usize> {
        let legal = self.legal();
        let priced = self.priced(&legal);
        let doubt = |along: u64| match neighbours(&priced, along) {
            (Some((from, a)), Some((to, b))) => {
                let [a, b] = [a, b].map(|sample| u64::from(sample.usage.vgprs.max(1)));
                (along - from).min(to - along) * (100 * a.abs_diff(b) / a.min(b) + UNSEEN_PERCENT)
            }
            (Some((from, _)), None) => u64::MAX / 2 + along - from,
            (None, _) => u64::MAX - along,
        };
        let open = legal.into_iter().filter(|&(index, _)| self.samples[index].is_none());
        open.max_by_key(|&(_, along)| doubt(along)).map(|(index, _)| index)
    }

    fn priced(&self, legal: &[(usize, u64)]) -> Vec<Priced> {
        legal.iter().filter_map(|&(index, along)| Some((along, self.samples[index]?))).collect()
    }

    /// Every anchor in the order of the text, as far as it is known now.
    pub fn rows(&self) -> Vec<Row> {
        let (mut rows, legal) = (self.rows.clone(), self.legal());
        let priced = self.priced(&legal);
        for &(index, along) in &legal {
            let sample = match (self.samples[index], neighbours(&priced, along)) {
                (None, (Some((from, a)), Some((to, b)))) => {
                    Some(a.towards(b, (along - from) as f64 / (to - from) as f64))
                }
                (own, _) => own,
            };
            rows[index].figures =
                sample.map(|it| Figures { waves_per_simd: self.target.waves_per_simd(it.usage), ..it.figures });
            rows[index].interpolated = sample.is_some() && self.samples[index].is_none();
        }
        mark_best(&mut rows, self.before);
        rows
    }
}

/// A sample, and where it lies along the way.
type Priced = (u64, Sample);

/// The prices on either side of a place that has none.
fn neighbours(priced: &[Priced], along: u64) -> (Option<Priced>, Option<Priced>) {
    let (before, after) = priced.split_at(priced.partition_point(|&(other, _)| other < along));
    (before.last().copied(), after.first().copied())
}

#[derive(Clone, Copy)]
struct Sample {
    figures: Figures,
    usage: Usage,
}

impl Sample {
    fn towards(self, other: Sample, share: f64) -> Sample {
        let mix = |figure: fn(Figures) -> u32| {
            let [from, to] = [self, other].map(|sample| f64::from(figure(sample.figures)));
            (from + share * (to - from)).round() as u32
        };
        let (vgprs, vgpr_spills, round_trips) =
            (mix(|it| it.vgprs), mix(|it| it.vgpr_spills), mix(|it| it.round_trips));
        Sample {
            figures: Figures { vgprs, vgpr_spills, round_trips, ..self.figures },
            usage: Usage { vgprs, ..self.usage },
        }
    }
}

/// For each number of waves that is reached: the fewest spills and round trips, if that gains anything.
/// Among equals it is the anchor with the fewest VGPRs, then the lowest in the text.
fn mark_best(rows: &mut [Row], before: Figures) {
    let mut ranked: Vec<(Figures, usize)> =
        rows.iter().zip(0..).filter_map(|(row, index)| Some((row.figures?, index))).collect();
    ranked.sort_by_key(|&(it, index)| {
        (Reverse(it.waves_per_simd), it.vgpr_spills, it.round_trips, it.vgprs, Reverse(index))
    });
    let mut front = vec![before];
    for (figures, index) in ranked {
        let is_as_good = |other: &Figures| {
            other.waves_per_simd >= figures.waves_per_simd
                && other.vgpr_spills <= figures.vgpr_spills
                && other.round_trips <= figures.round_trips
        };
        rows[index].best = !front.iter().any(is_as_good);
        front.extend(rows[index].best.then_some(figures));
    }
}
