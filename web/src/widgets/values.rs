//! The names of live values, with their register class told by shape as well as by colour.

use wavefit_core::analysis::liveness::Class;
use wavefit_core::report::{Live, Location};
use wavefit_core::target::Target;
use yew::prelude::*;

use super::{count, element, muted};
use crate::page::Page;
use crate::words;

/// Its class in the styles.
pub fn class_name(class: Class) -> &'static str {
    match class {
        Class::Vector => "vgpr",
        Class::Scalar => "sgpr",
        Class::Accumulator => "agpr",
    }
}

pub fn swatch(class: Class) -> Html {
    html! { <span class={classes!("swatch", class_name(class))} /> }
}

/// Values that are live at `at`, and the number of those that are `left_out`. Each opens its live range.
pub fn chips(page: &Page, target: Target, values: &[Live], left_out: usize, at: &Location) -> Html {
    let chip = |value: &Live| {
        let (name, at) = (value.name.clone(), at.clone());
        let onclick = page.click(move |state| {
            state.reveal(&at);
            let view = state.view_mut();
            (view.variable, view.tab) = (Some(name.clone()), "ranges".to_owned());
        });
        let title = count(value.dwords, words::unit(target, value.class));
        let size = (value.dwords > 1).then(|| muted(&format!("×{}", value.dwords)));
        html! { <button class="chip" {onclick} {title}>{ swatch(value.class) }{ &value.name }{ size }</button> }
    };
    let rest = (left_out > 0).then(|| muted(&format!("and {left_out} more")));
    let none = values.is_empty().then(|| muted("nothing"));
    element("div", "chips", values.iter().map(chip).chain(rest).chain(none).collect())
}
