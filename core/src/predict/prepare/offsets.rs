//! Gives an access an address of its own where its constant offset does not fit the instruction.
//!
//! The field reaches a few KiB on most targets, so arrays with rows longer than that cost a pair of
//! VGPRs for each row. Accesses within reach of one another share the address.

use super::editor::Editor;
use crate::ir::*;

/// Bits in the unsigned offset of an access to LDS, and at least that of one to scratch or constants.
const NEAR_OFFSET_BITS: u32 = 16;
/// With no field at all, neighbours within this many bits are still merged into one access.
const MERGED_OFFSET_BITS: u32 = 5;

pub fn legalise(editor: &mut Editor, inst: Inst, offset_bits: u32) {
    let InstData { op: op @ (Op::Load(access) | Op::Store(access)), ref args, .. } = editor.function.insts[inst] else {
        return;
    };
    let pointer = args[0];
    let far = match editor.function.ty(pointer) {
        Type::Ptr(Space::Shared | Space::Private | Space::Constant) => beyond(access.offset, NEAR_OFFSET_BITS),
        _ => beyond(access.offset, offset_bits.max(MERGED_OFFSET_BITS) - 1),
    };
    if far != 0 {
        let bytes = editor.function.constant(Type::I64, i64::from(far) as u64);
        let (base, access) = (editor.sum(pointer, bytes), Access { offset: access.offset - far, ..access });
        let data = &mut editor.function.insts[inst];
        data.args[0] = base;
        data.op = if matches!(op, Op::Load(_)) { Op::Load(access) } else { Op::Store(access) };
    }
}

/// The part of `offset` that a magnitude of `bits` cannot hold.
fn beyond(offset: i32, bits: u32) -> i32 {
    offset - offset % (1 << bits)
}
