//! Barrier: a line that the compiler's scheduler moves nothing across.
//!
//! After a group of loads it keeps them together, so that they share a round trip. At the end of
//! each iteration of an unrolled loop it keeps later iterations from starting early and filling the
//! registers. It computes nothing, so it is always safe.
//!
//! ```text
//! for (int i = 0; i < 6; i++)        for (int i = 0; i < 6; i++) {
//!     sum += row(i);            =>       sum += row(i);
//!                                        __builtin_amdgcn_sched_barrier(0);
//!                                    }
//! ```

use serde::{Deserialize, Serialize};

use super::body::Body;
use super::profile::Profile;
use super::site::Site;
use super::survey::{Change, Rewrite, Selection, Survey};
use super::{Refusal, Request, spell};

/// The line is one that the barrier follows, or the start of a loop whose iterations it ends.
/// With none, it ends the iterations of the loop where pressure peaks.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Barrier {
    #[serde(flatten)]
    pub selection: Selection,
}

impl Rewrite for Barrier {
    fn lack(&self) -> &'static str {
        "pressure peaks in no loop; give the line that the barrier should follow"
    }

    fn selection(&self) -> &Selection {
        &self.selection
    }

    fn narrowed(&self, selection: Selection) -> Request {
        Request::Barrier(Barrier { selection })
    }

    fn survey(&self, body: &Body, profile: &Profile, survey: &mut Survey) {
        let site = match self.selection.line {
            Some(line) => Site::on_line(body, line),
            None => body.kernel.and(profile.peak(body)).and_then(|peak| Site::after_iterations(body, peak)),
        };
        site.into_iter().for_each(|site| survey.add(insert(body, &site)));
    }
}

fn insert(body: &Body, site: &Site) -> Result<Change, Refusal> {
    let barrier = spell::barrier(body).ok_or_else(|| Refusal::new("this language has no scheduling barrier"))?;
    if site.follows(body, barrier) {
        return Err(Refusal::at(site.span, format!("there is a barrier {} already", site.describe(body))));
    }
    let edits = site.insert(body, |lines| lines.line(barrier))?;
    Ok(Change::at(site.span, edits, format!("put a scheduling barrier {}", site.describe(body))))
}
