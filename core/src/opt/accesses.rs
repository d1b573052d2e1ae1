//! Rules for instructions that touch memory or call: constant distances move into the access, loads
//! from immutable globals become constants, and a choice between variables becomes a choice between values.

use super::promote::reinterpretation;
use super::simplify::{Simplifier, Stage};
use crate::ir::*;

/// The back end turns a copy or fill of up to this many bytes into plain accesses, and a longer one into a loop.
const INLINE_COPY_BYTES: u64 = 1024;

impl Simplifier<'_> {
    pub fn visit_effect(&mut self, inst: Inst) {
        let replaced = match self.body.insts[inst].op {
            Op::Load(access) => {
                let (pointer, access) = self.absorb_distance(inst, access);
                self.body.insts[inst].op = Op::Load(access);
                !access.volatile && (self.load_constant(inst, pointer, access).is_some() || self.through_select(inst))
            }
            Op::Store(access) => {
                let (_, access) = self.absorb_distance(inst, access);
                self.body.insts[inst].op = Op::Store(access);
                let is_unset = |&value: &Value| self.body.def(value) == Def::Undef;
                !access.volatile && (self.body.insts[inst].args[1..].iter().all(is_unset) || self.through_select(inst))
            }
            Op::Copy | Op::Fill if self.stage == Stage::Late => self.spread_copy(inst).is_some(),
            Op::CallIndirect => {
                if let Def::Function(callee) = self.body.def(self.body.insts[inst].args[0]) {
                    self.body.insts[inst].op = Op::Call(callee);
                    self.body.insts[inst].args.remove(0);
                    self.folded.call = true;
                }
                false
            }
            _ => false,
        };
        if !replaced {
            self.insts.push(inst);
        }
    }

    /// Strips the address of constant offsets and of casts to the generic space.
    fn absorb_distance(&mut self, inst: Inst, mut access: Access) -> (Value, Access) {
        let mut pointer = self.body.insts[inst].args[0];
        loop {
            if let Some((base, bytes)) = self.body.with_constant(pointer, Op::Offset)
                && let Some(offset) =
                    i32::try_from(bytes as i64).ok().and_then(|bytes| access.offset.checked_add(bytes))
            {
                (pointer, access.offset) = (base, offset);
            } else if let Some([typed]) = self.body.operands(pointer, Op::Convert(Convert::Space))
                && self.body.ty(pointer) == Type::Ptr(Space::Generic)
            {
                pointer = typed;
            } else {
                self.body.insts[inst].args[0] = pointer;
                return (pointer, access);
            }
        }
    }

    fn load_constant(&mut self, inst: Inst, pointer: Value, access: Access) -> Option<()> {
        let Def::Global(global) = self.body.def(pointer) else { return None };
        let global = Some(&self.module.globals[global]).filter(|global| global.immutable)?;
        let mut offset = u32::try_from(access.offset).ok()?;
        let mut loaded = Vec::new();
        for &result in &self.body.insts[inst].results {
            let ty = self.body.ty(result);
            loaded.push((result, ty, initial_value(global, offset, ty)?));
            offset += ty.bytes();
        }
        for (result, ty, def) in loaded {
            let stored = match def {
                Def::Global(global) => Type::Ptr(self.module.globals[global].space),
                _ => ty,
            };
            let value = self.body.pooled(stored, def);
            let how = if ty.space().is_some() { Convert::Space } else { reinterpretation(stored, ty) };
            let value = self.make(Op::Convert(how), &[value], ty);
            self.body.replace(result, value);
        }
        Some(())
    }

    /// An access through `c ? &a : &b` reads both variables and selects, so that they can be promoted.
    /// `std::max(x, p[i])` does too, having just read `p[i]`.
    fn through_select(&mut self, inst: Inst) -> bool {
        let InstData { op: Op::Load(access) | Op::Store(access), .. } = self.body.insts[inst] else { return false };
        let Some([condition, yes, no]) = self.body.operands(self.body.insts[inst].args[0], Op::Select) else {
            return false;
        };
        let InstData { args, results, .. } = self.body.insts[inst].clone();
        let types: Vec<Type> = results.iter().chain(&args[1..]).map(|&value| self.body.ty(value)).collect();
        let is_safe =
            |pointer| self.is_variable(pointer) || args.len() == 1 && self.was_just_read(pointer, access, &types);
        if !(is_safe(yes) && is_safe(no) && (self.is_variable(yes) || self.is_variable(no))) {
            return false;
        }
        let mut loaded = Vec::new();
        for pointer in [yes, no] {
            let old = self.add_access(Op::Load(access), &[pointer], &types);
            if results.is_empty() {
                let mut stored = Args::from_slice(&[pointer]);
                for ((&new, &old), &ty) in args[1..].iter().zip(&old).zip(&types) {
                    let arms = if pointer == yes { [condition, new, old] } else { [condition, old, new] };
                    stored.push(self.make(Op::Select, &arms, ty));
                }
                self.add_access(Op::Store(access), &stored, &[]);
            }
            loaded.push(old);
        }
        for (index, &result) in results.iter().enumerate() {
            let chosen = self.make(Op::Select, &[condition, loaded[0][index], loaded[1][index]], types[index]);
            self.body.replace(result, chosen);
        }
        true
    }

    /// A fixed place in a slot, or a choice between two.
    fn is_variable(&self, pointer: Value) -> bool {
        let is_fixed = |pointer| {
            let (root, distance) = self.body.root(pointer);
            distance.is_some() && matches!(self.body.def(root), Def::Slot(_))
        };
        is_fixed(pointer) || self.body.operands(pointer, Op::Select).is_some_and(|[_, a, b]| is_fixed(a) && is_fixed(b))
    }

    fn was_just_read(&self, pointer: Value, access: Access, types: &[Type]) -> bool {
        /// Instructions looked back over.
        const RECENT: usize = 8;
        let place = |pointer, offset: i32| {
            let (base, bytes) = self.body.with_constant(pointer, Op::Offset).unwrap_or((pointer, 0));
            (base, bytes.wrapping_add_signed(offset.into()))
        };
        self.insts.iter().rev().take(RECENT).map(|&inst| &self.body.insts[inst]).any(|load| {
            matches!(load.op, Op::Load(earlier) if place(load.args[0], earlier.offset) == place(pointer, access.offset))
                && load.results.iter().map(|&result| self.body.ty(result)).eq(types.iter().copied())
        })
    }

    fn add_access(&mut self, op: Op, args: &[Value], types: &[Type]) -> Args {
        let inst = self.body.add_inst(op, Flags::default(), args, types, self.origin);
        self.visit(inst);
        self.body.insts[inst].results.iter().map(|&result| self.body.resolve(result)).collect()
    }

    /// A short copy or fill becomes one load and one store, of dwords as far as they go.
    fn spread_copy(&mut self, inst: Inst) -> Option<()> {
        let InstData { op, args, .. } = self.body.insts[inst].clone();
        let bytes = self.body.as_constant(args[2]).filter(|bytes| (1..=INLINE_COPY_BYTES).contains(bytes))? as usize;
        let counts = [(Type::I32, bytes / 4), (Type::I16, bytes / 2 % 2), (Type::I8, bytes % 2)];
        let types: Vec<Type> = counts.into_iter().flat_map(|(ty, count)| std::iter::repeat_n(ty, count)).collect();
        let mut stored = if op == Op::Copy {
            self.add_access(Op::Load(Access::at(0)), &args[1..2], &types)
        } else {
            let pattern = self.body.fill_pattern(args[1])?;
            types.iter().map(|&ty| self.body.constant(ty, pattern)).collect()
        };
        stored.insert(0, args[0]);
        self.add_access(Op::Store(Access::at(0)), &stored, &[]);
        Some(())
    }
}

/// The scalar at `offset` of a global's initial contents, put together from bytes if need be.
fn initial_value(global: &GlobalData, offset: u32, ty: Type) -> Option<Def> {
    let end = offset.checked_add(ty.bytes()).filter(|&end| end <= global.shape.bytes())?;
    let first = global.initial.partition_point(|initial| initial.offset + initial.ty.bytes() <= offset);
    let mut bits = 0;
    for initial in global.initial[first..].iter().take_while(|initial| initial.offset < end) {
        match initial.value {
            Def::Const(part) if initial.offset >= offset => bits |= part << (8 * (initial.offset - offset)),
            Def::Const(part) => bits |= part >> (8 * (offset - initial.offset)),
            address => {
                return (initial.offset == offset && initial.ty == ty && ty.space().is_some()).then_some(address);
            }
        }
    }
    Some(Def::Const(bits & ty.mask()))
}
