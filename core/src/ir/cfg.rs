//! The control-flow graph of a function or a listing: edges both ways, and an order to visit in.

use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;

use super::{Block, Function};

type Blocks = SmallVec<[Block; 2]>;

/// Covers the blocks that the root reaches. An edge appears once for each time that it is taken.
#[derive(Clone)]
pub struct Cfg {
    /// Reverse postorder, with the first edge of a branch ahead of the second.
    pub order: Vec<Block>,
    rank: SecondaryMap<Block, Option<u32>>,
    successors: SecondaryMap<Block, Blocks>,
    predecessors: SecondaryMap<Block, Blocks>,
}

impl Cfg {
    pub fn of(function: &Function) -> Cfg {
        Cfg::new(Block::ENTRY, |block| function.blocks[block].exit.edges().iter().map(|edge| edge.to))
    }

    pub fn new<I: IntoIterator<Item = Block>>(root: Block, edges: impl Fn(Block) -> I) -> Cfg {
        let mut successors = SecondaryMap::<Block, Blocks>::new();
        let mut rank = SecondaryMap::<Block, Option<u32>>::new();
        let mut order = Vec::new();
        let mut pending = vec![(root, false)];
        while let Some((block, finished)) = pending.pop() {
            if finished {
                order.push(block);
            } else if rank[block].replace(0).is_none() {
                successors[block] = edges(block).into_iter().collect();
                pending.push((block, true));
                pending.extend(successors[block].iter().map(|&next| (next, false)));
            }
        }
        order.reverse();
        let mut predecessors = SecondaryMap::<Block, Blocks>::new();
        for (index, &block) in order.iter().enumerate() {
            rank[block] = Some(index as u32);
            for &next in &successors[block] {
                predecessors[next].push(block);
            }
        }
        Cfg { order, rank, successors, predecessors }
    }

    /// The graph with its edges turned round, from a new root that every block without a successor
    /// leads to. Its dominators are this graph's post-dominators. Endless loops are not in it.
    pub fn reversed(&self) -> Cfg {
        let root = Block::new(self.order.iter().map(|block| block.index() + 1).max().unwrap_or(0));
        let ends: Vec<Block> = self.order.iter().copied().filter(|&block| self.successors(block).is_empty()).collect();
        Cfg::new(root, |block| if block == root { &ends } else { self.predecessors(block) }.iter().copied())
    }

    pub fn successors(&self, block: Block) -> &[Block] {
        &self.successors[block]
    }

    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.predecessors[block]
    }

    /// The block's place in [`Cfg::order`]; `None` where it is not reached.
    pub fn rank(&self, block: Block) -> Option<u32> {
        self.rank[block]
    }
}
