//! Accesses that both arms of a branch make become one, as simplifycfg hoists and sinks them:
//! `c ? p[i] : p[j]` is one load from a selected address, and so one trip to memory.

use super::branches::Graph;
use crate::ir::*;

impl Graph<'_> {
    /// The two arms of the branch that ends `block`, where nothing else leads to them.
    fn arms(&self, block: Block) -> Option<[Block; 2]> {
        let Exit::Branch(_, edges) = &self.body.blocks[block].exit else { return None };
        let arms = edges.each_ref().map(|edge| edge.to);
        arms.iter().all(|&arm| self.ways_in[arm] == 1 && self.body.blocks[arm].params.is_empty()).then_some(arms)
    }

    /// The same operation on the same types, which may stand in one place for both.
    fn are_alike(&self, insts: [Inst; 2]) -> bool {
        let [a, b] = insts.map(|inst| &self.body.insts[inst]);
        let types =
            |inst: &InstData| inst.args.iter().chain(&inst.results).map(|&it| self.body.ty(it)).collect::<Vec<_>>();
        let effects = self.module.effects(a.op);
        a.op == b.op && !effects.convergent && !effects.volatile && a.args.len() == b.args.len() && types(a) == types(b)
    }

    /// Moves above the branch what both arms start with.
    pub fn hoist_common(&mut self, block: Block) -> bool {
        let Some(arms) = self.arms(block) else { return false };
        let mut count = 0;
        while let [Some(&a), Some(&b)] = arms.map(|arm| self.body.blocks[arm].insts.get(count)) {
            [a, b].into_iter().for_each(|inst| self.body.resolve_inst(inst));
            let [first, second] = [a, b].map(|inst| &self.body.insts[inst]);
            if first.args != second.args || first.flags != second.flags || !self.are_alike([a, b]) {
                break;
            }
            for (kept, gone) in first.results.clone().into_iter().zip(second.results.clone()) {
                self.body.replace(gone, kept);
            }
            self.body.insts[a].origin = self.body.blocks[block].origin;
            self.body.blocks[block].insts.push(a);
            count += 1;
        }
        arms.into_iter().for_each(|arm| _ = self.body.blocks[arm].insts.drain(..count));
        count > 0
    }

    /// Moves below the join a load or store that both arms end with, if they differ in one operand at most.
    pub fn sink_common(&mut self, block: Block) -> Option<()> {
        let arms = self.arms(block)?;
        arms.into_iter().for_each(|arm| self.body.resolve_exit(arm));
        let [Exit::Jump(first), Exit::Jump(second)] = arms.map(|arm| self.body.blocks[arm].exit.clone()) else {
            return None;
        };
        let insts = [*self.body.blocks[arms[0]].insts.last()?, *self.body.blocks[arms[1]].insts.last()?];
        insts.into_iter().for_each(|inst| self.body.resolve_inst(inst));
        let [a, b] = insts.map(|inst| self.body.insts[inst].clone());
        let is_access = matches!(a.op, Op::Load(_) | Op::Store(_));
        if first.to != second.to || !is_access || !self.are_alike(insts) {
            return None;
        }
        // A chosen address would keep a variable in memory.
        let is_variable = |inst: &InstData| matches!(self.body.def(self.body.root(inst.args[0]).0), Def::Slot(_));
        let result_at = |inst: &InstData, arg: &Value| inst.results.iter().position(|result| result == arg);
        if a.args.iter().zip(&b.args).filter(|(a, b)| a != b).count() > 1
            || a.args[0] != b.args[0] && (is_variable(&a) || is_variable(&b))
            || first.args.iter().zip(&second.args).any(|(x, y)| result_at(&a, x) != result_at(&b, y))
        {
            return None;
        }
        let origin = self.body.blocks[block].origin;
        let join = self.body.add_block(origin);
        let mut passed = [Args::new(), Args::new()];
        let mut merge = |graph: &mut Self, x: Value, y: Value| {
            if x == y {
                return x;
            }
            passed[0].push(x);
            passed[1].push(y);
            let ty = graph.body.ty(x);
            let param = graph.body.add_param(join, ty);
            graph.body.share_name(x, param);
            param
        };
        let operands = a.args.iter().zip(&b.args).map(|(&x, &y)| merge(self, x, y)).collect();
        let onward = first
            .args
            .iter()
            .zip(&second.args)
            .map(|(&x, &y)| if a.results.contains(&x) { x } else { merge(self, x, y) });
        let exit = Exit::Jump(Edge { to: first.to, args: onward.collect() });
        let sunk = &mut self.body.insts[insts[0]];
        (sunk.args, sunk.origin) = (operands, origin);
        self.body.blocks[join].insts.push(insts[0]);
        self.set_exit(join, exit);
        for (arm, args) in arms.into_iter().zip(passed) {
            self.body.blocks[arm].insts.pop();
            self.set_exit(arm, Exit::Jump(Edge { to: join, args }));
        }
        Some(())
    }
}
