//! The text after each step, and its analysis, each worked out when first wanted and then kept.

use std::rc::Rc;

use super::{File, Outcome, Step, Workspace};
use crate::options::Options;
use crate::report::{Analysis, Location};
use crate::rewrite::{self, Request};
use crate::source::Sources;

struct Stage {
    files: Vec<File>,
    analysis: Option<Result<Rc<Analysis>, String>>,
}

/// Stage 0 is the source, and stage `n` is the text after `n` steps.
#[derive(Default)]
pub struct Stages {
    options: Options,
    steps: Vec<Step>,
    reached: Vec<Stage>,
}

/// Analyses the first file, with the others as the only ones that it can include.
pub fn analyse(files: &[File], options: &Options) -> Result<Analysis, String> {
    let (main, others) = files.split_first().ok_or("there is no file to analyse")?;
    let (companions, others) = (others.iter().map(|file| file.name.clone()).collect(), others.to_vec());
    let loader = move |path: &str| others.iter().find(|file| file.name == path).map(|file| file.text.as_bytes().into());
    let mut sources = Sources::new(&main.name, main.text.as_bytes()).with_loader(loader);
    sources.companions = companions;
    Analysis::new(sources, options.clone())
}

impl Stages {
    /// Moves on to `workspace`, keeping the stages that it has in common with the last one.
    pub fn update(&mut self, workspace: Workspace) {
        let Workspace { files, options, mut steps, .. } = workspace;
        if options != self.options || self.reached.first().is_none_or(|source| source.files != files) {
            self.reached = vec![Stage { files, analysis: None }];
        }
        let same = |(old, new): &(&Step, &Step)| old == new || (old.request == new.request && new.outcome.is_none());
        let kept = self.steps.iter().zip(&steps).take(self.reached.len() - 1).take_while(same).count();
        self.reached.truncate(kept + 1);
        steps[..kept].clone_from_slice(&self.steps[..kept]);
        (self.options, self.steps) = (options, steps);
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The number of the stage after every step.
    pub fn last(&self) -> usize {
        self.steps.len()
    }

    /// The steps, each with its outcome.
    pub fn planned(&mut self) -> &[Step] {
        self.reach(self.last());
        &self.steps
    }

    pub fn files(&mut self, stage: usize) -> &[File] {
        let stage = self.reach(stage);
        &self.reached[stage].files
    }

    pub fn analysis(&mut self, stage: usize) -> Result<Rc<Analysis>, String> {
        let stage = self.reach(stage);
        let Stage { files, analysis } = &mut self.reached[stage];
        analysis.get_or_insert_with(|| analyse(files, &self.options).map(Rc::new)).clone()
    }

    /// Applies steps up to `stage`, or to the last one if that comes first.
    fn reach(&mut self, stage: usize) -> usize {
        let stage = stage.min(self.last());
        for index in self.reached.len() - 1..stage {
            let Step { request, outcome } = self.steps[index].clone();
            let outcome = outcome.unwrap_or_else(|| self.plan(index, &request));
            let before = &self.reached[index];
            let files = outcome.apply(&before.files).unwrap_or_else(|| before.files.clone());
            let analysis = before.analysis.clone().filter(|_| files == before.files);
            self.reached.push(Stage { files, analysis });
            self.steps[index].outcome = Some(outcome);
        }
        stage
    }

    fn plan(&mut self, stage: usize, request: &Request) -> Outcome {
        let analysis = match self.analysis(stage) {
            Ok(analysis) => analysis,
            Err(message) => return Outcome::Refused { at: None, message },
        };
        match rewrite::plan(&analysis, request) {
            Ok(plan) => Outcome::Applied {
                file: analysis.sources[plan.file].name.clone(),
                edits: (plan.edits.iter())
                    .map(|edit| (edit.range.start, edit.range.end, String::from_utf8_lossy(&edit.text).into_owned()))
                    .collect(),
                summary: plan.summary,
            },
            Err(refusal) => Outcome::Refused {
                at: refusal.span.map(|span| Location::of(&analysis.sources, span)),
                message: refusal.message,
            },
        }
    }
}
