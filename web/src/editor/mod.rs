//! The editor: keeps CodeMirror in step with the state, in both directions.

mod glue;

use std::cell::RefCell;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;
use wavefit_core::analysis::liveness::Class;
use wavefit_core::options::Language;
use wavefit_core::report::{Line, Row};
use wavefit_core::source::Severity;
use yew::prelude::*;

use glue::{EditorEvent, LinePressure, Pressure, Problem};

use crate::engine::{Handler, Query, Session, decode, encode, handler};
use crate::overview::{Overview, use_overview};
use crate::page::{Page, State, use_page};
use crate::query::use_query;
use crate::words;

pub const QUERIES: &[Handler] = &[handler::<Gutter>()];

/// The gutter's figures come in runs of this many lines, so that a short scroll asks for none.
const GUTTER_RUN: u32 = 200;

#[derive(PartialEq, Serialize, Deserialize)]
struct Gutter {
    file: String,
    lines: [u32; 2],
}

impl Query for Gutter {
    /// The kernel's peak, and the lines.
    type Answer = (u32, Vec<LinePressure>);

    fn answer(self, session: &mut Session) -> Result<Self::Answer, String> {
        let subject = session.subject()?;
        let rows = &subject.kernel().table.rows;
        let file = subject.file(&self.file).ok_or("the file is not included")?;
        let [first, end] = self.lines.map(|number| rows.partition_point(|row| row.line < Line { file, number }));
        let figures = |row: &Row| LinePressure { line: row.line.number, vgprs: row.height(), sgprs: row.demand.sgprs };
        Ok((rows.iter().map(Row::height).max().unwrap_or(0), rows[first..end].iter().map(figures).collect()))
    }
}

struct Mounted {
    editor: glue::Editor,
    _listener: Closure<dyn Fn(JsValue)>,
}

impl Drop for Mounted {
    fn drop(&mut self) {
        self.editor.destroy();
    }
}

/// The file that CodeMirror holds.
#[derive(Default, PartialEq)]
struct Held {
    key: String,
    text: Rc<str>,
    /// Counts the texts that it has sent.
    typed: u32,
}

fn react(state: &mut State, event: EditorEvent) {
    match event {
        EditorEvent::Text(text) => {
            let file = state.view().file;
            state.workspace_mut().set_text(file, text);
            state.typed += 1;
        }
        EditorEvent::Cursor { line, word } => {
            let view = state.view_mut();
            (view.line, view.variable) = (Some(line), Some(word).filter(|word| !word.is_empty()));
        }
        EditorEvent::Gutter { line } => {
            state.view_mut().line = Some(line);
            state.reveals += 1;
            state.overlay.on_gutter.inspect(|choose| choose(state, line));
        }
        EditorEvent::Bar { line, name } => {
            let view = state.view_mut();
            (view.line, view.variable) = (Some(line), Some(name));
        }
        EditorEvent::Viewport(lines) => state.viewport = lines,
    }
}

fn mount(host: &NodeRef, page: Page, held: Rc<RefCell<Held>>) -> Mounted {
    let listener = Closure::new(move |event| {
        let event = decode(event).expect("the editor sends its own events");
        if let EditorEvent::Text(text) = &event {
            let mut held = held.borrow_mut();
            (held.text, held.typed) = (text.clone(), held.typed + 1);
        }
        page.update(|state| react(state, event));
    });
    let editor = glue::Editor::new(&host.cast().expect("the host has been drawn"), &listener);
    Mounted { editor, _listener: listener }
}

fn problems<'a>(overview: &'a Overview, page: &Page) -> Vec<Problem<'a>> {
    let found = overview.problems.iter().filter(|problem| page.shows(&problem.message.at)).map(|problem| {
        let message = &problem.message;
        Problem {
            line: message.at.line,
            columns: problem.columns,
            severity: message.severity,
            message: &message.message,
        }
    });
    let assumptions = overview.kernel.iter().flat_map(|kernel| &kernel.assumptions).filter(|it| page.shows(&it.at));
    let assumed = assumptions.map(|it| Problem {
        line: it.at.line,
        columns: None,
        severity: Severity::Note,
        message: &it.message,
    });
    found.chain(assumed).collect()
}

/// Calls `apply` after each rendering in which `inputs` have changed.
#[hook]
fn use_on_editor<T, F>(mounted: &Rc<RefCell<Option<Mounted>>>, inputs: T, apply: F)
where
    T: PartialEq + 'static,
    F: FnOnce(&glue::Editor, &T) + 'static,
{
    let mounted = mounted.clone();
    use_effect_with(inputs, move |inputs| {
        mounted.borrow().as_ref().inspect(|mounted| apply(&mounted.editor, inputs));
    });
}

#[component]
pub fn Editor() -> Html {
    let (page, latest, host) = (use_page(), use_overview(), use_node_ref());
    let (mounted, held) = (use_mut_ref(|| None), use_mut_ref(Held::default));
    let mounting = (host.clone(), page.clone(), held.clone(), mounted.clone());
    use_effect_with((), move |()| {
        let (host, page, held, mounted) = mounting;
        *mounted.borrow_mut() = Some(mount(&host, page, held));
    });

    let (workspace, stage, file) = (page.workspace.clone(), page.view().stage, page.view().file);
    let key = format!("{} {stage} {}", page.opened, page.file().name);
    let planned = workspace.steps[..stage].iter().all(|step| step.outcome.is_some());
    use_on_editor(&mounted, (key.clone(), page.typed, page.revision, planned), move |editor, &(ref key, typed, ..)| {
        // A rendering can lag behind the keys, and must not put an older text back. Another follows it.
        if held.borrow().typed != typed {
            return;
        }
        let Some(files) = workspace.files_after(stage) else { return };
        let wanted = Held { key: key.clone(), text: files[file].text.clone(), typed };
        if *held.borrow() != wanted {
            editor.show(key, &wanted.text, stage > 0);
            held.replace(wanted);
        }
    });
    let line = page.view().line;
    use_on_editor(&mounted, page.reveals, move |editor, _| line.into_iter().for_each(|line| editor.reveal(line)));

    let overview = latest.overview.clone();
    let is_assembly = matches!(overview.as_ref().map(|it| it.language), Some(Language::Ptx | Language::Amdgcn));
    use_on_editor(&mounted, (key.clone(), is_assembly), |editor, &(_, is_assembly)| editor.set_assembly(is_assembly));
    let state = page.clone();
    use_on_editor(&mounted, (key.clone(), overview.clone()), move |editor, (_, overview)| {
        editor.set_problems(encode(&overview.as_ref().map_or_else(Vec::new, |overview| problems(overview, &state))));
    });
    use_on_editor(&mounted, (key.clone(), page.overlay.clone()), |editor, (_, overlay)| {
        editor.set_overlay(encode(&overlay.marks), encode(&overlay.bars));
    });

    let [first, last] = page.viewport.map(|line| line / GUTTER_RUN);
    let lines = [first.saturating_sub(1) * GUTTER_RUN, (last + 2) * GUTTER_RUN];
    let gutter = use_query(Some(Gutter { file: page.file().name.clone(), lines }));
    let units = [Class::Vector, Class::Scalar].map(|class| words::unit(latest.target(), class));
    use_on_editor(&mounted, (key, gutter.value, units), |editor, (_, figures, units)| {
        let (peak, lines) = figures.as_deref().map_or((0, &[][..]), |(peak, lines)| (*peak, &lines[..]));
        editor.set_pressure(encode(&Pressure { lines, peak, units: *units }));
    });
    html! { <div class={classes!("editor", latest.stale.then_some("stale"))} ref={host} /> }
}
