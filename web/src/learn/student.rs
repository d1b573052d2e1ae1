//! A task as a student sees it: its text, its goal checked as they type, a hint and a solution.

use std::cell::RefCell;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use wavefit_core::course::{Criterion, Judgement, Task};
use wavefit_core::workspace::{Stages, analyse};
use yew::prelude::*;

use super::{Attempt, Study, TEACH, change, navigation, switch};
use crate::engine::{Handler, Query, Session, Subject, handler, use_query};
use crate::page::{Page, State, use_page};
use crate::widgets::{labelled, number_field, prose};
use crate::{browser, place};

pub const QUERIES: &[Handler] = &[handler::<Read>(), handler::<Judge>(), handler::<JudgeOthers>(), handler::<Reveal>()];

#[derive(PartialEq, Serialize, Deserialize)]
struct Read(Task);

impl Query for Read {
    type Answer = Vec<String>;

    fn answer(self, _: &mut Session) -> Result<Vec<String>, String> {
        Ok(self.0.paragraphs())
    }
}

/// The text after all steps, with this answer.
#[derive(PartialEq, Serialize, Deserialize)]
struct Judge(Task, Option<u32>);

impl Query for Judge {
    type Answer = Judgement;
    const SLOW: bool = true;

    fn answer(self, Session { stages, .. }: &mut Session) -> Result<Judgement, String> {
        Ok(self.0.judge(stages.files(stages.last()), self.1))
    }
}

#[derive(PartialEq, Serialize, Deserialize)]
struct JudgeOthers(Study);

thread_local! {
    /// The worker's last verdicts, so that moving to another task judges only the one that was left.
    static JUDGED: RefCell<Vec<(Task, Attempt, bool)>> = RefCell::default();
}

fn solves(task: &Task, attempt: &Attempt) -> bool {
    attempt.workspace().is_some_and(|workspace| {
        let mut stages = Stages::default();
        stages.update(workspace);
        task.judge(stages.files(stages.last()), attempt.answer).passed
    })
}

impl Query for JudgeOthers {
    /// For each task, whether the work that was put away solves it.
    type Answer = Vec<bool>;
    const SLOW: bool = true;

    fn answer(self, session: &mut Session) -> Result<Vec<bool>, String> {
        let (course, known) = (self.0.course(), JUDGED.take());
        let judge = |(index, (task, attempt)): (usize, (&Task, &Attempt))| {
            session.progress(index, course.tasks.len());
            let same = known.get(index).filter(|(old_task, old, _)| old_task == task && old == attempt);
            (task.clone(), attempt.clone(), same.map_or_else(|| solves(task, attempt), |&(.., solved)| solved))
        };
        JUDGED.set(course.tasks.iter().zip(&self.0.attempts).enumerate().map(judge).collect());
        Ok(JUDGED.with_borrow(|judged| judged.iter().map(|&(.., solved)| solved).collect()))
    }
}

/// The number that a task asks for.
#[derive(PartialEq, Serialize, Deserialize)]
struct Reveal(Task);

impl Query for Reveal {
    type Answer = Option<u32>;

    fn answer(self, _: &mut Session) -> Result<Option<u32>, String> {
        let Task { file, options, goal, .. } = self.0;
        let subject = Subject::choose(Rc::new(analyse(&[file], &options)?), None)?;
        Ok(goal.answer.map(|figure| figure.of(&subject.kernel().report)))
    }
}

#[derive(PartialEq, Properties)]
pub(super) struct StudentProps {
    pub study: Study,
}

#[component]
pub(super) fn Student(StudentProps { study }: &StudentProps) -> Html {
    let (page, others) = (use_page(), use_state(|| None::<Vec<bool>>));
    let (task, attempt) = (study.task(), &study.attempts[study.current]);
    let paragraphs = use_query(Some(Read(task.clone())));
    let judgement = use_query(Some(Judge(task.clone(), attempt.answer)));
    let (handle, query, setter) = (page.clone(), JudgeOthers(study.clone()), others.setter());
    use_effect_with((), move |()| handle.ask(query, move |_, solved| setter.set(Some(solved))));

    let passed = judgement.value.as_ref().is_some_and(|judgement| judgement.passed);
    let is_solved = |index: usize| if index == study.current { passed } else { others.iter().any(|all| all[index]) };
    let mark = |index: usize| match (is_solved(index), study.attempts[index].saw_solution) {
        (true, false) => " ✓",
        (true, true) => " ✓ (solution shown)",
        (false, _) => "",
    };
    let tasks = study.attempts.len();
    let progress = format!("{} of {tasks} solved", (0..tasks).filter(|&index| is_solved(index)).count());
    html! {
        <>
            <div class="row">
                { navigation(&page, study, mark) }
                if others.is_some() { <span class="fine-print">{ progress }</span> }
            </div>
            for paragraph in paragraphs.value.iter().flat_map(|all| all.iter()) { <p>{ prose(paragraph) }</p> }
            { goal(&page, &task, attempt, judgement.show(verdict)) }
            if !task.hint.is_empty() {
                <details class="findings"><summary>{ "Hint" }</summary><p>{ prose(&task.hint) }</p></details>
            }
            { footer(&page, study) }
        </>
    }
}

fn verdict(Judgement { criteria, passed }: &Judgement) -> Html {
    let line = |Criterion { text, met }: &Criterion| {
        let (class, sign) = if *met { ("good", "✓ ") } else { ("bad", "✗ ") };
        html! { <li><span {class}>{ sign }</span>{ prose(text) }</li> }
    };
    html! {
        <div class={classes!("goal", passed.then_some("solved"))} role="status">
            <strong>{ if *passed { "Solved" } else { "Your task" } }</strong>
            <ul>{ for criteria.iter().map(line) }</ul>
        </div>
    }
}

fn set_answer(state: &mut State, answer: Option<u32>) {
    change(state, |study| study.attempts[study.current].answer = answer);
}

fn goal(page: &Page, task: &Task, attempt: &Attempt, verdict: Html) -> Html {
    let field = || number_field(attempt.answer, 0..=u32::MAX, "", page.on(set_answer));
    html! {
        <>
            { verdict }
            if task.goal.answer.is_some() { <div class="fields">{ labelled("Your answer", "", field()) }</div> }
            if page.workspace.options != task.options {
                <p class="fine-print">
                    { "The task is judged on its own GPU and options, not on those you have set." }
                </p>
            }
        </>
    }
}

fn show_solution(page: &Page, task: Task) {
    page.ask(Reveal(task.clone()), move |page, answer| {
        page.update(move |state| {
            change(state, |study| study.attempts[study.current] = Attempt { work: None, answer, saw_solution: true });
            if let Some(solution) = task.solution {
                let workspace = state.workspace_mut();
                (workspace.steps, workspace.view.stage) = Default::default();
                workspace.set_text(0, solution.into());
            }
        });
    });
}

fn footer(page: &Page, study: &Study) -> Html {
    let (handle, task) = (page.clone(), study.task());
    let has_solution = task.solution.is_some() || (study.course.is_none() && task.goal.answer.is_some());
    let restart = page.click(|state| {
        switch(state, |study| {
            let attempt = &mut study.attempts[study.current];
            (attempt.work, attempt.answer) = (None, None);
        });
    });
    let code = study.course.as_ref().map(|course| {
        let json = serde_json::to_string(course).expect("a course is plain data");
        format!("“{}”, course code {}. ", course.title, browser::fingerprint(&json[..]))
    });
    html! {
        <>
            <div class="row">
                if has_solution {
                    <button class="small" onclick={move |_| show_solution(&handle, task.clone())}>
                        { "Show the solution" }
                    </button>
                }
                <button class="small" onclick={restart}>{ "Start this task again" }</button>
                <button class="small quiet" onclick={page.click(|state| state.open(place::go_to(TEACH)))}>
                    { "Write your own tasks" }
                </button>
            </div>
            <p class="fine-print">{ code }{ "Share gives a link with all your work, to hand in." }</p>
        </>
    }
}
