//! The tuner with a compiler as its judge. The compiler here is a script, so that its verdicts are known.

use wavefit_core::remote::{Compiled, CompiledKernel, Program};
use wavefit_core::rewrite::tune::{Judge, Next, Tuner, Tuning};
use wavefit_core::target::{Target, Usage};

use crate::support::analysis;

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
    };
    let (compiler, target) = ("a script".to_owned(), "gfx1100".to_owned());
    Compiled {
        compiler,
        target,
        kernels: vec![kernel],
        diagnostics: Vec::new(),
        listing: String::new(),
        milliseconds: 0,
    }
}

/// Every variant with the hoist gets `hoisted`, and every other the input's figures.
fn tune(hoisted: Figures) -> Tuning {
    let mut tuner = Tuner::new(&analysis(KERNEL), Judge::Compiler).unwrap();
    let judge =
        |it: &Program| Ok(compiled(it, if it.files[0].text.contains("in_early") { hoisted } else { [8, 4, 0] }));
    loop {
        match tuner.advance() {
            Next::Working(_) => {}
            Next::Compile(programs) => tuner.judge(programs.iter().map(judge).collect()),
            Next::Done => return tuner.outcome().unwrap(),
        }
    }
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
