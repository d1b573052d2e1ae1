//! The unroller's verdicts, and the ranges that come of the decisions near a threshold.

use wavefit_core::ir::Op;
use wavefit_core::predict::Decision;
use wavefit_core::report::Figures;

use crate::random_kernel::random_kernel;
use crate::support::{analysis_with, for_gpu};

fn chain(trips: u32) -> String {
    format!(
        "__global__ __launch_bounds__(256) void k(float* data) {{
            float* mine = data + threadIdx.x;
            float sum = 0;
            for (int i = 0; i < {trips}; i++) sum = sum * mine[i * 64] + 1.0f;
            *mine = sum;
        }}"
    )
}

fn reversal(length: u32) -> String {
    format!(
        "__global__ __launch_bounds__(256) void k(float* data) {{
            float* mine = data + threadIdx.x;
            float v[{length}];
            for (int i = 0; i < {length}; i++) v[i] = mine[i * 64];
            for (int i = 0; i < {length}; i++) mine[i * 64] = v[{length} - 1 - i];
        }}"
    )
}

/// The loads that are left, the bytes of scratch, and whether a loop's unrolling is in doubt.
fn verdict(text: String) -> (usize, u32, bool) {
    let analysis = analysis_with(text, for_gpu("gfx1100"));
    let estimate = analysis.estimate_both_ways(&analysis.module.kernels[0]);
    let function = &estimate.optimized.function;
    let insts = function.blocks.values().flat_map(|block| &block.insts);
    let loads = insts.filter(|&&inst| matches!(function.insts[inst].op, Op::Load { .. })).count();
    let is_open = estimate.prediction.alternatives.iter().any(|it| matches!(it.decision, Decision::Unrolling { .. }));
    (loads, estimate.prediction.scratch_bytes, is_open)
}

/// LLVM 22 unrolls this loop whole up to 48 trips, and in part from 56.
#[test]
fn only_a_loop_near_the_threshold_is_worked_out_both_ways() {
    assert_eq!(verdict(chain(16)), (16, 0, false));
    assert_eq!(verdict(chain(40)), (40, 0, true));
    assert_eq!(verdict(chain(128)), (16, 0, false));
}

/// LLVM 22 has no scratch for 240 floats, and 1,216 bytes for 300.
#[test]
fn a_loop_is_unrolled_much_further_to_free_an_array_of_up_to_256_dwords() {
    let (loads, scratch_bytes, _) = verdict(reversal(240));
    assert_eq!((loads, scratch_bytes), (240, 0));
    assert_eq!(verdict(reversal(300)).1, 1200);
}

/// Each range as the percentages of the count by which it reaches below and above it.
#[test]
fn a_range_reaches_down_from_loads_issued_early_and_up_from_values_that_must_be_live() {
    let reach = |text: String| {
        let analysis = analysis_with(text, for_gpu("gfx1100"));
        let prediction = analysis.estimate(&analysis.module.kernels[0]).prediction;
        prediction.vgprs_range.map(|end| 100 * end.abs_diff(prediction.vgprs) / prediction.vgprs)
    };
    let (eager, held) = (reach(chain(40)), reach(reversal(60)));
    assert!(eager[0] > 2 * eager[1] && held[0] < held[1], "{eager:?} {held:?}");
}

#[test]
fn every_range_holds_its_figure() {
    for (seed, gpu) in (0..60).zip(["gfx90a", "gfx1100", "sm_90"].iter().cycle()) {
        let analysis = analysis_with(random_kernel(seed, 60), for_gpu(gpu));
        let estimate = analysis.estimate_both_ways(&analysis.module.kernels[0]);
        let ([low, high], figures) = (estimate.prediction.vgprs_range, Figures::new(analysis.target, &estimate));
        assert!((low..=high).contains(&estimate.prediction.vgprs), "seed {seed}");
        assert!((figures.waves_range[0]..=figures.waves_range[1]).contains(&figures.waves_per_simd), "seed {seed}");
    }
}

/// LLVM 22 takes 26 VGPRs and 17 SGPRs, and waits 25 times.
#[test]
fn opencl_fetches_share_their_descriptor_and_take_their_coordinates_as_they_are() {
    let analysis = analysis_with(include_str!("../../../www/examples/bilateral.cl"), for_gpu("gfx1100"));
    let prediction = analysis.estimate(&analysis.module.kernels[0]).prediction;
    assert!(prediction.vgprs <= 30 && prediction.sgprs <= 24 && prediction.round_trips() >= 20);
}

/// LLVM 22 takes 10 VGPRs. Correctly rounded quotients, as HIP has them, take more.
#[test]
fn opencl_divides_floats_in_few_registers() {
    let text = "__kernel void k(__global float4* p) { int i = get_global_id(0); p[i] = p[i] / 255.0f; }";
    let analysis = analysis_with(text, for_gpu("gfx1100"));
    assert!((8..=14).contains(&analysis.estimate(&analysis.module.kernels[0]).prediction.vgprs));
}

#[test]
fn a_change_of_waves_counts_only_where_it_leaves_a_range() {
    let figures =
        |waves_per_simd, waves_range| Figures { waves_per_simd, waves_range, vgprs: 0, vgpr_spills: 0, round_trips: 0 };
    assert!(figures(16, [10, 16]).surely_has_more_waves(figures(8, [4, 12])));
    assert!(!figures(12, [8, 16]).surely_has_more_waves(figures(8, [4, 12])));
}
