//! Occupancy from numbers alone, with its arithmetic.

use wavefit_core::target::{Agprs, Resource, Target, Usage};
use yew::prelude::*;

use super::Tab;
use crate::overview::use_overview;
use crate::page::use_page;
use crate::widgets::{empty, labelled, number_field, occupancy_view, section_with};

pub const TAB: Tab =
    Tab { id: "calculator", title: "Calculator", applies: |_| true, view: || html!(<Calculator />), queries: &[] };

const SETTING: &str = "calculator";
/// For when there is no kernel to start from.
const TYPICAL: Usage = Usage { vgprs: 64, agprs: 0, sgprs: 32, lds_bytes: 0, workgroup: 256 };

#[component]
fn Calculator() -> Html {
    let (page, latest) = (use_page(), use_overview());
    let target = match Target::from_options(&page.workspace.options) {
        Ok(chosen) => latest.overview.as_ref().map_or(chosen, |overview| overview.target()),
        Err(message) => return empty(&message),
    };
    let usage = page.setting(SETTING).or(latest.kernel().map(|(_, kernel)| kernel.usage())).unwrap_or(TYPICAL);
    let field = |label: &str, meaning, range, part: fn(&mut Usage) -> &mut u32| {
        let on_change = page.on(move |state, value: Option<u32>| {
            let mut usage = usage;
            if let Some(value) = value {
                *part(&mut usage) = value;
                state.set_setting(SETTING, usage);
            }
        });
        labelled(label, meaning, number_field(Some(*part(&mut usage.clone())), range, "", on_change))
    };
    let vector = 0..=target.addressable_vgprs();
    let fields = html! {
        <div class="fields compact">
            { field(Resource::Vgprs.label(target), "Registers of a thread", vector.clone(), |it| &mut it.vgprs) }
            if target.gpu.agprs != Agprs::None {
                { field("AGPRs", "For the matrix cores", vector, |it| &mut it.agprs) }
            }
            if target.gpu.is_amd() { { field("SGPRs", "Of a wave, with VCC", 0..=128, |it| &mut it.sgprs) } }
            { field(Resource::Lds.label(target), "Bytes of a workgroup", 0..=u32::MAX, |it| &mut it.lds_bytes) }
            { field("Workgroup", "Threads in it", 1..=Target::MAX_WORKGROUP, |it| &mut it.workgroup) }
        </div>
    };
    let reset = page.click(|state| drop(state.view_mut().settings.remove(SETTING)));
    let reset = html! { <button class="small" onclick={reset}>{ "Use the kernel’s figures" }</button> };
    let meaning = format!("Exact arithmetic for {}, from numbers alone. It needs no kernel.", target.gpu.name);
    html! {
        <>
            { section_with("Occupancy calculator", &meaning, reset, fields) }
            { occupancy_view(target, usage, &target.occupancy(usage)) }
        </>
    }
}
