//! Rules for arithmetic, comparisons and selects: the part of LLVM's instcombine that changes what
//! is live. Constants go to the right and combine. Float results keep their bits, NaNs aside, unless
//! the source asked for fast maths.

use Binary::*;

use super::simplify::{Simplifier, is_commutative};
use crate::ir::*;

impl Simplifier<'_> {
    pub fn unary(&mut self, op: Unary, a: Value) -> Option<Value> {
        let inner = self.body.producer(a).map(|inst| inst.op);
        match (op, inner) {
            (Unary::FNeg, _) => self.body.operands(a, Op::Unary(Unary::FNeg)).map(|[x]| x),
            (Unary::FAbs, Some(Op::Unary(Unary::FAbs))) => Some(a),
            (Unary::Abs, _) => self.ranges.is_non_negative(self.body, a).then_some(a),
            _ => None,
        }
    }

    pub fn binary(&mut self, op: Binary, flags: Flags, a: Value, b: Value) -> Option<Value> {
        let ty = self.body.ty(a);
        let is_fixed = |value| matches!(self.body.def(value), Def::Const(_) | Def::Undef);
        if is_commutative(Op::Binary(op)) && is_fixed(a) && !is_fixed(b) {
            return Some(self.make_with(Op::Binary(op), flags, &[b, a], ty));
        }
        if ty.is_float() {
            return self.float_identity(op, flags, a, b);
        }
        if op == And && [a, b].iter().any(|&value| self.body.def(value) == Def::Undef) {
            return Some(self.body.constant(ty, 0));
        }
        let non_negative = |value| self.ranges.is_non_negative(self.body, value);
        let unsigned = match op {
            SDiv if non_negative(a) && non_negative(b) => Some(UDiv),
            SRem if non_negative(a) && non_negative(b) => Some(URem),
            AShr if non_negative(a) => Some(LShr),
            _ => None,
        };
        match (unsigned, self.body.as_constant(b)) {
            (Some(op), _) => Some(self.make(Op::Binary(op), &[a, b], ty)),
            (_, Some(c)) => self.with_constant(op, flags, a, c).or_else(|| self.combine_constants(op, flags, a, c)),
            _ => self.cancel(op, a, b),
        }
    }

    fn float_identity(&mut self, op: Binary, flags: Flags, a: Value, b: Value) -> Option<Value> {
        let ty = self.body.ty(a);
        let Some(bits) = self.body.as_constant(b) else { return (a == b && matches!(op, FMin | FMax)).then_some(a) };
        let is = |number: f64| bits == eval::from_f64(ty, number);
        match op {
            FMul | FDiv if is(1.0) => Some(a),
            FMul | FDiv if is(-1.0) => Some(self.make(Op::Unary(Unary::FNeg), &[a], ty)),
            FAdd if is(-0.0) => Some(a),
            FSub if is(0.0) => Some(a),
            FAdd if flags.approximate && is(0.0) => Some(a),
            FMul if flags.approximate && is(0.0) => Some(b),
            FDiv if matches!(ty, Type::F32 | Type::F64) => {
                let divisor = eval::to_f64(ty, bits);
                let inverse = eval::from_f64(ty, 1.0 / divisor);
                let exact = libm::frexp(divisor).0.abs() == 0.5 && eval::to_f64(ty, inverse) * divisor == 1.0;
                let inverse = (exact || flags.approximate).then(|| self.body.constant(ty, inverse))?;
                Some(self.make_with(Op::Binary(FMul), flags, &[a, inverse], ty))
            }
            _ => None,
        }
    }

    /// `x OP c`, by what is known of `x`.
    fn with_constant(&mut self, op: Binary, flags: Flags, x: Value, c: u64) -> Option<Value> {
        let ty = self.body.ty(x);
        let (most, lowest) = (self.ranges.most(self.body, x), 1 << (ty.bits() - 1));
        let no_wrap = flags.no_signed_wrap && c != lowest;
        let count = c % u64::from(ty.bits());
        Some(match op {
            Add | Sub | Or | Xor | UMax if c == 0 => x,
            Shl | LShr | AShr if count == 0 => x,
            Shl | LShr | AShr if count != c => self.make_binary(op, x, count, false),
            Mul | SDiv | UDiv if c == 1 => x,
            Mul | UMin if c == 0 => self.body.constant(ty, 0),
            SRem if c == 1 => self.body.constant(ty, 0),
            And if self.ranges.bits(self.body, x) & c == 0 => self.body.constant(ty, 0),
            And if self.ranges.bits(self.body, x) & !c == 0 => x,
            Or if c == ty.mask() => self.body.constant(ty, c),
            LShr if most >> count == 0 => self.body.constant(ty, 0),
            UDiv if most < c => self.body.constant(ty, 0),
            URem if most < c => x,
            UMin if most <= c => x,
            SMin if most <= c && c < lowest => x,
            SMax if most < lowest && ty.signed(c) <= 0 => x,
            Sub => self.make_binary(Add, x, c.wrapping_neg(), no_wrap),
            Mul if c.is_power_of_two() => self.make_binary(Shl, x, c.ilog2().into(), no_wrap),
            UDiv if c.is_power_of_two() => self.make_binary(LShr, x, c.ilog2().into(), false),
            URem if c.is_power_of_two() => self.make_binary(And, x, c - 1, false),
            _ => return None,
        })
    }

    /// `(x INNER k) OP c`.
    fn combine_constants(&mut self, op: Binary, flags: Flags, a: Value, c: u64) -> Option<Value> {
        let ty = self.body.ty(a);
        let Op::Binary(inner) = self.body.producer(a)?.op else { return None };
        let (x, k) = self.body.with_constant(a, Op::Binary(inner))?;
        let no_wrap = flags.no_signed_wrap && self.body.never_wraps(a);
        let factor = |op, by: u64| if op == Shl { 1i128 << by } else { ty.signed(by).into() };
        let fits = |number: i128| i128::from(ty.signed(number as u64)) == number;
        Some(match (inner, op) {
            (Add, Add) => {
                let sum = factor(Add, k) + factor(Add, c);
                self.make_binary(Add, x, sum as u64, no_wrap && fits(sum))
            }
            (Mul | Shl, Mul | Shl) => {
                let product = factor(inner, k) * factor(op, c);
                self.make_binary(Mul, x, product as u64, no_wrap && fits(product))
            }
            (And, And) | (Or, Or) | (Xor, Xor) | (SMin, SMin) | (SMax, SMax) | (UMin, UMin) | (UMax, UMax) => {
                self.make_binary(op, x, eval::binary(op, ty, k, c)?, false)
            }
            (LShr, LShr) | (AShr, AShr) if k + c < ty.bits().into() => self.make_binary(op, x, k + c, false),
            (LShr | AShr, Shl) if k == c => self.make_binary(And, x, u64::MAX << c, false),
            (Shl, LShr) if k == c => self.make_binary(And, x, ty.mask() >> c, false),
            (Mul | Shl, SDiv)
                if self.body.never_wraps(a) && ty.signed(c) > 0 && factor(inner, k) % i128::from(c) == 0 =>
            {
                self.make_binary(Mul, x, (factor(inner, k) / i128::from(c)) as u64, true)
            }
            _ => return None,
        })
    }

    /// Operands that undo each other.
    fn cancel(&mut self, op: Binary, a: Value, b: Value) -> Option<Value> {
        let ty = self.body.ty(a);
        let other = |sum, part| {
            let [x, y] = self.body.operands(sum, Op::Binary(if op == Xor { Xor } else { Add }))?;
            if x == part { Some(y) } else { (y == part).then_some(x) }
        };
        let before = |difference, part| self.body.operands(difference, Op::Binary(Sub)).filter(|&[_, y]| y == part);
        match op {
            Sub | Xor if a == b => Some(self.body.constant(ty, 0)),
            And | Or | SMin | SMax | UMin | UMax if a == b => Some(a),
            Mul | Shl | LShr | AShr | SDiv | UDiv | SRem | URem if self.body.as_constant(a) == Some(0) => Some(a),
            Xor => other(a, b).or_else(|| other(b, a)),
            Add => before(a, b).or_else(|| before(b, a)).map(|[x, _]| x),
            Sub => other(a, b).or_else(|| {
                let ((x, first), (y, second)) = (self.addend(a), self.addend(b));
                (x == y).then(|| self.body.constant(ty, first.wrapping_sub(second)))
            }),
            _ => None,
        }
    }

    /// `value` as `x + constant`.
    fn addend(&self, value: Value) -> (Value, u64) {
        self.body.with_constant(value, Op::Binary(Add)).unwrap_or((value, 0))
    }

    pub fn compare(&mut self, op: Compare, a: Value, b: Value) -> Option<Value> {
        let ty = self.body.ty(a);
        if let Some(holds) = self.settled(op, a, b) {
            return Some(self.body.constant(Type::Bool, holds.into()));
        }
        if is_commutative(Op::Compare(op)) && self.body.as_constant(a).is_some() {
            return Some(self.make(Op::Compare(op), &[b, a], Type::Bool));
        }
        // A truth value that went through a wider type.
        let c = self.body.as_constant(b)?;
        let (condition, choices) = match self.body.producer(a).map(|inst| (inst.op, &inst.args[..])) {
            _ if ty == Type::Bool => (a, [1, 0]),
            Some((Op::Convert(Convert::ZeroExtend), &[x])) if self.body.ty(x) == Type::Bool => (x, [1, 0]),
            Some((Op::Select, &[x, yes, no])) => (x, [self.body.as_constant(yes)?, self.body.as_constant(no)?]),
            _ => return None,
        };
        let [yes, no] = choices.map(|choice| self.body.constant(Type::Bool, eval::compare(op, ty, choice, c).into()));
        self.select(condition, yes, no)
    }

    /// The outcome of a comparison of integers or pointers that cannot vary.
    fn settled(&self, op: Compare, a: Value, b: Value) -> Option<bool> {
        let (body, ty) = (&*self.body, self.body.ty(a));
        let equality = matches!(op, Compare::Eq | Compare::Ne);
        if ty.is_float() {
            return None;
        } else if ty.space().is_some() {
            let ((x, first), (y, second)) = (body.root(a), body.root(b));
            if equality && body.as_constant(b) == Some(0) {
                return matches!(body.def(x), Def::Slot(_) | Def::Global(_) | Def::Function(_))
                    .then_some(op == Compare::Ne);
            }
            let (first, second) = first.zip(second).filter(|&(first, second)| x == y && first.min(second) >= 0)?;
            return Some(eval::compare(op, Type::I64, first as u64, second as u64));
        }
        let ((x, first), (y, second)) = (self.addend(a), self.addend(b));
        let signed = matches!(op, Compare::SLt | Compare::SLe);
        if x == y && (a == b || equality || signed && [a, b].iter().all(|&it| it == x || body.never_wraps(it))) {
            return Some(eval::compare(op, ty, first, second));
        }
        let (variable, constant) = body.as_constant(b).map(|c| (a, c)).or(body.as_constant(a).map(|c| (b, c)))?;
        let most = self.ranges.most(body, variable);
        if equality {
            return (constant > most).then_some(op == Compare::Ne);
        }
        let at = |end| {
            if variable == a { eval::compare(op, ty, end, constant) } else { eval::compare(op, ty, constant, end) }
        };
        (at(0) == at(most) && (!signed || self.ranges.is_non_negative(body, variable))).then(|| at(0))
    }

    pub fn select(&mut self, condition: Value, yes: Value, no: Value) -> Option<Value> {
        let ty = self.body.ty(yes);
        if let Some(holds) = self.truth(condition) {
            return Some(if holds { yes } else { no });
        } else if yes == no || self.body.def(no) == Def::Undef {
            return Some(yes);
        } else if self.body.def(yes) == Def::Undef {
            return Some(no);
        } else if let Some((inverse, 1)) = self.body.with_constant(condition, Op::Binary(Xor)) {
            return Some(self.make(Op::Select, &[inverse, no, yes], ty));
        }
        let nested = |arm| self.body.operands(arm, Op::Select).filter(|&[inner, _, _]| inner == condition);
        let (inner_yes, inner_no) = (nested(yes).map_or(yes, |[_, x, _]| x), nested(no).map_or(no, |[_, _, x]| x));
        if (inner_yes, inner_no) != (yes, no) {
            return Some(self.make(Op::Select, &[condition, inner_yes, inner_no], ty));
        }
        match (ty, self.body.as_constant(yes), self.body.as_constant(no)) {
            (Type::Bool, Some(0), Some(1)) => Some(self.make_binary(Xor, condition, 1, false)),
            (Type::Bool, _, Some(0)) => Some(self.make(Op::Binary(And), &[condition, yes], ty)),
            (Type::Bool, Some(1), _) => Some(self.make(Op::Binary(Or), &[condition, no], ty)),
            (_, Some(1), Some(0)) if ty.is_int() => Some(self.make(Op::Convert(Convert::ZeroExtend), &[condition], ty)),
            _ => self.extreme(condition, yes, no),
        }
    }

    /// `a < b ? a : b` on integers.
    fn extreme(&mut self, condition: Value, yes: Value, no: Value) -> Option<Value> {
        let (test, ty) = (self.body.producer(condition)?, self.body.ty(yes));
        let (least, greatest) = match test.op {
            Op::Compare(Compare::SLt | Compare::SLe) if ty.is_int() => (SMin, SMax),
            Op::Compare(Compare::ULt | Compare::ULe) if ty.is_int() => (UMin, UMax),
            _ => return None,
        };
        let op = if test.args[..] == [yes, no] { least } else { (test.args[..] == [no, yes]).then_some(greatest)? };
        Some(self.make(Op::Binary(op), &[yes, no], ty))
    }
}
