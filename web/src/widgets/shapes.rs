//! What charts are drawn with, in pixels.

use yew::prelude::*;

use super::element;

/// To the nearest half. Printing integers is several times quicker than printing floats.
pub fn pixels(value: f32) -> String {
    let halves = (value * 2.0).round() as u32;
    format!("{}{}", halves / 2, if halves % 2 == 1 { ".5" } else { "" })
}

/// `anchor` is `start`, `middle` or `end`.
pub fn text_at(class: &'static str, anchor: &'static str, [x, y]: [f32; 2], text: &dyn ToString) -> Html {
    html! { <text {class} x={pixels(x)} y={pixels(y)} text-anchor={anchor}>{ text.to_string() }</text> }
}

pub fn rect(class: &'static str, [x, y]: [f32; 2], [width, height]: [f32; 2]) -> Html {
    let (width, height) = (pixels(width.max(1.0)), pixels(height));
    html! { <rect {class} x={pixels(x)} y={pixels(y)} {width} {height} rx="1.5" /> }
}

/// Shapes that take their colour from `class`.
pub fn group(class: &'static str, shapes: Html) -> Html {
    element("g", class, shapes)
}

/// Shapes that have a tooltip, and may be clicked.
pub fn linked(tip: String, onclick: Option<Callback<MouseEvent>>, shapes: Html) -> Html {
    html! { <g class={classes!(onclick.is_some().then_some("linked"))} {onclick}><title>{ tip }</title>{ shapes }</g> }
}

pub fn line(class: &'static str, [x1, y1]: [f32; 2], [x2, y2]: [f32; 2]) -> Html {
    html! { <line {class} x1={pixels(x1)} y1={pixels(y1)} x2={pixels(x2)} y2={pixels(y2)} /> }
}
