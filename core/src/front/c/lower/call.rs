//! Calls: finding the callee, passing the arguments, and taking functions' addresses.

use super::expression::Passing;
use super::operand::Overloads;
use super::overload::Call;
use super::*;

impl<'a> Lowerer<'a> {
    pub(super) fn call(
        &mut self,
        callee: &'a Expr<'a>,
        arguments: &'a [Expr<'a>],
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        if let ExprKind::Member(object, name) = callee.kind {
            let (object, arguments) = (self.object_or_value(object)?, self.operands(arguments)?);
            return self.method_call(object, name, arguments, span);
        }
        let Some(name) = callee.name() else {
            let (callee, arguments) = (self.expr(callee)?, self.operands(arguments)?);
            return self.call_value(callee, arguments, span);
        };
        let found = self.lookup(&name)?;
        let passing = |function: &Id<Function>, at: usize| match function.decl.ty.params.get(at).map(|it| it.ty.kind) {
            Some(TypeKind::Reference { to, rvalue: false }) if !to.quals.constant => Passing::MayChange,
            Some(TypeKind::Reference { .. }) => Passing::Unknown,
            _ => Passing::Copied,
        };
        let functions = if let Some(Entity::Functions(functions)) = found { functions } else { &[] };
        let (written, first) = (arguments, self.next_inst());
        let arguments = self.arguments_for(arguments, |at| {
            functions.iter().map(|function| passing(function, at)).max().unwrap_or(Passing::Unknown)
        })?;
        if functions.first().is_some_and(|function| function.builtin) {
            self.note_square(name.last.word, written, &arguments, first, span);
        }
        self.named_call(found, &name, arguments, span)
    }

    fn named_call(
        &mut self,
        mut found: Option<Entity<'a>>,
        name: &Name<'a>,
        arguments: Vec<Operand<'a>>,
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        let is_free = match found {
            Some(Entity::Functions(functions)) => functions[0].class.is_none(),
            found => found.is_none(),
        };
        let are_numbers = arguments.iter().all(|argument| matches!(argument.ty.kind, Kind::Scalar(_)));
        if is_free && !name.is_qualified() && !are_numbers {
            let associated = self.associated(name.last.word, &arguments, span)?;
            found = self.merged(found, associated);
        }
        match found {
            None => self.unknown_call(name, arguments, span),
            Some(Entity::Functions(functions)) => {
                let class = functions.iter().find_map(|function| function.receiver());
                let object = class.and_then(|class| self.this_for(class, span).ok());
                self.call_among(functions, name, object, arguments, span)
            }
            Some(Entity::Template(template)) if self.is_shader() => {
                let ty = self.instantiate(template, &[], span)?.ty().ok_or(&Fault::ANOTHER_READING)?;
                self.constructed(ty, arguments, span)
            }
            Some(Entity::Template(template)) => {
                self.deduce_class(template, &arguments, span).and_then(|ty| self.constructed(ty, arguments, span))
            }
            Some(entity) => match self.as_type(entity, span)? {
                Some(ty) => self.constructed(ty, arguments, span),
                None => {
                    let callee = self.entity_operand(entity, name)?;
                    // `A(i, j)`, where a macro from a missing header has the name of the array that it indexes.
                    let is_data = self.decayed(callee.ty).pointee().is_some_and(|pointee| pointee.scalar().is_some());
                    match is_data && self.lacks_headers {
                        true => self.unknown_call(name, std::iter::once(callee).chain(arguments).collect(), span),
                        false => self.call_value(callee, arguments, span),
                    }
                }
            },
        }
    }

    pub(super) fn method_call(
        &mut self,
        object: Operand<'a>,
        name: &Name<'a>,
        mut arguments: Vec<Operand<'a>>,
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        if name.last.word == sym::DESTRUCTOR {
            return self.materialize(object).and_then(|object| self.destroy(object)).map(|()| Operand::void(span));
        }
        match self.find_in_object(&object, name)? {
            None if self.is_length_query(&object, name) => self.length_of(object, span),
            Some(Entity::Functions(functions)) => self.call_among(functions, name, Some(object), arguments, span),
            Some(_) => self.member(object, name, span).and_then(|callee| self.call_value(callee, arguments, span)),
            None if object.ty.is_unknown() || object.ty.class().is_some() => {
                arguments.insert(0, object);
                self.unknown_call(name, arguments, span)
            }
            None => self.no_member(&object, name),
        }
    }

    fn call_among(
        &mut self,
        functions: &'a [Id<'a, Function<'a>>],
        name: &Name<'a>,
        object: Option<Operand<'a>>,
        arguments: Vec<Operand<'a>>,
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        let explicit = self.explicit_arguments(functions, name)?;
        match self.choose_again(functions, Call { explicit, object: object.as_ref(), ..Call::new(&arguments, span) }) {
            Ok(instance) => {
                self.dependent_call(instance, functions, object.iter().chain(&arguments), span);
                self.invoke(instance, object, arguments, span)
            }
            // The overload that is meant may be in a header that is missing.
            Err(_)
                if self.past_limit.is_none()
                    && (self.lacks_headers || functions.iter().all(|function| function.builtin)) =>
            {
                self.unknown_call(name, arguments, span)
            }
            Err(reason) => {
                let because = if reason.is_another_reading() { String::new() } else { format!(": {}", reason.message) };
                self.fail(
                    span,
                    format!("no `{}` takes ({}){because}", self.spell_name(name), self.spell_operands(&arguments)),
                )
            }
        }
    }

    fn call_value(
        &mut self,
        callee: Operand<'a>,
        mut arguments: Vec<Operand<'a>>,
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        match (&callee.form, callee.ty.kind) {
            (&Form::Functions(set), _) => {
                let choice =
                    self.choose(set.functions, Call { explicit: set.explicit, ..Call::new(&arguments, span) })?;
                self.invoke(choice.instance, None, arguments, span)
            }
            (_, Kind::Class(_)) => self.method_call(callee, &Name::plain(sym::L_PAREN, span), arguments, span),
            (_, Kind::Unknown(name, _)) => {
                arguments.insert(0, callee);
                self.unknown_call(&Name::plain(name, span), arguments, span)
            }
            _ => {
                let callee = self.decay(callee)?;
                let Some(Kind::Function(signature)) = callee.ty.pointee().map(|pointee| pointee.kind) else {
                    return self.fail(span, format!("`{}` is not a function", self.spell_type(callee.ty)));
                };
                if arguments.len() != signature.params.len() {
                    return self.fail(span, format!("this function takes {} arguments", signature.params.len()));
                }
                let mut values = self.read(callee)?;
                arguments
                    .into_iter()
                    .zip(signature.params)
                    .try_for_each(|(argument, &ty)| self.pass(argument, ty, &mut values))?;
                self.operation(Op::CallIndirect, &values, signature.returns, span)
            }
        }
    }

    pub(super) fn invoke(
        &mut self,
        instance: Id<'a, Instance<'a>>,
        object: Option<Operand<'a>>,
        mut arguments: Vec<Operand<'a>>,
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        let function = instance.function;
        self.rest_on(instance.basis);
        if function.decl.body == Body::Deleted {
            return self.fail(span, format!("`{}` is deleted", self.spell_instance(instance)));
        }
        for param in instance.params.iter().skip(arguments.len()) {
            let Some(default) = &function.decl.ty.params[param.declared].default else { break };
            arguments.push(Operand { span, ..self.within(instance.scope, |this| this.expr(default))? });
        }
        if self.frame.mode == Mode::Host {
            self.follow_host_call(instance);
            if instance.returns.get().is_none() {
                return Ok(self.undefined(self.stand_in_type(sym::AUTO), span));
            }
        }
        if function.builtin {
            let word = function.decl.name.last.word;
            self.check_portability(word, &arguments, span);
            // One template here stands for a vendor's many overloads.
            if self.is_probing() && function.generic && function.scope == Scope::BUILTIN && !self.is_builtin(span) {
                let message = format!("`{}` is taken to accept ({})", self.word(word), self.spell_operands(&arguments));
                self.assume(span, message, crate::source::Fix::Nothing);
            }
        }
        let returns = self.returns_of(instance, span)?;
        let outputs = self.copy_in(instance, &mut arguments)?;
        let result = self.invoke_as_passed(instance, object, arguments, returns, span)?;
        outputs.into_iter().try_for_each(|(argument, copy)| self.assign(argument, copy.into()).map(drop))?;
        Ok(result)
    }

    fn invoke_as_passed(
        &mut self,
        instance: Id<'a, Instance<'a>>,
        object: Option<Operand<'a>>,
        mut arguments: Vec<Operand<'a>>,
        returns: Ty<'a>,
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        let function = instance.function;
        if let Some(meaning) = instance.meaning {
            for (argument, param) in arguments.iter_mut().zip(instance.params) {
                if param.ty.referent().is_none() && !argument.ty.is_same_number(param.ty) {
                    *argument = self.convert(argument.clone(), param.ty)?;
                }
            }
            // The method of a shader's resource is an operation on it.
            arguments.splice(..0, object.filter(|_| self.is_shader()));
            return self.intrinsic(meaning, function.decl.name.last.word, arguments, returns, span);
        }
        let may_be_overridden = object.as_ref().map_or(Ok(false), |object| self.may_be_overridden(function, object))?;
        let values = self.argument_values(instance, object, arguments, span)?;
        if matches!(self.frame.mode, Mode::Unevaluated | Mode::Host) {
            return self.operation(Op::CallIndirect, &values, returns, span);
        }
        if may_be_overridden {
            let name = self.spell_instance(instance);
            self.assume_anything(&name, &format!("`{name}` is virtual, so another class's may run"), &values, span);
        }
        match self.routine(instance, span)? {
            Some(id) => self.operation(Op::Call(id), &values, returns, span),
            None => self.call_undefined(self.spell_instance(instance), &values, returns, span),
        }
    }

    /// Whether a call of `method` may reach a derived class's. A destructor is only ever run for a known class.
    fn may_be_overridden(&mut self, method: Id<'a, Function<'a>>, object: &Operand<'a>) -> Fallible<'a, bool> {
        let (word, span) = (method.decl.name.last.word, object.span);
        let (Some(class), Some(place)) = (object.ty.class(), object.place()) else { return Ok(false) };
        let is_final = method.decl.specifiers.has("final") || class.definition.get().is_some_and(|it| it.0.is_final);
        if is_final || matches!(word, sym::CONSTRUCTOR | sym::DESTRUCTOR) || !self.is_virtual(class, word, span)? {
            return Ok(false);
        }
        let (shape, function) = (self.shape(object.ty, span)?, &self.frame.builder.function);
        let is_whole = |slot| Rc::ptr_eq(&function.slots[slot].shape, &shape);
        Ok(!matches!(function.def(place.pointer), Def::Slot(slot) if is_whole(slot)))
    }

    /// Whether the class or any of its bases declares a virtual function of this name.
    fn is_virtual(&mut self, class: Id<'a, Class<'a>>, word: Symbol, span: Span) -> Fallible<'a, bool> {
        let mut pending = vec![class];
        while let Some(class) = pending.pop() {
            self.charge(1, span)?;
            if self.methods(class, word, span)?.iter().any(|method| method.decl.specifiers.is_virtual) {
                return Ok(true);
            }
            pending.extend(class.bases.get().iter().filter_map(|base| base.class()));
        }
        Ok(false)
    }

    fn argument_values(
        &mut self,
        instance: Id<'a, Instance<'a>>,
        object: Option<Operand<'a>>,
        arguments: Vec<Operand<'a>>,
        span: Span,
    ) -> Fallible<'a, Args> {
        let mut values = Args::new();
        if let Some(class) = instance.function.receiver() {
            let object = object.ok_or_else(|| self.fault(span, "this member needs an object"))?;
            if !instance.function.decl.is_constructor() {
                self.drop_temporary(&object)?;
            }
            let class = Ty::from(Kind::Class(class));
            self.note_binding(&object, self.reference_to(class.with(instance.function.decl.ty.quals), false));
            self.note_addressed(&object);
            let this = self.base_part(object, class)?;
            values.push(self.address(this.place, Type::Ptr(Space::Generic)));
        }
        // The arguments of C's `...` go nowhere, since nothing here can read them.
        for (argument, param) in arguments.into_iter().zip(instance.params) {
            let first = values.len();
            self.pass(argument, param.ty, &mut values)?;
            if param.ty.class().is_some() && self.needs_destruction(param.ty, span)? {
                self.skip_destructor(param.ty, &values[first..], span);
            }
        }
        Ok(values)
    }

    /// Appends the values that stand for `argument` as a `ty`.
    pub(super) fn pass(&mut self, argument: Operand<'a>, ty: Ty<'a>, values: &mut Args) -> Fallible<'a, ()> {
        match ty.kind {
            Kind::Scalar(scalar) => return self.scalar_value(argument, scalar).map(|value| values.push(value)),
            Kind::Reference { to, .. } => {
                self.note_binding(&argument, ty);
                return self.bind_reference(argument, *to).map(|address| values.push(address));
            }
            _ => {}
        }
        let converted = self.convert(argument, ty)?;
        if ty.single().is_some() || self.leaves(ty, converted.span)?.is_some() {
            return self.read(converted).map(|own| values.extend(own));
        }
        let copy = self.rvalue(converted).and_then(|copy| self.materialize(copy))?;
        values.push(self.address(copy.place, Type::Ptr(Space::Generic)));
        Ok(())
    }

    /// Appends the values of an argument for which no parameter is known.
    pub(super) fn pass_untyped(&mut self, argument: Operand<'a>, values: &mut Args) -> Fallible<'a, ()> {
        match argument.form {
            Form::List(items) => items.into_iter().try_for_each(|item| self.pass_untyped(item.value, values)),
            Form::Functions(_) => Ok(()),
            _ => {
                let ty = self.decayed(argument.ty);
                let by_address = self.leaves(ty, argument.span)?.is_none();
                self.pass(argument, if by_address { self.reference_to(ty, false) } else { ty }, values)
            }
        }
    }

    pub(super) fn function_address(&mut self, instance: Id<'a, Instance<'a>>, span: Span) -> Fallible<'a, Operand<'a>> {
        let ty = self.function_type(instance, span).map(|function| self.pointer_to(function))?;
        let address = match self.frame.mode {
            Mode::Unevaluated | Mode::Host => Def::Undef,
            _ => match self.routine(instance, span)? {
                Some(id) => Def::Function(id),
                None => return self.call_undefined(self.spell_instance(instance), &[], ty, span),
            },
        };
        Ok(self.constant_operand(ty, address, span))
    }

    /// The address of the function among `set` that has the type that `to` points to.
    pub(super) fn function_as(&mut self, set: Overloads<'a>, to: Ty<'a>, span: Span) -> Fallible<'a, Operand<'a>> {
        let chosen = match to.pointee().map(|pointee| pointee.kind) {
            Some(Kind::Function(signature)) => {
                let arguments: Vec<_> =
                    signature.params.iter().map(|ty| self.undefined(ty.without_reference(), span)).collect();
                self.choose(set.functions, Call { explicit: set.explicit, ..Call::new(&arguments, span) }).ok()
            }
            _ => None,
        };
        let instance = chosen.map_or_else(|| self.sole_function(set, span), |choice| Ok(choice.instance))?;
        self.function_address(instance, span).and_then(|address| self.convert(address, to))
    }
}
