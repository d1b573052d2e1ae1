//! The tuner: a search over rewrites for more waves, fewer spills and fewer round trips, with nothing worse.
//!
//! The [`search`] goes in rounds, and prices each variant with the model. With a compiler as the judge, the best of
//! those are compiled too, and only its figures count. The finalists ([`ranking`]) are priced again without each of
//! their steps ([`ablation`]), and go through the checker.
//!
//! The search runs a little at a time and does no compiling itself, so that its caller can show progress,
//! stop it, and reach a compiler in any way. It makes no promise in the user's name: no `__restrict__`,
//! no speculation, and no launch bound but for the workgroup size in the options. What would take one is
//! priced last, as [`advice`].

mod ablation;
mod advice;
mod cause;
mod measure;
mod moves;
mod outcome;
mod ranking;
mod search;
mod texts;

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use self::advice::Proposal;
pub use self::advice::{Advice, Topic};
use self::cause::Cause;
pub use self::measure::Measure;
use self::measure::Standing;
use self::moves::Move;
pub use self::outcome::{Comparison, NewFile, Step, Suggestion, Trial, Tuning};
use self::texts::Texts;
use super::{Refusal, Request, check_is_as_written, compiled_kernel};
use crate::check::KernelVerdict;
use crate::driver::Analysis;
use crate::remote::{Compiled, Program, Progress};
use crate::source::{FileId, Severity};

/// The changes that are priced as advice, on a kernel of ordinary size.
const PROPOSALS: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Judge {
    Model,
    Compiler,
}

pub enum Next {
    /// Call [`Tuner::advance`] again.
    Working(Progress),
    /// Compile these, and give the results to [`Tuner::judge`] in the same order.
    Compile(Vec<Program>),
    Done,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Search,
    Finals,
    Advice,
}

enum Job {
    /// From this variant, which has this analysis.
    Take(usize, Rc<Analysis>, Move),
    /// Make the steps of the second variant on the first.
    Cross(usize, usize),
    /// Price the variant without these of its steps.
    Omit(usize, Range<usize>),
    Check(usize),
    Advise(Proposal),
}

#[derive(Clone)]
struct Taken {
    request: Request,
    summary: String,
    cause: Cause,
    /// What its lines count in.
    before: Texts,
}

/// The input after some steps.
#[derive(Clone, Default)]
struct Draft {
    steps: Vec<Taken>,
    texts: Texts,
}

/// A draft that has been priced.
struct Variant {
    draft: Draft,
    changed_lines: u32,
    /// One for each kernel.
    predicted: Vec<Measure>,
    /// The compiler's figures, or why they rule it out.
    compiled: Option<Result<Vec<Measure>, String>>,
    /// Whether a round has gone on from it with all the moves, or at least with the caps and the crossings.
    is_expanded: bool,
    is_combined: bool,
    /// Some of its steps, and the variant that lacks them, where the others can be made without.
    omissions: Vec<(Range<usize>, Option<usize>)>,
    checks: OnceCell<Vec<KernelVerdict>>,
}

pub struct Tuner {
    original: Rc<Analysis>,
    judge: Judge,
    /// The one file that steps may change, where they may not change all.
    only_file: Option<String>,
    /// The first is the input as it came, and the last are those of the proposals.
    variants: Vec<Variant>,
    proposals: Vec<Proposal>,
    by_texts: FxHashMap<Texts, usize>,
    /// Instructions, as written and optimised: what the time of a pricing or a compile grows with.
    size: usize,
    phase: Phase,
    round: usize,
    /// The highest merit so far, and the round that brought it.
    best: (f64, usize),
    pending: VecDeque<Job>,
    planned: usize,
    /// The variants that the jobs of this batch have priced, and those that the compiler has been asked about.
    fresh: Vec<usize>,
    awaited: Vec<usize>,
    compiler: Option<String>,
    /// For each kernel that the compiler rejects in the input, a sentence that says so.
    left_out: Vec<String>,
}

impl Tuner {
    pub fn new(analysis: &Analysis, judge: Judge) -> Result<Tuner, Refusal> {
        if let Some(error) = analysis.module.diagnostics.iter().find(|it| it.severity == Severity::Error) {
            return Err(Refusal::at(error.span, format!("the input has an error: {}", error.message)));
        }
        check_is_as_written(analysis)?;
        if analysis.kernels().is_empty() {
            return Err(Refusal::new("there is no kernel in source form here"));
        }
        // Read again, its files have the numbers that they have in every variant.
        let original = Rc::new(analysis.with_options(analysis.options.clone()).map_err(Refusal::new)?);
        let mut tuner = Tuner {
            original: original.clone(),
            judge,
            only_file: None,
            variants: Vec::new(),
            proposals: Vec::new(),
            by_texts: FxHashMap::default(),
            size: 0,
            phase: Phase::Search,
            round: 0,
            best: (0.0, 0),
            pending: VecDeque::new(),
            planned: 0,
            fresh: Vec::new(),
            awaited: Vec::new(),
            compiler: None,
            left_out: Vec::new(),
        };
        tuner.enter(Draft::default(), &original);
        tuner.size = search::size_of(&original, &tuner.variants[0].predicted);
        Ok(tuner)
    }

    /// Keeps the steps to the file of this name. Advice may still be about any.
    pub fn change_only(&mut self, file: &str) {
        self.only_file = Some(file.to_owned());
    }

    /// Does one piece of the work: one job, or the planning of the next batch.
    pub fn advance(&mut self) -> Next {
        match self.pending.pop_front() {
            Some(Job::Take(from, analysis, step)) => self.price(from, analysis, step),
            Some(Job::Cross(first, second)) => self.cross(first, second),
            Some(Job::Omit(variant, steps)) => self.omit(variant, steps),
            Some(Job::Check(variant)) => _ = self.checks(variant),
            Some(Job::Advise(proposal)) => self.price_proposal(proposal),
            None if self.judge == Judge::Compiler && !self.fresh.is_empty() => return self.ask_compiler(),
            None if self.plan_batch() => {}
            None => return Next::Done,
        }
        let stage = match self.phase {
            Phase::Search => format!("Round {}: pricing steps", self.round),
            Phase::Finals => "Checking the finalists".to_owned(),
            Phase::Advice => "Pricing advice".to_owned(),
        };
        let (done, total) = ((self.planned - self.pending.len()) as u32, self.planned as u32);
        Next::Working(Progress { stage, done, total })
    }

    fn ask_compiler(&mut self) -> Next {
        let fresh = std::mem::take(&mut self.fresh);
        let chosen = if self.phase == Phase::Search { self.worth_compiling(fresh) } else { fresh };
        let program = |index: usize| Some((index, Program::of(&*self.analysis_of(index)?)));
        let programs;
        (self.awaited, programs) = chosen.into_iter().filter_map(program).unzip();
        Next::Compile(programs)
    }

    /// Takes what the compiler made of the programs that [`Next::Compile`] asked for.
    pub fn judge(&mut self, results: Vec<Result<Compiled, String>>) {
        for (index, result) in std::mem::take(&mut self.awaited).into_iter().zip(results) {
            // Advice may change the rounding, and says so.
            let is_advice = self.phase == Phase::Advice;
            let measured = result.and_then(|compiled| {
                if index == 0 {
                    self.keep_to_kernels_of(&compiled)?;
                }
                let measures = Measure::compiled(&self.original, &compiled, is_advice || index == 0)?;
                self.compiler = Some(compiled.compiler);
                let fusion = |all: &[Measure]| all.iter().map(|it| it.fused).collect::<Vec<_>>();
                match self.figures(0) {
                    Some(before) if !is_advice && fusion(before) != fusion(&measures) => {
                        Err("the count of fused multiplies changes, and with it the rounding".to_owned())
                    }
                    _ => Ok(measures),
                }
            });
            self.variants[index].compiled = Some(measured);
        }
    }

    /// Goes on without the kernels that did not compile, where any other did.
    fn keep_to_kernels_of(&mut self, compiled: &Compiled) -> Result<(), String> {
        let module = &self.original.module;
        let find = |index: usize| {
            let kernel = &module.kernels[index];
            compiled_kernel(compiled, &kernel.symbol, &module.functions[kernel.function].name)
        };
        let picked = (0..module.kernels.len()).filter(|&index| self.original.picks(index));
        let failures: Vec<String> = picked.filter_map(|index| find(index).err()).collect();
        if (1..self.original.kernels().len()).contains(&failures.len()) {
            let mut rest = self.original.with_options(self.original.options.clone())?;
            rest.retain_kernels(|index| find(index).is_ok());
            self.left_out = failures.into_iter().map(|why| why + ", so it is left out").collect();
            self.variants[0].predicted = Measure::predicted(&rest);
            self.size = search::size_of(&rest, &self.variants[0].predicted);
            self.original = Rc::new(rest);
        }
        Ok(())
    }

    /// The variants that steps have led to, and the input.
    fn searched(&self) -> Range<usize> {
        0..self.variants.len() - self.proposals.len()
    }

    /// The judge's figures for a variant, where it has given any.
    fn figures(&self, index: usize) -> Option<&[Measure]> {
        let variant = &self.variants[index];
        match self.judge {
            Judge::Model => Some(&variant.predicted),
            Judge::Compiler => variant.compiled.as_ref()?.as_deref().ok(),
        }
    }

    fn standing(&self, index: usize) -> Option<Standing> {
        Some(self.variants[index].standing(self.figures(0)?, self.figures(index)?))
    }

    fn analysis_of(&self, index: usize) -> Option<Rc<Analysis>> {
        self.variants[index].draft.texts.read(&self.original)
    }

    fn may_change(&self, file: FileId) -> bool {
        let is_known = self.original.sources.user_files().any(|(id, _)| id == file);
        is_known && self.only_file.as_ref().is_none_or(|name| *name == self.original.sources[file].name)
    }

    /// False once there is nothing more to do.
    fn plan_batch(&mut self) -> bool {
        self.fresh.clear();
        if self.phase == Phase::Search {
            self.plan_round();
            self.phase = if self.pending.is_empty() { Phase::Finals } else { Phase::Search };
        }
        if self.phase == Phase::Finals {
            self.plan_finals();
            if self.pending.is_empty() {
                self.phase = Phase::Advice;
                let proposals = self.figures(0).map(|figures| advice::list(&self.original, figures));
                let most = self.affordable(PROPOSALS);
                self.pending.extend(proposals.into_iter().flatten().take(most).map(Job::Advise));
            }
        }
        self.planned = self.pending.len();
        self.planned > 0
    }

    /// A finalist that does as well without a step gives way to that variant, so the checker comes last.
    fn plan_finals(&mut self) {
        let finalists = self.finalists();
        for &index in &finalists {
            let steps = self.variants[index].still_to_omit();
            self.pending.extend(steps.into_iter().map(|steps| Job::Omit(index, steps)));
        }
        if self.pending.is_empty() {
            let unchecked = finalists.into_iter().filter(|&index| self.variants[index].checks.get().is_none());
            self.pending = unchecked.map(Job::Check).collect();
        }
    }

    /// Prices a draft with the model, and gives its number.
    fn enter(&mut self, draft: Draft, analysis: &Analysis) -> usize {
        let index = self.variants.len();
        self.by_texts.insert(draft.texts.clone(), index);
        self.fresh.push(index);
        self.variants.push(Variant {
            changed_lines: draft.texts.size(&self.original.sources),
            draft,
            predicted: Measure::predicted(analysis),
            compiled: None,
            is_expanded: false,
            is_combined: false,
            omissions: Vec::new(),
            checks: OnceCell::new(),
        });
        index
    }
}

impl Variant {
    fn standing(&self, before: &[Measure], after: &[Measure]) -> Standing {
        Standing::new(before, after).for_edit(self.draft.steps.len(), self.changed_lines)
    }
}
