//! Cutting statements out of a file and putting lines in, in that file's own layout.

use std::ops::Range;

use super::body::{Body, Gap, Part};
use crate::ir::{DirectiveKind, StatementKind};
use crate::source::{Edit, Span};

/// The identifiers and numbers of a text.
pub fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_').filter(|word| !word.is_empty())
}

fn is_blank(text: &[u8]) -> bool {
    String::from_utf8_lossy(text).trim().is_empty()
}

/// Whether the rest of a line holds no code, and nothing that runs on into the next line.
fn is_only_comment(rest: &[u8]) -> bool {
    let rest = String::from_utf8_lossy(rest);
    let mut rest = rest.trim();
    while let Some((_, after)) = rest.strip_prefix("/*").and_then(|comment| comment.split_once("*/")) {
        rest = after.trim_start();
    }
    rest.is_empty() || rest.starts_with("//") && !rest.ends_with('\\')
}

/// Lines on their way into a file, at a gap.
pub struct Lines {
    at: usize,
    text: Vec<u8>,
    indent: Vec<u8>,
    step: Vec<u8>,
    newline: &'static [u8],
}

impl Lines {
    pub fn new(body: &Body, gap: &Gap) -> Lines {
        let file = &body.sources[gap.span.file];
        let line = line_around(body, gap.span);
        let newline =
            [&b"\r\n"[..], b"\r"].into_iter().find(|end| file.text[line.clone()].ends_with(end)).unwrap_or(b"\n");
        let outer = indent_of(body, body.statement(gap.scope).span);
        let neighbours = gap.after.into_iter().chain(body.children(gap.scope));
        let mut indents = neighbours.map(|stmt| indent_of(body, body.statement(stmt).span));
        let indent =
            indents.find(|indent| indent.len() > outer.len()).map_or([outer, b"    "].concat(), <[u8]>::to_vec);
        let step = indent[outer.len()..].to_vec();
        let ends_line = is_only_comment(&file.text[gap.span.end as usize..line.end]) && line.end < file.text.len();
        let (at, text) = if ends_line { (line.end, Vec::new()) } else { (gap.span.end as usize, newline.to_vec()) };
        Lines { at, text, indent, step, newline }
    }

    /// Adds `text` on a line of its own.
    pub fn line(&mut self, text: impl AsRef<[u8]>) {
        self.text.extend([&self.indent, text.as_ref(), self.newline].concat());
    }

    /// Adds a preprocessor line, which is not indented.
    pub fn directive(&mut self, text: &str) {
        self.text.extend([text.as_bytes(), self.newline].concat());
    }

    /// Adds `head {`, and indents what follows until [`Lines::close`].
    pub fn open(&mut self, head: impl AsRef<[u8]>) {
        self.line([head.as_ref().trim_ascii_end(), b" {"].concat());
        self.indent.extend(&self.step);
    }

    pub fn close(&mut self) {
        self.indent.truncate(self.indent.len() - self.step.len());
        self.line("}");
    }

    /// Adds text that was cut from the file, as it was or at this depth.
    pub fn paste(&mut self, body: &Body, cut: &Cut, reindent: bool) {
        let text = &body.sources[cut.span.file].text[cut.range.clone()];
        if !cut.whole_lines {
            return self.line(text);
        }
        let old = indent_of(body, cut.span);
        for line in text.split_inclusive(|&byte| byte == b'\n') {
            let continued = self.text.trim_ascii_end().ends_with(b"\\");
            match line.strip_prefix(old).filter(|rest| reindent && !continued && !rest.starts_with(b"#")) {
                Some(rest) => self.text.extend([&self.indent, rest].concat()),
                None => self.text.extend(line),
            }
        }
    }

    pub fn finish(self) -> Edit {
        Edit::insert(self.at, self.text)
    }
}

/// The bytes that go with some statements: their whole lines, comment included, where they have those
/// to themselves, and the `#pragma unroll` above a loop.
pub struct Cut {
    span: Span,
    range: Range<usize>,
    whole_lines: bool,
    /// It is all that an `if` or a loop controls, so something must stay in its place.
    leaves_braces: bool,
}

impl Cut {
    pub fn new(body: &Body, part: &Part) -> Cut {
        let text = &body.sources[part.span.file].text;
        let mut start = part.span.start as usize;
        let hints = body.module.directives.iter().rev().filter(|it| it.kind == DirectiveKind::LoopHint);
        for hint in hints.map(|it| it.span).filter(|hint| hint.file == part.span.file && hint.end <= part.span.start) {
            let between = text[hint.end as usize..start].split(|&byte| byte == b'\n');
            if body.kind(part.first()) != StatementKind::Loop || !between.into_iter().all(is_only_comment) {
                break;
            }
            start = hint.start as usize;
        }
        let end = part.span.end as usize;
        let first = line_around(body, Span::new(part.span.file, start..start)).start;
        let last = line_around(body, part.span).end;
        let parent = body.statement(part.first()).parent;
        let leaves_braces = parent.is_some_and(|parent| body.kind(parent) != StatementKind::Block);
        let whole_lines = !leaves_braces && is_blank(&text[first..start]) && is_only_comment(&text[end..last]);
        Cut { span: part.span, range: if whole_lines { first..last } else { start..end }, whole_lines, leaves_braces }
    }

    pub fn removal(&self) -> Edit {
        Edit { range: self.range.clone(), text: if self.leaves_braces { b"{}".to_vec() } else { Vec::new() } }
    }
}

/// The line on which `span` ends.
fn line_around(body: &Body, span: Span) -> Range<usize> {
    let file = &body.sources[span.file];
    file.line_range(file.line(span.end)).unwrap_or(span.range())
}

/// The white space that starts the line on which `span` starts.
fn indent_of<'a>(body: &Body<'a>, span: Span) -> &'a [u8] {
    let line = &body.sources[span.file].text[line_around(body, Span { end: span.start, ..span })];
    &line[..line.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_that_runs_on_does_not_end_its_line() {
        assert!(["", " \r\n", " // x\n", " /* a */ /* b */\n"].iter().all(|rest| is_only_comment(rest.as_bytes())));
        assert!([" x;\n", " /* open\n", " // \\\n", "/* a */ x;"].iter().all(|rest| !is_only_comment(rest.as_bytes())));
    }
}
