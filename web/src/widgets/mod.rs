//! The pieces that tabs are made of. The page's content security policy forbids `style`
//! attributes, so sizes are SVG attributes and everything else is a class in www/styles.

mod chart;
mod fields;
mod occupancy;
mod pressure;
mod table;
mod text;

pub use chart::{Picture, Plot, rect, text_at};
pub use fields::{Field, Select, labelled, number_field, switch, tick_box};
pub use occupancy::{occupancy_view, verdict};
pub use pressure::{Series, pressure_chart};
pub use table::{Rows, VirtualTable, columns, meter, table};
pub use text::{
    CopyButton, NO_KERNEL, badge, chips, class_name, count, download_button, empty, line_link, prose, section,
    section_with, swatch,
};
