//! The kernel's figures, each with its unit, its meaning, and whether it is exact or predicted.

use wavefit_core::report::{Basis, KernelReport};
use wavefit_core::target::{Resource, Target, Vendor};
use yew::prelude::*;

use super::findings;
use crate::overview::{Overview, use_overview};
use crate::page::{Page, use_page};
use crate::runner::{self, Runner, use_runner};
use crate::tabs::compare::BaselineRow;
use crate::widgets::{badge, count, empty, prose, verdict};

pub struct Figure {
    pub name: &'static str,
    pub value: u32,
    /// What follows the value: its unit, or its range.
    pub detail: String,
    pub basis: &'static str,
    meaning: &'static str,
    /// True of the waves alone.
    pub more_is_better: bool,
    /// Left out while it is zero.
    pub is_rare: bool,
    /// Shown in a comparison even where it has not changed.
    pub is_key: bool,
}

/// Every figure, in the same order for any kernel.
pub fn all_figures(target: Target, kernel: &KernelReport) -> [Figure; 8] {
    let basis = if kernel.basis == Basis::Exact { "exact" } else { "predicted" };
    let figure = |name, value, detail: &str, meaning| Figure {
        name,
        value,
        detail: detail.to_owned(),
        basis,
        meaning,
        more_is_better: false,
        is_rare: false,
        is_key: false,
    };
    let rare = |figure| Figure { is_rare: true, ..figure };
    let (occupancy, [low, high], is_amd) = (&kernel.occupancy, kernel.vgprs_range, target.gpu.is_amd());
    let (waves, vgprs, meaning_of_waves) = match target.gpu.vendor {
        Vendor::Amd => ("Waves", "VGPRs", "Batches of threads that fit at once"),
        Vendor::Nvidia => ("Warps", "Registers", "Batches of threads that fit at once"),
        Vendor::Intel => ("Threads", "GRFs", "Batches of work-items that fit on an EU"),
    };
    let slots = format!("of {}", occupancy.max_waves_per_simd);
    let range = if low < high { format!("({low}–{high})") } else { "a thread".to_owned() };
    let lds = if target.gpu.is_nvidia() { "Shared" } else { Resource::Lds.label(target) };
    [
        Figure {
            more_is_better: true,
            is_key: true,
            ..figure(waves, occupancy.waves_per_simd, &slots, meaning_of_waves)
        },
        Figure { is_key: true, ..figure(vgprs, kernel.vgprs, &range, "Registers that each thread needs") },
        rare(figure("AGPRs", kernel.agprs, "a thread", "Registers for the matrix cores")),
        Figure { is_rare: !is_amd, ..figure("SGPRs", kernel.sgprs, "a wave", "Registers that a wave shares") },
        figure(lds, kernel.lds_bytes, "bytes", "Fast memory of a workgroup"),
        Figure {
            is_key: true,
            ..figure("Trips", kernel.round_trips, "to memory", "Waits for memory, one after another")
        },
        rare(figure("Spills", kernel.vgpr_spills, "registers", "Values sent to memory for lack of room")),
        rare(figure("Scratch", kernel.scratch_bytes, "bytes", "Slow memory for each thread’s arrays and spills")),
    ]
}

/// The figures that are worth showing.
pub fn figures(target: Target, kernel: &KernelReport) -> impl Iterator<Item = Figure> {
    all_figures(target, kernel).into_iter().filter(|figure| figure.value > 0 || !figure.is_rare)
}

#[component]
pub fn Headline() -> Html {
    let (page, latest, runner) = (use_page(), use_overview(), use_runner());
    let content = match (&latest.overview, &latest.error) {
        (Some(overview), _) => {
            html! { <>{ summary(&page, &runner, overview) }<BaselineRow />{ findings::view(&page, overview) }</> }
        }
        (None, Some(error)) => empty(error),
        (None, None) => html! { <p class="empty working">{ "Analysing…" }</p> },
    };
    let stale = latest.stale && latest.overview.is_some();
    html! {
        <div class="headline" role="group" aria-label="Headline figures">
            <span class={classes!("badge", "assumed", "stale-note", stale.then_some("shown"))}>{ "out of date" }</span>
            <div class={classes!("answer", stale.then_some("stale"))} aria-busy={latest.stale.to_string()}>
                { content }
            </div>
            { findings::options_in_force(&page) }
        </div>
    }
}

fn summary(page: &Page, runner: &Runner, overview: &Overview) -> Html {
    let Some(kernel) = &overview.kernel else {
        return empty("There is no kernel here yet. Paste one, such as a `__global__` function, or choose an example.");
    };
    let compiled = runner::compiled_values(runner, page, page.view().stage, kernel).unwrap_or_default();
    let pairs = all_figures(overview.target(), kernel).into_iter().zip(compiled);
    let shown = pairs.filter(|(figure, compiled)| !figure.is_rare || figure.value > 0 || *compiled > Some(0));
    let tile = |(figure, compiled): (Figure, Option<u32>)| {
        html! {
            <div class="figure" data-figure={figure.name}>
                <dt>{ figure.name }<span class={classes!("basis", figure.basis)}>{ figure.basis }</span></dt>
                <dd class="value"><strong>{ figure.value }</strong>{ " " }{ figure.detail }</dd>
                if let Some(value) = compiled {
                    <dd class="compiled"><span>{ value }</span>{ badge("exact", "compiled") }</dd>
                }
                <dd class="meaning">{ figure.meaning }</dd>
            </div>
        }
    };
    let accuracy = if overview.target().gpu.is_amd() { "docs/accuracy.html" } else { "docs/vendors.html" };
    let (assumptions, errors) = (kernel.assumptions.len(), overview.errors());
    html! {
        <>
            <dl class="figures" tabindex="0">{ for shown.map(tile) }</dl>
            { runner::compile_row(runner, page, kernel) }
            <p class="verdict">
                if let Some(simd) = &kernel.simd { { format!("{simd}. ") } }
                { verdict(overview.target(), &kernel.occupancy) }{ " " }
                if assumptions > 0 { { badge("assumed", &format!("rests on {}", count(assumptions, "assumption"))) } }
                if errors > 0 { { badge("assumed", "the text has errors") } }
            </p>
            <p class="fine-print">
                if let Some(compiler) = &kernel.compiler {
                    { format!("A prediction of what {compiler} will allocate: ") }
                    <a href={accuracy} target="_blank">{ "how close it gets" }</a>{ ". " }
                }
                for default in &kernel.defaults { { prose(&sentence(default)) }{ " " } }
            </p>
        </>
    }
}

/// A clause from the core, with a capital and a full stop.
fn sentence(clause: &str) -> String {
    let mut letters = clause.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect()
}
