//! Operators, from the comma down to the postfix ones.

use smallvec::SmallVec;

use super::specifier::is_type_keyword;
use super::*;
use crate::front::c::token::{compound_operator, precedence};

impl<'a> Parser<'a> {
    pub(super) fn node(&self, kind: ExprKind<'a>, start: usize) -> Expr<'a> {
        Expr { kind, span: self.span_since(start), tokens: self.tokens_since(start) }
    }

    /// `first`, and all the operators and operands that `link` finds after it.
    #[inline(never)]
    pub(super) fn chain(
        &mut self,
        first: Expr<'a>,
        mut link: impl FnMut(&mut Self) -> Fallible<'a, Option<(Symbol, Expr<'a>)>>,
    ) -> Fallible<'a, Expr<'a>> {
        let mut links = SmallVec::<[_; 2]>::new();
        while let Some(next) = link(self)? {
            links.push(next);
        }
        Ok(self.node(ExprKind::Chain(self.alloc(first), self.slice(&links)), first.tokens.start as usize))
    }

    pub(super) fn expression(&mut self) -> Fallible<'a, Expr<'a>> {
        let goes_on = |parser: &Self| parser.at(sym::COMMA) && parser.peek(1) != sym::ELLIPSIS;
        match self.assignment() {
            Ok(first) if goes_on(self) => self.chain(first, |parser| {
                goes_on(parser).then(|| Ok((parser.bump().text, parser.assignment()?))).transpose()
            }),
            alone => alone,
        }
    }

    pub(super) fn parenthesised(&mut self) -> Fallible<'a, Expr<'a>> {
        self.expect(sym::L_PAREN)?;
        let inner = self.with_arguments(false, Self::expression)?;
        self.expect(sym::R_PAREN).map(|_| inner)
    }

    pub(super) fn assignment(&mut self) -> Fallible<'a, Expr<'a>> {
        // A name or a number by itself is the commonest expression, and need not pass each kind of operator.
        let ends = matches!(self.peek(1), sym::COMMA | sym::R_PAREN | sym::R_BRACKET | sym::SEMICOLON);
        if ends && self.too_deep.is_none() && (self.token(0).is_name() || self.token(0).kind == Kind::Number) {
            return self.primary();
        }
        self.nested(|parser| {
            let (start, left) = (parser.at, parser.binary(1)?);
            let operator = parser.peek(0);
            let kind = if operator == sym::QUESTION {
                parser.bump();
                let yes = parser.with_arguments(false, Self::expression)?;
                parser.expect(sym::COLON)?;
                let no = parser.assignment()?;
                ExprKind::Conditional(parser.alloc([left, yes, no]))
            } else if (operator == sym::ASSIGN || compound_operator(operator).is_some())
                && parser.peek(1) != sym::ELLIPSIS
            {
                parser.bump();
                let right = parser.initializer()?;
                ExprKind::Assign(operator, parser.alloc([left, right]))
            } else {
                return Ok(left);
            };
            Ok(parser.node(kind, start))
        })
    }

    /// Takes operators that bind at least as tightly as `weakest`.
    pub(super) fn binary(&mut self, weakest: u8) -> Fallible<'a, Expr<'a>> {
        match self.unary() {
            Ok(first) if self.binary_operator(weakest).is_some() => self.chain(first, |parser| {
                let Some((operator, strength)) = parser.binary_operator(weakest) else { return Ok(None) };
                parser.at += if operator == sym::SHR || parser.at_logical_xor() { 2 } else { 1 };
                Ok(Some((operator, parser.binary(strength + 1)?)))
            }),
            alone => alone,
        }
    }

    /// The next operator and its precedence, unless that is below `weakest`.
    fn binary_operator(&self, weakest: u8) -> Option<(Symbol, u8)> {
        let operator = match self.peek(0) {
            sym::GT if self.in_arguments => return None,
            sym::GT if self.token(0).has(Token::HALF_SHIFT) => sym::SHR,
            sym::CARET if self.at_logical_xor() => {
                return precedence(sym::OR_OR).filter(|&it| it >= weakest).map(|it| (sym::NE, it));
            }
            operator => operator,
        };
        let strength = precedence(operator).filter(|&strength| strength >= weakest)?;
        (self.peek(1) != sym::ELLIPSIS).then_some((operator, strength))
    }

    pub(super) fn unary(&mut self) -> Fallible<'a, Expr<'a>> {
        let start = self.at;
        let kind = match self.peek(0) {
            operator @ (sym::PLUS | sym::MINUS | sym::BANG | sym::TILDE | sym::STAR | sym::AMP)
            | operator @ (sym::INCREMENT | sym::DECREMENT | sym::DELETE) => {
                self.bump();
                if operator == sym::DELETE && self.at(sym::L_BRACKET) {
                    self.skip_closed_brackets()?;
                }
                let operand = self.nested(Self::unary)?;
                ExprKind::Prefix(operator, self.alloc(operand))
            }
            sym::SIZEOF | sym::ALIGNOF => self.nested(Self::size_query)?,
            sym::NEW => self.nested(Self::new_expression)?,
            sym::SCOPE if self.peek(1) == sym::NEW => {
                self.bump();
                self.nested(Self::new_expression)?
            }
            sym::L_PAREN if let Some(ty) = self.cast_type() => return self.nested(|parser| parser.cast(ty, start)),
            _ => {
                return match self.primary() {
                    Ok(primary) if may_be_postfix(self.peek(0)) => self.postfix(primary, start),
                    alone => alone,
                };
            }
        };
        Ok(self.node(kind, start))
    }

    /// Reads `(type)`, if that is what stands here.
    fn cast_type(&mut self) -> Option<TypeExpr<'a>> {
        let first = self.token(1);
        let only_value = first.is_name() && self.role(first.text).is_value() && self.peek(2) != sym::SCOPE;
        if only_value && (self.peek(2), self.token(3).kind) != (sym::R_PAREN, Kind::Word)
            || !(first.is_name() || first.text == sym::SCOPE || is_type_keyword(first.text))
        {
            return None;
        }
        self.attempt(|parser| {
            parser.bump();
            let ty = parser.with_arguments(false, Self::type_name)?;
            parser.expect(sym::R_PAREN)?;
            let role = match ty.kind {
                TypeKind::Named(name) if !is_type_keyword(first.text) => parser.role_of(name),
                TypeKind::Array(..) if parser.peek(0) != sym::L_BRACE => Role::VALUE,
                _ => Role::TYPE,
            };
            let next = parser.token(0);
            let is_cast = match next.kind {
                Kind::Punctuation => match next.text {
                    sym::L_PAREN | sym::L_BRACE | sym::BANG | sym::TILDE => !role.is_value(),
                    sym::PLUS | sym::MINUS | sym::STAR | sym::AMP | sym::SCOPE => role.is_type(),
                    sym::INCREMENT | sym::DECREMENT => role.is_type(),
                    _ => false,
                },
                _ => true,
            };
            if is_cast { Ok(ty) } else { Err(&Fault::ANOTHER_READING) }
        })
    }

    fn cast(&mut self, ty: TypeExpr<'a>, start: usize) -> Fallible<'a, Expr<'a>> {
        let is_literal = self.at(sym::L_BRACE);
        let operand = if is_literal { self.initializer()? } else { self.unary()? };
        let cast = self.node(ExprKind::Cast(self.alloc(ty), self.alloc(operand)), start);
        if is_literal { self.postfix(cast, start) } else { Ok(cast) }
    }

    fn size_query(&mut self) -> Fallible<'a, ExprKind<'a>> {
        let keyword = self.bump().text;
        if self.eat(sym::ELLIPSIS) {
            self.expect(sym::L_PAREN)?;
            let pack = self.word()?;
            return self.expect(sym::R_PAREN).map(|_| ExprKind::PackSize(pack));
        }
        let operand = match self.eat(sym::L_PAREN) {
            true => self.list(sym::R_PAREN, Self::argument)?,
            false => {
                let operand = self.unary()?;
                self.slice(&[Argument::Value(operand)])
            }
        };
        Ok(ExprKind::Query(keyword, operand))
    }

    fn new_expression(&mut self) -> Fallible<'a, ExprKind<'a>> {
        self.bump();
        let placement = if self.at(sym::L_PAREN) { Some(self.parenthesised()?) } else { None };
        let (ty, init) = (self.certain_type_name()?, self.direct_initializer()?);
        Ok(ExprKind::New(self.alloc(New { placement, ty, init })))
    }

    fn postfix(&mut self, mut operand: Expr<'a>, start: usize) -> Fallible<'a, Expr<'a>> {
        for _ in 0..limits::NESTING {
            let kind = match self.peek(0) {
                sym::L_PAREN => ExprKind::Call(self.alloc(operand), self.call_arguments()?),
                sym::L_BRACKET => {
                    self.bump();
                    let index = match self.at(sym::L_BRACE) {
                        true => self.initializer()?,
                        false => self.with_arguments(false, Self::expression)?,
                    };
                    self.expect(sym::R_BRACKET)?;
                    ExprKind::Index(self.alloc([operand, index]))
                }
                sym::DOT | sym::ARROW => {
                    if self.bump().text == sym::ARROW {
                        operand = Expr { kind: ExprKind::Prefix(sym::ARROW, self.alloc(operand)), ..operand };
                    }
                    let name = self.member_name()?;
                    ExprKind::Member(self.alloc(operand), self.alloc(name))
                }
                sym::INCREMENT | sym::DECREMENT => ExprKind::Postfix(self.bump().text, self.alloc(operand)),
                sym::SHL if self.peek(1) == sym::LT => self.launch(operand, start)?,
                _ => return Ok(operand),
            };
            operand = self.node(kind, start);
        }
        self.past_nesting_limit()
    }

    fn launch(&mut self, kernel: Expr<'a>, start: usize) -> Fallible<'a, ExprKind<'a>> {
        self.at += 2;
        let configuration = self.list(sym::GT, Self::assignment)?;
        self.expect(sym::GT)?;
        self.expect(sym::GT)?;
        let call = ExprKind::Call(self.alloc(kernel), self.call_arguments()?);
        Ok(ExprKind::Launch(self.alloc(self.node(call, start)), configuration))
    }

    pub(super) fn call_arguments(&mut self) -> Fallible<'a, &'a [Expr<'a>]> {
        self.expect(sym::L_PAREN)?;
        self.list(sym::R_PAREN, Self::item)
    }

    /// An expression, or a list in braces.
    pub(super) fn initializer(&mut self) -> Fallible<'a, Expr<'a>> {
        if self.at(sym::L_BRACE) { self.braced_list() } else { self.assignment() }
    }

    fn braced_list(&mut self) -> Fallible<'a, Expr<'a>> {
        let start = self.at;
        self.bump();
        let items = self.nested(|parser| parser.list(sym::R_BRACE, Self::item))?;
        Ok(self.node(ExprKind::List(items), start))
    }

    /// One of a call's arguments, or of a list's items.
    fn item(&mut self) -> Fallible<'a, Expr<'a>> {
        let start = self.at;
        if matches!(self.peek(0), sym::DOT | sym::L_BRACKET)
            && let Some(designator) = self.designator()?
        {
            return self.designated(designator, start);
        }
        match self.initializer() {
            Ok(pattern) if self.eat(sym::ELLIPSIS) => {
                Ok(self.node(ExprKind::Expansion(self.alloc(pattern), pattern.tokens), start))
            }
            item => item,
        }
    }

    fn designated(&mut self, designator: Designator<'a>, start: usize) -> Fallible<'a, Expr<'a>> {
        let value = match self.eat(sym::ASSIGN) || self.at(sym::L_BRACE) {
            true => self.initializer()?,
            false => {
                let inner = self.nested(Self::item)?;
                Expr { kind: ExprKind::List(self.slice(&[inner])), ..inner }
            }
        };
        Ok(self.node(ExprKind::Designated(self.alloc(designator), self.alloc(value)), start))
    }

    fn designator(&mut self) -> Fallible<'a, Option<Designator<'a>>> {
        if self.eat(sym::DOT) {
            return Ok(Some(Designator::Field(self.word()?)));
        }
        if !self.at(sym::L_BRACKET) || !self.look_ahead(|parser| parser.skip_brackets() && parser.at(sym::ASSIGN)) {
            return Ok(None);
        }
        self.bump();
        let index = self.assignment()?;
        self.expect(sym::R_BRACKET).map(|_| Some(Designator::Element(index)))
    }
}

fn may_be_postfix(text: Symbol) -> bool {
    matches!(text, sym::L_PAREN | sym::L_BRACKET | sym::DOT | sym::ARROW | sym::INCREMENT | sym::DECREMENT | sym::SHL)
}
