//! Loops that run a fixed number of times: `for (int k = A; k < B; k += S)` with constant A, B and S.
//!
//! The bounds are kept as the source spells them, so that what is built from them holds for every
//! value of a define or a template argument.

use super::{Body, Destination};
use crate::ir::*;
use crate::rewrite::text::words;
use crate::source::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counted {
    pub stmt: Stmt,
    pub counter: Slot,
    /// `for (...)`
    pub head: Span,
    /// Iterations in this build.
    pub count: u64,
    /// Source text for the number of iterations, and for the current one counted from zero.
    pub length: String,
    pub index: String,
}

/// A loop's counter as the instructions have it.
struct Stepping {
    counter: Slot,
    from: i64,
    to: i64,
    by: i64,
    /// The test is `<=`.
    inclusive: bool,
}

/// The same three numbers as the source spells them.
struct Spelling<'t> {
    from: &'t str,
    to: &'t str,
    by: &'t str,
}

impl Body<'_> {
    pub fn counted(&self, stmt: Stmt) -> Option<Counted> {
        let &[init, inner] = &self.children(stmt).collect::<Vec<_>>()[..] else { return None };
        let (whole, condition) = (self.statement(stmt), self.condition(stmt).filter(|it| it.exact)?);
        let head = Span { end: self.statement(inner).span.start, ..whole.span };
        if whole.kind != StatementKind::Loop || !self.ends_only_by_its_test(stmt) || !head.contains(condition.span) {
            return None;
        }

        let stepping = self.stepping(stmt, init, inner)?;
        let (counter, count, text) = (stepping.counter, stepping.count()?, self.sources.text(head));
        let spelling = Spelling::read(&text, self.slot_name(counter), stepping.inclusive)?;
        let numbers = [spelling.from, spelling.to, spelling.by];
        if !numbers.iter().all(|text| self.is_constant_text(text)) {
            return None;
        }
        let is_literal = numbers.iter().all(|text| text.parse::<i64>().is_ok());
        let length = if is_literal { count.to_string() } else { spelling.length(stepping.inclusive) };
        Some(Counted { stmt, counter, head, count, length, index: spelling.index(self.slot_name(counter)) })
    }

    fn ends_only_by_its_test(&self, stmt: Stmt) -> bool {
        let inside = self.subtree(stmt);
        let goes_on = |jump| self.stays_in(jump, &inside) && jump.to != Destination::Past(stmt);
        self.jumps_in(&inside).iter().all(goes_on) && self.side_entry(&inside).is_none()
    }

    /// The head may do nothing but declare the counter and step it, and the body may not touch it.
    fn stepping(&self, stmt: Stmt, init: Stmt, inner: Stmt) -> Option<Stepping> {
        let writes_in = |stmt| self.uses(&self.statement(stmt).insts).iter().filter(|it| it.writes);
        let in_body = |inst| self.statement(inner).insts.contains(&inst);
        let &[start] = &writes_in(init).collect::<Vec<_>>()[..] else { return None };
        let counter = start.slot;
        let steps: Vec<_> = writes_in(stmt).filter(|it| it.slot == counter || !in_body(it.inst)).collect();
        let &[_, step] = &steps[..] else { return None };
        if self.kind(init) != StatementKind::Declaration || step.slot != counter || in_body(step.inst) {
            return None;
        }

        let stored = |inst: Inst| self.function.insts[inst].args.get(1).copied();
        let constant = |value: Value| Some(self.function.ty(value).signed(self.constant(value)?));
        let (_, test) = self.insts(&self.condition(stmt)?.insts).next_back()?;
        let advance = self.function.producer(stored(step.inst)?)?;
        let (Op::Compare(compare), Op::Binary(Binary::Add)) = (test.op, advance.op) else { return None };
        Some(Stepping {
            counter,
            from: constant(stored(start.inst)?)?,
            to: constant(test.args[1])?,
            by: constant(advance.args[1])?,
            inclusive: matches!(compare, Compare::SLe | Compare::ULe),
        })
    }

    /// Whether the text can size an array. A true constant has no slot; a variable may only happen to be one.
    fn is_constant_text(&self, text: &str) -> bool {
        let is_variable = |word: &[u8]| self.function.slots.keys().any(|slot| self.slot_name(slot).as_bytes() == word);
        !["//", ",", "&&", "||"].iter().any(|mark| text.contains(mark)) && !words(text.as_bytes()).any(is_variable)
    }
}

impl Stepping {
    /// `None` where the loop counts down, or never runs.
    fn count(&self) -> Option<u64> {
        let runs = self.by > 0 && (self.from < self.to || self.inclusive && self.from == self.to);
        runs.then(|| self.to.abs_diff(self.from).saturating_add(self.inclusive.into()).div_ceil(self.by as u64))
    }
}

impl<'t> Spelling<'t> {
    /// Reads `for (int k = FROM; k < TO; k += BY)`, or with `<=`, `k++` or `++k`.
    fn read(head: &'t str, counter: &str, inclusive: bool) -> Option<Spelling<'t>> {
        let clauses = head.trim_end().strip_prefix("for")?.trim_start().strip_prefix('(')?.strip_suffix(')')?;
        let &[start, test, step] = &clauses.split(';').collect::<Vec<_>>()[..] else { return None };
        let after =
            |clause: &'t str, operator| clause.trim().strip_prefix(counter)?.trim_start().strip_prefix(operator);
        let is_increment =
            step.split("++").map(str::trim).eq([counter, ""]) || step.split("++").map(str::trim).eq(["", counter]);
        Some(Spelling {
            from: start.split_once('=')?.1.trim(),
            to: after(test, if inclusive { "<=" } else { "<" })?.trim(),
            by: if is_increment { "1" } else { after(step, "+=")?.trim() },
        })
    }

    /// How far `end` lies past the first value.
    fn distance(&self, end: &str) -> String {
        if self.from == "0" { end.to_owned() } else { format!("{} - {}", grouped(end), grouped(self.from)) }
    }

    fn length(&self, inclusive: bool) -> String {
        let distance = self.distance(self.to);
        let extent = if inclusive { format!("{} + 1", grouped(&distance)) } else { distance };
        match &grouped(self.by)[..] {
            "1" => extent,
            by => format!("({} + {by} - 1) / {by}", grouped(&extent)),
        }
    }

    fn index(&self, counter: &str) -> String {
        match &grouped(self.by)[..] {
            "1" => self.distance(counter),
            by => format!("{} / {by}", grouped(&self.distance(counter))),
        }
    }
}

fn grouped(text: &str) -> String {
    let simple = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if simple { text.to_owned() } else { format!("({text})") }
}
