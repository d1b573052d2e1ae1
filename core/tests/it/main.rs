//! The core's integration tests, in one binary so that they link once.

mod amdgcn;
mod graphs;
mod hoist;
mod lines;
mod liveness;
mod memory;
mod support;
