//! Links GCC's unwinder into the command where there is a static one. Loading it as a shared library
//! takes a thirtieth of a small analysis.

use std::env::var;
use std::path::Path;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is_native_gnu = var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu") && var("HOST") == Ok(target));
    let has_archive = || {
        let found = Command::new("cc").arg("-print-file-name=libgcc_eh.a").output();
        found.is_ok_and(|found| Path::new(String::from_utf8_lossy(&found.stdout).trim()).is_file())
    };
    if is_native_gnu && has_archive() {
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
}
