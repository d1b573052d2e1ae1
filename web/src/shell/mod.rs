//! Everything around the editor and the tabs.

mod files;
mod findings;
mod gallery;
mod headline;
mod notices;
mod opening;
mod panes;
mod share;
mod steps;
mod theme;
mod toolbar;

pub use files::FileTabs;
pub use headline::Headline;
pub use notices::Notices;
pub use opening::DropZone;
pub use panes::Panes;
pub use share::Share;
pub use steps::Steps;
pub use toolbar::Toolbar;
