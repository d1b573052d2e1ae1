//! The Share button and its dialog: a link, a file, and the ways out to other tools.

use std::rc::Rc;

use wavefit_core::link;
use wavefit_core::options::Language;
use web_sys::{HtmlDialogElement, HtmlInputElement};
use yew::prelude::*;

use crate::overview::{Overview, use_overview};
use crate::page::{Page, use_page};
use crate::widgets::{CopyButton, section};
use crate::{browser, export, learn};

/// What a saved workspace's name ends in.
pub const WORKSPACE_EXTENSION: &str = ".wavefit.json";
/// A field with more text than this is slow to draw. Copy still gives the whole link.
const FIELD_LENGTH: usize = 100_000;

#[component]
pub fn Share() -> Html {
    let (page, overview, node) = (use_page(), use_overview().overview, use_node_ref());
    let fragment = use_state(|| None::<Result<Rc<str>, link::LinkError>>);
    use_effect_with((node.clone(), fragment.is_some()), |(node, _)| {
        node.cast::<HtmlDialogElement>().map(|dialog| dialog.show_modal());
    });
    let setter = fragment.setter();
    let handle = page.clone();
    let open = move |_| {
        let encoded = link::encode(&handle.workspace).map(Rc::<str>::from);
        // A study stays at the address that its progress is kept under.
        let fits = |fragment: &&Rc<str>| fragment.len() <= link::BROWSER_SAFE_LENGTH;
        if let Some(fragment) = encoded.as_ref().ok().filter(fits).filter(|_| !learn::is_study(&handle.workspace)) {
            let place = handle.place.show_link(fragment);
            handle.update(|state| state.place = place);
        }
        setter.set(Some(encoded));
    };
    let (setter, dialog) = (fragment.setter(), node.clone());
    let close = move |_| dialog.cast::<HtmlDialogElement>().iter().for_each(HtmlDialogElement::close);
    html! {
        <>
            <button class="primary" onclick={open}>{ "Share" }</button>
            if let Some(fragment) = &*fragment {
                <dialog ref={node} aria-label="Share" onclose={move |_| setter.set(None)}>
                    <div class="row">
                        <h2>{ "Share" }</h2><button class="quiet" onclick={close}>{ "Close" }</button>
                    </div>
                    { match fragment {
                        Ok(fragment) => link_section(fragment),
                        Err(error) => html! { <div class="notice error"><p>{ error.to_string() }</p></div> },
                    } }
                    { other_ways(&page, overview.as_deref(), fragment.as_deref().ok()) }
                </dialog>
            }
        </>
    }
}

fn link_section(fragment: &str) -> Html {
    let url = format!("{}#{fragment}", browser::base_url());
    let select = |event: FocusEvent| event.target_unchecked_into::<HtmlInputElement>().select();
    let shown = if url.len() <= FIELD_LENGTH { url.clone() } else { "Too long to show here: use Copy link.".into() };
    let content = html! {
        <>
            <div class="row">
                <input type="text" readonly=true aria-label="Link" value={shown} onfocus={select} />
                <CopyButton class="primary" label="Copy link" text={Rc::from(&url[..])} />
            </div>
            if let Some(warning) = link::length_warning(&url) {
                <div class="notice warning">
                    <p>{ warning }{ " The workspace file is safer." }</p>
                </div>
            }
        </>
    };
    section("Link", "The files, options, steps and view are all in the link itself. Nothing is uploaded.", content)
}

fn other_ways(page: &Page, overview: Option<&Overview>, fragment: Option<&str>) -> Html {
    let workspace = page.workspace.clone();
    let save = move |_| {
        let stem = workspace.files[0].name.rsplit('/').next().unwrap_or_default();
        browser::download(&format!("{stem}{WORKSPACE_EXTENSION}"), "application/json", &workspace.to_json());
    };
    let frame = fragment.map(|fragment| {
        let url = format!("{}?embed#{fragment}", browser::base_url());
        format!(r#"<iframe src="{url}" title="wavefit" width="100%" height="640" allow="clipboard-write"></iframe>"#)
    });
    let summary = overview.and_then(|it| Some(export::markdown(&page.workspace, it.target(), it.kernel.as_ref()?)));
    let explorer = overview.filter(|it| matches!(it.language, Language::Hip | Language::Cuda)).and_then(|overview| {
        let files = page.workspace.files_after(page.view().stage)?;
        export::compiler_explorer(&files[0].text, &page.workspace, overview.target())
    });
    let content = html! {
        <>
            <div class="row">
                <button onclick={save}>{ "Download workspace" }</button>
                if let Some(summary) = summary {
                    <CopyButton label="Copy summary as Markdown" text={Rc::from(summary)} />
                }
                if let Some(frame) = frame { <CopyButton label="Copy embed code" text={Rc::from(frame)} /> }
            </div>
            if let Some(href) = explorer {
                <p>
                    <a {href} target="_blank" rel="noopener noreferrer">{ "Open in Compiler Explorer" }</a>
                    <span class="muted">{ " sends the main file’s code to godbolt.org." }</span>
                </p>
            }
        </>
    };
    section("Other ways", "Drop a workspace file on the page to open it.", content)
}
