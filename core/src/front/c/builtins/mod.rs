//! What a kernel may use without declaring it: the vendors' and the standard headers, in brief.
//!
//! The headers here are cut into sections, and a section is read only when one of its names turns
//! up, so their size costs nothing. A section starts with `//:` and its names. A name may hold
//! choices in braces, or `{*}` for any ending; `$1` in the text is what the first matched, and `$0`
//! the whole name. Sections bring in each other in the same way, and never see the user's macros.
//!
//! ```text
//! //: {sin,cos}f
//! float $0(float) __op("$1");
//! ```
//!
//! `__op` makes a function an operation of the IR; [`meanings`] lists them. Any other function has
//! an ordinary body, and is always inlined.

mod meanings;
mod predefined;

use std::borrow::Cow;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

pub use self::meanings::{Action, Meaning, meaning};
pub use self::predefined::{header, predefined};
use crate::options::Language;

const COMMON: &[&str] = &[include_str!("headers/language.h"), include_str!("headers/clang.h")];
const HIP_AND_CUDA: &[&str] = &[include_str!("headers/hip.h"), include_str!("headers/translator.h")];
const OPENCL: &[&str] = &[include_str!("headers/opencl.h")];

/// The text of each section that declares `name`.
pub fn sections(name: &str, language: Language) -> Vec<Cow<'static, str>> {
    static FOR_HIP_AND_CUDA: LazyLock<Index> = LazyLock::new(|| Index::new(HIP_AND_CUDA));
    static FOR_OPENCL: LazyLock<Index> = LazyLock::new(|| Index::new(OPENCL));
    let index = if language == Language::OpenCl { &FOR_OPENCL } else { &FOR_HIP_AND_CUDA };
    let mut sections = Vec::new();
    for start in (1..=KEY_BYTES).filter_map(|length| name.get(..length)) {
        for &(pattern, text) in index.0.get(start).into_iter().flatten() {
            let mut choices = Vec::new();
            if matches(pattern, name, &mut choices) {
                sections.push(filled(text, name, &choices));
            }
        }
    }
    sections.dedup();
    sections
}

/// Patterns are filed under this much of the start of the names that they match.
const KEY_BYTES: usize = 3;

struct Index(FxHashMap<String, Vec<(&'static str, &'static str)>>);

impl Index {
    fn new(own: &[&'static str]) -> Index {
        let mut index = FxHashMap::<_, Vec<_>>::default();
        for section in COMMON.iter().chain(own).flat_map(|header| header.split("\n//: ").skip(1)) {
            let (names, text) = section.split_once('\n').unwrap_or((section, ""));
            for pattern in names.split_whitespace() {
                let mut keys = Vec::new();
                starts(pattern, String::new(), &mut keys);
                keys.sort();
                keys.dedup();
                keys.into_iter().for_each(|key| index.entry(key).or_default().push((pattern, text)));
            }
        }
        Index(index)
    }
}

/// The text before the first choice, the choice's alternatives, and the rest.
fn first_choice(pattern: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = pattern.split_once('{')?;
    rest.split_once('}').map(|(alternatives, after)| (before, alternatives, after))
}

fn starts(pattern: &str, mut key: String, keys: &mut Vec<String>) {
    let (before, alternatives, after) = first_choice(pattern).unwrap_or((pattern, "*", ""));
    key.extend(before.chars().take(KEY_BYTES.saturating_sub(key.len())));
    if key.len() >= KEY_BYTES || alternatives == "*" {
        return keys.push(key.chars().take(KEY_BYTES).collect());
    }
    alternatives.split(',').for_each(|alternative| starts(after, format!("{key}{alternative}"), keys));
}

fn matches<'n>(pattern: &str, name: &'n str, choices: &mut Vec<&'n str>) -> bool {
    let Some((before, alternatives, after)) = first_choice(pattern) else { return pattern == name };
    let Some(rest) = name.strip_prefix(before) else { return false };
    alternatives.split(',').any(|alternative| {
        let alternative = if alternative == "*" { rest } else { alternative };
        let Some(remainder) = rest.strip_prefix(alternative) else { return false };
        choices.push(&rest[..alternative.len()]);
        let matched = matches(after, remainder, choices);
        choices.truncate(choices.len() - usize::from(!matched));
        matched
    })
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
