//! The compilers that are modelled. Each owns its thresholds, its passes, its scheduler's aims and its range.
//!
//! The stages that they share never ask which one they work for: they read these tables, and the facts of the GPU.

mod aco;
mod igc;
mod llvm;
mod ptxas;

pub use self::igc::{Choice, Simd, Width};
use super::library::Library;
use super::prepare::Passes;
use super::range::Spread;
use super::{Backend, Budget, Prediction};
use crate::ir::{Bounds, Shape};
use crate::opt::{Settings, Unrolling};
use crate::options::Language;
use crate::target::{Target, Vendor};

type WaveAims = fn(Bounds, Target, u32) -> [u32; 2];

#[derive(Clone, Copy)]
pub struct Compiler {
    pub name: &'static str,
    unrolling: Unrolling,
    /// Its optimiser knows that the launch bound limits the ids. Otherwise only its back end does.
    bounds_ids_early: bool,
    /// The largest workgroup that it allows for where the kernel states none.
    pub(super) usual_bound: fn(Language) -> u32,
    /// The fewest waves on a SIMD that it may settle for, and the most that it aims at, for workgroups of so many threads.
    pub(super) waves: WaveAims,
    /// Its late passes over the IR, beside those that every back end has.
    pub(super) passes: Passes,
    pub(super) arrays: Arrays,
    pub(super) library: &'static Library,
    pub(super) selection: Selection,
    pub(super) scheduler: Scheduler,
    pub(super) spread: Spread,
    /// That of a kernel with what the model knows least: long library functions, or calls.
    pub(super) rough_spread: Spread,
    /// Runs the stages of the back end, in its own order and to its own budget.
    pub(super) back_end: fn(Backend) -> Prediction,
}

/// Where a private array may go that the optimiser could not break into scalars, apart from scratch.
#[derive(Clone, Copy)]
pub(super) struct Arrays {
    /// The dwords of the largest that is indexed in registers.
    pub indexed_dwords: u32,
    /// Such arrays get one part in this many of the registers.
    pub indexed_share: u32,
    /// A kernel's may get a copy in LDS for each thread.
    pub may_go_to_lds: bool,
    /// An LDS variable is aligned to its size, up to this many bytes.
    pub lds_alignment: u32,
    /// It lays variables out anew with no padding, and indexes one of any shape in registers.
    pub are_packed: bool,
}

impl Arrays {
    pub fn bytes_of(&self, shape: &Shape) -> u32 {
        if self.are_packed { shape.packed().0 } else { shape.bytes() }
    }

    /// Whether it could stay in registers although an index into it is not known.
    pub fn can_index(&self, shape: &Shape) -> bool {
        if self.are_packed {
            self.bytes_of(shape) <= 4 * self.indexed_dwords
        } else {
            shape.is_vector_of(self.indexed_dwords)
        }
    }

    /// The dwords that all the arrays in registers may have.
    pub fn budget(&self, budget: Budget, target: Target) -> u32 {
        budget.registers.min(target.addressable_vgprs()) / self.indexed_share
    }
}

/// The habits of its instruction selection.
#[derive(Clone, Copy)]
pub(super) struct Selection {
    /// A uniform load from global memory that the kernel has not written gives a uniform register.
    pub scalar_loads: bool,
    /// Bytes in the widest access that neighbouring ones to global memory are merged into.
    pub widest_merge: i64,
    /// The zeros that extend numbers to 64 bits are all one register, which stays live from the first to the last.
    pub shares_zero: bool,
    /// A constant or a scalar that is copied to VGPRs serves the rest of its block, and leaves the loops around it.
    pub shares_copies: bool,
    /// A texture cannot be written while it is read, and a descriptor that differs among lanes takes a loop.
    pub binds_resources: bool,
    /// It does not look into which memory a volatile access goes, unless the language has said.
    pub flat_volatiles: bool,
    pub inlines_printf: bool,
    /// The coordinates of a fetch are scaled and rounded by instructions, as the sampler asks.
    pub snaps_coordinates: bool,
    /// The independent strands of a slow library function are issued side by side.
    pub overlaps_strands: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Scheduler {
    /// The model follows its own rules, and so can tell where it is on the edge. Otherwise LLVM's stand in for them.
    pub is_modelled: bool,
    /// It gives up waves for more loads in flight, in a kernel that it judges to be bound by memory.
    pub yields_to_memory: bool,
    /// The GPU's reserved registers count towards a step of occupancy.
    pub counts_reserve: bool,
}

impl Compiler {
    /// The one that builds `language` for `target`.
    pub fn of(language: Language, target: Target) -> &'static Compiler {
        match target.gpu.vendor {
            Vendor::Amd if language.is_shader() => &aco::ACO,
            Vendor::Amd => &llvm::LLVM,
            Vendor::Nvidia => &ptxas::PTXAS,
            Vendor::Intel => &igc::IGC,
        }
    }

    pub fn without_pairing(&self) -> Compiler {
        Compiler { passes: Passes { pairs_floats: false, ..self.passes }, ..*self }
    }

    /// For its optimiser, on a kernel with this budget.
    pub fn settings(&self, budget: Budget, target: Target) -> Settings {
        let vector_budget = self.arrays.budget(budget, target);
        let max_threads = if self.bounds_ids_early { budget.max_threads } else { Target::MAX_WORKGROUP };
        Settings { max_threads, wave: target.wave, unrolling: self.unrolling, vector_budget }
    }
}
