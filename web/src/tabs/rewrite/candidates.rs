//! One rewrite at a time: what it could do to the text on show, and why it passes over the rest.

use serde::{Deserialize, Serialize};
use wavefit_core::rewrite::*;
use wavefit_core::target::Target;
use yew::prelude::*;

use super::apply;
use super::preview::Preview;
use crate::editor::{Mark, Overlay, Tone, use_overlay};
use crate::engine::{Query, Session, use_query};
use crate::page::{Page, use_page};
use crate::widgets::*;

/// Holds the request that the candidates are listed for.
const SETTING: &str = "rewrite";
/// Of those that were taken, and of those that were passed over.
const LISTED: usize = 30;

/// Each rewrite as it is first offered, with its name and what it is for.
fn menu() -> [(Request, &'static str, &'static str); 9] {
    [
        (
            Request::Remat(Remat::default()),
            "Remat",
            "Computes indices and addresses again after a call or a peak, so that they need not stay live.",
        ),
        (
            Request::Sink(Sink::default()),
            "Sink",
            "Moves loads down to their first use. It frees their registers, and may cost a round trip.",
        ),
        (
            Request::Split(Split::default()),
            "Split",
            "Copies the long-lived part out of a wide fetch, so that the rest can die.",
        ),
        (
            Request::SplitLoop(SplitLoop::default()),
            "Split loop",
            "Parks the values that a loop does not use in LDS or private memory.",
        ),
        (
            Request::Blend(Blend::default()),
            "Blend",
            "Turns variable indices into a private array into selects, so that it leaves scratch.",
        ),
        (
            Request::Cap(Cap::default()),
            "Cap",
            "Sets the launch bound, or the waves that the compiler must reach, whatever spills.",
        ),
        (
            Request::Barrier(Barrier::default()),
            "Barrier",
            "Keeps the compiler’s scheduler from moving code across a line.",
        ),
        (
            Request::Pin(Pin::default()),
            "Pin",
            "Holds each value that a loop carries in one register at the end of an iteration.",
        ),
        (
            Request::Restrict(Restrict::default()),
            "Restrict",
            "Your promise that nothing aliases a pointer. If it is false, the kernel is wrong.",
        ),
    ]
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct List(Request);

impl Query for List {
    type Answer = Vec<Candidate>;
    const SLOW: bool = true;

    fn answer(self, session: &mut Session) -> Result<Vec<Candidate>, String> {
        let analysis = session.analysis()?;
        let all = candidates(&analysis, &self.0);
        if all.is_empty() {
            return Err(plan(&analysis, &self.0).err().map(|refusal| refusal.message).unwrap_or_default());
        }
        let some = |taken: bool| all.iter().filter(move |it| it.request.is_some() == taken).take(LISTED).cloned();
        Ok(some(true).chain(some(false)).collect())
    }
}

#[component]
pub fn Candidates() -> Html {
    let (page, menu) = (use_page(), menu());
    let request: Request = page.setting(SETTING).unwrap_or_else(|| menu[0].0.clone());
    let is_chosen = |other: &Request| std::mem::discriminant(other) == std::mem::discriminant(&request);
    let (_, name, meaning) = menu.iter().find(|(other, ..)| is_chosen(other)).unwrap_or(&menu[0]).clone();
    let (list, previewed) = (use_query(Some(List(request.clone()))), use_state_eq(|| None::<Request>));
    let found =
        list.fresh().into_iter().flat_map(|list| list.iter()).filter(|it| it.request.is_some() && page.shows(&it.at));
    let marks = found.map(|it| Mark { line: it.at.line, tone: Tone::Plain, label: name.to_lowercase() }).collect();
    use_overlay(Overlay { marks, ..Overlay::default() });

    let choices: Vec<_> = menu.iter().map(|&(_, name, _)| (name.to_owned(), name.to_owned())).collect();
    let on_change = page.on(move |state, name: String| {
        menu.iter().filter(|it| it.1 == name).for_each(|(request, ..)| state.set_setting(SETTING, request));
    });
    let rows = list.show(|all| {
        let passed: Vec<&Candidate> = all.iter().filter(|it| it.request.is_none()).collect();
        let reason = |it: &&Candidate| html! { <p>if it.at.line > 0 { { line_link(&page, &it.at, &it.at) }{ ": " } }{ prose(&it.text) }</p> };
        html! {
            <fieldset class="stack" disabled={list.stale}>
                { for all.iter().filter_map(|it| Some(card(&page, it, it.request.as_ref()?, &previewed))) }
                if !passed.is_empty() {
                    <details class="findings" open={passed.len() == all.len()}>
                        <summary>{ format!("Passed over: {}", passed.len()) }</summary>
                        { for passed.iter().map(reason) }
                    </details>
                }
            </fieldset>
        }
    });
    let select = html! { <Select label="Rewrite" value={name} {choices} {on_change} /> };
    section_with("Choose a step", meaning, select, html! { <>{ controls(&page, &request) }{ rows }</> })
}

fn card(page: &Page, candidate: &Candidate, request: &Request, previewed: &UseStateHandle<Option<Request>>) -> Html {
    let is_open = previewed.as_ref() == Some(request);
    let (setter, next) = (previewed.setter(), (!is_open).then(|| request.clone()));
    let requests = [request.clone()];
    html! {
        <div class="card stack">
            <p>{ line_link(page, &candidate.at, &candidate.at) }{ ": " }{ prose(&candidate.text) }</p>
            <div class="row">
                <button class="small" aria-expanded={is_open.to_string()} onclick={move |_| setter.set(next.clone())}>{ "Preview" }</button>
                <button class="small" onclick={page.click(move |state| apply(state, &requests))}>{ "Apply" }</button>
            </div>
            if is_open { <Preview requests={vec![request.clone()]} /> }
        </div>
    }
}

/// A listener that changes the request.
fn edit<E: 'static>(page: &Page, request: &Request, change: fn(&mut Request, E)) -> Callback<E> {
    let request = request.clone();
    page.on(move |state, value| {
        let mut request = request.clone();
        change(&mut request, value);
        state.set_setting(SETTING, request);
    })
}

fn controls(page: &Page, request: &Request) -> Html {
    let own = match request {
        Request::Remat(remat) => {
            let on_change = edit(page, request, |it, value| {
                if let Request::Remat(it) = it {
                    it.operations = value
                }
            });
            labelled("Operations", "The most for one value", number_field(remat.operations, 1..=1000, "16", on_change))
        }
        Request::SplitLoop(split) => form_field(page, request, split.form),
        Request::Cap(cap) => return cap_fields(page, request, cap),
        Request::Barrier(barrier) => {
            let on_change = edit(page, request, |it, value| {
                if let Request::Barrier(it) = it {
                    it.each_iteration = value
                }
            });
            switch("In each iteration", "The line starts a loop", barrier.each_iteration, on_change)
        }
        Request::Restrict(_) => return Html::default(),
        _ => Html::default(),
    };
    let Selection { line, variables, .. } = request.clone().selection_mut().cloned().unwrap_or_default();
    let on_line = edit(page, request, |it, line| it.selection_mut().into_iter().for_each(|it| it.line = line));
    let on_names = edit(page, request, |it, names: String| {
        let names = || names.split([',', ' ']).filter(|name| !name.is_empty()).map(str::to_owned).collect();
        it.selection_mut().into_iter().for_each(|it| it.variables = names());
    });
    let names = html! { <Field value={variables.join(", ")} placeholder="all that gain" on_change={on_names} /> };
    html! {
        <div class="fields compact">
            { labelled("Line", "In the main file", number_field(line, 1..=u32::MAX, "chosen for you", on_line)) }
            if !matches!(request, Request::Barrier(_)) { { labelled("Variables", "By name", names) } }
            { own }
        </div>
    }
}

fn form_field(page: &Page, request: &Request, form: Form) -> Html {
    const FORMS: [(Form, &str); 4] = [
        (Form::Park, "Park"),
        (Form::Lds, "Park in LDS"),
        (Form::Private, "Park in private memory"),
        (Form::Copy, "Copy what spills"),
    ];
    let on_change = edit(page, request, |it, name: String| {
        if let (Request::SplitLoop(it), Some(&(form, _))) = (it, FORMS.iter().find(|it| it.1 == name)) {
            it.form = form;
        }
    });
    let (value, choices) = (FORMS[form as usize].1, FORMS.map(|(_, name)| (name.to_owned(), name.to_owned())).to_vec());
    labelled("Form", "LLVM undoes copies", html! { <Select label="Form" {value} {choices} {on_change} /> })
}

fn cap_fields(page: &Page, request: &Request, cap: &Cap) -> Html {
    let on_threads = edit(page, request, |it, value| {
        if let Request::Cap(it) = it {
            it.threads = value
        }
    });
    let on_waves = edit(page, request, |it, value| {
        if let Request::Cap(it) = it {
            it.waves = value
        }
    });
    let on_exactly = edit(page, request, |it, value| {
        if let Request::Cap(it) = it {
            it.exactly = value
        }
    });
    html! {
        <div class="fields compact">
            { labelled("Threads", "A larger launch then fails", number_field(cap.threads, 1..=Target::MAX_WORKGROUP, "as it is", on_threads)) }
            { labelled("Waves", "For each SIMD", number_field(cap.waves, 1..=u32::MAX, "one step up", on_waves)) }
            { switch("And no more", "Spend the registers on latency", cap.exactly, on_exactly) }
        </div>
    }
}
