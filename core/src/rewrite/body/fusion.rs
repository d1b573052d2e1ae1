//! Float products that the compiler may fuse with an add.
//!
//! A fused multiply-add rounds once and a separate pair twice, so a rewrite that parts or joins the
//! two changes the last bit of a result. The compiler fuses within a block only.

use std::ops::Range;

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Body, Direction, Variable, just, within};
use crate::ir::*;
use crate::limits;
use crate::rewrite::Refusal;

/// Products followed into one value; more come only from a variable with very many writes.
type Products = SmallVec<[Inst; 2]>;

impl Body<'_> {
    /// Each product, with an add that takes it. A call counts as whichever of the two its callee holds.
    fn fusable_pairs(&self) -> Vec<[Inst; 2]> {
        let (mut products, mut pairs) = (FxHashMap::<Value, Products>::default(), Vec::new());
        let mut callees = SecondaryMap::new();
        if !self.function.insts.values().any(|inst| role(self.module, inst, &mut callees, 0).multiplies) {
            return pairs;
        }
        // The variables that have been given a product so far. The writes of others need no search.
        let mut holders = EntitySet::new();
        // Nor do the reads whose value goes nowhere near an add.
        let mut followed = side_table::<Value, bool>(self.function.values.len());
        for (id, inst) in self.insts(&self.all_insts()) {
            let keeps = || self.uses(&just(id)).iter().any(|it| it.writes);
            if role(self.module, inst, &mut callees, 0).adds || passes_products(inst.op) || keeps() {
                inst.args.iter().for_each(|&arg| followed[arg] = true);
            }
        }
        let is_idle =
            |inst: &InstData| matches!(inst.op, Op::Load(_)) && inst.results.iter().all(|&result| !followed[result]);
        for (id, inst) in self.insts(&self.all_insts()).filter(|(_, inst)| !is_idle(inst)) {
            let uses = self.uses(&just(id));
            let variables = uses.iter().filter(|it| !it.writes && holders.contains(it.slot));
            let writes = variables.flat_map(|&read| self.reaching(read)).map(|it| &self.function.insts[it.inst]);
            let stored = writes.flat_map(|store| store.args.iter().chain(&store.results));
            let mut incoming: Products =
                inst.args.iter().chain(stored).filter_map(|it| products.get(it)).flatten().copied().collect();
            incoming.sort_unstable();
            incoming.dedup();
            let role = role(self.module, inst, &mut callees, 0);
            if role.adds {
                pairs.extend(incoming.iter().map(|&product| [product, id]));
            }
            incoming.retain(|_| passes_products(inst.op) && !role.adds);
            incoming.extend(role.multiplies.then_some(id));
            if !incoming.is_empty() {
                products.extend(inst.results.iter().map(|&result| (result, incoming.clone())));
            }
            if inst.args.iter().chain(&inst.results).any(|value| products.contains_key(value)) {
                holders.extend(uses.iter().filter(|it| it.writes).map(|it| it.slot));
            }
        }
        pairs
    }

    /// For each fusable pair with one half in `insts`: that half, then the other.
    pub fn fusions_across(&self, insts: &Range<Inst>) -> impl Iterator<Item = [Inst; 2]> {
        let both_ways = self.fusions.get_or_init(|| {
            let mut pairs: Vec<_> = self.fusable_pairs().into_iter().flat_map(|[a, b]| [[a, b], [b, a]]).collect();
            pairs.sort();
            pairs
        });
        within(both_ways, insts, |pair| pair[0]).iter().copied().filter(|pair| !insts.contains(&pair[1]))
    }

    /// Whether the chosen kernels, with all that they call, have both products and adds that may be fused.
    pub fn may_fuse_anywhere(&self) -> bool {
        let mut callees = SecondaryMap::new();
        let insts = self.analysis.reached().into_iter().flat_map(|id| self.module.functions[id].insts.values());
        let all = insts.map(|inst| role(self.module, inst, &mut callees, 0)).fold(Role::default(), Role::or);
        all.multiplies && all.adds
    }

    /// For one of [`Body::fusing_variables`].
    pub fn refuse_product(&self, variable: &Variable) -> Refusal {
        let reason = "may hold a product that feeds an add, and parting the two would change the rounding";
        self.refuse(variable.span, reason)
    }

    /// The variables that may hold a product on its way to an add, round a loop or otherwise.
    pub fn fusing_variables(&self) -> EntitySet<Slot> {
        let mut callees = SecondaryMap::new();
        let mut roles = SecondaryMap::<Inst, Role>::new();
        self.insts(&self.all_insts()).for_each(|(id, inst)| roles[id] = role(self.module, inst, &mut callees, 0));
        let copies = |id: Inst| {
            let op = self.function.insts[id].op;
            passes_products(op) || matches!(op, Op::Store(_) | Op::Copy)
        };
        let products = self.spread(Direction::Forward, |id| roles[id].multiplies, copies);
        let addends = self.spread(Direction::Backward, |id| roles[id].adds, copies);
        let mut both = EntitySet::new();
        both.extend(products.slots.iter().filter(|&slot| addends.slots.contains(slot)));
        both
    }
}

/// Whether a product that goes in may come out again as it is, but for its sign.
fn passes_products(op: Op) -> bool {
    matches!(op, Op::Load(_) | Op::Unary(Unary::FNeg) | Op::Pack | Op::Unpack | Op::Call(_))
}

#[derive(Clone, Copy, Default)]
struct Role {
    multiplies: bool,
    adds: bool,
}

impl Role {
    fn or(self, other: Role) -> Role {
        Role { multiplies: self.multiplies || other.multiplies, adds: self.adds || other.adds }
    }
}

fn role(module: &Module, inst: &InstData, callees: &mut SecondaryMap<FuncId, Option<Role>>, depth: usize) -> Role {
    let both = Role { multiplies: true, adds: true };
    match inst.op {
        Op::Binary(Binary::FMul) => Role { multiplies: inst.flags.contract, adds: false },
        Op::Binary(Binary::FAdd | Binary::FSub) => Role { multiplies: false, adds: inst.flags.contract },
        Op::Call(_) if depth >= limits::SUMMARY_DEPTH => both,
        Op::Call(callee) => callees[callee].unwrap_or_else(|| {
            callees[callee] = Some(both);
            let roles = module.functions[callee].insts.values().map(|inst| role(module, inst, callees, depth + 1));
            let all = roles.fold(Role::default(), Role::or);
            *callees[callee].insert(all)
        }),
        _ => Role::default(),
    }
}
