//! A function: its blocks, instructions, values and variables.

use std::rc::Rc;

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Flags, FuncId, Global, Op, Outline, Shape, Space, Type};
use crate::source::Span;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);
entity_impl!(Value, "v");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Inst(u32);
entity_impl!(Inst, "inst");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Block(u32);
entity_impl!(Block, "block");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Slot(u32);
entity_impl!(Slot, "slot");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Origin(u32);
entity_impl!(Origin, "origin");

impl Block {
    /// Where a function starts. Its parameters are the function's, and no edge leads to it.
    pub const ENTRY: Block = Block(0);
}

pub type Args = SmallVec<[Value; 4]>;

/// What `value` gives for each place. A short list is put together in registers, which takes a fraction of the
/// time of collecting or copying it.
#[inline(always)]
pub fn args_from(length: usize, mut value: impl FnMut(usize) -> Value) -> Args {
    #[cold]
    fn long(length: usize, value: &mut dyn FnMut(usize) -> Value) -> Args {
        (0..length).map(value).collect()
    }
    if length > 4 {
        return long(length, &mut value);
    }
    let mut short = |place: usize| if place < length { value(place) } else { Value(0) };
    Args::from_buf_and_len([short(0), short(1), short(2), short(3)], length)
}

#[inline(always)]
pub fn args_of(values: &[Value]) -> Args {
    args_from(values.len(), |place| values[place])
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ValueData {
    pub ty: Type,
    pub def: Def,
}

/// Where a value comes from. Only results and parameters belong to a place in the function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Def {
    Result(Inst),
    Param(Block),
    /// Its bits, with those above the type's width clear.
    Const(u64),
    /// What a variable holds before it is written.
    Undef,
    /// The address of a local variable.
    Slot(Slot),
    Global(Global),
    Function(FuncId),
}

#[derive(Clone, Debug)]
pub struct InstData {
    pub op: Op,
    pub flags: Flags,
    pub args: Args,
    pub results: Args,
    pub origin: Origin,
}

#[derive(Clone, Debug)]
pub struct BlockData {
    pub params: Vec<Value>,
    pub insts: Vec<Inst>,
    pub exit: Exit,
    /// The source of the exit.
    pub origin: Origin,
    /// On a loop's header: what `#pragma unroll` asks.
    pub unroll: Unroll,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unroll {
    #[default]
    Unstated,
    Fully,
    /// `By(1)` forbids unrolling.
    By(u32),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Exit {
    Jump(Edge),
    /// Takes the first edge where the condition holds.
    Branch(Value, [Edge; 2]),
    Return(Args),
    #[default]
    Unreachable,
}

/// A way into a block, with a value for each of its parameters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    pub to: Block,
    pub args: Args,
}

impl From<Block> for Edge {
    fn from(to: Block) -> Edge {
        Edge { to, args: Args::new() }
    }
}

impl Exit {
    pub fn edges(&self) -> &[Edge] {
        match self {
            Exit::Jump(edge) => std::slice::from_ref(edge),
            Exit::Branch(_, edges) => edges,
            Exit::Return(_) | Exit::Unreachable => &[],
        }
    }

    pub fn edges_mut(&mut self) -> &mut [Edge] {
        match self {
            Exit::Jump(edge) => std::slice::from_mut(edge),
            Exit::Branch(_, edges) => edges,
            Exit::Return(_) | Exit::Unreachable => &mut [],
        }
    }

    /// The condition or the returned values: what the exit reads, its edges aside.
    pub fn operands(&self) -> &[Value] {
        match self {
            Exit::Branch(condition, _) => std::slice::from_ref(condition),
            Exit::Return(values) => values,
            Exit::Jump(_) | Exit::Unreachable => &[],
        }
    }

    /// Every value that the exit reads.
    pub fn args(&self) -> impl Iterator<Item = Value> {
        self.operands().iter().chain(self.edges().iter().flat_map(|edge| &edge.args)).copied()
    }

    pub fn args_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let (operands, edges): (&mut [Value], &mut [Edge]) = match self {
            Exit::Jump(edge) => (&mut [], std::slice::from_mut(edge)),
            Exit::Branch(condition, edges) => (std::slice::from_mut(condition), edges),
            Exit::Return(values) => (values, &mut []),
            Exit::Unreachable => (&mut [], &mut []),
        };
        operands.iter_mut().chain(edges.iter_mut().flat_map(|edge| &mut edge.args))
    }
}

/// A local variable, or a temporary that needs an address.
#[derive(Clone, Debug)]
pub struct SlotData {
    pub name: Option<Rc<str>>,
    pub shape: Rc<Shape>,
    pub span: Span,
    /// Scopes around the declaration. A value that several variables hold is named for the outermost.
    pub depth: u32,
}

/// The source of an instruction. For macro text that is the invocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OriginData {
    pub span: Span,
    /// The call through which this text was inlined.
    pub caller: Option<Origin>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Inline {
    #[default]
    Unstated,
    Always,
    Never,
}

#[derive(Clone, Debug)]
pub struct Function {
    /// As the source would name it: `ns::gemm<float, 8>`.
    pub name: String,
    /// The name in its definition.
    pub span: Span,
    pub inline: Inline,
    pub returns: Vec<Type>,
    /// Blocks that the entry does not reach, and instructions in no block, are garbage.
    pub blocks: PrimaryMap<Block, BlockData>,
    pub insts: PrimaryMap<Inst, InstData>,
    pub values: PrimaryMap<Value, ValueData>,
    /// What the source calls a value: `acc[3][2]`.
    pub names: SecondaryMap<Value, Option<Rc<str>>>,
    pub slots: PrimaryMap<Slot, SlotData>,
    pub origins: PrimaryMap<Origin, OriginData>,
    /// Holds for the as-written form alone.
    pub outline: Rc<Outline>,
    pool: FxHashMap<ValueData, Value>,
}

impl Function {
    /// A function with an empty entry block.
    pub fn new(name: String, span: Span) -> Function {
        let mut function = Function {
            name,
            span,
            inline: Inline::default(),
            returns: Vec::new(),
            blocks: PrimaryMap::new(),
            insts: PrimaryMap::new(),
            values: PrimaryMap::new(),
            names: SecondaryMap::new(),
            slots: PrimaryMap::new(),
            origins: PrimaryMap::new(),
            outline: Rc::default(),
            pool: FxHashMap::default(),
        };
        let origin = function.origins.push(OriginData { span, caller: None });
        function.add_block(origin);
        function
    }

    /// Makes room for so many more instructions, since growing a large table copies it into fresh pages.
    pub fn reserve(&mut self, insts: usize) {
        self.insts.reserve(insts);
        self.values.reserve(insts + insts / 2);
    }

    /// A copy with room to grow to twice the size.
    pub fn to_edit(&self) -> Function {
        fn roomy<K: EntityRef, V>(items: impl ExactSizeIterator<Item = V>) -> PrimaryMap<K, V> {
            let mut all = Vec::with_capacity(2 * items.len());
            all.extend(items);
            all.into()
        }
        let copy = |inst: &InstData| InstData { args: args_of(&inst.args), results: args_of(&inst.results), ..*inst };
        Function {
            name: self.name.clone(),
            returns: self.returns.clone(),
            blocks: roomy(self.blocks.values().cloned()),
            insts: roomy(self.insts.values().map(copy)),
            values: roomy(self.values.values().copied()),
            names: self.names.clone(),
            slots: self.slots.clone(),
            origins: roomy(self.origins.values().copied()),
            outline: self.outline.clone(),
            pool: self.pool.clone(),
            ..*self
        }
    }

    pub fn add_block(&mut self, origin: Origin) -> Block {
        let (params, insts) = (Vec::new(), Vec::new());
        self.blocks.push(BlockData { params, insts, exit: Exit::Unreachable, origin, unroll: Unroll::Unstated })
    }

    pub fn add_param(&mut self, block: Block, ty: Type) -> Value {
        let param = self.values.push(ValueData { ty, def: Def::Param(block) });
        self.blocks[block].params.push(param);
        param
    }

    /// Makes an instruction and its results. The caller puts it in a block.
    pub fn add_inst(&mut self, op: Op, flags: Flags, args: &[Value], types: &[Type], origin: Origin) -> Inst {
        let (def, first) = (Def::Result(self.insts.next_key()), self.values.len());
        types.iter().for_each(|&ty| _ = self.values.push(ValueData { ty, def }));
        let results = args_from(types.len(), |place| Value::new(first + place));
        self.insts.push(InstData { op, flags, args: args_of(args), results, origin })
    }

    /// Makes a variable and gives its address.
    pub fn add_slot(&mut self, slot: SlotData) -> Value {
        let slot = self.slots.push(slot);
        self.values.push(ValueData { ty: Type::Ptr(Space::Private), def: Def::Slot(slot) })
    }

    /// The one value of this function for a constant, `Undef`, or the address of a global or function.
    pub fn pooled(&mut self, ty: Type, def: Def) -> Value {
        let data = ValueData { ty, def };
        *self.pool.entry(data).or_insert_with(|| self.values.push(data))
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.pooled(ty, Def::Const(bits & ty.mask()))
    }

    pub fn params(&self) -> &[Value] {
        &self.blocks[Block::ENTRY].params
    }

    pub fn ty(&self, value: Value) -> Type {
        self.values[value].ty
    }

    pub fn def(&self, value: Value) -> Def {
        self.values[value].def
    }

    pub fn as_constant(&self, value: Value) -> Option<u64> {
        match self.def(value) {
            Def::Const(bits) => Some(bits),
            _ => None,
        }
    }

    /// The instruction that gives `value`, if one does.
    pub fn producer(&self, value: Value) -> Option<&InstData> {
        match self.def(value) {
            Def::Result(inst) => Some(&self.insts[inst]),
            _ => None,
        }
    }

    /// The operands of the instruction that gives `value`, if that is an `op`.
    #[inline]
    pub fn operands<const N: usize>(&self, value: Value, op: Op) -> Option<[Value; N]> {
        self.producer(value).filter(|inst| inst.op == op)?.args[..].try_into().ok()
    }

    /// `value` as `x OP constant`.
    #[inline]
    pub fn with_constant(&self, value: Value, op: Op) -> Option<(Value, u64)> {
        let [x, constant] = self.operands(value, op)?;
        Some((x, self.as_constant(constant)?))
    }

    /// The functions that it calls by name, once for each call.
    pub fn callees(&self) -> impl Iterator<Item = FuncId> {
        self.insts.values().filter_map(|inst| if let Op::Call(id) = inst.op { Some(id) } else { None })
    }

    /// The functions and globals whose address it takes, then the functions that it calls.
    pub fn references(&self) -> impl Iterator<Item = Def> {
        let addresses = self.values.values().map(|value| value.def);
        addresses
            .filter(|def| matches!(def, Def::Function(_) | Def::Global(_)))
            .chain(self.callees().map(Def::Function))
    }

    /// The instructions of `blocks`, in order.
    pub fn insts_in<'a>(&'a self, blocks: &'a [Block]) -> impl Iterator<Item = &'a InstData> {
        blocks.iter().flat_map(|&block| &self.blocks[block].insts).map(|&inst| &self.insts[inst])
    }

    /// A block's parameters, then the results of its instructions.
    pub fn defined_in(&self, block: Block) -> impl Iterator<Item = Value> {
        let data = &self.blocks[block];
        data.params.iter().chain(data.insts.iter().flat_map(|&inst| &self.insts[inst].results)).copied()
    }

    /// The text at `origin`, then each call that it was inlined through, outwards.
    pub fn call_chain(&self, origin: Origin) -> impl Iterator<Item = Span> {
        std::iter::successors(Some(origin), |&origin| self.origins[origin].caller).map(|at| self.origins[at].span)
    }
}
