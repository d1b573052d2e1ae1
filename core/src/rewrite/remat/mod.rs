//! Remat: values that are cheap to compute are computed again after a call or a peak of pressure,
//! instead of being live across it. The idea and the limit of 16 operations are those of Mesa's
//! `nir_minimize_call_live_states`.
//!
//! The compiler would merge the two computations again, so the integers that the second starts from
//! are pinned. That also recomputes the addresses built on them, which have no name in the source and
//! are usually most of the gain.
//!
//! ```text
//! const int i = ..., row = i / 16;        const int i = ..., row = i / 16;
//! rate = laws[law](in[i]);           =>   rate = laws[law](in[i]);
//! out[row * n + i] = rate;                int i2 = i;
//!                                         asm volatile("" : "+v"(i2));
//!                                         int row2 = i2 / 16;
//!                                         out[row2 * n + i2] = rate;
//! ```
//!
//! A variable is only ever given the value that it has already, so uses stay right where paths merge.

mod chains;
mod render;

use serde::{Deserialize, Serialize};

use self::chains::Chains;
use self::render::Renderer;
use super::body::{Body, Gap};
use super::profile::Profile;
use super::survey::{Rewrite, Selection, Survey};
use super::{About, Control, Setting};
use crate::ir::*;
use crate::limits;

/// Recomputes after the line. With none: after each call that stays a call, or else after the peak.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Remat {
    #[serde(flatten)]
    pub selection: Selection,
    /// The most operations for one value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operations: Option<u32>,
}

impl Rewrite for Remat {
    fn about(&self) -> &'static About {
        &About {
            name: "remat",
            purpose: "Compute indices, addresses and cheap values again after a call or a peak, so that they need not stay live",
            line: "the one that the new code follows",
            variables: "one to compute again",
            unaided: "after each call that stays a call, or else after the peak",
            steers_compiler: true,
        }
    }

    fn settings(&mut self) -> Vec<Setting<'_>> {
        let control = Control::Number(&mut self.operations, "16");
        vec![Setting { flag: "operations", meaning: "The most operations for one value", control }]
    }

    fn lack(&self) -> &'static str {
        "no index or cheap value is live across a call or the peak of pressure"
    }

    fn survey(&self, body: &Body, profile: &Profile, survey: &mut Survey) {
        let chains = Chains::new(body, &self.selection, self.operations.unwrap_or(limits::REMAT_OPERATIONS));
        let sites = match (self.selection.line, after_calls(body)) {
            (Some(line), _) => body.gap_at_line(body.function.span.file, line).into_iter().collect(),
            (None, calls) if calls.is_empty() => body
                .kernel
                .and(profile.peak(body))
                .and_then(|peak| after_peak(body, &chains, peak))
                .into_iter()
                .collect(),
            (None, calls) => calls,
        };
        let mut renderer = Renderer::new(body);
        for gap in &sites {
            let work = chains.work_at(gap, survey);
            survey.keep(renderer.write(gap, &work));
        }
        renderer.finish().into_iter().for_each(|change| survey.add(Ok(change)));
    }
}

fn after_calls(body: &Body) -> Vec<Gap> {
    let stays = |inst: &InstData| match inst.op {
        Op::Call(callee) => body.module.functions[callee].inline == Inline::Never,
        op => op == Op::CallIndirect,
    };
    let calls = body.insts(&body.all_insts()).filter(|(_, inst)| stays(inst));
    let mut gaps: Vec<Gap> = calls.filter_map(|(id, _)| body.gap_after(body.owner(id)?)).collect();
    gaps.dedup();
    gaps
}

/// As late as can be: above the first statement after the peak that needs one of the values.
fn after_peak(body: &Body, chains: &Chains, peak: Stmt) -> Option<Gap> {
    let later =
        body.ancestors(peak).flat_map(|it| std::iter::successors(body.next_sibling(it), |&it| body.next_sibling(it)));
    later.chain([peak]).filter(|&stmt| chains.is_needed_by(stmt)).find_map(|stmt| body.gap_before(stmt))
}
