//! Loops that run a fixed number of times: `for (int k = A; k < B; k += S)` with constant A, B and S,
//! or the same downwards.
//!
//! The bounds are kept as the source spells them, so that what is built from them holds for every
//! value of a define or a template argument.

use super::{Body, Destination, Variable};
use crate::ir::*;
use crate::rewrite::macros;
use crate::rewrite::text::words;
use crate::source::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counted {
    pub stmt: Stmt,
    pub counter: Slot,
    /// `for (...)`
    pub head: Span,
    /// The same for a copy of the loop, which must not touch a counter that is declared outside it.
    pub own_head: Vec<u8>,
    /// Iterations in this build.
    pub count: u64,
    /// Source text for the number of iterations, and for the current one counted from zero.
    pub length: String,
    pub index: String,
}

/// A loop's head, with its numbers as the source spells them.
struct Head<'t> {
    from: &'t str,
    /// `<`, `<=`, `>`, `>=` or `!=`.
    relation: &'t str,
    to: &'t str,
    /// Without its sign.
    by: &'t str,
    counts_down: bool,
    /// Some macro among the numbers is an expression with no brackets around it.
    has_loose_macro: bool,
}

/// The same numbers, as they are in this build.
struct Stepping {
    counter: Slot,
    from: i64,
    to: i64,
    by: i64,
    is_signed: bool,
}

impl Body<'_> {
    pub fn counted(&self, stmt: Stmt) -> Option<Counted> {
        let &[init, inner] = &self.children(stmt).collect::<Vec<_>>()[..] else { return None };
        let (whole, condition) = (self.statement(stmt), self.condition(stmt).filter(|it| it.exact)?);
        let span = Span { end: self.statement(inner).span.start, ..whole.span };
        if whole.kind != StatementKind::Loop || !self.ends_only_by_its_test(stmt) || !span.contains(condition.span) {
            return None;
        }

        let stepping = self.stepping(stmt, init, inner)?;
        let (counter, text) = (stepping.counter, self.sources.text(span));
        let head = Head::read(&text, self.slot_name(counter), macros::may_fall_apart(self.analysis, &text))?;
        let (count, numbers) = (head.count(&stepping)?, [head.from, head.to, head.by]);
        if !numbers.iter().all(|text| self.is_constant_text(text)) {
            return None;
        }
        let is_literal = numbers.iter().all(|text| text.parse::<i64>().is_ok());
        Some(Counted {
            stmt,
            counter,
            head: span,
            own_head: self.with_own_counter(span, init, counter)?,
            count,
            length: if is_literal { count.to_string() } else { head.length() },
            index: head.index(self.slot_name(counter)),
        })
    }

    /// The text of `head`, made to declare a counter that it only assigns.
    fn with_own_counter(&self, head: Span, init: Stmt, counter: Slot) -> Option<Vec<u8>> {
        let clause = self.statement(init);
        if clause.kind == StatementKind::Declaration {
            return Some(self.sources.bytes(head).to_vec());
        }
        let variable = self.variable(counter)?;
        let ty = self.spelled_int(&variable).filter(|_| *variable.shape == Shape::Scalar(Type::I32))?;
        let (before, after) = (Span { end: clause.span.start, ..head }, Span { start: clause.span.start, ..head });
        let is_plain = words(self.sources.bytes(after)).next() == Some(variable.name.as_bytes());
        is_plain.then(|| [self.sources.bytes(before), ty.as_bytes(), b" ", self.sources.bytes(after)].concat())
    }

    /// The variable's type, where its declaration starts with one that means the same everywhere.
    fn spelled_int(&self, variable: &Variable) -> Option<&'static str> {
        let declaration = self.sources.bytes(self.statement(variable.declarer?).span);
        match words(declaration).take(2).collect::<Vec<_>>()[..] {
            [b"int", second] if second != b"unsigned" => Some("int"),
            [b"unsigned" | b"uint", _] => Some("unsigned"),
            _ => None,
        }
    }

    fn ends_only_by_its_test(&self, stmt: Stmt) -> bool {
        let inside = self.subtree(stmt);
        let goes_on = |jump| self.stays_in(jump, &inside) && jump.to != Destination::Past(stmt);
        self.jumps_in(&inside).iter().all(goes_on) && self.side_entry(&inside).is_none()
    }

    /// The head may do nothing but set the counter and step it, and the body may not touch it.
    fn stepping(&self, stmt: Stmt, init: Stmt, inner: Stmt) -> Option<Stepping> {
        let writes_in = |stmt| self.uses(&self.statement(stmt).insts).iter().filter(|it| it.writes);
        let in_body = |inst| self.statement(inner).insts.contains(&inst);
        let &[start] = &writes_in(init).collect::<Vec<_>>()[..] else { return None };
        let counter = start.slot;
        let steps: Vec<_> = writes_in(stmt).filter(|it| it.slot == counter || !in_body(it.inst)).collect();
        let &[_, step] = &steps[..] else { return None };
        if step.slot != counter || in_body(step.inst) {
            return None;
        }

        let stored = |inst: Inst| self.function.insts[inst].args.get(1).copied();
        let constant = |value: Value| Some(self.function.ty(value).signed(self.constant(value)?));
        let (_, test) = self.insts(&self.condition(stmt)?.insts).next_back()?;
        let advance = self.function.producer(stored(step.inst)?)?;
        let Op::Compare(compare) = test.op else { return None };
        if !self.function.ty(test.args[0]).is_int() {
            return None;
        }
        let by = match advance.op {
            Op::Binary(Binary::Add) => constant(advance.args[1])?,
            Op::Binary(Binary::Sub) => constant(advance.args[1])?.checked_neg()?,
            _ => return None,
        };
        let (from, to) = (constant(stored(start.inst)?)?, test.args.iter().find_map(|&arg| constant(arg))?);
        Some(Stepping { counter, from, to, by, is_signed: matches!(compare, Compare::SLt | Compare::SLe) })
    }

    /// Whether the text can size an array. A true constant has no slot; a variable may only happen to be one.
    fn is_constant_text(&self, text: &str) -> bool {
        let is_variable = |word: &[u8]| self.function.slots.keys().any(|slot| self.slot_name(slot).as_bytes() == word);
        !["//", ",", ".", "&&", "||"].iter().any(|mark| text.contains(mark))
            && !macros::words_behind(self.analysis, text.as_bytes()).any(is_variable)
    }
}

impl<'t> Head<'t> {
    /// Reads `for (int k = FROM; k < TO; k += BY)` and its like.
    fn read(text: &'t str, counter: &str, has_loose_macro: bool) -> Option<Head<'t>> {
        let clauses = text.trim_end().strip_prefix("for")?.trim_start().strip_prefix('(')?.strip_suffix(')')?;
        let &[start, test, step] = &clauses.split(';').collect::<Vec<_>>()[..] else { return None };
        let (test, step) = (test.trim().strip_prefix(counter)?.trim_start(), step.trim());
        let relation = ["<=", ">=", "!=", "<", ">"].into_iter().find(|relation| test.starts_with(relation))?;
        let operation = step.strip_prefix(counter).or_else(|| step.strip_suffix(counter))?.trim();
        let by = match operation {
            "++" | "--" => "1",
            _ => operation.strip_prefix("+=").or_else(|| operation.strip_prefix("-="))?.trim(),
        };
        let (from, to) = (start.split_once('=')?.1.trim(), test[relation.len()..].trim());
        // An operator that binds less tightly than the relation would not be part of the bound.
        let is_one_test = !to.replace("<<", "").replace(">>", "").contains(['<', '>', '=', '&', '|', '^', '?']);
        is_one_test.then_some(Head { from, relation, to, by, counts_down: operation.starts_with('-'), has_loose_macro })
    }

    fn is_inclusive(&self) -> bool {
        matches!(self.relation, "<=" | ">=")
    }

    /// `None` where the loop never runs, or may step past its bound and wrap round.
    fn count(&self, &Stepping { from, to, by, is_signed, .. }: &Stepping) -> Option<u64> {
        let (extent, by) =
            if self.counts_down { (from.checked_sub(to)?, by.checked_neg()?) } else { (to.checked_sub(from)?, by) };
        let lands_on_bound = self.by == "1" && !self.is_inclusive();
        let ends = match self.relation {
            "!=" => lands_on_bound,
            ">" | ">=" => self.counts_down && (is_signed || lands_on_bound && to >= 0),
            _ => !self.counts_down && (is_signed || from >= 0),
        };
        let extent = u64::try_from(extent).ok()? + u64::from(self.is_inclusive());
        (ends && by > 0 && extent > 0).then(|| extent.div_ceil(by as u64))
    }

    /// How far `end` lies past the first value, in the direction of counting.
    fn distance(&self, end: &str) -> String {
        let (high, low) = if self.counts_down { (self.from, end) } else { (end, self.from) };
        if low == "0" { high.to_owned() } else { format!("{} - {}", self.grouped(high), self.grouped(low)) }
    }

    fn length(&self) -> String {
        let distance = self.distance(self.to);
        let extent = if self.is_inclusive() { format!("{} + 1", self.grouped(&distance)) } else { distance };
        match &self.grouped(self.by)[..] {
            "1" => extent,
            by => format!("({} + {by} - 1) / {by}", self.grouped(&extent)),
        }
    }

    fn index(&self, counter: &str) -> String {
        match &self.grouped(self.by)[..] {
            "1" => self.distance(counter),
            by => format!("{} / {by}", self.grouped(&self.distance(counter))),
        }
    }

    fn grouped(&self, text: &str) -> String {
        let is_word = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let is_whole = is_word && (!self.has_loose_macro || text.starts_with(|first: char| first.is_ascii_digit()));
        if is_whole { text.to_owned() } else { format!("({text})") }
    }
}
