//! Dominators, by Cooper, Harvey and Kennedy's "A Simple, Fast Dominance Algorithm" (2001).

use cranelift_entity::SecondaryMap;

use super::{Block, Cfg};

pub struct Dominators {
    parent: SecondaryMap<Block, Option<Block>>,
    /// The numbers of a block's subtree in a preorder walk, which makes a query two comparisons.
    subtree: SecondaryMap<Block, std::ops::Range<u32>>,
}

impl Dominators {
    pub fn new(cfg: &Cfg) -> Dominators {
        let mut parent = SecondaryMap::<Block, Option<Block>>::new();
        let root = cfg.order[0];
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in &cfg.order[1..] {
                // Latest first: the running answer then only climbs, however many edges come in.
                let known = cfg.predecessors(block).iter().rev().filter(|&&it| it == root || parent[it].is_some());
                let common = known.copied().reduce(|mut a, mut b| {
                    while a != b {
                        let later = if cfg.rank(a) > cfg.rank(b) { &mut a } else { &mut b };
                        *later = parent[*later].unwrap_or(root);
                    }
                    a
                });
                changed |= std::mem::replace(&mut parent[block], common) != common;
            }
        }

        let mut size = SecondaryMap::<Block, u32>::with_default(1);
        for &block in cfg.order.iter().rev() {
            if let Some(above) = parent[block] {
                size[above] += size[block];
            }
        }
        let mut subtree = SecondaryMap::<Block, std::ops::Range<u32>>::new();
        let mut numbered = SecondaryMap::<Block, u32>::with_default(1);
        for &block in &cfg.order {
            let start = parent[block].map_or(0, |above| {
                numbered[above] += size[block];
                subtree[above].start + numbered[above] - size[block]
            });
            subtree[block] = start..start + size[block];
        }
        Dominators { parent, subtree }
    }

    /// The immediate dominator.
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.parent[block]
    }

    /// The block's place in a walk down the tree. Only edges that close a loop go back in that order.
    pub fn preorder(&self, block: Block) -> u32 {
        self.subtree[block].start
    }

    /// Whether every path to `b` passes `a`. A block dominates itself; one that is not reached, nothing.
    pub fn dominates(&self, a: Block, b: Block) -> bool {
        !self.subtree[b].is_empty() && self.subtree[a].contains(&self.subtree[b].start)
    }
}
