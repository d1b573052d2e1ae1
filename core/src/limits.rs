//! Every bound on what wavefit takes on. Input past one gets a message that names it.

/// Bytes in one file.
pub const FILE_BYTES: usize = 32 << 20;
