//! Where the lanes that a divergent branch parts come together again.
//!
//! Each arm of the branch gets a label, and labels flow forward in layout order. A block that two
//! labels reach is a join, and gets its own. A loop that some lanes go round while others have left
//! is left at different times. This is the sync dependence analysis of Rosemann, Moll and Hack, "An
//! Abstract Interpretation for SPMD Divergence on Reducible Control Flow Graphs" (2021). In a cycle
//! with several entries, every block is taken for a join.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;

use crate::ir::{Block, Cfg, Loop, Loops};

/// What one divergent branch causes.
#[derive(Default)]
pub struct Parting {
    /// Blocks that lanes enter by different edges.
    pub joins: Vec<Block>,
    /// Loops that lanes leave in different iterations.
    pub uneven_loops: Vec<Loop>,
    /// The place in the layout where the wave is whole again.
    pub whole_at: usize,
}

/// Somewhere that lanes are heading for, ordered as the wave gets there.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Stop {
    place: usize,
    /// The next iteration of this loop, which comes after its last block. Inner loops are first.
    again: Option<(Reverse<u32>, Loop)>,
}

pub struct Joins<'a> {
    cfg: &'a Cfg,
    loops: &'a Loops,
    /// For branches already traced: a place that all their lanes pass next, so that a long run of
    /// early exits is not walked once for each of them.
    shortcuts: SecondaryMap<Block, Option<usize>>,
}

impl<'a> Joins<'a> {
    pub fn new(cfg: &'a Cfg, loops: &'a Loops) -> Joins<'a> {
        Joins { cfg, loops, shortcuts: cfg.side_table() }
    }

    /// Quickest when later branches are traced first.
    pub fn trace(&mut self, branch: Block) -> Parting {
        let mut front = Front { loops: self.loops, branch, stops: BTreeMap::new(), parting: Parting::default() };
        let mut loop_free = true;
        if let Some(tangle) = self.tangle(branch) {
            front.scatter(self.cfg, tangle);
        } else {
            for (arm, &next) in self.cfg.successors(branch).iter().enumerate() {
                front.send(branch, next, Label::Arm(arm));
            }
        }
        while let Some((stop, label)) = front.stops.pop_first() {
            front.parting.whole_at = front.parting.whole_at.max(stop.place);
            loop_free &= stop.again.is_none();
            let Some((following, _)) = front.stops.first_key_value() else { break };
            let block = self.loops.layout[stop.place];
            if let Some((_, id)) = stop.again {
                front.parting.uneven_loops.push(id);
                self.loops.exits(self.cfg, id).for_each(|exit| front.send(block, exit, label));
            } else if let Some(tangle) = self.tangle(block) {
                front.scatter(self.cfg, tangle);
            } else if let Some(place) = self.shortcuts[block].filter(|&place| place <= following.place) {
                front.send(block, self.loops.layout[place], label);
            } else {
                self.cfg.successors(block).iter().for_each(|&next| front.send(block, next, label));
            }
        }
        let clean = loop_free && front.parting.uneven_loops.is_empty();
        self.shortcuts[branch] = clean.then_some(front.parting.whole_at);
        front.parting
    }

    /// The outermost cycle around `block` that has several entries.
    fn tangle(&self, block: Block) -> Option<Loop> {
        self.loops.around(block).filter(|&id| !self.loops.all[id].natural).last()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Label {
    Arm(usize),
    Joined(Stop),
    /// Differs from every label, itself included.
    Scattered,
}

struct Front<'a> {
    loops: &'a Loops,
    branch: Block,
    stops: BTreeMap<Stop, Label>,
    parting: Parting,
}

impl Front<'_> {
    fn send(&mut self, from: Block, to: Block, label: Label) {
        let loops = self.loops;
        let stop = if loops.place(to) > loops.place(from) {
            Stop { place: loops.place(to), again: None }
        } else if let Some(id) = loops.around(self.branch).find(|&id| loops.all[id].header == to) {
            Stop { place: loops.all[id].places.end - 1, again: Some((Reverse(loops.all[id].depth), id)) }
        } else {
            // Going round a loop that lies wholly past the branch changes no label.
            return;
        };
        let earlier = self.stops.insert(stop, label);
        if label == Label::Scattered || earlier.is_some_and(|earlier| earlier != label) {
            self.stops.insert(stop, Label::Joined(stop));
            self.parting.joins.push(to);
        }
    }

    fn scatter(&mut self, cfg: &Cfg, tangle: Loop) {
        let loops = self.loops;
        let places = loops.all[tangle].places.clone();
        self.stops.retain(|stop, _| !places.contains(&stop.place) || stop.again.is_some());
        for &block in loops.blocks(tangle) {
            self.parting.joins.push(block);
            self.parting.uneven_loops.extend(loops.around(block).take(1).filter(|&id| loops.all[id].header == block));
        }
        self.parting.whole_at = self.parting.whole_at.max(places.end - 1);
        loops.exits(cfg, tangle).for_each(|exit| self.send(loops.layout[places.end - 1], exit, Label::Scattered));
    }
}
