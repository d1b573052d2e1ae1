//! Where the scheduler is on the edge. A register or two decides whether it keeps an eager order or falls back to that
//! of the source, and the two can differ by a factor. The percentages are fitted as the spreads are.

use super::{Goal, Region};
use crate::ir::Origin;
use crate::predict::code::Code;
use crate::predict::{Decision, Prediction};

/// An order that the model undid may be kept, and end up at this much of what the occupancy allows.
const KEPT_PERCENT: u32 = 200;
/// Up to this much of it, the order of the source fits so well that the scheduler is sure to hold its occupancy.
const HELD_PERCENT: u32 = 92;

pub struct Schedule {
    /// The occupancy that it settled for, and the registers that this allows.
    pub waves: u32,
    allowed: u32,
    /// The VGPRs of the order of the source, and a place in the region that the order kept takes most in.
    as_written: u32,
    fullest: Option<Origin>,
    /// Those of the most eager order that was undone, and a place in its region.
    undone: Option<(u32, Origin)>,
    /// It gives up waves for loads.
    may_fall: bool,
}

impl Schedule {
    pub(super) fn of(code: &Code, goal: &Goal, waves: u32, regions: &[Region]) -> Schedule {
        let place = |region: &Region| {
            let instrs = &code.blocks[region.block].instrs[region.span.clone()];
            let load = instrs.iter().find(|&&instr| code.access(instr).is_some());
            code.instrs[*load.unwrap_or(&instrs[0])].origin
        };
        Schedule {
            waves,
            allowed: goal.target.registers_for_waves(waves),
            as_written: regions.iter().map(|it| it.as_written.vgprs).max().unwrap_or(0),
            fullest: regions.iter().max_by_key(|it| it.peak.vgprs).map(place),
            undone: regions.iter().max_by_key(|it| it.undone).map(|it| (it.undone, place(it))),
            may_fall: goal.memory_bound,
        }
    }

    /// Of so many `live` VGPRs, those that the order of the source would do without.
    pub fn eager(&self, live: u32) -> u32 {
        live.saturating_sub(self.as_written)
    }

    /// Narrows or widens the range of a prediction whose schedule has so many VGPRs `live`.
    pub fn bound_range(&self, prediction: &mut Prediction, live: u32, room: u32) {
        let vgprs = prediction.vgprs;
        // With what the allocator adds.
        let fallen_back = self.as_written + prediction.demand.saturating_sub(live);
        let is_held = !self.may_fall && vgprs <= self.allowed && 100 * fallen_back <= HELD_PERCENT * self.allowed;
        let ceiling = if is_held { self.allowed.min(room) } else { room };
        prediction.vgprs_range[1] = prediction.vgprs_range[1].min(ceiling);
        if let Some((undone, place)) = self.undone.filter(|&(undone, _)| undone > live) {
            let high = (undone * KEPT_PERCENT / 100).min(ceiling).max(vgprs);
            prediction.allow_for(Decision::Order(place), [vgprs, high]);
        }
        // An order that the model kept may be undone where it leaves no register to spare.
        let is_near = self.as_written < live && live >= self.allowed;
        if let Some(place) = self.fullest.filter(|_| is_near) {
            prediction.allow_for(Decision::Order(place), [fallen_back.min(vgprs), vgprs]);
        }
    }
}
