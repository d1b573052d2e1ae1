//! Sections, sentences, links to lines, and the names of values. Whatever comes from the user goes
//! in as text nodes, never as markup.

use std::rc::Rc;

use gloo::timers::callback::Timeout;
use wavefit_core::analysis::liveness::Class;
use wavefit_core::report::{Live, Location};
use yew::prelude::*;

use crate::browser;
use crate::page::Page;

pub const NO_KERNEL: &str = "This view needs a kernel.";
const COPIED_MS: u32 = 2_000;

/// A title, a line on what it means, and the content.
pub fn section(title: &str, meaning: &str, content: Html) -> Html {
    section_with(title, meaning, Html::default(), content)
}

/// A [`section`] with buttons beside its title.
pub fn section_with(title: &str, meaning: &str, actions: Html, content: Html) -> Html {
    html! {
        <div class="section stack" role="group" aria-label={title.to_owned()}>
            <header>
                <h2>{ title }</h2>
                <div class="row">{ actions }</div>
                <p>{ prose(meaning) }</p>
            </header>
            { content }
        </div>
    }
}

/// Stands where there is nothing to show, and says why.
pub fn empty(reason: &str) -> Html {
    html! { <p class="empty">{ prose(reason) }</p> }
}

/// Text with `code` in backticks, as the core writes its messages.
pub fn prose(text: &str) -> Html {
    let piece =
        |(index, piece): (usize, &str)| if index % 2 == 0 { piece.into() } else { html!(<code>{ piece }</code>) };
    text.split('`').enumerate().map(piece).collect()
}

/// "1 wave", "2 waves".
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn badge(class: &'static str, text: &str) -> Html {
    html! { <span class={classes!("badge", class)}>{ text }</span> }
}

/// A link that shows `at` in the editor.
pub fn line_link(page: &Page, label: impl ToString, at: &Location) -> Html {
    let at = at.clone();
    html! { <button class="link" onclick={page.click(move |state| state.reveal(&at))}>{ label.to_string() }</button> }
}

pub fn class_name(class: Class) -> &'static str {
    match class {
        Class::Vector => "vgpr",
        Class::Scalar => "sgpr",
        Class::Accumulator => "agpr",
    }
}

pub fn swatch(class: Class) -> Html {
    html! { <span class={classes!("swatch", class_name(class))} /> }
}

/// Values that are live at `at`, out of `total`. Each opens its live range.
pub fn chips(page: &Page, values: &[Live], total: usize, at: &Location) -> Html {
    let chip = |value: &Live| {
        let (name, at) = (value.name.clone(), at.clone());
        let onclick = page.click(move |state| {
            state.reveal(&at);
            let view = state.view_mut();
            (view.variable, view.tab) = (Some(name.clone()), "ranges".to_owned());
        });
        let title = count(value.dwords, &class_name(value.class).to_uppercase());
        html! {
            <button class="chip" {onclick} {title}>
                { swatch(value.class) }{ &value.name }
                if value.dwords > 1 { <span class="muted">{ format!("×{}", value.dwords) }</span> }
            </button>
        }
    };
    html! {
        <div class="chips">
            { for values.iter().map(chip) }
            if total > values.len() { <span class="muted">{ format!("and {} more", total - values.len()) }</span> }
            if total == 0 { <span class="muted">{ "nothing" }</span> }
        </div>
    }
}

/// A small button that saves a table or a picture in `format`.
pub fn download_button(format: &'static str, onclick: Callback<MouseEvent>) -> Html {
    let label = format!("Download as {format}");
    html! { <button class="small quiet" title={label.clone()} aria-label={label} {onclick}>{ "↓ " }{ format }</button> }
}

#[derive(PartialEq, Properties)]
pub struct CopyProps {
    pub label: &'static str,
    pub text: Rc<str>,
    #[prop_or_default]
    pub class: &'static str,
}

#[component]
pub fn CopyButton(props: &CopyProps) -> Html {
    let outcome = use_state(|| None);
    let (text, setter) = (props.text.clone(), outcome.setter());
    let onclick = move |_| {
        let (text, setter) = (text.clone(), setter.clone());
        wasm_bindgen_futures::spawn_local(async move {
            setter.set(Some(if browser::copy(&text).await { "Copied" } else { "The browser refused" }));
            Timeout::new(COPIED_MS, move || setter.set(None)).forget();
        });
    };
    html! { <button class={props.class} aria-live="polite" {onclick}>{ outcome.unwrap_or(props.label) }</button> }
}
