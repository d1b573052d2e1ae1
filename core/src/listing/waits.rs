//! Which loads each wait covers, and the serial round trips that follow from it.
//!
//! A counter counts operations in flight, and `vmcnt(2)` waits until two are left. Vector and LDS
//! operations finish in order, so that covers every load with two younger operations behind it. Scalar
//! loads finish in any order, and only a wait for zero covers them.

use std::collections::{BTreeSet, VecDeque};

use super::graph::Runs;
use crate::analysis::trips::{Ticket, Trips};
use crate::front::amdgcn::{Action, Control, Counter, Instruction, Memory};
use crate::limits::LOADS_IN_FLIGHT;

/// No counter goes higher: the wave stalls until the oldest operation is done.
const COUNTER_LIMIT: u8 = 64;

pub struct Wait {
    pub instruction: u32,
    /// The loads that may be in flight before it and have arrived after it.
    pub covers: Vec<u32>,
    /// Those that may still be in flight after it.
    pub leaves: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct InFlight {
    load: u32,
    /// The fewest operations on its counter that have been issued since, over all paths.
    younger: u8,
    counter: Counter,
}

/// Follows the control flow, so a wait at the top of a loop covers the loads at its bottom.
pub fn coverage(code: &[Instruction], blocks: &Runs) -> Vec<Wait> {
    let mut on_entry = vec![Vec::<InFlight>::new(); blocks.count()];
    let mut pending: BTreeSet<usize> = (0..blocks.count()).collect();
    while let Some(block) = pending.pop_first() {
        let on_exit = run(code, blocks.span(block), on_entry[block].clone(), |_| {});
        for way in blocks.ways(code, block) {
            let mut merged = [&on_entry[way.to][..], &on_exit].concat();
            merged.sort();
            merged.dedup_by_key(|it| it.load);
            merged.drain(..merged.len().saturating_sub(LOADS_IN_FLIGHT));
            if merged != on_entry[way.to] {
                on_entry[way.to] = merged;
                pending.insert(way.to);
            }
        }
    }
    let mut waits = Vec::new();
    for (block, in_flight) in on_entry.into_iter().enumerate() {
        run(code, blocks.span(block), in_flight, |wait| waits.push(wait));
    }
    waits
}

fn run(
    code: &[Instruction],
    span: std::ops::Range<usize>,
    mut in_flight: Vec<InFlight>,
    mut found: impl FnMut(Wait),
) -> Vec<InFlight> {
    for (at, instruction) in (span.start as u32..).zip(&code[span]) {
        match instruction.action {
            Action::Memory(Memory { counter: Some(counter), loads, .. }) => {
                in_flight.iter_mut().filter(|it| it.counter == counter).for_each(|it| it.younger += 1);
                in_flight.retain(|it| it.younger < COUNTER_LIMIT);
                in_flight.extend(loads.then_some(InFlight { load: at, younger: 0, counter }));
            }
            Action::Wait(left) => {
                let arrived = |it: &mut InFlight| match it.counter {
                    Counter::Scalar => left[it.counter as usize] == Some(0),
                    counter => left[counter as usize].is_some_and(|left| it.younger >= left),
                };
                let covers = in_flight.extract_if(.., arrived).map(|it| it.load).collect();
                found(Wait { instruction: at, covers, leaves: in_flight.len() as u32 });
            }
            // A function waits for everything as it starts.
            _ if matches!(instruction.control, Control::Call(_)) => in_flight.clear(),
            _ => {}
        }
    }
    in_flight
}

/// Reads the code once in the order of the text. Loads are labelled with their instruction.
pub fn round_trips(code: &[Instruction]) -> Trips<u32> {
    const VECTOR_MEMORY: [Counter; 3] = [Counter::Load, Counter::Sample, Counter::Bvh];
    let mut trips = Trips::default();
    let mut queues = VECTOR_MEMORY.map(|counter| (counter, VecDeque::<Option<Ticket>>::new()));
    for (at, instruction) in (0..).zip(code) {
        for (counter, queue) in &mut queues {
            match instruction.action {
                Action::Memory(memory) if memory.counter == Some(*counter) => {
                    queue.push_back(memory.loads.then(|| trips.issue(at)));
                }
                Action::Wait(left) => {
                    let done = left[*counter as usize].map_or(0, |left| queue.len().saturating_sub(left.into()));
                    queue.drain(..done).flatten().for_each(|ticket| trips.wait(ticket));
                }
                _ => {}
            }
        }
    }
    trips
}
