//! Declarators: the stars, brackets and parameter lists around a name.

use super::declaration::Context;
use super::specifier::{is_storage_keyword, is_type_keyword};
use super::*;

pub struct Declarator<'a> {
    pub name: Option<Name<'a>>,
    pub ty: TypeExpr<'a>,
    pub pack: bool,
    pub attributes: Vec<Attribute<'a>>,
    pub tokens: Tokens,
}

impl<'a> Parser<'a> {
    /// A type with no name in it, as in a cast.
    pub(super) fn type_name(&mut self) -> Fallible<'a, TypeExpr<'a>> {
        let Some(base) = self.prefix(Context::TypeName, &[])?.ty else { return self.expected("a type") };
        if self.at(sym::R_PAREN) {
            return Ok(base);
        }
        Ok(self.declarator(base, Context::TypeName)?.ty)
    }

    /// A type where nothing else can stand.
    pub(super) fn certain_type_name(&mut self) -> Fallible<'a, TypeExpr<'a>> {
        let Some(base) = self.prefix(Context::Parameter, &[])?.ty else { return self.expected("a type") };
        Ok(self.declarator(base, Context::TypeName)?.ty)
    }

    pub(super) fn declarator(&mut self, base: TypeExpr<'a>, context: Context) -> Fallible<'a, Declarator<'a>> {
        let (start, mut attributes) = (self.at, Vec::new());
        // Most declarators are a name alone, and need not be tried as each kind that there is.
        let ends = matches!(self.peek(1), sym::COMMA | sym::SEMICOLON | sym::ASSIGN);
        if ends && context != Context::TypeName && self.token(0).is_name() {
            let Token { text, span, .. } = self.bump();
            return Ok(Declarator {
                name: Some(Name::plain(text, span)),
                ty: base,
                pack: false,
                attributes,
                tokens: self.tokens_since(start),
            });
        }
        let mut ty = self.pointers(base, context, &mut attributes)?;
        if self.at_inner_declarator(context) {
            let inner = self.nested(|parser| parser.inner_declarator(ty, context))?;
            return Ok(Declarator { tokens: self.tokens_since(start), ..inner });
        }
        let pack = context == Context::Parameter && self.eat(sym::ELLIPSIS);
        let mut name = None;
        if context != Context::TypeName && (self.at_name() || matches!(self.peek(0), sym::OPERATOR | sym::TILDE)) {
            let found = self.name(matches!(context, Context::Namespace | Context::Class(_)))?;
            if found.last.word == sym::OPERATOR {
                let Some(target) = self.prefix(Context::Parameter, &[])?.ty else { return self.expected("a type") };
                ty = self.pointers(target, Context::TypeName, &mut attributes)?;
            }
            name = Some(found);
        }
        let own = attributes.len();
        if self.at(sym::ATTRIBUTE) {
            self.attributes(&mut attributes)?;
        }
        let takes_parameters = self.at(sym::L_PAREN) && self.at_parameters(context, name.is_some());
        ty = self.suffixes(ty, takes_parameters, &mut attributes)?;
        self.attributes(&mut attributes)?;
        if self.dialect == Dialect::Hlsl && name.is_some() {
            self.semantics(&mut attributes)?;
        }
        let ty = self.attributed(ty, self.slice(&attributes[own..]));
        Ok(Declarator { name, ty, pack, attributes, tokens: self.tokens_since(start) })
    }

    pub(super) fn pointers(
        &mut self,
        mut ty: TypeExpr<'a>,
        context: Context,
        attributes: &mut Vec<Attribute<'a>>,
    ) -> Fallible<'a, TypeExpr<'a>> {
        for _ in 0..limits::NESTING {
            let kind = match self.peek(0) {
                sym::STAR => TypeKind::Pointer(self.alloc(ty)),
                sym::AMP | sym::AND_AND => TypeKind::Reference { to: self.alloc(ty), rvalue: self.at(sym::AND_AND) },
                _ => return Ok(ty),
            };
            ty = TypeExpr::new(kind, ty.span.to(self.bump().span));
            let own = attributes.len();
            loop {
                if self.at(sym::ATTRIBUTE) {
                    self.attributes(attributes)?;
                } else if self.at_decoration(context, true) {
                    self.skip_decoration();
                } else if !self.qualifier(&mut ty.quals) {
                    break;
                }
            }
            ty = self.attributed(ty, self.slice(&attributes[own..]));
        }
        self.past_nesting_limit()
    }

    /// At the `(` of `(*f)(int)`, `(&row)[4]` or `(max)(int, int)`.
    fn at_inner_declarator(&self, context: Context) -> bool {
        let named = context != Context::TypeName && self.token(1).is_name() && self.peek(2) == sym::R_PAREN;
        self.at(sym::L_PAREN)
            && (matches!(self.peek(1), sym::STAR | sym::AMP | sym::AND_AND) || named && self.peek(3) == sym::L_PAREN)
    }

    /// What follows the parentheses applies first, so it is read first.
    fn inner_declarator(&mut self, base: TypeExpr<'a>, context: Context) -> Fallible<'a, Declarator<'a>> {
        let (inside, mut attributes) = (self.at + 1, Vec::new());
        self.skip_closed_brackets()?;
        let ty = self.suffixes(base, self.at(sym::L_PAREN), &mut attributes)?;
        let end = std::mem::replace(&mut self.at, inside);
        let mut declarator = self.declarator(ty, context)?;
        self.expect(sym::R_PAREN)?;
        self.at = end;
        self.attributes(&mut attributes)?;
        declarator.attributes.extend(attributes);
        Ok(declarator)
    }

    /// Whether a `(` after a declarator's name opens parameters, not a constructor's arguments.
    fn at_parameters(&mut self, context: Context, named: bool) -> bool {
        let first = self.peek(1);
        match context {
            Context::TypeName => false,
            Context::Parameter | Context::Class(_) => true,
            _ if !named => false,
            _ if matches!(first, sym::R_PAREN | sym::ELLIPSIS) => true,
            Context::Namespace => self.look_ahead(|parser| {
                parser.bump();
                let declares = parser.token(1).is_name() || is_storage_keyword(first) || parser.at_attribute();
                declares && parser.token(0).kind != Kind::Punctuation
                    || parser.at_attribute()
                    || parser.may_start_type()
                    || parser.at_constrained_auto()
            }),
            Context::Block => self.look_ahead(|parser| {
                parser.bump();
                let typed = is_type_keyword(first) || parser.token(0).is_name() && parser.role(first).is_type();
                typed && !matches!(parser.peek(1), sym::L_PAREN | sym::L_BRACE | sym::SCOPE | sym::LT)
            }),
        }
    }

    pub(super) fn suffixes(
        &mut self,
        base: TypeExpr<'a>,
        takes_parameters: bool,
        attributes: &mut Vec<Attribute<'a>>,
    ) -> Fallible<'a, TypeExpr<'a>> {
        if takes_parameters {
            let function = self.nested(|parser| parser.function_type(base, attributes))?;
            return Ok(TypeExpr::new(TypeKind::Function(self.alloc(function)), base.span));
        }
        if !self.at(sym::L_BRACKET) || self.at_attribute() {
            return Ok(base);
        }
        let open = self.at;
        self.bump();
        let mut quals = Quals::NONE;
        while self.qualifier(&mut quals) || self.eat(sym::STATIC) {}
        let length = match self.at(sym::R_BRACKET) {
            true => None,
            false => Some(self.with_arguments(false, Self::expression)?),
        };
        self.expect(sym::R_BRACKET)?;
        let span = self.span_since(open);
        let element = self.nested(|parser| parser.suffixes(base, false, attributes))?;
        Ok(TypeExpr::new(TypeKind::Array(self.alloc(element), length.map(|length| self.alloc(length))), span))
    }

    /// From the `(` of the parameters to the end of any trailing return type.
    pub(super) fn function_type(
        &mut self,
        returns: TypeExpr<'a>,
        attributes: &mut Vec<Attribute<'a>>,
    ) -> Fallible<'a, FunctionType<'a>> {
        let mut function = FunctionType { returns, params: &[], variadic: false, quals: Quals::NONE, requires: None };
        self.in_region(|parser| {
            if parser.eat(sym::L_PAREN) {
                if parser.at(sym::VOID) && parser.peek(1) == sym::R_PAREN {
                    parser.bump();
                }
                let params = parser.list(sym::R_PAREN, |parser| match parser.eat(sym::ELLIPSIS) {
                    true => Ok(None),
                    false => parser.parameter().map(Some),
                })?;
                function.variadic = params.iter().any(Option::is_none);
                function.params = parser.slice(&params.iter().flatten().copied().collect::<Vec<_>>());
            }
            parser.function_qualifiers(&mut function, attributes)?;
            Ok(function)
        })
    }

    fn function_qualifiers(
        &mut self,
        function: &mut FunctionType<'a>,
        attributes: &mut Vec<Attribute<'a>>,
    ) -> Fallible<'a, ()> {
        loop {
            match self.peek(0) {
                _ if self.qualifier(&mut function.quals) => {}
                _ if self.at_attribute() => self.attributes(attributes)?,
                _ if self.eat(sym::FINAL) => attributes.push(Attribute { name: "final", arguments: &[] }),
                sym::AMP | sym::AND_AND | sym::OVERRIDE | sym::MUTABLE | sym::CONSTEXPR => _ = self.bump(),
                sym::NOEXCEPT | sym::THROW => {
                    self.bump();
                    if self.at(sym::L_PAREN) {
                        self.skip_closed_brackets()?;
                    }
                }
                sym::ARROW => {
                    self.bump();
                    function.returns = self.certain_type_name()?;
                }
                sym::REQUIRES => function.requires = self.requires_clause()?,
                _ if self.token(0).is_name() && self.peek(1) == sym::L_BRACE => self.skip_decoration(),
                _ => return Ok(()),
            }
        }
    }

    pub(super) fn parameter(&mut self) -> Fallible<'a, Param<'a>> {
        let start = self.at;
        let prefix = self.prefix(Context::Parameter, &[])?;
        let Some(base) = prefix.ty else { return self.expected("a parameter's type") };
        let type_tokens = self.tokens_since(start);
        let Declarator { name, ty, pack, tokens, attributes } = self.declarator(base, Context::Parameter)?;
        let attributes = self.slice(&[prefix.specifiers.attributes, &attributes].concat());
        let written = Written { specifiers: type_tokens, declarator: tokens };
        let span = name.map_or(self.span_since(start), |name| name.span);
        let name = name.map(|name| name.last.word);
        if let Some(name) = name {
            self.declare(name, Role::VALUE);
        }
        let default = if self.eat(sym::ASSIGN) { Some(self.initializer()?) } else { None };
        let mut param = Param { name, ty, default, pack: pack.then_some(type_tokens), span, written, attributes };
        if param.is_output() {
            param.ty = TypeExpr::new(TypeKind::Reference { to: self.alloc(ty), rvalue: false }, ty.span);
        }
        Ok(param)
    }
}
