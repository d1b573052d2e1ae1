//! What a compiler's back end believes about a GPU: latencies, and the operands that an instruction takes.
//!
//! AMD's figures are those of LLVM's machine models. They are what its scheduler plans with, and
//! not measurements of hardware.

#[derive(Debug, PartialEq, Eq)]
pub struct Pipeline {
    pub latency: Latencies,
    /// Scalar registers and literals that one vector instruction can read.
    pub scalar_operands: usize,
    /// Every instruction can hold a literal, and not only those with two operands.
    pub literals_anywhere: bool,
    /// Neighbouring stores are issued together, as neighbouring loads are everywhere.
    pub clusters_stores: bool,
    /// A run of loads may be replayed after a page fault, so none may overwrite another's address.
    pub replays_loads: bool,
    /// One instruction adds to a float in global memory. Elsewhere that is a compare-and-swap loop.
    pub float_atomics: bool,
    /// From this many on, the coordinates of a fetch may lie in any registers, and not only side by side.
    pub scattered_coordinates: Option<usize>,
    /// A 64-bit product cannot take the registers of its operands.
    pub early_products: bool,
    /// The coefficients of a double's polynomial are kept in VGPRs, as its multiply-add overwrites them.
    pub vector_coefficients: bool,
    /// One instruction adds 64 bits, and may shift an operand first.
    pub wide_adds: bool,
    /// An instruction can pick a byte or a half out of a register as it reads it.
    pub reads_parts: bool,
    /// The compiler rotates 64 bits with two funnel shifts. Otherwise it shifts both ways and joins the results.
    pub wide_rotates: bool,
    /// One instruction takes the least of a greatest and a third value, or the other way round.
    pub mixed_extremes: bool,
    /// A minimum or a maximum needs its operands free of signalling NaNs, which takes an instruction for each.
    pub quiets_extremes: bool,
    /// Carries and conditions are masks in SGPRs. Writing one takes a second cycle to issue, and the
    /// scheduler keeps its writer next to its reader.
    pub fuses_masks: bool,
    /// A multiply-add of 32 bits gives 32 bits, and not 64.
    pub narrow_multiply_add: bool,
    /// A kernel starts with its ids in registers. Otherwise an instruction fetches each.
    pub preloads_ids: bool,
    /// Scratch memory is reached through a descriptor, which a kernel starts with ahead of its other SGPRs.
    pub scratch_descriptor: bool,
    /// One instruction reads or writes two places in LDS that are not neighbours.
    pub pairs_lds: bool,
}

/// Cycles from an instruction's issue until its result can be read.
#[derive(Debug, PartialEq, Eq)]
pub struct Latencies {
    pub scalar: u32,
    pub vector: u32,
    pub multiply: u32,
    pub convert: u32,
    pub transcendental: u32,
    /// Integer operations on 64 bits.
    pub wide: u32,
    pub double: u32,
    pub matrix: u32,
    /// LDS, and the scalar cache.
    pub near_memory: u32,
    pub memory: u32,
}

pub const GCN: Pipeline = Pipeline {
    latency: Latencies {
        scalar: 1,
        vector: 1,
        multiply: 4,
        convert: 4,
        transcendental: 4,
        wide: 2,
        double: 8,
        matrix: 8,
        near_memory: 5,
        memory: 80,
    },
    scalar_operands: 1,
    literals_anywhere: false,
    clusters_stores: false,
    replays_loads: true,
    float_atomics: false,
    scattered_coordinates: None,
    early_products: false,
    vector_coefficients: false,
    wide_adds: false,
    reads_parts: true,
    wide_rotates: false,
    mixed_extremes: false,
    quiets_extremes: true,
    fuses_masks: true,
    narrow_multiply_add: false,
    preloads_ids: true,
    scratch_descriptor: true,
    pairs_lds: true,
};
pub const CDNA2: Pipeline = Pipeline {
    latency: Latencies { multiply: 1, wide: 1, double: 1, ..GCN.latency },
    vector_coefficients: true,
    ..GCN
};
pub const CDNA3: Pipeline = Pipeline {
    latency: Latencies { matrix: 4, ..CDNA2.latency },
    float_atomics: true,
    wide_adds: true,
    scratch_descriptor: false,
    ..CDNA2
};
pub const RDNA1: Pipeline = Pipeline {
    latency: Latencies {
        scalar: 2,
        vector: 5,
        multiply: 8,
        convert: 5,
        transcendental: 10,
        wide: 6,
        double: 22,
        matrix: 5,
        near_memory: 20,
        memory: 320,
    },
    scalar_operands: 2,
    literals_anywhere: true,
    replays_loads: false,
    scattered_coordinates: Some(3),
    ..GCN
};
pub const RDNA3: Pipeline = Pipeline {
    latency: Latencies { double: 38, ..RDNA1.latency },
    clusters_stores: true,
    early_products: true,
    reads_parts: false,
    mixed_extremes: true,
    scratch_descriptor: false,
    ..RDNA1
};
pub const RDNA4: Pipeline = Pipeline { scattered_coordinates: Some(1), early_products: false, ..RDNA3 };
/// An estimate: NVIDIA publishes no model of `ptxas`.
pub const NVIDIA: Pipeline = Pipeline {
    scalar_operands: 1,
    float_atomics: true,
    scattered_coordinates: None,
    reads_parts: false,
    wide_rotates: true,
    quiets_extremes: false,
    fuses_masks: false,
    narrow_multiply_add: true,
    preloads_ids: false,
    scratch_descriptor: false,
    pairs_lds: false,
    ..RDNA1
};
