//! What a search has found: its finalists, ranked and checked, and what holds the kernels back.

use std::fmt;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::{Advice, Measure, Tuner, Variant};
use crate::check::KernelVerdict;
use crate::driver::Analysis;
use crate::ir::Kernel;
use crate::limits;
use crate::prose::count;
use crate::report::Figures;
use crate::rewrite::Request;
use crate::source::{FileId, Span};
use crate::target::{Resource, Target};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tuning {
    /// The judge, with its version; absent where the figures are predicted.
    pub compiler: Option<String>,
    /// What holds each kernel back, or why it is left out, in a sentence.
    pub limits: Vec<String>,
    /// The best first.
    pub suggestions: Vec<Suggestion>,
    /// What only the user may decide, each priced on the input as it came. The best first.
    pub advice: Vec<Advice>,
    /// Every variant that was priced.
    pub trials: Vec<Trial>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suggestion {
    /// The lines of each count in the result of the one before.
    pub steps: Vec<Step>,
    pub kernels: Vec<Comparison>,
    /// Kernels that were not chosen, such as other instances, and that would lose by it. Always predicted.
    pub harmed: Vec<Comparison>,
    pub checks: Vec<KernelVerdict>,
    pub changed_lines: u32,
    /// Those that the steps change.
    pub files: Vec<NewFile>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NewFile {
    pub name: String,
    #[serde(skip)]
    pub text: Vec<u8>,
}

impl Tuning {
    /// How much was tried, by which judge, and whether anything came of it.
    pub fn effort(&self) -> String {
        let priced = count(self.trials.len() - 1, "variant");
        let compiled = self.trials[1..].iter().filter(|it| it.compiled.is_some() || it.rejected.is_some()).count();
        match (&self.compiler, self.suggestions.is_empty()) {
            (Some(compiler), false) => format!("priced {priced}, and compiled {compiled} with {compiler}"),
            (Some(compiler), true) => {
                format!("priced {priced}, and compiled {compiled} with {compiler}; none is better")
            }
            (None, false) => format!("priced {priced}; the figures are predicted"),
            (None, true) => format!("priced {priced}; none is better by more than the model's error"),
        }
    }
}

impl Suggestion {
    /// The input that was tuned, with these steps made.
    pub fn read(&self, input: &Analysis) -> Result<Analysis, String> {
        let mut sources = input.sources.with_text(FileId::MAIN, input.sources[FileId::MAIN].text.to_vec());
        for NewFile { name, text } in &self.files {
            let file = sources.open(name).ok_or_else(|| format!("the input has no {name}"))?;
            sources = sources.with_text(file, text.clone());
        }
        Analysis::new(sources, input.options.clone())
    }

    /// Whether the checker ran every kernel, and found the same results.
    pub fn is_confirmed(&self) -> bool {
        self.checks.iter().all(|it| it.verdict.is_same())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    pub request: Request,
    pub command: String,
    pub summary: String,
    /// What would be lost without it, and why, where that is what it was tried for.
    pub reason: String,
    /// Each kernel's figures after all the other steps.
    pub without: Option<Vec<Measure>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Comparison {
    pub kernel: String,
    pub before: Measure,
    pub after: Measure,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trial {
    pub commands: Vec<String>,
    pub predicted: Vec<Measure>,
    pub compiled: Option<Vec<Measure>>,
    /// Why the compiler's result rules it out.
    pub rejected: Option<String>,
}

impl Tuner {
    /// What has been found so far. Fails where the compiler that judges could not compile the input.
    pub fn outcome(&self) -> Result<Tuning, String> {
        if let Some(Err(failure)) = &self.variants[0].compiled {
            return Err(failure.clone());
        }
        // A search that was stopped has finalists to check, and each that fails lets in another.
        while let Some(index) = self.finalists().into_iter().find(|&it| self.variants[it].checks.get().is_none()) {
            self.checks(index);
        }
        let before = self.figures(0).unwrap_or(&self.variants[0].predicted);
        let trial = |variant: &Variant| Trial {
            commands: variant.draft.steps.iter().map(|step| step.request.command()).collect(),
            predicted: variant.predicted.clone(),
            compiled: variant.compiled.clone().and_then(Result::ok),
            rejected: variant.compiled.clone().and_then(Result::err),
        };
        let limit = |(name, measure): (&String, &Measure)| limit(name, measure, self.original.target);
        Ok(Tuning {
            compiler: self.compiler.clone(),
            limits: self.left_out.iter().cloned().chain(self.names().iter().zip(before).map(limit)).collect(),
            suggestions: self.finalists().into_iter().map(|index| self.suggestion(index)).collect(),
            advice: self.advice(),
            trials: self.variants[self.searched()].iter().map(trial).collect(),
        })
    }

    pub(super) fn names(&self) -> Vec<String> {
        self.original.kernels().iter().map(|it| self.original.module.functions[it.function].name.clone()).collect()
    }

    /// Each kernel, by the judge's figures.
    pub(super) fn comparisons(&self, index: usize) -> Vec<Comparison> {
        let [before, after] = [0, index].map(|index| self.figures(index).unwrap_or_default());
        let compare = |((kernel, &before), &after): ((String, _), _)| Comparison { kernel, before, after };
        self.names().into_iter().zip(before).zip(after).map(compare).collect()
    }

    fn suggestion(&self, index: usize) -> Suggestion {
        let Variant { draft, changed_lines, .. } = &self.variants[index];
        let file =
            |(id, text): (FileId, &[u8])| NewFile { name: self.original.sources[id].name.clone(), text: text.to_vec() };
        Suggestion {
            steps: self.explained(index),
            kernels: self.comparisons(index),
            harmed: self.analysis_of(index).map(|after| harmed(&self.original, &after)).unwrap_or_default(),
            checks: self.checks(index).to_vec(),
            changed_lines: *changed_lines,
            files: draft.texts.changed().map(file).collect(),
        }
    }
}

/// The kernels that were not chosen, but share code with one that was, and that the model finds worse off.
fn harmed(before: &Analysis, after: &Analysis) -> Vec<Comparison> {
    let (functions, chosen) = (&before.module.functions, before.kernels());
    let tuned: FxHashSet<Span> = before.reached().into_iter().map(|id| functions[id].span).collect();
    let shares_code = |kernel: &Kernel| {
        let mut reached = before.module.reached_from(&[kernel.function]).into_iter().map(|id| functions[id].span);
        reached.any(|span| tuned.contains(&span) && !before.sources[span.file].builtin)
    };
    let others = (before.module.kernels.iter().zip(&after.module.kernels))
        .filter(|(old, _)| chosen.iter().all(|it| it.function != old.function) && shares_code(old));
    let compare = |(old, new): (&Kernel, &Kernel)| Comparison {
        kernel: functions[old.function].name.clone(),
        before: Measure::predicted_for(before, old),
        after: Measure::predicted_for(after, new),
    };
    others.take(limits::KERNEL_INSTANCES).map(compare).filter(|it| it.after.is_worse_than(&it.before)).collect()
}

fn limit(name: &str, measure: &Measure, target: Target) -> String {
    let Figures { vgprs, vgpr_spills, waves_per_simd, .. } = measure.figures;
    let (waves, registers) = (count(waves_per_simd, target.gpu.vendor.wave()), Resource::Vgprs.label(target));
    let other = match measure.limiter {
        _ if vgpr_spills > 0 => return format!("`{name}` spills {vgpr_spills} {registers} at {waves}"),
        Resource::Vgprs => return format!("`{name}` is held to {waves} by its {vgprs} {registers}"),
        Resource::None => format!("it has all {waves}"),
        Resource::Lds => format!("{} holds it to {waves}", Resource::Lds.label(target)),
        Resource::Sgprs => format!("SGPRs hold it to {waves}"),
        Resource::Workgroup => format!("the size of its workgroup holds it to {waves}"),
    };
    format!("registers are not the limit of `{name}`: {other}")
}

impl Comparison {
    /// The compiler's own count of waves, where that tells another story than whole workgroups do.
    pub fn caveat(&self) -> Option<String> {
        let Comparison { before, after, .. } = self;
        let is_alike =
            before.waves.cmp(&after.waves) == before.figures.waves_per_simd.cmp(&after.figures.waves_per_simd);
        (!is_alike).then(|| format!("{} -> {} as the compiler counts single waves", before.waves, after.waves))
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let [waves, rest @ ..] = self.before.beside(&self.after);
        write!(out, "{}: waves {} -> {}", self.kernel, waves.1, waves.2)?;
        self.caveat().iter().try_for_each(|caveat| write!(out, " ({caveat})"))?;
        let mut shown = rest.iter().filter(|(_, old, new)| old + new > 0);
        shown.try_for_each(|(name, old, new)| write!(out, ", {name} {old} -> {new}"))
    }
}
