//! The pressure curves, who is live at the peak, and the table of what each line does to it.

use serde::{Deserialize, Serialize};
use wavefit_core::report::pictures::Curve;
use wavefit_core::report::{Line, Live, MakeUp, Row, RowDetail};
use yew::prelude::*;

use super::Tab;
use crate::engine::{Query, Session, handler, use_query};
use crate::export;
use crate::overview::{Overview, use_overview};
use crate::page::{Page, use_page};
use crate::peaks::next_peak;
use crate::widgets::*;

pub const TAB: Tab = Tab {
    id: "liveness",
    title: "Liveness",
    applies: |_| true,
    view: || html!(<Liveness />),
    queries: &[handler::<Curves>(), handler::<TableRows>(), handler::<Selected>(), handler::<TableCsv>()],
};

/// Names in one cell of the table, and in one list of the selected line.
const CELL_NAMES: usize = 8;
const LIST_NAMES: usize = 200;

#[derive(PartialEq, Serialize, Deserialize)]
struct Curves;

#[derive(Serialize, Deserialize)]
struct Pressure {
    written: Curve,
    scheduled: Option<Curve>,
    make_up: Option<MakeUp>,
}

impl Query for Curves {
    type Answer = Pressure;

    fn answer(self, session: &mut Session) -> Result<Pressure, String> {
        let subject = session.subject()?;
        let (kernel, sources) = (subject.kernel(), &subject.analysis.sources);
        let make_up = kernel.report.scheduled.as_ref().map(|scheduled| scheduled.peak.clone());
        Ok(Pressure { written: kernel.written_curve(sources), scheduled: kernel.scheduled_curve(sources), make_up })
    }
}

#[derive(PartialEq, Serialize, Deserialize)]
struct TableRows {
    first: usize,
}

/// A row, and how long its three lists were before they were cut short.
#[derive(Serialize, Deserialize)]
struct Detail {
    row: RowDetail,
    counts: [usize; 3],
}

fn details(session: &mut Session, rows: &[Row], names: usize) -> Result<Vec<Detail>, String> {
    let subject = session.subject()?;
    let cut = |mut row: RowDetail| {
        let counts = [&mut row.born, &mut row.dies, &mut row.stays].map(|list| {
            let count = list.len();
            list.truncate(names);
            count
        });
        Detail { row, counts }
    };
    Ok(subject.kernel().table.details(&subject.analysis.sources, rows).into_iter().map(cut).collect())
}

impl Query for TableRows {
    type Answer = Rows<Detail>;

    fn answer(self, session: &mut Session) -> Result<Rows<Detail>, String> {
        let subject = session.subject()?;
        let all = &subject.kernel().table.rows;
        Rows::window(all.len(), self.first, |window| details(session, &all[window], CELL_NAMES))
    }
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Selected {
    file: String,
    line: u32,
}

impl Query for Selected {
    /// The row and its index.
    type Answer = Option<(usize, Detail)>;

    fn answer(self, session: &mut Session) -> Result<Self::Answer, String> {
        let subject = session.subject()?;
        let rows = &subject.kernel().table.rows;
        let line = subject.file(&self.file).map(|file| Line { file, number: self.line });
        let Ok(index) = rows.binary_search_by_key(&line, |row| Some(row.line)) else { return Ok(None) };
        Ok(details(session, &rows[index..=index], LIST_NAMES)?.pop().map(|detail| (index, detail)))
    }
}

#[derive(PartialEq, Serialize, Deserialize)]
struct TableCsv;

impl Query for TableCsv {
    type Answer = String;

    fn answer(self, session: &mut Session) -> Result<String, String> {
        /// Rows whose lists of names are in memory at once.
        const BATCH: usize = 1024;
        let subject = session.subject()?;
        let (table, sources) = (&subject.kernel().table, &subject.analysis.sources);
        let cells = |RowDetail { at, demand, born, dies, stays, .. }| {
            let [line, vgprs, agprs, sgprs] =
                [at.line, demand.vgprs, demand.agprs, demand.sgprs].map(|it| it.to_string());
            [at.file.unwrap_or_default(), line, vgprs, agprs, sgprs, names(&born), names(&dies), names(&stays)]
        };
        let rows = table.rows.chunks(BATCH).enumerate().flat_map(|(batch, rows)| {
            session.progress(batch * BATCH, table.rows.len());
            table.details(sources, rows)
        });
        Ok(export::csv(["header", "line", "VGPRs", "AGPRs", "SGPRs", "born", "dies", "stays live"], rows.map(cells)))
    }
}

fn names(values: &[Live]) -> String {
    values.iter().map(|value| &value.name[..]).collect::<Vec<_>>().join(", ")
}

#[component]
fn Liveness() -> Html {
    let (page, overview, first) = (use_page(), use_overview().overview, use_state_eq(|| 0));
    let curves = use_query(Some(Curves));
    let rows = use_query(Some(TableRows { first: *first }));
    let selected = use_query(page.view().line.map(|line| Selected { file: page.file().name.clone(), line }));
    let Some(overview) = overview.filter(|it| it.kernel.is_some()) else { return empty(NO_KERNEL) };
    let selected = selected.value.as_deref().and_then(Option::as_ref);
    let on_scroll = Callback::from(move |row| first.set(row));
    let handle = page.clone();
    let save = Callback::from(move |_| handle.ask(TableCsv, |_, csv| export::save_csv("liveness", &csv)));
    let by_line = html! {
        <>
            { rows.show(|rows| line_table(&page, &overview, rows, selected.map(|it| it.0), on_scroll)) }
            { for selected.map(|(_, detail)| line_card(&page, detail)) }
        </>
    };
    html! {
        <>
            { curves.show(|pressure| html! {
                <>{ chart(&page, &overview, pressure) }{ peak(&page, &overview, pressure) }</>
            }) }
            { section_with(
                "Line by line",
                "A value is born where it is computed and dies where it is last read. In between it holds a register.",
                download_button("CSV", save),
                by_line,
            ) }
        </>
    }
}

fn chart(page: &Page, overview: &Overview, pressure: &Pressure) -> Html {
    let written = Series { label: "as written", curve: pressure.written.clone(), is_linked: true };
    let scheduled = pressure.scheduled.clone().map(|curve| Series { label: "as scheduled", curve, is_linked: false });
    let meaning = match scheduled {
        Some(_) => {
            "Registers that hold a value that is still needed. The compiler reorders your code, and \
             its curve is the one that counts."
        }
        None => "Registers that hold a value that is still needed.",
    };
    let handle = page.clone();
    let next = html! {
        <button class="small" onclick={move |_| next_peak(&handle, true)}>{ "Next peak" }<kbd>{ "F8" }</kbd></button>
    };
    let series = std::iter::once(written).chain(scheduled).collect();
    pressure_chart(page, ("Register pressure", meaning), overview.vgprs(), series, &overview.cliffs(), next)
}

fn peak(page: &Page, overview: &Overview, pressure: &Pressure) -> Html {
    let Some(peak) = overview.kernel.as_ref().map(|kernel| &kernel.peak) else { return Html::default() };
    let content = html! {
        <>
            { chips(page, &peak.live, overview.live_at_peak, &peak.at) }
            { for pressure.make_up.iter().map(|parts| make_up(page, parts)) }
        </>
    };
    let meaning =
        "A square takes a register in every thread (VGPR). A ring is the same for all, and takes one a wave (SGPR).";
    section_with("Live at the peak", meaning, line_link(page, &peak.at, &peak.at), content)
}

fn make_up(page: &Page, &MakeUp { ref at, data, addresses, in_flight, temporaries, gaps }: &MakeUp) -> Html {
    let parts = [
        (data, "data"),
        (addresses, "addresses"),
        (in_flight, "loads in flight"),
        (temporaries, "temporaries"),
        (gaps, "gaps"),
    ];
    let total = parts.iter().map(|(count, _)| count).sum();
    let part = |&(count, name): &(u32, &str)| {
        html! {
            <span>{ meter(count, total, false) }<strong>{ count }</strong>{ " " }{ name }</span>
        }
    };
    html! {
        <div class="card stack">
            <p>
                { format!("As scheduled, the peak is {total} registers, on ") }
                { line_link(page, at, at) }
                { ". They hold:" }
            </p>
            <div class="parts">{ for parts.iter().filter(|(count, _)| *count > 0).map(part) }</div>
        </div>
    }
}

fn line_table(
    page: &Page,
    overview: &Overview,
    rows: &Rows<Detail>,
    reveal: Option<usize>,
    on_scroll: Callback<usize>,
) -> Html {
    let peak = overview.kernel.as_ref().map_or(0, |kernel| kernel.peak.demand.vgprs + kernel.peak.demand.agprs);
    let draw = |Detail { row, counts }: &Detail| {
        let (at, height) = (row.at.clone(), row.demand.vgprs + row.demand.agprs);
        let list = |values: &[Live]| html! { <code>{ names(values) }</code> };
        let class = classes!("clickable", page.is_selected(&at).then_some("chosen"));
        let label = at.file.as_ref().map_or(at.line.to_string(), |file| format!("{} {file}", at.line));
        html! {
            <tr {class} onclick={page.click(move |state| state.reveal(&at))}>
                <th scope="row" title={row.at.to_string()}>{ line_link(page, label, &row.at) }</th>
                <td>{ meter(height, peak, height == peak) }{ height }if height == peak { { " ▲" } }</td>
                <td>{ row.demand.sgprs }</td>
                <td>{ list(&row.born) }</td>
                <td>{ list(&row.dies) }</td>
                <td><span class="muted">{ counts[2] }{ " " }</span>{ list(&row.stays) }</td>
            </tr>
        }
    };
    let head = html! {
        <>
            <th class="narrow">{ "Line" }</th>
            <th class="medium">{ overview.vgprs() }</th>
            <th class="narrow">{ "SGPRs" }</th>
            <th>{ "Born" }</th><th>{ "Dies" }</th><th>{ "Stays live" }</th>
        </>
    };
    html! { <VirtualTable label="Liveness" class="wide" {head} rows={rows.draw(draw)} {reveal} {on_scroll} /> }
}

fn line_card(page: &Page, Detail { row, counts }: &Detail) -> Html {
    let list = |title: &str, values: &[Live], count: usize| {
        html! { <><dt>{ title }</dt><dd>{ chips(page, values, count, &row.at) }</dd></> }
    };
    html! {
        <dl class="card facts">
            { list(&format!("Born on {}", row.at), &row.born, counts[0]) }
            { list("Dies there", &row.dies, counts[1]) }
            { list("Stays live", &row.stays, counts[2]) }
            if !row.unread.is_empty() { { list("Never read", &row.unread, row.unread.len()) } }
        </dl>
    }
}
