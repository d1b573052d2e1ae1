//! Random HIP kernels for property tests, valid by construction.
//!
//! They end, read nothing unset, stay in bounds, and do not race even when `a` and `b` are one buffer:
//! a thread touches only its own row of each, and barriers stand only where all threads arrive. There
//! is one statement to a line. The kernel is `k`, for 64 threads.

use std::fmt::Write;
use std::ops::Range;

use fastrand::Rng;

pub const THREADS: u32 = 64;
/// Elements of `a`, `b` and `words` that each thread owns.
pub const ROW: u32 = 16;
/// Elements of `in` and `table`, which any thread may read.
pub const TABLE: u32 = 256;

pub const PARAMETERS: &str = "float* a, float* b, unsigned* words, const float* __restrict__ in, \
                              const unsigned* __restrict__ table, hipTextureObject_t tex, int n, float gain";

const PRELUDE: &str = "#include <hip/hip_runtime.h>
struct Pair { float f; unsigned u; };
union Word { unsigned whole; unsigned short half[2]; unsigned char byte[4]; };
__device__ const unsigned primes[8] = {2, 3, 5, 7, 11, 13, 17, 19};
__device__ unsigned whole(float x) { return (unsigned)fminf(fabsf(x) * 16.0f, 1000.0f); }
__device__ float ramp(float x, unsigned k) { if (k & 1) return x * 0.5f; for (unsigned i = 0; i < (k & 3); i++) x += 1.0f; return x; }
__device__ __noinline__ unsigned scramble(unsigned x) { return x * 2654435761u >> 7; }
__device__ void swap(unsigned& x, unsigned& y) { unsigned t = x; x = y; y = t; }
__device__ void bump(float* p, float by) { if (p) *p += by; }
__device__ Pair flip(Pair p) { return Pair{p.f - 1.0f, p.u + 3u}; }
__device__ const unsigned& larger(const unsigned& x, const unsigned& y) { return x < y ? y : x; }
";

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Float,
    Unsigned,
    /// A small `int` that only its loop changes.
    Counter,
}

/// What the statements at some place may do.
#[derive(Clone, Default)]
struct Context {
    depth: usize,
    /// Some threads may not come here.
    divergent: bool,
    can_break: bool,
    labels: Vec<String>,
}

struct Generator {
    rng: Rng,
    text: String,
    /// The innermost last.
    variables: Vec<(String, Kind)>,
    scope_start: usize,
    fresh: usize,
    statements_left: usize,
}

/// A kernel of about `statements` statements.
pub fn random_kernel(seed: u64, statements: usize) -> String {
    let text = format!("{PRELUDE}extern \"C\" __global__ __launch_bounds__({THREADS}) void k({PARAMETERS}) {{\n");
    let rng = Rng::with_seed(seed);
    let mut generator =
        Generator { rng, text, variables: Vec::new(), scope_start: 0, fresh: 0, statements_left: statements };
    generator.body();
    generator.text
}

impl Generator {
    fn body(&mut self) {
        let top = Context::default();
        self.line(&top, format!("__shared__ float lds[{THREADS}];"));
        self.line(&top, format!("const int t = threadIdx.x, row = t * {ROW};"));
        self.line(&top, "float f0 = in[t], f1 = gain, local[4] = {1.0f, gain};");
        self.line(&top, "unsigned u0 = table[t], u1 = t;");
        self.line(&top, "Pair pair = {gain, 5u};");
        self.line(&top, "const int at = n & 7;");
        let first = [
            ("f0", Kind::Float),
            ("f1", Kind::Float),
            ("u0", Kind::Unsigned),
            ("u1", Kind::Unsigned),
            ("at", Kind::Counter),
        ];
        self.variables.extend(first.map(|(name, kind)| (name.to_owned(), kind)));
        while self.statements_left > 0 {
            self.statement(&top);
        }
        for (index, (name, kind)) in self.variables.clone().into_iter().enumerate() {
            let buffer = if kind == Kind::Float { "a" } else { "words" };
            self.line(&top, format!("{buffer}[row + {}] += {name};", index as u32 % ROW));
        }
        self.line(&top, "b[row] += pair.f + pair.u + local[0] + local[1] + local[2] + local[3];");
        self.text.push_str("}\n");
    }

    fn line(&mut self, context: &Context, text: impl AsRef<str>) {
        writeln!(self.text, "{}{}", "    ".repeat(context.depth + 1), text.as_ref()).unwrap();
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn name(&mut self, prefix: &str) -> String {
        self.fresh += 1;
        format!("{prefix}{}", self.fresh + 1)
    }

    fn variable(&mut self, kind: Kind) -> Option<String> {
        let names: Vec<String> = self.variables.iter().filter(|it| it.1 == kind).map(|it| it.0.clone()).collect();
        (!names.is_empty()).then(|| self.pick(&names))
    }

    /// An `int` from 0 up to `length`, a power of two.
    fn index(&mut self, length: u32, depth: u32) -> String {
        match (self.rng.u32(..3), self.variable(Kind::Counter)) {
            (0, _) if depth > 0 => format!("(int)({} & {}u)", self.unsigned(depth - 1), length - 1),
            (0 | 1, Some(counter)) => format!("(({counter} + {}) & {})", self.rng.u32(..3), length - 1),
            _ => self.rng.u32(..length.min(4)).to_string(),
        }
    }

    fn float_place(&mut self, depth: u32) -> String {
        match self.rng.u32(..8) {
            0 | 1 => format!("{}[row + {}]", self.pick(&["a", "b"]), self.index(ROW, depth)),
            2 => format!("local[{}]", self.index(4, depth)),
            3 => "pair.f".to_owned(),
            _ => self.variable(Kind::Float).unwrap(),
        }
    }

    fn unsigned_place(&mut self, depth: u32) -> String {
        match self.rng.u32(..6) {
            0 => format!("words[row + {}]", self.index(ROW, depth)),
            1 => "pair.u".to_owned(),
            _ => self.variable(Kind::Unsigned).unwrap(),
        }
    }

    fn float(&mut self, depth: u32) -> String {
        let below = depth.saturating_sub(1);
        match self.rng.u32(..if depth == 0 { 3 } else { 12 }) {
            0 => self.pick(&["0.0f", "1.0f", "0.5f", "2.0f", "-1.0f", "0.3f", "gain"]).to_owned(),
            1 | 2 => self.float_place(depth),
            3 => format!("in[{}]", self.index(TABLE, depth)),
            4 => format!("in[t + {}]", self.index(THREADS, depth)),
            5 => format!("tex2D<float>(tex, t + 0.5f, {})", self.index(ROW, depth)),
            6 => format!("({} ? {} : {})", self.condition(below), self.float(below), self.float(below)),
            7 => format!("ramp({}, {})", self.float(below), self.unsigned(below)),
            8 => format!("(float)({} & 255u)", self.unsigned(below)),
            _ => format!("({} {} {})", self.float(below), self.pick(&["+", "-", "*"]), self.float(below)),
        }
    }

    fn unsigned(&mut self, depth: u32) -> String {
        let below = depth.saturating_sub(1);
        let constant = self.pick(&[1, 2, 3, 4, 7, 8, 16, 31]);
        match self.rng.u32(..if depth == 0 { 4 } else { 16 }) {
            0 => self.pick(&["0u", "1u", "4u", "255u", "0x80000000u", "~0u", "(unsigned)t", "(unsigned)n"]).to_owned(),
            1 if let Some(counter) = self.variable(Kind::Counter) => format!("(unsigned){counter}"),
            1..=3 => self.unsigned_place(depth),
            4 => format!("table[{}]", self.index(TABLE, depth)),
            5 => format!("primes[{}]", self.index(8, depth)),
            6 => format!("whole({})", self.float(below)),
            7 => format!("({} ? {} : {})", self.condition(below), self.unsigned(below), self.unsigned(below)),
            8 => format!("larger({}, {})", self.unsigned_place(below), self.unsigned_place(below)),
            9 => format!(
                "{}({})",
                self.pick(&["scramble", "(unsigned)(short)", "(unsigned)(unsigned char)"]),
                self.unsigned(below)
            ),
            10 => format!("(unsigned)((int){} {} {constant})", self.unsigned(below), self.pick(&["/", "%", ">>"])),
            11..=13 => format!(
                "({} {} {constant}u)",
                self.unsigned(below),
                self.pick(&["+", "-", "*", "/", "%", "<<", ">>", "&", "|"])
            ),
            _ => format!(
                "({} {} {})",
                self.unsigned(below),
                self.pick(&["+", "-", "*", "&", "|", "^"]),
                self.unsigned(below)
            ),
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        let (below, relation) = (depth.saturating_sub(1), self.pick(&["<", "<=", ">", ">=", "==", "!="]));
        match self.rng.u32(..if depth == 0 { 4 } else { 7 }) {
            0 => format!("{} {relation} {}", self.float(below), self.float(0)),
            1 => format!("{} {relation} {}", self.unsigned(depth), self.unsigned(0)),
            2 => format!("(int){} {relation} {}", self.unsigned(depth), self.rng.i32(-2..40)),
            3 => format!("({} & {}u) != 0u", self.unsigned(below), 1 << self.rng.u32(..3)),
            4 => format!("!({})", self.condition(below)),
            _ => format!("({} {} {})", self.condition(below), self.pick(&["&&", "||"]), self.condition(below)),
        }
    }

    fn statement(&mut self, context: &Context) {
        const DEEPEST: usize = 3;
        self.statements_left = self.statements_left.saturating_sub(1);
        let can_nest = context.depth < DEEPEST && self.statements_left > 0;
        match self.rng.u32(..22) {
            0 | 1 if can_nest => self.branch(context),
            2 | 3 if can_nest => self.repeat(context),
            4 if can_nest => self.gotos(context),
            5 if !context.divergent => self.share(context),
            6 | 7 if context.divergent => self.jump(context),
            8..=11 => self.declare(context),
            12 | 13 => self.index_apart(context),
            _ => {
                let text = self.simple();
                self.line(context, text);
            }
        }
    }

    fn simple(&mut self) -> String {
        match self.rng.u32(..13) {
            0 => format!("swap({}, {});", self.unsigned_place(1), self.unsigned_place(1)),
            1 => format!("bump({} ? &{} : nullptr, {});", self.condition(0), self.float_place(1), self.float(1)),
            2 => format!("({} ? {} : {}) += 1u;", self.condition(0), self.unsigned_place(0), self.unsigned_place(0)),
            3 => "pair = flip(pair);".to_owned(),
            4 => {
                let (first, byte, second) = (self.unsigned(1), self.rng.u32(..4), self.unsigned(0));
                format!("{{ Word w; w.whole = {first}; w.byte[{byte}] = {second}; u1 ^= w.half[1] + w.whole; }}")
            }
            5..=8 => format!("{} {} {};", self.float_place(1), self.pick(&["=", "=", "+="]), self.float(2)),
            _ => format!("{} {} {};", self.unsigned_place(1), self.pick(&["=", "+=", "^="]), self.unsigned(2)),
        }
    }

    /// Half the time it hides a variable of an outer scope, where its own initialiser allows that.
    fn declare(&mut self, context: &Context) {
        let (kind, ty) = self.pick(&[(Kind::Float, "float"), (Kind::Unsigned, "unsigned")]);
        let value = if kind == Kind::Float { self.float(2) } else { self.unsigned(2) };
        let outer = self.variable(kind).filter(|name| !value.contains(name.as_str()));
        let outer = outer.filter(|name| self.variables[self.scope_start..].iter().all(|it| it.0 != *name));
        let name = outer.filter(|_| self.rng.bool()).unwrap_or_else(|| self.name(&ty[..1]));
        self.line(context, format!("{ty} {name} = {value};"));
        self.variables.push((name, kind));
    }

    /// A plain block that loads through an index of its own, named as an outer one is.
    fn index_apart(&mut self, context: &Context) {
        let (name, place) = (self.variable(Kind::Counter).unwrap(), self.unsigned_place(0));
        let value = Some(self.index(TABLE, 1)).filter(|it| !it.contains(&name)).unwrap_or("t".to_owned());
        self.line(context, format!("{{ const int {name} = {value}; {place} ^= table[{name}]; }}"));
    }

    /// `opening {`, some statements, and `} closing`.
    fn block(&mut self, outer: &Context, inner: &Context, opening: &str, closing: &str, statements: Range<usize>) {
        self.line(outer, format!("{opening} {{").trim_start());
        let start = std::mem::replace(&mut self.scope_start, self.variables.len());
        for _ in 0..self.rng.usize(statements) {
            self.statement(&Context { depth: outer.depth + 1, ..inner.clone() });
        }
        self.variables.truncate(std::mem::replace(&mut self.scope_start, start));
        self.line(outer, format!("}} {closing}").trim_end());
    }

    fn branch(&mut self, context: &Context) {
        let inner = Context { divergent: true, ..context.clone() };
        if self.rng.u32(..5) == 0 {
            let selector = self.unsigned(1);
            self.line(context, format!("switch ({selector} & 3u) {{"));
            for (label, closing) in [("case 0:", "break;"), ("case 2:", ""), ("default:", "")] {
                self.block(context, &inner, label, closing, 1..3);
            }
            return self.line(context, "}");
        }
        let opening = format!("if ({})", self.condition(2));
        self.block(context, &inner, &opening, "", 1..4);
        if self.rng.bool() {
            self.block(context, &inner, "else", "", 1..3);
        }
    }

    fn repeat(&mut self, context: &Context) {
        let is_uniform = !context.divergent && self.rng.bool();
        let inner = Context { divergent: !is_uniform, can_break: !is_uniform, ..context.clone() };
        let (fresh, count, step) = (self.name("i"), self.rng.u32(..7), self.rng.u32(1..4));
        let i = self.variable(Kind::Counter).filter(|_| self.rng.u32(..4) == 0).unwrap_or(fresh.clone());
        let heads = [
            format!("int {i} = 0; {i} < {count}; {i}++"),
            format!("int {i} = {count}; {i} >= 0; {i} -= {step}"),
            format!("int {i} = {count}; {i} != 0; --{i}"),
            format!("{fresh} = 1; {fresh} <= {count}; {fresh} += {step}"),
            format!("int {i} = 1; {i} < 20; {i} *= 3"),
            format!("int {i} = 0, end = n & 7; {i} < end; {i} += {step}"),
            format!("int {i} = n & 7; {i} != 0; {i}--"),
            format!("int {i} = t; {i} <= t + {count}; {i} += {step}"),
            format!("int {i} = t & 3; {i} < 9; {i} += {step}"),
            format!("int {i} = 0; {i} < {count} && {}; {i}++", self.condition(0)),
        ];
        let head = self.pick(&heads[..if is_uniform { 7 } else { heads.len() }]);
        let i = if head.starts_with("int") { i } else { fresh };
        if !head.starts_with("int") {
            self.line(context, format!("int {i} = 5;"));
        }
        if let Some(pragma) = self.pick(&[None, None, Some(""), Some(" 1"), Some(" 2"), Some(" 3")]) {
            writeln!(self.text, "#pragma unroll{pragma}").unwrap();
        }
        self.variables.push((i, Kind::Counter));
        self.block(context, &inner, &format!("for ({head})"), "", 1..5);
        self.variables.pop();
    }

    /// A jump over a block, or a loop of gotos that can be entered in its middle.
    fn gotos(&mut self, context: &Context) {
        let (label, condition) = (self.name("L"), self.condition(1));
        let mut inner = Context { divergent: true, ..context.clone() };
        inner.labels.push(label.clone());
        let is_loop = self.rng.bool();
        if is_loop {
            self.line(context, format!("int turns{label} = 0;"));
        }
        if self.rng.bool() {
            self.line(context, format!("if ({condition}) goto {label};"));
        }
        if is_loop {
            self.line(context, format!("top{label}:"));
        }
        self.block(context, &inner, "", "", 1..4);
        self.line(context, format!("{label}:"));
        inner.labels.pop();
        self.block(context, &inner, "", "", 0..3);
        if is_loop {
            self.line(context, format!("if (++turns{label} < 3) goto top{label};"));
        }
    }

    fn jump(&mut self, context: &Context) {
        let mut jumps: Vec<String> = context.labels.iter().map(|label| format!("goto {label}")).collect();
        jumps.extend(["break", "continue"].into_iter().filter(|_| context.can_break).map(str::to_owned));
        if !jumps.is_empty() {
            let text = format!("if ({}) {};", self.condition(1), self.pick(&jumps));
            self.line(context, text);
        }
    }

    fn share(&mut self, context: &Context) {
        let (value, place, neighbour) = (self.float(1), self.float_place(0), self.index(THREADS, 1));
        self.line(context, format!("lds[t] = {value};"));
        self.line(context, "__syncthreads();");
        self.line(context, format!("{place} += lds[(t + {neighbour}) % {THREADS}];"));
        self.line(context, "__syncthreads();");
    }
}
