//! Tokens to a syntax tree, by recursive descent.
//!
//! C++ cannot be parsed without knowing which names are types and templates, and pasted code
//! often lacks the headers that would say. So the parser keeps a rough record of what each name
//! was declared as, and goes by the shape of the text where that record is silent.
//!
//! Text that does not parse becomes an `Unread` node, and reading goes on after it.

mod class;
mod constraint;
mod declaration;
mod declarator;
mod expression;
mod name;
mod primary;
mod recovery;
mod shader;
mod specifier;
mod statement;

use bumpalo::Bump;
use cranelift_entity::{PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;

use self::name::{RegionData, Role};
use super::depth::Depth;
use super::dialect::Dialect;
use super::syntax::*;
use super::token::{Kind, Token, Tokens, sym};
use crate::limits;
use crate::source::{Span, Symbol, Symbols};

pub struct Parser<'a> {
    arena: &'a Bump,
    symbols: &'a Symbols,
    tokens: &'a [Token],
    dialect: Dialect,
    at: usize,
    /// Tokens from here on read as the end of the text.
    end: usize,
    regions: PrimaryMap<Region, RegionData>,
    region: Region,
    /// What each name has been declared as anywhere, and what outside functions and template headers.
    roles: SecondaryMap<Symbol, (Role, Role)>,
    /// The template arguments that start at a token, and where they end. Saves parsing them again.
    argument_lists: FxHashMap<usize, Option<(&'a [Argument<'a>], usize)>>,
    /// A `>` closes template arguments here.
    in_arguments: bool,
    c_linkage: bool,
    /// Of the members that are being read.
    is_public: bool,
    depth: Depth,
    /// The nesting limit was passed, and no other reading of the text is worth trying.
    too_deep: Option<&'a Fault<'a>>,
    /// Where unknown names stood in the place of attributes and were passed over.
    pub ignored: Vec<u32>,
}

impl<'a> Parser<'a> {
    pub fn new(arena: &'a Bump, symbols: &'a Symbols, tokens: &'a [Token], dialect: Dialect) -> Parser<'a> {
        let mut regions = PrimaryMap::new();
        Parser {
            arena,
            symbols,
            tokens,
            dialect,
            at: 0,
            end: 0,
            region: regions.push(RegionData::default()),
            regions,
            roles: SecondaryMap::new(),
            argument_lists: FxHashMap::default(),
            in_arguments: false,
            c_linkage: false,
            is_public: true,
            depth: Depth::new(),
            too_deep: None,
            ignored: Vec::new(),
        }
    }

    /// The declarations from `start` to the next end of text. Their names hide those of earlier units.
    pub fn unit(&mut self, start: usize) -> &'a [Decl<'a>] {
        self.seek_text(start);
        self.region = self.new_region(false);
        let mut declarations = Vec::new();
        while !self.at(sym::END) {
            self.members(declaration::Context::Namespace, &mut declarations);
            self.eat(sym::R_BRACE);
        }
        self.slice(&declarations)
    }

    /// The name that is all of the text at `start`.
    pub fn lone_name(&mut self, start: usize) -> Fallible<'a, Name<'a>> {
        self.seek_text(start);
        let name = self.name(true)?;
        self.expect(sym::END).map(|_| name)
    }

    /// Parses a body that was skipped.
    pub fn definition(&mut self, function: &FunctionDecl<'a>, tokens: Tokens, region: Region) -> Definition<'a> {
        (self.at, self.end, self.region) = (tokens.start as usize, tokens.end as usize, region);
        self.in_region(|parser| {
            for name in function.ty.params.iter().filter_map(|param| param.name) {
                parser.declare(name, Role::VALUE);
            }
            match parser.member_initializers() {
                Ok(initializers) => Definition { initializers, block: parser.statement() },
                Err(fault) => Definition { initializers: &[], block: Stmt::new(StmtKind::Unread(fault), tokens) },
            }
        })
    }

    fn seek_text(&mut self, start: usize) {
        let length = self.tokens[start..].iter().take_while(|token| token.kind != Kind::End).count();
        (self.at, self.end) = (start, start + length);
    }

    fn rest(&self) -> &'a [Token] {
        self.tokens.get(self.at..self.end).unwrap_or_default()
    }

    fn token(&self, ahead: usize) -> Token {
        match self.at + ahead < self.end {
            true => self.tokens[self.at + ahead],
            false => Token::end(self.tokens[self.end.saturating_sub(1)].span),
        }
    }

    fn peek(&self, ahead: usize) -> Symbol {
        if self.at + ahead < self.end { self.tokens[self.at + ahead].text } else { sym::END }
    }

    fn at(&self, text: Symbol) -> bool {
        self.peek(0) == text
    }

    fn bump(&mut self) -> Token {
        let token = self.token(0);
        self.at += usize::from(self.at < self.end);
        token
    }

    fn eat(&mut self, text: Symbol) -> bool {
        let found = self.at(text);
        if found {
            self.bump();
        }
        found
    }

    fn expect(&mut self, text: Symbol) -> Fallible<'a, Token> {
        if self.at(text) { Ok(self.bump()) } else { self.missing(text) }
    }

    #[cold]
    fn missing(&self, text: Symbol) -> Fallible<'a, Token> {
        self.expected(&format!("`{}`", &self.symbols[text]))
    }

    fn word(&mut self) -> Fallible<'a, Symbol> {
        if self.token(0).is_name() { Ok(self.bump().text) } else { self.expected("a name") }
    }

    fn eat_word(&mut self) -> Option<Symbol> {
        self.token(0).is_name().then(|| self.bump().text)
    }

    fn expected<T>(&self, what: &str) -> Fallible<'a, T> {
        Err(self.unexpected(what))
    }

    #[cold]
    fn unexpected(&self, what: &str) -> &'a Fault<'a> {
        let token = self.token(0);
        let found = &self.symbols[token.text];
        let message = match (token.kind, found) {
            (Kind::End, _) => format!("expected {what}, but the text ends"),
            (Kind::Stray, "“" | "”" | "‘" | "’") => format!("`{found}` is a curly quote; write a straight one"),
            (Kind::Stray, "−" | "–" | "—") => format!("`{found}` is a dash; write a plain `-`"),
            (Kind::Stray, "\"" | "'") => format!("this `{found}` is never closed"),
            _ => format!("expected {what}, found `{}`", found.chars().take(40).collect::<String>()),
        };
        // What is missing at the end of a line is missed there, not on the next.
        let missed_before = token.has(Token::LINE_START) && what == "`;`" && token.kind != Kind::Stray;
        let span = if missed_before { self.tokens[self.at.saturating_sub(1)].span } else { token.span };
        self.new_fault(span, &message)
    }

    fn fault<T>(&self, span: Span, message: &str) -> Fallible<'a, T> {
        Err(self.new_fault(span, message))
    }

    #[cold]
    fn new_fault(&self, span: Span, message: &str) -> &'a Fault<'a> {
        self.too_deep.unwrap_or_else(|| self.arena.alloc(Fault { span, message: self.arena.alloc_str(message) }))
    }

    fn tokens_since(&self, start: usize) -> Tokens {
        Tokens { start: start as u32, end: self.at as u32 }
    }

    fn span_since(&self, start: usize) -> Span {
        self.tokens[start].span.to(self.tokens[self.at.saturating_sub(1).max(start)].span)
    }

    fn alloc<T>(&self, node: T) -> &'a T {
        self.arena.alloc(node)
    }

    fn slice<T: Copy>(&self, nodes: &[T]) -> &'a [T] {
        if nodes.is_empty() { &[] } else { self.arena.alloc_slice_copy(nodes) }
    }

    /// Runs `parse` one level deeper.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Fallible<'a, T>) -> Fallible<'a, T> {
        if self.too_deep.is_some() || !self.depth.enter(limits::NESTING) {
            return self.past_nesting_limit();
        }
        let result = parse(self);
        self.depth.leave();
        result
    }

    fn past_nesting_limit<T>(&mut self) -> Fallible<'a, T> {
        Err(self.note_too_deep())
    }

    #[cold]
    fn note_too_deep(&mut self) -> &'a Fault<'a> {
        let message = format!("this nests deeper than the limit of {}", limits::NESTING);
        self.too_deep.insert(self.new_fault(self.token(0).span, &message))
    }

    /// Runs `parse`, and goes back if it fails.
    fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Fallible<'a, T>) -> Option<T> {
        let (start, ignored) = (self.at, self.ignored.len());
        let result = parse(self).ok();
        if result.is_none() {
            self.at = start;
            self.ignored.truncate(ignored);
        }
        result
    }

    /// Runs `parse`, and goes back in any case.
    fn look_ahead<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        let (start, ignored) = (self.at, self.ignored.len());
        let result = parse(self);
        self.at = start;
        self.ignored.truncate(ignored);
        result
    }

    fn with_arguments<T>(&mut self, in_arguments: bool, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.in_arguments, in_arguments);
        let result = parse(self);
        self.in_arguments = outer;
        result
    }

    /// Items between commas, up to and with `close`. The last may have a comma after it.
    fn list<T: Copy>(
        &mut self,
        close: Symbol,
        mut item: impl FnMut(&mut Self) -> Fallible<'a, T>,
    ) -> Fallible<'a, &'a [T]> {
        self.with_arguments(close == sym::GT, |parser| {
            let mut items = smallvec::SmallVec::<[T; 4]>::new();
            while !parser.at(close) {
                items.push(item(parser)?);
                if !parser.eat(sym::COMMA) {
                    break;
                }
            }
            parser.expect(close)?;
            Ok(parser.slice(&items))
        })
    }
}
