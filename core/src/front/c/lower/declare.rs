//! Enters declarations under their names, without looking into them.

use std::cell::Cell;

use super::types::Style;
use super::*;

impl<'a> Lowerer<'a> {
    pub(super) fn declare_all(&mut self, declarations: &'a [Decl<'a>]) {
        for &declaration in declarations {
            self.declare(declaration);
        }
    }

    pub(super) fn declare(&mut self, decl: Decl<'a>) {
        match decl {
            Decl::Namespace { name, transparent, members } => {
                let scope = self.namespace(name, transparent);
                self.within(scope, |this| this.declare_all(members));
            }
            Decl::NamespaceAlias(alias, target) => {
                if let Ok(Some(namespace)) = self.lookup(target) {
                    self.define(alias, namespace);
                }
            }
            Decl::UsingNamespace(name) => {
                let opened = match self.lookup(name) {
                    Ok(Some(Entity::Namespace(namespace))) => Some(namespace),
                    Ok(Some(entity))
                        if let Ok(Some(Ty { kind: Kind::Enum(it, _), .. })) = self.as_type(entity, name.span) =>
                    {
                        Some(it.scope)
                    }
                    _ => None,
                };
                self.extras(self.scope).open.extend(opened);
            }
            Decl::Using(name) => self.extras(self.scope).imports.push(name),
            Decl::Alias(alias) => match alias.headers.last() {
                Some(&header) => self.declare_template(Name::plain(alias.name, alias.ty.span), header, decl),
                None => {
                    let entity = Entity::Alias(self.id(Alias { decl: alias, scope: self.scope, ty: Once::default() }));
                    self.define(alias.name, entity);
                }
            },
            Decl::Class(class) => match (class.name, class.headers.last()) {
                (Some(name), Some(&header)) => self.declare_template(name, header, decl),
                _ => self.declare_class(class),
            },
            Decl::Enum(declaration) => self.declare_enum(declaration),
            Decl::Function(function) => self.declare_function(function),
            Decl::Instantiation(function) => self.declared.instantiations.push((function, self.scope)),
            Decl::Variable(variable) => match (variable.name, variable.headers.last()) {
                (Some(name), _) if !name.qualifiers.is_empty() => self.define_static_member(name, variable),
                (Some(name), Some(&header)) => self.declare_template(name, header, decl),
                _ => self.declare_variable(variable),
            },
            Decl::Concept(concept) => self.declare_template(concept.name, concept.header, decl),
            Decl::Assertion(assertion) => self.check_assertion(assertion),
            Decl::Unread(fault, tokens) => self.declare_unread(fault, tokens),
        }
    }

    /// Whether `tokens` are of the main file, or of one that it includes.
    fn is_own(&self, tokens: Tokens) -> bool {
        (tokens.start as usize) < self.companions_start
    }

    fn own(&self, name: Symbol) -> Option<Entity<'a>> {
        self.names.get(self.scope, name)
    }

    fn namespace(&mut self, name: Option<Symbol>, transparent: bool) -> Scope {
        // The key of an unnamed namespace is a keyword, which no name can be.
        let key = name.unwrap_or(sym::NAMESPACE);
        if let Some(Entity::Namespace(scope)) = self.own(key) {
            return scope;
        }
        let scope = self.new_scope(self.scope, ScopeKind::Namespace(Some(key)));
        let builtin = self.names.get(Scope::BUILTIN, key).filter(|_| self.scope == Scope::GLOBAL);
        if let Some(Entity::Namespace(builtin)) = builtin {
            self.extras(scope).open.extend([builtin, Scope::BUILTIN]);
        }
        self.define(key, Entity::Namespace(scope));
        if transparent {
            self.extras(self.scope).open.push(scope);
        }
        scope
    }

    fn declare_template(&mut self, name: Name<'a>, header: Header<'a>, decl: Decl<'a>) {
        let (word, arguments) = (name.last.word, name.last.arguments);
        let pattern = Pattern { header, arguments, decl };
        let earlier = match arguments.is_some() || name.is_qualified() {
            true => self.trial(|this| this.lookup_untemplated(&name)).ok().flatten(),
            false => self.own(word),
        };
        if let Some(Entity::Template(template)) = earlier {
            template.patterns.set(self.slice(&[template.patterns.get(), &[pattern]].concat()));
        } else if arguments.is_none() {
            let vector = match decl {
                Decl::Class(class) => class.attributes.iter().find_map(|attribute| match attribute.name {
                    "class_vector" => Some(Style::Class),
                    "extended_vector" => Some(Style::Extended),
                    "shader_vector" => Some(Style::Shader),
                    "shader_matrix" => Some(Style::Matrix { minor: 0 }),
                    _ => None,
                }),
                _ => None,
            };
            let patterns = Cell::new(self.slice(&[pattern]));
            let template = self.id(Template { name: word, scope: self.scope, patterns, vector });
            self.define(word, Entity::Template(template));
            if matches!(decl, Decl::Class(class) if has_kernel(class)) {
                self.declared.kernel_classes.push((template, name.span));
            }
        }
    }

    fn declare_class(&mut self, decl: &'a ClassDecl<'a>) {
        let name = decl.name.map(|name| name.last.word);
        let earlier = match decl.name {
            Some(name) if name.is_qualified() => self.trial(|this| this.lookup(&name)).ok().flatten(),
            _ => name.and_then(|name| self.extras(self.scope).tags.get(&name).copied()),
        };
        let class = match earlier {
            Some(Entity::Type(Ty { kind: Kind::Class(class), .. })) => class,
            _ => self.id(Class::new(name.or(decl.alias.get()), self.scope)),
        };
        if decl.members.is_some() {
            class.definition.set(Some((decl, class.parent)));
        }
        self.declare_tag(name, std::ptr::from_ref(decl).addr(), Entity::Type(Kind::Class(class).into()));
        if has_kernel(decl)
            && let Err(fault) = self.members(class, decl.span)
        {
            self.give_up(fault, decl.span);
        }
    }

    fn declare_tag(&mut self, name: Option<Symbol>, address: usize, entity: Entity<'a>) {
        self.declared.inline_types.insert((address, self.scope), entity);
        if let Some(name) = name {
            self.extras(self.scope).tags.insert(name, entity);
            self.define(name, self.names.get(self.scope, name).unwrap_or(entity));
        }
    }

    fn declare_enum(&mut self, decl: &'a EnumDecl<'a>) {
        let scope = self.new_scope(self.scope, ScopeKind::Block);
        let values = self.arena.alloc_slice_fill_default(decl.enumerators.len());
        let declared = self.id(Enum { decl, parent: self.scope, scope, underlying: Once::default(), values });
        for (index, &(name, _)) in decl.enumerators.iter().enumerate() {
            let enumerator = Entity::Enumerator(declared, index as u32);
            self.define_in(scope, name, enumerator);
            if !decl.scoped {
                self.define(name, enumerator);
            }
        }
        self.declare_tag(decl.name, std::ptr::from_ref(decl).addr(), Entity::Enum(declared));
    }

    pub(super) fn declare_function(&mut self, decl: &'a FunctionDecl<'a>) {
        let (word, scope) = (decl.name.last.word, self.scope);
        let class = if let ScopeKind::Class(class) = self.scopes[scope].kind { Some(class) } else { None };
        // A kernel that specialises a template from a missing header stands by itself.
        let has_template = matches!(self.own(word), Some(Entity::Functions(all)) if all.iter().any(|it| it.generic));
        let stands_alone = decl.is_kernel() && decl.is_specialisation() && !has_template && !decl.name.is_qualified();
        let is_specialisation = !stands_alone && decl.headers.last().is_some_and(|header| header.params.is_empty());
        let is_ours = self.is_own(decl.tokens) || !decl.is_kernel();
        if decl.has_body() && is_ours && !stands_alone && (class.is_none() || is_specialisation) {
            self.declared.definitions.entry(word).or_default().push((decl, scope));
        }
        if is_specialisation && decl.is_kernel() {
            self.declared.instantiations.push((decl, scope));
        }
        if is_specialisation || decl.name.is_qualified() || decl.specifiers.friend && !decl.has_body() {
            return;
        }
        let function = self.id(Function {
            decl,
            scope,
            class: class.filter(|_| !decl.specifiers.friend),
            builtin: self.scopes[scope].builtin,
            generic: !decl.headers.is_empty() && !stands_alone
                || decl.ty.params.iter().any(|param| param.ty.is_deduced()),
            sole: Once::default(),
        });
        if decl.is_kernel() {
            self.declared.kernels.extend(self.is_own(decl.tokens).then_some(function));
        } else if decl.has_body() && !function.builtin && !decl.specifiers.has("device") {
            match self.setting.dialect {
                Dialect::Cpp => self.declared.hosts.push(function),
                Dialect::Glsl | Dialect::Hlsl => self.shader.functions.push(function),
                Dialect::OpenCl => {}
            }
        }
        if decl.specifiers.friend {
            return self.extras(scope).friends.push(function);
        }
        let earlier = if let Some(Entity::Functions(earlier)) = self.own(word) { earlier } else { &[] };
        self.define(word, Entity::Functions(self.slice(&[earlier, &[function]].concat())));
    }

    pub(super) fn new_variable(&self, decl: &'a VariableDecl<'a>, scope: Scope) -> Id<'a, Variable<'a>> {
        self.id(Variable { decl, scope, fixed: false, storage: Once::default() })
    }

    fn declare_variable(&mut self, decl: &'a VariableDecl<'a>) {
        let variable = self.new_variable(decl, self.scope);
        if self.is_shader() {
            self.shader.globals.push(variable);
        }
        let Some(word) = decl.word() else { return };
        if !(decl.specifiers.is_extern && matches!(self.own(word), Some(Entity::Variable(_)))) {
            self.define(word, Entity::Variable(variable));
        }
    }

    /// `const float Table::weights[] = {...};`
    fn define_static_member(&mut self, name: Name<'a>, decl: &'a VariableDecl<'a>) {
        if decl.headers.is_empty()
            && !matches!(decl.init, Init::None)
            && let Ok(Some(Entity::Variable(member))) = self.trial(|this| this.lookup(&name))
        {
            let defined = Entity::Variable(self.new_variable(decl, member.scope));
            self.define_in(member.scope, name.last.word, defined);
        }
    }

    /// An error if it is device code. Host code may be in any dialect.
    fn declare_unread(&mut self, fault: &'a Fault<'a>, tokens: Tokens) {
        let text = &self.tokens[tokens.range()];
        let marked =
            |window: &[Token]| window[0].text == sym::L_PAREN && matches!(window[1].text, sym::GLOBAL | sym::DEVICE);
        let is_member = matches!(self.scopes[self.scope].kind, ScopeKind::Class(_));
        let is_device = text.iter().any(|token| token.text == sym::KERNEL) || text.windows(2).any(marked);
        if !self.is_own(tokens) && !self.scopes[self.scope].builtin {
            return;
        }
        if is_device
            || !self.setting.dialect.has_host_code()
            || is_member && text.iter().all(|token| token.text != sym::L_PAREN)
        {
            self.report_fault(fault, Span::default());
        } else {
            self.declared.unread.push((fault, tokens));
        }
    }
}

fn has_kernel(class: &ClassDecl) -> bool {
    class
        .members
        .unwrap_or_default()
        .iter()
        .any(|member| matches!(member, Decl::Function(function) if function.is_kernel()))
}
