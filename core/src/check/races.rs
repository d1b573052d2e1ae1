//! Notices two threads that touch one byte with no barrier between them, one of them writing.
//!
//! A kernel that races has no one right result, so a difference on such inputs proves nothing.

use rustc_hash::FxHashMap;

use crate::source::Span;

#[derive(Clone, Copy, PartialEq)]
pub enum Touch {
    Read,
    Write,
    Atomic,
}

/// Stands for more than one thread.
const SEVERAL: u32 = u32::MAX;

#[derive(Default)]
pub struct Races {
    /// Since the last barrier: who has touched each byte in each way.
    touched: FxHashMap<u64, [Option<u32>; 3]>,
    pub first: Option<Span>,
}

impl Races {
    pub fn barrier(&mut self) {
        self.touched.clear();
    }

    pub fn record(&mut self, address: u64, bytes: u32, thread: u32, touch: Touch, at: Span) {
        if self.first.is_some() {
            return;
        }
        for byte in address..address + u64::from(bytes) {
            let by = self.touched.entry(byte).or_default();
            let conflicts = |other: Touch| {
                (other != touch || touch == Touch::Write) && by[other as usize].is_some_and(|it| it != thread)
            };
            if [Touch::Read, Touch::Write, Touch::Atomic].into_iter().any(conflicts) {
                self.first = Some(at);
            }
            by[touch as usize] = Some(by[touch as usize].map_or(thread, |it| if it == thread { it } else { SEVERAL }));
        }
    }
}
