//! Split-loop: a value's life is cut at the edges of a loop, so that the loop gets the registers.
//!
//! The original, from Intel's IGC, gives a spilled value a copy for the loop that uses it ([`copy`]).
//! LLVM folds such copies away. What works there is the converse: the values that the loop does not
//! use wait in LDS or private memory until it is over ([`park`]).

mod copy;
mod park;

use serde::{Deserialize, Serialize};

use super::Request;
use super::body::Body;
use super::profile::Profile;
use super::survey::{Rewrite, Selection, Survey};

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
    /// Park in LDS where that costs no wave, and otherwise in private memory.
    #[default]
    Park,
    Lds,
    Private,
    Copy,
}

impl Rewrite for SplitLoop {
    fn lack(&self) -> &'static str {
        match self.form {
            Form::Copy => "no loop uses a value that spills",
            _ => "no loop has a value in vector registers that it does not use",
        }
    }

    fn selection(&self) -> &Selection {
        &self.selection
    }

    fn narrowed(&self, selection: Selection) -> Request {
        Request::SplitLoop(SplitLoop { selection, form: self.form })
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
