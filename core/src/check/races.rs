//! Notices two threads that touch one byte with no barrier between them, one of them writing.
//!
//! A kernel that races has no one right result. So a difference on inputs where the first version
//! races proves nothing, and a race that only the second version has is itself a difference, even
//! where lanes that run in step hide it.

use rustc_hash::FxHashMap;

use super::memory::SHARED;
use crate::source::Span;

#[derive(Clone, Copy, PartialEq)]
pub enum Touch {
    Read,
    Write,
    Atomic,
}

/// Stand in for a thread's number.
const NOBODY: u16 = u16::MAX;
const SEVERAL: u16 = u16::MAX - 1;

#[derive(Default)]
pub struct Races {
    /// Since the last barrier: who has touched each byte of a dword in each way.
    touched: FxHashMap<u64, [[u16; 3]; 4]>,
    /// The first in global memory, and the first in LDS.
    pub first: [Option<Span>; 2],
}

impl Races {
    pub fn barrier(&mut self) {
        self.touched.clear();
    }

    pub fn record(&mut self, address: u64, bytes: u32, thread: u32, touch: Touch, at: Span) {
        let (first, thread) = (&mut self.first[usize::from(SHARED.contains(&address))], thread as u16);
        let touched = address..address + u64::from(bytes);
        for dword in touched.start / 4..touched.end.div_ceil(4) {
            let bytes = (dword * 4..).zip(self.touched.entry(dword).or_insert([[NOBODY; 3]; 4]));
            for (_, by) in bytes.filter(|(byte, _)| touched.contains(byte)) {
                let conflicts = |other: Touch| {
                    (other != touch || touch == Touch::Write) && ![NOBODY, thread].contains(&by[other as usize])
                };
                if [Touch::Read, Touch::Write, Touch::Atomic].into_iter().any(conflicts) {
                    first.get_or_insert(at);
                }
                by[touch as usize] = if [NOBODY, thread].contains(&by[touch as usize]) { thread } else { SEVERAL };
            }
        }
    }
}
