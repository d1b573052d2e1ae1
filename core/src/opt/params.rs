//! Removes block parameters that always get one value, or always the same as another parameter.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::body::Body;
use crate::ir::*;
use crate::limits;

/// Says whether any went. Uses are left for the caller to resolve.
pub fn run(body: &mut Body, cfg: &Cfg) -> bool {
    // Removing an inner loop's parameter can expose the outer loop's.
    let mut sweep = || cfg.order[1..].iter().filter(|&&block| prune(body, cfg, block)).count() > 0;
    (0..limits::OPTIMIZER_ROUNDS).take_while(|_| sweep()).count() > 0
}

fn prune(body: &mut Body, cfg: &Cfg, block: Block) -> bool {
    // The arguments of each parameter, with `None` where it is passed back to itself.
    let mut columns = FxHashMap::<SmallVec<[Option<Value>; 2]>, Value>::default();
    let mut keep = Vec::new();
    for place in 0..body.blocks[block].params.len() {
        let param = body.blocks[block].params[place];
        let args = body.incoming(cfg, block).map(|(_, edge)| body.resolve(edge.args[place]));
        let column: SmallVec<_> = args.map(|arg| Some(arg).filter(|&arg| arg != param)).collect();
        let same = only_value(body, &column).unwrap_or_else(|| *columns.entry(column).or_insert(param));
        body.replace(param, same);
        keep.push(same == param);
    }
    let pruned = keep.contains(&false);
    if pruned {
        body.retain_params(cfg, block, &keep);
    }
    pruned
}

/// An unset argument may be taken for any value that is defined everywhere.
fn only_value(body: &Body, column: &[Option<Value>]) -> Option<Value> {
    let mut args = column.iter().flatten().copied();
    let is_set = |&arg: &Value| body.def(arg) != Def::Undef;
    let Some(first) = args.clone().find(is_set) else { return args.next() };
    let is_everywhere = !matches!(body.def(first), Def::Result(_) | Def::Param(_));
    args.all(|arg| arg == first || is_everywhere && !is_set(&arg)).then_some(first)
}
