//! The Examples menu: a kernel in each language, and one for each rewrite. The first is what a new user sees.

use wavefit_core::workspace::Workspace;

use crate::learn;

pub struct Example {
    /// Its name in an address, and its file's.
    pub file: &'static str,
    pub title: &'static str,
    text: fn() -> String,
    /// A step to open with, as a link would hold its request.
    request: Option<&'static str>,
}

/// A file of www/examples.
macro_rules! example {
    ($file:literal, $title:literal) => {{
        let text = || include_str!(concat!("../../www/examples/", $file)).to_owned();
        Example { file: $file, title: $title, text, request: None }
    }};
}

const fn rewrite(file: &'static str, title: &'static str, text: fn() -> String, request: &'static str) -> Example {
    Example { file, title, text, request: Some(request) }
}

const HOIST: &str = r#"{"rewrite": "hoist", "anchor": {"variable": "body"}, "fetches": [{"handle": "speed"}]}"#;
const PARK: &str = r#"{"rewrite": "split-loop", "form": "park"}"#;
const CAP: &str = r#"{"rewrite": "cap", "threads": 256}"#;

pub const EXAMPLES: &[Example] = &[
    example!("temporal_filter.hip", "Temporal filter (HIP)"),
    example!("transpose.cu", "Transpose (CUDA)"),
    example!("bilateral.cl", "Bilateral filter (OpenCL)"),
    example!("reproject.ptx", "Reprojection (PTX)"),
    example!("spmv.s", "Sparse matrix times vector (AMDGCN)"),
    rewrite("hoist.hip", "hoist: issue a load early", || learn::kernel(5), HOIST),
    rewrite("sink.hip", "sink: load just before the use", || learn::kernel(1), r#"{"rewrite": "sink"}"#),
    rewrite("remat.hip", "remat: recompute after a call", || learn::kernel(8), r#"{"rewrite": "remat"}"#),
    rewrite("split.hip", "split: free part of a wide fetch", || learn::kernel(9), r#"{"rewrite": "split"}"#),
    rewrite("park.hip", "split-loop: park what a loop does not use", || learn::kernel(3), PARK),
    rewrite("cap.hip", "cap: a launch bound ends the spills", || learn::kernel(7), CAP),
    Example {
        request: Some(r#"{"rewrite": "blend"}"#),
        ..example!("histogram.hip", "blend: take an array out of scratch")
    },
];

impl Example {
    fn workspace(&self) -> Workspace {
        let mut workspace = Workspace::new(self.file, &(self.text)());
        if let Some(request) = self.request {
            workspace.insert_step(0, serde_json::from_slice(request.as_bytes()).expect("a test opens every example"));
            workspace.view.tab = "output".to_owned();
        }
        workspace
    }
}

pub fn first() -> Workspace {
    Workspace::new("kernel.hip", &(EXAMPLES[0].text)())
}

pub fn named(file: &str) -> Option<Workspace> {
    EXAMPLES.iter().find(|example| example.file == file).map(Example::workspace)
}
