//! Template arguments, packs, and the instances of class, alias and variable templates.

use super::constraint::Constraint;
use super::deduce::{Deduction, specificity};
use super::types::Style;
use super::*;
use crate::front::c::token::looks_like_macro;

/// Asks for any number of types.
pub const TYPE_PACK: TemplateParam =
    TemplateParam { name: None, kind: TemplateParamKind::Type, pack: true, default: None, constraint: None };

/// An argument for each of a template's parameters, where one is known.
pub type Bindings<'a> = smallvec::SmallVec<[Option<Entity<'a>>; 4]>;

impl<'a> Lowerer<'a> {
    /// `params` only tell what an unknown name is likely to be.
    pub(super) fn arguments(
        &mut self,
        arguments: &[Argument<'a>],
        params: &[TemplateParam<'a>],
    ) -> Fallible<'a, &'a [Entity<'a>]> {
        let mut entities = smallvec::SmallVec::<[Entity; 4]>::new();
        for argument in arguments {
            let param = params.get(entities.len()).or(params.last());
            match *argument {
                Argument::Expansion(pattern, tokens) => {
                    for scope in self.pack_members(tokens)? {
                        entities.push(self.within(scope, |this| this.argument(pattern, param))?);
                    }
                }
                _ => entities.push(self.argument(argument, param)?),
            }
        }
        Ok(self.slice(&entities))
    }

    pub(super) fn argument(
        &mut self,
        argument: &Argument<'a>,
        param: Option<&TemplateParam<'a>>,
    ) -> Fallible<'a, Entity<'a>> {
        let Some(name) = argument.name() else {
            return match argument {
                Argument::Value(value) => self.value_as_argument(value.span, |this| this.expr(value)),
                _ => self.type_argument(argument).map(Entity::Type),
            };
        };
        let wants_value = match param {
            Some(param) => matches!(param.kind, TemplateParamKind::Value(_)),
            None => looks_like_macro(self.word(name.last.word)),
        };
        match self.nested(name.span, |this| if wants_value { this.lookup(&name) } else { this.lookup_type(&name) })? {
            None if wants_value => self.value_as_argument(name.span, |this| this.unknown_value(&name)),
            None => self.unknown_type(&name).map(Entity::Type),
            Some(template @ Entity::Template(_)) => Ok(template),
            Some(Entity::Constant(ty, value)) => Ok(Entity::Constant(ty.unqualified(), value)),
            Some(entity) => match self.as_type(entity, name.span)? {
                Some(ty) => Ok(Entity::Type(ty)),
                None => self.value_as_argument(name.span, |this| this.entity_operand(entity, &name)),
            },
        }
    }

    /// The pack that `word` names, even where it stands for one member.
    pub(super) fn find_pack(&self, word: Symbol) -> Option<&'a [Entity<'a>]> {
        let mut whole = self.outward(self.scope).filter(|&scope| self.scopes[scope].kind != ScopeKind::PackMember);
        match whole.find_map(|scope| self.names.get(scope, word))? {
            Entity::Pack(members) => Some(members),
            _ => None,
        }
    }

    /// For each place in the packs that `tokens` mention, a scope in which their names mean that member.
    pub(super) fn pack_members(&mut self, tokens: Tokens) -> Fallible<'a, Vec<Scope>> {
        let text = &self.tokens[tokens.range()];
        let span = self.tokens[tokens.start as usize].span;
        let counted = |at: usize| at >= 2 && text[at - 2].text == sym::ELLIPSIS;
        let expanded = |at: usize| text.get(at + 1).is_some_and(|next| next.text == sym::ELLIPSIS);
        let names = (0..text.len()).filter(|&at| text[at].is_name() && !counted(at) && !expanded(at));
        let packs: Vec<_> = names.filter_map(|at| Some((text[at].text, self.find_pack(text[at].text)?))).collect();
        let Some(length) = packs.iter().map(|(_, members)| members.len()).min() else {
            return self.fail(span, "there is no pack here to expand");
        };
        self.charge(length, span)?;
        let member = |index: usize| {
            let scope = self.new_scope(self.scope, ScopeKind::PackMember);
            packs.iter().for_each(|&(name, members)| self.define_in(scope, name, members[index]));
            scope
        };
        Ok((0..length).map(member).collect())
    }

    /// Gives the arguments to the parameters in order; a pack takes all that remain.
    pub(super) fn distribute(
        &self,
        params: &[TemplateParam<'a>],
        mut given: &'a [Entity<'a>],
        span: Span,
    ) -> Fallible<'a, Bindings<'a>> {
        let take = |param: &TemplateParam| match param.pack && !given.is_empty() {
            true => Some(Entity::Pack(std::mem::take(&mut given))),
            false => given.split_off_first().copied(),
        };
        let bindings = params.iter().map(take).collect();
        if given.is_empty() { Ok(bindings) } else { self.fail(span, "there are too many template arguments") }
    }

    /// A scope under `outer` that binds `params`, and their arguments with the defaults filled in.
    pub(super) fn bind(
        &mut self,
        params: &[TemplateParam<'a>],
        bindings: &[Option<Entity<'a>>],
        outer: Scope,
        span: Span,
    ) -> Fallible<'a, (Scope, &'a [Entity<'a>])> {
        self.charge(params.len() + 1, span)?;
        let scope = self.new_scope(outer, ScopeKind::Block);
        self.within(scope, |this| {
            let mut arguments = smallvec::SmallVec::<[Entity; 4]>::new();
            for (param, &binding) in params.iter().zip(bindings) {
                let argument = match (binding, &param.default) {
                    (Some(argument), _) => argument,
                    (None, _) if param.pack => Entity::Pack(&[]),
                    (None, Some(default)) => this.argument(default, Some(param))?,
                    (None, None) => {
                        let name = param.name.map_or("", |name| this.word(name));
                        return this.fail(span, format!("nothing gives the template argument `{name}`"));
                    }
                };
                let argument = this.fitted(argument, param, span)?;
                if let Some(name) = param.name {
                    this.define(name, argument);
                }
                arguments.push(argument);
            }
            Ok((scope, this.slice(&arguments)))
        })
    }

    /// `argument` in the kind and the type that `param` takes.
    fn fitted(&mut self, argument: Entity<'a>, param: &TemplateParam<'a>, span: Span) -> Fallible<'a, Entity<'a>> {
        match (argument, param.kind) {
            (Entity::Pack(members), _) => {
                let members =
                    members.iter().map(|&member| self.fitted(member, param, span)).collect::<Fallible<Vec<_>>>()?;
                Ok(Entity::Pack(self.slice(&members)))
            }
            (Entity::Type(_), TemplateParamKind::Type) => Ok(argument),
            (_, TemplateParamKind::Template) if let Some(template) = self.as_template(argument) => {
                Ok(Entity::Template(template))
            }
            (Entity::Type(ty), TemplateParamKind::Template) if ty.is_unknown() => Ok(argument),
            // The parser cannot always tell `Number T` from `Index N`.
            (Entity::Constant(..), TemplateParamKind::Type)
                if let Some(Expr { kind: ExprKind::Name(name), .. }) = param.constraint
                    && !matches!(self.lookup_untemplated(name)?, Some(Entity::Template(it)) if it.concept().is_some()) =>
            {
                let kind = TemplateParamKind::Value(TypeExpr::new(TypeKind::Named(name), name.span));
                self.fitted(argument, &TemplateParam { kind, ..*param }, span)
            }
            (Entity::Type(_), TemplateParamKind::Value(TypeExpr { kind: TypeKind::Named(name), .. }))
                if self.lookup_untemplated(name)?.is_none() =>
            {
                self.unknown_concept(name).map(|()| argument)
            }
            (Entity::Constant(ty, _), TemplateParamKind::Value(wanted)) if wanted.is_deduced() => {
                self.require_of(ty, wanted.constraint()).map(|()| argument)
            }
            (Entity::Constant(ty, value), TemplateParamKind::Value(wanted)) => {
                let wanted = self.resolve(&wanted)?;
                if ty.class().or(wanted.class()).is_some() {
                    return self.value_as_argument(span, |this| {
                        let given = this.constant_operand(ty, value, span);
                        this.convert(given, wanted)
                    });
                }
                let wanted = match wanted.kind {
                    Kind::Unknown(name, scalar) if scalar.is_float() => Kind::Unknown(name, Scalar::Int).into(),
                    _ => self.decayed(wanted),
                };
                let value = match (value, ty.single(), wanted.single()) {
                    (Def::Const(bits), Some(from), Some(to))
                        if ty.scalar().is_some_and(Scalar::is_signed) && to != Type::Bool =>
                    {
                        Def::Const(from.signed(bits) as u64 & to.mask())
                    }
                    (Def::Const(bits), _, Some(Type::Bool)) => Def::Const((bits != 0).into()),
                    (Def::Const(bits), _, Some(to)) => Def::Const(bits & to.mask()),
                    (_, _, Some(_)) => value,
                    _ => return self.fail(span, "a template's value must be a number or an address"),
                };
                Ok(Entity::Constant(wanted, value))
            }
            _ => self.fail(span, "this template argument is of the wrong kind"),
        }
    }

    /// The template's parameters, with the defaults that any of its declarations gives.
    fn primary_header(&self, template: Id<'a, Template<'a>>) -> Header<'a> {
        let defaults =
            |pattern: &&Pattern| pattern.header.params.iter().filter(|param| param.default.is_some()).count();
        let primaries = template.patterns.get().iter().filter(|pattern| pattern.arguments.is_none());
        primaries.max_by_key(defaults).map(|pattern| pattern.header).unwrap_or_default()
    }

    fn completed(
        &mut self,
        template: Id<'a, Template<'a>>,
        given: &'a [Entity<'a>],
        span: Span,
    ) -> Fallible<'a, (Scope, &'a [Entity<'a>])> {
        let params = self.primary_header(template).params;
        let bindings = self.distribute(params, given, span)?;
        self.bind(params, &bindings, template.scope, span)
    }

    pub(super) fn instantiate(
        &mut self,
        template: Id<'a, Template<'a>>,
        given: &'a [Entity<'a>],
        span: Span,
    ) -> Fallible<'a, Entity<'a>> {
        let (instance, basis) = match self.known.instances.get(&(template, given)) {
            Some(&known) => known,
            None => {
                let (instance, basis) =
                    self.tracked(|this| this.nested(span, |this| this.new_instance(template, given, span)));
                *self.known.instances.entry((template, given)).or_insert((instance?, basis))
            }
        };
        self.rest_on(basis);
        Ok(instance)
    }

    fn new_instance(
        &mut self,
        template: Id<'a, Template<'a>>,
        given: &'a [Entity<'a>],
        span: Span,
    ) -> Fallible<'a, Entity<'a>> {
        if template.concept().is_some() {
            return self.concept_value(template, given, span);
        }
        let (scope, arguments) = self.completed(template, given, span)?;
        self.require(&self.constraints_of(self.primary_header(template), arguments, scope)).map_err(|fault| {
            self.fault(span, &format!("there is no `{}`: {}", self.spell_applied(template, arguments), fault.message))
        })?;
        if let (Some(style), &[Entity::Type(element), Entity::Constant(_, Def::Const(length))]) =
            (template.vector, arguments)
        {
            return self.vector_of(element, length, style, span).map(Entity::Type);
        }
        if let Some(Style::Matrix { .. }) = template.vector {
            return self.matrix_of(arguments, span).map(Entity::Type);
        }
        if let Some(&(known, basis)) = self.known.instances.get(&(template, arguments)) {
            self.rest_on(basis);
            return Ok(known);
        }
        let instance = match template.patterns.get()[0].decl {
            Decl::Class(_) => {
                let class = Class {
                    instance_of: Some((template, arguments)),
                    ..Class::new(Some(template.name), template.scope)
                };
                Entity::Type(Kind::Class(self.id(class)).into())
            }
            _ => match self.choose_pattern(template, arguments, span)? {
                (Decl::Variable(variable), scope) => Entity::Variable(self.new_variable(variable, scope)),
                (Decl::Alias(alias), scope) => {
                    return self.within(scope, |this| this.aliased(alias)).map(Entity::Type);
                }
                _ => return self.fail(span, "this name is declared as two kinds of template"),
            },
        };
        self.known.instances.insert((template, arguments), (instance, self.basis_so_far()));
        Ok(instance)
    }

    /// The most specific declaration that fits `arguments`, and a scope that binds its parameters.
    pub(super) fn choose_pattern(
        &mut self,
        template: Id<'a, Template<'a>>,
        arguments: &'a [Entity<'a>],
        span: Span,
    ) -> Fallible<'a, (Decl<'a>, Scope)> {
        let is_defined = |pattern: &Pattern| !matches!(pattern.decl, Decl::Class(ClassDecl { members: None, .. }));
        // A type that is only assumed gets the specialisation for the scalar that stands in for it.
        let stand_in = |&argument: &Entity<'a>| match argument {
            Entity::Type(ty @ Ty { kind: Kind::Unknown(_, scalar), .. }) => {
                Entity::Type(Ty::from(scalar).with(ty.quals))
            }
            _ => argument,
        };
        let stand_ins = self.slice(&arguments.iter().map(stand_in).collect::<Vec<_>>());
        let mut best: Option<(&Pattern, i32, Scope, Vec<Constraint>)> = None;
        for pattern in template.patterns.get() {
            let (Some(written), params) = (pattern.arguments, pattern.header.params) else { continue };
            let (arguments, rank) =
                (if params.is_empty() { stand_ins } else { arguments }, specificity(written, params));
            if best.as_ref().is_some_and(|&(_, known, ..)| rank < known) {
                continue;
            }
            let matched = self.candidate(|this| {
                let (scope, own) = this.match_pattern(template, params, written, arguments, template.scope)?;
                let constraints = this.constraints_of(pattern.header, own, scope);
                Ok(this.require(&constraints)?.holds().then_some((scope, constraints)))
            });
            let Ok(Some((scope, constraints))) = matched else { continue };
            let is_better = best.as_ref().is_none_or(|(other, known, _, others)| {
                let order = known.cmp(&rank).then_with(|| self.by_constraints(&constraints, others));
                order.then(is_defined(other).cmp(&is_defined(pattern))).is_lt()
            });
            if is_better {
                best = Some((pattern, rank, scope, constraints));
            }
        }
        if let Some((pattern, _, scope, _)) = best {
            return Ok((pattern.decl, scope));
        }
        let primaries = template.patterns.get().iter().filter(|pattern| pattern.arguments.is_none());
        let primary = primaries.max_by_key(|pattern| is_defined(pattern)).unwrap_or(&template.patterns.get()[0]);
        let bindings: Bindings = arguments.iter().copied().map(Some).collect();
        Ok((primary.decl, self.bind(primary.header.params, &bindings, template.scope, span)?.0))
    }

    /// Binds `params` so that `written` comes to `arguments`. Gives the scope, and what they are bound to.
    pub(super) fn match_pattern(
        &mut self,
        template: Id<'a, Template<'a>>,
        params: &'a [TemplateParam<'a>],
        written: &'a [Argument<'a>],
        arguments: &'a [Entity<'a>],
        outer: Scope,
    ) -> Fallible<'a, (Scope, &'a [Entity<'a>])> {
        let (mut deduction, span) =
            (Deduction::new(params, outer), written.first().map_or(Span::default(), Argument::span));
        if !self.deduce_arguments(&mut deduction, written, arguments) {
            return Err(&Fault::ANOTHER_READING);
        }
        let (scope, own) = self.bind(params, &deduction.bindings, outer, span)?;
        let primary = self.primary_header(template).params;
        let given = self.within(scope, |this| this.arguments(written, primary))?;
        if self.completed(template, given, span)?.1 == arguments {
            Ok((scope, own))
        } else {
            Err(&Fault::ANOTHER_READING)
        }
    }
}
