//! Follows one register at a time back from its reads to its writes (path exploration: Brandner et al.,
//! "Computing Liveness Sets for SSA-Form Programs", 2011), so no set is kept for each block.
//!
//! A stretch of blocks that has one way in and does not mention the register is passed in one leap. Thousands of
//! values that live across thousands of branches then cost their sum, and not their product.

use super::{Class, Event, Flow, FlowBlock, Range, Reg};
use crate::ir::Forest;

/// Steps taken in search of a block's gate. It goes without one if they are not enough.
const GATE_STEPS: usize = 32;

/// For one block: the last register that had each property there.
#[derive(Clone, Copy, Default)]
struct Marks {
    mentions: Option<Reg>,
    live_out: Option<Reg>,
}

#[derive(Default)]
struct Scratch {
    events: Vec<Event>,
    live_in: Vec<u32>,
    pieces: Vec<Range>,
}

pub struct Walk<'a> {
    flow: &'a Flow,
    gates: Forest,
    marks: Vec<Marks>,
    scratch: Scratch,
}

impl<'a> Walk<'a> {
    pub fn new(flow: &'a Flow) -> Walk<'a> {
        let marks = vec![Marks::default(); flow.blocks.len()];
        Walk { flow, gates: gates(&flow.blocks), marks, scratch: Scratch::default() }
    }

    pub fn follow(&mut self, reg: Reg, ranges: &mut Vec<Range>) {
        self.scratch.events.clear();
        self.scratch.events.extend(self.flow.events_of(reg));
        self.cross_blocks(reg);
        self.cut_blocks(reg);
        self.scratch.pieces.sort_unstable_by_key(|piece| piece.start);
        for piece in self.scratch.pieces.drain(..).filter(|piece| piece.start < piece.end) {
            match ranges.last_mut() {
                // Pieces overlap only where a way leads into a stretch that another has leapt.
                Some(last) if last.reg == reg && last.end >= piece.start && !last.dies => {
                    (last.end, last.dies) = (last.end.max(piece.end), piece.dies);
                }
                _ => ranges.push(piece),
            }
        }
    }

    /// Marks the blocks that `reg` is live out of, and covers those that it only passes through.
    fn cross_blocks(&mut self, reg: Reg) {
        let Scratch { events, live_in, pieces } = &mut self.scratch;
        for events in events.chunk_by(|a, b| a.block == b.block) {
            let first = events[events.len() - 1];
            self.marks[first.block as usize].mentions = Some(reg);
            live_in.extend((!first.writes).then_some(first.block));
        }
        let written = events.iter().find(|event| event.writes && self.flow.ssa);
        let topmost = written.map_or(0, |event| event.block);
        let scalar = self.flow.registers[reg].class == Class::Scalar;
        while let Some(block) = live_in.pop() {
            let mentioned_above = events.get(events.partition_point(|event| event.block >= block));
            let gate = self.gates.climb(block, mentioned_above.map_or(0, |event| event.block).max(topmost));
            if gate + 1 < block {
                let (start, end) = (self.flow.bounds(gate).1, self.flow.bounds(block).0);
                push_joined(pieces, Range { reg, start, end, dies: false });
            }
            let data = &self.flow.blocks[block as usize];
            let sources = if gate < block { std::slice::from_ref(&gate) } else { &data.predecessors };
            let fallen_from = block.checked_sub(1).filter(|_| gate == block && scalar && data.wave_falls_in);
            for from in sources.iter().copied().chain(fallen_from).filter(|&from| from >= topmost) {
                let marks = &mut self.marks[from as usize];
                if marks.live_out.replace(reg) != Some(reg) && marks.mentions != Some(reg) {
                    let (start, end) = self.flow.bounds(from);
                    push_joined(pieces, Range { reg, start, end, dies: false });
                    live_in.push(from);
                }
            }
        }
    }

    /// Covers the blocks that mention `reg`, walking each from its end.
    fn cut_blocks(&mut self, reg: Reg) {
        let Scratch { events, pieces, .. } = &mut self.scratch;
        for events in events.chunk_by(|a, b| a.block == b.block) {
            let (start, end) = self.flow.bounds(events[0].block);
            let live_out = self.marks[events[0].block as usize].live_out == Some(reg);
            let mut open = live_out.then_some(Range { reg, start, end, dies: false });
            let mut rewritten = end;
            for event in events {
                let range = open.get_or_insert(Range { reg, start, end: event.at.next().min(rewritten), dies: true });
                range.end = range.end.max(event.at.next().min(rewritten));
                if event.writes {
                    pieces.push(Range { start: event.at, ..*range });
                    (open, rewritten) = (None, event.at);
                }
            }
            pieces.extend(open);
        }
    }
}

/// Blocks are mostly met next to each other, and joining them at once leaves little to sort.
fn push_joined(pieces: &mut Vec<Range>, mut piece: Range) {
    while let Some(last) = pieces.pop_if(|last| last.start == piece.end || last.end == piece.start) {
        (piece.start, piece.end) = (piece.start.min(last.start), piece.end.max(last.end));
    }
    pieces.push(piece);
}

/// A block's parent here is its *gate*: an earlier block such that the ways back from the one to the other pass
/// through all the blocks between them in the layout, and through no others.
fn gates(blocks: &[FlowBlock]) -> Forest {
    let mut gates = Forest::new(blocks.len());
    // For each block, the last whose search came to it.
    let mut leads_to = vec![0; blocks.len()];
    for block in 1..blocks.len() as u32 {
        let (mut at, mut earliest) = (block, block);
        for _ in 0..GATE_STEPS {
            let gate = Some(gates.parent(at)).filter(|&gate| gate != at);
            let sources = if gate.is_some() { gate.as_slice() } else { &blocks[at as usize].predecessors };
            if sources.len() > GATE_STEPS || sources.iter().any(|&from| from >= block) {
                break;
            }
            sources.iter().for_each(|&from| (leads_to[from as usize], earliest) = (block, earliest.min(from)));
            at = gate.unwrap_or(at - 1);
            if leads_to[at as usize] != block {
                break;
            } else if at == earliest {
                gates.attach(block, at);
                break;
            }
        }
    }
    gates
}
