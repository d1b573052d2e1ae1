//! Guards the predictions against what a real compiler made of the kernels in `tests/accuracy`.
//!
//! The figures are recorded, so this needs no ROCm. docs/accuracy.md says how they were made.

use std::collections::BTreeMap;

use serde::Deserialize;
use wavefit_core::options::Options;
use wavefit_core::predict::Prediction;
use wavefit_core::target::Target;

use crate::support::{analysis_with, cases};

#[derive(Deserialize)]
struct Recording {
    /// By file, then by target.
    kernels: BTreeMap<String, BTreeMap<String, Vec<Compiled>>>,
}

#[derive(Deserialize)]
struct Compiled {
    name: String,
    vgprs: u32,
    agprs: u32,
    lds_bytes: u32,
    vgpr_spills: u32,
    round_trips: u32,
}

struct Case {
    target: Target,
    compiled: Compiled,
    predicted: Prediction,
}

impl Case {
    fn registers(&self) -> [u32; 2] {
        [self.predicted.vgprs + self.predicted.agprs, self.compiled.vgprs + self.compiled.agprs]
    }

    fn error_percent(&self) -> u32 {
        let [predicted, compiled] = self.registers();
        100 * predicted.abs_diff(compiled) / compiled
    }
}

/// Each file on one of its recorded targets, taken in turn, which keeps the test quick.
fn predict_all() -> Vec<Case> {
    let text = std::fs::read(&cases("accuracy", "json")[0]).unwrap();
    let mut recording: Recording = serde_json::from_slice(&text).unwrap();
    let mut all = Vec::new();
    for (turn, path) in cases("accuracy", "hip").into_iter().enumerate() {
        let targets = recording.kernels.remove(path.file_name().unwrap().to_str().unwrap()).expect("not recorded");
        let pick = turn % targets.len();
        let (target, kernels) = targets.into_iter().nth(pick).unwrap();
        let options = Options { target: Some(target), ..Options::default() };
        let analysis = analysis_with(std::fs::read(&path).unwrap(), options);
        for compiled in kernels {
            let kernel = analysis.module.kernels.iter().find(|kernel| kernel.symbol == compiled.name);
            let kernel = kernel.unwrap_or_else(|| panic!("{} is missing from {}", compiled.name, path.display()));
            all.push(Case { target: analysis.target, compiled, predicted: analysis.estimate(kernel).prediction });
        }
    }
    all
}

#[test]
fn predictions_stay_near_the_compilers_figures() {
    let all = predict_all();
    let mut errors: Vec<u32> = all.iter().map(Case::error_percent).collect();
    errors.sort_unstable();
    let (median, p90) = (errors[errors.len() / 2], errors[errors.len() * 9 / 10]);
    assert!(median <= 7 && p90 <= 30, "median error {median}%, 90th percentile {p90}%");

    let holds = |what: &str, floor: usize, is_right: &dyn Fn(&Case) -> bool| {
        let percent = 100 * all.iter().filter(|case| is_right(case)).count() / all.len();
        assert!(percent >= floor, "{what}: right on {percent}%, below {floor}%");
    };
    holds("waves", 63, &|case| {
        let [predicted, compiled] = case.registers().map(|registers| case.target.waves_for_registers(registers));
        predicted == compiled
    });
    holds("range", 85, &|case| {
        let [low, high] = case.predicted.vgprs_range;
        (low..=high).contains(&case.compiled.vgprs) && 5 * high <= 8 * low
    });
    holds("LDS", 98, &|case| case.predicted.lds_bytes == case.compiled.lds_bytes);
    holds("spills", 96, &|case| (case.predicted.vgpr_spills > 0) == (case.compiled.vgpr_spills > 0));
    holds("round trips", 83, &|Case { predicted, compiled, .. }| {
        predicted.round_trips().abs_diff(compiled.round_trips) <= (compiled.round_trips / 4).max(1)
    });
}
