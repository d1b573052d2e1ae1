//! Where `ptxas` differs from the model of LLVM: it keeps some registers for itself, and as its
//! scheduler is not published, the range is wider. docs/vendors.md has the figures.

use super::{Backend, Callees, Compiled, Prediction};

/// The count of `ptxas` lies within these percentages of the model's on most kernels.
const RANGE_PERCENT: [u32; 2] = [75, 140];

pub(super) fn account(mut compiled: Compiled, backend: &Backend, callees: Callees) -> Prediction {
    compiled.vgprs += backend.target.gpu.reserved_vgprs;
    let prediction = compiled.account(backend, callees);
    let [low, high] = RANGE_PERCENT.map(|percent| prediction.demand * percent);
    let vgprs_range = [low / 100, high.div_ceil(100)].map(|end| end.clamp(1, backend.budget.registers));
    Prediction { vgprs_range, ..prediction }
}
