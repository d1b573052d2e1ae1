//! What the page and the command line both show. They format it and compute none of it.

mod analysis;
pub mod as_written;
pub mod assembly;
mod summary;
mod table;
mod variables;

pub use analysis::{Analysis, pick};
pub use summary::*;
pub use table::{Label, Line, Row, RowDetail, Table};
pub use variables::{Because, Live, Reason, Variable};
