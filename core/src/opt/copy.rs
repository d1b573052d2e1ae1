//! Copies code from one function to another: to inline it, or to leave its garbage behind.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::{SmallVec, smallvec};

use super::body::{Body, INLINED};
use crate::ir::*;

/// By the index of the original. Most callees are tiny.
type Copies<T> = SmallVec<[PackedOption<T>; 8]>;

/// Definitions must be copied before their uses.
pub struct Importer<'a> {
    source: &'a Function,
    /// The call that the source is inlined through.
    caller: Option<Origin>,
    values: Copies<Value>,
    origins: Copies<Origin>,
    blocks: SecondaryMap<Block, PackedOption<Block>>,
}

impl<'a> Importer<'a> {
    pub fn new(source: &'a Function, caller: Option<Origin>) -> Importer<'a> {
        let (values, origins) =
            (smallvec![None.into(); source.values.len()], smallvec![None.into(); source.origins.len()]);
        Importer { source, caller, values, origins, blocks: SecondaryMap::new() }
    }

    /// Makes `new` the copy of `old`.
    pub fn bind(&mut self, into: &mut Body, old: Value, new: Value) {
        self.values[old.index()] = new.into();
        if let Some(name) = &self.source.names[old]
            && into.may_name(new, INLINED)
        {
            into.set_name(new, name.clone(), INLINED);
        }
    }

    pub fn value(&mut self, into: &mut Body, old: Value) -> Value {
        self.values[old.index()].expand().unwrap_or_else(|| {
            let ValueData { ty, def } = self.source.values[old];
            let new = match def {
                Def::Slot(slot) => {
                    let slot = &self.source.slots[slot];
                    let depth = if self.caller.is_some() { slot.depth.saturating_add(INLINED) } else { slot.depth };
                    into.add_slot(SlotData { depth, ..slot.clone() })
                }
                _ => into.pooled(ty, def),
            };
            self.values[old.index()] = new.into();
            new
        })
    }

    fn origin(&mut self, into: &mut Body, old: Origin) -> Origin {
        self.origins[old.index()].expand().unwrap_or_else(|| {
            let OriginData { span, caller } = self.source.origins[old];
            let caller = caller.map(|caller| self.origin(into, caller)).or(self.caller);
            let new = into.origins.push(OriginData { span, caller });
            self.origins[old.index()] = new.into();
            new
        })
    }

    pub fn insts(&mut self, into: &mut Body, block: Block, copies: &mut Vec<Inst>) {
        let source = self.source;
        let mut types = SmallVec::<[Type; 8]>::new();
        copies.reserve(source.blocks[block].insts.len());
        for inst in source.blocks[block].insts.iter().map(|&inst| &source.insts[inst]) {
            let mut args = args_of(&inst.args);
            args.iter_mut().for_each(|arg| *arg = self.value(into, *arg));
            types.clear();
            types.extend(inst.results.iter().map(|&result| source.ty(result)));
            let origin = self.origin(into, inst.origin);
            let copy = into.add_inst(inst.op, inst.flags, &args, &types, origin);
            for (index, &result) in inst.results.iter().enumerate() {
                self.bind(into, result, into.insts[copy].results[index]);
            }
            copies.push(copy);
        }
    }

    /// Copies the blocks of `order`, whose first goes on the end of `entry`. A return leads to `after`, if given.
    pub fn blocks(&mut self, into: &mut Body, order: &[Block], entry: Block, after: Option<Block>) {
        let source = self.source;
        for &block in order {
            let origin = self.origin(into, source.blocks[block].origin);
            let copy = if block == Block::ENTRY { entry } else { into.add_block(origin) };
            into.blocks[copy].origin = origin;
            self.blocks[block] = copy.into();
        }
        for &block in order {
            let (data, copy) = (&source.blocks[block], self.blocks[block].unwrap());
            if block != Block::ENTRY {
                into.blocks[copy].unroll = data.unroll;
                for &param in &data.params {
                    let new = into.add_param(copy, source.ty(param));
                    self.bind(into, param, new);
                }
            }
            let mut insts = std::mem::take(&mut into.blocks[copy].insts);
            self.insts(into, block, &mut insts);
            let mut exit = data.exit.clone();
            exit.args_mut().for_each(|arg| *arg = self.value(into, *arg));
            exit.edges_mut().iter_mut().for_each(|edge| edge.to = self.blocks[edge.to].unwrap());
            if let (Exit::Return(args), Some(to)) = (&mut exit, after) {
                exit = Exit::Jump(Edge { to, args: std::mem::take(args) });
            }
            (into.blocks[copy].insts, into.blocks[copy].exit) = (insts, exit);
        }
    }
}

/// What the entry reaches, numbered in layout order.
pub fn compact(source: &Function) -> Function {
    let layout = Loops::new(&Cfg::of(source)).layout;
    let mut into = Body::new(Function::new(source.name.clone(), source.span));
    let insts = layout.iter().map(|&block| source.blocks[block].insts.len()).sum();
    into.reserve(insts);
    into.origins.reserve(source.origins.len().min(insts));
    (into.inline, into.returns) = (source.inline, source.returns.clone());
    let mut importer = Importer::new(source, None);
    for &param in source.params() {
        let new = into.add_param(Block::ENTRY, source.ty(param));
        importer.bind(&mut into, param, new);
    }
    importer.blocks(&mut into, &layout, Block::ENTRY, None);
    into.verify("compaction");
    into.function
}
