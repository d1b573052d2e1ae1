//! `if`, `switch`, and the operators that evaluate only some of their operands.
//!
//! Such an operand is lowered into a block of its own. If all it does is arithmetic on local
//! variables, it then moves back in line and a select replaces the branch.

use super::loops::Exits;
use super::*;
use crate::ir::{Binary, Block, Exit, Inst, Phrase, StatementKind};

/// The most instructions that are run for an operand whose value may not be wanted.
const MOST_SPECULATED: usize = 16;

pub struct Case<'a> {
    /// None for `default`, and two for a range.
    values: &'a [Expr<'a>],
    block: Block,
    scope: Scope,
    span: Span,
}

/// Code that is not yet joined to the function.
#[derive(Clone, Copy)]
struct Detached {
    first: Block,
    last: Block,
    /// The first and the next after the last of the instructions that were most recently added.
    insts: (Inst, Inst),
}

impl<'a> Lowerer<'a> {
    fn branch(&mut self, on: Value, [yes, no]: [Block; 2], next: Block) {
        self.frame.builder.exit(Exit::Branch(on, [yes.into(), no.into()]), next);
    }

    pub(super) fn truth(&mut self, expr: &Expr<'a>) -> Fallible<'a, Value> {
        self.expr(expr).and_then(|operand| self.scalar_value(operand, Scalar::Bool))
    }

    /// Branches on the test of the open statement, and goes on in `next`. One that cannot be read may go either way.
    pub(super) fn branch_on(&mut self, test: &Expr<'a>, targets: [Block; 2], next: Block) {
        self.frame.builder.at(test.span);
        let first = self.next_inst();
        let on = self.tolerate(test.span, test.tokens, |this| this.short_circuit(test, targets));
        let on = on.unwrap_or_else(|| self.unknown_effect(&[Type::Bool])[0]);
        self.frame.builder.condition(self.phrase(test.tokens, first..self.next_inst()));
        self.branch(on, targets, next);
    }

    /// Leaves for a target as soon as a run of `&&` or `||` is decided, and gives the last value to branch on.
    fn short_circuit(&mut self, test: &Expr<'a>, [yes, no]: [Block; 2]) -> Fallible<'a, Value> {
        let ExprKind::Chain(first, links @ [.., (operator @ (sym::AND_AND | sym::OR_OR), _)]) = test.kind else {
            return self.truth(test);
        };
        let (before, run) = links.split_at(links.iter().rposition(|link| link.0 != *operator).map_or(0, |at| at + 1));
        let (start, is_and) = (self.next_inst(), *operator == sym::AND_AND);
        let mut holds = self.chain(first, before).and_then(|first| self.scalar_value(first, Scalar::Bool))?;
        for (_, operand) in run {
            let so_far = Tokens { start: first.tokens.start, end: operand.tokens.start - 1 };
            let (next, code) = self.detached(None, |this| this.truth(operand))?;
            holds = if self.speculate(&[code]) {
                self.binary(if is_and { Binary::And } else { Binary::Or }, holds, next)
            } else {
                self.record_operand(code.insts.0..code.insts.1, &self.phrase(so_far, start..code.insts.0), is_and);
                self.branch(holds, if is_and { [code.first, no] } else { [yes, code.first] }, code.last);
                next
            };
        }
        Ok(holds)
    }

    /// Runs `work` at the end of `code`, or in a new block.
    fn detached<T>(
        &mut self,
        code: Option<Detached>,
        work: impl FnOnce(&mut Self) -> Fallible<'a, T>,
    ) -> Fallible<'a, (T, Detached)> {
        let first = code.map_or_else(|| self.frame.builder.new_block(), |code| code.first);
        let outer = std::mem::replace(&mut self.frame.builder.block, code.map_or(first, |code| code.last));
        let (start, result) = (self.next_inst(), work(self)?);
        let last = std::mem::replace(&mut self.frame.builder.block, outer);
        Ok((result, Detached { first, last, insts: (start, self.next_inst()) }))
    }

    /// Moves all of `pieces` in line if none can fault or have an effect.
    fn speculate(&mut self, pieces: &[Detached]) -> bool {
        let (here, function) = (self.frame.builder.block, &mut self.frame.builder.function);
        let is_harmless = |&inst: &ir::Inst| match function.insts[inst].op {
            Op::Load(access) => !access.volatile && matches!(function.def(function.insts[inst].args[0]), Def::Slot(_)),
            Op::Binary(Binary::SDiv | Binary::UDiv | Binary::SRem | Binary::URem | Binary::FDiv)
            | Op::Math(_)
            | Op::Opaque(_) => false,
            op => op.effects(|_| ir::Effects::ANY) == ir::Effects::NONE,
        };
        let can_move = |code: &Detached| {
            let insts = &function.blocks[code.first].insts;
            code.first == code.last && insts.len() <= MOST_SPECULATED && insts.iter().all(is_harmless)
        };
        let moves = pieces.iter().all(can_move);
        for code in pieces.iter().filter(|_| moves) {
            let insts = std::mem::take(&mut function.blocks[code.first].insts);
            function.blocks[here].insts.extend(insts);
        }
        moves
    }

    /// `left && right` or `left || right`, as a value.
    pub(super) fn logical(
        &mut self,
        operator: Symbol,
        left: Value,
        written: &Phrase,
        right: &Expr<'a>,
    ) -> Fallible<'a, Operand<'a>> {
        let (span, is_and) =
            (right.span.to(if written.exact { written.span } else { right.span }), operator == sym::AND_AND);
        let (right, code) = self.detached(None, |this| this.truth(right))?;
        if self.speculate(&[code]) {
            return Ok(Operand::single(
                Scalar::Bool,
                self.binary(if is_and { Binary::And } else { Binary::Or }, left, right),
                span,
            ));
        }
        self.record_operand(code.insts.0..code.insts.1, written, is_and);
        let decided = self.detached(None, |this| Ok(this.literal(Scalar::Bool, (!is_and).into(), span)))?;
        let undecided = (Operand::single(Scalar::Bool, right, span), code);
        self.join(left, if is_and { [undecided, decided] } else { [decided, undecided] }, span)
    }

    /// Branches to two arms that give values of one type, which meet in a temporary.
    fn join(&mut self, on: Value, arms: [(Operand<'a>, Detached); 2], span: Span) -> Fallible<'a, Operand<'a>> {
        let ty = arms[0].0.ty;
        let result = (ty.kind != Kind::Void).then(|| self.temporary(ty, span)).transpose()?;
        let (after, firsts) = (self.frame.builder.new_block(), [arms[0].1.first, arms[1].1.first]);
        for (value, code) in arms {
            self.detached(Some(code), |this| {
                result.map(|result| this.write(result, value)).transpose()?;
                this.jump(after, after);
                Ok(())
            })?;
        }
        self.branch(on, firsts, after);
        Ok(result.map_or(Operand::void(span), Operand::from))
    }

    /// With `as_object`, two objects of one type give an object.
    pub(super) fn conditional(
        &mut self,
        [test, yes, no]: &'a [Expr<'a>; 3],
        as_object: bool,
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        let (start, tokens, test) = (self.next_inst(), test.tokens, self.expr(test)?);
        if test.ty.vector().is_some() {
            let (yes, no) = (self.expr(yes)?, self.expr(no)?);
            return self.select_by_lane(test, yes, no, span);
        }
        let on = self.scalar_value(test, Scalar::Bool)?;
        let condition = self.phrase(tokens, start..self.next_inst());
        let evaluate = |this: &mut Self, arm| {
            if as_object {
                return this.object_or_value(arm);
            }
            let mut value = this.expr(arm).and_then(|arm| this.decay(arm))?;
            this.settle_any(&mut value).map(|()| value)
        };
        let (yes, no) =
            (self.detached(None, |this| evaluate(this, yes))?, self.detached(None, |this| evaluate(this, no))?);
        let are_alike = yes.0.ty.kind == no.0.ty.kind;
        let ty = match as_object && yes.0.is_lvalue() && no.0.is_lvalue() && are_alike {
            true => self.reference_to(yes.0.ty.with(no.0.ty.quals), false),
            false => self.common_type(&yes.0, &no.0),
        };
        let mut finish = |(arm, code): (Operand<'a>, Detached)| {
            self.detached(Some(code), |this| match ty.referent() {
                Some(referent) => Ok(Operand::single(ty, this.bind_reference(arm, referent)?, span)),
                None => {
                    let arm = if are_alike { arm } else { this.promote_bits(arm)? };
                    this.convert(arm, ty).and_then(|arm| this.loaded_if_small(arm))
                }
            })
        };
        let (evaluated, arms) = ([yes.1, no.1], [finish(yes)?, finish(no)?]);
        let result = match (&arms[0].0.form, &arms[1].0.form) {
            (Form::Scalars(yes), Form::Scalars(no)) if self.speculate(&[arms[0].1, arms[1].1]) => Operand::of(
                ty,
                yes.iter()
                    .zip(no)
                    .map(|(&yes, &no)| self.pure(Op::Select, &[on, yes, no], self.type_in_ir(yes)))
                    .collect(),
                span,
            ),
            _ => {
                for (code, when) in evaluated.into_iter().chain([arms[0].1, arms[1].1]).zip([true, false, true, false])
                {
                    self.record_operand(code.insts.0..code.insts.1, &condition, when);
                }
                self.join(on, arms, span)?
            }
        };
        if ty.referent().is_some() {
            self.read(result).map(|address| self.result(ty, address, span))
        } else {
            Ok(result)
        }
    }

    /// Reads the operand, unless it is too large.
    fn loaded_if_small(&mut self, operand: Operand<'a>) -> Fallible<'a, Operand<'a>> {
        let (ty, span) = (operand.ty.unqualified(), operand.span);
        if self.leaves(ty, span)?.is_some() { Ok(Operand::of(ty, self.read(operand)?, span)) } else { Ok(operand) }
    }

    pub(super) fn common_type(&mut self, one: &Operand<'a>, other: &Operand<'a>) -> Ty<'a> {
        let (first, second) = (self.decayed(one.ty), self.decayed(other.ty));
        match (first.kind, second.kind) {
            _ if first == second => first,
            (Kind::Void, _) | (_, Kind::Void) => Ty::VOID,
            (Kind::Pointer(first), Kind::Pointer(second)) => {
                let space = first.quals.space.filter(|_| first.quals.space == second.quals.space);
                self.pointer_to(Ty { quals: Quals { space, ..first.quals.union(second.quals) }, ..*first })
            }
            _ if let Some(ty) = self.shader_common_type(&[one, other]) => ty,
            (Kind::Pointer(_) | Kind::Vector(_), _) => first,
            (_, Kind::Pointer(_) | Kind::Vector(_)) => second,
            _ => match one.promotion().or(first.scalar()).zip(other.promotion().or(second.scalar())) {
                Some((first, second)) => first.common(second).into(),
                None if self.cost(other, first).is_some() => first,
                None => second,
            },
        }
    }

    /// Each `else if` is a statement inside the one before, though they are lowered in a loop.
    pub(super) fn if_ladder(
        &mut self,
        arms: &'a [Arm<'a>],
        otherwise: Option<&'a Stmt<'a>>,
        tokens: Tokens,
    ) -> Fallible<'a, ()> {
        let (mut open, mut afters, mut rest_is_discarded) = (Vec::new(), Vec::new(), false);
        for (index, arm) in arms.iter().enumerate() {
            let tokens = Tokens { start: arm.start, ..tokens };
            if rest_is_discarded {
                self.discarded(tokens);
                break;
            }
            if afters.last() == Some(&None) {
                self.note_kept(tokens);
            }
            open.extend((index > 0).then(|| self.begin_statement(StatementKind::If, tokens)));
            arm.setup.iter().for_each(|statement| self.statement(statement));
            let known = arm
                .constexpr
                .then(|| self.tolerate(arm.test.span, arm.test.tokens, |this| this.constant_truth(&arm.test)))
                .flatten();
            afters.push(match known {
                Some(false) => {
                    self.discarded(arm.body.tokens);
                    None
                }
                Some(true) => {
                    self.kept_arm(&arm.body);
                    rest_is_discarded = true;
                    None
                }
                None => Some(self.arm(arm, index + 1 < arms.len() || otherwise.is_some())),
            });
        }
        match otherwise.filter(|_| afters.len() == arms.len()) {
            Some(otherwise) if rest_is_discarded => self.discarded(otherwise.tokens),
            Some(otherwise) if afters.last() == Some(&None) => self.kept_arm(otherwise),
            Some(otherwise) => self.substatement(otherwise),
            None => {}
        }
        while let Some(after) = afters.pop() {
            after.filter(|&after| after != self.frame.builder.block).inspect(|&after| self.jump(after, after));
            open.pop().inspect(|&statement| self.frame.builder.end_statement(statement));
        }
        Ok(())
    }

    /// Goes on where the test has failed, and gives the block in which the two ways meet.
    fn arm(&mut self, arm: &'a Arm<'a>, has_else: bool) -> Block {
        let builder = &mut self.frame.builder;
        let (yes, no) = (builder.new_block(), builder.new_block());
        let after = if has_else { builder.new_block() } else { no };
        self.branch_on(&arm.test, [yes, no], yes);
        self.substatement(&arm.body);
        self.jump(after, no);
        after
    }

    pub(super) fn substatement(&mut self, statement: &Stmt<'a>) {
        match statement.kind {
            StmtKind::Declaration(_) => self.in_block(|this| this.statement(statement)),
            _ => self.statement(statement),
        }
    }

    pub(super) fn switch(&mut self, arm: &'a Arm<'a>) {
        arm.setup.iter().for_each(|statement| self.statement(statement));
        let span = arm.test.span;
        let value = self.tolerate(span, arm.test.tokens, |this| {
            let operand = this.expr(&arm.test).and_then(|operand| this.without_class(operand))?;
            let ty = operand.ty.scalar().filter(|ty| !ty.is_float()).unwrap_or(Scalar::Int).promoted();
            Ok(Operand::single(ty, this.scalar_value(operand, ty)?, span))
        });
        let value = value.unwrap_or_else(|| Operand::of(Scalar::Int.into(), self.unknown_effect(&[Type::I32]), span));
        let (dispatch, after) = (self.frame.builder.new_block(), self.frame.builder.new_block());
        self.leave(Exit::Jump(dispatch.into()));
        self.frame.cases.push(Vec::new());
        self.with_exits(Exits::new(after, None), &arm.body);
        let cases = self.frame.cases.pop().unwrap_or_default();
        self.jump(after, dispatch);
        for case in cases.iter().filter(|case| !case.values.is_empty()) {
            self.frame.builder.at(case.span);
            let on = self.tolerate(case.span, Tokens::default(), |this| {
                this.within(case.scope, |this| this.matches_case(&value, case.values))
            });
            let (on, next) =
                (on.unwrap_or_else(|| self.unknown_effect(&[Type::Bool])[0]), self.frame.builder.new_block());
            self.branch(on, [case.block, next], next);
        }
        self.jump(cases.iter().find(|case| case.values.is_empty()).map_or(after, |default| default.block), after);
    }

    fn matches_case(&mut self, value: &Operand<'a>, bounds: &[Expr<'a>]) -> Fallible<'a, Value> {
        let mut compare = |operator, bound: &Expr<'a>| {
            let (bound, span) = (self.expr(bound)?, bound.span);
            self.builtin_binary(operator, value.clone(), bound, span)
                .and_then(|holds| self.scalar_value(holds, Scalar::Bool))
        };
        let [low, high] = bounds else { return compare(sym::EQ, &bounds[0]) };
        let (above, below) = (compare(sym::GE, low)?, compare(sym::LE, high)?);
        Ok(self.binary(Binary::And, above, below))
    }

    pub(super) fn case(&mut self, values: &'a [Expr<'a>], span: Span) -> Fallible<'a, ()> {
        let block = self.frame.builder.new_block();
        let Some(cases) = self.frame.cases.last_mut() else {
            return self.fail(span, "this label is not in a `switch`");
        };
        cases.push(Case { values, block, scope: self.scope, span });
        self.jump(block, block);
        Ok(())
    }

    /// The same as `branch_on`, for a value that is at hand.
    pub(super) fn branch_on_value(&mut self, test: Operand<'a>, targets: [Block; 2]) -> Fallible<'a, ()> {
        self.scalar_value(test, Scalar::Bool).map(|on| self.branch(on, targets, targets[0]))
    }
}
