//! One sweep that folds, merges equal computations and follows constant branches.
//!
//! Blocks are visited down the dominator tree, so an instruction's operands are already in their
//! simplest form, and a rule need look only a step or two back. The rules are in `arithmetic`,
//! `conversions`, `accesses` and `offsets`.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHasher};
use smallvec::SmallVec;

use super::Settings;
use super::body::Body;
use super::ranges::Ranges;
use crate::ir::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Early,
    /// Also puts addresses and copies in the form that the back end wants.
    Late,
}

/// What was found that gives other passes more to do.
#[derive(Default)]
pub struct Folded {
    pub branch: bool,
    pub call: bool,
}

pub struct Simplifier<'a> {
    pub body: &'a mut Body,
    pub module: &'a Module,
    pub stage: Stage,
    pub ranges: Ranges,
    pub folded: Folded,
    /// The source of the instruction being visited, which what replaces it inherits.
    pub origin: Origin,
    /// The current block so far.
    pub insts: Vec<Inst>,
    block: Block,
    dominators: Dominators,
    /// Pure instructions by the hash of what they compute.
    computed: FxHashMap<u64, (Inst, Block)>,
    /// Conditions that are known in a block and in all that it dominates.
    decided: FxHashMap<Value, (Block, bool)>,
}

pub fn has_late_work(body: &Body, cfg: &Cfg) -> bool {
    body.insts_in(&cfg.order)
        .any(|inst| matches!(inst.op, Op::Offset | Op::Copy | Op::Fill | Op::Convert(Convert::Space)))
}

pub fn run(body: &mut Body, cfg: &Cfg, module: &Module, settings: Settings, stage: Stage) -> Folded {
    let dominators = Dominators::new(cfg);
    let mut order = cfg.order.clone();
    order.sort_unstable_by_key(|&block| dominators.preorder(block));
    let size = order.iter().map(|&block| body.blocks[block].insts.len()).sum();
    let mut simplifier = Simplifier {
        origin: body.blocks[Block::ENTRY].origin,
        ranges: Ranges::new(settings, body.values.len()),
        body,
        module,
        stage,
        folded: Folded::default(),
        insts: Vec::new(),
        block: Block::ENTRY,
        dominators,
        computed: FxHashMap::with_capacity_and_hasher(size, FxBuildHasher),
        decided: FxHashMap::default(),
    };

    // An edge from below may be the only way left into a cycle that has two entries.
    let entered_from_below = |block: Block, dominators: &Dominators| {
        cfg.predecessors(block)
            .iter()
            .any(|&from| cfg.rank(from) > cfg.rank(block) && !dominators.dominates(block, from))
    };
    let (mut visited, mut ways_in) = (cfg.side_table::<bool>(), Vec::new());
    for block in order {
        ways_in.clear();
        for from in cfg.predecessors(block).chunk_by(Block::eq).map(|same| same[0]).filter(|&from| visited[from]) {
            let edges = simplifier.body.blocks[from].exit.edges().iter().enumerate();
            ways_in.extend(edges.filter(|(_, edge)| edge.to == block).map(|(side, _)| (from, side)));
        }
        if block != Block::ENTRY && ways_in.is_empty() && !entered_from_below(block, &simplifier.dominators) {
            continue;
        }
        if !cfg.is_header(block) {
            simplifier.enter(block, &ways_in);
        }
        simplifier.visit_block(block);
        visited[block] = true;
    }
    simplifier.body.verify("simplification");
    simplifier.folded
}

impl Simplifier<'_> {
    /// Learns what all the edges into `block` agree on.
    fn enter(&mut self, block: Block, ways_in: &[(Block, usize)]) {
        for index in 0..self.body.blocks[block].params.len() {
            let param = self.body.blocks[block].params[index];
            let args = ways_in.iter().map(|&(from, side)| self.body.blocks[from].exit.edges()[side].args[index]);
            self.ranges.merge(self.body, param, args.clone());
            if let Some(only) = args.clone().next().filter(|&first| args.clone().all(|arg| arg == first)) {
                self.body.replace(param, only);
            }
        }
        if let &[(from, side)] = ways_in
            && let Exit::Branch(condition, _) = self.body.blocks[from].exit
        {
            self.decided.insert(condition, (block, side == 0));
        }
    }

    fn visit_block(&mut self, block: Block) {
        self.block = block;
        let insts = std::mem::take(&mut self.body.blocks[block].insts);
        self.insts.reserve(insts.len());
        for inst in insts {
            self.body.resolve_inst(inst);
            self.visit(inst);
        }
        self.body.blocks[block].insts = std::mem::take(&mut self.insts);
        self.body.resolve_exit(block);
        if let Exit::Branch(condition, edges) = &self.body.blocks[block].exit
            && let Some(holds) = self.truth(*condition)
        {
            self.body.blocks[block].exit = Exit::Jump(edges[usize::from(!holds)].clone());
            self.folded.branch = true;
        }
    }

    /// Whether `condition` holds here, where that is known.
    pub fn truth(&self, condition: Value) -> Option<bool> {
        let decided =
            || self.decided.get(&condition).filter(|(block, _)| self.dominators.dominates(*block, self.block));
        self.body.as_constant(condition).map(|bits| bits != 0).or_else(|| decided().map(|&(_, holds)| holds))
    }

    /// Puts `inst`, or what replaces it, on the end of the block.
    pub fn visit(&mut self, inst: Inst) {
        let data = &self.body.insts[inst];
        self.origin = data.origin;
        let effects = self.module.effects(data.op);
        if effects.reads || effects.writes || effects.volatile {
            return self.visit_effect(inst);
        }
        let args = args_of(&data.args);
        let Some(&result) = data.results.first() else { return self.insts.push(inst) };
        let work = Work { op: data.op, flags: data.flags, args: &args, ty: self.body.ty(result) };
        if data.results.len() > 1 {
            if self.fold_several(inst) {
                return;
            }
        } else if let Some(value) = self.fold(work) {
            return self.body.replace(result, value);
        }
        let key = work.key();
        match self.earlier(key, work, effects).filter(|&earlier| self.give_same_types(earlier, inst)) {
            Some(earlier) => {
                self.weaken(earlier, work.flags);
                for index in 0..self.body.insts[inst].results.len() {
                    self.body.replace(self.body.insts[inst].results[index], self.body.insts[earlier].results[index]);
                }
            }
            None => self.keep(key, inst),
        }
    }

    /// Gives the value of a pure `op` on `args`, making an instruction only where no value has it yet.
    pub fn make_with(&mut self, op: Op, flags: Flags, args: &[Value], ty: Type) -> Value {
        let work = Work { op, flags, args, ty };
        if let Some(value) = self.fold(work) {
            return value;
        }
        let key = work.key();
        let inst = self.earlier(key, work, Effects::NONE).inspect(|&earlier| self.weaken(earlier, flags));
        let inst = inst.unwrap_or_else(|| {
            let inst = self.body.add_inst(op, flags, args, &[ty], self.origin);
            self.keep(key, inst);
            inst
        });
        self.body.insts[inst].results[0]
    }

    pub fn make(&mut self, op: Op, args: &[Value], ty: Type) -> Value {
        self.make_with(op, Flags::default(), args, ty)
    }

    /// `x OP constant`.
    pub fn make_binary(&mut self, op: Binary, x: Value, constant: u64, no_signed_wrap: bool) -> Value {
        let ty = self.body.ty(x);
        let constant = self.body.constant(ty, constant);
        self.make_with(Op::Binary(op), Flags { no_signed_wrap, ..Flags::default() }, &[x, constant], ty)
    }

    fn constants(&self, values: &[Value]) -> Option<SmallVec<[u64; 4]>> {
        self.body.as_constant(*values.first()?)?;
        values.iter().map(|&value| self.body.as_constant(value)).collect()
    }

    /// A simpler value for work that has one result, if a rule finds one.
    fn fold(&mut self, Work { op, flags, args, ty }: Work) -> Option<Value> {
        if let Some(bits) = self.constants(args).and_then(|bits| eval::single(op, self.body.ty(args[0]), ty, &bits)) {
            return Some(self.body.constant(ty, bits));
        }
        match (op, args) {
            (Op::Unary(how), &[a]) => self.unary(how, a),
            (Op::Binary(how), &[a, b]) => self.binary(how, flags, a, b),
            (Op::Compare(how), &[a, b]) => self.compare(how, a, b),
            (Op::Select, &[condition, yes, no]) => self.select(condition, yes, no),
            (Op::Convert(how), &[a]) => self.convert(how, a, ty),
            (Op::Pack, &[low, high]) => self.pack(low, high, ty),
            (Op::Offset, &[pointer, bytes]) => self.offset(pointer, bytes),
            _ => None,
        }
    }

    /// Replaces all the results of `inst`, if they are known.
    #[inline(never)]
    fn fold_several(&mut self, inst: Inst) -> bool {
        let InstData { op, args, results, .. } = self.body.insts[inst].clone();
        let evaluate = |bits: SmallVec<[u64; 4]>| eval::op(op, self.body.ty(args[0]), self.body.ty(results[0]), &bits);
        let Some(constants) = self.constants(&args).and_then(evaluate) else {
            return op == Op::Unpack && self.unpack(inst);
        };
        for (result, bits) in results.into_iter().zip(constants) {
            let ty = self.body.ty(result);
            let constant = self.body.constant(ty, bits);
            self.body.replace(result, constant);
        }
        true
    }

    /// An instruction that has done the same work on every way here.
    fn earlier(&self, key: u64, work: Work, effects: Effects) -> Option<Inst> {
        let &(inst, block) = self.computed.get(&key)?;
        let InstData { op, flags, args, results, .. } = &self.body.insts[inst];
        let is_same = (*op, flags.approximate, self.body.ty(results[0])) == (work.op, work.flags.approximate, work.ty)
            && (args.iter().eq(work.args) || is_commutative(*op) && args.iter().eq(work.args.iter().rev()));
        let has_run = || block == self.block || !effects.convergent && self.dominators.dominates(block, self.block);
        (is_same && has_run()).then_some(inst)
    }

    fn give_same_types(&self, a: Inst, b: Inst) -> bool {
        let types = |inst: Inst| self.body.insts[inst].results.iter().map(|&result| self.body.ty(result));
        types(a).eq(types(b))
    }

    /// An instruction that stands for two promises only what both did.
    fn weaken(&mut self, inst: Inst, promised: Flags) {
        let flags = &mut self.body.insts[inst].flags;
        flags.no_signed_wrap &= promised.no_signed_wrap;
        flags.contract &= promised.contract;
    }

    fn keep(&mut self, key: u64, inst: Inst) {
        self.computed.insert(key, (inst, self.block));
        self.ranges.learn(self.body, self.body.insts[inst].op, inst);
        self.insts.push(inst);
    }
}

/// What a pure instruction computes, whether or not there is such an instruction.
#[derive(Clone, Copy)]
struct Work<'w> {
    op: Op,
    flags: Flags,
    args: &'w [Value],
    /// Of the first result.
    ty: Type,
}

impl Work<'_> {
    fn key(self) -> u64 {
        let mut hasher = FxHasher::default();
        (self.op, self.ty).hash(&mut hasher);
        match *self.args {
            [a, b] if is_commutative(self.op) => (a.min(b), a.max(b)).hash(&mut hasher),
            _ => self.args.iter().for_each(|arg| arg.hash(&mut hasher)),
        }
        hasher.finish()
    }
}

pub fn is_commutative(op: Op) -> bool {
    use Binary::*;
    matches!(
        op,
        Op::Binary(Add | Mul | SMulHigh | UMulHigh | And | Or | Xor | SMin | SMax | UMin | UMax)
            | Op::Binary(FAdd | FMul | FMin | FMax)
            | Op::Compare(Compare::Eq | Compare::Ne | Compare::FEq | Compare::FNe)
    )
}
