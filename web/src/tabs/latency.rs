//! The chain of loads that a wave waits for, and a model of how other waves fill the waits.

use serde::{Deserialize, Serialize};
use wavefit_core::report::Excerpt;
use wavefit_core::report::pictures::Timeline;
use yew::prelude::*;

use super::Tab;
use crate::editor::{Mark, Overlay, Tone, use_overlay};
use crate::engine::{Query, Session, handler, use_query};
use crate::page::{Page, use_page};
use crate::widgets::*;

pub const TAB: Tab = Tab {
    id: "latency",
    title: "Latency",
    applies: |_| true,
    view: || html!(<Latency />),
    queries: &[handler::<Model>(), handler::<Chain>()],
};

const LANE_HEIGHT: f32 = 14.0;
const LABEL_WIDTH: f32 = 56.0;
/// The rows above the waves: the first wave's loads, and the SIMD.
const TOP: f32 = 40.0;

#[derive(PartialEq, Serialize, Deserialize)]
struct Model;

impl Query for Model {
    /// The timeline, and the loads that it shows.
    type Answer = (Timeline, Vec<Excerpt>);

    fn answer(self, session: &mut Session) -> Result<Self::Answer, String> {
        let subject = session.subject()?;
        let (report, table) = (&subject.kernel().report, &subject.kernel().table);
        let instructions = report.scheduled.as_ref().map_or(table.liveness.steps(), |it| it.instructions);
        let timeline = Timeline::new(report.occupancy.waves_per_simd, report.round_trips, instructions);
        Ok((timeline, report.chain.iter().take(Timeline::TRIPS as usize).cloned().collect()))
    }
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Chain {
    first: usize,
}

impl Query for Chain {
    type Answer = Rows<(usize, Excerpt)>;

    fn answer(self, session: &mut Session) -> Result<Self::Answer, String> {
        let subject = session.subject()?;
        let chain = &subject.kernel().report.chain;
        Rows::window(chain.len(), self.first, |window| Ok(window.map(|at| (at + 1, chain[at].clone())).collect()))
    }
}

#[component]
fn Latency() -> Html {
    let (page, first) = (use_page(), use_state_eq(|| 0));
    let (model, chain) = (use_query(Some(Model)), use_query(Some(Chain { first: *first })));
    let trips = chain.value.iter().flat_map(|chain| &chain.rows).filter(|(_, load)| page.shows(&load.at));
    let mark =
        |(trip, load): &(usize, Excerpt)| Mark { line: load.at.line, tone: Tone::Warn, label: format!("trip {trip}") };
    use_overlay(Overlay { marks: trips.map(mark).collect(), ..Overlay::default() });
    let list = chain.show(|chain| {
        if chain.total == 0 {
            return empty("This kernel never waits for a load.");
        }
        let draw = |(trip, Excerpt { at, text }): &(usize, Excerpt)| {
            html! { <tr><td>{ *trip }</td><td>{ line_link(&page, at, at) }</td><td><code>{ text }</code></td></tr> }
        };
        let head = html! {
            <>
                <th class="narrow">{ "Trip" }</th>
                <th class="medium">{ "Where" }</th>
                <th>{ "A load that it waits for" }</th>
            </>
        };
        html! {
            <VirtualTable
                label="Round trips"
                class="short"
                {head}
                rows={chain.draw(draw)}
                on_scroll={move |row| first.set(row)}
            />
        }
    });
    let meaning = "A load takes hundreds of cycles. Each of these is issued only after the one before it has come \
                   back, so their waits add up. Hoisting lets independent loads share a wait.";
    html! {
        <>
            { section("Round trips to memory", meaning, list) }
            { model.show(|(timeline, loads)| picture(&page, timeline, loads)) }
        </>
    }
}

fn picture(page: &Page, timeline: &Timeline, loads: &[Excerpt]) -> Html {
    if timeline.starts.is_empty() {
        return empty("No wave fits, so there is nothing to draw.");
    }
    let meaning = format!(
        "A model, not a measurement: {} cycles for each wait (the lines), about {} of computing between them \
         (the blocks), loops counted once. While one wave waits another computes, which \
         keeps this SIMD busy {:.0}% of the time.",
        Timeline::LATENCY,
        timeline.work,
        100.0 * timeline.busy(),
    );
    let height = TOP + LANE_HEIGHT * timeline.starts.len() as f32 + 20.0;
    let (page, timeline, loads) = (page.clone(), timeline.clone(), loads.to_vec());
    let draw = Callback::from(move |width: f32| {
        let scale = (width - LABEL_WIDTH) / timeline.end() as f32;
        let (x, work, wait) =
            (|cycle: u32| LABEL_WIDTH + cycle as f32 * scale, timeline.work, Timeline::LATENCY as f32 * scale);
        let block = |start: u32, y: f32| rect("solid", [x(start), y], [work as f32 * scale, LANE_HEIGHT - 4.0]);
        let lane = |(wave, starts): (usize, &Vec<u32>)| {
            let y = TOP + LANE_HEIGHT * wave as f32;
            let waits =
                starts[..starts.len() - 1].iter().map(|start| rect("faint", [x(start + work), y + 4.0], [wait, 2.0]));
            html! {
                <g class="vgpr">
                    { text_at("", "start", [0.0, y + 9.0], format!("wave {}", wave + 1)) }
                    { for waits }{ for starts.iter().map(|&start| block(start, y)) }
                </g>
            }
        };
        let trip = |(start, Excerpt { at, text }): (&u32, &Excerpt)| {
            let (left, target) = (x(start + work), at.clone());
            html! {
                <g class="linked" onclick={page.click(move |state| state.reveal(&target))}>
                    <title>{ format!("{at}: {text}") }</title>
                    if wait > 46.0 {
                        { text_at("", "middle", [left + wait / 2.0, TOP - 1.0], format!("line {}", at.line)) }
                    }
                    { rect("spot", [left, TOP - 12.0], [wait, 12.0 + LANE_HEIGHT]) }
                </g>
            }
        };
        html! {
            <>
                { text_at("label", "start", [0.0, 13.0], "SIMD") }
                <g class="neutral">{ rect("faint", [LABEL_WIDTH, 4.0], [width - LABEL_WIDTH, LANE_HEIGHT - 4.0]) }</g>
                <g class="scheduled">{ for timeline.starts.iter().flatten().map(|&start| block(start, 4.0)) }</g>
                { for timeline.starts.iter().enumerate().map(lane) }
                { for timeline.starts[0].iter().zip(&loads).map(trip) }
                { text_at("", "start", [LABEL_WIDTH, height - 4.0], 0) }
                { text_at("", "end", [width, height - 4.0], format!("{} cycles", timeline.end())) }
            </>
        }
    });
    html! { <Picture title="How waves hide the waits" {meaning} {height} {draw} /> }
}
