//! Gives an address that moves by a fixed stride a register of its own, which is stepped each time
//! round the loop. After LLVM's loop strength reduction, which treats only innermost loops.
//!
//! Where the index cannot wrap, the whole 64-bit address is stepped. Elsewhere the 32-bit index is.

use cranelift_entity::SecondaryMap;

use super::Unit;
use super::editor::Editor;
use crate::ir::*;

/// Values that get a register each for one constant stride. LLVM derives any more from a counter that they share.
const STEPPED_ALIKE: usize = 3;

/// A value that is `start + iteration * step`, both of which are computed before the loop.
#[derive(Clone, Copy)]
struct Stride {
    within: Loop,
    start: Value,
    step: Value,
    /// It cannot wrap as a signed number, so it still has a stride once it is widened.
    exact: bool,
    /// It takes more than adding a constant to get it from one of the loop's own counters.
    derived: bool,
}

pub struct Strides {
    uses: SecondaryMap<Value, u32>,
    strides: SecondaryMap<Value, Option<Stride>>,
    /// The loop parameter that stands for a value.
    stepped: SecondaryMap<Value, Option<Value>>,
    /// The new parameters, in order.
    added: Vec<(Value, Stride)>,
}

/// The loop around `block`, with its preheader and its one latch, if no other loop lies inside it.
fn innermost(editor: &Editor, block: Block) -> Option<(Loop, Block, Block)> {
    let (cfg, loops) = (&editor.structure.cfg, &editor.structure.loops);
    let id = loops.around(block).next().filter(|&id| editor.structure.is_innermost(id))?;
    let &[preheader, latch] = cfg.predecessors(loops.all[id].header) else { return None };
    (Some(preheader) == editor.structure.preheader(id)).then_some((id, preheader, latch))
}

fn edge_into(function: &mut Function, from: Block, header: Block) -> Option<&mut Edge> {
    function.blocks[from].exit.edges_mut().iter_mut().find(|edge| edge.to == header)
}

impl Strides {
    pub fn new(unit: &Unit) -> Strides {
        let uses = if unit.structure.loops.all.is_empty() { SecondaryMap::new() } else { unit.use_counts() };
        Strides { uses, strides: SecondaryMap::new(), stepped: SecondaryMap::new(), added: Vec::new() }
    }

    pub fn visit(&mut self, editor: &mut Editor, inst: Inst) {
        let Some((id, ..)) = innermost(editor, editor.block) else { return };
        let data = editor.function.insts[inst].clone();
        if let Some(stride) = self.of_result(editor, id, &data) {
            self.strides[data.results[0]] = Some(stride);
            return;
        }
        let forms_address =
            matches!(data.op, Op::Load(_) | Op::Store(_) | Op::Convert(Convert::SignExtend | Convert::ZeroExtend));
        if forms_address && let Some(reduced) = self.reduce(editor, id, data.args[0]) {
            editor.function.insts[inst].args[0] = reduced;
        }
    }

    /// Closes each new parameter's cycle.
    pub fn finish(self, editor: &mut Editor) {
        for (param, stride) in self.added {
            let header = editor.structure.loops.all[stride.within].header;
            let Some((_, preheader, latch)) = innermost(editor, header) else { continue };
            editor.block = latch;
            let next = editor.sum(param, stride.step);
            for (from, value) in [(preheader, stride.start), (latch, next)] {
                edge_into(editor.function, from, header).into_iter().for_each(|edge| edge.args.push(value));
            }
        }
    }

    /// What to read in place of `value`.
    fn reduce(&mut self, editor: &mut Editor, id: Loop, value: Value) -> Option<Value> {
        let stride = self.strides[value].filter(|stride| stride.within == id && stride.derived)?;
        if let Some(InstData { op: Op::Offset | Op::Binary(Binary::Add), args, .. }) = editor.function.producer(value)
            && let [base, constant] = args[..]
            && editor.function.as_constant(constant).is_some()
        {
            return self.reduce(editor, id, base).map(|base| editor.sum(base, constant));
        }
        let is_fixed = editor.function.as_constant(stride.step).is_some();
        // A step in a register counts against each value that takes it, so arrays that are indexed alike share one.
        if let Some([base, bytes]) = editor.function.operands(value, Op::Offset)
            && editor.is_invariant(id, base)
            && !is_fixed
            && self.uses[bytes] > 1
        {
            return self.reduce(editor, id, bytes).map(|bytes| editor.sum(base, bytes));
        }
        let alike = self
            .added
            .iter()
            .rev()
            .take_while(|(_, other)| other.within == id)
            .filter(|(_, other)| other.step == stride.step);
        if self.stepped[value].is_none() && alike.count() >= if is_fixed { STEPPED_ALIKE } else { 1 } {
            return None;
        }
        Some(*self.stepped[value].get_or_insert_with(|| {
            let param = editor.add_param(editor.structure.loops.all[id].header, editor.function.ty(value));
            self.added.push((param, stride));
            param
        }))
    }

    /// `value` as a stride, with a step of zero where the loop does not change it.
    fn of(&mut self, editor: &mut Editor, id: Loop, value: Value) -> Option<Stride> {
        if editor.is_invariant(id, value) {
            let ty = editor.function.ty(value);
            let step = editor.function.constant(if ty.is_int() { ty } else { Type::I64 }, 0);
            return Some(Stride {
                within: id,
                start: value,
                step,
                exact: true,
                derived: editor.function.as_constant(value).is_none(),
            });
        }
        self.strides[value].or_else(|| counter(editor, id, value))
    }

    fn of_result(&mut self, editor: &mut Editor, id: Loop, inst: &InstData) -> Option<Stride> {
        use Binary::*;
        let is_linear = matches!(
            inst.op,
            Op::Offset | Op::Binary(Add | Sub | Mul | Shl) | Op::Convert(Convert::SignExtend | Convert::ZeroExtend)
        );
        if !is_linear || inst.args.iter().all(|&arg| editor.is_invariant(id, arg)) {
            return None;
        }
        let (ty, a) = (editor.function.ty(inst.results[0]), self.of(editor, id, inst.args[0])?);
        if let Op::Convert(how) = inst.op {
            let natural = editor.function.as_constant(a.start).is_some() && !a.derived;
            let step = (a.exact && (how == Convert::SignExtend || natural))
                .then(|| editor.value(Op::Convert(Convert::SignExtend), &[a.step], ty))?;
            return Some(Stride { start: editor.value(inst.op, &[a.start], ty), step, derived: true, ..a });
        }
        let b = self.of(editor, id, inst.args[1])?;
        let step_type = editor.function.ty(b.step);
        let step = match inst.op {
            Op::Offset => editor.sum(a.step, b.step),
            Op::Binary(Add | Sub) => editor.value(inst.op, &[a.step, b.step], step_type),
            _ if editor.is_invariant(id, inst.args[1]) => editor.value(inst.op, &[a.step, b.start], step_type),
            Op::Binary(Mul) if editor.is_invariant(id, inst.args[0]) => {
                editor.value(inst.op, &[b.step, a.start], step_type)
            }
            _ => return None,
        };
        let (scales, exact) =
            (matches!(inst.op, Op::Binary(Mul | Shl)), a.exact && b.exact && inst.flags.no_signed_wrap);
        let scales_by_variable = scales && inst.args.iter().all(|&arg| editor.function.as_constant(arg).is_none());
        // LLVM seldom proves that a stride which is not a constant cannot wrap.
        let exact = exact && !scales_by_variable;
        Some(Stride {
            within: id,
            start: editor.value(inst.op, &[a.start, b.start], ty),
            step,
            exact,
            derived: a.derived || b.derived || scales,
        })
    }
}

/// `value` as one of the loop's own counters: a parameter that goes up by an invariant.
fn counter(editor: &mut Editor, id: Loop, value: Value) -> Option<Stride> {
    let header = editor.structure.loops.all[id].header;
    let (_, preheader, latch) =
        innermost(editor, header).filter(|_| editor.function.def(value) == Def::Param(header))?;
    let place = editor.function.blocks[header].params.iter().position(|&param| param == value)?;
    let start = *edge_into(editor.function, preheader, header)?.args.get(place)?;
    let next = *edge_into(editor.function, latch, header)?.args.get(place)?;
    let increment =
        editor.function.producer(next).filter(|it| matches!(it.op, Op::Offset | Op::Binary(Binary::Add)))?;
    let step = increment.args[usize::from(increment.args[0] == value)];
    let counts = increment.args.contains(&value) && editor.is_invariant(id, step);
    counts.then_some(Stride { within: id, start, step, exact: increment.flags.no_signed_wrap, derived: false })
}

/// Whether a counter may go up by a value that its loop still computes, as in `i += gridDim.x * blockDim.x`. Such a step
/// comes after the counter's uses, so it has to be hoisted before they are looked at.
pub fn has_steps_to_hoist(Unit { function, structure, .. }: &Unit) -> bool {
    let steps_by_result = |latch: Block, header: Block| {
        let edges = function.blocks[latch].exit.edges().iter().filter(|edge| edge.to == header);
        edges.flat_map(|edge| function.blocks[header].params.iter().zip(&edge.args)).any(|(param, &next)| {
            let terms = function.operands::<2>(next, Op::Binary(Binary::Add)).or(function.operands(next, Op::Offset));
            terms.is_some_and(|terms| terms.contains(param) && terms.iter().any(|&it| function.producer(it).is_some()))
        })
    };
    let mut headers = structure.loops.all.iter().filter(|&(id, _)| structure.is_innermost(id)).map(|(_, it)| it.header);
    headers.any(|header| structure.cfg.predecessors(header).iter().any(|&latch| steps_by_result(latch, header)))
}
