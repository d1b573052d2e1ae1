//! Has the worker plan the steps that have no edits yet, and puts what it finds in the workspace.

use serde::{Deserialize, Serialize};
use wavefit_core::report::Location;
use wavefit_core::workspace::Step;
use yew::prelude::*;

use crate::engine::{Handler, Query, Session, handler};
use crate::page::{State, use_page};
use crate::query::use_query_of;

pub const QUERIES: &[Handler] = &[handler::<PlanSteps>()];

/// With whether the last of them is new.
#[derive(PartialEq, Serialize, Deserialize)]
struct PlanSteps(bool);

#[derive(PartialEq, Serialize, Deserialize)]
struct Planned {
    steps: Vec<Step>,
    /// The symbols of the kernels that the last step touched, and the first line that it wrote.
    touched: Vec<String>,
    landing: Option<Location>,
}

impl Query for PlanSteps {
    type Answer = Planned;

    fn answer(self, Session { stages, .. }: &mut Session) -> Result<Planned, String> {
        let (touched, landing) = match self.0 {
            true => (stages.touched_kernels(stages.last() - 1), stages.landing()),
            false => Default::default(),
        };
        Ok(Planned { steps: stages.planned().to_vec(), touched, landing })
    }
}

#[hook]
pub fn use_planning() {
    let page = use_page();
    let is_settled = |state: &State| state.workspace.steps.iter().all(Step::is_settled);
    let planned = use_query_of(move |state| (!is_settled(state)).then_some(PlanSteps(state.awaits_result)));
    // An edit may leave the plan as it was, and it must be taken in all the same.
    use_effect_with((page.counts.revision, planned.fresh().cloned()), move |(_, planned)| {
        let is_current = page.latest().counts.revision == page.counts.revision;
        let Some(planned) = planned.as_ref().filter(|_| is_current) else { return };
        page.adopt(|state| state.workspace_mut().steps.clone_from(&planned.steps));
        if page.awaits_result {
            page.update(|state| show_result(state, planned));
        }
    });
}

/// Turns to the kernel that the user has just changed, if that is not the one on show.
fn show_result(state: &mut State, Planned { touched, landing, .. }: &Planned) {
    state.awaits_result = false;
    if state.view().stage < state.workspace.steps.len() {
        return;
    }
    if !touched.is_empty() && state.view().kernel.as_ref().is_none_or(|shown| !touched.contains(shown)) {
        state.view_mut().kernel = touched.first().cloned();
    }
    landing.iter().for_each(|at| state.reveal(at));
}
