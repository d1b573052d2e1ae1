//! How an address varies from lane to lane.
//!
//! The address is computed for each lane of one wave, in the first iteration of every loop, with
//! made-up values for all that is uniform and unknown. That sees through division, swizzles and
//! clamps. It is done twice, with other values: a pattern that changes depends on the launch.
//! The result describes and warns; it proves nothing.

use std::rc::Rc;

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Uniformity;
use crate::ir::*;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pattern {
    /// Bytes from the lowest address, for each lane.
    Known(Rc<[u64]>),
    /// Lanes are evenly spaced, by an amount that depends on this uniform value.
    LaunchStride(Option<Value>),
    /// It follows from the thread's index, by a rule that depends on the launch.
    Computed,
    /// It follows from this value, which each lane loads or is otherwise given for itself.
    Data(Value),
}

/// One value under each of the two guesses: one number where it is uniform, else one for each lane.
/// Where no guess matters, both are the same allocation.
type Samples = [Rc<[u64]>; 2];

pub struct Patterns<'a> {
    function: &'a Function,
    uniformity: &'a Uniformity,
    /// The first way into each block parameter.
    entries: SecondaryMap<Value, Option<Value>>,
    data: SecondaryMap<Value, Option<Value>>,
    samples: FxHashMap<Value, Samples>,
    found: FxHashMap<Value, Pattern>,
    shape: [u32; 3],
    lanes: u32,
}

impl<'a> Patterns<'a> {
    /// `shape` is the workgroup's, which says how lanes map to thread ids.
    pub fn new(function: &'a Function, loops: &Loops, uniformity: &'a Uniformity, shape: [u32; 3], wave: u32) -> Self {
        let mut entries = SecondaryMap::<Value, Option<Value>>::new();
        let mut data = side_table::<Value, Option<Value>>(function.values.len());
        for &block in &loops.layout {
            for inst in function.insts_in(&[block]) {
                let computes = is_computed(inst) || matches!(inst.op, Op::Id(..));
                let inherited = inst.args.iter().find_map(|&arg| data[arg]);
                for &result in inst.results.iter().filter(|&&result| uniformity.is_divergent(result)) {
                    data[result] = if computes { inherited } else { Some(result) };
                }
            }
            for edge in function.blocks[block].exit.edges() {
                for (&arg, &param) in edge.args.iter().zip(&function.blocks[edge.to].params) {
                    let forward = loops.place(edge.to) > loops.place(block);
                    entries[param] = entries[param].or(forward.then_some(arg));
                    data[param] = data[param].or(data[arg]);
                }
            }
        }
        let shape = shape.map(|size| size.max(1));
        let lanes = shape.iter().fold(1, |all: u32, &size| all.saturating_mul(size)).min(wave);
        let (samples, found) = Default::default();
        Patterns { function, uniformity, entries, data, samples, found, shape, lanes }
    }

    pub fn of(&mut self, address: Value) -> Pattern {
        if let Some(source) = self.data[address] {
            return Pattern::Data(source);
        }
        if let Some(known) = self.found.get(&address) {
            return known.clone();
        }
        let pattern = self.by_sampling(address);
        self.found.insert(address, pattern.clone());
        pattern
    }

    fn by_sampling(&mut self, address: Value) -> Pattern {
        let lanes = self.lanes as usize;
        let [first, second] = self.sample(address).map(|samples| {
            let lowest = samples.iter().copied().min().unwrap_or(0);
            (0..lanes).map(|lane| in_lane(&samples, lane) - lowest).collect::<Rc<[u64]>>()
        });
        match (stride(&first), stride(&second)) {
            _ if first == second => Pattern::Known(first),
            (Some(_), Some(_)) => Pattern::LaunchStride(self.multiplier(address)),
            _ => Pattern::Computed,
        }
    }

    fn operands(&self, value: Value) -> &[Value] {
        match self.function.producer(value) {
            Some(inst) if is_computed(inst) => &inst.args,
            Some(_) => &[],
            None => self.entries[value].as_slice(),
        }
    }

    fn sample(&mut self, wanted: Value) -> Samples {
        let mut pending = vec![wanted];
        while let Some(&value) = pending.last() {
            match self.operands(value).iter().find(|operand| !self.samples.contains_key(operand)) {
                Some(&operand) => pending.push(operand),
                None if self.samples.contains_key(&value) => _ = pending.pop(),
                None => _ = self.samples.insert(value, self.under_each_guess(value)),
            }
        }
        self.samples[&wanted].clone()
    }

    fn under_each_guess(&self, value: Value) -> Samples {
        let operands: SmallVec<[&Samples; 3]> = self.operands(value).iter().map(|it| &self.samples[it]).collect();
        let under = |guess: usize| {
            self.evaluate(value, &operands.iter().map(|it| &*it[guess]).collect::<SmallVec<[_; 3]>>(), guess)
        };
        let first = under(0);
        let is_sure = !operands.is_empty() && operands.iter().all(|[first, second]| Rc::ptr_eq(first, second));
        let second = (!is_sure).then(|| under(1)).filter(|second| *second != first);
        [first.clone(), second.unwrap_or(first)]
    }

    fn evaluate(&self, value: Value, operands: &[&[u64]], guess: usize) -> Rc<[u64]> {
        let (function, ty) = (self.function, self.function.ty(value));
        let (lanes, [width, height, _]) = (0..self.lanes, self.shape);
        match (function.def(value), function.producer(value)) {
            (Def::Const(bits), _) => Rc::new([bits]),
            (_, None) if operands.len() == 1 => operands[0].into(),
            (_, Some(&InstData { op: Op::Id(id, axis), .. })) => match id {
                Id::Lane => lanes.map(u64::from).collect(),
                Id::Thread => lanes
                    .map(|lane| [lane % width, lane / width % height, lane / width / height][usize::from(axis)].into())
                    .collect(),
                Id::GroupSize => Rc::new([self.shape[usize::from(axis)].into()]),
                Id::Group => Rc::new([2 + guess as u64]),
                Id::GroupCount => Rc::new([made_up(ty, value, guess)]),
            },
            (_, Some(inst)) if is_computed(inst) => compute(inst.op, function.ty(inst.args[0]), ty, operands),
            _ => Rc::new([made_up(ty, value, guess)]),
        }
    }

    /// A uniform value that a divergent one is multiplied by on the way to `address`.
    fn multiplier(&self, address: Value) -> Option<Value> {
        let (mut pending, mut seen) = (vec![address], EntitySet::new());
        while let Some(value) = pending.pop() {
            let operands = self.operands(value).iter().copied();
            let scales =
                self.function.producer(value).is_some_and(|it| matches!(it.op, Op::Binary(Binary::Mul | Binary::Shl)));
            let unknown = |&it: &Value| !self.uniformity.is_divergent(it) && self.function.as_constant(it).is_none();
            if let Some(by) = operands.clone().find(unknown).filter(|_| scales) {
                let widened = |&it: &Value| {
                    self.function.producer(it).filter(|inst| matches!(inst.op, Op::Convert(_))).map(|inst| inst.args[0])
                };
                return std::iter::successors(Some(by), widened).find(|&it| self.function.names[it].is_some());
            }
            pending.extend(operands.filter(|&it| self.uniformity.is_divergent(it) && seen.insert(it)));
        }
        None
    }
}

/// One number stands for all the lanes.
fn in_lane(samples: &[u64], lane: usize) -> u64 {
    samples[lane.min(samples.len() - 1)]
}

fn compute(op: Op, from: Type, to: Type, operands: &[&[u64]]) -> Rc<[u64]> {
    let (lanes, mask) = (0..operands.iter().map(|it| it.len()).max().unwrap_or(1), to.mask());
    // Most of an address is sums, scalings and widenings, which need not go through the general case lane by lane.
    match (op, operands) {
        (Op::Offset | Op::Binary(Binary::Add), &[each, &[all]] | &[&[all], each]) => {
            each.iter().map(|bits| bits.wrapping_add(all) & mask).collect()
        }
        (Op::Offset | Op::Binary(Binary::Add), &[a, b]) => {
            a.iter().zip(b).map(|(a, &b)| a.wrapping_add(b) & mask).collect()
        }
        (Op::Binary(Binary::Mul), &[a, &[by]]) => a.iter().map(|bits| bits.wrapping_mul(by) & mask).collect(),
        (Op::Binary(Binary::Shl), &[a, &[by]]) if by < to.bits().into() => {
            a.iter().map(|bits| bits << by & mask).collect()
        }
        (Op::Convert(Convert::Space | Convert::ZeroExtend), &[a]) => a.iter().map(|bits| bits & mask).collect(),
        (Op::Convert(Convert::SignExtend), &[a]) => a.iter().map(|&bits| from.signed(bits) as u64 & mask).collect(),
        _ => {
            let mut args = SmallVec::<[u64; 3]>::from_elem(0, operands.len());
            let args = &mut args[..];
            let result = |lane| {
                args.iter_mut().zip(operands).for_each(|(arg, samples)| *arg = in_lane(samples, lane));
                eval::single(op, from, to, args).unwrap_or(0)
            };
            lanes.map(result).collect()
        }
    }
}

fn is_computed(inst: &InstData) -> bool {
    inst.results.len() == 1 && !inst.args.is_empty() && inst.op.effects(|_| Effects::ANY) == Effects::NONE
}

/// Like a size: well past the wave's ids, a multiple of a cache line, and different for each value and guess.
fn made_up(ty: Type, value: Value, guess: usize) -> u64 {
    let size = 256 * (17 + value.index() as u64 % 13 + 14 * guess as u64);
    match ty {
        Type::Ptr(_) => size << (ty.bits() / 2 - 8),
        _ if ty.is_float() => eval::from_f64(ty, 1.0 + guess as f64),
        _ => size & ty.mask(),
    }
}

/// The distance from each lane to the next, where that is the same throughout.
pub fn stride(offsets: &[u64]) -> Option<i64> {
    let mut steps = offsets.windows(2).map(|pair| pair[1].wrapping_sub(pair[0]) as i64);
    let first = steps.next().unwrap_or(0);
    steps.all(|step| step == first).then_some(first)
}
