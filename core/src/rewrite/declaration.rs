//! A variable's declaration as the source spells it, so that another of its type can be declared.
//!
//! Types and lengths are copied as text, and so hold for every define and template argument.

use super::body::{Body, Part, Variable};
use super::signature::Signature;
use super::text::words;
use super::tokens::{Token, between_commas, closing, span_of, tokens};
use super::{Refusal, spell};
use crate::ir::{Shape, StatementKind, Stmt, Type};
use crate::source::Span;

const CONSTANT: [&str; 2] = ["const", "constexpr"];
const POINTER_QUALIFIERS: [&str; 4] = ["const", "restrict", "__restrict", "__restrict__"];

pub struct Declaration {
    /// The type of the variable or of an array's elements, without a `const` of its own.
    pub element: String,
    /// Of an array, outermost first.
    pub lengths: Vec<String>,
    pub constant: bool,
    /// The expression after `=`.
    pub initializer: Option<Span>,
}

impl Declaration {
    pub fn read(body: &Body, variable: &Variable) -> Result<Declaration, Refusal> {
        if body.is_addressed(variable) {
            return Err(body.refuse(variable.span, "has its address taken"));
        }
        let own = match variable.declarer {
            Some(declarer) => Some(tokens(body.sources, body.statement(declarer).span)),
            None => Signature::read(body).and_then(|signature| signature.parameter(variable.span).map(<[_]>::to_vec)),
        };
        let declaration = own.and_then(|tokens| parse(body, variable, &tokens));
        declaration.ok_or_else(|| {
            body.refuse(variable.span, "is a reference or volatile, or has a type that cannot be written again")
        })
    }

    /// `float name[4][N]`
    pub fn declare(&self, name: &str) -> String {
        let lengths: String = self.lengths.iter().map(|length| format!("[{length}]")).collect();
        format!("{} {name}{lengths}", self.element)
    }

    /// What is left of the variable's `shape` after all its subscripts.
    pub fn element_of<'s>(&self, shape: &'s Shape) -> &'s Shape {
        self.lengths
            .iter()
            .fold(shape, |shape, _| if let Shape::Array { element, .. } = shape { element } else { shape })
    }

    /// A class may do anything when it is made or copied, so only numbers and built-in vectors are copied.
    pub fn check_copyable(&self, body: &Body, variable: &Variable) -> Result<(), Refusal> {
        const LANES: [&str; 6] = ["char", "short", "int", "long", "float", "double"];
        let lane = self.element.strip_suffix(['2', '3', '4']).map(|lane| lane.strip_prefix('u').unwrap_or(lane));
        match self.element_of(variable.shape) {
            Shape::Scalar(_) if !self.element.starts_with("auto") => Ok(()),
            Shape::Record { .. } if lane.is_some_and(|lane| LANES.contains(&lane)) => Ok(()),
            _ => Err(body.refuse(
                variable.span,
                "is not a number, a built-in vector or an array of such, with its type spelled out",
            )),
        }
    }

    /// Refuses unless the type and the lengths mean the same at `place`, above statement `stmt`.
    pub fn check_holds_at(&self, body: &Body, variable: &Variable, stmt: Stmt, place: Span) -> Result<(), Refusal> {
        let from = variable.declarer.unwrap_or(body.root());
        let declaration = variable.declarer.map_or(variable.span, |declarer| body.statement(declarer).span);
        check_same_meaning(body, &self.declare(""), Span { end: variable.span.end, ..declaration }, from..stmt, place)
    }
}

/// Refuses unless `text`, which is taken from `origin`, means the same at `place`, past `stmts`.
pub fn check_same_meaning(
    body: &Body,
    text: &str,
    origin: Span,
    stmts: std::ops::Range<Stmt>,
    place: Span,
) -> Result<(), Refusal> {
    for symbol in words(text.as_bytes()).filter_map(|word| body.module.symbols.find(&String::from_utf8_lossy(word))) {
        let there = body.declarer_at(symbol, place.start);
        if there != body.declarer_at(symbol, origin.end) {
            let name = &body.module.symbols[symbol];
            return Err(body.refuse(origin, format_args!("uses `{name}`, which {} does not see", body.line(place))));
        }
    }
    let part = Part { span: origin, ..body.part(stmts.start, stmts.start) };
    body.check_crossing(&part, &stmts, origin.to(place))
}

/// Refuses where a jump could miss declarations that are put above `stmt`.
pub fn check_one_entry(body: &Body, stmt: Stmt) -> Result<(), Refusal> {
    let label = body.previous_sibling(stmt).filter(|&it| body.kind(it) == StatementKind::Label && !spell::is_cpp(body));
    if let Some(label) = label {
        return Err(body.refuse(body.statement(label).span, "cannot be followed by a declaration in C"));
    }
    let rest = body.gap_before(stmt).map_or(body.subtree(stmt), |gap| body.below(&gap).0);
    match body.side_entry(&rest).or_else(|| body.side_entry(&body.subtree(stmt))) {
        Some(jump) => Err(body.refuse(body.statement(jump.stmt).span, "would jump past a new declaration")),
        None => Ok(()),
    }
}

fn parse(body: &Body, variable: &Variable, tokens: &[Token]) -> Option<Declaration> {
    let name = tokens.iter().position(|token| token.span == variable.span)?;
    let is_prefix = |token: &&Token| ["*", "&", "&&"].contains(&token.text) || POINTER_QUALIFIERS.contains(&token.text);
    // The stars ahead of the name at `index`, with their qualifiers.
    let prefix = |index: usize| {
        let run = &tokens[index - tokens[..index].iter().rev().take_while(is_prefix).count()..index];
        &run[run.iter().take_while(|token| token.is_name()).count()..]
    };
    let declared = variable.declarer.map(|it| body.declared_in(&super::body::just(it))).unwrap_or_default();
    let is_declared = |token: &Token| declared.iter().any(|&(_, symbol)| &body.module.symbols[symbol] == token.text);
    let first = tokens.iter().position(is_declared).unwrap_or(name).min(name);
    let (specifiers, stars) = (&tokens[..first - prefix(first).len()], prefix(name));
    let unusual = |token: &Token| token.nesting() != 0 || ["&", "&&", "volatile", "="].contains(&token.text);
    if specifiers.is_empty() || specifiers.iter().chain(stars).any(unusual) {
        return None;
    }
    let last_star = stars.iter().rposition(|token| token.text == "*");
    let constant = last_star.map_or(specifiers, |star| &stars[star..]).iter().any(|it| CONSTANT.contains(&it.text))
        || specifiers.iter().any(|it| it.text == "constexpr");
    let element =
        spell(body, specifiers, last_star.is_some()) + &spell(body, &stars[..last_star.map_or(0, |it| it + 1)], true);

    let (mut lengths, mut next, mut shape) = (Vec::new(), name + 1, variable.shape);
    while tokens.get(next).is_some_and(|token| token.text == "[") {
        let (end, Shape::Array { element, .. }) = (closing(tokens, next)?, shape) else { return None };
        let array = format!("{}{}", variable.name, "[0]".repeat(lengths.len()));
        lengths.push(span_of(&tokens[next + 1..end]).map_or(length_of(&array), |it| body.sources.text(it).into()));
        (next, shape) = (end + 1, element);
    }
    // A pointer with no star may be a reference behind a typedef.
    if matches!(shape, Shape::Scalar(Type::Ptr(_))) && last_star.is_none() && element != "auto" {
        return None;
    }
    let rest = &tokens[next..];
    let rest = &rest[..rest.len() - usize::from(rest.last().is_some_and(|token| token.text == ";"))];
    let initializer = match between_commas(rest)[..] {
        // A comma between angle brackets would end it too soon, so what follows must be a declarator.
        [[equals, value @ ..], ref others @ ..] if equals.text == "=" => span_of(value).filter(|_| {
            others.first().is_none_or(|next| next.iter().find(|token| !is_prefix(token)).is_some_and(is_declared))
        }),
        _ => None,
    };
    Some(Declaration { element, lengths, constant, initializer })
}

/// The text of `tokens`, spaced as it was, without the words that are no part of a type.
fn spell(body: &Body, tokens: &[Token], keeps_const: bool) -> String {
    let (mut text, mut angles) = (String::new(), 0);
    for token in tokens {
        angles += token.angles();
        let dropped = ["constexpr", "register"].contains(&token.text) || token.text == "const" && !keeps_const;
        if angles > 0 || !dropped {
            let before = body.sources[token.span.file].text[..token.span.start as usize].last();
            text.extend(
                (!text.is_empty() && before.is_some_and(|byte| !byte.is_ascii_graphic() || *byte == b'/'))
                    .then_some(' '),
            );
            text.push_str(token.text);
        }
    }
    text
}

/// Source text for the number of elements of `array`.
pub fn length_of(array: &str) -> String {
    format!("(int)(sizeof({array}) / sizeof({array}[0]))")
}
