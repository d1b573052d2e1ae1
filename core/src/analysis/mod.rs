//! Facts about a function, each kept in a side table. Nothing here knows a source language.

pub mod alias;
mod joins;
pub mod liveness;
pub mod pattern;
pub mod pressure;
mod provenance;
pub mod trips;
mod uniformity;

pub use uniformity::{Cause, Uniformity};
