//! The memory accesses of a kernel by their place in the source, with each one's form in words.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Excerpt;
use crate::analysis::pattern::{Chosen, Distance, Factor, Spacing};
use crate::ir::{Binary, Compare, Effects, Function, Op, Value};
use crate::predict::memory::{Form, LaneLoop, Lowered, Operation};
use crate::prose::count;
use crate::source::{Diagnostic, Sources, Span};
use crate::target::Target;

/// Levels of arithmetic that are written out to name a value.
const SPELLED_DEPTH: u32 = 2;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MemoryAccess {
    #[serde(flatten)]
    pub excerpt: Excerpt,
    pub operation: Operation,
    pub form: Form,
    pub masked: bool,
    /// For one lane.
    pub bytes: u32,
    /// How many times unrolling and inlining repeat it.
    pub copies: u32,
    pub stride_bytes: Option<i64>,
    pub cache_lines: Option<u32>,
    pub bank_ways: Option<u32>,
    pub lane_loop: Option<LaneLoop>,
    /// Why it has this form, or what that costs.
    pub note: String,
}

/// The copies of one access in the source that take one form.
struct Copies<'a> {
    worst: &'a Lowered,
    count: u32,
    varies: bool,
}

/// One entry for each access in the source and each form that its copies take, and the warnings among them.
pub fn describe(
    sources: &Sources,
    function: &Function,
    target: Target,
    lowered: &[Lowered],
) -> (Vec<MemoryAccess>, Vec<Diagnostic>) {
    let mut groups = FxHashMap::<(Span, Operation, Form), Copies>::default();
    for access in lowered {
        let key = (sources.users_span(function.call_chain(access.origin)), access.operation, access.form);
        let copies = groups.entry(key).or_insert(Copies { worst: access, count: 0, varies: false });
        copies.count += 1;
        copies.varies |= access.varies || access.cost.rank() != copies.worst.cost.rank();
        if access.cost.rank() > copies.worst.cost.rank() {
            copies.worst = access;
        }
    }
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|&((span, operation, form), _)| (span, operation as u8, form as u8));

    let (mut accesses, mut warnings) = (Vec::new(), Vec::new());
    for ((span, operation, form), Copies { worst, count, varies }) in groups {
        let note = Note { sources, function, access: worst, varies }.whole();
        if deserves_a_warning(worst, target) {
            warnings.push(Diagnostic::warning(span, format!("{form}: {note}")));
        }
        let Lowered { masked, bytes, cost, lane_loop, .. } = *worst;
        accesses.push(MemoryAccess {
            excerpt: Excerpt::of(sources, span),
            operation,
            form,
            masked,
            bytes,
            copies: count,
            stride_bytes: match cost.spacing {
                Spacing::Even { stride: Distance::Bytes(stride), .. } if form == Form::Strided => Some(stride),
                _ => None,
            },
            cache_lines: cost.cache_lines.map(|[touched, _]| touched),
            bank_ways: cost.bank_ways,
            lane_loop,
            note,
        });
    }
    (accesses, warnings)
}

/// A stride is as bad as a gather once each lane has a cache line to itself, and leaves most of it unused.
fn deserves_a_warning(access: &Lowered, target: Target) -> bool {
    match (access.form, access.cost.spacing) {
        (Form::Strided, Spacing::Even { stride: Distance::Bytes(stride), .. }) => {
            stride.unsigned_abs() >= target.gpu.cache_line.into() && !access.fills_stride
        }
        (form, _) => matches!(form, Form::Strided | Form::Gather | Form::Scatter | Form::PerLane),
    }
}

struct Note<'a> {
    sources: &'a Sources,
    function: &'a Function,
    access: &'a Lowered,
    varies: bool,
}

impl Note<'_> {
    fn whole(&self) -> String {
        let Lowered { form, lane_loop, cost, .. } = *self.access;
        let text = match (form, lane_loop, cost.bank_ways) {
            (_, Some(LaneLoop { most_turns, instructions_a_turn }), _) => {
                format!("{}; up to {most_turns} turns of about {instructions_a_turn} instructions", self.cause())
            }
            (Form::Strided | Form::Gather | Form::Scatter, ..) => format!("{}{}", self.cause(), self.cache_lines()),
            (Form::Lds, _, Some(1)) => "no bank conflict".to_owned(),
            (Form::Lds, _, Some(ways)) => {
                format!("{}{ways}-way bank conflict: {}{}", self.up_to(), self.cause(), self.active_lanes())
            }
            (Form::Lds, _, None) => "bank conflicts depend on run-time values".to_owned(),
            (Form::Broadcast | Form::Contiguous, ..) => self.coalesced(),
            (Form::Scalar, ..) => "one load for the whole wave, into SGPRs".to_owned(),
            (Form::Texture, ..) => "through the texture unit".to_owned(),
            (Form::Register, ..) if !self.access.uniform => {
                "a private array in registers, where each lane's element is chosen by comparisons".to_owned()
            }
            (Form::Register, ..) => "a private array in registers, with one index for the wave".to_owned(),
            (Form::Scratch, ..) => "a private array in scratch memory, which is not a spill".to_owned(),
            (Form::Blend | Form::PerLane, ..) => {
                "private, so the masked store can be a select and a whole store".to_owned()
            }
        };
        let is_sampled = matches!(form, Form::Broadcast | Form::Contiguous | Form::Strided)
            || cost.cache_lines.is_some()
            || cost.bank_ways.is_some();
        let has_pattern = is_sampled || matches!(form, Form::Gather | Form::Scatter | Form::Lds);
        let other_cases = self.other_cases().filter(|_| has_pattern).map(|words| format!("; the pattern {words}"));
        text + &other_cases.unwrap_or_default() + &self.taken().filter(|_| is_sampled).unwrap_or_default()
    }

    fn other_cases(&self) -> Option<String> {
        let condition = match self.access.chosen {
            Chosen::No => return self.access.drifts.then(|| "changes from one iteration to the next".to_owned()),
            Chosen::By(condition) => self.name(condition),
            Chosen::BySeveral => None,
        };
        Some(format!("depends on {}, and this is the costlier case", condition.as_deref().unwrap_or("a condition")))
    }

    /// What the sample rests on, in brackets.
    fn taken(&self) -> Option<String> {
        let shape = self.access.guessed_shape.map(|shape| match shape {
            [x, y, 1] => format!("the workgroup as {x} x {y}"),
            [x, y, z] => format!("the workgroup as {x} x {y} x {z}"),
        });
        let scale = self.access.scaled.then(|| "each run-time scale as 1".to_owned());
        let taken: Vec<String> = scale.into_iter().chain(shape).collect();
        (!taken.is_empty()).then(|| format!(" (taking {})", taken.join(", and ")))
    }

    fn coalesced(&self) -> String {
        let Lowered { form, cost, uniform, wave_rows, .. } = *self.access;
        let each = |rows| format!("in each of a wave's {rows} {}", if rows == wave_rows { "rows" } else { "runs" });
        match cost.spacing {
            Spacing::Same if uniform => "every lane has the same address".to_owned(),
            Spacing::Same => "neighbouring lanes have the same address".to_owned(),
            Spacing::Rows { rows, shared: true, .. } => {
                format!("neighbouring lanes have the same address, {}", each(rows))
            }
            Spacing::Rows { rows, .. } => {
                format!("neighbouring lanes touch neighbouring bytes, {}", each(rows))
            }
            _ if form == Form::Broadcast => "only one lane of a wave is active".to_owned(),
            Spacing::Even { stride: Distance::Bytes(bytes), .. } => {
                format!(
                    "with the accesses beside it, neighbouring lanes cover neighbouring {}-byte elements",
                    bytes.abs()
                )
            }
            _ => "neighbouring lanes touch neighbouring bytes".to_owned(),
        }
    }

    /// Why lanes do not simply have one address, or one run of them.
    fn cause(&self) -> String {
        let Lowered { cost, data, factor, .. } = *self.access;
        match (cost.spacing, data) {
            (Spacing::Even { stride, lanes }, _) => {
                let (lanes, each) = if lanes > 1 {
                    (format!("groups of {lanes} lanes"), "each group")
                } else {
                    ("lanes".into(), "each")
                };
                let apart = match (stride, factor.and_then(|it| Some((it, self.name(it.value)?)))) {
                    (Distance::Bytes(bytes), _) => return format!("{lanes} are {} bytes apart", bytes.unsigned_abs()),
                    (_, Some((Factor { divides: true, .. }, name))) => format!("a multiple of {name} apart"),
                    (_, Some((_, name))) => format!("apart by a stride that depends on {name}"),
                    (_, None) => "apart by a stride that is not known until the kernel runs".to_owned(),
                };
                format!("{lanes} are {apart}, so {each} may touch its own cache line")
            }
            (_, Some(source)) => {
                let source = self.name(source).unwrap_or("a value".to_owned());
                format!("the address depends on {source}, which each lane gets for itself")
            }
            (Spacing::Rows { pitch: Some(Distance::Bytes(pitch)), .. }, _) => {
                format!("rows of lanes are {} bytes apart", pitch.unsigned_abs())
            }
            (Spacing::Same, _) => "the compiler cannot tell that the lanes have one address".to_owned(),
            (Spacing::Packed | Spacing::Rows { .. }, _) => "the address depends on the thread's index".to_owned(),
            (Spacing::Irregular, _) => "the address does not step evenly with the thread's index".to_owned(),
        }
    }

    fn cache_lines(&self) -> String {
        let Some([touched, packed]) = self.access.cost.cache_lines else { return String::new() };
        let (up_to, touched, active) = (self.up_to(), count(touched, "cache line"), self.active_lanes());
        match self.access.fills_stride {
            true => {
                format!("; a wave touches {up_to}{touched}{active}, and the accesses beside it use the rest of them")
            }
            false => format!("; a wave touches {up_to}{touched}{active}, where {packed} would hold it"),
        }
    }

    fn up_to(&self) -> &'static str {
        if self.varies { "up to " } else { "" }
    }

    fn active_lanes(&self) -> String {
        self.access.cost.active_lanes.map_or(String::new(), |lanes| format!(", with {} active", count(lanes, "lane")))
    }

    fn name(&self, value: Value) -> Option<String> {
        self.spell(value, SPELLED_DEPTH).map(|text| format!("`{text}`"))
    }

    /// By its variable, as the load or call that gives it, or as a sum, product or comparison of such.
    fn spell(&self, value: Value, depth: u32) -> Option<String> {
        let Note { sources, function, .. } = *self;
        if let Some(name) = &function.names[value] {
            return Some(name.to_string());
        }
        let Some(inst) = function.producer(value) else {
            return function.as_constant(value).map(|bits| function.ty(value).signed(bits).to_string());
        };
        let operand = |index: usize| self.spell(inst.args[index], depth.checked_sub(1)?);
        let joined = |sign| Some(format!("{} {sign} {}", operand(0)?, operand(1)?).replace("+ -", "- "));
        let nested = |text: String| if depth < SPELLED_DEPTH { format!("({text})") } else { text };
        match inst.op {
            Op::Binary(Binary::Add) => joined("+").map(nested),
            Op::Binary(Binary::Sub) => joined("-").map(nested),
            Op::Binary(Binary::Mul) => joined("*"),
            Op::Compare(Compare::Eq | Compare::FEq) => joined("=="),
            Op::Compare(Compare::Ne | Compare::FNe) => joined("!="),
            Op::Compare(Compare::SLt | Compare::ULt | Compare::FLt) => joined("<"),
            Op::Compare(Compare::SLe | Compare::ULe | Compare::FLe) => joined("<="),
            Op::Convert(_) => self.spell(inst.args[0], depth),
            Op::Id(id, axis) => Some(id.spelling(axis)),
            // Arithmetic knows only its statement, which is too long for a name.
            op if op.effects(|_| Effects::ANY) == Effects::NONE => None,
            _ => Some(sources.excerpt(sources.users_span(function.call_chain(inst.origin)))),
        }
    }
}
