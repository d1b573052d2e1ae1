//! Runs two kernels on the same made-up inputs, and compares the memory that they leave.
//!
//! The interpreter (`machine`, `wave`, `lanes`) runs the IR as written: workgroups over one memory, wave by
//! wave, with the lanes of a wave in step. Inputs are drawn from a seed as they are first read, so buffers
//! need no size. The `search` chooses trials until its budget is spent, and the `referee` runs each one and
//! decides whether a difference is the second version's fault.
//!
//! This is testing, not proof: "same" holds for the inputs tried, and says what they left out. It
//! cannot see which multiplies and adds the compiler will fuse.

mod access;
mod clues;
mod code;
mod compare;
mod comparisons;
mod coverage;
mod dispatch;
mod footing;
mod inputs;
mod lanes;
mod machine;
mod memory;
mod numbers;
mod opaque;
mod outcome;
mod races;
mod referee;
mod restricted;
mod search;
mod steer;
mod trial;
mod undefined;
mod verdict;
mod wave;
mod workgroup;

use std::collections::BTreeMap;

use crate::driver::Analysis;
use crate::ir::Kernel;
use crate::report::Location;
use crate::rewrite::Request;
use crate::source::Severity;
pub use verdict::{Coverage, Difference, KernelVerdict, Verdict};

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The user promises that reads beyond those of the original are in bounds.
    pub speculative: bool,
    /// The user promises to launch within the second version's bounds, even if they are tighter.
    pub new_bound: bool,
    /// Stop once this many trials have agreed, even if the budget allows for more.
    pub most_trials: u32,
    /// Stop once this many have been started, whatever came of them.
    pub most_attempts: usize,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings { speculative: false, new_bound: false, most_trials: 96, most_attempts: 192 }
    }
}

impl Settings {
    /// With what the user has promised in asking for these rewrites.
    pub fn for_requests<'a>(requests: impl IntoIterator<Item = &'a Request>) -> Settings {
        requests.into_iter().fold(Settings::default(), |settings, request| match request {
            Request::Hoist(hoist) if hoist.speculate => Settings { speculative: true, ..settings },
            Request::Cap(_) => Settings { new_bound: true, ..settings },
            _ => settings,
        })
    }
}

/// Compares each kernel that the options pick in `before` with its namesake in `after`, or with the
/// only kernel there if each has just one.
pub fn kernels(before: &Analysis, after: &Analysis, settings: Settings) -> Vec<KernelVerdict> {
    let name = |version: &Analysis, kernel: &Kernel| version.module.functions[kernel.function].name.clone();
    let verdict = |kernel: &Kernel| {
        let others = || after.module.kernels.iter();
        let partner = others().find(|other| other.symbol == kernel.symbol);
        let partner = partner.or_else(|| others().find(|other| name(after, other) == name(before, kernel)));
        let partner = partner.or(others().next().filter(|_| before.module.kernels.len() == 1 && others().len() == 1));
        match (first_error(before, "first").or_else(|| first_error(after, "second")), partner) {
            (Some(reason), _) => Verdict::Unchecked { reason },
            (_, partner) if kernel.stage.or(partner.and_then(|it| it.stage)).is_some() => {
                Verdict::Unchecked { reason: "shaders are analysed but not run".to_owned() }
            }
            (_, Some(partner)) => search::run([(before, kernel), (after, partner)], settings),
            (_, None) => Verdict::Unchecked { reason: "the second version has no kernel of this name".to_owned() },
        }
    };
    before
        .kernels()
        .into_iter()
        .map(|kernel| KernelVerdict { kernel: name(before, kernel), verdict: verdict(kernel) })
        .collect()
}

fn first_error(version: &Analysis, which: &str) -> Option<String> {
    let error = version.module.diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Error)?;
    Some(format!(
        "the {which} version has an error on {}: {}",
        Location::of(&version.sources, error.span),
        error.message
    ))
}

/// The bytes that one workgroup of `threads` leaves in memory, by buffer and offset. This is how the
/// interpreter is itself compared with a real compiler.
pub fn stored_bytes(version: &Analysis, kernel: &Kernel, threads: u32) -> Result<BTreeMap<(String, i64), u8>, String> {
    let trial = trial::Trial::plain([threads, 1, 1]);
    let mut inputs = inputs::Inputs::new(&trial, [kernel; 2], &version.module);
    let mut runner = machine::Runner::new(version, kernel);
    let outcome = runner.run(&trial, &mut inputs, crate::limits::CHECK_STEPS, machine::Focus::Results);
    if let Some(stop) = outcome.stop {
        return Err(stop.describe(&version.sources));
    }
    Ok(outcome.memory.stored().map(|(address, byte, _)| (inputs.locate(address), byte)).collect())
}
