//! The middle end: that it keeps a kernel's meaning, and that it does what LLVM does.

use wavefit_core::check::{self, Settings, Verdict};
use wavefit_core::ir::{Binary, Cfg, Function, Loops, Op, Space, Type};
use wavefit_core::opt::{self, Optimized};

use crate::random_kernel::random_kernel;
use crate::support::analysis;

/// Optimises the first kernel of `text`, and checks the result against the source in the interpreter.
fn optimise_and_check(text: &str, most_trials: u32) -> Optimized {
    let (before, mut after) = (analysis(text), analysis(text));
    let id = before.module.kernels[0].function;
    let optimized = opt::optimize(&before.module, id, &opt::Settings::default());
    for (id, function) in optimized.callees.iter().map(|(id, callee)| (*id, callee)).chain([(id, &optimized.function)])
    {
        after.module.functions[id] = function.clone();
    }
    let verdict = check::kernels(&before, &after, Settings { most_trials, ..Settings::default() }).remove(0).verdict;
    let is_sound =
        matches!(&verdict, Verdict::Same(coverage) if coverage.notes.iter().all(|note| note.contains("fuses")));
    assert!(is_sound, "{verdict}\n{text}\n{}", optimized.function);
    optimized
}

fn source(declarations: &str, body: &str) -> String {
    format!(
        "{declarations}\n__global__ __launch_bounds__(32) void k(float* out, const float* in, int n) {{ int t = threadIdx.x;\n{body}\n}}"
    )
}

fn optimised_with(declarations: &str, body: &str) -> Function {
    optimise_and_check(&source(declarations, body), 2).function
}

fn optimised(body: &str) -> Function {
    optimised_with("", body)
}

fn count(function: &Function, is_wanted: impl Fn(Op) -> bool) -> usize {
    function.insts.values().filter(|inst| is_wanted(inst.op)).count()
}

fn loads(function: &Function) -> usize {
    count(function, |op| matches!(op, Op::Load(_)))
}

fn loops(function: &Function) -> usize {
    Loops::new(&Cfg::of(function)).all.len()
}

fn names(function: &Function) -> Vec<&str> {
    function.values.keys().filter_map(|value| function.names[value].as_deref()).collect()
}

/// Each warning, after its line.
fn warnings(declarations: &str, body: &str) -> Vec<String> {
    let read = analysis(source(declarations, body));
    let optimized = opt::optimize(&read.module, read.module.kernels[0].function, &opt::Settings::default());
    optimized.warnings.iter().map(|it| format!("{}: {}", read.sources.line(it.span), it.message)).collect()
}

/// `WAVEFIT_CASES` asks for a longer run.
#[test]
fn random_kernels_keep_their_meaning() {
    let cases = std::env::var("WAVEFIT_CASES").map_or(60, |cases| cases.parse().unwrap());
    for seed in 0..cases {
        optimise_and_check(&random_kernel(seed, 4 + seed as usize % 28), 2);
    }
}

#[test]
fn an_array_indexed_by_unrolled_loops_leaves_memory_and_names_its_values() {
    let function = optimised(
        "float acc[4][3] = {};
         for (int k = 0; k < n; k++) for (int i = 0; i < 4; i++) for (int j = 0; j < 3; j++) acc[i][j] += in[k + i] * j;
         for (int i = 0; i < 12; i++) out[t * 12 + i] = acc[i / 3][i % 3];",
    );
    assert_eq!((function.slots.len(), loops(&function)), (0, 1));
    assert!(names(&function).contains(&"acc[3][2]"));
}

#[test]
fn one_dynamic_index_keeps_an_array_in_memory() {
    assert_eq!(optimised("float a[4] = {}; a[t & 3] = in[t]; out[t] = a[n & 3];").slots.len(), 1);
}

#[test]
fn the_outermost_variable_names_a_value() {
    let function = optimised_with(
        "__device__ float twice(float x) { float y = x + x; return y; }",
        "float f1, f2; { float4 t_ = ((const float4*)in)[t]; f1 = t_.x; } f2 = twice(f1); out[t] = f2;",
    );
    let names = names(&function);
    assert!(["f1", "f2"].iter().all(|name| names.contains(name)), "{names:?}");
    assert!(!["t_.x", "x", "y"].iter().any(|name| names.contains(name)), "{names:?}");
}

#[test]
fn inlined_code_remembers_its_calls() {
    let function = optimised_with(
        "__device__ float inner(float x) { return x * x; } __device__ float outer(float x) { return inner(x); }",
        "out[t] = outer(in[t]);",
    );
    let product = function.insts.values().find(|inst| inst.op == Op::Binary(Binary::FMul)).unwrap();
    assert_eq!(function.call_chain(product.origin).count(), 3);
}

#[test]
fn only_noinline_and_recursive_calls_stay() {
    let declarations = "__device__ __noinline__ float kept(float x) { return x + 1; }
        __device__ float gone(float x) { return x + 2; }
        __device__ float deep(int n) { return n ? deep(n - 1) * 2 : 1; }";
    let body = "float (*f)(float) = gone; out[t] = kept(f(in[t])) + deep(n & 3);";
    let optimized = optimise_and_check(&source(declarations, body), 2);
    let mut callees: Vec<&str> = optimized.callees.iter().map(|(_, callee)| &*callee.name).collect();
    callees.sort();
    assert_eq!(callees, ["deep", "kept"]);
    assert_eq!(count(&optimized.function, |op| op == Op::CallIndirect), 0);
}

#[test]
fn punned_and_indirect_variables_are_promoted() {
    let function = optimised(
        "union { double d; unsigned u[2]; unsigned char c[8]; } pun; pun.d = in[t]; pun.c[5] ^= 1;
         float x = 1, y = 2, *p = n & 1 ? &x : &y, **pp = &p; **pp += pun.u[1];
         out[t] = x - y + pun.d;",
    );
    assert_eq!(function.slots.len(), 0);
}

#[test]
fn a_long_loop_is_unrolled_in_full_only_for_a_pragma_or_a_private_array() {
    let sum = "for (int i = 0; i < 200; i++) s += in[t * i]; out[t] = s;";
    assert_eq!(loops(&optimised(&format!("float s = 0; {sum}"))), 1);
    assert_eq!(loops(&optimised(&format!("float s = 0;\n#pragma unroll\n{sum}"))), 0);
    assert_eq!(loops(&optimised("float a[200]; for (int i = 0; i < 200; i++) a[i] = in[t * i]; out[t] = a[7];")), 0);
}

#[test]
fn a_pragma_with_a_count_gives_that_many_copies() {
    let sum = |copies, bound| {
        optimised(&format!(
            "float s = 0;\n#pragma unroll {copies}\nfor (int i = 0; i < {bound}; i++) s += in[t + i * 32]; out[t] = s;"
        ))
    };
    let shapes = [sum(1, "4"), sum(4, "64"), sum(4, "n")].map(|function| (loops(&function), loads(&function)));
    assert_eq!(shapes, [(1, 1), (1, 4), (2, 5)]);
}

#[test]
fn loops_that_halve_or_start_anywhere_have_a_count() {
    let body = "float s = 0; for (int d = 16; d; d >>= 1) s += in[d]; for (int y = n - 2; y <= n + 2; y++) s += in[y]; out[t] = s;";
    assert_eq!(loops(&optimised(body)), 0);
}

#[test]
fn a_load_is_repeated_only_after_a_store_that_may_change_it() {
    assert_eq!(loads(&optimised("float x = in[t]; if (n > 3) x *= in[t]; out[t] = x; out[t + 32] = out[t];")), 1);
    assert_eq!(loads(&optimised("out[t] = in[t]; out[t + 32] = in[t];")), 2);
}

#[test]
fn neighbouring_elements_share_an_address() {
    let function = optimised("int i = t * n; out[t] = in[i - 1] + in[i] + in[i + 1];");
    assert_eq!(count(&function, |op| op == Op::Offset), 2);
}

#[test]
fn cheap_branches_become_selects_but_loads_stay_guarded() {
    assert_eq!(optimised("float x = in[t]; if (x > 0.5f && t < n) x *= 2; out[t] = x;").blocks.len(), 1);
    assert!(optimised("out[t] = t < n ? in[t] : 0;").blocks.len() > 1);
}

#[test]
fn a_load_in_each_arm_becomes_one() {
    let function = optimised("out[t] = t < n ? in[t] : in[n];");
    assert_eq!((function.blocks.len(), loads(&function)), (1, 1));
}

#[test]
fn a_loop_that_no_thread_repeats_is_no_loop() {
    assert_eq!(loops(&optimised("for (int i = t; i < 20; i += 32) out[i] = in[i];")), 0);
}

#[test]
fn pointers_get_their_spaces() {
    let function = optimised(
        "__shared__ float tile[64]; float* p = tile + t;
         for (int i = 0; i <= (n & 1); i++, p += 32) *p = in[t];
         *(float*)((unsigned long long)out + 4 * t) = tile[t];",
    );
    let accesses = function.insts.values().filter(|inst| matches!(inst.op, Op::Load(_) | Op::Store(_)));
    assert_eq!(accesses.filter(|inst| function.ty(inst.args[0]) == Type::Ptr(Space::Generic)).count(), 0);
}

#[test]
fn only_a_certain_read_of_an_unset_variable_is_a_warning() {
    assert_eq!(warnings("", "float x;\nout[t] = x;"), ["4: `x` is read before it is set"]);
    assert_eq!(warnings("", "float a[2]; a[0] = 1;\nout[t] = a[1];"), ["4: `a[1]` is read before it is set"]);
    assert_eq!(warnings("", "float x = ; out[t] = x;"), [""; 0]);
    assert_eq!(warnings("", "float x; if (n) x = 1; out[t] = x;"), [""; 0]);
    assert_eq!(warnings("struct P { float a, b; };", "P p; p.a = 1; P q = p; out[t] = q.a;"), [""; 0]);
}

#[test]
fn unrolling_stops_at_a_stated_limit() {
    let warnings = warnings("", "\n#pragma unroll 1000000\nfor (int i = 0; i < 1000000; i++) out[i] = in[i];");
    assert!(matches!(&warnings[..], [only] if only.contains("limit of 500000")), "{warnings:?}");
}

const LARGE_ARGUMENT: &str = "struct Big { float v[100]; __device__ float& at(int i) { return v[i]; } };
    __device__ void bump(Big& big, int i) { big.v[i] += 1; }
    __device__ float peek(Big& big, int i) { return big.v[i]; }";

/// The kernel that takes a `Big` and starts with `statement`, after checking it against one that copies it by hand.
fn with_large_argument(statement: &str) -> Function {
    let kernel = |parameter: &str, copy: &str| {
        format!(
            "{LARGE_ARGUMENT}\n__global__ __launch_bounds__(32) void k(float* out, Big {parameter}) {{
                {copy} int t = threadIdx.x; {statement}; out[t] += big.v[t] + big.v[(t + 1) % 32];
            }}"
        )
    };
    let (text, by_hand) = (kernel("big", ""), kernel("given", "Big big = given;"));
    let verdict = check::kernels(&analysis(by_hand), &analysis(&*text), Settings::default()).remove(0).verdict;
    assert!(verdict.is_same(), "{statement}: {verdict}");
    optimise_and_check(&text, 2).function
}

#[test]
fn a_large_argument_that_anything_changes_is_each_threads_own() {
    for statement in ["big.v[t] = 1", "bump(big, t)", "big.at(t) = 1", "[&] { big.v[t] = 1; }()"] {
        assert_eq!(with_large_argument(statement).slots.len(), 1, "{statement}");
    }
}

#[test]
fn a_large_argument_that_is_only_read_stays_where_it_is() {
    for statement in ["out[t] = peek(big, t)", "out[t] = big.at(t)", "[&] { out[t] = big.v[t]; }()"] {
        assert_eq!(with_large_argument(statement).slots.len(), 0, "{statement}");
    }
}
