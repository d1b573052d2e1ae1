//! The frame of a chart, and axes and staircases to draw in it. Charts are drawn at their size on
//! the screen, so their text stays the same size on a phone and on a projector.

use std::fmt::Write;

use wasm_bindgen::prelude::*;
use web_sys::{Element, ResizeObserver};
use yew::prelude::*;

use super::{download_button, element, join, section_with};
use crate::browser;

/// A section that holds an SVG, and can save it. `draw` gives the content for a width in pixels.
pub fn picture(title: &str, meaning: &str, actions: Html, height: f32, draw: Callback<f32, Html>) -> Html {
    html! { <Picture title={title.to_owned()} meaning={meaning.to_owned()} {actions} {height} {draw} /> }
}

#[derive(PartialEq, Properties)]
struct PictureProps {
    title: AttrValue,
    meaning: AttrValue,
    actions: Html,
    height: f32,
    draw: Callback<f32, Html>,
}

#[component]
fn Picture(props: &PictureProps) -> Html {
    let (frame, svg) = (use_node_ref(), use_node_ref());
    let width = use_width(&frame);
    let (chart, name) = (svg.clone(), format!("{}.svg", props.title.to_lowercase().replace(' ', "-")));
    let save = Callback::from(move |_| {
        chart.cast().inspect(|chart| browser::download(&name, "image/svg+xml", &browser::standalone_svg(chart)));
    });
    let content = html! {
        <div class="chart" ref={frame}>
            <svg
                ref={svg}
                role="img"
                aria-label={&props.title}
                width={width.to_string()}
                height={props.height.to_string()}
            >
                if width > 0.0 { { props.draw.emit(width) } }
            </svg>
        </div>
    };
    let actions = join(vec![props.actions.clone(), download_button("SVG", save)]);
    section_with(&props.title, &props.meaning, actions, content)
}

#[hook]
fn use_width(node: &NodeRef) -> f32 {
    let width = use_state_eq(|| 0);
    let setter = width.setter();
    use_effect_with(node.clone(), move |node| {
        let element: Element = node.cast().expect("the frame has been drawn");
        let watched = element.clone();
        let measure = Closure::<dyn Fn()>::new(move || setter.set(watched.client_width()));
        let observer = ResizeObserver::new(measure.as_ref().unchecked_ref()).expect("the callback is a function");
        observer.observe(&element);
        move || {
            observer.disconnect();
            drop(measure);
        }
    });
    *width as f32
}

/// To the nearest half. Printing integers is several times quicker than printing floats.
fn pixels(value: f32) -> String {
    let halves = (value * 2.0).round() as u32;
    format!("{}{}", halves / 2, if halves % 2 == 1 { ".5" } else { "" })
}

/// `anchor` is `start`, `middle` or `end`.
pub fn text_at(class: &'static str, anchor: &'static str, [x, y]: [f32; 2], text: &dyn ToString) -> Html {
    html! { <text {class} x={pixels(x)} y={pixels(y)} text-anchor={anchor}>{ text.to_string() }</text> }
}

pub fn rect(class: &'static str, [x, y]: [f32; 2], [width, height]: [f32; 2]) -> Html {
    let (width, height) = (pixels(width.max(1.0)), pixels(height));
    html! { <rect {class} x={pixels(x)} y={pixels(y)} {width} {height} rx="1.5" /> }
}

/// Shapes that take their colour from `class`.
pub fn group(class: &'static str, shapes: Html) -> Html {
    element("g", class, shapes)
}

/// Shapes that have a tooltip, and may be clicked.
pub fn linked(tip: String, onclick: Option<Callback<MouseEvent>>, shapes: Html) -> Html {
    html! { <g class={classes!(onclick.is_some().then_some("linked"))} {onclick}><title>{ tip }</title>{ shapes }</g> }
}

fn line(class: &'static str, [x1, y1]: [f32; 2], [x2, y2]: [f32; 2]) -> Html {
    html! { <line {class} x1={pixels(x1)} y1={pixels(y1)} x2={pixels(x2)} y2={pixels(y2)} /> }
}

/// Round numbers from 0 to `most`, at least `spacing` pixels apart on an axis of `length`.
fn ticks(most: f32, length: f32, spacing: f32) -> impl Iterator<Item = u32> {
    let step = ((most * spacing / length).ceil() as u32).clamp(1, 1 << 30).next_power_of_two();
    (0..=most as u32).step_by(step as usize)
}

/// Maps data to the pixels of a chart with two axes that start at zero.
pub struct Plot {
    pub size: [f32; 2],
    pub most: [f32; 2],
}

impl Plot {
    const LEFT: f32 = 32.0;
    const RIGHT: f32 = 16.0;
    const TOP: f32 = 26.0;
    const BOTTOM: f32 = 34.0;

    pub fn at(&self, x: f32, y: f32) -> [f32; 2] {
        let (width, height) = (self.size[0] - Plot::LEFT - Plot::RIGHT, self.size[1] - Plot::TOP - Plot::BOTTOM);
        [Plot::LEFT + width * (x / self.most[0]).min(1.0), Plot::TOP + height * (1.0 - (y / self.most[1]).min(1.0))]
    }

    pub fn y_axis(&self, unit: &str) -> Html {
        let tick = |value: u32| {
            let ([left, y], right) = (self.at(0.0, value as f32), self.at(self.most[0], value as f32));
            let class = if value == 0 { "axis" } else { "grid" };
            join(vec![line(class, [left, y], right), text_at("", "end", [left - 6.0, y + 4.0], &value)])
        };
        let length = self.size[1] - Plot::TOP - Plot::BOTTOM;
        ticks(self.most[1], length, 22.0).map(tick).chain([text_at("", "start", [0.0, 11.0], &unit)]).collect()
    }

    pub fn x_label(&self, x: f32, value: u32) -> Html {
        let [x, y] = self.at(x, 0.0);
        text_at("", self.anchor_at(x, 14.0), [x, y + 14.0], &value)
    }

    /// Numbers along the bottom, counted in `unit`s.
    pub fn x_ticks(&self, unit: u32) -> Html {
        let values = ticks(self.most[0] / unit as f32, self.size[0], 45.0);
        values.map(|value| self.x_label((value * unit) as f32, value)).collect()
    }

    pub fn x_title(&self, text: &str) -> Html {
        text_at("", "middle", [self.size[0] / 2.0, self.size[1] - 4.0], &text)
    }

    /// Keeps a label that reaches `reach` to each side inside the picture.
    fn anchor_at(&self, x: f32, reach: f32) -> &'static str {
        match x {
            _ if x - reach < Plot::LEFT - 14.0 => "start",
            _ if x + reach > self.size[0] + 2.0 => "end",
            _ => "middle",
        }
    }

    /// Each step is the x at which it ends, and its level. A second series is dashed and not filled.
    pub fn staircase(&self, class: &'static str, is_second: bool, steps: &mut dyn Iterator<Item = [f32; 2]>) -> Html {
        let [left, floor] = self.at(0.0, 0.0).map(pixels);
        let mut path = String::new();
        for [x, y] in steps.map(|[end, level]| self.at(end, level).map(pixels)) {
            let start = if path.is_empty() { format!("M{left} {y}") } else { format!("V{y}") };
            write!(path, "{start}H{x}").expect("a string takes any text");
        }
        html! {
            <g {class}>
                if !is_second && !path.is_empty() { <path class="area" d={format!("{path}V{floor}H{left}Z")} /> }
                <path class={classes!("curve", is_second.then_some("second"))} d={path} />
            </g>
        }
    }

    /// A level across the chart, with its label at the `start` or the `end`.
    pub fn cliff(&self, y: f32, label: &str, side: &'static str) -> Html {
        let ([left, _], [right, y]) = (self.at(0.0, y), self.at(self.most[0], y));
        let x = if side == "start" { left + 4.0 } else { right };
        join(vec![line("cliff", [left, y], [right, y]), text_at("haloed", side, [x, y - 4.0], &label)])
    }

    pub fn cursor(&self, x: f32) -> Html {
        line("cursor", self.at(x, 0.0), self.at(x, self.most[1]))
    }

    pub fn marker(&self, x: f32, y: f32, label: &str) -> Html {
        let [x, y] = self.at(x, y);
        let anchor = self.anchor_at(x, 3.2 * label.len() as f32);
        html! {
            <>
                <circle class="dot" cx={pixels(x)} cy={pixels(y)} r="4.5" />
                { text_at("label", anchor, [x, y - 8.0], &label) }
            </>
        }
    }

    /// A strip of the chart that has a tooltip, and may be clicked.
    pub fn spot(&self, [from, to]: [f32; 2], tip: String, onclick: Option<Callback<MouseEvent>>) -> Html {
        let ([left, top], [right, bottom]) = (self.at(from, self.most[1]), self.at(to, 0.0));
        linked(tip, onclick, rect("spot", [left, top], [right - left, bottom - top]))
    }

    /// The key to a series, which ends at `right` on the top edge.
    pub fn key(&self, class: &'static str, is_second: bool, right: f32, label: &str) -> Html {
        let curve = if is_second { "curve second" } else { "curve" };
        let sample = line(curve, [right - 18.0, 7.0], [right, 7.0]);
        group(class, join(vec![sample, text_at("", "end", [right - 23.0, 11.0], &label)]))
    }
}
