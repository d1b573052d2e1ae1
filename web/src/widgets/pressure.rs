//! Register pressure along a kernel's lines, with the occupancy cliffs across it.

use wavefit_core::report::pictures::{Curve, Sample};
use wavefit_core::target::Step;
use yew::prelude::*;

use super::{Picture, Plot, count};
use crate::page::Page;

const HEIGHT: f32 = 220.0;
/// A cliff this many times higher than the peak would flatten the curve, so it is left out.
const FARTHEST_CLIFF: u32 = 3;
/// Pixels that a cliff's label needs above it.
const CLIFF_SPACING: f32 = 15.0;
const LABEL_WIDTH: f32 = 60.0;
const KEY_WIDTH: f32 = 120.0;

pub struct Series {
    pub label: &'static str,
    pub curve: Curve,
    /// Its lines are those of the text in the editor.
    pub is_linked: bool,
}

/// The first series is filled and its peak is marked. A second is dashed.
pub fn pressure_chart(
    page: &Page,
    (title, meaning): (&'static str, &str),
    unit: &'static str,
    series: Vec<Series>,
    cliffs: &[Step],
    actions: Html,
) -> Html {
    let peak = series.iter().map(|it| it.curve.peak()).max().unwrap_or(0).max(4);
    let cliffs: Vec<Step> = cliffs.iter().filter(|step| step.waves_per_simd > 0).copied().collect();
    let next = cliffs.iter().map(|step| step.to).find(|&to| to >= peak);
    let top = next.filter(|&to| to <= FARTHEST_CLIFF * peak).unwrap_or(peak) as f32 * 1.1;
    let meaning = match cliffs.first() {
        Some(first) if first.to as f32 > top => format!("{meaning} No wave is lost below {} {unit}.", first.to + 1),
        _ => format!("{meaning} Each dotted line is a cliff: above it, fewer waves fit."),
    };
    let page = page.clone();
    let draw = Callback::from(move |width| {
        let plot = Plot { size: [width, HEIGHT], most: [1.0, top] };
        let linked = series.iter().find(|it| it.is_linked);
        html! {
            <>
                { plot.y_axis(unit) }{ plot.x_title("line") }
                { for linked.map(|linked| draw_lines(&plot, &linked.curve)) }
                { for series.iter().enumerate().map(|(index, it)| draw_series(&plot, index, it)) }
                { draw_cliffs(&plot, &cliffs, series.first().and_then(|first| summit(&first.curve))) }
                { for series.first().map(|first| draw_peak(&plot, &first.curve)) }
                { for linked.map(|linked| draw_links(&page, &plot, linked, unit)) }
            </>
        }
    });
    html! { <Picture {title} {meaning} height={HEIGHT} {draw} {actions} /> }
}

/// Each sample with its two ends, as fractions of the way along.
fn placed(curve: &Curve) -> impl DoubleEndedIterator<Item = ([f32; 2], &Sample)> {
    let length = curve.samples.len() as f32;
    curve.samples.iter().enumerate().map(move |(index, it)| ([index, index + 1].map(|end| end as f32 / length), it))
}

fn draw_series(plot: &Plot, index: usize, series: &Series) -> Html {
    let class = if index == 0 { "vgpr" } else { "scheduled" };
    let steps = placed(&series.curve).map(|([_, end], sample)| [end, sample.vgprs as f32]);
    let right = plot.size[0] - 12.0 - index as f32 * KEY_WIDTH;
    html! { <>{ plot.staircase(class, index > 0, steps) }{ plot.key(class, index > 0, right, series.label) }</> }
}

fn draw_lines(plot: &Plot, curve: &Curve) -> Html {
    let every = (curve.samples.len() as f32 * LABEL_WIDTH / plot.size[0]).ceil().max(1.0) as usize;
    placed(curve).step_by(every).map(|([from, to], sample)| plot.x_label((from + to) / 2.0, sample.at.line)).collect()
}

/// The first of the highest samples, and how far along it is.
fn summit(curve: &Curve) -> Option<(f32, &Sample)> {
    placed(curve).rev().max_by_key(|(_, it)| it.vgprs).map(|([from, to], sample)| ((from + to) / 2.0, sample))
}

/// Their labels keep to the side that is away from the peak's.
fn draw_cliffs(plot: &Plot, cliffs: &[Step], peak: Option<(f32, &Sample)>) -> Html {
    let side = if peak.is_some_and(|(along, _)| along > 0.5) { "start" } else { "end" };
    let mut last_y = f32::MIN;
    let visible = cliffs.iter().rev().filter(|step| step.to as f32 <= plot.most[1]);
    let draw = |step: &Step| {
        let [_, y] = plot.at(0.0, step.to as f32);
        let has_room = y - std::mem::replace(&mut last_y, y) >= CLIFF_SPACING;
        let label = format!("up to {}: {}", step.to, count(step.waves_per_simd, "wave"));
        plot.cliff(step.to as f32, if has_room { &label } else { "" }, side)
    };
    visible.map(draw).collect()
}

fn draw_peak(plot: &Plot, curve: &Curve) -> Html {
    let Some((along, peak)) = summit(curve) else { return Html::default() };
    plot.marker(along, peak.vgprs as f32, &format!("{} on line {}", peak.vgprs, peak.at.line))
}

fn draw_links(page: &Page, plot: &Plot, series: &Series, unit: &str) -> Html {
    let spot = |(ends, sample): ([f32; 2], &Sample)| {
        let (at, tip) = (sample.at.clone(), format!("{}: {} {unit}", sample.at, sample.vgprs));
        plot.spot(ends, tip, Some(page.click(move |state| state.reveal(&at))))
    };
    let selected = placed(&series.curve).filter(|(_, it)| page.is_selected(&it.at)).max_by_key(|(_, it)| it.vgprs);
    html! {
        <>
            { for selected.map(|([from, to], _)| plot.cursor((from + to) / 2.0)) }
            { for placed(&series.curve).map(spot) }
        </>
    }
}
