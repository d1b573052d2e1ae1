//! Removes what no effect depends on: instructions, parameters, and stores to slots that nothing reads.
//!
//! One sweep from the end finds nearly all that is needed, reading the tables in order. Only what
//! turns out to be needed behind the sweep, through a loop or a slot, is followed value by value.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::body::Body;
use crate::ir::*;

/// Says whether any slot is still in use.
pub fn run(body: &mut Body, cfg: &Cfg, module: &Module) -> bool {
    let mut marker = Marker::new(body, cfg);
    cfg.order.iter().rev().for_each(|&block| marker.sweep(module, block));
    let has_slots = marker.follow_late();
    let Marker { kept, states, .. } = marker;
    for &block in &cfg.order {
        body.blocks[block].insts.retain(|&inst| kept[inst]);
        let is_needed = |&param: &Value| states[param] == State::Needed;
        if block != Block::ENTRY && !body.blocks[block].params.iter().all(is_needed) {
            let keep: Vec<bool> = body.blocks[block].params.iter().map(is_needed).collect();
            body.retain_params(cfg, block, &keep);
        }
    }
    body.verify("dead code removal");
    has_slots
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    /// The sweep has yet to reach its definition.
    #[default]
    Ahead,
    /// The sweep has passed it, or will never meet it.
    Behind,
    Needed,
}

struct Marker<'a> {
    body: &'a Body,
    cfg: &'a Cfg,
    kept: SecondaryMap<Inst, bool>,
    states: SecondaryMap<Value, State>,
    /// Values that were found to be needed behind the sweep.
    late: Vec<Value>,
    /// The place among those of its block of each parameter that is behind.
    places: FxHashMap<Value, usize>,
    /// Stores that matter only once something else uses their slot.
    stores: FxHashMap<Slot, Vec<Inst>>,
}

impl<'a> Marker<'a> {
    fn new(body: &'a Body, cfg: &'a Cfg) -> Marker<'a> {
        let state = |data: &ValueData| if matches!(data.def, Def::Slot(_)) { State::Behind } else { State::Ahead };
        let states = body.values.values().map(state).collect::<Vec<_>>().into();
        let (late, places, stores) = Default::default();
        Marker { body, cfg, kept: side_table(body.insts.len()), states, late, places, stores }
    }

    fn sweep(&mut self, module: &Module, block: Block) {
        let (body, data) = (self.body, &self.body.blocks[block]);
        data.exit.operands().iter().for_each(|&value| self.need(value));
        for &inst in data.insts.iter().rev() {
            let InstData { op, args, results, .. } = &body.insts[inst];
            if matches!(op, Op::Store(Access { volatile: false, .. }) | Op::Fill | Op::Copy)
                && let Def::Slot(slot) = body.def(body.root(args[0]).0)
            {
                self.stores.entry(slot).or_default().push(inst);
            } else if results.iter().any(|&it| self.states[it] == State::Needed) || !module.effects(*op).is_removable()
            {
                self.keep(inst);
            } else {
                results.iter().for_each(|&result| self.states[result] = State::Behind);
            }
        }
        for (place, &param) in data.params.iter().enumerate() {
            if self.states[param] == State::Needed {
                self.need_arguments(block, place);
            } else {
                self.states[param] = State::Behind;
                self.places.insert(param, place);
            }
        }
    }

    /// Says whether it met a slot.
    fn follow_late(&mut self) -> bool {
        let mut has_slots = false;
        while let Some(value) = self.late.pop() {
            match self.body.def(value) {
                Def::Result(inst) => self.keep(inst),
                Def::Param(block) => self.need_arguments(block, self.places[&value]),
                Def::Slot(slot) => {
                    has_slots = true;
                    self.stores.remove(&slot).into_iter().flatten().for_each(|store| self.keep(store));
                }
                _ => {}
            }
        }
        has_slots
    }

    fn need(&mut self, value: Value) {
        if std::mem::replace(&mut self.states[value], State::Needed) == State::Behind {
            self.late.push(value);
        }
    }

    fn need_arguments(&mut self, block: Block, place: usize) {
        let body = self.body;
        body.incoming(self.cfg, block).for_each(|(_, edge)| self.need(edge.args[place]));
    }

    fn keep(&mut self, inst: Inst) {
        let body = self.body;
        if !std::mem::replace(&mut self.kept[inst], true) {
            body.insts[inst].args.iter().for_each(|&arg| self.need(arg));
        }
    }
}
