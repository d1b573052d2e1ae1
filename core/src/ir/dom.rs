//! Dominators, by Cooper, Harvey and Kennedy's "A Simple, Fast Dominance Algorithm" (2001).
//!
//! The tree is a [`Forest`], which keeps a long ladder, such as a switch that falls through, from being quadratic.

use cranelift_entity::SecondaryMap;

use super::{Block, Cfg, Forest};

pub struct Dominators {
    parent: SecondaryMap<Block, Option<Block>>,
    /// The numbers of a block's subtree in a preorder walk, which makes a query two comparisons.
    subtree: SecondaryMap<Block, std::ops::Range<u32>>,
}

/// Only the nodes before `fresh` have shortcuts that are up to date.
fn common_ancestor(tree: &Forest, fresh: u32, mut a: u32, mut b: u32) -> u32 {
    while a != b {
        let (earlier, later) = (a.min(b), a.max(b));
        (a, b) = (earlier, tree.parent(if later < fresh { tree.climb(later, earlier + 1) } else { later }));
    }
    a
}

/// Blocks go by their rank here.
fn tree(cfg: &Cfg) -> Forest {
    let mut tree = Forest::new(cfg.order.len());
    let (mut is_first_round, mut changed) = (true, true);
    while std::mem::take(&mut changed) {
        for (rank, &block) in (0..).zip(&cfg.order).skip(1) {
            // Latest first: the running answer then only climbs, however many edges come in.
            let sources = cfg.predecessors(block).iter().rev().filter_map(|&from| cfg.rank(from));
            let known = sources.filter(|&from| from < rank || !is_first_round);
            let parent = known.reduce(|a, b| common_ancestor(&tree, rank, a, b)).unwrap_or(0);
            // One round is enough where no edge goes back.
            changed |= if is_first_round { cfg.is_header(block) } else { tree.parent(rank) != parent };
            tree.attach(rank, parent);
        }
        is_first_round = false;
    }
    tree
}

impl Dominators {
    pub fn new(cfg: &Cfg) -> Dominators {
        let mut parent = cfg.side_table::<Option<Block>>();
        let tree = tree(cfg);
        for (rank, &block) in (0..).zip(&cfg.order).skip(1) {
            parent[block] = Some(cfg.order[tree.parent(rank) as usize]);
        }
        let mut below = cfg.side_table::<u32>();
        for &block in cfg.order.iter().rev() {
            if let Some(above) = parent[block] {
                below[above] += 1 + below[block];
            }
        }
        // Each range starts with its block alone, and grows by the subtree of each child in turn.
        let mut subtree = cfg.side_table::<std::ops::Range<u32>>();
        for &block in &cfg.order {
            let start = parent[block].map_or(0, |above| {
                let end = &mut subtree[above].end;
                std::mem::replace(end, *end + 1 + below[block])
            });
            subtree[block] = start..start + 1;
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
