//! A kernel's figures without their explanations: through the optimiser and the back end, and again where a decision
//! is too close to call.

use crate::driver::Analysis;
use crate::ir::Kernel;
use crate::limits;
use crate::opt::{self, Optimized, Settings, Unrolling, Verdict};
use crate::predict::{self, Budget, Compiler, Decision, Home, Prediction, Printer, Simd, Stage};
use crate::target::{Occupancy, Target, Usage};

/// In percent of what wavefit measures, the least and the most that LLVM may find a loop's size to be.
/// Fitted on tests/accuracy.
const LOOP_SIZE_PERCENT: [u64; 2] = [85, 118];

pub struct Estimate {
    pub optimized: Optimized,
    pub prediction: Prediction,
    pub usage: Usage,
    /// Why the kernel's own attributes rule the launch out.
    pub cannot_launch: Option<String>,
}

impl Estimate {
    /// With the fewest and the most waves that the range of VGPRs allows.
    pub fn occupancy(&self, target: Target) -> Occupancy {
        let target = Simd::applied(self.prediction.simd.as_ref(), target);
        let waves_range = self.waves(target, self.prediction.vgprs_range);
        Occupancy { waves_range, ..target.occupancy(self.usage) }.unless(self.cannot_launch.clone())
    }

    /// At the high end of a range of VGPRs, and at its low end.
    pub fn waves(&self, target: Target, [low, high]: [u32; 2]) -> [u32; 2] {
        let target = Simd::applied(self.prediction.simd.as_ref(), target);
        let waves = |vgprs| target.waves_per_simd(Usage { vgprs, ..self.usage });
        if self.cannot_launch.is_some() { [0; 2] } else { [high, low].map(waves) }
    }
}

impl Analysis {
    fn compiler(&self) -> &'static Compiler {
        Compiler::of(self.module.language, self.target)
    }

    fn settings(&self, kernel: &Kernel) -> Settings {
        let Analysis { module, target, options, .. } = self;
        self.compiler().settings(Budget::new(module, kernel, *target, options), *target)
    }

    pub fn optimize(&self, kernel: &Kernel) -> Optimized {
        opt::optimize(&self.module, kernel.function, &self.settings(kernel))
    }

    fn predict(&self, kernel: &Kernel, optimized: &Optimized, compiler: &Compiler, printer: &Printer) -> Prediction {
        predict::predict(compiler, &self.module, kernel, optimized, self.target, &self.options, printer)
    }

    /// Its range leaves out the decisions that only another run can price.
    pub fn estimate(&self, kernel: &Kernel) -> Estimate {
        self.estimate_from(kernel, self.optimize(kernel))
    }

    /// The back end's half of an estimate.
    pub fn estimate_from(&self, kernel: &Kernel, optimized: Optimized) -> Estimate {
        let prediction = self.predict(kernel, &optimized, self.compiler(), &Printer::default());
        let Prediction { vgprs, agprs, sgprs, lds_bytes, .. } = prediction;
        let (workgroup, dynamic_lds) = self.occupancy_launch(kernel);
        let lds_bytes = lds_bytes.saturating_add(dynamic_lds);
        let usage = Usage { vgprs, agprs, sgprs, lds_bytes, workgroup };
        Estimate { optimized, prediction, usage, cannot_launch: self.cannot_launch(kernel) }
    }

    /// With every close call taken both ways.
    pub fn estimate_both_ways(&self, kernel: &Kernel) -> Estimate {
        let (mut estimate, compiler) = (self.estimate(kernel), self.compiler());
        let Estimate { optimized, prediction, .. } = &mut estimate;
        if optimized.function.insts.len() > limits::RECONSIDERED_INSTRUCTIONS {
            return estimate;
        }
        if prediction.is_paired {
            let unpaired = self.predict(kernel, optimized, &compiler.without_pairing(), &Printer::default());
            prediction.allow_for(Decision::Pairing, unpaired.vgprs_range);
        }
        for size_percent in LOOP_SIZE_PERCENT {
            let flips = |it: &&Verdict| (it.fullness < 100) != (it.fullness.saturating_mul(size_percent) < 100 * 100);
            let Some(&Verdict { at, .. }) = optimized.verdicts.iter().find(flips) else { continue };
            let settings = self.settings(kernel);
            let settings = Settings { unrolling: Unrolling { size_percent, ..settings.unrolling }, ..settings };
            let reoptimized = opt::optimize(&self.module, kernel.function, &settings);
            if reoptimized.function.insts.len() != optimized.function.insts.len() {
                let other = self.predict(kernel, &reoptimized, compiler, &Printer::default());
                let in_scratch = |it: &Prediction| it.arrays.iter().any(|array| array.home == Home::Scratch);
                let moves_array = in_scratch(&other) != in_scratch(prediction);
                prediction.allow_for(Decision::Unrolling { at, moves_array }, other.vgprs_range);
            }
        }
        estimate
    }

    /// The kernel and the functions that it calls, as they are after `stage`.
    pub fn emit(&self, kernel: &Kernel, stage: Stage) -> String {
        let (printer, optimized) = (Printer::at(stage), self.optimize(kernel));
        for id in self.module.reached_from(&[kernel.function]) {
            printer.passes(Stage::Written, &self.module.functions[id]);
        }
        for function in [&optimized.function].into_iter().chain(optimized.callees.iter().map(|(_, callee)| callee)) {
            printer.passes(Stage::Optimized, function);
        }
        self.predict(kernel, &optimized, self.compiler(), &printer);
        printer.text.into_inner()
    }
}
