//! Sets the heap up for a process that runs for milliseconds and then ends.
//!
//! Left alone, glibc's allocator takes its memory a small page at a time, and gives each large table back to the
//! system, only to fault the next one in afresh. That is a fifth of a small analysis and half of a large one.

/// Makes the heap one stretch of huge pages that is never given back. Only the pages that are used take memory.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code, reason = "calls into the C library")]
pub fn prepare_for_one_run() {
    const HUGE_PAGE: usize = 2 << 20;
    /// Bytes of addresses to ask for. The second is for a small machine, or a process under a limit.
    const RESERVES: [usize; 2] = [i32::MAX as usize, 256 << 20];

    // SAFETY: the block is never read or written, and the advice is about the block's own pages and changes none.
    unsafe {
        libc::mallopt(libc::M_MMAP_MAX, 0);
        libc::mallopt(libc::M_TRIM_THRESHOLD, -1);
        let mut blocks = RESERVES.into_iter().map(|bytes| (libc::malloc(bytes), bytes));
        let Some((block, bytes)) = blocks.find(|(block, _)| !block.is_null()) else { return };
        let unaligned = block.addr().next_multiple_of(HUGE_PAGE) - block.addr();
        libc::madvise(block.add(unaligned), bytes - HUGE_PAGE, libc::MADV_HUGEPAGE);
        // What lies before the first huge page stays taken, and the rest is free again.
        std::hint::black_box(libc::realloc(block, unaligned));
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn prepare_for_one_run() {}
