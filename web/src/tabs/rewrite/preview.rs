//! What some steps would do to the text on show, before they are taken: the figures, the diff and the check.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use wavefit_core::check::{self, Settings};
use wavefit_core::report::{Analysis, Price};
use wavefit_core::rewrite::{self, Request};
use wavefit_core::workspace::{self, DiffRow};
use yew::prelude::*;

use crate::engine::{Query, Session, use_query};
use crate::tabs::output::{Checked, checked, describe, diff_row};
use crate::widgets::*;

const ROWS_SHOWN: usize = 200;

/// The text on show after `requests`.
fn after(session: &mut Session, requests: Vec<Request>) -> Result<Rc<Analysis>, String> {
    let step = |analysis: Rc<Analysis>, request: &Request| {
        let plan = rewrite::plan(&analysis, request).map_err(|refusal| refusal.message)?;
        let text = plan.apply(&analysis.sources).map_err(|refusal| refusal.message)?;
        analysis.with_text(plan.file, text).map(Rc::new)
    };
    let kept = session.memo(requests.clone(), |session| requests.iter().try_fold(session.analysis()?, step))?;
    Ok(Rc::clone(&kept))
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Effect(Vec<Request>);

impl Query for Effect {
    /// Each kernel's figures in words, the first rows of the diff, and how many it has.
    type Answer = (Vec<String>, Vec<DiffRow>, usize);
    const SLOW: bool = true;

    fn answer(self, session: &mut Session) -> Result<Self::Answer, String> {
        let (before, after) = (session.analysis()?, after(session, self.0)?);
        let mut rows = Vec::new();
        for (_, old) in before.sources.user_files() {
            let new = after.sources.user_files().find(|(_, new)| new.name == old.name);
            let [old, new] = [old, new.map_or(old, |(_, new)| new)].map(|file| String::from_utf8_lossy(&file.text));
            rows.extend(workspace::diff(&old, &new));
        }
        let total = rows.len();
        rows.truncate(ROWS_SHOWN);
        Ok((Price::between(&before, &after).iter().map(Price::to_string).collect(), rows, total))
    }
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Recheck(Vec<Request>);

impl Query for Recheck {
    type Answer = Vec<Checked>;
    const SLOW: bool = true;

    fn answer(self, session: &mut Session) -> Result<Vec<Checked>, String> {
        let (before, after) = (session.analysis()?, after(session, self.0)?);
        Ok(check::kernels(&before, &after, Settings::default()).into_iter().map(describe).collect())
    }
}

#[derive(PartialEq, Properties)]
pub struct PreviewProps {
    pub requests: Vec<Request>,
    /// Whoever shows it has given the figures and the check already.
    #[prop_or_default]
    pub diff_only: bool,
}

#[component]
pub fn Preview(PreviewProps { requests, diff_only }: &PreviewProps) -> Html {
    let effect = use_query(Some(Effect(requests.clone())));
    let check = use_query((!diff_only).then(|| Recheck(requests.clone())));
    effect.show(|(prices, rows, total)| {
        html! {
            <div class="stack">
                if !diff_only {
                    for price in prices { <p><strong>{ price }</strong></p> }
                    { check.show(|verdicts| checked(verdicts)) }
                }
                <div class="table diff" tabindex="0" role="group" aria-label="Changes">
                    <table aria-label="Preview">
                        <thead><tr>{ columns(&["Old", "New", "Text"], &[]) }</tr></thead>
                        <tbody>{ for rows.iter().map(diff_row) }</tbody>
                    </table>
                </div>
                if *total > rows.len() { <p class="muted">{ format!("These are the first {} of {total} lines. Apply it to see all.", rows.len()) }</p> }
            </div>
        }
    })
}
