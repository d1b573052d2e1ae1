//! Operators, from the comma down to the postfix ones.

use smallvec::SmallVec;

use super::specifier::is_type_keyword;
use super::*;
use crate::front::c::token::{compound_operator, precedence};

type Links<'a> = SmallVec<[(Symbol, Expr<'a>); 2]>;

impl<'a> Parser<'a> {
    pub(super) fn node(&self, kind: ExprKind<'a>, start: usize) -> Expr<'a> {
        Expr { kind, span: self.span_since(start), tokens: self.tokens_since(start) }
    }

    fn chain(&self, first: Expr<'a>, links: &Links<'a>, start: usize) -> Expr<'a> {
        if links.is_empty() { first } else { self.node(ExprKind::Chain(self.alloc(first), self.slice(links)), start) }
    }

    pub(super) fn expression(&mut self) -> Fallible<'a, Expr<'a>> {
        let (start, first, mut links) = (self.at, self.assignment()?, Links::new());
        while self.at(sym::COMMA) && self.peek(1) != sym::ELLIPSIS {
            links.push((self.bump().text, self.assignment()?));
        }
        Ok(self.chain(first, &links, start))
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
        let (start, first, mut links) = (self.at, self.unary()?, Links::new());
        while let Some((operator, length)) = self.binary_operator() {
            let Some(strength) = precedence(operator).filter(|&strength| strength >= weakest) else { break };
            self.at += length;
            links.push((operator, self.binary(strength + 1)?));
        }
        Ok(self.chain(first, &links, start))
    }

    /// The next operator, and how many tokens spell it.
    fn binary_operator(&self) -> Option<(Symbol, usize)> {
        match self.peek(0) {
            sym::GT if self.in_arguments => None,
            sym::GT if self.token(0).has(Token::HALF_SHIFT) => Some((sym::SHR, 2)),
            _ if self.peek(1) == sym::ELLIPSIS => None,
            operator => Some((operator, 1)),
        }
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
                let primary = self.primary()?;
                return self.postfix(primary, start);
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
        let start = self.at;
        if !self.eat(sym::L_BRACE) {
            return self.assignment();
        }
        let items = self.nested(|parser| parser.list(sym::R_BRACE, Self::item))?;
        Ok(self.node(ExprKind::List(items), start))
    }

    /// One of a call's arguments, or of a list's items.
    fn item(&mut self) -> Fallible<'a, Expr<'a>> {
        let start = self.at;
        if let Some(designator) = self.designator()? {
            let value = match self.eat(sym::ASSIGN) || self.at(sym::L_BRACE) {
                true => self.initializer()?,
                false => {
                    let inner = self.nested(Self::item)?;
                    Expr { kind: ExprKind::List(self.slice(&[inner])), ..inner }
                }
            };
            return Ok(self.node(ExprKind::Designated(self.alloc(designator), self.alloc(value)), start));
        }
        let (item, tokens) = (self.initializer()?, self.tokens_since(start));
        Ok(if self.eat(sym::ELLIPSIS) { self.node(ExprKind::Expansion(self.alloc(item), tokens), start) } else { item })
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
