//! `check`, as a shell sees it.

use std::process::Command;

use serde_json::Value;

/// The exit status and standard output, for a kernel that stores 1 against one with `body`.
fn check(name: &str, body: &str, flags: &[&str]) -> (i32, String) {
    let files = [("before", "out[threadIdx.x] = 1;"), ("after", body)].map(|(side, body)| {
        let path = format!("{}/check-{}-{name}.{side}.hip", env!("CARGO_TARGET_TMPDIR"), std::process::id());
        std::fs::write(&path, format!("__global__ void k(int* out) {{\n{body}\n}}\n")).unwrap();
        path
    });
    let output = Command::new(env!("CARGO_BIN_EXE_wavefit")).arg("check").args(&files).args(flags).output().unwrap();
    files.iter().for_each(|path| std::fs::remove_file(path).unwrap());
    (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
}

#[test]
fn only_agreement_is_a_success() {
    for (body, status, start) in [
        ("int one = 1; out[threadIdx.x] = one;", 0, "k: same: "),
        ("out[threadIdx.x] = 2;", 1, "k: different: at out[0], in thread 0,"),
        ("mystery(out);", 1, "k: could not check: "),
    ] {
        let (actual, text) = check("text", body, &[]);
        assert!(actual == status && text.starts_with(start), "{actual}: {text}");
    }
}

#[test]
fn json_names_the_verdict_and_its_lines() {
    let (_, text) = check("json", "\nout[threadIdx.x] = 2;", &["--format", "json"]);
    let kernel = &serde_json::from_str::<Value>(&text).unwrap()["kernels"][0];
    assert_eq!(kernel["verdict"], "different");
    assert_eq!([&kernel["before"]["line"], &kernel["after"]["line"]], [2, 3]);
}
