//! Where the scheduled code waits for memory, and so how many round trips it makes one after another.
//!
//! A wave waits at the first instruction that reads a load's result, and at barriers and calls, as
//! LLVM's SIInsertWaitcnts has it. A spilled value's reload is a load like any other. An asynchronous copy is waited for only
//! where the code says so.

use super::code::{Async, Code, Effect, Reg, Step};
use crate::analysis::trips::{Ticket, Trips};
use crate::ir::{Origin, side_table};

/// One load for each round trip. `reloads` are in order of their steps.
pub fn chain(code: &Code, steps: &[Step], reloads: &[(u32, Reg)]) -> Vec<Origin> {
    let mut trips = Trips::default();
    let mut tickets = side_table::<Reg, Option<Ticket>>(code.regs.len());
    let (mut latest, mut latest_copy, mut groups) = (None, None, Vec::new());
    let mut reloads = reloads.iter().peekable();
    for (index, &step) in steps.iter().enumerate() {
        let Some(instr) = step.instr else {
            if steps.get(index + 1).is_some_and(|next| next.block != step.block) {
                for it in &code.blocks[step.block].moves {
                    tickets[it.to] = tickets[it.to].max(tickets[it.from]);
                }
            }
            continue;
        };
        while let Some(&(_, reg)) = reloads.next_if(|reload| reload.0 as usize == index) {
            tickets[reg] = Some(trips.issue(code.origin(step)));
        }
        let drains = matches!(code.instrs[instr].effect, Effect::Fence | Effect::Call(_));
        let needed = code.reads(instr).iter().filter_map(|&reg| tickets[reg]);
        needed.chain(latest.filter(|_| drains)).for_each(|ticket| trips.wait(ticket));
        match code.instrs[instr].effect {
            Effect::Async(Async::Copy) => latest_copy = Some(trips.issue(code.origin(step))),
            Effect::Async(Async::Commit) => groups.push(latest_copy),
            Effect::Async(Async::Wait(left)) => {
                let last = if left == 0 { latest_copy } else { groups.iter().nth_back(left.into()).copied().flatten() };
                last.into_iter().for_each(|ticket| trips.wait(ticket));
            }
            _ => {}
        }
        if code.is_far_load(instr) {
            latest = Some(trips.issue(code.origin(step)));
            code.writes(instr).iter().for_each(|&reg| tickets[reg] = latest);
        }
    }
    trips.chain()
}
