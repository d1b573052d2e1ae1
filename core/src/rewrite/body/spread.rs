//! How far a property spreads through a function's values and variables, whatever the order of its statements.

use cranelift_entity::{EntitySet, SecondaryMap};
use smallvec::SmallVec;

use super::{Body, just};
use crate::ir::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    /// From what an instruction takes to what it gives.
    Forward,
    Backward,
}

#[derive(Default)]
pub struct Spread {
    pub values: EntitySet<Value>,
    pub slots: EntitySet<Slot>,
}

#[derive(Clone, Copy)]
enum Holder {
    Value(Value),
    Slot(Slot),
}

impl Body<'_> {
    /// All that the instructions where it `starts` reach, by way of those that it `passes`.
    pub fn spread(&self, direction: Direction, starts: impl Fn(Inst) -> bool, passes: impl Fn(Inst) -> bool) -> Spread {
        let forward = direction == Direction::Forward;
        let mut by_value = SecondaryMap::<Value, SmallVec<[Inst; 2]>>::new();
        let mut by_slot = SecondaryMap::<Slot, Vec<Inst>>::new();
        let mut pending = Vec::new();
        for (id, _) in self.insts(&self.all_insts()) {
            if starts(id) {
                pending.extend(self.holders(id, forward));
            } else if passes(id) {
                self.holders(id, !forward).for_each(|holder| match holder {
                    Holder::Value(value) => by_value[value].push(id),
                    Holder::Slot(slot) => by_slot[slot].push(id),
                });
            }
        }
        let mut spread = Spread::default();
        while let Some(holder) = pending.pop() {
            let next = match holder {
                Holder::Value(value) if spread.values.insert(value) => &by_value[value][..],
                Holder::Slot(slot) if spread.slots.insert(slot) => &by_slot[slot][..],
                _ => continue,
            };
            pending.extend(next.iter().flat_map(|&id| self.holders(id, forward)));
        }
        spread
    }

    /// What `id` gives, or else what it takes.
    fn holders(&self, id: Inst, gives: bool) -> impl Iterator<Item = Holder> {
        let inst = &self.function.insts[id];
        let values = if gives { &inst.results } else { &inst.args };
        let slots = self.uses(&just(id)).iter().filter(move |it| it.writes == gives).map(|it| Holder::Slot(it.slot));
        values.iter().copied().map(Holder::Value).chain(slots)
    }

    /// The variables that are computed from a thread's own index, and so take vector registers.
    /// It guides choices only: a variable that differs between lanes through a branch alone is missed.
    pub fn varying(&self) -> EntitySet<Slot> {
        let is_per_lane = |op: Op| matches!(op, Op::Id(Id::Thread | Id::Lane, _) | Op::Atomic(_) | Op::CallIndirect);
        let mut per_lane = EntitySet::<FuncId>::new();
        let starts_at = |op: Op, per_lane: &EntitySet<FuncId>| match op {
            Op::Call(callee) => per_lane.contains(callee),
            _ => is_per_lane(op),
        };
        while let Some((id, _)) = self.module.functions.iter().find(|(id, function)| {
            !per_lane.contains(*id) && function.insts.values().any(|inst| starts_at(inst.op, &per_lane))
        }) {
            per_lane.insert(id);
        }
        let from_caller = |&arg: &Value| self.kernel.is_none() && self.function.def(arg) == Def::Param(Block::ENTRY);
        let starts = |id: Inst| {
            let inst = &self.function.insts[id];
            // Most GPUs have no scalar unit for floats, so even a uniform one lives in a vector register.
            let computes_float = matches!(inst.op, Op::Binary(_) | Op::Fma | Op::Math(_) | Op::Image { .. })
                && inst.results.iter().any(|&result| self.function.ty(result).is_float());
            starts_at(inst.op, &per_lane) || computes_float || inst.args.iter().any(from_caller)
        };
        self.spread(Direction::Forward, starts, |_| true).slots
    }

    /// The variables that the addresses of loads and stores outside private memory are computed from.
    pub fn addressing(&self) -> EntitySet<Slot> {
        let outside = |id: Inst| self.events(&just(id)).iter().any(|event| event.place.space != Space::Private);
        let is_address = |id: Inst| {
            let inst = &self.function.insts[id];
            inst.op == Op::Offset && self.aliases.object(self.module, self.function, inst.args[0]).slot().is_none()
        };
        self.spread(Direction::Backward, is_address, |id| !outside(id)).slots
    }
}
