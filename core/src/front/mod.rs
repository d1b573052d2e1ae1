//! The front ends: the only code that knows a language.

pub mod amdgcn;
mod compiled;
