//! What the steps come to: the figures before and after, the diff, and the text to take away.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use wavefit_component::component;
use wavefit_core::check::{self, Settings};
use wavefit_core::options::Language;
use wavefit_core::report::pictures::Curve;
use wavefit_core::report::{Figures, KernelReport, Location, Price};
use wavefit_core::target::Target;
use wavefit_core::workspace::{self, Choice, DiffRow, File, Outcome, Step};
use yew::prelude::*;

use super::{Group, Tab};
use crate::engine::{Query, Session, Shown, handler};
use crate::overview::{Overview, brief};
use crate::page::{Page, use_page};
use crate::query::use_query;
use crate::subject::use_subject;
use crate::widgets::*;
use crate::{browser, examples};

pub const TAB: Tab = Tab {
    id: "output",
    title: "Output",
    group: Group::Tune,
    applies: Overview::is_as_written,
    view: || html!(<Output />),
    queries: &[handler::<BeforeAndAfter>(), handler::<Diff>(), handler::<Check>()],
};

const KERNELS_SHOWN: usize = 4;

#[derive(PartialEq, Serialize, Deserialize)]
struct BeforeAndAfter;

#[derive(Serialize, Deserialize)]
struct Touched {
    /// Before and after, for some of the kernels that the steps have changed. The one on show is first, if it is one.
    kernels: Vec<[KernelReport; 2]>,
    left_out: usize,
    /// Of the first.
    curves: [Curve; 2],
}

impl Query for BeforeAndAfter {
    type Answer = Touched;

    fn answer(self, session: &mut Session) -> Result<Touched, String> {
        let (shown, stages) = (session.focus.choice.symbol.clone(), &mut session.stages);
        let (mut symbols, texts) = (stages.touched_kernels(0), [stages.analysis(0)?, stages.analysis(stages.last())?]);
        symbols.sort_by_key(|symbol| Some(symbol) != shown.as_ref());
        let find = |symbol: &String| {
            let choice = Choice::of(&texts[0], texts[0].analysed().iter().position(|it| it.report.name == *symbol)?);
            let [before, after] = texts.clone().map(|analysis| Shown::new(analysis, &choice).ok());
            Some([before?, after?])
        };
        let pairs: Vec<[Shown; 2]> = symbols.iter().filter_map(find).take(KERNELS_SHOWN).collect();
        let first = pairs.first().ok_or("The steps have changed no kernel that is in both texts.")?;
        Ok(Touched {
            kernels: pairs.iter().map(|pair| pair.each_ref().map(|it| brief(&it.kernel().report, false))).collect(),
            left_out: symbols.len() - pairs.len(),
            curves: first.each_ref().map(|it| it.kernel().written_curve(&it.analysis.sources)),
        })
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
        let [old, new] = [0, stages.last()].map(|stage| Some(stages.files(stage).get(self.file)?.text.clone()));
        let (old, new) = old.zip(new).ok_or("That file has gone.")?;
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
        let settings = Settings::for_requests(stages.planned().iter().map(|step| &step.request));
        Ok(check::kernels(&before, &after, settings).into_iter().map(in_words).collect())
    }
}

#[derive(PartialEq, Properties)]
pub struct OutputProps {
    /// Stands between the figures and the diff.
    #[prop_or_default]
    pub between: Html,
    /// Otherwise there is only what stands between.
    #[prop_or(true)]
    pub has_result: bool,
}

#[component]
pub fn Output(OutputProps { between, has_result }: &OutputProps) -> Html {
    let (page, overview) = (use_page(), use_subject().overview);
    let steps = &page.workspace.steps;
    // While steps are planned again, the last result stays on show.
    let changed = use_mut_ref(Vec::new);
    let planned = page.is_planned(steps.len());
    use_memo((page.counts.revision, planned), |_| {
        if let Some(files) = page.workspace.files_after(steps.len()) {
            changed
                .replace(files.into_iter().enumerate().filter(|(at, it)| *it != page.workspace.files[*at]).collect());
        }
    });
    let changed = changed.borrow();
    let is_compared = *has_result && !changed.is_empty();
    let (sides, check) = (use_query(is_compared.then_some(BeforeAndAfter)), use_query(is_compared.then_some(Check)));
    // The parts keep their places in the list, so that a field between them keeps its text and its focus.
    let parts = |result, rest| join(vec![result, between.clone(), rest]);
    let Some(overview) = overview.filter(|_| *has_result && !steps.is_empty()) else {
        let none = has_result.then(|| empty("There are no steps yet. Take one in the Hoist tab or the Rewrite tab."));
        return parts(none.unwrap_or_default(), Html::default());
    };
    let keep = page.click(|state| {
        state.announce("Made the result the source");
        state.workspace_mut().keep_result();
    });
    let keep = button_if(planned && is_compared, "small", "Make this the source", keep);
    let mut content: Vec<Html> = steps.iter().enumerate().map(|(index, step)| outcome(&page, index, step)).collect();
    if is_compared {
        content.push(sides.show(|touched| every_change(overview.target(), touched)));
        content.push(check.show(|verdicts| checked(verdicts)));
    }
    let meaning = "Predicted for the source, and for the text after all steps. Fewer trips or more waves need not be \
                   faster: only a timing tells.";
    let diff = |(index, file): &(usize, File)| {
        let name = if *index == 0 { name_for(&file.name, overview.language) } else { file.name.clone() };
        html! { <FileDiff key={*index} index={*index} file={File { name, ..file.clone() }} {planned} /> }
    };
    let rest = vec![
        changed.iter().filter(|(index, _)| *index < page.workspace.files.len()).map(diff).collect(),
        sides.value.as_ref().map(|it| dimmed(sides.stale, curves(&page, &overview, it))).unwrap_or_default(),
    ];
    parts(section_with("Result", &say(overview.target(), meaning), keep, join(content)), join(rest))
}

/// What a compiler must be given the main file as. Pasted text is in a file that was named for something else.
fn name_for(name: &str, language: Language) -> String {
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let own = match language {
        Language::Hip => "hip",
        Language::Cuda => "cu",
        Language::OpenCl => "cl",
        Language::Glsl => "glsl",
        Language::Hlsl => "hlsl",
        Language::Llvm => "ll",
        Language::Ptx => "ptx",
        Language::Amdgcn => "s",
    };
    // HIP and CUDA are often kept in each other's files.
    let is_shared = matches!(language, Language::Hip | Language::Cuda) && matches!(extension, "hip" | "cu");
    let is_wrong = ["hip", "cu", "cl", "ll", "ptx", "s"].contains(&extension) && !is_shared;
    if is_wrong || name == examples::FIRST_NAME { format!("{stem}.{own}") } else { name.to_owned() }
}

fn outcome(page: &Page, index: usize, step: &Step) -> Html {
    match &step.outcome {
        Some(Outcome::Applied { summary, .. }) => {
            element("p", "", join(vec![element("span", "good", "✓ ".into()), prose(&sentence(summary))]))
        }
        Some(Outcome::Refused { message, is_adrift: true, .. }) => {
            notice("error", "status", &format!("“{}” is not applied: {message}.", step.request), Html::default())
        }
        Some(Outcome::Refused { at, message, .. }) => {
            let link =
                |at: Location| button("link", &format!("Show {at}"), page.click(move |it| it.reveal_from(index, &at)));
            notice(
                "error",
                "status",
                &format!("Refused to {}: {message}", step.request),
                at.clone().map(link).unwrap_or_default(),
            )
        }
        None => element("p", "muted", format!("Planning to {}…", step.request).into()),
    }
}

fn every_change(target: Target, Touched { kernels, left_out, .. }: &Touched) -> Html {
    let rest =
        (*left_out > 0).then(|| fine_print(&format!("The steps also change {}.", count(*left_out, "other kernel"))));
    kernels.iter().map(|[before, after]| changes(target, before, after)).chain(rest).collect()
}

fn changes(target: Target, before: &KernelReport, after: &KernelReport) -> Html {
    let price = Price { kernel: before.source_name.clone(), before: Figures::of(before), after: Figures::of(after) };
    let others = [
        ("AGPRs", [before.agprs, after.agprs]),
        ("SGPRs", [before.sgprs, after.sgprs]),
        ("LDS bytes", [before.lds_bytes, after.lds_bytes]),
        ("Scratch bytes", [before.scratch_bytes, after.scratch_bytes]),
    ];
    shifts(target, &price, true, &others)
}

fn curves(page: &Page, overview: &Overview, Touched { kernels, curves: [before, after], .. }: &Touched) -> Html {
    let stage = page.view().stage;
    let series = vec![
        Series { label: "after", curve: after.clone(), is_linked: stage == page.workspace.steps.len() },
        Series { label: "before", curve: before.clone(), is_linked: stage == 0 },
    ];
    let kernel = &kernels[0][0].source_name;
    let meaning = format!("Registers that hold live values in `{kernel}`, as written: the compiler may need more.");
    pressure_chart(page, overview, ["Pressure before and after", &meaning], series, Html::default())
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
    let download = Callback::from(move |_| browser::download(&saved.name, "application/octet-stream", &saved.text));
    let buttons = vec![copy_button("small", "Copy", Rc::clone(&file.text)), button("small", "Download", download)];
    let actions = html! { <fieldset class="row" disabled={!planned}>{ join(buttons) }</fieldset> };
    let table = rows.show(|rows| virtual_table("Diff", "diff", DIFF_COLUMNS, rows.draw(diff_row), &first, None));
    section_with(&format!("Changes to {}", file.name), "Copy and Download give the whole file.", actions, table)
}
