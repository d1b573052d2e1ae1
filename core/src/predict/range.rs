//! How far the compiler's count may lie from the model's.
//!
//! Where a decision is near its threshold, it is worked out the other way too, and the range takes in both outcomes.
//! Around each lies a spread, for what the model misses even where it decides as the compiler does. That is lopsided:
//! the compiler seldom needs much less than the order of the source does, and seldom issues loads earlier than the model.

use super::Prediction;
use crate::ir::Origin;
use crate::source::Span;

#[derive(Clone, Copy)]
pub struct Spread {
    /// The two ends, in percent of the model's count.
    pub percent: [u32; 2],
    /// Registers more at the high end, which tell in a small kernel.
    pub extra: u32,
}

/// The same ends for the registers that only an eager order takes. Fitted as LLVM's spreads are.
const EAGER_PERCENT: [u32; 2] = [66, 100];

impl Spread {
    /// For a kernel with floats in pairs, which mostly take more copies than the model's. Fitted as LLVM's spreads are.
    pub(super) const PAIRED: Spread = Spread { percent: [80, 136], extra: 2 };

    /// No count is above `room`.
    pub fn around(self, vgprs: u32, room: u32) -> [u32; 2] {
        self.around_schedule(vgprs, 0, room)
    }

    /// As `around`, where the order of the source would take `eager` fewer.
    pub fn around_schedule(self, vgprs: u32, eager: u32, room: u32) -> [u32; 2] {
        let end = |end: usize| {
            (vgprs - eager).saturating_mul(self.percent[end]).saturating_add(eager.saturating_mul(EAGER_PERCENT[end]))
        };
        let [low, high] = [0, 1].map(end);
        [low / 100, high.div_ceil(100) + if vgprs > 0 { self.extra } else { 0 }].map(|end| end.min(room))
    }
}

/// One that the compiler may well take the other way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    /// Whether a loop is unrolled, and whether that decides if an array is in scratch memory.
    Unrolling { at: Span, moves_array: bool },
    /// Whether the scheduler issues loads early there, or falls back to the order of the source.
    Order(Origin),
    /// Which operations on floats go two to an instruction.
    Pairing,
    /// Whether the variables that a branch in a loop updates are held twice, as they were and as they become.
    Copies(Origin),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Alternative {
    pub decision: Decision,
    pub vgprs_range: [u32; 2],
}

impl Prediction {
    /// Widens the range to take in what comes of `decision` going the other way.
    pub fn allow_for(&mut self, decision: Decision, vgprs_range @ [low, high]: [u32; 2]) {
        self.vgprs_range = [self.vgprs_range[0].min(low), self.vgprs_range[1].max(high)];
        self.alternatives.push(Alternative { decision, vgprs_range });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spread_holds_the_count_and_stays_within_the_room() {
        let spread = Spread { percent: [90, 110], extra: 2 };
        assert_eq!(
            [0, 50, 120, 300].map(|vgprs| spread.around(vgprs, 128)),
            [[0, 0], [45, 57], [108, 128], [128, 128]]
        );
        assert_eq!(spread.around_schedule(100, 50, 128), [78, 107]);
    }
}
