//! Finds the slots that can live in registers, and cuts each into cells that no access splits.
//!
//! As in LLVM's SROA, one dynamic index or one escaping pointer keeps a whole slot in memory. Where
//! accesses of different widths overlap, the wider is halved until they agree. On the way, a copy or
//! fill of a slot becomes loads and stores of its scalars.

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::body::Body;
use crate::ir::*;
use crate::limits;

/// A place in a slot. It may lie outside the slot, in code that never runs.
#[derive(Clone, Copy)]
pub struct Address {
    pub slot: Slot,
    pub offset: i32,
}

impl Address {
    pub fn plus(self, bytes: i32) -> Address {
        Address { offset: self.offset.saturating_add(bytes), ..self }
    }

    pub fn holds(self, body: &Body, ty: Type) -> bool {
        self.offset >= 0 && self.offset as u32 + ty.bytes() <= body.slots[self.slot].shape.bytes()
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Usage {
    #[default]
    Unused,
    /// Every access is one scalar of this size at its start.
    Scalar(Type),
    Parts,
    Escapes,
}

#[derive(Default)]
pub struct Survey {
    /// The pointers that lie a constant distance into a slot.
    derived: FxHashMap<Value, Address>,
    usage: SecondaryMap<Slot, Usage>,
    parts: FxHashMap<Slot, Vec<(u32, Type)>>,
    /// Every scalar stored.
    pub writes: Vec<(Address, Type, Block)>,
    /// Instructions from this one on were made here.
    pub first_made: Option<Inst>,
}

impl Survey {
    pub fn of(body: &mut Body, order: &[Block]) -> Survey {
        let mut survey = Survey { usage: side_table(body.slots.len()), ..Survey::default() };
        for &block in order {
            let mut insts = Vec::with_capacity(body.blocks[block].insts.len());
            for inst in std::mem::take(&mut body.blocks[block].insts) {
                let start = insts.len();
                if !matches!(body.insts[inst].op, Op::Copy | Op::Fill)
                    || survey.spread(body, inst, &mut insts).is_none()
                {
                    insts.push(inst);
                }
                insts[start..].iter().for_each(|&inst| survey.visit(body, &body.insts[inst], block));
            }
            body.blocks[block].insts = insts;
            body.blocks[block].exit.args().for_each(|arg| survey.escape(body, arg));
        }
        survey
    }

    pub fn address(&self, body: &Body, pointer: Value) -> Option<Address> {
        match body.values[pointer] {
            ValueData { def: Def::Slot(slot), .. } => Some(Address { slot, offset: 0 }),
            ValueData { ty: Type::Ptr(_), .. } => self.derived.get(&pointer).copied(),
            _ => None,
        }
    }

    pub fn is_promotable(&self, slot: Slot) -> bool {
        matches!(self.usage[slot], Usage::Scalar(_) | Usage::Parts)
    }

    fn escape(&mut self, body: &Body, value: Value) {
        if let Some(address) = self.address(body, value) {
            self.usage[address.slot] = Usage::Escapes;
        }
    }

    fn visit(&mut self, body: &Body, inst: &InstData, block: Block) {
        let Some((&first, rest)) = inst.args.split_first() else { return };
        rest.iter().for_each(|&arg| self.escape(body, arg));
        let Some(address) = self.address(body, first) else { return };
        let distance = || body.as_constant(rest[0]).and_then(|bytes| i32::try_from(bytes as i64).ok());
        match inst.op {
            Op::Load(Access { offset, volatile: false }) => {
                self.access(body, address.plus(offset), &inst.results, None)
            }
            Op::Store(Access { offset, volatile: false }) => self.access(body, address.plus(offset), rest, Some(block)),
            Op::Convert(Convert::Space) => _ = self.derived.insert(inst.results[0], address),
            Op::Offset if let Some(bytes) = distance() => _ = self.derived.insert(inst.results[0], address.plus(bytes)),
            _ => self.usage[address.slot] = Usage::Escapes,
        }
    }

    fn access(&mut self, body: &Body, mut address: Address, values: &[Value], writer: Option<Block>) {
        for ty in values.iter().map(|&value| body.ty(value)) {
            let (slot, inside) = (address.slot, address.holds(body, ty));
            match self.usage[slot] {
                Usage::Escapes => return,
                Usage::Unused if inside && address.offset == 0 => self.usage[slot] = Usage::Scalar(ty),
                Usage::Scalar(known) if address.offset == 0 && known.bits() == ty.bits() => {}
                usage => {
                    let parts = self.parts.entry(slot).or_default();
                    parts.extend(if let Usage::Scalar(known) = usage { Some((0, known)) } else { None });
                    parts.extend(inside.then_some((address.offset as u32, ty)));
                    self.usage[slot] = Usage::Parts;
                }
            }
            self.writes.extend(writer.filter(|_| inside).map(|block| (address, ty, block)));
            address = address.plus(ty.bytes() as i32);
        }
    }

    /// Hands `cell` the offset and type of each cell of a promotable slot, in order.
    pub fn cut(&mut self, slot: Slot, mut cell: impl FnMut(u32, Type)) {
        if let Usage::Scalar(ty) = self.usage[slot] {
            return cell(0, ty);
        }
        let mut parts = self.parts.remove(&slot).unwrap_or_default();
        loop {
            // The sort is stable, so a cell has the type that it was first used with.
            parts.sort_by_key(|&(offset, ty)| (offset, ty.bits().wrapping_neg()));
            parts.dedup_by_key(|&mut (offset, ty)| (offset, ty.bytes()));
            if parts.is_sorted_by(|&(offset, ty), &(next, _)| offset + ty.bytes() <= next) {
                return parts.into_iter().for_each(|(offset, ty)| cell(offset, ty));
            }
            let edges: BTreeSet<u32> = parts.iter().flat_map(|&(offset, ty)| [offset, offset + ty.bytes()]).collect();
            for (offset, ty) in std::mem::take(&mut parts) {
                match half_of(ty).filter(|_| edges.range(offset + 1..offset + ty.bytes()).next().is_some()) {
                    Some(half) => parts.extend([(offset, half), (offset + half.bytes(), half)]),
                    None => parts.push((offset, ty)),
                }
            }
        }
    }

    /// Turns a copy or fill of a slot into a load and a store, typed by the slot's shape.
    fn spread(&mut self, body: &mut Body, inst: Inst, insts: &mut Vec<Inst>) -> Option<()> {
        if body.held_copies.contains(&inst) {
            return None;
        }
        let InstData { op, args, origin, .. } = body.insts[inst].clone();
        let bytes = body.as_constant(args[2]).filter(|&bytes| bytes <= limits::SPREAD_BYTES)? as u32;
        let address = self.address(body, args[0]).or_else(|| self.address(body, args[1]))?;
        let types = scalars(&body.slots[address.slot].shape, u32::try_from(address.offset).ok()?, bytes);
        let mut stored = Args::from_slice(&args[..1]);
        if op == Op::Fill {
            let pattern = body.fill_pattern(args[1])?;
            stored.extend(types.iter().map(|&ty| body.constant(ty, pattern)));
        } else if !types.is_empty() {
            let load = body.add_inst(Op::Load(Access::at(0)), Flags::default(), &args[1..2], &types, origin);
            self.first_made.get_or_insert(load);
            stored.extend_from_slice(&body.insts[load].results);
            insts.push(load);
        }
        if !types.is_empty() {
            insts.push(body.add_inst(Op::Store(Access::at(0)), Flags::default(), &stored, &[], origin));
        }
        Some(())
    }
}

pub fn half_of(ty: Type) -> Option<Type> {
    match ty {
        Type::F16x2 => Some(Type::F16),
        Type::Bf16x2 => Some(Type::Bf16),
        _ => Type::int(ty.bytes() / 2),
    }
}

/// Types that cover `bytes` of `shape` from `start`: its own scalars, and integers for what lies between.
fn scalars(shape: &Shape, start: u32, bytes: u32) -> Vec<Type> {
    let (mut types, mut offset) = (Vec::new(), start);
    while offset < start + bytes {
        let fits = |ty: &Type| offset + ty.bytes() <= start + bytes;
        // A `bool` is copied as a byte, since in a union it may hold any bits.
        let own = scalar_at(shape, offset).filter(fits).filter(|&ty| ty != Type::Bool);
        let mut fillers = [Type::I32, Type::I16].into_iter().filter(fits).filter(|ty| offset % ty.bytes() == 0);
        let ty = own.or_else(|| fillers.find(|ty| (1..ty.bytes()).all(|at| scalar_at(shape, offset + at).is_none())));
        types.push(ty.unwrap_or(Type::I8));
        offset += ty.map_or(1, Type::bytes);
    }
    types
}

/// The scalar that starts at `offset`.
fn scalar_at(shape: &Shape, offset: u32) -> Option<Type> {
    shape.scalar_around(offset).and_then(|(within, ty)| (within == 0).then_some(ty))
}
