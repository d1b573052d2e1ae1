//! The same kernel on every GPU. Each row is an analysis of its own.

use serde::{Deserialize, Serialize};
use wavefit_component::component;
use wavefit_core::options::Options;
use wavefit_core::report::without_parameters;
use wavefit_core::target::{GPUS, Gpu, Target};
use wavefit_core::workspace::analyse;
use yew::prelude::*;

use super::{Group, Tab};
use crate::engine::{Query, Session, Shown, handler};
use crate::overview::Overview;
use crate::page::{Page, use_page};
use crate::query::use_query;
use crate::subject::use_subject;
use crate::widgets::*;

pub const TAB: Tab = Tab {
    id: "gpus",
    title: "GPUs",
    group: Group::Inspect,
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
        let choice = session.subject()?.choice();
        let (files, options) = (session.stages.files(session.focus.stage).to_vec(), session.stages.options());
        let fit = |(index, gpu): (usize, &'static Gpu)| {
            session.progress(index, GPUS.len());
            let wave = options.wave.filter(|wave| Target::new(gpu).wave_sizes().contains(wave));
            let kernel = Some(without_parameters(&choice.name).to_owned());
            let options = Options { target: Some(gpu.name.into()), wave, kernel, ..options.clone() };
            let subject = Shown::new(analyse(&files, &options)?.into(), &choice)?;
            let (report, target) = (&subject.kernel().report, subject.kernel().report.target(subject.analysis.target));
            if let Some(missing) = report.missing.first() {
                return Err(missing.message.split(';').next().unwrap_or_default().to_owned());
            }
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
    let (page, overview) = (use_page(), use_subject().overview);
    let current = overview.map(|overview| overview.target().gpu);
    use_query(Some(EveryGpu)).show(|fits| {
        let columns = [
            ("GPU", ""),
            ("Sold as", "roomy"),
            ("Lanes", "number roomy"),
            ("Registers", "number"),
            ("Spills", "number"),
            ("Occupancy", ""),
            ("Limit", ""),
        ];
        let rows = GPUS.iter().zip(fits).map(|(gpu, fit)| gpu_row(&page, gpu, fit, current == Some(gpu)));
        let meaning = "Predicted for each in turn. Occupancy counts AMD’s waves, NVIDIA’s warps or Intel’s threads, \
                       which differ in their lanes, so this is no ranking of speed. Click a GPU to choose it.";
        section_with(
            "On every GPU",
            meaning,
            csv(fits).button("gpus"),
            table("Every GPU", "", &columns, rows.collect()),
        )
    })
}

fn csv(fits: &[Result<Fit, String>]) -> Csv {
    let head = ["GPU", "products", "wave size", "registers", "spills", "waves per SIMD", "most waves", "limited by"];
    let mut csv = Csv::new(&head);
    for (gpu, fit) in GPUS.iter().zip(fits) {
        if let Ok(Fit { wave, vgprs, spills, waves, limiter, .. }) = fit {
            csv.row(&[&gpu.name, &gpu.products.join(", "), wave, vgprs, spills, waves, &gpu.max_waves, limiter]);
        }
    }
    csv
}

fn gpu_row(page: &Page, gpu: &'static Gpu, fit: &Result<Fit, String>, is_current: bool) -> Html {
    let mut cells = vec![
        row_head(button("link", gpu.name, page.click(|state| state.choose_gpu(gpu.name)))),
        element("td", "muted unbroken roomy", gpu.products.first().unwrap_or(&gpu.architecture).into()),
    ];
    match fit {
        Ok(fit) => {
            let waves = format!("{} of {}", fit.waves, gpu.max_waves);
            let errors = element("span", "bad", if fit.has_errors { " (has errors here)" } else { "" }.into());
            cells.extend([
                element("td", "number roomy", fit.wave.into()),
                number(fit.vgprs),
                number(fit.spills),
                element("td", "unbroken", join(vec![meter(fit.waves, gpu.max_waves, false), waves.into()])),
                cell(join(vec![(&fit.limiter).into(), errors])),
            ]);
        }
        Err(message) => cells.push(html! { <td colspan="5" class="muted">{ message }</td> }),
    }
    table_row(is_current, cells)
}
