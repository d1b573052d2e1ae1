//! The memory accesses of a kernel by their place in the source, with each one's form in words.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Excerpt;
use crate::analysis::pattern::{self, Pattern};
use crate::ir::{Function, Value};
use crate::predict::memory::{Form, LaneLoop, Lowered, Operation};
use crate::source::{Diagnostic, Sources, Span};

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

/// One entry for each access in the source and each form that its copies take, and the warnings among them.
pub fn describe(sources: &Sources, function: &Function, lowered: &[Lowered]) -> (Vec<MemoryAccess>, Vec<Diagnostic>) {
    let mut groups = FxHashMap::<(Span, Operation, Form), (&Lowered, u32)>::default();
    for access in lowered {
        let key = (sources.users_span(function.call_chain(access.origin)), access.operation, access.form);
        let (worst, copies) = groups.entry(key).or_insert((access, 0));
        *copies += 1;
        if (access.cache_lines, access.bank_ways) > (worst.cache_lines, worst.bank_ways) {
            *worst = access;
        }
    }
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|&((span, operation, form), _)| (span, operation as u8, form as u8));

    let (mut accesses, mut warnings) = (Vec::new(), Vec::new());
    for ((span, operation, form), (access, copies)) in groups {
        let note = note(sources, function, access);
        if matches!(form, Form::Gather | Form::Scatter | Form::PerLane) {
            warnings.push(Diagnostic::warning(span, format!("{form}: {note}")));
        }
        let Lowered { masked, bytes, bank_ways, lane_loop, .. } = *access;
        let (stride_bytes, cache_lines) =
            (stride(access).filter(|_| form == Form::Strided), access.cache_lines.map(|it| it[0]));
        let excerpt = Excerpt::of(sources, span);
        accesses.push(MemoryAccess {
            excerpt,
            operation,
            form,
            masked,
            bytes,
            copies,
            stride_bytes,
            cache_lines,
            bank_ways,
            lane_loop,
            note,
        });
    }
    (accesses, warnings)
}

fn stride(access: &Lowered) -> Option<i64> {
    if let Pattern::Known(offsets) = &access.pattern { pattern::stride(offsets) } else { None }
}

fn note(sources: &Sources, function: &Function, access: &Lowered) -> String {
    let name = |value: Value| {
        let text = || {
            function.producer(value).map(|inst| sources.excerpt(sources.users_span(function.call_chain(inst.origin))))
        };
        function.names[value]
            .as_deref()
            .map(str::to_owned)
            .or_else(text)
            .map_or("a value".to_owned(), |name| format!("`{name}`"))
    };
    let lines = access.cache_lines.map_or(String::new(), |[touched, packed]| {
        format!("; a wave touches {touched} cache lines, where {packed} would hold it")
    });
    let cause = match (&access.pattern, stride(access)) {
        (Pattern::Data(source), _) => {
            format!("the address depends on {}, which each lane gets for itself", name(*source))
        }
        (Pattern::LaunchStride(by), _) => format!(
            "lanes are a multiple of {} apart, so each may touch its own cache line",
            by.map_or("a run-time value".to_owned(), name)
        ),
        (_, Some(stride)) => format!("lanes are {} bytes apart{lines}", stride.unsigned_abs()),
        _ => format!("the address does not step evenly with the thread's index{lines}"),
    };
    match (access.form, access.lane_loop, access.bank_ways) {
        (_, Some(LaneLoop { most_turns, instructions_a_turn }), _) => {
            format!("{cause}; up to {most_turns} turns of about {instructions_a_turn} instructions")
        }
        (Form::Strided | Form::Gather | Form::Scatter, ..) => cause,
        (Form::Lds, _, Some(1)) => "no bank conflict".to_owned(),
        (Form::Lds, _, Some(ways)) => format!("{ways}-way bank conflict: {cause}"),
        (Form::Lds, _, None) => "bank conflicts depend on run-time values".to_owned(),
        (Form::Scalar, ..) => "one load for the whole wave, into SGPRs".to_owned(),
        (Form::Broadcast, ..) => "every lane has the same address".to_owned(),
        (Form::Contiguous, ..) => "neighbouring lanes touch neighbouring bytes".to_owned(),
        (Form::Texture, ..) => "through the texture unit".to_owned(),
        (Form::Register, ..) => "a private array in registers, with one index for the wave".to_owned(),
        (Form::Scratch, ..) => "a private array in scratch memory, which is not a spill".to_owned(),
        (Form::Blend | Form::PerLane, ..) => {
            "private, so the masked store can be a select and a whole store".to_owned()
        }
    }
}
