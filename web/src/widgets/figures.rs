//! A kernel's figures as tiles: each with its unit and its meaning, or before and after a change.

use wavefit_core::report::{Basis, KernelReport, Price};
use wavefit_core::target::{Target, Vendor};
use yew::prelude::*;

use super::{badge, element, join, say};

pub struct Figure {
    pub name: String,
    pub value: u32,
    /// What follows the value: its unit, or its range.
    pub detail: String,
    pub basis: &'static str,
    pub meaning: String,
    /// Left out while it is zero.
    pub is_rare: bool,
}

/// The word for it, which is its class in the styles too.
pub fn basis_name(basis: Basis) -> &'static str {
    if basis == Basis::Exact { "exact" } else { "predicted" }
}

/// Every figure, in the same order for any kernel.
pub fn all_figures(target: Target, kernel: &KernelReport) -> [Figure; 8] {
    let figure = |name: &str, value, detail: &str, meaning: &str, is_rare| Figure {
        name: say(target, name),
        value,
        detail: say(target, detail),
        basis: basis_name(kernel.basis),
        meaning: say(target, meaning),
        is_rare,
    };
    let (occupancy, [low, high]) = (&kernel.occupancy, kernel.vgprs_range);
    let slots = format!("of {}", occupancy.max_waves_per_simd);
    // Intel counts registers for a whole wave.
    let owner = if target.gpu.is_intel() { "wave" } else { "thread" };
    let range = if low < high { format!("({low}–{high})") } else { format!("a {owner}") };
    let (lds, waves) = match target.gpu.vendor {
        Vendor::Amd => ("LDS", "Batches of threads that fit at once"),
        Vendor::Nvidia => ("Shared", "Batches of threads on each SIMD"),
        Vendor::Intel => ("LDS", "Batches of threads on each SIMD"),
    };
    [
        figure("Waves", occupancy.waves_per_simd, &slots, waves, false),
        figure("VGPRs", kernel.vgprs, &range, &format!("Registers that each {owner} needs"), false),
        figure("AGPRs", kernel.agprs, "a thread", "Registers for the matrix cores", true),
        figure("SGPRs", kernel.sgprs, "a wave", "Registers that a wave shares", !target.gpu.is_amd()),
        figure(lds, kernel.lds_bytes, "bytes", "Fast memory of a workgroup", false),
        figure("Trips", kernel.round_trips, "to memory", "Waits for memory, one after another", false),
        figure("Spills", kernel.vgpr_spills, "registers", "Values sent to memory for lack of room", true),
        figure("Scratch", kernel.scratch_bytes, "bytes", "Slow memory for a thread’s arrays and spills", true),
    ]
}

/// A figure of which less is better, in AMD's words, before and after.
pub type Shift = (&'static str, [u32; 2]);

/// The waves, the registers and the round trips, then the spills and the `others` where they change.
pub fn shifts(target: Target, price: &Price, is_predicted: bool, others: &[Shift]) -> Html {
    let (before, after) = (price.before, price.after);
    let tile = |&(name, [old, new]): &Shift| {
        let is_waves = name == "Waves";
        let word = if new > old { "▲ more" } else { "▼ fewer" };
        let trend = match (new > old) == is_waves {
            _ if new == old => badge("", "same"),
            _ if is_waves && is_predicted && price.is_too_close_to_call() => badge("", "too close to call"),
            true => badge("good", word),
            false => badge("assumed", word),
        };
        let values = vec![element("span", "before", format!("{old} → ").into()), element("strong", "", new.into())];
        let name = say(target, name);
        html! {
            <div class="figure" data-change={name.clone()}>
                <dt>{ name }{ trend }</dt>{ element("dd", "value", join(values)) }
            </div>
        }
    };
    let key = [
        ("Waves", [before.waves_per_simd, after.waves_per_simd]),
        ("VGPRs", [before.vgprs, after.vgprs]),
        ("Trips", [before.round_trips, after.round_trips]),
    ];
    let spills = [("Spills", [before.vgpr_spills, after.vgpr_spills])];
    let changed = spills.iter().chain(others).filter(|(_, [old, new])| old != new);
    element("dl", "figures", key.iter().chain(changed).map(tile).collect())
}
