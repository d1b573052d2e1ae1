//! What only a shader needs: its private globals become variables, and its inputs are read where they are first wanted.

use super::body::Body;
use super::sink::{self, Sinks};
use crate::ir::*;

/// A larger variable is not cleared, since that would be a loop of stores which no compiler makes.
const CLEARED_BYTES: u32 = 512;

/// Gives each private global a slot of the entry point, once no call is left that could reach it.
pub fn localize_globals(body: &mut Body, module: &Module) {
    if body.insts_in(&Cfg::of(body).order).any(|inst| matches!(inst.op, Op::Call(_))) {
        return;
    }
    let private = |(value, data): (Value, &ValueData)| match data.def {
        Def::Global(global) if module.globals[global].space == Space::Private => Some((value, &module.globals[global])),
        _ => None,
    };
    let (origin, mut start) = (body.blocks[Block::ENTRY].origin, Vec::new());
    for (address, global) in body.values.iter().filter_map(private).collect::<Vec<_>>() {
        let GlobalData { name, shape, span, .. } = global.clone();
        let bytes = shape.bytes();
        let slot = body.add_slot(SlotData { name: Some(name), shape, span, depth: 0 });
        body.replace(address, slot);
        if bytes <= CLEARED_BYTES {
            let args = [slot, body.constant(Type::I8, 0), body.constant(Type::I64, bytes.into())];
            start.push(body.add_inst(Op::Fill, Flags::default(), &args, &[], origin));
        }
        for &Initial { offset, ty, value } in &global.initial {
            let (op, value) = (Op::Store(Access::at(offset as i32)), body.pooled(ty, value));
            start.push(body.add_inst(op, Flags::default(), &[slot, value], &[], origin));
        }
    }
    body.blocks[Block::ENTRY].insts.splice(..0, start);
    body.resolve_blocks(&Cfg::of(body).order);
}

/// Until it is interpolated, an input takes no register of its own.
pub fn interpolate_late(body: &mut Body, module: &Module) {
    let cfg = Cfg::of(body);
    sink::towards_uses(body, &cfg, &Loops::new(&cfg), |_, inst| match inst.op {
        Op::Opaque(it) if module.opaques[it].kind == OpaqueKind::Input && !inst.args.is_empty() => Sinks::ToUse,
        _ => Sinks::Not,
    });
}
