//! The subject's figures, each with its unit, its meaning, and where it comes from.

use wavefit_component::component;
use wavefit_core::report::{KernelReport, Missing, Part};
use yew::prelude::*;

use super::findings;
use crate::binaries;
use crate::overview::{Built, KernelName, Overview};
use crate::page::{Form, Page, use_page};
use crate::runner::{self, Runner, use_runner};
use crate::subject::{Lead, Subject, use_subject};
use crate::tabs::{self, compare::BaselineRow};
use crate::widgets::*;
use crate::words::{gpu_name, in_page_terms};

const NO_KERNEL_YET: &str = "There is no kernel here yet. Paste one in HIP, CUDA, OpenCL C, GLSL or HLSL, or its LLVM IR, \
                             PTX or AMDGCN assembly, drop a built library, or open one of the Examples.";
const NO_KERNEL_TO_SHOW: &str = "There is no kernel to show. The error below says why.";
/// Kernels that are offered in place of one that has gone. The toolbar's menu has them all.
const OFFERED: usize = 4;

#[component]
pub fn Headline() -> Html {
    let (page, subject, runner) = (use_page(), use_subject(), use_runner());
    let is_entered = matches!(subject.lead, Lead::Entered(..));
    let content = match (&subject.overview, &subject.error) {
        _ if is_entered => join(vec![tiles(&page, &subject), outcome(&page, &subject, Vec::new())]),
        _ if page.workspace.files[0].text.trim().is_empty() => empty(NO_KERNEL_YET),
        (Some(overview), _) => {
            let summary = summary(&page, &runner, &subject, overview);
            join(vec![summary, html!(<BaselineRow />), findings::view(&page, overview)])
        }
        (None, Some(error)) => empty(error),
        (None, None) => element("p", "empty working", "Analysing…".into()),
    };
    html! {
        <div class="headline" role="group" aria-label="Headline figures">
            { dimmed(subject.stale && subject.overview.is_some(), content) }
            if !is_entered { { findings::options_in_force(&page, subject.target()) } }
        </div>
    }
}

/// Whether the figures depend on a field whose text is not valid.
fn is_withheld(page: &Page) -> bool {
    page.is_blocked(Form::Tab) && tabs::sets_subject(&page.view().tab)
}

fn tiles(page: &Page, subject: &Subject) -> Html {
    let tile = |figure: &Figure| {
        let number = if is_withheld(page) { "–".into() } else { figure.value.into() };
        let change = figure.expected.map(|expected| match i64::from(expected) - i64::from(figure.value) {
            0 => "±0 predicted".to_owned(),
            change => format!("{change:+} predicted"),
        });
        let predicted = change.or(figure.predicted.map(|value| format!("{value} predicted")));
        let detail = element("span", "detail", (&figure.detail).into());
        let value = join(vec![element("strong", "", number), " ".into(), detail]);
        html! {
            <div class="figure" data-figure={figure.name.clone()}>
                <dt>{ &figure.name }<span class={classes!("basis", figure.basis.replace(' ', "-"))}>{ figure.basis }</span></dt>
                { element("dd", "value", value) }
                { predicted.map(|text| element("dd", "predicted", text.into())) }
                { element("dd", "meaning", prose(&figure.meaning)) }
            </div>
        }
    };
    html! { <dl class="figures" tabindex="0">{ for leading_figures(subject).iter().map(tile) }</dl> }
}

/// The sentence that the leading figures come to.
fn outcome(page: &Page, subject: &Subject, badges: Vec<Html>) -> Html {
    if is_withheld(page) {
        return element("p", "verdict bad", "A field below is not valid, so there are no figures.".into());
    }
    let Some(verdict) = subject.verdict() else { return Html::default() };
    let simd = subject.kernel().and_then(|(_, kernel)| kernel.simd.as_ref()).filter(|_| subject.lead == Lead::Analysed);
    let width = simd.map(|simd| format!("{simd}. ")).unwrap_or_default();
    element("p", "verdict", join(vec![format!("{width}{verdict} ").into(), join(badges)]))
}

fn summary(page: &Page, runner: &Runner, subject: &Subject, overview: &Overview) -> Html {
    if let Some(build) = &overview.build {
        return of_build(page, runner, subject, build);
    }
    let Some(kernel) = &overview.kernel else { return no_kernel(page, &overview.kernels) };
    let (assumptions, mut badges) = (kernel.assumptions.len(), Vec::new());
    if subject.lead == Lead::Analysed {
        badges.extend(
            (assumptions > 0).then(|| badge("assumed", &format!("rests on {}", count(assumptions, "assumption")))),
        );
        badges.extend((overview.errors > 0).then(|| badge("assumed", "the text has errors")));
    }
    join(vec![
        tiles(page, subject),
        outcome(page, subject, badges),
        runner::compile_row(runner, page, subject),
        missing(&kernel.missing),
        confirmation(page, subject, &kernel.missing),
        small_print(subject, kernel),
    ])
}

fn of_build(page: &Page, runner: &Runner, subject: &Subject, build: &Built) -> Html {
    let Some(kernel) = &build.kernel else {
        let is_narrowed = page.workspace.options.target.is_some() && !build.processors.is_empty();
        let widen = page.click(|state| state.change_options(|options| options.target = None));
        let offer = is_narrowed.then(|| button("small", "Show every GPU", widen));
        return notice("", "status", NO_KERNEL_TO_SHOW, offer.unwrap_or_default());
    };
    let copies = if kernel.copies > 1 { format!(", and {} times in all", kernel.copies) } else { String::new() };
    let origin = binaries::is_on_show(page).then(|| format!("it is in {}{copies}", kernel.input));
    join(vec![
        tiles(page, subject),
        outcome(page, subject, vec![runner::disassemble_button(runner, page, kernel)]),
        missing(&kernel.missing),
        confirmation(page, subject, &kernel.missing),
        element("p", "fine-print", origin.iter().chain(&kernel.defaults).map(note).collect()),
    ])
}

/// Why the figures are incomplete. One message may stand for several parts.
fn missing(parts: &[Missing]) -> Html {
    let messages = parts.chunk_by(|one, next| one.message == next.message).map(|same| note(&same[0].message));
    html! { if !parts.is_empty() { <p class="missing">{ badge("assumed", "incomplete") }{ " " }{ for messages }</p> } }
}

/// The menus show what was guessed, so choosing the same there would change nothing.
fn confirmation(page: &Page, subject: &Subject, parts: &[Missing]) -> Html {
    let (target, options) = (subject.target(), &page.workspace.options);
    let is_open = |it: &Missing| it.part == Part::Target && options.target.is_none() || it.part == Part::Wave;
    let confirm = page.click(move |state| {
        state.choose_gpu(target.gpu.name);
        state.change_options(|options| options.wave = target.gpu.has_modes.then_some(target.wave));
    });
    let is_guess = subject.occupancy().is_some() && parts.iter().any(is_open);
    html! { if is_guess { { row(vec![button("small", &format!("It is for {}", gpu_name(target)), confirm)]) } } }
}

fn note(text: impl AsRef<str>) -> Html {
    prose(&(sentence(&in_page_terms(text.as_ref())) + " "))
}

fn small_print(subject: &Subject, kernel: &KernelReport) -> Html {
    let href = match subject.target().gpu.is_amd() {
        true if subject.overview.as_ref().is_some_and(|it| it.language.is_shader()) => "docs/shaders.html",
        true => "docs/accuracy.html",
        false => "docs/vendors.html",
    };
    let is_predicted = subject.explained.is_none();
    let model = kernel.compiler.as_ref().filter(|_| is_predicted).map(|compiler| {
        let text = match subject.lead {
            Lead::Analysed => format!("A prediction of what {compiler} will allocate: "),
            _ => format!("What follows is of the prediction, which models {compiler}: "),
        };
        html! { <>{ text }<a {href} target="_blank">{ "how close it gets" }</a>{ ". " }</> }
    });
    let defaults = kernel.peak.above_prediction.iter().filter(|_| is_predicted).chain(&kernel.defaults).map(note);
    element("p", "fine-print", model.into_iter().chain(defaults).collect())
}

/// No other kernel takes the place of the one on show until the user says so.
fn no_kernel(page: &Page, others: &[KernelName]) -> Html {
    if others.is_empty() {
        return empty(NO_KERNEL_TO_SHOW);
    }
    let offer = |other: &KernelName| button("small", &format!("Show {}", other.source_name), other.choose(page));
    let text = format!("`{}` is not in this text at the moment.", page.choice.name);
    notice("", "status", &text, others.iter().take(OFFERED).map(offer).collect())
}
