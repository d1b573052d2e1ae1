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
//! `__op` makes a function an operation of the IR; [`meanings`] lists them. Any other function has
//! an ordinary body, and is always inlined. What the IR cannot express, such as rounding upwards
//! or a Bessel function, is one opaque operation with the right effects.

mod meanings;
mod pattern;
mod portability;
mod predefined;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

pub use self::meanings::{Action, ByKind, Fact, Meaning, Precision, meaning};
use self::pattern::Key;
pub use self::portability::{lacking, narrow_mask, narrowed_ballots};
pub use self::predefined::{header, predefined};
use crate::options::Language;

const COMMON: &[&str] = &[
    include_str!("headers/language.h"),
    include_str!("headers/target.h"),
    include_str!("headers/clang.h"),
    include_str!("headers/maths.h"),
    include_str!("headers/amdgcn.h"),
];
const HIP_AND_CUDA: &[&str] = &[
    include_str!("headers/hip.h"),
    include_str!("headers/hip_maths.h"),
    include_str!("headers/half.h"),
    include_str!("headers/textures.h"),
    include_str!("headers/groups.h"),
    include_str!("headers/complex.h"),
    include_str!("headers/std.h"),
    include_str!("headers/translator.h"),
];
const OPENCL: &[&str] = &[include_str!("headers/opencl.h"), include_str!("headers/opencl_maths.h")];

/// The text of each section that declares `name`.
pub fn sections(name: &str, language: Language) -> Vec<Cow<'static, str>> {
    static FOR_HIP_AND_CUDA: LazyLock<Index> = LazyLock::new(|| index(HIP_AND_CUDA));
    static FOR_OPENCL: LazyLock<Index> = LazyLock::new(|| index(OPENCL));
    let index = if language == Language::OpenCl { &FOR_OPENCL } else { &FOR_HIP_AND_CUDA };
    let filed = index.get(&Key::of_name(name)).into_iter().flatten();
    let mut sections: Vec<_> =
        filed.filter_map(|&(pattern, text)| Some(filled(text, name, &pattern::choices(pattern, name)?))).collect();
    sections.dedup();
    sections
}

/// Patterns, each with the text of its section.
type Index = FxHashMap<Key, Vec<(&'static str, &'static str)>>;

fn index(own: &[&'static str]) -> Index {
    const START: &str = "\n//: ";
    const ABOUT_AS_MANY_KEYS: usize = 400;
    let mut index = Index::with_capacity_and_hasher(ABOUT_AS_MANY_KEYS, Default::default());
    let finder = memchr::memmem::Finder::new(START);
    for header in COMMON.iter().chain(own) {
        let mut starts = finder.find_iter(header.as_bytes()).peekable();
        while let Some(start) = starts.next() {
            let section = &header[start + START.len()..starts.peek().copied().unwrap_or(header.len())];
            let (patterns, text) = section.split_at(memchr::memchr(b'\n', section.as_bytes()).unwrap_or(0));
            for pattern in patterns.split_ascii_whitespace() {
                Key::of_pattern(pattern)
                    .into_iter()
                    .for_each(|key| index.entry(key).or_default().push((pattern, text)));
            }
        }
    }
    index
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
