//! The type that a piece of syntax names.

use super::types::{Signature, Style, Vector};
use super::*;

impl<'a> Lowerer<'a> {
    pub(super) fn resolve(&mut self, ty: &TypeExpr<'a>) -> Fallible<'a, Ty<'a>> {
        let resolved = match ty.kind {
            TypeKind::Scalar(scalar) => scalar.into(),
            _ => self.nested(ty.span, |this| this.resolve_kind(ty.kind, ty.span))?,
        };
        Ok(resolved.with(ty.quals))
    }

    fn resolve_kind(&mut self, kind: TypeKind<'a>, span: Span) -> Fallible<'a, Ty<'a>> {
        Ok(match kind {
            TypeKind::Void => Ty::VOID,
            TypeKind::Scalar(scalar) => scalar.into(),
            TypeKind::Named(name) => self.named_type(name)?,
            TypeKind::Tagged(name) => match self.find_tag(name.last.word).filter(|_| name.word().is_some()) {
                Some(tag) => self.expect_type(tag, name)?,
                None => match self.lookup(name)? {
                    None | Some(Entity::Alias(_)) => self.unknown_type(name)?,
                    Some(entity) => self.expect_type(entity, name)?,
                },
            },
            TypeKind::Auto(_) | TypeKind::AutoExactly(_) => {
                self.auto.ok_or_else(|| self.fault(span, "`auto` has nothing to take its type from"))?
            }
            TypeKind::Decltype(operand) => self.declared_type(operand)?,
            TypeKind::Typeof(operand) => self.type_argument(operand)?,
            TypeKind::Pointer(pointee) => {
                self.resolve_part(pointee).map(|to| self.pointer_to(to.without_reference()))?
            }
            TypeKind::Reference { to, rvalue } => match self.resolve(to)? {
                Ty { kind: Kind::Void, .. } => return self.fail(span, "there are no references to `void`"),
                referent => self.reference_to(referent, rvalue),
            },
            TypeKind::Array(element, length) => {
                let element = self.resolve_part(element)?;
                let length = length.map(|length| self.count(length)).transpose()?;
                self.array_of(element, length)
            }
            TypeKind::Function(function) => {
                let params = self
                    .parameters(function.params, &[])?
                    .iter()
                    .map(|param| param.ty.unqualified())
                    .collect::<Vec<_>>();
                let signature = Signature { returns: self.resolve(&function.returns)?, params: self.slice(&params) };
                Kind::Function(self.alloc(signature)).into()
            }
            TypeKind::Attributed(inner, attribute) => self.attributed(inner, attribute)?,
            TypeKind::Class(decl) => self.inline_type(std::ptr::from_ref(decl).addr(), Decl::Class(decl), span)?,
            TypeKind::Enum(decl) => self.inline_type(std::ptr::from_ref(decl).addr(), Decl::Enum(decl), span)?,
        })
    }

    /// The type inside a pointer or an array. Aliases could nest those without end.
    fn resolve_part(&mut self, written: &TypeExpr<'a>) -> Fallible<'a, Ty<'a>> {
        let ty = self.resolve(written)?;
        match std::iter::successors(Some(ty), |ty| ty.pointee().or(ty.element())).nth(limits::NESTING) {
            Some(_) => self.nests_too_deep(written.span),
            None => Ok(ty),
        }
    }

    pub(super) fn nests_too_deep<T>(&self, span: Span) -> Fallible<'a, T> {
        self.fail(span, format!("this type nests deeper than the limit of {}", limits::NESTING))
    }

    /// Where a type is wanted. A shader may give a variable the name of its struct, which then hides nothing.
    pub(super) fn lookup_type(&mut self, name: &Name<'a>) -> Fallible<'a, Option<Entity<'a>>> {
        let found = self.lookup(name)?;
        let is_hidden =
            self.is_shader() && matches!(found, Some(Entity::Variable(_) | Entity::Local(_) | Entity::Field(..)));
        Ok(name.word().filter(|_| is_hidden).and_then(|word| self.find_tag(word)).or(found))
    }

    fn named_type(&mut self, name: &Name<'a>) -> Fallible<'a, Ty<'a>> {
        match self.lookup_type(name)? {
            Some(entity) => self.expect_type(entity, name),
            None => self.unknown_type(name),
        }
    }

    fn expect_type(&mut self, entity: Entity<'a>, name: &Name<'a>) -> Fallible<'a, Ty<'a>> {
        let entity = match entity {
            // HLSL's `Texture2D` is `Texture2D<>`.
            Entity::Template(template) if self.is_shader() => self.instantiate(template, &[], name.span)?,
            _ => entity,
        };
        let ty = self.as_type(entity, name.span)?;
        ty.ok_or_else(|| self.fault(name.span, &format!("`{}` is not a type", self.spell_name(name))))
    }

    pub(super) fn as_type(&mut self, entity: Entity<'a>, span: Span) -> Fallible<'a, Option<Ty<'a>>> {
        Ok(Some(match entity {
            Entity::Type(ty) => ty,
            Entity::Alias(alias) => {
                self.once(&alias.0.ty, span, |this| this.within(alias.scope, |this| this.aliased(alias.decl)))?
            }
            Entity::Enum(declared) => self.enum_type(declared, span)?,
            _ => return Ok(None),
        }))
    }

    pub(super) fn aliased(&mut self, alias: &'a AliasDecl<'a>) -> Fallible<'a, Ty<'a>> {
        let ty = self.resolve(&alias.ty)?;
        if alias.attributes.iter().any(|attribute| attribute.name == "aligned")
            && self.stated_alignment(alias.attributes)? != self.size_and_align(ty, alias.text)?.1
        {
            self.note_simplified(alias.text, "the alignment of a typedef is passed over");
        }
        self.note_type(alias.text, ty.scalar().is_some());
        Ok(ty)
    }

    pub(super) fn note_type(&mut self, span: Span, is_number: bool) {
        if !self.setting.sources[span.file].builtin {
            self.module.types.push(crate::ir::TypeDefinition { span, is_number });
        }
    }

    fn inline_type(&mut self, address: usize, decl: Decl<'a>, span: Span) -> Fallible<'a, Ty<'a>> {
        let known = |this: &Self| {
            this.outward(this.scope).find_map(|scope| this.declared.inline_types.get(&(address, scope)).copied())
        };
        if known(self).is_none() {
            self.declare(decl);
        }
        let ty = known(self).map(|entity| self.as_type(entity, span)).transpose()?;
        ty.flatten().ok_or_else(|| self.fault(span, "a template cannot be defined here"))
    }

    fn attributed(&mut self, inner: &TypeExpr<'a>, attribute: &Attribute<'a>) -> Fallible<'a, Ty<'a>> {
        let ty = self.resolve(inner)?;
        let [argument] = attribute.arguments else {
            return self.fail(inner.span, format!("`{}` takes one number", attribute.name));
        };
        let number = self.count(argument)?;
        if attribute.name == "address_space" {
            let space = match number {
                1 => Space::Global,
                3 => Space::Shared,
                4 | 6 => Space::Constant,
                5 => Space::Private,
                _ => return Ok(ty),
            };
            return Ok(ty.with(Quals { space: Some(space), ..Quals::NONE }));
        }
        let bytes = if attribute.name == "vector_size" { self.size_of(ty, inner.span)?.max(1) } else { 1 };
        Ok(self.vector_of(ty, u64::from(number / bytes), Style::Extended, inner.span)?.with(ty.quals))
    }

    pub(super) fn vector_of(&self, element: Ty<'a>, length: u64, style: Style, span: Span) -> Fallible<'a, Ty<'a>> {
        match (element.scalar(), length) {
            (Some(element), 1..=limits::VECTOR_LENGTH) => {
                Ok(Kind::Vector(Vector { element, length: length as u16, style }).into())
            }
            _ => self.fail(span, format!("a vector holds numbers, from 1 to the limit of {}", limits::VECTOR_LENGTH)),
        }
    }

    pub(super) fn enum_type(&mut self, declared: Id<'a, Enum<'a>>, span: Span) -> Fallible<'a, Ty<'a>> {
        let underlying = self.once(&declared.0.underlying, span, |this| match &declared.decl.underlying {
            Some(ty) => Ok(this.within(declared.parent, |this| this.resolve(ty))?.scalar().unwrap_or(Scalar::Int)),
            None => {
                // Without a stated type, the widest literal among its values decides.
                let literal = |(_, value): &(Symbol, Option<Expr>)| match value.map(|value| value.kind) {
                    Some(ExprKind::Literal(ty, bits)) if bits > i32::MAX as u64 && !ty.is_float() => ty,
                    _ => Scalar::Int,
                };
                Ok(declared.decl.enumerators.iter().map(literal).max().unwrap_or(Scalar::Int))
            }
        })?;
        Ok(Kind::Enum(declared, underlying).into())
    }

    pub(super) fn enumerator(
        &mut self,
        declared: Id<'a, Enum<'a>>,
        index: usize,
        span: Span,
    ) -> Fallible<'a, (Ty<'a>, Def)> {
        let ty = self.enum_type(declared, span)?;
        let stated = declared.decl.enumerators[..=index]
            .iter()
            .enumerate()
            .rev()
            .find_map(|(at, (_, value))| Some((at, (*value)?)));
        let bits = match stated {
            None => index as u64,
            Some((at, value)) => {
                let evaluate = |this: &mut Self| Ok(this.within(declared.scope, |this| this.integer(&value))? as u64);
                self.once(&declared.0.values[at], span, evaluate)?.wrapping_add((index - at) as u64)
            }
        };
        Ok((ty, Def::Const(bits & ty.single().map_or(0, Type::mask))))
    }

    /// The type of an expression's result, apart from whether it is an object.
    pub(super) fn type_of(&mut self, expr: &Expr<'a>) -> Fallible<'a, Ty<'a>> {
        self.in_scratch(Mode::Unevaluated, |this| Ok(this.expr(expr)?.ty))
    }

    /// `decltype(expr)`
    pub(super) fn declared_type(&mut self, expr: &Expr<'a>) -> Fallible<'a, Ty<'a>> {
        if let Some(Some(Entity::Local(local))) = expr.name().map(|name| self.lookup(&name)).transpose()? {
            return Ok(Ty { quals: Quals { space: None, ..local.ty.quals }, ..local.ty });
        }
        let operand = self.in_scratch(Mode::Unevaluated, |this| this.expr(expr))?;
        self.note_probe(expr);
        Ok(self.exact_type(&operand, expr))
    }

    pub(super) fn exact_type(&self, operand: &Operand<'a>, expr: &Expr<'a>) -> Ty<'a> {
        let names_variable = matches!(expr.kind, ExprKind::Word(_) | ExprKind::Name(_) | ExprKind::Member(..));
        if operand.is_lvalue() && !names_variable { self.reference_to(operand.ty, false) } else { operand.ty }
    }

    /// The type that is given, or that of the expression that is given.
    pub(super) fn type_argument(&mut self, argument: &Argument<'a>) -> Fallible<'a, Ty<'a>> {
        if let Some(name) = argument.name() {
            return match self.lookup(&name)? {
                None => self.unknown_type(&name),
                Some(entity) => match self.as_type(entity, name.span)? {
                    Some(ty) => Ok(ty),
                    None => self.in_scratch(Mode::Unevaluated, |this| Ok(this.entity_operand(entity, &name)?.ty)),
                },
            };
        }
        match argument {
            Argument::Type(ty) => self.resolve(ty),
            Argument::Value(value) => self.type_of(value),
            Argument::Expansion(..) => self.fail(argument.span(), "expected one type, not a pack"),
        }
    }
}
