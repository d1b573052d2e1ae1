//! Expressions: what each kind of node is handed to, and names, lists and packs.

use super::operand::{Item, Overloads};
use super::*;
use crate::front::c::literal;

/// What the declarations of a callee say of one argument, before an overload is chosen. The later of two holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Passing {
    Copied,
    Unknown,
    MayChange,
}

impl<'a> Lowerer<'a> {
    pub(super) fn expr(&mut self, expr: &Expr<'a>) -> Fallible<'a, Operand<'a>> {
        match expr.kind {
            ExprKind::Literal(ty, bits) => {
                if ty == Scalar::Double {
                    self.note_double(expr);
                }
                Ok(self.literal(ty, bits, expr.span))
            }
            ExprKind::Word(word) if let Some(local) = self.find_local(word).filter(|local| local.name.is_some()) => {
                self.local_operand(local, expr.span)
            }
            _ => self.compound(expr),
        }
    }

    #[inline(never)]
    fn compound(&mut self, expr: &Expr<'a>) -> Fallible<'a, Operand<'a>> {
        let (first, mut result) = (self.next_inst(), self.nested(expr.span, |this| this.expr_kind(expr)));
        if self.is_shader() {
            result = result.and_then(|operand| self.bound_resource(operand));
        }
        if let ExprKind::Call(..) | ExprKind::Index(_) | ExprKind::Member(..) | ExprKind::Prefix(sym::STAR, _) =
            expr.kind
            && let Ok(operand) = &mut result
        {
            self.note_result(expr, first, operand);
        }
        result
    }

    /// Where the result is to be assigned to, or to have its address taken.
    pub(super) fn lvalue(&mut self, expr: &Expr<'a>) -> Fallible<'a, Operand<'a>> {
        self.object_or_value(expr).map(Operand::into_target)
    }

    /// Where the result may be changed, so that a choice between two objects must give one of them and no copy.
    pub(super) fn object_or_value(&mut self, expr: &Expr<'a>) -> Fallible<'a, Operand<'a>> {
        match expr.kind {
            ExprKind::Conditional(operands) => {
                self.nested(expr.span, |this| this.conditional(operands, true, expr.span))
            }
            _ => self.expr(expr),
        }
    }

    fn expr_kind(&mut self, expr: &Expr<'a>) -> Fallible<'a, Operand<'a>> {
        let span = expr.span;
        match expr.kind {
            ExprKind::Literal(ty, bits) => Ok(self.literal(ty, bits, span)),
            ExprKind::String(bytes) => {
                if literal::is_wide(&self.spell_tokens(expr.tokens)) {
                    self.note_simplified(span, "a wide string is read as bytes");
                }
                Ok(self.string(bytes, span))
            }
            ExprKind::Null => Ok(self.constant_operand(Kind::Null.into(), Def::Const(0), span)),
            ExprKind::This => self.this_pointer(span),
            ExprKind::Word(word) => self.name_operand(&Name::plain(word, span)),
            ExprKind::Name(name) => self.name_operand(name),
            ExprKind::Prefix(operator, operand) => self.prefix(operator, operand, span),
            ExprKind::Postfix(operator, operand) => self.postfix(operator, operand, span),
            ExprKind::Chain(first, links) => self.chain(first, links),
            ExprKind::Assign(operator, [target, value]) => self.assignment(operator, target, value, span),
            ExprKind::Conditional(operands) => self.conditional(operands, false, span),
            ExprKind::Call(callee, arguments) => self.call(callee, arguments, span),
            ExprKind::Index([base, index]) => self.index(base, index, span),
            ExprKind::Member(object, name) => {
                let (written, object) = (object, self.object_or_value(object)?);
                self.note_member(written, name);
                self.drop_temporary(&object).and_then(|()| self.member(object, name, span))
            }
            ExprKind::Cast(ty, operand) => self.cast_expression(ty, operand, false, span),
            ExprKind::Reinterpret(ty, operand) => self.cast_expression(ty, operand, true, span),
            ExprKind::Construct(ty, arguments) => self.construction(ty, arguments, span),
            ExprKind::List(items) => self.list(items, span),
            ExprKind::Query(query, arguments) => self.query(query, arguments, span),
            ExprKind::PackSize(pack) => match self.find_pack(pack) {
                Some(members) => Ok(self.literal(Scalar::ULong, members.len() as u64, span)),
                None => self.fail(span, "this is not a pack"),
            },
            ExprKind::Fold(fold) => self.fold(fold, span),
            ExprKind::Lambda(lambda) => self.lambda(lambda, span),
            ExprKind::Block(statements) => self.block_value(statements, span),
            ExprKind::Launch(call, configuration) => self.launch(call, configuration, span),
            ExprKind::New(new) => self.new_expression(new, span),
            ExprKind::Requires(requires) => self.requires_value(requires, expr),
            ExprKind::Designated(..) | ExprKind::Expansion(..) => self.fail(span, "this can only stand in a list"),
        }
    }

    fn name_operand(&mut self, name: &Name<'a>) -> Fallible<'a, Operand<'a>> {
        match self.lookup(name)? {
            Some(entity) => self.entity_operand(entity, name),
            None => self.unknown_value(name),
        }
    }

    pub(super) fn entity_operand(&mut self, entity: Entity<'a>, name: &Name<'a>) -> Fallible<'a, Operand<'a>> {
        let span = name.span;
        match entity {
            Entity::Local(local) if local.name.is_none() => {
                self.local_operand(local, span).and_then(|union| self.member(union, name, span))
            }
            Entity::Local(local) => self.local_operand(local, span),
            Entity::Variable(variable) => self.variable_operand(variable, span),
            Entity::Constant(ty, value) => Ok(self.constant_operand(ty, value, span)),
            Entity::Enumerator(declared, index) => self
                .enumerator(declared, index as usize, span)
                .map(|(ty, value)| self.constant_operand(ty, value, span)),
            Entity::Field(class, index) => {
                self.this_for(class, span).and_then(|this| self.field(this, class, index, name, span))
            }
            Entity::Functions(functions) => {
                let set = Overloads { functions, explicit: self.explicit_arguments(functions, name)? };
                self.note_kernel_use(set, span);
                Ok(Operand { ty: Ty::VOID, form: Form::Functions(set), span })
            }
            _ => self.fail(span, format!("`{}` is not a value", self.spell_name(name))),
        }
    }

    pub(super) fn explicit_arguments(
        &mut self,
        functions: &[Id<'a, Function<'a>>],
        name: &Name<'a>,
    ) -> Fallible<'a, Option<&'a [Entity<'a>]>> {
        let params =
            functions.iter().find(|function| function.generic).map_or(&[][..], |function| function.template_params());
        name.last.arguments.map(|arguments| self.arguments(arguments, params)).transpose()
    }

    pub(super) fn chain(&mut self, first: &Expr<'a>, links: &[(Symbol, Expr<'a>)]) -> Fallible<'a, Operand<'a>> {
        let (start, mut left) = (self.next_inst(), self.expr(first)?);
        let mut tokens = first.tokens;
        for (operator, right) in links {
            left = self.link(left, (tokens, start), *operator, right)?;
            tokens.end = right.tokens.end;
        }
        Ok(left)
    }

    /// `source` has the tokens and the first instruction of the left operand.
    fn link(
        &mut self,
        mut left: Operand<'a>,
        source: (Tokens, ir::Inst),
        operator: Symbol,
        right: &Expr<'a>,
    ) -> Fallible<'a, Operand<'a>> {
        let span = left.span.to(right.span);
        match operator {
            sym::COMMA => self.drop_temporary(&left).and_then(|()| self.expr(right)),
            sym::AND_AND | sym::OR_OR if left.ty.vector().is_none() => {
                let left = self.scalar_value(left, Scalar::Bool)?;
                self.logical(operator, left, &self.phrase(source.0, source.1..self.next_inst()), right)
            }
            _ => {
                self.settle(&mut left)?;
                let mut right = self.expr(right)?;
                self.settle(&mut right)?;
                self.binary_operator(operator, left, right, span)
            }
        }
    }

    /// The arguments of a call, with their packs spread out.
    pub(super) fn operands(&mut self, exprs: &'a [Expr<'a>]) -> Fallible<'a, Vec<Operand<'a>>> {
        self.arguments_for(exprs, |_| Passing::Unknown)
    }

    /// Those that are sure to be copied are read from left to right, as clang does.
    pub(super) fn arguments_for(
        &mut self,
        exprs: &'a [Expr<'a>],
        passing: impl Fn(usize) -> Passing,
    ) -> Fallible<'a, Vec<Operand<'a>>> {
        let mut operands = Vec::with_capacity(exprs.len());
        for expr in exprs {
            match expr.kind {
                ExprKind::Expansion(pattern, tokens) => {
                    for scope in self.pack_members(tokens)? {
                        operands.push(self.within(scope, |this| this.expr(pattern))?);
                    }
                }
                _ => {
                    let passing = passing(operands.len());
                    let mut operand =
                        if passing == Passing::MayChange { self.object_or_value(expr)? } else { self.expr(expr)? };
                    if passing == Passing::Copied {
                        self.settle_any(&mut operand)?;
                    }
                    operands.push(operand);
                }
            }
        }
        Ok(operands)
    }

    fn list(&mut self, exprs: &'a [Expr<'a>], span: Span) -> Fallible<'a, Operand<'a>> {
        let mut items = Vec::with_capacity(exprs.len());
        for expr in exprs {
            let (designator, expr) = if let ExprKind::Designated(designator, value) = expr.kind {
                (Some(designator), value)
            } else {
                (None, expr)
            };
            for mut value in self.operands(std::slice::from_ref(expr))? {
                self.settle(&mut value)?;
                items.push(Item { designator, value });
            }
        }
        Ok(Operand { ty: Ty::VOID, form: Form::List(items), span })
    }

    fn fold(&mut self, fold: &'a Fold<'a>, span: Span) -> Fallible<'a, Operand<'a>> {
        let (mut terms, mut from_right) = (Vec::new(), false);
        for (side, is_left) in [(&fold.left, true), (&fold.right, false)] {
            let Some((expr, tokens)) = side else { continue };
            let members = self.pack_members(*tokens).ok();
            from_right |= is_left && members.is_some();
            terms.extend(members.unwrap_or_else(|| vec![self.scope]).into_iter().map(|scope| (scope, expr)));
        }
        let is_ordered = matches!(fold.operator, sym::COMMA | sym::AND_AND | sym::OR_OR);
        let Some((&(scope, first), rest)) = terms.split_first() else {
            return Ok(if fold.operator == sym::COMMA {
                Operand::void(span)
            } else {
                self.literal(Scalar::Bool, (fold.operator == sym::AND_AND).into(), span)
            });
        };
        if from_right && !is_ordered {
            let mut values = terms
                .iter()
                .map(|&(scope, term)| self.within(scope, |this| this.expr(term)))
                .collect::<Fallible<Vec<_>>>()?;
            let last = values.pop().unwrap_or(Operand::void(span));
            return values
                .into_iter()
                .try_rfold(last, |right, left| self.binary_operator(fold.operator, left, right, span));
        }
        let first = self.within(scope, |this| this.expr(first))?;
        rest.iter().try_fold(first, |left, &(scope, term)| {
            self.within(scope, |this| this.link(left, (Tokens::default(), this.next_inst()), fold.operator, term))
        })
    }

    fn cast_expression(
        &mut self,
        ty: &TypeExpr<'a>,
        operand: &'a Expr<'a>,
        reinterprets: bool,
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        if let ExprKind::List(_) = operand.kind {
            let list = self.expr(operand)?;
            let deduced = self.deduced_class(ty, &initialize::Start::Value(list.clone()))?;
            let to = deduced.map_or_else(|| self.resolve(ty), Ok).and_then(|to| self.with_length_from(to, &list))?;
            return self.convert(Operand { span, ..list }, to.without_reference());
        }
        let to = self.resolve(ty)?;
        match (to.vector(), operand.kind) {
            // OpenCL's `(float4)(a, b, c, d)`.
            (Some(vector), ExprKind::Chain(first, links @ [(sym::COMMA, _), ..])) if self.is_opencl() => {
                let parts = std::iter::once(first).chain(links.iter().map(|link| &link.1)).map(|part| self.expr(part));
                parts.collect::<Fallible<_>>().and_then(|parts| self.vector_from_parts(vector, parts, span))
            }
            _ => self.expr(operand).and_then(|operand| self.cast(operand, to, reinterprets, span)),
        }
    }

    fn construction(&mut self, ty: &TypeExpr<'a>, arguments: &'a [Expr<'a>], span: Span) -> Fallible<'a, Operand<'a>> {
        let (ty, arguments) = (self.resolve(ty)?, self.operands(arguments)?);
        self.constructed(ty, arguments, span)
    }

    fn new_expression(&mut self, new: &'a New<'a>, span: Span) -> Fallible<'a, Operand<'a>> {
        let (written, count) =
            if let TypeKind::Array(element, count) = new.ty.kind { (element, count) } else { (&new.ty, None) };
        let ty = self.resolve(written)?;
        let pointer = match &new.placement {
            Some(placement) => self.expr(placement).and_then(|address| self.convert(address, self.pointer_to(ty)))?,
            None => {
                let arguments = count.map(|count| self.expr(count)).transpose()?;
                self.heap_operation(sym::NEW, Vec::from_iter(arguments), self.pointer_to(ty), span)?
            }
        };
        let (address, start) = (self.read(pointer)?[0], self.start(new.init, false)?);
        self.initialize(operand::Object { ty, place: Place::at(address), span }, start)?;
        Ok(Operand::single(self.pointer_to(ty), address, span))
    }

    /// `new` or `delete`: a call into the device's allocator.
    pub(super) fn heap_operation(
        &mut self,
        keyword: Symbol,
        arguments: Vec<Operand<'a>>,
        returns: Ty<'a>,
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        let mut values = Args::new();
        arguments.into_iter().try_for_each(|argument| self.pass_untyped(argument, &mut values))?;
        let op = self.unknown_op(self.word(keyword));
        self.operation(op, &values, returns, span)
    }
}
