//! Files and folders of any kind, as `analyze` and `compare` take them.
//!
//! All the binaries make one build, so that a kernel which is in an object and in its library is listed once.

use std::collections::HashSet;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};
use wavefit_core::built::{Build, Gap, HEAD_BYTES, Text, triton};
use wavefit_core::driver::Analysis;
use wavefit_core::front::may_have_kernels;
use wavefit_core::options::Options;
use wavefit_core::prose::count;
use wavefit_core::source::{Severity, Sources};

use super::{BuildArgs, Content, Role, analyse, companion, content, name_of, unreadable};
use crate::failure::{Failure, Outcome};
use crate::output;

/// The text files that are looked into, in a folder with no binary. A header is read where it is included.
const TEXT_EXTENSIONS: [&str; 21] = [
    "hip",
    "cu",
    "cl",
    "cpp",
    "cc",
    "cxx",
    "s",
    "S",
    "asm",
    "amdgcn",
    "ptx",
    "glsl",
    "hlsl",
    "comp",
    "frag",
    "vert",
    "ll",
    "log",
    "txt",
    "csv",
    Build::FIGURES_EXTENSION,
];

/// Only GPU code is called so.
const GPU_EXTENSIONS: [&str; 6] = ["co", "hsaco", "hipfb", "kpack", "cubin", "fatbin"];

/// They are never taken apart, since the process ends with its command.
pub struct Inputs(ManuallyDrop<Vec<Analysis>>);

impl Inputs {
    pub fn read(paths: &[String], options: &Options, own_build: &BuildArgs) -> Outcome<Inputs> {
        let mut reader =
            Reader { options, own_build, build: Build::default(), analyses: Vec::new(), seen: HashSet::new() };
        for path in paths {
            if Path::new(path).is_dir() { reader.folder(path)? } else { reader.file(path)? }
        }
        let Reader { build, mut analyses, .. } = reader;
        if !build.is_empty() {
            let sources = Sources::new(name_of(&paths[0]), Vec::new());
            analyses.insert(0, Analysis::of_build(sources, build, options.clone()).map_err(Failure::Usage)?);
        }
        // A kernel that is asked for by name need only be in one of them.
        if analyses.iter().any(|analysis| analysis.misnamed.is_none() && !analysis.footprints().is_empty()) {
            analyses.iter_mut().for_each(Analysis::excuse_misnaming);
        }
        Ok(Inputs(ManuallyDrop::new(analyses)))
    }

    pub fn all(&self) -> &[Analysis] {
        &self.0
    }

    /// Each input again, under the options that `change` makes of its own, if it makes any.
    pub fn reread(&mut self, change: impl Fn(&Analysis) -> Option<Options>) -> Outcome {
        for analysis in self.0.iter_mut() {
            if let Some(options) = change(analysis) {
                *analysis = analysis.with_options(options).map_err(Failure::Usage)?;
            }
        }
        Ok(())
    }

    /// Whether a build has code whose kernels are not listed, so that no gate can vouch for it.
    pub fn have_gaps(&self) -> bool {
        self.0.iter().filter_map(Analysis::build).any(|fitted| !fitted.build.gaps.is_empty())
    }
}

struct Reader<'a> {
    options: &'a Options,
    own_build: &'a BuildArgs,
    build: Build,
    analyses: Vec<Analysis>,
    /// A library's links all lead to one file.
    seen: HashSet<PathBuf>,
}

impl Reader<'_> {
    fn is_new(&mut self, path: &Path) -> bool {
        self.seen.insert(path.canonicalize().unwrap_or_else(|_| path.to_owned()))
    }

    /// A file that was found in a folder.
    fn analyse(&self, name: &str, text: Vec<u8>) -> Outcome<Analysis> {
        analyse(name, text, self.options, &self.own_build.for_role(Role::InFolder))
    }

    fn file(&mut self, path: &str) -> Outcome {
        if !self.is_new(path.as_ref()) {
            return Ok(());
        }
        let name = name_of(path);
        match content(path)? {
            Content::Binary(bytes) => self.build.add_named_binary(name, &bytes, tritons_launch(path)),
            Content::Long(text, kind) => self.build.add_text(name, &text, kind),
            Content::Text(text) => self.analyses.push(analyse(name, text, self.options, self.own_build)?),
        }
        Ok(())
    }

    /// Its binaries and Triton's kernels. Where it has neither, its sources, listings and logs.
    fn folder(&mut self, folder: &str) -> Outcome {
        let (mut texts, mut has_binaries) = (Vec::new(), false);
        for path in self.files_in(folder) {
            let name = path.to_string_lossy();
            match Content::of_binary(&path) {
                Ok(Some(bytes)) => has_binaries |= self.build.add_binary(&name, &bytes, tritons_launch(&name)),
                Ok(None)
                    if has_extension(&path, &GPU_EXTENSIONS)
                        && path.metadata().is_ok_and(|it| it.len() < HEAD_BYTES) =>
                {
                    self.build.gaps.push(Gap::error(format!("{name} is empty or cut short")));
                }
                Ok(None) => texts.push(path),
                Err(error) => self.build.gaps.push(Gap::error(unreadable(&name, &error))),
            }
        }
        let before = self.analyses.len();
        for path in texts.iter().filter(|path| is_wanted_text(path, has_binaries)) {
            self.found_text(path)?;
        }
        let sources = texts.iter().filter(|path| has_binaries && has_extension(path, &["hip", "cu", "cl"])).count();
        if sources > 0 {
            let sources = count(sources, "source file");
            output::remark(Severity::Note, &format!("{folder} is read as a build, without its {sources}"));
        }
        match has_binaries || self.analyses.len() > before || !self.build.is_empty() {
            true => Ok(()),
            false => Err(Failure::Failed(format!(
                "{folder} has no GPU code: no binary, source, listing or log with a kernel"
            ))),
        }
    }

    /// Hidden folders are left out. Links are followed, to each place once.
    fn files_in(&mut self, folder: &str) -> Vec<PathBuf> {
        let is_hidden = |it: &DirEntry| it.file_type().is_dir() && it.file_name().as_encoded_bytes().starts_with(b".");
        // A link that leads back up, or to nothing, hides no kernel.
        let is_harmless = |it: &walkdir::Error| {
            it.loop_ancestor().is_some() || it.path().is_some_and(|path| path.is_symlink() && !path.exists())
        };
        let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
        let (mut files, mut faults) = (Vec::new(), Vec::new());
        for entry in entries.filter_entry(|it| it.depth() == 0 || !is_hidden(it) && self.is_new(it.path())) {
            match entry {
                Ok(entry) => files.extend(entry.file_type().is_file().then(|| entry.into_path())),
                Err(error) if is_harmless(&error) => {}
                Err(error) => faults.push(Gap::error(format!("cannot read all of {folder}: {error}"))),
            }
        }
        self.build.gaps.extend(faults);
        files
    }

    fn found_text(&mut self, path: &Path) -> Outcome {
        let name = path.to_string_lossy();
        match Content::of(path).map_err(|error| Failure::Failed(unreadable(&name, &error)))? {
            Content::Long(text, kind) => self.build.add_text(&name, &text, kind),
            Content::Text(text) if Text::recognise(&text).is_some() => self.analyses.push(self.analyse(&name, text)?),
            Content::Text(text) if !has_extension(path, &["log", "txt"]) && may_have_kernels(&text, &name) => {
                self.analyses.push(self.analyse(&name, text)?);
            }
            Content::Text(_) | Content::Binary(_) => {}
        }
        Ok(())
    }
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|&extension| found == extension))
}

/// Triton's listing stands in for a binary that is not there.
fn is_wanted_text(path: &Path, has_binaries: bool) -> bool {
    match tritons_launch(&path.to_string_lossy()) {
        Some(_) if has_extension(path, &[triton::IR]) => false,
        Some(_) => !triton::BINARIES.iter().any(|extension| path.with_extension(extension).is_file()),
        None => !has_binaries && has_extension(path, &TEXT_EXTENSIONS),
    }
}

fn tritons_launch(path: &str) -> Option<triton::Launch> {
    triton::Launch::read(&companion(&triton::launch_path(path)?)?)
}
