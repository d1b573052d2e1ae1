//! A link, and the workspace inside one, through to the report on its last step.

#![no_main]

use wavefit_core::link;
use wavefit_core::workspace::{Stages, Workspace};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // Hardly any mutation survives a link's checksum, so the JSON is also taken bare.
    let decoded = link::decode(&String::from_utf8_lossy(bytes)).ok();
    let Some(workspace) = decoded.or_else(|| Workspace::from_json(bytes).ok()) else { return };
    let again = link::encode(&workspace).and_then(|it| link::decode(&it)).expect("what was opened can be shared");
    assert_eq!((&again.files, &again.options, &again.steps), (&workspace.files, &workspace.options, &workspace.steps));
    let mut stages = Stages::default();
    stages.update(workspace);
    stages.analysis(stages.last()).iter().for_each(|analysis| wavefit_fuzz::report(analysis));
});
