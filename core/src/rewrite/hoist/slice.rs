//! A slice: all that has to go up to the anchor together with the chosen fetches, and in what form.

use super::context::Frame;
use crate::ir::*;
use crate::rewrite::body::{Counted, Gap, Part};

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

pub struct Slice {
    pub gap: Gap,
    pub items: Vec<Item>,
    /// The fetches that were asked for.
    pub chosen: Vec<Inst>,
}

impl Slice {
    /// The items that go up for good, as opposed to being repeated there.
    pub fn emitted(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(|item| matches!(item.action, Action::Move | Action::Extract(_)))
    }
}

pub fn loops(frames: &[Frame]) -> impl Iterator<Item = &Counted> {
    frames.iter().filter_map(|frame| if let Frame::Loop(counted) = frame { Some(counted) } else { None })
}
