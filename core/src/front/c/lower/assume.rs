//! What stands in for names that the input does not define.

use super::*;
use crate::front::c::token::looks_like_macro;
use crate::ir::{Effects, GlobalData, Initial, OpaqueKind, Spread};
use crate::source::Fix;

/// What an unknown size is taken as. In most cases, small enough for a square tile of it to fit in LDS.
pub fn assumed_size(name: &str, target: Target) -> u64 {
    let name = name.to_lowercase().replace('_', "");
    if ["warpsize", "wavesize", "wavefrontsize"].iter().any(|part| name.ends_with(part)) {
        target.wave.into()
    } else {
        16
    }
}

#[derive(Default)]
pub struct Unknowns {
    /// An unknown value is a global, which becomes a constant if one is ever needed.
    values: FxHashMap<String, ir::Global>,
    /// The number of the assumption about each of those globals.
    pub globals: FxHashMap<ir::Global, u32>,
    /// Whether any of those, or any unknown function, has been given a size.
    pub has_sizes: bool,
    /// The numbers of the assumptions about constraints that cannot be decided.
    pub constraints: FxHashSet<u32>,
    functions: FxHashMap<ir::Opaque, String>,
    /// The members that have been asked of each unknown type.
    members: FxHashMap<Symbol, Vec<Symbol>>,
    /// The names that have been looked for among the declarations that did not parse.
    searched: FxHashMap<Symbol, Option<usize>>,
}

impl<'a> Lowerer<'a> {
    /// Notes the unknown names among `tokens` that the parser took for attributes.
    pub(super) fn assume_ignored(&mut self, tokens: Tokens) {
        let among = |at: &&u32| (tokens.start..tokens.end).contains(at);
        for at in self.parser.ignored.iter().filter(among).copied().collect::<Vec<_>>() {
            let token = self.tokens[at as usize];
            let name = self.word(token.text);
            self.assume(token.span, format!("`{name}` is not defined; taken as empty"), Fix::Define(name.to_owned()));
        }
    }

    /// Its spelling. If its declaration was passed over, shows why.
    fn admit_unknown(&mut self, name: &Name<'a>) -> String {
        let (word, unread) = (name.last.word, &self.declared.unread);
        let mentions = |(_, tokens): &(_, Tokens)| self.tokens[tokens.range()].iter().any(|token| token.text == word);
        if let Some(at) = *self.unknowns.searched.entry(word).or_insert_with(|| unread.iter().position(mentions)) {
            let (fault, _) = unread[at];
            let message = format!("this declaration was passed over: {}", fault.message);
            self.report(Diagnostic::warning(fault.span, message), name.span);
        }
        self.spell_name(name)
    }

    pub(super) fn unknown_type(&mut self, name: &Name<'a>) -> Fallible<'a, Ty<'a>> {
        let spelling = self.admit_unknown(name);
        let ty = self.stand_in_type(name.last.word);
        let message = format!("the type `{spelling}` is not defined; taken as `{}`", self.spell_stand_in(ty));
        self.assume(name.span, message, fix_for(spelling));
        Ok(ty)
    }

    /// A name that constrains a type, and is no concept that is known.
    pub(super) fn unknown_concept(&mut self, name: &Name<'a>) -> Fallible<'a, ()> {
        if self.lookup_untemplated(name)?.is_some() {
            return self.fail(name.span, format!("`{}` is not a concept", self.spell_name(name)));
        }
        let spelling = self.admit_unknown(name);
        self.assume(
            name.span,
            format!("`{spelling}` is not defined; taken as a concept of every type"),
            fix_for(spelling),
        );
        Ok(())
    }

    pub(super) fn spell_stand_in(&self, ty: Ty<'a>) -> &'static str {
        ty.scalar().unwrap_or(Scalar::Int).spellings().0
    }

    /// A guess from the name alone.
    pub(super) fn stand_in_type(&self, name: Symbol) -> Ty<'a> {
        let lower = self.word(name).to_lowercase().replace("point", "");
        let has = |parts: &[&str]| parts.iter().any(|part| lower.contains(part));
        let scalar = match () {
            () if has(&["double", "float64", "f64"]) => Scalar::Double,
            () if has(&["64", "long", "size_t"]) => Scalar::Long,
            () if has(&["int", "idx", "index", "size", "count", "offset", "id_t", "u32", "i32", "mask"]) => Scalar::Int,
            () => Scalar::Float,
        };
        Kind::Unknown(name, scalar).into()
    }

    pub(super) fn unknown_value(&mut self, name: &Name<'a>) -> Fallible<'a, Operand<'a>> {
        let spelling = self.admit_unknown(name);
        let message = format!("`{spelling}` is not defined; taken as an integer that is the same in every thread");
        let number = self.assume(name.span, message, fix_for(spelling.clone()));
        let space = if looks_like_macro(self.word(name.last.word)) { Space::Constant } else { Space::Global };
        let global = *self.unknowns.values.entry(spelling).or_insert_with_key(|spelling| {
            self.module.globals.push(GlobalData {
                is_uniform_block: false,
                name: spelling.as_str().into(),
                span: name.span,
                space,
                shape: Rc::new(Shape::Scalar(Type::I32)),
                align: 4,
                dynamic: false,
                immutable: false,
                initial: vec![Initial {
                    offset: 0,
                    ty: Type::I32,
                    value: Def::Const(assumed_size(spelling, self.setting.target)),
                }],
            })
        });
        self.unknowns.globals.insert(global, number);
        Ok(self.global_operand(global, Kind::Unknown(name.last.word, Scalar::Int).into(), name.span))
    }

    /// Fixes the value of `global`, if it stands for an unknown name.
    pub(super) fn settle_unknown_size(&mut self, global: ir::Global) {
        if let Some(&number) = self.unknowns.globals.get(&global).filter(|_| !self.only_looking) {
            let global = &mut self.module.globals[global];
            (global.immutable, self.unknowns.has_sizes) = (true, true);
            let size = assumed_size(&global.name, self.setting.target);
            self.findings.reword(number, format!("`{}` is not defined; taken as {size}", global.name));
        }
    }

    /// What an undefined function is taken to give where a constant is needed.
    pub(super) fn assumed_result(&mut self, function: ir::Opaque, span: Span) -> Option<u64> {
        let name = self.unknowns.functions.get(&function)?.clone();
        let size = assumed_size(&name, self.setting.target);
        self.unknowns.has_sizes |= !self.only_looking;
        self.assume(
            span,
            format!("`{name}` is not defined; where a constant is needed, taken to give {size}"),
            fix_for(name),
        );
        Some(size)
    }

    /// Runs `work` without giving values to unknown names. Gives its result only if that rests on no assumption.
    pub(super) fn if_certain<T>(&mut self, work: impl FnOnce(&mut Self) -> Fallible<'a, T>) -> Option<T> {
        let outer = std::mem::replace(&mut self.only_looking, true);
        let (result, basis) = self.tracked(work);
        self.only_looking = outer;
        result.ok().filter(|_| self.findings.assumptions(basis).next().is_none())
    }

    /// Members of an unknown type lie side by side in memory. In a variable they share its one register.
    pub(super) fn unknown_member(&mut self, object: Operand<'a>, member: Symbol, span: Span) -> Operand<'a> {
        let ty = self.stand_in_type(member);
        let ty = match (ty.single(), object.ty.single()) {
            (Some(own), Some(whole)) if own.bytes() != whole.bytes() => object.ty.unqualified(),
            _ => ty,
        };
        let owner = if let Kind::Unknown(name, _) = object.ty.kind { name } else { sym::CLASS };
        let members = self.unknowns.members.entry(owner).or_default();
        let index = members.iter().position(|&known| known == member).unwrap_or_else(|| {
            members.push(member);
            members.len() - 1
        });
        match object.form {
            Form::Place(place) if !self.is_variable(place) => Operand::at(ty, place.plus(8 * index as i32), span),
            _ if object.ty.is_unknown() => Operand { span, ..object },
            _ => self.undefined(ty, span),
        }
    }

    /// A local variable by its own address, which has no room for members that were only assumed.
    fn is_variable(&self, place: Place) -> bool {
        matches!(self.frame.builder.function.def(place.pointer), Def::Slot(_))
    }

    pub(super) fn unknown_call(
        &mut self,
        name: &Name<'a>,
        arguments: Vec<Operand<'a>>,
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        if self.frame.mode == Mode::Constant && looks_like_macro(self.word(name.last.word)) {
            return self.unknown_value(name);
        }
        if self.is_probing() {
            let spelling = self.spell_name(name);
            if self.lacks_headers || name.is_qualified() && self.lookup_untemplated(name)?.is_none() {
                let message = format!("no `{spelling}` that is known takes these arguments; taken as if none does");
                self.assume(span, message, fix_for(spelling.clone()));
            }
            return self.fail(span, format!("no `{spelling}` takes ({})", self.spell_operands(&arguments)));
        }
        let spelling = self.admit_unknown(name);
        let is_float = |argument: &Operand| argument.ty.lane().is_some_and(Scalar::is_float);
        let scalar = if arguments.iter().any(is_float) { Scalar::Float } else { Scalar::Int };
        let returns = Kind::Unknown(name.last.word, scalar).into();
        let mut values = Args::new();
        for argument in arguments {
            self.pass_untyped(argument, &mut values)?;
        }
        self.call_undefined(spelling, &values, returns, span)
    }

    /// The head of a loop that a missing macro writes. An argument that names nothing is its counter.
    pub(super) fn unknown_loop(
        &mut self,
        name: Symbol,
        arguments: &'a [Expr<'a>],
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        let (mut counters, mut values) = (Vec::new(), Args::new());
        for argument in arguments {
            match argument.kind {
                ExprKind::Word(word) if !looks_like_macro(self.word(word)) && self.find(word, span)?.is_none() => {
                    counters.push(word)
                }
                _ => _ = self.expr(argument).and_then(|value| self.pass_untyped(value, &mut values)),
            }
        }
        let name = self.word(name).to_owned();
        self.assume(span, format!("`{name}` is not defined; taken as the head of a loop"), Fix::Define(name.clone()));
        let op = self.opaque(&name, OpaqueKind::Intrinsic, Effects::ANY, Spread::Divergent);
        let results = self.effect_at(span, op, &values, &[Type::Bool, Type::I32]);
        for counter in counters {
            let object = self.slot(Some(counter), Scalar::Int.into(), span)?;
            self.store(object, &results[1..])?;
            self.define_local(Some(counter), object, None);
            self.frame.builder.declare(counter);
        }
        Ok(Operand::single(Scalar::Bool, results[0], span))
    }

    /// An operation that may do anything, in the place of code that is not followed for the reason `why`.
    pub(super) fn assume_anything(&mut self, name: &str, why: &str, values: &[Value], span: Span) {
        if self.frame.mode == Mode::Code {
            self.assume(span, format!("{why}; taken as code that may read and write any memory"), Fix::Nothing);
            let op = self.unknown_op(name);
            self.effect_at(span, op, values, &[]);
        }
    }

    /// A call of a function that has no body here.
    pub(super) fn call_undefined(
        &mut self,
        name: String,
        values: &[Value],
        returns: Ty<'a>,
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        let message = format!("`{name}` is not defined; taken as a function that may read and write any memory");
        let is_reserved = ["__builtin_", "__ockl_", "__ocml_", "__nvvm_"].iter().any(|prefix| name.starts_with(prefix));
        self.assume(span, message, if is_reserved { Fix::Nothing } else { fix_for(name.clone()) });
        let op = self.unknown_op(&name);
        if let Op::Opaque(function) = op {
            self.unknowns.functions.insert(function, name);
        }
        self.operation(op, values, returns, span)
    }
}

fn fix_for(name: String) -> Fix {
    if looks_like_macro(&name) { Fix::Define(name) } else { Fix::Declare(name) }
}
