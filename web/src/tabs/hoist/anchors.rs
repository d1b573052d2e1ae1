//! The list of anchors, each with its price or the reason that it is refused.

use serde::{Deserialize, Serialize};
use wavefit_core::report::Analysis;
use wavefit_core::rewrite::hoist::{self, Candidate, Hoist};
use wavefit_core::source::{FileId, Span};
use yew::prelude::*;

use super::fetches::{all_fetches, covers};
use super::pick_anchor;
use super::prices::{Prices, Run};
use crate::engine::{Query, Session};
use crate::page::Page;
use crate::widgets::{Rows, VirtualTable, prose};

/// One row for each line from the start of the function to the last ticked fetch.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct AnchorRows {
    pub request: Hoist,
    pub first: usize,
}

#[derive(Serialize, Deserialize)]
pub struct AnchorRow {
    line: u32,
    text: String,
    /// Why it cannot be the anchor, if it cannot. Absent where no statement ends on the line.
    verdict: Option<Result<(), String>>,
}

impl Query for AnchorRows {
    type Answer = Rows<AnchorRow>;

    fn answer(self, session: &mut Session) -> Result<Rows<AnchorRow>, String> {
        let (analysis, fetches) = (session.analysis()?, all_fetches(session)?);
        let last = fetches
            .iter()
            .rfind(|fetch| covers(&self.request, fetch))
            .ok_or("The ticked fetches are not in this text.")?;
        let mut functions = analysis.module.functions.values();
        let span = functions.find(|it| it.name == last.function).ok_or("The function has gone.")?.span;
        let (start, end) = (analysis.sources.line(span), last.excerpt.at.line);
        Rows::window((start..end).len(), self.first, |window| {
            let lines = start + window.start as u32..start + window.end as u32;
            let judged = hoist::anchors(&analysis, &self.request, lines.start..=lines.end).map_err(|it| it.message)?;
            Ok(lines.map(|line| anchor_row(&analysis, span.file, line, &judged)).collect())
        })
    }
}

fn anchor_row(analysis: &Analysis, file: FileId, line: u32, judged: &[Candidate]) -> AnchorRow {
    let bytes = analysis.sources[file].line_range(line).unwrap_or_default();
    let verdict = judged.iter().find(|candidate| candidate.line == line).map(|candidate| &candidate.verdict);
    AnchorRow {
        line,
        text: analysis.sources.excerpt(Span::new(file, bytes)),
        verdict: verdict.map(|verdict| verdict.as_ref().map(drop).map_err(|refusal| refusal.message.clone())),
    }
}

fn price(run: &Run) -> Html {
    let about = if run.interpolated { "≈" } else { "" };
    html! {
        <>
            <td class="number">{ about }{ run.figures.round_trips }</td>
            <td class="number">{ about }{ run.figures.vgprs }</td>
            <td class="number">
                if run.best { <span class="good" title="A best trade-off">{ "★ " }</span> }
                { run.figures.waves_per_simd }
            </td>
        </>
    }
}

pub fn anchor_table(
    page: &Page,
    rows: &Rows<AnchorRow>,
    prices: Option<&Prices>,
    anchor: Option<u32>,
    on_scroll: Callback<usize>,
) -> Html {
    let draw = |&AnchorRow { line, ref text, ref verdict }: &AnchorRow| {
        let code = html! { <code>{ text }</code> };
        let (title, cells) = match (verdict, prices.and_then(|prices| prices.at(line))) {
            (None, _) => return html! { <tr class="muted"><td>{ line }</td><td colspan="4">{ code }</td></tr> },
            (Some(Ok(())), Some(run)) => (text, html! { <><td>{ code }</td>{ price(run) }</> }),
            (Some(Ok(())), None) => {
                (text, html! { <><td>{ code }</td><td colspan="3" class="number good">{ "✓ legal" }</td></> })
            }
            (Some(Err(why)), _) => (why, html! { <td colspan="4" class="bad">{ "✗ " }{ prose(why) }</td> }),
        };
        let class = classes!("clickable", (anchor == Some(line)).then_some("chosen"));
        html! {
            <tr {class} title={title.clone()} onclick={page.click(move |state| pick_anchor(state, line))}>
                <td><button class="link" aria-label={format!("Anchor at line {line}")}>{ line }</button></td>{ cells }
            </tr>
        }
    };
    let start = rows.rows.first().map_or(0, |row| row.line as usize - rows.first);
    let reveal = anchor.and_then(|line| (line as usize).checked_sub(start));
    let head = html! {
        <>
            <th class="narrow">{ "Line" }</th><th>{ "Code" }</th>
            for name in ["Trips", "VGPRs", "Waves"] { <th class="narrow number">{ name }</th> }
        </>
    };
    html! { <VirtualTable label="Anchors" class="short" {head} rows={rows.draw(draw)} {reveal} {on_scroll} /> }
}
