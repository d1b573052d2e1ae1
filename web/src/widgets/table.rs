//! Tables. A long one asks the worker for the rows in view and draws only those.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use web_sys::Element;
use yew::prelude::*;

/// In pixels, as in www/styles/tables.css.
const ROW_HEIGHT: usize = 26;
/// A window of rows starts at a multiple of this, and has a stride to spare on each side of those in view.
const STRIDE: usize = 8;
const WINDOW: usize = 5 * STRIDE;

/// A window on a long list.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Rows<T> {
    pub total: usize,
    pub first: usize,
    pub rows: Vec<T>,
}

impl<T> Rows<T> {
    /// The window that starts at row `first` of `total`. `make` gives the rows of a range.
    pub fn window(
        total: usize,
        first: usize,
        make: impl FnOnce(Range<usize>) -> Result<Vec<T>, String>,
    ) -> Result<Rows<T>, String> {
        let first = first.min(total.saturating_sub(WINDOW));
        Ok(Rows { total, first, rows: make(first..total.min(first + WINDOW))? })
    }

    pub fn draw(&self, row: impl FnMut(&T) -> Html) -> Rows<Html> {
        Rows { total: self.total, first: self.first, rows: self.rows.iter().map(row).collect() }
    }
}

/// The head of a table whose columns of text come before its columns of numbers.
pub fn columns(texts: &[&str], numbers: &[&str]) -> Html {
    html! { <>for &name in texts { <th>{ name }</th> } for &name in numbers { <th class="number">{ name }</th> }</> }
}

/// A short table. `head` is its `<th>`s and `body` its `<tr>`s.
pub fn table(label: &'static str, head: Html, body: Html) -> Html {
    html! {
        <div class="table" tabindex="0" role="group" aria-label={label}>
            <table aria-label={label}><thead><tr>{ head }</tr></thead><tbody>{ body }</tbody></table>
        </div>
    }
}

#[derive(PartialEq, Properties)]
pub struct VirtualTableProps {
    pub label: &'static str,
    #[prop_or_default]
    pub class: &'static str,
    pub head: Html,
    pub rows: Rows<Html>,
    /// Asks for the window that starts at this row.
    pub on_scroll: Callback<usize>,
    /// A row to bring into view, whenever this changes.
    #[prop_or_default]
    pub reveal: Option<usize>,
}

#[component]
pub fn VirtualTable(props: &VirtualTableProps) -> Html {
    let node = use_node_ref();
    use_effect_with((node.clone(), props.reveal), |(node, row)| {
        let (Some(frame), Some(row)) = (node.cast::<Element>(), row) else { return };
        let (top, height) = ((row * ROW_HEIGHT) as i32, frame.client_height() - 2 * ROW_HEIGHT as i32);
        if !(frame.scroll_top()..=frame.scroll_top() + height).contains(&top) {
            frame.set_scroll_top(top - height / 2);
        }
    });
    let on_scroll = props.on_scroll.clone();
    use_effect_with((), move |()| on_scroll.emit(0));
    let onscroll = props.on_scroll.reform(|event: Event| {
        let row = event.target_unchecked_into::<Element>().scroll_top().max(0) as usize / ROW_HEIGHT;
        (row / STRIDE).saturating_sub(1) * STRIDE
    });
    let Rows { total, first, rows } = &props.rows;
    let spacer = |rows: usize| {
        html! { <tr class="spacer" aria-hidden="true"><td height={(rows * ROW_HEIGHT).to_string()} /></tr> }
    };
    html! {
        <div
            ref={node}
            class={classes!("table", "virtual", props.class)}
            tabindex="0"
            role="group"
            aria-label={props.label}
            {onscroll}
        >
            <table aria-label={props.label} aria-rowcount={(total + 1).to_string()}>
                <thead><tr>{ props.head.clone() }</tr></thead>
                <tbody>{ spacer(*first) }{ for rows.iter().cloned() }{ spacer(total - first - rows.len()) }</tbody>
            </table>
        </div>
    }
}

/// A bar for a cell, to go beside its number.
pub fn meter(value: u32, most: u32, is_peak: bool) -> Html {
    let width = format!("{}%", 100 * u64::from(value) / u64::from(most.max(1)));
    html! {
        <svg class={classes!("meter", is_peak.then_some("peak"))} aria-hidden="true">
            <rect class="track" width="100%" height="100%" rx="2" />
            <rect {width} height="100%" rx="2" />
        </svg>
    }
}
