//! The value of an `#if`.

use super::Preprocessor;
use crate::front::c::depth::Depth;
use crate::front::c::scalar::Scalar;
use crate::front::c::token::{Kind, Token, precedence, sym};
use crate::front::c::{builtins, literal, operator};
use crate::ir::{Type, eval};
use crate::limits;
use crate::source::{Span, Symbol};

pub const FEATURE_TESTS: &[&str] =
    &["__has_include", "__has_builtin", "__has_attribute", "__has_cpp_attribute", "__has_feature", "__has_extension"];

#[derive(Clone, Copy)]
struct Number {
    bits: u64,
    unsigned: bool,
}

impl From<bool> for Number {
    fn from(holds: bool) -> Number {
        Number { bits: holds.into(), unsigned: false }
    }
}

#[derive(Clone, Copy)]
enum Term {
    Number(Number),
    Mark(Symbol),
}

impl Preprocessor<'_> {
    pub(super) fn condition(&mut self, line: &[Token], span: Span) -> bool {
        self.push_alone(line, span);
        let (mut terms, in_code) = (Vec::new(), self.result.record.expansions.len());
        while let Some(term) = self.term() {
            terms.push(term);
        }
        // The record is of macros in code, which a rewrite may move.
        self.result.record.expansions.truncate(in_code);
        let mut evaluator = Evaluator { terms: &terms, depth: Depth::new(), is_too_deep: false };
        let value = evaluator.expression(0).filter(|_| evaluator.terms.is_empty());
        if evaluator.is_too_deep {
            self.stop(span, format!("this condition nests deeper than the limit of {}", limits::NESTING));
        } else if value.is_none() {
            self.error(span, "this condition is not a whole-number expression; taken as false");
        }
        value.is_some_and(|value| value.bits != 0)
    }

    fn term(&mut self) -> Option<Term> {
        let token = self.next_expanded();
        let literal = match token.kind {
            Kind::End => return None,
            Kind::Word => return Some(Term::Number(self.word_value(token).into())),
            Kind::Number => literal::number(self.spelling(token)).filter(|(ty, _)| !ty.is_float()),
            Kind::Character => Some(literal::character(self.spelling(token))),
            _ => None,
        };
        let number = |(ty, bits): (Scalar, u64)| Term::Number(Number { bits, unsigned: !ty.is_signed() });
        Some(literal.map_or(Term::Mark(token.text), number))
    }

    /// A name that is no macro counts as zero, and so does a call of one: it is from a missing header.
    fn word_value(&mut self, word: Token) -> bool {
        let operand = self.unexpanded_operand(word.text == sym::DEFINED);
        let name = operand.first().map(|name| name.text);
        match &*self.result.symbols.share(word.text) {
            "defined" => name.is_some_and(|name| self.is_defined(name)),
            "__has_include" => self.has_include(&operand),
            "__has_builtin" => {
                name.is_some_and(|name| !builtins::sections(&self.result.symbols[name], self.dialect).is_empty())
            }
            "true" | "__has_attribute" | "__has_cpp_attribute" => true,
            _ => false,
        }
    }

    /// What follows in parentheses, or else one name if `bare` allows it.
    fn unexpanded_operand(&mut self, bare: bool) -> Vec<Token> {
        let (mut operand, mut depth) = (Vec::new(), 0);
        loop {
            let token = self.next_unexpanded();
            match token.text {
                sym::L_PAREN => depth += 1,
                sym::R_PAREN if depth == 1 => return operand,
                sym::R_PAREN if depth > 1 => depth -= 1,
                _ if depth == 0 && bare && token.kind == Kind::Word => return vec![token],
                _ if depth == 0 || token.kind == Kind::End => {
                    self.stream.pending.push(token);
                    return operand;
                }
                _ => operand.push(token),
            }
        }
    }
}

struct Evaluator<'t> {
    terms: &'t [Term],
    depth: Depth,
    is_too_deep: bool,
}

impl Evaluator<'_> {
    fn next(&mut self) -> Option<Term> {
        self.terms.split_off_first().copied()
    }

    fn expect(&mut self, mark: Symbol) -> Option<()> {
        matches!(self.next()?, Term::Mark(found) if found == mark).then_some(())
    }

    /// Takes operators that bind at least as tightly as `weakest`; at zero, `?:` too.
    fn expression(&mut self, weakest: u8) -> Option<Number> {
        if !self.depth.enter(limits::NESTING) {
            self.is_too_deep = true;
            return None;
        }
        let mut left = self.operand()?;
        while let Some(&Term::Mark(mark)) = self.terms.first() {
            if mark == sym::QUESTION && weakest == 0 {
                self.next();
                let (yes, (), no) = (self.expression(0)?, self.expect(sym::COLON)?, self.expression(0)?);
                left = if left.bits != 0 { yes } else { no };
            } else if let Some(strength) = precedence(mark).filter(|&strength| strength >= weakest) {
                self.next();
                left = apply(mark, left, self.expression(strength + 1)?);
            } else {
                break;
            }
        }
        self.depth.leave();
        Some(left)
    }

    fn operand(&mut self) -> Option<Number> {
        let mark = match self.next()? {
            Term::Number(number) => return Some(number),
            Term::Mark(mark) => mark,
        };
        let inner = self.expression(if mark == sym::L_PAREN { 0 } else { u8::MAX })?;
        match mark {
            sym::L_PAREN => self.expect(sym::R_PAREN).map(|()| inner),
            sym::PLUS => Some(inner),
            sym::MINUS => Some(Number { bits: inner.bits.wrapping_neg(), ..inner }),
            sym::TILDE => Some(Number { bits: !inner.bits, ..inner }),
            sym::BANG => Some((inner.bits == 0).into()),
            _ => None,
        }
    }
}

/// Division by zero gives zero: it only occurs on the side of `&&` or `||` that does not count.
fn apply(mark: Symbol, left: Number, right: Number) -> Number {
    let unsigned = left.unsigned || right.unsigned && !matches!(mark, sym::SHL | sym::SHR);
    let ty = Scalar::integer(8, !unsigned);
    if let Some((compare, swapped)) = operator::comparison(mark, ty) {
        let (first, second) = if swapped { (right, left) } else { (left, right) };
        return eval::compare(compare, Type::I64, first.bits, second.bits).into();
    }
    match operator::arithmetic(mark, ty) {
        Some(op) => Number { bits: eval::binary(op, Type::I64, left.bits, right.bits).unwrap_or(0), unsigned },
        None if mark == sym::AND_AND => (left.bits != 0 && right.bits != 0).into(),
        None => (left.bits != 0 || right.bits != 0).into(),
    }
}
