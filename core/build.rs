//! Indexes the sections of the built-in headers, so that no analysis has to read them all.

#[path = "src/front/c/builtins/headers.rs"]
mod headers;
#[path = "src/front/c/builtins/pattern.rs"]
#[allow(dead_code, reason = "no name is matched here")]
mod pattern;

use std::collections::BTreeSet;
use std::path::Path;

use headers::{HEADERS, SECTION_START};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut entries = BTreeSet::new();
    for (header, (_, text)) in HEADERS.iter().enumerate() {
        for (offset, pattern) in patterns(text) {
            entries.extend(pattern::names(pattern).iter().map(|name| (pattern::key(name), header, offset)));
        }
    }
    let entry = |(key, header, offset)| format!("Entry {{ key: {key}, header: {header}, offset: {offset} }},\n");
    let entries: String = entries.into_iter().map(entry).collect();
    std::fs::write(Path::new(&std::env::var("OUT_DIR")?).join("builtin_index.rs"), format!("[{entries}]"))?;
    // Whatever changes the index changes this script too.
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}

/// Each with its offset.
fn patterns(header: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = header.split(SECTION_START).skip(1).filter_map(|section| section.lines().next());
    let patterns = lines.flat_map(str::split_ascii_whitespace);
    patterns.map(|pattern| (pattern.as_ptr().addr() - header.as_ptr().addr(), pattern))
}
