//! Two reports side by side.

use wavefit_core::options::Options;
use wavefit_core::report::compare::{Comparison, Verdict};
use wavefit_core::workspace::{File, analyse};

use crate::support::analysis;

fn compare(before: &str, after: &str) -> Comparison {
    Comparison::new(&analysis(before).report(), &analysis(after).report())
}

#[test]
fn kernels_are_matched_by_name_and_exact_changes_are_called() {
    let listing = |names: [&str; 3], last: u32| {
        names.map(|name| format!("{name}:\nds_store_b32 v0, v{last}\ns_endpgm\n")).concat()
    };
    let comparison = compare(&listing(["a", "b", "c"], 96), &listing(["d", "e", "a"], 95));
    assert_eq!(comparison.unmatched, [["b", "c"], ["d", "e"]]);
    let [pair] = &comparison.kernels[..] else { panic!("{comparison:?}") };
    let changed = pair
        .figures
        .iter()
        .filter(|it| it.verdict != Verdict::Same)
        .map(|it| (&*it.figure, it.difference(), it.verdict));
    assert_eq!(
        changed.collect::<Vec<_>>(),
        [("waves a SIMD", "+4".into(), Verdict::Better), ("VGPRs", "-1".into(), Verdict::Better)]
    );
}

#[test]
fn a_listing_inside_the_predicted_range_is_too_close_to_call() {
    let source =
        "__global__ void k(float4* p) { float4 a = p[threadIdx.x], b = p[threadIdx.x + 64]; p[threadIdx.x] = a * b; }";
    let [_, high] = analysis(source).report().kernels[0].vgprs_range;
    let verdict = |vgprs: u32| {
        compare(source, &format!("ds_store_b32 v0, v{}\ns_endpgm", vgprs - 1)).kernels[0].figures[1].verdict
    };
    assert_eq!([verdict(high), verdict(high + 1)], [Verdict::TooCloseToCall, Verdict::Worse]);
}

#[test]
fn the_waves_of_two_gpus_are_called_however_close_the_registers_are() {
    let files = [File::new("k.hip", "__global__ void k(float* p) { p[threadIdx.x] = 1; }")];
    let [before, after] = ["gfx1100", "gfx90a"]
        .map(|gpu| analyse(&files, &Options { target: Some(gpu.into()), ..Options::default() }).unwrap().report());
    let waves = &Comparison::new(&before, &after).kernels[0].figures[0];
    assert_eq!((waves.before, waves.after, waves.verdict), (16, 8, Verdict::Worse));
}
