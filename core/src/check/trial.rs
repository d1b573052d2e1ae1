//! One launch and the kind of numbers that it is given.
//!
//! Nothing says what a kernel's integers mean, so trials try several scales: sizes that leave a ragged
//! edge, counts small enough for deep loops, flags, and full-width bits for hashes.

use crate::ir::{Type, eval};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scale {
    /// 0 or 1, mostly 1.
    Flag,
    Small,
    Medium,
    /// More than the workgroup has threads.
    Large,
    /// Any bits. As a float they are an ordinary number.
    Bits,
    /// One of the others, drawn for each argument.
    Mixed,
}

#[derive(Clone, Debug)]
pub struct Trial {
    pub seed: u64,
    pub workgroup: [u32; 3],
    /// The workgroup's place in the grid, on every axis.
    pub group: u32,
    /// For the integers among the arguments, and for those in buffers.
    pub sizes: Scale,
    pub indices: Scale,
    pub negative_floats: bool,
    pub largest_float: f64,
    /// Pointers to one type share a buffer, unless `__restrict__` forbids it.
    pub aliased: bool,
    /// The places, among the arguments, of pointers that are null.
    pub nulls: Vec<u32>,
    /// Runs only the first wave and the last: enough where threads do not work together.
    pub outer_waves: bool,
    /// Runs only this thread.
    pub only_thread: Option<u32>,
    pub finds_races: bool,
}

/// Scales of the arguments and of the buffers, in the order in which they are tried.
const SCALES: [(Scale, Scale); 8] = [
    (Scale::Medium, Scale::Medium),
    (Scale::Small, Scale::Small),
    (Scale::Large, Scale::Large),
    (Scale::Medium, Scale::Flag),
    (Scale::Medium, Scale::Bits),
    (Scale::Flag, Scale::Flag),
    (Scale::Bits, Scale::Bits),
    (Scale::Small, Scale::Flag),
];

/// A well-mixed hash: the only source of chance here, so that every check can be repeated.
pub fn mix(seed: u64, more: u64) -> u64 {
    // SplitMix64.
    const GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;
    let mut bits = (seed.wrapping_add(1).wrapping_mul(GAMMA).rotate_left(32) ^ more).wrapping_add(GAMMA);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

impl Trial {
    pub fn plain(workgroup: [u32; 3]) -> Trial {
        Trial::numbered(0, workgroup)
    }

    pub fn numbered(number: usize, workgroup: [u32; 3]) -> Trial {
        let (sizes, indices) = SCALES.get(number).copied().unwrap_or((Scale::Mixed, SCALES[number % SCALES.len()].1));
        Trial {
            seed: number as u64,
            workgroup,
            group: u32::from(sizes == Scale::Large),
            sizes,
            indices,
            negative_floats: number % 2 == 1,
            largest_float: if number % 4 == 3 { 32.0 } else { 1.0 },
            aliased: false,
            nulls: Vec::new(),
            outer_waves: false,
            only_thread: None,
            finds_races: false,
        }
    }

    pub fn threads(&self) -> u32 {
        self.workgroup.iter().product()
    }

    pub fn launch(&self) -> String {
        let [x, y, z] = self.workgroup;
        format!("workgroup {} of {x}x{y}x{z} threads", self.group)
    }

    /// A value for a scalar argument. Sizes are never zero, since they are often divided by.
    pub fn argument(&self, ty: Type, chance: u64) -> u64 {
        const CHOICES: [Scale; 6] =
            [Scale::Flag, Scale::Small, Scale::Small, Scale::Medium, Scale::Medium, Scale::Large];
        let scale =
            if self.sizes == Scale::Mixed { CHOICES[(chance >> 48) as usize % CHOICES.len()] } else { self.sizes };
        let threads = u64::from(self.threads());
        let size = match scale {
            _ if ty.is_float() || ty == Type::Bool => return self.element(ty, chance),
            Scale::Flag => u64::from(self.sizes == Scale::Flag || !chance.is_multiple_of(3)),
            Scale::Small => 2 + chance % 5,
            Scale::Medium | Scale::Mixed => 19 + chance % 29,
            Scale::Large => threads * 3 / 2 + chance % threads,
            Scale::Bits => chance,
        };
        size & ty.mask()
    }

    /// A value for a number in a buffer or an image. Indices stay below the sizes of the same scale.
    pub fn element(&self, ty: Type, chance: u64) -> u64 {
        let float = |ty, chance: u64| {
            let size = ((chance >> 11) + 1) as f64 / (1u64 << 53) as f64 * self.largest_float;
            eval::from_f64(ty, if self.negative_floats && chance.is_multiple_of(4) { -size } else { size })
        };
        let bits = match (ty, self.indices) {
            (Type::F16x2 | Type::Bf16x2, _) => float(ty, chance) & 0xffff | float(ty, mix(chance, 1)) << 16,
            _ if ty.is_float() => float(ty, chance),
            (Type::I32, Scale::Bits) => float(Type::F32, chance),
            (_, Scale::Bits) | (Type::I8 | Type::I16, Scale::Large) => chance,
            (_, Scale::Flag) => chance % 2,
            (_, Scale::Small) => chance % 4,
            (_, Scale::Medium | Scale::Mixed) => chance % 19,
            (_, Scale::Large) => chance % u64::from(self.threads() * 3 / 2),
        };
        bits & ty.mask()
    }
}
