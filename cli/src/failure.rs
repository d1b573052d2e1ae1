//! The ways in which a command ends badly, and their exit statuses.

use std::process::ExitCode;

pub type Outcome<T = ()> = Result<T, Failure>;

#[derive(Debug)]
pub enum Failure {
    /// The call itself is wrong.
    Usage(String),
    Failed(String),
    /// The reason is printed already.
    Reported,
    /// Whoever was reading the output has stopped, which is no fault.
    ClosedPipe,
}

impl Failure {
    pub fn status(&self) -> ExitCode {
        ExitCode::from(match self {
            Failure::ClosedPipe => 0,
            Failure::Failed(_) | Failure::Reported => 1,
            Failure::Usage(_) => 2,
        })
    }
}
