//! A routine cut into runs of instructions, with the edges between them.

use std::ops::Range;

use smallvec::SmallVec;

use crate::front::amdgcn::{Control, Instruction};

pub struct Runs {
    /// The first instruction of each run, then the number of instructions.
    bounds: Vec<u32>,
}

/// A way out of a run.
#[derive(Clone, Copy)]
pub struct Way {
    pub to: usize,
    /// By a branch, not by falling through.
    pub taken: bool,
}

impl Runs {
    /// Basic blocks, cut further after each instruction that `also_ends` one.
    pub fn new(code: &[Instruction], also_ends: impl Fn(&Instruction) -> bool) -> Runs {
        let mut bounds = vec![0, code.len() as u32];
        for (instruction, next) in code.iter().zip(1..) {
            bounds.extend(instruction.control.target());
            let ends = !matches!(instruction.control, Control::Next | Control::Call(_)) || also_ends(instruction);
            bounds.extend(ends.then_some(next));
        }
        bounds.sort_unstable();
        bounds.dedup();
        Runs { bounds }
    }

    pub fn count(&self) -> usize {
        self.bounds.len() - 1
    }

    pub fn span(&self, run: usize) -> Range<usize> {
        self.bounds[run] as usize..self.bounds[run + 1] as usize
    }

    pub fn holding(&self, instruction: u32) -> usize {
        self.bounds.partition_point(|&start| start <= instruction) - 1
    }

    /// Falling through comes first. A way that leaves the listing is left out.
    pub fn ways(&self, code: &[Instruction], run: usize) -> SmallVec<[Way; 2]> {
        let control = code[self.span(run).end - 1].control;
        let fall = control.falls_through().then_some(Way { to: run + 1, taken: false });
        let branch = control.target().map(|target| Way { to: self.holding(target), taken: true });
        fall.into_iter().chain(branch).filter(|way| way.to < self.count()).collect()
    }

    pub fn predecessors(&self, code: &[Instruction]) -> Vec<SmallVec<[usize; 2]>> {
        let mut predecessors = vec![SmallVec::new(); self.count()];
        for run in 0..self.count() {
            self.ways(code, run).iter().for_each(|way| predecessors[way.to].push(run));
        }
        predecessors
    }
}
