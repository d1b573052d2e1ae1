//! Bars under the toolbar: whose work this is, and what has gone wrong.

use yew::prelude::*;

use crate::browser;
use crate::engine::Fault;
use crate::page::{Page, State, use_page};
use crate::place::{self, Opened, Place};

#[component]
pub fn Notices() -> Html {
    let page = use_page();
    html! {
        <div class="notices" role="region" aria-label="Notices">
            if let (Place::Visit { is_example, .. }, false) = (&page.place, browser::is_embedded()) {
                { visit(&page, *is_example) }
            }
            if let Some(warning) = &page.warning {
                <div class="notice warning" role="alert">
                    <p>{ warning }</p>
                    <button class="small" onclick={page.click(|state| state.warning = None)}>{ "Dismiss" }</button>
                </div>
            }
            if let Some(fault) = &page.fault {
                <div class="notice error" role="alert">
                    <p>{ describe(fault) }</p>
                    <button class="small" onclick={page.click(State::analyse_again)}>{ "Try again" }</button>
                </div>
            }
        </div>
    }
}

fn describe(fault: &Fault) -> String {
    const AFTERWARDS: &str = "Your text is kept, and your next edit starts a fresh analysis.";
    match fault {
        Fault::Crashed(cause) => format!("The analysis crashed ({cause}). {AFTERWARDS}"),
        Fault::Hung { seconds } => format!("The analysis gave no answer in {seconds} s and was stopped. {AFTERWARDS}"),
        Fault::Paused => format!("This text stopped the analysis last time, so it has not been run. {AFTERWARDS}"),
    }
}

fn visit(page: &Page, is_example: bool) -> Html {
    let what = if is_example { "An example." } else { "A shared workspace." };
    let keep = page.click(|state| {
        if gloo::dialogs::confirm("Replace your own saved work with this workspace?") {
            Place::Own.save(&state.workspace);
            state.open(Opened { workspace: (*state.workspace).clone(), ..place::go_to("") });
        }
    });
    let reset = page.click(|state| {
        state.place.forget_changes();
        state.open(place::read());
    });
    html! {
        <div class="notice">
            <p><strong>{ what }</strong>{ " Changes stay in this tab, apart from your own work." }</p>
            <button class="small" onclick={reset}>{ "Reset" }</button>
            <button class="small" onclick={keep}>{ "Keep as mine" }</button>
            <button class="small" onclick={page.click(|state| state.open(place::go_to("")))}>
                { "Back to my work" }
            </button>
        </div>
    }
}
