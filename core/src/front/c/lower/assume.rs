//! What stands in for names that the input does not define, and which kernels rest on it.
//!
//! Whatever is worked out once and kept carries the assumptions that went into it, its *basis*,
//! and hands them to each later user.

use super::*;
use crate::ir::{Effects, GlobalData, Initial, OpaqueKind, Spread};
use crate::source::{Assumption, Fix};

/// Numbers of assumptions.
pub type Basis<'a> = &'a [u32];

/// What an unknown size is taken as: small enough for a square tile of it to fit in LDS.
pub const ASSUMED_SIZE: u64 = 16;

#[derive(Default)]
pub struct Assumptions {
    pub all: Vec<Assumption>,
    numbers: FxHashMap<String, u32>,
    /// The basis of the work in hand.
    current: Vec<u32>,
    /// An unknown value is a global, which becomes a constant if one is ever needed.
    values: FxHashMap<String, ir::Global>,
    pub sizes: FxHashMap<ir::Global, u32>,
    /// The members that have been asked of unknown types.
    members: Vec<Symbol>,
}

impl<'a> Lowerer<'a> {
    pub(super) fn assume(&mut self, span: Span, message: String, fix: Fix) -> u32 {
        let span = if self.is_builtin(span) { Span::default() } else { span };
        let Assumptions { all, numbers, .. } = &mut self.assumptions;
        let number = *numbers.entry(message).or_insert_with_key(|message| {
            all.push(Assumption { span, message: message.clone(), fix });
            all.len() as u32 - 1
        });
        self.rest_on(&[number]);
        number
    }

    pub(super) fn rest_on(&mut self, basis: &[u32]) {
        for number in basis {
            if let Err(at) = self.assumptions.current.binary_search(number) {
                self.assumptions.current.insert(at, *number);
            }
        }
    }

    /// Runs `work`, and gives what it rested on apart from the work in hand.
    pub(super) fn tracked<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Basis<'a>) {
        let outer = std::mem::take(&mut self.assumptions.current);
        let result = work(self);
        let own = std::mem::replace(&mut self.assumptions.current, outer);
        (result, self.slice(&own))
    }

    /// Notes the unknown names among `tokens` that the parser took for attributes.
    pub(super) fn assume_ignored(&mut self, tokens: Tokens) {
        let among = |at: &&u32| (tokens.start..tokens.end).contains(at);
        for at in self.parser.ignored.iter().filter(among).copied().collect::<Vec<_>>() {
            let token = self.tokens[at as usize];
            let name = self.word(token.text);
            self.assume(token.span, format!("`{name}` is not defined; taken as empty"), Fix::Define(name.to_owned()));
        }
    }

    /// Fails on trial. Else shows why the name's declaration was passed over, if that is what happened.
    fn admit_unknown(&mut self, name: &Name<'a>) -> Fallible<'a, String> {
        let spelling = self.spell_name(name);
        if self.on_trial && self.frame.mode == Mode::Unevaluated && name.is_qualified() {
            return self.fail(name.span, format!("`{spelling}` is not declared"));
        }
        let mentions = |tokens: Tokens| self.tokens[tokens.range()].iter().any(|token| token.text == name.last.word);
        if !self.assumptions.values.contains_key(&spelling)
            && let Some(&(fault, _)) = self.declared.unread.iter().find(|(_, tokens)| mentions(*tokens))
        {
            let message = format!("this declaration was passed over: {}", fault.message);
            self.report(Diagnostic::warning(fault.span, message), name.span);
        }
        Ok(spelling)
    }

    pub(super) fn unknown_type(&mut self, name: &Name<'a>) -> Fallible<'a, Ty<'a>> {
        let spelling = self.admit_unknown(name)?;
        let ty = self.stand_in_type(name.last.word);
        let message = format!("the type `{spelling}` is not defined; taken as `{}`", self.spell_stand_in(ty));
        self.assume(name.span, message, fix_for(spelling));
        Ok(ty)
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
        let spelling = self.admit_unknown(name)?;
        let message = format!("`{spelling}` is not defined; taken as an integer that is the same in every thread");
        let number = self.assume(name.span, message, fix_for(spelling.clone()));
        let space = if looks_like_macro(self.word(name.last.word)) { Space::Constant } else { Space::Global };
        let global = *self.assumptions.values.entry(spelling).or_insert_with_key(|spelling| {
            self.module.globals.push(GlobalData {
                name: spelling.as_str().into(),
                span: name.span,
                space,
                shape: Rc::new(Shape::Scalar(Type::I32)),
                align: 4,
                dynamic: false,
                immutable: false,
                initial: vec![Initial { offset: 0, ty: Type::I32, value: Def::Const(ASSUMED_SIZE) }],
            })
        });
        self.assumptions.sizes.insert(global, number);
        Ok(self.global_operand(global, Kind::Unknown(name.last.word, Scalar::Int).into(), name.span))
    }

    /// Fixes the value of `global`, if it stands for an unknown name.
    pub(super) fn settle_unknown_size(&mut self, global: ir::Global) {
        if let Some(&number) = self.assumptions.sizes.get(&global).filter(|_| !self.muted) {
            let global = &mut self.module.globals[global];
            global.immutable = true;
            let message = format!("`{}` is not defined; taken as {ASSUMED_SIZE}", global.name);
            self.assumptions.all[number as usize].message = message;
        }
    }

    /// Members of an unknown type lie side by side in memory. In a variable they share its one register.
    pub(super) fn unknown_member(&mut self, object: Operand<'a>, member: Symbol, span: Span) -> Operand<'a> {
        let ty = self.stand_in_type(member);
        let ty = match (ty.single(), object.ty.single()) {
            (Some(own), Some(whole)) if own.bytes() != whole.bytes() => object.ty.unqualified(),
            _ => ty,
        };
        let members = &mut self.assumptions.members;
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

    /// A slot or a global by its own address, which has no room for members that were only assumed.
    fn is_variable(&self, place: Place) -> bool {
        matches!(self.frame.builder.function.def(place.pointer), Def::Slot(_))
    }

    pub(super) fn unknown_call(
        &mut self,
        name: &Name<'a>,
        arguments: Vec<Operand<'a>>,
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        if self.on_trial && self.frame.mode == Mode::Unevaluated {
            return self.fail(span, format!("no `{}` takes these arguments", self.spell_name(name)));
        }
        let spelling = self.admit_unknown(name)?;
        let is_float = |argument: &Operand| argument.ty.lane().is_some_and(Scalar::is_float);
        let scalar = if arguments.iter().any(is_float) { Scalar::Float } else { Scalar::Int };
        let returns = Kind::Unknown(name.last.word, scalar).into();
        let mut values = Args::new();
        for argument in arguments {
            self.pass_untyped(argument, &mut values)?;
        }
        self.call_undefined(spelling, &values, returns, span)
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
        let op = self.opaque(name, OpaqueKind::Unknown, Effects::ANY, Spread::Divergent);
        self.operation(op, values, returns, span)
    }
}

pub fn looks_like_macro(name: &str) -> bool {
    name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
}

fn fix_for(name: String) -> Fix {
    if looks_like_macro(&name) { Fix::Define(name) } else { Fix::Declare(name) }
}
