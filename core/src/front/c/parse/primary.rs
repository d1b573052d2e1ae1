//! The operands of expressions: literals, names, named casts, lambdas and parentheses.

use super::specifier::{is_scalar_keyword, scalar_type};
use super::*;
use crate::front::c::literal;
use crate::front::c::scalar::Scalar;

impl<'a> Parser<'a> {
    pub(super) fn primary(&mut self) -> Fallible<'a, Expr<'a>> {
        if self.at_array_type() {
            return self.array_constructor();
        }
        let token = self.token(0);
        let is_lone_name = token.is_name()
            && !matches!(token.text, sym::QUERY | sym::REQUIRES)
            && !matches!(self.peek(1), sym::SCOPE | sym::LT | sym::L_BRACE);
        if is_lone_name { Ok(self.one_token(ExprKind::Word(token.text))) } else { self.literal_or_compound() }
    }

    fn one_token(&mut self, kind: ExprKind<'a>) -> Expr<'a> {
        let start = self.at;
        Expr { kind, span: self.bump().span, tokens: self.tokens_since(start) }
    }

    #[inline(never)]
    fn literal_or_compound(&mut self) -> Fallible<'a, Expr<'a>> {
        let (start, token) = (self.at, self.token(0));
        let spelling = &self.symbols[token.text];
        let number = if self.dialect.is_shader() { literal::shader_number } else { literal::number };
        let kind = match (token.kind, token.text) {
            (Kind::Number, _) => match number(spelling) {
                Some((ty, bits)) => ExprKind::Literal(ty, bits),
                None => return self.fault(token.span, &format!("`{spelling}` is not a number")),
            },
            (Kind::Character, _) => {
                let (ty, bits) = literal::character(spelling);
                ExprKind::Literal(ty, bits)
            }
            (_, sym::TRUE | sym::FALSE) => ExprKind::Literal(Scalar::Bool, (token.text == sym::TRUE).into()),
            (_, sym::NULLPTR) => ExprKind::Null,
            (_, sym::THIS) => ExprKind::This,
            _ => return self.compound_primary().map(|kind| self.node(kind, start)),
        };
        Ok(self.one_token(kind))
    }

    fn compound_primary(&mut self) -> Fallible<'a, ExprKind<'a>> {
        let token = self.token(0);
        match token.text {
            _ if token.kind == Kind::String => Ok(ExprKind::String(self.string())),
            sym::L_PAREN => self.with_arguments(false, Self::group),
            sym::L_BRACKET => self.with_arguments(false, |parser| parser.in_region(Self::lambda)),
            sym::STATIC_CAST | sym::CONST_CAST | sym::REINTERPRET_CAST => self.named_cast(),
            sym::QUERY => {
                self.bump();
                self.expect(sym::L_PAREN)?;
                let name = self.word()?;
                self.expect(sym::COMMA)?;
                Ok(ExprKind::Query(name, self.nested(|parser| parser.list(sym::R_PAREN, Self::argument))?))
            }
            sym::REQUIRES if self.at_requires_expression() => {
                self.with_arguments(false, |parser| parser.in_region(Self::requires_expression))
            }
            sym::NOEXCEPT => {
                self.bump();
                self.skip_closed_brackets().map(|()| ExprKind::Literal(Scalar::Bool, 1))
            }
            sym::DECLTYPE | sym::TYPENAME if !self.at_decltype_name() => {
                let Some(ty) = self.prefix(declaration::Context::TypeName, &[])?.ty else {
                    return self.expected("a type");
                };
                self.construction(ty)
            }
            keyword if is_scalar_keyword(keyword) => {
                self.bump();
                self.construction(TypeExpr::new(scalar_type(&[keyword]), token.span))
            }
            _ if self.at_name() || matches!(token.text, sym::OPERATOR | sym::DECLTYPE) => {
                let name = self.name(false)?;
                match name.word() {
                    _ if self.at(sym::L_BRACE) && !self.role_of(&name).is_value() => {
                        self.construction(TypeExpr::new(TypeKind::Named(self.alloc(name)), name.span))
                    }
                    Some(word) => Ok(ExprKind::Word(word)),
                    None => Ok(ExprKind::Name(self.alloc(name))),
                }
            }
            _ => self.expected("an expression"),
        }
    }

    /// The strings that stand next to each other here, as one.
    fn string(&mut self) -> &'a [u8] {
        let mut bytes = Vec::new();
        while self.token(0).kind == Kind::String {
            bytes.extend(literal::unquote(&self.symbols[self.bump().text]));
        }
        self.slice(&bytes)
    }

    pub(super) fn string_text(&mut self) -> Fallible<'a, &'a str> {
        if self.token(0).kind != Kind::String {
            return self.expected("a string");
        }
        let bytes = self.string();
        Ok(self.arena.alloc_str(&String::from_utf8_lossy(bytes)))
    }

    fn construction(&mut self, ty: TypeExpr<'a>) -> Fallible<'a, ExprKind<'a>> {
        if !self.at(sym::L_BRACE) {
            return Ok(ExprKind::Construct(self.alloc(ty), self.call_arguments()?));
        }
        let list = self.initializer()?;
        Ok(ExprKind::Cast(self.alloc(ty), self.alloc(list)))
    }

    fn named_cast(&mut self) -> Fallible<'a, ExprKind<'a>> {
        let cast = if self.bump().text == sym::REINTERPRET_CAST { ExprKind::Reinterpret } else { ExprKind::Cast };
        self.expect(sym::LT)?;
        let ty = self.nested(Self::certain_type_name)?;
        self.expect(sym::GT)?;
        let operand = self.parenthesised()?;
        Ok(cast(self.alloc(ty), self.alloc(operand)))
    }

    /// `(x)`, a fold, or `({ ... })`.
    fn group(&mut self) -> Fallible<'a, ExprKind<'a>> {
        self.bump();
        let kind = if self.at(sym::L_BRACE) {
            ExprKind::Block(self.block()?)
        } else if self.eat(sym::ELLIPSIS) {
            self.fold(None)?
        } else {
            let (start, inner) = (self.at, self.expression()?);
            match self.peek(1) == sym::ELLIPSIS && !self.at(sym::R_PAREN) {
                true => self.fold(Some((inner, self.tokens_since(start))))?,
                false => inner.kind,
            }
        };
        self.expect(sym::R_PAREN).map(|_| kind)
    }

    fn fold(&mut self, left: Option<(Expr<'a>, Tokens)>) -> Fallible<'a, ExprKind<'a>> {
        let operator = self.bump().text;
        let mut right = None;
        if left.is_none() || self.eat(sym::ELLIPSIS) && self.eat(operator) {
            let start = self.at;
            right = Some((self.nested(Self::unary)?, self.tokens_since(start)));
        }
        Ok(ExprKind::Fold(self.alloc(Fold { operator, left, right })))
    }

    fn lambda(&mut self) -> Fallible<'a, ExprKind<'a>> {
        let (start, span) = (self.at, self.bump().span);
        let mut by_reference = None;
        if matches!(self.peek(0), sym::AMP | sym::ASSIGN) && matches!(self.peek(1), sym::COMMA | sym::R_BRACKET) {
            by_reference = Some(self.bump().text == sym::AMP);
            self.eat(sym::COMMA);
        }
        let captures = self.list(sym::R_BRACKET, Self::capture)?;
        let header = if self.at(sym::LT) { vec![self.template_header()?] } else { Vec::new() };
        let mut attributes = Vec::new();
        self.attributes(&mut attributes)?;
        while self.token(0).is_name() {
            self.skip_decoration();
        }
        let mut ty =
            self.nested(|parser| parser.function_type(TypeExpr::new(TypeKind::Auto(None), span), &mut attributes))?;
        ty.quals = Quals::CONST;
        if !self.at(sym::L_BRACE) {
            return self.expected("the body of a lambda");
        }
        let function = FunctionDecl {
            name: Name::plain(sym::L_PAREN, span),
            ty: self.alloc(ty),
            specifiers: Specifiers { attributes: self.slice(&attributes), ..Specifiers::default() },
            headers: self.slice(&header),
            c_linkage: false,
            body: self.body()?,
            tokens: self.tokens_since(start),
        };
        Ok(ExprKind::Lambda(self.alloc(Lambda { by_reference, captures, function })))
    }

    fn capture(&mut self) -> Fallible<'a, Capture<'a>> {
        let by_reference = self.eat(sym::AMP);
        self.eat(sym::STAR);
        let name = if self.eat(sym::THIS) { sym::THIS } else { self.word()? };
        self.eat(sym::ELLIPSIS);
        let value = if self.eat(sym::ASSIGN) { Some(self.initializer()?) } else { None };
        if value.is_some() {
            self.declare(name, Role::VALUE);
        }
        Ok(Capture { name, by_reference, value })
    }
}
