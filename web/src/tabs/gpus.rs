//! The same kernel on every GPU. Each row is an analysis of its own.

use serde::{Deserialize, Serialize};
use wavefit_core::options::Options;
use wavefit_core::target::{GPUS, Gpu, Target};
use wavefit_core::workspace::analyse;
use yew::prelude::*;

use super::Tab;
use crate::engine::{Query, Session, Subject, handler, use_query};
use crate::export;
use crate::overview::{Overview, use_overview};
use crate::page::{Page, use_page};
use crate::widgets::{download_button, meter, section_with, table};

pub const TAB: Tab = Tab {
    id: "gpus",
    title: "GPUs",
    applies: Overview::is_source,
    view: || html!(<Gpus />),
    queries: &[handler::<EveryGpu>()],
};

#[derive(PartialEq, Serialize, Deserialize)]
struct EveryGpu;

#[derive(Serialize, Deserialize)]
struct Fit {
    wave: u32,
    vgprs: u32,
    spills: u32,
    waves: u32,
    limiter: String,
    /// The text has errors for this GPU, such as a feature that it lacks.
    has_errors: bool,
}

impl Query for EveryGpu {
    /// In the order of the table of GPUs.
    type Answer = Vec<Result<Fit, String>>;
    const SLOW: bool = true;

    fn answer(self, session: &mut Session) -> Result<Self::Answer, String> {
        let name = session.subject()?.kernel().report.source_name.clone();
        let (files, options) = (session.stages.files(session.focus.stage).to_vec(), session.stages.options());
        let fit = |(index, gpu): (usize, &'static Gpu)| {
            session.progress(index, GPUS.len());
            let wave = options.wave.filter(|wave| Target::new(gpu).wave_sizes().contains(wave));
            let options =
                Options { target: Some(gpu.name.into()), wave, kernel: Some(name.clone()), ..options.clone() };
            let subject = Subject::choose(analyse(&files, &options)?.into(), None)?;
            let (report, target) = (&subject.kernel().report, subject.kernel().report.target(subject.analysis.target));
            Ok(Fit {
                wave: target.wave,
                vgprs: report.vgprs + report.agprs,
                spills: report.vgpr_spills,
                waves: report.occupancy.waves_per_simd,
                limiter: report.occupancy.limiter.label(target).to_owned(),
                has_errors: subject.analysis.report().has_errors(),
            })
        };
        Ok(GPUS.iter().enumerate().map(fit).collect())
    }
}

#[component]
fn Gpus() -> Html {
    let (page, overview) = (use_page(), use_overview().overview);
    let current = overview.map(|overview| overview.target().gpu);
    use_query(Some(EveryGpu)).show(|fits| {
        let cells = |(gpu, fit): (&Gpu, &Result<Fit, String>)| {
            let fit = fit.as_ref().ok()?;
            let [wave, vgprs, spills, waves, most] =
                [fit.wave, fit.vgprs, fit.spills, fit.waves, gpu.max_waves].map(|it| it.to_string());
            Some([gpu.name.to_owned(), gpu.products.join(", "), wave, vgprs, spills, waves, most, fit.limiter.clone()])
        };
        let columns =
            ["GPU", "products", "wave size", "registers", "spills", "waves per SIMD", "most waves", "limited by"];
        let csv = export::csv(columns, GPUS.iter().zip(fits).filter_map(cells));
        let head = html! {
            <>
                <th>{ "GPU" }</th><th class="roomy">{ "Sold as" }</th><th class="number">{ "Registers" }</th>
                <th class="number">{ "Spills" }</th><th>{ "Waves per SIMD" }</th><th>{ "Limited by" }</th>
            </>
        };
        let rows = GPUS.iter().zip(fits).map(|(gpu, fit)| row(&page, gpu, fit, current == Some(gpu)));
        section_with(
            "On every GPU",
            "Predicted for each in turn. Waves differ in width between GPUs, so this is no ranking of speed.",
            download_button("CSV", Callback::from(move |_| export::save_csv("gpus", &csv))),
            table("Every GPU", head, rows.collect()),
        )
    })
}

fn row(page: &Page, gpu: &'static Gpu, fit: &Result<Fit, String>, is_current: bool) -> Html {
    let onclick = page.click(|state| state.choose_gpu(gpu.name));
    html! {
        <tr class={classes!(is_current.then_some("chosen"))}>
            <th scope="row"><button class="link" {onclick}>{ gpu.name }</button></th>
            <td class="muted unbroken roomy">{ *gpu.products.first().unwrap_or(&gpu.architecture) }</td>
            { match fit {
                Ok(fit) => html! {
                    <>
                        <td class="number">{ fit.vgprs }</td>
                        <td class="number">{ fit.spills }</td>
                        <td class="unbroken">
                            { meter(fit.waves, gpu.max_waves, false) }{ format!("{} of {}", fit.waves, gpu.max_waves) }
                        </td>
                        <td>{ &fit.limiter }if fit.has_errors { <span class="bad">{ " (has errors here)" }</span> }</td>
                    </>
                },
                Err(message) => html! { <td colspan="4" class="muted">{ message }</td> },
            } }
        </tr>
    }
}
