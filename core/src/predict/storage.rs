//! Where a kernel's arrays end up: the layout of its LDS, and a home for each private array that
//! the optimiser could not break into scalars. After LLVM's AMDGPUPromoteAlloca.

use std::cmp::Reverse;
use std::rc::Rc;

use cranelift_entity::{EntitySet, SecondaryMap};

use super::Budget;
use super::prepare::Unit;
use crate::analysis::alias::{Aliases, Root};
use crate::ir::*;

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
        let (variables, mut storage) = (lds_in_use(unit, aliases, callees), Storage::default());
        storage.lds_bytes = lay_out_lds(unit, &variables);
        let dynamic = variables.iter().any(|&id| unit.module.globals[id].dynamic);
        let (target, rules) = (unit.target, &unit.compiler.arrays);
        let mut registers = rules.budget(budget, target);
        let may_use_lds = rules.may_go_to_lds && unit.kernel.is_some() && !dynamic;
        let lds_limit = if may_use_lds { free_lds_limit(unit, budget, storage.lds_bytes) } else { 0 };
        for slot in slots_by_use(unit, aliases) {
            let SlotData { name, shape, .. } = &unit.function.slots[slot];
            let (bytes, escapes) = (rules.bytes_of(shape), aliases.has_escaped(Root::Slot(slot)));
            let with_copies = storage.lds_bytes.saturating_add(bytes.saturating_mul(budget.max_threads));
            let home = if !escapes && rules.can_index(shape) && bytes.div_ceil(4) <= registers {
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
    slots.sort_by_key(|&slot| Reverse(uses[slot]));
    slots
}

/// The LDS that a workgroup can have without costing a wave.
fn free_lds_limit(unit: &Unit, budget: Budget, used: u32) -> u32 {
    let target = unit.target;
    let waves = budget.waves_with_lds(target, used);
    let groups = (waves * target.simds() / target.waves_in_group(budget.max_threads)).max(1);
    (target.lds_pool() / groups).min(target.max_lds())
}

/// The LDS variables that the functions name. Of the kernel's own, those that are only written do not count.
fn lds_in_use<'a>(unit: &Unit, aliases: &Aliases, callees: impl Iterator<Item = &'a Function>) -> Vec<Global> {
    let mut used = EntitySet::<Global>::new();
    let mut add_named = |function: &Function| {
        used.extend(
            function
                .values
                .values()
                .filter_map(|it| if let Def::Global(global) = it.def { Some(global) } else { None }),
        );
    };
    callees.for_each(&mut add_named);
    let function = &unit.function;
    let mut read = Vec::new();
    for inst in unit.insts().filter(|inst| inst.op != Op::Offset) {
        let operands = &inst.args[usize::from(matches!(inst.op, Op::Store(_)))..];
        for &pointer in operands.iter().filter(|&&arg| function.ty(arg) == Type::Ptr(Space::Shared)) {
            read.push(aliases.object(unit.module, function, pointer).root);
        }
    }
    if read.iter().all(|root| matches!(root, Some(Root::Global(_)))) {
        used.extend(
            read.iter().filter_map(|root| if let Some(Root::Global(global)) = *root { Some(global) } else { None }),
        );
    } else {
        add_named(function);
    }
    unit.module
        .globals
        .keys()
        .filter(|&id| used.contains(id) && unit.module.globals[id].space == Space::Shared)
        .collect()
}

/// An array without the elements past the last that is read, where constants choose all that are read.
/// After `nir_shrink_vec_array_vars`.
fn shortened(unit: &Unit, id: Global) -> Shape {
    let (function, shape) = (&unit.function, &*unit.module.globals[id].shape);
    let Shape::Array { element, length } = shape else { return shape.clone() };
    let stride = i64::from(element.bytes().max(1));
    // A plain index, scaled to the elements of an inner array.
    let stays_in_element = |bytes: Value| {
        let [index, shift] = function.operands(bytes, Op::Binary(Binary::Shl))?;
        let index =
            function.producer(index).filter(|it| matches!(it.op, Op::Convert(_))).map_or(index, |it| it.args[0]);
        let is_sum = function.producer(index).is_some_and(|it| matches!(it.op, Op::Binary(Binary::Add | Binary::Or)));
        Some(function.as_constant(shift)? < stride.ilog2().into() && !is_sum)
    };
    let mut last = 0;
    for inst in unit.insts().filter(|inst| matches!(inst.op, Op::Load(_) | Op::Atomic(_) | Op::Copy)) {
        let (mut pointer, mut is_known) = (inst.args[usize::from(inst.op == Op::Copy)], inst.op != Op::Copy);
        let mut offset = if let Op::Load(access) = inst.op { access.offset.into() } else { 0 };
        offset += inst.results.iter().map(|&it| i64::from(function.ty(it).bytes())).sum::<i64>() - 1;
        while let Some([base, bytes]) = function.operands(pointer, Op::Offset) {
            offset = offset.saturating_add(function.as_constant(bytes).unwrap_or(0) as i64);
            is_known &= function.as_constant(bytes).is_some() || stays_in_element(bytes) == Some(true);
            pointer = base;
        }
        match function.def(pointer) {
            Def::Global(global) if global == id && is_known => last = last.max(offset / stride),
            Def::Global(global) if global != id => {}
            _ if function.ty(pointer) == Type::Ptr(Space::Shared) => return shape.clone(),
            _ => {}
        }
    }
    Shape::Array { element: element.clone(), length: u32::try_from(last + 1).map_or(*length, |it| it.min(*length)) }
}

/// The bytes up to where the variables that are sized at launch begin.
fn lay_out_lds(unit: &Unit, variables: &[Global]) -> u32 {
    let globals = &unit.module.globals;
    let (dynamic, fixed): (Vec<Global>, Vec<Global>) = variables.iter().partition(|&&id| globals[id].dynamic);
    let field = |&id: &Global| {
        if unit.compiler.arrays.are_packed {
            let (bytes, align) = shortened(unit, id).packed();
            return (align.into(), bytes.into());
        }
        let bytes = globals[id].shape.bytes();
        let natural = bytes.min(unit.compiler.arrays.lds_alignment).next_power_of_two();
        (u64::from(globals[id].align.max(natural)), u64::from(bytes))
    };
    let end = pack(fixed.iter().map(field).collect());
    let scalars = fixed.iter().map(|&id| globals[id].align.min(Type::I64.bytes()));
    let alignment = dynamic.iter().map(|&id| globals[id].align).chain(scalars).fold(1, u32::max);
    u32::try_from(end.next_multiple_of(alignment.into())).unwrap_or(u32::MAX)
}

/// The end of `(alignment, bytes)` fields laid out as LLVM's OptimizedStructLayout does: at each
/// step the field that needs the least padding, and among those the most aligned and largest.
fn pack(mut fields: Vec<(u64, u64)>) -> u64 {
    fields.sort_unstable_by_key(|&field| Reverse(field));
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
        assert_eq!(pack(vec![(16, 36), (4, 4), (16, 68)]), 116);
    }
}
