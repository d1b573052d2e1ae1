//! What a change to the text comes to, beside its figures: the checker's verdict, and rows of a diff.

use wavefit_core::check::{KernelVerdict, Verdict};
use wavefit_core::workspace::{Change, DiffRow};
use yew::prelude::*;

use super::{Column, cell, code, disclosure, element, join, prose};

pub const DIFF_COLUMNS: &[Column] = &[("Old", ""), ("New", ""), ("Text", "")];

/// Whether a kernel agrees, where that could be told, and what was found.
pub type Checked = (Option<bool>, String);

pub fn in_words(KernelVerdict { kernel, verdict }: KernelVerdict) -> Checked {
    let agrees = (!matches!(verdict, Verdict::Unchecked { .. })).then(|| verdict.is_same());
    (agrees, format!("`{kernel}`: {verdict}"))
}

pub fn checked(verdicts: &[Checked]) -> Html {
    let line = |(agrees, text): &Checked| {
        let (tone, title) = match agrees {
            Some(true) => ("passed", "Checked: the same results on made-up inputs"),
            Some(false) => ("error", "Checked: the results differ"),
            None => ("warning", "Not checked"),
        };
        disclosure(tone, *agrees != Some(true), title, element("p", "lines", prose(text)))
    };
    verdicts.iter().map(line).collect()
}

pub fn diff_row(row: &DiffRow) -> Html {
    let (class, sign) = match row.change {
        Change::Kept => ("", "  "),
        Change::Removed => ("removed", "− "),
        Change::Added => ("added", "+ "),
        Change::Skipped => ("skipped", "⋯"),
    };
    let line = |line: Option<u32>| element("td", "number", line.map(Html::from).unwrap_or_default());
    element("tr", class, join(vec![line(row.old_line), line(row.new_line), cell(code(&format!("{sign}{}", row.text)))]))
}
