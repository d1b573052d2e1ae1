//! Loads, stores and atomics: their addressing modes, and the tuples that their data needs.
//!
//! A global address is a pair of VGPRs, unless it is a scalar base plus an offset that provably fits
//! 32 bits. Then one VGPR serves every array that is indexed alike.

use smallvec::{SmallVec, smallvec};

use super::operands::{Dwords, Operand, Shared};
use super::{Lowering, Regs};
use crate::analysis::alias::{Place, Root};
use crate::ir::{self, *};
use crate::options::Language;
use crate::predict::code::{Access, Class, Effect, Path, Reg, Role};
use crate::predict::library;
use crate::predict::prepare::alias_type;
use crate::predict::storage::Home;

/// Dwords in the widest access by the vector unit, and by the scalar one.
const WIDEST: usize = 4;
const WIDEST_SCALAR: usize = 16;
/// Of a buffer's descriptor.
const BUFFER_DWORDS: u8 = 4;
/// A copy or fill of more bytes than this is a loop.
const LONGEST_UNROLLED_TRANSFER: u64 = 1024;

/// An access, and the registers of its address.
#[derive(Clone)]
struct Address {
    access: Access,
    regs: Regs,
}

impl Lowering<'_> {
    /// A kernel's arguments come by scalar loads, each in the block where its uses meet. Neighbours share a load.
    pub(super) fn load_arguments(&mut self) {
        let Some(segment) = self.argument_segment else { return };
        let block = self.block;
        if self.unit.arguments.iter().all(|&(_, home)| home != block) {
            return;
        }
        let (mut runs, mut end) = (Vec::<Regs>::new(), None);
        let mut homes = self.unit.arguments.iter().peekable();
        for (&param, data) in self.function.params().iter().zip(self.unit.kernel.iter().flat_map(|it| &it.params)) {
            if homes.next_if(|it| it.0 == param).is_some_and(|&(_, home)| home == block) {
                let (regs, after) = (self.define(param), data.offset.saturating_add(self.function.ty(param).bytes()));
                match runs.last_mut().filter(|_| end == Some(data.offset) && self.unit.target.gpu.has_sgprs()) {
                    Some(run) => run.extend(regs),
                    None => runs.push(regs),
                }
                end = Some(after);
            }
        }
        for mut rest in runs.iter().map(|run| &run[..]) {
            while !rest.is_empty() {
                let writes;
                (writes, rest) = rest.split_at(WIDEST_SCALAR.min(1 << rest.len().ilog2()));
                self.tie(writes);
                self.emit(Effect::None, self.latency.near_memory, writes, &[segment]);
            }
        }
    }

    /// A kernel starts with a pointer to its arguments. A single id comes as it is, and several may come packed.
    pub(super) fn enter_kernel(&mut self) {
        (self.block, self.origin) = (Block::ENTRY, self.function.blocks[Block::ENTRY].origin);
        let segment = self.register(Class::Scalar, Role::Address);
        self.code.regs[segment].dwords = 2;
        self.code.blocks[0].params.push(segment);
        self.argument_segment = Some(segment);
        let beyond_x = self.unit.insts().any(|inst| matches!(inst.op, Op::Id(Id::Thread, 1..)));
        if beyond_x && self.unit.target.gpu.packed_thread_ids {
            self.packed_ids = Some(self.register(Class::Vector, Role::Data));
        }
    }

    fn place_of(&self, inst: &InstData, writes: bool) -> Place {
        let touches = self.context.aliases.touches(self.unit.module, self.function, inst);
        touches.iter().find(|touch| touch.writes == writes).map_or(Place::EVERYTHING, |touch| touch.place)
    }

    fn array_at(&self, place: Place) -> Option<(Slot, Home)> {
        let Some(Root::Slot(slot)) = place.root else { return None };
        self.context.storage.arrays.iter().find(|array| array.slot == slot).map(|array| (slot, array.home))
    }

    fn address(&mut self, inst: &InstData, pointer: Value, at: ir::Access, writes: bool, scalar: bool) -> Address {
        let place = self.place_of(inst, writes);
        let dwords = self.dwords(pointer);
        let (path, regs) = match (self.array_at(place), place.space) {
            (Some((slot, Home::Registers)), _) => {
                let index = dwords.iter().filter_map(|operand| operand.reg());
                (Path::Registers, index.chain(self.array_registers(slot)).collect())
            }
            (_, Space::Shared) if self.stays_flat(inst) => (Path::Vector, self.flat_address(dwords[0], at.offset)),
            (Some((_, Home::Lds)), _) | (_, Space::Shared) => (Path::Lds, self.tuple(&dwords[..1])),
            (_, Space::Private) => (Path::Vector, dwords.iter().filter_map(|operand| operand.reg()).collect()),
            _ if self.function.ty(pointer) == Type::Ptr(Space::Buffer) => self.buffer_address(pointer, place, scalar),
            _ if scalar => (Path::Scalar, self.moved_to(Class::Scalar, &dwords)),
            _ => (Path::Vector, self.global_address(pointer)),
        };
        let (ty, base) = (alias_type(self.function, inst), regs.first().copied());
        let access = Access {
            path,
            place,
            reads: !writes,
            writes,
            ordered: at.volatile,
            ty,
            resource: place.root,
            base,
            offset: at.offset,
            dwords: 1,
        };
        Address { access, regs }
    }

    /// An offset, which may be in either file, and the buffer's descriptor.
    fn buffer_address(&mut self, pointer: Value, place: Place, scalar: bool) -> (Path, Regs) {
        let descriptor = self.share(Shared::Buffer(place.root), &[], |this| this.load_descriptor(BUFFER_DWORDS, &[]));
        let path = if scalar { Path::Scalar } else { Path::Vector };
        (path, self.registers_of(&[pointer]).into_iter().chain(descriptor).collect())
    }

    fn stays_flat(&self, inst: &InstData) -> bool {
        matches!(inst.op, Op::Load(access) | Op::Store(access) if access.volatile)
            && self.selection.flat_volatiles
            && matches!(self.unit.module.language, Language::Hip | Language::Cuda)
    }

    /// The 64-bit form of a place in LDS.
    fn flat_address(&mut self, address: Operand, offset: i32) -> Regs {
        self.share(Shared::Flat(address, offset), address.reg().as_slice(), |this| {
            let halves = [&[address][..], &[]].map(|sources| this.step(Class::Vector, this.latency.vector, sources));
            this.tuple(&halves)
        })
    }

    fn global_address(&mut self, pointer: Value) -> Regs {
        let gpu = self.unit.target.gpu;
        let has_scalar_base =
            gpu.has_sgprs() && gpu.offset_bits > 0 && self.function.ty(pointer) != Type::Ptr(Space::Generic);
        let is_scalar = |dwords: &Dwords| !dwords.iter().any(|&operand| self.is_vector(operand));
        let whole = self.dwords(pointer);
        let parts = match self.local_producer(pointer).filter(|it| it.op == Op::Offset) {
            _ if is_scalar(&whole) => Some((whole.clone(), smallvec![Operand::ZERO; 2])),
            sum => sum.map(|sum| (self.dwords(sum.args[0]), self.dwords(sum.args[1]))),
        };
        match parts.filter(|(base, bytes)| has_scalar_base && is_scalar(base) && bytes[1] == Operand::ZERO) {
            Some((base, bytes)) => {
                self.tuple(&bytes[..1]).into_iter().chain(self.moved_to(Class::Scalar, &base)).collect()
            }
            None => self.tuple(&whole),
        }
    }

    /// The registers of an array that is indexed in place. They are taken from before its first access.
    fn array_registers(&mut self, slot: Slot) -> Regs {
        if self.arrays[slot].is_empty() {
            let structure = &self.unit.structure;
            let is_in_array = |&arg: &Value| {
                self.context.aliases.object(self.unit.module, self.function, arg).root == Some(Root::Slot(slot))
            };
            let accesses = |&block: &Block| {
                self.function
                    .insts_in(&[block])
                    .any(|inst| inst.op != Op::Offset && inst.args.first().is_some_and(is_in_array))
            };
            let users = structure.loops.layout.iter().copied().filter(accesses);
            let first = users.fold(self.block, |a, b| structure.common_dominator(a, b));
            let user = std::mem::replace(&mut self.block, structure.hoisted(first, &[]));
            let dwords = self.unit.compiler.arrays.bytes_of(&self.function.slots[slot].shape).div_ceil(4);
            let regs: Regs = (0..dwords).map(|_| self.register(Class::Vector, Role::Data)).collect();
            self.emit(Effect::None, self.latency.vector, &regs, &[]);
            (self.block, self.arrays[slot]) = (user, regs);
        }
        self.arrays[slot].clone()
    }

    /// One instruction, for the data that lies `skipped` dwords past the address.
    fn access(&mut self, address: &Address, skipped: usize, writes: &[Reg], data: &[Reg]) {
        let dwords = writes.len().max(data.len()) as u8;
        let offset = address.access.offset.wrapping_add(4 * skipped as i32);
        let reads: Regs = address.regs.iter().chain(data).copied().collect();
        self.emit_access(Access { offset, dwords, ..address.access }, writes, &reads);
    }

    pub(super) fn emit_access(&mut self, access: Access, writes: &[Reg], reads: &[Reg]) {
        let latency = match access.path {
            Path::Vector => self.latency.memory,
            Path::Scalar | Path::Lds => self.latency.near_memory,
            Path::Registers => self.latency.vector,
        };
        self.code.accesses.push(access);
        self.tie(writes);
        self.emit(Effect::Access(self.code.accesses.len() as u32 - 1), latency, writes, reads);
    }

    /// A load at a constant index from an array that is kept in registers takes no instruction.
    fn elements_in_registers(&self, Address { access, regs }: &Address, pointer: Value, bytes: u32) -> Option<Regs> {
        let is_fixed = access.path == Path::Registers && matches!(self.function.def(pointer), Def::Slot(_));
        let first = usize::try_from(access.offset).ok().filter(|offset| is_fixed && offset % 4 == 0)? / 4;
        regs.get(first..first + bytes.div_ceil(4) as usize).map(Regs::from_slice)
    }

    pub(super) fn load(&mut self, at: ir::Access, inst: &InstData) {
        let is_scalar = |&result: &Value| self.banks.class(result) == Class::Scalar;
        let is_flag = |&result: &Value| self.function.ty(result) == Type::Bool;
        let scalar = inst.results.iter().all(is_scalar) && !inst.results.iter().any(is_flag);
        let class = if scalar { Class::Scalar } else { Class::Vector };
        let address = self.address(inst, inst.args[0], at, false, scalar);
        let bytes: u32 = inst.results.iter().map(|&result| self.function.ty(result).bytes()).sum();
        let regs = self.elements_in_registers(&address, inst.args[0], bytes).unwrap_or_else(|| {
            let regs: Regs = (0..bytes.div_ceil(4)).map(|_| self.register(class, Role::Temporary)).collect();
            let widest = if scalar { WIDEST_SCALAR } else { WIDEST };
            regs.chunks(widest)
                .enumerate()
                .for_each(|(index, piece)| self.access(&address, index * widest, piece, &[]));
            regs
        });
        let mut start = 0;
        for &result in &inst.results {
            let ty = self.function.ty(result);
            let mut dwords: Dwords =
                regs[start / 4..].iter().take(ty.dwords() as usize).map(|&reg| Operand::Reg(reg)).collect();
            if ty.bytes() < 4 && ty.is_float() && start % 4 > 0 && !self.pipeline.reads_parts || ty == Type::Bool {
                dwords[0] = self.step(self.banks.class(result), self.latency.vector, &dwords);
            }
            self.adopt(result, dwords);
            start += ty.bytes() as usize;
        }
    }

    pub(super) fn store(&mut self, at: ir::Access, inst: &InstData) {
        let data = self.packed(&inst.args[1..]);
        let address = self.address(inst, inst.args[0], at, true, false);
        for (index, piece) in data.chunks(WIDEST).enumerate() {
            let regs = match address.access.path {
                Path::Registers => piece.iter().filter_map(|operand| operand.reg()).collect(),
                // `ds_write2` takes its two values from any registers.
                Path::Lds if piece.len() == 2 && inst.args.len() == 3 => self.moved_to(Class::Vector, piece),
                _ => self.tuple(piece),
            };
            self.access(&address, index * WIDEST, &[], &regs);
        }
    }

    /// The dwords of values that lie side by side, with the narrow ones put together.
    pub(super) fn packed(&mut self, values: &[Value]) -> SmallVec<[Operand; 8]> {
        let mut dwords: SmallVec<[Operand; 8]> = SmallVec::new();
        let mut bytes = 0;
        for &value in values {
            let parts = self.dwords(value);
            match if bytes % 4 == 0 { None } else { dwords.pop() } {
                Some(low) if low.reg().is_none() && parts[0].reg().is_none() => dwords.push(low),
                Some(low) => dwords.push(self.step(Class::Vector, self.latency.vector, &[low, parts[0]])),
                None => dwords.extend(parts),
            }
            bytes += self.function.ty(value).bytes();
        }
        dwords
    }

    pub(super) fn atomic(&mut self, inst: &InstData) {
        let mut address = self.address(inst, inst.args[0], ir::Access { offset: 0, volatile: true }, true, false);
        let data = self.packed(&inst.args[1..]);
        if !library::is_swap_loop(self.function, inst, self.unit.target) {
            let data = self.tuple(&data);
            let writes = if self.uses[inst.results[0]] > 0 { self.define(inst.results[0]) } else { Regs::new() };
            return self.access(&address, 0, &writes, &data);
        }
        // A load, then a loop that adds and swaps until no other lane has come between.
        let old: Regs = data.iter().map(|_| self.register(Class::Vector, Role::Temporary)).collect();
        address.access.reads = true;
        self.access(&address, 0, &old, &[]);
        self.emit(Effect::Boundary, self.latency.scalar, &[], &[]);
        let old: Dwords = old.into_iter().map(Operand::Reg).collect();
        let new: Dwords =
            old.iter().zip(&data).map(|(&a, &b)| self.step(Class::Vector, self.latency.vector, &[a, b])).collect();
        let pair = self.tuple(&[new, old].concat());
        let found = self.define(inst.results[0]);
        self.access(&address, 0, &found, &pair);
        let again = found.iter().chain(&pair[found.len()..]).chain(&address.regs).copied();
        let again: Regs = again.chain(data.iter().filter_map(|operand| operand.reg())).collect();
        self.emit(Effect::Boundary, self.latency.scalar, &[], &again);
    }

    /// A copy or a fill, in pieces of the widest access.
    pub(super) fn transfer(&mut self, inst: &InstData) {
        let unrolled = self.function.as_constant(inst.args[2]).filter(|&bytes| bytes <= LONGEST_UNROLLED_TRANSFER);
        let dwords = unrolled.map_or(WIDEST, |bytes| bytes.div_ceil(4) as usize);
        let to = self.address(inst, inst.args[0], ir::Access::at(0), true, false);
        let from = (inst.op == Op::Copy).then(|| self.address(inst, inst.args[1], ir::Access::at(0), false, false));
        for start in (0..dwords).step_by(WIDEST) {
            let length = WIDEST.min(dwords - start);
            let data = match &from {
                Some(from) => {
                    let regs: Regs = (0..length).map(|_| self.register(Class::Vector, Role::Temporary)).collect();
                    self.access(from, start, &regs, &[]);
                    regs
                }
                None => self.tuple(&[self.dwords(inst.args[1])[0]; WIDEST][..length]),
            };
            self.access(&to, start, &[], &data);
        }
    }
}
