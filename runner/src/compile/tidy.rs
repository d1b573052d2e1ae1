//! A compiler's listing made fit to read: with the user's file names, and without debug sections.

use super::stage::Stage;

pub fn listing(raw: &str, stage: &Stage) -> String {
    const NOISE: [&str; 3] = [".cfi_", ".Ltmp", ".Lfunc_begin"];
    let (mut tidy, mut in_debug_section) = (String::with_capacity(raw.len()), false);
    for line in raw.lines() {
        let mut words = line.split_whitespace();
        let (first, second) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
        match first {
            // PTX's debug sections are closed by braces, and its `.loc` lines refer to them.
            ".section" => in_debug_section = second.starts_with(".debug_") && second.contains(','),
            ".text" | ".amdgpu_metadata" => in_debug_section = false,
            _ => {}
        }
        if in_debug_section || NOISE.iter().any(|noise| first.starts_with(noise)) {
            continue;
        }
        match first {
            ".file" if second.parse::<u32>().is_ok() => {
                let path: std::path::PathBuf = line.split('"').skip(1).step_by(2).collect();
                tidy += &format!("\t.file\t{second} \"{}\"", stage.display(&path.to_string_lossy()));
            }
            // Its comment repeats the path.
            ".loc" => tidy += line.split(';').next().unwrap_or(line).trim_end(),
            _ => tidy += line,
        }
        tidy.push('\n');
    }
    tidy
}
