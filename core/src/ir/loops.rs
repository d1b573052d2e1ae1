//! The loop nest, and the order in which blocks are laid out.
//!
//! Any edge that goes back in reverse postorder closes a loop, so a cycle that `goto` enters in the
//! middle is a loop too, headed by its earliest block and marked as not natural.

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};

use super::{Block, Cfg};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Loop(u32);
entity_impl!(Loop, "loop");

#[derive(Clone, Debug)]
pub struct LoopData {
    pub header: Block,
    pub parent: Option<Loop>,
    /// 1 for an outermost loop.
    pub depth: u32,
    /// Entered through its header alone.
    pub natural: bool,
    /// Its part of [`Loops::layout`].
    pub places: std::ops::Range<usize>,
}

pub struct Loops {
    /// Inner loops come before those around them.
    pub all: PrimaryMap<Loop, LoopData>,
    /// Reverse postorder with each loop in one piece: the order of the compiled code.
    pub layout: Vec<Block>,
    innermost: SecondaryMap<Block, Option<Loop>>,
    place: SecondaryMap<Block, u32>,
}

impl Loops {
    pub fn new(cfg: &Cfg) -> Loops {
        let mut place = SecondaryMap::with_default(u32::MAX);
        let mut outermost = cfg.side_table();
        place.resize(outermost.values().len());
        let mut loops = Loops { all: PrimaryMap::new(), layout: Vec::new(), innermost: cfg.side_table(), place };
        for &header in cfg.order.iter().rev() {
            loops.discover(cfg, header, &mut outermost);
        }
        for id in loops.all.keys().rev() {
            loops.all[id].depth = 1 + loops.all[id].parent.map_or(0, |parent| loops.all[parent].depth);
        }
        loops.lay_out(cfg);
        loops.mark_side_entries(cfg);
        loops
    }

    /// Walks back from the edges that return to `header`, taking in the loops found so far.
    fn discover(&mut self, cfg: &Cfg, header: Block, outermost: &mut SecondaryMap<Block, Option<Loop>>) {
        let not_above = |block: &&Block| cfg.rank(**block) >= cfg.rank(header);
        let mut pending: Vec<Block> = cfg.predecessors(header).iter().filter(not_above).copied().collect();
        if pending.is_empty() {
            return;
        }
        let id = self.all.push(LoopData { header, parent: None, depth: 0, natural: true, places: 0..0 });
        (self.innermost[header], outermost[header]) = (Some(id), Some(id));
        while let Some(block) = pending.pop() {
            match outermost[block].replace(id) {
                Some(seen) if seen == id => continue,
                Some(inner) => self.all[inner].parent = Some(id),
                None => self.innermost[block] = Some(id),
            }
            pending.extend(cfg.predecessors(block).iter().filter(not_above));
        }
    }

    fn lay_out(&mut self, cfg: &Cfg) {
        let mut size = SecondaryMap::<Loop, usize>::new();
        for id in cfg.order.iter().flat_map(|&block| self.around(block)) {
            size[id] += 1;
        }
        self.layout = cfg.order.clone();
        let mut outside = 0;
        for &block in &cfg.order {
            let innermost = self.innermost[block];
            let mut take = |all: &mut PrimaryMap<Loop, LoopData>, from: Option<Loop>, count: usize| {
                let next = from.map_or(&mut outside, |id| &mut all[id].places.end);
                std::mem::replace(next, *next + count)
            };
            if let Some(id) = innermost.filter(|&id| self.all[id].header == block) {
                let parent = self.all[id].parent;
                let start = take(&mut self.all, parent, size[id]);
                self.all[id].places = start..start;
            }
            let place = take(&mut self.all, innermost, 1);
            (self.layout[place], self.place[block]) = (block, place as u32);
        }
    }

    fn mark_side_entries(&mut self, cfg: &Cfg) {
        for &block in &cfg.order {
            for &from in cfg.predecessors(block) {
                let mut entered = self.innermost[block];
                while let Some(id) = entered.filter(|&id| !self.contains(id, from)) {
                    self.all[id].natural &= self.all[id].header == block;
                    entered = self.all[id].parent;
                }
            }
        }
    }

    /// The loops that hold `block`, from the innermost out.
    pub fn around(&self, block: Block) -> impl Iterator<Item = Loop> {
        std::iter::successors(self.innermost[block], |&id| self.all[id].parent)
    }

    pub fn depth(&self, block: Block) -> u32 {
        self.innermost[block].map_or(0, |id| self.all[id].depth)
    }

    /// The header first, and inner loops included.
    pub fn blocks(&self, id: Loop) -> &[Block] {
        &self.layout[self.all[id].places.clone()]
    }

    pub fn contains(&self, id: Loop, block: Block) -> bool {
        self.all[id].places.contains(&self.place(block))
    }

    /// The blocks that the loop's edges leave it for, once for each edge.
    pub fn exits(&self, cfg: &Cfg, id: Loop) -> impl Iterator<Item = Block> {
        let targets = self.blocks(id).iter().flat_map(|&block| cfg.successors(block));
        targets.copied().filter(move |&target| !self.contains(id, target))
    }

    /// The block's index in [`Loops::layout`].
    pub fn place(&self, block: Block) -> usize {
        self.place[block] as usize
    }
}
