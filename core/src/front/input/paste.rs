//! Code as it comes out of a chat, an issue or a web page: in Markdown fences, behind line numbers,
//! or with colour codes or HTML's entities in it.
//!
//! Odd spaces are left to the lexer, and curly quotes to the parser.

use super::{contains, lines, trimmed};
use crate::source::Code;

/// How a fence that holds no kernel is labelled.
const OTHER_BLOCKS: &str = "bash sh shell console powershell text txt output log python py cmake make json yaml diff";

const ENTITIES: &[(&str, u8)] = &[
    ("&lt;", b'<'),
    ("&gt;", b'>'),
    ("&amp;", b'&'),
    ("&quot;", b'"'),
    ("&apos;", b'\''),
    ("&#39;", b'\''),
    ("&#039;", b'\''),
    ("&#x27;", b'\''),
    ("&nbsp;", b' '),
];

/// Gives the text without one kind of damage, if it has that kind.
type Repair = fn(&[u8]) -> Option<Vec<u8>>;

const REPAIRS: [(Repair, &str); 3] = [
    (without_controls, "a terminal's colour codes or other control characters"),
    (unescaped, "HTML entities such as `&lt;`"),
    (unnumbered, "line numbers"),
];

/// `None` where all of the text is code as it stands.
pub fn code_in(text: &[u8]) -> Option<Code> {
    let mut code = fenced(text).map(|bytes| Code { bytes, damage: None });
    for (repair, damage) in REPAIRS {
        if let Some(bytes) = repair(code.as_ref().map_or(text, |code| &code.bytes)) {
            code = Some(Code { bytes, damage: Some(damage) });
        }
    }
    code
}

fn blank(bytes: &mut [u8]) {
    bytes.iter_mut().filter(|byte| !matches!(byte, b'\n' | b'\r')).for_each(|byte| *byte = b' ');
}

/// The label of a line that opens or closes a fence.
fn fence_label(line: &[u8]) -> Option<&[u8]> {
    let line = trimmed(line);
    let length = line.iter().take_while(|&&byte| byte == line[0]).count();
    (length >= 3 && matches!(line[0], b'`' | b'~') && !line[length..].contains(&line[0]))
        .then(|| line[length..].trim_ascii())
}

/// What lies in the fences. One in a comment of a source file is only part of that comment.
fn fenced(text: &[u8]) -> Option<Vec<u8>> {
    if !contains(text, "```") && !contains(text, "~~~") {
        return None;
    }
    let (first, _) = lines(text).find(|(_, line)| fence_label(line).is_some())?;
    let last = |mark: &str| memchr::memmem::rfind(&text[..first], mark.as_bytes());
    if last("/*") > last("*/") && contains(&text[first..], "*/") {
        return None;
    }
    let (mut code, mut keeps) = (text.to_vec(), None);
    for (start, line) in lines(text) {
        let label = fence_label(line);
        if let Some(label) = label {
            let is_other = OTHER_BLOCKS.split(' ').any(|other| label.eq_ignore_ascii_case(other.as_bytes()));
            keeps = if keeps.is_some() { None } else { Some(!is_other) };
        }
        if label.is_some() || keeps != Some(true) {
            blank(&mut code[start..start + line.len()]);
        }
    }
    // A selection that starts inside a block has only the fence that closes it.
    if keeps.is_some() && code.trim_ascii().is_empty() {
        code[..first].copy_from_slice(&text[..first]);
    }
    Some(code)
}

/// Blanks zeros, and the escapes that colour a terminal: `ESC [`, digits and semicolons, and a letter.
fn without_controls(text: &[u8]) -> Option<Vec<u8>> {
    const ESCAPE: u8 = 0x1B;
    memchr::memchr2(ESCAPE, 0, text)?;
    let mut code = text.to_vec();
    for start in memchr::memchr2_iter(ESCAPE, 0, text) {
        let length = match &text[start..] {
            [ESCAPE, b'[', rest @ ..] => 3 + rest.iter().take_while(|it| matches!(it, b'0'..=b'9' | b';')).count(),
            _ => 1,
        };
        blank(&mut code[start..text.len().min(start + length)]);
    }
    Some(code)
}

/// The number that starts a line, and the bytes that it takes with the `:` or `|` after it.
fn line_number(line: &[u8]) -> Option<(u32, usize)> {
    let start = line.iter().position(u8::is_ascii_graphic)?;
    let end = start + line[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let number = std::str::from_utf8(&line[start..end]).ok()?.parse().ok()?;
    let mark = match line[end..] {
        [b',' | b';', ..] => return None,
        [b':' | b'|' | b'.', ..] => 1,
        [b' ', b'|', ..] => 2,
        _ => 0,
    };
    Some((number, end + mark))
}

/// Text counts as numbered where its first lines count up by one.
fn unnumbered(text: &[u8]) -> Option<Vec<u8>> {
    const FEWEST: usize = 2;
    const ENOUGH: usize = 8;
    let filled = lines(text).filter(|(_, line)| !trimmed(line).is_empty());
    let numbers = filled.take(ENOUGH).map(|(_, line)| Some(line_number(line)?.0)).collect::<Option<Vec<_>>>()?;
    if numbers.len() < FEWEST || numbers.windows(2).any(|pair| pair[0].checked_add(1) != Some(pair[1])) {
        return None;
    }
    let (mut code, mut last) = (text.to_vec(), None);
    for (start, line) in lines(text) {
        if let Some((number, length)) = line_number(line).filter(|&(number, _)| Some(number) > last) {
            blank(&mut code[start..start + length]);
            last = Some(number);
        }
    }
    Some(code)
}

/// `&lt;` is also C for the address of `lt`, so text counts as escaped only if it has no `<` or `>` of its own.
/// Each line is padded to the length that it had.
fn unescaped(text: &[u8]) -> Option<Vec<u8>> {
    let has_entities = || ["&lt;", "&gt;", "&amp;&amp;"].iter().any(|entity| contains(text, entity));
    let is_escaped = contains(text, "&nbsp;") || memchr::memchr2(b'<', b'>', text).is_none() && has_entities();
    if !is_escaped {
        return None;
    }
    let mut code = Vec::with_capacity(text.len());
    for (start, line) in lines(text) {
        let content = line.trim_ascii_end();
        let mut rest = content;
        while let Some(&byte) = rest.first() {
            let entity = ENTITIES.iter().find(|(entity, _)| rest.starts_with(entity.as_bytes()));
            code.push(entity.map_or(byte, |entity| entity.1));
            rest = &rest[entity.map_or(1, |entity| entity.0.len())..];
        }
        code.resize(start + content.len(), b' ');
        code.extend(&line[content.len()..]);
    }
    Some(code)
}
