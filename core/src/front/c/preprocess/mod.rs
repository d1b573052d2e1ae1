//! The preprocessor: files in, one stream of tokens out.
//!
//! wavefit's own headers come in sections, and a section is read when one of its names is first
//! met. Its tokens go to a prelude in front of the user's, and it never sees the user's macros.

mod condition;
mod conditional;
mod directive;
mod expand;
mod include;
mod variants;

use std::borrow::Cow;
use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

use self::expand::Macro;
pub use self::variants::{Omission, Skipped};
use super::builtins;
use super::depth::Depth;
use super::dialect::Dialect;
use super::lexer::{self, Reader};
use super::token::{self, Kind, Token, sym};
use crate::ir::Preprocessing;
use crate::limits;
use crate::options::{Language, Options};
use crate::source::{Assumption, Diagnostic, FileId, Sources, Span, Symbol, Symbols};
use crate::target::Target;

/// What dense code has. Making room by these saves copying large tables as they grow.
const BYTES_PER_TOKEN: usize = 2;
const BYTES_PER_SPELLING: usize = 48;

/// The tokens that mean something here although they name no macro.
#[rustfmt::skip]
const WATCHED: &[Symbol] = &[
    sym::END, sym::HASH, sym::L_BRACE, sym::R_BRACE, sym::SHR, sym::STRUCT, sym::CLASS, sym::UNION,
    sym::PRAGMA, sym::LINE, sym::FILE, sym::COUNTER,
];

#[derive(Default)]
pub struct Preprocessed {
    /// The user's text, the kernel that the options name, and the prelude, each closed by [`Kind::End`].
    pub tokens: Vec<Token>,
    /// Where files that are read only for their launches begin, if there are any.
    pub companions_start: Option<usize>,
    pub request_start: usize,
    pub prelude_start: usize,
    pub symbols: Symbols,
    pub record: Preprocessing,
    /// In the order of the tokens that they come before.
    pub skipped: Vec<Skipped>,
    pub diagnostics: Vec<Diagnostic>,
    /// Missing headers and macros, on which every kernel may rest.
    pub assumptions: Vec<Assumption>,
}

/// Fails where the text passes a limit, since half of a text would only give false errors.
pub fn preprocess(
    sources: &mut Sources,
    options: &Options,
    (language, dialect): (Language, Dialect),
    target: Target,
) -> Result<Preprocessed, Diagnostic> {
    let mut preprocessor = Preprocessor {
        sources,
        options,
        dialect,
        result: Preprocessed { symbols: token::symbols(dialect), ..Preprocessed::default() },
        names: SecondaryMap::new(),
        macros: FxHashMap::default(),
        alternatives: FxHashMap::default(),
        stream: Stream::default(),
        prelude: Vec::new(),
        sections_read: FxHashSet::default(),
        opened: FxHashSet::default(),
        read_once: FxHashSet::default(),
        work: 0,
        depth: Depth::new(),
        stopped: false,
    };
    WATCHED.iter().for_each(|&token| preprocessor.names[token].is_watched = true);
    preprocessor.read_section(builtins::predefined(language, target, options).into());
    preprocessor.read_user_text();
    preprocessor.finish_record();
    match preprocessor.result.diagnostics.pop_if(|_| preprocessor.stopped) {
        Some(refusal) => Err(refusal),
        None => Ok(preprocessor.result),
    }
}

struct Preprocessor<'s> {
    sources: &'s mut Sources,
    options: &'s Options,
    dialect: Dialect,
    result: Preprocessed,
    names: SecondaryMap<Symbol, Status>,
    macros: FxHashMap<Symbol, Definitions>,
    /// The definitions in arms that were not read.
    alternatives: FxHashMap<Symbol, Vec<Macro>>,
    stream: Stream,
    prelude: Vec<Token>,
    sections_read: FxHashSet<Cow<'static, str>>,
    opened: FxHashSet<FileId>,
    read_once: FxHashSet<FileId>,
    /// Tokens that macros and includes have brought in.
    work: usize,
    depth: Depth,
    /// A limit was passed, so the text ends here.
    stopped: bool,
}

#[derive(Clone, Copy, Default)]
struct Status {
    /// It has been a macro, or is among [`WATCHED`].
    is_watched: bool,
    /// The built-in sections that declare it, if any, have been read.
    is_declared: bool,
}

#[derive(Default)]
struct Definitions {
    /// `Some(None)` after an `#undef`.
    user: Option<Option<Rc<Macro>>>,
    builtin: Option<Rc<Macro>>,
}

/// Text on its way through: the user's, or one built-in section.
#[derive(Default)]
struct Stream {
    builtin: bool,
    files: Vec<OpenFile>,
    /// Tokens to read before the file's next, in reverse.
    pending: Vec<Token>,
    /// The macros whose replacements are being read, innermost last.
    expanding: Vec<Rc<Macro>>,
    output: Vec<Token>,
    no_contraction: bool,
    /// `no_contraction` outside each open brace.
    outer_contraction: Vec<bool>,
    /// The alignment that `#pragma pack` allows, and those that it has pushed.
    packing: Option<u32>,
    outer_packing: Vec<Option<u32>>,
}

struct OpenFile {
    id: FileId,
    reader: Reader,
    conditionals: Vec<conditional::Open>,
}

impl Preprocessor<'_> {
    fn read_user_text(&mut self) {
        self.stream.no_contraction = self.options.no_contraction;
        let define = |define: &String| {
            let (name, value) = define.split_once('=').unwrap_or((define, "1"));
            format!("#define {name} {}\n", value.replace(['\n', '\r'], " "))
        };
        self.read_text("<defines>", self.options.defines.iter().map(define).collect::<String>().into());
        for path in &self.options.includes {
            self.include_first(path);
            self.run();
        }
        self.result.record.main_is_header = self.opened.contains(&FileId::MAIN);
        if !self.result.record.main_is_header {
            self.open(FileId::MAIN);
            self.run();
        }
        self.read_companions();
        self.close_part();
        self.result.request_start = self.stream.output.len();
        if let Some(name) = self.options.kernel.as_ref().filter(|name| name.contains('<')) {
            self.read_text("<kernel>", name.clone().into());
        }
        self.close_part();
        self.result.prelude_start = self.stream.output.len();
        self.stream.output.append(&mut self.prelude);
        self.close_part();
        self.result.tokens = std::mem::take(&mut self.stream.output);
    }

    fn close_part(&mut self) {
        let span = self.stream.output.last().map_or(Span::default(), |last| last.span);
        self.stream.output.push(Token::end(span));
    }

    fn read_text(&mut self, name: &str, text: Cow<'static, str>) {
        let bytes = match text {
            Cow::Borrowed(text) => Cow::Borrowed(text.as_bytes()),
            Cow::Owned(text) => Cow::Owned(text.into_bytes()),
        };
        let file = self.sources.add(name, bytes, true);
        self.open(file);
        self.run();
    }

    fn read_section(&mut self, text: Cow<'static, str>) {
        if !self.sections_read.insert(text.clone()) {
            return;
        }
        let outer = std::mem::replace(&mut self.stream, Stream { builtin: true, ..Stream::default() });
        self.stream.no_contraction = self.options.no_contraction;
        self.read_text("<built-in>", text);
        let mut section = std::mem::replace(&mut self.stream, outer);
        self.prelude.append(&mut section.output);
        if section.no_contraction {
            self.stream.no_contraction = true;
            self.stream.outer_contraction.fill(true);
        }
    }

    fn open(&mut self, id: FileId) {
        let (text, symbols) = (self.sources[id].code(), &mut self.result.symbols);
        self.opened.insert(id);
        self.stream.output.reserve(limits::FILE_TOKENS.min(text.len() / BYTES_PER_TOKEN));
        symbols.reserve(text.len() / BYTES_PER_SPELLING);
        self.stream.files.push(OpenFile { id, reader: Reader::new(text, id, symbols), conditionals: Vec::new() });
    }

    /// Reads to the end of the open files.
    fn run(&mut self) {
        while !self.stream.files.is_empty() {
            self.copy_plain_tokens();
            let token = self.next_expanded();
            match token.text {
                sym::END => self.close_file(),
                sym::PRAGMA => self.pragma_operator(token),
                _ => self.emit(token),
            }
        }
    }

    /// Most tokens mean nothing here, and go to the output a run at a time.
    fn copy_plain_tokens(&mut self) {
        let Stream { files, pending, output, no_contraction, .. } = &mut self.stream;
        let is_idle = pending.is_empty() && !self.stopped;
        let Some(file) = files.last_mut().filter(|_| is_idle) else { return };
        let added = if *no_contraction { Token::NO_CONTRACTION } else { 0 };
        file.reader.take_while(self.sources[file.id].code(), &mut self.result.symbols, |token, symbols| {
            let status = &mut self.names[token.text];
            if !status.is_declared {
                status.is_declared = token.kind != Kind::Word || !builtins::may_have_sections(&symbols[token.text]);
            }
            let is_plain = status.is_declared && !status.is_watched;
            is_plain.then(|| output.push(Token { flags: token.flags | added, ..token })).is_some()
        });
    }

    fn close_file(&mut self) {
        let Some(mut file) = self.stream.files.pop() else { return };
        if file.reader.is_past_limit() {
            self.stop(
                file.reader.next.span,
                format!("this file has more tokens than the limit of {}", limits::FILE_TOKENS),
            );
        } else if let Some(comment) = file.reader.unclosed_comment() {
            self.error(Span { end: comment.start + 2, ..comment }, "this `/*` is never closed");
        } else if let Some(conditional) = file.conditionals.pop() {
            self.error(conditional.span, "this conditional has no `#endif`");
        }
    }

    fn emit(&mut self, mut token: Token) {
        let stream = &mut self.stream;
        if stream.no_contraction {
            token.flags |= Token::NO_CONTRACTION;
        }
        match token.text {
            sym::L_BRACE => stream.outer_contraction.push(stream.no_contraction),
            sym::R_BRACE => stream.no_contraction = stream.outer_contraction.pop().unwrap_or(stream.no_contraction),
            sym::STRUCT | sym::CLASS | sym::UNION if let Some(bytes) = stream.packing => token.set_packing(bytes),
            sym::SHR => {
                token.text = sym::GT;
                stream.output.push(Token { flags: token.flags | Token::HALF_SHIFT, ..token });
            }
            _ => {}
        }
        stream.output.push(token);
    }

    /// The next token, with directives obeyed and macros left alone.
    fn next_unexpanded(&mut self) -> Token {
        loop {
            while let Some(token) = self.stream.pending.pop() {
                if token.kind != Kind::MacroEnd {
                    return if self.stopped { Token::end(token.span) } else { token };
                }
                if let Some(finished) = self.stream.expanding.pop() {
                    finished.expanding.set(false);
                }
            }
            let Some(file) = self.stream.files.last_mut().filter(|_| !self.stopped) else {
                return Token::end(Span::default());
            };
            let token = file.reader.take(self.sources[file.id].code(), &mut self.result.symbols);
            if token.text != sym::HASH || !token.has(Token::LINE_START) {
                return token;
            }
            self.directive(token);
        }
    }

    fn macro_named(&mut self, name: Symbol) -> Option<Rc<Macro>> {
        if let Some(user) = self.definitions(name).and_then(|it| it.user.as_ref()).filter(|_| !self.stream.builtin) {
            return user.clone();
        }
        if !std::mem::replace(&mut self.names[name].is_declared, true) {
            for section in builtins::sections(&self.result.symbols[name], self.dialect) {
                self.read_section(section);
            }
        }
        self.definitions(name)?.builtin.clone()
    }

    fn definitions(&self, name: Symbol) -> Option<&Definitions> {
        self.names[name].is_watched.then(|| self.macros.get(&name))?
    }

    fn spelling(&self, token: Token) -> &str {
        &self.result.symbols[token.text]
    }

    /// The tokens of a text that the preprocessor made up, all placed at `span`.
    fn tokens_of(&mut self, text: &[u8], span: Span) -> Vec<Token> {
        let mut tokens = lexer::lex(text, span.file, &mut self.result.symbols);
        for token in &mut tokens {
            *token = Token { flags: token.flags & Token::SPACE_BEFORE, ..Token::made_up(token.text, token.kind, span) };
        }
        tokens
    }

    fn error(&mut self, span: Span, message: impl Into<String>) {
        if !self.stopped {
            self.result.diagnostics.push(Diagnostic::error(span, message));
        }
    }

    fn stop(&mut self, span: Span, message: String) {
        self.error(span, message);
        self.stopped = true;
    }

    fn charge(&mut self, tokens: usize, span: Span) {
        self.work += tokens;
        let limit = limits::EXPANDED_TOKENS;
        if self.work > limit {
            self.stop(span, format!("macros and includes expand to more than the limit of {limit} tokens"));
        }
    }
}
