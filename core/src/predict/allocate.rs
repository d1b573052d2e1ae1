//! Gives each value its registers, in order to learn the highest one that is used.
//!
//! LLVM's greedy allocator takes the first registers that are free: for the ranges that cross blocks,
//! the longest first, then for the rest in order, and among each for wide tuples first.
//! It tries no harder while it has room, so gaps that no
//! tuple fits, and the stripes that survive a call, add to the count.

use std::cmp::Reverse;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::code::{Class, Code, Effect, Move, Reg, Step};
use crate::analysis::liveness::{Liveness, Range};
use crate::ir::side_table;
use crate::target::Target;

/// A register for each bit. There are more than a wave can have, so that an excess shows.
type Mask = [u128; BANKS];
const BANKS: usize = 3;
const REGISTERS: u32 = BANKS as u32 * u128::BITS;
/// Points that share a summary.
const CHUNK: usize = 32;
/// A web with this many pieces takes no more, which keeps coalescing linear.
const LARGEST_WEB: usize = 512;
/// Steps from which a range inside one block is allocated with those that cross blocks.
const LONG_RANGE: u32 = 512;
/// So is a tuple of this many registers.
const WIDE_TUPLE: u32 = 16;
/// The VGPRs that pass arguments and the thread's ids. A call to an unknown function takes them.
const ARGUMENT_VGPRS: u32 = 32;
/// From this register on, the ABI saves every other group of eight.
const FIRST_SAVED: u32 = 40;

/// The descriptor of scratch memory, where a kernel starts with one in its first SGPRs.
const DESCRIPTOR_SGPRS: u32 = 4;
/// A tuple of SGPRs is aligned to its width, up to this.
const SCALAR_ALIGNMENT: u32 = 4;

/// A lane of a web, while it is live.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Piece {
    lane: u32,
    start: u32,
    end: u32,
}

/// Values that get the same registers: a tuple, and all that is coalesced with it.
#[derive(Clone, Default)]
struct Web {
    width: u32,
    /// In order.
    pieces: SmallVec<[Piece; 2]>,
    /// The web that took this one in, and the lane there at which it starts.
    within: Option<(Reg, u32)>,
}

/// The number of VGPRs, counted up to the highest that is used.
pub fn vgprs(code: &Code, liveness: &Liveness, aligned: bool) -> u32 {
    let ranges = liveness.ranges.iter().filter(|range| code.regs[range.reg].class == Class::Vector);
    let mut webs = Webs::coalesced(code, ranges, aligned);
    webs.reserve_carried();

    let mut file = File::new(2 * liveness.steps() as usize);
    let mut highest = 0;
    let mut block_of = Vec::with_capacity(liveness.steps() as usize);
    for (step, at) in code.steps().enumerate() {
        block_of.push(at.block);
        if let Some(Effect::Call(callee)) = at.instr.map(|instr| code.instrs[instr].effect) {
            file.call(step as u32, callee);
            highest = highest.max(callee.map_or(ARGUMENT_VGPRS, u32::from));
        }
    }
    let order = in_order(webs.webs.values(), &block_of);
    order.into_iter().map(|web| file.assign(web, if aligned { 2 } else { 1 }) + web.width).fold(highest, u32::max)
}

/// The number of SGPRs without VCC and the other extras, counted up to the highest that is used.
pub fn sgprs(code: &Code, liveness: &Liveness, steps: &[Step], target: Target, has_scratch: bool) -> u32 {
    let (points, mask) = (2 * liveness.steps(), target.lane_mask_sgprs());
    let webs = Webs::coalesced(code, outside_vcc(code, liveness, steps).into_iter(), true);
    let (saved, mut file) = (saved_masks(code, mask), File::new(points as usize));
    if target.gpu.pipeline.scratch_descriptor {
        file.assign(&Web::whole(DESCRIPTOR_SGPRS, 0, if has_scratch { points } else { 2 }), 1);
    }
    let block_of: Vec<usize> = steps.iter().map(|step| step.block).collect();
    let order = in_order(webs.webs.values().chain(&saved), &block_of).into_iter();
    let highest = order.map(|web| file.assign(web, SCALAR_ALIGNMENT) + web.width).max().unwrap_or(0);
    // Fitted on tests/accuracy: the carries that nothing reads still take an aligned pair in a wave of 64.
    highest + mask - 1
}

/// The scalar ranges, but for the conditions and carries that stay within a block and find VCC free.
fn outside_vcc<'a>(code: &Code, liveness: &'a Liveness, steps: &[Step]) -> Vec<&'a Range> {
    let may_take_vcc = |range: &&Range| {
        let (Some(birth), Some(death)) = (range.birth(), range.death()) else { return false };
        let [first, last] = [birth, death].map(|step| steps[step as usize]);
        first.block == last.block && first.instr.is_some_and(|it| code.instrs[it].gives_mask)
    };
    let scalars = liveness.ranges.iter().filter(|range| code.regs[range.reg].class == Class::Scalar);
    let (mut masks, mut others): (Vec<&Range>, Vec<&Range>) = scalars.partition(may_take_vcc);
    masks.sort_unstable_by_key(|range| range.start);
    let mut free_from = 0;
    for range in masks {
        if range.start.index() >= free_from {
            free_from = range.end.index();
        } else {
            others.push(range);
        }
    }
    others
}

/// The execution masks that divergent branches and loops keep, each for a run of blocks.
fn saved_masks(code: &Code, width: u32) -> Vec<Web> {
    let (mut webs, mut open, mut point) = (Vec::new(), Vec::new(), 0u32);
    for block in &code.blocks {
        let kept = open.len().min(block.saved_masks as usize);
        webs.extend(open.drain(kept..).map(|start| Web::whole(width, start, point)));
        open.resize(block.saved_masks as usize, point.saturating_sub(1));
        point += 2 * (block.instrs.len() as u32 + 2);
    }
    webs.extend(open.into_iter().map(|start| Web::whole(width, start, point)));
    webs
}

/// In the order in which they are given registers.
fn in_order<'a>(webs: impl Iterator<Item = &'a Web>, block_of: &[usize]) -> Vec<&'a Web> {
    let mut order: Vec<&Web> = webs.filter(|web| !web.pieces.is_empty()).collect();
    order.sort_by_cached_key(|web| {
        let start = web.pieces.iter().map(|piece| piece.start).min().unwrap_or(0) / 2;
        let end = (web.pieces.iter().map(|piece| piece.end).max().unwrap_or(1) - 1) / 2;
        let is_local =
            block_of[start as usize] == block_of[end as usize] && end - start < LONG_RANGE && web.width < WIDE_TUPLE;
        // What arrives in registers keeps them.
        (start > 0, is_local, Reverse(web.width), if is_local { start } else { u32::MAX - (end - start) })
    });
    order
}

struct Webs<'a> {
    code: &'a Code,
    aligned: bool,
    /// By the leader of the tuple that each began as.
    webs: SecondaryMap<Reg, Web>,
}

impl Web {
    /// With all of its lanes live between two points.
    fn whole(width: u32, start: u32, end: u32) -> Web {
        Web { width, pieces: (0..width).map(|lane| Piece { lane, start, end }).collect(), within: None }
    }
}

impl<'a> Webs<'a> {
    fn coalesced<'r>(code: &'a Code, ranges: impl Iterator<Item = &'r Range>, aligned: bool) -> Webs<'a> {
        let mut webs = Webs { code, aligned, webs: side_table(code.regs.len()) };
        ranges.for_each(|range| webs.add(range));
        webs.webs.values_mut().for_each(|web| web.pieces.sort_unstable());
        let mut blocks: Vec<_> = code.blocks.iter().collect();
        blocks.sort_by_key(|block| Reverse(block.depth));
        code.pins.iter().chain(blocks.iter().flat_map(|block| &block.moves)).for_each(|&it| webs.coalesce(it));
        webs
    }

    fn add(&mut self, range: &Range) {
        let data = self.code.regs[range.reg];
        let web = &mut self.webs[data.leader];
        let lanes = u32::from(data.lane)..u32::from(data.lane) + u32::from(data.dwords);
        web.width = web.width.max(data.width.into()).max(lanes.end);
        web.pieces.extend(lanes.map(|lane| Piece { lane, start: range.start.index(), end: range.end.index() }));
    }

    fn find(&self, reg: Reg) -> (Reg, u32) {
        let mut found = (self.code.regs[reg].leader, u32::from(self.code.regs[reg].lane));
        while let Some((outer, start)) = self.webs[found.0].within {
            found = (outer, found.1 + start);
        }
        found
    }

    /// A loop's variable whose new value is begun while the old one is still needed takes two
    /// registers, with a copy between them. Both are then held all round the loop.
    fn reserve_carried(&mut self) {
        let mut starts = vec![0];
        for (latch, block) in self.code.blocks.iter().enumerate() {
            let end = starts[latch] + 2 * (block.instrs.len() as u32 + 2);
            starts.push(end);
            for it in &block.moves {
                let (header, (web, lane)) = (self.code.regs[it.to].block as usize, self.find(it.from));
                let old = self.find(it.to);
                let stand_alone = [web, old.0].iter().all(|&web| self.webs[web].width == 1);
                if header <= latch && old != (web, lane) && stand_alone {
                    self.webs[web].pieces.push(Piece { lane, start: starts[header], end });
                }
            }
        }
    }

    /// Gives both ends of a move one register, where the narrower web fits into the wider.
    fn coalesce(&mut self, Move { to, from }: Move) {
        let mut ends = [self.find(to), self.find(from)];
        ends.sort_by_key(|&(web, _)| (self.webs[web].width, self.webs[web].pieces.len()));
        let [(narrow, narrow_lane), (wide, wide_lane)] = ends;
        let (inner, outer) = (&self.webs[narrow], &self.webs[wide]);
        let Some(start) = wide_lane.checked_sub(narrow_lane) else { return };
        let fits = start + inner.width <= outer.width && !(self.aligned && inner.width > 1 && start % 2 == 1);
        if narrow == wide || inner.width == 0 || !fits || inner.pieces.len() + outer.pieces.len() > LARGEST_WEB {
            return;
        }
        let mut pieces = SmallVec::<[Piece; 2]>::from_slice(&outer.pieces);
        pieces.extend(inner.pieces.iter().map(|piece| Piece { lane: piece.lane + start, ..*piece }));
        pieces.sort();
        if pieces.windows(2).all(|pair| pair[0].lane != pair[1].lane || pair[0].end <= pair[1].start) {
            self.webs[wide].pieces = pieces;
            self.webs[narrow] = Web { within: Some((wide, start)), ..Web::default() };
        }
    }
}

/// Which registers are taken at each point.
struct File {
    points: usize,
    /// One for each word of a mask, up to the last that is in use.
    banks: Vec<Bank>,
    /// The points at which a call's results appear, with the registers that it overwrites.
    calls: Vec<(u32, Mask)>,
}

struct Bank {
    at_point: Vec<u128>,
    /// For each chunk of points: what is taken all through it, and anywhere in it.
    throughout: Vec<u128>,
    anywhere: Vec<u128>,
}

fn bit(register: u32) -> Mask {
    std::array::from_fn(|word| u128::from(register / 128 == word as u32) << (register % 128))
}

fn union(a: Mask, b: Mask) -> Mask {
    std::array::from_fn(|word| a[word] | b[word])
}

/// Bit `n` of the result is bit `n + count` of `mask`.
fn shifted_down(mask: Mask, count: u32) -> Mask {
    let carried = |word: usize| mask.get(word + 1).and_then(|above| above.checked_shl(128 - count)).unwrap_or(0);
    std::array::from_fn(|word| mask[word] >> count | carried(word))
}

impl File {
    fn new(points: usize) -> File {
        File { points, banks: Vec::new(), calls: Vec::new() }
    }

    fn call(&mut self, step: u32, callee_vgprs: Option<u16>) {
        let overwrites = |&register: &u32| {
            let saved = register >= FIRST_SAVED && (register - FIRST_SAVED) % 16 < 8;
            !saved && callee_vgprs.is_none_or(|used| register < used.into())
        };
        self.calls.push((2 * step + 1, (0..REGISTERS).filter(overwrites).map(bit).fold(Mask::default(), union)));
    }

    fn taken(&self, piece: Piece) -> Mask {
        let held = std::array::from_fn(|word| self.banks.get(word).map_or(0, |bank| bank.taken(piece)));
        let crossed = self.calls[self.calls.partition_point(|call| call.0 <= piece.start)..].iter();
        crossed.take_while(|call| call.0 < piece.end).map(|call| call.1).fold(held, union)
    }

    /// Takes the first registers that are free for all of `web`, and gives the first of them.
    fn assign(&mut self, web: &Web, alignment: u32) -> u32 {
        // The quotient has a bit at each multiple of the alignment.
        let unaligned = [!(u128::MAX / ((1 << alignment.min(web.width.next_power_of_two())) - 1)); BANKS];
        let barred =
            web.pieces.iter().map(|&piece| shifted_down(self.taken(piece), piece.lane % 128)).fold(unaligned, union);
        let free = (0..).zip(barred).find(|&(_, word)| word != u128::MAX);
        let first = free.map_or(REGISTERS, |(index, word)| 128 * index + word.trailing_ones());
        for &piece in web.pieces.iter().filter(|piece| first + piece.lane < REGISTERS) {
            let (word, place) = ((first + piece.lane) as usize / 128, (first + piece.lane) % 128);
            self.banks.resize_with(self.banks.len().max(word + 1), || Bank::new(self.points));
            self.banks[word].take(piece, 1 << place);
        }
        first
    }
}

impl Bank {
    fn new(points: usize) -> Bank {
        let chunks = points / CHUNK + 1;
        Bank { at_point: vec![0; points], throughout: vec![0; chunks], anywhere: vec![0; chunks] }
    }

    /// The points of `piece` before its whole chunks, those chunks, and the points after them.
    fn parts(piece: Piece) -> [std::ops::Range<usize>; 3] {
        let (start, end) = (piece.start as usize, piece.end as usize);
        let whole = start.div_ceil(CHUNK)..end / CHUNK;
        if whole.is_empty() {
            [start..end, 0..0, 0..0]
        } else {
            [start..whole.start * CHUNK, whole.clone(), whole.end * CHUNK..end]
        }
    }

    fn taken(&self, piece: Piece) -> u128 {
        let at_ends = self.throughout[piece.start as usize / CHUNK] | self.throughout[(piece.end as usize - 1) / CHUNK];
        // With thousands of values live, most find the bank full, and must not each walk their whole range.
        if at_ends == u128::MAX {
            return at_ends;
        }
        let [head, whole, tail] = Bank::parts(piece);
        let any = |masks: &[u128]| masks.iter().fold(0, |all, mask| all | mask);
        at_ends | any(&self.at_point[head]) | any(&self.anywhere[whole]) | any(&self.at_point[tail])
    }

    fn take(&mut self, piece: Piece, register: u128) {
        let [head, whole, tail] = Bank::parts(piece);
        let add = |masks: &mut [u128]| masks.iter_mut().for_each(|mask| *mask |= register);
        add(&mut self.at_point[head]);
        add(&mut self.at_point[tail]);
        add(&mut self.throughout[whole]);
        add(&mut self.anywhere[piece.start as usize / CHUNK..=(piece.end as usize - 1) / CHUNK]);
    }
}
