//! Has the worker plan the steps that have no edits yet, and puts what it finds in the workspace.

use serde::{Deserialize, Serialize};
use wavefit_core::workspace::Step;
use yew::prelude::*;

use crate::engine::{Handler, Query, Session, handler};
use crate::page::use_page;
use crate::query::use_query_of;

pub const QUERIES: &[Handler] = &[handler::<PlanSteps>()];

#[derive(PartialEq, Serialize, Deserialize)]
struct PlanSteps;

impl Query for PlanSteps {
    type Answer = Vec<Step>;

    fn answer(self, session: &mut Session) -> Result<Vec<Step>, String> {
        Ok(session.stages.planned().to_vec())
    }
}

#[hook]
pub fn use_planning() {
    let page = use_page();
    let planned = use_query_of(|state| (!state.is_planned(state.workspace.steps.len())).then_some(PlanSteps));
    use_effect_with(planned.fresh().cloned(), move |steps| {
        if let Some(steps) = steps.as_ref().filter(|_| page.latest().revision == page.revision) {
            page.update(|state| state.workspace_mut().steps = steps.to_vec());
        }
    });
}
