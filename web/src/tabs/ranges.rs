//! Live ranges, as bars beside the code and in a chart, and the story of the selected one.

use serde::{Deserialize, Serialize};
use wavefit_core::analysis::liveness::Class;
use wavefit_core::report::{Line, Location, Variable};
use yew::prelude::*;

use super::Tab;
use crate::editor::{Bar, Mark, Overlay, Tone, use_overlay};
use crate::engine::{Query, Session, handler, use_query};
use crate::page::{Page, use_page};
use crate::widgets::*;

pub const TAB: Tab = Tab {
    id: "ranges",
    title: "Ranges",
    applies: |_| true,
    view: || html!(<Ranges />),
    queries: &[handler::<Longest>(), handler::<Named>()],
};

const CHART_BARS: usize = 32;
const GUTTER_BARS: usize = 10;
/// Writes and reads that are listed for one value.
const PLACES: usize = 60;
const ROW_HEIGHT: f32 = 18.0;
const NAME_WIDTH: f32 = 128.0;
const NAME_CHARS: usize = 15;

/// The longest ranges that touch these lines.
#[derive(PartialEq, Serialize, Deserialize)]
struct Longest {
    file: String,
    lines: [u32; 2],
    count: usize,
}

impl Query for Longest {
    type Answer = Vec<Variable>;

    fn answer(self, session: &mut Session) -> Result<Vec<Variable>, String> {
        let subject = session.subject()?;
        let (table, sources) = (&subject.kernel().table, &subject.analysis.sources);
        let file = subject.file(&self.file).ok_or("The kernel has no code in this file.")?;
        let [first, last] = self.lines.map(|number| Line { file, number });
        let rows = table.rows.iter().filter(|row| (first..=last).contains(&row.line));
        let steps = rows.map(|row| row.steps.clone()).reduce(|all, it| all.start.min(it.start)..all.end.max(it.end));
        let ids = table.longest(steps.unwrap_or_default(), self.count);
        let mut found: Vec<Variable> = ids.into_iter().filter_map(|id| table.variable(sources, id, file)).collect();
        // A helper above the kernel has every value of its callers live on its lines.
        let start = subject.kernel().charted_rows().first().map(|row| row.line).filter(|line| line.file == file);
        let start = start.map_or(0, |line| line.number);
        for variable in &mut found {
            variable.spans.retain(|&[_, last]| last >= start);
            variable.spans.iter_mut().for_each(|[first, _]| *first = start.max(*first));
        }
        found.retain(|variable| !variable.spans.is_empty());
        found.sort_by_key(|it| std::cmp::Reverse(it.spans.iter().map(|[first, last]| last - first).sum::<u32>()));
        Ok(found
            .into_iter()
            .map(|it| Variable { written: Vec::new(), read: Vec::new(), why: Vec::new(), ..it })
            .collect())
    }
}

/// The value that goes by this name on this line.
#[derive(PartialEq, Serialize, Deserialize)]
struct Named {
    name: String,
    file: String,
    line: u32,
}

impl Query for Named {
    type Answer = Option<Variable>;

    fn answer(self, session: &mut Session) -> Result<Option<Variable>, String> {
        let subject = session.subject()?;
        let (table, sources) = (&subject.kernel().table, &subject.analysis.sources);
        let file = subject.file(&self.file).unwrap_or_default();
        let id = table.find(sources, &self.name, Line { file, number: self.line });
        let mut found = id.and_then(|id| table.variable(sources, id, file));
        found.iter_mut().flat_map(|it| [&mut it.written, &mut it.read]).for_each(|places| places.truncate(PLACES));
        Ok(found)
    }
}

#[component]
fn Ranges() -> Html {
    let page = use_page();
    let (file, line) = (page.file().name.clone(), page.view().line.unwrap_or(0));
    let all = use_query(Some(Longest { file: file.clone(), lines: [0, u32::MAX], count: CHART_BARS }));
    let in_view = use_query(Some(Longest { file: file.clone(), lines: page.viewport, count: GUTTER_BARS }));
    let named = use_query(page.view().variable.clone().map(|name| Named { name, file, line }));
    let selected = named.value.as_deref().and_then(Option::as_ref);
    use_overlay(overlay(&page, in_view.value.as_deref().map_or(&[], Vec::as_slice), selected));
    let story = match selected {
        Some(variable) => story(&page, variable),
        None => {
            empty("Click a name in the code, or a bar, to see where it lives and why it is in that kind of register.")
        }
    };
    html! { <>{ story }{ all.show(|all| chart(&page, all, selected)) }</> }
}

fn overlay(page: &Page, in_view: &[Variable], selected: Option<&Variable>) -> Overlay {
    let is_selected = |variable: &Variable| selected.is_some_and(|it| it.live.id == variable.live.id);
    let bar = |variable: &Variable| Bar {
        name: variable.live.name.clone(),
        class: class_name(variable.live.class),
        runs: variable.spans.clone(),
        selected: is_selected(variable),
    };
    let extra = selected.filter(|_| !in_view.iter().any(is_selected));
    let mut marks = Vec::new();
    if let Some(Variable { written, read, .. }) = selected {
        let mark = |at: &Location, tone, label: &str| Mark { line: at.line, tone, label: label.to_owned() };
        marks.extend(written.iter().filter(|at| page.shows(at)).map(|at| mark(at, Tone::Good, "written")));
        let only_read = read.iter().filter(|at| page.shows(at) && !written.contains(at));
        marks.extend(only_read.map(|at| mark(at, Tone::Plain, "read")));
    }
    // The last bar gives way, so that the code does not shift when a value is selected.
    let kept = in_view.len().saturating_sub(extra.iter().count());
    Overlay { bars: in_view[..kept].iter().chain(extra).map(bar).collect(), marks, on_gutter: None }
}

fn story(page: &Page, variable: &Variable) -> Html {
    let Variable { live, written, read, why, .. } = variable;
    let places = |places: &[Location]| {
        let link = |at: &Location| line_link(page, at, at);
        html! { <dd class="row">{ for places.iter().map(link) }if places.is_empty() { { "nowhere" } }</dd> }
    };
    let kind = class_name(live.class).to_uppercase();
    let reason = match live.class {
        _ if !why.is_empty() => html! {
            <ol>
                for reason in why {
                    <li>{ prose(&reason.text) }{ ", " }{ line_link(page, &reason.at, &reason.at) }</li>
                }
            </ol>
        },
        Class::Scalar => "It is one value for the whole wave, or one bit for each of its threads.".into(),
        Class::Vector => "Vector instructions work on it, and they keep a copy for each thread.".into(),
        Class::Accumulator => "The matrix cores accumulate in it.".into(),
    };
    html! {
        <dl class="card facts" aria-label="Selected value">
            <dt>{ "Value" }</dt>
            <dd>
                { swatch(live.class) }
                { " " }
                <strong><code>{ &live.name }</code></strong>
                { " takes " }
                { count(live.dwords, &kind) }
            </dd>
            <dt>{ "Written on" }</dt>{ places(written) }
            <dt>{ "Read on" }</dt>{ places(read) }
            <dt>{ format!("Why in {kind}s") }</dt><dd>{ reason }</dd>
        </dl>
    }
}

fn chart(page: &Page, variables: &[Variable], selected: Option<&Variable>) -> Html {
    let lines = || variables.iter().flat_map(|variable| variable.spans.iter().flatten().copied());
    let Some((first, last)) = lines().min().zip(lines().max()) else { return empty("Nothing is live in this file.") };
    let height = ROW_HEIGHT * (variables.len() + 1) as f32 + 4.0;
    let (page, variables, selected) = (page.clone(), variables.to_vec(), selected.map(|it| it.live.id));
    let draw = Callback::from(move |width: f32| {
        let x = |line: u32| NAME_WIDTH + (width - NAME_WIDTH) * (line - first) as f32 / (last - first + 1) as f32;
        let row = |(index, Variable { live, spans, .. }): (usize, &Variable)| {
            let y = ROW_HEIGHT * (index + 1) as f32;
            let (name, line) = (live.name.clone(), spans[0][0]);
            let onclick = page.click(move |state| {
                let view = state.view_mut();
                (view.variable, view.line) = (Some(name.clone()), Some(line));
                state.reveals += 1;
            });
            let paint = if live.class == Class::Scalar { "outlined" } else { "solid" };
            let bar = |&[from, to]: &[u32; 2]| rect(paint, [x(from), y + 4.0], [x(to + 1) - x(from) - 1.0, 10.0]);
            let size = count(live.dwords, &class_name(live.class).to_uppercase());
            let short: String = live.name.chars().take(NAME_CHARS).collect();
            html! {
                <g class={classes!("linked", class_name(live.class))} {onclick}>
                    <title>{ format!("{}: {size}, lines {line} to {}", live.name, spans[spans.len() - 1][1]) }</title>
                    { text_at("code", "end", [NAME_WIDTH - 8.0, y + 13.0], short) }
                    { for spans.iter().map(bar) }
                    { rect(
                        classes!("spot", (selected == Some(live.id)).then_some("chosen")),
                        [0.0, y],
                        [width, ROW_HEIGHT],
                    ) }
                </g>
            }
        };
        html! {
            <>
                { text_at("", "start", [NAME_WIDTH, 11.0], format!("line {first}")) }
                { text_at("", "end", [width, 11.0], format!("line {last}")) }
                { for variables.iter().enumerate().map(row) }
            </>
        }
    });
    let meaning = "Each bar is the lines on which a value holds a register, longest first. Solid bars are VGPRs and \
                   hollow ones SGPRs. The same bars stand beside the code.";
    html! { <Picture title="Live ranges" {meaning} {height} {draw} /> }
}
