//! How well an argument fits a parameter.

use std::cmp::Ordering;

use super::deduce::Deduction;
use super::overload::Call;
use super::types::Style;
use super::*;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Exact,
    Promotion,
    Conversion,
    /// By a constructor or a conversion function.
    User,
    /// Not C++, but allowed in C, or between a type that is only assumed and any other.
    Loose,
    Ellipsis,
}

#[derive(Clone, Copy)]
pub struct Cost {
    pub rank: Rank,
    /// Orders conversions of one rank: the distance to a base, or the conversion after a user's.
    steps: u8,
    /// Orders two references or two pointers: the qualifiers that they add.
    binding: Option<u8>,
}

impl From<Rank> for Cost {
    fn from(rank: Rank) -> Cost {
        Cost { rank, steps: 0, binding: None }
    }
}

impl Cost {
    pub fn binding(rank: Rank, added: u8) -> Cost {
        Cost { rank, steps: 0, binding: Some(added) }
    }

    fn after(rank: Rank, steps: usize) -> Cost {
        Cost { rank, steps: steps.min(u8::MAX.into()) as u8, binding: None }
    }

    fn to_base(distance: usize) -> Cost {
        Cost::after(if distance == 0 { Rank::Exact } else { Rank::Conversion }, distance)
    }

    pub fn compare(self, other: Cost) -> Ordering {
        let by_binding = self.binding.zip(other.binding).map_or(Ordering::Equal, |(own, other)| own.cmp(&other));
        (self.rank, self.steps).cmp(&(other.rank, other.steps)).then(by_binding)
    }
}

/// Steps that put a conversion to `void*` or `bool` after one to any base.
const PAST_EVERY_BASE: usize = 100;

impl<'a> Lowerer<'a> {
    pub(super) fn cost(&mut self, argument: &Operand<'a>, to: Ty<'a>) -> Option<Cost> {
        let Kind::Reference { to: &to, rvalue } = to.kind else { return self.value_cost(argument, to) };
        if self.is_shader() {
            return self.value_cost(argument, to);
        }
        let (from, is_lvalue) = (argument.ty, argument.is_lvalue());
        let takes_temporary = rvalue || to.quals.constant;
        let is_typed = !matches!(argument.form, Form::List(_) | Form::Functions(_));
        match self.base_distance(from, to, argument.span).filter(|_| is_typed) {
            Some(_) if from.quals.constant && !to.quals.constant && is_lvalue || rvalue && is_lvalue => None,
            Some(distance) if is_lvalue || takes_temporary => {
                let added = u8::from(to.quals.constant != from.quals.constant)
                    + u8::from(to.quals.volatile != from.quals.volatile);
                Some(Cost { binding: Some(added + u8::from(!is_lvalue && !rvalue)), ..Cost::to_base(distance) })
            }
            _ if takes_temporary || !is_typed || from.class().is_some() => {
                Some(Cost { binding: Some((!rvalue).into()), ..self.value_cost(argument, to)? })
            }
            _ => (from.is_unknown() || to.is_unknown() || is_lvalue && from.is_twin_of(to)).then(|| Rank::Loose.into()),
        }
    }

    fn value_cost(&mut self, argument: &Operand<'a>, to: Ty<'a>) -> Option<Cost> {
        let from = argument.ty;
        match &argument.form {
            Form::List(items) => {
                return self.nested(argument.span, |this| Ok(this.list_cost(items, to, argument.span))).ok()?;
            }
            Form::Functions(_) => {
                let is_function = matches!(to.pointee().unwrap_or(to).kind, Kind::Function(_));
                return (is_function || to.is_unknown()).then(|| Rank::Exact.into());
            }
            _ if from.kind == to.kind && from.pointee().is_none() => return Some(Rank::Exact.into()),
            _ => {}
        }
        let standard = match (self.decayed(from).kind, to.kind) {
            _ if self.is_shader()
                && let Some((rank, steps)) = shader::conversion_rank(from, to) =>
            {
                Some(Cost::after(rank, steps))
            }
            (Kind::Scalar(from) | Kind::Unknown(_, from), Kind::Scalar(to)) => Some(scalar_rank(from, to).into()),
            (Kind::Enum(declared, from), Kind::Scalar(to)) if !declared.decl.scoped => {
                Some(scalar_rank(from, to).max(Rank::Promotion).into())
            }
            (Kind::Pointer(from), Kind::Pointer(to)) => self.pointer_cost(*from, *to, argument.span),
            (Kind::Pointer(_), Kind::Scalar(Scalar::Bool)) => Some(Cost::after(Rank::Conversion, PAST_EVERY_BASE + 1)),
            (Kind::Null, Kind::Pointer(_)) => Some(Rank::Conversion.into()),
            (Kind::Scalar(_), Kind::Pointer(_) | Kind::Null) if self.is_zero(argument) => Some(Rank::Conversion.into()),
            (Kind::Scalar(_), Kind::Vector(to)) if to.style == Style::Extended => {
                Some(Cost::after(Rank::Conversion, 1))
            }
            (Kind::Scalar(_), Kind::Enum(..)) if self.is_opencl() => Some(Rank::Conversion.into()),
            (Kind::Vector(from), Kind::Vector(to))
                if (from.element.ir(), from.length) == (to.element.ir(), to.length) =>
            {
                Some(Rank::User.into())
            }
            _ => self.base_distance(from, to, argument.span).map(Cost::to_base),
        };
        let is_assumed = |ty: Ty| ty.is_unknown() || ty.pointee().is_some_and(Ty::is_unknown);
        let is_loose = is_assumed(from)
            || is_assumed(to)
            || self.is_opencl() && self.decayed(from).single().is_some() && to.single().is_some();
        standard.or_else(|| self.user_cost(argument, to)).or(is_loose.then(|| Rank::Loose.into()))
    }

    fn is_zero(&self, argument: &Operand<'a>) -> bool {
        matches!(&argument.form, Form::Scalars(values) if self.frame.builder.function.as_constant(values[0]) == Some(0))
    }

    fn pointer_cost(&mut self, from: Ty<'a>, to: Ty<'a>, span: Span) -> Option<Cost> {
        let drops = from.quals.constant && !to.quals.constant || from.quals.volatile && !to.quals.volatile;
        let moves = to.quals.space.is_some() && from.quals.space.is_some() && from.quals.space != to.quals.space;

        let cost = match self.base_distance(from, to, span) {
            _ if drops || moves => return None,
            Some(distance) => Cost::to_base(distance),
            None if from.is_twin_of(to) => Rank::Loose.into(),
            None if to.kind == Kind::Void => Cost::after(Rank::Conversion, PAST_EVERY_BASE),
            None if from.pointee().zip(to.pointee()).is_some_and(|(from, to)| from.kind == to.kind) => {
                Rank::Exact.into()
            }
            None => return None,
        };
        let differences = [
            from.quals.constant != to.quals.constant,
            from.quals.volatile != to.quals.volatile,
            from.quals.space != to.quals.space,
        ];
        Some(Cost { binding: Some(differences.into_iter().map(u8::from).sum()), ..cost })
    }

    fn user_cost(&mut self, argument: &Operand<'a>, to: Ty<'a>) -> Option<Cost> {
        if self.converting || argument.ty.class().or(to.class()).is_none() {
            return None;
        }
        let by_function = self.conversion_function(argument, Some(to), false).map(|(_, after)| after as usize);
        let by_constructor = || {
            let constructors = self.constructors(to.class()?, argument.span).ok()?;
            let implicit: Vec<_> = constructors.into_iter().filter(|&function| !self.is_explicit(function)).collect();
            let call = Call::new(std::slice::from_ref(argument), argument.span);
            self.without_user_conversions(|this| this.choose(&implicit, call).ok()).map(|_| 0)
        };
        by_function.or_else(by_constructor).map(|steps| Cost::after(Rank::User, steps))
    }

    /// A condition on the function's own template arguments counts as false.
    fn is_explicit(&mut self, function: Id<'a, Function<'a>>) -> bool {
        let Specifiers { explicit, explicit_if, .. } = function.decl.specifiers;
        explicit_if.map_or(explicit, |condition| {
            self.if_certain(|this| this.within(function.scope, |this| this.constant_truth(condition))) == Some(true)
        })
    }

    fn without_user_conversions<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.converting, true);
        let result = work(self);
        self.converting = outer;
        result
    }

    /// The `operator T` of a class that best leads to `to`, or to any number or pointer, and the rank of what is left to do.
    pub(super) fn conversion_function(
        &mut self,
        object: &Operand<'a>,
        to: Option<Ty<'a>>,
        explicit: bool,
    ) -> Option<(Id<'a, Instance<'a>>, Rank)> {
        let span = object.span;
        let functions = self.methods(object.ty.class()?, sym::OPERATOR, span).ok()?;
        let usable: Vec<_> = functions.iter().filter(|&&function| explicit || !self.is_explicit(function)).collect();
        let weigh = |&function: &Id<'a, Function<'a>>| {
            let instance = match to.filter(|_| function.generic) {
                Some(to) => {
                    let mut deduction = Deduction::new(function.template_params(), function.scope);
                    self.deduce(&mut deduction, &function.decl.ty.returns, to.unqualified());
                    self.instance_with(function, &deduction.bindings, span)
                }
                None => self.sole_instance(function, span),
            };
            let instance = instance.ok().filter(|_| !function.generic || to.is_some())?;
            let result = self.returns_of(instance, span).ok()?.without_reference();
            let rank = match to {
                Some(to) => {
                    let result = self.undefined(result, span);
                    self.without_user_conversions(|this| this.value_cost(&result, to))?.rank
                }
                None => result.single().map(|_| Rank::Exact)?,
            };
            Some((instance, rank, function.decl.ty.quals.constant != object.ty.quals.constant))
        };
        usable
            .into_iter()
            .filter_map(weigh)
            .min_by_key(|&(_, rank, unlike)| (rank, unlike))
            .map(|(instance, rank, _)| (instance, rank))
    }

    fn list_cost(&mut self, items: &[operand::Item<'a>], to: Ty<'a>, span: Span) -> Option<Cost> {
        if let Some(class) = to.class() {
            let constructors = self.constructors(class, span).ok()?;
            let values: Vec<_> = items.iter().map(|item| item.value.clone()).collect();
            let fits = constructors.is_empty()
                || items.is_empty()
                || self.choose(&constructors, Call::new(&values, span)).is_ok();
            return fits.then(|| Rank::User.into());
        }
        match (items, to.kind) {
            (_, Kind::Vector(vector)) => (items.len() <= vector.length.into())
                .then(|| Cost::after(Rank::User, usize::from(vector.length) - items.len())),
            ([], _) | (_, Kind::Array(..) | Kind::Unknown(..)) => Some(Rank::Conversion.into()),
            ([only], _) => self.value_cost(&only.value, to),
            _ => None,
        }
    }
}

fn scalar_rank(from: Scalar, to: Scalar) -> Rank {
    match (from, to) {
        _ if from == to => Rank::Exact,
        (Scalar::Half | Scalar::BFloat, Scalar::Float) => Rank::Conversion,
        _ if from.is_class() || to.is_class() => Rank::User,
        (Scalar::Float, Scalar::Double) | (Scalar::Float16 | Scalar::Bf16, Scalar::Float) => Rank::Promotion,
        _ if from.promoted() == to => Rank::Promotion,
        _ => Rank::Conversion,
    }
}
