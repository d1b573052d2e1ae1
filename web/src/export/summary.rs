//! The figures of the kernel on show as Markdown, for a bug report.

use std::fmt::Write;

use wavefit_core::report::KernelReport;
use wavefit_core::target::Target;
use wavefit_core::workspace::{Outcome, Workspace};

use crate::widgets::{all_figures, verdict};

/// Text that Markdown shows as it is.
fn literal(text: &str) -> String {
    let escape = |it: char| if "\\`*_[]<>|&#~@!".contains(it) { format!("\\{it}") } else { it.to_string() };
    text.replace(['\r', '\n'], " ").chars().map(escape).collect()
}

pub fn markdown(workspace: &Workspace, target: Target, kernel: &KernelReport) -> String {
    let width = if target.gpu.is_nvidia() { String::new() } else { format!(", {}", target.wave_name()) };
    let mut lines = vec![
        format!("### {} on {}{width}\n", literal(&kernel.source_name), target.gpu.name),
        "| Figure | Value | Basis |\n| --- | --- | --- |".to_owned(),
    ];
    for figure in all_figures(target, kernel).iter().filter(|figure| figure.value > 0 || !figure.is_rare) {
        lines.push(format!("| {} | {} {} | {} |", figure.name, figure.value, figure.detail, figure.basis));
    }
    lines.push(format!("\n{}\n", verdict(target, &kernel.occupancy)));
    let steps = workspace.steps[..workspace.view.stage].iter().filter_map(|step| match &step.outcome {
        Some(Outcome::Applied { summary, .. }) => Some(("Step", summary)),
        _ => None,
    });
    let notes = (kernel.compiler.iter().map(|compiler| ("Compiler modelled", compiler)))
        .chain(kernel.defaults.iter().map(|default| ("Default", default)))
        .chain(kernel.assumptions.iter().map(|assumed| ("Assumed", &assumed.message)))
        .chain(steps);
    let mut text = lines.join("\n");
    for (kind, note) in notes {
        write!(text, "\n- {kind}: {}", literal(note)).expect("a string takes any text");
    }
    text + "\n\nMade with wavefit " + env!("CARGO_PKG_VERSION") + ".\n"
}
