//! The Runner button, and the panel that says how to start a runner or what the paired one has.

use wavefit_core::remote::{Machine, Pairing};
use web_sys::{HtmlDialogElement, HtmlInputElement};
use yew::prelude::*;

use super::{Link, Runner, pairing, use_runner};
use crate::browser;
use crate::widgets::{CopyButton, prose};

#[component]
pub fn RunnerButton() -> Html {
    let (runner, node, is_open) = (use_runner(), use_node_ref(), use_state_eq(|| false));
    use_effect_with((node.clone(), *is_open), |(node, _)| {
        node.cast::<HtmlDialogElement>().map(|dialog| dialog.show_modal());
    });
    let (class, status) = match runner.link {
        Link::Unpaired => ("off", "not paired"),
        Link::Connecting | Link::Lost => ("waiting", "connecting"),
        Link::Ready(_) => ("on", "connected"),
        Link::Refused(_) => ("refused", "refused"),
    };
    let (opener, closer, dialog) = (is_open.setter(), is_open.setter(), node.clone());
    let close = move |_| dialog.cast::<HtmlDialogElement>().iter().for_each(HtmlDialogElement::close);
    html! {
        <>
            <button aria-label={format!("Runner: {status}")} title={format!("Runner: {status}")} onclick={move |_| opener.set(true)}>
                { "Runner" }<span class={classes!("lamp", class)} />
            </button>
            if *is_open {
                <dialog ref={node} aria-label="Runner" onclose={move |_| closer.set(false)}>
                    <div class="row"><h2>{ "Runner" }</h2><button class="quiet" onclick={close}>{ "Close" }</button></div>
                    { connection(&runner) }
                </dialog>
            }
        </>
    }
}

pub fn connection(runner: &Runner) -> Html {
    let notice = |class: &'static str, text: &str| {
        html! {
            <div class={classes!("notice", class)} role="status"><p>{ prose(text) }</p>{ unpair_button() }</div>
        }
    };
    let trouble = match &runner.link {
        Link::Ready(machine) => return describe(machine),
        Link::Unpaired => Html::default(),
        Link::Connecting => notice("", "Connecting…"),
        Link::Lost => notice(
            "warning",
            "The runner does not answer; trying again. It may have stopped, or been started for another page.",
        ),
        Link::Refused(message) => notice("error", message),
    };
    html! { <div class="stack">{ trouble }<Instructions /></div> }
}

fn unpair_button() -> Html {
    html! { <button class="small" onclick={|_| pairing::set(None)}>{ "Unpair" }</button> }
}

fn describe(machine: &Machine) -> Html {
    let devices = machine.devices.iter().map(|device| format!("{} ({})", device.name, device.processor));
    html! {
        <div class="stack">
            <div class="notice" role="status">
                <p>{ "Connected. Your code goes to the runner only when you press Compile or Time." }</p>{ unpair_button() }
            </div>
            <dl class="facts">
                <dt>{ "Compilers" }</dt>
                <dd>{ if machine.compilers.is_empty() { "None were found.".into() } else { machine.compilers.join("; ") } }</dd>
                <dt>{ "GPUs" }</dt>
                <dd>
                    for device in devices { <p>{ device }</p> }
                    if machine.devices.is_empty() { { "None. " }{ prose(&machine.missing.join(" ")) } }
                </dd>
            </dl>
        </div>
    }
}

#[component]
fn Instructions() -> Html {
    let is_wrong = use_state_eq(|| false);
    let setter = is_wrong.setter();
    let oninput = move |event: InputEvent| {
        let input: HtmlInputElement = event.target_unchecked_into();
        let pasted = Pairing::from_link(&input.value());
        setter.set(pasted.is_none() && !input.value().is_empty());
        if pasted.is_some() {
            input.set_value("");
            pairing::set(pasted);
        }
    };
    // Quoted for a shell, in which only a quote could end the quotes.
    let command = format!("wavefit serve --page '{}'", browser::base_url().replace('\'', "%27"));
    html! {
        <>
            <p>
                { "A runner on this machine turns predictions into the real compiler’s figures, and times kernels on its GPU. " }
                { "The page works fully without one. " }<a href="docs/runner.html" target="_blank">{ "About the runner" }</a>
            </p>
            <div class="row">
                <code class="command">{ &command }</code>
                <CopyButton class="small" label="Copy" text={std::rc::Rc::from(command)} />
            </div>
            <label class="field">
                <span>{ "The link that it prints" }</span>
                <input type="text" placeholder="…#runner=…" autocomplete="off" spellcheck="false" {oninput} />
                <small class={classes!(is_wrong.then_some("bad"))}>
                    { if *is_wrong { "That is not a runner’s link." } else { "Pasting it here keeps what you are working on." } }
                </small>
            </label>
        </>
    }
}
