//! Variables: those of a function, those that outlive it, and constants.

use super::class::field_names;
use super::initialize::Start;
use super::operand::Object;
use super::*;
use crate::front::c::{builtins, token};
use crate::ir::{GlobalData, Initial};

impl<'a> Lowerer<'a> {
    pub(super) fn local_declarations(&mut self, declarations: &'a [Decl<'a>]) -> Fallible<'a, ()> {
        let mut result = Ok(());
        for &declaration in declarations {
            let names = declared_names(&declaration);
            names.iter().for_each(|&name| self.frame.builder.declare(name));
            if let Decl::Class(_) | Decl::Enum(_) = declaration {
                self.note_local_type();
            }
            let Decl::Variable(variable) = declaration else {
                self.declare(declaration);
                continue;
            };
            if let Err(fault) = self.variable_declaration(variable) {
                result = result.and(Err(fault));
                self.declare_stand_ins(variable, &names);
            }
        }
        result
    }

    /// Keeps one error from causing another at each use.
    fn declare_stand_ins(&mut self, decl: &'a VariableDecl<'a>, names: &[Symbol]) {
        let past_limit = self.past_limit.take();
        for &name in names {
            let object = self.resolve(&decl.ty).and_then(|ty| self.slot(Some(name), ty, decl.span()));
            if let Ok(object) = object.or_else(|_| self.slot(Some(name), self.stand_in_type(name), decl.span())) {
                self.define_local(Some(name), object, None);
            }
        }
        self.past_limit = past_limit;
    }

    fn variable_declaration(&mut self, decl: &'a VariableDecl<'a>) -> Fallible<'a, ()> {
        let specifiers = decl.specifiers;
        // A shader's `static const` need not be a constant.
        let is_kept = specifiers.is_static && !(self.is_shader() && decl.ty.core().quals.constant);
        let is_static = is_kept || specifiers.is_extern || specifiers.constexpr || specifiers.has("shared");
        let has_space = match decl.ty.core().kind {
            TypeKind::Auto(_) | TypeKind::AutoExactly(_) => false,
            _ if !self.is_opencl() => false,
            _ => matches!(self.resolve(&decl.ty)?.quals.space, Some(Space::Shared | Space::Constant)),
        };
        let is_table = matches!(decl.ty.kind, TypeKind::Array(..))
            && decl.ty.core().quals.constant
            && !matches!(decl.init, Init::None);
        if let Some(name) = decl.word().filter(|_| is_static || has_space || is_table) {
            let variable = self.new_variable(decl, self.scope);
            let storage = match is_static || has_space {
                true => self.storage(variable, decl.span()),
                false => self.if_certain(|this| this.storage(variable, decl.span())).ok_or(&Fault::ANOTHER_READING),
            };
            match storage {
                Ok(_) => {
                    self.define(name, Entity::Variable(variable));
                    return Ok(());
                }
                // What the constant evaluator cannot work out, the optimiser still may.
                Err(_) if (specifiers.constexpr || !is_static && !has_space) && self.past_limit.is_none() => {}
                Err(fault) => return Err(self.past_limit.unwrap_or(fault)),
            }
        }
        let by_reference = matches!(decl.ty.kind, TypeKind::Reference { .. });
        // In a shader, the name still means what it did before.
        if self.is_shader() || !self.mentions_itself(decl) {
            let first = self.next_inst();
            return self.start(decl.init, by_reference).and_then(|start| self.local_variable(decl, start, first));
        }
        let object = self.resolve(&decl.ty).and_then(|ty| self.slot(decl.word(), ty, decl.span()))?;
        self.define_local(decl.word(), object, None);
        self.start(decl.init, by_reference).and_then(|start| self.initialize(object, start))?;
        self.note_declarator(object, &decl.ty, decl.written, None);
        self.destroy_later(object)
    }

    /// `T* p = cast<decltype(p)>(q)`: the variable must exist before its initialiser is read.
    fn mentions_itself(&self, decl: &VariableDecl<'a>) -> bool {
        let (Some(name), Init::Value(value)) = (decl.word(), decl.init) else { return false };
        let is_own = |pair: &[Token]| pair[1].text == name && token::is_free_name(pair);
        let needs_value = decl.ty.is_deduced() || matches!(decl.ty.kind, TypeKind::Array(_, None));
        !needs_value && self.tokens[value.tokens.start as usize - 1..value.tokens.end as usize].windows(2).any(is_own)
    }

    fn destroy_later(&mut self, object: Object<'a>) -> Fallible<'a, ()> {
        if self.needs_destruction(object.ty, object.span)? {
            self.frame.cleanups.push(object);
        }
        Ok(())
    }

    /// Its type, with what the declaration leaves to the initialiser.
    pub(super) fn variable_type(&mut self, decl: &'a VariableDecl<'a>, start: &Start<'a>) -> Fallible<'a, Ty<'a>> {
        let ty = match (start.only_value(), decl.init) {
            (Some(value), Init::Value(expr)) if matches!(decl.ty.kind, TypeKind::AutoExactly(_)) => {
                self.constrained(&decl.ty, Some(self.exact_type(value, &expr)))?
            }
            (Some(value), _) if decl.ty.is_deduced() => self.deduce_auto(&decl.ty, value)?,
            _ => match self.deduced_class(&decl.ty, start)? {
                Some(ty) => ty,
                None => self.resolve(&decl.ty)?,
            },
        };
        let ty = if let Start::Value(value) = start { self.with_length_from(ty, value)? } else { ty };
        Ok(if decl.specifiers.constexpr { ty.with(Quals::CONST) } else { ty })
    }

    /// The instructions from `first` on have computed `start`.
    pub(super) fn local_variable(
        &mut self,
        decl: &'a VariableDecl<'a>,
        mut start: Start<'a>,
        first: ir::Inst,
    ) -> Fallible<'a, ()> {
        let (ty, span) = (self.variable_type(decl, &start)?, decl.span());
        let is_host_constant =
            self.frame.mode == Mode::Host && decl.word().is_some_and(|name| !self.may_be_changed(name));
        let is_constant =
            (ty.quals.constant && !ty.quals.volatile || is_host_constant) && !matches!(decl.init, Init::None);
        if let (true, Some(name), Some(scalar), Some(value)) =
            (is_constant, decl.word(), ty.scalar(), start.only_value())
        {
            let value = self.scalar_value(value.clone(), scalar)?;
            if let Some(bits) = self.bits_of(value) {
                self.define(name, Entity::Constant(ty, Def::Const(bits)));
                return Ok(());
            }
            start = Start::Value(Operand::single(ty.unqualified(), value, span));
        }
        let object = self.slot(decl.word(), ty, span)?;
        self.initialize(object, start)?;
        let initializer = match decl.init {
            Init::Value(value) if !matches!(value.kind, ExprKind::List(_)) => {
                Some(self.phrase(value.tokens, first..self.next_inst()))
            }
            _ => None,
        };
        self.note_declarator(object, &decl.ty, decl.written, initializer);
        let constant =
            is_constant.then(|| self.id(Variable { decl, scope: self.scope, fixed: true, storage: Once::default() }));
        let local = self.define_local(decl.word(), object, constant);
        if decl.name.is_none() {
            self.define_field(decl, local);
        }
        self.destroy_later(object)?;
        self.bind_parts(decl.bindings, object)
    }

    pub(super) fn define_local(
        &mut self,
        name: Option<Symbol>,
        object: Object<'a>,
        constant: Option<Id<'a, Variable<'a>>>,
    ) -> Entity<'a> {
        let local = Entity::Local(self.id(Local {
            name,
            ty: object.ty,
            place: object.place,
            frame: self.frame.number,
            constant,
        }));
        name.inspect(|&name| self.define(name, local));
        local
    }

    /// Whether the body in hand assigns to `name` or a part of it, or takes its address.
    /// What a callee does to it through a reference is not seen.
    fn may_be_changed(&self, name: Symbol) -> bool {
        let text = &self.tokens[self.frame.body.range()];
        let steps = |token: &Token| matches!(token.text, sym::INCREMENT | sym::DECREMENT);
        let assigns = |token: &Token| token.text == sym::ASSIGN || token::compound_operator(token.text).is_some();
        let changes = |at: usize| {
            let (before, mut depth) = (&text[at - 1], 0);
            let after = text[at + 1..].iter().find(|token| {
                depth += i32::from(token.text == sym::L_BRACKET);
                let selects_part = depth > 0 || token.text == sym::DOT || token.is_name();
                depth -= i32::from(token.text == sym::R_BRACKET);
                !selects_part
            });
            let declares = before.kind == token::Kind::Word && before.text != sym::ELSE || before.text == sym::COMMA;
            steps(before)
                || before.text == sym::AMP
                || after.is_some_and(|after| steps(after) || assigns(after) && !declares)
        };
        (1..text.len()).any(|at| text[at].text == name && text[at - 1].text != sym::DOT && changes(at))
    }

    /// `auto [a, b]`: each name is a reference to a part.
    fn bind_parts(&mut self, names: &[Symbol], whole: Object<'a>) -> Fallible<'a, ()> {
        for (index, &name) in names.iter().enumerate() {
            let whole = self.through_reference(whole).and_then(|whole| self.materialize(whole))?;
            let Some(part) = self.nth_part(whole, index)? else {
                return self.fail(whole.span, "there are more names than parts");
            };
            let part = self.through_reference(part)?;
            let reference = self.slot(Some(name), self.reference_to(part.ty, false), whole.span)?;
            self.initialize_from(reference, part)?;
            self.define_local(Some(name), reference, None);
        }
        Ok(())
    }

    /// What the object refers to if it is a reference, else itself.
    pub(super) fn through_reference(&mut self, object: Object<'a>) -> Fallible<'a, Operand<'a>> {
        match object.ty.referent() {
            Some(referent) => {
                Ok(Operand::at(referent, Place::at(self.load(object.ty, object.place, object.span)?[0]), object.span))
            }
            None => Ok(object.into()),
        }
    }

    pub(super) fn local_operand(&mut self, local: Id<'a, Local<'a>>, span: Span) -> Fallible<'a, Operand<'a>> {
        if local.frame == self.frame.number {
            return self.through_reference(Object { ty: local.ty, place: local.place, span });
        }
        match (local.constant.filter(|_| self.frame.mode != Mode::Unevaluated), self.frame.mode) {
            (Some(constant), _) => self.variable_operand(constant, span),
            (None, Mode::Code) => self.fail(span, "this variable belongs to another function, and is not captured"),
            (None, _) => Ok(self.undefined(local.ty.without_reference(), span)),
        }
    }

    pub(super) fn variable_operand(&mut self, variable: Id<'a, Variable<'a>>, span: Span) -> Fallible<'a, Operand<'a>> {
        match self.storage(variable, span)? {
            (ty, Storage::Constant(value)) => Ok(self.constant_operand(ty, value, span)),
            (ty, Storage::Global(global)) => Ok(self.global_operand(global, ty, span)),
            (ty, Storage::Computed(meaning)) => {
                self.intrinsic(meaning, variable.decl.word().unwrap_or(sym::END), Vec::new(), ty.unqualified(), span)
            }
        }
    }

    pub(super) fn constant_operand(&mut self, ty: Ty<'a>, value: Def, span: Span) -> Operand<'a> {
        let own = match value {
            Def::Global(global) if ty.class().is_some() => {
                return self.global_operand(global, ty.with(Quals::CONST), span);
            }
            Def::Global(global) => Type::Ptr(self.module.globals[global].space),
            _ => ty.single().unwrap_or(Type::I32),
        };
        let value = self.pooled(own, value);
        let value = self.same_bits(value, ty.single().unwrap_or(own));
        self.result(ty, smallvec::smallvec![value], span)
    }

    pub(super) fn storage(&mut self, variable: Id<'a, Variable<'a>>, span: Span) -> Fallible<'a, (Ty<'a>, Storage)> {
        self.once(&variable.0.storage, span, |this| this.within(variable.scope, |this| this.new_storage(variable)))
    }

    fn new_storage(&mut self, variable: Id<'a, Variable<'a>>) -> Fallible<'a, (Ty<'a>, Storage)> {
        let (decl, span) = (variable.decl, variable.decl.span());
        if let Some(meaning) =
            decl.specifiers.label.and_then(|label| builtins::meaning(label, self.scopes[variable.scope].builtin))
        {
            return Ok((self.resolve(&decl.ty)?, Storage::Computed(meaning)));
        }
        if self.is_shader()
            && let Some(storage) = self.shader_storage(variable)?
        {
            return Ok(storage);
        }
        let (ty, initial) = self.initial_value(decl)?;
        let stated = match (decl.specifiers.has("shared"), decl.specifiers.has("constant")) {
            (true, _) => Some(Space::Shared),
            (_, true) => Some(Space::Constant),
            _ => ty.quals.space.filter(|&space| space != Space::Private),
        };
        let is_fixed =
            variable.fixed || ty.quals.constant || ty.referent().is_some() || ty.quals.space == Some(Space::Constant);
        let immutable = is_fixed && !ty.quals.volatile && initial.is_some();
        let initial = initial.unwrap_or_default();
        if immutable && ty.single().is_some() {
            return Ok((ty, Storage::Constant(initial.first().map_or(Def::Const(0), |only| only.value))));
        }
        let mutable = if self.is_shader() { Space::Private } else { Space::Global };
        let space = stated.unwrap_or(if immutable { Space::Constant } else { mutable });
        let global = GlobalData {
            is_uniform_block: false,
            name: decl.word().map_or_else(|| "".into(), |name| self.symbols.share(name)),
            span,
            space,
            shape: self.shape(ty, span)?,
            align: self.size_and_align(ty, span)?.1.max(self.stated_alignment(decl.specifiers.attributes)?),
            dynamic: space == Space::Shared && decl.specifiers.is_extern,
            immutable,
            initial,
        };
        Ok((ty, Storage::Global(self.module.globals.push(global))))
    }

    /// `None` where the text does not say what it holds.
    pub(super) fn initial_value(&mut self, decl: &'a VariableDecl<'a>) -> Fallible<'a, (Ty<'a>, Option<Vec<Initial>>)> {
        if matches!(decl.init, Init::None) && !decl.specifiers.constexpr {
            return Ok((self.resolve(&decl.ty)?, None));
        }
        let mut declared = Ty::VOID;
        let initial = self.evaluate(decl.span(), |this| {
            let start = this.start(decl.init, false)?;
            declared = this.variable_type(decl, &start)?;
            match (declared.referent(), declared.single().and(start.only_value())) {
                (None, Some(value)) => this.convert(value.clone(), declared),
                _ => {
                    let object = this.temporary(declared, decl.span())?;
                    this.initialize(object, start).map(|()| object.into())
                }
            }
        })?;
        Ok((declared, Some(initial.1)))
    }

    pub(super) fn string(&mut self, bytes: &'a [u8], span: Span) -> Operand<'a> {
        let length = bytes.len() as u32 + 1;
        let byte = |(offset, &byte): (u32, &u8)| Initial { offset, ty: Type::I8, value: Def::Const(byte.into()) };
        let global = *self.known.strings.entry(bytes).or_insert_with(|| {
            self.module.globals.push(GlobalData {
                is_uniform_block: false,
                name: "a string".into(),
                span,
                space: Space::Constant,
                shape: Rc::new(Shape::Array { element: Rc::new(Shape::Scalar(Type::I8)), length }),
                align: 1,
                dynamic: false,
                immutable: true,
                initial: (0..).zip(bytes).map(byte).collect(),
            })
        });
        self.global_operand(global, self.array_of(Ty::from(Scalar::Char).with(Quals::CONST), Some(length)), span)
    }
}

fn declared_names(declaration: &Decl) -> smallvec::SmallVec<[Symbol; 2]> {
    match *declaration {
        Decl::Variable(&VariableDecl { name: Some(name), .. }) | Decl::Using(&name) => {
            smallvec::smallvec![name.last.word]
        }
        Decl::Variable(variable) => field_names(variable).iter().chain(variable.bindings).copied().collect(),
        Decl::NamespaceAlias(name, _) | Decl::Alias(&AliasDecl { name, .. }) => smallvec::smallvec![name],
        Decl::Function(function) => smallvec::smallvec![function.name.last.word],
        Decl::Class(class) => class.name.iter().map(|name| name.last.word).collect(),
        Decl::Enum(decl) => {
            decl.name.into_iter().chain(decl.enumerators.iter().map(|enumerator| enumerator.0)).collect()
        }
        Decl::Namespace { .. }
        | Decl::UsingNamespace(_)
        | Decl::Instantiation(_)
        | Decl::Concept(_)
        | Decl::Assertion(_)
        | Decl::Unread(..) => smallvec::SmallVec::new(),
    }
}
