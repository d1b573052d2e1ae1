//! Gives objects their first values, from expressions and from lists in braces.

use std::collections::VecDeque;

use super::operand::{Item, Object};
use super::*;

/// An initialiser that has been evaluated.
pub enum Start<'a> {
    Default,
    Value(Operand<'a>),
    Arguments(Vec<Operand<'a>>),
}

impl<'a> Start<'a> {
    /// The `x` of `= x`, `(x)` or `{x}`.
    pub fn only_value(&self) -> Option<&Operand<'a>> {
        match self {
            Start::Value(Operand { form: Form::List(items), .. }) => (items.len() == 1).then(|| &items[0].value),
            Start::Value(value) => Some(value),
            Start::Arguments(arguments) if arguments.len() == 1 => arguments.first(),
            _ => None,
        }
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn start(&mut self, init: Init<'a>, by_reference: bool) -> Fallible<'a, Start<'a>> {
        Ok(match init {
            Init::None => Start::Default,
            Init::Value(value) if by_reference => Start::Value(self.lvalue(&value)?),
            Init::Value(value) => Start::Value(self.expr(&value)?),
            Init::Arguments(arguments) => Start::Arguments(self.operands(arguments)?),
        })
    }

    pub(super) fn initialize(&mut self, target: Object<'a>, start: Start<'a>) -> Fallible<'a, ()> {
        let target = Object { ty: Ty { quals: Quals { constant: false, ..target.ty.quals }, ..target.ty }, ..target };
        match start {
            Start::Default => self.default_initialize(target),
            Start::Value(value) => self.initialize_from(target, value),
            Start::Arguments(arguments) if target.ty.class().is_some() => self.construct(target, arguments),
            Start::Arguments(mut arguments) if arguments.len() == 1 => {
                self.initialize_from(target, arguments.remove(0))
            }
            Start::Arguments(arguments) => self.initialize_from(target, list_of(arguments, target.span)),
        }
    }

    pub(super) fn initialize_from(&mut self, target: Object<'a>, source: Operand<'a>) -> Fallible<'a, ()> {
        if self.is_flattened(&source, target.ty) {
            return self.fill_flattened(target, source);
        }
        match (target.ty.kind, source.form) {
            (Kind::Array(..) | Kind::Class(_), Form::List(items)) => {
                self.nested(target.span, |this| this.initialize_from_list(target, items.into()))
            }
            (Kind::Array(&element, Some(length)), form)
                if let Kind::Array(own, Some(given)) = source.ty.kind
                    && holds_same(*own, element) =>
            {
                if given < length {
                    self.zero_fill(target)?;
                }
                let ty = self.array_of(element, Some(given.min(length)));
                self.write(Object { ty, ..target }, Operand { ty, form, span: source.span })
            }
            (_, form) => {
                let source = Operand { form, ty: source.ty, span: source.span };
                match target.ty.referent() {
                    Some(referent) => {
                        self.note_binding(&source, target.ty);
                        self.bind_reference(source, referent).and_then(|address| self.store(target, &[address]))
                    }
                    None => self.convert(source, target.ty).and_then(|value| self.write(target, value)),
                }
            }
        }
    }

    /// A `to` from a list in braces.
    pub(super) fn list_value(&mut self, list: Operand<'a>, to: Ty<'a>) -> Fallible<'a, Operand<'a>> {
        let (Form::List(mut items), span) = (list.form, list.span) else { return Err(&Fault::ANOTHER_READING) };
        match (to.kind, items.len()) {
            (Kind::Array(..) | Kind::Class(_), _) => {
                let object = self.temporary(to, span)?;
                self.initialize_from_list(object, items.into()).map(|()| object.into())
            }
            (Kind::Vector(_), _) if items.iter().any(|item| item.designator.is_some()) => {
                let object = self.temporary(to, span)?;
                self.fill(object, &mut items.into(), true).map(|()| object.into())
            }
            (Kind::Vector(_), 1) if items[0].value.ty.scalar().is_none() => self.convert(items.remove(0).value, to),
            (Kind::Vector(vector), _) => {
                self.vector_from_parts(vector, items.into_iter().map(|item| item.value).collect(), span)
            }
            (_, 0) => Ok(Operand::single(to, self.number(to.single().unwrap_or(Type::I32), 0), span)),
            (_, 1) => self.convert(items.remove(0).value, to),
            (Kind::Unknown(..), _) => self.spread_unknown(Operand { form: Form::List(items), ty: Ty::VOID, span }, to),
            _ => self.fail(span, format!("`{}` takes one value, not a list", self.spell_type(to))),
        }
    }

    fn initialize_from_list(&mut self, target: Object<'a>, mut items: VecDeque<Item<'a>>) -> Fallible<'a, ()> {
        let span = target.span;
        let copies = items.len() == 1 && self.is_whole_value_for(&items[0].value, target.ty);
        match target.ty.class() {
            Some(class) if copies || !self.constructors(class, span)?.is_empty() => {
                self.construct(target, items.into_iter().map(|item| item.value).collect())
            }
            None if copies => self.initialize_from(target, items[0].value.clone()),
            _ => {
                self.fill(target, &mut items, true)?;
                items.front().map_or(Ok(()), |extra| {
                    self.fail(extra.value.span, "there are more values here than the object has parts")
                })
            }
        }
    }

    /// Whether `value` is for all of an aggregate, not for its first part.
    fn is_whole_value_for(&mut self, value: &Operand<'a>, ty: Ty<'a>) -> bool {
        match (ty.kind, value.ty.kind) {
            (Kind::Array(element, _), Kind::Array(own, _)) => holds_same(*own, *element),
            (Kind::Vector(_), Kind::Vector(_) | Kind::Class(_)) => true,
            _ => self.base_distance(value.ty, ty, value.span).is_some(),
        }
    }

    fn is_aggregate(&mut self, ty: Ty<'a>, span: Span) -> Fallible<'a, bool> {
        Ok(match ty.kind {
            Kind::Array(..) => true,
            Kind::Vector(_) => self.setting.dialect == Dialect::Cpp,
            Kind::Class(class) => self.constructors(class, span)?.is_empty(),
            _ => false,
        })
    }

    /// An element, or a base or field; none past the last.
    pub(super) fn nth_part(&mut self, whole: Object<'a>, index: usize) -> Fallible<'a, Option<Object<'a>>> {
        let (element, length) = match whole.ty.kind {
            Kind::Array(element, length) => (*element, length.unwrap_or(0)),
            Kind::Vector(vector) => (vector.element.into(), vector.length.into()),
            Kind::Class(class) => {
                return Ok(self.layout(class, whole.span)?.parts.get(index).map(|part| whole.part(part)));
            }
            _ => return Ok(None),
        };
        let stride = self.size_of(element, whole.span)?;
        Ok((index < length as usize).then(|| whole.inner(element.with(whole.ty.quals), index as u32 * stride)))
    }

    /// Initialises an aggregate's parts from the front of `items`. Without `braced`, the list is an outer aggregate's.
    fn fill(&mut self, target: Object<'a>, items: &mut VecDeque<Item<'a>>, braced: bool) -> Fallible<'a, ()> {
        let layout = target.ty.class().map(|class| self.layout(class, target.span)).transpose()?;
        let designated = braced && items.iter().any(|item| item.designator.is_some());
        if designated {
            self.fill_rest(target, 0)?;
        }
        let mut next = 0;
        while let Some(item) = items.front_mut() {
            match item.designator.filter(|_| braced) {
                Some(designator) => {
                    next = self.designated_part(target, designator, item)?;
                }
                None if item.designator.is_some() || next > 0 && layout.is_some_and(|layout| layout.is_union) => break,
                None => {}
            }
            let Some(part) = self.nth_part(target, next)? else { break };
            let is_padding =
                layout.is_some_and(|layout| layout.parts[next].name.is_none() && layout.parts[next].bits.is_some());
            next += 1;
            let is_elided = !matches!(item.value.form, Form::List(_))
                && self.is_aggregate(part.ty, part.span)?
                && !self.is_whole_value_for(&item.value, part.ty);
            match is_padding {
                true => {}
                false if is_elided => self.nested(part.span, |this| this.fill(part, items, false))?,
                false => items.pop_front().map_or(Ok(()), |item| self.initialize_from(part, item.value))?,
            }
            self.charge(1, part.span)?;
        }
        if designated { Ok(()) } else { self.fill_rest(target, next) }
    }

    /// The part that an item names. For a member of an anonymous union, the item becomes a list for that union.
    fn designated_part(
        &mut self,
        target: Object<'a>,
        designator: &'a Designator<'a>,
        item: &mut Item<'a>,
    ) -> Fallible<'a, usize> {
        let span = item.value.span;
        item.designator = None;
        let word = match designator {
            Designator::Element(index) => return Ok(self.count(index)? as usize),
            Designator::Field(word) => *word,
        };
        let Some(class) = target.ty.class() else {
            return "xyzw".find(self.word(word)).ok_or_else(|| self.fault(span, "only a struct has named parts"));
        };
        let (found, layout) = (self.find_member(class, word, span)?, self.layout(class, span)?);
        let Some(Entity::Field(_, field)) =
            found.filter(|found| matches!(found, Entity::Field(owner, _) if *owner == class))
        else {
            return self.fail(span, format!("`{}` has no field `{}`", self.spell_type(target.ty), self.word(word)));
        };
        let index = layout.bases + field as usize;
        if layout.parts[index].name.is_none() {
            let inner = Item { designator: Some(designator), value: item.value.clone() };
            item.value = Operand { ty: Ty::VOID, form: Form::List(vec![inner]), span };
        }
        Ok(index)
    }

    /// Gives the parts from number `first` on what a list leaves to them.
    fn fill_rest(&mut self, target: Object<'a>, first: usize) -> Fallible<'a, ()> {
        let span = target.span;
        let layout = self.class_layout(target.ty, span)?;
        let is_plain = layout.is_none_or(|layout| !layout.needs_construction);
        match (target.ty.kind, layout) {
            _ if first == 0 && is_plain => self.zero_fill(target),
            (Kind::Array(element, Some(length)), _) if is_plain => match self.nth_part(target, first)? {
                Some(next) => {
                    self.zero_fill(Object { ty: self.array_of(*element, Some(length - first as u32)), ..next })
                }
                None => Ok(()),
            },
            (Kind::Class(_), Some(layout)) => {
                let count = if layout.is_union { 1 } else { layout.parts.len() };
                layout.parts[..count.min(layout.parts.len())].iter().skip(first).try_for_each(|part| match part.init {
                    Init::None => self.initialize_from(target.part(part), list_of(Vec::new(), span)),
                    _ => self.initialize_by_default(target, part),
                })
            }
            _ => self.each_part(target, first, |this, part| this.initialize_from(part, list_of(Vec::new(), span))),
        }
    }

    pub(super) fn each_part(
        &mut self,
        whole: Object<'a>,
        first: usize,
        mut work: impl FnMut(&mut Self, Object<'a>) -> Fallible<'a, ()>,
    ) -> Fallible<'a, ()> {
        /// A part costs a call or a store, which is far more than most steps.
        const STEPS: usize = 16;
        for index in first.. {
            let Some(part) = self.nth_part(whole, index)? else { break };
            self.charge(STEPS, whole.span)?;
            self.nested(whole.span, |this| work(this, part))?;
        }
        Ok(())
    }

    /// An array's type with the length that its initialiser implies, if it states none.
    pub(super) fn with_length_from(&mut self, ty: Ty<'a>, value: &Operand<'a>) -> Fallible<'a, Ty<'a>> {
        let (Kind::Array(&element, None), span) = (ty.kind, value.span) else { return Ok(ty) };
        let length = match (&value.form, value.ty.kind) {
            (Form::List(_), _) if self.setting.dialect == Dialect::Hlsl => self.flattened_length(element, value)?,
            (Form::List(items), _) => {
                let per_element = self.leaves(element, span)?.map_or(1, <[_]>::len).max(1);
                let (mut length, mut next, mut loose) = (0, 0, 0);
                for item in items {
                    if let Some(Designator::Element(index)) = item.designator {
                        (next, loose) = (self.count(index)?, 0);
                    }
                    let is_elided = item.value.ty.scalar().is_some() && self.is_aggregate(element, span)?;
                    next = next.saturating_add(u32::from(!is_elided || loose == 0));
                    loose = if is_elided { (loose + 1) % per_element } else { 0 };
                    length = length.max(next);
                }
                Some(length)
            }
            (_, Kind::Array(_, length)) => length,
            _ => None,
        };
        Ok(self.array_of(element, length).with(ty.quals))
    }
}

/// Whether an array of the one initialises an array of the other. A string does for any kind of `char`.
fn holds_same<'a>(source: Ty<'a>, target: Ty<'a>) -> bool {
    source.kind == target.kind || source.single() == Some(Type::I8) && target.single() == Some(Type::I8)
}

pub fn list_of<'a>(values: Vec<Operand<'a>>, span: Span) -> Operand<'a> {
    Operand {
        ty: Ty::VOID,
        form: Form::List(values.into_iter().map(|value| Item { designator: None, value }).collect()),
        span,
    }
}
