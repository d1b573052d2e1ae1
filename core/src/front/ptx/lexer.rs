//! PTX's tokens. A word keeps its dots, so `ld.global.f32` and `%tid.x` are one token each.

use std::ops::Range;

#[derive(Clone, Copy)]
pub struct Lexer<'a> {
    text: &'a str,
    /// The next token, which is empty at the end of the text, and where it starts.
    token: &'a str,
    start: usize,
    /// Where the last token that was taken ends.
    taken: usize,
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'%' | b'.')
}

pub fn is_name(token: &str) -> bool {
    token.starts_with(|c: char| c.is_ascii_alphabetic() || matches!(c, '_' | '$' | '%'))
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Lexer<'a> {
        let mut lexer = Lexer { text, token: "", start: 0, taken: 0 };
        lexer.resume(0);
        lexer
    }

    pub fn peek(&self) -> &'a str {
        self.token
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.token.len()
    }

    /// From `start` to the end of what has been taken.
    pub fn since(&self, start: usize) -> Range<usize> {
        start..self.taken.max(start)
    }

    pub fn starts_line(&self) -> bool {
        self.text[self.taken..self.start].contains(['\n', '\r'])
    }

    pub fn take(&mut self) -> &'a str {
        let token = self.token;
        self.resume(self.range().end);
        token
    }

    pub fn eat(&mut self, wanted: &str) -> bool {
        self.token == wanted && !self.take().is_empty()
    }

    /// Takes the rest of the line, from the next token on.
    pub fn take_line(&mut self) -> &'a str {
        let rest = &self.text[self.start..];
        let line = &rest[..rest.find(['\n', '\r']).unwrap_or(rest.len())];
        self.resume(self.start + line.len());
        line
    }

    /// Passes over everything up to the next `byte`, and that too.
    pub fn skip_past(&mut self, byte: u8) {
        let found = memchr::memchr(byte, &self.text.as_bytes()[self.start..]);
        self.resume(found.map_or(self.text.len(), |at| self.start + at + 1));
    }

    fn resume(&mut self, at: usize) {
        self.taken = at;
        let mut rest = &self.text[at..];
        loop {
            rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
            rest = match rest.as_bytes() {
                [b'/', b'/', ..] => &rest[rest.find(['\n', '\r']).unwrap_or(rest.len())..],
                [b'/', b'*', ..] => &rest[rest[2..].find("*/").map_or(rest.len(), |at| at + 4)..],
                _ => break,
            };
        }
        self.start = self.text.len() - rest.len();
        self.token = &rest[..token_length(rest)];
    }
}

fn token_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    match bytes.first() {
        Some(b'"') => text[1..].find(['"', '\n']).map_or(text.len(), |at| at + 2),
        Some(&first) if is_word_byte(first) => {
            let is_decimal = first.is_ascii_digit() && !bytes.get(1).is_some_and(|second| b"xXfFdD".contains(second));
            let mut end = 0;
            loop {
                end += match bytes[end..] {
                    [b'e' | b'E', b'+' | b'-', ..] if is_decimal => 2,
                    [b':', b':', ..] => 2,
                    [byte, ..] if is_word_byte(byte) => 1,
                    _ => return end,
                };
            }
        }
        _ => text.chars().next().map_or(0, char::len_utf8),
    }
}
