//! The launch that a kernel's occupancy is given for: what says so, what was taken, and whether the kernel allows it.

use crate::driver::Analysis;
use crate::ir::Kernel;
use crate::options::ShaderStage;
use crate::predict::Prediction;
use crate::target::{Target, Usage};

/// The workgroup that occupancy is given for when nothing says.
pub const DEFAULT_WORKGROUP: u32 = 256;

fn threads_in(shape: [u32; 3]) -> u32 {
    shape.into_iter().fold(1, u32::saturating_mul)
}

/// Why a kernel with a `required` size, or a bound of `most`, cannot launch with so many `threads`.
pub(super) fn wrong_size(target: Target, threads: u32, required: Option<u32>, most: Option<u32>) -> Option<String> {
    let launched = format!("a {} of {threads} threads", target.gpu.vendor.group());
    match (required.filter(|&required| threads != required), most.filter(|&most| threads > most)) {
        (Some(required), _) => Some(format!("{launched} is not the {required} that the kernel requires")),
        (_, Some(most)) => Some(format!("{launched} is more than the kernel's launch bound of {most}")),
        _ => None,
    }
}

impl Analysis {
    /// The threads and the dynamic LDS that occupancy is given for.
    pub fn occupancy_launch(&self, kernel: &Kernel) -> (u32, u32) {
        let dynamic_lds = self.options.dynamic_lds.or(kernel.launch.dynamic_lds).unwrap_or(0);
        (self.stated_threads(kernel).unwrap_or(DEFAULT_WORKGROUP), dynamic_lds)
    }

    /// Why the kernel's own attributes rule that launch out, if they do.
    pub fn cannot_launch(&self, kernel: &Kernel) -> Option<String> {
        let (bounds, threads) = (kernel.bounds, self.stated_threads(kernel)?);
        let wrong_shape = || {
            let launched = kernel.launch.workgroup.filter(|_| self.options.workgroup.is_none());
            let shapes = launched.zip(bounds.required_size).filter(|(launched, required)| launched != required)?;
            let [launched, required] = [shapes.0, shapes.1].map(|[x, y, z]| format!("{x} x {y} x {z}"));
            let group = self.target.gpu.vendor.group();
            Some(format!("a {group} of {launched} threads is not the {required} that the kernel requires"))
        };
        wrong_size(self.target, threads, bounds.required_size.map(threads_in), bounds.max_threads).or_else(wrong_shape)
    }

    /// That launch's shape, where it is known.
    pub(super) fn launch_shape(&self, kernel: &Kernel) -> Option<[u32; 3]> {
        stated_shape(kernel).filter(|&shape| Some(threads_in(shape)) == self.stated_threads(kernel))
    }

    fn stated_threads(&self, kernel: &Kernel) -> Option<u32> {
        // Only a compute shader has workgroups.
        let asked = self.options.workgroup.filter(|_| kernel.stage.is_none_or(|stage| stage == ShaderStage::Compute));
        asked.or(stated_shape(kernel).map(threads_in)).or(kernel.bounds.max_threads)
    }

    /// What was taken for the launch, and what that costs.
    pub(super) fn defaults(
        &self,
        kernel: &Kernel,
        target: Target,
        prediction: &Prediction,
        usage: Usage,
    ) -> Vec<String> {
        let (budget, mut defaults) = (prediction.budget, self.shader_defaults(kernel));
        if !budget.stated && self.options.vgpr_budget.is_none() && target.gpu.is_amd() {
            let cost = match prediction.demand.checked_sub(budget.registers) {
                Some(excess @ 1..) => format!("; this kernel wants {excess} more"),
                _ => String::new(),
            };
            let (threads, registers) = (budget.max_threads, budget.registers);
            defaults.push(format!(
                "no launch bound, so the compiler allows for {threads} threads and at most {registers} VGPRs{cost}"
            ));
        }
        if self.stated_threads(kernel).is_none() {
            let waves = [64, 128, 256, 512, 1024].map(|workgroup| target.waves_per_simd(Usage { workgroup, ..usage }));
            let spread = match (waves.iter().min(), waves.iter().max()) {
                (Some(least), Some(most)) if least < most => format!("other sizes give {least} to {most} waves"),
                _ => "other sizes give as many waves".to_owned(),
            };
            defaults.push(format!(
                "the workgroup's size is not known, so occupancy is for {DEFAULT_WORKGROUP} threads; {spread}"
            ));
        }
        defaults
    }
}

fn stated_shape(kernel: &Kernel) -> Option<[u32; 3]> {
    kernel.launch.workgroup.or(kernel.bounds.required_size).filter(|shape| !shape.contains(&0))
}
