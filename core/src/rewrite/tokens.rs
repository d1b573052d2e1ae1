//! The tokens of a piece of text as it stands in its file: no macro is expanded.
//!
//! The instructions say what may be rewritten. Tokens only find the bytes to change, and a rewrite
//! that needs all the places where a name occurs compares them with the outline's mentions.

use crate::source::{Sources, Span};

/// Longest first.
const OPERATORS: [&str; 19] = [
    "<<=", ">>=", "->", "::", "++", "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "==", "!=", "<=", "&&", "||",
];

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    /// Empty where it is not UTF-8.
    pub text: &'a str,
    pub span: Span,
}

impl Token<'_> {
    pub fn is_name(&self) -> bool {
        self.text.starts_with(|first: char| first.is_alphabetic() || first == '_')
    }

    /// How it changes the depth of brackets.
    pub fn nesting(&self) -> i32 {
        match self.text {
            "(" | "[" | "{" => 1,
            ")" | "]" | "}" => -1,
            _ => 0,
        }
    }
}

/// Comments and preprocessor lines are left out.
pub fn tokens(sources: &Sources, span: Span) -> Vec<Token<'_>> {
    let (text, mut found) = (sources.bytes(span), Vec::new());
    let mut at = 0;
    while at < text.len() {
        let (length, kept) = measure(&text[at..]);
        if kept {
            let start = span.start as usize + at;
            let word = std::str::from_utf8(&text[at..at + length]).unwrap_or_default();
            found.push(Token { text: word, span: Span::new(span.file, start..start + length) });
        }
        at += length;
    }
    found
}

/// The length of what `text` starts with, and whether that is a token.
fn measure(text: &[u8]) -> (usize, bool) {
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    match text {
        [b'/', b'*', rest @ ..] => (memchr::memmem::find(rest, b"*/").map_or(text.len(), |at| at + 4), false),
        [b'/', b'/', ..] | [b'#', ..] => (until(text, b"\r\n"), false),
        [quote @ (b'"' | b'\''), rest @ ..] => ((until(rest, &[*quote, b'\n']) + 2).min(text.len()), true),
        [b'0'..=b'9', ..] => (text.iter().take_while(|byte| in_word(byte) || b".'".contains(byte)).count(), true),
        [first, ..] if in_word(first) => (text.iter().take_while(|byte| in_word(byte)).count(), true),
        [first, ..] if !first.is_ascii_graphic() || *first == b'\\' => (1, false),
        _ => (OPERATORS.iter().find(|it| text.starts_with(it.as_bytes())).map_or(1, |it| it.len()), true),
    }
}

/// The offset of the first of `ends` that no backslash escapes.
fn until(text: &[u8], ends: &[u8]) -> usize {
    let mut at = 0;
    while at < text.len() && !ends.contains(&text[at]) {
        at += match &text[at..] {
            [b'\\', b'\r', b'\n', ..] => 3,
            [b'\\', ..] => 2,
            _ => 1,
        };
    }
    at.min(text.len())
}

/// The index of the bracket that closes the one at `open`.
pub fn closing(tokens: &[Token], open: usize) -> Option<usize> {
    let mut depth = 0;
    (open..tokens.len()).find(|&index| {
        depth += tokens[index].nesting();
        depth == 0
    })
}

/// The runs of tokens between the commas that no bracket holds.
pub fn between_commas<'t, 'a>(tokens: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    let mut depth = 0;
    let parts = tokens.split(|token| {
        depth += token.nesting();
        depth == 0 && token.text == ","
    });
    parts.collect()
}

pub fn span_of(tokens: &[Token]) -> Option<Span> {
    Some(tokens.first()?.span.to(tokens.last()?.span))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::FileId;

    #[test]
    fn comments_directives_and_the_insides_of_literals_hold_no_names() {
        let text = "a[i++] += /* i */ 1'0.f; // i \\\r\n i\n#pragma i\np->i = \"i\\\"\";";
        let sources = Sources::new("k.hip", text);
        let found = tokens(&sources, Span::new(FileId::MAIN, 0..text.len()));
        let spelled: Vec<&str> = found.iter().map(|token| token.text).collect();
        assert_eq!(spelled, ["a", "[", "i", "++", "]", "+=", "1'0.f", ";", "p", "->", "i", "=", "\"i\\\"\"", ";"]);
        assert_eq!(closing(&found, 1), Some(4));
    }
}
