//! The signatures of functions, and where their bodies are.

use std::cell::Cell;

use super::constraint::Constraint;
use super::deduce::Deduction;
use super::operand::Overloads;
use super::template::Bindings;
use super::types::Signature;
use super::*;
use crate::front::c::builtins;

impl<'a> Lowerer<'a> {
    /// The instance that a call with these arguments would use.
    pub(super) fn instance_for(
        &mut self,
        function: Id<'a, Function<'a>>,
        explicit: &'a [Entity<'a>],
        arguments: &[Operand<'a>],
        span: Span,
    ) -> Fallible<'a, Id<'a, Instance<'a>>> {
        if !function.generic {
            return self.sole_instance(function, span);
        }
        let (params, declared) = (function.template_params(), function.decl.ty.params);
        let mut deduction = Deduction::new(params, function.scope);
        let takes_more = declared.iter().any(|param| param.ty.is_deduced()) && params.iter().all(|param| !param.pack);
        let (explicit, explicit_autos) =
            explicit.split_at(if takes_more { params.len().min(explicit.len()) } else { explicit.len() });
        deduction.bindings = self.distribute(params, explicit, span)?;
        deduction.given = explicit.len();
        // What each `auto` parameter stands for goes after the template's own arguments.
        let mut autos = Bindings::new();
        let mut deduce = |this: &mut Self, deduction: &mut Deduction<'a>, param: &Param<'a>, argument: &Operand<'a>| {
            let deduced = this.deduce_call(deduction, &param.ty, argument);
            autos.extend(deduction.auto.take().map(|ty| Some(Entity::Type(ty))));
            deduced
        };
        for (at, param) in declared.iter().enumerate() {
            let deduced = match (param.pack, arguments.get(at..).unwrap_or_default()) {
                (Some(tokens), rest) => self.deduce_pack(&mut deduction, tokens, rest, |this, deduction, argument| {
                    deduce(this, deduction, param, argument)
                }),
                (None, rest) => rest.first().is_none_or(|argument| deduce(self, &mut deduction, param, argument)),
            };
            if !deduced {
                return self.fail(span, "the arguments disagree about a template parameter");
            }
        }
        deduction.bindings.extend(explicit_autos.iter().copied().map(Some));
        deduction.bindings.extend(autos.into_iter().skip(explicit_autos.len()));
        self.instance_with(function, &deduction.bindings, span)
    }

    pub(super) fn sole_instance(
        &mut self,
        function: Id<'a, Function<'a>>,
        span: Span,
    ) -> Fallible<'a, Id<'a, Instance<'a>>> {
        match function.sole.0.get() {
            Progress::Done(instance, _) => Ok(instance),
            _ => self.once(&function.0.sole, span, |this| this.new_signature(function, &[], span)),
        }
    }

    pub(super) fn instance_with(
        &mut self,
        function: Id<'a, Function<'a>>,
        bindings: &[Option<Entity<'a>>],
        span: Span,
    ) -> Fallible<'a, Id<'a, Instance<'a>>> {
        let key = (function, self.slice(bindings));
        if let Some(&known) = self.known.signatures.get(&key) {
            return known;
        }
        let converting = std::mem::take(&mut self.converting);
        let namesakes = self.names.get(function.scope, function.decl.name.last.word);
        let is_alone = matches!(namesakes, Some(Entity::Functions([_])));
        let signature = |this: &mut Self| this.nested_by(3, span, |this| this.new_signature(function, bindings, span));
        let instance = if is_alone { self.trial(signature) } else { self.candidate(signature) };
        self.converting = converting;
        if self.past_limit.is_none() {
            self.known.signatures.insert(key, instance);
        }
        instance
    }

    fn new_signature(
        &mut self,
        function: Id<'a, Function<'a>>,
        bindings: &[Option<Entity<'a>>],
        span: Span,
    ) -> Fallible<'a, Id<'a, Instance<'a>>> {
        let (decl, template_params) = (function.decl, function.template_params());
        let (signature, basis) = self.tracked(|this| {
            let (scope, own) = match function.generic {
                true => this.bind(template_params, bindings, function.scope, span)?,
                false => (function.scope, &[][..]),
            };
            let autos: Vec<_> = bindings.iter().skip(template_params.len()).flatten().copied().collect();
            let header = if function.generic { decl.header() } else { Header::default() };
            let mut constraints = this.constraints_of(header, own, scope);
            let early = this.require(&constraints)?;
            let params = this.within(scope, |this| this.parameters(decl.ty.params, &autos))?;
            let later = this.within(scope, |this| this.later_constraints(decl, params, &autos));
            let verdict = this.require(&later).map(|late| this.combined(sym::AND_AND, early, late))?;
            constraints.extend(later);
            Ok(Instance {
                function,
                arguments: this.slice(&[own, &autos].concat()),
                scope,
                params,
                returns: Cell::new(this.within(scope, |this| this.return_type(function, params))?),
                basis: &[],
                constraints: this.slice(&constraints),
                verdict,
                meaning: decl.specifiers.label.and_then(|label| builtins::meaning(label, function.builtin)),
                routine: Cell::new(None),
            })
        });
        Ok(self.id(Instance { basis, ..signature? }))
    }

    /// Those of `auto` parameters, and the clause that follows the parameters and may name them.
    fn later_constraints(
        &mut self,
        decl: &'a FunctionDecl<'a>,
        params: &[Parameter<'a>],
        autos: &[Entity<'a>],
    ) -> Vec<Constraint<'a>> {
        let deduced = params.iter().map(|param| &decl.ty.params[param.declared].ty).filter(|ty| ty.is_deduced());
        let constraint = |(ty, &auto): (&TypeExpr<'a>, _)| {
            Some(Constraint { expr: ty.constraint()?, subject: Some(auto), scope: self.scope })
        };
        let mut all: Vec<_> = deduced.zip(autos).filter_map(constraint).collect();
        all.extend(decl.ty.requires.map(|expr| {
            self.within_new(|this| {
                this.name_parameters(decl.ty.params, params);
                Constraint { expr, subject: None, scope: this.scope }
            })
        }));
        all
    }

    pub(super) fn parameters(
        &mut self,
        declared: &'a [Param<'a>],
        mut autos: &[Entity<'a>],
    ) -> Fallible<'a, &'a [Parameter<'a>]> {
        let mut params = Vec::with_capacity(declared.len());
        for (at, param) in declared.iter().enumerate() {
            let scopes = match param.pack {
                Some(_) if param.ty.is_deduced() => vec![self.scope; autos.len()],
                Some(tokens) => self.pack_members(tokens)?,
                None => vec![self.scope],
            };
            for scope in scopes {
                let auto = param.ty.is_deduced().then(|| autos.split_off_first()).flatten();
                let auto = auto.and_then(Entity::ty);
                let ty = self.within(scope, |this| this.parameter_type(&param.ty, auto))?;
                params.push(Parameter { ty, declared: at });
            }
        }
        Ok(self.slice(&params))
    }

    /// An array is a pointer here, so its length need not be a constant.
    fn parameter_type(&mut self, written: &TypeExpr<'a>, auto: Option<Ty<'a>>) -> Fallible<'a, Ty<'a>> {
        if let (TypeKind::Array(element, _), false) = (written.kind, self.is_shader()) {
            return self.resolve_with_auto(element, auto).map(|element| self.pointer_to(element));
        }
        let ty = self.resolve_with_auto(written, auto)?;
        match ty.kind {
            Kind::Void => self.fail(written.span, "a parameter cannot be `void`"),
            Kind::Array(..) | Kind::Function(_) => Ok(self.decayed(ty)),
            _ => Ok(ty),
        }
    }

    /// `None` where it is deduced from the body.
    fn return_type(
        &mut self,
        function: Id<'a, Function<'a>>,
        params: &'a [Parameter<'a>],
    ) -> Fallible<'a, Option<Ty<'a>>> {
        let written = &function.decl.ty.returns;
        match written.kind {
            _ if written.is_deduced() => Ok(None),
            TypeKind::Void | TypeKind::Scalar(_) => self.resolve(written).map(|ty| Some(ty.unqualified())),
            // A trailing return type may mention the parameters.
            _ => self.within_new(|this| {
                this.name_parameters(function.decl.ty.params, params);
                this.resolve(written).map(|ty| Some(ty.unqualified()))
            }),
        }
    }

    /// Lets text that is never run mention `params`.
    pub(super) fn name_parameters(&mut self, declared: &[Param<'a>], params: &[Parameter<'a>]) {
        let place = self.nowhere();
        let local = |&Parameter { ty, declared: at }: &Parameter<'a>| {
            Entity::Local(self.id(Local { name: declared[at].name, ty, place, frame: u32::MAX, constant: None }))
        };
        let locals: Vec<_> = params.iter().map(local).collect();
        self.define_parameters(declared, params, &locals);
    }

    /// Names `locals`, which are one for each of `params`.
    pub(super) fn define_parameters(
        &mut self,
        declared: &[Param<'a>],
        params: &[Parameter<'a>],
        mut locals: &[Entity<'a>],
    ) {
        for (at, param) in declared.iter().enumerate() {
            let count = params[params.len() - locals.len()..].iter().take_while(|own| own.declared == at).count();
            match (param.name, locals.split_off(..count).unwrap_or_default()) {
                (Some(name), members) if param.pack.is_some() => self.define(name, Entity::Pack(self.slice(members))),
                (Some(name), &[local]) => self.define(name, local),
                _ => {}
            }
        }
    }

    /// The one function that a name stands for without a call.
    pub(super) fn sole_function(&mut self, set: Overloads<'a>, span: Span) -> Fallible<'a, Id<'a, Instance<'a>>> {
        let fits = |function: &&Id<'a, Function<'a>>| function.generic == set.explicit.is_some();
        let mut best: Fallible<Id<Instance>> = self.fail(span, "nothing gives this function's template arguments");
        for &function in set.functions.iter().filter(fits) {
            if best.is_ok() && !function.decl.is_constrained() {
                continue;
            }
            best = match (best, self.instance_for(function, set.explicit.unwrap_or_default(), &[], span)) {
                (Ok(best), Ok(next)) if self.is_more_constrained(next, best) => Ok(next),
                (best, next) => best.or(next),
            };
        }
        best
    }

    fn is_more_constrained(&mut self, one: Id<'a, Instance<'a>>, other: Id<'a, Instance<'a>>) -> bool {
        [one, other].iter().filter(|it| it.verdict.doubts.is_some()).for_each(|it| self.rest_on(it.basis));
        let order = other.verdict.holds().cmp(&one.verdict.holds());
        order.then_with(|| self.by_constraints(one.constraints, other.constraints)).is_lt()
    }

    pub(super) fn function_type(&mut self, instance: Id<'a, Instance<'a>>, span: Span) -> Fallible<'a, Ty<'a>> {
        let params: Vec<_> = instance.params.iter().map(|param| param.ty.unqualified()).collect();
        let signature = Signature { returns: self.returns_of(instance, span)?, params: self.slice(&params) };
        Ok(Kind::Function(self.alloc(signature)).into())
    }

    /// The declaration that holds the body, and the scope to read it in.
    pub(super) fn definition(&mut self, instance: Id<'a, Instance<'a>>) -> Option<(&'a FunctionDecl<'a>, Scope)> {
        let function = instance.function;
        let own = function.decl.has_body().then_some((function.decl, instance.scope));
        let mut candidates = self.declared.definitions.get(&function.decl.name.last.word).cloned().unwrap_or_default();
        candidates.retain(|(decl, _)| own.is_none() || decl.is_specialisation());
        candidates
            .sort_by_key(|&(decl, home)| (!decl.is_specialisation(), !self.spells_path(decl, home, function.scope)));
        let defines =
            |(decl, scope)| Some((decl, self.trial(|this| this.match_definition(instance, decl, scope)).ok()?));
        candidates.into_iter().find_map(defines).or(own)
    }

    /// Whether the qualifiers of a definition lead all the way from its `home` to `scope`. They need not, where an
    /// alias or a `using` is among them.
    fn spells_path(&self, decl: &FunctionDecl<'a>, home: Scope, scope: Scope) -> bool {
        let named = |scope| match self.scopes[scope].kind {
            ScopeKind::Namespace(name) => Some((scope, name)),
            ScopeKind::Class(class) => Some((scope, class.name)),
            ScopeKind::Block | ScopeKind::PackMember => None,
        };
        let mut path = self.outward(scope).filter_map(named);
        decl.name.qualifiers.iter().rev().all(|part| path.next().is_some_and(|(_, name)| name == Some(part.word)))
            && path.next() == self.outward(home).find_map(named)
    }

    fn match_definition(
        &mut self,
        instance: Id<'a, Instance<'a>>,
        decl: &'a FunctionDecl<'a>,
        home: Scope,
    ) -> Fallible<'a, Scope> {
        let (function, span) = (instance.function, decl.name.span);
        let require = |holds: bool| if holds { Ok(()) } else { Err(&Fault::ANOTHER_READING) };
        let (mut scope, mut headers) = (function.scope, decl.headers);
        match (decl.name.qualifiers.last(), self.scopes[function.scope].kind) {
            (Some(owner), ScopeKind::Class(class)) => {
                require(class.name == Some(owner.word))?;
                if let (Some(written), Some((template, arguments))) = (owner.arguments, class.instance_of) {
                    let header = headers.split_off_first().copied().unwrap_or_default();
                    scope = self.match_pattern(template, header.params, written, arguments, scope)?.0;
                    let (chosen, _) = self.class_definition(class, span)?;
                    let chosen = chosen.headers.last().into_iter().flat_map(|header| header.constraints());
                    let both = [(header.constraints().collect(), scope), (chosen.collect(), function.scope)];
                    require(header.params.is_empty() || self.are_constrained_alike(both))?;
                }
            }
            (Some(owner), kind) => require(kind == ScopeKind::Namespace(Some(owner.word)))?,
            (None, kind) => require(home == function.scope || kind == ScopeKind::Block)?,
        }
        let (own, header) = (function.template_params(), headers.last().filter(|_| function.generic).copied());
        match (header.map(|header| header.params), decl.name.last.arguments) {
            (None, _) => require(!function.generic || own.is_empty())?,
            (Some([]), None) => {}
            (Some([]), Some(written)) => {
                let given = self.within(scope, |this| this.arguments(written, own))?;
                let mut bindings = self.distribute(own, given, span)?;
                bindings
                    .iter_mut()
                    .zip(instance.arguments)
                    .for_each(|(binding, &known)| *binding = binding.or(Some(known)));
                require(self.bind(own, &bindings, function.scope, span)?.1 == instance.arguments)?;
            }
            (Some(params), _) => {
                require(params.len() == own.len())?;
                let bindings: Bindings = instance.arguments.iter().copied().map(Some).collect();
                scope = self.bind(params, &bindings, scope, span)?.0;
            }
        }
        let types = |params: &'a [Parameter<'a>]| params.iter().map(|param| param.ty.kind);
        let autos = instance.arguments.get(own.len()..).unwrap_or_default();
        let params = self.within(scope, |this| this.parameters(decl.ty.params, autos))?;
        let written = header.unwrap_or_default().constraints().chain(decl.later_constraints());
        let both = [(written.collect(), scope), (function.decl.constraints().collect(), instance.scope)];
        require(decl.is_specialisation() || self.are_constrained_alike(both))?;
        require(types(params).eq(types(instance.params)) && decl.ty.quals == function.decl.ty.quals)?;
        Ok(scope)
    }
}
