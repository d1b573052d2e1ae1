//! Random rewrites of random kernels change no result. The checker is the judge.
//!
//! `WAVEFIT_CASES` sets how many rewritten kernels are compared, and `WAVEFIT_SEED` the first kernel.

use std::collections::BTreeMap;

use fastrand::Rng;
use wavefit_core::check::{self, Settings, Verdict};
use wavefit_core::options::Options;
use wavefit_core::report::Analysis;
use wavefit_core::rewrite::hoist::{self, Anchor, Fetches, Hoist};
use wavefit_core::rewrite::*;

use crate::random_kernel::random_kernel;
use crate::support::analysis_with;

const CASES: u64 = 300;
/// Steps that are applied to one kernel, each to the result of the last, and requests tried for them.
const STEPS: usize = 5;
const ATTEMPTS: usize = 40;
/// How often each is tried. Hoists are refused most often, and the one-line steps never.
const KINDS: [(&str, usize); 9] = [
    ("hoist", 20),
    ("sink", 10),
    ("remat", 5),
    ("split", 2),
    ("split-loop", 8),
    ("blend", 5),
    ("cap", 1),
    ("barrier", 1),
    ("pin", 2),
];

/// What the generator lacks for these rewrites: constants, chains, wide loads and busy arrays.
const DECLARATIONS: &str = "    const int near = (t * 3 + n % 5 + 5) & 63, far = near / 2 + t;
    int lane = threadIdx.x & 7, spot = threadIdx.x / 8 + lane;
    const float4 wide = ((const float4*)in)[t];
    float4 taps[2];
    for (int j = 0; j < 2; j++) taps[j] = ((const float4*)in)[near ^ j];
    f1 += wide.x + wide.y + wide.z + taps[0].x + taps[1].y + taps[1].z;
    float late = in[far], grid[2][4] = {};
    unsigned stack[8] = {}, top = 0;
";
const USES: [&str; 20] = [
    "f0 += in[far] + in[spot];",
    "u0 += table[near + lane];",
    "lane = (lane + 1) & 7;",
    "f1 += wide.w;",
    "f0 -= taps[u0 & 1].w;",
    "f0 += late;",
    "for (int j = 0; j < 7 && stack[(j + top) & 7] > u0; j++) stack[j] = stack[j + 1];",
    "for (unsigned j = stack[lane] & 3; j > 0; j -= 1 + (grid[j & 1][stack[j] & 3] > 9)) { u1 += j; if (j == 1) break; }",
    "if (u1 & 1) switch (stack[top & 7] & 1) { case 0: u0++; }",
    "u1 += near;",
    "late = b[row + 1];",
    "if (f0 > f1) grid[u0 & 1][lane & 3] += f1;",
    "grid[1][u1 & 3] = grid[u0 & 1][2] + 1.0f;",
    "if (grid[0][u1 & 3] > 0.5f) u1++; else grid[lane & 1][0]++;",
    "stack[top++ & 7] = u0;",
    "u1 ^= stack[--top & 7];",
    "top = stack[top & 7] + (top < 4 ? stack[lane] : 0);",
    "if (u1 & 2) { stack[lane] ^= top; }",
    "if (u0 & 4) stack[spot & 7] = top++;",
    "for (int j = 0; j < (n & 3); j++) stack[j] += lane;",
];
const RESULTS: &str = "    b[row + 2] += late + wide.w + taps[0].w + grid[0][0] + grid[0][2] + grid[1][1] + grid[1][3];
    words[row + 3] += top + stack[0] + stack[3] + stack[6] + far + spot;
}
";

fn kernel(rng: &mut Rng) -> String {
    let plain = random_kernel(rng.u64(..), rng.usize(4..24));
    let (head, body) = plain.split_at(plain.find("    Pair pair").unwrap());
    let mut text = format!("{head}{DECLARATIONS}");
    for line in body.strip_suffix("}\n").unwrap().lines() {
        text.extend([line, "\n"]);
        if line.ends_with([';', '{']) && !line.contains("switch") && rng.u32(..4) == 0 {
            text.extend(["    ", rng.choice(USES).unwrap(), "\n"]);
        }
    }
    text + RESULTS
}

fn request(rng: &mut Rng, kind: &str, analysis: &Analysis, text: &str) -> Option<Request> {
    let lines: Vec<(u32, &str)> =
        (1..).zip(text.lines()).skip_while(|(_, line)| !line.contains("__global__")).collect();
    let (any, _) = *rng.choice(&lines)?;
    let starts_loop = lines.iter().filter(|(_, line)| line.trim_start().starts_with("for")).map(|&(number, _)| number);
    let repeated = rng.choice(starts_loop.collect::<Vec<_>>());
    let name = rng.choice(["f0", "f1", "u0", "u1", "late", "far", "near", "spot", "stack", "grid", "local", "pair"])?;
    let variables = if rng.bool() { vec![name.to_owned()] } else { Vec::new() };
    let at = |line| Selection { line, variables: variables.clone(), file: None };
    Some(match kind {
        "hoist" => Request::Hoist(random_hoist(rng, analysis, any)?),
        "sink" => Request::Sink(Sink { selection: at(Some(any).filter(|_| variables.is_empty() && rng.u32(..8) > 0)) }),
        "remat" => Request::Remat(Remat { selection: at(Some(any).filter(|_| rng.u32(..4) > 0)), operations: None }),
        "split" => Request::Split(Split::default()),
        "split-loop" => Request::SplitLoop(SplitLoop {
            selection: at(repeated),
            form: rng.choice([Form::Lds, Form::Private, Form::Copy])?,
        }),
        "blend" => Request::Blend(Blend {
            selection: Selection { variables: vec![rng.choice(["stack", "grid", "local"])?.to_owned()], ..at(None) },
        }),
        "cap" => Request::Cap(Cap { waves: Some(rng.u32(1..=8)), exactly: rng.bool(), ..Cap::default() }),
        "barrier" if rng.bool() => {
            Request::Barrier(Barrier { selection: Selection::line(repeated?), each_iteration: true })
        }
        "barrier" => Request::Barrier(Barrier { selection: Selection::line(any), each_iteration: false }),
        _ => Request::Pin(Pin { selection: at(if rng.bool() { repeated } else { Some(any) }), floats: true }),
    })
}

fn random_hoist(rng: &mut Rng, analysis: &Analysis, line: u32) -> Option<Hoist> {
    let fetch = rng.choice(hoist::fetches(analysis))?;
    let above = |rng: &mut Rng, line: u32| Anchor::Line(line.saturating_sub(rng.u32(1..12)).max(1));
    let (at, first) = (fetch.excerpt.at.line, Some(rng.u32(1..4)).filter(|_| rng.bool()));
    Some(match rng.u32(..6) {
        0 => Hoist::new(above(rng, line), vec![Fetches::Statement(line)]),
        1 => Hoist::new(Anchor::Batches(rng.u32(2..4)), vec![Fetches::Handle(fetch.handle?)]),
        2 => Hoist { first, ..Hoist::new(above(rng, at), vec![Fetches::Handle(fetch.handle?)]) },
        _ => Hoist::new(above(rng, at), vec![Fetches::Line(at)]),
    })
}

/// Applies some steps to one kernel, and counts each under its kind.
fn rewrite_and_compare(seed: u64, counts: &mut BTreeMap<&str, u64>) -> Result<(), String> {
    let mut rng = Rng::with_seed(seed);
    let target = rng.choice(["gfx90a", "gfx1100", "gfx1100", "sm_90"]).map(str::to_owned);
    let options = Options { target, no_contraction: rng.bool(), ..Options::default() };
    let mut text = kernel(&mut rng);
    let (mut before, mut steps) = (analysis_with(&*text, options.clone()), 0);
    let weighted: Vec<&str> = KINDS.iter().flat_map(|&(kind, weight)| std::iter::repeat_n(kind, weight)).collect();
    for _ in 0..ATTEMPTS {
        let kind = *rng.choice(&weighted).unwrap();
        let Some(request) = request(&mut rng, kind, &before, &text).filter(|_| steps < STEPS) else { continue };
        let Some(plan) = plan(&before, &request).ok().filter(|plan| !plan.edits.is_empty()) else { continue };
        let rewritten = String::from_utf8(plan.apply(&before.sources).unwrap()).unwrap();
        let after = analysis_with(&*rewritten, options.clone());
        match &check::kernels(&before, &after, Settings { most_trials: 2, ..Settings::default() })[0].verdict {
            Verdict::Same(_) => *counts.entry(kind).or_default() += 1,
            // The checker also tries workgroups of several rows, whose threads share what each takes for its own.
            Verdict::Unchecked { reason } if reason.contains("race") => {}
            verdict => return Err(format!("seed {seed}, {}: {verdict}\n{text}\n{rewritten}", request.command())),
        }
        (text, before, steps) = (rewritten, after, steps + 1);
    }
    Ok(())
}

#[test]
fn random_steps_change_no_result() {
    let setting = |name, default| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let (cases, mut counts, mut failures) = (setting("WAVEFIT_CASES", CASES), BTreeMap::new(), Vec::new());
    let mut seeds = setting("WAVEFIT_SEED", 0)..;
    while counts.values().sum::<u64>() < cases && failures.len() < 10 {
        failures.extend(rewrite_and_compare(seeds.next().unwrap(), &mut counts).err());
    }
    println!("{counts:?}, up to seed {}", seeds.start);
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(
        cases < CASES || KINDS.iter().all(|(kind, _)| counts.contains_key(kind)),
        "a rewrite never applied: {counts:?}"
    );
}

#[test]
fn a_counter_that_each_iteration_starts_afresh_stays_in_its_loop() {
    let text = "__global__ void k(int* out, int n) {
        int sum = 0;
        for (int i = 0; i < n; i++) {
            int turns = 0;
            turns += i;
            sum += turns;
        }
        out[0] = sum;
    }";
    let request = Request::Hoist(Hoist::new(Anchor::Line(2), vec![Fetches::Statement(4)]));
    let refusal = plan(&analysis_with(text, Options::default()), &request).unwrap_err();
    assert!(refusal.message.contains("uses `turns`, which line 5 changes"), "{}", refusal.message);
}

#[test]
fn a_statement_that_never_runs_is_not_brought_to_life() {
    let text = "__global__ void k(int* out) {
        int value = 0;
        goto done;
        value = 1;
    done:
        out[0] = value;
    }";
    let request = Request::Hoist(Hoist::new(Anchor::Line(2), vec![Fetches::Statement(4)]));
    let refusal = plan(&analysis_with(text, Options::default()), &request).unwrap_err();
    assert_eq!(refusal.message, "`value = 1;` on line 4 never runs where it is");
}
