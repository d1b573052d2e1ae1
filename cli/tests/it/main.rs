//! The command line, run as a user runs it.

mod commands;
mod link;
mod runner;
