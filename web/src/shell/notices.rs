//! Bars under the toolbar: whose work this is, and what has gone wrong.

use yew::prelude::*;

use crate::engine::Fault;
use crate::page::{Page, State, use_page};
use crate::place::{self, Opened, Place};
use crate::{browser, learn};

const IN_THIS_TAB: &str = " Changes stay in this tab, apart from your own work.";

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
    let is_study = learn::is_study(&page.workspace);
    let (what, changes) = match (is_study, is_example) {
        (true, _) => ("A course.", " Progress is kept in this browser, apart from your own work."),
        (false, true) => ("An example.", IN_THIS_TAB),
        (false, false) => ("A shared workspace.", IN_THIS_TAB),
    };
    let keep = page.click(|state| {
        if gloo::dialogs::confirm("Replace your own saved work with this workspace?") {
            Place::Own.save(&state.workspace);
            state.open(Opened { workspace: (*state.workspace).clone(), ..place::go_to("") });
        }
    });
    let reset = page.click(move |state| {
        if !is_study || gloo::dialogs::confirm("Drop everything that you have done in this course?") {
            state.place.forget_changes();
            state.open(place::read());
        }
    });
    html! {
        <div class="notice">
            <p><strong>{ what }</strong><span class="aside">{ changes }</span></p>
            <button class="small" onclick={reset}>{ "Reset" }</button>
            if !is_study { <button class="small" onclick={keep}>{ "Keep as mine" }</button> }
            <button class="small" onclick={page.click(|state| state.open(place::go_to("")))}>
                { "Back to my work" }
            </button>
        </div>
    }
}
