//! The errors and warnings in a compiler's log: clang's, NVIDIA's front end's and ptxas's.

use wavefit_core::limits;
use wavefit_core::remote::Message;
use wavefit_core::source::Severity;

use super::stage::Stage;

#[derive(Debug, PartialEq)]
pub struct Entry {
    pub severity: Severity,
    /// The path as the compiler wrote it, and the line.
    pub place: Option<(String, u32)>,
    pub text: String,
}

/// How the names of wavefit's own top-level files start. A line in one means nothing to the user.
const UNIT: &str = "unit.";

const LABELS: [(&str, Severity); 4] = [
    ("fatal", Severity::Error),
    ("catastrophic error", Severity::Error),
    ("error", Severity::Error),
    ("warning", Severity::Warning),
];

pub fn entries(log: &str) -> Vec<Entry> {
    // Excerpts of the source are indented.
    log.lines().filter(|line| !line.starts_with(' ')).filter_map(entry).collect()
}

/// Reads `HEAD: LABEL...: TEXT`, in which ptxas ends the head with a semicolon, or has none.
fn entry(line: &str) -> Option<Entry> {
    let starts = [0].into_iter().chain(line.match_indices(' ').map(|(space, _)| space + 1));
    let mut starts = starts.filter(|&at| at == 0 || line[..at].ends_with(": ") || line.starts_with("ptxas"));
    starts.find_map(|at| {
        let (label, text) = line[at..].split_once(": ")?;
        let &(_, severity) = LABELS.iter().find(|(name, _)| label.starts_with(name))?;
        // Why a file could not be opened would tell a confined program whether it is there.
        let text = text.strip_suffix(": Permission denied").unwrap_or(text);
        Some(Entry { severity, place: place(line[..at].trim_end_matches([' ', ':', ';'])), text: text.trim().into() })
    })
}

/// Reads `path:line:column`, `path(line)` or `ptxas path, line N`.
fn place(head: &str) -> Option<(String, u32)> {
    let (path, line) = match head.strip_suffix(')') {
        Some(head) => head.rsplit_once('(')?,
        None if head.starts_with("ptxas ") => head.split_once(' ')?.1.rsplit_once(", line ")?,
        None => head.rsplit_once(':')?.0.rsplit_once(':')?,
    };
    Some((path.to_owned(), line.parse().ok()?))
}

impl Entry {
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    fn quoted(&self) -> Option<&str> {
        self.text.split(['\'', '"']).nth(1)
    }

    pub fn missing_header(&self) -> Option<&str> {
        let missing = self.text.contains("' file not found") || self.text.starts_with("cannot open source file");
        // nvcc leaves preprocessing to GCC.
        self.quoted().filter(|_| missing).or_else(|| self.text.strip_suffix(": No such file or directory"))
    }

    pub fn unknown_name(&self) -> Option<&str> {
        const SIGNS: [&str; 7] = [
            "undeclared identifier",
            "unknown type name",
            "no template named",
            "no member named",
            "no type named",
            "is undefined",
            "has no member",
        ];
        self.quoted().filter(|_| SIGNS.iter().any(|sign| self.text.contains(sign)))
    }

    pub fn message(&self, stage: &Stage) -> Message {
        let place = self
            .place
            .as_ref()
            .filter(|(path, _)| stage.file_at(path).is_some() || !stage.display(path).starts_with(UNIT));
        Message {
            severity: self.severity,
            file: place.map(|(path, _)| stage.display(path).to_owned()),
            line: place.map(|&(_, line)| line),
            message: self.text.chars().take(limits::COMPILER_MESSAGE_CHARS).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_compilers_form_is_read() {
        let log = "In file included from unit.hip:1:\n\
            /job/a b.hip:3:16: error: use of undeclared identifier 'U'\n    3 | x; // a: error: b\n\
            k.hip:1:10: fatal error: 'a.h' file not found\n\
            k.cu(2): warning #1105-D: #warning directive: old\n\
            ptxas k.ptx, line 12; error   : Unknown symbol 'x'\n\
            ld.lld: error: undefined hidden symbol: f()\n\
            ptxas info    : Used 14 registers\n\
            1 error generated when compiling for gfx1100.";
        let entries = entries(log);
        let places: Vec<_> =
            entries.iter().map(|entry| entry.place.as_ref().map(|(path, line)| (&**path, *line))).collect();
        assert_eq!(
            places,
            [Some(("/job/a b.hip", 3)), Some(("k.hip", 1)), Some(("k.cu", 2)), Some(("k.ptx", 12)), None]
        );
        assert_eq!((entries[0].unknown_name(), entries[1].missing_header()), (Some("U"), Some("a.h")));
        assert_eq!((entries[2].severity, &*entries[2].text), (Severity::Warning, "#warning directive: old"));
    }
}
