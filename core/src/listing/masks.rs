//! One lane's view of the lane masks: its bit in EXEC, and in each register that may later reach EXEC.
//!
//! Mask instructions are run on those bits. Where an unknown bit is about to decide whether the lane is
//! switched on, the state splits in two, and each half remembers what the bit was.

use smallvec::SmallVec;

use crate::front::amdgcn::{Action, Condition, Instruction, Logic, MaskOp, MaskSource, Place, Register, Role};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bit {
    set: bool,
    /// Every other lane has the same.
    throughout: bool,
}

impl Bit {
    fn own(set: bool) -> Bit {
        Bit { set, throughout: false }
    }

    /// What is known of a bit that is one or the other.
    fn or(self, other: Bit) -> Option<Bit> {
        (self.set == other.set).then_some(Bit { set: self.set, throughout: self.throughout && other.throughout })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LaneState {
    pub active: bool,
    /// Sorted by place. A place that is absent may hold either bit.
    bits: SmallVec<[(Place, Bit); 6]>,
}

pub type States = SmallVec<[LaneState; 2]>;

impl LaneState {
    pub fn new(active: bool) -> LaneState {
        LaneState { active, bits: SmallVec::new() }
    }

    fn get(&self, place: Place) -> Option<Bit> {
        self.bits.iter().find(|(known, _)| *known == place).map(|&(_, bit)| bit)
    }

    fn set(&mut self, place: Place, bit: Option<Bit>) {
        self.bits.retain(|(known, _)| *known != place);
        let at = self.bits.partition_point(|(known, _)| *known < place);
        bit.into_iter().for_each(|bit| self.bits.insert(at, (place, bit)));
    }

    pub fn keep(&mut self, matters: impl Fn(Place) -> bool) {
        self.bits.retain(|(place, _)| matters(*place));
    }

    /// The state that knows only what both do.
    pub fn or(&self, other: &LaneState) -> LaneState {
        let shared = self.bits.iter().filter_map(|&(place, bit)| Some((place, bit.or(other.get(place)?)?)));
        LaneState { active: self.active, bits: shared.collect() }
    }

    /// How much this state knows. What sets one lane apart from others counts for more.
    pub fn knowledge(&self) -> usize {
        self.bits.iter().map(|(_, bit)| if bit.throughout { 1 } else { 4 }).sum()
    }
}

/// The lane that is followed.
#[derive(Clone, Copy)]
pub struct Lane {
    pub number: u32,
    pub wave: u32,
}

impl Lane {
    /// Where this lane's bit of a mask lies.
    pub fn part(self, mask: Place, wide: bool) -> Place {
        Place { register: mask.register.plus((wide && self.number >= 32).into()), ..mask }
    }

    fn exec(self) -> Place {
        self.part(Register::EXEC.into(), true)
    }

    fn read(self, state: &LaneState, op: &MaskOp, source: MaskSource) -> Option<Bit> {
        let width = if op.wide { 64 } else { 32 };
        let bit = match source {
            MaskSource::Place(place) if self.part(place, op.wide) == self.exec() => Bit::own(state.active),
            MaskSource::Place(place) => state.get(self.part(place, op.wide))?,
            MaskSource::Constant(0) => Bit { set: false, throughout: true },
            MaskSource::Constant(bits) if !bits << (64 - width) == 0 => Bit { set: true, throughout: true },
            // A lane is followed for each way in which the constants that go to EXEC can treat one.
            MaskSource::Constant(bits) if op.writes_exec() => Bit::own(bits >> (self.number % width) & 1 != 0),
            MaskSource::Constant(_) | MaskSource::Unknown => return None,
        };
        Some(Bit { throughout: bit.throughout && width >= self.wave, ..bit })
    }

    /// Runs a mask operation, or some other write to EXEC. `steers` says that its result is about to go into EXEC.
    pub fn step(self, instruction: &Instruction, steers: bool, mut state: LaneState, out: &mut States) {
        match &instruction.action {
            Action::Mask(op) => self.apply(op, steers, state, out),
            _ => {
                self.forget_written(instruction, &mut state);
                out.extend([false, true].map(|active| LaneState { active, ..state.clone() }));
            }
        }
    }

    /// Runs an instruction that is no mask operation.
    pub fn forget_written(self, instruction: &Instruction, state: &mut LaneState) {
        if state.bits.is_empty() {
            return;
        }
        for access in instruction.accesses.iter().filter(|access| access.role != Role::Read) {
            let written = access.first..access.first.plus(access.count);
            // What held throughout a pair no longer does once its other half is written.
            let spoilt = |place: Place, bit: Bit| {
                self.wave == 64 && bit.throughout && place.register.pair() == access.first.pair()
            };
            state.bits.retain(|(place, bit)| !written.contains(&place.register) && !spoilt(*place, *bit));
        }
    }

    fn apply(self, op: &MaskOp, steers: bool, mut state: LaneState, out: &mut States) {
        let bits = op.sources.map(|source| self.read(&state, op, source));
        let result = op.result.map(|place| self.part(place, op.wide));
        let sets_exec = op.sets_exec || result == Some(self.exec());
        let bit = combine(op.logic, bits);
        let unknown = op.sources.iter().zip(bits).find_map(|(source, bit)| match (source, bit) {
            (MaskSource::Place(place), None) => Some(self.part(*place, op.wide)),
            _ => None,
        });
        if let Some(place) = unknown.filter(|_| bit.is_none() && (sets_exec || steers && bits != [None; 2])) {
            for set in [false, true] {
                let mut half = state.clone();
                half.set(place, Some(Bit::own(set)));
                self.apply(op, steers, half, out);
            }
            return;
        }
        if let Some(saved) = op.saves_exec {
            state.set(self.part(saved.into(), op.wide), Some(Bit::own(state.active)));
        }
        let finish = |mut state: LaneState, bit: Option<Bit>| {
            result.filter(|&place| place != self.exec()).into_iter().for_each(|place| state.set(place, bit));
            state.active = bit.filter(|_| sets_exec).map_or(state.active, |bit| bit.set);
            state
        };
        if bit.is_none() && sets_exec {
            out.extend([false, true].map(|set| finish(state.clone(), Some(Bit::own(set)))));
        } else {
            out.push(finish(state, bit));
        }
    }

    /// Whether a wave with a lane in this state can go this way at a branch.
    pub fn allows(self, state: &LaneState, condition: Condition, taken: bool) -> bool {
        let (mask, empty) = match condition {
            Condition::Empty(mask) => (mask, taken),
            Condition::NotEmpty(mask) => (mask, !taken),
            Condition::Other => return true,
        };
        let place = self.part(mask.into(), true);
        let bit = if place == self.exec() { Some(Bit::own(state.active)) } else { state.get(place) };
        bit.is_none_or(|bit| if empty { !bit.set } else { bit.set || !bit.throughout })
    }
}

fn combine(logic: Logic, [a, b]: [Option<Bit>; 2]) -> Option<Bit> {
    let Logic::Table(table) = logic else { return a?.or(b?) };
    // The one result that the table gives for all bits that agree with what is known.
    let result = |a: Option<Bit>, b: Option<Bit>| {
        let fits = |known: Option<Bit>, set: u8| known.is_none_or(|known| known.set == (set != 0));
        let mut results = (0..4).filter(|row| fits(a, row & 2) && fits(b, row & 1)).map(|row| table >> row & 1 != 0);
        results.next().filter(|&first| results.all(|other| other == first))
    };
    let shared = |bit: Option<Bit>| bit.filter(|bit| bit.throughout);
    Some(Bit { set: result(a, b)?, throughout: result(shared(a), shared(b)).is_some() })
}
