//! Keeps the workspace in storage, a moment after each change, so that no key waits for it.

use std::cell::RefCell;
use std::rc::Rc;

use gloo::timers::callback::Timeout;
use wavefit_core::workspace::Workspace;
use yew::Callback;

use super::State;
use crate::place::Place;

const DELAY_MS: u32 = 500;

struct Unsaved {
    place: Place,
    workspace: Rc<Workspace>,
    _timer: Timeout,
}

#[derive(Clone)]
pub struct Saver {
    unsaved: Rc<RefCell<Option<Unsaved>>>,
    on_no_room: Callback<()>,
}

impl Saver {
    pub fn new(on_no_room: Callback<()>) -> Saver {
        Saver { unsaved: Rc::default(), on_no_room }
    }

    /// Takes note of one change to the state.
    pub fn follow(&self, old: &State, new: &State) {
        if old.opened != new.opened {
            // The same place, opened again, has been reset or saved: its waiting changes are out of date.
            self.unsaved.borrow_mut().take_if(|unsaved| unsaved.place == new.place);
            self.flush();
        } else if !Rc::ptr_eq(&old.workspace, &new.workspace) {
            let saver = self.clone();
            let _timer = Timeout::new(DELAY_MS, move || saver.flush());
            self.unsaved.replace(Some(Unsaved { place: new.place.clone(), workspace: new.workspace.clone(), _timer }));
            if old.revision != new.revision {
                new.place.drop_stale_link();
            }
        }
    }

    pub fn flush(&self) {
        if self.unsaved.take().is_some_and(|Unsaved { place, workspace, .. }| !place.save(&workspace)) {
            self.on_no_room.emit(());
        }
    }
}
