//! What a kernel's 64-bit parameters are, which PTX seldom says: pointers, textures or numbers.
//!
//! A wrong guess changes no meaning, as a pointer and its bits convert freely.

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::syntax::{Item, Operand, Routine};
use crate::ir::*;

#[derive(Default)]
pub struct PointerUses<'a> {
    /// Registers and variables that are used as an address or a handle, or that one is computed from.
    addresses: FxHashSet<&'a str>,
    handles: FxHashSet<&'a str>,
    /// Names that something other than `ld.param` uses.
    elsewhere: FxHashSet<&'a str>,
    /// The registers that each 64-bit part of a parameter is loaded into.
    loads: FxHashMap<(&'a str, u32), Vec<&'a str>>,
}

fn name<'a>(operand: &Operand<'a>) -> Option<&'a str> {
    if let Operand::Name(name, _) = *operand { Some(name) } else { None }
}

impl<'a> PointerUses<'a> {
    pub fn new(routine: &'a Routine<'a>) -> PointerUses<'a> {
        let mut uses = PointerUses::default();
        let (mut sources, mut offsets) = (FxHashMap::<&str, Vec<&[Operand]>>::default(), FxHashSet::default());
        let instructions =
            routine.body.iter().filter_map(|(item, _)| if let Item::Instruction(it) = item { Some(it) } else { None });
        for instruction in instructions {
            let (opcode, operands) = (instruction.opcode, &instruction.operands[..]);
            let base = opcode.split('.').next().unwrap_or(opcode);
            let result = operands.first().and_then(name).unwrap_or_default();
            match (base, operands) {
                ("ld", [results, Operand::Address(address)]) if opcode.contains(".param") => {
                    uses.note_load(opcode, results, address)
                }
                ("cvta", [_, source]) => {
                    uses.addresses.extend(name(source));
                    uses.elsewhere.extend(name(source));
                }
                ("mov" | "add", [_, rest @ ..]) | ("selp", [_, rest @ .., _]) | ("mad", [_, _, _, rest @ ..])
                    if opcode.ends_with("64") || base == "mad" =>
                {
                    uses.elsewhere.extend(rest.iter().filter(|_| base == "mov").filter_map(name));
                    sources.entry(result).or_default().push(rest);
                }
                ("mul" | "shl" | "cvt" | "and", _) => _ = offsets.insert(result),
                _ => {
                    let bracketed = operands
                        .iter()
                        .filter_map(|it| if let Operand::Address(parts) = it { name(parts.first()?) } else { None });
                    let is_image = matches!(base, "tex" | "tld4" | "txq" | "suld" | "sust" | "suq" | "sured");
                    if is_image { uses.handles.extend(bracketed) } else { uses.addresses.extend(bracketed) }
                }
            }
        }
        // Back from each address, wherever only one of the sources can be the pointer.
        let mut pending: Vec<&str> = uses.addresses.iter().copied().collect();
        while let Some(register) = pending.pop() {
            for operands in sources.remove(register).unwrap_or_default() {
                let mut candidates = operands.iter().filter_map(name).filter(|it| !offsets.contains(it));
                let only = candidates.next().filter(|_| candidates.next().is_none());
                pending.extend(only.filter(|it| uses.addresses.insert(it)));
            }
        }
        uses
    }

    fn note_load(&mut self, opcode: &str, results: &'a Operand<'a>, address: &[Operand<'a>]) {
        let (&[Operand::Name(parameter, offset)], true) = (address, opcode.ends_with("64")) else { return };
        let results = if let Operand::Group(members) = results { &members[..] } else { std::slice::from_ref(results) };
        for (result, index) in results.iter().zip(0u32..) {
            self.loads.entry((parameter, (offset as u32).wrapping_add(8 * index))).or_default().extend(name(result));
        }
    }

    pub fn takes_address(&self, parameter: &str) -> bool {
        self.elsewhere.contains(parameter)
    }

    /// For a part of a parameter that is loaded 64 bits at a time.
    pub fn wide_type(&self, parameter: &'a str, offset: u32) -> Option<Type> {
        let is_pointer = self.loads.get(&(parameter, offset))?.iter().any(|register| self.addresses.contains(register));
        Some(if is_pointer { Type::Ptr(Space::Generic) } else { Type::I64 })
    }

    pub fn is_image(&self, parameter: &'a str, offset: u32) -> bool {
        self.loads
            .get(&(parameter, offset))
            .is_some_and(|registers| registers.iter().any(|it| self.handles.contains(it)))
    }
}

/// A parameter that is only ever read with `ld.global.nc` is as good as `const __restrict__`.
pub fn mark_read_only(function: &Function, unchanging: &FxHashSet<Inst>, params: &mut [KernelParam]) {
    let mut flows = SecondaryMap::<Value, Args>::new();
    let (mut kept, mut spoilt) = (FxHashSet::default(), FxHashSet::default());
    // A variable that holds one pointer stands for that pointer.
    let is_scalar = |slot: Slot| matches!(*function.slots[slot].shape, Shape::Scalar(_));
    let is_variable = |value| matches!(function.def(value), Def::Slot(slot) if is_scalar(slot));
    for (id, inst) in &function.insts {
        match (inst.op, &inst.args[..], &inst.results[..]) {
            (Op::Store(_), &[variable, value], _) if is_variable(variable) => flows[value].push(variable),
            (Op::Load(_), &[variable], &[value]) if is_variable(variable) => flows[variable].push(value),
            (Op::Offset | Op::Convert(Convert::Space), &[from, ..], &[to]) => flows[from].push(to),
            (Op::Select, &[_, a, b], &[to]) => [a, b].into_iter().for_each(|from| flows[from].push(to)),
            (Op::Load(_), &[pointer], _) if unchanging.contains(&id) => _ = kept.insert(pointer),
            (Op::Convert(_) | Op::Compare(_) | Op::Prefetch, ..) => {}
            (_, args, _) => spoilt.extend(args.iter().copied().filter(|&arg| function.ty(arg).space().is_some())),
        }
    }
    for (param, &value) in
        params.iter_mut().zip(function.params()).filter(|(_, value)| function.ty(**value).space().is_some())
    {
        let (mut reached, mut pending) = (FxHashSet::default(), vec![value]);
        while let Some(value) = pending.pop() {
            pending.extend(flows[value].iter().filter(|&&next| reached.insert(next)));
        }
        param.read_only = !reached.is_disjoint(&kept) && reached.is_disjoint(&spoilt);
        param.restrict = param.read_only;
    }
}
