//! HIP, CUDA, OpenCL C, GLSL and HLSL: one preprocessor, one parser and one lowering for all five.

mod arguments;
mod bare;
mod builtins;
mod depth;
mod dialect;
mod lexer;
mod literal;
mod lower;
mod operator;
mod parse;
mod preprocess;
mod scalar;
mod syntax;
mod token;

use std::ops::Range;

use self::arguments::Copied;
use self::dialect::Dialect;
use crate::ir::Module;
use crate::options::{Language, Options};
use crate::source::{FileId, Sources, Symbols};
use crate::target::Target;

pub fn read(sources: &mut Sources, options: &Options, language: Language, target: Target) -> Module {
    let Some(dialect) = Dialect::of(language) else { return Module { language, ..Module::default() } };
    let mut text = match preprocess::preprocess(sources, options, (language, dialect), target) {
        Ok(text) => text,
        Err(refusal) => return Module { language, diagnostics: vec![refusal], ..Module::default() },
    };
    if !dialect.is_shader() {
        bare::wrap(&mut text);
    }
    let lower = |copied: &Copied| lower::lower(&text, lower::Setting { sources, options, dialect, target, copied });
    let mut module = lower(&Copied::default());
    if let Some(copied) = Copied::find(&module) {
        module = lower(&copied);
    }
    text.diagnostics.append(&mut module.diagnostics);
    text.diagnostics.extend(builtins::narrowed_ballots(&module, sources, target));
    text.diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    Module { language, preprocessing: text.record, symbols: text.symbols, diagnostics: text.diagnostics, ..module }
}

/// The bytes of each token of a text as it stands, with no macro expanded.
#[derive(Default)]
pub struct Unexpanded {
    pub code: Vec<Range<usize>>,
    /// Those of each directive, after its `#`.
    pub directives: Vec<Vec<Range<usize>>>,
}

impl Unexpanded {
    pub fn read(text: &[u8]) -> Unexpanded {
        let (tokens, mut found) = (lexer::lex(text, FileId::MAIN, &mut Symbols::default()), Unexpanded::default());
        for line in tokens.chunk_by(|_, next| !next.has(token::Token::LINE_START)) {
            let ranges = line.iter().map(|token| token.span.range());
            match text[line[0].span.range()] {
                [b'#'] => found.directives.push(ranges.skip(1).collect()),
                _ => found.code.extend(ranges),
            }
        }
        found
    }

    /// From the name to the end of each `#line 12`, and of each `# 12` that a preprocessor has left.
    pub fn renumberings(&self, text: &[u8]) -> impl Iterator<Item = Range<usize>> {
        self.directives.iter().filter_map(|words| {
            let (name, last) = words.first().zip(words.last())?;
            (&text[name.clone()] == b"line" || text[name.start].is_ascii_digit()).then_some(name.start..last.end)
        })
    }

    /// The paths that the `#include`s of `text` spell, whichever arm they are in.
    pub fn includes(&self, text: &[u8]) -> Vec<String> {
        let spelled = |range: &Range<usize>| String::from_utf8_lossy(&text[range.clone()]);
        let path = |tokens: &Vec<_>| {
            let (_, path) = tokens.split_first().filter(|(first, _)| spelled(first) == "include")?;
            Some(path.iter().map(spelled).collect::<String>().trim_matches(['"', '<', '>']).to_owned())
        };
        self.directives.iter().filter_map(path).collect()
    }
}
