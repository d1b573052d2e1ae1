//! Machine code, as far as registers and timing go: what each instruction reads and writes, and how
//! long it takes. Nothing here says what an instruction computes.
//!
//! The code is in SSA form. A vector register is one dword, and those that an instruction needs side
//! by side are tied into a tuple.

use std::ops::Range;

use cranelift_entity::{PrimaryMap, entity_impl};

use crate::analysis::alias::{Place, Root};
pub use crate::analysis::liveness::{Class, Reg};
use crate::analysis::liveness::{Flow, Liveness, Register};
use crate::ir::{Origin, Type, Value};

/// What a register holds, for the account of the peak.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Data,
    Address,
    /// Part of an expansion, or a copy.
    Temporary,
    /// Can be written again wherever it is needed, and so never spills.
    Constant,
}

#[derive(Clone, Copy, Debug)]
pub struct RegData {
    pub class: Class,
    /// One, but for a lane mask or a descriptor in SGPRs.
    pub dwords: u8,
    pub role: Role,
    pub value: Option<Value>,
    pub origin: Origin,
    /// The block that writes it.
    pub block: u32,
    /// The first register of its tuple, which is itself where it stands alone.
    pub leader: Reg,
    pub lane: u8,
    /// Registers in its tuple.
    pub width: u8,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Instr(u32);
entity_impl!(Instr, "instr");

/// What binds an instruction to its place, apart from its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    None,
    /// An index into [`Code::accesses`].
    Access(u32),
    /// Keeps its order with every memory access: volatile asm.
    Ordered,
    /// As `Ordered`, and waits for the loads in flight.
    Fence,
    /// As `Ordered`, and a part in the copies from global memory to LDS that pass no register.
    Async(Async),
    /// The scheduler moves nothing across it.
    Boundary,
    /// A boundary that overwrites VGPRs: so many from the first, or all that the ABI lets it.
    Call(Option<u16>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Async {
    Copy,
    /// Closes a group of copies.
    Commit,
    /// Until only so many of the latest groups are in flight; with none, for every copy.
    Wait(u16),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Path {
    /// Through the vector caches: global memory, scratch and images. These make the round trips.
    Vector,
    Scalar,
    Lds,
    /// A private array that is kept in registers.
    Registers,
}

#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub path: Path,
    pub place: Place,
    pub reads: bool,
    pub writes: bool,
    /// Volatile or atomic: keeps its order with every other access.
    pub ordered: bool,
    /// The type of the data, where it is one that the compiler takes not to alias the others.
    pub ty: Option<Type>,
    /// The variable that its descriptor stands for, if it goes through one.
    pub resource: Option<Root>,
    /// The register of the address, and the bytes past it.
    pub base: Option<Reg>,
    pub offset: i32,
    pub dwords: u8,
}

#[derive(Clone, Copy, Debug)]
pub struct InstrData {
    pub effect: Effect,
    pub latency: u16,
    /// Its results cannot take the registers of its operands.
    pub early_results: bool,
    /// It reads VCC, and so keeps its order with the others that do.
    pub flagged: bool,
    /// It runs on the vector unit and writes a carry or a condition, on a target that `fuses_masks`.
    pub gives_mask: bool,
    /// The carry that it adds, or the condition by which it selects.
    pub mask: Option<Reg>,
    pub origin: Origin,
    first_operand: u32,
    writes: u16,
    reads: u16,
}

#[derive(Clone, Debug)]
pub struct CodeBlock {
    pub params: Vec<Reg>,
    pub instrs: Vec<Instr>,
    /// What the branch or the return reads.
    pub exit_reads: Vec<Reg>,
    pub moves: Vec<Move>,
    pub predecessors: Vec<usize>,
    pub wave_falls_in: bool,
    /// The place of the header of the innermost loop around it.
    pub header: Option<u32>,
    pub depth: u32,
    /// Execution masks that are kept in SGPRs, for the divergent branches and loops that it lies in.
    pub saved_masks: u32,
    pub origin: Origin,
}

/// The register that an edge gives to a parameter of its target.
#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub to: Reg,
    pub from: Reg,
}

#[derive(Default)]
pub struct Code {
    pub regs: PrimaryMap<Reg, RegData>,
    pub instrs: PrimaryMap<Instr, InstrData>,
    pub accesses: Vec<Access>,
    /// In layout order.
    pub blocks: Vec<CodeBlock>,
    /// Results that take the register of an operand, where that one is free by then.
    pub pins: Vec<Move>,
    /// Some long library function stands here as a plain chain, and not with its own dataflow.
    pub has_stand_ins: bool,
    operands: Vec<Reg>,
}

/// A step of the code's [`Liveness`]: a block has one for its parameters, one for each instruction and one for its exit.
#[derive(Clone, Copy)]
pub struct Step {
    pub block: usize,
    pub instr: Option<Instr>,
}

impl Code {
    /// With room for what so many instructions of the IR usually become.
    pub fn with_room(insts: usize) -> Code {
        Code {
            regs: PrimaryMap::with_capacity(2 * insts),
            instrs: PrimaryMap::with_capacity(2 * insts),
            operands: Vec::with_capacity(6 * insts),
            ..Code::default()
        }
    }

    /// Makes an instruction. The caller puts it in a block.
    pub fn add(&mut self, effect: Effect, latency: u32, writes: &[Reg], reads: &[Reg], origin: Origin) -> Instr {
        let first_operand = self.operands.len() as u32;
        self.operands.extend(writes.iter().chain(reads));
        self.instrs.push(InstrData {
            effect,
            latency: latency as u16,
            early_results: false,
            flagged: false,
            gives_mask: false,
            mask: None,
            origin,
            first_operand,
            writes: writes.len() as u16,
            reads: reads.len() as u16,
        })
    }

    fn operand_range(&self, instr: Instr) -> Range<usize> {
        let data = &self.instrs[instr];
        let first = data.first_operand as usize;
        first..first + usize::from(data.writes) + usize::from(data.reads)
    }

    pub fn writes(&self, instr: Instr) -> &[Reg] {
        &self.operands[self.operand_range(instr)][..self.instrs[instr].writes.into()]
    }

    pub fn reads(&self, instr: Instr) -> &[Reg] {
        &self.operands[self.operand_range(instr)][self.instrs[instr].writes.into()..]
    }

    pub fn access(&self, instr: Instr) -> Option<&Access> {
        match self.instrs[instr].effect {
            Effect::Access(index) => Some(&self.accesses[index as usize]),
            _ => None,
        }
    }

    /// Whether the wave has to wait for `instr`'s results to come from memory.
    pub fn is_far_load(&self, instr: Instr) -> bool {
        self.access(instr).is_some_and(|access| access.path == Path::Vector) && !self.writes(instr).is_empty()
    }

    /// Where the loads through the scalar cache come from, sorted.
    pub fn scalar_loads(&self) -> Vec<Origin> {
        let is_scalar = |&instr: &Instr| self.access(instr).is_some_and(|access| access.path == Path::Scalar);
        let mut origins: Vec<Origin> = self.instrs.keys().filter(is_scalar).map(|it| self.instrs[it].origin).collect();
        origins.sort_unstable();
        origins
    }

    /// The most VGPRs that meet where the arms of a divergent branch do, inside a loop, and that branch.
    pub fn widest_join_in_loop(&self) -> Option<(Origin, u32)> {
        let joins = (0..).zip(&self.blocks).filter(|&(place, it)| it.header.is_some_and(|header| header != place));
        let width = |(_, block): (u32, &CodeBlock)| {
            let (&first, &last) = block.predecessors.iter().min().zip(block.predecessors.iter().max())?;
            let vgprs = block.params.iter().filter(|&&reg| self.regs[reg].class == Class::Vector).count() as u32;
            let branch = self.blocks[first].instrs.last().map_or(block.origin, |&instr| self.instrs[instr].origin);
            (self.blocks[last].saved_masks > block.saved_masks).then_some((branch, vgprs))
        };
        joins.filter_map(width).max_by_key(|&(_, vgprs)| vgprs)
    }

    pub fn register(&self, reg: Reg) -> Register {
        Register { class: self.regs[reg].class, dwords: self.regs[reg].dwords.into() }
    }

    /// Drops the instructions whose work was folded into those that read them.
    pub fn remove_unread(&mut self) {
        let mut read = vec![false; self.regs.len()];
        for block in &self.blocks {
            let leaving = block.exit_reads.iter().chain(block.moves.iter().map(|it| &it.from));
            leaving.for_each(|reg| read[reg.as_u32() as usize] = true);
        }
        for place in (0..self.blocks.len()).rev() {
            let mut instrs = std::mem::take(&mut self.blocks[place].instrs);
            instrs.reverse();
            instrs.retain(|&instr| {
                let removable = match self.access(instr) {
                    Some(access) => !access.writes && !access.ordered,
                    None => self.instrs[instr].effect == Effect::None,
                };
                let kept = !removable || self.writes(instr).iter().any(|reg| read[reg.as_u32() as usize]);
                self.reads(instr).iter().for_each(|reg| read[reg.as_u32() as usize] |= kept);
                kept
            });
            instrs.reverse();
            self.blocks[place].instrs = instrs;
        }
    }

    pub fn steps(&self) -> impl Iterator<Item = Step> {
        self.blocks.iter().enumerate().flat_map(|(block, data)| {
            let instrs = [None].into_iter().chain(data.instrs.iter().copied().map(Some)).chain([None]);
            instrs.map(move |instr| Step { block, instr })
        })
    }

    pub fn origin(&self, step: Step) -> Origin {
        step.instr.map_or(self.blocks[step.block].origin, |instr| self.instrs[instr].origin)
    }

    /// `held` names the registers that an instruction keeps occupied besides its own operands.
    pub fn liveness<'a>(&self, held: impl Fn(Instr) -> &'a [Reg]) -> Liveness {
        let mut flow = Flow::in_ssa_form(self.regs.len());
        for data in self.regs.values() {
            flow.register(data.class, data.dwords.into());
        }
        for block in &self.blocks {
            flow.block(block.predecessors.iter().copied(), block.wave_falls_in);
            flow.step();
            block.params.iter().for_each(|&reg| flow.write(reg));
            for &instr in &block.instrs {
                flow.step();
                let read = if self.instrs[instr].early_results { Flow::read_late } else { Flow::read };
                self.reads(instr).iter().for_each(|&reg| read(&mut flow, reg));
                held(instr).iter().for_each(|&reg| flow.read_late(reg));
                self.writes(instr).iter().for_each(|&reg| flow.write(reg));
            }
            flow.step();
            block.exit_reads.iter().chain(block.moves.iter().map(|it| &it.from)).for_each(|&reg| flow.read(reg));
        }
        flow.solve()
    }
}
