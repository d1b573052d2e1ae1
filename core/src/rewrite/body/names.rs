//! Which names a piece of text depends on, and what else could change their meaning.

use std::ops::Range;

use cranelift_entity::SecondaryMap;

use super::{Body, Gap, Part, each, just, within};
use crate::ir::*;
use crate::rewrite::Refusal;
use crate::rewrite::text::words;
use crate::source::{Fix, Span, Symbol};

pub struct Names<'a> {
    declarations: Vec<(Stmt, Symbol)>,
    /// The same, by name.
    declarers: Vec<(Symbol, Stmt)>,
    /// Statements that nothing may cross.
    fences: Vec<Stmt>,
    /// The calls that the end of a block or a jump makes, each with the name of the object that it ends.
    destructors: Vec<(Inst, Span)>,
    /// By where they end, inner ones first.
    reads: Vec<&'a Read>,
    /// By where they start, each with the furthest end of any so far.
    operands: Vec<(&'a ConditionalOperand, Inst)>,
    pub(super) conditions: SecondaryMap<Stmt, Option<u32>>,
}

impl<'a> Names<'a> {
    pub fn new(outline: &'a Outline) -> Names<'a> {
        let mut declarations = outline.declarations.clone();
        declarations.sort_by_key(|&(stmt, _)| stmt);
        let mut declarers: Vec<_> = declarations.iter().map(|&(stmt, name)| (name, stmt)).collect();
        declarers.sort();
        let mut conditions = SecondaryMap::new();
        outline.conditions.iter().zip(0..).for_each(|((stmt, _), index)| conditions[*stmt] = Some(index));
        let is_fence = |it: &Statement| matches!(it.kind, StatementKind::Unread | StatementKind::Context);
        let fences = outline.statements.iter().filter(|(_, it)| is_fence(it)).map(|(stmt, _)| stmt).collect();
        let mut reads: Vec<&Read> = outline.reads.iter().collect();
        reads.sort_by_key(|read| {
            (read.phrase.insts.end, std::cmp::Reverse(read.phrase.insts.start), read.phrase.span.range().len())
        });
        let mut operands: Vec<_> = outline.operands.iter().map(|it| (it, it.insts.end)).collect();
        operands.sort_by_key(|(it, _)| it.insts.start);
        (1..operands.len()).for_each(|index| operands[index].1 = operands[index].1.max(operands[index - 1].1));
        Names { declarations, declarers, fences, destructors: Vec::new(), reads, operands, conditions }
    }

    /// The statements up to `last` that declare `name`, from the latest.
    fn declarers_of(&self, name: Symbol, last: Stmt) -> impl Iterator<Item = Stmt> {
        let earlier = &self.declarers[..self.declarers.partition_point(|&it| it <= (name, last))];
        earlier.iter().rev().take_while(move |it| it.0 == name).map(|it| it.1)
    }
}

impl<'a> Body<'a> {
    /// Finds the calls that matter for more than their instructions show.
    pub(super) fn note_hidden_calls(&mut self) {
        let mut partly_read = SecondaryMap::<FuncId, Option<bool>>::new();
        for (id, inst) in self.function.insts.iter() {
            let (Op::Call(callee), Some(owner)) = (inst.op, self.owner(id)) else { continue };
            if !matches!(self.kind(owner), StatementKind::Simple | StatementKind::Declaration) {
                let name = self.span_of(id);
                let is_declared =
                    self.statement_around(name).is_some_and(|it| self.kind(it) == StatementKind::Declaration);
                self.names.destructors.extend(is_declared.then_some((id, name)));
            }
            let has_unread = |id: FuncId| {
                let function = &self.module.functions[id];
                !self.sources[function.span.file].builtin
                    && function.outline.statements.values().any(|it| it.kind == StatementKind::Unread)
            };
            // An `if constexpr` in the callee may go the other way for an instantiation that is not in the input.
            if self.is_template()
                && inst.args.iter().any(|&arg| self.function.ty(arg).space().is_some())
                && *partly_read[callee]
                    .get_or_insert_with(|| self.module.reached_from(&[callee]).into_iter().any(has_unread))
            {
                self.names.fences.push(owner);
            }
        }
        self.names.fences.sort_unstable();
    }

    pub fn mentions(&self, range: &Range<u32>) -> &[Symbol] {
        &self.outline.mentions[range.start as usize..range.end as usize]
    }

    pub fn declared_in(&self, stmts: &Range<Stmt>) -> &[(Stmt, Symbol)] {
        within(&self.names.declarations, stmts, |&(stmt, _)| stmt)
    }

    /// The innermost phrase that stands for the value that `inst` reads.
    pub fn read_around(&self, inst: Inst) -> Option<&'a Read> {
        let later = &self.names.reads[self.names.reads.partition_point(|read| read.phrase.insts.end <= inst)..];
        let end = self.statement(self.owner(inst)?).insts.end;
        later
            .iter()
            .take_while(|read| read.phrase.insts.end <= end)
            .find(|read| read.phrase.insts.start <= inst)
            .copied()
    }

    /// The operands of `?:`, `&&` and `||` that hold all of `insts`, from the innermost out.
    pub fn operands_around(&self, insts: Range<Inst>) -> impl Iterator<Item = &'a ConditionalOperand> {
        let operands = &self.names.operands;
        let started = operands[..operands.partition_point(|(it, _)| it.insts.start <= insts.start)].iter().rev();
        let near = started.take_while(move |&&(_, furthest)| insts.end <= furthest).map(|&(operand, _)| operand);
        near.filter(move |it| it.insts.contains(&insts.start) && insts.end <= it.insts.end)
    }

    /// The statement to whose end the names that `declarer` declares are visible.
    pub fn scope_of(&self, declarer: Stmt) -> Stmt {
        match self.statement(declarer) {
            Statement { kind: StatementKind::Declaration, parent: Some(parent), .. } => *parent,
            _ => declarer,
        }
    }

    /// The statements that declare a `name` whose scope holds `stmt`, from the innermost out.
    pub fn declarers(&self, name: Symbol, stmt: Stmt) -> impl Iterator<Item = Stmt> {
        self.names.declarers_of(name, stmt).filter(move |&declarer| self.contains(self.scope_of(declarer), stmt))
    }

    /// Refuses to lift a declaration to `gap` where its names would then hide or clash with others.
    pub fn check_wider_scope(&self, declaration: Stmt, gap: &Gap) -> Result<(), Refusal> {
        let (own, scope) = (self.statement(declaration), self.statement(gap.scope));
        let old_end = self.statement(self.scope_of(declaration)).mentions.end;
        for &(_, name) in self.declared_in(&just(declaration)) {
            let spelling = &self.module.symbols[name];
            // A block shares its scope with the parameters or the `for` variable ahead of it.
            let outer = self.declarers(name, gap.scope).any(|it| Some(self.scope_of(it)) == scope.parent);
            let parameter = scope.parent.is_none() && self.parameter(spelling).is_some();
            let sibling = self
                .names
                .declarers_of(name, self.subtree(gap.scope).end)
                .any(|it| it != declaration && self.scope_of(it) == gap.scope);
            let gained = [gap.mention..own.mentions.start, old_end..scope.mentions.end];
            if outer || parameter || sibling || gained.iter().any(|range| self.mentions(range).contains(&name)) {
                return Err(self.refuse(own.span, format_args!("would clash with another `{spelling}` if it moved up")));
            }
        }
        Ok(())
    }

    /// The variable that holds the parameter called `name`.
    pub fn parameter(&self, name: &str) -> Option<Slot> {
        let start = self.outline.statements.values().next()?.span.start;
        let mut slots = self.function.slots.iter().take_while(|(_, slot)| slot.span.start < start);
        slots.find(|(_, slot)| slot.name.as_deref() == Some(name)).map(|(slot, _)| slot)
    }

    /// Refuses to carry `part` over `stmts` and the text `crossed` where those hold something that the
    /// instructions do not show: code that was not read, or the preprocessor at work.
    pub fn check_crossing(&self, part: &Part, stmts: &Range<Stmt>, crossed: Span) -> Result<(), Refusal> {
        if part.span.file != crossed.file {
            return Err(self.refuse(part.span, "is in another file"));
        }
        if let Some(&fence) = within(&self.names.fences, stmts, |&stmt| stmt).first() {
            let reason = match self.kind(fence) {
                StatementKind::Context => "changes what the names after it mean",
                StatementKind::Unread => "was not read, so nothing can move across it",
                _ => "calls a template with code that this instantiation leaves out, which may write to its arguments",
            };
            return Err(self.refuse(self.statement(fence).span, reason));
        }
        if let Some(variable) = self.destroyed_later(part) {
            return Err(self.refuse(variable, "has a destructor, which would run at another time"));
        }
        for directive in self.module.directives.iter().filter(|directive| crossed.contains(directive.span)) {
            let reason = match directive.kind {
                DirectiveKind::LoopHint => continue,
                DirectiveKind::Macro(name)
                    if !part.span.contains(directive.span) && !self.may_expand(part.span, name) =>
                {
                    continue;
                }
                DirectiveKind::Macro(_) => "changes a macro that the moved text may use",
                DirectiveKind::Conditional { .. } => "is in the way: another build may have other code there",
                DirectiveKind::Other => "is in the way",
            };
            return Err(self.refuse(directive.span, reason));
        }
        self.check_nothing_assumed(stmts, crossed)
    }

    /// The name of an object that `part` declares, and whose destructor runs after it.
    fn destroyed_later(&self, part: &Part) -> Option<Span> {
        let destroys = |&&(call, name): &&(Inst, Span)| part.span.contains(name) && !part.insts.contains(&call);
        self.names.destructors.iter().find(destroys).map(|&(_, name)| name)
    }

    /// Whether the text has the word `name`, or any macro's definition does.
    fn may_expand(&self, text: Span, name: Symbol) -> bool {
        let others =
            self.module.directives.iter().filter(|it| matches!(it.kind, DirectiveKind::Macro(other) if other != name));
        let mut texts = std::iter::once(text).chain(others.map(|directive| directive.span));
        texts.any(|span| words(self.sources.bytes(span)).any(|word| word == self.module.symbols[name].as_bytes()))
    }

    fn check_nothing_assumed(&self, stmts: &Range<Stmt>, crossed: Span) -> Result<(), Refusal> {
        for assumption in self.module.kernels.iter().flat_map(|kernel| &kernel.assumptions) {
            let Fix::Declare(name) = &assumption.fix else { continue };
            let Some(symbol) = self.module.symbols.find(name.rsplit("::").next().unwrap_or(name)) else { continue };
            let uses_it = |it: &&Statement| crossed.contains(it.span) && self.mentions(&it.mentions).contains(&symbol);
            if let Some(user) = each(stmts).map(|stmt| self.statement(stmt)).rfind(uses_it) {
                return Err(self.refuse(user.span, format_args!("uses `{name}`, which is not defined here")));
            }
        }
        Ok(())
    }

    /// `stem`, or `stem` with a number, such that neither the input nor `taken` has that name.
    pub fn fresh_name(&self, stem: &str, taken: &[String]) -> String {
        let is_free = |name: &String| self.module.symbols.find(name).is_none() && !taken.contains(name);
        let latest = taken.iter().rev().find_map(|name| name.strip_prefix(stem)?.parse::<u32>().ok());
        std::iter::once(stem.to_owned())
            .chain((latest.map_or(2, u64::from)..).map(|n| format!("{stem}{n}")))
            .find(is_free)
            .unwrap_or_default()
    }
}
