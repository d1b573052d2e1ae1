//! The core's integration tests, in one binary so that they link once.

mod amdgcn;
mod builtins;
mod check;
mod graphs;
mod hoist;
mod input;
mod lines;
mod liveness;
mod memory;
mod optimizer;
mod random_kernel;
mod support;
mod workspace;
