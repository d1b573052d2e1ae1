//! Stepping through the peaks of the pressure: F8 goes on, and Shift+F8 goes back.

use gloo::events::{EventListener, EventListenerOptions};
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsCast;
use wavefit_core::report::{Line, Location};
use yew::prelude::*;

use crate::engine::{Handler, Query, Session, handler};
use crate::page::Page;

pub const QUERIES: &[Handler] = &[handler::<NextPeak>()];

#[derive(PartialEq, Serialize, Deserialize)]
struct NextPeak {
    file: String,
    line: u32,
    forwards: bool,
}

impl Query for NextPeak {
    type Answer = Option<Location>;

    fn answer(self, session: &mut Session) -> Result<Option<Location>, String> {
        let subject = session.subject()?;
        let from = Line { file: subject.file(&self.file).unwrap_or_default(), number: self.line };
        let summits = subject.kernel().table.summits();
        let next = match self.forwards {
            true => summits.iter().find(|&&line| line > from).or(summits.first()),
            false => summits.iter().rfind(|&&line| line < from).or(summits.last()),
        };
        Ok(next.map(|line| line.locate(&subject.analysis.sources)))
    }
}

pub fn next_peak(page: &Page, forwards: bool) {
    let query = NextPeak { file: page.file().name.clone(), line: page.view().line.unwrap_or(0), forwards };
    page.ask(query, |page, next| page.update(move |state| next.iter().for_each(|at| state.reveal(at))));
}

pub fn listen_for_peak_key(page: Page) -> EventListener {
    let options = EventListenerOptions::enable_prevent_default();
    EventListener::new_with_options(&gloo::utils::window(), "keydown", options, move |event| {
        if let Some(key) = event.dyn_ref::<KeyboardEvent>().filter(|key| key.key() == "F8") {
            key.prevent_default();
            next_peak(&page.latest(), !key.shift_key());
        }
    })
}
