//! `wavefit link`.

use std::fs;
use std::process::Command;

use wavefit_core::link;
use wavefit_core::workspace::analyse;

#[test]
fn a_link_carries_the_headers_and_options_but_not_the_folders_above_them() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let kernel = "#include <sizes.h>\r\n__global__ void k(int* out) { out[0] = ROWS * COLUMNS; }\r\n";
    for (name, text) in [("src/k.hip", kernel), ("include/sizes.h", "#define ROWS 4\n"), ("include/unused.h", "")] {
        fs::create_dir_all(path(name).parent().unwrap()).unwrap();
        fs::write(path(name), text).unwrap();
    }
    let output = Command::new(env!("CARGO_BIN_EXE_wavefit"))
        .args(["link", "--base", "https://example.org/play/#old", "--target", "gfx90a", "-DCOLUMNS=2", "-I"])
        .args([path("include"), path("src/k.hip")])
        .output()
        .unwrap();

    let url = String::from_utf8(output.stdout).unwrap();
    let workspace = link::decode(url.trim().strip_prefix("https://example.org/play/#").unwrap()).unwrap();
    let files: Vec<_> = workspace.files.iter().map(|file| (&file.name[..], &*file.text)).collect();
    assert_eq!(files, [("src/k.hip", kernel), ("include/sizes.h", "#define ROWS 4\n")]);
    assert_eq!(workspace.options.include_dirs, ["include"]);
    let report = analyse(&workspace.files, &workspace.options).unwrap().report();
    assert_eq!((&report.target[..], &report.kernels[0].assumptions[..]), ("gfx90a", &[][..]));
}
