//! Constraints and assertions that fail or cannot be decided. What those that hold choose is in `tests/language`.

use wavefit_core::options::Options;
use wavefit_core::rewrite::hoist::{Anchor, Fetches, Hoist};
use wavefit_core::rewrite::{self, Request};

use crate::support::{analysis, analysis_with};

const WIDE: &str = "template <class T> concept Wide = sizeof(T) >= 4;\n";
const NOT_WIDE: &str = "a constraint is not satisfied: `Wide<char>` is false, as `sizeof(T) >= 4` is false";

fn diagnostics(text: &str) -> Vec<String> {
    let analysis = analysis(text);
    let all = analysis.module.diagnostics.iter();
    all.map(|it| format!("{:?} {}: {}", it.severity, analysis.sources.line(it.span), it.message)).collect()
}

fn names(text: &str, kernel: Option<&str>) -> Vec<String> {
    let analysis = analysis_with(text, Options { kernel: kernel.map(str::to_owned), ..Options::default() });
    analysis.kernels().iter().map(|kernel| analysis.module.functions[kernel.function].name.clone()).collect()
}

#[test]
fn an_error_names_the_constraint_that_failed() {
    let cases = [
        ("__device__ void f(Wide auto); __device__ void f();", "f(*p);", "no `f` takes (char): "),
        ("template <Wide T> struct Box {};", "Box<char> box;", "there is no `Box<char>`: "),
        ("", "Wide auto copy = *p;", ""),
    ];
    for (declared, statement, start) in cases {
        let text = format!("{WIDE}{declared}\n__global__ void k(char* p) {{ {statement} }}");
        assert_eq!(diagnostics(&text), [format!("Error 3: {start}{NOT_WIDE}")]);
    }
    let launch = format!("{WIDE}__global__ void k(Wide auto* p) {{}}\nvoid run(char* p) {{ k<<<1, 1>>>(p); }}");
    assert_eq!(diagnostics(&launch), [format!("Error 3: no kernel fits this launch: {NOT_WIDE}")]);
}

#[test]
fn constrained_kernels_are_launched_named_and_guessed() {
    let text = "__global__ void k(std::integral auto* p, auto x) { *p = x; }";
    assert_eq!(names(&format!("{text} void run(long* p) {{ k<<<1, 1>>>(p, 1.f); }}"), None), ["k<long, float>"]);
    assert_eq!(names(text, Some("k<char, double>")), ["k<char, double>"]);
    assert_eq!(names(text, None), ["k<int, float>"]);
}

#[test]
fn a_constraint_that_cannot_be_decided_is_an_assumption_and_stops_rewrites() {
    let plan = |constraint: &str| {
        let analysis = analysis(format!(
            "template <class T> __device__ void touch(T* p) {{}}
            template <class T> requires {constraint} __device__ void touch(T* p) {{ *p = 0; }}
            __global__ void k(float* p, float* out) {{ int i = 0;
                touch(p);
                float x = *p;
                *out = x;
            }}"
        ));
        let hoist = Hoist::new(Anchor::Line(3), vec![Fetches::Line(5)]);
        let assumed: Vec<_> = analysis.module.kernels[0].assumptions.iter().map(|it| it.message.clone()).collect();
        (assumed.last().cloned(), rewrite::plan(&analysis, &Request::Hoist(hoist)).err().map(|it| it.message))
    };
    assert_eq!(plan("(sizeof(T) == 1)"), (None, None));
    assert_eq!(plan("Absent<T> && (sizeof(T) == 1)"), (None, None));
    let doubt = "the constraint `(!Absent<T>)` cannot be decided; taken as false";
    assert_eq!(plan("(!Absent<T>)"), (Some(doubt.into()), Some(format!("{doubt}, so a compiler may make other code"))));
}

#[test]
fn an_unknown_concept_takes_any_type() {
    for function in
        ["template <Tile T> __device__ void f(T* p) { *p = 1; }", "__device__ void f(Tile auto* p) { *p = 1; }"]
    {
        let module = analysis(format!("{function} __global__ void k(float* p) {{ f(p); }}")).module;
        assert_eq!(module.diagnostics, []);
        assert_eq!(module.kernels[0].assumptions[0].fix.advice().unwrap(), "add the definition of Tile");
        assert!(module.kernels[0].undecided.is_some());
    }
}

#[test]
fn concepts_without_end_meet_a_limit() {
    let doubling: String = (1..60)
        .map(|n| format!("template <class T> concept C{n} = C{0}<T> && (C{0}<T> || C{0}<T*>); ", n - 1))
        .collect();
    for concepts in [
        "template <class T> concept C59 = C59<T>;",
        "template <class T> concept C59 = requires(T t) { f(t); };",
        &format!("template <class T> concept C0 = true; {doubling}"),
    ] {
        let text = format!(
            "{concepts} __device__ void f(C59 auto) {{}} __device__ void f(C59 auto) requires true {{}}
            __global__ void k() {{ f(1); }}"
        );
        let said = diagnostics(&text);
        assert!(said.len() == 1 && said[0].contains("the limit"), "{said:?}");
    }
}

/// As clang 22 gives them.
#[test]
fn constraints_are_mangled() {
    let text = "template <class T> concept Number = sizeof(T) >= 4;
        template <class T, class U> concept Same = __is_same(T, U);
        namespace n { template <class T> concept Big = true; struct P { int x, y; }; }
        template <Same<int> T, int N> __global__ void a(T*) {}
        template __global__ void a<int, 3>(int*);
        __global__ void b(auto* p, Number auto x) {}
        template __global__ void b(float*, int);
        template <n::Big T, n::Big U> __global__ void c(T*, U*, n::P) {}
        template __global__ void c(float*, int*, n::P);
        template <class T, int N> requires (N > 2 && sizeof(T) == 4) || n::Big<T> __global__ void d(T*) {}
        template __global__ void d<float, 3>(float*);
        template <Number... T> __global__ void e(T...) {}
        template __global__ void e(float, int);
        template <class T, int N> __global__ void f(T*) requires (N % 4 == 0) && (!Same<T, int>) {}
        template __global__ void f<float, 4>(float*);
        template <n::P Size> __global__ void g() {}
        template __global__ void g<n::P{3, 0}>();";
    let symbols: Vec<_> = analysis(text).module.kernels.into_iter().map(|kernel| kernel.symbol).collect();
    let expected = [
        "_Z1aITk4SameIiEiLi3EEvPT_",
        "_Z1bIfTk6NumberiEvPT_T0_",
        "_Z1cITkN1n3BigEfTkNS0_3BigEiEvPT_PT0_NS0_1PE",
        "_Z1dIfLi3EQooaagtT0_Li2EeqstT_Li4Esr1nE3BigIS0_EEvPS0_",
        "_Z1eITpTk6NumberJfiEEvDpT_",
        "_Z1fIfLi4EEvPT_QaaeqrmT0_Li4ELi0Ent4SameIS0_iE",
        "_Z1gIXtlN1n1PELi3EEEEvv",
    ];
    assert_eq!(symbols, expected);
}

#[test]
fn a_false_assertion_is_an_error_in_every_scope() {
    let assertion = "\nstatic_assert(N == 4, \"four \" \"only\");";
    for text in [
        format!("const int N = 3; {assertion} __global__ void k() {{}}"),
        format!("__global__ void k() {{ const int N = 3; {assertion} }}"),
        format!(
            "struct Base {{ enum {{ N = 3 }}; }}; struct Tile : Base {{ {assertion} }}; __global__ void k(Tile t) {{}}"
        ),
        format!("template <int N> struct Tile {{ {assertion} }}; __global__ void k() {{ Tile<4> a; Tile<3> b; }}"),
        format!("template <int N> __global__ void k() {{ {assertion} }} template __global__ void k<3>();"),
        format!(
            "__global__ void k() {{}} template <int N> void go() {{ {assertion} k<<<1, 1>>>(); }} void run() {{ go<3>(); }}"
        ),
    ] {
        assert_eq!(diagnostics(&text), ["Error 2: this `static_assert` fails: four only"], "{text}");
    }
}

#[test]
fn an_assertion_that_rests_on_a_guess_is_no_error() {
    let kernel = "template <int N> __global__ void k() { static_assert(N == 5); }";
    let warning = ["Warning 1: this `static_assert` fails: `N == 5` is false"];
    assert_eq!(diagnostics(kernel), warning);
    assert_eq!(diagnostics(&format!("{kernel} template __global__ void k<SIZE>();")), warning);
    let unknown = "template <class T> __device__ void f(T) { static_assert(sizeof(T) == 96); }
        __global__ void k(Absent x) { static_assert(SIZE == 5); f(x); }";
    assert_eq!(diagnostics(unknown), [""; 0]);
}

/// The first function is taken for the call here, and the second by a compiler.
#[test]
fn no_rewrite_goes_by_a_lenient_reading() {
    let refusal = |declared: &str, first: &str| {
        let analysis = analysis(format!(
            "{declared} template <class T> {first} {{}}
            __device__ void put(float* p, double v, ...) {{ *p = v; }}
            __global__ void k(float* p, float* out, float v) {{ int i = 0;
                put(p, v);
                float x = *p;
                *out = x;
            }}"
        ));
        let hoist = Hoist::new(Anchor::Line(3), vec![Fetches::Line(5)]);
        rewrite::plan(&analysis, &Request::Hoist(hoist)).err().map(|it| it.message)
    };
    let narrowing =
        "whether `int{v}` is valid is judged by fewer rules than C++ has, so a compiler may make other code";
    let [constrained, detected] =
        ["__device__ void put(float*, T)", "__device__ auto put(float*, T v) -> decltype(int{v}, void())"];
    assert_eq!(refusal("", &format!("requires requires(T v) {{ int{{v}}; }} {constrained}")).unwrap(), narrowing);
    assert!(refusal("", detected).unwrap().contains("fewer rules"));
    assert_eq!(refusal("", &format!("requires requires(T v) {{ v + v * 2; }} {constrained}")), None);

    let sized = format!("requires (sizeof(S) > 8) {constrained}");
    let padded = |base: &str| format!("struct B {{ {base} int a; char b; }}; struct S : B {{ char c; }};");
    assert!(refusal(&padded("__device__ B() {}"), &sized).unwrap().contains("laid out otherwise"));
    assert_eq!(refusal(&padded(""), &sized), None);
}

#[test]
fn an_assertion_that_a_compiler_may_pass_is_no_error() {
    for text in [
        "template <class T> concept Narrow = requires(T a) { int{a}; }; static_assert(!Narrow<double>);",
        "struct E {}; struct S { [[no_unique_address]] E e; int x; }; static_assert(sizeof(S) == 4);",
        "struct B { int a; }; struct S : virtual B { int c; }; static_assert(sizeof(S) == 16);",
        "static_assert(__cplusplus >= 202002L);",
        "template <class T> struct S { constexpr S(T) {} T x = 0; }; S(int) -> S<double>; static_assert(sizeof(S(1)) == 8);",
        "typedef int I __attribute__((aligned(16))); struct S { char c; I x; }; static_assert(sizeof(S) == 32);",
        "static_assert(sizeof(L\"ab\") == 12);",
        "constexpr bool now() { return __builtin_is_constant_evaluated(); } static_assert(now());",
        "struct S { S() = default; S(const S&) {} }; static_assert(!__is_trivially_copyable(S));",
        "enum E : short { e }; static_assert(sizeof(__underlying_type(E)) == 2);",
        "struct A { struct P { static constexpr int f(); }; }; struct B { struct P { static constexpr int f(); }; };
        constexpr int A::P::f() { return 1; } constexpr int B::P::f() { return 2; } static_assert(B::P::f() == 2);",
        "namespace a { namespace d { constexpr int f(); } constexpr int d::f() { return 1; } }
        namespace b { namespace d { constexpr int f(); } constexpr int d::f() { return 2; } } static_assert(b::d::f() == 2);",
        "namespace a::inline b { constexpr int x = 3; } static_assert(a::x == 3);",
    ] {
        let found = diagnostics(&format!("{text} __global__ void k() {{}}"));
        assert!(found.iter().all(|it| it.starts_with("Warning")), "{text}: {found:?}");
    }
}

#[test]
fn a_constraint_on_what_a_built_in_takes_is_an_assumption() {
    let module = analysis(
        "template <class T> requires requires(T* p) { atomicAdd(p, *p); } __device__ void add(T* p) { *p = 1; }
        __global__ void k(short* p) { add(p); }",
    )
    .module;
    assert_eq!(module.kernels[0].assumptions[0].message, "`atomicAdd` is taken to accept (short*, short)");
}
