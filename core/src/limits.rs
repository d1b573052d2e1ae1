//! Every bound on what wavefit takes on. Input past one gets a message that names it.

/// Bytes in one file.
pub const FILE_BYTES: usize = 32 << 20;

/// Calls followed in order to learn what a function touches. One that lies deeper may touch anything.
pub const SUMMARY_DEPTH: usize = 64;
