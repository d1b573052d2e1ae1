//! The frame around an answer of the worker's, which says whether it is there and whether it is up to date.

use yew::prelude::*;

use super::element;
use crate::engine::Progress;
use crate::query::Answer;

impl<T> Answer<T> {
    /// The value drawn by `view` and dimmed while stale, or else the failure, or that work goes on.
    pub fn show(&self, view: impl FnOnce(&T) -> Html) -> Html {
        frame(self.value.as_deref().map(view), self.error.as_deref(), self.stale, self.progress)
    }
}

fn frame(content: Option<Html>, error: Option<&str>, stale: bool, progress: Option<Progress>) -> Html {
    let content = match (content, error) {
        (Some(content), _) => content,
        (None, Some(error)) => element("p", "empty", error.into()),
        (None, None) => element("p", "empty working", "Working…".into()),
    };
    html! {
        <>
            if let Some(Progress { done, total }) = progress {
                <progress value={done.to_string()} max={total.to_string()} aria-label="Progress" />
            }
            { dimmed(stale, content) }
        </>
    }
}

/// Figures that belong to the text before the last edit, while `is_stale`.
pub fn dimmed(is_stale: bool, content: Html) -> Html {
    let class = classes!("answer", is_stale.then_some("stale"));
    html! { <div {class} aria-busy={is_stale.to_string()}>{ content }</div> }
}
