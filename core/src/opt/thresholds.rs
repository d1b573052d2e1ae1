//! Whether and how far a loop is unrolled: the rules of LLVM 19's `computeUnrollCount`, with the
//! preferences of its AMDGPU back end.
//!
//! LLVM measures a loop after hoisting what is invariant, so that is left out of the size here.

use rustc_hash::{FxHashMap, FxHashSet};

use super::cost;
use super::counter::{Count, Nest};
use crate::ir::*;

/// What an unrolled loop may measure: by default, under a pragma, and when it is unrolled in part.
const FULL: u64 = 300;
const PRAGMA: u64 = 16 * 1024;
const PARTIAL: u64 = 150;
/// For a loop that indexes a private array of at most `PRIVATE_BYTES`, and for one that indexes LDS.
const PRIVATE: u64 = 2700;
const PRIVATE_BYTES: u32 = (256 - 16) * 4;
const SHARED: u64 = 1000;
/// Added for each branch on a value that the loop carries.
const BRANCH_BONUS: u64 = 200;
/// The part of a loop that unrolling does not repeat.
const BACK_EDGE: u64 = 5;
/// A loop of few trips, in which much folds away, may measure up to this many times its threshold.
const MOST_BOOST: u64 = 4;
const ANALYSED_TRIPS: u32 = 10;
/// Both the size of a small block, and the trips that are analysed in a loop that has one.
const SMALL: u32 = 32;
/// The copies made where the count is not known, and the largest upper bound that is unrolled.
const DEFAULT_COPIES: u32 = 8;

/// How a value changes from one iteration to the next.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
enum Change {
    Constant,
    /// Constant in each copy, once the loop is unrolled.
    Counted,
    Invariant,
    Varying,
}

pub struct Measure {
    size: u64,
    /// The part of `size` that folds away in each copy.
    folding: u64,
    threshold: u64,
    analysed_trips: u32,
    indexes_shared: bool,
    convergent: bool,
    hint: Unroll,
}

impl Measure {
    pub fn of(nest: &Nest, module: &Module) -> Measure {
        let hint = nest.body.blocks[nest.header()].unroll;
        let mut measure = Measure {
            size: 0,
            folding: 0,
            threshold: FULL,
            analysed_trips: ANALYSED_TRIPS,
            indexes_shared: false,
            convergent: false,
            hint,
        };
        let mut changes = Changes::new(nest);
        for &block in nest.blocks() {
            measure.add_block(nest, module, &mut changes, block);
        }
        if !nest.blocks().iter().all(|&block| nest.owns(block)) {
            measure.analysed_trips = 0;
        }
        measure.size = measure.size.max(BACK_EDGE + 1);
        measure
    }

    fn add(&mut self, cost: u32, change: Change) {
        self.size += if change == Change::Invariant { 0 } else { cost.into() };
        self.folding += if change <= Change::Counted { cost.into() } else { 0 };
    }

    fn add_block(&mut self, nest: &Nest, module: &Module, changes: &mut Changes, block: Block) {
        let (body, data) = (nest.body, &nest.body.blocks[block]);
        for inst in body.insts_in(&[block]) {
            let change = changes.visit(module, inst);
            self.add(cost::of(body, inst), change);
            self.convergent |= module.effects(inst.op).convergent;
            if inst.op == Op::Offset
                && nest.owns(block)
                && matches!(changes.of(inst.args[1]), Change::Counted | Change::Varying)
            {
                self.add_index(nest, module, changes, inst);
            }
        }
        if data.insts.len() < SMALL as usize {
            self.analysed_trips = SMALL;
        }
        match &data.exit {
            Exit::Branch(condition, edges) => {
                let change = changes.of(*condition);
                self.add(cost::BRANCH, if change == Change::Invariant { Change::Varying } else { change });
                let leaves = |block: Block| nest.cfg.successors(block).iter().any(|&to| !nest.contains(to));
                let near_exit =
                    edges.iter().any(|edge| nest.contains(edge.to) && edge.to != nest.header() && leaves(edge.to));
                if nest.owns(block)
                    && !leaves(block)
                    && !near_exit
                    && change != Change::Invariant
                    && self.threshold < PRIVATE
                {
                    self.threshold += BRANCH_BONUS;
                }
            }
            Exit::Jump(edge) if edge.to != nest.header() => self.size += 1,
            _ => {}
        }
    }

    /// `offset` moves with the loop. Where it goes into LDS or a private array, unrolling is worth more.
    fn add_index(&mut self, nest: &Nest, module: &Module, changes: &mut Changes, offset: &InstData) {
        /// Deeper loops are left for the sake of those around them.
        const SHARED_DEPTH: u32 = 2;
        let body = nest.body;
        let root = body.root(offset.args[0]).0;
        let scaling = body.producer(offset.args[1]).filter(|it| matches!(it.op, Op::Binary(Binary::Shl | Binary::Mul)));
        let index = scaling.map_or(offset.args[1], |it| it.args[0]);
        let extension = body.producer(index).filter(|it| matches!(it.op, Op::Convert(_)));
        let is_sum =
            body.producer(extension.map_or(index, |it| it.args[0])).is_some_and(|it| it.op == Op::Binary(Binary::Add));
        match body.def(root) {
            Def::Slot(slot) if needs_unrolling(&body.slots[slot].shape) => self.threshold = self.threshold.max(PRIVATE),
            Def::Slot(_) => {}
            Def::Global(global) if module.globals[global].space == Space::Shared => {
                // LLVM wants the variable itself indexed, and not a pointer that it has worked out before the loop.
                let GlobalData { dynamic, shape, .. } = &module.globals[global];
                let is_recast =
                    scaling.is_some() && matches!(&**shape, Shape::Array { element, .. } if element.bytes() == 1);
                let is_carved = *dynamic && (root != offset.args[0] || is_recast && is_sum);
                if !is_carved && nest.loops.all[nest.id].depth <= SHARED_DEPTH {
                    self.indexes_shared |= self.threshold < SHARED;
                    self.threshold = self.threshold.max(SHARED);
                }
            }
            _ => return,
        }
        // These addresses have 32 bits, so LLVM does not extend the index.
        if extension.is_some_and(|it| it.op == Op::Convert(Convert::SignExtend)) && changes.unextended.insert(index) {
            self.size = self.size.saturating_sub(1);
            self.folding = self.folding.saturating_sub((changes.of(index) == Change::Counted).into());
        }
    }

    fn unrolled(&self, copies: u32) -> u64 {
        (self.size - BACK_EDGE) * u64::from(copies) + BACK_EDGE
    }

    pub fn unrolls_fully(&self, count: Count) -> bool {
        let threshold = match self.hint {
            _ if count.trips == 1 => return true,
            Unroll::By(copies) => return copies >= count.trips,
            Unroll::Fully if !count.exact => return count.trips <= DEFAULT_COPIES + 1,
            Unroll::Unstated if !count.exact => return false,
            Unroll::Fully => PRAGMA,
            Unroll::Unstated => self.threshold,
        };
        let left = self.size.saturating_sub(self.folding).max(1);
        let boosted = (threshold * self.size / left).min(threshold * MOST_BOOST);
        self.unrolled(count.trips) < threshold
            || count.trips <= self.analysed_trips && left * u64::from(count.trips) < boosted
    }

    /// How many copies of its body a loop gets that stays a loop. A count at run time is too dear unless it is
    /// a plain difference.
    pub fn copies(&self, trips: Option<u32>, steps_by_one: bool) -> u32 {
        let limit = if self.hint == Unroll::Fully && trips.is_some() { PRAGMA } else { PARTIAL };
        let most = ((limit - BACK_EDGE) / (self.size - BACK_EDGE)) as u32;
        // Copies that leave a remainder would change which lanes meet at a barrier.
        let with_remainder = if self.convergent { 1 } else { 1 << most.clamp(1, DEFAULT_COPIES).ilog2() };
        match (self.hint, trips) {
            (Unroll::By(copies), _) if !self.convergent || trips.is_some_and(|trips| trips.is_multiple_of(copies)) => {
                copies
            }
            (Unroll::By(_), _) => 1,
            (_, Some(trips)) => {
                (2..=most.min(trips)).rfind(|&copies| trips.is_multiple_of(copies)).unwrap_or(with_remainder)
            }
            (hint, None) if steps_by_one && (hint == Unroll::Fully || self.indexes_shared) => with_remainder,
            (_, None) => 1,
        }
    }
}

/// A short array of scalars has become a vector by the time that loops are unrolled, and can be indexed as it is.
fn needs_unrolling(shape: &Shape) -> bool {
    const VECTOR_LENGTH: u32 = 16;
    let is_vector =
        matches!(shape, Shape::Array { element, length: ..=VECTOR_LENGTH } if matches!(**element, Shape::Scalar(_)));
    !is_vector && shape.bytes() <= PRIVATE_BYTES
}

struct Changes<'a> {
    nest: &'a Nest<'a>,
    known: FxHashMap<Value, Change>,
    /// Extended indices that have been taken out of the size again.
    unextended: FxHashSet<Value>,
}

impl<'a> Changes<'a> {
    fn new(nest: &'a Nest) -> Changes<'a> {
        let body = nest.body;
        let is_counted = |place, param| {
            let steps = |next| {
                body.producer(next).is_some_and(
                    |inst| matches!(inst.args[..], [x, by] if x == param && body.as_constant(by).is_some()),
                )
            };
            nest.incoming(place, false).is_some_and(|start| body.as_constant(start).is_some())
                && nest.incoming(place, true).is_some_and(steps)
        };
        let params = body.blocks[nest.header()].params.iter().enumerate();
        let known =
            params.filter(|&(place, &param)| is_counted(place, param)).map(|(_, &param)| (param, Change::Counted));
        Changes { nest, known: known.collect(), unextended: FxHashSet::default() }
    }

    fn of(&self, value: Value) -> Change {
        match self.nest.body.def(value) {
            Def::Result(_) | Def::Param(_) if !self.nest.defines(value) => Change::Invariant,
            Def::Result(_) | Def::Param(_) => self.known.get(&value).copied().unwrap_or(Change::Varying),
            _ => Change::Constant,
        }
    }

    fn visit(&mut self, module: &Module, inst: &InstData) -> Change {
        let body = self.nest.body;
        let reads_table = matches!(inst.op, Op::Load(_))
            && matches!(body.def(body.root(inst.args[0]).0), Def::Global(global) if module.globals[global].immutable);
        let has = |change| inst.args.iter().any(|&arg| self.of(arg) == change);
        let is_pure = reads_table || module.effects(inst.op) == Effects::NONE;
        let change = match (has(Change::Counted), has(Change::Invariant)) {
            _ if !is_pure || has(Change::Varying) => return Change::Varying,
            (true, true) => return Change::Varying,
            (true, false) => Change::Counted,
            (false, _) => Change::Invariant,
        };
        self.known.extend(inst.results.iter().map(|&result| (result, change)));
        change
    }
}
