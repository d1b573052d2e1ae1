//! Queries, as components ask them. The hook's body is not generic, so that each new query adds
//! little to the download.

use std::any::Any;
use std::cell::Cell;
use std::rc::Rc;

use wasm_bindgen::JsValue;
use yew::prelude::*;

use crate::engine::{Focus, News, Progress, Query, Question, decode, encode};
use crate::page::{Page, use_page};

/// The latest that is known of a query.
pub struct Answer<T: ?Sized> {
    /// Absent until the first answer, and after a failure.
    pub value: Option<Rc<T>>,
    pub error: Option<String>,
    /// A newer answer is on its way.
    pub stale: bool,
    pub progress: Option<Progress>,
}

impl<T: ?Sized> Answer<T> {
    /// The value where it belongs to the present text.
    pub fn fresh(&self) -> Option<&Rc<T>> {
        self.value.as_ref().filter(|_| !self.stale)
    }

    /// The value drawn by `view` and dimmed while stale, or else the failure, or that work goes on.
    pub fn show(&self, view: impl FnOnce(&T) -> Html) -> Html {
        frame(self.value.as_deref().map(view), self.error.as_deref(), self.stale, self.progress)
    }
}

fn frame(content: Option<Html>, error: Option<&str>, stale: bool, progress: Option<Progress>) -> Html {
    let content = match (content, error) {
        (Some(content), _) => content,
        (None, Some(error)) => html! { <p class="empty">{ error }</p> },
        (None, None) => html! { <p class="empty working">{ "Working…" }</p> },
    };
    html! {
        <>
            if let Some(Progress { done, total }) = progress {
                <progress value={done.to_string()} max={total.to_string()} aria-label="Progress" />
            }
            <div class={classes!("answer", stale.then_some("stale"))} aria-busy={stale.to_string()}>{ content }</div>
        </>
    }
}

trait AnyQuery: Any {
    fn equals(&self, other: &dyn Any) -> bool;
    fn question(&self, page: &Page, asker: &Rc<dyn Fn(News)>) -> Question;
    fn read(&self, answer: JsValue) -> Result<Rc<dyn Any>, String>;
}

impl<Q: Query> AnyQuery for Q {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn question(&self, page: &Page, asker: &Rc<dyn Fn(News)>) -> Question {
        Question {
            revision: page.revision,
            workspace: page.workspace.clone(),
            focus: page.focus(),
            name: std::any::type_name::<Q>(),
            query: encode(self),
            slow: Q::SLOW,
            asker: Rc::downgrade(asker),
        }
    }

    fn read(&self, answer: JsValue) -> Result<Rc<dyn Any>, String> {
        Ok(Rc::new(decode::<Q::Answer>(answer)?))
    }
}

/// All that an answer depends on.
#[derive(Clone)]
struct Key {
    revision: u32,
    focus: Focus,
    query: Rc<dyn AnyQuery>,
}

impl PartialEq for Key {
    fn eq(&self, other: &Key) -> bool {
        self.revision == other.revision && self.focus == other.focus && self.query.equals(&*other.query)
    }
}

/// Keeps the answer to `query` up to date. `None` asks nothing, and cancels what was asked.
#[hook]
pub fn use_query<Q>(query: Option<Q>) -> Answer<Q::Answer>
where
    Q: Query,
{
    let Answer { value, error, stale, progress } = use_any_query(query.map(|query| Rc::new(query) as _));
    Answer { value: value.and_then(|value| value.downcast().ok()), error, stale, progress }
}

#[hook]
fn use_any_query(query: Option<Rc<dyn AnyQuery>>) -> Answer<dyn Any> {
    let page = use_page();
    let answered = use_state(|| None::<(Key, Result<Rc<dyn Any>, String>)>);
    let progress = use_state_eq(|| None);
    let key = query.map(|query| Key { revision: page.revision, focus: page.focus(), query });
    let setters = (answered.setter(), progress.setter());
    use_effect_with(key.clone(), move |key| {
        let (answered, progress) = setters;
        progress.set(None);
        let asker = key.clone().map(|key| {
            let query = key.query.clone();
            let asker: Rc<dyn Fn(News)> = Rc::new(move |news| match news {
                News::Progress(now) => progress.set(Some(now)),
                News::Done(result) => answered.set(Some((key.clone(), result.and_then(|it| key.query.read(it))))),
            });
            page.engine.ask(query.question(&page, &asker));
            asker
        });
        move || drop(asker)
    });
    let stale = key.is_some() && answered.as_ref().map(|(asked, _)| asked) != key.as_ref();
    let result = answered.as_ref().filter(|_| key.is_some()).map(|(_, result)| result.clone());
    let (value, error) = result.map_or((None, None), |result| (result.clone().ok(), result.err()));
    Answer { value, error, stale, progress: progress.filter(|_| stale) }
}

impl Page {
    /// Asks once, as a button does. A failure becomes a notice.
    pub fn ask<Q: Query>(&self, query: Q, then: impl FnOnce(&Page, Q::Answer) + 'static) {
        let page = self.clone();
        // The asker holds itself, so it lives until it is answered.
        let pending = Rc::new(Cell::new(None));
        let own = pending.clone();
        let then = Cell::new(Some(then));
        let asker: Rc<dyn Fn(News)> = Rc::new(move |news| {
            let News::Done(result) = news else { return };
            match (own.take().and(then.take()), result.and_then(decode)) {
                (Some(then), Ok(answer)) => then(&page, answer),
                (_, result) => page.warn(result.err().unwrap_or_default()),
            }
        });
        self.engine.ask(query.question(self, &asker));
        pending.set(Some(asker));
    }
}
