//! Adds the terms of a 64-bit index to the pointer one by one: `&p[a + b]` becomes `&(&p[a])[b]`. After
//! InstCombine's `visitGetElementPtrInst`.
//!
//! The first sum is then often uniform, or the same in every iteration, and so a base of its own.

use super::Unit;
use super::editor::Editor;
use crate::ir::*;

pub fn split(unit: &mut Unit) {
    let is_candidate = |inst: &InstData| inst.op == Op::Offset && Index::of(&unit.function, inst.args[1]).is_some();
    if !unit.insts().any(is_candidate) {
        return;
    }
    let uses = unit.use_counts();
    Editor::walk(unit, |editor, inst| {
        let data = &editor.function.insts[inst];
        let (Op::Offset, &[pointer, bytes]) = (data.op, &data.args[..]) else { return };
        let Some(Index { sum, scale }) = Index::of(editor.function, bytes) else { return };
        let (mut terms, mut rest) = (Vec::new(), sum);
        while let Some([first, last]) =
            variable_terms(editor.function, rest).filter(|_| uses[rest] == 1 && uses[bytes] == 1)
        {
            terms.push(last);
            rest = first;
        }
        let scaled =
            |editor: &mut Editor, term| scale.map_or(term, |(op, size)| editor.value(op, &[term, size], Type::I64));
        let mut base = pointer;
        for term in terms.iter().rev() {
            let distance = scaled(editor, std::mem::replace(&mut rest, *term));
            base = editor.sum(base, distance);
        }
        if base != pointer {
            let distance = scaled(editor, rest);
            editor.function.insts[inst].args.copy_from_slice(&[base, distance]);
        }
    });
}

/// A sum, and the operation and the constant that make bytes of it.
struct Index {
    sum: Value,
    scale: Option<(Op, Value)>,
}

impl Index {
    fn of(function: &Function, bytes: Value) -> Option<Index> {
        let inst = function.producer(bytes)?;
        let scales =
            matches!(inst.op, Op::Binary(Binary::Shl | Binary::Mul)) && function.as_constant(inst.args[1]).is_some();
        let sum = if scales { inst.args[0] } else { bytes };
        variable_terms(function, sum).map(|_| Index { sum, scale: scales.then(|| (inst.op, inst.args[1])) })
    }
}

fn variable_terms(function: &Function, sum: Value) -> Option<[Value; 2]> {
    let terms = function.operands(sum, Op::Binary(Binary::Add))?;
    (function.ty(sum) == Type::I64 && function.as_constant(terms[1]).is_none()).then_some(terms)
}
