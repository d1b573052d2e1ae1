//! How many waves of the kernel fit, and what holds them back.

use wavefit_core::predict::{Simd, Width};
use yew::prelude::*;

use super::Tab;
use crate::overview::use_overview;
use crate::widgets::{NO_KERNEL, badge, empty, occupancy_view, section, table};

pub const TAB: Tab =
    Tab { id: "occupancy", title: "Occupancy", applies: |_| true, view: || html!(<Occupancy />), queries: &[] };

#[component]
fn Occupancy() -> Html {
    let latest = use_overview();
    let Some((overview, kernel)) = latest.kernel() else { return empty(NO_KERNEL) };
    let view = occupancy_view(overview.target(), kernel.usage(), &kernel.occupancy);
    html! { <div class={classes!("answer", latest.stale.then_some("stale"))}>{ for kernel.simd.as_ref().map(widths) }{ view }</div> }
}

fn widths(simd: &Simd) -> Html {
    let row = |at: &Width| {
        let is_chosen = at.width == simd.width;
        html! {
            <tr class={classes!(is_chosen.then_some("chosen"))}>
                <th scope="row">{ format!("SIMD{} ", at.width) }if is_chosen { { badge("assumed", "chosen") } }</th>
                <td class="number">{ at.grfs_needed }</td>
                <td>{ at.verdict() }</td>
            </tr>
        }
    };
    let head = html! { <><th>{ "Width" }</th><th class="number">{ "GRFs needed" }</th><th>{ "Verdict" }</th></> };
    let meaning = format!(
        "A thread has {} GRFs, however many lanes share them. Each lane holds up to {} dwords, with a wide load's \
         result counted whole until its last part dies.",
        simd.grfs, simd.lane_dwords
    );
    section("SIMD widths", &meaning, table("SIMD widths", head, simd.widths.iter().map(row).collect()))
}
