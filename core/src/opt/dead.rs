//! Removes what no effect depends on: instructions, parameters, and stores to slots that nothing reads.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;

use super::body::Body;
use crate::ir::*;

/// Says whether any slot is still in use.
pub fn run(body: &mut Body, module: &Module) -> bool {
    let cfg = Cfg::of(body);
    let mut marker = Marker::default();
    marker.find_roots(body, module, &cfg);
    marker.spread(body, &cfg);
    for &block in &cfg.order {
        body.blocks[block].insts.retain(|&inst| marker.insts.contains(inst));
        let is_live = |&param: &Value| marker.values.contains(param);
        if block != Block::ENTRY && !body.blocks[block].params.iter().all(is_live) {
            let keep: Vec<bool> = body.blocks[block].params.iter().map(is_live).collect();
            body.retain_params(&cfg, block, &keep);
        }
    }
    body.verify("dead code removal");
    marker.has_slots
}

#[derive(Default)]
struct Marker {
    insts: EntitySet<Inst>,
    /// Parameters and slots.
    values: EntitySet<Value>,
    pending: Vec<Value>,
    /// A parameter's place among those of its block.
    places: SecondaryMap<Value, u32>,
    /// Stores that matter only once something else uses their slot.
    stores: FxHashMap<Slot, Vec<Inst>>,
    has_slots: bool,
}

impl Marker {
    fn find_roots(&mut self, body: &Body, module: &Module, cfg: &Cfg) {
        for &block in &cfg.order {
            let data = &body.blocks[block];
            for (place, &param) in data.params.iter().enumerate() {
                self.places[param] = place as u32;
            }
            for &inst in &data.insts {
                let InstData { op, args, .. } = &body.insts[inst];
                if matches!(op, Op::Store(Access { volatile: false, .. }) | Op::Fill | Op::Copy)
                    && let Def::Slot(slot) = body.def(body.root(args[0]).0)
                {
                    self.stores.entry(slot).or_default().push(inst);
                } else if !module.effects(*op).is_removable() {
                    self.keep(body, inst);
                }
            }
            self.pending.extend(data.exit.operands());
        }
    }

    fn keep(&mut self, body: &Body, inst: Inst) {
        if self.insts.insert(inst) {
            self.pending.extend_from_slice(&body.insts[inst].args);
        }
    }

    fn spread(&mut self, body: &Body, cfg: &Cfg) {
        while let Some(value) = self.pending.pop() {
            match body.def(value) {
                Def::Result(inst) => self.keep(body, inst),
                Def::Param(block) if self.values.insert(value) => {
                    let place = self.places[value] as usize;
                    self.pending.extend(body.incoming(cfg, block).map(|(_, edge)| edge.args[place]));
                }
                Def::Slot(slot) if self.values.insert(value) => {
                    self.has_slots = true;
                    self.stores.remove(&slot).into_iter().flatten().for_each(|store| self.keep(body, store));
                }
                _ => {}
            }
        }
    }
}
