//! A variable's declaration as the source spells it, so that another of its type can be declared.
//!
//! Types and lengths are copied as text, and so hold for every define and template argument.

use super::body::{Body, Part, Variable, just};
use super::occurrences::replace;
use super::signature::Signature;
use super::tokens::{Token, between_commas, closing, span_of, tokens};
use super::{Refusal, macros, spell};
use crate::ir::{Shape, StatementKind, Stmt, Type};
use crate::source::{Edit, FileId, Span};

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

    pub fn declare_constant(&self, name: &str) -> String {
        constant_of(&self.element, name)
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
    if macros::may_paste(body.analysis, text.as_bytes()) {
        return Err(body.refuse(origin, "uses a macro that pastes names together"));
    }
    for symbol in macros::names_behind(body.analysis, text.as_bytes()) {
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

/// Edits that give `variable` a declaration to itself: `int a = 1; int b = 2; int c;` for `int a = 1, b = 2, c;`.
/// There are none where it has one, or where repeating the type might not mean the same.
pub fn set_apart(body: &Body, variable: &Variable) -> Vec<Edit> {
    let Some(declarer) =
        variable.declarer.filter(|&stmt| body.is_in_block(stmt)).filter(|_| variable.span.file == FileId::MAIN)
    else {
        return Vec::new();
    };
    let tokens = tokens(body.sources, body.statement(declarer).span);
    let start_of = |it: Variable| {
        let name = tokens.iter().position(|token| token.span == it.span)?;
        Some((it.slot, name - trailing_stars(&tokens[..name]).len()))
    };
    let starts: Vec<_> = body.variables().filter(|it| it.declarer == Some(declarer)).filter_map(start_of).collect();
    let Some(own) = starts.iter().position(|&(slot, _)| slot == variable.slot) else { return Vec::new() };
    let specifiers = &tokens[..starts[0].1];
    let is_plain =
        |token: &Token| token.is_name() && !macros::may_hide_star(body.analysis, token.text) || token.text == "::";
    let Some(ty) = span_of(specifiers).filter(|_| specifiers.iter().all(is_plain)).map(|it| body.sources.text(it))
    else {
        return Vec::new();
    };
    let commas = starts.iter().take(own + 2).skip(own.max(1)).map(|&(_, start)| tokens[start - 1]);
    let split =
        |comma: Token| (comma.text == "," && !ty.contains('\n')).then(|| replace(comma.span, format!("; {ty} ")));
    let tight = |mut edit: Edit| {
        edit.range.end += usize::from(body.sources[FileId::MAIN].text[edit.range.end] == b' ');
        edit
    };
    commas.filter_map(split).map(tight).collect()
}

fn parse(body: &Body, variable: &Variable, tokens: &[Token]) -> Option<Declaration> {
    let declared = variable.declarer.map(|it| body.declared_in(&just(it))).unwrap_or_default();
    let is_declared = |token: &Token| declared.iter().any(|&(_, symbol)| &body.module.symbols[symbol] == token.text);
    let name = tokens.iter().position(|token| token.span == variable.span)?;
    // In `const float a, *b`, the specifiers end at the first declarator, whichever is ours.
    let first = tokens.iter().position(is_declared).unwrap_or(name).min(name);
    let specifiers = &tokens[..first - trailing_stars(&tokens[..first]).len()];
    let stars = trailing_stars(&tokens[..name]);
    let is_unusual = |token: &Token| token.nesting() != 0 || ["&", "&&", "volatile", "="].contains(&token.text);
    let is_the_firsts = |token: &Token| name != first && macros::may_hide_star(body.analysis, token.text);
    if specifiers.is_empty() || specifiers.iter().chain(stars).any(is_unusual) || specifiers.iter().any(is_the_firsts) {
        return None;
    }

    // What follows the last star qualifies the variable; all before it is part of the type.
    let (pointer, own) = stars.split_at(stars.iter().rposition(|token| token.text == "*").map_or(0, |star| star + 1));
    let has = |tokens: &[Token], word: &str| tokens.iter().any(|token| token.text == word);
    let constant = has(specifiers, "constexpr") || has(if pointer.is_empty() { specifiers } else { own }, "const");
    let element = spell(body, specifiers, !pointer.is_empty()) + &spell(body, pointer, true);

    let (lengths, shape, rest) = dimensions(body, variable, &tokens[name + 1..])?;
    // A pointer with no star may be a reference behind a typedef.
    if matches!(shape, Shape::Scalar(Type::Ptr(_))) && pointer.is_empty() && element != "auto" {
        return None;
    }
    Some(Declaration { element, lengths, constant, initializer: initializer(rest, &is_declared) })
}

fn is_part_of_pointer(token: &Token) -> bool {
    ["*", "&", "&&"].contains(&token.text) || POINTER_QUALIFIERS.contains(&token.text)
}

/// The stars that `tokens` end in, with the qualifiers after the first.
fn trailing_stars<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    let run = &tokens[tokens.len() - tokens.iter().rev().take_while(|token| is_part_of_pointer(token)).count()..];
    &run[run.iter().take_while(|token| token.is_name()).count()..]
}

/// Reads the `[4][N]` after a name. Gives the lengths, the shape of an element, and the tokens that remain.
fn dimensions<'v, 't, 'a>(
    body: &Body,
    variable: &Variable<'v>,
    mut rest: &'t [Token<'a>],
) -> Option<(Vec<String>, &'v Shape, &'t [Token<'a>])> {
    let (mut lengths, mut shape) = (Vec::new(), variable.shape);
    while rest.first().is_some_and(|token| token.text == "[") {
        let (end, Shape::Array { element, .. }) = (closing(rest, 0)?, shape) else { return None };
        let array = format!("{}{}", variable.name, "[0]".repeat(lengths.len()));
        lengths.push(span_of(&rest[1..end]).map_or(length_of(&array), |length| body.sources.text(length).into()));
        (rest, shape) = (&rest[end + 1..], element);
    }
    Some((lengths, shape, rest))
}

/// The `value` of `= value;` or `= value, next;`.
fn initializer(rest: &[Token], is_declared: &dyn Fn(&Token) -> bool) -> Option<Span> {
    let rest = rest.split_last().filter(|(last, _)| last.text == ";").map_or(rest, |(_, rest)| rest);
    let [[equals, value @ ..], ref others @ ..] = between_commas(rest)[..] else { return None };
    // A comma between angle brackets would end it too soon, so what follows must be a declarator.
    let is_declarator = |next: &&[Token]| next.iter().find(|token| !is_part_of_pointer(token)).is_some_and(is_declared);
    span_of(value).filter(|_| equals.text == "=" && others.first().is_none_or(is_declarator))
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

/// `const float name`, or `float* const name`.
pub fn constant_of(ty: &str, name: &str) -> String {
    if ty.ends_with('*') { format!("{ty} const {name}") } else { format!("const {ty} {name}") }
}

/// Source text for the number of elements of `array`.
pub fn length_of(array: &str) -> String {
    format!("(int)(sizeof({array}) / sizeof({array}[0]))")
}
