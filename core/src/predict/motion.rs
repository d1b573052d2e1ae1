//! The order in which ACO issues the instructions. After its `schedule_VMEM`, `schedule_SMEM` and `schedule_LDS`.
//!
//! It takes the loads of a block in turn. It moves what stands above a load to below it, and then what stands below the
//! load's first reader to above that, for as long as the registers allow. No move changes which instruction is the
//! last to read a value, so each instruction adds the same to what is live wherever it stands.

use cranelift_entity::SecondaryMap;

use super::code::{Code, Effect, Instr, Path, Reg};
use crate::analysis::alias::Aliases;
use crate::analysis::liveness::{Liveness, Point};
use crate::ir::{Space, side_table};

/// Accesses that a move is checked against. Past that many, no other access moves, which keeps the pass linear.
const MOST_HAZARDS: usize = 32;

#[derive(Clone, Copy)]
pub struct Limits {
    pub vgprs: u32,
    pub sgprs: u32,
    /// `occupancy_factor`: the more waves there are to hide a wait, the less far it looks.
    pub waves: u32,
}

/// VGPRs and SGPRs.
type Pressure = [i32; 2];

fn sum(a: Pressure, b: Pressure, sign: i32) -> Pressure {
    [a[0] + sign * b[0], a[1] + sign * b[1]]
}

fn higher(a: Pressure, b: Pressure) -> Pressure {
    [a[0].max(b[0]), a[1].max(b[1])]
}

/// How far the scheduler goes for one kind of load.
#[derive(Clone, Copy)]
struct Reach {
    path: Path,
    window: usize,
    moves: usize,
    /// How far an earlier load is fetched down to form a clause.
    grab: usize,
}

/// The instructions that a candidate would have to cross.
#[derive(Default)]
struct Crossed {
    /// Marks the registers that they write, read and kill.
    stamp: u32,
    ordered: Vec<Instr>,
    /// The most that is live among them.
    peak: Pressure,
}

struct Scheduler<'a> {
    code: &'a Code,
    aliases: &'a Aliases,
    limit: Pressure,
    /// The last reader of each register in the block, unless it lives on.
    killers: SecondaryMap<Reg, Option<Instr>>,
    /// What each instruction adds to what is live.
    changes: SecondaryMap<Instr, Pressure>,
    order: Vec<Instr>,
    /// What is live before each instruction of `order`, and after the last.
    live: Vec<Pressure>,
    written: SecondaryMap<Reg, u32>,
    read: SecondaryMap<Reg, u32>,
    killed: SecondaryMap<Reg, u32>,
    crossed: Crossed,
}

pub fn schedule(code: &mut Code, liveness: &Liveness, aliases: &Aliases, limits: Limits) {
    let (waves, regs) = (limits.waves as usize, code.regs.len());
    let far = Reach {
        path: Path::Vector,
        window: 1024usize.saturating_sub(64 * waves),
        moves: 256usize.saturating_sub(16 * waves),
        grab: 2 * waves,
    };
    let scalar = Reach {
        path: Path::Scalar,
        window: 256usize.saturating_sub(16 * waves),
        moves: 128usize.saturating_sub(8 * waves),
        grab: 0,
    };
    let near = Reach { path: Path::Lds, window: 64, moves: 32, grab: 0 };
    let mut scheduler = Scheduler {
        code,
        aliases,
        limit: [limits.vgprs as i32, limits.sgprs as i32],
        killers: side_table(regs),
        changes: side_table(code.instrs.len()),
        order: Vec::new(),
        live: Vec::new(),
        written: side_table(regs),
        read: side_table(regs),
        killed: side_table(regs),
        crossed: Crossed::default(),
    };
    let steps: Vec<_> = code.steps().collect();
    let mut deaths: Vec<_> = liveness.ranges.iter().filter_map(|range| Some((range.death()?, range.reg))).collect();
    deaths.sort_unstable();
    let (mut deaths, mut first_step, mut orders) = (deaths.into_iter().peekable(), 1, Vec::new());
    for block in &code.blocks {
        let end = first_step + block.instrs.len() as u32;
        while let Some((step, reg)) = deaths.next_if(|&(step, _)| step <= end) {
            scheduler.killers[reg] = steps[step as usize].instr;
        }
        let pressure = |step| liveness.at(Point::before(step));
        scheduler.live = (first_step..=end).map(pressure).map(|it| [it.vgprs as i32, it.sgprs as i32]).collect();
        for (&instr, around) in block.instrs.iter().zip(scheduler.live.windows(2)) {
            scheduler.changes[instr] = sum(around[1], around[0], -1);
        }
        scheduler.order.clone_from(&block.instrs);
        for at in 0..block.instrs.len() {
            let reach =
                [far, scalar, near].into_iter().find(|reach| scheduler.is_load(scheduler.order[at], reach.path));
            reach.inspect(|&reach| scheduler.issue_early(at, reach));
        }
        orders.push(std::mem::take(&mut scheduler.order));
        first_step = end + 2;
    }
    code.blocks.iter_mut().zip(orders).for_each(|(block, order)| block.instrs = order);
}

impl Scheduler<'_> {
    fn path(&self, instr: Instr) -> Option<Path> {
        self.code.access(instr).map(|access| access.path)
    }

    fn is_load(&self, instr: Instr, path: Path) -> bool {
        self.path(instr) == Some(path) && !self.code.writes(instr).is_empty()
    }

    /// `is_reorderable`. The search round an access to LDS also ends at one to memory.
    fn ends_search(&self, instr: Instr, reach: Reach) -> bool {
        matches!(self.code.instrs[instr].effect, Effect::Ordered | Effect::Boundary | Effect::Call(_))
            || reach.path == Path::Lds && matches!(self.path(instr), Some(Path::Vector | Path::Scalar))
    }

    /// No wait for a scalar load is hidden at the cost of a longer one.
    fn holds_up_memory(&self, instr: Instr, reach: Reach) -> bool {
        reach.path == Path::Scalar && self.path(instr) == Some(Path::Vector)
    }

    /// `should_form_clause`: both are loads through one descriptor.
    fn form_clause(&self, one: Instr, other: Instr) -> bool {
        let resource =
            |instr| self.code.access(instr).filter(|_| self.is_load(instr, Path::Vector)).map(|it| it.resource);
        resource(one).is_some() && resource(one) == resource(other)
    }

    /// Whether it has to keep its order with any other access.
    fn is_ordered(&self, instr: Instr) -> bool {
        self.code.instrs[instr].effect == Effect::Fence
            || self.code.access(instr).is_some_and(|access| access.place.space != Space::Constant)
    }

    fn meets_hazard(&self, instr: Instr) -> bool {
        let conflicts = |&other: &Instr| match self.code.access(instr).zip(self.code.access(other)) {
            Some((a, b)) => {
                a.ordered && b.ordered || (a.writes || b.writes) && self.aliases.may_alias(a.place, b.place)
            }
            None => true,
        };
        let ordered = &self.crossed.ordered;
        self.is_ordered(instr) && (ordered.len() >= MOST_HAZARDS || ordered.iter().any(conflicts))
    }

    fn start_crossing(&mut self) {
        self.crossed = Crossed { stamp: self.crossed.stamp + 1, ordered: Vec::new(), peak: [0; 2] };
    }

    /// The instruction at `at` stays where it is.
    fn cross(&mut self, at: usize) {
        let (instr, stamp) = (self.order[at], self.crossed.stamp);
        self.code.writes(instr).iter().for_each(|&reg| self.written[reg] = stamp);
        for &reg in self.code.reads(instr) {
            self.read[reg] = stamp;
            self.killed[reg] = if self.killers[reg] == Some(instr) { stamp } else { self.killed[reg] };
        }
        if self.is_ordered(instr) {
            self.crossed.ordered.push(instr);
        }
        self.crossed.peak = higher(self.crossed.peak, higher(self.live[at], self.live[at + 1]));
    }

    fn fits(&self, pressure: Pressure, change: Pressure) -> bool {
        (0..2).all(|file| change[file] <= 0 || pressure[file] + change[file] <= self.limit[file])
    }

    fn may_go_down(&self, instr: Instr) -> bool {
        let (code, stamp) = (self.code, self.crossed.stamp);
        !code.writes(instr).iter().any(|&reg| self.read[reg] == stamp)
            && !code.reads(instr).iter().any(|&reg| self.killed[reg] == stamp)
            && !self.meets_hazard(instr)
    }

    fn may_go_up(&self, instr: Instr) -> bool {
        let stamp = self.crossed.stamp;
        let is_bound =
            |&reg: &Reg| self.written[reg] == stamp || self.killers[reg] == Some(instr) && self.read[reg] == stamp;
        !self.code.reads(instr).iter().any(is_bound) && !self.meets_hazard(instr)
    }

    /// Puts `instrs` from `start` on, in the place of as many others.
    fn rewrite(&mut self, start: usize, instrs: impl Iterator<Item = Instr>) {
        for (at, instr) in (start..).zip(instrs) {
            (self.order[at], self.live[at + 1]) = (instr, sum(self.live[at], self.changes[instr], 1));
        }
    }

    fn issue_early(&mut self, at: usize, reach: Reach) {
        let load = self.order[at];
        let moves = self.move_others_down(at, reach);
        self.move_others_up(load, at, Reach { moves: reach.moves.saturating_sub(moves), ..reach });
    }

    /// Says how many have moved.
    fn move_others_down(&mut self, at: usize, reach: Reach) -> usize {
        let (load, mut staying, mut moved, mut clause) = (self.order[at], Vec::new(), Vec::new(), Vec::new());
        let (mut start, mut is_full) = (at, false);
        self.start_crossing();
        self.cross(at);
        while start > at.saturating_sub(reach.window) && moved.len() < reach.moves {
            let candidate = self.order[start - 1];
            if self.form_clause(load, candidate) {
                if staying.len() < reach.grab + moved.len() {
                    clause = self.movable_clause(start, load);
                }
                break;
            }
            if self.ends_search(candidate, reach) || self.holds_up_memory(candidate, reach) {
                break;
            }
            let change = sum([0; 2], self.changes[candidate], -1);
            let is_own_kind = match reach.path {
                Path::Vector => self.is_load(candidate, Path::Vector),
                _ => self.path(candidate) == Some(Path::Lds),
            };
            let is_free = !is_own_kind && self.may_go_down(candidate);
            is_full |= is_free && !self.fits(self.crossed.peak, change);
            if is_free && !is_full {
                self.crossed.peak = sum(self.crossed.peak, change, 1);
                moved.push(candidate);
            } else if reach.path == Path::Lds && !is_own_kind || reach.path == Path::Scalar && is_full {
                break;
            } else {
                self.cross(start - 1);
                staying.push(candidate);
            }
            start -= 1;
        }
        let count = moved.len();
        self.rewrite(
            start - clause.len(),
            staying.into_iter().rev().chain(clause).chain([load]).chain(moved.into_iter().rev()),
        );
        count
    }

    /// The loads that end at `end` and form a clause with `load`, if they can all join it.
    fn movable_clause(&self, end: usize, load: Instr) -> Vec<Instr> {
        let length =
            self.order[..end].iter().rev().take(MOST_HAZARDS).take_while(|&&it| self.form_clause(load, it)).count();
        let (clause, change) = (&self.order[end - length..end], sum(self.live[end - length], self.live[end], -1));
        let can_join = clause.iter().all(|&it| self.may_go_down(it)) && self.fits(self.crossed.peak, change);
        if can_join { clause.to_vec() } else { Vec::new() }
    }

    /// `at` is the last of the instructions that were moved below the load, or the load itself.
    fn move_others_up(&mut self, load: Instr, at: usize, reach: Reach) {
        self.start_crossing();
        let stamp = self.crossed.stamp;
        self.code.writes(load).iter().for_each(|&reg| self.written[reg] = stamp);
        let (mut first_reader, mut staying, mut moved) = (None, Vec::new(), Vec::new());
        let mut count = 0;
        for place in at + 1..self.order.len().min(at + reach.window) {
            let candidate = self.order[place];
            if count >= reach.moves || self.ends_search(candidate, reach) {
                break;
            }
            if !self.may_go_up(candidate) {
                if self.holds_up_memory(candidate, reach) {
                    break;
                }
                first_reader.get_or_insert(place);
                self.cross(place);
                staying.push(candidate);
                continue;
            }
            if first_reader.is_some() {
                let change = self.changes[candidate];
                if !self.fits(self.crossed.peak, change) {
                    break;
                }
                self.crossed.peak = sum(self.crossed.peak, change, 1);
                moved.push(candidate);
            }
            // What reads another load is not to be moved up either.
            if reach.path == Path::Vector && self.is_load(candidate, Path::Vector) {
                self.code.writes(candidate).iter().for_each(|&reg| self.written[reg] = stamp);
            }
            count += usize::from(first_reader.is_some() || reach.path != Path::Lds);
        }
        if let Some(start) = first_reader {
            self.rewrite(start, moved.into_iter().chain(staying));
        }
    }
}
