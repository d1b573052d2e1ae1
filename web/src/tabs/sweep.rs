//! The figures for every combination of some defines, template arguments and workgroup sizes.

use serde::{Deserialize, Serialize};
use wavefit_core::rewrite::sweep::{Axis, Column, Row, Sweep, Table};
use yew::prelude::*;

use super::Tab;
use crate::engine::{Query, Session, handler, use_query};
use crate::export;
use crate::overview::Overview;
use crate::page::use_page;
use crate::widgets::*;

pub const TAB: Tab = Tab {
    id: "sweep",
    title: "Sweep",
    applies: Overview::is_source,
    view: || html!(<SweepTab />),
    queries: &[handler::<Combinations>()],
};

/// Holds the lists as they were typed.
const SETTING: &str = "sweep";
const LEFT_OUT_SHOWN: usize = 50;

#[derive(PartialEq, Serialize, Deserialize)]
struct Combinations(String);

impl Query for Combinations {
    type Answer = Table;
    const SLOW: bool = true;

    fn answer(self, session: &mut Session) -> Result<Table, String> {
        let lists = self.0.split(';').map(str::trim).filter(|list| !list.is_empty());
        let (axes, analysis) = (lists.map(str::parse).collect::<Result<Vec<Axis>, _>>()?, session.analysis()?);
        let mut sweep = Sweep::new(&analysis, axes)?;
        while sweep.advance(&analysis) {
            session.progress(sweep.done, sweep.total);
        }
        Ok(sweep.table)
    }
}

#[component]
fn SweepTab() -> Html {
    let page = use_page();
    let lists: String = page.setting(SETTING).unwrap_or_default();
    // The column that the table is sorted by, and whether the worst comes first.
    let (order, is_stopped) = (use_state_eq(|| None::<(Column, bool)>), use_state_eq(|| false));
    let answer = use_query((!lists.trim().is_empty() && !*is_stopped).then(|| Combinations(lists.clone())));
    let (stopper, typed) = (is_stopped.setter(), page.on(|state, lists: String| state.set_setting(SETTING, lists)));
    let on_change = typed.reform(move |lists| {
        stopper.set(false);
        lists
    });
    let field = html! { <Field value={lists.clone()} placeholder="TILE=8,16,32; workgroup=64,256" {on_change} /> };
    let hint =
        "With `;` between them: `NAME=1,2` for a macro or a constant, `workgroup=64,256`, or `gemm<float, {4,8}>`";
    let (stop, stopper) = (!*is_stopped, is_stopped.setter());
    let actions = html! {
        <>
            if answer.stale || !stop { <button class="small" onclick={move |_| stopper.set(stop)}>{ if stop { "Cancel" } else { "Sweep" } }</button> }
            if let Some(table) = answer.fresh().cloned() { { download_button("CSV", Callback::from(move |_| export::save_csv("sweep", &csv(&table)))) } }
        </>
    };
    let results = match () {
        () if lists.trim().is_empty() => empty("Type a list, and press Enter."),
        () if *is_stopped => empty("The sweep was cancelled."),
        () => answer.show(|table| results(table.clone(), &order)),
    };
    let meaning = "Predicted for every combination. Those that fail a `static_assert` are left out. Click a figure’s heading to sort.";
    section_with("Sweep", meaning, actions, html! { <>{ labelled("Lists", hint, field) }{ results }</> })
}

fn csv(table: &Table) -> String {
    let head = table.headings.iter().map(String::as_str).chain(["kernel"]).chain(Column::ALL.map(Column::heading));
    let cells = |row: &Row| {
        row.values
            .iter()
            .cloned()
            .chain([row.kernel.clone()])
            .chain(Column::ALL.map(|it| it.of(row).to_string()))
            .collect::<Vec<_>>()
    };
    export::csv(head, table.rows.iter().map(cells))
}

fn results(mut sorted: Table, order: &UseStateHandle<Option<(Column, bool)>>) -> Html {
    if let Some((column, is_reversed)) = **order {
        sorted.sort(column);
        if is_reversed {
            sorted.rows.reverse();
        }
    }
    let heading = |column: Column| {
        let is_reversed = order.filter(|&(current, _)| current == column).map(|(_, is_reversed)| is_reversed);
        let descends = is_reversed.map(|is_reversed| is_reversed != (column == Column::Waves));
        let (sort, arrow) =
            descends.map_or(("none", ""), |it| if it { ("descending", " ▼") } else { ("ascending", " ▲") });
        let setter = order.setter();
        let onclick = move |_| setter.set(Some((column, is_reversed == Some(false))));
        html! { <th class="number" aria-sort={sort}><button class="link" {onclick}>{ column.heading() }<span aria-hidden="true">{ arrow }</span></button></th> }
    };
    let is_named = sorted.has_several_kernels();
    let row = |row: &Row| {
        html! {
            <tr>
                for value in row.values.iter().chain(is_named.then_some(&row.kernel)) { <td><code>{ value }</code></td> }
                for column in Column::ALL { <td class="number">{ column.of(row) }</td> }
            </tr>
        }
    };
    let names: Vec<&str> = sorted.headings.iter().map(String::as_str).chain(is_named.then_some("kernel")).collect();
    let head = html! { <>{ columns(&names, &[]) }{ for Column::ALL.map(heading) }</> };
    html! {
        <div class="stack">
            if !sorted.rows.is_empty() { { table("Sweep", head, sorted.rows.iter().map(row).collect()) } }
            if !sorted.left_out.is_empty() {
                <details class="findings" open={sorted.rows.is_empty()}>
                    <summary>{ format!("Left out: {}", sorted.left_out.len()) }</summary>
                    for it in sorted.left_out.iter().take(LEFT_OUT_SHOWN) { <p><code>{ it.values.join(", ") }</code>{ " " }{ prose(&it.reason) }</p> }
                </details>
            }
        </div>
    }
}
