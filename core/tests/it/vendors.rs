//! Guards the predictions for NVIDIA and Intel against their compilers' recorded figures, so it needs
//! neither compiler. docs/vendors.md says how the figures were made.

use std::path::PathBuf;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use wavefit_core::driver::Analysis;
use wavefit_core::options::Options;
use wavefit_core::predict::{Choice, Simd};
use wavefit_core::rewrite::{self, Request};
use wavefit_core::source::Sources;

use crate::support::analysis_with;

fn path(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "../tests", name].iter().collect()
}

fn recorded<T: DeserializeOwned>(name: &str) -> Vec<T> {
    let text = std::fs::read_to_string(path(name)).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn on(target: &str) -> Options {
    Options { target: Some(target.to_owned()), ..Options::default() }
}

#[test]
fn registers_stay_near_those_of_ptxas() {
    #[derive(Deserialize)]
    struct Compiled {
        file: String,
        target: String,
        name: String,
        registers: u32,
    }
    let compiled: Vec<Compiled> = recorded("vendors/nvidia.jsonl");
    let (mut errors, mut in_range) = (Vec::new(), 0);
    // Every other file keeps the test quick.
    for kernels in compiled.chunk_by(|a, b| a.file == b.file).step_by(2) {
        let analysis = analysis_with(std::fs::read(path(&kernels[0].file)).unwrap(), on(&kernels[0].target));
        for Compiled { name, registers, .. } in kernels {
            let kernel = analysis.module.kernels.iter().find(|kernel| kernel.symbol == *name).expect(name);
            let predicted = analysis.estimate(kernel).prediction;
            errors.push(100 * predicted.vgprs.abs_diff(*registers) / registers);
            in_range += usize::from((predicted.vgprs_range[0]..=predicted.vgprs_range[1]).contains(registers));
        }
    }
    errors.sort_unstable();
    assert!(errors[errors.len() / 2] <= 13 && errors[errors.len() * 9 / 10] <= 35, "errors in percent: {errors:?}");
    assert!(100 * in_range / errors.len() >= 88, "{in_range} of {} in range", errors.len());
}

/// NVRTC 12.9 unrolls all 128 trips of this loop, and LLVM 22 for AMD no more than 48.
#[test]
fn each_compiler_unrolls_by_its_own_thresholds() {
    let text = "__global__ void k(float* data) {
        float* mine = data + threadIdx.x;
        float sum = 0;
        for (int i = 0; i < 128; i++) sum = sum * mine[i * 64] + 1.0f;
        *mine = sum;
    }";
    let is_unrolled = |target| {
        let analysis = analysis_with(text, on(target));
        analysis.optimize(analysis.kernels()[0]).function.blocks.len() == 1
    };
    assert_eq!(["sm_80", "gfx1100"].map(is_unrolled), [true, false]);
}

#[test]
fn an_asynchronous_copy_is_a_round_trip_that_ends_at_its_wait() {
    let trips = |groups_left: u32| {
        let copy = "cp.async.cg.shared.global [%r1], [%rd1], 16; cp.async.commit_group;";
        let text = format!(
            ".version 8.0
            .target sm_90
            .address_size 64
            .shared .align 16 .b8 pool[16];
            .visible .entry stage(.param .u64 source) {{
                .reg .b32 %r<2>;
                .reg .b64 %rd<2>;
                ld.param.u64 %rd1, [source];
                mov.u32 %r1, pool;
                {copy}
                cp.async.wait_group {groups_left};
                {copy}
                cp.async.wait_all;
                ret;
            }}"
        );
        let analysis = Analysis::new(Sources::new("stage.ptx", text.into_bytes()), Options::default()).unwrap();
        analysis.estimate(analysis.kernels()[0]).prediction.round_trips()
    };
    assert_eq!([trips(0), trips(1)], [2, 1]);
}

/// One of the OpenCL kernels, at size `n`. A `required` width of zero leaves the choice to the compiler.
fn sized(kernel: &str, n: u32, required: u32, options: Options) -> Analysis {
    let defines = [format!("N={n}")].into_iter().chain((required > 0).then(|| format!("SIMD={required}"))).collect();
    analysis_with(std::fs::read(path(&format!("vendors/intel/{kernel}.cl"))).unwrap(), Options { defines, ..options })
}

fn simd(analysis: &Analysis) -> Simd {
    analysis.estimate(analysis.kernels()[0]).prediction.simd.unwrap()
}

#[test]
fn spill_verdicts_and_widths_are_mostly_those_of_ocloc() {
    #[derive(Deserialize)]
    struct Compiled {
        kernel: String,
        n: u32,
        target: String,
        required: u32,
        large_grf: bool,
        simd: u32,
        grfs: u32,
        spilled: u32,
    }
    let compiled: Vec<Compiled> = recorded("vendors/intel.jsonl");
    let (mut verdicts, mut widths) = (0, 0);
    for case in &compiled {
        let options = Options { large_grf: case.large_grf, ..on(&case.target) };
        let predicted = simd(&sized(&case.kernel, case.n, case.required, options));
        assert_eq!(predicted.grfs, case.grfs);
        verdicts += usize::from(predicted.chosen().spills == (case.spilled > 0));
        widths += usize::from(case.required == 0 && predicted.width == case.simd);
    }
    let free = compiled.iter().filter(|case| case.required == 0).count();
    assert!(100 * verdicts / compiled.len() >= 85, "{verdicts} of {} verdicts are right", compiled.len());
    assert!(100 * widths / free >= 75, "{widths} of {free} widths are right");
}

#[test]
fn a_wide_load_stays_whole_while_one_part_lives() {
    let growth = |n| simd(&sized("wide_fetch", n, 0, on("dg2"))).lane_dwords;
    assert_eq!(growth(12) - growth(8), 4 * 4);
}

#[test]
fn the_attribute_comes_before_the_option_and_that_before_the_compilers_choice() {
    let chosen = |required, wave| {
        let Simd { width, chosen_by, .. } = simd(&sized("hash_state", 10, required, Options { wave, ..on("dg2") }));
        (width, chosen_by)
    };
    assert_eq!(chosen(0, None), (16, Choice::WidestThatFits));
    assert_eq!(chosen(0, Some(32)), (32, Choice::Option));
    assert_eq!(chosen(8, Some(32)), (8, Choice::Attribute));
    assert_eq!(sized("hash_state", 10, 8, on("pvc")).diagnostics()[0].message, "pvc has no SIMD8");
}

#[test]
fn large_grf_mode_trades_threads_for_spills() {
    let figures = |target, large_grf| {
        let report = sized("hash_state", 20, 16, Options { large_grf, ..on(target) }).report().kernels.remove(0);
        (report.occupancy.waves_per_simd, report.vgpr_spills > 0)
    };
    assert_eq!([figures("Arc A770", false), figures("Arc A770", true)], [(8, true), (4, false)]);
    assert_eq!(figures("tgllp", true), (7, true));
}

#[test]
fn a_rewrite_that_steers_another_compiler_is_refused() {
    let refusal = rewrite::plan(&sized("hash_state", 4, 0, on("dg2")), &Request::Cap(Default::default())).unwrap_err();
    assert!(refusal.message.contains("no spelling for Intel's"), "{}", refusal.message);
}
