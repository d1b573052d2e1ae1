//! Drops a kernel's copy of a large argument where nothing changes it, as LLVM's instcombine does for
//! a variable that is only ever copied from constant memory.
//!
//! That shows only after inlining, so until then promotion leaves such a copy in one piece.

use super::body::Body;
use crate::analysis::alias::{Aliases, Root};
use crate::ir::*;

/// The copies from an argument into the whole of a variable, at the start of a kernel as it was written.
pub fn copies(function: &Function, kernel: &Kernel) -> Vec<Inst> {
    let is_argument = |value: Value| {
        function.params().iter().zip(&kernel.params).any(|(&param, data)| param == value && data.by_reference)
    };
    let is_copy = |inst: &Inst| match (function.insts[*inst].op, &function.insts[*inst].args[..]) {
        (Op::Copy, &[to, from, bytes]) if let Def::Slot(slot) = function.def(to) => {
            is_argument(from) && function.as_constant(bytes) == Some(function.slots[slot].shape.bytes().into())
        }
        _ => false,
    };
    let has_any = kernel.params.iter().any(|param| param.by_reference);
    function.blocks[Block::ENTRY].insts.iter().take_while(|_| has_any).copied().filter(is_copy).collect()
}

/// Reads the argument itself in place of each held copy that is never changed, and lets go of the rest.
/// Says whether any were held.
pub fn release(body: &mut Body, module: &Module) -> bool {
    let held = std::mem::take(&mut body.held_copies);
    for &copy in &held {
        let (variable, argument) = (body.insts[copy].args[0], body.insts[copy].args[1]);
        let Def::Slot(slot) = body.def(variable) else { continue };
        let (aliases, root, blocks) = (Aliases::new(module, body, None), Root::Slot(slot), Cfg::of(body).order);
        let mut others = blocks.iter().flat_map(|&block| &body.blocks[block].insts).filter(|&&inst| inst != copy);
        if aliases.has_escaped(root) || others.any(|&inst| aliases.writes_to(module, body, &body.insts[inst], root)) {
            continue;
        }
        let is_private = |&value: &Value| body.ty(value) == Type::Ptr(Space::Private);
        let pointers = blocks.iter().flat_map(|&block| body.defined_in(block)).filter(is_private);
        let inside: Vec<Value> = pointers.filter(|&it| aliases.object(module, body, it).root == Some(root)).collect();
        inside.into_iter().for_each(|pointer| body.values[pointer].ty = Type::Ptr(Space::Constant));
        body.blocks[Block::ENTRY].insts.retain(|&inst| inst != copy);
        body.replace(variable, argument);
        body.resolve_blocks(&blocks);
        body.verify("dropping an argument's copy");
    }
    !held.is_empty()
}
