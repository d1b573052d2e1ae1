//! Everything that the page holds: files, options, rewrite steps, and what is on show.
//!
//! Links and saved files store these types, so a field keeps its name and meaning, and a new one
//! has a default. A step keeps its request and the edits that were planned for it. A link replays
//! the edits, so it shows the same text in every release. Any change to what a step was planned on
//! drops its edits, and [`Stages`] plans the request again.

mod compile_line;
mod diff;
mod stages;

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

pub use compile_line::read_compile_line;
pub use diff::{Change, DiffRow, diff};
pub use stages::{Stages, analyse};

use crate::limits;
use crate::options::Options;
use crate::report::Location;
use crate::rewrite::Request;
use crate::source::{self, Edit};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Workspace {
    /// The first is analysed, and can include the others.
    pub files: Vec<File>,
    #[serde(default)]
    pub options: Options,
    #[serde(default)]
    pub steps: Vec<Step>,
    #[serde(default)]
    pub view: View,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct File {
    /// A path, with `/` between its parts.
    pub name: String,
    pub text: Rc<str>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub request: Request,
    /// Absent until the request has been planned on the present text.
    #[serde(default)]
    pub outcome: Option<Outcome>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// Each edit is the start and end of some bytes of the file, and their replacement.
    Applied { file: String, edits: Rc<[(usize, usize, String)]>, summary: String },
    /// The step changes nothing, and the next starts from the same text.
    Refused { at: Option<Location>, message: String },
}

/// What is on show. No figure depends on it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct View {
    pub tab: String,
    /// An index in the files.
    pub file: usize,
    /// How many steps have been applied to the text on show.
    pub stage: usize,
    /// The heaviest where absent.
    pub kernel: Option<String>,
    pub line: Option<u32>,
    pub variable: Option<String>,
    /// Whatever else a tab wants kept, under a name of its own.
    pub settings: BTreeMap<String, serde_json::Value>,
}

impl View {
    pub fn set_setting(&mut self, name: &str, value: &impl Serialize) {
        let value = serde_json::to_vec(value).and_then(|json| serde_json::from_slice(&json));
        self.settings.insert(name.to_owned(), value.expect("a setting's maps have strings for keys"));
    }
}

impl File {
    pub fn new(name: &str, text: &str) -> File {
        File { name: name.to_owned(), text: text.into() }
    }
}

impl Outcome {
    /// `files` after this outcome, or `None` where its edits do not fit them.
    fn apply(&self, files: &[File]) -> Option<Vec<File>> {
        let mut files = files.to_vec();
        if let Outcome::Applied { file, edits, .. } = self {
            let file = files.iter_mut().find(|it| it.name == *file)?;
            let edits: Vec<Edit> = edits
                .iter()
                .map(|(start, end, text)| Edit { range: *start..*end, text: text.clone().into() })
                .collect();
            file.text = String::from_utf8(source::apply(file.text.as_bytes(), &edits)?).ok()?.into();
        }
        Some(files)
    }
}

impl Workspace {
    pub fn new(name: &str, text: &str) -> Workspace {
        Workspace { files: vec![File::new(name, text)], ..Workspace::default() }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a workspace's maps have strings for keys")
    }

    /// Reads a saved workspace. The error says what is wrong with it.
    pub fn from_json(json: &[u8]) -> Result<Workspace, String> {
        let mut workspace: Workspace = serde_json::from_slice(json).map_err(|error| error.to_string())?;
        let Workspace { files, steps, view, .. } = &mut workspace;
        if !(1..=limits::WORKSPACE_FILES).contains(&files.len()) {
            return Err(format!("it has {} files, and a workspace has 1 to {}", files.len(), limits::WORKSPACE_FILES));
        }
        if steps.len() > limits::WORKSPACE_STEPS {
            return Err(format!("it has more than {} steps", limits::WORKSPACE_STEPS));
        }
        view.file = view.file.min(files.len() - 1);
        view.stage = view.stage.min(steps.len());
        let planned = steps.iter().take_while(|step| step.outcome.is_some()).count();
        workspace.replan_from(planned);
        workspace.files_after(planned).ok_or("the edits of its steps do not fit its files")?;
        Ok(workspace)
    }

    /// The files after the first `steps`, or `None` while one of those is still to be planned.
    pub fn files_after(&self, steps: usize) -> Option<Vec<File>> {
        self.steps[..steps].iter().try_fold(self.files.clone(), |files, step| step.outcome.as_ref()?.apply(&files))
    }

    fn replan_from(&mut self, index: usize) {
        self.steps.iter_mut().skip(index).for_each(|step| step.outcome = None);
    }

    pub fn set_options(&mut self, options: Options) {
        if options != self.options {
            self.options = options;
            self.replan_from(0);
        }
    }

    /// Lines that requests name in the main file follow the text that stood on them.
    pub fn set_text(&mut self, file: usize, text: Rc<str>) {
        let old = std::mem::replace(&mut self.files[file].text, text.clone());
        if file == 0 && !self.steps.is_empty() {
            let moved = diff::line_mover(&old, &text);
            self.steps.iter_mut().flat_map(|step| step.request.lines_mut()).for_each(|line| *line = moved(*line));
        }
        self.replan_from(0);
    }

    /// Adds a file, or replaces the one of the same name, and gives its index.
    pub fn put_file(&mut self, file: File) -> usize {
        let index = self.files.iter().position(|it| it.name == file.name).unwrap_or(self.files.len());
        self.files.splice(index..self.files.len().min(index + 1), [file]);
        self.replan_from(0);
        index
    }

    /// Does nothing to the only file.
    pub fn remove_file(&mut self, index: usize) {
        if self.files.len() > 1 {
            self.files.remove(index);
            self.view.file = self.view.file.min(self.files.len() - 1);
            self.replan_from(0);
        }
    }

    /// False where the name is empty or taken.
    pub fn rename_file(&mut self, index: usize, name: &str) -> bool {
        let taken = self.files.iter().enumerate().any(|(other, file)| other != index && file.name == name);
        if name.is_empty() || taken {
            return false;
        }
        self.files[index].name = name.to_owned();
        self.replan_from(0);
        true
    }

    /// Analyses this file from now on. Steps were about another, so they go.
    pub fn make_main(&mut self, index: usize) {
        self.files[..=index].rotate_right(1);
        self.steps.clear();
        self.view = View { tab: std::mem::take(&mut self.view.tab), ..View::default() };
    }

    /// Adds a step after the first `index`, unless there are as many as a workspace can have.
    pub fn insert_step(&mut self, index: usize, request: Request) {
        if self.steps.len() < limits::WORKSPACE_STEPS {
            self.steps.insert(index, Step { request, outcome: None });
            self.replan_from(index);
        }
    }

    pub fn remove_step(&mut self, index: usize) {
        self.steps.remove(index);
        self.view.stage -= usize::from(self.view.stage > index);
        self.replan_from(index);
    }

    /// Makes the result of the steps the source.
    pub fn keep_result(&mut self) {
        if let Some(files) = self.files_after(self.steps.len()) {
            (self.files, self.view.stage) = (files, 0);
            self.steps.clear();
        }
    }
}
