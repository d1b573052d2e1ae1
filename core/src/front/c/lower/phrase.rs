//! The parts of statements that a rewrite may copy or move: conditions, reads and conditional operands.
//!
//! An expression such as `a[i]` is an object first, and only its use shows whether it is read. So
//! it is noted as a *candidate*, which goes into the outline when its value is taken.

use std::ops::Range;

use super::function::Frame;
use super::lifetime::Special;
use super::*;
use crate::ir::{ConditionalOperand, Inst, Phrase, Read};

pub struct Candidate {
    tokens: Tokens,
    insts: Range<Inst>,
    /// Its scalars, if they were read before their use was known.
    values: Option<Args>,
    recorded: bool,
}

impl<'a> Lowerer<'a> {
    pub(super) fn next_inst(&self) -> Inst {
        self.frame.builder.function.insts.next_key()
    }

    /// `None` for text outside the function's body, such as a default argument.
    pub(super) fn mentions_in(&self, tokens: Tokens) -> Option<Range<u32>> {
        let before = |token: u32| self.frame.mentions.get(token.checked_sub(self.frame.body.start)? as usize).copied();
        Some(before(tokens.start)?..before(tokens.end)?)
    }

    pub(super) fn phrase(&self, tokens: Tokens, insts: Range<Inst>) -> Phrase {
        let (span, mentions) = (self.span_of(tokens), self.mentions_in(tokens));
        let apart = |at: u32| {
            let other = self.tokens[at as usize].span;
            other.file == span.file && (other.end <= span.start || span.end <= other.start)
        };
        let exact = mentions.is_some() && apart(tokens.start.saturating_sub(1)) && apart(tokens.end);
        Phrase { span, insts, mentions: mentions.unwrap_or_default(), exact }
    }

    /// Notes that `operand` is what `expr` gave, with the instructions from `first` on.
    pub(super) fn note_result(&mut self, expr: &Expr<'a>, first: Inst, operand: &mut Operand<'a>) {
        let (tokens, insts) = (expr.tokens, first..self.next_inst());
        if self.frame.mode != Mode::Code || operand.ty.kind == Kind::Void || self.mentions_in(tokens).is_none() {
            return;
        }
        let is_lvalue = operand.is_lvalue();
        match &mut operand.form {
            Form::Place(place) if !matches!(self.frame.builder.function.def(place.pointer), Def::Slot(_)) => {
                place.candidate = Some(self.frame.candidates.len() as u32);
                self.frame.candidates.push(Candidate { tokens, insts, values: None, recorded: false });
            }
            _ if is_lvalue || !matches!(expr.kind, ExprKind::Call(..)) => {}
            _ => self.record_call(tokens, insts, operand),
        }
    }

    fn record_call(&mut self, tokens: Tokens, insts: Range<Inst>, result: &Operand<'a>) {
        let (ty, span) = (result.ty, result.span);
        let is_plain = ty.class().is_none()
            || matches!(
                (self.needs_destruction(ty, span), self.has_special(ty, Special::Copy, span)),
                (Ok(false), Ok(false))
            );
        let number = self.frame.builder.outline.reads.len();
        self.record_read(tokens, insts, ty);
        self.frame.builder.outline.reads[number].phrase.exact &= is_plain;
        self.frame.call_results.push(number);
    }

    /// Notes that `operand` is bound to `reference`, which may be `this`. Where a constant would not bind the same
    /// way, none can stand in for the calls that gave the operand.
    pub(super) fn note_binding(&mut self, operand: &Operand<'a>, reference: Ty<'a>) {
        let takes_constant = matches!(reference.kind, Kind::Reference { to, rvalue: false } if to.quals.constant);
        if takes_constant || operand.is_lvalue() {
            return;
        }
        let Frame { call_results, builder, .. } = &mut *self.frame;
        call_results.retain(|&number| {
            let Phrase { span, exact, .. } = &mut builder.outline.reads[number].phrase;
            *exact &= span.end <= operand.span.start || operand.span.end <= span.start;
            *exact
        });
    }

    fn record_read(&mut self, tokens: Tokens, insts: Range<Inst>, ty: Ty<'a>) {
        let read = Read { phrase: self.phrase(tokens, insts), ty: self.declarable(ty) };
        self.frame.builder.outline.reads.push(read);
    }

    /// Reads an object now, so that what is evaluated next can neither change it nor come between.
    pub(super) fn settle(&mut self, operand: &mut Operand<'a>) -> Fallible<'a, ()> {
        match operand.ty.class() {
            None if operand.ty.element().is_none() => self.settle_any(operand),
            _ => Ok(()),
        }
    }

    /// The same for an object of any type that is sure to be copied.
    pub(super) fn settle_any(&mut self, operand: &mut Operand<'a>) -> Fallible<'a, ()> {
        let (ty, span) = (operand.ty, operand.span);
        let Form::Place(place) = &mut operand.form else { return Ok(()) };
        if ty.single().is_some() {
            place.content = Some(self.load_candidate(ty, *place, span)?[0]);
        } else if place.candidate.is_some() && self.is_copied_as_bits(ty, span)? {
            self.load_candidate(ty, *place, span)?;
        }
        Ok(())
    }

    fn is_copied_as_bits(&mut self, ty: Ty<'a>, span: Span) -> Fallible<'a, bool> {
        if ty.class().is_none() {
            return Ok(ty.vector().is_some());
        }
        Ok(self.leaves(ty, span)?.is_some()
            && !self.has_special(ty, Special::Copy, span)?
            && !self.has_special(ty, Special::Assign, span)?)
    }

    pub(super) fn load_candidate(&mut self, ty: Ty<'a>, place: Place, span: Span) -> Fallible<'a, Args> {
        let Some(number) = place.candidate.map(|number| number as usize) else { return self.load(ty, place, span) };
        if let Some(values) = &self.frame.candidates[number].values {
            return Ok(values.clone());
        }
        let (before, values) = (self.next_inst(), self.load(ty, place, span)?);
        let (after, candidate) = (self.next_inst(), &mut self.frame.candidates[number]);
        // With another operand's instructions in between, it is no phrase.
        candidate.recorded |= candidate.insts.end != before;
        (candidate.insts.end, candidate.values) = (after, Some(values.clone()));
        Ok(values)
    }

    /// The value of an object that the source uses as a value.
    pub(super) fn read_object(&mut self, ty: Ty<'a>, place: Place, span: Span) -> Fallible<'a, Args> {
        let values = self.load_candidate(ty, place, span)?;
        self.record_candidate(place, ty);
        Ok(values)
    }

    /// Puts the read of `place` in the outline, as one whose value is used as a `ty`.
    pub(super) fn record_candidate(&mut self, place: Place, ty: Ty<'a>) {
        if let Some(candidate) = place.candidate.map(|number| &mut self.frame.candidates[number as usize])
            && !std::mem::replace(&mut candidate.recorded, true)
        {
            let (tokens, insts) = (candidate.tokens, candidate.insts.clone());
            self.record_read(tokens, insts, ty);
        }
    }

    pub(super) fn record_operand(&mut self, insts: Range<Inst>, condition: &Phrase, when: bool) {
        self.frame.builder.outline.operands.push(ConditionalOperand { insts, condition: condition.clone(), when });
    }

    /// How a variable of type `ty` is declared here. In a template that is `auto`, which holds for every instance.
    fn declarable(&mut self, ty: Ty<'a>) -> Rc<str> {
        let key = (!self.frame.in_template).then_some(ty.kind);
        if let Some(known) = self.known.declarable.get(&key) {
            return known.clone();
        }
        let deduced = if self.is_opencl() { "__auto_type" } else { "auto" };
        let spelling: Rc<str> =
            key.and_then(|kind| self.spell_declarable(kind.into())).as_deref().unwrap_or(deduced).into();
        self.known.declarable.entry(key).or_insert(spelling).clone()
    }

    fn spell_declarable(&self, ty: Ty<'a>) -> Option<String> {
        let spelling = match ty.kind {
            Kind::Pointer(pointee) => self.spell_declarable(*pointee)? + "*",
            Kind::Vector(vector) if vector.style == types::Style::Extended && !self.is_opencl() => {
                format!("{} __attribute__((ext_vector_type({})))", vector.element.spellings().0, vector.length)
            }
            Kind::Scalar(Scalar::Float16) if self.is_opencl() => "half".to_owned(),
            Kind::Void | Kind::Scalar(_) | Kind::Vector(_) => self.spell_type(ty.unqualified()),
            Kind::Class(class) if self.is_opencl() => {
                let (decl, name) = (class.definition.get()?.0, self.word(class.name?));
                let keyword = if decl.is_union { "union " } else { "struct " };
                format!("{}{name}", if decl.name.is_some() { keyword } else { "" })
            }
            Kind::Class(class) if class.instance_of.is_none() => {
                class.name.map(|_| self.spell_type(ty.unqualified()))?
            }
            _ => return None,
        };
        let is_plain = ty.quals.space.is_none() && !ty.quals.volatile;
        is_plain.then(|| if ty.quals.constant { spelling + " const" } else { spelling })
    }
}
