//! Bytes to preprocessing tokens.
//!
//! Any ASCII-based encoding reads, since only identifiers and literals are decoded. Spaces that
//! come with text copied from the web count as spaces. Trigraphs and digraphs are not read.

use super::token::{Kind, Token, sym};
use crate::limits;
use crate::source::{FileId, Span, Symbol, Symbols};

/// For each byte, whether it is an ASCII character that words may have.
const IN_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
        byte += 1;
    }
    table
};

/// The tokens of `text`, without its end.
pub fn lex(text: &[u8], file: FileId, symbols: &mut Symbols) -> Vec<Token> {
    let (mut reader, mut tokens) = (Reader::new(text, file, symbols), Vec::new());
    while reader.next.kind != Kind::End {
        tokens.push(reader.take(text, symbols));
    }
    tokens
}

/// A place in a file, which is so read with no list of its tokens. It borrows nothing; each call is given the text.
#[derive(Clone, Copy)]
pub struct Reader {
    pub next: Token,
    /// Once this is past the limit, the file ends.
    taken: usize,
}

impl Reader {
    pub fn new(text: &[u8], file: FileId, symbols: &mut Symbols) -> Reader {
        let mut reader = Reader { next: Token::end(Span::new(file, 0..0)), taken: 0 };
        reader.take(text, symbols);
        reader.next.flags |= Token::LINE_START;
        reader
    }

    pub fn is_past_limit(&self) -> bool {
        self.taken > limits::FILE_TOKENS
    }

    /// At the end: a comment that runs into it.
    pub fn unclosed_comment(&self) -> Option<Span> {
        (self.next.kind == Kind::End && !self.next.span.range().is_empty()).then_some(self.next.span)
    }

    /// Gives the next token, and reads the one after it. After the end comes the end.
    #[inline(never)]
    pub fn take(&mut self, text: &[u8], symbols: &mut Symbols) -> Token {
        let token = self.next;
        self.advance(text, symbols);
        token
    }

    /// Goes past each token that `takes` says yes to.
    pub fn take_while(&mut self, text: &[u8], symbols: &mut Symbols, mut takes: impl FnMut(Token, &Symbols) -> bool) {
        // On a copy, which can stay in registers.
        let mut reader = *self;
        while takes(reader.next, symbols) {
            reader.advance(text, symbols);
        }
        *self = reader;
    }

    #[inline(always)]
    fn advance(&mut self, text: &[u8], symbols: &mut Symbols) {
        let Token { span, kind, .. } = self.next;
        self.taken += usize::from(kind != Kind::End);
        let at = if kind == Kind::End { span.start } else { span.end };
        let lexer = Lexer { text, at: at as usize, spliced: false };
        self.next = if self.is_past_limit() { Token::end(span) } else { lexer.token(span.file, symbols) };
    }
}

#[derive(Clone, Copy)]
struct Lexer<'t> {
    text: &'t [u8],
    at: usize,
    /// The token being read has a line splice in it.
    spliced: bool,
}

impl<'t> Lexer<'t> {
    fn rest(&self) -> &'t [u8] {
        &self.text[self.at..]
    }

    #[inline(always)]
    fn token(mut self, file: FileId, symbols: &mut Symbols) -> Token {
        let flags = self.skip_blanks();
        let (kind, text, length) = match self.rest() {
            [] | [b'/', b'*', ..] => return Token::end(Span::new(file, self.at..self.text.len())),
            rest if let Some(word) = plain_word(rest) => (Kind::Word, symbols.intern_bytes(word), word.len()),
            rest if let Some((symbol, length)) = punctuation(rest) => (Kind::Punctuation, symbol, length),
            _ => self.other_token(symbols),
        };
        Token { text, span: Span::new(file, self.at..self.at + length), kind, flags, offset: 0 }
    }

    /// With its length.
    #[inline(never)]
    fn other_token(mut self, symbols: &mut Symbols) -> (Kind, Symbol, usize) {
        let start = self.at;
        (self.word_or_literal(), self.intern(start, symbols), self.at - start)
    }

    fn intern(&self, start: usize, symbols: &mut Symbols) -> Symbol {
        let mut bytes = &self.text[start..self.at];
        if !self.spliced {
            return symbols.intern_bytes(bytes);
        }
        let mut joined = Vec::new();
        while let Some(&byte) = bytes.first() {
            joined.extend(splice(bytes).is_none().then_some(byte));
            bytes = &bytes[splice(bytes).unwrap_or(1)..];
        }
        symbols.intern_bytes(&joined)
    }

    /// Skips spaces and comments, and gives the flags that they earn the next token.
    #[inline(always)]
    fn skip_blanks(&mut self) -> u8 {
        let mut flags = 0;
        loop {
            while self.text.get(self.at) == Some(&b' ') {
                (self.at, flags) = (self.at + 1, flags | Token::SPACE_BEFORE);
            }
            let rest = self.rest();
            let (length, flag) = match rest {
                [b'0'..=b'[' | b']'..=b'~' | b'!'..=b'.', ..] => return flags,
                [b'\t' | 0x0B | 0x0C | 0x1A, ..] => (1, Token::SPACE_BEFORE),
                [b'\n' | b'\r', ..] => (1, Token::SPACE_BEFORE | Token::LINE_START),
                [b'/', b'/', ..] => (line_comment(rest), Token::SPACE_BEFORE),
                [b'/', b'*', body @ ..] => {
                    (memchr::memmem::find(body, b"*/").map_or(0, |end| end + 4), Token::SPACE_BEFORE)
                }
                [b'\\', ..] => (splice(rest).unwrap_or(0), 0),
                [0x80..=0xFF, ..] => (wide_space(rest).unwrap_or(0), Token::SPACE_BEFORE),
                _ => return flags,
            };
            if length == 0 {
                return flags;
            }
            self.at += length;
            flags |= flag;
        }
    }

    fn word_or_literal(&mut self) -> Kind {
        let start = self.at;
        match self.rest() {
            [b'0'..=b'9' | b'.', ..] => self.number(),
            [b'"' | b'\'', ..] => self.quoted(),
            rest @ [first, ..] if !IN_WORD[usize::from(*first)] && word_character(rest).is_none() => {
                self.at += first_character(rest).map_or(1, char::len_utf8);
                Kind::Stray
            }
            _ => {
                self.word();
                match (self.rest().first(), &self.text[start..self.at]) {
                    (Some(b'"'), b"R" | b"LR" | b"uR" | b"UR" | b"u8R") => self.raw_string(),
                    (Some(b'"' | b'\''), b"L" | b"u" | b"U" | b"u8") => self.quoted(),
                    _ => Kind::Word,
                }
            }
        }
    }

    fn word(&mut self) {
        loop {
            self.at += self.rest().iter().take_while(|&&byte| IN_WORD[usize::from(byte)]).count();
            let rest @ [b'\\' | 0x80.., ..] = self.rest() else { return };
            if let Some(length) = word_character(rest) {
                self.at += length;
            } else if let Some(length) = splice(rest).filter(|&length| word_character(&rest[length..]).is_some()) {
                self.at += length;
                self.spliced = true;
            } else {
                return;
            }
        }
    }

    fn number(&mut self) -> Kind {
        loop {
            self.word();
            match (self.rest(), self.text[..self.at].last()) {
                // A shader's `0.5.xxx` is a number and a swizzle.
                ([b'.', b'x' | b'r', ..], _) => return Kind::Number,
                ([b'.', ..], _) | ([b'+' | b'-', ..], Some(b'e' | b'E' | b'p' | b'P')) => self.at += 1,
                ([b'\'', digit, ..], _) if digit.is_ascii_hexdigit() => self.at += 1,
                _ => return Kind::Number,
            }
        }
    }

    fn quoted(&mut self) -> Kind {
        let (rest, mut length) = (self.rest(), 1);
        loop {
            match rest.get(length) {
                Some(&byte) if byte == rest[0] => {
                    self.at += length + 1;
                    return if byte == b'"' { Kind::String } else { Kind::Character };
                }
                Some(b'\\') => {
                    self.spliced |= splice(&rest[length..]).is_some();
                    length += splice(&rest[length..]).unwrap_or(2);
                }
                Some(b'\n' | b'\r') | None => {
                    self.at += 1;
                    return Kind::Stray;
                }
                Some(_) => length += 1,
            }
        }
    }

    fn raw_string(&mut self) -> Kind {
        const LONGEST_DELIMITER: usize = 16;
        let rest = self.rest();
        let Some(open) = rest.iter().take(LONGEST_DELIMITER + 2).position(|&byte| byte == b'(') else {
            return self.quoted();
        };
        let close = [b")", &rest[1..open], b"\""].concat();
        let end = memchr::memmem::find(rest, &close);
        self.at += end.map_or(rest.len(), |end| end + close.len());
        if end.is_some() { Kind::String } else { Kind::Stray }
    }
}

/// The name that `text` starts with, if it is all in ASCII, on one line, and no prefix of a literal.
#[inline(always)]
fn plain_word(text: &[u8]) -> Option<&[u8]> {
    if !matches!(text, [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..]) {
        return None;
    }
    let length = text.iter().position(|&byte| !IN_WORD[usize::from(byte)])?;
    (!matches!(text[length], b'\\' | b'"' | b'\'' | 0x80..)).then(|| &text[..length])
}

/// The length of a backslash and the line end after it. Compilers allow spaces between the two.
fn splice(text: &[u8]) -> Option<usize> {
    let after = text.strip_prefix(b"\\")?;
    let spaces = after.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    match &after[spaces..] {
        [b'\r', b'\n', ..] => Some(spaces + 3),
        [b'\r' | b'\n', ..] => Some(spaces + 2),
        _ => None,
    }
}

fn line_comment(text: &[u8]) -> usize {
    let mut at = 0;
    while let Some(found) = memchr::memchr3(b'\n', b'\r', b'\\', &text[at..]) {
        at += found;
        if text[at] != b'\\' {
            return at;
        }
        at += splice(&text[at..]).unwrap_or(1);
    }
    text.len()
}

fn first_character(text: &[u8]) -> Option<char> {
    text[..text.len().min(4)].utf8_chunks().next()?.valid().chars().next()
}

/// The length of a space outside ASCII: non-breaking (Latin-1's too), zero-width, or a byte order mark.
fn wide_space(text: &[u8]) -> Option<usize> {
    let invisible = |c: &char| c.is_whitespace() || matches!(c, '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}');
    first_character(text).filter(invisible).map(char::len_utf8).or((text[0] == 0xA0).then_some(1))
}

fn word_character(text: &[u8]) -> Option<usize> {
    match *text.first()? {
        byte if IN_WORD[usize::from(byte)] => Some(1),
        0x80.. => first_character(text).filter(|c| c.is_alphanumeric()).map(char::len_utf8),
        _ => None,
    }
}

#[inline(always)]
fn punctuation(text: &[u8]) -> Option<(Symbol, usize)> {
    // Patterns on an array become one jump. On a slice, whose length they must test, they are tried in turn.
    let byte = |at: usize| text.get(at).copied().unwrap_or(0);
    Some(match [byte(0), byte(1), byte(2)] {
        [b'(', ..] => (sym::L_PAREN, 1),
        [b')', ..] => (sym::R_PAREN, 1),
        [b'[', ..] => (sym::L_BRACKET, 1),
        [b']', ..] => (sym::R_BRACKET, 1),
        [b'{', ..] => (sym::L_BRACE, 1),
        [b'}', ..] => (sym::R_BRACE, 1),
        [b',', ..] => (sym::COMMA, 1),
        [b';', ..] => (sym::SEMICOLON, 1),
        [b'?', ..] => (sym::QUESTION, 1),
        [b'~', ..] => (sym::TILDE, 1),
        [b':', b':', ..] => (sym::SCOPE, 2),
        [b':', ..] => (sym::COLON, 1),
        [b'.', b'.', b'.'] => (sym::ELLIPSIS, 3),
        [b'.', b'0'..=b'9', ..] => return None,
        [b'.', ..] => (sym::DOT, 1),
        [b'#', b'#', ..] => (sym::PASTE, 2),
        [b'#', ..] => (sym::HASH, 1),
        [b'+', b'+', ..] => (sym::INCREMENT, 2),
        [b'+', b'=', ..] => (sym::PLUS_ASSIGN, 2),
        [b'+', ..] => (sym::PLUS, 1),
        [b'-', b'-', ..] => (sym::DECREMENT, 2),
        [b'-', b'=', ..] => (sym::MINUS_ASSIGN, 2),
        [b'-', b'>', ..] => (sym::ARROW, 2),
        [b'-', ..] => (sym::MINUS, 1),
        [b'*', b'=', ..] => (sym::STAR_ASSIGN, 2),
        [b'*', ..] => (sym::STAR, 1),
        [b'/', b'=', ..] => (sym::SLASH_ASSIGN, 2),
        [b'/', ..] => (sym::SLASH, 1),
        [b'%', b'=', ..] => (sym::PERCENT_ASSIGN, 2),
        [b'%', ..] => (sym::PERCENT, 1),
        [b'&', b'&', ..] => (sym::AND_AND, 2),
        [b'&', b'=', ..] => (sym::AMP_ASSIGN, 2),
        [b'&', ..] => (sym::AMP, 1),
        [b'|', b'|', ..] => (sym::OR_OR, 2),
        [b'|', b'=', ..] => (sym::PIPE_ASSIGN, 2),
        [b'|', ..] => (sym::PIPE, 1),
        [b'^', b'=', ..] => (sym::CARET_ASSIGN, 2),
        [b'^', ..] => (sym::CARET, 1),
        [b'!', b'=', ..] => (sym::NE, 2),
        [b'!', ..] => (sym::BANG, 1),
        [b'=', b'=', ..] => (sym::EQ, 2),
        [b'=', ..] => (sym::ASSIGN, 1),
        [b'<', b'<', b'='] => (sym::SHL_ASSIGN, 3),
        [b'<', b'<', ..] => (sym::SHL, 2),
        [b'<', b'=', b'>'] => (sym::THREE_WAY, 3),
        [b'<', b'=', ..] => (sym::LE, 2),
        [b'<', ..] => (sym::LT, 1),
        [b'>', b'>', b'='] => (sym::SHR_ASSIGN, 3),
        [b'>', b'>', ..] => (sym::SHR, 2),
        [b'>', b'=', ..] => (sym::GE, 2),
        [b'>', ..] => (sym::GT, 1),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spellings(text: &[u8]) -> Vec<String> {
        let mut symbols = crate::front::c::token::symbols(crate::front::c::dialect::Dialect::Cpp);
        let tokens = lex(text, FileId::MAIN, &mut symbols);
        tokens.iter().map(|token| symbols[token.text].to_owned()).collect()
    }

    #[test]
    fn spaces_from_the_web_and_latin_1_comments_are_blank() {
        assert_eq!(spellings("\u{FEFF}a\u{A0}b\u{200B}größe".as_bytes()), ["a", "b", "größe"]);
        assert_eq!(spellings(b"a /* \xE9 */ \xA0b // \xFF\rc"), ["a", "b", "c"]);
    }

    #[test]
    fn splices_join_words_strings_and_comments() {
        assert_eq!(spellings(b"ab\\\r\ncd \"x\\\ny\" // no \\\n more\n;"), ["abcd", "\"xy\"", ";"]);
    }

    #[test]
    fn literals_are_single_tokens() {
        assert_eq!(spellings(b"1'000 .5e-3f+0x1p+2 L'\\''"), ["1'000", ".5e-3f", "+", "0x1p+2", "L'\\''"]);
        assert_eq!(spellings(b"R\"x(a)\"\n)x\" it's"), ["R\"x(a)\"\n)x\"", "it", "'", "s"]);
    }
}
