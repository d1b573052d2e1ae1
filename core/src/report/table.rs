//! Liveness by line, for source and for listings.
//!
//! Inlining and unrolling give a line several copies. Its row is the copy that needs the most
//! vector registers. Rows hold only their steps; the lists of names are made for those on show.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Because, Live, Location, Peak};
use crate::analysis::liveness::{self, Demand, Liveness, Point, Reg};
use crate::source::{FileId, Sources, Span};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Line {
    pub file: FileId,
    pub number: u32,
}

impl Line {
    pub fn of(sources: &Sources, span: Span) -> Line {
        Line { file: span.file, number: sources.line(span) }
    }

    pub fn locate(self, sources: &Sources) -> Location {
        Location::new(sources, self.file, self.number)
    }
}

/// What to call a register.
#[derive(Clone, Debug)]
pub enum Label {
    Name(Rc<str>),
    /// No variable holds it, but this expression is its whole source: `a[i]`.
    Expression(Span),
    /// Part of a computation on this line.
    Temporary(u32),
}

#[derive(Clone, Debug)]
pub struct Row {
    pub line: Line,
    pub demand: Demand,
    pub steps: Range<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RowDetail {
    #[serde(flatten)]
    pub at: Location,
    #[serde(flatten)]
    pub demand: Demand,
    /// Written here and live afterwards.
    pub born: Vec<Live>,
    /// Live on arrival and last read here.
    pub dies: Vec<Live>,
    /// Live on arrival and afterwards.
    pub stays: Vec<Live>,
    /// Written here and never read.
    pub unread: Vec<Live>,
}

pub struct Table {
    pub liveness: Liveness,
    /// By file, then by line.
    pub rows: Vec<Row>,
    pub labels: PrimaryMap<Reg, Label>,
    /// Why each register is divergent; empty for a listing.
    pub(super) causes: PrimaryMap<Reg, Option<Because>>,
    /// The innermost line of each step, or else of the step before.
    pub(super) step_lines: Vec<Line>,
    by_start: OnceCell<Vec<liveness::Range>>,
}

impl Table {
    /// `lines_of` gives a step's own line, then those of the calls that it was inlined through.
    pub fn new<L>(liveness: Liveness, labels: PrimaryMap<Reg, Label>, mut lines_of: impl FnMut(u32) -> L) -> Table
    where
        L: IntoIterator<Item = Line>,
    {
        let mut best = FxHashMap::<Line, Row>::default();
        let mut close = |row: Row| {
            let height = |row: &Row| row.demand.vgprs + row.demand.agprs;
            let known = best.entry(row.line).or_insert_with(|| row.clone());
            let demand = known.demand.max(row.demand);
            let steps = if height(&row) > height(known) { row.steps } else { known.steps.clone() };
            (known.demand, known.steps) = (demand, steps);
        };
        let (mut open, mut step_lines) = (Vec::<Row>::new(), Vec::with_capacity(liveness.steps() as usize));
        for step in 0..liveness.steps() {
            let mut own = None;
            for line in lines_of(step) {
                own.get_or_insert(line);
                let demand = liveness.demand(step);
                match open.iter_mut().find(|row| row.line == line) {
                    Some(row) => (row.demand, row.steps.end) = (row.demand.max(demand), step + 1),
                    None => open.push(Row { line, demand, steps: step..step + 1 }),
                }
            }
            if own.is_some() {
                open.extract_if(.., |row| row.steps.end <= step).for_each(&mut close);
            }
            step_lines.push(own.or(step_lines.last().copied()).unwrap_or_default());
        }
        open.into_iter().for_each(close);
        let mut rows: Vec<Row> = best.into_values().collect();
        rows.sort_unstable_by_key(|row| row.line);
        Table { liveness, rows, labels, causes: PrimaryMap::new(), step_lines, by_start: OnceCell::new() }
    }

    pub fn row(&self, line: Line) -> Option<&Row> {
        self.rows.binary_search_by_key(&line, |row| row.line).ok().map(|index| &self.rows[index])
    }

    pub fn name(&self, sources: &Sources, reg: Reg) -> Rc<str> {
        match &self.labels[reg] {
            Label::Name(name) => name.clone(),
            Label::Expression(span) => sources.excerpt(*span).into(),
            Label::Temporary(line) => format!("(line {line})").into(),
        }
    }

    pub fn peak(&self, sources: &Sources) -> Peak {
        let point = self.liveness.peak_point();
        let line = self.step_lines.get(point.step() as usize).copied().unwrap_or_default();
        let live = self.describe(sources, self.liveness.live_at(point));
        Peak { at: line.locate(sources), demand: self.liveness.peak(), live }
    }

    /// What is live on arrival at each of `rows`, in the order of the registers.
    pub fn live_in(&self, rows: &[Row]) -> Vec<Vec<Reg>> {
        self.sweep(rows, |_, arriving, _| arriving.iter().map(|range| range.reg).collect())
    }

    pub fn names_in(&self, sources: &Sources, rows: &[Row]) -> Vec<Vec<Rc<str>>> {
        let names = vec![OnceCell::new(); self.labels.len()];
        let name = |reg: Reg| names[reg.as_u32() as usize].get_or_init(|| self.name(sources, reg)).clone();
        self.sweep(rows, |_, arriving, _| arriving.iter().map(|range| name(range.reg)).collect())
    }

    pub fn details(&self, sources: &Sources, rows: &[Row]) -> Vec<RowDetail> {
        self.sweep(rows, |row, arriving, starting| {
            let dies_here = |range: &&liveness::Range| range.death().is_some_and(|step| step < row.steps.end);
            let written = || starting.iter().filter(|range| range.birth().is_some());
            RowDetail {
                at: row.line.locate(sources),
                demand: row.demand,
                born: self.describe(sources, written().filter(|range| !dies_here(range))),
                dies: self.describe(sources, arriving.iter().filter(dies_here)),
                stays: self.describe(sources, arriving.iter().filter(|range| !dies_here(range))),
                unread: self.describe(sources, written().filter(|range| range.birth() == range.death())),
            }
        })
    }

    /// Shows `visit` each row with the ranges that are live on arrival and those that start inside it.
    fn sweep<T>(&self, rows: &[Row], visit: impl Fn(&Row, &[liveness::Range], &[liveness::Range]) -> T) -> Vec<T> {
        let mut ahead = &self.by_start.get_or_init(|| {
            let mut ranges = self.liveness.ranges.clone();
            ranges.sort_by_key(|range| range.start);
            ranges
        })[..];
        let mut order: Vec<usize> = (0..rows.len()).collect();
        order.sort_unstable_by_key(|&index| rows[index].steps.start);
        let (mut live, mut results) = (Vec::<liveness::Range>::new(), Vec::new());
        for index in order {
            let (arrival, leaving) = (Point::before(rows[index].steps.start), Point::before(rows[index].steps.end));
            let started;
            (started, ahead) = ahead.split_at(ahead.partition_point(|range| range.start <= arrival));
            live.extend_from_slice(started);
            live.retain(|range| range.contains(arrival));
            live.sort_by_key(|range| range.reg);
            let starting = &ahead[..ahead.partition_point(|range| range.start < leaving)];
            results.push((index, visit(&rows[index], &live, starting)));
        }
        results.sort_unstable_by_key(|&(index, _)| index);
        results.into_iter().map(|(_, result)| result).collect()
    }

    fn describe<'a>(&self, sources: &Sources, ranges: impl Iterator<Item = &'a liveness::Range>) -> Vec<Live> {
        let mut live: Vec<Live> = ranges.map(|range| self.live(sources, range.reg)).collect();
        live.sort_by_key(|it| it.class);
        live
    }
}
