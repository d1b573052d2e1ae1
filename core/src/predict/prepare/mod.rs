//! The back end's own passes over the IR, which come between the optimiser and instruction selection.
//!
//! They work on a copy that is only ever priced: it keeps the kernel's dataflow, and need not run.

mod angles;
mod bits;
mod editor;
mod indices;
mod invariants;
mod merge;
mod neighbours;
mod offsets;
mod pairs;
mod shader;
mod sink;
mod strides;
mod writes;

use cranelift_entity::{EntitySet, SecondaryMap};

pub use self::bits::Bits;
use self::editor::Editor;
pub use self::writes::{Writes, alias_type, types_may_alias};

use super::{Backend, Budget, Compiler};
use crate::analysis::alias::Aliases;
use crate::ir::*;
use crate::target::Target;

/// Those that not every compiler has.
#[derive(Clone, Copy)]
pub struct Passes {
    /// It splits the sums in indices, and derives one address from another.
    pub derives_neighbours: bool,
    pub pairs_floats: bool,
}

/// The control flow of a function, which no pass here changes.
pub struct Structure {
    pub cfg: Cfg,
    pub loops: Loops,
    pub dominators: Dominators,
    /// The loops that hold others.
    outer: EntitySet<Loop>,
}

impl Structure {
    pub fn of(function: &Function) -> Structure {
        let cfg = Cfg::of(function);
        let loops = Loops::new(&cfg);
        let mut outer = EntitySet::new();
        outer.extend(loops.all.values().filter_map(|data| data.parent));
        Structure { loops, outer, dominators: Dominators::new(&cfg), cfg }
    }

    /// Where code for `block` runs once it is hoisted out of the loops that hold none of `sources`.
    pub fn hoisted(&self, block: Block, sources: &[Block]) -> Block {
        let invariant = |&id: &Loop| sources.iter().all(|&source| !self.loops.contains(id, source));
        let outermost = self.loops.around(block).take_while(invariant).map_while(|id| self.preheader(id)).last();
        outermost.unwrap_or(block)
    }

    pub fn is_innermost(&self, id: Loop) -> bool {
        !self.outer.contains(id)
    }

    pub fn preheader(&self, id: Loop) -> Option<Block> {
        let data = &self.loops.all[id];
        self.dominators.parent(data.header).filter(|_| data.natural)
    }

    /// The last block that every path to `a` and to `b` passes.
    pub fn common_dominator(&self, a: Block, b: Block) -> Block {
        let (earlier, later) = if self.cfg.rank(a) < self.cfg.rank(b) { (a, b) } else { (b, a) };
        let mut above = std::iter::successors(Some(earlier), |&block| self.dominators.parent(block));
        above.find(|&block| self.dominators.dominates(block, later)).unwrap_or(Block::ENTRY)
    }
}

/// A function on its way through the back end.
pub struct Unit<'a> {
    pub compiler: &'a Compiler,
    pub module: &'a Module,
    /// Absent for a function that is called.
    pub kernel: Option<&'a Kernel>,
    pub target: Target,
    pub max_threads: u32,
    pub function: Function,
    pub structure: Structure,
    /// The parameters that are read, each with the block that loads it where they are a kernel's.
    pub arguments: Vec<(Value, Block)>,
    /// Parameters of blocks that lie side by side, for packed instructions.
    pub paired_params: Vec<[Value; 2]>,
    pub is_paired: bool,
}

impl<'a> Unit<'a> {
    pub(super) fn new(backend: &Backend<'a>, kernel: Option<&'a Kernel>, function: &Function) -> Unit<'a> {
        let Backend { compiler, module, target, budget: Budget { max_threads, .. }, .. } = *backend;
        let (structure, function) = (Structure::of(function), function.to_edit());
        let (arguments, paired_params, is_paired) = Default::default();
        Unit { compiler, module, kernel, target, max_threads, function, structure, arguments, paired_params, is_paired }
    }

    /// Runs the passes, and gives what is then known about pointers and integers.
    pub fn prepare(&mut self) -> (Aliases, Bits) {
        let Unit { compiler, target, .. } = *self;
        if compiler.passes.derives_neighbours {
            indices::split(self);
        }
        if strides::has_steps_to_hoist(self) {
            Editor::walk(self, |_, _| {});
        }
        let (mut strides, mut angles) = (strides::Strides::new(self), angles::Angles::default());
        let mut neighbours = neighbours::Neighbours::default();
        let mut editor = Editor::walk(self, |editor, inst| {
            angles.split(editor, inst, compiler.library);
            if compiler.passes.derives_neighbours {
                neighbours.derive(editor, inst);
            }
            strides.visit(editor, inst);
            offsets::legalise(editor, inst, target.gpu.offset_bits);
        });
        strides.finish(&mut editor);
        let bits = editor.bits;
        let aliases = Aliases::new(self.module, &self.function, self.kernel);
        sink::towards_uses(self, &aliases);
        merge::neighbours(self, &aliases, &bits);
        sink::towards_uses(self, &aliases);
        if target.gpu.packed_f32 && compiler.passes.pairs_floats {
            pairs::floats(self);
        }
        (aliases, bits)
    }

    pub fn insts(&self) -> impl Iterator<Item = &InstData> {
        self.function.insts_in(&self.structure.loops.layout)
    }

    /// How often each value is read.
    pub fn use_counts(&self) -> SecondaryMap<Value, u32> {
        let mut counts = side_table(self.function.values.len());
        let exits = self.structure.loops.layout.iter().flat_map(|&block| self.function.blocks[block].exit.args());
        self.insts().flat_map(|inst| inst.args.iter().copied()).chain(exits).for_each(|value| counts[value] += 1);
        counts
    }
}
