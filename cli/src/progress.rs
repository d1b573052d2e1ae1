//! One line of standard error that says how long work is going. It appears on a terminal only.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::AtomicBool;

use wavefit_core::remote::Progress;
use wavefit_runner::Watch;

const CLEAR_LINE: &str = "\r\x1b[K";

/// Shows `stage`, and whatever `work` shows in its place, until `work` ends.
pub fn during<T>(stage: &str, work: impl FnOnce() -> T) -> T {
    show(Progress::at(stage));
    let result = work();
    show(Progress::at(""));
    result
}

pub fn show(Progress { stage, done, total }: Progress) {
    if io::stderr().is_terminal() {
        let count = if total > 0 { format!(" {done}/{total}") } else { String::new() };
        _ = write!(io::stderr(), "{CLEAR_LINE}{stage}{count}");
    }
}

/// Shows the stages of a runner's job.
pub fn watch() -> Watch<'static> {
    static CANCELLED: AtomicBool = AtomicBool::new(false);
    Watch { progress: &show, cancelled: &CANCELLED }
}
