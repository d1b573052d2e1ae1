//! Occupancy as a staircase over one resource, with the rest of the kernel's needs held still.

use serde::{Deserialize, Serialize};

use super::limit::Fit;
use super::{Target, Usage};

/// A run of amounts, both ends included, that all give the same occupancy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    pub from: u32,
    pub to: u32,
    pub waves_per_simd: u32,
    /// Resident at `to`.
    pub workgroups: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Steps {
    pub vgprs: Vec<Step>,
    pub lds_bytes: Vec<Step>,
    pub workgroup: Vec<Step>,
}

impl Target {
    pub fn steps(self, usage: Usage) -> Steps {
        Steps {
            vgprs: self.staircase(1, self.addressable_vgprs(), 4, |vgprs| Usage { vgprs, ..usage }),
            lds_bytes: self
                .staircase(0, self.max_lds(), self.gpu.lds_granule, |lds_bytes| Usage { lds_bytes, ..usage }),
            workgroup: self.staircase(1, Target::MAX_WORKGROUP, self.wave, |workgroup| Usage { workgroup, ..usage }),
        }
    }

    /// Occupancy changes only just past a multiple of `granule`.
    fn staircase(self, first: u32, last: u32, granule: u32, usage_at: impl Fn(u32) -> Usage) -> Vec<Step> {
        let mut steps: Vec<Step> = Vec::new();
        for to in (first.div_ceil(granule)..=last.div_ceil(granule)).map(|count| last.min(count * granule)) {
            let fit = Fit { target: self, usage: usage_at(to) };
            let workgroups = fit.groups();
            let step = Step { from: first, to, waves_per_simd: fit.waves(workgroups), workgroups };
            let level = |step: &Step| (step.waves_per_simd, if self.gpu.is_nvidia() { step.workgroups } else { 0 });
            match steps.last_mut() {
                Some(before) if level(before) == level(&step) => *before = Step { from: before.from, ..step },
                Some(&mut Step { to: reached, .. }) => steps.push(Step { from: reached + 1, ..step }),
                None => steps.push(step),
            }
        }
        steps
    }
}

#[cfg(test)]
mod tests {
    use super::super::GPUS;
    use super::*;

    #[test]
    fn both_ends_of_a_step_have_its_occupancy() {
        let usage = Usage { vgprs: 40, agprs: 0, sgprs: 20, lds_bytes: 3000, workgroup: 128 };
        for target in GPUS.iter().map(Target::new) {
            let check = |steps: Vec<Step>, usage_at: &dyn Fn(u32) -> Usage| {
                for step in steps {
                    let waves = [step.from, step.to].map(|amount| target.waves_per_simd(usage_at(amount)));
                    assert_eq!(waves, [step.waves_per_simd; 2], "{} {step:?}", target.gpu.name);
                }
            };
            let steps = target.steps(usage);
            check(steps.vgprs, &|vgprs| Usage { vgprs, ..usage });
            check(steps.lds_bytes, &|lds_bytes| Usage { lds_bytes, ..usage });
            check(steps.workgroup, &|workgroup| Usage { workgroup, ..usage });
        }
    }
}
