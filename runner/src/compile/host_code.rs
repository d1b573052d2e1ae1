//! Finds the host's declarations in a file, so that those which do not compile can be left out.
//!
//! Files are pasted with their `main` and their launches, for which a kernel compiler has no headers.
//! The text is split by its brackets alone, before preprocessing. That is enough, because a
//! declaration goes only when the compiler has found an error in it, and if a kernel needed it after
//! all, the next compile fails.

use std::collections::HashSet;
use std::ops::RangeInclusive;

/// Words that mark code for the device, in CUDA's spelling and as clang's attributes.
const DEVICE_WORDS: [&str; 7] =
    ["__global__", "__device__", "__constant__", "__shared__", "__kernel", "RT", "__attribute__"];

#[derive(Debug, PartialEq)]
pub struct Declaration {
    pub lines: RangeInclusive<u32>,
    /// The offset and length of each of its tokens, directives aside.
    tokens: Vec<(usize, usize)>,
}

#[derive(Clone, Copy)]
struct Token<'a> {
    text: &'a str,
    offset: usize,
    line: u32,
}

/// The declarations at namespace scope that have no mark of the device, for each of `texts`.
pub fn declarations(texts: &[&str]) -> Vec<Vec<Declaration>> {
    let files: Vec<Vec<Token>> = texts.iter().map(|text| tokens(text)).collect();
    let marks = device_marks(files.iter().flatten());
    let of_file = |tokens: &Vec<Token>| {
        let code: Vec<Token> = tokens.iter().filter(|token| !token.text.starts_with('#')).copied().collect();
        let for_host = |tokens: &&[Token]| !tokens.iter().any(|token| marks.contains(token.text));
        let declaration = |tokens: &[Token]| Declaration {
            lines: tokens[0].line..=tokens[tokens.len() - 1].line,
            tokens: tokens.iter().map(|token| (token.offset, token.text.len())).collect(),
        };
        split(&code).into_iter().filter(for_host).map(declaration).collect()
    };
    files.iter().map(of_file).collect()
}

impl Declaration {
    /// Overwrites it with spaces in the text that it came from. Lines and directives stay.
    pub fn blank(&self, text: &mut String) {
        for &(offset, length) in &self.tokens {
            let range = offset..offset + length;
            let spaces: String =
                text[range.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
            text.replace_range(range, &spaces);
        }
    }
}

/// The device's words, and the macros that are defined with one of them.
fn device_marks<'a>(tokens: impl Iterator<Item = &'a Token<'a>>) -> HashSet<&'a str> {
    let words = |token: &Token<'a>| token.text.split(|c| !is_word(c)).filter(|word| !word.is_empty()).collect();
    let directives: Vec<Vec<&str>> = tokens.filter(|token| token.text.starts_with('#')).map(words).collect();
    let mut marks = HashSet::from(DEVICE_WORDS);
    loop {
        let known = marks.len();
        for directive in &directives {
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
fn split<'a>(tokens: &'a [Token<'a>]) -> Vec<&'a [Token<'a>]> {
    let (mut declarations, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, token) in tokens.iter().enumerate() {
        let opens_scope = || match tokens[start..at] {
            [first, language] if first.text == "extern" => language.text.starts_with('"'),
            ref head => head.iter().take(2).any(|word| word.text == "namespace"),
        };
        match token.text {
            "{" if depth == 0 && opens_scope() => start = at + 1,
            "}" | ")" if depth == 0 => start = at + 1,
            "{" | "(" => depth += 1,
            "}" | ")" => depth -= 1,
            _ => {}
        }
        if depth == 0 && start <= at && matches!(token.text, ";" | "}") {
            declarations.push(&tokens[start..=at]);
            start = at + 1;
        }
    }
    declarations
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// A whole directive is one token. Comments are dropped.
fn tokens(text: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut offset, mut line) = (Vec::new(), 0, 1);
    while let Some(first) = text[offset..].chars().next() {
        let piece = &text[offset..offset + token_length(&text[offset..], first)];
        if !(first.is_whitespace() || first == '\u{FEFF}' || piece.starts_with("//") || piece.starts_with("/*")) {
            tokens.push(Token { text: piece, offset, line });
        }
        line += piece.matches('\n').count() as u32;
        offset += piece.len();
    }
    tokens
}

fn token_length(rest: &str, first: char) -> usize {
    let through = |from: usize, end: &str| rest[from..].find(end).map_or(rest.len(), |at| from + at + end.len());
    let until = |ends: &mut dyn FnMut(char) -> bool| rest.find(ends).unwrap_or(rest.len());
    match first {
        '/' if rest.starts_with("/*") => through(2, "*/"),
        '/' | '#' if first == '#' || rest.starts_with("//") => {
            let unspliced = |&(at, _): &(usize, &str)| !rest[..at].trim_end_matches('\r').ends_with('\\');
            rest.match_indices('\n').find(unspliced).map_or(rest.len(), |(at, _)| at)
        }
        'R' if rest.starts_with("R\"") => {
            let open = until(&mut |c| c == '(');
            through(open, &format!("){}\"", &rest[2..open]))
        }
        '"' | '\'' => {
            // The opening quote is passed over as if it were escaped.
            let mut escaped = true;
            let end = until(&mut |c| {
                let ends = !escaped && (c == first || c == '\n');
                escaped = !escaped && c == '\\';
                ends
            });
            rest.len().min(end + 1)
        }
        _ if first.is_ascii_digit() => until(&mut |c| !is_word(c) && c != '\''),
        _ if is_word(first) => until(&mut |c| !is_word(c)),
        _ => first.len_utf8(),
    }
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
