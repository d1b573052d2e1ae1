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
use crate::opt::Settings;

type Expression = (Op, Value, Option<Value>, Type);

pub struct Editor<'a> {
    pub function: &'a mut Function,
    pub bits: Bits,
    pub structure: &'a Structure,
    /// Where what is added is needed.
    pub block: Block,
    origin: Origin,
    defined_in: SecondaryMap<Value, Option<Block>>,
    available: FxHashMap<Expression, Value>,
    /// The results of hoisted instructions, and the values that such a one stands for.
    hoisted: SecondaryMap<Value, bool>,
    replaced: SecondaryMap<Value, Option<Value>>,
}

impl<'a> Editor<'a> {
    /// Calls `edit` before each instruction is passed, so that what it adds comes ahead of that instruction.
    pub fn walk(unit: &'a mut Unit, mut edit: impl FnMut(&mut Editor, Inst)) -> Editor<'a> {
        let invariants = Invariants::new(unit);
        let values = unit.function.values.len();
        let mut editor = Editor {
            bits: Bits::new(
                Settings { max_threads: unit.max_threads, wave: unit.target.wave, ..Settings::default() },
                values,
            ),
            structure: &unit.structure,
            block: Block::ENTRY,
            origin: unit.function.blocks[Block::ENTRY].origin,
            defined_in: side_table(values),
            available: FxHashMap::with_capacity_and_hasher(unit.function.insts.len() / 2, Default::default()),
            hoisted: side_table(values),
            replaced: SecondaryMap::new(),
            function: &mut unit.function,
        };
        for &block in &unit.structure.loops.layout {
            editor.block = block;
            editor.function.blocks[block].params.iter().for_each(|&param| editor.defined_in[param] = Some(block));
            for inst in std::mem::take(&mut editor.function.blocks[block].insts) {
                editor.origin = editor.function.insts[inst].origin;
                editor.function.insts[inst]
                    .args
                    .iter_mut()
                    .for_each(|arg| *arg = editor.replaced[*arg].unwrap_or(*arg));
                edit(&mut editor, inst);
                let home = invariants.as_ref().map_or(block, |invariants| {
                    let data = &editor.function.insts[inst];
                    let sources: SmallVec<[Block; 4]> = data.args.iter().map(|&arg| editor.block_of(arg)).collect();
                    invariants.home(editor.structure, editor.function, data, block, &sources)
                });
                if !editor.reuses_hoisted(inst, home) {
                    editor.place(inst, home);
                }
            }
            editor.function.blocks[block].exit.args_mut().for_each(|arg| *arg = editor.replaced[*arg].unwrap_or(*arg));
        }
        editor
    }

    fn block_of(&self, value: Value) -> Block {
        self.defined_in[value].unwrap_or(Block::ENTRY)
    }

    fn place(&mut self, inst: Inst, block: Block) {
        self.function.blocks[block].insts.push(inst);
        let data = &self.function.insts[inst];
        data.results.iter().for_each(|&result| self.defined_in[result] = Some(block));
        self.bits.learn(self.function, inst);
        if let Some((key, result)) = self.expression_of(inst) {
            self.hoisted[result] = block != self.block;
            if block != self.block || !self.function.ty(result).is_float() {
                self.available.insert(key, result);
            }
        }
    }

    fn expression_of(&self, inst: Inst) -> Option<(Expression, Value)> {
        let InstData { op, args, results, .. } = &self.function.insts[inst];
        let is_simple = matches!(op, Op::Offset | Op::Binary(_) | Op::Convert(_));
        is_simple.then(|| (expression(*op, args, self.function.ty(results[0])), results[0]))
    }

    /// Lets an instruction that has left a loop stand for `inst`, which would be in `home`. Where that
    /// loop may be skipped, the instruction moves above the test, as after GVN's removal of partial redundancy.
    fn reuses_hoisted(&mut self, inst: Inst, home: Block) -> bool {
        let Some((key, result)) = self.expression_of(inst).filter(|_| !self.structure.loops.all.is_empty()) else {
            return false;
        };
        let Some(&earlier) = self.available.get(&key).filter(|&&earlier| self.hoisted[earlier]) else { return false };
        let (dominators, from) = (&self.structure.dominators, self.block_of(earlier));
        if !dominators.dominates(from, home) {
            let is_above = |guard: &Block| {
                let reaches = |&arg: &Value| dominators.dominates(self.block_of(arg), *guard);
                self.structure.cfg.predecessors(home).contains(guard)
                    && self.function.insts[inst].args.iter().all(reaches)
            };
            let (Some(guard), Def::Result(moved)) =
                (dominators.parent(from).filter(is_above), self.function.def(earlier))
            else {
                return false;
            };
            // The old place is forgotten by giving its result to the new instruction.
            let unread = self.function.values.push(self.function.values[earlier]);
            self.function.insts[moved].results[0] = unread;
            self.function.insts[inst].results[0] = earlier;
            self.function.values[earlier].def = Def::Result(inst);
            self.place(inst, guard);
        }
        self.replaced[result] = Some(earlier);
        true
    }

    pub fn value(&mut self, op: Op, args: &[Value], ty: Type) -> Value {
        if let Some(value) = self.folded(op, args, ty).or_else(|| self.existing(op, args, ty)) {
            return value;
        }
        let inst = self.add(op, args, &[ty]);
        self.function.insts[inst].results[0]
    }

    pub fn existing(&self, op: Op, args: &[Value], ty: Type) -> Option<Value> {
        self.available.get(&expression(op, args, ty)).copied().filter(|&value| self.is_available(value))
    }

    /// Lets `result` be found as what it was written as, though it is now computed otherwise.
    pub fn remember(&mut self, op: Op, args: &[Value], result: Value) {
        self.available.insert(expression(op, args, self.function.ty(result)), result);
    }

    pub fn is_available(&self, value: Value) -> bool {
        self.defined_in[value].is_some_and(|block| self.structure.dominators.dominates(block, self.block))
    }

    /// Adds an instruction with one operand or two, whether or not there is such a one already.
    pub fn add(&mut self, op: Op, args: &[Value], types: &[Type]) -> Inst {
        let sources = [args[0], args[args.len() - 1]].map(|arg| self.block_of(arg));
        let inst = self.function.add_inst(op, Flags::default(), args, types, self.origin);
        self.place(inst, self.structure.hoisted(self.block, &sources));
        inst
    }

    fn folded(&mut self, op: Op, args: &[Value], ty: Type) -> Option<Value> {
        let constants: SmallVec<[Option<u64>; 2]> = args.iter().map(|&arg| self.function.as_constant(arg)).collect();
        match (op, &constants[..]) {
            (Op::Offset | Op::Binary(Binary::Add | Binary::Sub), [_, Some(0)])
            | (Op::Binary(Binary::Mul), [_, Some(1)])
            | (Op::Binary(Binary::Mul | Binary::Shl), [Some(0), _]) => Some(args[0]),
            (Op::Binary(Binary::Add), [Some(0), _]) | (Op::Binary(Binary::Mul), [Some(1), _] | [_, Some(0)]) => {
                Some(args[1])
            }
            _ => {
                let bits: SmallVec<[u64; 2]> = constants.into_iter().collect::<Option<_>>()?;
                eval::single(op, self.function.ty(args[0]), ty, &bits).map(|bits| self.function.constant(ty, bits))
            }
        }
    }

    /// `a + b`, where `a` is an integer or a pointer.
    pub fn sum(&mut self, a: Value, b: Value) -> Value {
        let ty = self.function.ty(a);
        self.value(if ty.is_int() { Op::Binary(Binary::Add) } else { Op::Offset }, &[a, b], ty)
    }

    pub fn add_param(&mut self, block: Block, ty: Type) -> Value {
        let param = self.function.add_param(block, ty);
        self.defined_in[param] = Some(block);
        param
    }

    /// Of a value that the walk has not reached yet, this says no.
    pub fn is_invariant(&self, id: Loop, value: Value) -> bool {
        let is_placed =
            !matches!(self.function.def(value), Def::Result(_) | Def::Param(_)) || self.defined_in[value].is_some();
        is_placed && !self.structure.loops.contains(id, self.block_of(value))
    }
}

fn expression(op: Op, args: &[Value], ty: Type) -> Expression {
    match (op, args) {
        (Op::Binary(Binary::Add | Binary::Mul), &[a, b]) => (op, a.min(b), Some(a.max(b)), ty),
        _ => (op, args[0], args.get(1).copied(), ty),
    }
}
