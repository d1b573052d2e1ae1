//! What a workspace needs to know of a request in order to keep it as a step.

use std::fmt;

use super::hoist::{Anchor, Fetches, Hoist};
use super::{Barrier, Blend, Cap, Pin, Remat, Request, Restrict, Selection, Sink, Split, SplitLoop};

impl Request {
    /// The lines of the main file that it names, so that they can follow the text as it is edited.
    pub fn lines_mut(&mut self) -> Vec<&mut u32> {
        let (file, lines) = match self {
            Request::Hoist(Hoist { anchor, fetches, file, .. }) => {
                let anchor = if let Anchor::Line(line) = anchor { Some(line) } else { None };
                let fetches = fetches.iter_mut().filter_map(|fetches| match fetches {
                    Fetches::Line(line) | Fetches::Statement(line) => Some(line),
                    Fetches::Handle(_) => None,
                });
                (file, anchor.into_iter().chain(fetches).collect())
            }
            other => {
                let Some(selection) = other.selection_mut() else { return Vec::new() };
                (&mut selection.file, selection.line.iter_mut().collect())
            }
        };
        if file.is_none() { lines } else { Vec::new() }
    }

    /// A hoist has none.
    pub fn selection_mut(&mut self) -> Option<&mut Selection> {
        match self {
            Request::Hoist(_) => None,
            Request::Sink(Sink { selection })
            | Request::Remat(Remat { selection, .. })
            | Request::Split(Split { selection })
            | Request::SplitLoop(SplitLoop { selection, .. })
            | Request::Blend(Blend { selection })
            | Request::Cap(Cap { selection, .. })
            | Request::Restrict(Restrict { selection })
            | Request::Barrier(Barrier { selection, .. })
            | Request::Pin(Pin { selection }) => Some(selection),
        }
    }

    pub fn as_hoist(&self) -> Option<&Hoist> {
        if let Request::Hoist(request) = self { Some(request) } else { None }
    }
}

/// A few words that name the step: "hoist colour to line 24".
impl fmt::Display for Request {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Some(Hoist { anchor, fetches, .. }) = self.as_hoist() else { return out.write_str(&self.command()) };
        let what = match &fetches[..] {
            [Fetches::Handle(name)] => name.clone(),
            [Fetches::Line(line) | Fetches::Statement(line)] => format!("line {line}"),
            _ => "fetches".to_owned(),
        };
        match anchor {
            Anchor::Variable(name) => write!(out, "hoist {what} to {name}"),
            Anchor::Line(line) => write!(out, "hoist {what} to line {line}"),
            Anchor::Batches(size) => write!(out, "hoist {what} in batches of {size}"),
        }
    }
}
