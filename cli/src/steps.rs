//! The commands of the rewrites other than hoist. They share their arguments, and differ in their flags.

use wavefit_core::rewrite::{
    self, Barrier, Blend, Cap, Form, Pin, Remat, Request, Restrict, Selection, Sink, Split, SplitLoop,
};

use crate::args::{Format, FormatArg};
use crate::failure::{Failure, Outcome};
use crate::{input, output};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Move definitions down to their first use
    #[command(after_help = "With no line and no variable, it sinks the loads that are idle where pressure peaks.")]
    Sink(Args),
    /// Compute indices, addresses and cheap values again after a call or a peak of pressure
    #[command(after_help = "A line is the one that the new code follows.")]
    Remat {
        /// The most operations for one value [default: 16]
        #[arg(long, value_name = "N")]
        operations: Option<u32>,
        #[command(flatten)]
        args: Args,
    },
    /// Copy the long-lived part out of a wide fetch, so that the rest can die
    Split(Args),
    /// Free the registers of the values that a loop does not use, or give it copies of those that spill
    #[command(after_help = "A line is the one that the loop starts on.")]
    SplitLoop {
        /// What to do with the values
        #[arg(long, value_enum, default_value = "park")]
        form: FormArg,
        #[command(flatten)]
        args: Args,
    },
    /// Turn variable indices into a private array into selects, so that it leaves scratch
    Blend(Args),
    /// Set a kernel's launch bound, or the waves that it asks for
    #[command(
        after_help = "With neither flag: a bound for --workgroup where the kernel has none, else the next step up in waves."
    )]
    Cap {
        /// The most threads that a workgroup will have; a larger launch then fails
        #[arg(long, value_name = "N")]
        threads: Option<u32>,
        /// The waves that must fit on a SIMD, whatever spills
        #[arg(long, value_name = "N")]
        waves: Option<u32>,
        /// On AMD, want no more waves than that, so that the scheduler spends the registers on latency
        #[arg(long, requires = "waves")]
        exactly: bool,
        #[command(flatten)]
        args: Args,
    },
    /// Promise that nothing aliases these pointer parameters
    Restrict(Args),
    /// Keep the compiler's scheduler from moving code across a line
    Barrier {
        /// The line starts a loop; put the barrier at the end of each iteration
        #[arg(long)]
        each_iteration: bool,
        #[command(flatten)]
        args: Args,
    },
    /// Make the compiler hold values in one register each at a line, as for those that a loop carries
    #[command(after_help = "A line that starts a loop stands for the end of each iteration.")]
    Pin(Args),
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum FormArg {
    /// Park idle values in LDS where that costs no wave, else in private memory
    Park,
    /// Park them in LDS; needs a launch bound or --workgroup
    Lds,
    /// Park them in private memory
    Private,
    /// Give the loop copies of the spilled values that it uses, which LLVM undoes
    Copy,
}

#[derive(clap::Args)]
pub struct Args {
    /// The source; - for standard input
    file: String,
    /// What to work on; without these, the rewrite chooses
    #[arg(value_name = "LINE|VARIABLE")]
    selection: Vec<String>,
    /// The header that the line counts in
    #[arg(long = "in", value_name = "FILE")]
    header: Option<String>,
    /// Change nothing; list what could be done, and why the rest was passed over
    #[arg(long, conflicts_with = "output")]
    list: bool,
    #[command(flatten)]
    rewrite: crate::rewrite::Args,
    #[command(flatten)]
    format: FormatArg,
}

impl Args {
    fn selection(&self) -> Outcome<Selection> {
        let (lines, variables): (Vec<String>, Vec<String>) =
            self.selection.iter().cloned().partition(|word| word.starts_with(|first: char| first.is_ascii_digit()));
        let line = match &lines[..] {
            [] => None,
            [line] => {
                Some(line.parse().map_err(|_| Failure::Usage(format!("`{line}` is neither a line nor a variable")))?)
            }
            _ => return Err(Failure::Usage("give one line at most".to_owned())),
        };
        Ok(Selection { line, variables, file: self.header.clone() })
    }
}

pub fn run(command: &Command) -> Outcome {
    let (Command::Sink(args)
    | Command::Remat { args, .. }
    | Command::Split(args)
    | Command::SplitLoop { args, .. }
    | Command::Blend(args)
    | Command::Cap { args, .. }
    | Command::Restrict(args)
    | Command::Barrier { args, .. }
    | Command::Pin(args)) = command;
    let selection = args.selection()?;
    let request = match *command {
        Command::Sink(_) => Request::Sink(Sink { selection }),
        Command::Remat { operations, .. } => Request::Remat(Remat { selection, operations }),
        Command::Split(_) => Request::Split(Split { selection }),
        Command::SplitLoop { form, .. } => Request::SplitLoop(SplitLoop { selection, form: form.into() }),
        Command::Blend(_) => Request::Blend(Blend { selection }),
        Command::Cap { threads, waves, exactly, .. } => Request::Cap(Cap { selection, threads, waves, exactly }),
        Command::Restrict(_) => Request::Restrict(Restrict { selection }),
        Command::Barrier { each_iteration, .. } => Request::Barrier(Barrier { selection, each_iteration }),
        Command::Pin(_) => Request::Pin(Pin { selection }),
    };
    match (args.list, args.format.format) {
        (true, _) => list(&request, args),
        (false, Format::Json) => {
            Err(Failure::Usage("a rewrite prints source; --format json goes with --list".to_owned()))
        }
        (false, Format::Text) => crate::rewrite::run(&args.file, &[request], &args.rewrite),
    }
}

impl From<FormArg> for Form {
    fn from(form: FormArg) -> Form {
        match form {
            FormArg::Park => Form::Park,
            FormArg::Lds => Form::Lds,
            FormArg::Private => Form::Private,
            FormArg::Copy => Form::Copy,
        }
    }
}

fn list(request: &Request, args: &Args) -> Outcome {
    let analysis = input::analysis(&args.file, &args.rewrite.source)?;
    let candidates = rewrite::candidates(&analysis, request);
    if args.format.format == Format::Json {
        return output::json(&candidates);
    }
    output::print(|out| {
        for candidate in &candidates {
            let label = candidate.request.as_ref().map_or("passed over".to_owned(), Request::command);
            writeln!(out, "{}", output::plain(&format!("{label}: {}", candidate.text)))?;
        }
        if candidates.is_empty() { writeln!(out, "there are no candidates") } else { Ok(()) }
    })
}
