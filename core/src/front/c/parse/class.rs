//! Classes, unions and enums.

use std::cell::Cell;

use super::declaration::Context;
use super::*;

impl<'a> Parser<'a> {
    pub(super) fn class(&mut self, headers: Headers<'a>, defined: &mut Option<Decl<'a>>) -> Fallible<'a, TypeKind<'a>> {
        let (start, keyword, mut attributes) = (self.at, self.bump(), Vec::new());
        self.attributes(&mut attributes)?;
        if self.at_decorated_class_name() {
            self.skip_decoration();
        }
        let name = if self.at_name() { Some(self.name(true)?) } else { None };
        let is_final = self.eat(sym::FINAL);
        let has_body = matches!(self.peek(0), sym::L_BRACE | sym::COLON);
        if let Some(name) = name {
            if !has_body && !self.at(sym::SEMICOLON) {
                return Ok(TypeKind::Tagged(self.alloc(name)));
            }
            self.declare_under(headers, name.last.word, Role::TYPE);
        }
        let (mut bases, mut has_virtual_base) = (Vec::new(), false);
        while self.eat(if bases.is_empty() { sym::COLON } else { sym::COMMA }) {
            while matches!(self.peek(0), sym::PUBLIC | sym::PRIVATE | sym::PROTECTED | sym::VIRTUAL) {
                has_virtual_base |= self.bump().text == sym::VIRTUAL;
            }
            bases.push(self.base()?);
        }
        let members =
            if has_body { Some(self.class_body(keyword.text, name.map(|name| name.last.word))?) } else { None };
        if self.at(sym::ATTRIBUTE) && !self.token(0).has(Token::LINE_START) {
            self.attributes(&mut attributes)?;
        }
        let class = self.alloc(ClassDecl {
            name,
            alias: Cell::new(None),
            is_final,
            is_union: keyword.text == sym::UNION,
            packing: keyword.packing(),
            headers,
            attributes: self.slice(&attributes),
            bases: self.slice(&bases),
            has_virtual_base,
            members,
            span: name.map_or(keyword.span, |name| name.span),
            text: self.span_since(start),
        });
        *defined = Some(Decl::Class(class));
        Ok(TypeKind::Class(class))
    }

    /// At the macro in `struct ALIGN(16) Name {` or `class API Name {`.
    fn at_decorated_class_name(&self) -> bool {
        let named_twice = self.token(1).is_name() && self.peek(1) != sym::FINAL;
        self.token(0).is_name()
            && self.role(self.peek(0)) == Role::UNKNOWN
            && (named_twice && matches!(self.peek(2), sym::L_BRACE | sym::COLON)
                || self.peek(1) == sym::L_PAREN && self.peek(2) != sym::STAR)
    }

    fn base(&mut self) -> Fallible<'a, Argument<'a>> {
        let start = self.at;
        let base = Argument::Type(self.certain_type_name()?);
        let tokens = self.tokens_since(start);
        Ok(if self.eat(sym::ELLIPSIS) { Argument::Expansion(self.alloc(base), tokens) } else { base })
    }

    pub(super) fn class_body(&mut self, keyword: Symbol, name: Option<Symbol>) -> Fallible<'a, &'a [Decl<'a>]> {
        self.expect(sym::L_BRACE)?;
        let (region, mut members) = (self.new_region(false), Vec::new());
        let outer =
            (std::mem::take(&mut self.c_linkage), std::mem::replace(&mut self.is_public, keyword != sym::CLASS));
        self.within(region, |parser| {
            parser.with_arguments(false, |parser| parser.members(Context::Class(name), &mut members));
        });
        (self.c_linkage, self.is_public) = outer;
        self.expect(sym::R_BRACE)?;
        Ok(self.slice(&members))
    }

    pub(super) fn enumeration(&mut self, defined: &mut Option<Decl<'a>>) -> Fallible<'a, TypeKind<'a>> {
        self.bump();
        let scoped = self.eat(sym::CLASS) || self.eat(sym::STRUCT);
        self.attributes(&mut Vec::new())?;
        let name = if self.at_name() { Some(self.name(true)?) } else { None };
        let underlying = if self.eat(sym::COLON) { Some(self.certain_type_name()?) } else { None };
        if let Some(name) = name {
            self.declare(name.last.word, Role::TYPE);
            if !self.at(sym::L_BRACE) {
                return Ok(TypeKind::Tagged(self.alloc(name)));
            }
        }
        self.expect(sym::L_BRACE)?;
        let region = if scoped { self.new_region(false) } else { self.region };
        let enumerators = self.within(region, |parser| parser.list(sym::R_BRACE, Self::enumerator))?;
        let name = name.map(|name| name.last.word);
        let declaration = self.alloc(EnumDecl { name, alias: Cell::new(None), scoped, underlying, enumerators });
        *defined = Some(Decl::Enum(declaration));
        Ok(TypeKind::Enum(declaration))
    }

    fn enumerator(&mut self) -> Fallible<'a, (Symbol, Option<Expr<'a>>)> {
        let name = self.word()?;
        self.declare(name, Role::VALUE);
        self.attributes(&mut Vec::new())?;
        Ok((name, if self.eat(sym::ASSIGN) { Some(self.assignment()?) } else { None }))
    }
}
