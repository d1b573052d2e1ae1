//! A request as the command line spells it, without the program's name and the file.

use super::hoist::{Anchor, Fetches, Hoist};
use super::{Form, Request, Selection};

impl Request {
    /// `remat 21 i --operations 8`
    pub fn command(&self) -> String {
        let flag = |name: &str, value: Option<u32>| value.map(|value| format!("--{name} {value}"));
        let switch = |name: &str, is_on: bool| is_on.then(|| format!("--{name}"));
        let (name, selection, flags) = match self {
            Request::Hoist(hoist) => return hoist_command(hoist),
            Request::Sink(it) => ("sink", &it.selection, vec![]),
            Request::Remat(it) => ("remat", &it.selection, vec![flag("operations", it.operations)]),
            Request::Split(it) => ("split", &it.selection, vec![]),
            Request::SplitLoop(it) => ("split-loop", &it.selection, vec![form_flag(it.form)]),
            Request::Blend(it) => ("blend", &it.selection, vec![]),
            Request::Cap(it) => (
                "cap",
                &it.selection,
                vec![flag("threads", it.threads), flag("waves", it.waves), switch("exactly", it.exactly)],
            ),
            Request::Restrict(it) => ("restrict", &it.selection, vec![]),
            Request::Barrier(it) => ("barrier", &it.selection, vec![switch("each-iteration", it.each_iteration)]),
            Request::Pin(it) => ("pin", &it.selection, vec![]),
        };
        let Selection { line, variables, file } = selection;
        let words = [name.to_owned()].into_iter().chain(line.map(|line| line.to_string())).chain(variables.clone());
        let flags = flags.into_iter().flatten().chain(file.iter().map(|file| format!("--in {file}")));
        words.chain(flags).collect::<Vec<_>>().join(" ")
    }
}

fn form_flag(form: Form) -> Option<String> {
    let name = match form {
        Form::Park => return None,
        Form::Lds => "lds",
        Form::Private => "private",
        Form::Copy => "copy",
    };
    Some(format!("--form {name}"))
}

fn hoist_command(hoist: &Hoist) -> String {
    let anchor = match &hoist.anchor {
        Anchor::Variable(name) => name.clone(),
        Anchor::Line(line) => line.to_string(),
        Anchor::Batches(size) => format!("batch={size}"),
    };
    let fetches = hoist.fetches.iter().map(|fetches| match fetches {
        Fetches::Handle(name) => name.clone(),
        Fetches::Line(line) => line.to_string(),
        Fetches::Statement(line) => format!("statement={line}"),
    });
    let flags =
        [hoist.first.map(|first| format!("--first {first}")), hoist.speculate.then(|| "--speculate".to_owned())];
    ["hoist".to_owned(), anchor]
        .into_iter()
        .chain(fetches)
        .chain(flags.into_iter().flatten())
        .collect::<Vec<_>>()
        .join(" ")
}
