//! The control-flow graph of a function or a listing: edges both ways, and an order to visit in.

use cranelift_entity::{EntityRef, SecondaryMap};

use super::{Block, Function, side_table};

/// Covers the blocks that the root reaches. An edge appears once for each time that it is taken.
#[derive(Clone)]
pub struct Cfg {
    /// Reverse postorder, with the first edge of a branch ahead of the second.
    pub order: Vec<Block>,
    nodes: SecondaryMap<Block, Node>,
    /// The lists of all the blocks, one after another.
    successors: Vec<Block>,
    predecessors: Vec<Block>,
}

#[derive(Clone, Copy, Default)]
struct Node {
    rank: Option<u32>,
    successors: Run,
    predecessors: Run,
}

/// A block's part of a list.
#[derive(Clone, Copy, Default)]
struct Run {
    start: u32,
    length: u32,
}

impl Run {
    fn of(self, list: &[Block]) -> &[Block] {
        &list[self.start as usize..][..self.length as usize]
    }
}

impl Cfg {
    pub fn of(function: &Function) -> Cfg {
        let edges = |block| function.blocks[block].exit.edges().iter().map(|edge| edge.to);
        Cfg::explore(Block::ENTRY, function.blocks.len(), edges)
    }

    pub fn new<I: IntoIterator<Item = Block>>(root: Block, edges: impl Fn(Block) -> I) -> Cfg {
        Cfg::explore(root, 0, edges)
    }

    /// Makes room for `blocks` at once, and for more as they turn up.
    fn explore<I: IntoIterator<Item = Block>>(root: Block, blocks: usize, edges: impl Fn(Block) -> I) -> Cfg {
        let mut nodes = side_table::<Block, Node>(blocks);
        let (mut order, mut successors) = (Vec::with_capacity(blocks), Vec::with_capacity(2 * blocks));
        let mut pending = Vec::with_capacity(blocks + 1);
        pending.push((root, false));
        while let Some((block, finished)) = pending.pop() {
            if finished {
                order.push(block);
            } else if nodes[block].rank.replace(0).is_none() {
                let start = successors.len();
                successors.extend(edges(block));
                nodes[block].successors = Run { start: start as u32, length: (successors.len() - start) as u32 };
                pending.push((block, true));
                pending.extend(successors[start..].iter().map(|&next| (next, false)));
            }
        }
        order.reverse();
        let mut cfg = Cfg { order, nodes, predecessors: vec![root; successors.len()], successors };
        cfg.turn_edges();
        cfg
    }

    /// Ranks the blocks, and lists the predecessors of each in that order.
    fn turn_edges(&mut self) {
        let Cfg { order, nodes, successors, predecessors } = self;
        successors.iter().for_each(|&next| nodes[next].predecessors.length += 1);
        let mut start = 0;
        for (rank, &block) in (0..).zip(&*order) {
            let node = &mut nodes[block];
            node.rank = Some(rank);
            start += std::mem::replace(&mut node.predecessors, Run { start, length: 0 }).length;
        }
        for &block in &*order {
            for &next in nodes[block].successors.of(successors) {
                let run = &mut nodes[next].predecessors;
                predecessors[(run.start + run.length) as usize] = block;
                run.length += 1;
            }
        }
    }

    /// A table with a place for each of its blocks.
    pub fn side_table<V: Clone + Default>(&self) -> SecondaryMap<Block, V> {
        side_table(self.nodes.values().len())
    }

    /// The graph with its edges turned round, from a new root that every block without a successor
    /// leads to. Its dominators are this graph's post-dominators. Endless loops are not in it.
    pub fn reversed(&self) -> Cfg {
        let root = Block::new(self.order.iter().map(|block| block.index() + 1).max().unwrap_or(0));
        let ends: Vec<Block> = self.order.iter().copied().filter(|&block| self.successors(block).is_empty()).collect();
        Cfg::explore(root, root.index() + 1, |block| {
            if block == root { &ends } else { self.predecessors(block) }.iter().copied()
        })
    }

    pub fn successors(&self, block: Block) -> &[Block] {
        self.nodes[block].successors.of(&self.successors)
    }

    pub fn predecessors(&self, block: Block) -> &[Block] {
        self.nodes[block].predecessors.of(&self.predecessors)
    }

    /// Whether an edge comes back to `block`.
    pub fn is_header(&self, block: Block) -> bool {
        self.predecessors(block).last().is_some_and(|&latest| self.rank(latest) >= self.rank(block))
    }

    pub fn has_cycles(&self) -> bool {
        self.order.iter().any(|&block| self.is_header(block))
    }

    /// The block's place in [`Cfg::order`]; `None` where it is not reached.
    pub fn rank(&self, block: Block) -> Option<u32> {
        self.nodes[block].rank
    }
}
