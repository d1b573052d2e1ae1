//! The form of each access. A case's comment gives the form, then part of its note.

use wavefit_core::options::{Options, WhatIf};
use wavefit_core::predict::memory::Form;

use crate::support::{analysis, analysis_with};

const FORMS: &str = include_str!("../../../tests/memory/forms.hip");

#[test]
fn accesses_take_the_forms_in_their_comments() {
    let report = analysis(FORMS).report();
    for (number, line) in (1..).zip(FORMS.lines()) {
        let Some((form, note)) = line.split_once("; // ").and_then(|(_, comment)| comment.split_once(": ")) else {
            continue;
        };
        let accesses: Vec<_> =
            report.kernels.iter().flat_map(|it| &it.memory).filter(|it| it.excerpt.at.line == number).collect();
        let found = accesses.iter().any(|access| format!("{:?}", access.form) == form && access.note.contains(note));
        assert!(found, "line {number}: {accesses:#?}");
        let warned = report.diagnostics.iter().any(|message| message.at.line == number);
        assert_eq!(warned, ["Gather", "Scatter", "PerLane"].contains(&form), "line {number}");
    }
}

#[test]
fn a_what_if_takes_away_its_own_form_alone() {
    let forms = |what_if| {
        let report = analysis_with(FORMS, Options { what_if, ..Options::default() }).report();
        let has = |form| report.kernels.iter().flat_map(|it| &it.memory).any(|access| access.form == form);
        [Form::Blend, Form::Gather, Form::Scatter].map(has)
    };
    assert_eq!(forms(WhatIf { no_blends: true, ..WhatIf::default() }), [false, true, true]);
    assert_eq!(forms(WhatIf { no_gathers: true, ..WhatIf::default() }), [true, false, true]);
    assert_eq!(forms(WhatIf { no_scatters: true, ..WhatIf::default() }), [true, true, false]);
}
