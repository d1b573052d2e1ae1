//! What the macros in a piece of text may bring with them, for rewrites that write that text somewhere else.
//!
//! A name in the text may stand for other names, or for an expression that falls apart beside an operator.

use memchr::memmem;
use rustc_hash::FxHashSet;

use super::text::words;
use crate::front::Unexpanded;
use crate::ir::DirectiveKind;
use crate::report::Analysis;
use crate::source::{Span, Symbol};

#[derive(Clone, Copy)]
pub struct Macro<'a> {
    pub name: &'a str,
    /// All that follows the name, any parameters included.
    pub value: &'a [u8],
    /// Its directive. Absent for a `-D`.
    pub span: Option<Span>,
}

impl Macro<'_> {
    /// Whether it is one token, or has brackets all round.
    fn is_one_operand(&self) -> bool {
        self.outer_tokens().count() <= 1
    }

    /// Those that no parentheses hold. A pair of parentheses stands as its `)`.
    fn outer_tokens(&self) -> impl Iterator<Item = &[u8]> {
        let mut depth = 0;
        Unexpanded::read(self.value).code.into_iter().map(|it| &self.value[it]).filter(move |&token| {
            depth += i32::from(token == b"(") - i32::from(token == b")");
            depth <= 0
        })
    }
}

/// Every definition in the user's files and options.
fn all(analysis: &Analysis) -> impl Iterator<Item = Macro<'_>> {
    let in_text = analysis.module.directives.iter().filter_map(|directive| {
        let DirectiveKind::Macro(name) = directive.kind else { return None };
        let (name, text) = (&analysis.module.symbols[name], analysis.sources.bytes(directive.span));
        let named = &text[memmem::find(text, b"define")? + "define".len()..];
        let value = memmem::find(named, name.as_bytes()).map_or(named, |at| &named[at + name.len()..]);
        Some(Macro { name, value, span: Some(directive.span) })
    });
    let in_options = analysis.options.defines.iter().filter_map(|define| define.split_once('='));
    in_text.chain(in_options.map(|(name, value)| Macro { name, value: value.as_bytes(), span: None }))
}

/// Those that `text` names, those that they name, and so on. Every definition of a name counts.
pub fn behind<'a>(analysis: &'a Analysis, text: &[u8]) -> Vec<Macro<'a>> {
    let (mut unseen, mut found): (Vec<Macro>, Vec<Macro>) = (all(analysis).collect(), Vec::new());
    let mut pending = vec![text];
    while let Some(text) = pending.pop().filter(|_| !unseen.is_empty()) {
        let named: FxHashSet<&[u8]> = words(text).collect();
        for used in unseen.extract_if(.., |it| named.contains(it.name.as_bytes())) {
            pending.push(used.value);
            found.push(used);
        }
    }
    found
}

/// The words of `text` and of the macros behind it.
pub fn words_behind<'t>(analysis: &'t Analysis, text: &'t [u8]) -> impl Iterator<Item = &'t [u8]> {
    words(text).chain(behind(analysis, text).into_iter().flat_map(|it| words(it.value)))
}

/// Those of its [words](words_behind) that the input has as names.
pub fn names_behind<'t>(analysis: &'t Analysis, text: &'t [u8]) -> impl Iterator<Item = Symbol> {
    words_behind(analysis, text).filter_map(|word| analysis.module.symbols.find(&String::from_utf8_lossy(word)))
}

/// Whether an operator beside `text` might bind to only a part of some macro in it, as with `#define START N - 4`.
pub fn may_fall_apart(analysis: &Analysis, text: &str) -> bool {
    !behind(analysis, text.as_bytes()).iter().all(Macro::is_one_operand)
}

/// Whether some macro in `text` may end the expression that it stands in, and start something else.
pub fn may_hide_separator(analysis: &Analysis, text: &[u8]) -> bool {
    behind(analysis, text).iter().any(|it| it.outer_tokens().any(|token| token == b"," || token == b";"))
}

/// Whether some macro in `text` may leave one of its arguments unevaluated.
pub fn may_skip(analysis: &Analysis, text: &[u8]) -> bool {
    let has_choice =
        |it: &Macro| ["?", "&&", "||", "if"].iter().any(|mark| memmem::find(it.value, mark.as_bytes()).is_some());
    behind(analysis, text).iter().any(has_choice)
}

pub fn is_macro(analysis: &Analysis, name: &str) -> bool {
    all(analysis).any(|it| it.name == name)
}

/// Whether some macro in `text` quotes its arguments or pastes names together, so that their spelling matters.
pub fn may_paste(analysis: &Analysis, text: &[u8]) -> bool {
    behind(analysis, text).iter().any(|it| it.value.contains(&b'#'))
}

/// Whether `word` may expand to a `*` or a `&`. In a declaration, that belongs to the first variable alone.
pub fn may_hide_star(analysis: &Analysis, word: &str) -> bool {
    behind(analysis, word.as_bytes()).iter().any(|it| it.value.contains(&b'*') || it.value.contains(&b'&'))
}
