//! An upper bound for each integer, read as unsigned: from ids, masks, shifts and narrow types.

use cranelift_entity::SecondaryMap;

use super::Settings;
use super::body::Body;
use crate::ir::*;

pub struct Ranges {
    settings: Settings,
    most: SecondaryMap<Value, u64>,
}

impl Ranges {
    pub fn new(settings: Settings, values: usize) -> Ranges {
        let mut most = SecondaryMap::with_default(u64::MAX);
        most.resize(values);
        Ranges { settings, most }
    }

    pub fn most(&self, body: &Function, value: Value) -> u64 {
        body.as_constant(value).unwrap_or_else(|| self.most[value].min(body.ty(value).mask()))
    }

    pub fn is_non_negative(&self, body: &Function, value: Value) -> bool {
        self.most(body, value) <= body.ty(value).mask() >> 1
    }

    /// The bits that `value` may have set.
    pub(super) fn bits(&self, body: &Body, value: Value) -> u64 {
        let shifted = body.with_constant(value, Op::Binary(Binary::Shl)).map_or(0, |(_, count)| count as u32);
        let masked = body.with_constant(value, Op::Binary(Binary::And)).map_or(u64::MAX, |(_, mask)| mask);
        filled(self.most(body, value)) & u64::MAX << (shifted % body.ty(value).bits()) & masked
    }

    pub(super) fn merge(&mut self, body: &Body, param: Value, args: impl Iterator<Item = Value>) {
        if body.ty(param).is_int() {
            self.most[param] = args.map(|arg| self.most(body, arg)).max().unwrap_or(u64::MAX);
        }
    }

    pub fn learn(&mut self, body: &Function, op: Op, inst: Inst) {
        let data = &body.insts[inst];
        let Some(&result) = data.results.first().filter(|&&result| body.ty(result).is_int()) else { return };
        let most = |index: usize| self.most(body, data.args[index]);
        let bound = match op {
            Op::Id(Id::Thread, _) => Some(u64::from(self.settings.max_threads).wrapping_sub(1)),
            Op::Id(Id::GroupSize, _) => Some(self.settings.max_threads.into()),
            Op::Id(Id::Lane, _) => Some(u64::from(self.settings.wave).wrapping_sub(1)),
            Op::Convert(Convert::ZeroExtend | Convert::Truncate) => Some(most(0)),
            Op::Convert(Convert::SignExtend) if self.is_non_negative(body, data.args[0]) => Some(most(0)),
            Op::Unary(Unary::PopCount | Unary::LeadingZeros | Unary::TrailingZeros) => {
                Some(body.ty(result).bits().into())
            }
            Op::Select => Some(most(1).max(most(2))),
            Op::Binary(how) => self.of_binary(body, how, data),
            _ => None,
        };
        if let Some(bound) = bound {
            self.most[result] = bound;
        }
    }

    fn of_binary(&self, body: &Function, op: Binary, inst: &InstData) -> Option<u64> {
        let ty = body.ty(inst.args[0]);
        let (a, b, signed_most) = (self.most(body, inst.args[0]), self.most(body, inst.args[1]), ty.mask() >> 1);
        let constant = body.as_constant(inst.args[1]);
        let count = constant.map(|count| count as u32 % ty.bits());
        match op {
            Binary::Add => a.checked_add(b),
            Binary::Mul => a.checked_mul(b),
            Binary::Shl => a.checked_mul(1 << count?),
            Binary::LShr => Some(a >> count.unwrap_or(0)),
            Binary::UDiv => a.checked_div(constant.unwrap_or(1)),
            Binary::URem => Some(a.min(b.wrapping_sub(1))),
            Binary::And | Binary::UMin => Some(a.min(b)),
            Binary::Or | Binary::Xor => Some(filled(a | b)),
            Binary::UMax => Some(a.max(b)),
            Binary::SMin if a.max(b) <= signed_most => Some(a.min(b)),
            Binary::SMax if a.min(b) <= signed_most => Some(a.max(b).min(signed_most)),
            _ => None,
        }
    }
}

/// `bound` with every bit below its highest set too.
fn filled(bound: u64) -> u64 {
    u64::MAX.checked_shr(bound.leading_zeros()).unwrap_or(0)
}
