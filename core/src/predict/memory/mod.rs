//! The form that each memory access takes on the target, and what it costs.
//!
//! Front ends emit abstract loads, stores and prefetches, masked by the branches around them. One
//! table of rules picks a form for each, as ISPC's ReplacePseudoMemoryOps does: a masked store becomes
//! a blend only where the memory is provably private, and where the target has no native form, or a
//! what-if takes it away, a loop goes over the lanes.

mod cost;
mod elements;

use std::fmt;

use cranelift_entity::SecondaryMap;
use serde::{Deserialize, Serialize};

pub use self::cost::Cost;
use super::{Home, Prediction};
use crate::analysis::Uniformity;
use crate::analysis::alias::Aliases;
use crate::analysis::pattern::{Case, Chosen, Distance, Factor, Patterns, SECTOR_BYTES, Spacing};
use crate::ir::*;
use crate::options::WhatIf;
use crate::target::Target;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Operation {
    Load,
    Store,
    Atomic,
    Prefetch,
    Call,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    /// Once for the wave, into SGPRs.
    Scalar,
    /// Every lane has the same address.
    Broadcast,
    Contiguous,
    Strided,
    Gather,
    Scatter,
    Texture,
    Lds,
    /// An element of a private array that is kept in registers.
    Register,
    Scratch,
    /// A masked store done as a load, a select and a whole store.
    Blend,
    /// A loop with a turn for each distinct value among the lanes.
    PerLane,
}

impl fmt::Display for Operation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl fmt::Display for Form {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Form::Lds => out.write_str("LDS"),
            Form::PerLane => out.write_str("per-lane loop"),
            _ => out.write_str(&format!("{self:?}").to_lowercase()),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lowered {
    pub origin: Origin,
    pub operation: Operation,
    pub form: Form,
    /// Only the lanes that took a divergent branch do it.
    pub masked: bool,
    /// For one lane.
    pub bytes: u32,
    /// The compiler can tell that all lanes have one address.
    pub uniform: bool,
    /// In the wave and the iteration where it is highest.
    pub cost: Cost,
    /// It costs less in other iterations or waves.
    pub varies: bool,
    /// The accesses beside it touch the bytes that its stride passes over.
    pub fills_stride: bool,
    /// What lanes load, or are otherwise given, on the way to the address.
    pub data: Option<Value>,
    /// What a run-time stride is made from.
    pub factor: Option<Factor>,
    /// The workgroup's shape, where that had to be guessed and bears on the address.
    pub guessed_shape: Option<[u32; 3]>,
    /// Rows of the workgroup that a wave spans.
    pub wave_rows: u32,
    /// A run-time ratio in the address was taken as 1.
    pub scaled: bool,
    /// The conditions that its pattern depends on.
    pub chosen: Chosen,
    /// Its pattern is another in a loop's later iterations than in the first.
    pub drifts: bool,
    pub lane_loop: Option<LaneLoop>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LaneLoop {
    pub most_turns: u32,
    pub instructions_a_turn: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Memory {
    Global,
    Image,
    Lds,
    Registers,
    Scratch,
    Code,
}

/// What the rules look at.
struct Facts {
    operation: Operation,
    memory: Memory,
    cost: Cost,
    fills_stride: bool,
    masked: bool,
    /// The compiler can tell that all lanes have one address.
    uniform: bool,
    /// It goes through the scalar cache.
    scalar: bool,
    provably_private: bool,
    /// NIR picks an element by comparing the index, which may then differ between lanes.
    selects_elements: bool,
    what_if: WhatIf,
}

impl Facts {
    fn writes(&self) -> bool {
        matches!(self.operation, Operation::Store | Operation::Atomic)
    }

    fn is_contiguous(&self) -> bool {
        match self.cost.spacing {
            Spacing::Same | Spacing::Packed | Spacing::Rows { .. } => true,
            // The members of a small struct, which the compiler moves together.
            Spacing::Even { stride: Distance::Bytes(stride), .. } => {
                self.fills_stride && stride.unsigned_abs() <= SECTOR_BYTES.into()
            }
            Spacing::Even { stride: Distance::RunTime, .. } => false,
            // Whole runs of neighbours, in whatever order, coalesce as one run does.
            Spacing::Irregular => self.cost.cache_lines.is_some_and(|[touched, packed]| touched <= 2 * packed),
        }
    }
}

type Rule = (fn(&Facts) -> bool, Form);

/// The first that applies wins.
const RULES: &[Rule] = &[
    (|it| it.memory == Memory::Registers && it.selects_elements, Form::Register),
    // A descriptor, a jump target and a register's number must each be in SGPRs.
    (|it| matches!(it.memory, Memory::Image | Memory::Code | Memory::Registers) && !it.uniform, Form::PerLane),
    (|it| it.memory == Memory::Image, Form::Texture),
    (|it| it.memory == Memory::Lds, Form::Lds),
    // A blend rewrites the lanes that are masked off, which is safe only where nobody else can look.
    (|it| it.operation == Operation::Store && it.masked && it.provably_private && !it.what_if.no_blends, Form::Blend),
    (|it| it.memory == Memory::Registers, Form::Register),
    (|it| it.memory == Memory::Scratch, Form::Scratch),
    (|it| it.scalar, Form::Scalar),
    (|it| matches!(it.cost.spacing, Spacing::Same | Spacing::Rows { shared: true, .. }), Form::Broadcast),
    (Facts::is_contiguous, Form::Contiguous),
    (|it| it.cost.active_lanes == Some(1), Form::Broadcast),
    // A strided access is a gather or a scatter to the hardware, so it goes when they do.
    (|it| if it.writes() { it.what_if.no_scatters } else { it.what_if.no_gathers }, Form::PerLane),
    (|it| matches!(it.cost.spacing, Spacing::Even { .. }), Form::Strided),
    (|it| it.writes(), Form::Scatter),
];

/// Dwords in an image's descriptor with its sampler's.
const DESCRIPTOR_DWORDS: u32 = 12;
/// What a turn of a per-lane loop needs besides its reads and compares: narrow the mask, do the access,
/// take those lanes out, branch.
const TURN_OVERHEAD: u32 = 4;

pub struct Request<'a> {
    pub module: &'a Module,
    pub kernel: &'a Kernel,
    pub function: &'a Function,
    pub prediction: &'a Prediction,
    pub target: Target,
    pub threads: u32,
    /// The workgroup's, where it is known.
    pub shape: Option<[u32; 3]>,
    pub what_if: WhatIf,
}

/// An access before it has a form.
struct Abstract<'a> {
    inst: &'a InstData,
    block: Block,
    operation: Operation,
    memory: Memory,
    space: Space,
    provably_private: bool,
    bytes: u32,
}

/// Every access of an optimised kernel, in order.
pub fn lower(request: &Request, cfg: &Cfg, loops: &Loops, uniformity: &Uniformity) -> Vec<Lowered> {
    let &Request { module, function, target, .. } = request;
    let accesses = collect(request, loops, uniformity);
    if accesses.is_empty() {
        return Vec::new();
    }
    let dominators = Dominators::new(cfg);
    let analysed = (function, &dominators, loops, uniformity);
    let patterns = Patterns::new(module, analysed, request.threads, request.shape, target.wave);
    let surveyed = cost::survey(&accesses, &patterns, target);
    let filling = elements::fill_their_strides(&accesses, &surveyed);
    let (masked, mut factor) = (masked_blocks(cfg, &dominators, uniformity), patterns.factors());
    let lower = |((access, worst), fills_stride): ((&Abstract, cost::Worst), bool)| {
        let Abstract { inst, operation, memory, bytes, .. } = *access;
        let (address, cost) = (inst.args[0], worst.cost);
        let uniform = uniformity.per_lane(address).is_none();
        let facts = Facts {
            operation,
            memory,
            cost,
            fills_stride,
            masked: masked[access.block],
            uniform,
            scalar: uniform
                && operation == Operation::Load
                && (access.space == Space::Constant
                    || request.prediction.scalar_loads.binary_search(&inst.origin).is_ok()),
            provably_private: access.provably_private,
            selects_elements: module.language.is_shader(),
            what_if: request.what_if,
        };
        let form = RULES.iter().find(|(applies, _)| applies(&facts)).map_or(Form::Gather, |&(_, form)| form);
        let compared = if memory == Memory::Image { DESCRIPTOR_DWORDS } else { function.ty(address).dwords() };
        let lane_loop = LaneLoop { most_turns: target.wave, instructions_a_turn: 2 * compared + TURN_OVERHEAD };
        let has_factor = matches!(cost.spacing, Spacing::Even { stride: Distance::RunTime, .. });
        Lowered {
            origin: inst.origin,
            operation,
            form,
            masked: facts.masked,
            bytes,
            uniform,
            cost,
            varies: worst.varies,
            fills_stride,
            data: patterns.data(address),
            factor: has_factor.then(|| factor(address, worst.case)).flatten(),
            guessed_shape: (request.shape.is_none() && patterns.depends_on_shape(address)).then_some(patterns.shape),
            wave_rows: target.wave.div_ceil(patterns.shape[0]),
            scaled: patterns.is_scaled(address),
            chosen: if worst.changes_in == Some(Case::Otherwise) { patterns.chosen(address) } else { Chosen::No },
            drifts: worst.changes_in == Some(Case::Later),
            lane_loop: (form == Form::PerLane).then_some(lane_loop),
        }
    };
    accesses.iter().zip(surveyed).zip(filling).map(lower).collect()
}

/// Reads of the kernel's arguments are left out.
fn collect<'a>(request: &Request<'a>, loops: &Loops, uniformity: &Uniformity) -> Vec<Abstract<'a>> {
    let &Request { module, function, .. } = request;
    let aliases = Aliases::new(module, function, Some(request.kernel));
    let describe = |(block, inst): (Block, &'a InstData)| {
        let (operation, data) = operation(inst)?;
        let address = inst.args[0];
        let object = aliases.object(module, function, address);
        let home = request.prediction.arrays.iter().find(|array| Some(array.slot) == object.slot()).map(|it| it.home);
        let memory = match (inst.op, object.space, home) {
            (Op::Image { .. }, ..) => Memory::Image,
            (Op::CallIndirect, ..) => Memory::Code,
            (_, _, Some(Home::Registers)) => Memory::Registers,
            (_, Space::Shared, _) | (_, _, Some(Home::Lds)) => Memory::Lds,
            (_, Space::Private, _) => Memory::Scratch,
            _ => Memory::Global,
        };
        let is_free = memory == Memory::Code || function.producer(address).is_some_and(|it| it.op == Op::Arguments);
        let bytes = data.iter().map(|&value| function.ty(value).bytes()).sum::<u32>().max(1);
        let (space, provably_private) = (object.space, object.slot().is_some());
        (!is_free || uniformity.per_lane(address).is_some()).then_some(Abstract {
            inst,
            block,
            operation,
            memory,
            space,
            provably_private,
            bytes,
        })
    };
    let insts = |&block: &Block| function.blocks[block].insts.iter().map(move |&id| (block, &function.insts[id]));
    loops.layout.iter().flat_map(insts).filter_map(describe).collect()
}

/// What an instruction does to memory, and the values that it carries.
fn operation(inst: &InstData) -> Option<(Operation, &[Value])> {
    Some(match inst.op {
        Op::Image { kind: Image::Store, coordinates } => {
            (Operation::Store, inst.args.get(1 + usize::from(coordinates)..)?)
        }
        Op::Load(_) | Op::Image { .. } => (Operation::Load, &inst.results),
        Op::Store(_) => (Operation::Store, &inst.args[1..]),
        Op::Atomic(_) => (Operation::Atomic, &inst.results),
        Op::Prefetch => (Operation::Prefetch, &[]),
        Op::CallIndirect => (Operation::Call, &[]),
        _ => return None,
    })
}

/// The blocks that only some of the lanes which entered the kernel may be running.
fn masked_blocks(cfg: &Cfg, dominators: &Dominators, uniformity: &Uniformity) -> SecondaryMap<Block, bool> {
    let after = Dominators::new(&cfg.reversed());
    let mut masked = cfg.side_table();
    for &block in &cfg.order {
        masked[block] = match dominators.parent(block).filter(|&above| after.dominates(block, above)) {
            Some(above) => masked[above],
            None => cfg.predecessors(block).iter().any(|&from| masked[from] || uniformity.branch_diverges(from)),
        };
    }
    masked
}
