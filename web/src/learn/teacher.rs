//! The form in which a teacher writes a course. The editor, the options and the open tab are the task's own.

use wavefit_core::course::{Course, Figure, Goal, Task};
use wavefit_core::options::Options;
use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

use super::{Study, change, navigation, switch};
use crate::page::Page;
use crate::widgets::{Field, Select, labelled, number_field};
use crate::{examples, place};

const QUESTIONS: [Figure; 6] =
    [Figure::Waves, Figure::Vgprs, Figure::Sgprs, Figure::Live, Figure::RoundTrips, Figure::LdsBytes];
const NO_QUESTION: &str = "nothing";

fn new_task() -> Task {
    Task {
        title: "A task".to_owned(),
        text: String::new(),
        hint: String::new(),
        file: examples::first().files.swap_remove(0),
        options: Options::default(),
        tab: String::new(),
        goal: Goal::default(),
        solution: None,
    }
}

pub fn new_course() -> Course {
    Course { title: "My course".to_owned(), tasks: vec![new_task()] }
}

fn setter<T: 'static>(page: &Page, part: fn(&mut Task) -> &mut T) -> Callback<T> {
    page.on(move |state, value| {
        change(state, |study| {
            let index = study.current;
            *part(&mut study.course_mut().tasks[index]) = value;
        });
    })
}

pub(super) fn view(page: &Page, study: &Study) -> Html {
    let task = study.task();
    let line = |value: &str, on_change| html! { <Field value={value.to_owned()} {on_change} /> };
    let on_title = page.on(|state, title| change(state, |study| study.course_mut().title = title));
    let on_text = |event: InputEvent| event.target_unchecked_into::<HtmlTextAreaElement>().value();
    let oninput = setter(page, |it| &mut it.text).reform(on_text);
    let text = html! { <textarea rows="3" value={task.text.clone()} {oninput} /> };
    let markup = "A blank line starts a paragraph. {vgprs}, {waves} and {round_trips} give the kernel’s figures.";
    html! {
        <>
            <div class="row">{ navigation(page, study, |_| "") }</div>
            <p class="fine-print">{ "Students start from the main file above, with this GPU, options and tab." }</p>
            <div class="fields">
                { labelled("Course title", "", line(&study.course().title, on_title)) }
                { labelled("Task title", "", line(&task.title, setter(page, |it| &mut it.title))) }
            </div>
            { labelled("What to read", markup, text) }
            { labelled("Hint", "", line(&task.hint, setter(page, |it| &mut it.hint))) }
            { goal(page, &task) }
            { actions(page, study) }
        </>
    }
}

fn goal(page: &Page, task: &Task) -> Html {
    let bound = |label, part: fn(&mut Task) -> &mut Option<u32>| {
        labelled(label, "", number_field(*part(&mut task.clone()), 0..=u32::MAX, "any", setter(page, part)))
    };
    let names = std::iter::once(NO_QUESTION).chain(QUESTIONS.map(Figure::label));
    let choices: Vec<_> = names.map(|name| (name.to_owned(), name.to_owned())).collect();
    let named = |name: String| QUESTIONS.into_iter().find(|figure| figure.label() == name);
    let on_change = setter(page, |it| &mut it.goal.answer).reform(named);
    let value = task.goal.answer.map_or(NO_QUESTION, Figure::label);
    html! {
        <div class="fields compact">
            { bound("Least waves", |it| &mut it.goal.min_waves) }
            { bound("Most VGPRs", |it| &mut it.goal.max_vgprs) }
            { bound("Most round trips", |it| &mut it.goal.max_round_trips) }
            { bound("Most scratch", |it| &mut it.goal.max_scratch_bytes) }
            { bound("Most gathers", |it| &mut it.goal.max_gathers) }
            { labelled("Ask for", "", html! { <Select label="Ask for" {value} {choices} {on_change} /> }) }
        </div>
    }
}

fn actions(page: &Page, study: &Study) -> Html {
    let action = |label: &str, enabled: bool, act: fn(&mut Vec<Task>, usize) -> usize| {
        let onclick = page.click(move |state| {
            switch(state, |study| {
                let index = study.current;
                study.current = act(&mut study.course_mut().tasks, index);
            });
        });
        html! { <button class="small" disabled={!enabled} {onclick}>{ label }</button> }
    };
    let add = |tasks: &mut Vec<Task>, index: usize| {
        tasks.insert(index + 1, new_task());
        index + 1
    };
    let move_up = |tasks: &mut Vec<Task>, index: usize| {
        tasks.swap(index - 1, index);
        index - 1
    };
    let remove = |tasks: &mut Vec<Task>, index: usize| {
        tasks.remove(index);
        index.saturating_sub(1)
    };
    let preview = page.click(|state| {
        let Some(mut study) = Study::of(state) else { return };
        study.keep(&state.workspace);
        state.open(place::go_to_workspace(Study { course: study.course, ..Study::default() }.into_workspace()));
    });
    html! {
        <div class="row">
            { action("Add a task", true, add) }
            { action("Move it up", study.current > 0, move_up) }
            { action("Remove it", study.course().tasks.len() > 1, remove) }
            <button class="small primary" onclick={preview}>{ "Open as a student" }</button>
            <span class="fine-print">{ "Then Share gives the link to send." }</span>
        </div>
    }
}
