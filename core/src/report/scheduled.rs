//! What the predictor says of a kernel beyond its figures, by line: the peak, spills and private arrays.

use serde::{Deserialize, Serialize};

use super::{Location, Peak};
use crate::ir::{Function, Origin};
use crate::predict::{Home, Prediction};
use crate::source::Sources;
use crate::target::{Resource, Target};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scheduled {
    pub instructions: u32,
    /// The registers that the compiler allows itself, and those that the kernel would take without a limit.
    pub budget: u32,
    pub wanted: u32,
    /// For a shader: the VGPRs that are live before ACO schedules, which RADV reports as "Pre-Sched VGPRs".
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unscheduled: Option<u32>,
    pub peak: MakeUp,
    /// The kernel's own line, where the peak lies in a function that was inlined there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub peak_called_from: Option<Location>,
    /// The most costly first.
    pub spills: Vec<Spilled>,
    pub reloads: Vec<Reloads>,
    /// Those that are indexed at run time, and so cannot simply become values.
    pub arrays: Vec<Array>,
}

/// What the registers hold where the scheduled code needs the most, in dwords.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MakeUp {
    #[serde(flatten)]
    pub at: Location,
    pub data: u32,
    pub addresses: u32,
    pub in_flight: u32,
    pub temporaries: u32,
    /// Free, yet counted: tuples must lie side by side, and calls leave only some registers alone.
    pub gaps: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spilled {
    #[serde(flatten)]
    pub at: Location,
    /// Absent for a value that no variable holds.
    pub name: Option<String>,
    pub dwords: u32,
    pub reloads: u32,
    /// Its stores and reloads, each weighted by the depth of its loop.
    pub cost: u64,
}

/// The reloads in one loop, without those of the loops inside it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reloads {
    #[serde(flatten)]
    pub at: Location,
    pub depth: u32,
    pub reloads: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Array {
    #[serde(flatten)]
    pub at: Location,
    pub name: Option<String>,
    pub bytes: u32,
    pub home: Home,
}

impl Scheduled {
    pub(super) fn new(sources: &Sources, function: &Function, prediction: &Prediction) -> Scheduled {
        let at = |origin: Origin| Location::of(sources, sources.users_span(function.call_chain(origin)));
        let crate::predict::Peak { origin, data, addresses, in_flight, temporaries, gaps } = prediction.peak;
        let outermost = function.call_chain(origin).last();
        let spills = prediction.spills.iter().map(|it| Spilled {
            at: at(it.origin),
            name: it.name.as_deref().map(str::to_owned),
            dwords: it.dwords,
            reloads: it.reloads,
            cost: it.cost,
        });
        let reloads =
            prediction.reloads.iter().map(|it| Reloads { at: at(it.origin), depth: it.depth, reloads: it.reloads });
        let arrays = prediction.arrays.iter().map(|it| {
            let slot = &function.slots[it.slot];
            let at = Location::of(sources, sources.users_span([slot.span, function.span]));
            Array { at, name: slot.name.as_deref().map(str::to_owned), bytes: it.bytes, home: it.home }
        });
        Scheduled {
            instructions: prediction.instructions,
            budget: prediction.budget.registers,
            wanted: prediction.demand,
            unscheduled: prediction.unscheduled,
            peak: MakeUp { at: at(origin), data, addresses, in_flight, temporaries, gaps },
            peak_called_from: outermost.map(|span| Location::of(sources, span)).filter(|it| *it != at(origin)),
            spills: spills.collect(),
            reloads: reloads.collect(),
            arrays: arrays.collect(),
        }
    }
}

/// Why the prediction is lower than what is live at the `written` peak, if it is. Intel's is in other units.
pub(super) fn why_fewer(written: &Peak, prediction: &Prediction, target: Target) -> Option<String> {
    let (live, &Prediction { vgprs, agprs, vgpr_spills, .. }) = (written.demand.vgprs, prediction);
    if live <= vgprs || target.gpu.is_intel() {
        return None;
    }
    let scheduled = prediction.curve.iter().map(|(_, demand)| demand.vgprs + demand.agprs).max().unwrap_or(0);
    let reasons = [
        (scheduled < live)
            .then(|| format!("the compiler reorders and combines the code, which leaves {scheduled} live")),
        (agprs > 0).then(|| format!("{agprs} go in AGPRs")),
        (vgpr_spills > 0)
            .then(|| format!("the kernel may use only {}, so {vgpr_spills} spill", prediction.budget.registers)),
    ];
    let reasons: Vec<String> = reasons.into_iter().flatten().collect();
    let reason = match reasons.is_empty() {
        true => format!(
            "the kernel may use only {}, so the rest are made again where they are needed",
            prediction.budget.registers
        ),
        false => reasons.join("; "),
    };
    let unit = Resource::Vgprs.label(target);
    Some(format!("{live} {unit} are live on {} as written, but {vgprs} are predicted: {reason}", written.at))
}
