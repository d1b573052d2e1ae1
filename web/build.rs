//! The front end and the analyses recurse on nested input, and wasm's default stack is only 1 MiB.

const STACK_BYTES: usize = 16 << 20;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "wasm32") {
        println!("cargo::rustc-link-arg=-zstack-size={STACK_BYTES}");
        // wasm-bindgen reads this section, which `strip` would take away.
        println!("cargo::rustc-link-arg=--keep-section=target_features");
    }
}
