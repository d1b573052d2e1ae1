//! The signatures of functions, and where their bodies are.

use std::cell::Cell;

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
        deduction.bindings.extend(autos);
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
        let instance = self.trial(|this| this.nested_by(3, span, |this| this.new_signature(function, bindings, span)));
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
            let params = this.within(scope, |this| this.parameters(decl.ty.params, &autos))?;
            let returns = this.within(scope, |this| this.return_type(function, params))?;
            Ok((scope, this.slice(&[own, &autos].concat()), params, Cell::new(returns)))
        });
        let (scope, arguments, params, returns) = signature?;
        let meaning = decl.specifiers.label.and_then(|label| builtins::meaning(label, function.builtin));
        Ok(self.id(Instance { function, arguments, scope, params, returns, basis, meaning, routine: Cell::new(None) }))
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
        if let TypeKind::Array(element, _) = written.kind {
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
                let nowhere = this.nowhere();
                let local = |param: &Parameter<'a>| {
                    let name = function.decl.ty.params[param.declared].name;
                    Entity::Local(this.id(Local {
                        name,
                        ty: param.ty,
                        place: nowhere,
                        frame: u32::MAX,
                        constant: None,
                    }))
                };
                let locals: Vec<_> = params.iter().map(local).collect();
                this.define_parameters(function.decl.ty.params, params, &locals);
                this.resolve(written).map(|ty| Some(ty.unqualified()))
            }),
        }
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
        let mut result = self.fail(span, "nothing gives this function's template arguments");
        for &function in set.functions.iter().filter(fits) {
            result = self.instance_for(function, set.explicit.unwrap_or_default(), &[], span);
            if result.is_ok() {
                break;
            }
        }
        result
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
        candidates.sort_by_key(|(decl, _)| !decl.is_specialisation());
        let defines =
            |(decl, scope)| Some((decl, self.trial(|this| this.match_definition(instance, decl, scope)).ok()?));
        candidates.into_iter().find_map(defines).or(own)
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
                    let params = headers.split_off_first().copied().unwrap_or_default();
                    scope = self.match_pattern(template, params, written, arguments, scope)?;
                }
            }
            (Some(owner), kind) => require(kind == ScopeKind::Namespace(Some(owner.word)))?,
            (None, kind) => require(home == function.scope || kind == ScopeKind::Block)?,
        }
        let (own, params) = (function.template_params(), headers.last().filter(|_| function.generic).copied());
        match (params, decl.name.last.arguments) {
            (None, _) => require(!function.generic)?,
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
        let params = self.within(scope, |this| this.parameters(decl.ty.params, &[]))?;
        require(types(params).eq(types(instance.params)) && decl.ty.quals == function.decl.ty.quals)?;
        Ok(scope)
    }
}
