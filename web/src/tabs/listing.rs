//! What the tabs of an assembly listing share.

use wavefit_core::report::assembly::ListingReport;
use wavefit_core::report::{KernelAnalysis, Location};
use yew::prelude::*;

use crate::page::Page;
use crate::widgets::{clickable_row, join, line_link, row_head};

pub fn listing_of(kernel: &KernelAnalysis) -> Result<&ListingReport, String> {
    kernel.report.listing.as_deref().ok_or_else(|| "This view needs an assembly listing.".to_owned())
}

pub fn at(line: u32) -> Location {
    Location { file: None, line }
}

/// A row that stands for a line, and selects it.
pub fn line_row(page: &Page, line: u32, title: String, cells: Vec<Html>) -> Html {
    let place = at(line);
    let cells = vec![row_head(line_link(page, &line, &place)), join(cells)];
    clickable_row(page.is_selected(&place), Some(title), page.click_to(&place), cells)
}
