//! What stands before a declarator: a type, its qualifiers, storage classes and attributes.

use super::declaration::Context;
use super::*;
use crate::front::c::scalar::Scalar;

/// The start of a declaration, as far as it has been read.
#[derive(Default)]
pub struct Prefix<'a> {
    pub specifiers: Specifiers<'a>,
    /// `None` before a constructor, destructor or conversion.
    pub ty: Option<TypeExpr<'a>>,
    /// The class or enum that it defines.
    pub defined: Option<Decl<'a>>,
}

pub fn is_scalar_keyword(text: Symbol) -> bool {
    (sym::INT..=sym::UNSIGNED).contains(&text)
}

/// A keyword that can start a type.
pub fn is_type_keyword(text: Symbol) -> bool {
    use sym::*;
    is_scalar_keyword(text)
        || matches!(text, CONST | VOLATILE | RESTRICT | ATTRIBUTE | AUTO | DECLTYPE | TYPEOF | TYPENAME)
        || matches!(text, STRUCT | CLASS | UNION | ENUM)
}

/// A keyword that can start a declaration and not a type.
pub fn is_storage_keyword(text: Symbol) -> bool {
    use sym::*;
    matches!(text, STATIC | EXTERN | CONSTEXPR | INLINE | TYPEDEF | REGISTER | ALIGNAS | KERNEL)
        || matches!(text, FRIEND | EXPLICIT | VIRTUAL | MUTABLE)
}

impl<'a> Parser<'a> {
    pub(super) fn may_start_type(&mut self) -> bool {
        is_type_keyword(self.peek(0))
            || self.at_name()
                && self.look_ahead(|parser| parser.name(false).is_ok_and(|name| !parser.role_of(&name).is_value()))
    }

    pub(super) fn prefix(&mut self, context: Context, headers: Headers<'a>) -> Fallible<'a, Prefix<'a>> {
        let start = self.at;
        let (mut prefix, mut quals) = (Prefix::default(), Quals::NONE);
        let (mut kind, mut keywords, mut attributes) = (None, smallvec::SmallVec::<[Symbol; 4]>::new(), Vec::new());
        loop {
            let (text, typed) = (self.peek(0), kind.is_some() || !keywords.is_empty());
            if is_scalar_keyword(text) && kind.is_none() {
                keywords.push(self.bump().text);
            } else if self.qualifier(&mut quals) || self.storage(&mut prefix.specifiers)? {
            } else if self.at_attribute() {
                self.attributes(&mut attributes)?;
            } else if !typed && self.at_shader_qualifier() {
                self.shader_qualifier(&mut quals, &mut attributes)?;
            } else if !typed && self.at_constrained_auto() {
                let constraint = self.type_constraint()?;
                kind = Some(self.placeholder(Some(constraint))?);
            } else if self.at_decoration(context, typed) {
                self.skip_decoration();
            } else if typed {
                break;
            } else {
                kind = self.type_specifier(context, headers, &mut prefix.defined)?;
                if kind.is_none() {
                    break;
                }
            }
        }
        let kind = kind.or_else(|| (!keywords.is_empty()).then(|| scalar_type(&keywords)));
        prefix.specifiers.attributes = self.slice(&attributes);
        let ty = kind.map(|kind| TypeExpr { kind, quals, span: self.span_since(start) });
        prefix.ty = ty.map(|ty| self.attributed(ty, prefix.specifiers.attributes));
        if let Some(element) = prefix.ty.filter(|_| self.dialect == Dialect::Glsl) {
            prefix.ty = Some(self.suffixes(element, false, &mut Vec::new())?);
        }
        Ok(prefix)
    }

    pub(super) fn qualifier(&mut self, quals: &mut Quals) -> bool {
        match self.peek(0) {
            sym::CONST => quals.constant = true,
            sym::VOLATILE => quals.volatile = true,
            sym::RESTRICT => quals.restrict = true,
            _ => return false,
        }
        self.bump();
        true
    }

    fn storage(&mut self, specifiers: &mut Specifiers<'a>) -> Fallible<'a, bool> {
        match self.peek(0) {
            sym::STATIC => specifiers.is_static = true,
            sym::EXTERN => specifiers.is_extern = true,
            sym::VIRTUAL => specifiers.is_virtual = true,
            sym::CONSTEXPR => specifiers.constexpr = true,
            sym::TYPEDEF => specifiers.typedef = true,
            sym::FRIEND => specifiers.friend = true,
            sym::EXPLICIT => specifiers.explicit = true,
            sym::KERNEL => specifiers.kernel = true,
            sym::INLINE | sym::REGISTER | sym::MUTABLE => {}
            _ => return Ok(false),
        }
        match self.bump().text {
            sym::EXPLICIT if self.at(sym::L_PAREN) => {
                let condition = self.parenthesised()?;
                specifiers.explicit_if = Some(self.alloc(condition));
            }
            sym::EXTERN if self.token(0).kind == Kind::String => _ = self.bump(),
            _ => {}
        }
        Ok(true)
    }

    fn type_specifier(
        &mut self,
        context: Context,
        headers: Headers<'a>,
        defined: &mut Option<Decl<'a>>,
    ) -> Fallible<'a, Option<TypeKind<'a>>> {
        Ok(Some(match self.peek(0) {
            sym::STRUCT | sym::CLASS | sym::UNION => self.nested(|parser| parser.class(headers, defined))?,
            sym::ENUM => self.nested(|parser| parser.enumeration(defined))?,
            sym::AUTO => self.placeholder(None)?,
            sym::DECLTYPE if self.peek(2) == sym::AUTO => self.placeholder(None)?,
            sym::DECLTYPE if !self.at_decltype_name() => {
                self.bump();
                let operand = self.parenthesised()?;
                TypeKind::Decltype(self.alloc(operand))
            }
            sym::TYPEOF => {
                self.bump();
                self.expect(sym::L_PAREN)?;
                let operand = self.nested(|parser| parser.with_arguments(false, Self::argument))?;
                self.expect(sym::R_PAREN)?;
                TypeKind::Typeof(self.alloc(operand))
            }
            sym::TYPENAME | sym::DECLTYPE => {
                self.eat(sym::TYPENAME);
                let name = self.name(true)?;
                TypeKind::Named(self.alloc(name))
            }
            _ if self.at_name() && !self.at_untyped_declarator(context) => {
                let name = self.name(context != Context::TypeName)?;
                TypeKind::Named(self.alloc(name))
            }
            _ => return Ok(None),
        }))
    }

    /// `auto` or `decltype(auto)`.
    fn placeholder(&mut self, constraint: Option<&'a Expr<'a>>) -> Fallible<'a, TypeKind<'a>> {
        match self.bump().text {
            sym::AUTO => Ok(TypeKind::Auto(constraint)),
            _ => self.skip_closed_brackets().map(|()| TypeKind::AutoExactly(constraint)),
        }
    }

    /// At `decltype(...)::`.
    pub(super) fn at_decltype_name(&mut self) -> bool {
        self.at(sym::DECLTYPE)
            && self.look_ahead(|parser| {
                parser.bump();
                parser.skip_brackets() && parser.at(sym::SCOPE)
            })
    }

    /// At the name of a constructor, a destructor, a conversion or a deduction guide.
    fn at_untyped_declarator(&mut self, context: Context) -> bool {
        let class = match context {
            Context::Class(class) => class,
            Context::Namespace => None,
            _ => return false,
        };
        self.look_ahead(|parser| {
            let Ok(name) = parser.name(true) else { return false };
            let own = name.qualifiers.last().map(|part| part.word).or(class) == Some(name.last.word);
            let takes_parameters = parser.at(sym::L_PAREN) && !matches!(parser.peek(1), sym::STAR | sym::AMP);
            takes_parameters && (own || class.is_none() && parser.skip_brackets() && parser.at(sym::ARROW))
                || matches!(name.last.word, sym::DESTRUCTOR | sym::OPERATOR)
        })
    }

    /// At an unknown name where only an attribute makes sense: a macro from a header that is missing.
    pub(super) fn at_decoration(&mut self, context: Context, typed: bool) -> bool {
        let is_lone_name = self.token(0).is_name() && !self.at(sym::REQUIRES) && self.peek(1) != sym::SCOPE;
        if !is_lone_name || context == Context::TypeName || self.role(self.peek(0)) != Role::UNKNOWN {
            return false;
        }
        self.look_ahead(|parser| {
            parser.bump();
            let has_arguments = parser.at(sym::L_PAREN);
            if has_arguments && !parser.skip_brackets() {
                return false;
            }
            let (next, after) = (parser.token(0), parser.peek(1));
            match (typed, has_arguments) {
                _ if next.text == sym::REQUIRES && parser.role(sym::REQUIRES) == Role::UNKNOWN && has_arguments => {
                    false
                }
                (true, true) => next.is_name() && after == sym::L_PAREN,
                (true, false) => next.is_name() && !next.has(Token::LINE_START) || next.text == sym::STAR,
                (false, _) => parser.at_typed_declaration(context),
            }
        })
    }

    /// Whether all that a declaration needs is still to come. Moves on.
    fn at_typed_declaration(&mut self, context: Context) -> bool {
        let (mut quals, mut specifiers) = (Quals::NONE, Specifiers::default());
        while self.qualifier(&mut quals)
            || self.storage(&mut specifiers).unwrap_or(false)
            || self.at_attribute() && self.attributes(&mut Vec::new()).is_ok()
        {}
        if !self.at_name() {
            return is_type_keyword(self.peek(0)) || self.at(sym::TILDE);
        }
        let Ok(name) = self.name(true) else { return false };
        let next = self.token(0);
        match next.text {
            sym::L_PAREN => {
                context == Context::Class(name.word())
                    || self.role_of(&name) == Role::UNKNOWN && self.skip_brackets() && is_scalar_keyword(self.peek(0))
            }
            sym::STAR | sym::AMP | sym::AND_AND => true,
            sym::ATTRIBUTE => self.attributes(&mut Vec::new()).is_ok() && self.token(0).kind == Kind::Word,
            _ => next.kind == Kind::Word,
        }
    }

    pub(super) fn skip_decoration(&mut self) {
        self.ignored.push(self.at as u32);
        self.bump();
        if self.at(sym::L_PAREN) {
            self.skip_brackets();
        }
    }

    pub(super) fn at_attribute(&self) -> bool {
        matches!(self.peek(0), sym::ATTRIBUTE | sym::ALIGNAS)
            || self.at(sym::L_BRACKET) && self.peek(1) == sym::L_BRACKET
    }

    /// Any number of `__attribute__((...))`, `[[...]]` and `alignas(...)`.
    pub(super) fn attributes(&mut self, attributes: &mut Vec<Attribute<'a>>) -> Fallible<'a, ()> {
        while self.at_attribute() {
            let close = match self.peek(0) {
                sym::ALIGNAS => {
                    let alignment = self.alignment()?;
                    attributes.push(Attribute { name: "aligned", arguments: self.slice(&[alignment]) });
                    continue;
                }
                sym::ATTRIBUTE => {
                    self.bump();
                    self.expect(sym::L_PAREN)?;
                    self.expect(sym::L_PAREN)?;
                    sym::R_PAREN
                }
                _ => {
                    self.at += 2;
                    sym::R_BRACKET
                }
            };
            attributes.extend(self.list(close, Self::attribute)?);
            self.expect(close)?;
        }
        Ok(())
    }

    fn alignment(&mut self) -> Fallible<'a, Expr<'a>> {
        let start = self.at;
        self.bump();
        self.expect(sym::L_PAREN)?;
        Ok(match self.nested(|parser| parser.list(sym::R_PAREN, Self::argument))? {
            [Argument::Value(bytes)] => *bytes,
            ty => self.node(ExprKind::Query(sym::ALIGNAS, ty), start),
        })
    }

    fn attribute(&mut self) -> Fallible<'a, Attribute<'a>> {
        if self.peek(1) == sym::SCOPE {
            self.at += 2;
        }
        if self.token(0).kind != Kind::Word {
            return self.expected("an attribute");
        }
        let name = self.symbols[self.bump().text].trim_matches('_');
        let arguments = self.at(sym::L_PAREN).then(|| self.attempt(Self::call_arguments));
        if arguments.is_some_and(|arguments| arguments.is_none()) {
            self.skip_closed_brackets()?;
        }
        Ok(Attribute { name, arguments: arguments.flatten().unwrap_or_default() })
    }

    /// `ty` under those of `attributes` that make a different type of it.
    pub(super) fn attributed(&self, mut ty: TypeExpr<'a>, attributes: &'a [Attribute<'a>]) -> TypeExpr<'a> {
        for attribute in attributes {
            if matches!(attribute.name, "address_space" | "ext_vector_type" | "vector_size") {
                ty = TypeExpr::new(TypeKind::Attributed(self.alloc(ty), attribute), ty.span);
            }
        }
        ty
    }
}

pub fn scalar_type<'a>(keywords: &[Symbol]) -> TypeKind<'a> {
    let has = |keyword| keywords.contains(&keyword);
    let signed = |with: Scalar, without: Scalar| if has(sym::UNSIGNED) { without } else { with };
    let fixed = |keyword: &Symbol| match *keyword {
        sym::BOOL => Some(Scalar::Bool),
        sym::FLOAT => Some(Scalar::Float),
        sym::DOUBLE => Some(Scalar::Double),
        sym::FLOAT16 => Some(Scalar::Float16),
        sym::BF16 => Some(Scalar::Bf16),
        sym::HALF => Some(Scalar::Half),
        sym::BFLOAT => Some(Scalar::BFloat),
        sym::SHORT => Some(signed(Scalar::Short, Scalar::UShort)),
        sym::CHAR => Some(signed(if has(sym::SIGNED) { Scalar::SChar } else { Scalar::Char }, Scalar::UChar)),
        _ => None,
    };
    if has(sym::VOID) {
        return TypeKind::Void;
    }
    TypeKind::Scalar(keywords.iter().find_map(fixed).unwrap_or_else(|| {
        match keywords.iter().filter(|&&keyword| keyword == sym::LONG).count() {
            0 => signed(Scalar::Int, Scalar::UInt),
            1 => signed(Scalar::Long, Scalar::ULong),
            _ => signed(Scalar::LongLong, Scalar::ULongLong),
        }
    }))
}
