//! One kernel from source, taken through the optimiser and the predictor to its report.

use super::debug_lines;
use super::doubt::open_decisions;
use super::{
    Assumed, Basis, Estimate, Excerpt, KernelReport, Line, Location, Scheduled, Table, accesses, as_written, scheduled,
};
use crate::analysis::Uniformity;
use crate::analysis::pressure::Pressure;
use crate::driver::Analysis;
use crate::ir::{Cfg, Kernel, Loops};
use crate::opt::Optimized;
use crate::predict::{Simd, memory};
use crate::source::Diagnostic;

pub struct KernelAnalysis {
    pub report: KernelReport,
    pub table: Table,
    /// The most VGPRs and AGPRs at each line, once the compiler has reordered the code. Sorted; empty for a listing.
    pub scheduled: Vec<(Line, u32)>,
    pub warnings: Vec<Diagnostic>,
    /// The warnings about gathers, scatters and wide strides.
    pub slow_accesses: Vec<Diagnostic>,
}

impl Analysis {
    pub(crate) fn analyse(&self, kernel: &Kernel, name: &str) -> KernelAnalysis {
        let Analysis { sources, module, target, options, .. } = self;
        let estimate = self.estimate_both_ways(kernel);
        let (occupancy, open_decisions) = (estimate.occupancy(*target), open_decisions(sources, *target, &estimate));
        let Estimate { optimized: Optimized { function, mut warnings, .. }, prediction, usage, cannot_launch } =
            estimate;
        let target = &Simd::applied(prediction.simd.as_ref(), *target);
        if let Some(width) = kernel.bounds.wave.filter(|&width| target.gpu.is_intel() && width != target.wave) {
            warnings.push(Diagnostic::error(function.span, format!("{} has no SIMD{width}", target.gpu.name)));
        }
        warnings.extend(
            cannot_launch.iter().map(|why| Diagnostic::warning(function.span, format!("it cannot launch: {why}"))),
        );
        let cfg = Cfg::of(&function);
        let loops = Loops::new(&cfg);
        let uniformity = Uniformity::new(module, &function, true, &cfg, &loops);
        let outline = &module.functions[kernel.function].outline;
        let table = as_written::table(sources, &function, outline, (&cfg, &loops, &uniformity), target.wave);

        let request = memory::Request {
            module,
            kernel,
            function: &function,
            prediction: &prediction,
            target: *target,
            threads: usage.workgroup,
            shape: self.launch_shape(kernel),
            what_if: options.what_if,
        };
        let (memory, slow_accesses) =
            accesses::describe(sources, &function, *target, &memory::lower(&request, &cfg, &loops, &uniformity));

        let excerpt = |origin| Excerpt::of(sources, sources.users_span(function.call_chain(origin)));
        let mut peak = table.peak(sources);
        peak.above_prediction = scheduled::why_fewer(&peak, &prediction, *target);
        let mut by_source = Vec::new();
        if !module.source_lines.files.is_empty() {
            let pressure = Pressure::new(&function, &cfg, &loops, &uniformity, target.wave);
            by_source = debug_lines::by_source(sources, &module.source_lines, &function, &pressure, &prediction.spills);
        }
        let report = KernelReport {
            name: kernel.symbol.clone(),
            source_name: name.to_owned(),
            at: Location::of(sources, function.span),
            target: target.gpu.name.to_owned(),
            wave: target.wave,
            basis: Basis::Predicted,
            missing: self.unpredicted(),
            compiler: Some(prediction.compiler.to_owned()),
            vgprs: prediction.vgprs,
            vgprs_range: prediction.vgprs_range,
            agprs: prediction.agprs,
            sgprs: prediction.sgprs,
            lds_bytes: usage.lds_bytes,
            scratch_bytes: prediction.scratch_bytes,
            vgpr_spills: prediction.vgpr_spills,
            workgroup: usage.workgroup,
            occupancy,
            open_decisions,
            round_trips: prediction.round_trips(),
            chain: prediction.chain.iter().copied().map(excerpt).collect(),
            peak,
            scheduled: Some(Scheduled::new(sources, &function, &prediction)),
            simd: prediction.simd.clone(),
            memory,
            by_source,
            listing: None,
            defaults: self.defaults(kernel, *target, &prediction, usage),
            assumptions: kernel.assumptions.iter().map(|it| Assumed::new(sources, it)).collect(),
        };
        KernelAnalysis {
            report,
            table,
            scheduled: as_written::scheduled_by_line(sources, &function, &prediction.curve),
            warnings,
            slow_accesses,
        }
    }
}
