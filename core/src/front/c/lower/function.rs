//! Function bodies, and the frame that holds the one in hand.
//!
//! A function takes `this`, then the scalars of each parameter. An object with too many scalars
//! is passed by the address of a copy, and returned through an address that comes last.

use std::num::NonZeroU32;

use super::operand::Object;
use super::*;
use crate::ir::{Block, Builder, Exit, Inline};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Code,
    /// Scratch code, to be run for its value.
    Constant,
    /// Scratch code, of which only the types count.
    Unevaluated,
    /// Scratch code from the host's side, of which only the launches count.
    Host,
}

pub struct Frame<'a> {
    pub number: u32,
    pub mode: Mode,
    pub builder: Builder,
    pub instance: Option<Id<'a, Instance<'a>>>,
    /// The function is an instance of a template, or lies in one.
    pub in_template: bool,
    pub this: Option<Object<'a>>,
    /// Where a large result goes.
    pub result: Option<Place>,
    /// Where a shader's entry point goes in place of returning.
    pub epilogue: Option<Block>,
    pub body: Tokens,
    /// The body is the user's, so a rewrite may ask how it is written.
    pub is_outlined: bool,
    /// What the preprocessor left out of the body, from where the lowering has come to.
    pub skipped: &'a [Skipped],
    /// For each token of the body, the number of names before it.
    pub mentions: Vec<u32>,
    pub candidates: Vec<phrase::Candidate>,
    /// Which of the outline's reads are the results of calls in the open statements.
    pub call_results: Vec<usize>,
    pub labels: FxHashMap<Symbol, Label>,
    pub exits: Vec<loops::Exits>,
    pub cases: Vec<Vec<branch::Case<'a>>>,
    /// Variables to destroy, in order of construction.
    pub cleanups: Vec<Object<'a>>,
    pub depth: u32,
    pub contract: bool,
    /// Instances of templates on the chain of calls that first led here.
    pub chain: usize,
}

pub struct Label {
    pub block: Block,
    /// The first `goto`, until the label itself is met.
    pub missing: Option<Span>,
}

impl<'a> Frame<'a> {
    pub fn new(number: u32, mode: Mode, name: String, span: Span) -> Box<Frame<'a>> {
        Box::new(Frame {
            number,
            mode,
            builder: Builder::new(name, span),
            instance: None,
            in_template: false,
            this: None,
            result: None,
            epilogue: None,
            body: Tokens::default(),
            is_outlined: false,
            skipped: &[],
            mentions: Vec::new(),
            candidates: Vec::new(),
            call_results: Vec::new(),
            labels: FxHashMap::default(),
            exits: Vec::new(),
            cases: Vec::new(),
            cleanups: Vec::new(),
            depth: 0,
            contract: false,
            chain: 0,
        })
    }
}

/// A function of the module. It is lowered once a kernel or a constant turns out to need it.
pub struct Routine<'a> {
    pub instance: Id<'a, Instance<'a>>,
    pub decl: &'a FunctionDecl<'a>,
    pub scope: Scope,
    chain: usize,
    lowered: &'a Once<'a, ()>,
    pub function: Option<Rc<ir::Function>>,
}

impl Routine<'_> {
    pub fn into_function(self) -> ir::Function {
        self.function.map_or_else(|| ir::Function::new(String::new(), self.decl.name.span), Rc::unwrap_or_clone)
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn in_frame<T>(
        &mut self,
        mode: Mode,
        name: String,
        span: Span,
        work: impl FnOnce(&mut Self) -> T,
    ) -> (T, Box<Frame<'a>>) {
        self.frames += 1;
        let mut frame = Frame::new(self.frames, mode, name, span);
        frame.chain = self.frame.chain;
        let outer = std::mem::replace(&mut self.frame, frame);
        let result = work(self);
        (result, std::mem::replace(&mut self.frame, outer))
    }

    /// Runs `work` in a function that is then thrown away.
    pub(super) fn in_scratch<T>(&mut self, mode: Mode, work: impl FnOnce(&mut Self) -> T) -> T {
        let this = self.frame.this;
        let with_this = |lowerer: &mut Self| {
            lowerer.frame.this = this.map(|this| Object { place: lowerer.nowhere(), ..this });
            work(lowerer)
        };
        self.in_frame(mode, String::new(), Span::default(), with_this).0
    }

    /// `None` for a function that has no body.
    pub(super) fn routine(&mut self, instance: Id<'a, Instance<'a>>, span: Span) -> Fallible<'a, Option<FuncId>> {
        if let Some(known) = instance.routine.get() {
            return Ok(known);
        }
        let chain = self.frame.chain + usize::from(instance.function.generic || instance.function.class.is_some());
        if chain > limits::INSTANCE_CHAIN {
            let message = format!("templates call each other deeper than the limit of {}", limits::INSTANCE_CHAIN);
            return self.fail(span, message);
        }
        let id = self.definition(instance).map(|(decl, scope)| {
            let lowered = self.alloc(Once::default());
            self.routines.push(Routine { instance, decl, scope, chain, lowered, function: None })
        });
        self.past_limit.map_or(Ok(()), Err)?;
        instance.routine.set(Some(id));
        Ok(id)
    }

    pub(super) fn returns_of(&mut self, instance: Id<'a, Instance<'a>>, span: Span) -> Fallible<'a, Ty<'a>> {
        if instance.returns.get().is_none()
            && let Some(id) = self.routine(instance, span)?
        {
            self.lowered(id)?;
        }
        instance.returns.get().ok_or_else(|| self.fault(span, "this function's return type is not known here"))
    }

    pub(super) fn lowered(&mut self, id: FuncId) -> Fallible<'a, Rc<ir::Function>> {
        let Routine { instance, decl, scope, chain, lowered, .. } = self.routines[id];
        self.once(lowered, decl.name.span, |this| {
            let outer = (std::mem::take(&mut this.on_trial), std::mem::take(&mut this.only_looking));
            let (result, frame) = this.in_frame(Mode::Code, this.spell_instance(instance), decl.name.span, |this| {
                this.frame.chain = chain;
                this.within(scope, |this| this.within_new(|this| this.function_body(instance, decl)))
            });
            (this.on_trial, this.only_looking) = outer;
            this.routines[id].function = Some(Rc::new(frame.builder.finish()));
            result
        })?;
        self.routines[id].function.clone().ok_or(&Fault::ANOTHER_READING)
    }

    /// Fills the frame with the function that `decl` defines.
    pub(super) fn function_body(
        &mut self,
        instance: Id<'a, Instance<'a>>,
        decl: &'a FunctionDecl<'a>,
    ) -> Fallible<'a, ()> {
        let Body::Skipped(tokens, region) = decl.body else { return Ok(()) };
        let span = decl.name.span;
        (self.frame.instance, self.frame.in_template) = (Some(instance), self.is_in_template(instance));
        self.frame.builder.function.inline = inlining(&instance.function, decl);
        self.rest_on(instance.basis);
        self.charge(tokens.range().len(), span)?;
        let definition =
            *self.known.bodies.entry(tokens.start).or_insert_with(|| self.parser.definition(decl, tokens, region));
        self.frame.builder.reserve(tokens.range().len());
        self.note_mentions(tokens);
        if self.frame.mode == Mode::Code && !self.is_builtin(span) {
            self.begin_outline(instance, decl, tokens);
        }
        let outputs = self.enter_stage(instance, decl)?;
        if outputs.is_none() {
            self.receive_parameters(instance, decl)?;
            instance.returns.get().map(|returns| self.set_return_type(returns, span)).transpose()?;
        }
        self.assume_ignored(decl.tokens);
        if let Some(this) = self.frame.this.filter(|_| decl.is_constructor()) {
            self.tolerate(span, Tokens::default(), |lowerer| lowerer.initialize_members(this, definition.initializers));
        }
        self.statement(&definition.block);
        self.frame.builder.at(self.tokens[tokens.end as usize - 1].span);
        if let Some(this) = self.frame.this.filter(|_| decl.name.last.word == sym::DESTRUCTOR) {
            self.tolerate(span, Tokens::default(), |lowerer| lowerer.destroy_parts(this));
        }
        outputs.map(|outputs| self.leave_stage(outputs)).transpose()?;
        self.finish_body(instance);
        Ok(())
    }

    fn is_in_template(&self, instance: Id<'a, Instance<'a>>) -> bool {
        let is_instance =
            |kind| matches!(kind, ScopeKind::Class(class) if class.instance_of.is_some() || class.is_closure());
        instance.function.generic || self.outward(instance.scope).any(|scope| is_instance(self.scopes[scope].kind))
    }

    fn begin_outline(&mut self, instance: Id<'a, Instance<'a>>, decl: &'a FunctionDecl<'a>, body: Tokens) {
        let before = |token: u32| self.skipped.partition_point(|it| it.at < token as usize);
        self.frame.skipped = &self.skipped[before(body.start + 1)..before(body.end).max(before(body.start + 1))];
        self.frame.is_outlined = true;
        let file = self.tokens[body.start as usize].span.file;
        let pairs = self.tokens[body.start as usize - 1..body.end as usize].windows(2);
        let spelling = |pair: &[Token]| {
            let is_free = pair[0].text != sym::SCOPE && pair[1].span.file == file;
            pair[1].spelled_at().filter(|_| is_free).and_then(NonZeroU32::new)
        };
        self.frame.builder.outline.spellings = pairs.filter(|pair| is_mention(pair)).map(spelling).collect();
        self.frame.builder.outline.signature = self.span_of(Tokens { end: body.start, ..decl.tokens });
        self.frame.builder.outline.is_host_callable =
            self.is_host_callable(decl) || self.is_host_callable(instance.function.decl);
    }

    /// A lambda that does not say goes with the function around it.
    fn is_host_callable(&self, decl: &FunctionDecl<'a>) -> bool {
        let says_so =
            |decl: &FunctionDecl| !decl.is_kernel() && (decl.specifiers.has("host") || decl.specifiers.constexpr);
        let holds_it =
            |outer: &FunctionDecl| outer.tokens.start < decl.tokens.start && decl.tokens.end <= outer.tokens.end;
        let mut around = self.routines.values().map(|it| it.decl).filter(|outer| holds_it(outer));
        says_so(decl) || decl.name.last.word == sym::L_PAREN && !decl.specifiers.has("device") && around.any(says_so)
    }

    fn note_mentions(&mut self, body: Tokens) {
        let mut names = Vec::with_capacity(body.range().len() / 2);
        let names_before = |pair: &[Token]| {
            let before = names.len() as u32;
            if is_mention(pair) {
                names.push(pair[1].text);
            }
            before
        };
        let mut mentions = Vec::with_capacity(body.range().len() + 1);
        mentions.extend(self.tokens[body.start as usize - 1..body.end as usize].windows(2).map(names_before));
        mentions.push(names.len() as u32);
        (self.frame.body, self.frame.mentions, self.frame.builder.outline.mentions) = (body, mentions, names);
    }

    /// Falling off the end returns nothing in particular, and so does a `goto` that leads nowhere.
    fn finish_body(&mut self, instance: Id<'a, Instance<'a>>) {
        instance.returns.set(instance.returns.get().or(Some(Ty::VOID)));
        let types = self.frame.builder.function.returns.clone();
        let exit = Exit::Return(types.into_iter().map(|ty| self.pooled(ty, Def::Undef)).collect());
        let labels = std::mem::take(&mut self.frame.labels);
        let mut missing: Vec<_> =
            labels.into_iter().filter_map(|(name, label)| Some((label.missing?, name, label.block))).collect();
        missing.sort();
        for (span, name, block) in missing {
            self.frame.builder.exit(exit.clone(), block);
            self.unread(self.fault(span, &format!("there is no label `{}`", self.word(name))), span, Tokens::default());
        }
        self.frame.builder.exit(exit, Block::ENTRY);
    }

    fn entry_param(&mut self, ty: Type) -> Value {
        self.frame.builder.function.add_param(Block::ENTRY, ty)
    }

    pub(super) fn set_return_type(&mut self, ty: Ty<'a>, span: Span) -> Fallible<'a, ()> {
        match self.leaves(ty, span)? {
            Some(leaves) => self.frame.builder.function.returns = leaves.iter().map(|leaf| leaf.1).collect(),
            None => self.frame.result = Some(Place::at(self.entry_param(Type::Ptr(Space::Generic)))),
        }
        self.frame.instance.inspect(|instance| instance.returns.set(Some(ty)));
        Ok(())
    }

    fn receive_parameters(&mut self, instance: Id<'a, Instance<'a>>, decl: &'a FunctionDecl<'a>) -> Fallible<'a, ()> {
        if let Some(class) = instance.function.receiver() {
            let place = Place::at(self.entry_param(Type::Ptr(Space::Generic)));
            let quals = if class.is_closure() { Quals::NONE } else { decl.ty.quals };
            self.frame.this =
                Some(Object { ty: Ty::from(Kind::Class(class)).with(quals), place, span: decl.name.span });
        }
        let is_kernel = instance.function.decl.is_kernel();
        let mut locals = Vec::new();
        for param in instance.params {
            let written = instance.written(param, decl);
            let place = self.receive(written, param.ty, is_kernel)?;
            self.note_declarator(
                Object { ty: param.ty, place, span: written.span },
                &written.ty,
                written.written,
                None,
            );
            let local = Local { name: written.name, ty: param.ty, place, frame: self.frame.number, constant: None };
            locals.push(Entity::Local(self.id(local)));
        }
        self.define_parameters(decl.ty.params, instance.params, &locals);
        Ok(())
    }

    fn receive(&mut self, written: &Param<'a>, ty: Ty<'a>, is_kernel: bool) -> Fallible<'a, Place> {
        let span = written.span;
        self.frame.builder.at(span);
        let leaves = if is_kernel { self.kernel_leaves(ty, span)? } else { self.leaves(ty, span)? };
        let Some(leaves) = leaves else {
            let param = self.entry_param(Type::Ptr(if is_kernel { Space::Constant } else { Space::Generic }));
            let place = Place::at(param);
            if !self.setting.copied.contains(&self.frame.builder.function, param) {
                return Ok(place);
            }
            let copy = self.slot(written.name, ty, span)?;
            return self.copy_bytes(copy, place).map(|()| copy.place);
        };
        let arrives_as = |ty| if is_kernel && ty == Type::Ptr(Space::Generic) { Type::Ptr(Space::Global) } else { ty };
        let params: Args = leaves.iter().map(|leaf| self.entry_param(arrives_as(leaf.1))).collect();
        if written.name.is_none() {
            return Ok(self.nowhere());
        }
        let values: Args = params.iter().zip(leaves).map(|(&param, leaf)| self.same_bits(param, leaf.1)).collect();
        let object = self.slot(written.name, ty, span)?;
        self.store(Object { ty: ty.unqualified(), ..object }, &values).map(|()| object.place)
    }
}

/// Whether the second token is a name, and no member after `.` or `->`.
fn is_mention(pair: &[Token]) -> bool {
    pair[1].is_name() && !matches!(pair[0].text, sym::DOT | sym::ARROW)
}

fn inlining(function: &Function, definition: &FunctionDecl) -> Inline {
    let has = |attribute| function.decl.specifiers.has(attribute) || definition.specifiers.has(attribute);
    match () {
        () if has("noinline") => Inline::Never,
        () if has("always_inline") || function.builtin => Inline::Always,
        () => Inline::Unstated,
    }
}
