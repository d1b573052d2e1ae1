//! Matrices, in GLSL's terms: one is a row of columns. HLSL's rows lie in the same way, so its `mul(a, b)` is `b * a`.

use super::super::types::{Style, Vector};
use super::*;

/// Of a matrix, along either side.
const LONGEST: u64 = 4;

impl<'a> Lowerer<'a> {
    /// `arguments` are the type of an element, the number of columns, and their length.
    pub(in super::super) fn matrix_of(&self, arguments: &[Entity<'a>], span: Span) -> Fallible<'a, Ty<'a>> {
        match *arguments {
            [
                Entity::Type(element),
                Entity::Constant(_, Def::Const(major @ 1..=LONGEST)),
                Entity::Constant(_, Def::Const(minor @ 1..=LONGEST)),
            ] => self.vector_of(element, major * minor, Style::Matrix { minor: minor as u16 }, span),
            _ => self.fail(span, format!("a matrix has from 1 to {LONGEST} rows and columns of numbers")),
        }
    }

    /// `matrix[index]`, where the index is an `I64`.
    pub(in super::super) fn matrix_part(
        &mut self,
        operand: Operand<'a>,
        matrix: Vector,
        index: Value,
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        let length = matrix.matrix().map_or(1, |[_, minor]| minor);
        let column = Ty { kind: Kind::Vector(Vector { length, style: Style::Shader, ..matrix }), ..operand.ty };
        // Its columns have no padding between them.
        let stride = self.array_of(matrix.element.into(), Some(length.into()));
        let first = self.materialize(operand)?.place;
        Ok(Operand::at(column, self.advance(first, index, stride, span)?, span))
    }

    /// A vector is one column.
    fn columns(&mut self, operand: Operand<'a>, element: Scalar) -> Fallible<'a, Vec<Args>> {
        let minor = operand.ty.vector().and_then(Vector::matrix).map(|[_, minor]| usize::from(minor));
        let lanes = self.lanes_as(operand, element)?;
        Ok(lanes.chunks(minor.unwrap_or(lanes.len())).map(Args::from_slice).collect())
    }

    fn join_columns(&mut self, columns: Vec<Args>, element: Scalar, span: Span) -> Operand<'a> {
        let (style, lanes) = (Style::Matrix { minor: columns[0].len() as u16 }, Args::from_vec(columns.concat()));
        self.vector_from_lanes(Vector { element, length: lanes.len() as u16, style }, lanes, span)
    }

    /// Of as many elements as the shorter has.
    fn dot(&mut self, left: &[Value], right: &[Value], element: Scalar) -> Option<Value> {
        let mut sum = None;
        for (&left, &right) in left.iter().zip(right) {
            let term = self.apply(sym::STAR, element, [left, right])?;
            sum = Some(sum.map_or(Some(term), |sum| self.apply(sym::PLUS, element, [sum, term]))?);
        }
        sum
    }

    /// Linear algebra's product. That of two vectors is their dot product.
    pub(super) fn product(&mut self, left: Operand<'a>, right: Operand<'a>, span: Span) -> Fallible<'a, Operand<'a>> {
        let written = [left.ty, right.ty];
        let Some(ty) = self.shader_common_type(&[&left, &right]) else {
            return self.spread_unknown(initialize::list_of(vec![left, right], span), written[0]);
        };
        let element = self.lane_of(ty, span)?.max(Scalar::Char);
        let [Some(first), Some(second)] = written.map(|ty| ty.vector().map(|it| it.matrix().is_some())) else {
            let (left, right) = (self.convert(left, ty)?, self.convert(right, ty)?);
            let (left, right) = (self.read(left)?, self.read(right)?);
            let scaled = left.iter().zip(&right).filter_map(|(&a, &b)| self.apply(sym::STAR, element, [a, b]));
            return Ok(Operand::of(ty, scaled.collect(), span));
        };
        let (left, right) = (self.columns(left, element)?, self.columns(right, element)?);
        let rows = if first { transpose(&left) } else { left };
        let mut column = |column: &Args| rows.iter().filter_map(|row| self.dot(row, column, element)).collect();
        let columns: Vec<Args> = right.iter().map(&mut column).collect();
        Ok(match (first, second) {
            (true, true) => self.join_columns(columns, element, span),
            (false, false) => Operand::single(element, columns[0][0], span),
            _ => {
                let lanes = Args::from_vec(columns.concat());
                self.vector_from_lanes(
                    Vector { element, length: lanes.len() as u16, style: Style::Shader },
                    lanes,
                    span,
                )
            }
        })
    }

    pub(super) fn transposed(&mut self, matrix: Operand<'a>, span: Span) -> Fallible<'a, Operand<'a>> {
        let element = self.lane_of(matrix.ty, span)?;
        let columns = self.columns(matrix, element)?;
        Ok(self.join_columns(transpose(&columns), element, span))
    }

    /// A vector or a matrix as one of another size. A matrix grows by the identity's elements.
    pub(in super::super) fn resized(
        &mut self,
        operand: Operand<'a>,
        from: Vector,
        to: Vector,
    ) -> Fallible<'a, Operand<'a>> {
        let (ty, span) = (operand.ty, operand.span);
        let columns = self.columns(operand, to.element)?;
        let lanes = match from.matrix().and(to.matrix()) {
            Some(_) => {
                let one = self.literal(Scalar::Int, 1, span);
                let one = self.scalar_value(one, to.element)?;
                self.over_diagonal(&columns, one, to)
            }
            None if from.length == 1 || from.length >= to.length => {
                columns.iter().flatten().copied().cycle().take(to.length.into()).collect()
            }
            None => return self.cannot_convert(ty, Kind::Vector(to).into(), span),
        };
        Ok(self.vector_from_lanes(to, lanes, span))
    }

    /// The elements of a matrix that starts with `columns`, and beyond them has `diagonal` and zeros.
    pub(super) fn over_diagonal(&mut self, columns: &[Args], diagonal: Value, matrix: Vector) -> Args {
        let (minor, zero) = (matrix.matrix().map_or(1, |it| usize::from(it[1])), self.number(matrix.element.ir(), 0));
        let element = |at: usize| {
            let (column, row) = (at / minor, at % minor);
            columns.get(column).and_then(|it| it.get(row).copied()).unwrap_or(if column == row {
                diagonal
            } else {
                zero
            })
        };
        (0..matrix.length.into()).map(element).collect()
    }
}

fn transpose(columns: &[Args]) -> Vec<Args> {
    (0..columns[0].len()).map(|row| columns.iter().map(|column| column[row]).collect()).collect()
}
