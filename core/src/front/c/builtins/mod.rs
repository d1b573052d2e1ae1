//! What a kernel may use without declaring it: the vendors' and the standard headers, in brief.
//!
//! The headers here are cut into sections, and a section is read only when one of its names turns
//! up, so their size costs nothing. A section starts with `//:` and the [patterns](pattern) of its
//! names; `$1` in its text is what the first choice matched, and `$0` the whole name. Sections
//! bring in each other in the same way, and never see the user's macros.
//!
//! ```text
//! //: {sin,cos}f
//! float $0(float) __op("$1");
//! ```
//!
//! `__op` makes a function an operation of the IR; [`meaning`] knows them. Any other function has
//! an ordinary body, and is always inlined. What the IR cannot express, such as rounding upwards
//! or a Bessel function, is one opaque operation with the right effects.

mod headers;
mod pattern;
mod portability;
mod predefined;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use self::headers::{Dialects, HEADERS, SECTION_START};
pub use self::portability::{lacking, narrow_mask, narrowed_ballots};
pub use self::predefined::{header, predefined};
use super::dialect::Dialect;
pub use crate::front::meanings::{Action, ByKind, Fact, Meaning, Precision, ShaderAction, meaning};

/// Where a pattern stands, filed under the [key](pattern::key) of some of the names that it matches.
struct Entry {
    key: u32,
    header: u8,
    offset: u16,
}

/// In order of key, then of place. The build script makes it.
static INDEX: &[Entry] = &include!(concat!(env!("OUT_DIR"), "/builtin_index.rs"));

/// The patterns that `name` may match.
fn filed_with(name: &str) -> impl Iterator<Item = &'static Entry> {
    let key = pattern::key(name);
    INDEX[INDEX.partition_point(|entry| entry.key < key)..].iter().take_while(move |entry| entry.key == key)
}

/// A quick test. Where it fails, `name` has no sections.
pub fn may_have_sections(name: &str) -> bool {
    filed_with(name).next().is_some()
}

fn headers_of(dialect: Dialect) -> [Dialects; 3] {
    match dialect {
        Dialect::Cpp => [Dialects::All, Dialects::Kernels, Dialects::HipAndCuda],
        Dialect::OpenCl => [Dialects::All, Dialects::Kernels, Dialects::OpenCl],
        Dialect::Glsl => [Dialects::All, Dialects::Shaders, Dialects::Glsl],
        Dialect::Hlsl => [Dialects::All, Dialects::Shaders, Dialects::Hlsl],
    }
}

/// The text of each section that declares `name`.
pub fn sections(name: &str, dialect: Dialect) -> Vec<Cow<'static, str>> {
    let section = |entry: &Entry| {
        let (dialects, header) = HEADERS[usize::from(entry.header)];
        let rest = headers_of(dialect).contains(&dialects).then(|| &header[entry.offset.into()..])?;
        let choices = pattern::choices(rest, name)?;
        let text = &rest[rest.find('\n')?..];
        let end = memchr::memmem::find(text.as_bytes(), SECTION_START.as_bytes()).unwrap_or(text.len());
        Some(filled(&text[..end], name, &choices))
    };
    let mut sections: Vec<_> = filed_with(name).filter_map(section).collect();
    sections.dedup();
    sections
}

fn filled(text: &'static str, name: &str, choices: &[&str]) -> Cow<'static, str> {
    let mut pieces = text.split('$');
    let first = Cow::Borrowed(pieces.next().unwrap_or_default());
    pieces.fold(first, |filled, piece| {
        let number = usize::from(piece.as_bytes()[0] - b'0');
        let choice = number.checked_sub(1).map_or(name, |at| choices.get(at).copied().unwrap_or_default());
        Cow::Owned(filled.into_owned() + choice + &piece[1..])
    })
}
