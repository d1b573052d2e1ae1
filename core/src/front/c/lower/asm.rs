//! Inline asm. Its text is not understood, apart from whether it may touch memory.

use super::*;
use crate::ir::{Effects, OpaqueKind, Spread};

/// How the PTX and AMDGCN instructions start that load, store or wait for memory or for other threads.
#[rustfmt::skip]
const MEMORY_MNEMONICS: &[&str] = &[
    "ld.", "ldu.", "ldmatrix", "st.", "stmatrix", "atom.", "red.", "cp.", "tex.", "tld4.", "suld.", "sust.",
    "sured.", "bar.", "barrier", "membar", "fence", "mbarrier", "multimem", "wmma.load", "wmma.store", "wgmma",
    "tcgen05", "call", "exit", "trap",
    "global_", "flat_", "buffer_", "tbuffer_", "scratch_", "image_", "ds_", "s_load", "s_buffer_", "s_store",
    "s_atomic", "s_scratch", "s_dcache", "s_barrier", "s_wait", "s_endpgm", "s_swappc",
];

/// What is in the text of an instruction that reads other lanes.
const CROSS_LANE: &[&str] =
    &["shfl", "vote", "match", "redux", "activemask", "mma", "mfma", "dpp", "row_", "lane", "exec", "quad_perm"];

impl<'a> Lowerer<'a> {
    pub(super) fn asm(&mut self, asm: &'a Asm<'a>, span: Span) -> Fallible<'a, ()> {
        let is_memory = |constraint: &str| constraint.trim_start_matches(['=', '+', '&']) == "m";
        let (mut results, mut targets) = (Vec::new(), Vec::new());
        // The input that is tied to each output comes first, then all the others.
        let mut groups = vec![Args::new(); asm.outputs.len() + 1];
        for (at, (constraint, expr)) in asm.outputs.iter().chain(asm.inputs).enumerate() {
            let (operand, is_output) = (self.lvalue(expr)?, at < asm.outputs.len());
            let tied = if is_output { Some(at) } else { constraint.parse().ok() };
            let args =
                &mut groups[tied.filter(|_| !is_memory(constraint)).unwrap_or(usize::MAX).min(asm.outputs.len())];
            if is_memory(constraint) {
                self.address_of(operand, span).and_then(|address| self.pass_untyped(address, args))?;
                continue;
            }
            if is_output {
                let leaves = self
                    .leaves(operand.ty, span)?
                    .ok_or_else(|| self.fault(expr.span, "this is too large for registers"))?;
                results.extend(leaves.iter().map(|leaf| leaf.1));
                targets.push((operand.clone(), leaves.len()));
            }
            if !is_output || constraint.contains('+') {
                self.pass_untyped(operand, args)?;
            }
        }
        let mut words = asm.text.split(|c: char| c.is_whitespace() || matches!(c, ';' | '{' | '}'));
        let touches_memory = asm.clobbers.contains(&"memory")
            || asm.outputs.iter().chain(asm.inputs).any(|(constraint, _)| is_memory(constraint))
            || words.any(|word| MEMORY_MNEMONICS.iter().any(|mnemonic| word.starts_with(mnemonic)));
        let convergent = CROSS_LANE.iter().any(|part| asm.text.contains(part));
        let effects = Effects { reads: touches_memory, writes: touches_memory, volatile: asm.volatile, convergent };
        let is_scalar = !asm.outputs.is_empty() && asm.outputs.iter().all(|(constraint, _)| constraint.contains('s'));
        let spread = if is_scalar { Spread::Uniform } else { Spread::Divergent };
        let op = self.opaque(asm.text, OpaqueKind::Asm, effects, spread);
        let mut values = self.effect_at(span, op, &groups.concat(), &results).into_iter();
        for (target, count) in targets {
            let value = Operand::of(target.ty, values.by_ref().take(count).collect(), span);
            self.assign(target, value)?;
        }
        Ok(())
    }
}
