//! Everything around the editor and the tabs.

mod files;
mod findings;
mod headline;
mod notices;
mod opening;
mod panes;
mod share;
mod steps;
mod toolbar;

pub use files::FileTabs;
pub use headline::{Figure, Headline, all_figures, figures};
pub use notices::Notices;
pub use opening::DropZone;
pub use panes::Panes;
pub use steps::Steps;
pub use toolbar::Toolbar;
