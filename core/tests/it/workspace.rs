//! Steps through edits and links. tests/links keeps a link of each format, as the page made it.

use std::rc::Rc;

use wavefit_core::link::{self, LinkError};
use wavefit_core::rewrite::Request;
use wavefit_core::rewrite::hoist::{Anchor, Fetches, Hoist};
use wavefit_core::workspace::{File, Outcome, Stages, Workspace};

const VERSION_1: &str = include_str!("../../../tests/links/v1.txt");

const KERNEL: &str = "__global__ void k(float* __restrict__ out, const float* __restrict__ in) {
    int i = threadIdx.x;
    out[i] = 1.0f;
    float value = in[i];
    out[i + 64] = value;
}
";

/// `KERNEL`, with a step that hoists its load above its first store.
fn with_step() -> Workspace {
    let mut workspace = Workspace::new("k.hip", KERNEL);
    workspace.insert_step(0, Request::Hoist(Hoist::new(Anchor::Line(2), vec![Fetches::Line(4)])));
    workspace
}

/// Plans the steps as the page does, and gives the main file after them.
fn planned(workspace: &mut Workspace) -> Rc<str> {
    let mut stages = Stages::default();
    stages.update(workspace.clone());
    workspace.steps = stages.planned().to_vec();
    workspace.files_after(workspace.steps.len()).unwrap()[0].text.clone()
}

#[test]
fn a_version_1_link_still_opens_and_shows_the_same_text() {
    let mut workspace = link::decode(VERSION_1.trim()).unwrap();
    assert_eq!(workspace.files[1], File::new("scale.h", "#define SCALE FACTOR\r\n"));
    let Workspace { options, view, .. } = &workspace;
    assert_eq!((options.target.as_deref(), options.wave), (Some("gfx1030"), Some(64)));
    assert_eq!(options.defines, ["FACTOR=2"]);
    assert_eq!((&view.tab[..], view.line), ("hoist", Some(3)));
    assert_eq!(workspace.steps[0].request.to_string(), "hoist in to line 3");
    let moved = "    int i = threadIdx.x;
    float value = in[i];
    __builtin_amdgcn_sched_barrier(0); // keeps the hoisted fetches up here
    out[i] = 1.0f; // café
    out[i + 64] = value * SCALE;
";
    assert!(planned(&mut workspace).contains(moved));
}

#[test]
fn a_link_replays_its_edits_until_the_text_changes() {
    let mut workspace = with_step();
    let edits = [(0, 0, "// from another release\n".to_owned())].into();
    workspace.steps[0].outcome = Some(Outcome::Applied { file: "k.hip".into(), edits, summary: String::new() });
    let mut opened = link::decode(&link::encode(&workspace).unwrap()).unwrap();
    assert_eq!(*planned(&mut opened), format!("// from another release\n{KERNEL}"));

    opened.set_text(0, format!("\n\n{KERNEL}").into());
    assert_eq!(opened.steps[0].request.to_string(), "hoist line 6 to line 4");
    assert_eq!(*planned(&mut opened), format!("\n\n{}", planned(&mut with_step())));
}

#[test]
fn a_step_that_no_longer_holds_is_marked_and_changes_nothing() {
    let mut workspace = with_step();
    assert_ne!(&*planned(&mut workspace), KERNEL);
    let may_alias = KERNEL.replace("__restrict__ ", "");
    workspace.set_text(0, may_alias[..].into());
    assert_eq!(*planned(&mut workspace), may_alias);
    let Some(Outcome::Refused { at: Some(at), .. }) = &workspace.steps[0].outcome else { panic!("not refused") };
    assert_eq!(at.line, 3);
}

#[test]
fn edits_that_do_not_fit_make_a_link_corrupt() {
    let mut workspace = Workspace { files: vec![File::new("k.hip", "é")], ..with_step() };
    for (file, start, end) in [("k.hip", 0, 9), ("k.hip", 1, 2), ("k.hip", 2, 0), ("other.h", 0, 0)] {
        let edits = [(start, end, String::new())].into();
        workspace.steps[0].outcome = Some(Outcome::Applied { file: file.into(), edits, summary: String::new() });
        assert!(matches!(link::decode(&link::encode(&workspace).unwrap()), Err(LinkError::Corrupt(_))));
    }
}

#[test]
fn a_new_step_keeps_the_analysis_of_the_source() {
    let mut stages = Stages::default();
    stages.update(Workspace::new("k.hip", KERNEL));
    let source = stages.analysis(0).unwrap();
    stages.update(with_step());
    assert!(Rc::ptr_eq(&source, &stages.analysis(0).unwrap()));
    assert!(!Rc::ptr_eq(&source, &stages.analysis(1).unwrap()));
    stages.update(Workspace::new("k.hip", ""));
    assert!(stages.analysis(1).unwrap().kernels().is_empty());
}
