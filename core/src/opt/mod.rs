//! The middle end: from a function as written to the values that a compiler's back end would see.
//!
//! It follows LLVM's `-O3` as far as that decides what is live. Callees are simplified once, bottom
//! up, and then inlined; variables become values; loops are unrolled by the compiler's
//! thresholds. Instructions keep their source order, because liveness is shown on the result:
//! hoisting, sinking and scheduling are the predictor's.
//!
//! Every pass is a sweep or two over the function, and is repeated only after a change that can
//! give it more to do. No rewrite's legality rests on the result.

mod accesses;
mod already;
mod arguments;
mod arithmetic;
mod body;
mod branches;
mod cells;
mod conversions;
mod copy;
mod cost;
mod counter;
mod dead;
mod inline;
mod iterations;
mod loads;
mod measure;
mod merge;
mod offsets;
mod originals;
mod params;
mod promote;
mod ranges;
mod reassociate;
mod reshape;
mod rotate;
mod simplify;
pub mod sink;
mod spaces;
mod speculate;
mod ssa;
mod stage;
mod thresholds;
mod unroll;

use std::rc::Rc;

use cranelift_entity::{EntitySet, SecondaryMap};

use crate::ir::{Cfg, FuncId, Function, Inline, Kernel, Module};
use crate::limits;
use crate::options::Language;
use crate::options::ShaderStage;
use crate::source::{Assumption, Diagnostic, Fix, Severity, Span};
use body::Body;
pub use iterations::Iterations;
pub use ranges::Ranges;
pub use thresholds::Unrolling;
pub use unroll::Verdict;

/// What bounds the ids, and the compiler's thresholds.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub max_threads: u32,
    pub wave: u32,
    pub unrolling: Unrolling,
    /// That of [`Unrolling`], in a kernel.
    pub vector_budget: u32,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings { max_threads: 1024, wave: 64, unrolling: Unrolling::AMDGPU, vector_budget: 32 }
    }
}

/// Functions here hold no garbage: every block, instruction and slot in their tables is in use, and
/// they are numbered in layout order. Every natural loop is entered by one plain jump.
#[derive(Clone)]
pub struct Optimized {
    pub function: Function,
    /// Those that are still called by name, directly or not.
    pub callees: Vec<(FuncId, Function)>,
    pub warnings: Vec<Diagnostic>,
    /// One for each time that a loop was weighed for unrolling.
    pub verdicts: Vec<Verdict>,
}

pub fn optimize(module: &Module, id: FuncId, settings: &Settings) -> Optimized {
    let kernel = module.kernels.iter().find(|kernel| kernel.function == id);
    if module.is_optimized {
        return already::optimized(module, id, kernel.is_some(), *settings);
    }
    let mut optimizer = Optimizer {
        module,
        settings: *settings,
        simplified: SecondaryMap::new(),
        open: Vec::new(),
        growth: Growth { left: limits::ADDED_INSTRUCTIONS, refused: None, verdicts: Vec::new() },
        warnings: Vec::new(),
        unset_reads: Vec::new(),
    };
    let body = optimizer.simplify(id, kernel);
    let function = optimizer.finish(body, kernel);
    let callees = optimizer.remaining_callees(&function);
    let mut warnings = optimizer.warnings;
    // Text that could not be read may have set any variable.
    let is_unknown = |it: &Assumption| matches!(it.fix, Fix::Declare(_) | Fix::Nothing);
    if module.diagnostics.iter().all(|it| it.severity != Severity::Error)
        && !kernel.is_some_and(|it| it.assumptions.iter().any(is_unknown))
    {
        warnings.extend(optimizer.unset_reads);
    }
    warnings.extend(optimizer.growth.refused.map(|span| {
        let limit = limits::ADDED_INSTRUCTIONS;
        Diagnostic::warning(
            span,
            format!("inlining and unrolling stop here, at the limit of {limit} added instructions"),
        )
    }));
    warnings.sort_by_key(|warning| warning.span);
    warnings.dedup_by_key(|warning| warning.span);
    Optimized { function, callees, warnings, verdicts: optimizer.growth.verdicts }
}

/// The instructions that inlining and unrolling may still add, and where they first could not.
struct Growth {
    left: usize,
    refused: Option<Span>,
    verdicts: Vec<Verdict>,
}

impl Growth {
    fn allows(&mut self, instructions: usize, at: Span) -> bool {
        let left = self.left.checked_sub(instructions);
        match left {
            Some(left) => self.left = left,
            None => _ = self.refused.get_or_insert(at),
        }
        left.is_some()
    }
}

struct Optimizer<'a> {
    module: &'a Module,
    settings: Settings,
    simplified: SecondaryMap<FuncId, Option<Rc<Function>>>,
    /// The functions being simplified, each waiting for the next.
    open: Vec<FuncId>,
    growth: Growth,
    warnings: Vec<Diagnostic>,
    unset_reads: Vec<Diagnostic>,
}

impl Optimizer<'_> {
    fn unrolling(&self, kernel: Option<&Kernel>) -> Unrolling {
        let Settings { unrolling, vector_budget, .. } = self.settings;
        kernel.map_or(unrolling, |_| Unrolling { vector_budget, ..unrolling })
    }

    /// What is worth doing before a function is inlined.
    fn simplify(&mut self, id: FuncId, kernel: Option<&Kernel>) -> Body {
        self.open.push(id);
        let mut body = Body::new(self.module.functions[id].to_edit());
        body.drop_unread();
        body.held_copies = kernel.map_or(Vec::new(), |kernel| arguments::copies(&body, kernel));
        promote::run(&mut body, &mut self.unset_reads);
        self.inline(&mut body);
        if kernel.is_some_and(|it| it.stage.is_some()) {
            stage::localize_globals(&mut body, self.module);
        }
        let unrolling = self.unrolling(kernel);
        for round in 0..limits::OPTIMIZER_ROUNDS {
            let found_callee = self.settle(&mut body);
            if round == 0 {
                body.has_speculated = true;
                reassociate::run(&mut body, self.module);
            }
            let inlined = found_callee && self.inline(&mut body);
            if !inlined && !unroll::fully(&mut body, self.module, unrolling, &mut self.growth) {
                break;
            }
        }
        self.open.pop();
        body
    }

    /// What is done only to a function that stays one.
    fn finish(&mut self, mut body: Body, kernel: Option<&Kernel>) -> Function {
        let is_hlsl = self.module.language == Language::Hlsl;
        if arguments::release(&mut body, self.module) || is_hlsl && originals::run(&mut body) {
            self.settle(&mut body);
        }
        spaces::infer(&mut body, kernel.is_some());
        if rotate::run(&mut body, self.module) {
            promote::run(&mut body, &mut self.unset_reads);
            self.settle(&mut body);
        }
        let unrolled = unroll::partly(&mut body, self.module, self.unrolling(kernel), &mut self.growth);
        if unrolled {
            promote::run(&mut body, &mut self.unset_reads);
        }
        let cfg = Cfg::of(&body);
        let lowers = unrolled || simplify::has_late_work(&body, &cfg);
        let folded = lowers.then(|| simplify::run(&mut body, &cfg, self.module, self.settings, simplify::Stage::Late));
        let forwarded = loads::run(&mut body, self.module, kernel);
        if forwarded || folded.is_some_and(|folded| self.clean_up(&mut body, cfg, &folded)) {
            self.settle(&mut body);
        }
        // A forwarded store may have given a loop its count, or a pointer its space.
        if forwarded {
            if unroll::fully(&mut body, self.module, self.unrolling(kernel), &mut self.growth) {
                self.settle(&mut body);
            }
            spaces::infer(&mut body, kernel.is_some());
        }
        reshape::give_all_loops_preheaders(&mut body);
        if kernel.is_some_and(|it| it.stage == Some(ShaderStage::Fragment)) {
            stage::interpolate_late(&mut body, self.module);
        }
        copy::compact(&body)
    }

    /// Runs the passes that feed each other until they are done. Says whether an indirect call became direct.
    fn settle(&mut self, body: &mut Body) -> bool {
        let mut found_callee = false;
        for _ in 0..limits::OPTIMIZER_ROUNDS {
            let cfg = Cfg::of(body);
            let folded = simplify::run(body, &cfg, self.module, self.settings, simplify::Stage::Early);
            found_callee |= folded.call;
            if !self.clean_up(body, cfg, &folded) {
                break;
            }
        }
        found_callee
    }

    /// What follows a sweep of folding, which began on `cfg`. Says whether there is now more to fold.
    fn clean_up(&mut self, body: &mut Body, cfg: Cfg, folded: &simplify::Folded) -> bool {
        let cfg = if folded.branch { Cfg::of(body) } else { cfg };
        let has_slots = dead::run(body, &cfg, self.module);
        let reshaped = branches::run(body, &cfg, self.module);
        let promoted = has_slots && promote::run(body, &mut self.unset_reads);
        reshaped || promoted || folded.branch && !body.is_straight()
    }

    fn inline(&mut self, body: &mut Body) -> bool {
        inline::run(body, |id, at| {
            let wanted = self.module.functions[id].inline != Inline::Never;
            let callee = wanted.then(|| self.callee(id, at)).flatten()?;
            self.growth
                .allows((callee.insts.len() + callee.blocks.len()).saturating_sub(inline::FREE), at)
                .then_some(callee)
        })
    }

    /// `None` for a recursive call.
    fn callee(&mut self, id: FuncId, at: Span) -> Option<Rc<Function>> {
        if self.simplified[id].is_none() && !self.open.contains(&id) {
            if self.open.len() >= limits::INLINE_DEPTH {
                let message = format!("calls are inlined {} deep at most; this one stays a call", limits::INLINE_DEPTH);
                self.warnings.push(Diagnostic::warning(at, message));
                return None;
            }
            self.simplified[id] = Some(Rc::new(copy::compact(&self.simplify(id, None))));
        }
        self.simplified[id].clone()
    }

    fn remaining_callees(&mut self, root: &Function) -> Vec<(FuncId, Function)> {
        let (mut pending, mut seen, mut callees) = (Vec::from_iter(root.callees()), EntitySet::new(), Vec::new());
        while let Some(id) = pending.pop() {
            if seen.insert(id)
                && let Some(callee) = self.callee(id, root.span)
            {
                let callee = self.finish(Body::new(callee.to_edit()), None);
                pending.extend(callee.callees());
                callees.push((id, callee));
            }
        }
        callees
    }
}
