//! The tuner. Where a compiler is its judge, that is a script, so that its verdicts are known.

use wavefit_core::driver::Analysis;
use wavefit_core::options::Options;
use wavefit_core::remote::{Compiled, CompiledKernel, Program};
use wavefit_core::rewrite::tune::{Judge, Next, Topic, Tuner, Tuning};
use wavefit_core::source::Sources;
use wavefit_core::target::{Target, Usage};

use crate::support::{analysis, analysis_with, for_gpu};

const KERNEL: &str = "__global__ void k(float* out, const float* in, int n) {
    float sum = 0;
    for (int j = 0; j < 4; j++) {
        if (j * 64 + threadIdx.x < n) sum = fmaxf(sum, in[j * 64 + threadIdx.x]);
    }
    out[threadIdx.x] = sum;
}
";

/// VGPRs, round trips and fused multiplies.
type Figures = [u32; 3];

fn compiled(program: &Program, [vgprs, round_trips, fused_multiplies]: Figures) -> Compiled {
    let usage = Usage { vgprs, agprs: 0, sgprs: 16, lds_bytes: 0, workgroup: 256 };
    let kernel = CompiledKernel {
        name: "k".to_owned(),
        symbol: program.kernels[0].symbol.clone(),
        vgprs,
        agprs: 0,
        sgprs: usage.sgprs,
        lds_bytes: 0,
        scratch_bytes: 0,
        vgpr_spills: 0,
        sgpr_spills: 0,
        workgroup: usage.workgroup,
        dynamic_lds_bytes: 0,
        occupancy: Target::named("gfx1100").unwrap().occupancy(usage),
        round_trips: Some(round_trips),
        fused_multiplies,
        unfused_multiplies: 0,
        allocation: None,
    };
    let (compiler, target) = ("a script".to_owned(), "gfx1100".to_owned());
    Compiled { compiler, target, kernels: vec![kernel], diagnostics: Vec::new(), listing: "".into(), milliseconds: 0 }
}

/// `figures` is given the text of each variant.
fn tune_with(input: &Analysis, judge: Judge, figures: impl Fn(&str) -> Figures) -> Tuning {
    let mut tuner = Tuner::new(input, judge).unwrap();
    let compile = |it: &Program| Ok(compiled(it, figures(&it.files[0].text)));
    loop {
        match tuner.advance() {
            Next::Working(_) => {}
            Next::Compile(programs) => tuner.judge(programs.iter().map(compile).collect()),
            Next::Done => return tuner.outcome().unwrap(),
        }
    }
}

fn predicted(input: &Analysis) -> Tuning {
    tune_with(input, Judge::Model, |_| unreachable!("the model compiles nothing"))
}

fn scripted(figures: impl Fn(&str) -> Figures) -> Tuning {
    tune_with(&analysis(KERNEL), Judge::Compiler, figures)
}

fn is_hoisted(text: &str) -> bool {
    text.contains("in_early")
}

fn is_capped(text: &str) -> bool {
    text.contains("amdgpu_waves_per_eu")
}

/// Every variant with the hoist gets `hoisted`, and every other the input's figures.
fn tune(hoisted: Figures) -> Tuning {
    scripted(|text| if is_hoisted(text) { hoisted } else { [8, 4, 0] })
}

#[test]
fn the_compilers_figures_are_the_ones_that_are_given() {
    let tuning = tune([20, 2, 0]);
    let [best] = &tuning.suggestions[..] else { panic!("{:?}", tuning.suggestions) };
    assert_eq!(best.kernels[0].to_string(), "k: waves 16 -> 16, VGPRs 8 -> 20, round trips 4 -> 2");
    assert!(best.is_confirmed() && best.steps.len() == 1);
}

#[test]
fn fewer_trips_do_not_pay_for_a_wave() {
    assert_eq!(tune([120, 1, 0]).suggestions, []);
}

#[test]
fn a_changed_count_of_fused_multiplies_rules_a_variant_out() {
    let tuning = tune([8, 1, 1]);
    assert_eq!(tuning.suggestions, []);
    assert!(tuning.trials.iter().any(|trial| trial.rejected.as_ref().is_some_and(|why| why.contains("fused"))));
}

#[test]
fn more_waves_may_cost_one_trip_or_a_quarter_more() {
    let traded = |before: u32, after: u32| {
        !scripted(|text| if is_capped(text) { [96, after, 0] } else { [120, before, 0] }).suggestions.is_empty()
    };
    assert_eq!([traded(2, 3), traded(2, 4), traded(12, 15), traded(12, 16)], [true, false, true, false]);
}

#[test]
fn at_equal_gain_the_smaller_edit_wins_though_the_larger_saves_registers() {
    let tuning = scripted(|text| match (is_hoisted(text), is_capped(text)) {
        (true, _) => [50, 4, 0],
        (false, true) => [96, 4, 0],
        (false, false) => [120, 4, 0],
    });
    let [best] = &tuning.suggestions[..] else { panic!("{:?}", tuning.suggestions) };
    assert!(best.steps[0].command.starts_with("cap") && best.changed_lines == 1, "{best:?}");
}

#[test]
fn each_step_says_what_would_be_lost_without_it() {
    let tuning = scripted(|text| [if is_capped(text) { 96 } else { 120 }, if is_hoisted(text) { 1 } else { 4 }, 0]);
    let steps = &tuning.suggestions[0].steps;
    let reason = |rewrite: &str| &steps.iter().find(|it| it.command.starts_with(rewrite)).unwrap().reason;
    assert_eq!(steps.len(), 2, "{steps:?}");
    assert!(reason("hoist").ends_with("; without this step: round trips 4"), "{steps:?}");
    assert!(reason("cap").ends_with("without this step: waves 12, VGPRs 120"), "{steps:?}");
}

#[test]
fn a_hoist_that_gains_only_waves_claims_no_round_trip() {
    let tuning = scripted(|text| [if is_hoisted(text) { 96 } else { 120 }, 4, 0]);
    assert_eq!(tuning.suggestions[0].steps[0].reason, "without this step: waves 12, VGPRs 120");
}

#[test]
fn a_step_that_only_led_the_way_is_dropped() {
    // Only a variant that is short of registers is offered a pin, and only the hoist makes one so.
    let tuning = scripted(|text| match (text.contains("asm volatile(\"\" : \"+v\""), is_hoisted(text)) {
        (true, _) => [8, 1, 0],
        (false, true) => [120, 2, 0],
        (false, false) => [8, 4, 0],
    });
    let steps = &tuning.suggestions[0].steps;
    assert!(matches!(&steps[..], [only] if !only.command.starts_with("hoist")), "{steps:?}");
}

#[test]
fn the_waves_are_those_of_whole_workgroups_as_compile_gives_them() {
    let tuning = scripted(|text| [if is_capped(text) { 168 } else { 190 }, 4, 0]);
    assert_eq!(tuning.limits, ["`k` is held to 8 waves by its 190 VGPRs"]);
    let said = tuning.suggestions[0].kernels[0].to_string();
    assert!(said.starts_with("k: waves 8 -> 8 (8 -> 9 as the compiler counts single waves)"), "{said}");
}

#[test]
fn one_instance_of_a_template_in_a_header_is_tuned() {
    let header = format!("template <int N>\n{}", KERNEL.replace("j < 4", "j < N"));
    let main = "#include \"k.h\"\nvoid run(float* p) { k<1><<<1, 64>>>(p, p, 1); k<8><<<1, 64>>>(p, p, 1); }";
    let sources = Sources::new("main.hip", main).with_loader(move |_| Some(header.clone().into()));
    let input = Analysis::new(sources, Options { kernel: Some("k<8>".into()), ..Options::default() }).unwrap();
    let best = &predicted(&input).suggestions[0];
    let [kernel] = &best.kernels[..] else { panic!("{best:?}") };
    assert_eq!((&*kernel.kernel, kernel.before.figures.round_trips, kernel.after.figures.round_trips), ("k<8>", 8, 1));
    assert!(best.is_confirmed() && best.steps[0].command.ends_with("--in k.h"), "{best:?}");
    assert_eq!(best.files.iter().map(|it| &it.name).collect::<Vec<_>>(), ["k.h"]);
    assert_eq!(best.read(&input).unwrap().report().kernels[0].round_trips, 1);
}

#[test]
fn the_model_tries_batches_but_no_pin_and_no_exact_cap() {
    let commands: Vec<String> = predicted(&analysis(KERNEL)).trials.into_iter().flat_map(|it| it.commands).collect();
    let has = |part: &str| commands.iter().any(|it| it.contains(part));
    assert!(has("--every 2") && !has("pin") && !has("--exactly"), "{commands:?}");
}

#[test]
fn a_kernel_that_does_not_compile_is_left_out_and_the_others_are_tuned() {
    // The script's output only ever has `k`.
    let input = analysis(format!("{KERNEL}__global__ void other(float* p) {{ *p = 0; }}\n").as_str());
    let tuning = tune_with(&input, Judge::Compiler, |text| [8, if is_hoisted(text) { 1 } else { 4 }, 0]);
    assert_eq!(tuning.limits[0], "the compiler's output has no `other`, so it is left out");
    let best = &tuning.suggestions[0];
    assert!(best.is_confirmed() && matches!(&best.kernels[..], [only] if only.kernel == "k"), "{best:?}");
}

/// The lines of the advice on `topic`, as they would read.
fn advised(text: &str, topic: Topic) -> Vec<String> {
    let advice = predicted(&analysis_with(text, for_gpu("gfx90a"))).advice;
    advice.into_iter().filter(|it| it.topic == topic).flat_map(|it| it.lines).map(|it| it.text).collect()
}

#[test]
fn arithmetic_is_advised_on_only_where_the_cheaper_form_means_the_same() {
    let text = "#define PI 3.14159265358979
__global__ void k(float* out, double* sums, const float* in, size_t n, int w) {
    const size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
    long row = i / w, col = i % w;
    unsigned long long seed = i * 0x9e3779b97f4a7c15;
    float x = in[row * n + col];
    float y = 0.5 * x + sin(x * PI) * 1e-3;
    sums[i] = 0.1 * x;
    out[i] = 1 / powf(x - 1, 2) + pow(y, 2.0f) + powf(x++, 2) + powf(x, 3) + (seed >> 60);
}";
    assert_eq!(advised(text, Topic::DoubleConstant), ["float y = 0.5f * x + sin(x * (float)PI) * 1e-3f;"]);
    assert_eq!(
        advised(text, Topic::Square),
        ["out[i] = 1 / ((x - 1) * (x - 1)) + (y * y) + powf(x++, 2) + powf(x, 3) + (seed >> 60);"]
    );
    assert_eq!(
        advised(text, Topic::WideIndex),
        ["const unsigned i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;", "int row = i / w, col = i % w;"]
    );
}

#[test]
fn restrict_is_priced_and_never_taken() {
    let text = "__global__ void k(float* a, float* b, float* __restrict__ c, float* d, float* e) {
    const int i = threadIdx.x;
    a[i] *= 2; b[i] *= 2; d[i] *= 2; e[i] *= 2;
}";
    let tuning = predicted(&analysis(text));
    let [advice] = &tuning.advice[..] else { panic!("{:?}", tuning.advice) };
    assert_eq!(advice.command.as_deref(), Some("restrict 1 a b d e"));
    assert!(advice.kernels[0].to_string().ends_with("round trips 4 -> 1"), "{advice:?}");
    assert_eq!(tuning.suggestions, []);
}

#[test]
fn a_bound_is_advised_for_the_launch_in_the_host_code() {
    let text = "__global__ void k(float* data, int n) {
    float line[160] = {};
    for (int t = 0; t < n; t++) {
        const float in = data[t * 256 + threadIdx.x];
        data[t * 256 + threadIdx.x] = line[0];
#pragma unroll
        for (int j = 1; j < 160; j++) line[j - 1] = fmaf(in, j, line[j]);
    }
}
void run(float* p) { k<<<1, 128>>>(p, 9); }";
    assert_eq!(advised(text, Topic::LaunchBound), ["__global__ __launch_bounds__(128) void k(float* data, int n) {"]);
}

#[test]
fn a_lower_unroll_count_is_advised_where_it_gains_waves() {
    let unrolled = KERNEL.replace("    for", "  #pragma unroll\r\n    for").replace("j < 4", "j < 16");
    for text in [&unrolled, &unrolled.replace("  #pragma unroll\r\n", "")] {
        let figures = |text: &str| [if text.contains("#pragma unroll 4") { 96 } else { 120 }, 1, 0];
        let advice = tune_with(&analysis(text.as_str()), Judge::Compiler, figures).advice;
        let [only] = &advice[..] else { panic!("{advice:?}") };
        assert_eq!((only.topic, only.lines.len(), &*only.lines[0].text), (Topic::Unroll, 1, "#pragma unroll 4"));
    }
}
