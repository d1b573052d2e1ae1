//! Declarations: namespaces, templates, aliases, functions and variables.

use super::declarator::Declarator;
use super::specifier::Prefix;
use super::*;

/// Where a declaration stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Context {
    Namespace,
    /// In the class of this name.
    Class(Option<Symbol>),
    Block,
    Parameter,
    /// Where an expression might stand just as well.
    TypeName,
}

impl<'a> Parser<'a> {
    /// Declarations up to a closing brace.
    pub(super) fn members(&mut self, context: Context, output: &mut Vec<Decl<'a>>) {
        while !matches!(self.peek(0), sym::END | sym::R_BRACE) {
            if context != Context::Namespace && self.at_kernel() && self.peek(1) != sym::STATIC {
                return;
            }
            let start = self.at;
            if let Err(fault) = self.nested(|parser| parser.declaration(context, &[], start, output)) {
                self.skip_declaration(start);
                output.push(Decl::Unread(fault, self.tokens_since(start)));
            }
        }
    }

    pub(super) fn declaration(
        &mut self,
        context: Context,
        headers: Headers<'a>,
        start: usize,
        output: &mut Vec<Decl<'a>>,
    ) -> Fallible<'a, ()> {
        match (self.peek(0), self.peek(1)) {
            (sym::SEMICOLON, _) => _ = self.bump(),
            (sym::PUBLIC | sym::PRIVATE | sym::PROTECTED, sym::COLON) => {
                self.is_public = self.bump().text == sym::PUBLIC;
                self.bump();
            }
            (sym::STATIC_ASSERT | sym::ASM | sym::UNROLL, sym::L_PAREN) => {
                if self.bump().text == sym::STATIC_ASSERT {
                    output.extend(self.look_ahead(Self::assertion));
                }
                self.skip_closed_brackets()?;
                self.eat(sym::SEMICOLON);
            }
            (sym::NAMESPACE, _) | (sym::INLINE, sym::NAMESPACE) => output.push(self.namespace()?),
            (sym::USING, _) => output.push(self.using(headers)?),
            (sym::CONCEPT, _) if !headers.is_empty() && self.role(sym::CONCEPT) == Role::UNKNOWN => {
                output.push(self.concept(headers)?)
            }
            (sym::TEMPLATE, sym::LT) => self.template(context, headers, start, output)?,
            (sym::TEMPLATE, _) | (sym::EXTERN, sym::TEMPLATE) => self.instantiation(output)?,
            (sym::EXTERN, _) if self.token(1).kind == Kind::String => self.linkage(context, output)?,
            _ if self.dialect.is_shader() && self.shader_declaration(output)? => {}
            _ if context != Context::Block && !self.at_shader_qualifier() && self.at_stray_macro(context) => {
                self.skip_decoration();
                if self.at(sym::L_BRACE) {
                    self.skip_brackets();
                }
            }
            _ => self.simple_declaration(context, headers, start, output)?,
        }
        Ok(())
    }

    fn assertion(&mut self) -> Fallible<'a, Decl<'a>> {
        self.expect(sym::L_PAREN)?;
        let condition = self.assignment()?;
        let message =
            if self.eat(sym::COMMA) { self.string_text().ok() } else { self.expect(sym::R_PAREN).map(|_| None)? };
        Ok(Decl::Assertion(self.alloc(Assertion { condition, message: message.filter(|it| !it.is_empty()) })))
    }

    /// At `NAME(...)` or `NAME` that is a whole declaration, from a macro that is not defined.
    fn at_stray_macro(&mut self, context: Context) -> bool {
        let name = self.token(0);
        if !name.is_name() || self.role(name.text) != Role::UNKNOWN || context == Context::Class(Some(name.text)) {
            return false;
        }
        self.look_ahead(|parser| {
            parser.bump();
            let has_arguments = parser.at(sym::L_PAREN) && parser.peek(1) != sym::STAR && parser.skip_brackets();
            match parser.peek(0) {
                sym::SEMICOLON | sym::R_BRACE | sym::END => true,
                sym::TEMPLATE | sym::NAMESPACE | sym::USING | sym::EXTERN | sym::PUBLIC | sym::PRIVATE => true,
                _ => {
                    has_arguments
                        && (parser.at(sym::L_BRACE) || parser.token(1).is_name() || parser.peek(1) == sym::L_PAREN)
                }
            }
        })
    }

    fn namespace(&mut self) -> Fallible<'a, Decl<'a>> {
        // `inline namespace b`, or the `::inline b` of `namespace a::inline b`.
        let is_inline = self.eat(sym::INLINE);
        let inline = self.bump().text == sym::SCOPE && self.eat(sym::INLINE) || is_inline;
        self.attributes(&mut Vec::new())?;
        let name = self.eat_word();
        if let Some(alias) = name.filter(|_| self.eat(sym::ASSIGN)) {
            let target = self.name(false)?;
            self.expect(sym::SEMICOLON)?;
            return Ok(Decl::NamespaceAlias(alias, self.alloc(target)));
        }
        let region = self.new_region(false);
        let members = self.within(region, |parser| {
            let mut members = Vec::new();
            if parser.at(sym::SCOPE) {
                members.push(parser.nested(Self::namespace)?);
            } else {
                parser.attributes(&mut Vec::new())?;
                parser.expect(sym::L_BRACE)?;
                parser.members(Context::Namespace, &mut members);
                parser.eat(sym::R_BRACE);
            }
            Ok(parser.slice(&members))
        })?;
        Ok(Decl::Namespace { name, transparent: inline || name.is_none(), members })
    }

    fn linkage(&mut self, context: Context, output: &mut Vec<Decl<'a>>) -> Fallible<'a, ()> {
        let start = self.at;
        self.bump();
        let is_c = &self.symbols[self.bump().text] == "\"C\"";
        let outer = std::mem::replace(&mut self.c_linkage, is_c);
        let mut result = Ok(());
        if self.eat(sym::L_BRACE) {
            self.members(Context::Namespace, output);
            self.eat(sym::R_BRACE);
        } else {
            result = self.nested(|parser| parser.declaration(context, &[], start, output));
        }
        self.c_linkage = outer;
        result
    }

    fn using(&mut self, headers: Headers<'a>) -> Fallible<'a, Decl<'a>> {
        let start = self.at;
        self.bump();
        let declaration = if self.eat(sym::NAMESPACE) || self.eat(sym::ENUM) {
            let name = self.name(false)?;
            Decl::UsingNamespace(self.alloc(name))
        } else if matches!(self.peek(1), sym::ASSIGN | sym::ATTRIBUTE | sym::L_BRACKET) {
            let (name, mut attributes) = (self.word()?, Vec::new());
            self.attributes(&mut attributes)?;
            self.expect(sym::ASSIGN)?;
            let ty = self.aliased_type()?;
            let attributes = self.slice(&attributes);
            let ty = self.attributed(ty, attributes);
            self.declare_under(headers, name, Role::TYPE);
            Decl::Alias(self.alloc(AliasDecl { name, ty, attributes, headers, text: self.span_since(start) }))
        } else {
            let is_type = self.eat(sym::TYPENAME);
            let name = self.name(true)?;
            let role = if is_type { Role::TYPE } else { self.role_of(&name) };
            if role != Role::UNKNOWN {
                self.declare(name.last.word, role);
            }
            Decl::Using(self.alloc(name))
        };
        self.expect(sym::SEMICOLON).map(|_| declaration)
    }

    /// Unlike other types with no name in them, this may be a function's.
    fn aliased_type(&mut self) -> Fallible<'a, TypeExpr<'a>> {
        let ty = self.certain_type_name()?;
        if !self.at(sym::L_PAREN) {
            return Ok(ty);
        }
        let function = self.function_type(ty, &mut Vec::new())?;
        Ok(TypeExpr::new(TypeKind::Function(self.alloc(function)), ty.span))
    }

    fn template(
        &mut self,
        context: Context,
        outer: Headers<'a>,
        start: usize,
        output: &mut Vec<Decl<'a>>,
    ) -> Fallible<'a, ()> {
        self.bump();
        self.in_region(|parser| {
            let header = parser.template_header()?;
            if parser.at_specialisation_for_member_pointers() {
                let class = parser.at;
                parser.skip_declaration(class);
                return Ok(());
            }
            let headers = parser.slice(&[outer, &[header]].concat());
            parser.nested(|parser| parser.declaration(context, headers, start, output))
        })
    }

    /// At `struct Traits<T Class::*> {`. Such pointers are not read, so no type that is read can choose it.
    fn at_specialisation_for_member_pointers(&self) -> bool {
        let is_specialisation = matches!(self.peek(0), sym::STRUCT | sym::CLASS) && self.peek(2) == sym::LT;
        let mut head =
            self.rest().windows(2).take_while(|it| !matches!(it[0].text, sym::L_BRACE | sym::COLON | sym::SEMICOLON));
        is_specialisation && head.any(|pair| pair[0].text == sym::SCOPE && pair[1].text == sym::STAR)
    }

    pub(super) fn template_header(&mut self) -> Fallible<'a, Header<'a>> {
        self.expect(sym::LT)?;
        let params = self.nested(|parser| parser.list(sym::GT, Self::template_parameter))?;
        Ok(Header { params, requires: self.requires_clause()? })
    }

    fn template_parameter(&mut self) -> Fallible<'a, TemplateParam<'a>> {
        let is_template = self.eat(sym::TEMPLATE);
        if is_template {
            self.in_region(Self::template_header)?;
        }
        let after_name = self.peek(if self.token(1).is_name() { 2 } else { 1 });
        let names_type = matches!(after_name, sym::COMMA | sym::GT | sym::ASSIGN | sym::ELLIPSIS);
        let constraint = if matches!(self.peek(0), sym::CLASS | sym::TYPENAME) && names_type {
            self.bump();
            None
        } else if self.at_constrained_parameter() {
            Some(self.type_constraint()?)
        } else {
            let Param { name, ty, default, pack, .. } = self.parameter()?;
            let (kind, default) = (TemplateParamKind::Value(ty), default.map(Argument::Value));
            return Ok(TemplateParam { name, kind, pack: pack.is_some(), default, constraint: None });
        };
        let (pack, name) = (self.eat(sym::ELLIPSIS), self.eat_word());
        let default = if self.eat(sym::ASSIGN) { Some(Argument::Type(self.certain_type_name()?)) } else { None };
        if let Some(name) = name {
            self.declare(name, if is_template { Role::TYPE.with(Role::TEMPLATE) } else { Role::TYPE });
        }
        let kind = if is_template { TemplateParamKind::Template } else { TemplateParamKind::Type };
        Ok(TemplateParam { name, kind, pack, default, constraint })
    }

    fn instantiation(&mut self, output: &mut Vec<Decl<'a>>) -> Fallible<'a, ()> {
        let (start, mut declared) = (self.at, Vec::new());
        self.eat(sym::EXTERN);
        self.bump();
        self.simple_declaration(Context::Namespace, &[], start, &mut declared)?;
        if let [Decl::Function(function)] = declared[..] {
            output.push(Decl::Instantiation(function));
        }
        Ok(())
    }

    fn simple_declaration(
        &mut self,
        context: Context,
        headers: Headers<'a>,
        start: usize,
        output: &mut Vec<Decl<'a>>,
    ) -> Fallible<'a, ()> {
        let (first, prefix) = (self.at, self.prefix(context, headers)?);
        output.extend(prefix.defined.filter(|_| !prefix.specifiers.friend));
        let specifiers = self.alloc(prefix.specifiers);
        let base = prefix.ty.unwrap_or(TypeExpr::new(TypeKind::Void, self.token(0).span));
        let nameless = VariableDecl {
            headers,
            is_public: self.is_public,
            ..VariableDecl::common(base, specifiers, self.tokens_since(first))
        };
        let base = match self.dialect {
            Dialect::Glsl if context == Context::Namespace => match self.interface(&prefix, nameless, output)? {
                Some(ty) => ty,
                None => return Ok(()),
            },
            _ => base,
        };
        if prefix.ty.is_some() && self.eat(sym::SEMICOLON) {
            if matches!(base.kind, TypeKind::Class(ClassDecl { name: None, .. })) && context != Context::Namespace {
                output.push(Decl::Variable(self.alloc(nameless)));
            }
            return Ok(());
        }
        loop {
            let declarator = self.declarator(base, context)?;
            let declaration = match (declarator.name, declarator.ty.kind) {
                (Some(name), _) if specifiers.typedef => {
                    let attributes = self.slice(&[specifiers.attributes, &declarator.attributes].concat());
                    self.typedef(name.last.word, declarator.ty, attributes, first)
                }
                (Some(_), TypeKind::Function(_)) => self.function(&prefix, declarator, headers, start)?,
                _ if prefix.ty.is_none() => return self.expected("a declaration"),
                _ => Decl::Variable(self.variable(declarator, nameless, context)?),
            };
            output.push(declaration);
            if matches!(declaration, Decl::Function(function) if function.has_body()) {
                return Ok(());
            }
            if !self.eat(sym::COMMA) {
                return self.expect(sym::SEMICOLON).map(drop);
            }
        }
    }

    fn typedef(&mut self, name: Symbol, ty: TypeExpr<'a>, attributes: &'a [Attribute<'a>], start: usize) -> Decl<'a> {
        if let TypeKind::Class(ClassDecl { alias, .. }) | TypeKind::Enum(EnumDecl { alias, .. }) = ty.kind {
            alias.set(alias.get().or(Some(name)));
        }
        self.declare(name, Role::TYPE);
        Decl::Alias(self.alloc(AliasDecl { name, ty, attributes, headers: &[], text: self.span_since(start) }))
    }

    /// `specifiers` with what a declarator adds to them.
    fn own_specifiers(&mut self, shared: &Specifiers<'a>, mut own: Vec<Attribute<'a>>) -> Fallible<'a, Specifiers<'a>> {
        let mut specifiers = *shared;
        if self.eat(sym::ASM) {
            self.expect(sym::L_PAREN)?;
            specifiers.label = Some(self.string_text()?);
            self.expect(sym::R_PAREN)?;
            self.attributes(&mut own)?;
        }
        if !own.is_empty() {
            specifiers.attributes = self.slice(&[shared.attributes, &own].concat());
        }
        Ok(specifiers)
    }

    /// The rest of a variable, which has all but its declarator from `common`.
    pub(super) fn variable(
        &mut self,
        declarator: Declarator<'a>,
        common: VariableDecl<'a>,
        context: Context,
    ) -> Fallible<'a, &'a VariableDecl<'a>> {
        let written = Written { declarator: declarator.tokens, ..common.written };
        let mut variable = VariableDecl { name: declarator.name, ty: declarator.ty, written, ..common };
        if self.at(sym::ASM) || !declarator.attributes.is_empty() {
            let specifiers = self.own_specifiers(common.specifiers, declarator.attributes)?;
            variable.specifiers = self.alloc(specifiers);
        }
        let is_bit_field = matches!(context, Context::Class(_)) && self.eat(sym::COLON);
        match (declarator.name, declarator.ty.kind) {
            (Some(name), _) => self.declare_under(common.headers, name.last.word, Role::VALUE),
            (None, TypeKind::Array(ty, Some(names))) if ty.is_deduced() => {
                (variable.ty, variable.bindings) = (*ty, self.bindings(names)?);
            }
            _ if is_bit_field => {}
            _ => return self.expected("a name"),
        }
        if is_bit_field {
            let bits = self.binary(1)?;
            variable.bits = Some(self.alloc(bits));
        }
        if self.dialect == Dialect::Hlsl && self.at(sym::L_BRACE) {
            // The state of a sampler in an effect file.
            self.skip_closed_brackets()?;
        }
        variable.init = match self.eat(sym::ASSIGN) {
            true => Init::Value(self.initializer()?),
            false => self.direct_initializer()?,
        };
        Ok(self.alloc(variable))
    }

    /// The names of `auto [a, b]`, which a declarator reads as the length of an array.
    fn bindings(&mut self, list: &Expr<'a>) -> Fallible<'a, &'a [Symbol]> {
        let items = match list.kind {
            ExprKind::Chain(first, rest) => std::iter::once(*first).chain(rest.iter().map(|link| link.1)).collect(),
            _ => vec![*list],
        };
        let Some(names) = items.iter().map(|item| item.name()?.word()).collect::<Option<Vec<_>>>() else {
            return self.fault(list.span, "expected names between commas");
        };
        names.iter().for_each(|&name| self.declare(name, Role::VALUE));
        Ok(self.slice(&names))
    }

    pub(super) fn direct_initializer(&mut self) -> Fallible<'a, Init<'a>> {
        Ok(match self.peek(0) {
            sym::L_BRACE => Init::Value(self.initializer()?),
            sym::L_PAREN => Init::Arguments(self.call_arguments()?),
            _ => Init::None,
        })
    }

    fn function(
        &mut self,
        prefix: &Prefix<'a>,
        declarator: Declarator<'a>,
        headers: Headers<'a>,
        start: usize,
    ) -> Fallible<'a, Decl<'a>> {
        let (Some(mut name), TypeKind::Function(ty)) = (declarator.name, declarator.ty.kind) else {
            return self.expected("a function");
        };
        if prefix.ty.is_none() && name.last.word > sym::WHILE {
            name.last = Part { word: sym::CONSTRUCTOR, arguments: None };
        } else if name.qualifiers.is_empty() {
            let is_abbreviated = ty.params.iter().any(|param| param.ty.is_deduced());
            let role = if is_abbreviated { Role::VALUE.with(Role::TEMPLATE) } else { Role::VALUE };
            self.declare_under(headers, name.last.word, role);
        }
        let specifiers = self.own_specifiers(&prefix.specifiers, declarator.attributes)?;
        let body = self.body()?;
        let (c_linkage, tokens) = (self.c_linkage, self.tokens_since(start));
        Ok(Decl::Function(self.alloc(FunctionDecl { name, ty, specifiers, headers, c_linkage, body, tokens })))
    }

    pub(super) fn body(&mut self) -> Fallible<'a, Body> {
        let start = self.at;
        if self.eat(sym::ASSIGN) {
            return Ok(match self.bump().text {
                sym::DEFAULT => Body::Defaulted,
                sym::DELETE => Body::Deleted,
                _ => Body::Absent,
            });
        }
        self.member_initializers()?;
        if !self.at(sym::L_BRACE) {
            return Ok(Body::Absent);
        }
        self.skip_brackets();
        Ok(Body::Skipped(self.tokens_since(start), self.region))
    }

    pub(super) fn member_initializers(&mut self) -> Fallible<'a, &'a [(Name<'a>, Init<'a>)]> {
        let mut initializers = Vec::new();
        while self.eat(if initializers.is_empty() { sym::COLON } else { sym::COMMA }) {
            initializers.push((self.name(true)?, self.direct_initializer()?));
            self.eat(sym::ELLIPSIS);
        }
        Ok(self.slice(&initializers))
    }
}
