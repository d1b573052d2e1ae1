//! Views of one occupancy, for a kernel's figures or for the calculator's.

use wavefit_core::target::{Limit, Occupancy, Resource, Step, Target, Usage};
use yew::prelude::*;

use super::{Picture, Plot, badge, count, download_button, meter, rect, section, section_with, table, text_at};
use crate::export;

const STAIRCASE_HEIGHT: f32 = 170.0;
const FILE_HEIGHT: f32 = 92.0;
const KIB: u32 = 1024;

fn capitalised(text: &str) -> String {
    let (first, rest) = text.split_at(text.ceil_char_boundary(1));
    first.to_uppercase() + rest
}

/// What holds the waves back, and the cut that buys more.
pub fn verdict(target: Target, occupancy: &Occupancy) -> String {
    let (limiter, vgprs) = (occupancy.limiter.label(target), Resource::Vgprs.label(target));
    let state = match occupancy.limiter {
        _ if occupancy.workgroups == 0 => format!("It cannot launch, because of its {limiter}"),
        Resource::None => return format!("Every wave slot is in use, with {} {vgprs} to spare.", occupancy.free_vgprs),
        _ => format!("Limited by {limiter}"),
    };
    let Some(next) = &occupancy.next_wave else { return format!("{state}: fewer {vgprs} would not help.") };
    let cuts = next.cuts.iter().map(|cut| {
        let bytes = if cut.resource == Resource::Lds { "bytes of " } else { "" };
        format!("{} fewer {bytes}{}", cut.by, cut.resource.label(target))
    });
    let gain = match target.gpu.is_nvidia() {
        true => count(next.workgroups, "block"),
        false => count(next.waves_per_simd, target.gpu.vendor.wave()),
    };
    format!("{state}: {} would give {gain}.", cuts.collect::<Vec<_>>().join(" and "))
}

pub fn occupancy_view(target: Target, usage: Usage, occupancy: &Occupancy) -> Html {
    let waves = occupancy.waves_per_simd;
    html! {
        <>
            { limits_table(target, occupancy) }{ facts(target, usage, occupancy) }
            { register_file(target, usage, waves) }{ staircases(target, usage, waves) }
        </>
    }
}

fn limits_table(target: Target, occupancy: &Occupancy) -> Html {
    let most = occupancy.max_waves_per_simd;
    let row = |limit: &Limit| {
        let limits = limit.resource == occupancy.limiter;
        html! {
            <tr class={classes!(limits.then_some("chosen"))}>
                <th scope="row">
                    { capitalised(limit.resource.label(target)) }{ " " }
                    if limits { { badge("assumed", "the limit") } }
                </th>
                <td>{ &limit.arithmetic }</td>
                <td class="number">{ meter(limit.waves_per_simd, most, limits) }{ limit.waves_per_simd }</td>
            </tr>
        }
    };
    let head = html! { <><th>{ "Resource" }</th><th>{ "Arithmetic" }</th><th class="number">{ "Waves" }</th></> };
    let cells = |it: &Limit| [it.resource.label(target).into(), it.arithmetic.clone(), it.waves_per_simd.to_string()];
    let csv = export::csv(["resource", "arithmetic", "waves per SIMD"], occupancy.limits.iter().map(cells));
    section_with(
        "What limits the waves",
        "A SIMD shares its registers and memory among the waves that it holds. Each row is how many would fit if \
         that resource were the only one; the lowest wins.",
        download_button("CSV", Callback::from(move |_| export::save_csv("occupancy", &csv))),
        table("Occupancy", head, occupancy.limits.iter().map(row).collect()),
    )
}

fn facts(target: Target, usage: Usage, occupancy: &Occupancy) -> Html {
    let fact = |name: &str, text: String| html! { <><dt>{ name }</dt><dd>{ text }</dd></> };
    let (vgprs, lds) = (Resource::Vgprs.label(target), Resource::Lds.label(target));
    let group = target.gpu.vendor.group();
    let resident = format!(
        "{} of {} per SIMD: {} of {} threads on {}",
        occupancy.waves_per_simd,
        count(occupancy.max_waves_per_simd, "wave"),
        count(occupancy.workgroups, group),
        usage.workgroup,
        count(target.simds(), "SIMD"),
    );
    let printed = occupancy.compiler_waves_per_simd.map(|waves| {
        let why = occupancy.compiler_differs.as_deref().unwrap_or("the same");
        fact("The compiler prints", format!("{}: {why}", count(waves, "wave")))
    });
    let per_sm = occupancy.warps_per_sm.map(|warps| fact("On one multiprocessor", count(warps, "warp")));
    let sgprs = if target.gpu.is_amd() { format!(", {} SGPRs", occupancy.free_sgprs) } else { String::new() };
    let free = format!("{} {vgprs}{sgprs} and {} bytes of {lds}", occupancy.free_vgprs, occupancy.free_lds_bytes);
    let content = html! {
        <dl class="facts">
            { fact("Really fit", resident) }{ for printed }{ for per_sm }
            { fact("Free to use", format!("{free} more, with no wave lost")) }
            { fact("In short", verdict(target, occupancy)) }
        </dl>
    };
    section("In figures", "More waves hide more waiting. That is not the same as being faster.", content)
}

/// One SIMD's vector registers, with the waves packed in them.
fn register_file(target: Target, usage: Usage, waves: u32) -> Html {
    let (file, unit) = (target.register_file(), Resource::Vgprs.label(target));
    let used = target.registers(usage.vgprs, usage.agprs).clamp(1, file);
    let taken = used.next_multiple_of(target.register_granule());
    let left = file.saturating_sub(waves * taken);
    let draw = Callback::from(move |width: f32| {
        let scale = (width - 2.0) / file as f32;
        let wave = |index: u32| {
            let (x, span) = (1.0 + (index * taken) as f32 * scale, taken as f32 * scale - 2.0);
            html! {
                <g>
                    <title>{ format!("Wave {}: uses {used} {unit}, takes {taken}", index + 1) }</title>
                    { rect("faint", [x, 22.0], [span, 44.0]) }
                    { rect("solid", [x, 22.0], [span * used as f32 / taken as f32, 44.0]) }
                    if used as f32 * scale > 16.0 {
                        { text_at("inverse", "middle", [x + used as f32 * scale / 2.0 - 1.0, 48.0], index + 1) }
                    }
                </g>
            }
        };
        let spare = 1.0 + (file - left) as f32 * scale;
        html! {
            <>
                { text_at("", "start", [0.0, 14.0], 0) }
                { text_at("", "end", [width, 14.0], format!("{file} {unit} for each thread")) }
                <g class="vgpr">{ for (0..waves).map(wave) }</g>
                if left > 0 { <g class="neutral">{ rect("hollow", [spare, 22.5], [left as f32 * scale, 43.0]) }</g> }
                { text_at("label", "start", [0.0, 84.0], format!("{} × {taken}", count(waves, "wave"))) }
                { text_at("label", "end", [width, 84.0], format!("{left} left over")) }
            </>
        }
    });
    let meaning = format!(
        "Each block is a wave. It uses {used} {unit} (solid) and takes {taken}, because they come in {}s.",
        target.register_granule()
    );
    html! { <Picture title="The register file" {meaning} height={FILE_HEIGHT} {draw} /> }
}

/// Occupancy against registers, LDS and workgroup size.
fn staircases(target: Target, usage: Usage, waves: u32) -> Html {
    let steps = target.steps(usage);
    let chart = |resource: Resource, steps: Vec<Step>, now: u32, (unit, unit_name): (u32, &str)| {
        let name = resource.label(target);
        let axis = format!("{name}{unit_name}");
        let draw = Callback::from(move |width| {
            let most = [steps.last().map_or(1, |step| step.to), target.gpu.max_waves].map(|most| most as f32);
            let plot = Plot { size: [width, STAIRCASE_HEIGHT], most: [most[0], most[1] * 1.1] };
            let spot = |step: &Step| {
                let tip = format!("{} to {}: {}", step.from, step.to, count(step.waves_per_simd, "wave"));
                plot.spot([step.from as f32, step.to as f32], tip, None)
            };
            html! {
                <>
                    { plot.y_axis("waves per SIMD") }{ plot.x_ticks(unit) }{ plot.x_title(&axis) }
                    { plot.staircase("vgpr", false, steps.iter().map(|it| [it.to as f32, it.waves_per_simd as f32])) }
                    { plot.marker(now as f32, waves as f32, &format!("now: {now}")) }
                    { for steps.iter().map(spot) }
                </>
            }
        });
        let meaning = "With everything else as it is.";
        html! { <Picture title={format!("Waves against {name}")} {meaning} height={STAIRCASE_HEIGHT} {draw} /> }
    };
    html! {
        <div class="columns">
            { chart(Resource::Vgprs, steps.vgprs, usage.vgprs, (1, " of a thread")) }
            { chart(Resource::Lds, steps.lds_bytes, usage.lds_bytes, (KIB, " in KiB")) }
            { chart(Resource::Workgroup, steps.workgroup, usage.workgroup, (1, " in threads")) }
        </div>
    }
}
