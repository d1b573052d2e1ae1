//! A place for new lines: after a line, or at the end of each iteration of a loop.

use super::Refusal;
use super::body::{Body, Gap};
use super::text::{Around, Lines};
use crate::ir::{StatementKind, Stmt};
use crate::source::{Edit, Span};

pub struct Site {
    /// On the line that names it.
    pub span: Span,
    /// The loop whose iterations it ends.
    pub repeated: Option<Stmt>,
    place: Place,
}

enum Place {
    Gap(Gap),
    /// After the body of a loop that has no braces.
    After(Stmt),
}

impl Site {
    pub fn after_line(body: &Body, line: u32) -> Option<Site> {
        let gap = body.gap_at_line(body.function.span.file, line)?;
        Some(Site { span: gap.span, repeated: None, place: Place::Gap(gap) })
    }

    pub fn after_iterations(body: &Body, stmt: Stmt) -> Option<Site> {
        let inner = *body.arms(stmt).first().filter(|_| body.kind(stmt) == StatementKind::Loop)?;
        let last = body.children(inner).last().filter(|_| body.kind(inner) == StatementKind::Block);
        let gap = last.and_then(|last| body.gap_after(last)).filter(|gap| gap.scope == inner);
        Some(Site {
            span: body.statement(stmt).span,
            repeated: Some(stmt),
            place: gap.map_or(Place::After(inner), Place::Gap),
        })
    }

    /// An offset at which names mean what they mean at the site.
    pub fn offset(&self, body: &Body) -> u32 {
        match self.place {
            Place::Gap(gap) => gap.span.start,
            Place::After(stmt) => body.statement(stmt).span.start,
        }
    }

    /// The first statement below it.
    pub fn stmt(&self, body: &Body) -> Stmt {
        match self.place {
            Place::Gap(gap) => gap.stmt,
            Place::After(stmt) => body.subtree(stmt).end,
        }
    }

    pub fn gap(&self) -> Option<&Gap> {
        if let Place::Gap(gap) = &self.place { Some(gap) } else { None }
    }

    /// Whether `statement` is right above or below it.
    pub fn follows(&self, body: &Body, statement: &str) -> bool {
        let Some(gap) = self.gap() else { return false };
        let mut neighbours = gap.after.into_iter().chain(Some(gap.stmt).filter(|&it| body.contains(gap.scope, it)));
        neighbours.any(|stmt| body.sources.bytes(body.statement(stmt).span) == statement.as_bytes())
    }

    pub fn insert(&self, body: &Body, write: impl FnOnce(&mut Lines)) -> Result<Vec<Edit>, Refusal> {
        match &self.place {
            Place::Gap(gap) => {
                let mut lines = Lines::new(body, gap);
                write(&mut lines);
                Ok(vec![lines.finish()])
            }
            &Place::After(stmt) => {
                let mut around = Around::new(body, stmt).ok_or_else(|| body.refuse(self.span, "comes from a macro"))?;
                write(&mut around.after);
                Ok(around.finish().into())
            }
        }
    }

    pub fn describe(&self, body: &Body) -> String {
        match self.repeated {
            Some(_) => format!("after each iteration of the loop on {}", body.line(self.span)),
            None => format!("after {}", body.line(self.span)),
        }
    }
}
