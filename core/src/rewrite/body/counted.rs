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

impl Body<'_> {
    pub fn counted(&self, stmt: Stmt) -> Option<Counted> {
        let &[init, inner] = &self.children(stmt).collect::<Vec<_>>()[..] else { return None };
        let (whole, condition) = (self.statement(stmt), self.condition(stmt).filter(|it| it.exact)?);
        let leaves = |to| to == Destination::Past(stmt);
        let inside = self.subtree(stmt);
        let regular = self.jumps_in(&inside).iter().all(|jump| self.stays_in(jump, &inside) && !leaves(jump.to));
        let head = Span { end: self.statement(inner).span.start, ..whole.span };
        if whole.kind != StatementKind::Loop
            || !regular
            || self.side_entry(&inside).is_some()
            || !head.contains(condition.span)
        {
            return None;
        }

        let &[first] =
            self.uses(&self.statement(init).insts).iter().filter(|it| it.writes).collect::<Vec<_>>().as_slice()
        else {
            return None;
        };
        let (counter, name) = (first.slot, self.slot_name(first.slot));
        // The head may do nothing but set the counter and step it, and the body may not touch it.
        let in_body = |inst| self.statement(inner).insts.contains(&inst);
        let writes = self.uses(&whole.insts).iter().filter(|it| it.writes && (it.slot == counter || !in_body(it.inst)));
        let &[_, step] = writes.collect::<Vec<_>>().as_slice() else { return None };
        if self.kind(init) != StatementKind::Declaration || step.slot != counter || in_body(step.inst) {
            return None;
        }
        let stored = |inst: Inst| self.function.insts[inst].args.get(1).copied();
        let constant = |value: Value| Some(self.function.ty(value).signed(self.constant(value)?));
        let (_, test) = self.insts(&condition.insts).next_back()?;
        let advance = self.function.producer(stored(step.inst)?)?;
        let (Op::Compare(compare), Op::Binary(Binary::Add)) = (test.op, advance.op) else { return None };
        let (from, to, by) = (constant(stored(first.inst)?)?, constant(test.args[1])?, constant(advance.args[1])?);

        let text = self.sources.text(head);
        let clauses = text.trim_end().strip_prefix("for")?.trim_start().strip_prefix('(')?.strip_suffix(')')?;
        let &[start, bound, stride] = clauses.split(';').collect::<Vec<_>>().as_slice() else { return None };
        let start = start.split_once('=')?.1.trim();
        let bound = bound.trim().strip_prefix(name)?.trim_start().strip_prefix('<')?;
        let inclusive = matches!(compare, Compare::SLe | Compare::ULe);
        let bound = if inclusive { bound.strip_prefix('=')? } else { bound }.trim();
        let stride = match stride.split_whitespace().collect::<String>() {
            step if step == format!("{name}++") || step == format!("++{name}") => "1".to_owned(),
            _ => stride.trim().strip_prefix(name)?.trim_start().strip_prefix("+=")?.trim().to_owned(),
        };
        let spelled = [start, bound, &stride];
        if by < 1 || to < from + i64::from(!inclusive) || !spelled.iter().all(|text| self.is_constant_text(text)) {
            return None;
        }

        let beyond =
            |end: &str| if start == "0" { end.to_owned() } else { format!("{} - {}", grouped(end), grouped(start)) };
        let extent = if inclusive { format!("{} + 1", grouped(&beyond(bound))) } else { beyond(bound) };
        let (length, index) = match grouped(&stride).as_str() {
            "1" => (extent, beyond(name)),
            by => (format!("({} + {by} - 1) / {by}", grouped(&extent)), format!("{} / {by}", grouped(&beyond(name)))),
        };
        let count = (to.abs_diff(from) + u64::from(inclusive)).div_ceil(by as u64);
        let literal = spelled.iter().all(|text| text.parse::<i64>().is_ok());
        Some(Counted { stmt, counter, head, count, length: if literal { count.to_string() } else { length }, index })
    }

    /// Whether the text can size an array. A true constant has no slot; a variable may only happen to be one.
    fn is_constant_text(&self, text: &str) -> bool {
        let is_variable = |word: &[u8]| self.function.slots.keys().any(|slot| self.slot_name(slot).as_bytes() == word);
        !["//", ",", "&&", "||"].iter().any(|mark| text.contains(mark)) && !words(text.as_bytes()).any(is_variable)
    }
}

fn grouped(text: &str) -> String {
    let simple = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if simple { text.to_owned() } else { format!("({text})") }
}
