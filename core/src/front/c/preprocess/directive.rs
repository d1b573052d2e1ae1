//! The lines that start with `#`.

use std::rc::Rc;

use super::Preprocessor;
use super::expand::Macro;
use crate::front::c::dialect::Dialect;
use crate::front::c::literal;
use crate::front::c::token::{Kind, Token, sym};
use crate::ir::{Directive, DirectiveKind};
use crate::source::{Assumption, Diagnostic, Fix, Span, Symbol};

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
                self.conditional(verb, rest, span);
                DirectiveKind::Conditional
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
            self.result.record.directives.push(Directive { kind, span });
        }
    }

    fn other_directive(&mut self, verb: &str, rest: &[Token], span: Span) {
        match verb {
            "include" | "include_next" | "import" => self.include(rest, span),
            "error" => self.error_directive(self.spell(rest), span),
            "warning" => self.result.diagnostics.push(Diagnostic::note(span, format!("#warning {}", self.spell(rest)))),
            "line" | "ident" => {}
            "version" | "extension" if self.dialect == Dialect::Glsl => {}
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
        let Some((name, mut definition)) = parsed.and_then(|(name, rest)| Some((name.text, Macro::read(rest)?))) else {
            self.error(span, "expected a macro's name, then any parameters in parentheses");
            return None;
        };
        if defining && !self.stream.builtin {
            self.note_definition(name, &mut definition, span);
        }
        let definition = defining.then(|| Rc::new(definition));
        self.names[name].is_watched = true;
        let known = self.macros.entry(name).or_default();
        match self.stream.builtin {
            true => known.builtin = definition,
            false => known.user = Some(definition),
        }
        Some(name)
    }

    pub(super) fn is_defined(&mut self, name: Symbol) -> bool {
        matches!(name, sym::LINE | sym::FILE | sym::COUNTER)
            || self.macro_named(name).is_some()
            || super::condition::FEATURE_TESTS.contains(&&self.result.symbols[name])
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
        let one = [Token::made_up(sym::ONE, Kind::Number, span)];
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
                return DirectiveKind::BlockPragma;
            }
            ["clang", "fp", ..] | ["STDC" | "float_control", ..] => return DirectiveKind::BlockPragma,
            _ => return DirectiveKind::Other,
        };
        let count = self.expand_all(count, span);
        let mark = |text| Token::made_up(text, Kind::Punctuation, span);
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
