//! Template argument deduction, by matching types against the syntax that declares them.
//!
//! A match here only proposes arguments. Whoever asked substitutes them and checks the result, so
//! parts of a pattern from which nothing can be deduced are simply passed over.

use super::template::Bindings;
use std::mem::discriminant;

use super::types::Vector;
use super::*;

pub struct Deduction<'a> {
    params: &'a [TemplateParam<'a>],
    pub bindings: Bindings<'a>,
    /// Parameters before this one were given outright.
    pub given: usize,
    /// Where the pattern's other names are declared.
    scope: Scope,
    pub auto: Option<Ty<'a>>,
}

impl<'a> Deduction<'a> {
    pub fn new(params: &'a [TemplateParam<'a>], scope: Scope) -> Deduction<'a> {
        Deduction { params, bindings: smallvec::smallvec![None; params.len()], given: 0, scope, auto: None }
    }

    fn param(&self, word: Symbol) -> Option<usize> {
        self.params.iter().position(|param| param.name == Some(word))
    }

    fn named(&self, name: Option<Name>) -> Option<usize> {
        self.param(name?.word()?)
    }

    fn propose(&mut self, param: usize, argument: Entity<'a>) -> bool {
        let is_unknown = |entity| matches!(entity, Entity::Type(ty) if ty.is_unknown());
        match (self.bindings[param], argument) {
            _ if param < self.given => true,
            (Some(Entity::Constant(_, known)), Entity::Constant(_, value)) => known == value,
            (Some(Entity::Type(known)), Entity::Type(ty)) if known.is_twin_of(ty) => true,
            (Some(known), _) if !is_unknown(known) => known == argument || is_unknown(argument),
            _ => {
                self.bindings[param] = Some(argument);
                true
            }
        }
    }
}

impl<'a> Lowerer<'a> {
    /// `pattern` with its `auto` taken from `operand`.
    pub(super) fn deduce_auto(&mut self, pattern: &TypeExpr<'a>, operand: &Operand<'a>) -> Fallible<'a, Ty<'a>> {
        let mut deduction = Deduction::new(&[], self.scope);
        self.deduce_call(&mut deduction, pattern, operand);
        let stand_in = Some(operand.ty).filter(|ty| ty.is_unknown());
        self.constrained(pattern, deduction.auto.or(stand_in))
    }

    /// `ty` with its `auto` filled in, which must satisfy any constraint before it.
    pub(super) fn constrained(&mut self, ty: &TypeExpr<'a>, auto: Option<Ty<'a>>) -> Fallible<'a, Ty<'a>> {
        auto.map(|auto| self.require_of(auto, ty.constraint())).transpose()?;
        self.resolve_with_auto(ty, auto)
    }

    pub(super) fn resolve_with_auto(&mut self, ty: &TypeExpr<'a>, auto: Option<Ty<'a>>) -> Fallible<'a, Ty<'a>> {
        let outer = std::mem::replace(&mut self.auto, auto);
        let resolved = self.resolve(ty);
        self.auto = outer;
        resolved
    }

    /// From an argument of a call.
    pub(super) fn deduce_call(
        &mut self,
        deduction: &mut Deduction<'a>,
        pattern: &TypeExpr<'a>,
        argument: &Operand<'a>,
    ) -> bool {
        let actual = match &argument.form {
            Form::List(items) => {
                let (TypeKind::Reference { to: TypeExpr { kind: TypeKind::Array(..), .. }, .. }, Some(first)) =
                    (pattern.kind, items.first())
                else {
                    return true;
                };
                self.array_of(self.decayed(first.value.ty), Some(items.len() as u32))
            }
            Form::Functions(set) => {
                match self.sole_function(*set, argument.span).and_then(|sole| self.function_type(sole, argument.span)) {
                    Ok(ty) => ty,
                    Err(_) => return true,
                }
            }
            _ => argument.ty,
        };
        match pattern.kind {
            TypeKind::Reference { to, rvalue } => {
                let is_bare = match to.kind {
                    TypeKind::Named(name) => deduction.named(Some(*name)).is_some(),
                    kind => matches!(kind, TypeKind::Auto(_)),
                };
                let forwards = rvalue && is_bare && to.quals == Quals::NONE && argument.is_lvalue();
                let actual = if forwards { self.reference_to(actual, false) } else { actual };
                self.deduce(deduction, to, actual)
            }
            TypeKind::Array(element, _) => {
                self.decayed(actual).pointee().is_none_or(|actual| self.deduce(deduction, element, actual))
            }
            _ => self.deduce(deduction, pattern, self.decayed(actual)),
        }
    }

    pub(super) fn deduce(&mut self, deduction: &mut Deduction<'a>, pattern: &TypeExpr<'a>, mut actual: Ty<'a>) -> bool {
        actual.quals.constant &= !pattern.quals.constant;
        actual.quals.volatile &= !pattern.quals.volatile;
        actual.quals.restrict = false;
        let deduced = self.nested(pattern.span, |this| Ok(this.deduce_kind(deduction, pattern.kind, actual)));
        deduced.unwrap_or(false)
    }

    fn deduce_kind(&mut self, deduction: &mut Deduction<'a>, pattern: TypeKind<'a>, actual: Ty<'a>) -> bool {
        match (pattern, actual.kind) {
            (TypeKind::Auto(_) | TypeKind::AutoExactly(_), _) => {
                deduction.auto = Some(actual);
                true
            }
            (TypeKind::Named(name), _) => match deduction.named(Some(*name)) {
                Some(param) => deduction
                    .propose(param, Entity::Type(Ty { quals: Quals { space: None, ..actual.quals }, ..actual })),
                None => self.deduce_instance(deduction, name, actual),
            },
            (TypeKind::Pointer(pattern), Kind::Pointer(actual))
            | (TypeKind::Reference { to: pattern, .. }, Kind::Reference { to: actual, .. }) => {
                self.deduce(deduction, pattern, *actual)
            }
            (TypeKind::Pointer(pattern), Kind::Unknown(..)) => self.deduce(deduction, pattern, actual),
            (TypeKind::Array(pattern, count), Kind::Array(element, length)) => {
                self.deduce_count(deduction, count, length)
                    && self.deduce(deduction, pattern, element.with(actual.quals))
            }
            (TypeKind::Attributed(pattern, attribute), Kind::Vector(vector)) if attribute.name != "address_space" => {
                let count = attribute.arguments.first().filter(|_| attribute.name == "ext_vector_type");
                self.deduce_count(deduction, count, Some(vector.length.into()))
                    && self.deduce(deduction, pattern, vector.element.into())
            }
            (TypeKind::Attributed(pattern, _), _) => self.deduce(deduction, pattern, actual),
            (TypeKind::Function(pattern), Kind::Function(actual)) => {
                let written = pattern.params.iter().map(|param| match param.pack {
                    Some(tokens) => Argument::Expansion(self.alloc(Argument::Type(param.ty)), tokens),
                    None => Argument::Type(param.ty),
                });
                let (written, types) =
                    (Vec::from_iter(written), Vec::from_iter(actual.params.iter().map(|&ty| Entity::Type(ty))));
                self.deduce(deduction, &pattern.returns, actual.returns)
                    && self.deduce_arguments(deduction, &written, &types)
            }
            _ => true,
        }
    }

    fn deduce_count(&self, deduction: &mut Deduction<'a>, written: Option<&Expr<'a>>, count: Option<u32>) -> bool {
        let (Some(param), Some(count)) = (deduction.named(written.and_then(Expr::name)), count) else { return true };
        deduction.propose(param, Entity::Constant(Scalar::ULong.into(), Def::Const(count.into())))
    }

    /// From `Name<...>`.
    fn deduce_instance(&mut self, deduction: &mut Deduction<'a>, name: &Name<'a>, actual: Ty<'a>) -> bool {
        let is_dependent = |part: &Part| part.arguments.is_some() || deduction.param(part.word).is_some();
        let Some(written) = name.last.arguments else { return true };
        if name.qualifiers.iter().any(is_dependent) || matches!(name.root, Root::TypeOf(_)) {
            return true;
        }
        if let Some(param) = deduction.param(name.last.word).filter(|_| !name.is_qualified()) {
            let Some((template, arguments)) = actual.class().and_then(|class| class.instance_of) else { return false };
            return deduction.propose(param, Entity::Template(template))
                && self.deduce_arguments(deduction, written, arguments);
        }
        let found = self.within(deduction.scope, |this| this.lookup_untemplated(name));
        let Some(template) = found.ok().flatten().and_then(|entity| self.as_template(entity)) else { return true };
        if let Pattern { header, decl: Decl::Alias(alias), .. } = template.patterns.get()[0] {
            let mut inner = Deduction::new(header.params, template.scope);
            let deduced = self.deduce(&mut inner, &alias.ty, actual);
            let mut pairs = (0..written.len()).zip(inner.bindings);
            return deduced
                && pairs.all(|(at, bound)| {
                    bound.is_none_or(|bound| self.deduce_arguments(deduction, &written[at..=at], &[bound]))
                });
        }
        match self.arguments_as(template, actual, name.span) {
            Some(arguments) => self.deduce_arguments(deduction, written, arguments),
            None => true,
        }
    }

    /// The arguments with which `actual`, or one of its bases, is an instance of `template`.
    fn arguments_as(&mut self, template: Id<'a, Template<'a>>, actual: Ty<'a>, span: Span) -> Option<&'a [Entity<'a>]> {
        let is_alike =
            |vector: &Vector| template.vector.map(|it| discriminant(&it)) == Some(discriminant(&vector.style));
        if let Some(vector) = actual.vector().filter(is_alike) {
            let lengths = vector.matrix().map_or(vec![vector.length], Vec::from);
            let lengths = lengths.into_iter().map(|it| Entity::Constant(Scalar::UInt.into(), Def::Const(it.into())));
            return Some(self.slice(&Vec::from_iter([Entity::Type(vector.element.into())].into_iter().chain(lengths))));
        }
        let class = actual.class()?;
        if let Some((_, arguments)) = class.instance_of.filter(|&(own, _)| own == template) {
            return Some(arguments);
        }
        self.members(class, span).ok()?;
        class.bases.get().iter().find_map(|&base| self.arguments_as(template, base, span))
    }

    pub(super) fn deduce_arguments(
        &mut self,
        deduction: &mut Deduction<'a>,
        written: &[Argument<'a>],
        actual: &[Entity<'a>],
    ) -> bool {
        let actual: Vec<Entity> = actual.iter().flat_map(Entity::spread).copied().collect();
        written.iter().enumerate().all(|(at, pattern)| match (pattern, actual.get(at)) {
            (Argument::Expansion(pattern, tokens), _) => {
                let rest = actual.get(at..).unwrap_or_default();
                self.deduce_pack(deduction, *tokens, rest, |this, deduction, &member| {
                    this.deduce_argument(deduction, pattern, member)
                })
            }
            (_, Some(&actual)) => self.deduce_argument(deduction, pattern, actual),
            (_, None) => false,
        })
    }

    fn deduce_argument(&mut self, deduction: &mut Deduction<'a>, pattern: &Argument<'a>, actual: Entity<'a>) -> bool {
        match (deduction.named(pattern.name()), pattern, actual) {
            (Some(param), ..) => deduction.propose(param, actual),
            (_, Argument::Type(pattern), Entity::Type(actual)) => self.deduce(deduction, pattern, actual),
            _ => true,
        }
    }

    /// Deduces the packs that `tokens` mention, one member from each of `actual`.
    pub(super) fn deduce_pack<T>(
        &mut self,
        deduction: &mut Deduction<'a>,
        tokens: Tokens,
        actual: &[T],
        mut deduce_member: impl FnMut(&mut Self, &mut Deduction<'a>, &T) -> bool,
    ) -> bool {
        let mentioned = self.tokens[tokens.range()].iter().filter_map(|token| deduction.param(token.text));
        let open = mentioned.filter(|&param| deduction.params[param].pack && param >= deduction.given);
        let mut packs: Vec<_> = open.map(|param| (param, deduction.bindings[param], Vec::new())).collect();
        for member in actual {
            packs.iter().for_each(|&(param, ..)| deduction.bindings[param] = None);
            if !deduce_member(self, deduction, member) {
                return false;
            }
            packs.iter_mut().for_each(|(param, _, members)| members.extend(deduction.bindings[*param]));
        }
        for (param, earlier, members) in packs {
            deduction.bindings[param] = earlier.or(Some(Entity::Pack(self.slice(&members))));
        }
        true
    }
}

/// How much `written` pins down. Of two patterns that both fit, the higher is the more specialised:
/// a count that stands in for C++'s partial ordering.
pub fn specificity(written: &[Argument], params: &[TemplateParam]) -> i32 {
    let mut seen = Vec::new();
    written.iter().map(|argument| argument_weight(argument, params, &mut seen)).sum()
}

fn argument_weight(argument: &Argument, params: &[TemplateParam], seen: &mut Vec<Symbol>) -> i32 {
    match argument {
        Argument::Type(ty) => type_weight(ty, params, seen),
        Argument::Value(value) => value.name().map_or(FIXED, |name| name_weight(&name, params, seen)),
        Argument::Expansion(..) => -1,
    }
}

/// The weight of what has no parameter in it, above that of any likely nest of patterns.
const FIXED: i32 = 64;

fn type_weight(ty: &TypeExpr, params: &[TemplateParam], seen: &mut Vec<Symbol>) -> i32 {
    let own = match ty.kind {
        TypeKind::Named(name) => name_weight(name, params, seen),
        TypeKind::Auto(_) => 0,
        TypeKind::Reference { to: inner, .. }
        | TypeKind::Pointer(inner)
        | TypeKind::Array(inner, _)
        | TypeKind::Attributed(inner, _) => 4 + type_weight(inner, params, seen),
        _ => FIXED,
    };
    own + i32::from(ty.quals.constant) + i32::from(ty.quals.volatile)
}

fn name_weight(name: &Name, params: &[TemplateParam], seen: &mut Vec<Symbol>) -> i32 {
    match (name.word(), name.last.arguments) {
        (Some(word), _) if seen.contains(&word) => 2,
        (Some(word), _) if params.iter().any(|param| param.name == Some(word)) => {
            seen.push(word);
            0
        }
        (_, Some(arguments)) => {
            4 + arguments.iter().map(|argument| argument_weight(argument, params, seen)).sum::<i32>()
        }
        _ => FIXED,
    }
}
