//! The liveness engine against the textbook dataflow equations, on random code with any control flow.

use std::collections::{BTreeMap, BTreeSet};

use wavefit_core::analysis::Uniformity;
use wavefit_core::analysis::liveness::{Class, Flow, Point, Reg};
use wavefit_core::analysis::pressure::{self, Pressure};
use wavefit_core::ir::{Block, Cfg, Function, InstData, Loops, Value};

use crate::random_kernel::random_kernel;
use crate::support::analysis;

struct Step {
    reads: Vec<Reg>,
    late_reads: Vec<Reg>,
    writes: Vec<Reg>,
    successors: Vec<usize>,
}

/// What is live before and after each step, by iterating over single steps until nothing changes.
fn reference(steps: &[Step]) -> Vec<[BTreeSet<Reg>; 2]> {
    let mut live = vec![[BTreeSet::new(), BTreeSet::new()]; steps.len()];
    loop {
        let previous = live.clone();
        for (index, step) in steps.iter().enumerate().rev() {
            let out: BTreeSet<Reg> = step.successors.iter().flat_map(|&next| live[next][0].clone()).collect();
            let through = out.iter().filter(|reg| !step.writes.contains(reg));
            live[index][0] = through.chain(&step.reads).chain(&step.late_reads).copied().collect();
            live[index][1] = out.iter().chain(&step.writes).chain(&step.late_reads).copied().collect();
        }
        if live == previous {
            return live;
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    /// A few blocks, joined in any way, in which most steps mention a register.
    Tangled,
    /// Many blocks, mostly joined to those just before them, of which few mention any.
    Long,
}

fn check(seed: u64, class: Class, shape: Shape) {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut flow = Flow::default();
    let widths: Vec<u32> = (0..6).map(|_| random.u32(1..4)).collect();
    let regs: Vec<Reg> = widths.iter().map(|&dwords| flow.register(class, dwords)).collect();
    let (most_blocks, most_steps, mention_one_in) = if shape == Shape::Long { (40, 2, 12) } else { (8, 4, 1) };
    let sizes: Vec<usize> = (0..random.usize(1..=most_blocks)).map(|_| random.usize(1..=most_steps)).collect();
    let (mut steps, mut edges) = (Vec::new(), Vec::new());
    for (block, &size) in sizes.iter().enumerate() {
        let mut predecessors: Vec<usize> = (0..random.usize(0..3)).map(|_| random.usize(0..sizes.len())).collect();
        if shape == Shape::Long && random.u8(0..12) > 0 {
            let just_before = (1..=block.min(3)).filter(|&back| back == 1 || random.usize(0..back * back) == 0);
            predecessors = just_before.map(|back| block - back).collect();
            // The other side of a branch.
            predecessors.iter_mut().filter(|_| random.u8(0..5) == 0).for_each(|from| *from = from.saturating_sub(1));
        }
        let falls_in = block > 0 && random.bool();
        edges.extend(predecessors.iter().map(|&from| (from, steps.len())));
        edges.extend((falls_in && class == Class::Scalar).then(|| (block - 1, steps.len())));
        flow.block(predecessors, falls_in);
        for index in 1..=size {
            let mut some = |most| {
                let count = if random.u8(0..mention_one_in) == 0 { random.usize(0..=most) } else { 0 };
                (0..count).map(|_| regs[random.usize(0..6)]).collect::<Vec<_>>()
            };
            let successors = if index < size { vec![steps.len() + 1] } else { vec![] };
            let step = Step { reads: some(2), late_reads: some(1), writes: some(2), successors };
            flow.step();
            step.late_reads.iter().for_each(|&reg| flow.read_late(reg));
            step.reads.iter().for_each(|&reg| flow.read(reg));
            step.writes.iter().for_each(|&reg| flow.write(reg));
            steps.push(step);
        }
    }
    for (from, to) in edges {
        steps[sizes[..=from].iter().sum::<usize>() - 1].successors.push(to);
    }

    let liveness = flow.solve();
    for (step, sets) in (0..).zip(reference(&steps)) {
        for (point, expected) in [Point::before(step), Point::after(step)].into_iter().zip(sets) {
            let found: Vec<Reg> = liveness.live_at(point).map(|range| range.reg).collect();
            assert_eq!(found, Vec::from_iter(expected), "seed {seed}, {point:?}");
            let demand = liveness.at(point);
            assert_eq!(
                demand.vgprs + demand.sgprs,
                found.iter().map(|&reg| liveness.registers()[reg].dwords).sum::<u32>()
            );
        }
    }
}

#[test]
fn vector_registers_follow_the_lanes() {
    (0..1000).for_each(|seed| check(seed, Class::Vector, Shape::Tangled));
}

#[test]
fn scalar_registers_follow_the_wave() {
    (0..1000).for_each(|seed| check(seed, Class::Scalar, Shape::Tangled));
}

#[test]
fn registers_live_across_stretches_that_do_not_mention_them() {
    for class in [Class::Vector, Class::Scalar] {
        (0..400).for_each(|seed| check(seed, class, Shape::Long));
    }
}

/// A function's steps for [`reference`], keeping the registers of one class.
fn steps_of(function: &Function, pressure: &Pressure, class: Class, falls_into: impl Fn(Block) -> bool) -> Vec<Step> {
    let of_class = pressure.values.iter().filter(|(reg, _)| pressure.liveness.registers()[*reg].class == class);
    let regs: BTreeMap<Value, Reg> = of_class.map(|(reg, &value)| (value, reg)).collect();
    let regs = |values: &mut dyn Iterator<Item = Value>| values.filter_map(|value| regs.get(&value).copied()).collect();
    let entry = |block| pressure.steps.iter().position(|&step| step == pressure::Step::Entry(block)).unwrap();
    let step = |(index, step): (usize, &pressure::Step)| {
        let (reads, writes, successors) = match *step {
            pressure::Step::Entry(block) => {
                (vec![], regs(&mut function.blocks[block].params.iter().copied()), vec![index + 1])
            }
            pressure::Step::Inst(inst) => {
                let InstData { args, results, .. } = &function.insts[inst];
                (regs(&mut args.iter().copied()), regs(&mut results.iter().copied()), vec![index + 1])
            }
            pressure::Step::Exit(block) => {
                let exit = &function.blocks[block].exit;
                let falls =
                    matches!(pressure.steps.get(index + 1), Some(&pressure::Step::Entry(next)) if falls_into(next));
                let successors = exit.edges().iter().map(|edge| entry(edge.to)).chain(falls.then_some(index + 1));
                (regs(&mut exit.args()), vec![], successors.collect())
            }
        };
        Step { reads, late_reads: vec![], writes, successors }
    };
    pressure.steps.iter().enumerate().map(step).collect()
}

#[test]
fn random_kernels_with_loops_and_gotos() {
    for seed in 0..40 {
        let analysis = analysis(random_kernel(seed, 30));
        let function = analysis.estimate(analysis.kernels()[0]).optimized.function;
        let cfg = Cfg::of(&function);
        let loops = Loops::new(&cfg);
        let uniformity = Uniformity::new(&analysis.module, &function, true, &cfg, &loops);
        let pressure = Pressure::new(&function, &cfg, &loops, &uniformity, 32);
        let liveness = &pressure.liveness;
        for class in [Class::Vector, Class::Scalar] {
            let falls_into = |block| class == Class::Scalar && uniformity.wave_falls_into(loops.place(block));
            for (step, [mut expected, _]) in (0..).zip(reference(&steps_of(&function, &pressure, class, falls_into))) {
                // The wave can fall past a definition, above which the value does not exist.
                expected.retain(|&reg| class == Class::Vector || liveness.writes(reg).all(|written| written < step));
                let found = liveness.live_at(Point::before(step)).map(|range| range.reg);
                let found: BTreeSet<Reg> = found.filter(|&reg| liveness.registers()[reg].class == class).collect();
                assert_eq!(found, expected, "seed {seed}, {class:?}, step {step}\n{function}");
            }
        }
    }
}
