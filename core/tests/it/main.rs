//! The core's integration tests, in one binary so that they link once.

mod graphs;
mod liveness;
