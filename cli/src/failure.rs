//! The ways in which a command ends badly, and their exit statuses.

use std::process::ExitCode;

use crate::output;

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
    pub fn report(self) -> ExitCode {
        if let Failure::Usage(message) | Failure::Failed(message) = &self {
            output::error(message);
        }
        ExitCode::from(match self {
            Failure::ClosedPipe => 0,
            Failure::Failed(_) | Failure::Reported => 1,
            Failure::Usage(_) => 2,
        })
    }
}
