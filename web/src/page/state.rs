//! All that the page shows but for the worker's answers, and the changes that several components make to it.

use std::rc::Rc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use wavefit_core::options::Options;
use wavefit_core::report::Location;
use wavefit_core::target::Target;
use wavefit_core::workspace::{File, View, Workspace};

use super::Overlay;
use crate::engine::{Fault, Focus};
use crate::place::{NOT_SAVED, Opened, Place};

#[derive(Clone)]
pub struct State {
    pub workspace: Rc<Workspace>,
    /// Counts the changes that a figure can depend on.
    pub revision: u32,
    /// Counts the workspaces that have been opened. The editor starts afresh with each.
    pub opened: u32,
    /// Counts the requests to bring the selected line into view.
    pub reveals: u32,
    pub place: Place,
    /// A message for the bar under the toolbar.
    pub warning: Option<String>,
    pub fault: Option<Fault>,
    /// The first and last line that the editor has drawn.
    pub viewport: [u32; 2],
    pub overlay: Rc<Overlay>,
}

impl State {
    pub fn new(Opened { workspace, place, warning }: Opened) -> State {
        State {
            reveals: workspace.view.line.is_some().into(),
            workspace: Rc::new(workspace),
            revision: 0,
            opened: 0,
            place,
            warning,
            fault: None,
            viewport: [1, 1],
            overlay: Rc::default(),
        }
    }

    pub fn open(&mut self, opened: Opened) {
        let fresh = State::new(opened);
        let (revision, opened, overlay) = (self.revision, self.opened + 1, self.overlay.clone());
        *self = State { revision, opened, overlay, reveals: self.reveals + fresh.reveals, ..fresh };
        self.analyse_again();
    }

    pub fn analyse_again(&mut self) {
        self.revision += 1;
        self.fault = None;
    }

    /// Keeps the workspace at once, or says that it cannot.
    pub fn save(&mut self) {
        if !self.place.save(&self.workspace) {
            self.warning = Some(NOT_SAVED.to_owned());
        }
    }

    pub fn workspace_mut(&mut self) -> &mut Workspace {
        Rc::make_mut(&mut self.workspace)
    }

    pub fn view(&self) -> &View {
        &self.workspace.view
    }

    pub fn view_mut(&mut self) -> &mut View {
        &mut self.workspace_mut().view
    }

    /// The source of the file in the editor.
    pub fn file(&self) -> &File {
        &self.workspace.files[self.view().file]
    }

    pub fn focus(&self) -> Focus {
        Focus { stage: self.view().stage, kernel: self.view().kernel.clone() }
    }

    /// Whether the first so many steps have their edits, or their refusals.
    pub fn is_planned(&self, steps: usize) -> bool {
        self.workspace.steps[..steps].iter().all(|step| step.outcome.is_some())
    }

    pub fn change_options(&mut self, change: impl FnOnce(&mut Options)) {
        let mut options = self.workspace.options.clone();
        change(&mut options);
        self.workspace_mut().set_options(options);
    }

    /// The wave size stays where the GPU has it too.
    pub fn choose_gpu(&mut self, name: &str) {
        self.change_options(|options| {
            options.target = Some(name.to_owned());
            options.wave = options.wave.filter(|_| Target::from_options(options).is_ok());
        });
    }

    /// What a tab has kept under `name`. It travels in links.
    pub fn setting<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        // Through text, as links are read, so that the download holds one reader for each type.
        serde_json::from_slice(&serde_json::to_vec(self.view().settings.get(name)?).ok()?).ok()
    }

    pub fn set_setting(&mut self, name: &str, value: impl Serialize) {
        self.view_mut().set_setting(name, &value);
    }

    pub fn drop_setting(&mut self, name: &str) {
        self.view_mut().settings.remove(name);
    }

    fn index_of(&self, at: &Location) -> Option<usize> {
        at.file.as_ref().map_or(Some(0), |name| self.workspace.files.iter().position(|file| file.name == *name))
    }

    /// Whether `at` lies in the file that the editor shows.
    pub fn shows(&self, at: &Location) -> bool {
        self.index_of(at) == Some(self.view().file)
    }

    pub fn is_selected(&self, at: &Location) -> bool {
        self.shows(at) && self.view().line == Some(at.line)
    }

    /// Selects a line and brings it into view.
    pub fn reveal(&mut self, at: &Location) {
        if let Some(file) = self.index_of(at) {
            let view = self.view_mut();
            (view.file, view.line) = (file, Some(at.line));
            self.reveals += 1;
        }
    }
}

pub fn same_figures(old: &Workspace, new: &Workspace) -> bool {
    let requests = old.steps.iter().map(|step| &step.request).eq(new.steps.iter().map(|step| &step.request));
    requests && old.files == new.files && old.options == new.options
}
