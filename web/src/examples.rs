//! The kernels of the Examples menu. The first is what a new user sees.

use wavefit_core::workspace::Workspace;

pub struct Example {
    /// Its file in www/examples, which is also its name in an address.
    pub file: &'static str,
    pub title: &'static str,
    text: &'static str,
}

macro_rules! example {
    ($file:literal, $title:literal) => {
        Example { file: $file, title: $title, text: include_str!(concat!("../../www/examples/", $file)) }
    };
}

pub const EXAMPLES: &[Example] = &[
    example!("temporal_filter.hip", "Temporal filter (HIP)"),
    example!("transpose.cu", "Transpose (CUDA)"),
    example!("bilateral.cl", "Bilateral filter (OpenCL)"),
    example!("reproject.ptx", "Reprojection (PTX)"),
    example!("spmv.s", "Sparse matrix times vector (AMDGCN)"),
];

impl Example {
    fn workspace(&self) -> Workspace {
        Workspace::new(self.file, self.text)
    }
}

pub fn first() -> Workspace {
    Workspace::new("kernel.hip", EXAMPLES[0].text)
}

pub fn named(file: &str) -> Option<Workspace> {
    EXAMPLES.iter().find(|example| example.file == file).map(Example::workspace)
}
