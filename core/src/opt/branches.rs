//! Simplifies the control-flow graph as LLVM's simplifycfg does: edges skip empty blocks and
//! decided tests, small branches become selects, and chains of blocks become one.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::body::Body;
use super::params;
use crate::ir::*;

/// A successor is taken in early only up to this size, or a long chain would be copied over and over.
const SMALL_BLOCK: usize = 16;

pub struct Graph<'a> {
    pub body: &'a mut Body,
    pub module: &'a Module,
    /// How many edges lead to each block.
    pub ways_in: SecondaryMap<Block, u32>,
    headers: EntitySet<Block>,
    /// For a parameter: whether something other than its own block's exit uses it.
    used_widely: SecondaryMap<Value, bool>,
    /// How often each value was read when the pass began.
    pub uses: SecondaryMap<Value, u32>,
}

/// Says whether there is now more to fold.
pub fn run(body: &mut Body, cfg: &Cfg, module: &Module) -> bool {
    if body.is_straight() {
        return false;
    }
    let replaced = body.replaced();
    let mut changed = params::run(body, cfg);
    let mut graph = Graph::new(body, module, cfg);
    for &block in cfg.order.iter().rev() {
        while graph.ways_in[block] > 0 {
            graph.body.resolve_exit(block);
            // Skipping a join would hide that both arms end in it.
            if graph.convert_branch(block)
                || graph.skip_empty_blocks(block) && graph.convert_branch(block)
                || graph.join_tests(block)
                || graph.hoist_common(block)
                || graph.sink_common(block).is_some()
            {
                changed = true;
            } else if !graph.absorb_successor(block, SMALL_BLOCK) {
                break;
            }
        }
    }
    for &block in &cfg.order {
        while graph.ways_in[block] > 0 && graph.absorb_successor(block, usize::MAX) {}
    }
    let reached: Vec<Block> = graph.body.blocks.keys().filter(|&block| graph.ways_in[block] > 0).collect();
    if body.replaced() > replaced {
        body.resolve_blocks(&reached);
    }
    body.verify("branch simplification");
    changed
}

impl<'a> Graph<'a> {
    fn new(body: &'a mut Body, module: &'a Module, cfg: &Cfg) -> Graph<'a> {
        let (mut ways_in, mut headers) = (cfg.side_table(), EntitySet::new());
        let (mut used_widely, mut uses) = (side_table(body.values.len()), side_table(body.values.len()));
        let has_params = cfg.order[1..].iter().any(|&block| !body.blocks[block].params.is_empty());
        for &block in &cfg.order {
            ways_in[block] = cfg.predecessors(block).len().max(1) as u32;
            headers.extend(cfg.is_header(block).then_some(block));
            for &inst in body.blocks[block].insts.iter().take_while(|_| has_params) {
                for arg in body.insts[inst].args.iter().map(|&arg| body.resolve(arg)) {
                    (used_widely[arg], uses[arg]) = (true, uses[arg] + 1);
                }
            }
            for arg in body.blocks[block].exit.args().map(|arg| body.resolve(arg)) {
                used_widely[arg] |= body.def(arg) != Def::Param(block);
                uses[arg] += 1;
            }
        }
        Graph { body, module, ways_in, headers, used_widely, uses }
    }

    /// Gives `block` a new exit, and forgets the blocks that only the old one led to.
    pub fn set_exit(&mut self, block: Block, exit: Exit) {
        exit.edges().iter().for_each(|edge| self.ways_in[edge.to] += 1);
        let mut dropped = vec![std::mem::replace(&mut self.body.blocks[block].exit, exit)];
        while let Some(exit) = dropped.pop() {
            for edge in exit.edges() {
                self.ways_in[edge.to] -= 1;
                if self.ways_in[edge.to] == 0 {
                    dropped.push(std::mem::take(&mut self.body.blocks[edge.to].exit));
                }
            }
        }
    }

    fn skip_empty_blocks(&mut self, block: Block) -> bool {
        let mut changed = false;
        for side in 0..self.body.blocks[block].exit.edges().len() {
            while let edges = self.body.blocks[block].exit.edges()
                && let Some(edge) = self.beyond(&edges[side])
                && edges.iter().all(|other| other.to != edge.to || *other == edge)
            {
                let mut exit = self.body.blocks[block].exit.clone();
                exit.edges_mut()[side] = edge;
                self.set_exit(block, exit);
                changed = true;
            }
        }
        changed
    }

    /// Where `edge` is sure to go on to, if its target does nothing. Loops keep their headers, and gain no edges.
    fn beyond(&self, edge: &Edge) -> Option<Edge> {
        let target = &self.body.blocks[edge.to];
        let is_needed = |&param: &Value| self.used_widely[param];
        if !target.insts.is_empty() || self.headers.contains(edge.to) || target.params.iter().any(is_needed) {
            return None;
        }
        let passed = |value: Value| {
            let value = self.body.resolve(value);
            let is_own = self.body.def(value) == Def::Param(edge.to);
            let place = is_own.then(|| target.params.iter().position(|&param| param == value)).flatten();
            place.map_or(value, |place| edge.args[place])
        };
        let next = match &target.exit {
            Exit::Jump(next) => next,
            Exit::Branch(condition, edges) => &edges[usize::from(self.body.as_constant(passed(*condition))? == 0)],
            Exit::Return(_) | Exit::Unreachable => return None,
        };
        (self.ways_in[edge.to] == 1 || !self.headers.contains(next.to))
            .then(|| Edge { to: next.to, args: next.args.iter().map(|&arg| passed(arg)).collect() })
    }

    fn absorb_successor(&mut self, block: Block, most: usize) -> bool {
        let Exit::Jump(edge) = &self.body.blocks[block].exit else { return false };
        if self.ways_in[edge.to] != 1 || edge.to == block || self.body.blocks[edge.to].insts.len() > most {
            return false;
        }
        let Edge { to, args } = edge.clone();
        self.ways_in[to] = 0;
        let next = &mut self.body.blocks[to];
        let (params, insts) = (std::mem::take(&mut next.params), std::mem::take(&mut next.insts));
        let (exit, origin) = (std::mem::take(&mut next.exit), next.origin);
        for (param, arg) in params.into_iter().zip(args) {
            self.used_widely[self.body.resolve(arg)] = true;
            self.body.replace(param, arg);
        }
        let data = &mut self.body.blocks[block];
        data.insts.extend(insts);
        (data.exit, data.origin) = (exit, origin);
        true
    }
}
