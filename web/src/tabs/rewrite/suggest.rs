//! The tuner. The worker takes the search one step further for each question, and the page carries
//! the programs that it wants compiled to the runner, one at a time.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use wavefit_core::remote::{Compiled, Program, Progress};
use wavefit_core::report::Price;
use wavefit_core::rewrite::Request;
use wavefit_core::rewrite::tune::{Comparison, Judge, Next, Suggestion, Tuner};
use wavefit_core::target::Target;
use yew::prelude::*;

use super::preview::{kernel_shifts, offer_card};
use crate::engine::{Query, Session};
use crate::overview::use_overview;
use crate::page::{Page, use_page};
use crate::runner::{Runner, use_runner};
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
    is_predicted: bool,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Offer {
    /// For each kernel, with its scratch before and after.
    figures: Vec<(Price, [u32; 2])>,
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
                Findings {
                    remarks,
                    offers: tuning.suggestions.into_iter().map(offer).collect(),
                    is_predicted: !self.compiles,
                }
            })),
        })
    }
}

fn offer(Suggestion { steps, kernels, checks, .. }: Suggestion) -> Offer {
    let figures = |Comparison { kernel, before, after }| {
        (Price { kernel, before: before.figures, after: after.figures }, [before.scratch_bytes, after.scratch_bytes])
    };
    Offer {
        figures: kernels.into_iter().map(figures).collect(),
        requests: steps.iter().map(|step| step.request.clone()).collect(),
        steps: steps.into_iter().map(|step| [step.summary, step.reason]).collect(),
        checks: checks.into_iter().map(in_words).collect(),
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
    let (search, previewed) = (use_mut_ref(|| None::<Rc<Search>>), use_state_eq(Vec::new));
    let target = use_overview().target();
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
        Callback::from(move |_| {
            thread_local!(static SEARCHES: Cell<u32> = const { Cell::new(0) });
            let number = SEARCHES.replace(SEARCHES.get() + 1);
            let (page, runner, is_cancelled) = (page.clone(), runner.clone(), Cell::new(false));
            status.set(Status::Working(Progress::at("Starting")));
            held.borrow_mut()
                .insert(Rc::new(Search { number, page, runner, status: status.clone(), is_cancelled }))
                .ask(Vec::new());
        })
    };
    let (held, compiler) = (search.clone(), runner.clone());
    let cancel = Callback::from(move |_| {
        let Some(search) = &*held.borrow() else { return };
        search.is_cancelled.set(true);
        if search.runner.is_some() {
            compiler.cancel();
        }
    });
    let is_idle = !matches!(*status, Status::Working(_));
    let mut actions = vec![button_if(is_idle, "small primary", "Suggest", start(None))];
    if runner.machine().is_some() {
        actions.push(button_if(
            is_idle && runner.is_ready(),
            "small",
            "Suggest with the compiler",
            start(Some(runner.clone())),
        ));
    }
    let content = match &*status {
        Status::Idle => Html::default(),
        Status::Working(progress) => cancellable("Search", progress, cancel),
        Status::Done(Err(message)) => notice("error", "alert", &sentence(message), Html::default()),
        Status::Done(Ok(findings)) => ranking(&page, target, findings, &previewed),
    };
    let meaning = "Searches the rewrites for more waves, fewer spills and fewer round trips, with nothing worse. \
                   With a runner, the real compiler can be the judge, and finds more.";
    section_with("Suggest", &say(target, meaning), join(actions), content)
}

fn ranking(page: &Page, target: Target, findings: &Findings, previewed: &UseStateHandle<Vec<Request>>) -> Html {
    let card = |(index, Offer { figures, requests, steps, checks }): (usize, &Offer)| {
        let step =
            |[summary, reason]: &[String; 2]| join(vec![paragraph(&sentence(summary)), fine_print(&sentence(reason))]);
        let tiles = |(price, scratch): &(Price, [u32; 2])| {
            kernel_shifts(target, price, figures.len() == 1, findings.is_predicted, &[("Scratch bytes", *scratch)])
        };
        let about = vec![
            element("h3", "", if index == 0 { "The best".into() } else { format!("Number {}", index + 1).into() }),
            element("div", "", steps.iter().map(step).collect()),
            figures.iter().map(tiles).collect(),
            checked(checks),
        ];
        offer_card(page, join(about), requests.clone(), previewed, true)
    };
    let remarks = findings.remarks.iter().map(|remark| sentence(remark)).collect::<Vec<_>>().join(" ");
    let remarks = notice("", "status", &remarks, Html::default());
    std::iter::once(remarks).chain(findings.offers.iter().enumerate().map(card)).collect()
}
