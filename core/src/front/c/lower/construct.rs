//! Constructors.

use super::cost::Rank;
use super::deduce::Deduction;
use super::initialize::{Start, list_of};
use super::layout::Subobject;
use super::operand::Object;
use super::overload::Call;
use super::*;

impl<'a> Lowerer<'a> {
    /// Those that the class provides, and those that it takes from a base with `using`.
    pub(super) fn constructors(
        &mut self,
        class: Id<'a, Class<'a>>,
        span: Span,
    ) -> Fallible<'a, Vec<Id<'a, Function<'a>>>> {
        let provided =
            |function: &&Id<'a, Function<'a>>| !matches!(function.decl.body, Body::Defaulted | Body::Deleted);
        let mut all: Vec<_> = self.methods(class, sym::CONSTRUCTOR, span)?.iter().filter(provided).copied().collect();
        let scope = self.members(class, span)?;
        let inherits = |name: &&Name| name.qualifiers.last().is_some_and(|owner| owner.word == name.last.word);
        if self.scopes[scope].extras.as_ref().is_some_and(|extras| extras.imports.iter().any(inherits)) {
            for base in class.bases.get().iter().filter_map(|base| base.class()) {
                all.extend(self.nested(span, |this| this.constructors(base, span))?);
            }
        }
        Ok(all)
    }

    pub(super) fn has_constructor_for(&mut self, ty: Ty<'a>, argument: &Operand<'a>) -> bool {
        let constructors =
            ty.class().and_then(|class| self.constructors(class, argument.span).ok()).unwrap_or_default();
        let choice = self.choose(&constructors, Call::new(std::slice::from_ref(argument), argument.span));
        choice.is_ok_and(|choice| {
            choice.worst() < Rank::User
                || self.conversion_function(argument, Some(ty), true).is_none() && !is_copy(choice.instance, ty)
        })
    }

    /// `T(arguments)`
    pub(super) fn constructed(
        &mut self,
        ty: Ty<'a>,
        mut arguments: Vec<Operand<'a>>,
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        match (ty.kind, arguments.len()) {
            _ if self.has_shader_constructor(ty, span)? => self.shader_constructed(ty, arguments, span),
            (Kind::Class(_), _) => {
                let object = self.temporary(ty, span)?;
                self.nested(span, |this| this.construct(object, arguments)).map(|()| object.into())
            }
            (_, 1) => self.cast(arguments.remove(0), ty, false, span),
            _ => self.convert(list_of(arguments, span), ty),
        }
    }

    pub(super) fn copy_constructors(
        &mut self,
        class: Id<'a, Class<'a>>,
        span: Span,
    ) -> Fallible<'a, Vec<Id<'a, Function<'a>>>> {
        let mut all = self.constructors(class, span)?;
        all.retain(|&function| {
            matches!(function.decl.ty.params, [Param { ty: TypeExpr { kind: TypeKind::Reference { .. }, .. }, .. }])
                && !function.generic
                && self
                    .tracked(|this| this.sole_instance(function, span))
                    .0
                    .is_ok_and(|only| is_copy(only, Kind::Class(class).into()))
        });
        Ok(all)
    }

    pub(super) fn construct(&mut self, target: Object<'a>, mut arguments: Vec<Operand<'a>>) -> Fallible<'a, ()> {
        let (Some(class), span) = (target.ty.class(), target.span) else {
            return self.initialize(target, Start::Arguments(arguments));
        };
        self.probe_construction(class, &arguments, span)?;
        if arguments.len() == 1 && self.base_distance(arguments[0].ty, target.ty, span).is_some() {
            return self.initialize_from(target, arguments.remove(0));
        }
        let constructors = self.constructors(class, span)?;
        match self.choose(&constructors, Call::new(&arguments, span)) {
            Ok(choice) => {
                if choice.instance.function.class != Some(class) {
                    self.initialize_parts(target, &mut |_, _| Ok(None), true)?;
                }
                self.invoke(choice.instance, Some(target.into()), arguments, span).map(drop)
            }
            Err(_) if arguments.is_empty() => {
                self.zero_fill(target).and_then(|()| self.initialize_members(target, &[]))
            }
            Err(_)
                if arguments.len() == 1
                    && (arguments[0].ty.is_unknown()
                        || self.conversion_function(&arguments[0], Some(target.ty), true).is_some()) =>
            {
                self.initialize_from(target, arguments.remove(0))
            }
            Err(_) if constructors.is_empty() => self.initialize_from(target, list_of(arguments, span)),
            Err(_) => self.no_constructor(target.ty, &arguments, span),
        }
    }

    pub(super) fn no_constructor(&self, ty: Ty<'a>, arguments: &[Operand<'a>], span: Span) -> Fallible<'a, ()> {
        self.fail(
            span,
            format!("no constructor of `{}` takes ({})", self.spell_type(ty), self.spell_operands(arguments)),
        )
    }

    pub(super) fn default_initialize(&mut self, target: Object<'a>) -> Fallible<'a, ()> {
        let span = target.span;
        if !self.class_layout(target.ty, span)?.is_some_and(|layout| layout.needs_construction) {
            return Ok(());
        }
        let Some(class) = target.ty.class() else { return self.each_part(target, 0, Self::default_initialize) };
        let own: Vec<_> =
            self.constructors(class, span)?.into_iter().filter(|function| function.class == Some(class)).collect();
        match self.choose(&own, Call::new(&[], span)) {
            Ok(choice) => self.invoke(choice.instance, Some(target.into()), Vec::new(), span).map(drop),
            Err(_) => self.nested(span, |this| this.initialize_members(target, &[])),
        }
    }

    /// What a constructor does before its body.
    pub(super) fn initialize_members(
        &mut self,
        this: Object<'a>,
        written: &'a [(Name<'a>, Init<'a>)],
    ) -> Fallible<'a, ()> {
        let Some(class) = this.ty.class() else { return Ok(()) };
        let members = self.members(class, this.span)?;
        let mut targets = Vec::new();
        for (name, init) in written {
            // A parameter often has the name of the member that it initialises.
            let found = match name.word() {
                Some(word) if let Some(field @ Entity::Field(..)) = self.find_in(members, word, name.span)? => {
                    Some(field)
                }
                _ => self.lookup(name)?,
            };
            let base = found.map(|found| self.as_type(found, name.span)).transpose()?.flatten();
            if base.is_some_and(|base| base.kind == this.ty.kind) {
                return self.start(*init, false).and_then(|start| self.initialize(this, start));
            }
            targets.push((name, *init, base));
        }
        let mut find = |lowerer: &mut Self, part: &Subobject<'a>| {
            let names = |(name, _, base): &&(&Name, Init, Option<Ty<'a>>)| match base {
                Some(base) => part.name.is_none() && base.kind == part.ty.kind,
                None => part.name == Some(name.last.word),
            };
            targets
                .iter()
                .find(names)
                .map(|&(_, init, _)| lowerer.start(init, part.ty.referent().is_some()))
                .transpose()
        };
        self.initialize_parts(this, &mut find, false)
    }

    fn initialize_parts(
        &mut self,
        this: Object<'a>,
        written: &mut dyn FnMut(&mut Self, &Subobject<'a>) -> Fallible<'a, Option<Start<'a>>>,
        skip_bases: bool,
    ) -> Fallible<'a, ()> {
        let Some(layout) = self.class_layout(this.ty, this.span)? else { return Ok(()) };
        for (index, part) in layout.parts.iter().enumerate().skip(if skip_bases { layout.bases } else { 0 }) {
            let is_anonymous = index >= layout.bases && part.name.is_none() && part.ty.class().is_some();
            match written(self, part)? {
                Some(start) => self.initialize(this.part(part), start)?,
                None if is_anonymous => {
                    self.nested(this.span, |lowerer| lowerer.initialize_parts(this.part(part), written, false))?
                }
                None if !matches!(part.init, Init::None) => self.initialize_by_default(this, part)?,
                None if layout.is_union => {}
                None => self.default_initialize(this.part(part))?,
            }
        }
        Ok(())
    }

    /// Runs the initialiser that the class gives `part`.
    pub(super) fn initialize_by_default(&mut self, whole: Object<'a>, part: &Subobject<'a>) -> Fallible<'a, ()> {
        let scope = whole.ty.class().map_or(Ok(self.scope), |class| self.members(class, whole.span))?;
        let outer = self.frame.this.replace(whole);
        let start = self.nested(whole.span, |this| this.within(scope, |this| this.start(part.init, false)));
        self.frame.this = outer;
        self.initialize(whole.part(part), start?)
    }

    /// `Pair p(1, 2.f)`: the instance that a class template's constructors imply, where `ty` names a template.
    pub(super) fn deduced_class(&mut self, ty: &TypeExpr<'a>, start: &Start<'a>) -> Fallible<'a, Option<Ty<'a>>> {
        let TypeKind::Named(name @ Name { last: Part { arguments: None, .. }, .. }) = ty.kind else { return Ok(None) };
        let Some(Entity::Template(template)) = self.lookup(name)?.filter(|_| !self.is_shader()) else {
            return Ok(None);
        };
        let arguments = match start {
            Start::Value(Operand { form: Form::List(items), .. }) => {
                items.iter().map(|item| item.value.clone()).collect()
            }
            Start::Value(value) => vec![value.clone()],
            Start::Arguments(arguments) => arguments.clone(),
            Start::Default => Vec::new(),
        };
        self.deduce_class(template, &arguments, name.span).map(|deduced| Some(deduced.with(ty.quals)))
    }

    pub(super) fn deduce_class(
        &mut self,
        template: Id<'a, Template<'a>>,
        arguments: &[Operand<'a>],
        span: Span,
    ) -> Fallible<'a, Ty<'a>> {
        if let [only] = arguments
            && self.as_template(Entity::Type(only.ty)) == Some(template)
        {
            return Ok(only.ty.unqualified());
        }
        // Outside a class, only a deduction guide looks like a constructor.
        if self.names.get(template.scope, sym::CONSTRUCTOR).is_some() {
            self.note_simplified(span, "deduction guides are passed over");
        }
        let mut deduced = Vec::new();
        for pattern in template.patterns.get().iter().filter(|pattern| pattern.arguments.is_none()) {
            let Decl::Class(ClassDecl { members: Some(members), .. }) = pattern.decl else { continue };
            let constructor = members.iter().find_map(|member| match member {
                Decl::Function(function)
                    if function.is_constructor() && function.ty.params.len() == arguments.len() =>
                {
                    Some(function.ty.params.iter().map(|param| param.ty).collect::<Vec<_>>())
                }
                _ => None,
            });
            let types = constructor
                .unwrap_or_else(|| members.iter().filter_map(class::as_field).map(|field| field.ty).collect());
            let mut deduction = Deduction::new(pattern.header.params, template.scope);
            types.iter().zip(arguments).for_each(|(ty, argument)| _ = self.deduce_call(&mut deduction, ty, argument));
            deduced = deduction.bindings.into_iter().map_while(|binding| binding).collect();
        }
        let instance = self.instantiate(template, self.slice(&deduced), span)?;
        self.as_type(instance, span)?.ok_or_else(|| self.fault(span, "this template needs its arguments"))
    }
}

fn is_copy<'a>(constructor: Id<'a, Instance<'a>>, class: Ty<'a>) -> bool {
    constructor.params.first().is_some_and(|param| param.ty.without_reference().kind == class.kind)
}
