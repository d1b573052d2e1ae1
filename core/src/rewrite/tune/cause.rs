//! Why a step is tried: what usually causes round trips and pressure.

use super::measure::Aim;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    NoBound,
    LongRun,
    LoopOfLoads,
    LateLoads,
    ScatteredLoads,
    Scratch,
    Addresses,
    Lavish,
    Thrifty,
    IdleLoads,
    WideFetch,
    IdleValues,
    Carried,
    Overlap,
    Batches,
    Invariants,
}

impl Cause {
    pub fn reason(self) -> &'static str {
        match self {
            Cause::NoBound => "with no bound, the compiler keeps to the registers that 1,024 threads leave",
            Cause::LongRun => "each fetch is waited for before the next is issued; a batch shares one round trip",
            Cause::LoopOfLoads => "each iteration waits for its own loads; issued first, they travel together",
            Cause::LateLoads => "these loads do not depend on the ones above them, so they can share their round trip",
            Cause::ScatteredLoads => "the scheduler would spread these loads among their uses, and wait for each",
            Cause::Scratch => "a variable index keeps the array in scratch memory",
            Cause::Addresses => "addresses and indices take registers while they wait to be used again",
            Cause::Lavish => "the compiler takes more registers than it needs unless it is told to stop",
            Cause::Thrifty => {
                "the scheduler saves registers for more waves than it will get, and waits for loads to do so"
            }
            Cause::IdleLoads => "these values take registers long before their first use",
            Cause::WideFetch => "one live part keeps all the registers of a wide fetch",
            Cause::IdleValues => "these values take registers through a loop that does not use them",
            Cause::Carried => "the compiler keeps several iterations' values of these side by side",
            Cause::Overlap => "the scheduler starts later iterations early, and they fill the registers",
            Cause::Invariants => "the compiler works ahead of the loop on these, and keeps the results beside them",
            Cause::Batches => "the loads of a few iterations share a round trip, and the registers hold no others",
        }
    }

    /// The figures that its reason would explain a gain in.
    pub fn aims(self) -> &'static [Aim] {
        match self {
            Cause::LongRun | Cause::LoopOfLoads | Cause::LateLoads | Cause::ScatteredLoads | Cause::Thrifty => {
                &[Aim::Trips]
            }
            Cause::Scratch | Cause::NoBound => &[Aim::Scratch, Aim::Trips],
            Cause::Batches => &[Aim::Trips, Aim::Registers, Aim::Scratch],
            _ => &[Aim::Registers, Aim::Scratch],
        }
    }
}
