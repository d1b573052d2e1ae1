//! The operation that an operator stands for on operands of a given type.

use super::scalar::Scalar;
use super::token::sym;
use crate::ir::{Binary, Compare};
use crate::source::Symbol;

impl Scalar {
    /// Whichever of the three suits this type.
    pub fn pick<T>(self, signed: T, unsigned: T, float: T) -> T {
        match (self.is_float(), self.is_signed()) {
            (true, _) => float,
            (false, true) => signed,
            (false, false) => unsigned,
        }
    }
}

pub fn arithmetic(operator: Symbol, ty: Scalar) -> Option<Binary> {
    use Binary::*;
    Some(match operator {
        sym::PLUS => ty.pick(Add, Add, FAdd),
        sym::MINUS => ty.pick(Sub, Sub, FSub),
        sym::STAR => ty.pick(Mul, Mul, FMul),
        sym::SLASH => ty.pick(SDiv, UDiv, FDiv),
        _ if ty.is_float() => return None,
        sym::PERCENT if ty.is_signed() => SRem,
        sym::PERCENT => URem,
        sym::SHR if ty.is_signed() => AShr,
        sym::SHR => LShr,
        sym::SHL => Shl,
        sym::AMP => And,
        sym::PIPE => Or,
        sym::CARET => Xor,
        _ => return None,
    })
}

/// The comparison, and whether it takes the operands the other way round.
pub fn comparison(operator: Symbol, ty: Scalar) -> Option<(Compare, bool)> {
    use Compare::*;
    let compare = match operator {
        sym::EQ => ty.pick(Eq, Eq, FEq),
        sym::NE => ty.pick(Ne, Ne, FNe),
        sym::LT | sym::GT => ty.pick(SLt, ULt, FLt),
        sym::LE | sym::GE => ty.pick(SLe, ULe, FLe),
        _ => return None,
    };
    Some((compare, matches!(operator, sym::GT | sym::GE)))
}
