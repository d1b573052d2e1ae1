//! Finds the host's declarations in a file, so that those which do not compile can be left out.
//!
//! Files are pasted with their `main` and their launches, for which a kernel compiler has no headers.
//! The text is split by its brackets alone, before preprocessing. That is enough, because a
//! declaration goes only when the compiler has found an error in it, and if a kernel needed it after
//! all, the next compile fails.

use std::collections::HashSet;
use std::ops::{Range, RangeInclusive};

use wavefit_core::front::Unexpanded;

/// Words that mark code for the device, in CUDA's spelling and as clang's attributes.
const DEVICE_WORDS: [&str; 7] =
    ["__global__", "__device__", "__constant__", "__shared__", "__kernel", "RT", "__attribute__"];

#[derive(Debug, PartialEq)]
pub struct Declaration {
    pub lines: RangeInclusive<u32>,
    /// Directives aside.
    tokens: Vec<Range<usize>>,
}

/// The declarations at namespace scope that have no mark of the device, for each of `texts`.
pub fn declarations(texts: &[&str]) -> Vec<Vec<Declaration>> {
    let files: Vec<(&str, Unexpanded)> = texts.iter().map(|&text| (text, Unexpanded::read(text.as_bytes()))).collect();
    let directives = files.iter().flat_map(|(text, tokens)| tokens.directives.iter().map(|it| spelled(text, it)));
    let marks = device_marks(&directives.collect::<Vec<_>>());
    let of_file = |(text, tokens): &(&str, Unexpanded)| {
        let (words, breaks) = (spelled(text, &tokens.code), text.match_indices('\n').collect::<Vec<_>>());
        let line = |index: usize| 1 + breaks.partition_point(|&(at, _)| at < tokens.code[index].start) as u32;
        let for_host = |run: &Range<usize>| !words[run.clone()].iter().any(|word| marks.contains(word));
        let declaration = |run: Range<usize>| Declaration {
            lines: line(run.start)..=line(run.end - 1),
            tokens: tokens.code[run].to_vec(),
        };
        split(&words).into_iter().filter(for_host).map(declaration).collect()
    };
    files.iter().map(of_file).collect()
}

fn spelled<'a>(text: &'a str, tokens: &[Range<usize>]) -> Vec<&'a str> {
    tokens.iter().map(|range| &text[range.clone()]).collect()
}

impl Declaration {
    /// Overwrites it with spaces in the text that it came from. Lines and directives stay.
    pub fn blank(&self, text: &mut String) {
        for range in &self.tokens {
            let spaces: String =
                text[range.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
            text.replace_range(range.clone(), &spaces);
        }
    }
}

/// The device's words, and the macros that are defined with one of them.
fn device_marks<'a>(directives: &[Vec<&'a str>]) -> HashSet<&'a str> {
    let mut marks = HashSet::from(DEVICE_WORDS);
    loop {
        let known = marks.len();
        for directive in directives {
            if let ["define", name, body @ ..] = &directive[..]
                && body.iter().any(|word| marks.contains(word))
            {
                marks.insert(name);
            }
        }
        if marks.len() == known {
            return marks;
        }
    }
}

/// A declaration ends at a semicolon or a closing brace outside all brackets. The braces of a
/// namespace and of `extern "C"` do not count.
fn split(words: &[&str]) -> Vec<Range<usize>> {
    let (mut declarations, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, &word) in words.iter().enumerate() {
        let opens_scope = || match words[start..at] {
            ["extern", language] => language.starts_with('"'),
            ref head => head.iter().take(2).any(|&word| word == "namespace"),
        };
        match word {
            "{" if depth == 0 && opens_scope() => start = at + 1,
            "}" | ")" if depth == 0 => start = at + 1,
            "{" | "(" => depth += 1,
            "}" | ")" => depth -= 1,
            _ => {}
        }
        if depth == 0 && start <= at && matches!(word, ";" | "}") {
            declarations.push(start..at + 1);
            start = at + 1;
        }
    }
    declarations
}

#[cfg(test)]
mod tests {
    use super::*;

    const MIXED: &str = r#"#define ENTRY extern "C" MARK
#define MARK __global__
namespace app {
ENTRY void k(float* x) { x[1'000] = '}'; /* } */ }
void launch(float* x) {
#ifdef LOUD
    puts("\"é{"); puts(R"a(})")a");
#endif
    k<<<1, 1>>>(x);
}
}
extern "C" { int count = 0; }
"#;

    #[test]
    fn host_declarations_are_found_and_blanked() {
        let found = declarations(&[MIXED]).remove(0);
        assert_eq!(found.iter().map(|found| found.lines.clone()).collect::<Vec<_>>(), [5..=10, 12..=12]);
        let mut text = MIXED.to_owned();
        found[0].blank(&mut text);
        let lines: Vec<&str> = text.lines().map(str::trim).collect();
        assert_eq!(lines[4..11], ["", "#ifdef LOUD", "", "#endif", "", "", "}"]);
    }

    #[test]
    fn any_part_of_a_file_can_be_split() {
        for (cut, _) in MIXED.char_indices() {
            for part in [&MIXED[..cut], &MIXED[cut..]] {
                let mut text = part.to_owned();
                declarations(&[part])[0].iter().for_each(|declaration| declaration.blank(&mut text));
                assert_eq!((text.len(), text.lines().count()), (part.len(), part.lines().count()));
            }
        }
    }
}
