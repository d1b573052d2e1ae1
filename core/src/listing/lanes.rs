//! The control flow of a single lane, which is what the life of a VGPR follows.
//!
//! A wave runs both arms of a branch, but a lane runs one and sleeps through the other. So the code is
//! cut into segments in which EXEC does not change, and each segment gets a node for each state that a
//! lane can be in there: switched on, or waiting in one of the saved masks. Ordinary liveness on that
//! graph, with a sleeping lane touching nothing, gives every rule about masked writes at once. No idiom
//! is recognised, so the code may come from any compiler.
//!
//! Past a limit, the two most alike states of a segment are merged. That can only lengthen a range.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::graph::Runs;
use super::masks::{Lane, LaneState, States};
use crate::analysis::liveness::{Class, Flow, Point, Range, Reg};
use crate::front::amdgcn::{Action, Condition, Control, Instruction, Logic, MaskOp, MaskSource, Place, Register, Role};
use crate::limits::{ACTIVE_LANE_STATES, SLEEPING_LANE_STATES};

pub struct Node {
    pub segment: usize,
    pub active: bool,
    pub predecessors: SmallVec<[usize; 2]>,
}

/// The nodes of each followed lane in turn, in the order of their segments.
pub fn nodes(code: &[Instruction], segments: &Runs, wave: u32) -> Vec<Node> {
    let mut nodes = Vec::new();
    for number in representative_lanes(code, wave) {
        let lane = Lane { number, wave };
        let states = vec![Vec::new(); segments.count()];
        let mut walk = Walk { code, segments, lane, masks: MaskLives::new(code, segments, lane), states };
        walk.explore();
        walk.append_nodes(&mut nodes);
    }
    nodes
}

fn mask_ops(code: &[Instruction]) -> impl Iterator<Item = &MaskOp> {
    code.iter().filter_map(|instruction| if let Action::Mask(op) = &instruction.action { Some(op) } else { None })
}

/// Lanes are all alike, unless EXEC is given a constant or is written a half at a time. Then there is one
/// for each group that those treat alike.
fn representative_lanes(code: &[Instruction], wave: u32) -> Vec<u32> {
    let mut dividers = BTreeSet::new();
    for op in mask_ops(code).filter(|op| op.writes_exec()) {
        dividers.extend((!op.wide).then_some(i64::from(u32::MAX)));
        for source in op.sources {
            let MaskSource::Constant(bits) = source else { continue };
            dividers.insert(if op.wide { bits } else { bits << 32 | bits & i64::from(u32::MAX) });
        }
    }
    let alike = |a: u32, b: u32| dividers.iter().all(|bits| bits >> a & 1 == bits >> b & 1);
    (0..wave).filter(|&lane| !(0..lane).any(|earlier| alike(earlier, lane))).collect()
}

/// Where each register holds a mask that is yet to be used as one. Other bits are forgotten, so that
/// states which differ only in them become one.
struct MaskLives {
    regs: FxHashMap<Place, Reg>,
    ranges: Vec<Range>,
}

impl MaskLives {
    fn new(code: &[Instruction], segments: &Runs, lane: Lane) -> MaskLives {
        let mut flow = Flow::default();
        let mut regs = FxHashMap::default();
        let sources = |op: &MaskOp| {
            let wide = op.wide;
            op.sources.into_iter().filter_map(move |it| {
                if let MaskSource::Place(place) = it { Some(lane.part(place, wide)) } else { None }
            })
        };
        let vcc = lane.part(Register::VCC.into(), true);
        for place in mask_ops(code).flat_map(sources).chain([vcc]) {
            regs.entry(place).or_insert_with(|| flow.register(Class::Scalar, 1));
        }
        for (segment, predecessors) in segments.predecessors(code).into_iter().enumerate() {
            flow.block(predecessors, false);
            for instruction in &code[segments.span(segment)] {
                flow.step();
                let op = mask_ops(std::slice::from_ref(instruction)).next();
                let tests_vcc = matches!(
                    instruction.control,
                    Control::Branch(Condition::Empty(Register::VCC) | Condition::NotEmpty(Register::VCC), _)
                );
                op.into_iter()
                    .flat_map(sources)
                    .chain(tests_vcc.then_some(vcc))
                    .for_each(|place| flow.read(regs[&place]));
                let writes = instruction
                    .accesses
                    .iter()
                    .filter(|access| access.role != Role::Read && !access.first.is_per_lane());
                let spilled = op.and_then(|op| op.result).filter(|place| place.lane.is_some());
                let written = writes.flat_map(|access| access.registers()).map(Place::from).chain(spilled);
                written.filter_map(|place| regs.get(&place)).for_each(|&reg| flow.write(reg));
            }
        }
        MaskLives { regs, ranges: flow.solve().ranges }
    }

    fn is_live(&self, place: Place, instruction: usize) -> bool {
        let point = Point::before(instruction as u32);
        self.regs.get(&place).is_some_and(|&reg| {
            let next = self.ranges.partition_point(|range| (range.reg, range.end) <= (reg, point));
            self.ranges.get(next).is_some_and(|range| range.reg == reg && range.contains(point))
        })
    }
}

struct Walk<'a> {
    code: &'a [Instruction],
    segments: &'a Runs,
    lane: Lane,
    masks: MaskLives,
    /// For each segment, the states at its start, each with where it leads.
    states: Vec<Vec<Entry>>,
}

#[derive(Clone)]
struct Entry {
    state: LaneState,
    /// Segments, and places in their lists. `None` until the state has been run, and after it changes.
    successors: Option<SmallVec<[(usize, usize); 2]>>,
}

impl Walk<'_> {
    fn explore(&mut self) {
        let mut pending = BTreeSet::new();
        if self.starts_inside_a_region() {
            self.admit(0, LaneState::new(false));
        }
        // Code that nothing reaches starts afresh, so that it has live ranges too.
        for root in 0..self.segments.count() {
            if root == 0 || self.states[root].is_empty() {
                self.admit(root, LaneState::new(true));
                pending.insert(root);
            }
            while let Some(segment) = pending.pop_first() {
                while let Some(index) = self.states[segment].iter().position(|entry| entry.successors.is_none()) {
                    self.advance(segment, index, &mut pending);
                }
            }
        }
    }

    /// A snippet whose first change to EXEC switches lanes back on was cut from inside a branch.
    fn starts_inside_a_region(&self) -> bool {
        let first = mask_ops(self.code).find(|op| op.writes_exec());
        first.is_some_and(|op| op.logic == Logic::OR && op.sources.iter().all(|it| matches!(it, MaskSource::Place(_))))
    }

    fn advance(&mut self, segment: usize, index: usize, pending: &mut BTreeSet<usize>) {
        let entry = &mut self.states[segment][index];
        entry.successors = Some(SmallVec::new());
        let state = entry.state.clone();
        let control = self.code[self.segments.span(segment).end - 1].control;
        let ways = self.segments.ways(self.code, segment);
        for state in self.run(segment, state) {
            for way in &ways {
                if matches!(control, Control::Branch(condition, _) if !self.lane.allows(&state, condition, way.taken)) {
                    continue;
                }
                let mut state = state.clone();
                state.keep(|place| self.masks.is_live(place, self.segments.span(way.to).start));
                let place = self.admit(way.to, state);
                pending.extend(self.states[way.to][place].successors.is_none().then_some(way.to));
                self.states[segment][index].successors.iter_mut().for_each(|list| list.push((way.to, place)));
            }
        }
    }

    fn run(&self, segment: usize, state: LaneState) -> States {
        let code = &self.code[self.segments.span(segment)];
        let last = mask_ops(&code[code.len() - 1..]).find(|op| op.writes_exec());
        // Only the last write to each source of the change to EXEC steers it.
        let steering = last.map(|op| op.sources).into_iter().flatten().filter_map(|source| {
            let is_source = |op: MaskOp| op.result.map(MaskSource::Place) == Some(source);
            let gives = |it: &Instruction| matches!(it.action, Action::Mask(op) if is_source(op));
            code[..code.len() - 1].iter().rposition(gives)
        });
        let steering: SmallVec<[usize; 2]> = steering.collect();
        let mut states = States::from_iter([state]);
        for (at, instruction) in code.iter().enumerate() {
            if matches!(instruction.action, Action::Mask(_)) || at + 1 == code.len() && instruction.writes_exec() {
                for state in std::mem::take(&mut states) {
                    self.lane.step(instruction, steering.contains(&at), state, &mut states);
                }
            } else {
                states.iter_mut().for_each(|state| self.lane.forget_written(instruction, state));
            }
        }
        states
    }

    /// Finds or makes room for `state` at the start of a segment, and gives its place in the list.
    fn admit(&mut self, segment: usize, state: LaneState) -> usize {
        let entries = &mut self.states[segment];
        if let Some(place) = entries.iter().position(|entry| entry.state == state) {
            return place;
        }
        let peers = || entries.iter().enumerate().filter(|(_, entry)| entry.state.active == state.active);
        let limit = if state.active { ACTIVE_LANE_STATES } else { SLEEPING_LANE_STATES };
        let merged = peers().map(|(place, entry)| (place, entry.state.or(&state)));
        match (peers().count() >= limit).then(|| merged.max_by_key(|(_, state)| state.knowledge())).flatten() {
            Some((place, state)) => {
                if entries[place].state != state {
                    entries[place] = Entry { state, successors: None };
                }
                place
            }
            None => {
                entries.push(Entry { state, successors: None });
                entries.len() - 1
            }
        }
    }

    fn append_nodes(&self, nodes: &mut Vec<Node>) {
        let mut firsts = Vec::with_capacity(self.states.len());
        for (segment, entries) in self.states.iter().enumerate() {
            firsts.push(nodes.len());
            nodes.extend(entries.iter().map(|entry| Node {
                segment,
                active: entry.state.active,
                predecessors: SmallVec::new(),
            }));
        }
        for (entries, &first) in self.states.iter().zip(&firsts) {
            for (entry, from) in entries.iter().zip(first..) {
                for &(segment, place) in entry.successors.iter().flatten() {
                    nodes[firsts[segment] + place].predecessors.push(from);
                }
            }
        }
    }
}
