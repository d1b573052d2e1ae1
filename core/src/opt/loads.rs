//! Removes a load whose value an earlier load or store already has, and a store that the next overwrites.
//!
//! Writes are listed in layout order. Those that can run between two accesses lie between them in
//! the list, or further on in a loop that holds the second access alone. The other arm of a branch
//! counts too, which errs towards keeping a load.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::body::Body;
use super::promote::reinterpretation;
use crate::analysis::alias::{Aliases, Place, Root};
use crate::ir::*;

/// Writes that are looked past.
const SCAN: usize = 200;
/// `memdep-block-scan-limit`: the instructions that GVN looks back over. Only it runs after a function's loops are
/// unrolled. What was straight before that, as an inlined callee's loops are, has met EarlyCSE, which has no such limit.
const GVN_SCAN: usize = 100;

/// What a place held at some point.
#[derive(Clone, Copy)]
struct Known {
    value: Value,
    block: Block,
    /// The writes before that point, and the instructions.
    writes: usize,
    position: usize,
    is_unrolled: bool,
}

struct Forwarder<'a> {
    body: &'a mut Body,
    module: &'a Module,
    aliases: Aliases,
    dominators: Dominators,
    loops: &'a Loops,
    /// Layout order follows the edges only where every loop is natural.
    across_blocks: bool,
    writes: Vec<Place>,
    /// The writes up to the end of each block.
    writes_through: SecondaryMap<Block, usize>,
    /// The `__restrict__` arguments that the kernel only reads. Not even a barrier changes what they point to.
    tables: Vec<Root>,
    /// By pointer, offset and size.
    known: FxHashMap<(Value, i32, u32), Known>,
    /// Reads of images, by operation and arguments.
    texels: FxHashMap<(Op, Args), (Inst, Known)>,
    position: usize,
    changed: bool,
}

/// Says whether any access went.
pub fn run(body: &mut Body, module: &Module, kernel: Option<&Kernel>) -> bool {
    let cfg = Cfg::of(body);
    let (loops, aliases) = (Loops::new(&cfg), Aliases::new(module, body, kernel));
    let (mut writes, mut writes_through, mut writes_after) = (Vec::new(), cfg.side_table(), Vec::new());
    let params = (0..).zip(kernel.iter().flat_map(|it| &it.params)).filter(|(_, param)| param.restrict);
    let mut tables: Vec<Root> =
        params.map(|(index, _)| Root::Param(index)).filter(|&it| !aliases.has_escaped(it)).collect();
    for &block in &loops.layout {
        for &inst in body.blocks[block].insts.iter().filter(|&&inst| module.effects(body.insts[inst].op).writes) {
            let touches = aliases.touches(module, body, &body.insts[inst]);
            let before = writes.len();
            writes.extend(touches.iter().filter(|touch| touch.writes).map(|touch| touch.place));
            if !matches!(body.insts[inst].op, Op::Barrier | Op::Fence) {
                tables
                    .retain(|&table| writes[before..].iter().all(|write| write.root.is_some_and(|root| root != table)));
            }
            writes_after.push((inst, writes.len()));
        }
        writes_through[block] = writes.len();
    }
    let mut forwarder = Forwarder {
        body,
        module,
        aliases,
        dominators: Dominators::new(&cfg),
        loops: &loops,
        across_blocks: loops.all.values().all(|data| data.natural),
        writes,
        writes_through,
        tables,
        known: FxHashMap::default(),
        texels: FxHashMap::default(),
        position: 0,
        changed: false,
    };
    let (mut writes, mut writes_after) = (0, writes_after.into_iter().peekable());
    for &block in &loops.layout {
        let mut insts = Vec::with_capacity(forwarder.body.blocks[block].insts.len());
        for inst in std::mem::take(&mut forwarder.body.blocks[block].insts) {
            writes = writes_after.next_if(|&(writer, _)| writer == inst).map_or(writes, |(_, count)| count);
            forwarder.visit(inst, block, writes, &mut insts);
        }
        forwarder.drop_overwritten_stores(&mut insts);
        forwarder.body.blocks[block].insts = insts;
        forwarder.body.resolve_exit(block);
    }
    forwarder.body.verify("load removal");
    forwarder.changed
}

impl Forwarder<'_> {
    fn visit(&mut self, inst: Inst, block: Block, writes: usize, insts: &mut Vec<Inst>) {
        self.body.resolve_inst(inst);
        self.position += 1;
        let (position, is_unrolled) = (self.position, self.body.unrolled.contains(inst));
        let (data, here) = (&self.body.insts[inst], |value| Known { value, block, writes, position, is_unrolled });
        let (op, origin) = (data.op, data.origin);
        let earlier: Option<Args> = match op {
            Op::Load(Access { offset, volatile: false }) => {
                let place = self.place(inst);
                let held =
                    |key| self.known.get(&key).filter(|known| self.still_holds(known, place, inst, block, writes));
                let earlier: Option<Args> =
                    self.keys(inst, offset).map(|(key, _)| held(key).map(|known| known.value)).collect();
                if earlier.is_none() {
                    let loaded: SmallVec<[_; 4]> =
                        self.keys(inst, offset).map(|(key, value)| (key, here(value))).collect();
                    self.known.extend(loaded);
                }
                earlier
            }
            Op::Store(Access { offset, volatile: false }) => {
                let stored: SmallVec<[_; 4]> = self.keys(inst, offset).map(|(key, value)| (key, here(value))).collect();
                self.known.extend(stored);
                None
            }
            Op::Image { .. } if !data.results.is_empty() => {
                let key = (op, data.args.clone());
                let earlier = self
                    .texels
                    .get(&key)
                    .filter(|(_, known)| self.still_holds(known, Place::IMAGES, inst, block, writes));
                let ty = |&value: &Value| self.body.ty(value);
                let earlier = earlier.map(|&(earlier, _)| self.body.insts[earlier].results.clone());
                let earlier = earlier.filter(|results| results.iter().map(ty).eq(data.results.iter().map(ty)));
                if earlier.is_none() {
                    self.texels.insert(key, (inst, here(data.results[0])));
                }
                earlier
            }
            _ => None,
        };
        let Some(earlier) = earlier else { return insts.push(inst) };
        for (result, mut value) in self.body.insts[inst].results.clone().into_iter().zip(earlier) {
            let (from, to) = (self.body.ty(value), self.body.ty(result));
            if from != to {
                value = self.body.emit(insts, Op::Convert(reinterpretation(from, to)), &[value], to, origin);
            }
            self.body.replace(result, value);
        }
        self.changed = true;
    }

    fn place(&self, access: Inst) -> Place {
        self.aliases.touches(self.module, self.body, &self.body.insts[access])[0].place
    }

    /// Each scalar of a load or store, with its key in `known`.
    fn keys(&self, access: Inst, offset: i32) -> impl Iterator<Item = ((Value, i32, u32), Value)> {
        let InstData { args, results, .. } = &self.body.insts[access];
        results.iter().chain(&args[1..]).scan(offset, |offset, &value| {
            let bytes = self.body.ty(value).bytes();
            Some(((args[0], std::mem::replace(offset, offset.wrapping_add(bytes as i32)), bytes), value))
        })
    }

    fn still_holds(&self, known: &Known, place: Place, load: Inst, block: Block, writes: usize) -> bool {
        if known.block != block && !(self.across_blocks && self.dominators.dominates(known.block, block)) {
            return false;
        }
        let entered = self.loops.around(block).take_while(|&id| !self.loops.contains(id, known.block)).last();
        let end = entered.and_then(|id| self.loops.blocks(id).last()).map_or(writes, |&last| self.writes_through[last]);
        let between = &self.writes[known.writes..end];
        // Instruction selection still finds what is in LDS.
        let is_far = known.block == block && self.position - known.position > GVN_SCAN && place.space != Space::Shared;
        if (known.is_unrolled || self.body.unrolled.contains(load)) && is_far && !between.is_empty() {
            return false;
        }
        place.space == Space::Constant
            || place.root.is_some_and(|root| self.tables.contains(&root))
            || between.len() <= SCAN && !between.iter().any(|&write| self.aliases.may_alias(write, place))
    }

    fn drop_overwritten_stores(&mut self, insts: &mut Vec<Inst>) {
        // Places that are stored to further on, with no read of them before that.
        let mut doomed: Vec<Place> = Vec::new();
        let count = insts.len();
        insts.reverse();
        insts.retain(|&inst| {
            let data = &self.body.insts[inst];
            if let Op::Store(Access { volatile: false, .. }) = data.op {
                let place = self.place(inst);
                let is_needed = !doomed.contains(&place);
                doomed.truncate(SCAN);
                doomed.insert(0, place);
                return is_needed;
            } else if !doomed.is_empty() && self.module.effects(data.op).reads {
                let touches = self.aliases.touches(self.module, self.body, data);
                doomed.retain(|&place| !touches.iter().any(|touch| self.aliases.may_alias(touch.place, place)));
            }
            true
        });
        insts.reverse();
        self.changed |= insts.len() < count;
    }
}
