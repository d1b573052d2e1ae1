//! Every anchor of a hoist, with its price.
//!
//! Legality is decided for each anchor, from one analysis. Pricing one takes a prediction of the
//! hoisted text, and neighbours mostly cost the same. So the ends of each run of legal anchors are
//! priced, and a run is halved for as long as its ends differ; the rest are interpolated, and say so.

use serde::{Deserialize, Serialize};

use super::{Anchor, Hoist, anchors_and_function, plan};
use crate::limits;
use crate::report::{Analysis, Figures, Location};
use crate::rewrite::Refusal;

/// Ends whose VGPRs differ by no more than this are taken to have nothing else between them.
const TOLERANCE_PERCENT: u32 = 4;
/// A run is halved until it is no longer than this share of all anchors, even where its ends agree.
const FEWEST_SAMPLES: usize = 12;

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
    /// It gains something, and no other anchor is as good in waves, spills, trips and VGPRs.
    pub best: bool,
}

pub struct Survey {
    request: Hoist,
    /// The index of the kernel that is priced, among those that the options pick.
    kernel: usize,
    pub before: Figures,
    rows: Vec<Row>,
    pricings_left: usize,
}

impl Survey {
    /// Finds the anchors. The request's own is ignored.
    pub fn new(analysis: &Analysis, request: &Hoist) -> Result<Survey, Refusal> {
        let (function, candidates) = anchors_and_function(analysis, request, 1..=u32::MAX)?;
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
            rows: candidates.into_iter().map(row).collect(),
            pricings_left: (limits::SURVEYED_INSTRUCTIONS / size.max(1)).max(FEWEST_SAMPLES),
        })
    }

    /// Prices one more anchor, where that tells most. False once there is none worth pricing.
    pub fn refine(&mut self, analysis: &Analysis) -> bool {
        let Some(index) = self.next_to_price().filter(|_| self.pricings_left > 0) else { return false };
        self.pricings_left -= 1;
        let request = Hoist { anchor: Anchor::Line(self.rows[index].line), ..self.request.clone() };
        let priced = plan(analysis, &request).and_then(|plan| {
            let after = analysis.with_text(plan.file, plan.apply(&analysis.sources)?).map_err(Refusal::new)?;
            let kernel =
                after.kernels().get(self.kernel).copied().ok_or_else(|| Refusal::new("the result does not read"))?;
            Ok(Figures::new(after.target, &after.estimate(kernel)))
        });
        match priced {
            Ok(figures) => self.rows[index].figures = Some(figures),
            Err(refusal) => self.rows[index].refusal = Some(refusal.message),
        }
        true
    }

    fn legal(&self) -> Vec<usize> {
        (0..self.rows.len()).filter(|&index| self.rows[index].refusal.is_none()).collect()
    }

    /// The priced anchors, by their place among the legal ones.
    fn priced(&self, legal: &[usize]) -> Vec<(usize, Figures)> {
        legal.iter().enumerate().filter_map(|(place, &index)| Some((place, self.rows[index].figures?))).collect()
    }

    fn next_to_price(&self) -> Option<usize> {
        let legal = self.legal();
        if let Some(&end) = [legal.first()?, legal.last()?].into_iter().find(|&&end| self.rows[end].figures.is_none()) {
            return Some(end);
        }
        let in_doubt = |pair: &&[(usize, Figures)]| {
            let [(from, a), (to, b)] = [pair[0], pair[1]];
            let differ =
                Figures { vgprs: b.vgprs, ..a } != b || 100 * a.vgprs.abs_diff(b.vgprs) > TOLERANCE_PERCENT * a.vgprs;
            to - from > 1 && (differ || to - from > legal.len() / FEWEST_SAMPLES)
        };
        let priced = self.priced(&legal);
        let widest = priced.windows(2).filter(in_doubt).max_by_key(|pair| pair[1].0 - pair[0].0)?;
        Some(legal[usize::midpoint(widest[0].0, widest[1].0)])
    }

    /// Every anchor in the order of the text, as far as it is known now.
    pub fn rows(&self) -> Vec<Row> {
        let (mut rows, legal) = (self.rows.clone(), self.legal());
        let priced = self.priced(&legal);
        for pair in priced.windows(2) {
            let [(from, a), (to, b)] = [pair[0], pair[1]];
            for place in from + 1..to {
                let nearer = if place - from <= to - place { a } else { b };
                (rows[legal[place]].figures, rows[legal[place]].interpolated) = (Some(nearer), true);
            }
        }
        let costs = |it: &Figures| [u32::MAX - it.waves_per_simd, it.vgpr_spills, it.round_trips, it.vgprs];
        let no_worse = |a: &Figures, b: &Figures| costs(a).into_iter().zip(costs(b)).all(|(a, b)| a <= b);
        for &(place, figures) in &priced {
            // Of equals, the lowest in the text disturbs least.
            let beats = |&(other, it): &(usize, Figures)| no_worse(&it, &figures) && (it != figures || other > place);
            rows[legal[place]].best = !no_worse(&self.before, &figures) && !priced.iter().any(beats);
        }
        rows
    }
}
