//! What a hoist takes out of the places that it came from, so that no dead text stays behind.

use std::cmp::Reverse;

use super::slice::{Action, Slice};
use crate::ir::StatementKind;
use crate::rewrite::body::{Body, Part};
use crate::rewrite::text::Cut;
use crate::source::Span;

/// What moved, the declarations that only it needed, and each `if` that that leaves empty.
pub fn to_remove(body: &Body, slice: &Slice) -> Vec<Part> {
    let parts = |action: Action| slice.items.iter().filter(move |it| it.action == action).map(|it| &it.part);
    let mut gone: Vec<Part> = parts(Action::Move).cloned().collect();

    // From the last up, since one declaration may be all that needs another.
    let mut copies: Vec<&Part> =
        parts(Action::Copy).filter(|it| body.kind(it.first()) == StatementKind::Declaration).collect();
    copies.sort_by_key(|it| Reverse(it.first()));
    for declaration in copies {
        if !is_still_mentioned(body, slice, declaration, &gone) {
            gone.push(declaration.clone());
        }
    }

    for test in parts(Action::Test).filter(|it| body.kind(it.first()) == StatementKind::If) {
        let whole = body.part(test.first(), test.first());
        if is_left_empty(body, &whole, test, &gone) {
            gone.retain(|part| !whole.span.contains(part.span));
            gone.push(whole);
        }
    }
    gone
}

fn is_still_mentioned(body: &Body, slice: &Slice, declaration: &Part, gone: &[Part]) -> bool {
    let names = body.declared_in(&declaration.stmts);
    let rest_of_scope = declaration.mentions.end..body.statement(body.scope_of(declaration.first())).mentions.end;
    let leaves = |at: &u32| {
        gone.iter()
            .chain(slice.items.iter().filter(|item| item.goes_up()).map(|it| &it.part))
            .any(|part| part.mentions.contains(at))
    };
    let is_ours = |&at: &u32| names.iter().any(|&(_, name)| name == body.outline.mentions[at as usize]);
    rest_of_scope.filter(is_ours).any(|at| !leaves(&at))
}

/// Whether the `if` has no `else`, and nothing but brackets after its `test` once what is `gone` has been cut.
fn is_left_empty(body: &Body, whole: &Part, test: &Part, gone: &[Part]) -> bool {
    let inside = gone.iter().filter(|part| whole.span.contains(part.span));
    let cuts: Vec<_> = inside.map(|part| Cut::new(body, part).removal().range).collect();
    let text = &body.sources[whole.span.file].text;
    let is_nothing = |at: usize| b"(){} \t\r\n".contains(&text[at]) || cuts.iter().any(|cut| cut.contains(&at));
    Span { start: test.span.end, ..whole.span }.range().all(is_nothing)
        && body.unit(whole.first()) == *whole
        && body.children(whole.first()).count() == 1
}
