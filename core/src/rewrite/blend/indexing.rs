//! Whether a statement's accesses to an array can be made ahead of it and after it.

use crate::ir::*;
use crate::rewrite::body::{Body, Nature, Use, Variable, just};
use crate::rewrite::declaration::{Declaration, check_one_entry};
use crate::rewrite::occurrences::Occurrence;
use crate::rewrite::tokens::{Token, between_commas, tokens};
use crate::rewrite::{Refusal, macros, spell};
use crate::source::Span;

/// One statement with variable indices into the array.
pub struct Indexing<'a> {
    pub body: &'a Body<'a>,
    pub array: &'a Variable<'a>,
    pub declaration: &'a Declaration,
    pub stmt: Stmt,
    pub found: &'a [Occurrence<'a>],
    /// Its text and instructions, those of the statements inside it aside.
    pub text: Phrase,
}

impl<'a> Indexing<'a> {
    pub fn new(
        body: &'a Body<'a>,
        array: &'a Variable<'a>,
        declaration: &'a Declaration,
        stmt: Stmt,
        found: &'a [Occurrence<'a>],
    ) -> Indexing<'a> {
        let Statement { span, insts, mentions, .. } = body.statement(stmt).clone();
        let text = body.condition(stmt).cloned().unwrap_or(Phrase { span, insts, mentions, exact: true });
        Indexing { body, array, declaration, stmt, found, text }
    }

    /// The statement in whose head the occurrences lie, unless that is the plain test of an `if`.
    pub fn head(&self) -> Option<Stmt> {
        let (body, stmt) = (self.body, self.stmt);
        let is_clause =
            |&parent: &Stmt| body.kind(parent) != StatementKind::Block && !body.arms(parent).contains(&stmt);
        let is_plain_if = || {
            body.condition(stmt).is_some_and(|test| test.exact)
                && body.declared_in(&just(stmt)).is_empty()
                && body.children(stmt).eq(body.arms(stmt))
        };
        let own = match body.kind(stmt) {
            StatementKind::Loop | StatementKind::Switch => Some(stmt),
            StatementKind::If => Some(stmt).filter(|_| !is_plain_if()),
            _ => None,
        };
        own.or(body.statement(stmt).parent.filter(is_clause))
    }

    /// A head may only read the array, and only in C++, which has lambdas.
    pub fn check_head(&self, headed: Stmt) -> Result<(), Refusal> {
        let (body, statement) = (self.body, self.body.statement(headed));
        let in_head = |it: &&Use| !body.arms(headed).iter().any(|&arm| body.statement(arm).insts.contains(&it.inst));
        let mut uses = body.uses_of(self.array.slot, &statement.insts).iter().filter(in_head);
        let only_reads =
            uses.all(|it| body.variable_read(it.inst).is_some()) && self.found.iter().all(|it| !it.is_addressed);
        if !only_reads || !spell::is_cpp(body) || statement.span.contains(self.array.span) {
            let reason = "is in the head of a statement, which has no room for selects";
            return Err(body.refuse(self.found[0].through(1), reason));
        }
        self.check_entry(headed)
    }

    /// An arm gets braces, so its new declarations are in nobody else's way.
    fn check_entry(&self, stmt: Stmt) -> Result<(), Refusal> {
        let is_arm = self.body.statement(stmt).parent.is_some_and(|it| self.body.kind(it) != StatementKind::Block);
        if is_arm && self.body.side_entry(&self.body.subtree(stmt)).is_none() {
            Ok(())
        } else {
            check_one_entry(self.body, stmt)
        }
    }

    /// Gives the token after the first occurrence, where the statement stores to that.
    pub fn check(&self) -> Result<Option<&str>, Refusal> {
        let Indexing { body, array, text: Phrase { span, ref insts, .. }, .. } = *self;
        if body.kind(self.stmt) == StatementKind::Block {
            return Err(body.refuse(self.found[0].through(1), "is in no statement of its own"));
        }
        self.check_entry(self.stmt)?;
        let all = tokens(body.sources, span);
        self.check_occurrences(&all)?;
        let uses = body.uses_of(array.slot, insts);
        if let Some(call) = uses.iter().find(|it| matches!(body.function.insts[it.inst].op, Op::Call(_))) {
            return Err(body.refuse(body.span_of(call.inst), format_args!("takes `{}` by reference", array.name)));
        }
        match uses.iter().filter(|it| it.writes).collect::<Vec<_>>()[..] {
            [] => Ok(None),
            [write] if let Some(start) = self.stored_element(write.inst, &all) => {
                let (first, rank) = (&self.found[0], self.declaration.lengths.len());
                let operator = all.iter().find(|token| token.span.start >= first.through(rank).end);
                Ok(operator.filter(|_| start == first.name).map(|token| token.text))
            }
            _ => Err(body.refuse(span, format_args!("stores to `{}` in the middle of an expression", array.name))),
        }
    }

    fn check_occurrences(&self, all: &[Token]) -> Result<(), Refusal> {
        let (body, rank) = (self.body, self.declaration.lengths.len());
        for (number, occurrence) in self.found.iter().enumerate() {
            let whole = occurrence.through(rank);
            if occurrence.is_addressed {
                return Err(body.refuse(whole, "has its address taken"));
            }
            let holds_next = self.found.get(number + 1).is_some_and(|next| whole.contains(next.name));
            if holds_next || !self.text.span.contains(whole) {
                return Err(
                    body.refuse(whole, format_args!("has `{}` in its own index, or is in a macro", self.array.name))
                );
            }
            occurrence.subscripts[..rank].iter().try_for_each(|&index| self.check_index(index, all))?;
        }
        Ok(())
    }

    /// The array's name that the statement starts with, where `write` goes to that element and comes last.
    fn stored_element(&self, write: Inst, all: &[Token]) -> Option<Span> {
        let start = all.iter().find(|token| !["++", "--"].contains(&token.text))?;
        let is_whole_statement = between_commas(all).len() == 1 && self.stores_to(start, all);
        (start.text == self.array.name && self.is_last(write) && is_whole_statement).then_some(start.span)
    }

    /// Whether the statement is an assignment, an increment or a decrement of what it starts with.
    fn stores_to(&self, start: &Token, all: &[Token]) -> bool {
        let mut depth = 0;
        let mut outside = all.iter().filter(|token| token.span.start > start.span.start).filter(|token| {
            depth += token.nesting();
            depth == 0 && token.text != "]"
        });
        let is_store = |text: &str| {
            ["++", "--"].contains(&text) || text.ends_with('=') && !["==", "!=", "<=", ">="].contains(&text)
        };
        let next = outside.find(|token| token.text != "." && !token.is_name()).map_or("", |token| token.text);
        self.body.kind(self.stmt) == StatementKind::Simple && (is_store(next) || next == ";" && is_store(all[0].text))
    }

    fn is_last(&self, inst: Inst) -> bool {
        let later = just(inst).end..self.text.insts.end;
        self.body.uses(&later).is_empty() && self.body.events(&later).is_empty()
    }

    pub fn assigns(&self, name: &str) -> bool {
        self.body.uses(&self.text.insts).iter().any(|it| it.writes && self.body.slot_name(it.slot) == name)
    }

    /// The index is evaluated ahead of its statement, so nothing else in that may come first or skip it.
    fn check_index(&self, index: Span, all: &[Token]) -> Result<(), Refusal> {
        let (body, insts) = (self.body, &self.text.insts);
        let inside = tokens(body.sources, index);
        let is_inside = |it: &Use| index.contains(body.span_of(it.inst));
        let names: Vec<&[u8]> = macros::words_behind(body.analysis, body.sources.bytes(index)).collect();
        // A reference hides a use from the names, and a macro around the index hides its place from the instructions.
        let shares = body.uses(insts).iter().filter(|it| it.writes && !self.is_last(it.inst)).any(|write| {
            let uses = body.uses_of(write.slot, insts);
            let is_in_index = uses.iter().any(is_inside) || names.contains(&body.slot_name(write.slot).as_bytes());
            is_in_index && !uses.iter().all(is_inside)
        });
        let mut declared = body.declared_in(&just(self.stmt)).iter();
        let declares = declared.any(|&(_, name)| names.contains(&body.module.symbols[name].as_bytes()));
        let is_sequenced =
            all.iter().any(|token| ["?", "&&", "||"].contains(&token.text) && !index.contains(token.span))
                || macros::may_skip(body.analysis, body.sources.bytes(self.text.span));
        let has_effects = body.events(insts).iter().any(|it| it.writes && !self.is_last(it.inst))
            || body.insts(insts).any(|(_, inst)| body.nature(inst) >= Nature::Fixed);
        if shares || declares || !self.is_harmless(&inside) && (is_sequenced || has_effects) {
            return Err(body.refuse(index, "cannot be evaluated ahead of the rest of its statement"));
        }
        Ok(())
    }

    /// Whether an index only does arithmetic that cannot fail, on variables whose uses are all in sight.
    fn is_harmless(&self, index: &[Token]) -> bool {
        const OPERATORS: [&str; 11] = ["+", "-", "*", "&", "|", "^", "~", "<<", ">>", "(", ")"];
        let body = self.body;
        let is_local = |name: &str| body.uses(&self.text.insts).iter().any(|it| body.slot_name(it.slot) == name);
        let is_number = |token: &Token| token.text.starts_with(|it: char| it.is_ascii_digit());
        index.iter().enumerate().all(|(at, token)| match token.text {
            "*" => at > 0 && (index[at - 1].is_name() || is_number(&index[at - 1])),
            "/" | "%" => index.get(at + 1).is_some_and(is_number),
            "(" => at == 0 || !index[at - 1].is_name(),
            name if token.is_name() => is_local(name),
            text => is_number(token) || OPERATORS.contains(&text),
        })
    }

    /// The `if` with no `else` that controls this store alone, where the selects can go around it.
    pub fn mask(&self) -> Option<Stmt> {
        let body = self.body;
        let mut arm = self.stmt;
        let mut outer = body.statement(arm).parent?;
        if body.kind(outer) == StatementKind::Block && body.children(outer).count() == 1 {
            (arm, outer) = (outer, body.statement(outer).parent?);
        }
        let test = body
            .condition(outer)
            .filter(|_| body.kind(outer) == StatementKind::If && body.children(outer).eq([arm]))?;
        let is_quiet = body.uses(&test.insts).iter().all(|it| !it.writes && it.slot != self.array.slot);
        let is_harmless =
            |it: &Occurrence| it.subscripts.iter().all(|&index| self.is_harmless(&tokens(body.sources, index)));
        let is_declarable = check_one_entry(body, outer).is_ok();
        // The condition may be all that says that an index has been set.
        let is_set = |slot| body.all_uses(slot).iter().any(|it| it.writes && body.precedes(it.inst, test.insts.start));
        let is_ready =
            body.uses(&self.text.insts).iter().all(|it| it.writes || it.slot == self.array.slot || is_set(it.slot));
        (is_quiet && is_ready && is_declarable && self.found.iter().all(is_harmless)).then_some(outer)
    }
}
