//! The root component: owns the state, keeps it saved, and lays out the two panes.

use std::cell::RefCell;
use std::rc::Rc;

use gloo::events::EventListener;
use gloo::timers::callback::Timeout;
use gloo::utils::window;
use wavefit_core::workspace::Workspace;
use yew::prelude::*;

use crate::editor::Editor;
use crate::engine::Engine;
use crate::learn::Lesson;
use crate::overview::OverviewProvider;
use crate::page::{Page, State};
use crate::peaks::use_peak_key;
use crate::place::{self, Place};
use crate::runner::{self, RunnerProvider};
use crate::shell::{DropZone, FileTabs, Headline, Notices, Panes, Share, Steps, Toolbar};
use crate::tabs::Tabs;

const SAVE_DELAY_MS: u32 = 500;
const NOT_SAVED: &str =
    "This browser has no room to keep the workspace, so a reload would lose it. Share can save it as a file.";

#[component]
pub fn App() -> Html {
    let state = use_reducer(|| State::new(place::read()));
    let dispatcher = state.dispatcher();
    let engine = use_memo((), move |()| {
        Engine::new(Callback::from(move |fault| dispatcher.dispatch(Box::new(|state| state.fault = Some(fault)))))
    });
    let page = Page::new(&state, Engine::clone(&engine));
    use_saving(&page);
    use_peak_key(&page);
    let lesson = html! { <Lesson><Share in_lesson=true /></Lesson> };
    let source = html! {
        <section class="source" aria-label="Source"><FileTabs /><Editor /><Steps />{ lesson }</section>
    };
    let results = html! {
        <section class="results" aria-label="Results"><Headline /><Tabs /></section>
    };
    html! {
        <ContextProvider<Page> context={page}>
            <OverviewProvider>
                <RunnerProvider>
                    <DropZone>
                        <Toolbar />
                        <Notices />
                        <Panes first={source} second={results} />
                    </DropZone>
                </RunnerProvider>
            </OverviewProvider>
        </ContextProvider<Page>>
    }
}

/// What has changed and is not in storage yet.
#[derive(Default)]
struct Unsaved {
    work: Option<(Place, Rc<Workspace>)>,
    _timer: Option<Timeout>,
}

fn save(unsaved: &RefCell<Unsaved>, page: &Page) {
    let Unsaved { work, .. } = unsaved.take();
    if work.is_some_and(|(place, workspace)| !place.save(&workspace)) {
        page.warn(NOT_SAVED.to_owned());
    }
}

/// Saves a moment after each change and on leaving, and follows Back and Forward.
#[hook]
fn use_saving(page: &Page) {
    let unsaved = use_mut_ref(Unsaved::default);
    let seen = use_mut_ref(|| (page.opened, page.revision, page.workspace.clone()));
    let (opened, revision, workspace) = seen.replace((page.opened, page.revision, page.workspace.clone()));
    if opened != page.opened {
        // The same place, opened again, has been reset or saved: its waiting changes are out of date.
        unsaved.borrow_mut().work.take_if(|(place, _)| *place == page.place);
        save(&unsaved, page);
    } else if !Rc::ptr_eq(&workspace, &page.workspace) {
        let (pending, handle) = (unsaved.clone(), page.clone());
        let timer = Some(Timeout::new(SAVE_DELAY_MS, move || save(&pending, &handle)));
        *unsaved.borrow_mut() = Unsaved { work: Some((page.place.clone(), page.workspace.clone())), _timer: timer };
        if revision != page.revision {
            page.place.drop_stale_link();
        }
    }
    let page = page.clone();
    use_effect_with((), move |()| {
        let listeners = ["pagehide", "visibilitychange", "popstate"].map(|name| {
            let (unsaved, seen, page) = (unsaved.clone(), seen.clone(), page.clone());
            EventListener::new(&window(), name, move |_| {
                // The last keys may not have been drawn yet. An update runs at once, on the newest state.
                let (pending, drawn) = (unsaved.clone(), seen.borrow().2.clone());
                page.update(move |state| {
                    if !Rc::ptr_eq(&drawn, &state.workspace) {
                        pending.borrow_mut().work = Some((state.place.clone(), state.workspace.clone()));
                    }
                });
                save(&unsaved, &page);
                if name == "popstate" {
                    runner::take_from_address();
                    page.update(|state| state.open(place::read()));
                }
            })
        });
        move || drop(listeners)
    });
}
