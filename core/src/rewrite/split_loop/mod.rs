//! Split-loop: a value's life is cut at the edges of a loop, so that the loop gets the registers.
//!
//! The original, from Intel's IGC, gives a spilled value a copy for the loop that uses it ([`copy`]).
//! LLVM folds such copies away. What works there is the converse: the values that the loop does not
//! use wait in LDS or private memory until it is over ([`park`]).

mod copy;
mod park;

use serde::{Deserialize, Serialize};

use super::body::Body;
use super::profile::Profile;
use super::survey::{Rewrite, Selection, Survey};
use super::{About, Control, Setting};

/// The line is that of the loop; with none, the loops that stay loops are tried from the heaviest down.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct SplitLoop {
    #[serde(flatten)]
    pub selection: Selection,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    #[default]
    Park,
    Lds,
    Private,
    Copy,
}

impl Form {
    pub const ALL: [Form; 4] = [Form::Park, Form::Lds, Form::Private, Form::Copy];

    pub fn name(self) -> &'static str {
        ["park", "lds", "private", "copy"][self as usize]
    }

    pub fn named(name: &str) -> Option<Form> {
        Form::ALL.into_iter().find(|form| form.name() == name)
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Form::Park => "Park in LDS if that costs no wave, else in private memory",
            Form::Lds => "Park in LDS, which needs a bound or a workgroup size",
            Form::Private => "Park in private memory",
            Form::Copy => "Copy what spills, which LLVM undoes",
        }
    }
}

impl Rewrite for SplitLoop {
    fn about(&self) -> &'static About {
        &About {
            name: "split-loop",
            purpose: "Park the values that a loop does not use in LDS or private memory, or give it copies of those that spill",
            line: "the start of the loop",
            variables: "one to park or copy",
            unaided: "the heaviest loop that has such values",
            steers_compiler: true,
        }
    }

    fn settings(&mut self) -> Vec<Setting<'_>> {
        vec![Setting { flag: "form", meaning: "What to do with the values", control: Control::Form(&mut self.form) }]
    }

    fn lack(&self) -> &'static str {
        match self.form {
            Form::Copy => "no loop uses a value that spills",
            _ => "no loop has a value in vector registers that it does not use",
        }
    }

    fn survey(&self, body: &Body, profile: &Profile, survey: &mut Survey) {
        let loops = match self.selection.line {
            Some(line) => body.loop_on(line).into_iter().collect(),
            None => profile.rolled_loops(body),
        };
        if self.form == Form::Copy {
            return copy::survey(body, profile, &self.selection, &loops, survey);
        }
        for stmt in loops {
            if !survey.has_changes() {
                park::survey(body, profile, self, stmt, survey);
            }
        }
    }
}
