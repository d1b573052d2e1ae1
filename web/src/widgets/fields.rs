//! Form controls. They set the element's value only when theirs changes, so that a rendering in
//! the middle of typing does not undo the typing.

use std::ops::RangeInclusive;

use web_sys::{HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct FieldProps {
    pub value: String,
    /// On Enter, and on leaving the field.
    pub on_change: Callback<String>,
    /// For a field with no visible label.
    #[prop_or_default]
    pub label: Option<AttrValue>,
    #[prop_or_default]
    pub placeholder: AttrValue,
    /// Makes it a number field, which also reports each keystroke that leaves a number in range.
    #[prop_or_default]
    pub range: Option<RangeInclusive<u32>>,
}

#[component]
pub fn Field(props: &FieldProps) -> Html {
    let node = use_node_ref();
    use_effect_with((node.clone(), props.value.clone()), |(node, value)| {
        node.cast::<HtmlInputElement>().inspect(|input| input.set_value(value));
    });
    let on_change = props.on_change.clone();
    let report = Callback::from(move |event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        if input.check_validity() {
            on_change.emit(input.value());
        }
    });
    let is_number = props.range.is_some();
    html! {
        <input
            ref={node}
            type={if is_number { "number" } else { "text" }}
            min={props.range.as_ref().map(|range| range.start().to_string())}
            max={props.range.as_ref().map(|range| range.end().to_string())}
            aria-label={props.label.clone()}
            placeholder={props.placeholder.clone()}
            spellcheck="false"
            autocapitalize="off"
            oninput={is_number.then(|| report.reform(|event: InputEvent| event.into()))}
            onchange={report}
        />
    }
}

/// An empty field is `None`.
pub fn number_field(
    value: Option<u32>,
    range: RangeInclusive<u32>,
    placeholder: &'static str,
    on_change: Callback<Option<u32>>,
) -> Html {
    let value = value.map(|value| value.to_string()).unwrap_or_default();
    html! {
        <Field
            {value}
            range={Some(range)}
            {placeholder}
            on_change={on_change.reform(|text: String| text.parse().ok())}
        />
    }
}

pub fn labelled(label: &str, meaning: &str, control: Html) -> Html {
    html! { <label class="field"><span>{ label }</span>{ control }<small>{ super::prose(meaning) }</small></label> }
}

pub fn tick_box(checked: bool, disabled: bool, on_change: Callback<bool>) -> Html {
    let onchange = on_change.reform(|event: Event| event.target_unchecked_into::<HtmlInputElement>().checked());
    html! { <input type="checkbox" {checked} {disabled} {onchange} /> }
}

/// A tick box with its label and its meaning.
pub fn switch(label: &str, meaning: &str, checked: bool, on_change: Callback<bool>) -> Html {
    html! {
        <label class="field tick">
            { tick_box(checked, false, on_change) }<span>{ label }</span><small>{ super::prose(meaning) }</small>
        </label>
    }
}

#[derive(PartialEq, Properties)]
pub struct SelectProps {
    pub label: &'static str,
    pub value: String,
    /// Each a value and its text.
    pub choices: Vec<(String, String)>,
    pub on_change: Callback<String>,
}

#[component]
pub fn Select(props: &SelectProps) -> Html {
    let (node, picks) = (use_node_ref(), use_state(|| 0_u32));
    // After a pick too, for a menu whose value stays what it was.
    use_effect_with((node.clone(), props.value.clone(), props.choices.clone(), *picks), |(node, value, ..)| {
        node.cast::<HtmlSelectElement>().inspect(|select| select.set_value(value));
    });
    let on_change = props.on_change.clone();
    let onchange = move |event: Event| {
        on_change.emit(event.target_unchecked_into::<HtmlSelectElement>().value());
        picks.set(*picks + 1);
    };
    html! {
        <select ref={node} aria-label={props.label} title={props.label} {onchange}>
            for (value, text) in &props.choices { <option value={value.clone()}>{ text }</option> }
        </select>
    }
}
