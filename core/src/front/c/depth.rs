//! Keeps recursion inside the stack, which is small in WebAssembly.

use crate::limits;

/// Counts levels, and also watches the stack itself, since the size of a level depends on the build.
pub struct Depth {
    pub levels: usize,
    base: usize,
}

impl Depth {
    pub fn new() -> Depth {
        Depth { levels: 0, base: stack_position() }
    }

    /// Goes one level down, unless that is past `limit`.
    pub fn enter(&mut self, limit: usize) -> bool {
        let allowed = self.levels < limit && self.base.abs_diff(stack_position()) < limits::STACK_BYTES;
        self.levels += usize::from(allowed);
        allowed
    }

    pub fn leave(&mut self) {
        self.levels -= 1;
    }
}

fn stack_position() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}
