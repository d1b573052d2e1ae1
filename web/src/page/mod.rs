//! The page's state, and the handle through which every component reads and changes it.
//!
//! A change takes effect at once, and is drawn in a microtask. Typing is the exception: drawing the old
//! figures again would only hold up the new ones, so [`Page::update_ahead`] asks the worker first, and the
//! page is drawn once, with the answers.

mod overlay;
mod saving;
mod state;

use std::cell::{Cell, RefCell};
use std::ops::Deref;
use std::rc::{Rc, Weak};

use gloo::timers::callback::Timeout;
use wavefit_core::report::Location;
use yew::prelude::*;

pub use self::overlay::{Bar, Mark, Overlay, Tone, use_marks, use_overlay};
use self::saving::Saver;
pub use self::state::{State, same_figures};
use crate::engine::Engine;
use crate::place::{NOT_SAVED, Opened};

/// How long a change may wait for its answers before it is drawn without them.
const HOLD_MS: u32 = 50;

/// Asks the worker what a component will want to know in a state that has not been drawn yet.
pub trait Follower {
    fn follow(&self, page: &Page);
}

/// What all renderings share.
struct Shared {
    latest: RefCell<Rc<State>>,
    engine: Engine,
    saver: Saver,
    followers: RefCell<Vec<Weak<dyn Follower>>>,
    /// Present while a change waits to be drawn.
    hold: Cell<Option<Timeout>>,
    redraw: UseForceUpdateHandle,
}

/// The state as of one rendering. It reads as a [`State`].
#[derive(Clone)]
pub struct Page {
    state: Rc<State>,
    shared: Rc<Shared>,
}

impl Page {
    /// `redraw` draws the component that provides the page.
    pub fn new(opened: Opened, redraw: UseForceUpdateHandle) -> Page {
        let state = Rc::new(State::new(opened));
        let shared = Rc::new_cyclic(|shared| Shared {
            latest: RefCell::new(state.clone()),
            engine: Engine::new(Shared::on(shared, |state, fault| state.fault = Some(fault))),
            saver: Saver::new(Shared::on(shared, |state, ()| state.warning = Some(NOT_SAVED.to_owned()))),
            followers: RefCell::default(),
            hold: Cell::default(),
            redraw,
        });
        Page { state, shared }
    }

    /// With every change so far, drawn or not.
    pub fn latest(&self) -> Page {
        Shared::page(self.shared.clone())
    }

    pub fn engine(&self) -> &Engine {
        &self.shared.engine
    }

    fn apply(&self, change: Box<dyn FnOnce(&mut State) + '_>) {
        let old = self.latest().state;
        let mut new = State::clone(&old);
        change(&mut new);
        if !same_figures(&old.workspace, &new.workspace) {
            new.analyse_again();
        }
        let new = Rc::new(new);
        self.shared.latest.replace(new.clone());
        self.shared.saver.follow(&old, &new);
    }

    pub fn update(&self, change: impl FnOnce(&mut State)) {
        self.apply(Box::new(change));
        self.shared.hold.take();
        self.shared.redraw.force_update();
    }

    /// Sends the followers' questions before it returns, and draws nothing until they are answered. It is for
    /// changes to the text, the cursor and the viewport, after which every component's query still makes sense.
    pub fn update_ahead(&self, change: impl FnOnce(&mut State)) {
        self.apply(Box::new(change));
        let page = self.latest();
        for follower in self.shared.followers.borrow().iter().filter_map(Weak::upgrade) {
            follower.follow(&page);
        }
        self.engine().send_next();
        let hold = self.shared.hold.take().unwrap_or_else(|| Timeout::new(HOLD_MS, move || page.catch_up()));
        self.shared.hold.set(Some(hold));
    }

    /// Draws the changes that were made ahead.
    pub fn catch_up(&self) {
        if self.shared.hold.take().is_some() {
            self.shared.redraw.force_update();
        }
    }

    pub fn add_follower(&self, follower: Weak<dyn Follower>) {
        let mut followers = self.shared.followers.borrow_mut();
        followers.retain(|known| known.strong_count() > 0);
        followers.push(follower);
    }

    /// Writes the changes that are waiting to storage.
    pub fn save_now(&self) {
        self.shared.saver.flush();
    }

    /// A listener that changes the state.
    pub fn on<E: 'static>(&self, change: impl Fn(&mut State, E) + 'static) -> Callback<E> {
        Shared::on(&Rc::downgrade(&self.shared), change)
    }

    /// A listener for a click that changes the state.
    pub fn click(&self, change: impl Fn(&mut State) + 'static) -> Callback<MouseEvent> {
        self.on(move |state, _| change(state))
    }

    /// A listener for a click that shows `at` in the editor.
    pub fn click_to(&self, at: &Location) -> Callback<MouseEvent> {
        let at = at.clone();
        self.click(move |state| state.reveal(&at))
    }

    pub fn warn(&self, message: String) {
        self.update(|state| state.warning = Some(message));
    }
}

impl Shared {
    fn page(shared: Rc<Shared>) -> Page {
        let state = shared.latest.borrow().clone();
        Page { state, shared }
    }

    fn on<E: 'static>(shared: &Weak<Shared>, change: impl Fn(&mut State, E) + 'static) -> Callback<E> {
        let shared = shared.clone();
        Callback::from(move |event| {
            if let Some(shared) = shared.upgrade() {
                Shared::page(shared).update(|state| change(state, event));
            }
        })
    }
}

impl Deref for Page {
    type Target = State;

    fn deref(&self) -> &State {
        &self.state
    }
}

impl PartialEq for Page {
    fn eq(&self, other: &Page) -> bool {
        Rc::ptr_eq(&self.state, &other.state)
    }
}

#[hook]
pub fn use_page() -> Page {
    use_context().expect("the app provides the page")
}
