//! Regroups the integer sums of one expression, as LLVM's Reassociate does: the terms that are known
//! earliest are added first, so that their sum can leave a loop.
//!
//! A sum that has been regrouped may wrap where the source's could not. Its constant then cannot move
//! into an access, which is why `p[row + x + k - 2]` can cost an address for each `k`. Unlike LLVM's,
//! this pass stops at a value that the source names, so that what is live on a line stays as written.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use smallvec::SmallVec;

use super::body::Body;
use super::cost;
use crate::ir::*;

/// Terms that are regrouped at once. A longer sum is taken in parts.
const MOST_TERMS: usize = 16;
/// Ranks between blocks, so that what is computed from an earlier block's values stays below a later one's.
const BLOCK_RANKS: u32 = 256;

#[derive(Clone, Copy, Default)]
struct Facts {
    /// Higher for what is known later. Constants have zero.
    rank: u32,
    /// The instruction that reads it, and whether anything else does too.
    user: PackedOption<Inst>,
    shared: bool,
    /// The rank of its block.
    block: u32,
}

#[derive(Clone, Copy)]
struct Term {
    value: Value,
    negated: bool,
}

struct Regrouper<'a> {
    body: &'a mut Body,
    facts: SecondaryMap<Value, Facts>,
}

pub fn run(body: &mut Body, module: &Module) {
    let order = Cfg::of(body).order;
    let mut regrouper = Regrouper { facts: survey(body, module, &order), body };
    let mut moved = side_table::<Inst, bool>(regrouper.body.insts.len());
    for block in order {
        let insts = std::mem::take(&mut regrouper.body.blocks[block].insts);
        let mut reversed = Vec::with_capacity(insts.len());
        for inst in insts.into_iter().rev() {
            if !moved[inst] {
                reversed.push(inst);
                regrouper.order_products(inst);
                let inner = regrouper.regroup(inst);
                inner.iter().for_each(|&inst| moved[inst] = true);
                reversed.extend(inner);
            }
        }
        reversed.reverse();
        regrouper.body.blocks[block].insts = reversed;
    }
    body.verify("reassociation");
}

fn survey(body: &Body, module: &Module, order: &[Block]) -> SecondaryMap<Value, Facts> {
    let mut facts = side_table::<Value, Facts>(body.values.len());
    let mut highest = 2;
    for &block in order {
        let data = &body.blocks[block];
        // A function's own parameters come before its first block.
        highest += if block == Block::ENTRY { 0 } else { BLOCK_RANKS };
        for &param in &data.params {
            highest += 1;
            facts[param].rank = highest;
        }
        highest += if block == Block::ENTRY { BLOCK_RANKS } else { 1 };
        let (block, mut latest) = (highest, highest);
        for &inst in &data.insts {
            let InstData { op, args, results, .. } = &body.insts[inst];
            let mut rank = 0;
            for &arg in args {
                let read = &mut facts[arg];
                read.shared |= read.user.is_some();
                read.user = inst.into();
                rank = rank.max(read.rank);
            }
            // The sizes of the launch are loaded from memory.
            if module.effects(*op) != Effects::NONE || matches!(op, Op::Id(Id::GroupSize | Id::GroupCount, _)) {
                (rank, latest) = (latest, latest + 1);
            }
            rank += if matches!(op, Op::Math(_)) { cost::of(body, &body.insts[inst]) } else { 0 };
            highest = highest.max(rank + 1);
            results.iter().for_each(|&result| (facts[result].rank, facts[result].block) = (rank + 1, block));
        }
        data.exit.args().for_each(|arg| facts[arg].shared = true);
    }
    facts
}

fn is_sum(inst: &InstData) -> bool {
    matches!(inst.op, Op::Binary(Binary::Add | Binary::Sub))
}

impl Regrouper<'_> {
    fn only_user(&self, value: Value) -> Option<&InstData> {
        let Facts { user, shared, .. } = self.facts[value];
        user.expand().filter(|_| !shared).map(|inst| &self.body.insts[inst])
    }

    /// The earlier of two products comes first, and so is the one that is fused with their sum.
    fn order_products(&mut self, inst: Inst) {
        if let InstData { op: Op::Binary(Binary::FAdd), args, .. } = &self.body.insts[inst]
            && self.facts[args[1]].rank < self.facts[args[0]].rank
            && args.iter().all(|&arg| self.body.producer(arg).is_some_and(|it| it.op == Op::Binary(Binary::FMul)))
        {
            self.body.insts[inst].args.swap(0, 1);
        }
    }

    /// The instruction that gives `value`, where that is no more than a part of `whole`.
    fn inner(&self, value: Value, whole: Value) -> Option<Inst> {
        let Def::Result(inst) = self.body.def(value) else { return None };
        let is_part = is_sum(&self.body.insts[inst]) && !self.facts[value].shared && self.body.names[value].is_none();
        (is_part && self.facts[value].block == self.facts[whole].block).then_some(inst)
    }

    /// Whether instcombine has by now moved the last constant of an index into the address.
    fn sheds_constant(&self, sum: &InstData) -> bool {
        let widened = self.only_user(sum.results[0]).filter(|it| it.op == Op::Convert(Convert::SignExtend));
        sum.flags.no_signed_wrap
            && self.body.as_constant(sum.args[1]).is_some()
            && widened.and_then(|it| self.only_user(it.results[0])).is_some_and(|scaled| {
                let is_only_index = |it: &InstData| it.op == Op::Offset;
                is_only_index(scaled) || scaled.results.iter().filter_map(|&it| self.only_user(it)).any(is_only_index)
            })
    }

    /// Regroups the sum that `root` gives. Gives the instructions that now come just before it, the last first.
    fn regroup(&mut self, root: Inst) -> SmallVec<[Inst; 4]> {
        let mut nodes = SmallVec::new();
        let data = &self.body.insts[root];
        let Some(&whole) = data.results.first().filter(|&&it| is_sum(data) && self.body.ty(it).bits() >= 32) else {
            return nodes;
        };
        if data.args.iter().all(|&arg| self.inner(arg, whole).is_none()) || self.sheds_constant(data) {
            return nodes;
        }
        let mut terms: SmallVec<[Term; 4]> = SmallVec::new();
        let mut pending = SmallVec::<[Term; 4]>::from_slice(&self.operands(root, false));
        while let Some(term) = pending.pop() {
            match self.inner(term.value, whole).filter(|_| nodes.len() + 2 < MOST_TERMS) {
                Some(inst) => {
                    nodes.push(inst);
                    pending.extend(self.operands(inst, term.negated));
                }
                None => {
                    let rank = self.facts[term.value].rank;
                    terms.insert(terms.partition_point(|it| self.facts[it.value].rank < rank), term);
                }
            }
        }
        let rank = |value: Value| self.facts[value].rank;
        let adds_latest = data.op == Op::Binary(Binary::Add)
            && data
                .args
                .iter()
                .any(|&arg| self.inner(arg, whole).is_none() && rank(arg) == rank(terms[terms.len() - 1].value));
        if adds_latest {
            // This addition stays as it is, and what it adds to is looked at in its turn.
            return SmallVec::new();
        }
        // A constant goes to the right, and a sum cannot start with a subtraction.
        let is_start = |term: &Term| !term.negated && self.body.as_constant(term.value).is_none();
        let start = terms.iter().position(is_start).or(terms.iter().position(|term| !term.negated));
        let mut sum = terms.remove(start.expect("the leftmost term is added")).value;
        for (&inst, term) in nodes.iter().rev().chain([&root]).zip(terms) {
            let data = &mut self.body.insts[inst];
            data.op = Op::Binary(if term.negated { Binary::Sub } else { Binary::Add });
            (data.args[0], data.args[1], data.flags) = (sum, term.value, Flags::default());
            sum = data.results[0];
        }
        nodes
    }

    fn operands(&self, sum: Inst, negated: bool) -> [Term; 2] {
        let InstData { op, args, .. } = &self.body.insts[sum];
        [
            Term { value: args[0], negated },
            Term { value: args[1], negated: negated != (*op == Op::Binary(Binary::Sub)) },
        ]
    }
}
