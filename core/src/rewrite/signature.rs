//! The head of a function's definition as the source spells it: its attributes and parameters.

use super::body::Body;
use super::tokens::{Token, between_commas, closing, span_of, tokens};
use crate::source::Span;

pub struct Signature<'a> {
    /// From the end of the declaration before it to the body.
    pub tokens: Vec<Token<'a>>,
    /// The index of the function's name.
    pub name: usize,
}

/// `__launch_bounds__(256, 2)`
pub struct Attribute {
    /// All between its parentheses.
    pub inside: Span,
    pub arguments: Vec<Span>,
}

impl<'a> Signature<'a> {
    /// `None` where a macro writes the head.
    pub fn read(body: &Body<'a>) -> Option<Signature<'a>> {
        let (name, block) = (body.function.span, body.outline.statements.values().next()?.span);
        let ahead = Some(Span { start: 0, end: block.start, ..block }).filter(|ahead| ahead.contains(name))?;
        let mut tokens = tokens(body.sources, ahead);
        let index = tokens.iter().position(|token| token.span.start == name.start)?;
        let start =
            tokens[..index].iter().rposition(|token| [";", "{", "}"].contains(&token.text)).map_or(0, |it| it + 1);
        tokens.drain(..start);
        let spelled = tokens[index - start].text;
        body.function.name.contains(spelled).then_some(Signature { tokens, name: index - start })
    }

    /// The tokens that declare the parameter whose name lies at `span`.
    pub fn parameter(&self, span: Span) -> Option<&[Token<'a>]> {
        let open = self.name + self.tokens[self.name..].iter().position(|token| token.text == "(")?;
        let mut depth = 0;
        let mut parameters = self.tokens[open + 1..closing(&self.tokens, open)?].split(|token| {
            depth += token.nesting() + token.angles();
            depth == 0 && token.text == ","
        });
        parameters.find(|tokens| tokens.iter().any(|token| token.span == span))
    }

    /// The attribute called `name`, with or without underscores around it.
    pub fn attribute(&self, name: &str) -> Option<Attribute> {
        let is_it = |pair: &[Token]| pair[0].text.trim_matches('_') == name && pair[1].text == "(";
        let open = self.tokens.windows(2).position(is_it)? + 1;
        let inside = &self.tokens[open + 1..closing(&self.tokens, open)?];
        let arguments = between_commas(inside).into_iter().map(span_of).collect::<Option<_>>()?;
        Some(Attribute { inside: span_of(inside)?, arguments })
    }

    /// Where a new attribute goes: ahead of the `void`.
    pub fn place_for_attribute(&self) -> usize {
        let void = self.tokens[..self.name].iter().rfind(|token| token.text == "void");
        void.unwrap_or(&self.tokens[self.name]).span.start as usize
    }
}
