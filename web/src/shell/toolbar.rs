//! The top bar: what to open, what to analyse it for, and sharing.

use gloo::utils::{document_element, window};
use wavefit_core::target::{GPUS, Gpu, Target};
use yew::prelude::*;

use super::share::Share;
use crate::browser::{self, Store};
use crate::examples::EXAMPLES;
use crate::overview::{Overview, use_overview};
use crate::page::{Page, use_page};
use crate::runner::RunnerButton;
use crate::widgets::Select;
use crate::{learn, place};

const THEME: &str = "theme";

#[component]
pub fn Toolbar() -> Html {
    let (page, overview) = (use_page(), use_overview().overview);
    let chosen = Target::from_options(&page.workspace.options).ok();
    let target = chosen.filter(|_| page.workspace.options.target.is_some()).or(overview.as_ref().map(|it| it.target()));
    let embedded = browser::is_embedded();
    let own_page = browser::base_url() + &window().location().hash().unwrap_or_default();
    html! {
        <header class="toolbar">
            <h1><img src="icon.svg" alt="" width="24" height="24" />{ "wavefit" }</h1>
            <div class="choices">
                if !embedded { { examples(&page) } }
                { targets(&page, target.or(chosen)) }
                { for overview.map(|overview| kernels(&page, &overview)) }
            </div>
            <div class="actions">
                if embedded {
                    <a class="button quiet" href={own_page} target="_blank">{ "Open in wavefit" }</a>
                } else {
                    <button class="quiet" onclick={page.click(|state| state.open(place::go_to(learn::LEARN)))}>
                        { "Learn" }
                    </button>
                    <a class="button quiet" href="docs/playground.html" target="_blank">{ "Help" }</a>
                }
                <ThemeButton />
                if !embedded { <RunnerButton /> }
                <Share />
            </div>
        </header>
    }
}

fn examples(page: &Page) -> Html {
    let listed = EXAMPLES.iter().map(|example| (example.file.to_owned(), example.title.to_owned()));
    let choices: Vec<_> = std::iter::once((String::new(), "Examples".to_owned())).chain(listed).collect();
    let on_change = page.on(|state, file: String| state.open(place::go_to(&place::example_fragment(&file))));
    html! { <Select label="Examples" value="" {choices} {on_change} /> }
}

/// Every GPU, for a [`Select`].
fn target_choices() -> Vec<(String, String)> {
    let text = |gpu: &Gpu| format!("{} · {}", gpu.name, gpu.products.first().unwrap_or(&gpu.architecture));
    GPUS.iter().map(|gpu| (gpu.name.to_owned(), text(gpu))).collect()
}

fn targets(page: &Page, target: Option<Target>) -> Html {
    let on_gpu = page.on(|state, name: String| state.choose_gpu(&name));
    let on_wave = page.on(|state, wave: String| state.change_options(|options| options.wave = wave.parse().ok()));
    let sizes = target.map_or(&[][..], Target::wave_sizes);
    let choice = |&wave: &u32| Some((wave.to_string(), Target { wave, ..target? }.wave_name()));
    // Intel's compiler chooses a width for each kernel, unless it is told one.
    let is_free = target.is_some_and(|target| target.gpu.is_intel());
    let automatic = is_free.then(|| (String::new(), "SIMD auto".to_owned()));
    let waves: Vec<_> = automatic.into_iter().chain(sizes.iter().filter_map(choice)).collect();
    let wave = if is_free { page.workspace.options.wave } else { target.map(|target| target.wave) };
    html! {
        <>
            <Select
                label="GPU"
                value={target.map_or("", |it| it.gpu.name)}
                choices={target_choices()}
                on_change={on_gpu}
            />
            if sizes.len() > 1 {
                <Select
                    label="Threads in a wave"
                    value={wave.map(|wave| wave.to_string()).unwrap_or_default()}
                    choices={waves}
                    on_change={on_wave}
                />
            }
        </>
    }
}

fn kernels(page: &Page, overview: &Overview) -> Html {
    let Some(kernel) = overview.kernel.as_ref().filter(|_| overview.kernels.len() > 1) else { return Html::default() };
    let places: Vec<_> = overview.kernels.iter().map(|it| (it.name.clone(), it.at.clone())).collect();
    let on_change = page.on(move |state, name: String| {
        places.iter().filter(|(known, _)| *known == name).for_each(|(_, at)| state.reveal(at));
        state.view_mut().kernel = Some(name);
    });
    let choices: Vec<_> = overview.kernels.iter().map(|it| (it.name.clone(), it.source_name.clone())).collect();
    html! { <Select label="Kernel" value={kernel.name.clone()} {choices} {on_change} /> }
}

/// Follows the system until it is pressed.
#[component]
fn ThemeButton() -> Html {
    let chosen = use_state(|| Store::Local.get(THEME));
    use_effect_with((*chosen).clone(), |theme| {
        theme.as_ref().map(|theme| document_element().set_attribute("data-theme", theme));
    });
    let onclick = move |_| {
        let system = window().match_media("(prefers-color-scheme: dark)").ok().flatten();
        let is_dark = chosen.as_deref().map_or_else(|| system.is_some_and(|it| it.matches()), |it| it == "dark");
        let theme = if is_dark { "light" } else { "dark" };
        Store::Local.set(THEME, theme);
        chosen.set(Some(theme.to_owned()));
    };
    html! {
        <button class="quiet" aria-label="Switch between light and dark" title="Light or dark" {onclick}>
            <svg width="16" height="16" aria-hidden="true">
                <circle cx="8" cy="8" r="6.5" fill="none" stroke="currentColor" stroke-width="1.5" />
                <path d="M8 1.5a6.5 6.5 0 0 1 0 13z" fill="currentColor" />
            </svg>
        </button>
    }
}
