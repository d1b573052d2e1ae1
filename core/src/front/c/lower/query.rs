//! What takes a type as an argument: `sizeof`, `alignof`, and the compiler's own questions and casts.
//!
//! The built-in headers spell the latter `__query(name, arguments...)`.

use super::*;

impl<'a> Lowerer<'a> {
    pub(super) fn query(
        &mut self,
        query: Symbol,
        arguments: &'a [Argument<'a>],
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        let number = match (self.word(query), arguments) {
            ("sizeof", [of]) => self.type_argument(of).and_then(|ty| self.size_of(ty.without_reference(), span))?,
            ("alignof", [of]) => {
                self.type_argument(of).and_then(|ty| self.size_and_align(ty.without_reference(), span))?.1
            }
            // `alignas` takes a type or a number.
            ("alignas", [of]) => match self.argument(of, None)? {
                Entity::Constant(_, Def::Const(bytes)) => bytes as u32,
                _ => self.type_argument(of).and_then(|ty| self.size_and_align(ty, span))?.1,
            },
            ("length", [of]) => self.type_argument(of)?.vector().map_or(1, |vector| vector.length.into()),
            (cast @ ("bit_cast" | "convert"), [to, value]) => {
                let (to, value) = (self.type_argument(to)?, self.value_argument(value)?);
                return if cast == "convert" {
                    self.convert(value, to)
                } else {
                    self.decay(value).and_then(|value| self.bit_cast(value, to))
                };
            }
            (name @ ("plain" | "element" | "like" | "signed_like" | "unsigned_like" | "twice_as_wide"), [_, ..]) => {
                let types = arguments.iter().map(|ty| self.type_argument(ty)).collect::<Fallible<Vec<_>>>()?;
                let Some(ty) = self.related_type(name, &types) else {
                    return self.fail(span, format!("`{}` is not a number or a vector", self.spell_type(types[0])));
                };
                let place = Place { temporary: true, ..self.nowhere() };
                return Ok(Operand::at(ty, place, span));
            }
            ("shuffle", [first, second, lanes @ ..]) => return self.shuffle_vectors([first, second], lanes, span),
            (question, _) => {
                let types = self.arguments(arguments, &[template::TYPE_PACK])?;
                let types: Vec<_> = types.iter().filter_map(Entity::ty).collect();
                let holds = self.type_trait(question, &types, span)?;
                return Ok(self.literal(Scalar::Bool, holds.into(), span));
            }
        };
        Ok(self.literal(Scalar::ULong, number.into(), span))
    }

    /// The headers take `decltype` of a value of this type.
    fn related_type(&self, relation: &str, types: &[Ty<'a>]) -> Option<Ty<'a>> {
        let of = self.decayed(types[0].without_reference());
        let integer = |times: u32, signed| {
            let bytes = of.lane().map(Scalar::ir).or(of.single())?.bytes();
            Some(match (Scalar::integer(times * bytes, signed), of.lane()) {
                (Scalar::SChar, _) if self.is_opencl() => Scalar::Char,
                (Scalar::Long, Some(Scalar::LongLong | Scalar::ULongLong)) => Scalar::LongLong,
                (Scalar::ULong, Some(Scalar::LongLong | Scalar::ULongLong)) => Scalar::ULongLong,
                (scalar, _) => scalar,
            })
        };
        let element = match relation {
            "plain" => return Some(of),
            "element" => return of.lane().map(Ty::from),
            "like" => types.get(1)?.scalar()?,
            "twice_as_wide" => integer(2, of.lane()?.is_signed())?,
            _ => integer(1, relation == "signed_like")?,
        };
        Some(Self::with_elements(of, element))
    }

    fn value_argument(&mut self, argument: &Argument<'a>) -> Fallible<'a, Operand<'a>> {
        match argument {
            Argument::Value(value) => self.expr(value),
            Argument::Type(TypeExpr { kind: TypeKind::Named(name), span, .. }) => {
                self.expr(&Expr { kind: ExprKind::Name(name), span: *span, tokens: Tokens::default() })
            }
            _ => self.fail(argument.span(), "expected a value"),
        }
    }

    fn type_trait(&mut self, question: &str, types: &[Ty<'a>], span: Span) -> Fallible<'a, bool> {
        let arithmetic =
            |ty: &Ty| ty.scalar().filter(|scalar| !scalar.is_class() && !matches!(ty.kind, Kind::Enum(..)));
        let plain = |ty: &Ty<'a>| {
            if let Kind::Unknown(_, scalar) = ty.kind { Ty { kind: Kind::Scalar(scalar), ..*ty } } else { *ty }
        };
        Ok(match (question, types) {
            ("is_same", [first, second]) => plain(first) == plain(second),
            ("is_integral", [ty]) => arithmetic(ty).is_some_and(|scalar| !scalar.is_float()),
            ("is_floating_point", [ty]) => arithmetic(ty).is_some_and(Scalar::is_float),
            ("is_signed", [ty]) => arithmetic(ty).is_some_and(|scalar| scalar.is_float() || scalar.is_signed()),
            ("is_unsigned", [ty]) => arithmetic(ty).is_some_and(|scalar| !scalar.is_float() && !scalar.is_signed()),
            ("is_arithmetic", [ty]) => arithmetic(ty).is_some(),
            ("is_fundamental", [ty]) => arithmetic(ty).is_some() || matches!(ty.kind, Kind::Void | Kind::Null),
            ("is_scalar", [ty]) => {
                ty.single().is_some() && ty.referent().is_none() && !ty.scalar().is_some_and(Scalar::is_class)
            }
            ("is_void", [ty]) => ty.kind == Kind::Void,
            ("is_pointer", [ty]) => ty.pointee().is_some(),
            ("is_array", [ty]) => ty.element().is_some(),
            ("is_reference", [ty]) => ty.referent().is_some(),
            ("is_lvalue_reference", [ty]) => matches!(ty.kind, Kind::Reference { rvalue: false, .. }),
            ("is_rvalue_reference", [ty]) => matches!(ty.kind, Kind::Reference { rvalue: true, .. }),
            ("is_const", [ty]) => ty.quals.constant,
            ("is_volatile", [ty]) => ty.quals.volatile,
            ("is_in_lds", [ty]) => ty.quals.space == Some(Space::Shared),
            ("is_enum", [ty]) => matches!(ty.kind, Kind::Enum(..)),
            ("is_class", [ty]) => {
                ty.class().is_some()
                    || ty.scalar().is_some_and(Scalar::is_class)
                    || ty.vector().is_some_and(|vector| vector.style == types::Style::Class)
            }
            ("is_final", [ty]) => {
                self.class_layout(*ty, span)?;
                ty.class().is_some_and(|class| class.definition.get().is_some_and(|it| it.0.is_final))
            }
            ("is_vector", [ty]) => ty.vector().is_some(),
            ("is_function", [ty]) => matches!(ty.kind, Kind::Function(_)),
            ("is_empty", [ty]) => ty.class().is_some() && self.leaves(*ty, span)?.is_some_and(<[_]>::is_empty),
            ("is_trivially_copyable", [ty]) => {
                let layout = self.class_layout(*ty, span)?;
                if layout.is_some_and(|layout| layout.needs_construction && !layout.needs_destruction) {
                    self.note_simplified(span, "a class with no destructor is taken to be trivially copyable");
                }
                layout.is_none_or(|layout| !layout.needs_destruction)
            }
            ("is_constant_evaluated", _) => {
                self.note_simplified(span, "`is_constant_evaluated` is taken to be false");
                false
            }
            ("is_trivial" | "is_pod", [ty]) => self
                .class_layout(*ty, span)?
                .is_none_or(|layout| !layout.needs_construction && !layout.needs_destruction),
            ("is_base_of", [base, derived]) => {
                base.class().is_some() && self.base_distance(*derived, *base, span).is_some()
            }
            ("is_convertible", [from, to]) => self.in_scratch(Mode::Unevaluated, |this| {
                let place = Place { temporary: from.referent().is_none(), ..this.nowhere() };
                this.cost(&Operand::at(from.without_reference(), place, span), *to).is_some()
            }),
            _ => return self.fail(span, format!("`{question}` does not take these arguments")),
        })
    }

    /// `__builtin_shufflevector`
    fn shuffle_vectors(
        &mut self,
        sources: [&Argument<'a>; 2],
        lanes: &'a [Argument<'a>],
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        let (first, second) = (self.value_argument(sources[0])?, self.value_argument(sources[1])?);
        let Some(vector) = first.ty.vector() else { return self.fail(span, "only vectors can be shuffled") };
        let all = [self.lanes_as(first, vector.element)?, self.lanes_as(second, vector.element)?].concat();
        let lanes = self.arguments(lanes, &[])?;
        let pick = |lane: &Entity| match lane {
            Entity::Constant(_, Def::Const(lane)) => all.get(*lane as usize).copied().unwrap_or(all[0]),
            _ => all[0],
        };
        let ty = self.vector_of(vector.element.into(), lanes.len() as u64, vector.style, span)?;
        Ok(self.vector_from_lanes(ty.vector().unwrap_or(vector), lanes.iter().map(pick).collect(), span))
    }
}
