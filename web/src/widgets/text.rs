//! Sections, sentences and the boxes around them. Whatever comes from the user goes in as text
//! nodes, never as markup.

use yew::prelude::*;
use yew::virtual_dom::VTag;

pub const NO_KERNEL: &str = "This view needs a kernel.";

/// An element that has no attribute but its class, which may be empty.
pub fn element(tag: &'static str, class: &'static str, content: Html) -> Html {
    let mut element = VTag::new(tag);
    if !class.is_empty() {
        element.add_attribute("class", class);
    }
    element.add_child(content);
    element.into()
}

pub fn join(parts: Vec<Html>) -> Html {
    parts.into_iter().collect()
}

/// Things side by side, which wrap.
pub fn row(parts: Vec<Html>) -> Html {
    element("div", "row", join(parts))
}

/// A title, a line on what it means, and the content.
pub fn section(title: &str, meaning: &str, content: Html) -> Html {
    section_with(title, meaning, Html::default(), content)
}

/// A [`section`] with buttons beside its title.
pub fn section_with(title: &str, meaning: &str, actions: Html, content: Html) -> Html {
    let header = join(vec![element("h2", "", title.into()), row(vec![actions]), paragraph(meaning)]);
    html! {
        <div class="section stack" role="group" aria-label={title.to_owned()}>
            { element("header", "", header) }{ content }
        </div>
    }
}

/// Text with `code` in backticks, as the core writes its messages.
pub fn prose(text: &str) -> Html {
    let piece = |(index, piece): (usize, &str)| if index % 2 == 0 { piece.into() } else { code(piece) };
    text.split('`').enumerate().map(piece).collect()
}

pub fn paragraph(text: &str) -> Html {
    element("p", "", prose(text))
}

pub fn fine_print(text: &str) -> Html {
    element("p", "fine-print", prose(text))
}

/// Stands where there is nothing to show, and says why.
pub fn empty(reason: &str) -> Html {
    element("p", "empty", prose(reason))
}

pub fn code(text: &str) -> Html {
    element("code", "", text.into())
}

pub fn muted(text: &str) -> Html {
    element("span", "muted", text.into())
}

/// `tone` is empty, `good`, `exact` or `assumed`.
pub fn badge(tone: &'static str, text: &str) -> Html {
    html! { <span class={classes!("badge", tone)}>{ text }</span> }
}

/// A term and its value, for a `dl` of the class `facts`.
pub fn fact(name: &str, value: Html) -> Html {
    join(vec![element("dt", "", name.into()), element("dd", "", value)])
}

/// A bar that is read out when it appears. `tone` is empty, `warning` or `error`.
pub fn notice(tone: &'static str, role: &'static str, text: &str, actions: Html) -> Html {
    html! { <div class={classes!("notice", tone)} {role}>{ paragraph(text) }{ actions }</div> }
}

/// A box that folds away. `tone` is as for a [`notice`], or `passed`.
pub fn disclosure(tone: &'static str, open: bool, summary: &str, content: Html) -> Html {
    html! { <details class={classes!("findings", tone)} {open}><summary>{ summary }</summary>{ content }</details> }
}
