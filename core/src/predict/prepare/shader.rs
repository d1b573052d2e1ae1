//! NIR's last passes before ACO, as `radv_postprocess_nir` runs them.
//!
//! Nothing is hoisted out of loops: `nir_opt_licm` takes so little that leaving it out fits the driver's figures best.

use super::{Bits, Unit, merge};
use crate::analysis::alias::{Aliases, Root};
use crate::ir::*;
use crate::opt::sink::{self, Sinks};

impl Unit<'_> {
    /// As [`Unit::prepare`].
    pub fn prepare_shader(&mut self) -> (Aliases, Bits) {
        let bits = Bits::of(self);
        let aliases = Aliases::new(self.module, &self.function, self.kernel);
        merge::neighbours(self, &aliases, &bits);
        let (module, structure) = (self.module, &self.structure);
        sink::towards_uses(&mut self.function, &structure.cfg, &structure.loops, |function, inst| {
            sinks(module, function, &aliases, inst)
        });
        self.narrow_buffer_pointers(&aliases);
        (aliases, bits)
    }

    /// A buffer is reached through its descriptor, by an offset of 32 bits.
    fn narrow_buffer_pointers(&mut self, aliases: &Aliases) {
        let is_bound = |&value: &Value| {
            matches!(self.function.ty(value), Type::Ptr(Space::Global | Space::Constant))
                && matches!(aliases.object(self.module, &self.function, value).root, Some(Root::Global(_)))
        };
        let bound: Vec<Value> = self.function.values.keys().filter(is_bound).collect();
        bound.into_iter().for_each(|value| self.function.values[value].ty = Type::Ptr(Space::Buffer));
    }
}

/// `nir_can_move_instr`
fn sinks(module: &Module, function: &Function, aliases: &Aliases, inst: &InstData) -> Sinks {
    let mut varying = inst.args.iter().filter(|&&arg| matches!(function.def(arg), Def::Result(_) | Def::Param(_)));
    let has_one_variable = varying.next().is_none_or(|first| varying.all(|other| other == first));
    match inst.op {
        Op::Load(access) if !access.volatile => {
            let place = aliases.object(module, function, inst.args[0]);
            match place.root {
                Some(Root::Global(global)) if module.globals[global].is_uniform_block => Sinks::ToUse,
                _ if place.space == Space::Constant => Sinks::ToBlock,
                _ => Sinks::Not,
            }
        }
        Op::Opaque(opaque) if module.opaques[opaque].kind == OpaqueKind::Input => Sinks::ToUse,
        Op::Compare(_) | Op::Pack | Op::Unpack | Op::Id(..) => Sinks::ToUse,
        // With one variable among its operands, it ends one range for the one that it starts.
        Op::Unary(_) | Op::Binary(_) | Op::Fma | Op::Convert(_) | Op::Select | Op::Offset | Op::Math(_)
            if has_one_variable =>
        {
            Sinks::ToUse
        }
        _ => Sinks::Not,
    }
}
