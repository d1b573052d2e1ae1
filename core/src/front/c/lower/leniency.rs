//! Where this reading of C++ may part from a compiler's with no sign of it.
//!
//! Lowering takes more expressions than C++ allows, so that half-typed code gets a report. That is harmless until a
//! program asks whether an expression is valid. A few classes are also laid out more simply than the ABI has it, and a
//! few rare features are passed over. The figures go by this reading. No rewrite does, and an assertion that it fails
//! is only a warning.
//!
//! Results are kept and used again in many places, so the first such spot counts for all that is read after it.

use super::layout::Subobject;
use super::*;
use crate::source::{Assumption, Fix};

#[derive(Default)]
pub struct Leniency {
    pub first: Option<Assumption>,
    /// An expression that the trial in hand took as valid.
    probed: Option<(Span, Tokens)>,
}

impl<'a> Lowerer<'a> {
    fn note_leniency(&mut self, span: Span, message: impl FnOnce(&Self) -> String) {
        if self.leniency.first.is_none() {
            let (message, span) = (message(self), if self.is_builtin(span) { Span::default() } else { span });
            self.leniency.first = Some(Assumption { span, message, fix: Fix::Nothing });
        }
    }

    /// For a feature that is read as `message` says, which is not always as C++ has it.
    pub(super) fn note_simplified(&mut self, span: Span, message: &str) {
        self.note_leniency(span, |_| message.to_owned());
    }

    /// For what a requires-expression asks about.
    pub(super) fn note_requirement(&mut self, span: Span, tokens: Tokens) {
        self.note_leniency(span, |this| {
            format!("whether `{}` is valid is judged by fewer rules than C++ has", this.spell_tokens(tokens))
        });
    }

    /// For the operand of a `decltype`, which rules a template out if it is not valid.
    pub(super) fn note_probe(&mut self, expr: &Expr<'a>) {
        if self.on_trial && !self.is_builtin(expr.span) && !self.is_plain_arithmetic(expr) {
            self.leniency.probed = Some((expr.span, expr.tokens));
        }
    }

    /// A trial of one template among several, so that another is taken if it fails.
    pub(super) fn candidate<T>(&mut self, work: impl FnOnce(&mut Self) -> Fallible<'a, T>) -> Fallible<'a, T> {
        let outer = self.leniency.probed.take();
        let result = self.trial(work);
        if let (Some((span, tokens)), Ok(_)) = (std::mem::replace(&mut self.leniency.probed, outer), &result) {
            self.note_requirement(span, tokens);
        }
        result
    }

    /// Literals and variables of the language's own number types, under operators that change none of them.
    pub(super) fn is_plain_arithmetic(&mut self, expr: &Expr<'a>) -> bool {
        match expr.kind {
            ExprKind::Literal(..) => true,
            ExprKind::Prefix(sym::MINUS | sym::PLUS | sym::BANG, operand) => self.is_plain_arithmetic(operand),
            ExprKind::Chain(first, links) => {
                self.is_plain_arithmetic(first) && links.iter().all(|(_, operand)| self.is_plain_arithmetic(operand))
            }
            ExprKind::Word(word) => {
                let bound = self.outward(self.scope).find_map(|scope| self.names.get(scope, word));
                let Some(Entity::Local(local)) = bound else { return false };
                let is_small_float =
                    |scalar: Scalar| scalar.is_float() && !matches!(scalar, Scalar::Float | Scalar::Double);
                matches!(local.ty.referent().unwrap_or(local.ty).kind, Kind::Scalar(it) if !is_small_float(it))
            }
            _ => false,
        }
    }

    /// The ABI moves a virtual base to the end, and lets `parts` overlap or keeps them apart in a few more cases.
    pub(super) fn note_layout(
        &mut self,
        decl: &ClassDecl<'a>,
        parts: &[Subobject<'a>],
        bases: usize,
    ) -> Fallible<'a, ()> {
        let overlaps = |it: &Decl| matches!(it, Decl::Variable(field) if field.specifiers.has("no_unique_address"));
        let mut differs = decl.has_virtual_base || decl.members.unwrap_or_default().iter().any(overlaps);
        for (base, next) in parts[..bases].iter().zip(parts.iter().skip(1)) {
            let Some(layout) = self.class_layout(base.ty, decl.span)? else { continue };
            let end =
                layout.parts.last().map(|last| Ok(last.offset + self.size_of(last.ty, decl.span)?)).transpose()?;
            let is_plain =
                !layout.needs_construction && layout.bases == 0 && layout.parts.iter().all(|it| it.is_public);
            differs |= match end {
                // The padding at its end may be used.
                Some(end) => !is_plain && end < layout.size && layout.bases < layout.parts.len(),
                // Two objects of one type never share an address.
                None => next.ty.kind == base.ty.kind,
            };
        }
        if differs {
            self.note_leniency(decl.span, |_| "this class may be laid out otherwise than it is here".to_owned());
        }
        Ok(())
    }
}
