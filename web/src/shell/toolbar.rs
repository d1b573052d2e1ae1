//! The top bar: what to open, what to analyse it for, and sharing.

use wavefit_component::component;
use wavefit_core::target::{GPUS, Gpu, Target, Vendor};
use yew::prelude::*;

use super::documents::Documents;
use super::gallery::Gallery;
use super::share::{OpenWhole, Share};
use super::theme::ThemeButton;
use crate::browser;
use crate::documents::address;
use crate::overview::{Built, Overview};
use crate::page::{Page, use_page};
use crate::runner::RunnerButton;
use crate::subject::{Lead, Subject, use_subject};
use crate::widgets::{button, join, select};

#[component]
pub fn Toolbar() -> Html {
    let (page, subject, embedded) = (use_page(), use_subject(), browser::is_embedded());
    let build = subject.overview.as_ref().and_then(|overview| overview.build.as_ref());
    let build = build.filter(|_| !matches!(subject.lead, Lead::Entered(..)));
    html! {
        <header class="toolbar">
            <h1><img src="icon.svg" alt="" width="24" height="24" />{ "wavefit" }</h1>
            <div class="choices">
                if !embedded { <Documents /><Gallery /> }
                if let Some(build) = build { { processors(&page, build) } } else { { targets(&page, target(&page, &subject)) } }
                { for subject.overview.as_ref().map(|overview| kernels(&page, overview)) }
            </div>
            <div class="actions">
                if embedded {
                    <OpenWhole />
                } else {
                    { button("quiet", "Learn", page.click_to_open(|| address::by_fragment(address::LEARN))) }
                    <a class="button quiet" href="docs/playground.html" target="_blank">{ "Help" }</a>
                }
                <ThemeButton />
                if !embedded { <RunnerButton /> }
                <Share />
            </div>
        </header>
    }
}

/// The subject's. Until the worker has heard of a choice, the menus go on showing that choice. So they do where
/// a shader has no prediction for it.
fn target(page: &Page, subject: &Subject) -> Option<Target> {
    let options = &page.workspace.options;
    let is_heard = subject.overview.as_ref().is_some_and(|it| it.asked_for == (options.target.clone(), options.wave));
    let (asked, is_shader) =
        (Target::from_options(options).ok(), subject.overview.as_ref().is_some_and(|it| it.language.is_shader()));
    let is_unpredicted = is_shader && asked.is_some_and(|target| !target.gpu.is_amd());
    if is_heard && !is_unpredicted { Some(subject.target()) } else { asked }
}

fn gpu_choice(gpu: &Gpu) -> [String; 3] {
    let vendor = match gpu.vendor {
        Vendor::Amd => "AMD",
        Vendor::Nvidia => "NVIDIA",
        Vendor::Intel => "Intel",
    };
    let product = gpu.products.first().unwrap_or(&gpu.architecture);
    [vendor.to_owned(), gpu.name.to_owned(), format!("{} · {product}", gpu.name)]
}

fn targets(page: &Page, target: Option<Target>) -> Html {
    let on_gpu = page.on(|state, name: String| state.choose_gpu(&name));
    let on_wave = page.on(move |state, wave: String| {
        // The GPU on show may be the text's own, and the sizes on offer are that one's.
        target.iter().for_each(|target| state.choose_gpu(target.gpu.name));
        state.change_options(|options| options.wave = wave.parse().ok());
    });
    let sizes = target.map_or(&[][..], Target::wave_sizes);
    let choice = |&wave: &u32| Some([String::new(), wave.to_string(), Target { wave, ..target? }.wave_name()]);
    // Intel's compiler chooses a width for each kernel, unless it is told one.
    let is_free = target.is_some_and(|target| target.gpu.is_intel());
    let automatic = is_free.then(|| ["", "", "SIMD auto"].map(str::to_owned));
    let waves: Vec<_> = automatic.into_iter().chain(sizes.iter().filter_map(choice)).collect();
    let wave = if is_free { page.workspace.options.wave } else { target.map(|target| target.wave) };
    let wave = wave.map(|wave| wave.to_string()).unwrap_or_default();
    let mut menus =
        vec![select("GPU", target.map_or("", |it| it.gpu.name), GPUS.iter().map(gpu_choice).collect(), on_gpu)];
    menus.extend(
        (sizes.len() > 1)
            .then(|| select(if is_free { "SIMD width" } else { "Threads in a wave" }, &wave, waves, on_wave)),
    );
    join(menus)
}

/// Narrows a build to one of its GPUs, or names the GPU of a log that does not.
fn processors(page: &Page, build: &Built) -> Html {
    let chosen = page.workspace.options.target.as_deref().and_then(|name| Gpu::named(name).ok());
    if build.processors.is_empty() && chosen.is_some() {
        return targets(page, Target::from_options(&page.workspace.options).ok());
    }
    let is_offered = |gpu: &&Gpu| match &build.processors[..] {
        [] => !gpu.is_intel(),
        named => named.iter().any(|name| name == gpu.name) || chosen == Some(gpu),
    };
    let none = ["", "", if build.processors.is_empty() { "Choose its GPU" } else { "Every GPU" }].map(str::to_owned);
    let choices = [none].into_iter().chain(GPUS.iter().filter(is_offered).map(gpu_choice));
    let on_change = page.on(|state, name: String| match &name[..] {
        "" => state.change_options(|options| options.target = None),
        name => state.choose_gpu(name),
    });
    select("GPU", chosen.map_or("", |gpu| gpu.name), choices.collect(), on_change)
}

fn kernels(page: &Page, overview: &Overview) -> Html {
    let (kernels, shown) = (&overview.kernels, overview.kernel.as_ref().map(|kernel| &kernel.name[..]));
    if kernels.len() <= usize::from(shown.is_some()) {
        return Html::default();
    }
    let listeners: Vec<_> = kernels.iter().map(|kernel| (kernel.name.clone(), kernel.choose(page))).collect();
    let on_change =
        move |name| listeners.iter().filter(|(known, _)| *known == name).for_each(|(_, choose)| choose.emit(()));
    let gone = shown.is_none().then(|| [String::new(), String::new(), format!("{} (gone)", page.choice.name)]);
    let choices = kernels.iter().map(|it| [String::new(), it.name.clone(), it.source_name.clone()]);
    select("Kernel", shown.unwrap_or_default(), gone.into_iter().chain(choices).collect(), on_change.into())
}
