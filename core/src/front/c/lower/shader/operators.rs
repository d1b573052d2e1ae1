//! A shader's operators and conversions on numbers and vectors.
//!
//! HLSL's rules hold for both languages, since they take in GLSL's: a scalar goes into every element, and a vector that
//! is too long loses its last ones. Only `==` and `*` differ.

use super::super::cost::Rank;
use super::super::types::{Style, Vector};
use super::*;
use crate::front::c::operator;

/// The elements that `.xy`, `.rgb`, `.st`, or a matrix's `._m00_m11` or `._11_22` names.
pub fn swizzle(name: &str, vector: Vector) -> Option<Vec<u16>> {
    let among = |letters: &str| name.chars().map(|c| Some(letters.find(c)? as u16)).collect::<Option<Vec<_>>>();
    let cell = |cell: &str, minor: u16| {
        let (digits, first) = cell.strip_prefix('m').map_or((cell, b'1'), |digits| (digits, b'0'));
        let [row, column] = <[u8; 2]>::try_from(digits.as_bytes()).ok()?.map(|it| u16::from(it.wrapping_sub(first)));
        (column < minor).then_some(row * minor + column)
    };
    let lanes = match vector.matrix() {
        Some([_, minor]) => name.strip_prefix('_')?.split('_').map(|it| cell(it, minor)).collect(),
        None => ["xyzw", "rgba", "stpq"].into_iter().find_map(among),
    };
    lanes.filter(|lanes| lanes.len() <= 4 && lanes.iter().all(|&lane| lane < vector.length))
}

/// How well a number or a vector fits a parameter of another such type, and the order among those of one rank.
pub fn conversion_rank<'a>(from: Ty<'a>, to: Ty<'a>) -> Option<(Rank, usize)> {
    let (source, target) = (from.lane()?, to.lane()?);
    let [own, wanted] = [from, to].map(|ty| ty.vector().map_or(1, |vector| vector.length));
    let [own_matrix, wanted_matrix] = [from, to].map(|ty| ty.vector().and_then(Vector::matrix));
    let of_element = match () {
        () if source == target => 0,
        () if source.is_float() == target.is_float() && source != Scalar::Bool && target != Scalar::Bool => {
            if source < target { 1 } else { 2 }
        }
        () if target == Scalar::Float => 3,
        () => 4,
    };
    match () {
        () if from.is_unknown() || to.is_unknown() => None,
        () if own == wanted && own_matrix == wanted_matrix => Some((Rank::Promotion, of_element)),
        () if own == 1 => Some((Rank::Conversion, of_element)),
        () if own >= wanted && own_matrix.is_some() == wanted_matrix.is_some() => {
            Some((Rank::User, 8 * usize::from(own - wanted) + of_element))
        }
        () => None,
    }
}

impl<'a> Lowerer<'a> {
    /// The type in which numbers and vectors meet. `None` for anything else, and in any other language.
    pub(in super::super) fn shader_common_type(&self, operands: &[&Operand<'a>]) -> Option<Ty<'a>> {
        if !self.is_shader()
            || operands.iter().all(|it| it.ty.vector().is_none()) && operands.iter().any(|it| it.ty.is_unknown())
        {
            return None;
        }
        let elements =
            operands.iter().map(|operand| operand.ty.lane()).collect::<Option<smallvec::SmallVec<[_; 3]>>>()?;
        let widest = |all: Scalar, next: Scalar| {
            if all == next { all } else { all.max(next).max(all.common(next).min(Scalar::Int)) }
        };
        let mut element = elements.iter().copied().reduce(widest)?;
        // HLSL's literals have no width of their own.
        let typed = operands.iter().zip(&elements).filter(|(operand, _)| !self.is_literal(operand)).map(|it| *it.1);
        if self.setting.dialect == Dialect::Hlsl && typed.reduce(widest) == Some(Scalar::Float16) {
            element = Scalar::Float16;
        }
        let vectors = operands.iter().filter_map(|operand| operand.ty.vector());
        let shortest = vectors.min_by_key(|vector| (vector.length == 1, vector.length));
        Some(shortest.map_or(element.into(), |vector| Kind::Vector(Vector { element, ..vector }).into()))
    }

    fn is_literal(&self, operand: &Operand<'a>) -> bool {
        matches!(&operand.form, Form::Scalars(values) if operand.ty.scalar().is_some() && self.bits_of(values[0]).is_some())
    }

    pub(in super::super) fn shader_operand_type(
        &self,
        operator: Symbol,
        left: &Operand<'a>,
        right: &Operand<'a>,
    ) -> Option<Ty<'a>> {
        let ty = self.shader_common_type(&[left, right])?;
        let element = match (operator, ty.lane()?) {
            (sym::AND_AND | sym::OR_OR, _) => Scalar::Bool,
            (sym::SHL | sym::SHR, _) => left.ty.lane().filter(|&it| it != Scalar::Bool).unwrap_or(Scalar::Int),
            (
                sym::PLUS | sym::MINUS | sym::STAR | sym::SLASH | sym::PERCENT | sym::LT | sym::GT | sym::LE | sym::GE,
                Scalar::Bool,
            ) => Scalar::Int,
            (_, element) => element,
        };
        Some(Self::with_elements(ty, element))
    }

    /// Both operands become a `ty`.
    pub(in super::super) fn shader_binary(
        &mut self,
        operator: Symbol,
        ty: Ty<'a>,
        left: Operand<'a>,
        right: Operand<'a>,
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        let (written, element) = ([left.ty, right.ty], self.lane_of(ty, span)?);
        // The built-in functions of both languages are written in HLSL's terms.
        let is_glsl = self.setting.dialect == Dialect::Glsl && !self.is_builtin(span);
        let has_matrix = written.iter().any(|ty| ty.vector().and_then(Vector::matrix).is_some());
        if is_glsl && operator == sym::STAR && has_matrix {
            return self.product(left, right, span);
        }
        let (left, right) = (self.registers_of(left, ty)?, self.registers_of(right, ty)?);
        let operator = match operator {
            sym::AND_AND => sym::AMP,
            sym::OR_OR => sym::PIPE,
            _ => operator,
        };
        let is_test = operator::comparison(operator, element).is_some();
        let (left, right) = if is_test { (self.unpack_lanes(&left), self.unpack_lanes(&right)) } else { (left, right) };
        let apply = |(&left, &right): (&Value, &Value)| match operator {
            sym::PERCENT if element.is_float() => {
                Some(self.flagged(Op::Math(ir::Math::Fmod), self.float_flags(), &[left, right], self.type_in_ir(left)))
            }
            _ => self.apply(operator, element, [left, right]),
        };
        let Some(values) = left.iter().zip(&right).map(apply).collect::<Option<Args>>() else {
            return self.not_for(operator, &written, span);
        };
        Ok(match operator {
            sym::EQ if is_glsl => self.joined(&values, Binary::And, span),
            sym::NE if is_glsl => self.joined(&values, Binary::Or, span),
            _ => Operand::of(if is_test { Self::with_elements(ty, Scalar::Bool) } else { ty }, values, span),
        })
    }

    fn registers_of(&mut self, operand: Operand<'a>, ty: Ty<'a>) -> Fallible<'a, Args> {
        let operand = match operand.ty.kind {
            Kind::Unknown(_, scalar) => Operand { ty: scalar.into(), ..operand },
            _ => operand,
        };
        self.convert(operand, ty).and_then(|converted| self.read(converted))
    }

    /// `mask ? yes : no`, for each element.
    pub(in super::super) fn shader_select(
        &mut self,
        mask: Operand<'a>,
        yes: Operand<'a>,
        no: Operand<'a>,
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        let shape = self.shader_common_type(&[&mask, &yes, &no]);
        let element = self.shader_common_type(&[&yes, &no]).unwrap_or(yes.ty).lane();
        let Some((shape, element)) = shape.zip(element) else { return self.cannot_convert(yes.ty, mask.ty, span) };
        let mut lanes = |operand, element| {
            self.registers_of(operand, Self::with_elements(shape, element)).map(|it| self.unpack_lanes(&it))
        };
        let (mask, yes, no) = (lanes(mask, Scalar::Bool)?, lanes(yes, element)?, lanes(no, element)?);
        let chosen =
            (0..mask.len()).map(|at| self.pure(Op::Select, &[mask[at], yes[at], no[at]], element.ir())).collect();
        Ok(self.shaped_like(shape, element, chosen, span))
    }

    /// `x.xxx`
    pub(in super::super) fn scalar_swizzle(
        &mut self,
        object: Operand<'a>,
        element: Scalar,
        word: Symbol,
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        let vector = Vector { element, length: 1, style: Style::Shader };
        match swizzle(self.word(word), vector) {
            Some(lanes) => self.select_lanes(object, vector, &lanes, span),
            None => self.no_member(&object, &Name::plain(word, span)),
        }
    }

    pub(in super::super) fn spell_shader_vector(&self, vector: Vector) -> String {
        let (glsl, hlsl) = match vector.element {
            Scalar::Bool => ("b", "bool"),
            Scalar::Char | Scalar::SChar => ("i8", "int8_t"),
            Scalar::UChar => ("u8", "uint8_t"),
            Scalar::Short => ("i16", "int16_t"),
            Scalar::UShort => ("u16", "uint16_t"),
            Scalar::Int => ("i", "int"),
            Scalar::UInt => ("u", "uint"),
            Scalar::Long | Scalar::LongLong => ("i64", "int64_t"),
            Scalar::ULong | Scalar::ULongLong => ("u64", "uint64_t"),
            Scalar::Bf16 | Scalar::BFloat | Scalar::Float16 | Scalar::Half => ("f16", "half"),
            Scalar::Float => ("", "float"),
            Scalar::Double => ("d", "double"),
        };
        match (self.setting.dialect == Dialect::Glsl, vector.matrix()) {
            (true, Some([columns, rows])) => format!("{glsl}mat{columns}x{rows}"),
            (true, None) => format!("{glsl}vec{}", vector.length),
            (false, Some([rows, columns])) => format!("{hlsl}{rows}x{columns}"),
            (false, None) => format!("{hlsl}{}", vector.length),
        }
    }
}
