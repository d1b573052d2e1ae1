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
        let (op, effects) = (data.op, self.module.effects(data.op));
        if effects.reads || effects.writes || effects.volatile {
            return self.visit_effect(inst);
        }
        if self.fold(inst) {
            return;
        }
        let key = self.key(inst);
        match self.computed.get(&key) {
            Some(&(earlier, block))
                if self.is_same(earlier, inst)
                    && (block == self.block || !effects.convergent && self.dominators.dominates(block, self.block)) =>
            {
                self.merge(earlier, inst)
            }
            _ => {
                self.computed.insert(key, (inst, self.block));
                self.ranges.learn(self.body, op, inst);
                self.insts.push(inst);
            }
        }
    }

    /// Gives the value of `op` on `args`, making an instruction only where no value has it yet.
    pub fn make_with(&mut self, op: Op, flags: Flags, args: &[Value], ty: Type) -> Value {
        let inst = self.body.add_inst(op, flags, args, &[ty], self.origin);
        self.visit(inst);
        self.body.resolve(self.body.insts[inst].results[0])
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

    /// Replaces the results of a pure instruction with simpler values, if a rule finds them.
    fn fold(&mut self, inst: Inst) -> bool {
        let data = &self.body.insts[inst];
        let (Some(&first), Some(&result)) = (data.args.first(), data.results.first()) else { return false };
        let (op, flags, ty) = (data.op, data.flags, self.body.ty(result));
        let constants =
            || data.args.iter().map(|&arg| self.body.as_constant(arg)).collect::<Option<SmallVec<[u64; 4]>>>();
        if self.body.as_constant(first).is_some()
            && let Some(results) = constants().and_then(|bits| eval::op(op, self.body.ty(first), ty, &bits))
        {
            for (result, bits) in args_of(&data.results).into_iter().zip(results) {
                let ty = self.body.ty(result);
                let constant = self.body.constant(ty, bits);
                self.body.replace(result, constant);
            }
            return true;
        }
        let simpler = match (op, &data.args[..]) {
            (Op::Unary(how), &[a]) => self.unary(how, a),
            (Op::Binary(how), &[a, b]) => self.binary(how, flags, a, b),
            (Op::Compare(how), &[a, b]) => self.compare(how, a, b),
            (Op::Select, &[condition, yes, no]) => self.select(condition, yes, no),
            (Op::Convert(how), &[a]) => self.convert(how, a, ty),
            (Op::Pack, &[low, high]) => self.pack(low, high, ty),
            (Op::Unpack, _) => return self.unpack(inst),
            (Op::Offset, &[pointer, bytes]) => self.offset(pointer, bytes),
            _ => None,
        };
        simpler.map(|value| self.body.replace(result, value)).is_some()
    }

    fn key(&self, inst: Inst) -> u64 {
        let data = &self.body.insts[inst];
        let mut hasher = FxHasher::default();
        (data.op, data.results.first().map(|&result| self.body.ty(result))).hash(&mut hasher);
        match data.args[..] {
            [a, b] if is_commutative(data.op) => (a.min(b), a.max(b)).hash(&mut hasher),
            ref args => args.iter().for_each(|arg| arg.hash(&mut hasher)),
        }
        hasher.finish()
    }

    fn is_same(&self, a: Inst, b: Inst) -> bool {
        let (a, b) = (&self.body.insts[a], &self.body.insts[b]);
        let ty = |&value: &Value| self.body.ty(value);
        a.op == b.op
            && a.flags.approximate == b.flags.approximate
            && (a.args == b.args || is_commutative(a.op) && a.args.iter().eq(b.args.iter().rev()))
            && a.results.iter().map(ty).eq(b.results.iter().map(ty))
    }

    fn merge(&mut self, earlier: Inst, later: Inst) {
        let promised = self.body.insts[later].flags;
        let flags = &mut self.body.insts[earlier].flags;
        flags.no_signed_wrap &= promised.no_signed_wrap;
        flags.contract &= promised.contract;
        for index in 0..self.body.insts[later].results.len() {
            self.body.replace(self.body.insts[later].results[index], self.body.insts[earlier].results[index]);
        }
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
