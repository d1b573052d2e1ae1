//! Saved versions of the files and options. They are kept in the workspace, so they travel in links.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use wavefit_core::options::Options;
use wavefit_core::workspace::File;
use yew::prelude::*;

use crate::page::{Page, State};

const SETTING: &str = "versions";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Version {
    pub name: String,
    pub files: Vec<File>,
    pub options: Options,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Versions {
    pub saved: Vec<Version>,
    /// A place in `saved`.
    pub baseline: Option<usize>,
}

/// Read only when they change: they hold whole files, and the headline wants them on every key.
#[hook]
pub fn use_versions(page: &Page) -> Rc<Versions> {
    use_memo(page.view().settings.get(SETTING).cloned(), |_| Versions::of(page))
}

impl Versions {
    fn of(state: &State) -> Versions {
        state.setting(SETTING).unwrap_or_default()
    }

    pub fn change(state: &mut State, change: impl FnOnce(&mut Versions, &mut State)) {
        let mut versions = Versions::of(state);
        change(&mut versions, state);
        if versions.saved.is_empty() { state.drop_setting(SETTING) } else { state.set_setting(SETTING, versions) }
    }

    pub fn baseline(&self) -> Option<&Version> {
        self.saved.get(self.baseline?).filter(|version| !version.files.is_empty())
    }

    /// Saves the text as it is after `stage` steps, unless it is saved already, and gives its place.
    pub fn save(&mut self, state: &State, stage: usize) -> usize {
        let files = state.workspace.files_after(stage).unwrap_or_else(|| state.workspace.files.clone());
        let options = state.workspace.options.clone();
        self.saved.iter().position(|it| it.files == files && it.options == options).unwrap_or_else(|| {
            let mut names = (1..).map(|number| format!("version {number}"));
            let name = names.find(|name| self.saved.iter().all(|it| it.name != *name)).unwrap_or_default();
            self.saved.push(Version { name, files, options });
            self.saved.len() - 1
        })
    }

    /// Puts a version in the editor. What was there becomes a version, so that nothing is lost.
    pub fn open(&mut self, state: &mut State, index: usize) {
        let Some(version) = self.saved.get(index).filter(|version| !version.files.is_empty()).cloned() else { return };
        self.save(state, 0);
        self.save(state, state.workspace.steps.len());
        let workspace = state.workspace_mut();
        (workspace.files, workspace.options, workspace.steps) = (version.files, version.options, Vec::new());
        (workspace.view.file, workspace.view.stage) = (0, 0);
    }

    pub fn remove(&mut self, index: usize) {
        if index < self.saved.len() {
            self.saved.remove(index);
            self.baseline = self.baseline.filter(|&it| it != index).map(|it| it - usize::from(it > index));
        }
    }
}
