//! The `wavefit` command. It reads files, calls the core and prints; it computes nothing itself.

mod analyze;
mod anchors;
mod args;
mod check;
mod compare;
mod compile;
mod failure;
mod hoist;
mod input;
mod link;
mod listing;
mod occupancy;
mod output;
mod rewrite;
mod serve;
mod steps;
mod sweep;
mod time;
mod toolchain;
mod tune;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

/// A run lasts milliseconds, of which the system's allocator and its page faults would take a large part.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Register pressure, occupancy and fetch hoisting for GPU kernels, with no compiler and no GPU.
#[derive(Parser)]
#[command(version, max_term_width = 110, after_help = EXIT_STATUS)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXIT_STATUS: &str = "Exit status: 0 done; 1 refused, failed or over a limit; 2 a wrong call.";

#[derive(Subcommand)]
enum Command {
    Analyze(analyze::Args),
    Occupancy(occupancy::Args),
    Compare(compare::Args),
    Hoist(hoist::Args),
    Anchors(anchors::Args),
    #[command(flatten)]
    Step(steps::Step),
    Tune(tune::Args),
    Sweep(sweep::Args),
    Check(check::Args),
    Link(link::Args),
    Compile(compile::Args),
    Time(time::Args),
    Serve(serve::Args),
    /// Print a completion script for a shell
    Completions {
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    if let Some(status) = wavefit_runner::work() {
        return status;
    }
    let outcome = match Cli::parse().command {
        Command::Analyze(args) => analyze::run(&args),
        Command::Occupancy(args) => occupancy::run(&args),
        Command::Compare(args) => compare::run(&args),
        Command::Hoist(args) => hoist::run(&args),
        Command::Step(command) => steps::run(&command),
        Command::Tune(args) => tune::run(&args),
        Command::Sweep(args) => sweep::run(&args),
        Command::Link(args) => link::run(&args),
        Command::Compile(args) => compile::run(&args),
        Command::Time(args) => time::run(&args),
        Command::Serve(args) => serve::run(&args),
        Command::Anchors(args) => anchors::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "wavefit", &mut script);
            output::print(|out| out.write_all(&script))
        }
    };
    outcome.map_or_else(failure::Failure::report, |()| ExitCode::SUCCESS)
}
