//! Statements, their outline, and what is left of one that cannot be read.

use super::function::Label;
use super::operand::Object;
use super::*;
use crate::ir::{Block, Exit, StatementKind};

impl<'a> Lowerer<'a> {
    pub(super) fn span_of(&self, tokens: Tokens) -> Span {
        self.tokens[tokens.start as usize].span.to(self.tokens[(tokens.end.max(tokens.start + 1) - 1) as usize].span)
    }

    pub(super) fn begin_statement(&mut self, kind: StatementKind, tokens: Tokens) -> ir::Stmt {
        let (span, mentions, frame) = (self.span_of(tokens), self.mentions_in(tokens), &mut *self.frame);
        frame.contract = !self.tokens[tokens.start as usize].has(Token::NO_CONTRACTION);
        frame.builder.begin_statement(kind, span, mentions.unwrap_or_default())
    }

    /// Never fails: what goes wrong is reported, and the statement may then do anything.
    pub(super) fn statement(&mut self, statement: &Stmt<'a>) {
        if let StmtKind::Labelled(statements) = statement.kind {
            return statements.iter().for_each(|statement| self.statement(statement));
        }
        let (outlined, span) =
            (self.begin_statement(outline_kind(statement), statement.tokens), self.span_of(statement.tokens));
        self.frame.builder.outline.statements[outlined].follows = self.tokens[statement.lead as usize - 1].span.end;
        let outer_results = self.frame.call_results.len();
        self.skipped_inside(statement);
        if self
            .tolerate(span, statement.tokens, |this| this.nested(span, |this| this.statement_kind(statement, span)))
            .is_none()
        {
            self.frame.builder.outline.statements[outlined].kind = StatementKind::Unread;
        }
        self.skipped_before(statement.tokens.end);
        self.frame.call_results.truncate(outer_results);
        self.frame.builder.end_statement(outlined);
    }

    /// Runs `work`, which lowers `tokens`. If it fails, puts an operation that may do anything in the place of what it emitted.
    pub(super) fn tolerate<T>(
        &mut self,
        span: Span,
        tokens: Tokens,
        work: impl FnOnce(&mut Self) -> Fallible<'a, T>,
    ) -> Option<T> {
        let builder = &self.frame.builder;
        let (block, length, origin) =
            (builder.block, builder.function.blocks[builder.block].insts.len(), builder.origin);
        let fault = work(self).map_err(|fault| {
            let builder = &mut self.frame.builder;
            builder.function.blocks[block].insts.truncate(length);
            (builder.block, builder.origin) = (block, origin);
            self.unread(fault, span, tokens);
        });
        fault.ok()
    }

    pub(super) fn unread(&mut self, fault: &'a Fault<'a>, span: Span, tokens: Tokens) {
        self.past_limit = None;
        self.report_fault(fault, span);
        self.unknown_effect(&[]);
        self.unread_text(&self.tokens[tokens.range()], span, ir::Cause::Error, true);
    }

    pub(super) fn unknown_effect(&mut self, results: &[Type]) -> Args {
        let op = self.unknown_op("unread code");
        self.frame.builder.inst(op, ir::Flags::default(), &[], results)
    }

    fn statement_kind(&mut self, statement: &Stmt<'a>, span: Span) -> Fallible<'a, ()> {
        match statement.kind {
            StmtKind::Empty | StmtKind::Fallthrough | StmtKind::Labelled(_) => {}
            StmtKind::Expr(expr) => {
                let first = self.next_inst();
                self.expr(&expr).and_then(|result| self.discard_unless_assigned(result, &expr))?;
                self.note_assignment(&expr, first);
            }
            StmtKind::Declaration(declarations) => self.local_declarations(declarations)?,
            StmtKind::Block(statements) => self.in_block(|this| {
                for inner in statements {
                    this.skipped_statements(inner.lead);
                    this.statement(inner);
                }
                this.skipped_statements(statement.tokens.end - 1);
            }),
            StmtKind::If(arms, otherwise) => self.in_block(|this| this.if_ladder(arms, otherwise, statement.tokens))?,
            StmtKind::Loop(looped) => self.in_block(|this| this.any_loop(looped, span))?,
            StmtKind::Switch(arm) => self.in_block(|this| this.switch(arm)),
            StmtKind::Case(values) => self.case(values, span)?,
            StmtKind::Label(name) => {
                let block = self.label(name, None, span)?;
                self.jump(block, block);
            }
            StmtKind::Goto(name) => {
                for object in self.frame.cleanups.clone() {
                    self.skip_destructor(object.ty, &[object.place.pointer], span);
                }
                self.label(name, Some(span), span).map(|block| self.leave(Exit::Jump(block.into())))?
            }
            StmtKind::Break | StmtKind::Continue => self.leave_loop(matches!(statement.kind, StmtKind::Break), span)?,
            StmtKind::Return(value) => self.return_statement(value.as_ref(), span)?,
            StmtKind::Asm(asm) => self.asm(asm, span)?,
            StmtKind::Unread(fault) => return Err(fault),
        }
        Ok(())
    }

    pub(super) fn discard_unless_assigned(&mut self, result: Operand<'a>, expr: &Expr<'a>) -> Fallible<'a, ()> {
        if matches!(expr.kind, ExprKind::Assign(..) | ExprKind::Prefix(sym::INCREMENT | sym::DECREMENT, _)) {
            Ok(())
        } else {
            self.discard(result)
        }
    }

    /// Runs `work` in a scope of its own, and destroys the variables that it declares.
    pub(super) fn in_block<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (cleanups, origin) = (self.frame.cleanups.len(), self.frame.builder.origin);
        self.frame.depth += 1;
        let result = self.within_new(work);
        self.frame.depth -= 1;
        self.frame.builder.origin = origin;
        self.run_cleanups(cleanups);
        self.frame.cleanups.truncate(cleanups);
        result
    }

    pub(super) fn run_cleanups(&mut self, from: usize) {
        for at in (from..self.frame.cleanups.len()).rev() {
            let object = self.frame.cleanups[at];
            self.tolerate(object.span, Tokens::default(), |this| this.destroy(object));
        }
    }

    /// Ends the current block with a jump, and goes on in `next`.
    pub(super) fn jump(&mut self, to: Block, next: Block) {
        self.frame.builder.exit(Exit::Jump(to.into()), next);
    }

    /// Ends the current block, and goes on in one that nothing leads to.
    pub(super) fn leave(&mut self, exit: Exit) {
        let next = self.frame.builder.new_block();
        self.frame.builder.exit(exit, next);
    }

    /// The label's block, for a `goto` or else for the label itself.
    fn label(&mut self, name: Symbol, goto: Option<Span>, span: Span) -> Fallible<'a, Block> {
        let frame = &mut *self.frame;
        let label =
            frame.labels.entry(name).or_insert_with(|| Label { block: frame.builder.new_block(), missing: Some(span) });
        let block = label.block;
        match goto.is_some() || label.missing.take().is_some() {
            true => Ok(block),
            false => self.fail(span, format!("there is already a label `{}`", self.word(name))),
        }
    }

    fn return_statement(&mut self, value: Option<&Expr<'a>>, span: Span) -> Fallible<'a, ()> {
        let Some(instance) = self.frame.instance else { return self.fail(span, "there is no function to return from") };
        let written = &instance.function.decl.ty.returns;
        let by_reference = instance
            .returns
            .get()
            .map_or(matches!(written.kind, TypeKind::Reference { .. }), |ty| ty.referent().is_some());
        let operand = match value {
            Some(value) if by_reference => self.lvalue(value)?,
            Some(value) => self.expr(value)?,
            None => Operand::void(span),
        };
        let returns = match (instance.returns.get(), value) {
            (Some(known), _) => known,
            (None, value) => {
                let deduced = match (written.kind, value) {
                    (TypeKind::AutoExactly(_), Some(value)) => {
                        self.constrained(written, Some(self.exact_type(&operand, value)))?
                    }
                    _ => self.deduce_auto(written, &operand)?,
                };
                self.set_return_type(deduced.unqualified(), span).map(|()| deduced.unqualified())?
            }
        };
        let mut values = Args::new();
        match self.frame.result {
            Some(place) => self.initialize_from(Object { ty: returns, place, span }, operand)?,
            None => self.pass(operand, returns, &mut values)?,
        }
        self.run_cleanups(0);
        self.leave(self.frame.epilogue.map_or(Exit::Return(values), |block| Exit::Jump(block.into())));
        Ok(())
    }

    /// `({ ...; value; })`
    pub(super) fn block_value(&mut self, statements: &'a [Stmt<'a>], span: Span) -> Fallible<'a, Operand<'a>> {
        self.in_block(|this| {
            let (before, value) = match statements {
                [before @ .., Stmt { kind: StmtKind::Expr(value), .. }] => (before, Some(value)),
                all => (all, None),
            };
            before.iter().for_each(|statement| this.statement(statement));
            value.map_or(Ok(Operand::void(span)), |value| {
                this.expr(value).and_then(|value| this.decay(value)).and_then(|value| this.rvalue(value))
            })
        })
    }
}

fn outline_kind(statement: &Stmt) -> StatementKind {
    match statement.kind {
        StmtKind::Empty | StmtKind::Expr(_) | StmtKind::Asm(_) => StatementKind::Simple,
        StmtKind::Declaration([Decl::UsingNamespace(_)]) => StatementKind::Context,
        StmtKind::Declaration(_) => StatementKind::Declaration,
        StmtKind::Block(_) | StmtKind::Labelled(_) => StatementKind::Block,
        StmtKind::If(..) => StatementKind::If,
        StmtKind::Loop(_) => StatementKind::Loop,
        StmtKind::Switch(_) => StatementKind::Switch,
        StmtKind::Label(_) | StmtKind::Case(_) => StatementKind::Label,
        StmtKind::Goto(_) | StmtKind::Break | StmtKind::Continue | StmtKind::Return(_) => StatementKind::Jump,
        StmtKind::Fallthrough => StatementKind::Fallthrough,
        StmtKind::Unread(_) => StatementKind::Unread,
    }
}
