//! Where a kernel's arrays end up: the layout of its LDS, and a home for each private array that
//! the optimiser could not break into scalars. After LLVM 19's AMDGPUPromoteAlloca.

use std::rc::Rc;

use cranelift_entity::{EntitySet, SecondaryMap};

use super::Budget;
use super::prepare::Unit;
use crate::analysis::alias::{Aliases, Root};
use crate::ir::*;

/// The most elements that LLVM indexes in registers.
const INDEXABLE_ELEMENTS: u32 = 16;
/// Such arrays get one part in this many of the registers.
const INDEXABLE_SHARE: u32 = 4;
/// LLVM aligns an LDS variable to its size, up to that of the widest access.
const WIDEST_LDS_ACCESS: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Home {
    Registers,
    /// A copy for each thread of the largest workgroup.
    Lds,
    Scratch,
}

impl std::fmt::Display for Home {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(match self {
            Home::Registers => "registers",
            Home::Lds => "LDS",
            Home::Scratch => "scratch",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PrivateArray {
    pub slot: Slot,
    pub name: Option<Rc<str>>,
    pub bytes: u32,
    pub home: Home,
}

#[derive(Default)]
pub struct Storage {
    pub lds_bytes: u32,
    pub scratch_bytes: u32,
    pub arrays: Vec<PrivateArray>,
}

impl Storage {
    /// `callees` are the functions that stay calls; their LDS is the kernel's too.
    pub fn new<'a>(
        unit: &'a Unit,
        aliases: &Aliases,
        callees: impl Iterator<Item = &'a Function>,
        budget: Budget,
    ) -> Storage {
        let (lds_bytes, dynamic) = lay_out_lds(unit, callees.chain([&unit.function]));
        let mut storage = Storage { lds_bytes, ..Storage::default() };
        let target = unit.target;
        let mut registers = budget.registers.min(target.addressable_vgprs()) / INDEXABLE_SHARE;
        let may_use_lds = target.gpu.is_amd() && unit.kernel.is_some() && !dynamic;
        let lds_limit = if may_use_lds { free_lds_limit(unit, budget, lds_bytes) } else { 0 };
        for slot in slots_by_use(unit, aliases) {
            let SlotData { name, shape, .. } = &unit.function.slots[slot];
            let (bytes, escapes) = (shape.bytes(), aliases.has_escaped(Root::Slot(slot)));
            let with_copies = storage.lds_bytes.saturating_add(bytes.saturating_mul(budget.max_threads));
            let home = if target.gpu.is_amd() && !escapes && is_indexable(shape) && bytes.div_ceil(4) <= registers {
                registers -= bytes.div_ceil(4);
                Home::Registers
            } else if !escapes && with_copies <= lds_limit {
                storage.lds_bytes = with_copies;
                Home::Lds
            } else {
                storage.scratch_bytes = storage.scratch_bytes.saturating_add(bytes.saturating_add(3) / 4 * 4);
                Home::Scratch
            };
            storage.arrays.push(PrivateArray { slot, name: name.clone(), bytes, home });
        }
        storage
    }
}

fn is_indexable(shape: &Shape) -> bool {
    matches!(shape, Shape::Array { element, length: 2..=INDEXABLE_ELEMENTS } if matches!(**element, Shape::Scalar(_)))
}

/// The variables that are still in memory, the most used first.
fn slots_by_use(unit: &Unit, aliases: &Aliases) -> Vec<Slot> {
    let function = &unit.function;
    let mut uses = SecondaryMap::<Slot, u32>::new();
    for &block in &unit.structure.loops.layout {
        let insts = function.insts_in(std::slice::from_ref(&block));
        for &arg in insts.flat_map(|inst| &inst.args).filter(|&&arg| function.ty(arg).space().is_some()) {
            if let Some(Root::Slot(slot)) = aliases.object(unit.module, function, arg).root {
                uses[slot] += 1 + 4 * unit.structure.loops.depth(block);
            }
        }
    }
    let mut slots: Vec<Slot> = uses.keys().filter(|&slot| uses[slot] > 0).collect();
    slots.sort_by_key(|&slot| std::cmp::Reverse(uses[slot]));
    slots
}

/// The LDS that a workgroup can have without costing a wave.
fn free_lds_limit(unit: &Unit, budget: Budget, used: u32) -> u32 {
    let target = unit.target;
    let waves = budget.waves_with_lds(target, used);
    let groups = (waves * target.simds() / target.waves_in_group(budget.max_threads)).max(1);
    (target.lds_pool() / groups).min(target.max_lds())
}

/// The bytes of the LDS variables that the functions name, and whether one of them is sized at launch.
fn lay_out_lds<'a>(unit: &Unit, functions: impl Iterator<Item = &'a Function>) -> (u32, bool) {
    let mut named = EntitySet::<Global>::new();
    for function in functions {
        let blocks = Cfg::of(function).order;
        let exits = blocks.iter().flat_map(|&block| function.blocks[block].exit.args());
        for value in function.insts_in(&blocks).flat_map(|inst| inst.args.iter().copied()).chain(exits) {
            if let Def::Global(global) = function.def(value) {
                named.insert(global);
            }
        }
    }
    let shared = unit.module.globals.iter().filter(|&(id, it)| named.contains(id) && it.space == Space::Shared);
    let (dynamic, fixed): (Vec<&GlobalData>, Vec<&GlobalData>) = shared.map(|(_, it)| it).partition(|it| it.dynamic);
    let sized = |global: &&GlobalData| {
        let bytes = global.shape.bytes();
        let natural = if unit.target.gpu.is_amd() { bytes.min(WIDEST_LDS_ACCESS).next_power_of_two() } else { 1 };
        (u64::from(global.align.max(natural)), u64::from(bytes))
    };
    let end = pack(fixed.iter().map(sized).collect());
    let dynamic_alignment = dynamic.iter().map(|global| global.align).fold(1, u32::max);
    (u32::try_from(end.next_multiple_of(dynamic_alignment.into())).unwrap_or(u32::MAX), !dynamic.is_empty())
}

/// The end of `(alignment, bytes)` fields laid out as LLVM's OptimizedStructLayout does: at each
/// step the field that needs the least padding, and among those the most aligned and largest.
fn pack(mut fields: Vec<(u64, u64)>) -> u64 {
    fields.sort_unstable_by(|a, b| b.cmp(a));
    let mut end: u64 = 0;
    while let Some(next) = (0..fields.len()).min_by_key(|&index| end.next_multiple_of(fields[index].0)) {
        let (alignment, bytes) = fields.remove(next);
        end = end.next_multiple_of(alignment) + bytes;
    }
    end
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_variable_fills_the_gap_between_large_ones() {
        assert_eq!(pack(vec![(16, 68), (4, 4), (16, 36)]), 116);
        assert_eq!(pack(Vec::new()), 0);
    }
}
