//! The playground. One wasm module runs twice: in the page it draws, and in a worker it runs the
//! core and answers the page's queries.

mod app;
mod arrays;
mod browser;
mod editor;
mod engine;
mod examples;
mod export;
mod learn;
mod overview;
mod page;
mod peaks;
mod place;
mod query;
mod runner;
mod shell;
mod study;
mod tabs;
mod widgets;
mod words;

fn main() {
    if web_sys::window().is_some() {
        console_error_panic_hook::set_once();
        runner::take_from_address();
        yew::Renderer::<app::App>::new().render();
    } else {
        let of_tabs = tabs::TABS.iter().map(|tab| tab.queries);
        engine::worker::serve(
            [overview::QUERIES, editor::QUERIES, export::QUERIES, learn::QUERIES, peaks::QUERIES, runner::QUERIES]
                .into_iter()
                .chain(of_tabs)
                .flatten()
                .copied()
                .collect(),
        );
    }
}
