//! Compiles a program, mending between attempts what wavefit's own front end would have put up with.
//!
//! The first attempt is the program as it stands, so one that needs nothing gets exactly the
//! compiler's figures. After that each mend answers an error: a missing header is taken as empty, a
//! name that one of wavefit's headers declares brings that header in, and host code is left out.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{Component, Path};

use wavefit_core::limits;
use wavefit_core::options::Language;
use wavefit_core::remote::{Cause, Failure, Message};
use wavefit_core::source::Severity;

use super::compiler::{Compiler, Output};
use super::host_code::{self, Declaration};
use super::log::{self, Entry};
use super::stage::Stage;
use super::supplied::Header;

/// A file, and the place of a declaration among its host code.
type HostPlace = (usize, usize);

struct Mender<'a> {
    stage: &'a Stage<'a>,
    /// Those not yet read before the program, and those that are.
    available: Vec<&'static Header>,
    included: Vec<&'static Header>,
    missing: BTreeSet<String>,
    host_code: OnceCell<Vec<Vec<Declaration>>>,
    left_out: BTreeSet<HostPlace>,
    notes: Vec<Message>,
}

/// Gives the output of the attempt that succeeded, with its warnings and a note for each mend.
pub fn compile(compiler: &dyn Compiler, stage: &Stage, ending: &str) -> Result<(Output, Vec<Message>), Failure> {
    let available = compiler.headers();
    available.iter().try_for_each(|header| stage.supply_header(header))?;
    let mut mender = Mender {
        stage,
        available,
        included: Vec::new(),
        missing: BTreeSet::new(),
        host_code: OnceCell::new(),
        left_out: BTreeSet::new(),
        notes: Vec::new(),
    };
    let mut attempts = 1;
    loop {
        let output = compiler.run(stage, &stage.unit(&mender.included, ending))?;
        let entries = log::entries(&output.log);
        if output.succeeded {
            return Ok((output, mender.messages(&entries)));
        }
        let mut errors: Vec<Entry> = entries.into_iter().filter(Entry::is_error).collect();
        errors.sort_by_cached_key(|error| mender.host_place(error).is_some());
        if attempts == limits::COMPILE_ATTEMPTS || !mender.mend(&errors)? {
            let mut message = format!("{} does not compile this program.", compiler.version());
            if errors.is_empty() {
                message.extend(" ".chars().chain(output.log.trim().chars().take(limits::COMPILER_MESSAGE_CHARS)));
            }
            return Err(Failure { cause: Cause::Compile, message, diagnostics: mender.messages(&errors) });
        }
        attempts += 1;
    }
}

impl Mender<'_> {
    fn messages(&self, entries: &[Entry]) -> Vec<Message> {
        let said = entries.iter().take(limits::COMPILER_MESSAGES).map(|entry| entry.message(self.stage));
        said.chain(self.notes.iter().take(limits::COMPILER_MESSAGES).cloned()).collect()
    }

    /// Whether anything was changed that is worth another attempt.
    fn mend(&mut self, errors: &[Entry]) -> Result<bool, Failure> {
        if let Some((error, name)) = errors.iter().find_map(|error| Some((error, error.missing_header()?))) {
            return self.supply_empty(error, name);
        }
        let of_device: Vec<&Entry> = errors.iter().filter(|error| self.host_place(error).is_none()).collect();
        if of_device.is_empty() { self.leave_out(errors) } else { Ok(self.include_for(&of_device)) }
    }

    fn supply_empty(&mut self, error: &Entry, name: &str) -> Result<bool, Failure> {
        if !Path::new(name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            self.notes
                .push(Message::note("A program includes only its own files, and those in folders given with -I."));
            return Ok(false);
        }
        if !self.missing.insert(name.to_owned()) {
            return Ok(false);
        }
        let message = format!("{name} was not found, so it was taken as empty");
        self.notes.push(Message { severity: Severity::Warning, message, ..error.message(self.stage) });
        self.stage.supply(name, b"").map(|_| true)
    }

    fn include_for(&mut self, errors: &[&Entry]) -> bool {
        let unknown: BTreeSet<&str> = errors.iter().filter_map(|error| error.unknown_name()).collect();
        let wanted = self.available.iter().position(|header| unknown.iter().any(|name| header.declares(name)));
        self.included.extend(wanted.map(|index| self.available.remove(index)));
        wanted.is_some()
    }

    fn host_code(&self) -> &[Vec<Declaration>] {
        let texts = || self.stage.program.files.iter().map(|file| file.text.as_str()).collect::<Vec<_>>();
        self.host_code.get_or_init(|| host_code::declarations(&texts()))
    }

    fn host_place(&self, error: &Entry) -> Option<HostPlace> {
        let has_host = matches!(self.stage.program.options.language, None | Some(Language::Hip | Language::Cuda));
        let (path, line) = error.place.as_ref().filter(|_| has_host)?;
        let file = self.stage.file_at(path)?;
        let declarations = &self.host_code()[file];
        let first = declarations.partition_point(|declaration| declaration.lines.end() < line);
        declarations.get(first).filter(|declaration| declaration.lines.contains(line)).map(|_| (file, first))
    }

    fn leave_out(&mut self, errors: &[Entry]) -> Result<bool, Failure> {
        let mut changed = BTreeSet::new();
        for error in errors {
            let Some((file, index)) = self.host_place(error) else { continue };
            if self.left_out.insert((file, index)) {
                changed.insert(file);
                let (lines, cause) = (&self.host_code()[file][index].lines, error.message(self.stage));
                let message = format!("left out as host code, up to line {}: {}", lines.end(), cause.message);
                self.notes.push(Message { severity: Severity::Note, line: Some(*lines.start()), message, ..cause });
            }
        }
        for &file in &changed {
            let mut text = self.stage.program.files[file].text.clone();
            for &(_, index) in self.left_out.range((file, 0)..(file + 1, 0)) {
                self.host_code()[file][index].blank(&mut text);
            }
            self.stage.rewrite(file, &text)?;
        }
        Ok(!changed.is_empty())
    }
}
