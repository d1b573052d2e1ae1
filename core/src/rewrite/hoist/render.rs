//! From a slice to edits: the lines at the anchor, and what becomes of the places that they came from.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::context::Frame;
use super::leftovers;
use super::progress::last_passed;
use super::slice::{Action, Item, Slice, loops};
use crate::ir::*;
use crate::options::Language;
use crate::rewrite::body::{Body, Part, within};
use crate::rewrite::declaration::{Declaration, constant_of};
use crate::rewrite::occurrences::replace;
use crate::rewrite::text::{Cut, Lines, words};
use crate::rewrite::tokens::{closing, tokens};
use crate::rewrite::{Refusal, spell};
use crate::source::{self, Edit, Span};

/// A guard in PTX is a branch to this label, which is local to its braces.
const PTX_SKIP: &str = "$L__not_hoisted";
const QUALIFIERS: [&str; 5] = ["const", "global", "local", "constant", "private"];
const BARRIER_COMMENT: &str = "// keeps the hoisted fetches up here";

/// `taken` holds the names that other hoists of the same plan have made, and gains this one's.
pub fn edits(body: &Body, slice: &Slice, taken: &mut Vec<String>) -> Result<Vec<Edit>, Refusal> {
    if last_passed(body, slice)?.is_none() {
        return Ok(Vec::new());
    }
    let names = slice.items.iter().map(|item| new_name(body, item, taken)).collect();
    let extracted = slice.items.iter().enumerate().filter(|(_, item)| matches!(item.action, Action::Extract(_)));
    let mut phrases: Vec<(usize, Span)> = extracted.map(|(index, item)| (index, item.part.span)).collect();
    phrases.sort_by_key(|(_, span)| (span.start, Reverse(span.end)));
    let renderer = Renderer { body, slice, names, phrases };
    let mut lines = Lines::new(body, &slice.gap);
    let levels = slice.levels(body);
    let barrier = spell::barrier(body).map(|barrier| format!("{barrier} {BARRIER_COMMENT}"));
    for (index, level) in levels.iter().enumerate() {
        renderer.declare(&mut lines, level)?;
        renderer.write(&mut lines, level);
        // One barrier after loads that wait for each other would let the compiler wait for each in turn.
        let (last, between) = (index + 1 == levels.len(), levels.len() > 1 && body.analysis.target.gpu.is_amd());
        if let Some(barrier) = barrier.as_ref().filter(|_| last != between) {
            lines.line(barrier);
        }
    }
    spell::use_of(body, &renderer.trusted_values()).into_iter().for_each(|line| lines.line(line));
    Ok([vec![lines.finish()], renderer.removals()].concat())
}

/// `albedo_early` for `albedo[i]`.
fn new_name(body: &Body, item: &Item, taken: &mut Vec<String>) -> Option<String> {
    let Action::Extract(_) = item.action else { return None };
    let text = body.sources.bytes(item.part.span);
    let is_variable = |word: &&[u8]| {
        let is = |name: &str| name.as_bytes() == *word;
        body.uses(&item.part.insts).iter().any(|it| is(body.slot_name(it.slot)))
            || body.module.globals.values().any(|it| is(&it.name))
    };
    let stem = String::from_utf8_lossy(words(text).find(is_variable).unwrap_or(b"fetch"));
    taken.push(body.fresh_name(&format!("{}_early", stem.trim_end_matches('_')), taken));
    taken.last().cloned()
}

struct Renderer<'a> {
    body: &'a Body<'a>,
    slice: &'a Slice,
    /// The new variable of each extracted item.
    names: Vec<Option<String>>,
    /// Those items and their text, in order, with the outer of two first.
    phrases: Vec<(usize, Span)>,
}

impl Renderer<'_> {
    fn item(&self, index: usize) -> &Item {
        &self.slice.items[index]
    }

    /// Whether the item's variable can be declared with its value.
    fn is_constant(&self, item: &Item) -> bool {
        let gap = &self.slice.gap;
        item.frames.is_empty() && self.body.side_entry(&(gap.stmt..self.body.subtree(gap.scope).end)).is_none()
    }

    /// The type of an extracted item as it can be written at the anchor, whatever the template arguments.
    fn type_of(&self, item: &Item) -> Result<String, Refusal> {
        let body = self.body;
        let Action::Extract(fetch) = item.action else { return Ok(String::new()) };
        let spelled = body.read_around(fetch).map_or("", |read| &*read.ty);
        let hidden = |word: &[u8]| {
            let symbol = body.module.symbols.find(&String::from_utf8_lossy(word));
            let word = String::from_utf8_lossy(word);
            symbol.is_some_and(|it| body.declarers(it, item.part.first()).next().is_some())
                || body.parameter(&word).is_some()
        };
        let named_there =
            words(spelled.as_bytes()).all(|word| words(body.sources.bytes(item.part.span)).any(|it| it == word));
        let usable = |ty: &String| !["", "auto"].contains(&&**ty) && !words(ty.as_bytes()).any(hidden);
        let own = Some(spelled.to_owned()).filter(|_| named_there || body.is_same_in_every_build());
        let deduced = (self.is_constant(item) && spell::is_cpp(body)).then(|| "auto".to_owned());
        let found = self.pointee(&item.part).into_iter().chain(own).find(usable).or(deduced);
        found.ok_or_else(|| body.refuse(item.part.span, "has a type that cannot be named at the anchor"))
    }

    /// For `p[...]`, the type that the declaration of `p` says it points to: `T` for `const T* p`.
    fn pointee(&self, part: &Part) -> Option<String> {
        let (body, gap, text) = (self.body, &self.slice.gap, tokens(self.body.sources, part.span));
        let name = text
            .first()
            .filter(|_| text.len() > 2 && text[1].text == "[" && closing(&text, 1) == Some(text.len() - 1))?;
        let mut variables = body.uses(&part.insts).iter().filter_map(|it| body.variable(it.slot));
        let variable = variables.find(|it| it.name == name.text)?;
        let declaration = Declaration::read(body, &variable).ok().filter(|it| it.lengths.is_empty())?;
        if variable.span.start < gap.span.start {
            declaration.check_holds_at(body, &variable, gap.stmt, gap.span).ok()?;
        }
        let is_qualifier = |word: &&str| QUALIFIERS.contains(&word.trim_start_matches("__"));
        let words: Vec<&str> =
            declaration.element.strip_suffix('*')?.split_whitespace().filter(|it| !is_qualifier(it)).collect();
        let is_name = |word: &&str| word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_:".contains(&byte));
        words.iter().all(is_name).then(|| words.join(" "))
    }

    /// The type of an extracted item that is a single value.
    fn scalar(&self, item: &Item) -> Option<Type> {
        let Action::Extract(fetch) = item.action else { return None };
        let &[result] = &self.body.function.insts[fetch].results[..] else { return None };
        Some(self.body.function.ty(result))
    }

    fn declare(&self, lines: &mut Lines, level: &[usize]) -> Result<(), Refusal> {
        for &index in level {
            let (item, Some(name)) = (self.item(index), &self.names[index]) else { continue };
            let ty = self.type_of(item)?;
            if !self.is_constant(item) {
                let lengths: String = loops(&item.frames).map(|counted| format!("[{}]", counted.length)).collect();
                let is_number = ty.ends_with(|last: char| last.is_ascii_digit()) || self.scalar(item).is_some();
                let zero = match item.frames.iter().any(|frame| matches!(frame, Frame::Guard { .. })) {
                    true if !spell::is_cpp(self.body) && lengths.is_empty() && is_number => " = 0",
                    true => " = {}",
                    false => "",
                };
                lines.line(format!("{ty} {name}{lengths}{zero};"));
            }
        }
        Ok(())
    }

    /// Writes a level's items, each after the copies that it needs and inside its frames.
    fn write(&self, lines: &mut Lines, level: &[usize]) {
        let (mut all, mut pending) = (BTreeSet::new(), level.to_vec());
        while let Some(index) = pending.pop() {
            if all.insert((self.slice.order(index), index)) {
                pending.extend(
                    self.item(index)
                        .needs
                        .iter()
                        .filter(|&&it| matches!(self.item(it).action, Action::Copy | Action::Test)),
                );
            }
        }
        let mut open: &[Frame] = &[];
        for index in all.into_iter().map(|(_, index)| index).filter(|&index| self.item(index).action != Action::Test) {
            let item = self.item(index);
            let shared = open.iter().zip(&item.frames).take_while(|(a, b)| a == b).count();
            open[shared..].iter().for_each(|_| self.close(lines));
            item.frames[shared..].iter().for_each(|frame| self.open(lines, frame));
            open = &item.frames;
            let text = || self.text(item.part.span, Some(index));
            match (item.action, self.element(index)) {
                (Action::Move, _) => {
                    let reindent = !open.is_empty()
                        || !matches!(self.body.kind(item.part.first()), StatementKind::Simple | StatementKind::Block);
                    lines.paste(self.body, &Cut::new(self.body, &item.part), reindent);
                }
                (_, Some(name)) if self.is_constant(item) => {
                    let head = constant_of(&self.type_of(item).unwrap_or_default(), &name);
                    lines.line([head.as_bytes(), b" = ", &text(), b";"].concat());
                }
                (_, Some(element)) => lines.line([element.as_bytes(), b" = ", &text(), b";"].concat()),
                (_, None) => lines.line(text()),
            }
        }
        open.iter().for_each(|_| self.close(lines));
    }

    fn open(&self, lines: &mut Lines, frame: &Frame) {
        match frame {
            Frame::Guard { test, holds } if self.body.module.language == Language::Ptx => {
                let test = self.text(test.span, None);
                let predicate = test.strip_prefix(b"!").unwrap_or(&test);
                let skips_unless = *holds == (predicate.len() == test.len());
                lines.line("{");
                lines.line(
                    [if skips_unless { &b"@!"[..] } else { b"@" }, predicate, b" bra ", PTX_SKIP.as_bytes(), b";"]
                        .concat(),
                );
            }
            Frame::Guard { test, holds: true } => lines.open([b"if (", &self.text(test.span, None)[..], b")"].concat()),
            Frame::Guard { test, holds: false } => {
                lines.open([b"if (!(", &self.text(test.span, None)[..], b"))"].concat())
            }
            Frame::Loop(counted) => {
                lines.directive("#pragma unroll");
                lines.open(&counted.own_head);
            }
        }
    }

    fn close(&self, lines: &mut Lines) {
        if self.body.module.language != Language::Ptx {
            return lines.close();
        }
        lines.line(format!("{PTX_SKIP}:"));
        lines.line("}");
    }

    /// What stands for an extracted item: `row[k]`.
    fn element(&self, index: usize) -> Option<String> {
        let indices = loops(&self.item(index).frames).map(|counted| format!("[{}]", counted.index));
        self.names[index].iter().cloned().chain(indices).reduce(|a, b| a + &b).filter(|_| self.names[index].is_some())
    }

    /// Edits that put each new variable in place of its phrase, for the outermost such phrases in `text` that are `wanted`.
    fn substitutions(&self, text: Span, wanted: impl Fn(usize, Span) -> bool) -> Vec<Edit> {
        let inside = within(&self.phrases, &(text.start..text.end), |(_, span)| span.start);
        let picked = inside.iter().filter(|&&(index, span)| text.contains(span) && wanted(index, span));
        let mut found: Vec<_> = picked.filter_map(|&(index, span)| Some((index, span, self.element(index)?))).collect();
        found.dedup_by(|inner, outer| outer.1.contains(inner.1));
        // In `return*p`, nothing else keeps two words apart.
        let edit = |(_, span, element): (usize, Span, String)| {
            let ahead = self.body.sources[span.file].text[..span.start as usize].last();
            replace(span, if ahead.is_some_and(u8::is_ascii_alphabetic) { format!(" {element}") } else { element })
        };
        found.into_iter().map(edit).collect()
    }

    /// The text of `span` as it reads once the phrases inside it, but for item `own`, are extracted.
    fn text(&self, span: Span, own: Option<usize>) -> Vec<u8> {
        let mut edits = self.substitutions(span, |index, _| Some(index) != own);
        edits
            .iter_mut()
            .for_each(|edit| edit.range = edit.range.start - span.start as usize..edit.range.end - span.start as usize);
        source::apply(self.body.sources.bytes(span), &edits).unwrap_or_default()
    }

    /// The scalars that were loaded on trust. Unless they are used here, the compiler sinks them back.
    fn trusted_values(&self) -> Vec<(String, Type)> {
        let (body, mut values) = (self.body, Vec::new());
        for (index, item) in self.slice.items.iter().enumerate().filter(|(_, it)| it.on_trust && it.frames.is_empty()) {
            values.extend(self.element(index).zip(self.scalar(item)));
            for write in body.uses(&item.part.insts).iter().filter(|it| it.writes && item.action == Action::Move) {
                let slot = &body.function.slots[write.slot];
                let visible =
                    body.kind(item.part.first()) == StatementKind::Declaration || !item.part.span.contains(slot.span);
                if let (Some(name), Shape::Scalar(ty), true) = (&slot.name, &*slot.shape, visible) {
                    values.push((name.to_string(), *ty));
                }
            }
        }
        values
    }

    /// Takes out what moved, and puts the new variables in place of their phrases.
    fn removals(&self) -> Vec<Edit> {
        let (gone, whole) = (leftovers::to_remove(self.body, self.slice), self.body.statement(self.body.root()).span);
        let mut edits = self.substitutions(whole, |_, span| !gone.holds(span));
        edits.extend(gone.parts().map(|part| Cut::new(self.body, part).removal()));
        edits
    }
}
