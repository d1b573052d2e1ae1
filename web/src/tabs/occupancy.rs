//! How many waves of the kernel fit, and what holds them back.

use yew::prelude::*;

use super::Tab;
use crate::overview::use_overview;
use crate::widgets::{NO_KERNEL, empty, occupancy_view};

pub const TAB: Tab =
    Tab { id: "occupancy", title: "Occupancy", applies: |_| true, view: || html!(<Occupancy />), queries: &[] };

#[component]
fn Occupancy() -> Html {
    let latest = use_overview();
    let Some((overview, kernel)) = latest.kernel() else { return empty(NO_KERNEL) };
    let view = occupancy_view(overview.target(), kernel.usage(), &kernel.occupancy);
    html! { <div class={classes!("answer", latest.stale.then_some("stale"))}>{ view }</div> }
}
