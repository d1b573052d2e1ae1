//! The Time button, and what was measured: the verdict, the spreads, and every run in a plot.

use wavefit_core::remote::{Launch, Outputs, Spread, Timed, Variant};
use yew::prelude::*;

use super::VARIANTS;
use crate::page::{Page, same_figures};
use crate::runner::{self, Purpose, Runner};
use crate::widgets::{Picture, badge, prose, rect, section_with, text_at};

const LANE_HEIGHT: f32 = 46.0;
const AXIS_HEIGHT: f32 = 22.0;
const LABEL_WIDTH: f32 = 76.0;
const RIGHT_MARGIN: f32 = 8.0;
/// More runs than this are thinned in the plot.
const MOST_DOTS: usize = 300;
const COLOURS: [&str; 2] = ["neutral", "vgpr"];

pub fn view(page: &Page, runner: &Runner, launch: &Launch) -> Html {
    let problem = launch.check().err();
    let (handle, asked, sent) = (runner.clone(), page.clone(), launch.clone());
    let onclick = move |_| handle.time(&asked, sent.clone());
    let button = html! { <button class="primary" disabled={!runner.is_ready() || problem.is_some()} {onclick}>{ "Time" }</button> };
    let is_current = |workspace, timed: &Launch| same_figures(workspace, &page.workspace) && timed == launch;
    let content = html! {
        <>
            if let Some(why) = &problem { <div class="notice error"><p>{ prose(&format!("The launch is not valid: {why}.")) }</p></div> }
            { match runner.timing.as_deref().map(|it| (&it.outcome, is_current(&it.workspace, &it.launch), &it.launch.kernel)) {
                _ if runner.jobs.values().any(|(purpose, _)| matches!(purpose, Purpose::Time { .. })) => runner::progress_row(runner),
                Some((Err(failure), true, _)) => runner::failure_notice(page, None, failure),
                Some((Ok(timed), is_current, kernel)) if *kernel == launch.kernel => results(page, timed, is_current),
                _ => Html::default(),
            } }
        </>
    };
    let meaning = match (runner.machine(), page.workspace.steps.len()) {
        (Some(machine), _) if machine.devices.is_empty() => "The runner found no GPU when it started.",
        (_, 0) => "On the runner’s GPU. Add a step, such as a hoist, to compare two versions.",
        _ => "The original and the rewritten kernel take turns on the runner’s GPU, from the same inputs.",
    };
    section_with("Timing", meaning, button, content)
}

/// In the unit that suits it.
fn duration(microseconds: f64) -> String {
    if microseconds < 1000.0 {
        format!("{microseconds:.1}\u{A0}µs")
    } else {
        format!("{:.3}\u{A0}ms", microseconds / 1000.0)
    }
}

fn results(page: &Page, timed: &Timed, is_current: bool) -> Html {
    let row = |(name, variant): (&&str, &Variant)| {
        let Spread { least, lower_quartile, median, upper_quartile, most } = variant.spread;
        html! {
            <tr>
                <th scope="row">{ *name }</th>
                <td><strong>{ duration(median) }</strong></td>
                <td>{ format!("{} to {}", duration(lower_quartile), duration(upper_quartile)) }</td>
                <td>{ format!("{} to {}", duration(least), duration(most)) }</td>
            </tr>
        }
    };
    let outputs = timed.outputs.as_ref().map(|outputs| {
        let class = match outputs {
            Outputs::Equal => "",
            Outputs::Different { .. } => "error",
            Outputs::Unrepeatable { .. } | Outputs::Untouched => "warning",
        };
        html! { <div class={classes!("notice", class)}><p>{ prose(&outputs.to_string()) }</p></div> }
    });
    let (variants, device) = (timed.variants.clone(), &timed.device);
    let height = LANE_HEIGHT * variants.len() as f32 + AXIS_HEIGHT;
    html! {
        <>
            <p class="fine-print">
                { badge("exact", "timed") }{ " " }
                if !is_current { { badge("assumed", "out of date") }{ " " } }
                { format!("On {} ({}), compiled by {}.", device.name, device.processor, timed.compiler) }
            </p>
            <div class={classes!("answer", (!is_current).then_some("stale"))}>
                if let Some(ratio) = timed.ratio { <p class="verdict">{ format!("Rewritten against original, {ratio}.") }</p> }
                { for outputs }
                { runner::messages(page, None, &timed.diagnostics) }
                <table class="compared">
                    <thead><tr><td />for name in ["Median", "Middle half", "Range"] { <th scope="col">{ name }</th> }</tr></thead>
                    <tbody>{ for VARIANTS.iter().zip(&timed.variants).map(row) }</tbody>
                </table>
                <Picture
                    title="Every run"
                    meaning="A dot is a run, the band is the middle half, and the bar is the median. The axis does not start at zero."
                    {height}
                    draw={Callback::from(move |width| plot(&variants, width))}
                />
            </div>
        </>
    }
}

fn plot(variants: &[Variant], width: f32) -> Html {
    let least = variants.iter().map(|it| it.spread.least).fold(f64::INFINITY, f64::min);
    let most = variants.iter().map(|it| it.spread.most).fold(least, f64::max);
    let length = width - LABEL_WIDTH - RIGHT_MARGIN;
    let x = |time: f64| LABEL_WIDTH + length * ((time - least) / (most - least).max(f64::EPSILON)) as f32;
    let lane = |(index, variant): (usize, &Variant)| {
        let (top, spread, runs) = (LANE_HEIGHT * index as f32 + 4.0, variant.spread, variant.microseconds.len());
        let (band, depth) = ([x(spread.lower_quartile), x(spread.upper_quartile)], LANE_HEIGHT - 8.0);
        // Later runs lie lower, which keeps the dots apart and shows a drift.
        let dot = |(run, &time): (usize, &f64)| {
            rect("solid", [x(time) - 1.5, top + (depth - 3.0) * run as f32 / runs as f32], [3.0, 3.0])
        };
        html! {
            <g class={COLOURS[index]}>
                { text_at("label", "start", [0.0, top + depth / 2.0 + 4.0], VARIANTS[index]) }
                { rect("faint", [band[0], top], [band[1] - band[0], depth]) }
                { rect("solid", [x(spread.median) - 1.0, top], [2.0, depth]) }
                { for variant.microseconds.iter().enumerate().step_by(runs.div_ceil(MOST_DOTS).max(1)).map(dot) }
            </g>
        }
    };
    let floor = LANE_HEIGHT * variants.len() as f32;
    let ticks = [("start", least), ("middle", least.midpoint(most)), ("end", most)];
    html! {
        <>
            { for variants.iter().take(VARIANTS.len()).enumerate().map(lane) }
            <g class="neutral">{ rect("faint", [LABEL_WIDTH, floor], [length, 1.0]) }</g>
            for (anchor, time) in ticks { { text_at("", anchor, [x(time), floor + 15.0], duration(time)) } }
        </>
    }
}
