//! What goes to memory when the registers run out, under the kernel's own budget or a trial one.

use serde::{Deserialize, Serialize};
use wavefit_core::report::{Array, Reloads, Scheduled, Spilled};
use wavefit_core::target::Resource;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::Tab;
use crate::editor::{Mark, Overlay, Tone, use_overlay};
use crate::engine::{Query, Session, handler, use_query};
use crate::overview::{Overview, use_overview};
use crate::page::{Page, use_page};
use crate::widgets::*;

pub const TAB: Tab = Tab {
    id: "spills",
    title: "Spills",
    applies: Overview::is_source,
    view: || html!(<Spills />),
    queries: &[handler::<Lists>()],
};

const LISTED: usize = 100;
const SMALLEST_BUDGET: u32 = 8;

#[derive(PartialEq, Serialize, Deserialize)]
struct Lists;

impl Query for Lists {
    /// With its lists cut short, and the number of values that spill.
    type Answer = (Scheduled, usize);

    fn answer(self, session: &mut Session) -> Result<Self::Answer, String> {
        let mut scheduled = session.subject()?.kernel().report.scheduled.clone().ok_or(NO_KERNEL)?;
        let spilled = scheduled.spills.len();
        scheduled.spills.truncate(LISTED);
        scheduled.reloads.truncate(LISTED);
        scheduled.arrays.truncate(LISTED);
        Ok((scheduled, spilled))
    }
}

#[component]
fn Spills() -> Html {
    let (page, overview, lists) = (use_page(), use_overview().overview, use_query(Some(Lists)));
    let spills = lists.value.iter().flat_map(|lists| &lists.0.spills).filter(|it| page.shows(&it.at));
    let marks = spills.map(|it| Mark { line: it.at.line, tone: Tone::Bad, label: "spills".to_owned() }).collect();
    use_overlay(Overlay { marks, ..Overlay::default() });
    html! {
        <>
            if let (Some(overview), Some(lists)) = (overview, &lists.value) { { budget(&page, &overview, &lists.0) } }
            { lists.show(|(scheduled, spilled)| html! {
                <>
                    { values(&page, &scheduled.spills, *spilled) }
                    { loops(&page, &scheduled.reloads) }
                    { arrays(&page, &scheduled.arrays) }
                </>
            }) }
        </>
    }
}

fn budget(page: &Page, overview: &Overview, scheduled: &Scheduled) -> Html {
    let (target, unit, trial) =
        (overview.target(), Resource::Vgprs.label(overview.target()), page.workspace.options.vgpr_budget);
    let budget = trial.unwrap_or(scheduled.budget);
    let set = page.on(|state, budget| state.change_options(|options| options.vgpr_budget = budget));
    let oninput =
        set.reform(|event: InputEvent| event.target_unchecked_into::<HtmlInputElement>().value().parse().ok());
    let (min, max) = (SMALLEST_BUDGET.to_string(), target.max_registers().to_string());
    let content = html! {
        <div class="row">
            <input
                class="slider"
                type="range"
                aria-label="Register budget"
                {min}
                {max}
                value={budget.to_string()}
                {oninput}
            />
            <strong class="readout">{ format!("{budget} {unit}") }</strong>
        </div>
    };
    let reset = html! {
        <button class="small" disabled={trial.is_none()} onclick={set.reform(|_| None)}>
            { "Use the kernel’s own" }
        </button>
    };
    let meaning = format!(
        "The kernel wants {} {unit}. Launch bounds set how many the compiler may use; drag to try fewer. \
         More waves then fit, but what does not fit is spilled to memory.",
        scheduled.wanted
    );
    section_with("Register budget", &meaning, reset, content)
}

fn values(page: &Page, spills: &[Spilled], total: usize) -> Html {
    let row = |it: &Spilled| {
        html! {
            <tr>
                <td>
                    if let Some(name) = &it.name {
                        <code>{ name }</code>
                    } else {
                        <span class="muted">{ "a temporary" }</span>
                    }
                </td>
                <td>{ line_link(page, &it.at, &it.at) }</td>
                <td class="number">{ it.dwords }</td>
                <td class="number">{ it.reloads }</td>
                <td class="number">{ it.cost }</td>
            </tr>
        }
    };
    let content = match spills {
        [] => empty("Nothing spills under this budget."),
        _ => table(
            "Spilled values",
            columns(&["Value", "Born on"], &["Registers", "Reloads", "Cost"]),
            spills.iter().map(row).collect(),
        ),
    };
    let cut = if total > spills.len() {
        format!(" These are the {} most costly of {total}.", spills.len())
    } else {
        String::new()
    };
    section(
        "Values that spill",
        &format!("The cost counts stores and reloads, each weighted by the depth of its loop.{cut}"),
        content,
    )
}

fn loops(page: &Page, loops: &[Reloads]) -> Html {
    let row = |it: &Reloads| {
        html! {
            <tr>
                <td>{ line_link(page, &it.at, &it.at) }</td>
                <td class="number">{ it.depth }</td>
                <td class="number">{ it.reloads }</td>
            </tr>
        }
    };
    let content = table("Reloads", columns(&["Loop"], &["Depth", "Reloads"]), loops.iter().map(row).collect());
    html! {
        if !loops.is_empty() { { section("Reloads in loops", "These are paid on every turn of the loop.", content) } }
    }
}

fn arrays(page: &Page, arrays: &[Array]) -> Html {
    let row = |it: &Array| {
        html! {
            <tr>
                <td><code>{ it.name.as_deref().unwrap_or("a temporary") }</code></td>
                <td>{ line_link(page, &it.at, &it.at) }</td>
                <td>{ it.home.to_string() }</td>
                <td class="number">{ it.bytes }</td>
            </tr>
        }
    };
    let content = table(
        "Private arrays",
        columns(&["Array", "Declared on", "Kept in"], &["Bytes"]),
        arrays.iter().map(row).collect(),
    );
    let meaning =
        "An array that is indexed at run time may be kept in scratch memory. That is slow too, but it is not a spill.";
    html! { if !arrays.is_empty() { { section("Private arrays", meaning, content) } } }
}
