//! Walks a function in layout order, hoists what is invariant, and lets a pass add integer arithmetic.
//!
//! What is added is shared with an equal instruction that is already there, and hoisted out of the
//! loops that it does not depend on, as the passes that follow in LLVM would do.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::invariants::Invariants;
use super::{Bits, Structure, Unit};
use crate::ir::*;

type Expression = (Op, Value, Option<Value>, Type);

pub struct Editor<'a> {
    pub function: &'a mut Function,
    pub bits: Bits,
    structure: &'a Structure,
    block: Block,
    origin: Origin,
    defined_in: SecondaryMap<Value, Block>,
    available: FxHashMap<Expression, Value>,
}

impl Editor<'_> {
    /// Calls `edit` before each instruction is passed, so that what it adds comes ahead of that instruction.
    pub fn walk(unit: &mut Unit, mut edit: impl FnMut(&mut Editor, Inst)) -> Bits {
        let invariants = Invariants::new(unit);
        let mut editor = Editor {
            bits: Bits::new(unit.max_threads),
            structure: &unit.structure,
            block: Block::ENTRY,
            origin: unit.function.blocks[Block::ENTRY].origin,
            defined_in: SecondaryMap::with_default(Block::ENTRY),
            available: FxHashMap::default(),
            function: &mut unit.function,
        };
        for &block in &unit.structure.loops.layout {
            editor.block = block;
            editor.function.blocks[block].params.iter().for_each(|&param| editor.defined_in[param] = block);
            for inst in std::mem::take(&mut editor.function.blocks[block].insts) {
                editor.origin = editor.function.insts[inst].origin;
                edit(&mut editor, inst);
                let home = invariants.as_ref().map_or(block, |invariants| {
                    let data = &editor.function.insts[inst];
                    let sources: SmallVec<[Block; 4]> = data.args.iter().map(|&arg| editor.defined_in[arg]).collect();
                    invariants.home(editor.structure, editor.function, data, block, &sources)
                });
                editor.place(inst, home);
            }
        }
        editor.bits
    }

    fn place(&mut self, inst: Inst, block: Block) {
        self.function.blocks[block].insts.push(inst);
        let data = &self.function.insts[inst];
        data.results.iter().for_each(|&result| self.defined_in[result] = block);
        self.bits.learn(self.function, data);
        if let (Op::Offset | Op::Binary(_) | Op::Convert(_), &[result]) = (data.op, &data.results[..])
            && !self.function.ty(result).is_float()
        {
            self.available.insert(expression(data.op, &data.args, self.function.ty(result)), result);
        }
    }

    pub fn value(&mut self, op: Op, args: &[Value], ty: Type) -> Value {
        let reaches = |value: &Value| self.structure.dominators.dominates(self.defined_in[*value], self.block);
        if let Some(value) = self.available.get(&expression(op, args, ty)).copied().filter(reaches) {
            return value;
        }
        let sources = [args[0], args[args.len() - 1]].map(|arg| self.defined_in[arg]);
        let inst = self.function.add_inst(op, Flags::default(), args, &[ty], self.origin);
        self.place(inst, self.structure.hoisted(self.block, &sources));
        self.function.insts[inst].results[0]
    }

    pub fn offset(&mut self, pointer: Value, bytes: Value) -> Value {
        self.value(Op::Offset, &[pointer, bytes], self.function.ty(pointer))
    }
}

fn expression(op: Op, args: &[Value], ty: Type) -> Expression {
    match (op, args) {
        (Op::Binary(Binary::Add | Binary::Mul), &[a, b]) => (op, a.min(b), Some(a.max(b)), ty),
        _ => (op, args[0], args.get(1).copied(), ty),
    }
}
