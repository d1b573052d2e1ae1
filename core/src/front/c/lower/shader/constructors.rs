//! A shader's constructors, and HLSL's lists and casts, which pour one row of numbers into another.

use super::super::operand::Object;
use super::*;

impl<'a> Lowerer<'a> {
    pub(in super::super) fn has_shader_constructor(&mut self, ty: Ty<'a>, span: Span) -> Fallible<'a, bool> {
        let is_own = matches!(ty.kind, Kind::Vector(_) | Kind::Array(..));
        Ok(self.is_shader() && (is_own || self.resource_pointer(ty, span)?.is_some()))
    }

    pub(in super::super) fn shader_constructed(
        &mut self,
        ty: Ty<'a>,
        mut arguments: Vec<Operand<'a>>,
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        match (ty.kind, &arguments[..]) {
            (Kind::Array(element, length), _) => {
                let ty = self.array_of(*element, length.or(Some(arguments.len() as u32)));
                self.convert(initialize::list_of(arguments, span), ty)
            }
            (Kind::Vector(matrix), [only])
                if matrix.matrix().is_some() && only.ty.scalar().is_some() && self.setting.dialect == Dialect::Glsl =>
            {
                let diagonal = self.scalar_value(arguments.remove(0), matrix.element)?;
                let lanes = self.over_diagonal(&[], diagonal, matrix);
                Ok(self.vector_from_lanes(matrix, lanes, span))
            }
            (Kind::Vector(_), [_]) => self.cast(arguments.remove(0), ty, false, span),
            (Kind::Vector(vector), _) => {
                // A part whose type is only assumed is as long as the others leave room for.
                let given: usize = arguments.iter().map(|it| it.ty.vector().map_or(1, |it| it.length.into())).sum();
                let (mut lacking, mut lanes) = (usize::from(vector.length).saturating_sub(given), Args::new());
                for argument in arguments {
                    let repeats = if argument.ty.is_unknown() { std::mem::take(&mut lacking) } else { 0 };
                    let own = self.lanes_as(argument, vector.element)?;
                    lanes.extend(std::iter::repeat_n(own[0], repeats).chain(own));
                }
                if lacking > 0 {
                    return self
                        .fail(span, format!("`{}` has {} elements, not {given}", self.spell_type(ty), vector.length));
                }
                lanes.truncate(vector.length.into());
                Ok(self.vector_from_lanes(vector, lanes, span))
            }
            // GLSL's `sampler2D(texture, sampler)`
            (_, [texture, ..]) if texture.ty.class().is_some() => {
                Ok(Operand::of(ty, self.read(arguments.remove(0))?, span))
            }
            _ => self.spread_unknown(initialize::list_of(arguments, span), ty),
        }
    }

    /// Whether the braces inside a list say nothing. In GLSL that holds for a matrix alone.
    pub(in super::super) fn is_flattened(&mut self, source: &Operand<'a>, to: Ty<'a>) -> bool {
        let is_own = match self.setting.dialect {
            Dialect::Cpp | Dialect::OpenCl => false,
            Dialect::Glsl => to.vector().is_some(),
            Dialect::Hlsl => matches!(to.kind, Kind::Vector(_) | Kind::Array(..) | Kind::Class(_)),
        };
        is_own && matches!(source.form, Form::List(_)) && {
            let given = self.numbers_given(source).ok().flatten();
            given.is_some() && given == self.numbers_in(to, source.span).ok().flatten()
        }
    }

    /// `(Surface)0`, or a cast between two structs or arrays.
    pub(in super::super) fn casts_by_elements(&mut self, from: Ty<'a>, to: Ty<'a>, span: Span) -> Fallible<'a, bool> {
        let is_aggregate = |ty: Ty| matches!(ty.kind, Kind::Array(..) | Kind::Class(_));
        Ok(self.setting.dialect == Dialect::Hlsl
            && (is_aggregate(from) || is_aggregate(to))
            && from.kind != to.kind
            && (from.scalar().is_some() || self.numbers_in(from, span)? >= self.numbers_in(to, span)?))
    }

    pub(in super::super) fn flattened(&mut self, source: Operand<'a>, to: Ty<'a>) -> Fallible<'a, Operand<'a>> {
        let target = self.temporary(to, source.span)?;
        self.fill_flattened(target, source).map(|()| target.into())
    }

    /// A lone scalar goes into every number of the target.
    pub(in super::super) fn fill_flattened(&mut self, target: Object<'a>, source: Operand<'a>) -> Fallible<'a, ()> {
        let mut numbers = Vec::new();
        self.flatten(source, &mut numbers)?;
        if numbers.iter().all(|&(_, value)| self.bits_of(value) == Some(0)) {
            return self.zero_fill(target);
        }
        self.pour(target, &mut numbers.into_iter().cycle())
    }

    fn flatten(&mut self, source: Operand<'a>, numbers: &mut Vec<(Scalar, Value)>) -> Fallible<'a, ()> {
        match (source.form, source.ty.lane()) {
            (Form::List(items), _) => items.into_iter().try_for_each(|item| self.flatten(item.value, numbers)),
            (form, Some(element)) => {
                let lanes = self.lanes_as(Operand { form, ..source }, element)?;
                numbers.extend(lanes.into_iter().map(|lane| (element, lane)));
                Ok(())
            }
            (form, None) => {
                let whole = self.materialize(Operand { form, ..source })?;
                self.each_part(whole, 0, |this, part| this.flatten(part.into(), numbers))
            }
        }
    }

    fn pour(&mut self, target: Object<'a>, numbers: &mut dyn Iterator<Item = (Scalar, Value)>) -> Fallible<'a, ()> {
        let Some(element) = target.ty.lane() else {
            return self.each_part(target, 0, |this, part| this.pour(part, numbers));
        };
        let own = numbers.take(target.ty.vector().map_or(1, |vector| vector.length.into()));
        let lanes = own.map(|(from, value)| self.convert_scalar(value, from, element)).collect();
        let value = self.shaped_like(target.ty, element, lanes, target.span);
        self.write(target, value)
    }

    /// `None` for a type that holds anything else.
    fn numbers_in(&mut self, ty: Ty<'a>, span: Span) -> Fallible<'a, Option<u32>> {
        match ty.kind {
            Kind::Scalar(_) | Kind::Enum(..) => Ok(Some(1)),
            Kind::Vector(vector) => Ok(Some(vector.length.into())),
            Kind::Array(element, Some(length)) => {
                Ok(self.numbers_in(*element, span)?.and_then(|each| each.checked_mul(length)))
            }
            Kind::Class(class) => self.layout(class, span)?.parts.iter().try_fold(Some(0u32), |sum, part| {
                self.charge(1, span)?;
                Ok(sum.zip(self.numbers_in(part.ty, span)?).and_then(|(sum, own)| sum.checked_add(own)))
            }),
            _ => Ok(None),
        }
    }

    fn numbers_given(&mut self, source: &Operand<'a>) -> Fallible<'a, Option<u32>> {
        let Form::List(items) = &source.form else { return self.numbers_in(source.ty, source.span) };
        items.iter().try_fold(Some(0u32), |sum, item| {
            Ok(sum.zip(self.numbers_given(&item.value)?).and_then(|(sum, own)| sum.checked_add(own)))
        })
    }

    /// That of an array of `element`s which `list` fills.
    pub(in super::super) fn flattened_length(
        &mut self,
        element: Ty<'a>,
        list: &Operand<'a>,
    ) -> Fallible<'a, Option<u32>> {
        let Form::List(items) = &list.form else { return Ok(None) };
        let sizes = self.numbers_given(list)?.zip(self.numbers_in(element, list.span)?);
        let whole = sizes.filter(|&(all, each)| all.checked_rem(each) == Some(0)).map(|(all, each)| all / each);
        Ok(whole.or(Some(items.len() as u32)))
    }
}
