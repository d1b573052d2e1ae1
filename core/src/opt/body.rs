//! A function while it is being optimised: values that stand for others, and who may name a value.

use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntitySet, SecondaryMap};

use crate::ir::*;

/// Added to a scope's depth by inlining, so that any variable of the caller names a value first.
pub const INLINED: u32 = 1 << 16;

/// Steps taken from a pointer towards its object, so that long chains stay linear.
const ROOT_STEPS: usize = 32;

/// Values that the tables have room for before they are made.
const SPARE_VALUES: usize = 64;

pub struct Body {
    pub function: Function,
    /// Copies of arguments that are not to be taken apart yet; see [`super::arguments`].
    pub held_copies: Vec<Inst>,
    /// The one pass that hoists whole arms of branches has run, as it does before any loop is unrolled.
    pub has_speculated: bool,
    /// The instructions of the loops that were unrolled in this function, and their copies.
    pub unrolled: EntitySet<Inst>,
    /// The scope depth of the variable that gave each value its name.
    depths: SecondaryMap<Value, u32>,
    replacements: SecondaryMap<Value, PackedOption<Value>>,
    replaced: usize,
}

impl Deref for Body {
    type Target = Function;

    fn deref(&self) -> &Function {
        &self.function
    }
}

impl DerefMut for Body {
    fn deref_mut(&mut self) -> &mut Function {
        &mut self.function
    }
}

impl Body {
    pub fn new(mut function: Function) -> Body {
        let count = function.values.len();
        function.names.resize(count);
        let (depths, replacements) = (side_table(count), side_table(count));
        Body {
            function,
            held_copies: Vec::new(),
            has_speculated: false,
            unrolled: EntitySet::new(),
            depths,
            replacements,
            replaced: 0,
        }
    }

    /// Takes out what stands for the code of other builds.
    pub fn drop_unread(&mut self) {
        let Function { blocks, insts, outline, .. } = &mut self.function;
        if !outline.unread.is_empty() {
            blocks.values_mut().for_each(|block| block.insts.retain(|&it| !matches!(insts[it].op, Op::Unread(_))));
        }
    }

    pub fn is_straight(&self) -> bool {
        self.blocks[Block::ENTRY].exit.edges().is_empty()
    }

    /// Whether a variable at `depth` has a better claim to name `value` than any so far.
    pub fn may_name(&self, value: Value, depth: u32) -> bool {
        matches!(self.def(value), Def::Result(_) | Def::Param(_))
            && (self.names[value].is_none() || depth < self.depths[value])
    }

    /// Extends the tables to the values made since, all at once, if `value` is among those.
    fn cover(&mut self, value: Value) {
        if self.replacements.get(value).is_none() {
            let count = self.values.len() + SPARE_VALUES;
            self.function.names.resize(count);
            self.depths.resize(count);
            self.replacements.resize(count);
        }
    }

    pub fn set_name(&mut self, value: Value, name: Rc<str>, depth: u32) {
        self.cover(value);
        (self.function.names[value], self.depths[value]) = (Some(name), depth);
    }

    pub fn name_depth(&self, value: Value) -> u32 {
        self.depths[value]
    }

    pub fn share_name(&mut self, from: Value, to: Value) {
        if let Some(name) = &self.names[from]
            && self.may_name(to, self.depths[from])
        {
            self.set_name(to, name.clone(), self.depths[from]);
        }
    }

    /// From now on `new` stands for `old`. Uses change as they are resolved, and a pass resolves all before it ends.
    pub fn replace(&mut self, old: Value, new: Value) {
        let new = self.resolve(new);
        if old != new {
            self.cover(old);
            self.share_name(old, new);
            self.replacements[old] = new.into();
            self.replaced += 1;
        }
    }

    pub fn resolve(&self, value: Value) -> Value {
        follow(&self.replacements, value)
    }

    /// How often a value has been replaced, which tells a pass whether there is anything to resolve.
    pub fn replaced(&self) -> usize {
        self.replaced
    }

    pub fn resolve_inst(&mut self, inst: Inst) {
        for arg in &mut self.function.insts[inst].args {
            *arg = follow(&self.replacements, *arg);
        }
    }

    pub fn resolve_exit(&mut self, block: Block) {
        for arg in self.function.blocks[block].exit.args_mut() {
            *arg = follow(&self.replacements, *arg);
        }
    }

    pub fn resolve_blocks(&mut self, blocks: &[Block]) {
        for &block in blocks {
            let Function { blocks, insts, .. } = &mut self.function;
            for &inst in &blocks[block].insts {
                insts[inst].args.iter_mut().for_each(|arg| *arg = follow(&self.replacements, *arg));
            }
            self.resolve_exit(block);
        }
    }

    /// Makes an instruction with one result and appends it to `insts`.
    pub fn emit(&mut self, insts: &mut Vec<Inst>, op: Op, args: &[Value], ty: Type, origin: Origin) -> Value {
        let inst = self.add_inst(op, Flags::default(), args, &[ty], origin);
        insts.push(inst);
        self.insts[inst].results[0]
    }

    /// [`Body::emit`] at the end of `block`.
    pub fn append(&mut self, block: Block, op: Op, args: &[Value], ty: Type) -> Value {
        let mut insts = std::mem::take(&mut self.blocks[block].insts);
        let value = self.emit(&mut insts, op, args, ty, self.blocks[block].origin);
        self.blocks[block].insts = insts;
        value
    }

    /// The bits of memory that has been filled with `byte`, if that is a constant.
    pub fn fill_pattern(&self, byte: Value) -> Option<u64> {
        self.as_constant(byte).map(|byte| u64::from_ne_bytes([byte as u8; 8]))
    }

    pub fn never_wraps(&self, value: Value) -> bool {
        self.producer(value).is_some_and(|inst| inst.flags.no_signed_wrap)
    }

    /// What `pointer` is derived from, and how far past that it lies where the distance is constant.
    pub fn root(&self, mut pointer: Value) -> (Value, Option<i64>) {
        let mut distance = Some(0i64);
        for _ in 0..ROOT_STEPS {
            match self.producer(pointer) {
                Some(InstData { op: Op::Offset, args, .. }) => {
                    distance = distance.zip(self.as_constant(args[1])).map(|(sum, step)| sum.wrapping_add(step as i64));
                    pointer = args[0];
                }
                Some(InstData { op: Op::Convert(Convert::Space), args, .. }) => pointer = args[0],
                _ => break,
            }
        }
        (pointer, distance)
    }

    /// The edges that lead to `block`.
    pub fn incoming<'a>(&'a self, cfg: &'a Cfg, block: Block) -> impl Iterator<Item = (Block, &'a Edge)> {
        cfg.predecessors(block).chunk_by(Block::eq).flat_map(move |same| {
            let edges = self.blocks[same[0]].exit.edges().iter();
            edges.filter(move |edge| edge.to == block).map(move |edge| (same[0], edge))
        })
    }

    /// Drops the parameters of `block` that are not marked in `keep`, and their arguments.
    pub fn retain_params(&mut self, cfg: &Cfg, block: Block, keep: &[bool]) {
        let mut kept = keep.iter();
        self.blocks[block].params.retain(|_| kept.next() == Some(&true));
        for same in cfg.predecessors(block).chunk_by(Block::eq) {
            for edge in self.blocks[same[0]].exit.edges_mut().iter_mut().filter(|edge| edge.to == block) {
                let mut kept = keep.iter();
                edge.args.retain(|_| kept.next() == Some(&true));
            }
        }
    }

    /// In a debug build, checks what `pass` has left.
    pub fn verify(&self, pass: &str) {
        if cfg!(debug_assertions) {
            let faults = verify(self);
            assert!(faults.is_empty(), "after {pass}:\n{}\n{}", faults.join("\n"), self.function);
        }
    }
}

fn follow(replacements: &SecondaryMap<Value, PackedOption<Value>>, mut value: Value) -> Value {
    while let Some(next) = replacements[value].expand() {
        value = next;
    }
    value
}

/// The loops of a function that has any.
pub fn loops_of(function: &Function) -> Option<(Cfg, Loops)> {
    let cfg = Cfg::of(function);
    let loops = cfg.has_cycles().then(|| Loops::new(&cfg))?;
    Some((cfg, loops))
}
