//! What the registers hold at the point where the scheduled code needs the most.

use super::code::{Class, Code, Role, Step};
use crate::analysis::liveness::Liveness;
use crate::ir::Origin;

/// In dwords. Where nothing spills, the parts add up to the VGPRs and AGPRs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Peak {
    pub origin: Origin,
    /// The source's own values.
    pub data: u32,
    pub addresses: u32,
    /// Set aside for loads that have been issued and not yet read.
    pub in_flight: u32,
    /// Constants, copies, and the insides of divisions and maths functions.
    pub temporaries: u32,
    /// Free here, yet counted: tuples must lie side by side, and calls leave only some registers alone.
    pub gaps: u32,
}

impl Peak {
    pub(super) fn new(code: &Code, liveness: &Liveness, steps: &[Step], allocated: u32) -> Peak {
        let point = liveness.peak_point();
        let here = steps[(point.step() as usize).min(steps.len() - 1)];
        let mut peak =
            Peak { origin: code.origin(here), data: 0, addresses: 0, in_flight: 0, temporaries: 0, gaps: allocated };
        for range in liveness.live_at(point).filter(|range| code.regs[range.reg].class != Class::Scalar) {
            let writer = range.birth().and_then(|step| steps[step as usize].instr);
            let is_unread = || liveness.reads(range.reg).all(|step| step > point.step());
            *match code.regs[range.reg].role {
                _ if writer.is_some_and(|instr| code.access(instr).is_some()) && is_unread() => &mut peak.in_flight,
                Role::Data => &mut peak.data,
                Role::Address => &mut peak.addresses,
                Role::Temporary | Role::Constant => &mut peak.temporaries,
            } += 1;
            peak.gaps = peak.gaps.saturating_sub(1);
        }
        peak
    }
}
