//! Builds pruned SSA for variables whose writing blocks are known in advance.
//!
//! Values merge on the iterated dominance frontier of those blocks (Cytron et al., 1991), on any
//! graph. A frontier is worked out only for a variable that is read outside the block that wrote
//! it, and a merge becomes a block parameter only once a read reaches it. So the cost follows the
//! parameters that are needed, and not variables times blocks.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::body::Body;
use crate::ir::*;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Variable(u32);
entity_impl!(Variable);

struct VariableData {
    ty: Type,
    /// The latest write, and its block.
    latest: Option<(Block, Value)>,
    writers: SmallVec<[Block; 2]>,
}

/// A block where a variable is written or merged.
struct Site {
    block: Block,
    merges: bool,
    param: PackedOption<Value>,
    /// The nearest site that dominates this one.
    above: Option<usize>,
}

pub struct Ssa<'a> {
    cfg: &'a Cfg,
    dominators: Dominators,
    frontiers: Option<SecondaryMap<Block, SmallVec<[Block; 2]>>>,
    variables: PrimaryMap<Variable, VariableData>,
    /// In the dominator tree's preorder.
    sites: FxHashMap<Variable, Vec<Site>>,
    /// The last write in each block but the latest.
    earlier: FxHashMap<(Variable, Block), Value>,
    /// The parameters made, in order.
    merges: Vec<(Variable, Block, Value)>,
    merged: SecondaryMap<Block, PackedOption<Variable>>,
}

impl<'a> Ssa<'a> {
    pub fn new(cfg: &'a Cfg) -> Ssa<'a> {
        Ssa {
            cfg,
            dominators: Dominators::new(cfg),
            frontiers: None,
            variables: PrimaryMap::new(),
            sites: FxHashMap::default(),
            earlier: FxHashMap::default(),
            merges: Vec::new(),
            merged: cfg.side_table(),
        }
    }

    pub fn declare(&mut self, ty: Type) -> Variable {
        self.variables.push(VariableData { ty, latest: None, writers: SmallVec::new() })
    }

    /// Announces a write. All come before the first read.
    pub fn will_write(&mut self, variable: Variable, block: Block) {
        let writers = &mut self.variables[variable].writers;
        if writers.last() != Some(&block) {
            writers.push(block);
        }
    }

    /// Reads and writes come in program order, block by block in reverse postorder.
    pub fn write(&mut self, variable: Variable, block: Block, value: Value) {
        let before = self.variables[variable].latest.replace((block, value));
        if let Some((earlier, value)) = before.filter(|&(earlier, _)| earlier != block) {
            self.earlier.insert((variable, earlier), value);
        }
    }

    /// `Undef` where no write can reach.
    pub fn read(&mut self, body: &mut Body, variable: Variable, block: Block) -> Value {
        let data = &self.variables[variable];
        let ty = data.ty;
        if let Some((writer, value)) = data.latest
            && (writer == block || data.writers.len() == 1 && self.dominators.dominates(writer, block))
        {
            return value;
        }
        if !self.sites.contains_key(&variable) {
            let sites = self.find_sites(variable);
            self.sites.insert(variable, sites);
        }
        let (dominators, latest) = (&self.dominators, self.variables[variable].latest);
        let sites = self.sites.entry(variable).or_default();
        let count = sites.partition_point(|site| dominators.preorder(site.block) <= dominators.preorder(block));
        let mut next = count.checked_sub(1);
        while let Some(site) = next.map(|index| &mut sites[index]) {
            if dominators.dominates(site.block, block) {
                let latest = latest.filter(|&(writer, _)| writer == site.block).map(|(_, value)| value);
                let written = latest.or_else(|| self.earlier.get(&(variable, site.block)).copied());
                if let Some(value) = written.or(site.param.expand()) {
                    return value;
                }
                if site.merges {
                    let param = body.add_param(site.block, ty);
                    site.param = param.into();
                    self.merges.push((variable, site.block, param));
                    return param;
                }
            }
            next = site.above;
        }
        body.pooled(ty, Def::Undef)
    }

    fn find_sites(&mut self, variable: Variable) -> Vec<Site> {
        let frontiers = self.frontiers.get_or_insert_with(|| frontiers(self.cfg, &self.dominators));
        let mut blocks = self.variables[variable].writers.to_vec();
        let mut index = 0;
        while let Some(&block) = blocks.get(index) {
            for &join in &frontiers[block] {
                if std::mem::replace(&mut self.merged[join], variable.into()) != variable.into() {
                    blocks.push(join);
                }
            }
            index += 1;
        }
        blocks.sort_unstable_by_key(|&block| self.dominators.preorder(block));
        blocks.dedup();
        let mut sites: Vec<Site> = Vec::with_capacity(blocks.len());
        for block in blocks {
            let mut candidates = std::iter::successors(sites.len().checked_sub(1), |&index| sites[index].above);
            let above = candidates.find(|&index| self.dominators.dominates(sites[index].block, block));
            sites.push(Site { block, merges: self.merged[block] == variable.into(), param: None.into(), above });
        }
        sites
    }

    /// Gives the new parameters their arguments, and lists them.
    pub fn finish(mut self, body: &mut Body) -> Vec<(Variable, Value)> {
        let mut index = 0;
        while let Some(&(variable, block, _)) = self.merges.get(index) {
            for same in self.cfg.predecessors(block).chunk_by(Block::eq) {
                let value = self.read(body, variable, same[0]);
                for edge in body.blocks[same[0]].exit.edges_mut().iter_mut().filter(|edge| edge.to == block) {
                    edge.args.push(value);
                }
            }
            index += 1;
        }
        self.merges.into_iter().map(|(variable, _, param)| (variable, param)).collect()
    }
}

fn frontiers(cfg: &Cfg, dominators: &Dominators) -> SecondaryMap<Block, SmallVec<[Block; 2]>> {
    let mut frontiers = cfg.side_table::<SmallVec<[Block; 2]>>();
    for &join in &cfg.order {
        for &from in cfg.predecessors(join) {
            let mut climber = Some(from);
            while let Some(block) = climber.filter(|&block| Some(block) != dominators.parent(join))
                && frontiers[block].last() != Some(&join)
            {
                frontiers[block].push(join);
                climber = dominators.parent(block);
            }
        }
    }
    frontiers
}
