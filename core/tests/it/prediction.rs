//! Each cause that the predictor models, on a kernel that shows it alone.

use wavefit_core::options::Options;
use wavefit_core::predict::{Home, Prediction, Stage};
use wavefit_core::target::GPUS;

use crate::random_kernel::random_kernel;
use crate::support::{analysis_with, for_gpu};

fn predict_with(target: &str, vgpr_budget: Option<u32>, text: &str) -> Prediction {
    let analysis = analysis_with(text, Options { target: Some(target.into()), vgpr_budget, ..Options::default() });
    analysis.estimate(&analysis.module.kernels[0]).prediction
}

fn predict(target: &str, text: &str) -> Prediction {
    predict_with(target, None, text)
}

/// Loads `count` floats that lie `stride` apart, updates them all in a loop, and stores them back.
fn carried(attributes: &str, count: u32, stride: &str) -> String {
    format!(
        "__global__ {attributes} void k(float* data, int steps, int pitch) {{
            float* mine = data + (int)(blockIdx.x * blockDim.x + threadIdx.x);
            float v[{count}];
            #pragma unroll
            for (int i = 0; i < {count}; i++) v[i] = mine[i * {stride}];
            for (int t = 0; t < steps; t++)
                #pragma unroll
                for (int i = 0; i < {count}; i++) v[i] = v[i] * v[i] + 1.0f;
            #pragma unroll
            for (int i = 0; i < {count}; i++) mine[i * {stride}] = v[i];
        }}"
    )
}

#[test]
fn an_address_that_the_offset_field_cannot_reach_costs_a_pair() {
    let vgprs = |target, stride| predict(target, &carried("", 40, stride)).vgprs;
    assert!((42..=46).contains(&vgprs("gfx1100", "1")));
    assert!((116..=128).contains(&vgprs("gfx1100", "pitch")));
    assert!(vgprs("gfx1100", "4096") > 110);
    assert!(vgprs("gfx1201", "4096") < 50);
}

#[test]
fn the_default_bound_spills_what_a_stated_one_holds() {
    let (unbounded, bounded) = (carried("", 200, "1"), carried("__launch_bounds__(256)", 200, "1"));
    let (capped, free) = (predict("gfx1100", &unbounded), predict("gfx1100", &bounded));
    assert_eq!((capped.vgprs, capped.budget.stated, capped.budget.max_threads), (192, false, 1024));
    assert!(capped.vgpr_spills >= 10 && capped.scratch_bytes >= 40 && capped.demand > 200);
    assert!((202..=208).contains(&free.vgprs));
    assert_eq!((free.vgpr_spills, free.scratch_bytes), (0, 0));
}

#[test]
fn a_budget_spills_what_the_loop_does_not_read() {
    let text = "__global__ void k(float* data, int steps) {
        float* mine = data + threadIdx.x * 48;
        float idle[24], busy[24];
        for (int i = 0; i < 24; i++) { idle[i] = mine[i]; busy[i] = mine[24 + i]; }
        __syncthreads();
        for (int t = 0; t < steps; t++)
            for (int i = 0; i < 24; i++) busy[i] = busy[i] * busy[i] + 1.0f;
        for (int i = 0; i < 24; i++) mine[i] = idle[i] * busy[i];
    }";
    let in_loops = |prediction: &Prediction| prediction.reloads.iter().map(|it| it.reloads).sum::<u32>();
    let (roomy, tight) = (predict_with("gfx1100", Some(40), text), predict_with("gfx1100", Some(16), text));
    assert!(roomy.spills.iter().any(|spill| spill.name.as_ref().is_some_and(|name| name.starts_with("idle["))));
    assert_eq!((roomy.vgprs, in_loops(&roomy)), (40, 0));
    assert!(in_loops(&tight) >= 8);
}

#[test]
fn a_scheduling_barrier_trades_round_trips_for_registers() {
    let sum = |between: &str| {
        let text = format!(
            "__global__ void k(const float* in, float* out) {{
                float sum = 0;
                #pragma unroll
                for (int i = 0; i < 32; i++) {{ sum += in[threadIdx.x + 32 * i]; {between} }}
                out[threadIdx.x] = sum;
            }}"
        );
        predict("gfx1100", &text)
    };
    let (free, fenced) = (sum(""), sum("__builtin_amdgcn_sched_barrier(0);"));
    assert_eq!((free.round_trips(), fenced.round_trips()), (1, 32));
    assert!(free.peak.in_flight >= 28 && fenced.vgprs < 10);
    let peak = free.peak;
    assert_eq!(peak.data + peak.addresses + peak.in_flight + peak.temporaries + peak.gaps, free.vgprs);
}

#[test]
fn uniform_floats_take_vgprs_until_the_scalar_unit_has_floats() {
    let text = "__global__ void k(const float* __restrict__ in, float* __restrict__ out, int steps) {
        float v[24], sum = 0;
        for (int i = 0; i < 24; i++) v[i] = in[i];
        for (int t = 0; t < steps; t++)
            for (int i = 0; i < 24; i++) v[i] = v[i] * v[i] + 1.0f;
        for (int i = 0; i < 24; i++) sum += v[i];
        out[threadIdx.x] = sum;
    }";
    assert!(predict("gfx1100", text).vgprs >= 24);
    assert!(predict("gfx1201", text).vgprs <= 4);
}

#[test]
fn an_indexed_array_goes_to_registers_lds_or_scratch() {
    let home = |length: u32| {
        let text = format!(
            "__global__ __launch_bounds__(64) void k(const int* in, int* out, int n) {{
                int counts[{length}] = {{}};
                for (int i = 0; i < n; i++) counts[in[i * 64 + threadIdx.x]]++;
                out[threadIdx.x] = counts[n];
            }}"
        );
        let prediction = predict("gfx90a", &text);
        (prediction.arrays[0].home, prediction.lds_bytes, prediction.scratch_bytes)
    };
    assert_eq!([home(16), home(100)], [(Home::Registers, 0, 0), (Home::Scratch, 0, 400)]);
    let pairs = "__global__ __launch_bounds__(64) void k(const int* in, int* out) {
        int table[2][2] = {{in[0], in[1]}, {in[2], in[3]}};
        out[threadIdx.x] = table[in[threadIdx.x] & 1][in[threadIdx.x + 64] & 1];
    }";
    let prediction = predict("gfx90a", pairs);
    assert_eq!((prediction.arrays[0].home, prediction.lds_bytes), (Home::Lds, 64 * 16));
}

#[test]
fn values_cross_an_unknown_call_in_every_other_group_of_eight() {
    let text = "__global__ void k(float* data, float (*law)(float)) {
        float v[20], sum = 0;
        for (int i = 0; i < 20; i++) v[i] = data[threadIdx.x * 20 + i];
        const float rate = law(v[0]);
        for (int i = 0; i < 20; i++) sum += v[i] * rate;
        data[blockIdx.x] = sum;
    }";
    assert!((72..=80).contains(&predict("gfx1100", text).vgprs));
}

/// LLVM 19 takes 25 VGPRs where the innermost counter is added last, and 43 where regrouping buries the other.
#[test]
fn a_regrouped_index_costs_an_address_for_each_access() {
    let vgprs = |index: &str| {
        let text = format!(
            "__global__ void k(float* a, int pitch, int steps) {{
                const int x = blockIdx.x * blockDim.x + threadIdx.x;
                float v[4][4];
                for (int j = 0; j < 4; j++) for (int i = 0; i < 4; i++) v[j][i] = a[{index}];
                #pragma unroll 1
                for (int t = 0; t < steps; t++) for (int i = 0; i < 16; i++) v[i / 4][i % 4] *= t;
                for (int j = 0; j < 4; j++) for (int i = 0; i < 4; i++) a[{index}] = v[j][i];
            }}"
        );
        predict("gfx1100", &text).vgprs
    };
    assert!((24..=27).contains(&vgprs("j * pitch + x + i")));
    assert!((41..=46).contains(&vgprs("i * pitch + x + j")));
}

/// LLVM 19 takes 34 VGPRs on gfx906, and 50 on gfx90a.
#[test]
fn packed_floats_need_their_operands_side_by_side() {
    let text = "__global__ void k(float* data, int steps) {
        float* mine = data + threadIdx.x * 32;
        float v[16], k[16];
        for (int i = 0; i < 16; i++) { v[i] = mine[i]; k[i] = mine[16 + i]; }
        for (int t = 0; t < steps; t++)
            for (int i = 0; i < 16; i++) v[i] = fmaf(v[i], k[i], k[i * 5 % 16]);
        for (int i = 0; i < 16; i++) mine[i] = v[i];
    }";
    assert!((33..=36).contains(&predict("gfx906", text).vgprs));
    assert!((48..=52).contains(&predict("gfx90a", text).vgprs));
}

/// LLVM 19 takes 75 VGPRs.
#[test]
fn the_scheduler_overlaps_divisions() {
    let text = "__global__ void k(float* data, int steps) {
        float* mine = data + threadIdx.x * 12;
        float v[12];
        for (int i = 0; i < 12; i++) v[i] = mine[i];
        #pragma unroll 1
        for (int t = 0; t < steps; t++)
            #pragma unroll
            for (int i = 0; i < 12; i++) v[i] = (float)t / v[i];
        for (int i = 0; i < 12; i++) mine[i] = v[i];
    }";
    assert!((72..=78).contains(&predict("gfx1100", text).vgprs));
}

#[test]
fn a_volatile_read_of_lds_is_a_round_trip() {
    let trips = |qualifier: &str| {
        let text = format!(
            "__global__ void k(float* data) {{
                __shared__ float tile[128];
                tile[threadIdx.x] = data[threadIdx.x];
                {qualifier} float* shared = tile;
                data[threadIdx.x] = shared[threadIdx.x + 1];
            }}"
        );
        predict("gfx1100", &text).round_trips()
    };
    assert_eq!([trips(""), trips("volatile")], [1, 2]);
}

#[test]
fn an_empty_kernel_takes_no_vgpr() {
    let prediction = predict("gfx1100", "__global__ void k() {}");
    assert_eq!((prediction.vgprs, prediction.vgprs_range), (0, [0, 0]));
}

#[test]
fn an_index_into_lds_is_not_extended() {
    let text = "__global__ void k(int* data, int n) {
        __shared__ int staged[256];
        int t = threadIdx.x;
        staged[t] = data[t];
        __syncthreads();
        data[t] = staged[n - t - 1];
    }";
    assert_eq!(["gfx90a", "gfx1100"].map(|target| predict(target, text).vgprs), [3, 3]);
}

#[test]
fn the_reciprocal_of_a_uniform_divisor_takes_a_vgpr() {
    let text = "__global__ void k(unsigned* data, unsigned a, unsigned b, unsigned c, unsigned d, int steps) {
        unsigned x = data[threadIdx.x];
        for (int t = 0; t < steps; t++) x = (((x % a + t) % b + t) % c + t) % d;
        data[threadIdx.x] = x;
    }";
    assert_eq!(predict("gfx1100", text).vgprs, 11);
}

#[test]
fn an_address_comes_from_that_of_a_neighbour() {
    let text = "__global__ void k(float* p, int n) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        int j = i + n, k = j + n, l = k + n;
        p[i] = p[i] + p[j] + p[k] + p[l];
    }";
    assert_eq!(predict("gfx1100", text).vgprs, 8);
}

/// LLVM 22 takes 37 VGPRs.
#[test]
fn the_addresses_of_many_fields_form_one_chain() {
    let text = "__global__ __launch_bounds__(256) void k(const float* in, float* out, int n) {
        int at = blockIdx.x * blockDim.x + threadIdx.x;
        float sum = 0;
        for (int f = 0; f < 12; f++) sum += in[f * n + at];
        for (int f = 0; f < 12; f++) out[f * n + at] = in[f * n + at] * sum;
    }";
    assert!((35..=39).contains(&predict("gfx1100", text).vgprs));
}

/// The lines of the kernel's IR as instructions are selected from it: those before its first loop, and the rest.
fn around_loop_header(text: &str) -> (String, String) {
    let analysis = analysis_with(text, for_gpu("gfx1100"));
    let prepared = analysis.emit(&analysis.module.kernels[0], Stage::Prepared);
    let mut later_blocks = prepared.match_indices("\nblock").skip(1).map(|(at, _)| at + 1);
    let header = later_blocks.find(|&at| !prepared[at..].lines().next().unwrap().contains("()")).unwrap();
    (prepared[..header].to_owned(), prepared[header..].to_owned())
}

#[test]
fn the_invariant_terms_of_a_wide_index_make_a_base() {
    let text = "__global__ void k(const float* in, const unsigned* picks, float* out, size_t row, int n) {
        for (int i = 0; i < n; i++) *out += in[row + picks[i]];
    }";
    let (before, after) = around_loop_header(text);
    assert!(before.contains("offset v0,") && !after.contains("offset v0,"), "{before}{after}");
}

/// LLVM 22 takes 16 VGPRs, with a pair for the index and another for the offset in bytes.
#[test]
fn a_grid_stride_loop_steps_its_offset() {
    let text = "__global__ void k(const double* a, const double* b, double* out, size_t n) {
        double sum = 0;
        for (size_t i = blockIdx.x * 512ul + threadIdx.x; i < n; i += gridDim.x * 512ul) sum += a[i] * b[i];
        out[threadIdx.x] = sum;
    }";
    assert!((15..=17).contains(&predict("gfx942", text).vgprs));
}

#[test]
fn a_restricted_table_is_loaded_ahead_of_a_loop_with_barriers() {
    let hoists = |restrict: &str| {
        let text = format!(
            "__global__ void k(const float* {restrict} table, float* out, int n) {{
                __shared__ float s[256];
                float x = 0;
                for (int t = 0; t < n; t++) {{
                    s[threadIdx.x] = x;
                    __syncthreads();
                    x = s[threadIdx.x ^ 1] + table[threadIdx.x];
                }}
                out[threadIdx.x] = x;
            }}"
        );
        around_loop_header(&text).0.contains("load")
    };
    assert_eq!([hoists("__restrict__"), hoists("")], [true, false]);
}

#[test]
fn a_restricted_table_stays_in_registers_across_barriers() {
    let vgprs = |restrict: &str| {
        let text = format!(
            "__device__ float pass(float x, const float* table, float* s) {{
                for (int i = 0; i < 32; i++) {{
                    s[threadIdx.x] = x;
                    __syncthreads();
                    x = s[threadIdx.x ^ 1] * table[i * 64 + threadIdx.x];
                }}
                return x;
            }}
            __global__ void k(const float* {restrict} table, float* out) {{
                __shared__ float s[256];
                float x = 0;
                for (int i = 0; i < 4; i++) x += out[i * 64 + threadIdx.x];
                out[threadIdx.x] = pass(pass(x, table, s), table, s);
            }}"
        );
        predict("gfx1201", &text).vgprs
    };
    assert!(vgprs("__restrict__") > 32 && vgprs("") < 16);
}

/// LLVM 22 waits twice: the load of `w` sinks into the arm, which so stays a branch.
#[test]
fn what_only_an_arm_reads_sinks_into_it() {
    let text = "__global__ void k(const float* p, const float* q, float* out, float limit) {
        float z = p[threadIdx.x], w = q[threadIdx.x], r = 0;
        if (z < limit) r = w * w + 1;
        out[threadIdx.x] = r;
    }";
    assert_eq!(predict("gfx1100", text).round_trips(), 2);
}

/// LLVM 22 takes 73 VGPRs.
#[test]
fn a_minimum_reads_a_quiet_copy_of_what_a_loop_carries() {
    let text = include_str!("../../../tests/accuracy/dynamic_warping.hip");
    assert!((70..=78).contains(&predict("gfx1100", text).vgprs));
}

/// LLVM 22 takes 54 SGPRs, though each pointer is read once.
#[test]
fn neighbouring_arguments_come_in_one_load() {
    let each = |form: fn(u32) -> String| (0..14).map(form).collect::<String>();
    let text = format!(
        "__global__ void k({}{} int n) {{
            int at = blockIdx.x * blockDim.x + threadIdx.x;
            if (at >= n) return;
            {}
        }}",
        each(|i| format!("const float* f{i}, ")),
        each(|i| format!("float* g{i}, ")),
        each(|i| format!("g{i}[at] = f{i}[at] * 0.5f;")),
    );
    assert!((50..=58).contains(&predict("gfx1100", &text).sgprs));
}

#[test]
fn a_loop_keeps_the_constants_of_a_sine_in_sgprs() {
    let sgprs = |function: &str| {
        let text = format!(
            "__global__ void k(float* p, int n) {{
                float x = p[threadIdx.x];
                for (int i = 0; i < n; i++) x = {function}(x);
                p[threadIdx.x] = x;
            }}"
        );
        predict("gfx942", &text).sgprs
    };
    assert!(sgprs("sinf") >= sgprs("__sinf") + 12);
}

#[test]
fn a_spilled_loop_variable_counts_once() {
    let prediction = predict_with("gfx1100", Some(32), &carried("", 48, "1"));
    let excess = prediction.demand - 32;
    assert!((excess..excess + 8).contains(&prediction.vgpr_spills), "{} for {excess}", prediction.vgpr_spills);
}

#[test]
fn random_kernels_stay_within_their_budget_on_every_gpu() {
    for (seed, gpu) in (0..).zip(GPUS) {
        let prediction = predict_with(gpu.name, (seed % 2 == 0).then_some(16), &random_kernel(seed, 60));
        let [low, high] = prediction.vgprs_range;
        assert!([1, low, prediction.vgprs, high, prediction.budget.registers].is_sorted(), "{}", gpu.name);
        let listed: u32 = prediction.spills.iter().map(|spill| spill.dwords).sum();
        if gpu.is_intel() {
            // Its count is of GRFs at the peak, and the list is of a lane's dwords.
            assert_eq!(listed > 0, prediction.vgpr_spills > 0, "{}", gpu.name);
        } else {
            assert_eq!(listed, prediction.vgpr_spills, "{}", gpu.name);
        }
    }
}
