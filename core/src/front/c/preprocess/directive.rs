//! The lines that start with `#`.

use std::cell::Cell;
use std::rc::Rc;

use super::Preprocessor;
use super::expand::Macro;
use crate::front::c::literal;
use crate::front::c::token::{Kind, Token, sym};
use crate::ir::{Directive, DirectiveKind};
use crate::source::{Assumption, Diagnostic, Fix, Span, Symbol};

/// An `#if` whose `#endif` is still to come.
pub struct Conditional {
    pub span: Span,
    /// One of its arms has been read.
    taken: bool,
    /// The first macro that it asks about and that the user might define.
    undefined: Option<Symbol>,
}

impl Preprocessor<'_> {
    pub(super) fn directive(&mut self, hash: Token) {
        let Some(file) = self.stream.files.last_mut() else { return };
        let mut line = Vec::new();
        while !file.reader.next.has(Token::LINE_START) {
            line.push(file.reader.take(self.sources[file.id].code(), &mut self.result.symbols));
        }
        let span = hash.span.to(line.last().unwrap_or(&hash).span);
        let Some((&name, rest)) = line.split_first() else { return };
        let kind = match &*self.result.symbols.share(name.text) {
            verb @ ("define" | "undef") => {
                self.define(rest, verb == "define", span).map_or(DirectiveKind::Other, DirectiveKind::Macro)
            }
            verb @ ("if" | "ifdef" | "ifndef" | "elif" | "elifdef" | "elifndef" | "else" | "endif") => {
                DirectiveKind::Conditional { taken: self.conditional(verb, rest, span) }
            }
            "pragma" => self.pragma(rest, span),
            verb => {
                self.other_directive(verb, rest, span);
                DirectiveKind::Other
            }
        };
        self.record(kind, span);
    }

    fn record(&mut self, kind: DirectiveKind, span: Span) {
        if !self.sources[span.file].builtin {
            self.result.directives.push(Directive { kind, span });
        }
    }

    fn other_directive(&mut self, verb: &str, rest: &[Token], span: Span) {
        match verb {
            "include" | "include_next" | "import" => self.include(rest, span),
            "error" => self.error_directive(self.spell(rest), span),
            "warning" => self.result.diagnostics.push(Diagnostic::note(span, format!("#warning {}", self.spell(rest)))),
            "line" | "ident" => {}
            _ if verb.starts_with(|c: char| c.is_ascii_digit()) => {}
            _ => self.error(span, format!("`#{verb}` is not a directive")),
        }
    }

    /// An `#error` that asks for a macro is an assumption, since the text reads without it.
    fn error_directive(&mut self, text: String, span: Span) {
        let Some(name) = self.stream.files.last().and_then(|file| file.conditionals.last()?.undefined) else {
            return self.error(span, format!("#error {text}"));
        };
        let name = self.result.symbols[name].to_owned();
        let message = format!("`{name}` is not defined; read on past `#error {text}`");
        self.result.assumptions.push(Assumption { span, message, fix: Fix::Define(name) });
    }

    fn define(&mut self, line: &[Token], defining: bool, span: Span) -> Option<Symbol> {
        let parsed = line.split_first().filter(|(name, _)| name.kind == Kind::Word);
        let Some((name, definition)) = parsed.and_then(|(name, rest)| Some((name.text, definition(rest)?))) else {
            self.error(span, "expected a macro's name, then any parameters in parentheses");
            return None;
        };
        let definition = defining.then(|| Rc::new(definition));
        self.names[name].is_watched = true;
        let known = self.macros.entry(name).or_default();
        match self.stream.builtin {
            true => known.builtin = definition,
            false => known.user = Some(definition),
        }
        Some(name)
    }

    /// Says whether the directive opens an arm that is read.
    fn conditional(&mut self, verb: &str, test: &[Token], span: Span) -> bool {
        let Some(file) = self.stream.files.last_mut() else { return false };
        let (taken, undefined) = match verb.starts_with("if") {
            true => (false, None),
            false => match file.conditionals.pop() {
                Some(open) => (open.taken, open.undefined),
                None => {
                    self.error(span, format!("`#{verb}` has no `#if`"));
                    return false;
                }
            },
        };
        let holds = match verb.trim_start_matches("el") {
            "endif" => return false,
            _ if taken => false,
            "if" => self.condition(test, span),
            "ifdef" => test.first().is_some_and(|name| self.is_defined(name.text)),
            "ifndef" => !test.first().is_some_and(|name| self.is_defined(name.text)),
            _ => true,
        };
        let is_users =
            |token: &&Token| token.is_name() && token.text != sym::DEFINED && !self.spelling(**token).starts_with('_');
        let names: Vec<_> = test.iter().filter(is_users).map(|token| token.text).collect();
        let undefined = undefined.or_else(|| names.into_iter().find(|&name| !self.is_defined(name)));
        if let Some(file) = self.stream.files.last_mut() {
            file.conditionals.push(Conditional { span, taken: taken || holds, undefined });
        }
        if !holds
            && let Some(kernel) = self.skip_arm()
            && let Some(name) = undefined.filter(|_| !taken)
        {
            let message = format!(
                "this kernel is left out by an `#if` that tests `{}`, which is not defined",
                &self.result.symbols[name]
            );
            self.result.diagnostics.push(Diagnostic::note(kernel, message));
        }
        holds
    }

    pub(super) fn is_defined(&mut self, name: Symbol) -> bool {
        matches!(name, sym::LINE | sym::FILE | sym::COUNTER)
            || self.macro_named(name).is_some()
            || super::condition::FEATURE_TESTS.contains(&&self.result.symbols[name])
    }

    /// Goes to the `#elif`, `#else` or `#endif` that ends the arm. Gives the place of the first kernel on the way.
    fn skip_arm(&mut self) -> Option<Span> {
        let (file, symbols) = (self.stream.files.last_mut()?, &mut self.result.symbols);
        let (text, mut depth, mut kernel) = (self.sources[file.id].code(), 0, None);
        while file.reader.next.kind != Kind::End {
            let (first, second) = (file.reader.take(text, symbols), file.reader.next);
            if first.text == sym::HASH && first.has(Token::LINE_START) && !second.has(Token::LINE_START) {
                match &symbols[second.text] {
                    "if" | "ifdef" | "ifndef" => depth += 1,
                    "elif" | "elifdef" | "elifndef" | "else" | "endif" if depth == 0 => {
                        file.reader.next = first;
                        break;
                    }
                    "endif" => depth -= 1,
                    _ => {}
                }
            } else if second.text == sym::VOID && matches!(&symbols[first.text], "__global__" | "__kernel" | "kernel") {
                kernel = kernel.or(Some(first.span));
            }
        }
        kernel
    }

    /// `_Pragma("...")`
    pub(super) fn pragma_operator(&mut self, keyword: Token) {
        let mut span = keyword.span;
        let mut text = Vec::new();
        for kind in [Kind::Punctuation, Kind::String, Kind::Punctuation] {
            let token = self.next_expanded();
            if token.kind != kind {
                self.stream.pending.push(token);
                return self.error(span, "`_Pragma` takes a string in parentheses");
            }
            if kind == Kind::String {
                text = literal::unquote(self.spelling(token));
            }
            span = span.to(token.span);
        }
        let line = self.tokens_of(&text, span);
        let kind = self.pragma(&line, span);
        self.record(kind, span);
    }

    fn pragma(&mut self, line: &[Token], span: Span) -> DirectiveKind {
        let owned: Vec<Rc<str>> = line.iter().map(|token| self.result.symbols.share(token.text)).collect();
        let words: Vec<&str> = owned.iter().map(|word| &**word).collect();
        let one = [Token { text: sym::ONE, span, kind: Kind::Number, flags: 0 }];
        let count = match words[..] {
            ["unroll", ..] => &line[1..],
            ["GCC", "unroll", ..] => &line[2..],
            ["clang", "loop", "unroll_count", ..] => &line[3..],
            ["nounroll"] | ["clang", "loop", "unroll", "(", "disable", ..] => &one,
            ["clang", "loop", "unroll", ..] => &[],
            ["clang", "loop", ..] | ["omp" | "ivdep" | "loop", ..] => return DirectiveKind::LoopHint,
            ["pack", "(", ..] => {
                self.pack(&line[2..], span);
                return DirectiveKind::Other;
            }
            ["once"] => {
                self.read_once.insert(span.file);
                return DirectiveKind::Other;
            }
            ["clang", "fp", "contract", "(", state, ..] | ["STDC" | "OPENCL", "FP_CONTRACT", state] => {
                self.stream.no_contraction = state.eq_ignore_ascii_case("off");
                return DirectiveKind::Other;
            }
            _ => return DirectiveKind::Other,
        };
        let count = self.expand_all(count, span);
        let mark = |text| Token { text, span, kind: Kind::Punctuation, flags: 0 };
        let hint = [mark(sym::UNROLL), mark(sym::L_PAREN)].into_iter().chain(count).chain([mark(sym::R_PAREN)]);
        // Back onto the input, since this may be in the middle of a macro's arguments.
        self.stream.pending.extend(hint.rev());
        DirectiveKind::LoopHint
    }

    /// What follows `#pragma pack(`: any of `push` or `pop`, and an alignment.
    fn pack(&mut self, arguments: &[Token], span: Span) {
        let arguments = self.expand_all(arguments, span);
        let (stream, symbols) = (&mut self.stream, &self.result.symbols);
        let stated = arguments.iter().find_map(|token| symbols[token.text].parse::<u32>().ok());
        match arguments.first().map(|first| &symbols[first.text]) {
            Some("push") => stream.outer_packing.push(stream.packing),
            Some("pop") => stream.packing = stream.outer_packing.pop().unwrap_or(stream.packing),
            _ => stream.packing = None,
        }
        stream.packing =
            stated.filter(|&bytes| bytes.is_power_of_two() && bytes <= Token::LOOSEST_PACKING).or(stream.packing);
    }
}

/// A macro, from what follows its name.
fn definition(line: &[Token]) -> Option<Macro> {
    let expanding = Cell::new(false);
    if !line.first().is_some_and(|open| open.text == sym::L_PAREN && !open.has(Token::SPACE_BEFORE)) {
        return Some(Macro { params: None, variadic: false, body: line.to_vec(), expanding });
    }
    let close = line.iter().position(|token| token.text == sym::R_PAREN)?;
    let name = |param: &[Token]| match param {
        [dots] if dots.text == sym::ELLIPSIS => Some(sym::VA_ARGS),
        [name] | [name, Token { text: sym::ELLIPSIS, .. }] if name.kind == Kind::Word => Some(name.text),
        _ => None,
    };
    let params = match close {
        1 => Vec::new(),
        _ => line[1..close].split(|token| token.text == sym::COMMA).map(name).collect::<Option<_>>()?,
    };
    let variadic = line[close - 1].text == sym::ELLIPSIS;
    Some(Macro { params: Some(params), variadic, body: line[close + 1..].to_vec(), expanding })
}
