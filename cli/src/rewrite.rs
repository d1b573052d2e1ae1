//! What every rewriting command shares: applying its steps, printing the new file and pricing the change.

use std::io::Write;
use std::path::{Path, PathBuf};

use wavefit_core::report::{Analysis, Price};
use wavefit_core::rewrite::{self, Refusal, Request};
use wavefit_core::source::{FileId, Severity};

use crate::args::SourceArgs;
use crate::failure::{Failure, Outcome};
use crate::{input, output};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    pub source: SourceArgs,
    /// Write the result here, all of it or nothing, and not to standard output
    #[arg(short, long, value_name = "FILE", help_heading = "Output")]
    output: Option<PathBuf>,
}

/// Applies `requests`, of which there is at least one, in turn to `file`.
pub fn run(file: &str, requests: &[Request], args: &Args) -> Outcome {
    let before = input::analysis(file, &args.source)?;
    let priced = args.source.target.target.is_some();
    let (mut latest, mut changed, mut text) = (None, None, Vec::new());
    for (index, request) in requests.iter().enumerate() {
        let analysis: &Analysis = latest.as_ref().unwrap_or(&before);
        let refused = |refusal| refuse(analysis, &refusal);
        let plan = rewrite::plan(analysis, request).map_err(refused)?;
        let name = analysis.sources[plan.file].name.clone();
        let header = if plan.file == FileId::MAIN { String::new() } else { format!("; the output is the new {name}") };
        if changed.replace(name.clone()).is_some_and(|earlier| earlier != name) {
            return Err(Failure::Failed("these steps change different files; run them one at a time".to_owned()));
        }
        output::say(output::plain(&format!("{}{header}", plan.summary)));
        plan.notes.iter().for_each(|note| output::say(output::plain(&format!("passed over: {}", note.message))));
        text = plan.apply(&analysis.sources).map_err(refused)?;
        if priced || index + 1 < requests.len() {
            latest = Some(analysis.with_text(plan.file, text.clone()).map_err(Failure::Usage)?);
        }
    }
    if let Some(after) = latest.filter(|_| priced) {
        Price::between(&before, &after).iter().for_each(output::say);
    }
    write(&text, args)
}

pub fn refuse(analysis: &Analysis, refusal: &Refusal) -> Failure {
    match refusal.span {
        Some(span) => output::excerpt(&analysis.sources, Severity::Error, span, &refusal.message),
        None => output::error(&refusal.message),
    }
    Failure::Reported
}

pub fn write(text: &[u8], args: &Args) -> Outcome {
    match &args.output {
        Some(path) => {
            replace(path, text).map_err(|error| Failure::Failed(format!("cannot write {}: {error}", path.display())))
        }
        None => output::print(|out| out.write_all(text)),
    }
}

/// A reader of `path` sees the old file or the new one, never a part.
fn replace(path: &Path, text: &[u8]) -> std::io::Result<()> {
    let mut file = atomic_write_file::AtomicWriteFile::open(path.canonicalize().as_deref().unwrap_or(path))?;
    file.write_all(text)?;
    file.commit()
}
