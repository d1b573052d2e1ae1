//! A function made ready to run: a place for each value and variable, and an order for its blocks.
//!
//! A value that lives within one block gives its registers back after its last use, so a frame stays
//! small however long the function is.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::memory::Layout;
use crate::ir::*;

/// A value's place in its frame: a mask of the lanes in which it is unset, then its bits.
#[derive(Clone, Copy, Default)]
pub struct Register {
    start: u32,
    /// All ones where each lane has its own copy, and else zero.
    lane_mask: u8,
}

impl Register {
    pub fn index(self, lane: usize) -> usize {
        self.start as usize + 1 + (lane & usize::from(self.lane_mask))
    }

    pub fn unset_index(self) -> usize {
        self.start as usize
    }
}

/// Of the blocks that lanes wait at, the least goes first.
pub type Turn = (usize, u32, Block);

pub struct Code<'a> {
    pub function: &'a Function,
    pub registers: SecondaryMap<Value, Register>,
    pub frame_size: usize,
    /// Constants and addresses, which a call fills in.
    pub fixed: Vec<Value>,
    pub variables: Layout,
    /// In order of offset.
    pub slots: Vec<(u32, Slot)>,
    pub offsets: SecondaryMap<Slot, u32>,
    pub loops: Loops,
    /// Scalar variables that are only ever loaded and stored. For speed, the register of such an address holds the variable.
    pub held: EntitySet<Value>,
}

/// Where a value is last used, if that is by an instruction in the block that defines it.
#[derive(Clone, Copy, Default, PartialEq)]
enum Life {
    #[default]
    Unseen,
    Until(Block, Inst),
    Long,
}

impl<'a> Code<'a> {
    /// `None` where its variables pass `most_bytes`.
    pub fn new(function: &'a Function, lanes: usize, most_bytes: usize) -> Option<Code<'a>> {
        let (registers, fixed, variables, slots, offsets) = Default::default();
        let loops = Loops::new(&Cfg::of(function));
        let mut code = Code {
            function,
            registers,
            frame_size: 0,
            fixed,
            variables,
            slots,
            offsets,
            loops,
            held: plain_variables(function),
        };
        for (value, _) in function.values.iter().filter(|&(value, _)| !code.held.contains(value)) {
            let Def::Slot(slot) = function.def(value) else { continue };
            let data = &function.slots[slot];
            if code.variables.states.len().saturating_add(data.shape.bytes() as usize) > most_bytes {
                return None;
            }
            code.offsets[slot] = code.variables.add(&data.shape, data.shape.bytes());
            code.slots.push((code.offsets[slot], slot));
        }
        code.assign_registers(lanes);
        Some(code)
    }

    fn lives(&self) -> SecondaryMap<Value, Life> {
        let mut lives = SecondaryMap::new();
        for &block in &self.loops.layout {
            for &inst in &self.function.blocks[block].insts {
                let data = &self.function.insts[inst];
                for &arg in &data.args {
                    let is_local = matches!(lives[arg], Life::Until(home, _) if home == block);
                    lives[arg] = if is_local { Life::Until(block, inst) } else { Life::Long };
                }
                for &result in &data.results {
                    lives[result] = if lives[result] == Life::Unseen { Life::Until(block, inst) } else { Life::Long };
                }
            }
            self.function.blocks[block].exit.args().for_each(|arg| lives[arg] = Life::Long);
        }
        lives
    }

    fn assign_registers(&mut self, lanes: usize) {
        let (function, mut lives) = (self.function, self.lives());
        let mut fresh = |cells: usize| {
            let start = self.frame_size as u32;
            self.frame_size += 1 + cells;
            Register { start, lane_mask: if cells == 1 { 0 } else { u8::MAX } }
        };
        for (value, data) in function.values.iter() {
            if self.held.contains(value) {
                self.registers[value] = fresh(lanes);
            } else if !matches!(data.def, Def::Result(_) | Def::Param(_)) {
                self.registers[value] = fresh(1);
                self.fixed.push(value);
            } else if matches!(data.def, Def::Param(_)) || lives[value] == Life::Long {
                self.registers[value] = fresh(lanes);
            }
        }
        let mut free = Vec::new();
        for &block in &self.loops.layout {
            for &inst in &function.blocks[block].insts {
                let data = &function.insts[inst];
                for &result in data.results.iter().filter(|&&result| lives[result] != Life::Long) {
                    self.registers[result] = free.pop().unwrap_or_else(|| fresh(lanes));
                }
                for &value in data.args.iter().chain(&data.results) {
                    if lives[value] == Life::Until(block, inst) {
                        lives[value] = Life::Unseen;
                        free.push(self.registers[value]);
                    }
                }
            }
        }
    }

    /// Lanes meet again as early in the layout as they can. Those going round a loop wait at its end.
    pub fn turn(&self, from: Block, to: Block) -> Turn {
        let closed =
            self.loops.around(to).next().filter(|&id| self.loops.all[id].header == to && self.loops.contains(id, from));
        match closed.map(|id| &self.loops.all[id]) {
            Some(data) => (data.places.end - 1, u32::MAX - data.depth, to),
            None => (self.loops.place(to), 0, to),
        }
    }
}

fn plain_variables(function: &Function) -> EntitySet<Value> {
    let scalar = |value| match function.def(value) {
        Def::Slot(slot) if let Shape::Scalar(ty) = *function.slots[slot].shape => Some(ty),
        _ => None,
    };
    let mut plain = EntitySet::new();
    plain.extend(function.values.keys().filter(|&value| scalar(value).is_some()));
    for inst in function.insts.values() {
        let is_whole = match (inst.op, &inst.args[..], &inst.results[..]) {
            (Op::Load(access), &[address], &[value]) | (Op::Store(access), &[address, value], []) => {
                access.offset == 0 && scalar(address) == Some(function.ty(value))
            }
            _ => false,
        };
        inst.args[usize::from(is_whole)..].iter().for_each(|&arg| _ = plain.remove(arg));
    }
    function.blocks.values().flat_map(|block| block.exit.args()).for_each(|arg| _ = plain.remove(arg));
    plain
}
