//! Vectors: their elements, swizzles and literals.

use super::operand::Portion;
use super::types::{Style, Vector};
use super::*;

impl<'a> Lowerer<'a> {
    /// One value for each element.
    pub(super) fn unpack_lanes(&mut self, registers: &[Value]) -> Args {
        let mut lanes = Args::new();
        for &register in registers {
            let half = match self.type_in_ir(register) {
                Type::F16x2 => Type::F16,
                Type::Bf16x2 => Type::Bf16,
                _ => {
                    lanes.push(register);
                    continue;
                }
            };
            lanes.extend(self.frame.builder.inst(Op::Unpack, ir::Flags::default(), &[register], &[half, half]));
        }
        lanes
    }

    pub(super) fn pack_lanes(&mut self, vector: Vector, lanes: Args) -> Args {
        match vector.registers() {
            (_, count) if count == u32::from(vector.length) => lanes,
            (pair, _) => lanes.chunks(2).map(|halves| self.pure(Op::Pack, halves, pair)).collect(),
        }
    }

    pub(super) fn vector_from_lanes(&mut self, vector: Vector, lanes: Args, span: Span) -> Operand<'a> {
        Operand::of(Kind::Vector(vector).into(), self.pack_lanes(vector, lanes), span)
    }

    /// The elements of a vector, or a lone scalar, as values of type `to`.
    pub(super) fn lanes_as(&mut self, operand: Operand<'a>, to: Scalar) -> Fallible<'a, Args> {
        let Some(vector) = operand.ty.vector() else { return Ok(smallvec::smallvec![self.scalar_value(operand, to)?]) };
        let registers = self.read(operand)?;
        Ok(self
            .unpack_lanes(&registers)
            .into_iter()
            .map(|lane| self.convert_scalar(lane, vector.element, to))
            .collect())
    }

    /// A scalar goes into every element, and a vector is converted element by element.
    pub(super) fn convert_to_vector(&mut self, operand: Operand<'a>, vector: Vector) -> Fallible<'a, Operand<'a>> {
        let (ty, span) = (Kind::Vector(vector).into(), operand.span);
        match operand.ty.vector() {
            _ if operand.ty.is_unknown() => self.spread_unknown(operand, ty),
            Some(from) if vector.is_shaders() && (from.length, from.style) != (vector.length, vector.style) => {
                self.resized(operand, from, vector)
            }
            Some(from) if from.length != vector.length => self.cannot_convert(operand.ty, ty, span),
            Some(from) if from.element.ir() == vector.element.ir() => Ok(Operand::of(ty, self.read(operand)?, span)),
            _ => {
                let lanes = self
                    .lanes_as(operand, vector.element)?
                    .iter()
                    .cycle()
                    .take(vector.length.into())
                    .copied()
                    .collect();
                Ok(self.vector_from_lanes(vector, lanes, span))
            }
        }
    }

    /// A vector of these scalars and shorter vectors. Elements that they leave out are zero.
    pub(super) fn vector_from_parts(
        &mut self,
        vector: Vector,
        parts: Vec<Operand<'a>>,
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        let mut lanes = Args::new();
        for part in parts {
            lanes.extend(self.lanes_as(part, vector.element)?);
        }
        if lanes.len() > vector.length.into() {
            return self.fail(span, format!("this vector has {} elements, not {}", vector.length, lanes.len()));
        }
        lanes.resize(vector.length.into(), self.number(vector.element.ir(), 0));
        Ok(self.vector_from_lanes(vector, lanes, span))
    }

    pub(super) fn vector_member(
        &mut self,
        object: Operand<'a>,
        vector: Vector,
        word: Symbol,
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        let name = self.word(word);
        if name == "data" && vector.style == Style::Class {
            return Ok(Operand {
                ty: Ty { kind: Kind::Vector(Vector { style: Style::Extended, ..vector }), ..object.ty },
                span,
                ..object
            });
        }
        let lanes = if vector.is_shaders() { shader::swizzle(name, vector) } else { swizzle(name, vector.length) };
        match lanes {
            Some(lanes) => self.select_lanes(object, vector, &lanes, span),
            None => self.fail(span, format!("`{}` has no member `{name}`", self.spell_type(object.ty))),
        }
    }

    pub(super) fn select_lanes(
        &mut self,
        object: Operand<'a>,
        vector: Vector,
        lanes: &[u16],
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        let style = if vector.is_shaders() { Style::Shader } else { vector.style };
        let selected = Vector { length: lanes.len() as u16, style, ..vector };
        let ty = Ty {
            kind: if let [_] = lanes { Kind::Scalar(vector.element) } else { Kind::Vector(selected) },
            ..object.ty
        };
        match (object.place().filter(|place| place.portion == Portion::Whole), lanes) {
            (Some(place), &[lane]) => {
                Ok(Operand::at(ty, place.plus(i32::from(lane) * vector.element.ir().bytes() as i32), span))
            }
            (Some(place), _) if vector.length <= 16 && lanes.len() <= 16 => {
                let portion = Portion::Lanes(lanes.iter().rev().fold(0, |all, &lane| all << 4 | u64::from(lane)));
                Ok(Operand::at(ty, Place { portion, ..place }, span))
            }
            _ => {
                let all = self.lanes_as(object, vector.element)?;
                let values = lanes.iter().map(|&lane| all[usize::from(lane).min(all.len() - 1)]).collect();
                Ok(Operand::of(ty.unqualified(), self.pack_lanes(selected, values), span))
            }
        }
    }
}

/// The elements that `.xy`, `.s01` or `.hi` names.
fn swizzle(name: &str, length: u16) -> Option<Vec<u16>> {
    let half = length.div_ceil(2);
    let among = |letters: &str| name.chars().map(|c| Some(letters.find(c)? as u16)).collect::<Option<Vec<_>>>();
    let numbered = || name.strip_prefix(['s', 'S'])?.chars().map(|c| Some(c.to_digit(16)? as u16)).collect();
    match name {
        "lo" => Some((0..half).collect()),
        "hi" => Some((half..2 * half).collect()),
        "even" => Some((0..half).map(|at| 2 * at).collect()),
        "odd" => Some((0..half).map(|at| 2 * at + 1).collect()),
        _ => (among("xyzw").or_else(|| among("rgba")).or_else(numbered))
            .filter(|lanes| (1..=16).contains(&lanes.len()) && lanes.iter().all(|&lane| lane < length)),
    }
}
