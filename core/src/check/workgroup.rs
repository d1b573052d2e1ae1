//! Guesses how a kernel is launched, from its attributes and from the thread ids that it depends on.

use crate::ir::{Id, Kernel, Op};
use crate::opt;
use crate::report::Analysis;
use crate::target::Target;

/// Threads, where nothing says.
const THREADS: u32 = 256;

pub struct Workgroups {
    /// The likeliest first.
    pub shapes: Vec<[u32; 3]>,
    /// Whether waves wait for each other. If not, any of them can run without the rest.
    pub has_barrier: bool,
}

impl Workgroups {
    pub fn of(versions: [(&Analysis, &Kernel); 2]) -> Workgroups {
        // As written, `threadIdx.x` reads all three axes. What is left after optimising is what matters.
        let mut ops = Vec::new();
        for (version, kernel) in versions {
            let optimized = opt::optimize(&version.module, kernel.function, &opt::Settings::default());
            let functions = optimized.callees.iter().map(|(_, callee)| callee).chain([&optimized.function]);
            ops.extend(functions.flat_map(|function| function.insts.values().map(|inst| inst.op)));
        }
        let given = versions[0].0.options.workgroup;
        let shapes = match stated(versions.map(|(_, kernel)| kernel), given) {
            Some(shape) => vec![shape],
            None => {
                let bound = versions.iter().filter_map(|(_, kernel)| kernel.bounds.max_threads).min();
                let axes = [1, 2].map(|axis| ops.contains(&Op::Id(Id::Thread, axis)));
                sizes(given, bound)
                    .into_iter()
                    .flat_map(|threads| shapes(threads.clamp(1, Target::MAX_WORKGROUP), axes))
                    .collect()
            }
        };
        Workgroups { shapes, has_barrier: ops.contains(&Op::Barrier) }
    }
}

fn stated(kernels: [&Kernel; 2], given: Option<u32>) -> Option<[u32; 3]> {
    let shape = kernels.iter().find_map(|kernel| kernel.bounds.required_size.or(kernel.launch.workgroup))?;
    let threads = shape.iter().try_fold(1u32, |product, &size| product.checked_mul(size))?;
    ((1..=Target::MAX_WORKGROUP).contains(&threads) && given.is_none_or(|given| given == threads)).then_some(shape)
}

fn sizes(given: Option<u32>, bound: Option<u32>) -> Vec<u32> {
    match (given, bound) {
        (Some(given), _) => vec![given],
        (_, Some(bound)) => vec![bound, bound / 2, bound / 4, bound / 8],
        _ => vec![THREADS, THREADS / 2, THREADS / 4, THREADS / 8, THREADS * 4],
    }
}

/// The squarest first, then the usual widths.
fn shapes(threads: u32, [uses_y, uses_z]: [bool; 2]) -> impl Iterator<Item = [u32; 3]> {
    let depth = if uses_z && threads.is_multiple_of(4) { 4 } else { 1 };
    let plane = threads / depth;
    let widths = if uses_y { vec![1 << plane.ilog2().div_ceil(2), 32, 64, 8, plane] } else { vec![plane] };
    widths.into_iter().filter(move |&width| plane.is_multiple_of(width)).map(move |width| [width, plane / width, depth])
}
