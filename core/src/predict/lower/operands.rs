//! Gets operands into the places where an instruction can read them: constants and scalars into
//! VGPRs, and neighbours into tuples. These copies are registers that the source does not show.

use smallvec::{SmallVec, smallvec};

use super::{Lowering, Regs};
use crate::analysis::alias::Root;
use crate::ir::*;
use crate::predict::code::{Class, Effect, Instr, Reg, Role};

/// Integers that an instruction can hold in an operand's field.
const INLINE_INTEGERS: std::ops::RangeInclusive<i64> = -16..=64;
/// Magnitudes of the floats that it can.
const INLINE_FLOATS: [f64; 4] = [0.5, 1.0, 2.0, 4.0];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Reg(Reg),
    /// A constant that is part of the instruction, and costs nothing.
    Inline(u32),
    /// A constant that takes a dword after the instruction, or else a register.
    Literal(u32),
}

impl Operand {
    pub const ZERO: Operand = Operand::Inline(0);

    pub fn reg(self) -> Option<Reg> {
        match self {
            Operand::Reg(reg) => Some(reg),
            Operand::Inline(_) | Operand::Literal(_) => None,
        }
    }
}

/// The dwords of one value, the lowest first.
pub type Dwords = SmallVec<[Operand; 2]>;

/// Something that is computed once for all its users in a block, or before the loops that they are in.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Shared {
    Copy(Class, Dwords),
    Tuple(Dwords),
    /// One of the constants of an expansion.
    Coefficient(Op, Type, u32),
    /// All those that it keeps in SGPRs.
    Scalars(Op, Type),
    Reciprocal(Class, Operand),
    /// The reciprocal of a float's mantissa, and its exponent.
    Divisor(Value),
    Magnitude(Value),
    Quiet(Value),
    Quotient([Value; 2]),
    Flat(Operand, i32),
    Descriptor(Value, bool),
    Buffer(Option<Root>),
    Input(Opaque),
    Scale(Value, usize),
    Coordinate(Value, Value),
    Id(Id, u8),
}

impl Lowering<'_> {
    pub(super) fn dwords(&self, value: Value) -> Dwords {
        let ty = self.function.ty(value);
        let each = |operand: Operand| smallvec![operand; ty.dwords() as usize];
        match self.function.def(value) {
            Def::Const(bits) => {
                let kind = if is_inline(ty, bits) { Operand::Inline } else { Operand::Literal };
                let half = |bits: u32| {
                    if ty.is_int() && is_inline(Type::I32, bits.into()) { Operand::Inline(bits) } else { kind(bits) }
                };
                (0..ty.dwords()).map(|index| half((bits >> (32 * index)) as u32)).collect()
            }
            Def::Global(global) if ty.dwords() > 1 => each(Operand::Literal(global.as_u32())),
            Def::Result(_) | Def::Param(_) if !self.values[value].is_empty() => Dwords::from_slice(&self.values[value]),
            _ => each(Operand::ZERO),
        }
    }

    /// The registers that the values are in already.
    pub(super) fn registers_of(&self, values: &[Value]) -> Regs {
        values.iter().flat_map(|&value| self.dwords(value)).filter_map(Operand::reg).collect()
    }

    pub(super) fn is_vector(&self, operand: Operand) -> bool {
        operand.reg().is_some_and(|reg| self.code.regs[reg].class == Class::Vector)
    }

    /// The block to which code that reads only `sources` is hoisted.
    pub(super) fn home_of(&self, sources: &[Reg]) -> Block {
        let structure = &self.unit.structure;
        let block_of = |&reg: &Reg| structure.loops.layout[self.code.regs[reg].block as usize];
        structure.hoisted(self.block, &sources.iter().map(block_of).collect::<SmallVec<[Block; 4]>>())
    }

    /// Runs `make` once, at the end of the home of `sources`.
    pub(super) fn share(&mut self, key: Shared, sources: &[Reg], make: impl FnOnce(&mut Self) -> Regs) -> Regs {
        if !self.selection.shares_copies && matches!(key, Shared::Copy(..) | Shared::Tuple(_)) {
            return make(self);
        }
        let home = if self.selection.shares_copies { self.home_of(sources) } else { self.block };
        let key = (key, home);
        if let Some(regs) = self.shared.get(&key) {
            return regs.clone();
        }
        let user = std::mem::replace(&mut self.block, home);
        let regs = make(self);
        self.block = user;
        self.shared.insert(key, regs.clone());
        regs
    }

    /// As `share`, for what takes one register.
    pub(super) fn share_one(
        &mut self,
        key: Shared,
        sources: &[Reg],
        make: impl FnOnce(&mut Self) -> Operand,
    ) -> Operand {
        Operand::Reg(self.share(key, sources, |this| make(this).reg().into_iter().collect())[0])
    }

    pub(super) fn copy(&mut self, class: Class, operand: Operand) -> Reg {
        let copy = self.register(class, if operand.reg().is_some() { Role::Temporary } else { Role::Constant });
        let latency = if class == Class::Scalar { self.latency.scalar } else { self.latency.vector };
        self.emit(Effect::None, latency, &[copy], operand.reg().as_slice());
        copy
    }

    /// The operands in registers of `class`, copied there if need be.
    pub(super) fn moved_to(&mut self, class: Class, operands: &[Operand]) -> Regs {
        let regs: Regs = operands.iter().filter_map(|operand| operand.reg()).collect();
        if regs.len() == operands.len() && regs.iter().all(|&reg| self.code.regs[reg].class == class) {
            return regs;
        }
        if regs.iter().any(|&reg| self.code.regs[reg].class == class) {
            return operands.iter().flat_map(|&operand| self.moved_to(class, &[operand])).collect();
        }
        let key = Shared::Copy(class, operands.into());
        self.share(key, &regs, |this| operands.iter().map(|&operand| this.copy(class, operand)).collect())
    }

    /// The operands side by side in VGPRs.
    pub(super) fn tuple(&mut self, operands: &[Operand]) -> Regs {
        match *operands {
            [low, Operand::ZERO] if self.is_vector(low) && self.selection.shares_zero => {
                let zero = self.moved_to(Class::Vector, &[Operand::ZERO])[0];
                self.tuple_in(Class::Vector, &[low, Operand::Reg(zero)])
            }
            _ => self.tuple_in(Class::Vector, operands),
        }
    }

    pub(super) fn tuple_in(&mut self, class: Class, operands: &[Operand]) -> Regs {
        let is_there = |operand: &Operand| operand.reg().is_some_and(|reg| self.code.regs[reg].class == class);
        let present: SmallVec<[Option<Reg>; 8]> = if operands.iter().any(is_there) {
            operands.iter().map(|operand| operand.reg().filter(|_| is_there(operand))).collect()
        } else {
            self.moved_to(class, operands).into_iter().map(Some).collect()
        };
        if let Some(regs) = present.iter().copied().collect::<Option<Regs>>().filter(|regs| self.are_in_a_row(regs)) {
            return regs;
        }
        let joins = |index: usize| present[index].filter(|&reg| self.can_join(&present, index, reg));
        let joining: SmallVec<[Option<Reg>; 8]> = (0..operands.len()).map(joins).collect();
        let sources: Regs = operands.iter().filter_map(|operand| operand.reg()).collect();
        self.share(Shared::Tuple(operands.into()), &sources, |this| {
            let lanes = joining.into_iter().zip(operands);
            let regs: Regs = lanes.map(|(reg, &operand)| reg.unwrap_or_else(|| this.copy(class, operand))).collect();
            this.tie(&regs);
            regs
        })
    }

    pub(super) fn are_in_a_row(&self, regs: &[Reg]) -> bool {
        let first = self.code.regs[regs[0]];
        let aligned = regs.len() == 1 || first.lane.is_multiple_of(2) || !self.unit.target.gpu.aligned_tuples;
        let follows = |(index, &reg): (usize, &Reg)| {
            (self.code.regs[reg].leader, usize::from(self.code.regs[reg].lane))
                == (first.leader, usize::from(first.lane) + index)
        };
        aligned && regs.iter().enumerate().all(follows)
    }

    /// Whether `reg` can become lane `index` of a new tuple: all of its present one has to come with it.
    fn can_join(&self, lanes: &[Option<Reg>], index: usize, reg: Reg) -> bool {
        let data = self.code.regs[reg];
        if index == 0 && self.half_pairs[reg] {
            return true;
        }
        let members =
            index.checked_sub(data.lane.into()).and_then(|start| lanes.get(start..start + usize::from(data.width)));
        let whole = members.and_then(|members| members.iter().copied().collect::<Option<Regs>>());
        whole.is_some_and(|regs| self.are_in_a_row(&regs)) && !lanes[..index].contains(&Some(reg))
    }

    /// Makes a single register the low half of a pair whose high half nothing reads.
    pub(super) fn widen(&mut self, reg: Reg) {
        self.code.regs[reg].width = 2;
        self.half_pairs[reg] = true;
    }

    /// Makes one tuple of registers that are in no other.
    pub(super) fn tie(&mut self, regs: &[Reg]) {
        if let Some(&leader) = regs.first().filter(|&&leader| self.half_pairs[leader]) {
            self.half_pairs[leader] = false;
        }
        for (lane, &reg) in regs.iter().enumerate() {
            let data = &mut self.code.regs[reg];
            (data.leader, data.lane, data.width) = (regs[0], lane as u8, regs.len() as u8);
        }
    }

    /// What a vector instruction reads for `sources`. Only so many of them can be scalars or literals.
    pub(super) fn vector_sources(&mut self, sources: &[impl AsRef<[Operand]>]) -> Regs {
        let sources = sources.iter().map(AsRef::as_ref);
        let mut reads = Regs::new();
        let mut scalars: SmallVec<[&[Operand]; 2]> = SmallVec::new();
        let is_short = sources.len() <= 2 && sources.clone().all(|source| source.len() == 1);
        let mut literal_is_free = is_short || self.pipeline.literals_anywhere;
        for source in sources {
            let is_scalar =
                |operand: &Operand| operand.reg().is_none_or(|reg| self.code.regs[reg].class == Class::Scalar);
            if source.iter().all(|operand| matches!(operand, Operand::Inline(_))) || scalars.contains(&source) {
                continue;
            }
            if !source.iter().all(is_scalar) || scalars.len() == self.pipeline.scalar_operands {
                reads.extend(self.tuple(source));
                continue;
            }
            scalars.push(source);
            let is_literal = matches!(source, [Operand::Literal(_)] | [Operand::Literal(0), Operand::Literal(_)]);
            if !(is_literal && std::mem::take(&mut literal_is_free)) {
                reads.extend(self.moved_to(Class::Scalar, source));
            }
        }
        reads
    }

    /// One instruction of the unit that `writes` belong to.
    pub(super) fn operate(&mut self, latency: u32, writes: &[Reg], sources: &[impl AsRef<[Operand]>]) -> Instr {
        let operands = || sources.iter().flat_map(AsRef::as_ref);
        let on_vector_unit =
            self.code.regs[writes[0]].class != Class::Scalar || operands().any(|&operand| self.is_vector(operand));
        if on_vector_unit {
            let reads = self.vector_sources(sources);
            self.tie(writes);
            let instr = self.emit(Effect::None, latency, writes, &reads);
            self.code.instrs[instr].gives_mask =
                self.pipeline.fuses_masks && self.code.regs[writes[0]].class == Class::Scalar;
            instr
        } else {
            let reads: Regs = operands().filter_map(|operand| operand.reg()).collect();
            self.tie(writes);
            self.emit(Effect::None, self.latency.scalar, writes, &reads)
        }
    }

    /// An instruction that gives one dword on the way to something else.
    pub(super) fn step(&mut self, class: Class, latency: u32, sources: &[Operand]) -> Operand {
        let result = self.register(class, Role::Temporary);
        self.operate(latency, &[result], sources.as_chunks::<1>().0);
        Operand::Reg(result)
    }
}

fn is_inline(ty: Type, bits: u64) -> bool {
    let as_float = match ty {
        Type::F16x2 | Type::Bf16x2 if bits >> 16 == bits & 0xffff => eval::to_f64(Type::F16, bits & 0xffff),
        Type::F16 | Type::F32 | Type::F64 => eval::to_f64(ty, bits),
        _ => 0.0,
    };
    INLINE_INTEGERS.contains(&ty.signed(bits)) || INLINE_FLOATS.contains(&as_float.abs())
}
