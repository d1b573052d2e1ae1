//! One row of facts for each GPU.
//!
//! AMD's register files, wave limits and features were checked against `llc` 22, and the LDS
//! granules come from ROCm's runtime and Mesa. NVIDIA's figures are those of its occupancy
//! calculator, with a multiprocessor's four partitions in the place of SIMDs. Intel's registers
//! are whole GRFs, and its EUs stand in the place of SIMDs.

use super::pipeline::{self, Pipeline};
use super::xe::{self, Xe};

const KIB: u32 = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vendor {
    Amd,
    Nvidia,
    Intel,
}

impl Vendor {
    /// Its word for a wave.
    pub fn wave(self) -> &'static str {
        match self {
            Vendor::Amd => "wave",
            Vendor::Nvidia => "warp",
            Vendor::Intel => "thread",
        }
    }

    /// Its word for a workgroup.
    pub fn group(self) -> &'static str {
        if self == Vendor::Nvidia { "block" } else { "workgroup" }
    }
}

/// Where the accumulation registers of the matrix cores live.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agprs {
    None,
    /// A second file, of which a wave takes as much as of the first.
    Separate,
    /// After the wave's VGPRs, in the same file.
    Unified,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MatrixCores {
    None,
    Mfma,
    Wmma,
    /// NVIDIA's tensor cores.
    Mma,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Gpu {
    /// What compilers call it: `gfx1100`, `sm_90`.
    pub name: &'static str,
    /// What it is sold as, the best known first.
    pub products: &'static [&'static str],
    pub architecture: &'static str,
    pub vendor: Vendor,
    /// The major version in its name: 9 for `gfx90a`, 12 for `gfx1201` and for `sm_120`.
    pub generation: u32,
    /// Waves on one SIMD.
    pub max_waves: u32,
    /// Registers a lane that the waves of a SIMD share, at the widest wave.
    pub register_file: u32,
    /// Registers are handed out in multiples of this, at the widest wave.
    pub register_granule: u32,
    /// Registers that hold none of the kernel's values. On NVIDIA: the stack pointer, and what `ptxas`
    /// keeps in hand. On Intel: the thread's header, its local ids, and the headers of messages.
    pub reserved_vgprs: u32,
    /// Workgroups on one compute unit. On AMD it counts barriers, which a single wave does not need.
    pub max_groups: u32,
    /// Bytes of LDS in one compute unit.
    pub lds_pool: u32,
    pub lds_granule: u32,
    /// Bytes that the driver adds to each workgroup's LDS.
    pub lds_reserve: u32,
    /// SGPRs that a wave's code may name, without VCC and the other extras. None on NVIDIA.
    pub addressable_sgprs: u32,
    /// SGPRs set aside after a wave's own, VCC included, for the XNACK mask and flat scratch.
    pub reserved_sgprs: u32,
    /// SGPRs that every kernel takes: a fault of some RDNA 3 chips has the compiler pad the preloaded ones.
    pub fewest_sgprs: u32,
    pub agprs: Agprs,
    pub matrix_cores: MatrixCores,
    /// Has texture and surface instructions.
    pub images: bool,
    /// The scalar unit does float arithmetic, so uniform floats can stay in SGPRs.
    pub scalar_float: bool,
    /// One instruction works on a pair of floats.
    pub packed_f32: bool,
    /// Register tuples start on even registers.
    pub aligned_tuples: bool,
    /// The three thread ids arrive in one register.
    pub packed_thread_ids: bool,
    /// Bits in the signed byte offset of a global load or store. With none, there is no scalar base either.
    pub offset_bits: u32,
    /// Bytes in a line of the first vector cache.
    pub cache_line: u32,
    /// LDS banks, each a dword wide.
    pub lds_banks: u32,
    pub pipeline: &'static Pipeline,
    /// Intel only.
    pub xe: Option<&'static Xe>,
}

impl Gpu {
    const fn sold_as(self, name: &'static str, products: &'static [&'static str]) -> Gpu {
        Gpu { name, products, ..self }
    }

    pub fn is_amd(&self) -> bool {
        self.vendor == Vendor::Amd
    }

    pub fn is_nvidia(&self) -> bool {
        self.vendor == Vendor::Nvidia
    }

    pub fn is_intel(&self) -> bool {
        self.vendor == Vendor::Intel
    }

    /// RDNA offers both wave sizes, and pairs its compute units into workgroup processors.
    pub fn is_rdna(&self) -> bool {
        self.is_amd() && self.generation >= 10
    }
}

const GCN3: Gpu = Gpu {
    name: "",
    products: &[],
    architecture: "GCN 3 and 4",
    vendor: Vendor::Amd,
    generation: 8,
    max_waves: 10,
    register_file: 256,
    register_granule: 4,
    reserved_vgprs: 0,
    max_groups: 16,
    lds_pool: 64 * KIB,
    lds_granule: 512,
    lds_reserve: 0,
    addressable_sgprs: 102,
    reserved_sgprs: 0,
    fewest_sgprs: 0,
    agprs: Agprs::None,
    matrix_cores: MatrixCores::None,
    images: true,
    scalar_float: false,
    packed_f32: false,
    aligned_tuples: false,
    packed_thread_ids: false,
    offset_bits: 0,
    cache_line: 64,
    lds_banks: 32,
    pipeline: &pipeline::GCN,
    xe: None,
};
const GCN5: Gpu = Gpu { architecture: "GCN 5", generation: 9, reserved_sgprs: 4, offset_bits: 13, ..GCN3 };
const CDNA1: Gpu = Gpu { architecture: "CDNA 1", agprs: Agprs::Separate, matrix_cores: MatrixCores::Mfma, ..GCN5 };
const CDNA2: Gpu = Gpu {
    architecture: "CDNA 2",
    max_waves: 8,
    register_file: 512,
    register_granule: 8,
    agprs: Agprs::Unified,
    packed_f32: true,
    aligned_tuples: true,
    packed_thread_ids: true,
    pipeline: &pipeline::CDNA2,
    ..CDNA1
};
const CDNA3: Gpu = Gpu {
    architecture: "CDNA 3",
    reserved_sgprs: 6,
    images: false,
    cache_line: 128,
    pipeline: &pipeline::CDNA3,
    ..CDNA2
};
const CDNA4: Gpu = Gpu { architecture: "CDNA 4", lds_pool: 160 * KIB, lds_granule: 1280, lds_banks: 64, ..CDNA3 };
const RDNA1: Gpu = Gpu {
    architecture: "RDNA 1",
    generation: 10,
    max_waves: 20,
    register_file: 512,
    lds_granule: KIB,
    addressable_sgprs: 106,
    offset_bits: 12,
    cache_line: 128,
    pipeline: &pipeline::RDNA1,
    ..GCN3
};
const RDNA2: Gpu = Gpu { architecture: "RDNA 2", max_waves: 16, register_granule: 8, ..RDNA1 };
const RDNA3: Gpu = Gpu {
    architecture: "RDNA 3",
    generation: 11,
    matrix_cores: MatrixCores::Wmma,
    packed_thread_ids: true,
    offset_bits: 13,
    pipeline: &pipeline::RDNA3,
    ..RDNA2
};
const RDNA35: Gpu = Gpu { architecture: "RDNA 3.5", scalar_float: true, ..RDNA3 };
const RDNA4: Gpu =
    Gpu { architecture: "RDNA 4", generation: 12, offset_bits: 24, pipeline: &pipeline::RDNA4, ..RDNA35 };

/// The larger RDNA parts have half as many registers again.
const fn large_file(gpu: Gpu) -> Gpu {
    Gpu { register_file: 768, register_granule: 12, ..gpu }
}

const fn padded(gpu: Gpu) -> Gpu {
    Gpu { fewest_sgprs: 16, ..gpu }
}

/// From the warps, blocks and KiB of shared memory that one multiprocessor holds.
const fn nvidia(architecture: &'static str, generation: u32, warps: u32, blocks: u32, shared_kib: u32) -> Gpu {
    Gpu {
        architecture,
        vendor: Vendor::Nvidia,
        generation,
        max_waves: warps / 4,
        register_file: 512,
        register_granule: 8,
        reserved_vgprs: 6,
        max_groups: blocks,
        lds_pool: shared_kib * KIB,
        lds_granule: if generation < 8 { 256 } else { 128 },
        lds_reserve: if generation < 8 { 0 } else { KIB },
        addressable_sgprs: 0,
        matrix_cores: MatrixCores::Mma,
        aligned_tuples: true,
        offset_bits: 24,
        cache_line: 128,
        pipeline: &pipeline::NVIDIA,
        ..GCN3
    }
}

/// From the threads that one EU holds. The limit on barriers is left out.
const fn intel(architecture: &'static str, generation: u32, threads: u32, xe: &'static Xe) -> Gpu {
    Gpu {
        architecture,
        vendor: Vendor::Intel,
        generation,
        max_waves: threads,
        register_file: threads * Xe::GRFS,
        register_granule: Xe::GRFS,
        reserved_vgprs: 8,
        max_groups: threads * xe.eus,
        lds_pool: 128 * KIB,
        lds_granule: KIB,
        addressable_sgprs: 0,
        scalar_float: true,
        lds_banks: 16,
        pipeline: &xe::PIPELINE,
        xe: Some(xe),
        ..GCN3
    }
}

#[rustfmt::skip]
pub static GPUS: &[Gpu] = &[
    GCN3.sold_as("gfx803", &["RX 580", "RX 590", "RX 570", "RX 560", "RX 550", "RX 480", "RX 470", "RX 460", "R9 Fury X", "R9 Nano", "MI8", "MI6"]),
    GCN5.sold_as("gfx900", &["RX Vega 64", "RX Vega 56", "MI25", "WX 9100"]),
    GCN5.sold_as("gfx902", &["Raven Ridge", "Vega 11"]),
    GCN5.sold_as("gfx904", &["Pro Vega 20", "Pro Vega 16"]),
    GCN5.sold_as("gfx906", &["MI50", "MI60", "Radeon VII", "Pro VII"]),
    CDNA1.sold_as("gfx908", &["MI100"]),
    GCN5.sold_as("gfx909", &["Raven 2"]),
    CDNA2.sold_as("gfx90a", &["MI250X", "MI250", "MI210", "MI200"]),
    GCN5.sold_as("gfx90c", &["Renoir", "Cezanne"]),
    CDNA3.sold_as("gfx940", &[]),
    CDNA3.sold_as("gfx941", &[]),
    CDNA3.sold_as("gfx942", &["MI300X", "MI300A", "MI308X", "MI325X"]),
    CDNA4.sold_as("gfx950", &["MI355X", "MI350X"]),
    RDNA1.sold_as("gfx1010", &["RX 5700 XT", "RX 5600 XT", "W5700"]),
    RDNA1.sold_as("gfx1011", &["V520", "Pro 5600M"]),
    RDNA1.sold_as("gfx1012", &["RX 5500 XT", "RX 5300", "W5500"]),
    RDNA1.sold_as("gfx1013", &["BC-250"]),
    RDNA2.sold_as("gfx1030", &["RX 6900 XT", "RX 6950 XT", "RX 6800 XT", "W6800", "V620"]),
    RDNA2.sold_as("gfx1031", &["RX 6700 XT", "RX 6750 XT"]),
    RDNA2.sold_as("gfx1032", &["RX 6600 XT", "RX 6650 XT", "W6600"]),
    RDNA2.sold_as("gfx1033", &["Steam Deck", "Van Gogh"]),
    RDNA2.sold_as("gfx1034", &["RX 6500 XT", "RX 6400", "W6400"]),
    RDNA2.sold_as("gfx1035", &["Radeon 680M", "Radeon 660M"]),
    RDNA2.sold_as("gfx1036", &["Raphael"]),
    padded(large_file(RDNA3)).sold_as("gfx1100", &["RX 7900 XTX", "RX 7900 XT", "RX 7900 GRE", "W7900", "W7800"]),
    large_file(RDNA3).sold_as("gfx1101", &["RX 7800 XT", "RX 7700 XT", "W7700", "V710"]),
    padded(RDNA3).sold_as("gfx1102", &["RX 7600 XT", "W7600", "W7500"]),
    padded(RDNA3).sold_as("gfx1103", &["Radeon 780M", "Radeon 760M", "Radeon 740M"]),
    RDNA35.sold_as("gfx1150", &["Radeon 890M", "Radeon 880M", "Strix Point"]),
    large_file(RDNA35).sold_as("gfx1151", &["Radeon 8060S", "Radeon 8050S", "Strix Halo"]),
    RDNA35.sold_as("gfx1152", &["Radeon 860M", "Krackan Point"]),
    RDNA35.sold_as("gfx1153", &["Radeon 820M"]),
    large_file(RDNA4).sold_as("gfx1200", &["RX 9060 XT"]),
    large_file(RDNA4).sold_as("gfx1201", &["RX 9070 XT", "RX 9070 GRE", "R9700"]),
    nvidia("Turing", 7, 32, 16, 64).sold_as("sm_75", &["RTX 2080 Ti", "RTX 2070", "RTX 2060", "GTX 1660 Ti", "GTX 1650", "T4"]),
    nvidia("Ampere", 8, 64, 32, 164).sold_as("sm_80", &["A100", "A30"]),
    nvidia("Ampere", 8, 48, 16, 100).sold_as("sm_86", &["RTX 3090 Ti", "RTX 3080 Ti", "RTX 3070 Ti", "RTX 3060 Ti", "RTX 3050", "RTX A6000", "A40", "A10"]),
    nvidia("Ampere", 8, 48, 16, 164).sold_as("sm_87", &["Jetson Orin"]),
    nvidia("Ada", 8, 48, 24, 100).sold_as("sm_89", &["RTX 4090", "RTX 4080", "RTX 4070 Ti", "RTX 4060 Ti", "RTX 6000 Ada", "L40S", "L4"]),
    nvidia("Hopper", 9, 64, 32, 228).sold_as("sm_90", &["H100", "H200", "GH200"]),
    nvidia("Blackwell", 10, 64, 32, 228).sold_as("sm_100", &["B200", "GB200"]),
    nvidia("Blackwell", 10, 64, 32, 228).sold_as("sm_103", &["B300", "GB300"]),
    nvidia("Blackwell", 12, 48, 24, 100).sold_as("sm_120", &["RTX 5090", "RTX 5080", "RTX 5070 Ti", "RTX 5060 Ti", "RTX PRO 6000"]),
    intel("Xe-LP", 12, 7, &xe::LP).sold_as("tgllp", &["Iris Xe", "Tiger Lake", "UHD 770", "Xe-LP", "dg1", "rkl", "adl-s", "adl-p"]),
    intel("Xe-HPG", 12, 8, &xe::HPG).sold_as("dg2", &["Arc A770", "Arc A750", "Arc A580", "Arc A380", "Flex 170", "Xe-HPG", "acm-g10", "acm-g11"]),
    intel("Xe-HPC", 12, 8, &xe::HPC).sold_as("pvc", &["Max 1550", "Max 1100", "Ponte Vecchio", "Xe-HPC"]),
    intel("Xe2", 20, 8, &xe::XE2).sold_as("bmg", &["Arc B580", "Arc B570", "Arc 140V", "Battlemage", "Lunar Lake", "Xe2", "lnl"]),
];
