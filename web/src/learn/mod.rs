//! Lessons, and teachers' courses, in a pane under the editor.
//!
//! The workspace is the work on the task at hand, and a [`Study`] in its settings holds the rest, so
//! an ordinary link carries a whole course and the progress in it. No verdict is ever stored: each
//! task is judged again from its text whenever the study is opened.

mod student;
mod teacher;

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use wavefit_core::course::{Course, Task};
use wavefit_core::workspace::Workspace;
use yew::prelude::*;

pub use self::student::QUERIES;
use crate::page::{Page, State, use_page};
use crate::place::Opened;
use crate::widgets::Select;

/// The fragments that open the lessons, and the teacher's draft.
pub const LEARN: &str = "learn";
pub const TEACH: &str = "teach";
const SETTING: &str = "study";

macro_rules! lessons {
    ($($name:literal),* $(,)?) => { [$(include_str!(concat!("../../../www/lessons/", $name, ".lesson"))),*] };
}

/// Links count on this order, so a new lesson goes at the end.
const LESSONS: &[&str] = &lessons![
    "01-live-ranges",
    "02-scalar-and-vector",
    "03-cliffs",
    "04-lds",
    "05-latency",
    "06-hoisting-hurts",
    "07-spills",
    "08-calls",
    "09-wide-fetches",
    "10-gathers",
    "11-assembly",
];

thread_local! {
    static BUILT_IN: Rc<Course> = {
        let tasks = LESSONS.iter().map(|lesson| Task::parse(lesson).expect("the core's tests read every lesson"));
        Rc::new(Course { title: "Lessons".to_owned(), tasks: tasks.collect() })
    };
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Study {
    /// Absent for the built-in lessons.
    course: Option<Rc<Course>>,
    current: usize,
    /// One for each task.
    attempts: Vec<Attempt>,
    /// The workspace is the task's own kernel, and not an attempt at it.
    is_teaching: bool,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Attempt {
    /// The workspace as JSON, as it was when the task was left.
    work: Option<String>,
    answer: Option<u32>,
    saw_solution: bool,
}

impl Attempt {
    fn workspace(&self) -> Option<Workspace> {
        Workspace::from_json(self.work.as_ref()?.as_bytes()).ok()
    }
}

impl Study {
    fn of(state: &State) -> Option<Study> {
        let mut study: Study = state.setting(SETTING)?;
        let tasks = study.course().tasks.len();
        study.attempts.resize(tasks, Attempt::default());
        (study.current < tasks).then_some(study)
    }

    fn course(&self) -> Rc<Course> {
        self.course.clone().unwrap_or_else(|| BUILT_IN.with(Rc::clone))
    }

    fn task(&self) -> Task {
        self.course().tasks[self.current].clone()
    }

    fn course_mut(&mut self) -> &mut Course {
        Rc::make_mut(self.course.get_or_insert_with(|| BUILT_IN.with(Rc::clone)))
    }

    /// Takes in the work on the task at hand.
    fn keep(&mut self, workspace: &Workspace) {
        let index = self.current;
        if self.is_teaching {
            let task = &mut self.course_mut().tasks[index];
            (task.file, task.options) = (workspace.files[0].clone(), workspace.options.clone());
            task.tab.clone_from(&workspace.view.tab);
        } else {
            let mut workspace = workspace.clone();
            workspace.view.settings.remove(SETTING);
            self.attempts[index].work = Some(workspace.to_json());
        }
    }

    /// The workspace of the task at hand, which holds this study.
    fn into_workspace(mut self) -> Workspace {
        let attempt = self.attempts.get_mut(self.current).map(|it| Attempt { work: it.work.take(), ..it.clone() });
        let mut workspace = attempt.and_then(|it| it.workspace()).unwrap_or_else(|| self.task().workspace());
        workspace.view.set_setting(SETTING, &self);
        workspace
    }
}

/// What [`LEARN`] and [`TEACH`] open on, before anything has been done.
pub fn workspace(fragment: &str) -> Option<Workspace> {
    let study = match fragment {
        LEARN => Study::default(),
        TEACH => Study { course: Some(teacher::new_course().into()), is_teaching: true, ..Study::default() },
        _ => return None,
    };
    Some(study.into_workspace())
}

/// The kernel that a lesson starts from. Lessons count from 1.
pub fn kernel(lesson: usize) -> String {
    BUILT_IN.with(|course| course.tasks[lesson - 1].file.text.to_string())
}

pub fn is_study(workspace: &Workspace) -> bool {
    workspace.view.settings.contains_key(SETTING)
}

/// Changes the study, and leaves the workspace as it is.
fn change(state: &mut State, change: impl FnOnce(&mut Study)) {
    if let Some(mut study) = Study::of(state) {
        change(&mut study);
        state.set_setting(SETTING, &study);
    }
}

/// Puts the work away, changes the study, and opens the task that is then at hand.
fn switch(state: &mut State, change: impl FnOnce(&mut Study)) {
    let Some(mut study) = Study::of(state) else { return };
    study.keep(&state.workspace);
    change(&mut study);
    state.open(Opened { workspace: study.into_workspace(), place: state.place.clone(), warning: None });
    state.place.save(&state.workspace);
}

/// The menu of tasks, each with what `mark` says of it, and the buttons that step through them.
fn navigation(page: &Page, study: &Study, mark: impl Fn(usize) -> &'static str) -> Html {
    let course = study.course();
    let entry =
        |(index, task): (usize, &Task)| (index.to_string(), format!("{}. {}{}", index + 1, task.title, mark(index)));
    let choices: Vec<_> = course.tasks.iter().enumerate().map(entry).collect();
    let on_change = page.on(|state, index: String| switch(state, |study| study.current = index.parse().unwrap_or(0)));
    let button = |label: &str, to: Option<usize>| {
        let onclick = page.click(move |state| switch(state, |study| study.current = to.unwrap_or(0)));
        html! { <button disabled={to.is_none()} {onclick}>{ label }</button> }
    };
    html! {
        <>
            <Select label="Task" value={study.current.to_string()} {choices} {on_change} />
            { button("Previous", study.current.checked_sub(1)) }
            { button("Next", Some(study.current + 1).filter(|&next| next < course.tasks.len())) }
        </>
    }
}

#[component]
pub fn Lesson() -> Html {
    let page = use_page();
    let Some(study) = Study::of(&page) else { return Html::default() };
    html! {
        <section class="lesson stack" aria-label="Lesson" tabindex="0">
            if study.is_teaching {
                { teacher::view(&page, &study) }
            } else {
                <student::Student key={page.opened} {study} />
            }
        </section>
    }
}
