//! The tuner. The worker takes the search one step further for each question, and the page carries
//! the programs that it wants compiled to the runner, one at a time.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use wavefit_core::remote::{Compiled, Program, Progress};
use wavefit_core::rewrite::Request;
use wavefit_core::rewrite::tune::{Judge, Next, Suggestion, Tuner};
use yew::prelude::*;

use super::apply;
use super::preview::Preview;
use crate::engine::{Query, Session};
use crate::page::{Page, use_page};
use crate::runner::{Runner, use_runner};
use crate::tabs::output::{Checked, checked, describe};
use crate::widgets::*;

type Verdicts = Vec<Result<Compiled, String>>;

#[derive(PartialEq, Serialize, Deserialize)]
pub struct TuneMore {
    /// Tells one search from the next.
    search: u32,
    compiles: bool,
    /// What the compiler made of the programs that the last answer asked for.
    verdicts: Verdicts,
    /// Answer with what has been found so far.
    stop: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Working(Progress),
    Compile(Vec<Program>),
    Done(Result<Findings, String>),
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Findings {
    /// What holds the kernels back, and how much was tried.
    remarks: Vec<String>,
    offers: Vec<Offer>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Offer {
    figures: Vec<String>,
    requests: Vec<Request>,
    /// What each step does, and why.
    steps: Vec<[String; 2]>,
    checks: Vec<Checked>,
}

impl Query for TuneMore {
    type Answer = Reply;
    const SLOW: bool = true;

    fn answer(self, session: &mut Session) -> Result<Reply, String> {
        let judge = if self.compiles { Judge::Compiler } else { Judge::Model };
        let start = |session: &mut Session| Tuner::new(&*session.analysis()?, judge).map_err(|refusal| refusal.message);
        let tuner = match session.memo(self.search, |session| start(session).map(RefCell::new)) {
            Ok(tuner) => tuner,
            Err(message) => return Ok(Reply::Done(Err(message))),
        };
        let mut tuner = tuner.borrow_mut();
        tuner.judge(self.verdicts);
        Ok(match if self.stop { Next::Done } else { tuner.advance() } {
            Next::Working(progress) => Reply::Working(progress),
            Next::Compile(programs) => Reply::Compile(programs),
            Next::Done => Reply::Done(tuner.outcome().map(|tuning| {
                let remarks = tuning.limits.iter().cloned().chain([tuning.effort()]).collect();
                Findings { remarks, offers: tuning.suggestions.into_iter().map(offer).collect() }
            })),
        })
    }
}

fn offer(Suggestion { steps, kernels, checks, .. }: Suggestion) -> Offer {
    Offer {
        figures: kernels.iter().map(ToString::to_string).collect(),
        requests: steps.iter().map(|step| step.request.clone()).collect(),
        steps: steps.into_iter().map(|step| [step.summary, step.reason]).collect(),
        checks: checks.into_iter().map(describe).collect(),
    }
}

#[derive(PartialEq)]
enum Status {
    Idle,
    Working(Progress),
    Done(Result<Findings, String>),
}

/// A search under way. It goes on for as long as the component holds it.
struct Search {
    number: u32,
    page: Page,
    runner: Option<Runner>,
    status: UseStateSetter<Status>,
    is_cancelled: Cell<bool>,
}

impl Search {
    fn ask(self: &Rc<Search>, verdicts: Verdicts) {
        let query =
            TuneMore { search: self.number, compiles: self.runner.is_some(), verdicts, stop: self.is_cancelled.get() };
        let search = Rc::downgrade(self);
        self.page.ask(query, move |_, reply| {
            let Some(search) = search.upgrade() else { return };
            match reply {
                Reply::Working(progress) => {
                    search.status.set(Status::Working(progress));
                    search.ask(Vec::new());
                }
                Reply::Compile(programs) => search.compile(programs.into(), Vec::new()),
                Reply::Done(findings) => search.status.set(Status::Done(findings)),
            }
        });
    }

    /// Compiles the first of `programs` that has no verdict yet.
    fn compile(self: &Rc<Search>, programs: Rc<[Program]>, mut verdicts: Verdicts) {
        let next = programs.get(verdicts.len()).filter(|_| !self.is_cancelled.get());
        let Some((runner, program)) = self.runner.as_ref().zip(next.cloned()) else { return self.ask(verdicts) };
        self.status.set(Status::Working(Progress {
            stage: "Compiling".into(),
            done: verdicts.len() as u32,
            total: programs.len() as u32,
        }));
        let search = Rc::downgrade(self);
        runner.judge(program, move |outcome| {
            let Some(search) = search.upgrade() else { return };
            let verdict = outcome.map(|it| Compiled { listing: String::new(), ..Compiled::clone(&it) });
            verdicts.extend((!search.is_cancelled.get()).then(|| verdict.map_err(|failure| failure.message)));
            search.compile(programs, verdicts);
        });
    }
}

#[component]
pub fn Suggest() -> Html {
    let (page, runner, status) = (use_page(), use_runner(), use_state(|| Status::Idle));
    let (search, previewed) = (use_mut_ref(|| None::<Rc<Search>>), use_state_eq(|| None));
    // What was found is about one text, so it goes when that does.
    let (held, setter) = (search.clone(), status.setter());
    use_effect_with((page.revision, page.focus()), move |_| {
        move || {
            held.take();
            setter.set(Status::Idle);
        }
    });
    let start = |runner: Option<Runner>| {
        let (page, held, status) = (page.clone(), search.clone(), status.setter());
        move |_| {
            thread_local!(static SEARCHES: Cell<u32> = const { Cell::new(0) });
            let number = SEARCHES.replace(SEARCHES.get() + 1);
            let (page, runner, is_cancelled) = (page.clone(), runner.clone(), Cell::new(false));
            status.set(Status::Working(Progress::at("Starting")));
            held.borrow_mut()
                .insert(Rc::new(Search { number, page, runner, status: status.clone(), is_cancelled }))
                .ask(Vec::new());
        }
    };
    let (held, compiler) = (search.clone(), runner.clone());
    let cancel = move |_| {
        let Some(search) = &*held.borrow() else { return };
        search.is_cancelled.set(true);
        if search.runner.is_some() {
            compiler.cancel();
        }
    };
    let actions = html! {
        if let Status::Working(_) = *status {
            <button class="small" onclick={cancel}>{ "Cancel" }</button>
        } else {
            <button class="small primary" onclick={start(None)}>{ "Suggest" }</button>
            if runner.machine().is_some() {
                <button class="small" disabled={!runner.is_ready()} onclick={start(Some(runner.clone()))}>{ "Suggest with the compiler" }</button>
            }
        }
    };
    let content = match &*status {
        Status::Idle => Html::default(),
        Status::Working(Progress { stage, done, total }) => html! {
            <div class="row" role="status"><progress value={done.to_string()} max={total.max(&1).to_string()} aria-label="Search" />{ stage }</div>
        },
        Status::Done(Err(message)) => html! { <div class="notice error"><p>{ prose(message) }</p></div> },
        Status::Done(Ok(Findings { remarks, offers })) => html! {
            <>
                for remark in remarks { <p>{ prose(remark) }</p> }
                { for offers.iter().enumerate().map(|(index, offer)| card(&page, index, offer, &previewed)) }
            </>
        },
    };
    let meaning = "Searches the rewrites for more waves, fewer spills and fewer round trips, with nothing worse. \
                   With a runner, the real compiler can be the judge, and finds more.";
    section_with("Suggest", meaning, actions, content)
}

fn card(page: &Page, index: usize, offer: &Offer, previewed: &UseStateHandle<Option<usize>>) -> Html {
    let (is_open, setter, requests) = (**previewed == Some(index), previewed.setter(), offer.requests.clone());
    html! {
        <div class="card stack">
            for figures in &offer.figures { <p><strong>{ format!("{}. {figures}", index + 1) }</strong></p> }
            for [summary, reason] in &offer.steps { <p>{ prose(summary) }<br /><span class="muted">{ reason }</span></p> }
            { checked(&offer.checks) }
            <div class="row">
                <button class="small" aria-expanded={is_open.to_string()} onclick={move |_| setter.set((!is_open).then_some(index))}>{ "Preview" }</button>
                <button class="small" onclick={page.click(move |state| apply(state, &requests))}>{ "Apply" }</button>
            </div>
            if is_open { <Preview requests={offer.requests.clone()} diff_only=true /> }
        </div>
    }
}
