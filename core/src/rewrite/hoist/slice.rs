//! A slice: all that has to go up to the anchor together with the chosen fetches, and in what form.

use super::context::Frame;
use crate::ir::*;
use crate::rewrite::body::{Body, Counted, Gap, Part};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Seed {
    /// A statement that the user named. It alone may store to memory.
    Asked(Part),
    /// A statement that moves for the sake of this fetch.
    Statement(Part, Inst),
    Read(Inst),
}

impl Seed {
    pub fn fetch(&self) -> Option<Inst> {
        match *self {
            Seed::Statement(_, inst) | Seed::Read(inst) => Some(inst),
            Seed::Asked(_) => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Move,
    /// Written again inside a frame, where it sets only that frame's own variables.
    Copy,
    /// Evaluated into a new variable, which takes its place. Holds the instruction that it was chosen for.
    Extract(Inst),
    /// The condition of a guard, evaluated again.
    Test,
}

pub struct Item {
    pub part: Part,
    pub action: Action,
    /// What is written around it at the anchor.
    pub frames: Vec<Frame>,
    /// The items that must come before it.
    pub needs: Vec<usize>,
    /// It has left a guard behind on the user's word.
    pub on_trust: bool,
}

impl Item {
    /// For good, as opposed to being repeated there.
    pub fn goes_up(&self) -> bool {
        matches!(self.action, Action::Move | Action::Extract(_))
    }
}

pub struct Slice {
    pub gap: Gap,
    pub items: Vec<Item>,
    /// The fetches that were asked for.
    pub chosen: Vec<Inst>,
}

impl Slice {
    /// Text order, with a phrase ahead of the text around it.
    pub fn order(&self, index: usize) -> (Inst, u32, u32) {
        let part = &self.items[index].part;
        (part.insts.end, part.span.end, u32::MAX - part.span.start)
    }

    /// The items to write, grouped so that no load waits for another of its group. Texture fetches
    /// outside loops all go in one group, in their own order.
    pub fn levels(&self, body: &Body) -> Vec<Vec<usize>> {
        let items = &self.items;
        let through_pointer = |&inst: &Inst| !body.reads_image(&body.function.insts[inst]);
        let by_level =
            self.chosen.iter().any(through_pointer) || items.iter().any(|it| loops(&it.frames).next().is_some());
        let mut order: Vec<usize> = (0..items.len()).collect();
        order.sort_by_key(|&index| self.order(index));
        let waits = |index: usize| {
            by_level && items[index].goes_up() && body.fetches_in(&items[index].part.insts).next().is_some()
        };
        let (mut level, mut levels) = (vec![0; items.len()], Vec::<Vec<usize>>::new());
        for &index in &order {
            level[index] = items[index].needs.iter().map(|&it| level[it] + usize::from(waits(it))).max().unwrap_or(0);
            levels.resize(levels.len().max(level[index] + 1), Vec::new());
            levels[level[index]].extend(items[index].goes_up().then_some(index));
        }
        levels.retain(|level| !level.is_empty());
        levels
    }

    /// Whether code only moves, out of no loop and in none, and one barrier follows it.
    pub fn is_plain(&self, body: &Body) -> bool {
        self.items.iter().all(|item| item.goes_up() && item.frames.is_empty() && !item.on_trust)
            && body.ancestors(self.gap.scope).all(|around| body.kind(around) != StatementKind::Loop)
            && self.levels(body).len() == 1
    }
}

pub fn loops(frames: &[Frame]) -> impl Iterator<Item = &Counted> {
    frames.iter().filter_map(|frame| if let Frame::Loop(counted) = frame { Some(counted) } else { None })
}
