//! What a query can reach in the worker. Analyses are made on first use and kept while they hold.

use std::any::Any;
use std::rc::Rc;

use wavefit_core::options::Options;
use wavefit_core::report::{Analysis, KernelAnalysis, Report};
use wavefit_core::source::FileId;
use wavefit_core::workspace::{File, Stages, Workspace};

use super::{Focus, Progress, Reply};

#[derive(Default)]
pub struct Session {
    pub stages: Stages,
    pub focus: Focus,
    /// The text and options that the memos are about.
    shown: (Vec<File>, Options),
    /// At most one of each type of key and value.
    memos: Vec<Box<dyn Any>>,
}

/// The kernel on show, and the analysis that it is part of.
#[derive(Clone)]
pub struct Subject {
    pub analysis: Rc<Analysis>,
    pub index: usize,
}

impl Subject {
    /// The kernel called `name`, or else the heaviest.
    pub fn choose(analysis: Rc<Analysis>, name: Option<&str>) -> Result<Subject, String> {
        let report: Report = analysis.report();
        let named = report.kernels.iter().position(|kernel| Some(&kernel.name[..]) == name);
        let index = named.or_else(|| report.heaviest()).ok_or("There is no kernel in this text yet.")?;
        Ok(Subject { analysis, index })
    }

    pub fn kernel(&self) -> &KernelAnalysis {
        self.analysis.kernel(self.index)
    }

    /// Absent for a file that the main one does not include.
    pub fn file(&self, name: &str) -> Option<FileId> {
        self.analysis.sources.user_files().find(|(_, file)| file.name == name).map(|(id, _)| id)
    }
}

impl Session {
    pub(super) fn prepare(&mut self, workspace: Option<Workspace>, focus: Focus) {
        if let Some(workspace) = workspace {
            self.stages.update(workspace);
        }
        let shown = (self.stages.files(focus.stage).to_vec(), self.stages.options().clone());
        if focus != self.focus || shown != self.shown {
            self.memos.clear();
        }
        (self.focus, self.shown) = (focus, shown);
    }

    /// Of the text on show.
    pub fn analysis(&mut self) -> Result<Rc<Analysis>, String> {
        self.stages.analysis(self.focus.stage)
    }

    pub fn subject(&mut self) -> Result<Rc<Subject>, String> {
        self.memo((), |session| Subject::choose(session.analysis()?, session.focus.kernel.as_deref()))
    }

    /// The kernel on show as it is after `stage` steps.
    pub fn subject_at(&mut self, stage: usize) -> Result<Subject, String> {
        let shown = self.subject()?;
        Subject::choose(self.stages.analysis(stage)?, Some(&shown.kernel().report.name))
    }

    /// Keeps a value for the queries that page through it, until its key, the text on show or the options change.
    pub fn memo<K: PartialEq + 'static, V: 'static>(
        &mut self,
        key: K,
        compute: impl FnOnce(&mut Session) -> Result<V, String>,
    ) -> Result<Rc<V>, String> {
        let known = self.memos.iter().find_map(|memo| memo.downcast_ref::<(K, Rc<V>)>());
        if let Some((_, value)) = known.filter(|(known, _)| *known == key) {
            return Ok(value.clone());
        }
        let value = Rc::new(compute(self)?);
        self.memos.retain(|memo| !memo.is::<(K, Rc<V>)>());
        self.memos.push(Box::new((key, value.clone())));
        Ok(value)
    }

    /// Tells the page how far a slow query has come, which also shows that the worker has not hung.
    pub fn progress(&self, done: usize, total: usize) {
        Reply::Progress(Progress { done: done as u32, total: total as u32 }).send();
    }
}
