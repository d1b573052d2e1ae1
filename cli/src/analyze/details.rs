//! All that is known of each kernel, for a few of them.

use std::collections::BTreeMap;
use std::io::{self, Write};

use wavefit_core::analysis::liveness::{Class, Demand};
use wavefit_core::driver::Analysis;
use wavefit_core::options::Language;
use wavefit_core::predict::Simd;
use wavefit_core::prose::{self, count};
use wavefit_core::report::ranking::{self, UNKNOWN};
use wavefit_core::report::{Basis, Excerpt, Folded, Footprint, KernelAnalysis, KernelReport, Scheduled, Spilled};
use wavefit_core::target::{Resource, Target};

use super::{Args, Entry, footprints};
use crate::listing;
use crate::occupancy::{self, row};
use crate::output::{listed, plain};

/// Characters in the longest bar of the listing.
const BAR_WIDTH: u32 = 20;

pub fn write(out: &mut dyn Write, entries: &[Entry], args: &Args) -> io::Result<()> {
    let kernels = footprints(entries);
    let is_shared = |default: &&String| kernels.len() > 1 && kernels.iter().all(|it| it.defaults.contains(default));
    let shared: Vec<&String> = kernels.first().iter().flat_map(|first| &first.defaults).filter(is_shared).collect();
    for (number, (&entry, label)) in entries.iter().zip(ranking::labels(&kernels)).enumerate() {
        write!(out, "{}", if number > 0 { "\n" } else { "" })?;
        write_figures(out, entry, &label)?;
        match entry.analysed() {
            Some(kernel) => write_causes(out, entry.analysis, kernel, args)?,
            None => write_origin(out, entry.footprint())?,
        }
        write_notes(out, entry, &shared)?;
        entry.analysed().iter().try_for_each(|kernel| write_sections(out, entry, kernel, args))?;
    }
    if !shared.is_empty() {
        writeln!(out, "\nfor each of them")?;
    }
    shared.iter().try_for_each(|default| row(out, "default", plain(default)))
}

/// What every kind of input has.
fn write_figures(out: &mut dyn Write, entry: Entry, label: &str) -> io::Result<()> {
    let (kernel, report) = (entry.footprint(), entry.analysed().map(|kernel| &kernel.report));
    let target = report.map_or_else(|| ranking::vocabulary(&[kernel]), |report| report.target(entry.analysis.target));
    let basis = match (kernel.basis, report.and_then(|report| report.compiler.as_deref())) {
        (Basis::Predicted, Some(compiler)) => format!("predicted for {compiler}"),
        (basis, _) => basis.word().to_owned(),
    };
    let has_assumptions = report.is_some_and(|report| !report.assumptions.is_empty());
    let resting = if has_assumptions { ", resting on the assumptions below" } else { "" };
    let gpu = kernel.target.as_deref().unwrap_or("an unnamed GPU");
    let wave = kernel.known_target().map(|_| format!(", {}", target.wave_name())).unwrap_or_default();
    writeln!(out, "{} on {}{wave} ({basis}{resting})", plain(label), plain(gpu))?;
    report.iter().flat_map(|report| &report.simd).try_for_each(|simd| write_widths(out, simd))?;
    write_counts(out, kernel, target)?;
    let fit = report.map(|report| &report.occupancy).or(kernel.occupancy.as_ref());
    fit.iter().try_for_each(|fit| occupancy::write(out, target, fit, kernel.agprs))?;
    let Some(report) = report else { return Ok(()) };
    let judge = match entry.analysis.module.language {
        Language::Llvm => "llc's listing",
        Language::Glsl | Language::Hlsl => "the driver's listing",
        Language::Hip | Language::Cuda | Language::OpenCl | Language::Ptx | Language::Amdgcn => "`wavefit compile`",
    };
    let doubt = report.doubt(target).map(|doubt| format!("{doubt}; {judge} would tell"));
    let others = report.open_decisions.iter().skip(doubt.iter().len()).cloned();
    doubt.into_iter().chain(others).try_for_each(|text| row(out, "unsure", plain(&text)))
}

fn write_counts(out: &mut dyn Write, kernel: &Footprint, target: Target) -> io::Result<()> {
    let [low, high] = kernel.vgprs_range;
    let range = if low == high { String::new() } else { format!(" (likely {low} to {high})") };
    row(out, Resource::Vgprs.label(target), format_args!("{}{range}", kernel.vgprs))?;
    let figures = [
        ("AGPRs", kernel.agprs, ""),
        ("SGPRs", if target.gpu.is_amd() { kernel.sgprs } else { 0 }, ""),
        (Resource::Lds.label(target), kernel.lds_bytes, " bytes"),
        ("scratch", kernel.scratch_bytes, " bytes a thread"),
        ("spills", kernel.vgpr_spills.unwrap_or(0), " registers"),
        ("SGPR spills", kernel.sgpr_spills.unwrap_or(0), " registers"),
    ];
    for (label, figure, unit) in figures.into_iter().filter(|&(_, figure, _)| figure > 0) {
        row(out, label, format_args!("{figure}{unit}"))?;
    }
    if kernel.vgpr_spills.is_none() { row(out, "spills", UNKNOWN) } else { Ok(()) }
}

fn write_origin(out: &mut dyn Write, kernel: &Footprint) -> io::Result<()> {
    row(out, "workgroup", count(kernel.workgroup, "thread"))?;
    if kernel.name.symbol() != kernel.name.plain() {
        row(out, "symbol", plain(kernel.name.symbol()))?;
    }
    let line = kernel.line.map(|line| format!(":{line}")).unwrap_or_default();
    let copies = if kernel.copies > 1 { format!(", the first of {} copies", kernel.copies) } else { String::new() };
    row(out, "found in", format_args!("{}{line}{copies}", plain(&kernel.input)))
}

/// What only an analysis of the code gives.
fn write_causes(out: &mut dyn Write, analysis: &Analysis, analysed: &KernelAnalysis, args: &Args) -> io::Result<()> {
    let KernelAnalysis { report: kernel, table, slow_accesses, .. } = analysed;
    let after_colon = |text: String| if text.is_empty() { text } else { format!(": {text}") };
    row(out, "round trips", format_args!("{}{}", kernel.round_trips, after_colon(chain(&kernel.chain))))?;
    let peak = &kernel.peak;
    let names = after_colon(match kernel.listing {
        Some(_) => listing::register_runs(&peak.live),
        None => values(table.fold(&analysis.sources, &peak.live)),
    });
    row(
        out,
        "most live",
        format_args!("{} on {}{names}", peak.demand.vgprs, peak.at.with_caller(peak.called_from.as_ref())),
    )?;
    peak.above_prediction.iter().try_for_each(|why| row(out, "", why))?;
    kernel.scheduled.iter().try_for_each(|scheduled| write_scheduled(out, scheduled))?;
    if slow_accesses.is_empty() || args.memory {
        return Ok(());
    }
    row(out, "memory", format_args!("{}; --memory says why", count(slow_accesses.len(), "slow access")))
}

/// Those in vector registers, the largest first.
fn values(mut live: Vec<Folded>) -> String {
    live.retain(|it| it.live.class != Class::Scalar);
    live.sort_by_key(|it| std::cmp::Reverse(it.live.dwords));
    listed(live.iter().map(|it| plain(&it.to_string())), ", ")
}

/// "line 5 (3 times) -> line 9 -> tile.h:44"
fn chain(loads: &[Excerpt]) -> String {
    let run = |run: &[Excerpt]| {
        let place = match &run[0].at.file {
            Some(file) => format!("{}:{}", plain(file.rsplit('/').next().unwrap_or(file)), run[0].at.line),
            None => run[0].at.to_string(),
        };
        if run.len() > 1 { format!("{place} ({} times)", run.len()) } else { place }
    };
    prose::listed(&loads.chunk_by(|a, b| a.at == b.at).map(run).collect::<Vec<_>>(), " -> ", prose::FEW)
}

fn write_notes(out: &mut dyn Write, entry: Entry, shared: &[&String]) -> io::Result<()> {
    let (kernel, report) = (entry.footprint(), entry.analysed().map(|kernel| &kernel.report));
    let listing = report.and_then(|report| report.listing.as_ref());
    let has_own_row = |text: &String| {
        listing
            .iter()
            .flat_map(|it| it.allocated_differs.iter().chain(&it.stated_occupancy_differs))
            .any(|it| it == text)
    };
    let mut defaults = kernel.defaults.iter().filter(|it| !has_own_row(it) && !shared.contains(it));
    defaults.try_for_each(|default| row(out, "default", plain(default)))?;
    let mut missing = kernel.missing.chunk_by(|a, b| a.message == b.message);
    missing.try_for_each(|missing| row(out, "missing", plain(&missing[0].message)))?;
    report.iter().flat_map(|report| &report.assumptions).try_for_each(|assumed| {
        let advice = assumed.advice.as_ref().map(|advice| format!("; {advice}")).unwrap_or_default();
        row(out, "assumed", plain(&format!("{}: {}{advice}", assumed.at, assumed.message)))
    })
}

fn write_sections(out: &mut dyn Write, entry: Entry, kernel: &KernelAnalysis, args: &Args) -> io::Result<()> {
    let Entry { analysis, index } = entry;
    if args.memory {
        write_memory(out, &kernel.report)?;
    }
    listing::write(out, &kernel.report, args.lines)?;
    match analysis.assembly() {
        _ if !args.lines => Ok(()),
        Some(assembly) => listing::write_map(out, &assembly.map(&analysis.sources, index, 0..usize::MAX)),
        None => write_lines(out, analysis, kernel),
    }
}

fn write_widths(out: &mut dyn Write, simd: &Simd) -> io::Result<()> {
    row(out, "verdict", simd)?;
    row(out, "in each lane", format_args!("{} dwords, counting whole variables", simd.lane_dwords))?;
    simd.widths.iter().try_for_each(|at| {
        row(out, &format!("at SIMD{}", at.width), format_args!("{} GRFs: {}", at.grfs_needed, at.verdict()))
    })
}

fn write_scheduled(out: &mut dyn Write, scheduled: &Scheduled) -> io::Result<()> {
    let peak = &scheduled.peak;
    let parts = [
        (peak.data, "data"),
        (peak.addresses, "addresses"),
        (peak.in_flight, "loads in flight"),
        (peak.temporaries, "temporaries"),
        (peak.gaps, "gaps"),
    ];
    let parts = parts.iter().filter(|(dwords, _)| *dwords > 0).map(|(dwords, what)| format!("{dwords} {what}"));
    let at = peak.at.with_caller(scheduled.peak_called_from.as_ref());
    row(out, "as scheduled", format_args!("peak on {at}: {}", listed(parts, ", ")))?;
    let name = |name: &Option<String>, at| name.as_deref().map_or_else(|| format!("({at})"), plain);
    if !scheduled.spills.is_empty() {
        row(out, "spilled", spilled(&scheduled.spills))?;
    }
    for inner in &scheduled.reloads {
        row(out, "reloads", format_args!("{} in the loop on {}", inner.reloads, inner.at))?;
    }
    scheduled.arrays.iter().try_for_each(|array| {
        row(
            out,
            "private array",
            format_args!("{}, {} bytes, in {}", name(&array.name, &array.at), array.bytes, array.home),
        )
    })
}

/// Each variable once, and the values with no name counted by their line.
fn spilled(spills: &[Spilled]) -> String {
    let (mut groups, mut places) = (Vec::<(&Spilled, usize)>::new(), BTreeMap::new());
    for spill in spills {
        let place = *places.entry(spill.name.as_ref().ok_or((&spill.at.file, spill.at.line))).or_insert(groups.len());
        groups.extend((place == groups.len()).then_some((spill, 0)));
        groups[place].1 += 1;
    }
    let words = |(spill, values): (&Spilled, usize)| match &spill.name {
        Some(name) if values > 1 => format!("{} ({values} values)", plain(name)),
        Some(name) => plain(name),
        None => format!("{} of {}", count(values, "unnamed value"), spill.at),
    };
    listed(groups.into_iter().map(words), ", ")
}

fn write_memory(out: &mut dyn Write, kernel: &KernelReport) -> io::Result<()> {
    writeln!(out)?;
    kernel.memory.iter().try_for_each(|access| {
        let (masked, place) = (if access.masked { "masked " } else { "" }, &access.excerpt.at);
        let text = format!("{place}: {masked}{} `{}`: {}", access.operation, access.excerpt.text, access.note);
        row(out, &access.form.to_string(), plain(&text))
    })
}

fn write_lines(out: &mut dyn Write, analysis: &Analysis, kernel: &KernelAnalysis) -> io::Result<()> {
    let tallest = kernel.report.peak.demand.vgprs.max(BAR_WIDTH);
    for rows in kernel.table.rows.chunk_by(|a, b| a.line.file == b.line.file) {
        let file = &analysis.sources[rows[0].line.file];
        writeln!(out, "\n   line VGPRs SGPRs  {:width$}  {}", "", plain(&file.name), width = BAR_WIDTH as usize)?;
        for row in rows {
            let Demand { vgprs, sgprs, .. } = row.demand;
            let bar = "|".repeat((vgprs * BAR_WIDTH).div_ceil(tallest) as usize);
            let text = String::from_utf8_lossy(&file.text[file.line_range(row.line.number).unwrap_or(0..0)]);
            let text = plain(text.trim_end());
            writeln!(
                out,
                "{:7} {vgprs:5} {sgprs:5}  {bar:width$}  {text}",
                row.line.number,
                width = BAR_WIDTH as usize
            )?;
        }
    }
    Ok(())
}
