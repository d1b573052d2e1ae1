//! The form that each memory access takes on the target, and what it costs.
//!
//! Front ends emit abstract loads, stores and prefetches, masked by the branches around them. One
//! table of rules picks a form for each, as ISPC's ReplacePseudoMemoryOps does: a masked store becomes
//! a blend only where the memory is provably private, and where the target has no native form, or a
//! what-if takes it away, a loop goes over the lanes.

use std::fmt;
use std::ops::Range;

use cranelift_entity::SecondaryMap;
use serde::{Deserialize, Serialize};

use super::{Home, Prediction};
use crate::analysis::Uniformity;
use crate::analysis::alias::Aliases;
use crate::analysis::pattern::{self, Pattern, Patterns};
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
    pub pattern: Pattern,
    /// That a wave touches, and that it would if its lanes were packed together.
    pub cache_lines: Option<[u32; 2]>,
    /// Turns that LDS needs for lanes whose addresses share a bank. 1 is no conflict.
    pub bank_ways: Option<u32>,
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

#[derive(Clone, Copy, PartialEq, Eq)]
enum Spacing {
    Same,
    Packed,
    Even,
    Irregular,
}

/// What the rules look at.
struct Facts {
    operation: Operation,
    memory: Memory,
    spacing: Spacing,
    masked: bool,
    /// The compiler can tell that all lanes have one address.
    uniform: bool,
    /// It goes through the scalar cache.
    scalar: bool,
    provably_private: bool,
    what_if: WhatIf,
}

impl Facts {
    fn writes(&self) -> bool {
        matches!(self.operation, Operation::Store | Operation::Atomic)
    }
}

type Rule = (fn(&Facts) -> bool, Form);

/// The first that applies wins.
const RULES: &[Rule] = &[
    // A descriptor, a jump target and a register's number must each be in SGPRs.
    (|it| matches!(it.memory, Memory::Image | Memory::Code | Memory::Registers) && !it.uniform, Form::PerLane),
    (|it| it.memory == Memory::Image, Form::Texture),
    (|it| it.memory == Memory::Lds, Form::Lds),
    // A blend rewrites the lanes that are masked off, which is safe only where nobody else can look.
    (|it| it.operation == Operation::Store && it.masked && it.provably_private && !it.what_if.no_blends, Form::Blend),
    (|it| it.memory == Memory::Registers, Form::Register),
    (|it| it.memory == Memory::Scratch, Form::Scratch),
    (|it| it.scalar, Form::Scalar),
    (|it| it.spacing == Spacing::Same, Form::Broadcast),
    (|it| it.spacing == Spacing::Packed, Form::Contiguous),
    // A strided access is a gather or a scatter to the hardware, so it goes when they do.
    (|it| if it.writes() { it.what_if.no_scatters } else { it.what_if.no_gathers }, Form::PerLane),
    (|it| it.spacing == Spacing::Even, Form::Strided),
    (|it| it.writes(), Form::Scatter),
];

/// Dwords in an image's descriptor with its sampler's.
const DESCRIPTOR_DWORDS: u32 = 12;
/// What a turn of a per-lane loop needs besides its reads and compares: narrow the mask, do the access,
/// take those lanes out, branch.
const TURN_OVERHEAD: u32 = 4;
const BANK_BYTES: u64 = 4;

pub struct Request<'a> {
    pub module: &'a Module,
    pub kernel: &'a Kernel,
    pub function: &'a Function,
    pub prediction: &'a Prediction,
    pub target: Target,
    pub shape: [u32; 3],
    pub what_if: WhatIf,
}

/// Every access of an optimised kernel, in order. Reads of its arguments are left out.
pub fn lower(request: &Request, cfg: &Cfg, loops: &Loops, uniformity: &Uniformity) -> Vec<Lowered> {
    let &Request { module, function, target, .. } = request;
    let aliases = Aliases::new(module, function, Some(request.kernel));
    let mut patterns = Patterns::new(function, loops, uniformity, request.shape, target.wave);
    let masked = masked_blocks(cfg, uniformity);
    let mut lowered = Vec::new();
    for (block, &id) in
        loops.layout.iter().flat_map(|&block| function.blocks[block].insts.iter().map(move |id| (block, id)))
    {
        let inst = &function.insts[id];
        let Some((operation, data)) = operation(inst) else { continue };
        let (address, uniform) = (inst.args[0], uniformity.per_lane(inst.args[0]).is_none());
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
        if uniform && (memory == Memory::Code || function.producer(address).is_some_and(|it| it.op == Op::Arguments)) {
            continue;
        }
        let (bytes, pattern) =
            (data.iter().map(|&value| function.ty(value).bytes()).sum::<u32>().max(1), patterns.of(address));
        let offsets = if let Pattern::Known(offsets) = &pattern { Some(&**offsets) } else { None };
        let cache_lines = offsets.filter(|_| memory == Memory::Global).map(|it| cache_lines(it, bytes, target));
        let facts = Facts {
            operation,
            memory,
            spacing: spacing(&pattern, bytes, cache_lines),
            masked: masked[block],
            uniform,
            scalar: uniform
                && operation == Operation::Load
                && (object.space == Space::Constant
                    || request.prediction.scalar_loads.binary_search(&inst.origin).is_ok()),
            provably_private: object.slot().is_some(),
            what_if: request.what_if,
        };
        let form = RULES.iter().find(|(applies, _)| applies(&facts)).map_or(Form::Gather, |&(_, form)| form);
        let compared = if memory == Memory::Image { DESCRIPTOR_DWORDS } else { function.ty(address).dwords() };
        let lane_loop = LaneLoop { most_turns: target.wave, instructions_a_turn: 2 * compared + TURN_OVERHEAD };
        lowered.push(Lowered {
            origin: inst.origin,
            operation,
            form,
            masked: facts.masked,
            bytes,
            cache_lines,
            bank_ways: offsets.filter(|_| object.space == Space::Shared).map(|it| bank_ways(it, bytes, target)),
            lane_loop: (form == Form::PerLane).then_some(lane_loop),
            pattern,
        });
    }
    lowered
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
fn masked_blocks(cfg: &Cfg, uniformity: &Uniformity) -> SecondaryMap<Block, bool> {
    let (dominators, after) = (Dominators::new(cfg), Dominators::new(&cfg.reversed()));
    let mut masked = cfg.side_table();
    for &block in &cfg.order {
        masked[block] = match dominators.parent(block).filter(|&above| after.dominates(block, above)) {
            Some(above) => masked[above],
            None => cfg.predecessors(block).iter().any(|&from| masked[from] || uniformity.branch_diverges(from)),
        };
    }
    masked
}

fn spacing(pattern: &Pattern, bytes: u32, cache_lines: Option<[u32; 2]>) -> Spacing {
    match pattern {
        Pattern::Known(offsets) => match (pattern::stride(offsets), cache_lines) {
            (Some(0), _) => Spacing::Same,
            (Some(stride), _) if stride.unsigned_abs() > u64::from(bytes) => Spacing::Even,
            // Whole runs of neighbours, in whatever order, coalesce as one run does.
            (None, Some([touched, packed])) if touched > 2 * packed => Spacing::Irregular,
            _ => Spacing::Packed,
        },
        Pattern::LaunchStride(_) => Spacing::Even,
        Pattern::Computed | Pattern::Data(_) => Spacing::Irregular,
    }
}

/// The numbers that lie in any of the ranges.
fn distinct(ranges: impl ExactSizeIterator<Item = Range<u64>>) -> Vec<u64> {
    let mut all = Vec::with_capacity(ranges.len());
    ranges.flatten().for_each(|number| all.push(number));
    all.sort_unstable();
    all.dedup();
    all
}

/// Takes the lowest address to start a line.
fn cache_lines(offsets: &[u64], bytes: u32, target: Target) -> [u32; 2] {
    let line = u64::from(target.gpu.cache_line);
    let touched = distinct(offsets.iter().map(|&at| at / line..at.saturating_add(u64::from(bytes) - 1) / line + 1));
    [touched.len() as u32, (offsets.len() as u32 * bytes).div_ceil(target.gpu.cache_line)]
}

/// LDS serves as many lanes at once as fill its banks. Lanes that read one word share it.
fn bank_ways(offsets: &[u64], bytes: u32, target: Target) -> u32 {
    let (banks, words) = (u64::from(target.gpu.lds_banks), u64::from(bytes.div_ceil(4).min(4)));
    let ways = |lanes: &[u64]| {
        let touched = distinct(lanes.iter().map(|at| at / BANK_BYTES..at / BANK_BYTES + words));
        let mut load = vec![0; banks as usize];
        touched.into_iter().for_each(|word| load[(word % banks) as usize] += 1);
        load.into_iter().max().unwrap_or(1)
    };
    offsets.chunks((banks / words.next_power_of_two()) as usize).map(ways).max().unwrap_or(1)
}
