//! Chooses trials, and weighs what they show.
//!
//! Inputs are made up, so some are ones that the kernel was never meant for. A trial counts only if
//! the first version ends and stores something. A difference counts only if that version also stays
//! in bounds and does not race; otherwise it is a doubt, which a sound trial must outweigh.

use std::collections::BTreeSet;

use cranelift_entity::{EntitySet, SecondaryMap};

use super::Settings;
use super::compare::{Found, Runs};
use super::inputs::Inputs;
use super::machine::{Misuse, Outcome, Runner, Stop};

use super::trial::Trial;
use super::verdict::{Coverage, Difference, Verdict};
use super::workgroup::Workgroups;
use crate::ir::*;
use crate::limits;
use crate::report::{Analysis, Location};
use crate::source::{Fix, Span};

/// Trials that must agree before reaching every line ends the search.
const LEAST_TRIALS: u32 = 5;
/// The steps that a run gets at first, beyond a few for each instruction. This grows while nothing ends.
const FIRST_STEPS: u64 = 250_000;
/// No new trial starts after this many steps, once one has agreed.
const ENOUGH_STEPS: u64 = 1_500_000;
/// Until this many steps are spent, even waves that do not work together all run.
const CHEAP_STEPS: u64 = 50_000;

struct Search<'a> {
    runners: [Runner<'a>; 2],
    settings: Settings,
    most_steps: u64,
    spent: u64,
    /// How many steps the second version has been seen to take for each of the first.
    slowdown: u64,
    needs_all_waves: bool,
    coverage: Coverage,
    reached: SecondaryMap<FuncId, EntitySet<Block>>,
    guessed: BTreeSet<String>,
    /// Places among the arguments of the pointers that the kernel compares with null.
    optional: BTreeSet<u32>,
    /// Trials that agreed, and in which the first version stayed in bounds.
    sound: Vec<Trial>,
    /// Why a trial did not count, and why a difference did not.
    obstacle: Option<String>,
    doubt: Option<String>,
}

/// How a trial went.
#[derive(PartialEq)]
enum Went {
    Well,
    OutOfBounds,
    TooLong,
    Nowhere,
}

pub fn run(versions: [(&Analysis, &Kernel); 2], settings: Settings) -> Verdict {
    let signature = |(version, kernel): (&Analysis, &Kernel)| {
        let function = &version.module.functions[kernel.function];
        let kind = |&value| (function.ty(value).bytes(), function.ty(value).is_float());
        function.params().iter().map(kind).zip(kernel.params.iter().map(|param| param.offset)).collect::<Vec<_>>()
    };
    if signature(versions[0]) != signature(versions[1]) {
        return Verdict::Unchecked { reason: "the two kernels take different parameters".to_owned() };
    }
    let mut search = Search {
        runners: versions.map(|(version, kernel)| Runner::new(version, kernel)),
        settings,
        most_steps: FIRST_STEPS,
        spent: 0,
        slowdown: 1,
        needs_all_waves: false,
        coverage: Coverage::default(),
        reached: SecondaryMap::new(),
        guessed: BTreeSet::new(),
        optional: BTreeSet::new(),
        sound: Vec::new(),
        obstacle: None,
        doubt: None,
    };
    match search.explore(Workgroups::of(versions)) {
        Ok(()) => search.conclude(),
        Err(verdict) => verdict,
    }
}

impl Search<'_> {
    fn explore(&mut self, Workgroups { shapes, has_barrier }: Workgroups) -> Result<(), Verdict> {
        let Runner { version, lanes, .. } = self.runners[0];
        let length: usize = version.module.functions.values().map(|function| function.insts.len()).sum();
        let waves = if has_barrier { shapes[0].iter().product::<u32>().div_ceil(lanes as u32) } else { 2 };
        self.most_steps += 4 * length as u64 * u64::from(waves);
        let (mut shape, mut varied) = (0, false);
        for number in 0..self.settings.most_attempts {
            let mut trial = Trial::numbered(number, shapes[shape % shapes.len()]);
            trial.outer_waves = !has_barrier && (number == 0 || self.spent > CHEAP_STEPS);
            match self.attempt(&trial)? {
                Went::Well if !std::mem::replace(&mut varied, true) => {
                    if has_barrier {
                        self.new_race(&trial)?;
                    }
                    self.vary(&trial)?;
                }
                Went::OutOfBounds if self.sound.is_empty() => shape += 1,
                Went::TooLong if self.coverage.trials == 0 => {
                    self.most_steps = (self.most_steps * 3).min(limits::CHECK_STEPS)
                }
                _ => {}
            }
            let is_thorough = self.coverage.trials >= LEAST_TRIALS && self.unreached().is_empty();
            let is_enough =
                is_thorough || self.coverage.trials >= self.settings.most_trials || self.spent > ENOUGH_STEPS;
            if is_enough && !self.sound.is_empty() || self.spent > 2 * limits::CHECK_STEPS {
                break;
            }
        }
        Ok(())
    }

    /// Repeats a good trial with pointers that alias, and with optional ones null: all, then each alone.
    fn vary(&mut self, trial: &Trial) -> Result<(), Verdict> {
        /// Optional pointers that are tried one at a time.
        const SINGLY: usize = 4;

        self.attempt(&Trial { aliased: true, ..trial.clone() })?;
        let optional: Vec<u32> = self.optional.iter().copied().collect();
        let singles = optional.iter().take(if optional.len() > 1 { SINGLY } else { 0 }).map(|&offset| vec![offset]);
        for nulls in std::iter::once(optional.clone()).chain(singles).filter(|nulls| !nulls.is_empty()) {
            self.attempt(&Trial { nulls, ..trial.clone() })?;
        }
        Ok(())
    }

    fn inputs<'t>(&self, trial: &'t Trial) -> Inputs<'t>
    where
        Self: 't,
    {
        Inputs::new(trial, self.runners.each_ref().map(|runner| runner.kernel), &self.runners[0].version.module)
    }

    /// The second version may take longer than the first.
    fn run_after(&mut self, trial: &Trial, inputs: &mut Inputs, before: &Outcome) -> Outcome {
        /// A select for each element, in place of an index, is the costliest rewrite.
        const SLOWDOWN: u64 = 2 * limits::REGISTER_ARRAY_DWORDS as u64;
        self.runners[1].run(trial, inputs, (before.steps * SLOWDOWN + FIRST_STEPS).min(2 * limits::CHECK_STEPS))
    }

    fn difference(&self, trial: &Trial, inputs: &Inputs, outcomes: [&Outcome; 2]) -> Option<Found> {
        let sources = self.runners.each_ref().map(|runner| &runner.version.sources);
        Runs { sources, outcomes, inputs, trial }.difference(self.settings.speculative)
    }

    fn attempt(&mut self, trial: &Trial) -> Result<Went, Verdict> {
        let trial = &Trial { outer_waves: trial.outer_waves && !self.needs_all_waves, ..trial.clone() };
        let mut inputs = self.inputs(trial);
        let before = self.runners[0].run(trial, &mut inputs, self.most_steps);
        self.spent += before.steps;
        if trial.aliased && !inputs.has_aliases {
            return Ok(Went::Nowhere);
        } else if let Some(stop) = &before.stop {
            self.obstacle.get_or_insert(self.stopped(0, stop)?);
            return Ok(if *stop == Stop::OutOfSteps { Went::TooLong } else { Went::Nowhere });
        }
        self.optional.extend(
            inputs.arguments.iter().filter(|(.., bits)| before.tested.contains(bits)).map(|&(offset, ..)| offset),
        );
        if before.steps * self.slowdown > limits::CHECK_STEPS && self.coverage.trials > 0 {
            return Ok(Went::TooLong);
        }
        let after = self.run_after(trial, &mut inputs, &before);
        self.slowdown = self.slowdown.max(after.steps / before.steps.max(1));
        self.spent += after.steps.saturating_sub(before.steps);
        if let Some(stop) = after.stop.as_ref().filter(|stop| !matches!(stop, Stop::Fault(..))) {
            return Err(Verdict::Unchecked { reason: self.stopped(1, stop)? });
        }
        let stray = before.misuses.iter().find(|(misuse, _)| matches!(misuse, Misuse::Outside(_)));
        let stray = stray.map(|(misuse, &at)| format!("{} on {}", misuse.describe(), self.line(0, at)));
        let went = if stray.is_some() { Went::OutOfBounds } else { Went::Well };
        if let Some(found) = self.difference(trial, &inputs, [&before, &after]) {
            if trial.outer_waves {
                // The work may only have been dealt out to other waves.
                self.needs_all_waves = true;
                self.most_steps =
                    (self.most_steps * u64::from(trial.threads() / before.threads.max(1))).min(limits::CHECK_STEPS);
                return self.attempt(trial);
            }
            let message = found.0.message.clone();
            let flaw = stray.map_or_else(|| self.confirm(trial, found), Ok)?;
            self.doubt.get_or_insert(format!("{message}; but on those inputs the first version {flaw}"));
            return Ok(if went == Went::Well { Went::Nowhere } else { went });
        }
        let bytes = before.memory.stored().count() as u64;
        if bytes == 0 {
            return Ok(Went::Nowhere);
        }
        self.sound.extend((went == Went::Well).then(|| trial.clone()));
        self.record(trial, bytes, after);
        Ok(went)
    }

    fn stopped(&self, side: usize, stop: &Stop) -> Result<String, Verdict> {
        let reason =
            format!("the {} version {}", ["first", "second"][side], stop.describe(&self.runners[side].version.sources));
        if let Stop::Unsupported(..) = stop { Err(Verdict::Unchecked { reason }) } else { Ok(reason) }
    }

    fn line(&self, side: usize, span: Span) -> Location {
        Location::of(&self.runners[side].version.sources, span)
    }

    /// Where one version first races in global memory, and in LDS.
    fn races(&mut self, side: usize, trial: &Trial) -> [Option<Span>; 2] {
        let trial = Trial { finds_races: true, ..trial.clone() };
        let mut inputs = self.inputs(&trial);
        self.runners[side].run(&trial, &mut inputs, 2 * limits::CHECK_STEPS).races.unwrap_or_default().first
    }

    fn race(&mut self, trial: &Trial) -> Option<Span> {
        self.races(0, trial).into_iter().flatten().next()
    }

    fn new_race(&mut self, trial: &Trial) -> Result<(), Verdict> {
        let after = self.races(1, trial);
        let before = if after == [None; 2] { after } else { self.races(0, trial) };
        let Some(at) = before.into_iter().zip(after).find_map(|(before, after)| after.filter(|_| before.is_none()))
        else {
            return Ok(());
        };
        let line = self.line(1, at);
        let message =
            format!("only in the second version do threads race for memory with no barrier between them, on {line}");
        Err(Verdict::Different(Difference { message, before: None, after: Some(line), inputs: trial.launch() }))
    }

    /// Gives the difference as the verdict, unless it may come of a race; one thread alone cannot race,
    /// and can be compared if it stores to the same places in both versions.
    fn confirm(&mut self, trial: &Trial, (difference, thread): Found) -> Result<String, Verdict> {
        let Some(race) = thread.and_then(|_| self.race(trial)) else { return Err(Verdict::Different(difference)) };
        let alone = Trial { only_thread: thread, ..trial.clone() };
        let mut inputs = self.inputs(&alone);
        let before = self.runners[0].run(&alone, &mut inputs, self.most_steps);
        let after = self.run_after(&alone, &mut inputs, &before);
        let places = |run: &Outcome| run.memory.stored().map(|(address, ..)| address).collect::<BTreeSet<u64>>();
        let has_same_job = before.stop.is_none() && after.stop.is_none() && places(&before) == places(&after);
        match self.difference(&alone, &inputs, [&before, &after]).filter(|_| has_same_job) {
            Some((difference, Some(_))) => Err(Verdict::Different(difference)),
            _ => Ok(format!("has threads that race on {}", self.line(0, race))),
        }
    }

    fn record(&mut self, trial: &Trial, bytes: u64, after: Outcome) {
        let coverage = &mut self.coverage;
        coverage.trials += 1;
        coverage.threads = coverage.threads.max(after.threads);
        coverage.bytes_compared += bytes;
        coverage.aliased |= trial.aliased;
        coverage.nulls |= !trial.nulls.is_empty();
        after.reached.iter().for_each(|(id, blocks)| self.reached[id].extend(blocks.iter()));
        self.guessed.extend(after.guessed);
    }

    /// The user's lines, in functions that ran, that have code and of which none ran.
    fn unreached(&self) -> Vec<Location> {
        let Analysis { sources, module, .. } = self.runners[1].version;
        let (mut missed, mut ran) = (BTreeSet::new(), BTreeSet::new());
        for (id, reached) in self.reached.iter().filter(|(_, reached)| !reached.is_empty()) {
            let function = &module.functions[id];
            for block in Cfg::of(function).order {
                let spans =
                    function.insts_in(std::slice::from_ref(&block)).map(|inst| function.origins[inst.origin].span);
                let lines =
                    spans.filter(|span| !sources[span.file].builtin).map(|span| (span.file, sources.line(span)));
                if reached.contains(block) { &mut ran } else { &mut missed }.extend(lines);
            }
        }
        missed.difference(&ran).map(|&(file, line)| Location::new(sources, file, line)).collect()
    }

    fn conclude(mut self) -> Verdict {
        if let Some(doubt) = self.doubt.take() {
            if !self.sound.clone().iter().any(|trial| self.race(trial).is_none()) {
                return Verdict::Unchecked { reason: doubt };
            }
            self.coverage.notes.push(format!("one trial was set aside: {doubt}"));
        }
        if self.coverage.trials == 0 {
            let reason =
                self.obstacle.unwrap_or("no input was found on which the first version stores anything".to_owned());
            return Verdict::Unchecked { reason };
        }
        self.coverage.unreached = self.unreached();
        let mut insts = self.runners[1].version.module.functions.values().flat_map(|it| it.insts.values());
        let fuses = insts.any(|inst| inst.flags.contract);
        let assumptions = self.runners.iter().flat_map(|it| &it.kernel.assumptions);
        let assumed: BTreeSet<_> = assumptions.filter(|it| it.fix != Fix::DynamicLds).map(|it| &it.message).collect();
        let notes = &mut self.coverage.notes;
        notes.extend(self.sound.is_empty().then(|| "the first version went out of bounds in every trial".to_owned()));
        notes.extend(
            self.guessed.iter().map(|name| format!("{name} was taken as an arbitrary function of its operands")),
        );
        notes.extend(assumed.into_iter().map(|message| format!("assumed: {message}")));
        notes.extend(fuses.then(|| "the check cannot see which multiplies and adds the compiler fuses".to_owned()));
        Verdict::Same(self.coverage)
    }
}
