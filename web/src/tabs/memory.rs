//! The form that each memory access takes on the target, with switches that take a form away.

use serde::{Deserialize, Serialize};
use wavefit_core::options::WhatIf;
use wavefit_core::predict::memory::Form;
use wavefit_core::report::MemoryAccess;
use yew::prelude::*;

use super::Tab;
use crate::editor::{Mark, Overlay, Tone, use_overlay};
use crate::engine::{Query, Session, handler, use_query};
use crate::export;
use crate::overview::Overview;
use crate::page::{Page, use_page};
use crate::widgets::*;

pub const TAB: Tab = Tab {
    id: "memory",
    title: "Memory",
    applies: Overview::is_source,
    view: || html!(<Memory />),
    queries: &[handler::<Accesses>(), handler::<AccessesCsv>()],
};

/// Accesses on one page of the table, whose rows wrap and so differ in height.
const PAGE: usize = 50;

#[derive(PartialEq, Serialize, Deserialize)]
struct Accesses {
    first: usize,
    only_costly: bool,
}

fn is_costly(access: &MemoryAccess) -> bool {
    matches!(access.form, Form::Strided | Form::Gather | Form::Scatter | Form::Scratch | Form::PerLane)
        || access.bank_ways.is_some_and(|ways| ways > 1)
}

impl Query for Accesses {
    type Answer = Rows<MemoryAccess>;

    fn answer(self, session: &mut Session) -> Result<Self::Answer, String> {
        let subject = session.subject()?;
        let wanted = subject.kernel().report.memory.iter().filter(|it| is_costly(it) || !self.only_costly);
        let total = wanted.clone().count();
        let first = if self.first < total { self.first } else { 0 };
        Ok(Rows { total, first, rows: wanted.skip(first).take(PAGE).cloned().collect() })
    }
}

#[derive(PartialEq, Serialize, Deserialize)]
struct AccessesCsv;

impl Query for AccessesCsv {
    type Answer = String;

    fn answer(self, session: &mut Session) -> Result<String, String> {
        let cells = |it: &MemoryAccess| {
            let (at, text) = (it.excerpt.at.to_string(), it.excerpt.text.clone());
            [
                at,
                text,
                it.operation.to_string(),
                it.form.to_string(),
                it.bytes.to_string(),
                it.copies.to_string(),
                it.note.clone(),
            ]
        };
        let head = ["where", "code", "operation", "form", "bytes a thread", "copies", "why"];
        Ok(export::csv(head, session.subject()?.kernel().report.memory.iter().map(cells)))
    }
}

#[component]
fn Memory() -> Html {
    let (page, first, only_costly) = (use_page(), use_state_eq(|| 0), use_state_eq(|| false));
    let accesses = use_query(Some(Accesses { first: *first, only_costly: *only_costly }));
    let costly = accesses.value.iter().flat_map(|it| &it.rows).filter(|it| is_costly(it) && page.shows(&it.excerpt.at));
    let marks = costly.map(|it| Mark { line: it.excerpt.at.line, tone: Tone::Warn, label: it.form.to_string() });
    use_overlay(Overlay { marks: marks.collect(), ..Overlay::default() });
    let (handle, filter) = (page.clone(), only_costly.setter());
    let actions = html! {
        <>
            <label class="fine-print">
                { tick_box(*only_costly, false, Callback::from(move |on| filter.set(on))) }{ "Only the costly" }
            </label>
            { download_button(
                "CSV", Callback::from(move |_| handle.ask(AccessesCsv, |_, csv| export::save_csv("memory", &csv))),
            ) }
        </>
    };
    let list = accesses.show(|accesses| {
        let head = columns(&["Line", "Access", "Form"], &[]);
        match &accesses.rows[..] {
            [] => empty("There are no such accesses in this kernel."),
            rows => html! {
                <>
                    { table("Memory accesses", head, rows.iter().map(|it| row(&page, it)).collect()) }
                    { pager(accesses, &first) }
                </>
            },
        }
    });
    let meaning =
        "A wave’s threads access memory together. It is cheapest when neighbouring threads touch neighbouring bytes.";
    html! { <>{ section_with("Memory accesses", meaning, actions, list) }{ what_if(&page) }</> }
}

fn row(page: &Page, access: &MemoryAccess) -> Html {
    let (at, masked) = (&access.excerpt.at, if access.masked { "masked " } else { "" });
    let (class, sign) = if is_costly(access) { ("assumed", "▲ ") } else { ("", "") };
    let copies = if access.copies > 1 { format!(", {} times over", access.copies) } else { String::new() };
    html! {
        <tr class={classes!(page.is_selected(at).then_some("chosen"))}>
            <td title={at.to_string()}>{ line_link(page, at.line, at) }</td>
            <td class="wrapped">
                <code>{ &access.excerpt.text }</code>
                <p class="fine-print">
                    { format!("{masked}{} of {}{copies}: ", access.operation, count(access.bytes, "byte")) }
                    { prose(&access.note) }
                </p>
            </td>
            <td>{ badge(class, &format!("{sign}{}", access.form)) }</td>
        </tr>
    }
}

fn pager(rows: &Rows<MemoryAccess>, first: &UseStateHandle<usize>) -> Html {
    let end = rows.first + rows.rows.len();
    let button = |label: &str, to: Option<usize>| {
        let first = first.setter();
        html! {
            <button class="small" disabled={to.is_none()} onclick={move |_| first.set(to.unwrap_or(0))}>
                { label }
            </button>
        }
    };
    html! {
        if rows.total > PAGE {
            <div class="row">
                { button("Previous", rows.first.checked_sub(PAGE)) }
                { button("Next", Some(end).filter(|&end| end < rows.total)) }
                <span class="fine-print">{ format!("{} to {end} of {}", rows.first + 1, rows.total) }</span>
            </div>
        }
    }
}

fn what_if(page: &Page) -> Html {
    let switch = |label, meaning, part: fn(&mut WhatIf) -> &mut bool| {
        let on_change =
            page.on(move |state, is_on| state.change_options(|options| *part(&mut options.what_if) = is_on));
        switch(label, meaning, *part(&mut { page.workspace.options.what_if }), on_change)
    };
    let content = html! {
        <div class="fields">
            { switch("No blends", "A masked store to private memory stays masked", |it| &mut it.no_blends) }
            { switch("No gathers", "Scattered loads go one thread at a time", |it| &mut it.no_gathers) }
            { switch("No scatters", "Scattered stores go one thread at a time", |it| &mut it.no_scatters) }
        </div>
    };
    section("What if the GPU had…", "Take a form away, to see what would stand in for it.", content)
}
