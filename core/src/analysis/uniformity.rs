//! Which values are the same in every lane of a wave, and so can live in a scalar register.
//!
//! Divergence starts at the thread's id and the like. It spreads to whatever is computed from a
//! divergent value, to the parameters of blocks where a divergent branch's arms meet, and to
//! whatever reads a value after lanes have left its loop in different iterations.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::joins::Joins;
use crate::ir::*;

/// Why a value differs between lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// By its nature: a thread's id, an atomic's result, private memory.
    Source,
    Operand(Value),
    /// It depends on the way taken at the divergent branch that ends this block.
    Branch(Block),
}

pub struct Uniformity {
    causes: SecondaryMap<Value, Option<Cause>>,
    /// Values that are uniform inside their loop and read after it, with the branch that lets lanes out.
    left_behind: SecondaryMap<Value, Option<Block>>,
    divergent_branches: EntitySet<Block>,
    /// By place in the layout: how many divergent branches have the wave parted on the way in.
    partings: Vec<i32>,
}

impl Uniformity {
    /// A kernel's parameters are uniform; any other function's are not.
    pub fn new(module: &Module, function: &Function, is_kernel: bool, cfg: &Cfg, loops: &Loops) -> Uniformity {
        let facts = Uniformity {
            causes: side_table(function.values.len()),
            left_behind: SecondaryMap::new(),
            divergent_branches: EntitySet::new(),
            partings: vec![0; loops.layout.len() + 1],
        };
        let users = Users::new(function, loops);
        let mut solver =
            Solver { module, function, loops, users: &users, facts, values: Vec::new(), branches: Vec::new() };
        solver.seed(is_kernel);
        solver.spread(cfg);
        solver.facts
    }

    /// As seen where the value is defined.
    pub fn is_divergent(&self, value: Value) -> bool {
        self.causes[value].is_some()
    }

    /// Why each lane needs its own copy: the value is divergent, or lanes keep it from different iterations.
    pub fn per_lane(&self, value: Value) -> Option<Cause> {
        self.causes[value].or(self.left_behind[value].map(Cause::Branch))
    }

    /// Whether lanes may take both edges out of `block`.
    pub fn branch_diverges(&self, block: Block) -> bool {
        self.divergent_branches.contains(block)
    }

    /// Whether the wave runs on into the block at `place` from the one before it, for other lanes' sake.
    pub fn wave_falls_into(&self, place: usize) -> bool {
        self.partings[place] > 0
    }
}

#[derive(Clone, Copy)]
enum User {
    Inst(Inst),
    Param(Value),
    Branch,
}

/// Who reads each value, and in which block. An edge's argument is read in the block that it enters.
struct Users {
    last: SecondaryMap<Value, Option<u32>>,
    chain: Vec<(User, Block, Option<u32>)>,
}

impl Users {
    fn new(function: &Function, loops: &Loops) -> Users {
        let chain = Vec::with_capacity(3 * function.insts.len());
        let mut users = Users { last: side_table(function.values.len()), chain };
        let mut add = |value: Value, user, block| {
            let earlier = users.last[value].replace(users.chain.len() as u32);
            users.chain.push((user, block, earlier));
        };
        for &block in &loops.layout {
            let data = &function.blocks[block];
            for &inst in &data.insts {
                function.insts[inst].args.iter().for_each(|&arg| add(arg, User::Inst(inst), block));
            }
            if let Exit::Branch(condition, _) = data.exit {
                add(condition, User::Branch, block);
            }
            for edge in data.exit.edges() {
                for (&arg, &param) in edge.args.iter().zip(&function.blocks[edge.to].params) {
                    add(arg, User::Param(param), edge.to);
                }
            }
        }
        users
    }

    fn of(&self, value: Value) -> impl Iterator<Item = (User, Block)> {
        let link = |index: Option<u32>| index.map(|index| self.chain[index as usize]);
        std::iter::successors(link(self.last[value]), move |later| link(later.2)).map(|(user, block, _)| (user, block))
    }
}

struct Solver<'a> {
    module: &'a Module,
    function: &'a Function,
    loops: &'a Loops,
    users: &'a Users,
    facts: Uniformity,
    /// Found divergent, with the consequences still to draw.
    values: Vec<Value>,
    branches: Vec<Block>,
}

impl Solver<'_> {
    fn spread_of(&self, inst: &InstData) -> Spread {
        match inst.op {
            Op::Id(Id::Thread | Id::Lane, _) | Op::Atomic(_) | Op::Matrix { .. } => Spread::Divergent,
            Op::Call(_) | Op::CallIndirect => Spread::Divergent,
            // One address in private memory is a different place for each lane.
            Op::Load(_) if matches!(self.function.ty(inst.args[0]), Type::Ptr(Space::Private | Space::Generic)) => {
                Spread::Divergent
            }
            Op::Lane(Lane::Read | Lane::ReadFirst | Lane::Ballot) => Spread::Uniform,
            Op::Opaque(opaque) => self.module.opaques[opaque].spread,
            _ => Spread::AsArguments,
        }
    }

    fn seed(&mut self, is_kernel: bool) {
        let function = self.function;
        if !is_kernel {
            self.mark(function.params(), Cause::Source);
        }
        for &block in &self.loops.layout {
            for inst in function.blocks[block].insts.iter().map(|&inst| &function.insts[inst]) {
                if self.spread_of(inst) == Spread::Divergent {
                    self.mark(&inst.results, Cause::Source);
                }
            }
        }
    }

    fn mark(&mut self, values: &[Value], cause: Cause) {
        for &value in values {
            if self.facts.causes[value].is_none() {
                self.facts.causes[value] = Some(cause);
                self.values.push(value);
            }
        }
    }

    fn infect(&mut self, user: User, block: Block, by: Value) {
        match user {
            User::Inst(inst) => {
                let inst = &self.function.insts[inst];
                if self.spread_of(inst) != Spread::Uniform {
                    self.mark(&inst.results, Cause::Operand(by));
                }
            }
            User::Param(param) => self.mark(&[param], Cause::Operand(by)),
            User::Branch if self.facts.divergent_branches.insert(block) => self.branches.push(block),
            User::Branch => {}
        }
    }

    fn spread(&mut self, cfg: &Cfg) {
        let mut joins = Joins::new(cfg, self.loops);
        let (mut joined, mut uneven) = (EntitySet::new(), EntitySet::new());
        while !self.values.is_empty() || !self.branches.is_empty() {
            while let Some(value) = self.values.pop() {
                self.users.of(value).for_each(|(user, block)| self.infect(user, block, value));
            }
            let mut branches = std::mem::take(&mut self.branches);
            branches.sort_unstable_by_key(|&branch| self.loops.place(branch));
            for branch in branches.into_iter().rev() {
                let parting = joins.trace(branch);
                for join in parting.joins.into_iter().filter(|&join| joined.insert(join)) {
                    self.mark(&self.function.blocks[join].params, Cause::Branch(branch));
                }
                for id in parting.uneven_loops.into_iter().filter(|&id| uneven.insert(id)) {
                    self.leave_unevenly(id, branch);
                }
                self.facts.partings[self.loops.place(branch) + 1] += 1;
                self.facts.partings[parting.whole_at.max(self.loops.place(branch)) + 1] -= 1;
            }
        }
        for place in 1..self.facts.partings.len() {
            self.facts.partings[place] += self.facts.partings[place - 1];
        }
    }

    fn leave_unevenly(&mut self, id: Loop, branch: Block) {
        let (function, loops) = (self.function, self.loops);
        for value in loops.blocks(id).iter().flat_map(|&block| function.defined_in(block)) {
            for (user, block) in self.users.of(value).filter(|&(_, block)| !loops.contains(id, block)) {
                self.facts.left_behind[value] = Some(branch);
                self.infect(user, block, value);
            }
        }
    }
}
