//! Objects as template arguments, as in `tile<Shape{16, 8}>`.
//!
//! Each is a constant global, and equal objects are the same one, so that they give the same instance.

use super::*;
use crate::ir::{GlobalData, Initial};

#[derive(Default)]
pub struct Objects<'a> {
    globals: FxHashMap<(Ty<'a>, &'a [Entity<'a>]), ir::Global>,
    /// The bases and members, or the elements, of each.
    pub parts: FxHashMap<ir::Global, &'a [Entity<'a>]>,
}

impl<'a> Lowerer<'a> {
    /// What `work` gives, as a template's argument. An object that converts to a number is taken as that number.
    pub(super) fn value_as_argument(
        &mut self,
        span: Span,
        work: impl FnOnce(&mut Self) -> Fallible<'a, Operand<'a>>,
    ) -> Fallible<'a, Entity<'a>> {
        let (ty, scalars) = self.evaluate(span, |this| match work(this)? {
            object if object.ty.class().is_some() && this.conversion_function(&object, None, false).is_none() => {
                Ok(object)
            }
            value => this.without_class(value),
        })?;
        self.part_as_argument(ty.unqualified(), 0, &scalars, span)
    }

    /// The `ty` that lies at `offset` among `scalars`.
    fn part_as_argument(
        &mut self,
        ty: Ty<'a>,
        offset: u32,
        scalars: &[Initial],
        span: Span,
    ) -> Fallible<'a, Entity<'a>> {
        let from = &scalars[scalars.partition_point(|scalar| scalar.offset < offset)..];
        let places: Vec<_> = match ty.kind {
            Kind::Class(class) => self.layout(class, span)?.parts.iter().map(|part| (part.ty, part.offset)).collect(),
            Kind::Array(&element, Some(length)) => {
                let stride = self.charge(length as usize, span).and_then(|()| self.size_of(element, span))?;
                (0..length).map(|index| (element, index * stride)).collect()
            }
            _ => {
                let own = from.first().filter(|scalar| scalar.offset == offset);
                return Ok(Entity::Constant(ty, own.map_or(Def::Const(0), |scalar| scalar.value)));
            }
        };
        self.charge(places.len(), span)?;
        let part = |(ty, at): (Ty<'a>, u32)| {
            self.nested(span, |this| this.part_as_argument(ty.unqualified(), offset + at, from, span))
        };
        let parts = places.into_iter().map(part).collect::<Fallible<Vec<_>>>()?;
        let parts = self.slice(&parts);
        if let Some(&known) = self.known.objects.globals.get(&(ty, parts)) {
            return Ok(Entity::Constant(ty, Def::Global(known)));
        }
        let (shape, (bytes, align)) = (self.shape(ty, span)?, self.size_and_align(ty, span)?);
        let own =
            from.iter().map(|it| Initial { offset: it.offset - offset, ..*it }).take_while(|it| it.offset < bytes);
        let global = self.module.globals.push(GlobalData {
            is_uniform_block: false,
            name: self.spell_object(ty, parts).into(),
            span,
            space: Space::Constant,
            shape,
            align,
            dynamic: false,
            immutable: true,
            initial: own.collect(),
        });
        self.known.objects.globals.insert((ty, parts), global);
        self.known.objects.parts.insert(global, parts);
        Ok(Entity::Constant(ty, Def::Global(global)))
    }
}
