//! The live ranges of a routine's physical registers.
//!
//! The liveness engine is given the code several times over: once for each node of a lane's control
//! flow, with the vector registers, and once as the wave runs it, with the scalar ones. A register
//! that is ever touched in part goes in as its parts. The ranges of all copies and all parts are then
//! laid over each other.

use cranelift_entity::{EntityRef, PrimaryMap};
use rustc_hash::FxHashMap;

use super::graph::Runs;
use super::lanes::{self, Node};
use super::tally::spill_lanes;
use crate::analysis::liveness::{Class, Flow, Liveness, Point, Range, Reg};
use crate::front::amdgcn::{Access, Bank, Bytes, Instruction, Lanes, Register, Role, Routine};

/// One step for each instruction. [`reg`] gives a register's place in it.
pub fn liveness(routine: &Routine) -> Liveness {
    let code = &routine.instructions[..];
    let segments = Runs::new(code, Instruction::writes_exec);
    let nodes = lanes::nodes(code, &segments, routine.target.wave);
    let mut copies = Copies::new(code, &segments, &nodes);
    nodes.iter().for_each(|node| copies.add_lane(node));
    for (segment, predecessors) in segments.predecessors(code).into_iter().enumerate() {
        copies.add_wave(segment, predecessors.into_iter().map(|from| nodes.len() + from));
    }
    let mut ranges = copies.overlay();
    if routine.facts.is_compute_kernel {
        start_at_first_writes(code, &mut ranges);
    }
    as_listed(code).with_ranges(ranges)
}

/// Compilers read registers whose value they do not need: half of a 64-bit addend, or a variable that
/// one path leaves unset. In a kernel, which starts with only its thread ids, those are not live from the start.
fn start_at_first_writes(code: &[Instruction], ranges: &mut Vec<Range>) {
    const THREAD_IDS: u32 = 3;
    let mut starts = vec![None; Register::COUNT];
    let mut earliest_target = u32::MAX;
    let mut reached = vec![0; code.len()];
    for (step, instruction) in code.iter().enumerate().rev() {
        earliest_target = earliest_target.min(instruction.control.target().unwrap_or(u32::MAX));
        reached[step] = earliest_target.min(step as u32);
    }
    for (step, instruction) in code.iter().enumerate() {
        // The earliest instruction that can run after this one.
        reached[step] = reached[reached[step] as usize];
        let start = if reached[step] < step as u32 { Point::before(reached[step]) } else { Point::after(step as u32) };
        let written =
            instruction.accesses.iter().filter(|access| access.role != Role::Read).flat_map(|it| it.registers());
        for register in
            written.filter(|it| it.bank() == Bank::Accumulator || it.is_per_lane() && it.number() >= THREAD_IDS)
        {
            starts[register.index()].get_or_insert(start);
        }
    }
    ranges.retain_mut(|range| {
        range.start = starts[range.reg.index()].map_or(range.start, |start: Point| start.max(range.start));
        range.start < range.end
    });
}

pub fn reg(register: Register) -> Reg {
    Reg::new(register.index())
}

/// EXEC is always live, so following it says nothing.
fn is_followed(access: &&Access) -> bool {
    access.first.pair() != Register::EXEC
}

/// Who reads and writes what, with no control flow.
fn as_listed(code: &[Instruction]) -> Flow {
    let mut flow = Flow::default();
    for register in Register::all() {
        // The special registers are shown, but take nothing from the file that SGPRs are counted in.
        match register.bank() {
            Bank::Vector => flow.register(Class::Vector, 1),
            Bank::Accumulator => flow.register(Class::Accumulator, 1),
            Bank::Scalar => flow.register(Class::Scalar, 1),
            Bank::Trap | Bank::Special => flow.register(Class::Scalar, 0),
        };
    }
    flow.block([], false);
    for instruction in code {
        flow.step();
        for access in instruction.accesses.iter().filter(|access| access.is_real()) {
            let touch = if access.role == Role::Read { Flow::read } else { Flow::write };
            access.registers().for_each(|register| touch(&mut flow, reg(register)));
        }
    }
    flow
}

/// The engine's registers for one physical register.
#[derive(Clone, Default)]
struct Parts {
    /// One for each byte, or the same for bytes that are always touched together.
    bytes: [Option<Reg>; 4],
    /// The lanes that SGPRs are spilled to. They belong to the wave, not to the lane that is followed.
    spill_lanes: FxHashMap<u8, Reg>,
}

/// One copy of a segment in the engine's input.
struct SegmentCopy {
    first_step: u32,
    segment: usize,
    /// It touches nothing, so a single step stands for all its instructions.
    is_idle: bool,
}

struct Copies<'a> {
    code: &'a [Instruction],
    segments: &'a Runs,
    /// For each segment, whether some lane can be switched off there.
    masked: Vec<bool>,
    parts: Vec<Parts>,
    owners: PrimaryMap<Reg, Register>,
    copies: Vec<SegmentCopy>,
    flow: Flow,
}

impl<'a> Copies<'a> {
    fn new(code: &'a [Instruction], segments: &'a Runs, nodes: &[Node]) -> Copies<'a> {
        let mut masked = vec![false; segments.count()];
        nodes.iter().for_each(|node| masked[node.segment] |= !node.active);
        // For each register, the bytes that some write treats differently from the byte before.
        let mut cuts = vec![None::<u8>; Register::COUNT];
        let spill_lanes = spill_lanes(code);
        for access in code.iter().flat_map(|instruction| &instruction.accesses).filter(is_followed) {
            let Bytes(bytes) = if access.role == Role::Read { Bytes::ALL } else { access.bytes };
            access.registers().for_each(|register| *cuts[register.index()].get_or_insert(1) |= bytes ^ bytes << 1);
        }
        let (mut flow, mut owners) = (Flow::default(), PrimaryMap::new());
        let parts_of = |register: Register| {
            let mut add = || {
                owners.push(register);
                flow.register(Class::Vector, 1)
            };
            let mut part = None;
            let bytes = [0, 1, 2, 3].map(|byte| {
                part = (cuts[register.index()]? >> byte & 1 != 0).then(&mut add).or(part);
                part
            });
            let lanes = (0..u64::BITS as u8).filter(|lane| spill_lanes[register.index()] >> lane & 1 != 0);
            Parts { bytes, spill_lanes: lanes.map(|lane| (lane, add())).collect() }
        };
        let parts = Register::all().map(parts_of).collect();
        Copies { code, segments, masked, parts, owners, copies: Vec::new(), flow }
    }

    fn spill_lane(&self, access: &Access) -> Option<Reg> {
        let Lanes::One(lane) = access.lanes else { return None };
        self.parts[access.first.index()].spill_lanes.get(&lane).copied()
    }

    fn add_lane(&mut self, node: &Node) {
        let code = &self.code[self.segments.span(node.segment)];
        let reaches = |copies: &Self, access: &Access| {
            (node.active || access.lanes != Lanes::Active)
                && access.first.is_per_lane()
                && copies.spill_lane(access).is_none()
        };
        let is_idle = !code.iter().flat_map(|instruction| &instruction.accesses).any(|access| reaches(self, access));
        self.flow.block(node.predecessors.iter().copied(), false);
        self.add_steps(node.segment, is_idle, |copies, access| {
            if reaches(copies, access) {
                copies.touch_bytes(access);
            }
        });
    }

    fn add_wave(&mut self, segment: usize, predecessors: impl Iterator<Item = usize>) {
        let masked = self.masked[segment];
        self.flow.block(predecessors, false);
        self.add_steps(segment, false, |copies, access| match copies.spill_lane(access) {
            Some(part) if access.role == Role::Read => copies.flow.read(part),
            Some(part) => copies.flow.write(part),
            None if !access.first.is_per_lane() => copies.touch_bytes(access),
            None if access.role == Role::Read || access.bytes != Bytes::ALL => {}
            None if masked && access.role != Role::Undefine => {}
            None => {
                let parts = access.registers().flat_map(|register| copies.parts[register.index()].spill_lanes.values());
                parts.for_each(|&part| copies.flow.write(part));
            }
        });
    }

    /// Shows `touch` each instruction's reads, then those of its writes that replace something.
    fn add_steps(&mut self, segment: usize, is_idle: bool, touch: impl Fn(&mut Self, &Access)) {
        let code = &self.code[self.segments.span(segment)];
        let all_active = !self.masked[segment];
        let replaces = |access: &&Access| match access.role {
            Role::Write | Role::Undefine => true,
            Role::WriteIfAllActive => all_active,
            Role::Read | Role::Update => false,
        };
        let first_step = self.flow.step();
        self.copies.push(SegmentCopy { first_step, segment, is_idle });
        for (index, instruction) in code.iter().enumerate().filter(|_| !is_idle) {
            if index > 0 {
                self.flow.step();
            }
            let accesses = || instruction.accesses.iter().filter(is_followed);
            accesses()
                .filter(|it| it.role == Role::Read)
                .chain(accesses().filter(replaces))
                .for_each(|it| touch(self, it));
        }
    }

    fn touch_bytes(&mut self, access: &Access) {
        for register in access.registers() {
            let mut last = None;
            for (byte, part) in (0..).zip(self.parts[register.index()].bytes) {
                if let Some(part) = part.filter(|&part| access.bytes.contains(byte) && last.replace(part) != Some(part))
                {
                    if access.role == Role::Read { self.flow.read(part) } else { self.flow.write(part) }
                }
            }
        }
    }

    /// Solves, and gives the ranges of the physical registers in the listing's own steps.
    fn overlay(mut self) -> Vec<Range> {
        let solved = std::mem::take(&mut self.flow).solve().ranges;
        let mut ranges = Vec::<Range>::new();
        let mut pieces = Vec::new();
        for own in solved.chunk_by(|a, b| self.owners[a.reg] == self.owners[b.reg]) {
            own.iter().for_each(|range| self.project(range, &mut pieces));
            pieces.sort_by_key(|piece: &Range| piece.start);
            for piece in pieces.drain(..) {
                match ranges.last_mut().filter(|last| last.reg == piece.reg && joins(last, &piece)) {
                    Some(last) if last.end == piece.end => last.dies &= piece.dies,
                    Some(last) if last.end < piece.end => (last.end, last.dies) = (piece.end, piece.dies),
                    Some(_) => {}
                    None => ranges.push(piece),
                }
            }
        }
        ranges.retain(|range| !self.is_only_undefined(range));
        ranges
    }

    fn project(&self, range: &Range, pieces: &mut Vec<Range>) {
        let reg = reg(self.owners[range.reg]);
        let first = self.copies.partition_point(|copy| copy.first_step <= range.start.step()) - 1;
        for copy in self.copies[first..].iter().take_while(|copy| copy.first_step <= range.last_step()) {
            let span = self.segments.span(copy.segment);
            let (start, end) = (Point::before(span.start as u32), Point::before(span.end as u32));
            let moved = |point: Point| {
                let step = span.start as u32 + point.step().checked_sub(copy.first_step)?;
                let moved = if point == Point::before(point.step()) { Point::before(step) } else { Point::after(step) };
                (!copy.is_idle && moved <= end).then_some(moved)
            };
            let (start, own_end) = (moved(range.start).unwrap_or(start), moved(range.end));
            let piece = Range { reg, start, end: own_end.unwrap_or(end), dies: range.dies && own_end.is_some() };
            // Most pieces pass through one copy after another, so joining those keeps the list short.
            match pieces.last_mut() {
                Some(last) if !last.dies && !piece.dies && (last.start..=last.end).contains(&piece.start) => {
                    last.end = last.end.max(piece.end);
                }
                _ => pieces.push(piece),
            }
        }
    }

    /// A register that is given up and never read takes no room.
    fn is_only_undefined(&self, range: &Range) -> bool {
        let Some(step) = range.birth().filter(|&step| range.death() == Some(step)) else { return false };
        let own = |access: &&Access| access.role != Role::Read && access.registers().any(|it| reg(it) == range.reg);
        self.code[step as usize].accesses.iter().filter(own).all(|access| access.role == Role::Undefine)
    }
}

/// Ranges that touch are one, unless the first dies where the second is born.
fn joins(first: &Range, second: &Range) -> bool {
    second.start < first.end || second.start == first.end && (!first.dies || second.birth().is_none())
}
