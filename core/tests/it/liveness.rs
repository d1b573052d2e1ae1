//! The liveness engine against the textbook dataflow equations, on random code with any control flow.

use std::collections::BTreeSet;

use wavefit_core::analysis::liveness::{Class, Flow, Point, Reg};

pub struct Step {
    pub reads: Vec<Reg>,
    pub late_reads: Vec<Reg>,
    pub writes: Vec<Reg>,
    pub successors: Vec<usize>,
}

/// What is live before and after each step, by iterating over single steps until nothing changes.
pub fn reference(steps: &[Step]) -> Vec<[BTreeSet<Reg>; 2]> {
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

fn check(seed: u64, class: Class) {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut flow = Flow::default();
    let widths: Vec<u32> = (0..6).map(|_| random.u32(1..4)).collect();
    let regs: Vec<Reg> = widths.iter().map(|&dwords| flow.register(class, dwords)).collect();
    let sizes: Vec<usize> = (0..random.usize(1..9)).map(|_| random.usize(1..5)).collect();
    let (mut steps, mut edges) = (Vec::new(), Vec::new());
    for (block, &size) in sizes.iter().enumerate() {
        let predecessors: Vec<usize> = (0..random.usize(0..3)).map(|_| random.usize(0..sizes.len())).collect();
        let falls_in = block > 0 && random.bool();
        edges.extend(predecessors.iter().map(|&from| (from, steps.len())));
        edges.extend((falls_in && class == Class::Scalar).then(|| (block - 1, steps.len())));
        flow.block(predecessors, falls_in);
        for index in 1..=size {
            let mut some = |most| (0..random.usize(0..=most)).map(|_| regs[random.usize(0..6)]).collect::<Vec<_>>();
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
    (0..1000).for_each(|seed| check(seed, Class::Vector));
}

#[test]
fn scalar_registers_follow_the_wave() {
    (0..1000).for_each(|seed| check(seed, Class::Scalar));
}
