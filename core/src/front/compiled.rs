//! What the readers of compilers' output have in common.

use std::borrow::Cow;

use cpp_demangle::{DemangleOptions, Symbol};

/// The bytes as text in which every offset is the same. A byte that is not UTF-8 becomes a space.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    let blanked = |chunk: std::str::Utf8Chunk| chunk.valid().to_owned() + &" ".repeat(chunk.invalid().len());
    str::from_utf8(bytes).map_or_else(|_| bytes.utf8_chunks().map(blanked).collect(), Cow::Borrowed)
}

/// Whether `word` is one of those in `list`, which has spaces between them.
pub fn listed(list: &str, word: &str) -> bool {
    list.as_bytes().split(|&byte| byte == b' ').any(|known| known == word.as_bytes())
}

/// What the source calls a symbol, without its parameters: `gemm<float, 8>`.
pub fn plain_name(symbol: &str) -> String {
    let bare = DemangleOptions::new().no_params().no_return_type();
    let mangled = Some(symbol).filter(|symbol| symbol.starts_with("_Z"));
    let demangled = mangled.and_then(|symbol| Symbol::new(symbol).ok()?.demangle_with_options(&bare).ok());
    // Compiler Explorer has demangled it already.
    let shown = symbol.strip_prefix("void ").unwrap_or(symbol).replace("(anonymous namespace)::", "");
    demangled.unwrap_or_else(|| shown.split('(').next().unwrap_or_default().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_lose_their_mangling_and_parameters() {
        let names = ["_Z4gemmIfLi8EEvPT_", "void gemm<float, 8>(float*)", "f"].map(plain_name);
        assert_eq!(names, ["gemm<float, 8>", "gemm<float, 8>", "f"]);
    }

    #[test]
    fn text_keeps_its_offsets() {
        assert_eq!(text(b"; caf\xe9\ns_nop 0"), "; caf \ns_nop 0");
    }
}
