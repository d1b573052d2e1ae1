//! The registers that the compiler allows itself, from the kernel's attributes and the user's what-if.

use super::Compiler;
use crate::ir::{Kernel, Module};
use crate::options::Options;
use crate::target::{Target, Usage};

/// No budget goes below what a few operands and an address take.
const FEWEST_REGISTERS: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    /// The largest workgroup that the code must be able to run in.
    pub max_threads: u32,
    /// The kernel says so itself. Otherwise `max_threads` is the compiler's default.
    pub stated: bool,
    /// VGPRs and AGPRs together. What does not fit spills.
    pub registers: u32,
    /// The fewest waves on a SIMD that the compiler may settle for, and the most that it aims at.
    pub waves: [u32; 2],
}

impl Budget {
    pub fn new(module: &Module, kernel: &Kernel, target: Target, options: &Options) -> Budget {
        let (compiler, bounds) = (Compiler::of(module.language, target), kernel.bounds);
        let required = bounds.required_size.map(|size| size.into_iter().fold(1, u32::saturating_mul));
        let stated = required.or(bounds.max_threads).map(|threads| threads.clamp(1, Target::MAX_WORKGROUP));
        let max_threads = stated.unwrap_or_else(|| (compiler.usual_bound)(module.language));
        let waves = (compiler.waves)(bounds, target, max_threads);
        let allowed = target.registers_for_waves(waves[0]);
        let asked =
            bounds.max_vgprs.map(|vgprs| vgprs.saturating_mul(target.max_registers() / target.addressable_vgprs()));
        let own = asked.filter(|&asked| (1..=allowed).contains(&asked)).unwrap_or(allowed);
        let registers = options.vgpr_budget.unwrap_or(own).clamp(FEWEST_REGISTERS, target.max_registers());
        Budget { max_threads, stated: stated.is_some(), registers, waves }
    }

    /// The waves that the scheduler sets out to keep: as many as the kernel's LDS allows.
    pub(super) fn waves_with_lds(self, target: Target, lds_bytes: u32) -> u32 {
        let usage = Usage { lds_bytes, workgroup: self.max_threads, ..Usage::default() };
        target.compiler_waves_per_simd(usage).min(self.waves[1])
    }
}
