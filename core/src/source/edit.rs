//! Changes to a file's bytes. Whatever no edit covers stays as it is.

use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub range: Range<usize>,
    pub text: Vec<u8>,
}

impl Edit {
    pub fn insert(at: usize, text: Vec<u8>) -> Edit {
        Edit { range: at..at, text }
    }

    pub fn delete(range: Range<usize>) -> Edit {
        Edit { range, text: Vec::new() }
    }

    /// The one edit of whole lines that turns `old` into `new`.
    pub fn between(old: &[u8], new: &[u8]) -> Edit {
        fn lines(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
            text.split_inclusive(|&byte| byte == b'\n')
        }
        let same = |(old, new): (&[u8], &[u8])| (old == new).then_some(old.len());
        let start: usize = lines(old).zip(lines(new)).map_while(same).sum();
        let end: usize = lines(&old[start..]).rev().zip(lines(&new[start..]).rev()).map_while(same).sum();
        Edit { range: start..old.len() - end, text: new[start..new.len() - end].to_vec() }
    }
}

/// `text` after `edits`, which come in file order. `None` where they overlap or lie outside it.
pub fn apply(text: &[u8], edits: &[Edit]) -> Option<Vec<u8>> {
    let mut result = Vec::with_capacity(text.len() + edits.iter().map(|edit| edit.text.len()).sum::<usize>());
    let mut copied = 0;
    for edit in edits {
        text.get(edit.range.clone())?;
        result.extend_from_slice(text.get(copied..edit.range.start)?);
        result.extend_from_slice(&edit.text);
        copied = edit.range.end;
    }
    result.extend_from_slice(&text[copied..]);
    Some(result)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_apply_in_order_or_not_at_all() {
        let moved = [Edit::insert(1, b"c".to_vec()), Edit::delete(2..3)];
        assert_eq!(apply(b"abcd", &moved).as_deref(), Some(&b"acbd"[..]));
        assert_eq!(apply(b"abcd", &[Edit::delete(0..2), Edit::delete(1..3)]), None);
        assert_eq!(apply(b"abcd", &[Edit::delete(3..9)]), None);
    }
}
