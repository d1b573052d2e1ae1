//! The objects that a stretch of code writes, for asking whether a load may cross it.
//!
//! Unlike a rewrite, the compiler also trusts C++'s rule that an `int` is never a `float`.

use crate::analysis::alias::{Aliases, Place};
use crate::ir::*;

/// Code that writes more distinct objects than this counts as writing everything.
const TRACKED: usize = 32;

#[derive(Clone, Default)]
pub struct Writes(Vec<(Place, Option<Type>)>);

impl Writes {
    pub fn note(&mut self, module: &Module, function: &Function, aliases: &Aliases, inst: &InstData) {
        if !module.effects(inst.op).writes {
            return;
        }
        for touch in aliases.touches(module, function, inst).iter().filter(|touch| touch.writes) {
            // A barrier leaves alone what lies behind a `__restrict__` argument.
            let place = if matches!(inst.op, Op::Barrier | Op::Fence) { Place::REACHABLE } else { touch.place.whole() };
            let write = (place, alias_type(function, inst));
            if self.0.len() == TRACKED {
                self.0[0] = (Place::EVERYTHING, None);
            } else if !self.0.contains(&write) {
                self.0.push(write);
            }
        }
    }

    pub fn may_change(&self, aliases: &Aliases, read: Place, ty: Option<Type>) -> bool {
        self.0.iter().any(|&(place, other)| types_may_alias(ty, other) && aliases.may_alias(read, place))
    }
}

/// The type by which an access is taken not to alias others, where its scalars agree on one.
pub fn alias_type(function: &Function, inst: &InstData) -> Option<Type> {
    let data = match inst.op {
        Op::Load(_) => &inst.results[..],
        Op::Store(_) => &inst.args[1..],
        _ => return None,
    };
    let ty = function.ty(*data.first()?);
    let distinct = matches!(ty, Type::I32 | Type::F32 | Type::F64);
    (distinct && data.iter().all(|&value| function.ty(value) == ty)).then_some(ty)
}

pub fn types_may_alias(a: Option<Type>, b: Option<Type>) -> bool {
    a.zip(b).is_none_or(|(a, b)| a == b)
}
