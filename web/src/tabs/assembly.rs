//! A listing's registers: live, used and allocated, the register map, the instruction mix and the source lines.

use serde::{Deserialize, Serialize};
use wavefit_core::analysis::liveness::{Class, Demand};
use wavefit_core::report::assembly::{ListingReport, MapRow, Share, SourceLine};
use wavefit_core::report::{KernelAnalysis, Line, Location};
use wavefit_core::source::FileId;
use yew::prelude::*;

use super::Tab;
use crate::engine::{Query, Session, handler, use_query};
use crate::page::{Page, use_page};
use crate::widgets::*;

pub const TAB: Tab = Tab {
    id: "assembly",
    title: "Assembly",
    applies: |overview| !overview.is_source(),
    view: || html!(<Assembly />),
    queries: &[handler::<Totals>(), handler::<MapWindow>(), handler::<RowOf>(), handler::<SourceWindow>()],
};

/// Registers between two numbers in the map's ruler.
const RULER_STEP: u32 = 8;

pub fn listing_of(kernel: &KernelAnalysis) -> Result<&ListingReport, String> {
    kernel.report.listing.as_deref().ok_or_else(|| "This view needs an assembly listing.".to_owned())
}

pub fn at(line: u32) -> Location {
    Location { file: None, line }
}

/// A row that stands for a line, and selects it.
pub fn line_row(page: &Page, line: u32, cells: Html) -> Html {
    let class = classes!("clickable", page.is_selected(&at(line)).then_some("chosen"));
    html! {
        <tr {class} onclick={page.click(move |state| state.reveal(&at(line)))}>
            <th scope="row" class="number">{ line_link(page, line, &at(line)) }</th>{ cells }
        </tr>
    }
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Totals;

#[derive(PartialEq, Serialize, Deserialize)]
struct Counts {
    live: Demand,
    used: Demand,
    allocated: u32,
    /// With VCC and the other extras.
    sgprs: u32,
    mix: Vec<Share>,
}

impl Query for Totals {
    type Answer = Counts;

    fn answer(self, session: &mut Session) -> Result<Counts, String> {
        let subject = session.subject()?;
        let &ListingReport { live, used, allocated_vgprs, ref mix, .. } = listing_of(subject.kernel())?;
        Ok(Counts { live, used, allocated: allocated_vgprs, sgprs: subject.kernel().report.sgprs, mix: mix.clone() })
    }
}

#[derive(PartialEq, Serialize, Deserialize)]
struct MapWindow(usize);

impl Query for MapWindow {
    type Answer = Rows<MapRow>;

    fn answer(self, session: &mut Session) -> Result<Rows<MapRow>, String> {
        let subject = session.subject()?;
        let assembly = subject.analysis.assembly.as_ref().ok_or(NO_KERNEL)?;
        let rows = |range| Ok(assembly.map(&subject.analysis.sources, subject.index, range));
        Rows::window(subject.kernel().table.rows.len(), self.0, rows)
    }
}

/// The map's row for a line.
#[derive(PartialEq, Serialize, Deserialize)]
struct RowOf(u32);

impl Query for RowOf {
    type Answer = usize;

    fn answer(self, session: &mut Session) -> Result<usize, String> {
        let line = Line { file: FileId::MAIN, number: self.0 };
        Ok(session.subject()?.kernel().table.rows.partition_point(|row| row.line < line))
    }
}

#[derive(PartialEq, Serialize, Deserialize)]
struct SourceWindow(usize);

impl Query for SourceWindow {
    type Answer = Rows<SourceLine>;

    fn answer(self, session: &mut Session) -> Result<Rows<SourceLine>, String> {
        let subject = session.subject()?;
        let lines = &listing_of(subject.kernel())?.source_lines;
        Rows::window(lines.len(), self.0, |range| Ok(lines[range].to_vec()))
    }
}

#[component]
fn Assembly() -> Html {
    use_query(Some(Totals)).show(|counts| {
        html! {
            <>{ registers(counts) }<Map used={counts.used} /><Sources most={counts.live.vgprs} />{ mix(&counts.mix) }</>
        }
    })
}

fn registers(counts: &Counts) -> Html {
    let Counts { live, used, allocated, sgprs, .. } = *counts;
    let row = |class, name, figures: [String; 3]| {
        html! {
            <tr>
                <th scope="row">{ swatch(class) }{ " " }{ name }</th>
                for figure in figures { <td class="number">{ figure }</td> }
            </tr>
        }
    };
    let texts = |figures: [u32; 3]| figures.map(|figure| figure.to_string());
    let agprs = [live.agprs.to_string(), used.agprs.to_string(), "with the VGPRs".to_owned()];
    let body = html! {
        <>
            { row(Class::Vector, "VGPRs", texts([live.vgprs, used.vgprs, allocated])) }
            if used.agprs > 0 {
                { row(Class::Accumulator, "AGPRs", agprs) }
            }
            { row(Class::Scalar, "SGPRs", texts([live.sgprs, used.sgprs, sgprs])) }
        </>
    };
    let meaning = "Live: the most that hold a value at once. Used: the highest that the code names. Allocated: what a \
        wave takes, in whole granules and with the extras. Rewrites are for source, so a listing offers none.";
    section("Registers", meaning, table("Registers", columns(&["File"], &["Live", "Used", "Allocated"]), body))
}

#[derive(PartialEq, Properties)]
struct MapProps {
    used: Demand,
}

#[component]
fn Map(&MapProps { used }: &MapProps) -> Html {
    let (page, first, chosen) = (use_page(), use_state_eq(|| 0), use_state_eq(|| 0));
    let (window, selected) = (use_query(Some(MapWindow(*first))), use_query(page.view().line.map(RowOf)));
    let banks = [("v", "vgpr", used.vgprs), ("a", "agpr", used.agprs), ("s", "sgpr", used.sgprs)];
    let bank = if banks[*chosen].2 > 0 { *chosen } else { 0 };
    let (prefix, class, size) = banks[bank];
    let choices = banks.iter().enumerate().filter(|(_, it)| it.2 > 0);
    let choices: Vec<_> = choices.map(|(index, it)| (index.to_string(), it.1.to_uppercase() + "s")).collect();
    let on_change = Callback::from(move |index: String| chosen.set(index.parse().unwrap_or(0)));
    let ruler: String =
        (0..size).step_by(RULER_STEP as usize).map(|at| format!("{prefix}{at:<0$}", RULER_STEP as usize - 1)).collect();
    let row = |row: &MapRow| {
        let title = row.source.as_ref().map_or_else(|| row.text.clone(), |source| format!("{} ({source})", row.text));
        let cells = html! {
            <>
                <td class="number">{ [row.live.vgprs, row.live.agprs, row.live.sgprs][bank] }</td>
                <td {title}><code class="instruction">{ &row.text }</code></td>
                <td><code class={classes!("marks", class)}>{ &row.marks[bank] }</code></td>
            </>
        };
        line_row(&page, row.line, cells)
    };
    let head = html! {
        <>{ columns(&[], &["Line", "Live"]) }<th>{ "Instruction" }</th><th><code class="marks">{ ruler }</code></th></>
    };
    let (on_scroll, reveal) = (Callback::from(move |row| first.set(row)), selected.value.as_deref().copied());
    let content = html! {
        if let Some(rows) = &window.value {
            <VirtualTable label="Register map" class="map" {head} rows={rows.draw(row)} {on_scroll} {reveal} />
        }
    };
    let select = html! { <Select label="Register file" value={bank.to_string()} {choices} {on_change} /> };
    section_with(
        "Register map",
        "A column for each register: `^` written, `v` read, `x` both, `:` live.",
        select,
        content,
    )
}

#[derive(PartialEq, Properties)]
struct SourcesProps {
    most: u32,
}

#[component]
fn Sources(&SourcesProps { most }: &SourcesProps) -> Html {
    let (page, first) = (use_page(), use_state_eq(|| 0));
    let window = use_query(Some(SourceWindow(*first)));
    let Some(rows) = window.value.filter(|rows| rows.total > 0) else { return Html::default() };
    let row = |it: &SourceLine| {
        let cells = html! {
            <>
                <td>{ format!("{}:{}", it.file, it.line) }</td>
                <td class="number">{ it.instructions }</td>
                <td>{ meter(it.live.vgprs, most, it.live.vgprs == most) }{ it.live.vgprs }</td>
            </>
        };
        line_row(&page, it.peak_line, cells)
    };
    let head = html! {
        <>
            <th class="number narrow">{ "Line" }</th><th>{ "Source" }</th>
            <th class="number medium">{ "Instructions" }</th><th class="medium">{ "VGPRs live" }</th>
        </>
    };
    let on_scroll = Callback::from(move |row| first.set(row));
    let content =
        html! { <VirtualTable label="Source lines" class="short" {head} rows={rows.draw(row)} {on_scroll} /> };
    section(
        "Source lines",
        "From `.loc`. Each leads to the instruction at which that line has the most VGPRs live.",
        content,
    )
}

fn mix(shares: &[Share]) -> Html {
    let total: u32 = shares.iter().map(|share| share.instructions).sum();
    let row = |share: &Share| {
        html! {
            <tr>
                <th scope="row">{ &share.kind }</th>
                <td>{ meter(share.instructions, total, false) }</td><td class="number">{ share.instructions }</td>
            </tr>
        }
    };
    let content =
        table("Instruction mix", columns(&["Kind", "Share"], &["Instructions"]), shares.iter().map(row).collect());
    section(
        "Instruction mix",
        &format!("{}, each counted once however often it runs.", count(total, "instruction")),
        content,
    )
}
