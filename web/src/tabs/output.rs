//! What the steps come to: the figures before and after, the diff, and the text to take away.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use wavefit_core::check::{self, KernelVerdict, Settings, Verdict};
use wavefit_core::report::pictures::Curve;
use wavefit_core::report::{Figures, KernelReport, Price};
use wavefit_core::target::Target;
use wavefit_core::workspace::{self, Change, DiffRow, File, Outcome, Step};
use yew::prelude::*;

use super::Tab;
use crate::browser;
use crate::engine::{Query, Session, handler, use_query};
use crate::overview::{Overview, brief, use_overview};
use crate::page::{Page, use_page};
use crate::shell::{Figure, all_figures};
use crate::widgets::*;

pub const TAB: Tab = Tab {
    id: "output",
    title: "Output",
    applies: Overview::is_source,
    view: || html!(<Output />),
    queries: &[handler::<BeforeAndAfter>(), handler::<Diff>(), handler::<Check>()],
};

#[derive(PartialEq, Serialize, Deserialize)]
struct BeforeAndAfter;

impl Query for BeforeAndAfter {
    type Answer = [(KernelReport, Curve); 2];

    fn answer(self, session: &mut Session) -> Result<Self::Answer, String> {
        let last = session.stages.last();
        let mut side = |stage| {
            let subject = session.subject_at(stage)?;
            let kernel = subject.kernel();
            Ok::<_, String>((brief(&kernel.report), kernel.written_curve(&subject.analysis.sources)))
        };
        Ok([side(0)?, side(last)?])
    }
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Diff {
    file: usize,
    first: usize,
}

impl Query for Diff {
    type Answer = Rows<DiffRow>;

    fn answer(self, session: &mut Session) -> Result<Rows<DiffRow>, String> {
        let stages = &mut session.stages;
        let [old, new] = [0, stages.last()].map(|stage| stages.files(stage)[self.file].text.clone());
        let rows = session.memo([old.clone(), new.clone()], |_| Ok(workspace::diff(&old, &new)))?;
        Rows::window(rows.len(), self.first, |window| Ok(rows[window].to_vec()))
    }
}

/// Runs the text before and after the steps on the same inputs.
#[derive(PartialEq, Serialize, Deserialize)]
struct Check;

impl Query for Check {
    type Answer = Vec<Checked>;
    const SLOW: bool = true;

    fn answer(self, Session { stages, .. }: &mut Session) -> Result<Self::Answer, String> {
        let (before, after) = (stages.analysis(0)?, stages.analysis(stages.last())?);
        let speculative = stages.planned().iter().any(|step| step.request.as_hoist().is_some_and(|it| it.speculate));
        let settings = Settings { speculative, ..Settings::default() };
        Ok(check::kernels(&before, &after, settings).into_iter().map(describe).collect())
    }
}

/// Whether a kernel agrees, where that could be told, and what was found.
pub type Checked = (Option<bool>, String);

pub fn describe(KernelVerdict { kernel, verdict }: KernelVerdict) -> Checked {
    let agrees = (!matches!(verdict, Verdict::Unchecked { .. })).then(|| verdict.is_same());
    (agrees, format!("`{kernel}`: {verdict}"))
}

pub fn checked(verdicts: &[Checked]) -> Html {
    let line = |(agrees, text): &Checked| {
        let (class, title) = match agrees {
            Some(true) => ("", "Checked: the same results on made-up inputs"),
            Some(false) => ("error", "Checked: the results differ"),
            None => ("warning", "Not checked"),
        };
        html! {
            <details class={classes!("findings", class)} open={*agrees != Some(true)}>
                <summary>{ title }</summary><p class="lines">{ prose(text) }</p>
            </details>
        }
    };
    verdicts.iter().map(line).collect()
}

#[component]
pub fn Output() -> Html {
    let (page, overview) = (use_page(), use_overview().overview);
    let steps = &page.workspace.steps;
    // While steps are planned again, the last result stays on show.
    let changed = use_mut_ref(Vec::new);
    let planned = steps.iter().all(|step| step.outcome.is_some());
    use_memo((page.revision, planned), |_| {
        if let Some(files) = page.workspace.files_after(steps.len()) {
            changed
                .replace(files.into_iter().enumerate().filter(|(at, it)| *it != page.workspace.files[*at]).collect());
        }
    });
    let changed = changed.borrow();
    let sides = use_query((!changed.is_empty()).then_some(BeforeAndAfter));
    let check = use_query((!changed.is_empty()).then_some(Check));
    let Some(overview) = overview.filter(|_| !steps.is_empty()) else {
        return empty("There are no steps yet. In the Hoist tab, tick some fetches and click an anchor.");
    };
    let keep = page.click(|state| state.workspace_mut().keep_result());
    let keep = html! {
        <button class="small" disabled={!planned || changed.is_empty()} onclick={keep}>
            { "Make this the source" }
        </button>
    };
    let content = html! {
        <>
            { for steps.iter().map(|step| outcome(&page, step)) }
            if !changed.is_empty() {
                { sides.show(|[(before, _), (after, _)]| changes(overview.target(), before, after)) }
                { check.show(|verdicts| checked(verdicts)) }
            }
        </>
    };
    let meaning =
        "Predicted for the text before and after. Fewer trips or more waves need not be faster: only a timing tells.";
    let diff = |(index, file): &(usize, File)| {
        html! {
            <FileDiff key={*index} index={*index} file={file.clone()} {planned} />
        }
    };
    html! {
        <>
            { section_with("Result", meaning, keep, content) }
            { for changed.iter().filter(|(index, _)| *index < page.workspace.files.len()).map(diff) }
            if !changed.is_empty() { { sides.show(|sides| curves(&page, &overview, sides)) } }
        </>
    }
}

fn outcome(page: &Page, step: &Step) -> Html {
    match &step.outcome {
        Some(Outcome::Applied { summary, .. }) => html! { <p><span class="good">{ "✓ " }</span>{ prose(summary) }</p> },
        Some(Outcome::Refused { at, message }) => html! {
            <div class="notice error">
                <p><strong>{ format!("Refused to {}: ", step.request) }</strong>{ prose(message) }</p>
                if let Some(at) = at { { line_link(page, format!("Show {at}"), at) } }
            </div>
        },
        None => html! { <p class="muted">{ format!("Planning to {}…", step.request) }</p> },
    }
}

fn changes(target: Target, before: &KernelReport, after: &KernelReport) -> Html {
    let price = Price { kernel: String::new(), before: Figures::of(before), after: Figures::of(after) };
    let tile = |(old, new): (Figure, Figure)| {
        let word = if new.value > old.value { "▲ more" } else { "▼ fewer" };
        let (class, word) = match (new.value > old.value) == new.more_is_better {
            _ if new.value == old.value => ("", "same"),
            _ if new.more_is_better && price.is_too_close_to_call() => ("", "too close to call"),
            true => ("good", word),
            false => ("assumed", word),
        };
        html! {
            <div class="figure" data-change={new.name}>
                <dt>{ new.name }{ badge(class, word) }</dt>
                <dd class="value"><span class="before">{ old.value }{ " → " }</span><strong>{ new.value }</strong></dd>
            </div>
        }
    };
    let pairs = all_figures(target, before).into_iter().zip(all_figures(target, after));
    html! {
        <dl class="figures" tabindex="0">
            { for pairs.filter(|(old, new)| old.is_key || old.value != new.value).map(tile) }
        </dl>
    }
}

fn curves(page: &Page, overview: &Overview, [(_, before), (_, after)]: &[(KernelReport, Curve); 2]) -> Html {
    let stage = page.view().stage;
    let series = vec![
        Series { label: "after", curve: after.clone(), is_linked: stage == page.workspace.steps.len() },
        Series { label: "before", curve: before.clone(), is_linked: stage == 0 },
    ];
    let words = ("Pressure before and after", "Registers that hold live values, in the order of the text.");
    pressure_chart(page, words, overview.vgprs(), series, &overview.cliffs(), Html::default())
}

#[derive(PartialEq, Properties)]
struct FileDiffProps {
    index: usize,
    /// After the steps.
    file: File,
    /// False while `file` is out of date.
    planned: bool,
}

#[component]
fn FileDiff(FileDiffProps { index, file, planned }: &FileDiffProps) -> Html {
    let first = use_state_eq(|| 0);
    let rows = use_query(Some(Diff { file: *index, first: *first }));
    let saved = file.clone();
    let download = move |_| {
        browser::download(saved.name.rsplit('/').next().unwrap_or_default(), "application/octet-stream", &saved.text)
    };
    let actions = html! {
        <fieldset class="row" disabled={!planned}>
            <CopyButton class="small" label="Copy" text={Rc::clone(&file.text)} />
            <button class="small" onclick={download}>{ "Download" }</button>
        </fieldset>
    };
    let head = html! { <><th>{ "Old" }</th><th>{ "New" }</th><th>{ "Text" }</th></> };
    let on_scroll = Callback::from(move |row| first.set(row));
    let table = rows.show(
        |rows| html! { <VirtualTable label="Diff" class="diff" {head} rows={rows.draw(diff_row)} {on_scroll} /> },
    );
    section_with(&format!("Changes to {}", file.name), "Copy and Download give the whole file.", actions, table)
}

pub fn diff_row(row: &DiffRow) -> Html {
    let (class, sign) = match row.change {
        Change::Kept => ("", "  "),
        Change::Removed => ("removed", "− "),
        Change::Added => ("added", "+ "),
        Change::Skipped => ("skipped", "⋯"),
    };
    html! {
        <tr {class}>
            <td class="number">{ row.old_line }</td><td class="number">{ row.new_line }</td>
            <td><code>{ sign }{ &row.text }</code></td>
        </tr>
    }
}
