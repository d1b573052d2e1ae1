//! The gallery: a kernel in each language, and one for each rewrite. The first is what a new user sees.

use wavefit_core::workspace::{Step, Workspace};

use crate::study;

/// What a file is called until the user names it.
pub const FIRST_NAME: &str = "kernel.hip";

pub struct Example {
    /// Its name in an address, and its file's.
    pub file: &'static str,
    pub title: &'static str,
    pub about: &'static str,
    text: Text,
    /// The GPU, where it is not the usual one.
    target: Option<&'static str>,
    tab: &'static str,
    /// A step to open with, as a link would hold its request.
    request: Option<&'static str>,
}

enum Text {
    Own(&'static str),
    OfLesson(usize),
}

/// The name and the text of a file of www/examples.
macro_rules! source {
    ($name:literal) => {
        ($name, Text::Own(include_str!(concat!("../../www/examples/", $name))))
    };
}

const fn kernel(
    (file, text): (&'static str, Text),
    title: &'static str,
    tab: &'static str,
    about: &'static str,
) -> Example {
    Example { file, title, about, text, target: None, tab, request: None }
}

const fn rewrite(
    source: (&'static str, Text),
    title: &'static str,
    request: &'static str,
    about: &'static str,
) -> Example {
    Example { request: Some(request), ..kernel(source, title, "output", about) }
}

const LANGUAGES: &[Example] = &[
    kernel(source!("temporal_filter.hip"), "HIP", "liveness", "A temporal filter whose fetches wait for each other"),
    Example {
        target: Some("sm_80"),
        ..kernel(source!("transpose.cu"), "CUDA", "memory", "A transpose with a bank conflict, on an A100")
    },
    Example {
        target: Some("dg2"),
        ..kernel(source!("bilateral.cl"), "OpenCL C", "occupancy", "A bilateral filter at each of Intel’s SIMD widths")
    },
    kernel(source!("light_tiles.comp"), "GLSL", "liveness", "A compute shader that lights a tile of the screen"),
    kernel(source!("triplanar.hlsl"), "HLSL", "liveness", "A pixel shader that blends three projections"),
    kernel(source!("reproject.ptx"), "PTX", "latency", "A reprojection, in NVIDIA’s virtual assembly"),
    kernel(source!("spmv.s"), "AMDGCN", "assembly", "A sparse matrix times a vector, counted exactly"),
];

const HOIST: &str = r#"{"rewrite": "hoist", "anchor": {"variable": "body"}, "fetches": [{"handle": "speed"}]}"#;
const PARK: &str = r#"{"rewrite": "split-loop", "form": "park"}"#;
const CAP: &str = r#"{"rewrite": "cap", "threads": 256}"#;
const PIN: &str = r#"{"rewrite": "pin", "variables": ["sum"]}"#;
const RESTRICT: &str = r#"{"rewrite": "restrict", "variables": ["in", "out"]}"#;

const REWRITES: &[Example] = &[
    rewrite(("hoist.hip", Text::OfLesson(5)), "Hoist", HOIST, "Issue a load early, and save a wait"),
    rewrite(("sink.hip", Text::OfLesson(1)), "Sink", r#"{"rewrite": "sink"}"#, "Load just before the use"),
    rewrite(
        ("remat.hip", Text::OfLesson(8)),
        "Remat",
        r#"{"rewrite": "remat"}"#,
        "Compute addresses again after a call",
    ),
    rewrite(("split.hip", Text::OfLesson(9)), "Split", r#"{"rewrite": "split"}"#, "Free the dead part of a wide fetch"),
    rewrite(source!("park.hip"), "Split loop", PARK, "Park what a loop does not use"),
    rewrite(source!("histogram.hip"), "Blend", r#"{"rewrite": "blend"}"#, "Take an array out of scratch"),
    rewrite(("cap.hip", Text::OfLesson(7)), "Cap", CAP, "End the spills with a launch bound"),
    rewrite(source!("barrier.hip"), "Barrier", r#"{"rewrite": "barrier"}"#, "Keep loads from starting too early"),
    rewrite(source!("pin.hip"), "Pin", PIN, "Keep a result, and not what it is made from"),
    rewrite(source!("restrict.hip"), "Restrict", RESTRICT, "Let loads pass the stores"),
];

/// Each with its title and its meaning.
pub const SHELVES: [(&str, &str, &[Example]); 2] = [
    ("Languages", "An example opens apart from your own work, and Back returns to that.", LANGUAGES),
    ("Rewrites", "Each opens with its step taken: the figures before and after, the check, and the diff.", REWRITES),
];

impl Example {
    fn text(&self) -> String {
        match self.text {
            Text::Own(text) => text.to_owned(),
            Text::OfLesson(lesson) => study::kernel(lesson),
        }
    }

    fn workspace(&self) -> Workspace {
        let mut workspace = Workspace::new(self.file, &self.text());
        (workspace.options.target, workspace.view.tab) = (self.target.map(str::to_owned), self.tab.to_owned());
        if let Some(request) = self.request {
            workspace
                .push_step(Step::new(serde_json::from_slice(request.as_bytes()).expect("a test opens every example")));
        }
        workspace
    }
}

pub fn first() -> Workspace {
    Workspace::new(FIRST_NAME, &LANGUAGES[0].text())
}

pub fn named(file: &str) -> Option<Workspace> {
    LANGUAGES.iter().chain(REWRITES).find(|example| example.file == file).map(Example::workspace)
}
