//! Derives an index or an address from a like one that is there already. After LLVM's
//! StraightLineStrengthReduce and NaryReassociate.
//!
//! `i + 3 * n` becomes `i + 2 * n` plus `n`, and `&p[i + n]` becomes `&p[i]` plus `n` elements.

use rustc_hash::FxHashMap;

use super::editor::Editor;
use crate::ir::*;

/// `base + k * stride` where the operation is `Add`, and `(base + k) * stride` where it is `Mul`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Series {
    op: Binary,
    base: Value,
    stride: Value,
}

/// The latest member of each series, with its `k`.
#[derive(Default)]
pub struct Neighbours(FxHashMap<Series, (Value, i64)>);

impl Neighbours {
    pub fn derive(&mut self, editor: &mut Editor, inst: Inst) {
        match editor.function.insts[inst].op {
            Op::Offset => _ = derive_address(editor, inst),
            Op::Binary(op @ (Binary::Add | Binary::Mul)) => self.derive_index(editor, inst, op),
            _ => {}
        }
    }

    fn derive_index(&mut self, editor: &mut Editor, inst: Inst, op: Binary) {
        let data = &editor.function.insts[inst];
        let (a, b, result) = (data.args[0], data.args[1], data.results[0]);
        if editor.function.as_constant(b).is_some() {
            return;
        }
        for (series, k) in [(a, b), (b, a)].map(|(first, second)| member(editor.function, op, first, second)) {
            let is_simplest = if op == Binary::Add { k.abs() == 1 } else { k == 0 };
            if let Some((earlier, earlier_k)) = self.0.insert(series, (result, k))
                && !is_simplest
                && editor.is_available(earlier)
            {
                let ty = editor.function.ty(result);
                let steps = editor.function.constant(ty, k.wrapping_sub(earlier_k) as u64 & ty.mask());
                let distance = editor.value(Op::Binary(Binary::Mul), &[series.stride, steps], ty);
                let data = &mut editor.function.insts[inst];
                data.op = Op::Binary(Binary::Add);
                data.args.copy_from_slice(&[earlier, distance]);
            }
        }
    }
}

/// The series that `first OP second` belongs to, and its `k`.
fn member(function: &Function, op: Binary, first: Value, second: Value) -> (Series, i64) {
    let with_constant = |value: Value, op: Binary| {
        function.with_constant(value, Op::Binary(op)).map(|(other, bits)| (other, function.ty(value).signed(bits)))
    };
    if op == Binary::Mul {
        let (base, k) = with_constant(first, Binary::Add).unwrap_or((first, 0));
        return (Series { op, base, stride: second }, k);
    }
    let shifted =
        || with_constant(second, Binary::Shl).map(|(stride, count)| (stride, 1i64.wrapping_shl(count as u32)));
    let (stride, k) = with_constant(second, Binary::Mul).or_else(shifted).unwrap_or((second, 1));
    (Series { op, base: first, stride }, k)
}

/// Where the index is a sum, and the array has been indexed by one of its terms.
fn derive_address(editor: &mut Editor, inst: Inst) -> Option<()> {
    let function = &*editor.function;
    let (pointer, bytes) = (function.insts[inst].args[0], function.insts[inst].args[1]);
    let scaling = function.producer(bytes).filter(|it| matches!(it.op, Op::Binary(Binary::Shl | Binary::Mul)))?;
    let (scale, size) = (scaling.op, scaling.args[1]);
    let widening = function.producer(scaling.args[0]).filter(|it| it.op == Op::Convert(Convert::SignExtend));
    let sum = function.producer(widening.map_or(scaling.args[0], |it| it.args[0]))?;
    let is_exact = sum.op == Op::Binary(Binary::Add) && (widening.is_none() || sum.flags.no_signed_wrap);
    let (widen, ty) = (widening.map(|it| it.op), function.ty(pointer));
    let terms = is_exact.then(|| [sum.args[0], sum.args[1]])?;
    let (earlier, rest) = [terms, [terms[1], terms[0]]].into_iter().find_map(|[term, rest]| {
        let index = widen.map_or(Some(term), |op| editor.existing(op, &[term], Type::I64))?;
        let bytes = editor.existing(scale, &[index, size], Type::I64)?;
        Some((editor.existing(Op::Offset, &[pointer, bytes], ty)?, rest))
    })?;
    let rest = widen.map_or(rest, |op| editor.value(op, &[rest], Type::I64));
    let rest = editor.value(scale, &[rest, size], Type::I64);
    editor.function.insts[inst].args.copy_from_slice(&[earlier, rest]);
    editor.remember(Op::Offset, &[pointer, bytes], editor.function.insts[inst].results[0]);
    Some(())
}
