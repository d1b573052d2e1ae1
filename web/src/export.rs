//! Tables as CSV, the summary as Markdown, and a link to Compiler Explorer.

use std::fmt::Write;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE;
use serde_json::json;
use wavefit_core::report::KernelReport;
use wavefit_core::target::Target;
use wavefit_core::workspace::{Outcome, Workspace};

use crate::browser;
use crate::shell::figures;
use crate::widgets::verdict;

/// A spreadsheet runs a cell that starts with one of these.
const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];
/// Servers commonly refuse a longer request line.
const EXPLORER_URL_LENGTH: usize = 8_000;
/// Past this, a text is not worth compressing to see whether it fits.
const EXPLORER_SOURCE_BYTES: usize = 100_000;

pub fn csv<'a, Row: IntoIterator<Item = String>>(
    head: impl IntoIterator<Item = &'a str>,
    rows: impl Iterator<Item = Row>,
) -> String {
    let line = |cells: Vec<String>| {
        let cell = |text: &String| {
            let guard = if text.starts_with(FORMULA_STARTS) { "'" } else { "" };
            format!("\"{guard}{}\"", text.replace('"', "\"\""))
        };
        cells.iter().map(cell).collect::<Vec<_>>().join(",") + "\r\n"
    };
    let head = head.into_iter().map(str::to_owned).collect();
    std::iter::once(head).chain(rows.map(Vec::from_iter)).map(line).collect()
}

pub fn save_csv(name: &str, csv: &str) {
    browser::download(&format!("{name}.csv"), "text/csv", csv);
}

/// Text that Markdown shows as it is.
fn literal(text: &str) -> String {
    let escape = |it: char| if "\\`*_[]<>|&#~@!".contains(it) { format!("\\{it}") } else { it.to_string() };
    text.replace(['\r', '\n'], " ").chars().map(escape).collect()
}

/// The figures of the kernel on show, for a bug report.
pub fn markdown(workspace: &Workspace, target: Target, kernel: &KernelReport) -> String {
    let mut lines = vec![
        format!("### {} on {}, wave{}\n", literal(&kernel.source_name), target.gpu.name, target.wave),
        "| Figure | Value | Basis |\n| --- | --- | --- |".to_owned(),
    ];
    for figure in figures(target, kernel) {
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

/// Opens `source` at godbolt.org with a compiler for the target. Absent where it is too long for a URL, and
/// for Intel's GPUs.
pub fn compiler_explorer(source: &str, workspace: &Workspace, target: Target) -> Option<String> {
    if source.len() > EXPLORER_SOURCE_BYTES || target.gpu.is_intel() {
        return None;
    }
    let (compiler, flag) = if target.gpu.is_amd() { ("hiptrunk", "--offload-arch") } else { ("nvcc129", "-arch") };
    let defines = workspace.options.defines.iter().map(|define| format!(" -D{define}"));
    let options = format!("-O3 {flag}={}{}", target.gpu.name, defines.collect::<String>());
    let compilers = json!([{ "id": compiler, "options": options }]);
    let state = json!({ "sessions": [{ "id": 1, "language": "cuda", "source": source, "compilers": compilers }] });
    let deflated =
        miniz_oxide::deflate::compress_to_vec_zlib(state.to_string().as_bytes(), wavefit_core::link::COMPRESSION_LEVEL);
    let url = format!("https://godbolt.org/clientstate/{}", URL_SAFE.encode(deflated));
    (url.len() <= EXPLORER_URL_LENGTH).then_some(url)
}
