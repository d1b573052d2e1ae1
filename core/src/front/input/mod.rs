//! What kind of text was given, and which parts of it are code.
//!
//! Nothing here moves a line or changes a file: the front ends read a copy of the same length, in
//! which prose and line numbers are blank.

mod dialect;
mod foreign;
mod paste;

use super::{amdgcn, llvm, ptx};
use crate::built::{Text, without_mark};
use crate::limits;
use crate::options::{Language, Options};
use crate::source::{Code, Diagnostic, FileId, Sources, Span};

pub(super) use self::foreign::{explain_no_kernel, is_foreign};

/// The language of the main file, or why it cannot be read. Also picks the code out of what surrounds it.
pub fn recognise(sources: &mut Sources, options: &Options) -> Result<Language, Diagnostic> {
    let refusal = |message: String| Diagnostic::error(Span::default(), message);
    let text = &sources[FileId::MAIN].text;
    if let Some(message) = foreign::binary(text) {
        return Err(refusal(message.to_owned()));
    }
    if text.len() > limits::FILE_BYTES {
        let limit = limits::FILE_BYTES >> 20;
        return Err(refusal(format!(
            "this file is larger than the limit of {limit} MiB; give only the kernel and what it uses"
        )));
    }
    if let Some(code) = paste::code_in(text) {
        sources.set_code(FileId::MAIN, code);
    }
    let file = &sources[FileId::MAIN];
    let with_feeds = with_line_feeds(file.code());
    let listing = with_feeds.as_deref().unwrap_or(file.code());
    let language = match options.language {
        Some(language) => language,
        None if ptx::recognises(listing) => Language::Ptx,
        None if llvm::recognises(listing) => Language::Llvm,
        None if amdgcn::recognises(listing) => Language::Amdgcn,
        None if llvm::has_extension(&file.name) && contains(listing, "define ") => Language::Llvm,
        None => dialect::of(file.code(), &file.name, options),
    };
    if let (Language::Amdgcn, Some(bytes)) = (language, with_feeds) {
        sources.set_code(FileId::MAIN, Code { bytes, damage: file.damage() });
    }
    Ok(language)
}

/// False for what a compiler has made: PTX, LLVM IR, a listing, a log or figures.
pub fn is_source(text: &[u8]) -> bool {
    !ptx::recognises(text) && !llvm::recognises(text) && !amdgcn::recognises(text) && Text::recognise(text).is_none()
}

/// A quick test of a file that was found in a folder, where most have none.
pub fn may_have_kernels(text: &[u8], name: &str) -> bool {
    let keyword = if name.ends_with(".cl") { "kernel" } else { "__global__" };
    let is_kernels_ir = || llvm::recognises(text) && (contains(text, "_kernel ") || contains(text, "!\"kernel\""));
    let is_shader = || match name.rsplit('.').next() {
        Some("comp" | "frag" | "vert" | "glsl") => contains(text, "main"),
        Some("hlsl") => contains(text, "SV_") || contains(text, "numthreads"),
        _ => false,
    };
    contains(text, keyword) || is_shader() || ptx::recognises(text) || is_kernels_ir() || amdgcn::shows_code(text)
}

/// For text whose lines end in a carriage return alone, which the reader of listings does not split at.
fn with_line_feeds(text: &[u8]) -> Option<Vec<u8>> {
    let is_bare = |at: usize| text[at] == b'\r' && text.get(at + 1) != Some(&b'\n');
    let fed = || (0..text.len()).map(|at| if is_bare(at) { b'\n' } else { text[at] }).collect();
    memchr::memchr_iter(b'\r', text).any(is_bare).then(fed)
}

/// Each line with its offset, its line end included.
fn lines(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    text.split_inclusive(|&byte| byte == b'\n' || byte == b'\r').scan(0, |next, line| {
        let start = std::mem::replace(next, *next + line.len());
        Some((start, line))
    })
}

/// The line without the spaces and the byte order mark before it, and the spaces after it.
fn trimmed(line: &[u8]) -> &[u8] {
    without_mark(line).trim_ascii()
}

fn contains(text: &[u8], part: &str) -> bool {
    memchr::memmem::find(text, part.as_bytes()).is_some()
}
