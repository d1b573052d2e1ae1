//! One rewrite at a time: what it could do to the text on show, and why it passes over the rest.

use serde::{Deserialize, Serialize};
use wavefit_core::rewrite::*;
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
    let page = use_page();
    let request: Request = page.setting(SETTING).unwrap_or_else(|| Request::all().remove(0));
    let About { name, purpose, .. } = *request.about();
    let (list, previewed) = (use_query(Some(List(request.clone()))), use_state_eq(|| None::<Request>));
    let found =
        list.fresh().into_iter().flat_map(|list| list.iter()).filter(|it| it.request.is_some() && page.shows(&it.at));
    let marks = found.map(|it| Mark { line: it.at.line, tone: Tone::Plain, label: name.to_owned() }).collect();
    use_overlay(Overlay { marks, ..Overlay::default() });

    let choices: Vec<_> =
        Request::all().iter().map(|it| (it.about().name.to_owned(), title(it.about().name))).collect();
    let on_change = page.on(|state, name: String| {
        Request::all().iter().filter(|it| it.about().name == name).for_each(|it| state.set_setting(SETTING, it));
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
    section_with("Choose a step", &format!("{purpose}."), select, html! { <>{ controls(&page, &request) }{ rows }</> })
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

/// "Split loop" for `split-loop`.
fn title(name: &str) -> String {
    name[..1].to_ascii_uppercase() + &name[1..].replace('-', " ")
}

/// A listener that changes the request.
fn edit<E: 'static>(page: &Page, request: &Request, change: impl Fn(&mut Request, E) + 'static) -> Callback<E> {
    let request = request.clone();
    page.on(move |state, value| {
        let mut request = request.clone();
        change(&mut request, value);
        state.set_setting(SETTING, request);
    })
}

fn controls(page: &Page, request: &Request) -> Html {
    let (about, mut shown) = (request.about(), request.clone());
    let Selection { line, variables, .. } = shown.selection_mut().cloned().unwrap_or_default();
    let on_line = edit(page, request, |it, line| it.selection_mut().into_iter().for_each(|it| it.line = line));
    let on_names = edit(page, request, |it, names: String| {
        let names = || names.split([',', ' ']).filter(|name| !name.is_empty()).map(str::to_owned).collect();
        it.selection_mut().into_iter().for_each(|it| it.variables = names());
    });
    let names = html! { <Field value={variables.join(", ")} placeholder="all that gain" on_change={on_names} /> };
    html! {
        <div class="fields compact">
            if !about.line.is_empty() {
                { labelled("Line", &title(about.line), number_field(line, 1..=u32::MAX, "chosen for you", on_line)) }
            }
            if !about.variables.is_empty() { { labelled("Variables", "By name", names) } }
            { for shown.settings().into_iter().enumerate().map(|(index, it)| field(page, request, index, it)) }
        </div>
    }
}

/// The field for the request's setting at `index`.
fn field(page: &Page, request: &Request, index: usize, Setting { flag, meaning, control }: Setting) -> Html {
    let label = title(flag);
    match control {
        Control::Number(&mut number, absent) => {
            let on_change = edit(page, request, move |it, value| {
                if let Control::Number(number, _) = it.settings().swap_remove(index).control {
                    *number = value;
                }
            });
            labelled(&label, meaning, number_field(number, 1..=u32::MAX, absent, on_change))
        }
        Control::Switch(&mut is_on) => {
            let on_change = edit(page, request, move |it, value| {
                if let Control::Switch(is_on) = it.settings().swap_remove(index).control {
                    *is_on = value;
                }
            });
            switch(&label, meaning, is_on, on_change)
        }
        Control::Form(&mut form) => {
            let on_change = edit(page, request, move |it, name: String| {
                if let Control::Form(form) = it.settings().swap_remove(index).control {
                    *form = Form::named(&name).unwrap_or_default();
                }
            });
            let choices = Form::ALL.map(|form| (form.name().to_owned(), form.meaning().to_owned())).to_vec();
            labelled(&label, meaning, html! { <Select label="Form" value={form.name()} {choices} {on_change} /> })
        }
    }
}
