//! If-conversion: cheap arms run whatever the condition, and selects or logic replace the branch.
//!
//! The bounds are those of LLVM's SpeculativeExecution, which runs on targets with divergent
//! branches, and of simplifycfg's folding of two-entry phis and of branches to a common destination.

use smallvec::SmallVec;

use super::branches::Graph;
use super::cost;
use crate::ir::*;

/// What one arm may cost: at first, and once only simplifycfg is left to do it.
const ARM_COST: u32 = 7;
const LATE_ARM_COST: u32 = 4;
/// The selects that may stand for one branch.
const SELECTS: usize = 3;
/// Instructions above a branch that are looked at for what sinks into an arm, which keeps the pass linear.
const SUNK_FROM: usize = 48;
/// What a second test may cost, its comparison included.
const TEST_COST: u32 = 3;

impl Graph<'_> {
    /// Whether the target of `edge` is reached no other way, and is harmless to run for at most `budget`.
    fn can_speculate(&self, edge: &Edge, budget: u32) -> bool {
        let block = &self.body.blocks[edge.to];
        let mut costs =
            block.insts.iter().map(|&inst| cost::to_speculate(self.body, self.module, &self.body.insts[inst]));
        self.ways_in[edge.to] == 1
            && block.params.is_empty()
            && costs.try_fold(budget, |left, cost| left.checked_sub(cost?)).is_some()
    }

    /// Whether `arm` is still cheap with all that only it reads, which InstCombine has by then sunk into it from `block`.
    fn stays_cheap(&self, block: Block, arm: Block, budget: u32) -> bool {
        let (body, own) = (&*self.body, &self.body.blocks[arm]);
        // NIR makes its selects first, and sinks afterwards.
        if own.insts.is_empty() || self.module.language.is_shader() {
            return true;
        }
        let operands = |&inst: &Inst| body.insts[inst].args.iter().map(|&arg| body.resolve(arg));
        let mut reads: SmallVec<[Value; 32]> = own.insts.iter().flat_map(operands).collect();
        let price = |inst: Inst| cost::to_speculate(body, self.module, &body.insts[inst]);
        let (mut left, mut is_written) =
            (budget - own.insts.iter().filter_map(|&inst| price(inst)).sum::<u32>(), false);
        for inst in body.blocks[block].insts.iter().rev().take(SUNK_FROM) {
            let InstData { op, results, .. } = &body.insts[*inst];
            let effects = self.module.effects(*op);
            is_written |= effects.writes;
            let is_its_own = |it: &Value| {
                self.uses[*it] > 0 && reads.iter().filter(|&read| read == it).count() == self.uses[*it] as usize
            };
            if effects.is_removable()
                && !effects.convergent
                && !(effects.reads && is_written)
                && results.iter().any(is_its_own)
            {
                let Some(rest) = price(*inst).and_then(|cost| left.checked_sub(cost)) else { return false };
                left = rest;
                reads.extend(operands(inst));
            }
        }
        true
    }

    fn hoist(&mut self, arm: Block, into: Block) {
        let insts = std::mem::take(&mut self.body.blocks[arm].insts);
        self.body.blocks[into].insts.extend(insts);
    }

    /// The selects that LLVM would count for these pairs of values. What one operator gives for the
    /// members of one of HIP's vectors is one value to it.
    fn selects(&self, pairs: &[(Value, Value)]) -> usize {
        let operator = |&(a, b): &(Value, Value)| {
            let inst = self.body.producer(a.max(b)).filter(|_| a != b)?;
            Some((inst.op, self.body.origins[inst.origin].span))
        };
        let vectors = pairs.chunk_by(|a, b| operator(a).is_some() && operator(a) == operator(b));
        vectors.filter(|members| members[0].0 != members[0].1).map(|members| members.len().div_ceil(4)).sum()
    }

    /// `if (c) x = a; else x = b;` becomes `x = c ? a : b`.
    pub fn convert_branch(&mut self, block: Block) -> bool {
        let Exit::Branch(condition, edges) = &self.body.blocks[block].exit else { return false };
        let budget = if self.body.has_speculated { LATE_ARM_COST } else { ARM_COST };
        let ends = edges.each_ref().map(|edge| match &self.body.blocks[edge.to].exit {
            Exit::Jump(next) if self.can_speculate(edge, budget) && self.stays_cheap(block, edge.to, budget) => {
                (Some(edge.to), next)
            }
            _ => (None, edge),
        });
        let [(_, yes), (_, no)] = ends;
        if yes.to != no.to {
            return false;
        }
        let pairs = yes.args.iter().zip(&no.args).map(|(&a, &b)| (self.body.resolve(a), self.body.resolve(b)));
        let pairs: Vec<(Value, Value)> = pairs.collect();
        if self.selects(&pairs) > SELECTS {
            return false;
        }
        let (condition, to) = (*condition, yes.to);
        for arm in ends.map(|(arm, _)| arm).into_iter().flatten() {
            self.hoist(arm, block);
        }
        let mut args = Args::new();
        for (place, (yes, no)) in pairs.into_iter().enumerate() {
            let ty = self.body.ty(yes);
            args.push(if yes == no { yes } else { self.body.append(block, Op::Select, &[condition, yes, no], ty) });
            if yes != no {
                self.body.share_name(self.body.blocks[to].params[place], args[place]);
            }
        }
        self.set_exit(block, Exit::Jump(Edge { to, args }));
        true
    }

    /// `if (a) if (b)` becomes `if (a & b)`, and likewise for `||`.
    pub fn join_tests(&mut self, block: Block) -> bool {
        let Exit::Branch(first, edges) = &self.body.blocks[block].exit else { return false };
        let found = (0..2).find_map(|side| {
            let Exit::Branch(second, further) = &self.body.blocks[edges[side].to].exit else { return None };
            let shared = further.iter().position(|edge| *edge == edges[1 - side])?;
            self.can_speculate(&edges[side], TEST_COST).then(|| (side, *second, shared, further[1 - shared].clone()))
        });
        let Some((side, mut second, shared, onward)) = found else { return false };
        let (first, mut edges) = (*first, edges.clone());
        self.hoist(edges[side].to, block);
        if shared == side {
            let one = self.body.constant(Type::Bool, 1);
            second = self.body.append(block, Op::Binary(Binary::Xor), &[second, one], Type::Bool);
        }
        let logic = if side == 0 { Binary::And } else { Binary::Or };
        let both = self.body.append(block, Op::Binary(logic), &[first, second], Type::Bool);
        edges[side] = onward;
        self.set_exit(block, Exit::Branch(both, edges));
        true
    }
}
